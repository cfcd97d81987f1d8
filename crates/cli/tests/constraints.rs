//! `best` and `check` under constraints. The manual shows their text.

mod common;

use common::Folder;
use serde_json::{Value, json};

const UPKEEP: &str =
    "testdata/constraints/upkeep-ana.csv --constraints testdata/constraints/upkeep-budget.csv";

fn lines(folder: &Folder, command: &str) -> Vec<Value> {
    let done = folder.run(&format!("cpnet {command} --json"));
    assert_eq!(done.status, 0, "{}", done.stderr);
    let lines = done.stdout.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn folder_with(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (name, text) in files {
        std::fs::write(folder.path(name), text).unwrap();
    }
    folder
}

const MEAL: &str = "variable,when,prefer,probability\nmain,,fish > meat,0.6\n\
                    wine,main=fish,white > red,0.9\nwine,main=meat,red > white,1\n";

#[test]
fn results_carry_their_sums_and_lists_can_be_cut() {
    let folder = Folder::new();
    let all = lines(&folder, &format!("best {UPKEEP} --all"));
    assert_eq!(
        lines(&folder, &format!("best {UPKEEP} --all --top 2")),
        all[..2]
    );
    let sum = json!({"name": "cost", "total": 70900.0, "limit": 75000.0, "minimum": null});
    assert_eq!((&all[0]["sums"][0], &all[0]["tied"]), (&sum, &json!(true)));
    let one = &lines(&folder, &format!("best {UPKEEP}"))[0];
    assert_eq!(
        (&one["outcome"], &one["rivals"][0]),
        (&all[0]["outcome"], &all[1]["outcome"])
    );
}

#[test]
fn a_conflict_shows_only_the_lines_that_make_it() {
    let done = Folder::new().run(&format!(
        "cpnet best {UPKEEP} --given solar=yes,roof=patch,fee=raise"
    ));
    let shown = Vec::from_iter(done.stderr.lines().skip(1).map(str::trim));
    assert_eq!(done.status, 1);
    assert_eq!(
        shown,
        [
            "testdata/constraints/upkeep-budget.csv, line 6: solar=yes requires roof=replace",
            "--given: roof=patch is required",
            "--given: solar=yes is required"
        ]
    );
}

#[test]
fn given_values_are_a_constraint_in_a_cyclic_net() {
    // With `g=x` held, `a` has no flip, but a path through `g=y` leads from `a=q` to `a=p`.
    let net = "variable,when,prefer\ng,a=q,y > x\ng,a=p,x > y\na,g=y,p > q\n";
    let folder = folder_with(&[("net.csv", net)]);
    let best = lines(&folder, "best net.csv --given g=x --all");
    assert_eq!(best.len(), 1);
    assert_eq!(best[0]["outcome"], json!({"g": "x", "a": "p"}));
}

#[test]
fn each_row_gets_its_completion_or_the_reason_that_it_has_none() {
    let folder = folder_with(&[
        ("meal.csv", MEAL),
        (
            "net.csv",
            "variable,prefer\nmain,fish > meat\nwine,red > white\n",
        ),
        ("rule.csv", "forbid\n\"main=fish,wine=red\"\n"),
        ("rows.csv", "main,wine\n,red\nfish,red\n,\nmeat,white\n"),
    ]);
    let completed = |model| {
        let lines = lines(
            &folder,
            &format!("best {model} --complete rows.csv --constraints rule.csv"),
        );
        let word = |line: &Value| {
            line["outcome"]["main"]
                .as_str()
                .or(line["reason"].as_str())
                .map(str::to_owned)
        };
        Vec::from_iter(lines.iter().filter_map(word))
    };
    let infeasible = "no feasible outcome has these values";
    let improbable = "none of the outcomes that are left has a chance of being optimal";
    assert_eq!(
        completed("meal.csv"),
        ["meat", infeasible, "fish", improbable]
    );
    assert_eq!(completed("net.csv"), ["meat", infeasible, "fish", "meat"]);
}

#[test]
fn both_notions_keep_to_constraints() {
    let folder = folder_with(&[("meal.csv", MEAL), ("rule.csv", "forbid\nwine=white\n")]);
    let main =
        |options| lines(&folder, &format!("best meal.csv {options}"))[0]["outcome"]["main"].clone();
    assert_eq!(main("--constraints rule.csv"), "meat");
    assert_eq!(main("--constraints rule.csv --notion induced"), "fish");
    assert_eq!(
        [main("--observed wine=red"), main("--given wine=red")],
        ["meat", "fish"]
    );
}

#[test]
fn check_names_the_options_that_can_never_be_had() {
    let command =
        "check testdata/constraints/computer.csv --constraints testdata/constraints/computer.xml";
    let found = &lines(&Folder::new(), command)[0];
    assert_eq!(found["impossible"], json!({"fans": ["0"]}));
    assert_eq!(
        (&found["feasible"], &found["hidden"]),
        (&json!(true), &json!(1))
    );
}
