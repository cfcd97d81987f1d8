//! The JSON fields and exit statuses that scripts rely on.

mod common;

use std::process::Stdio;

use common::Folder;
use serde_json::{Value, json};

/// The objects that a command prints, and its exit status.
fn results(folder: &Folder, line: &str) -> (Vec<Value>, i32) {
    let done = folder.run(&format!("cpnet {line} --json"));
    assert!([0, 3].contains(&done.status), "{line}: {}", done.stderr);
    (
        done.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect(),
        done.status,
    )
}

fn one(line: &str) -> Value {
    let (mut objects, status) = results(&Folder::new(), line);
    assert_eq!((objects.len(), status), (1, 0), "{line}");
    objects.remove(0)
}

fn with_file(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.path(name), text).unwrap();
    folder
}

const CHASE: &str = "variable,when,prefer\na,b=0,0 > 1\na,b=1,1 > 0\nb,a=0,1 > 0\nb,a=1,0 > 1\n";

#[test]
fn check_describes_each_kind() {
    let facts = |file: &str| {
        let object = one(&format!("check testdata/{file}"));
        json!(
            ["kind", "variables", "acyclic", "complete", "consistent"]
                .map(|field| object[field].clone())
        )
    };
    assert_eq!(
        facts("retreat.csv"),
        json!(["profile", 4, true, false, true])
    );
    assert_eq!(facts("guests.csv"), json!(["pcp-net", 3, true, true, true]));
    assert_eq!(
        facts("xml/network.xml"),
        json!(["cp-net", 2, false, false, true])
    );
}

#[test]
fn check_names_a_parent_that_changes_nothing() {
    let folder = with_file(
        "n.csv",
        "variable,when,prefer\na,,0 > 1\nb,a=0,0 > 1\nb,a=1,0 > 1\n",
    );
    assert_eq!(
        results(&folder, "check n.csv").0[0]["remarks"],
        json!(["`a` changes nothing about `b`"])
    );
}

#[test]
fn an_inconsistent_net_shows_its_cycle_and_has_no_best_outcome() {
    let folder = with_file("n.csv", CHASE);
    let checked = &results(&folder, "check n.csv").0[0];
    assert_eq!(checked["consistent"], false);
    assert_eq!(checked["improving_cycle"].as_array().unwrap().len(), 5);
    assert_eq!(results(&folder, "best n.csv").0[0]["outcome"], Value::Null);
}

#[test]
fn the_two_notions_of_best_differ() {
    let likeliest = one("best testdata/guests.csv");
    assert_eq!(
        likeliest["outcome"],
        json!({"main": "meat", "wine": "red", "dessert": "cheese"})
    );
    assert!((likeliest["probability"].as_f64().unwrap() - 0.45 * 0.9 * 2.0 / 3.0).abs() < 1e-12);
    assert_eq!(
        (&likeliest["proven"], &likeliest["tied"]),
        (&json!(true), &json!(false))
    );
    assert_eq!(
        one("best testdata/guests.csv --notion induced")["outcome"]["main"],
        "fish"
    );
}

#[test]
fn dominance_in_each_kind() {
    let pair = "main=fish,wine=white,dessert=sorbet main=meat,wine=white,dessert=sorbet";
    let in_net = one(&format!("dominates testdata/dinner.csv {pair} --explain"));
    assert_eq!(
        in_net,
        json!({
            "answer": "yes",
            "flips": [{"variable": "main", "to": "fish"}],
            "statements": [[{"line": 2, "text": "fish > meat"}]],
            "reverse": "no",
        })
    );
    let exact = one(&format!("dominates testdata/guests.csv {pair}"));
    assert_eq!(
        (&exact["method"], &exact["probability"]),
        (&json!("exact"), &json!(0.55))
    );
    assert_eq!(
        one(&format!(
            "dominates testdata/guests.csv {pair} --method most-probable"
        ))["answer"],
        "yes"
    );
    let shares = one("dominates testdata/v1/profile.ron sun,zoo sun,park");
    assert_eq!(
        shares,
        json!({"share": 15.0 / 17.0, "unknown_share": 0.0, "exact_share": "15/17"})
    );
}

#[test]
fn planted_queries_are_true_and_a_spent_budget_is_unknown() {
    let folder = Folder::new();
    results(
        &folder,
        "generate net --variables 60 --max-parents 3 --shape exact -o n.xml",
    );
    results(
        &folder,
        "generate queries n.xml --count 20 --kind planted -o q.csv",
    );
    let answers = |options| {
        let (objects, status) = results(
            &folder,
            &format!("dominates n.xml --queries q.csv {options}"),
        );
        (
            objects
                .iter()
                .map(|object| object["answer"].clone())
                .collect::<Vec<_>>(),
            status,
        )
    };
    assert_eq!(answers(""), (vec![json!("yes"); 20], 0));
    let (starved, status) = answers("--steps 1");
    assert!(status == 3 && starved.contains(&json!("unknown")) && !starved.contains(&json!("no")));
}

#[test]
fn bad_input_and_wrong_usage_have_their_statuses() {
    let folder = Folder::new();
    let failure = |line| {
        let done = folder.run(line);
        assert_eq!(done.stdout, "");
        (done.status, done.stderr)
    };
    insta::assert_snapshot!(failure("cpnet best testdata/retreat.csv").1, @"error: testdata/retreat.csv: it holds a profile of 5 agents over 4 variables, and `cpnet vote` finds a group's best outcome");
    insta::assert_snapshot!(failure("cpnet best testdata/dinner.csv --given main=fsh").1, @"error: in --given: `main` has no value `fsh`; did you mean `fish`?");
    assert_eq!(failure("cpnet check absent.csv").0, 1);
    assert_eq!(failure("cpnet dominates testdata/dinner.csv").0, 2);
    assert_eq!(
        failure("cpnet best testdata/dinner.csv --timeout soon").0,
        2
    );
}

#[test]
fn an_input_is_never_replaced() {
    let folder = with_file("n.csv", CHASE);
    assert_eq!(
        folder
            .run("cpnet generate queries n.csv --count 1 -o ./n.csv")
            .status,
        1
    );
    assert_eq!(
        std::fs::read_to_string(folder.path("n.csv")).unwrap(),
        CHASE
    );
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::new();
    results(
        &folder,
        "generate net --variables 40 --max-parents 2 -o n.ron",
    );
    let mut command = folder.command("cpnet best n.ron --top 1000000000");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn names_never_steer_the_terminal() {
    let (folder, name) = (Folder::new(), "x\u{1b}[2J\u{9b}\u{202e}");
    let table = |line| format!("agent,variable,prefer\na,v,\"\"\"{name}\"\" > y\"\n{line}");
    std::fs::write(folder.path("t.csv"), table(String::new())).unwrap();
    let contradiction = table(format!("a,v,\"y > \"\"{name}\"\"\"\n"));
    std::fs::write(folder.path("bad.csv"), contradiction).unwrap();
    let ask = "elicit t.csv -o mine.csv";
    for command in ["vote t.csv", "vote t.csv --json", "check bad.csv", ask] {
        let done = folder.run(&format!("cpnet {command}"));
        let printed = done.stdout + &done.stderr;
        assert!(printed.contains(r"x\u001b[2J\u009b\u202e"), "{printed:?}");
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']));
    }
    let piped = folder.run("cpnet convert t.csv -o - --format csv");
    assert!(piped.stdout.contains(name));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to() {
    let folder = Folder::new();
    let pipe = folder.path("pipe.csv");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let reader = std::thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
    let done = folder.run("cpnet convert testdata/dinner.csv -o pipe.csv");
    assert!(done.status == 0 && !folder.path("pipe.csv").is_file());
    assert!(reader.join().unwrap().starts_with("variable,"));
}

#[test]
fn a_tie_in_a_cyclic_net_goes_as_it_did_in_the_first_release() {
    let best = one("best testdata/v1/cp-net.csv");
    assert_eq!(best["outcome"], json!({"day": "sat", "place": "pool"}));
}
