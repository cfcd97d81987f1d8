//! `vote` and `aggregate`, run as a user runs them. The guide to deciding checks their text.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const RETREAT: &str = "testdata/retreat.csv";
const OFFSITE: &str = "testdata/voting/offsite.csv";
const BUDGET: &str = "testdata/voting/budget.csv";

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn cpnet(args: &[&str]) -> Run {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let output = Command::new(env!("CARGO_BIN_EXE_cpnet"))
        .args(args)
        .current_dir(root)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// The JSON lines of a run that ends with this status.
fn lines(args: &[&str], status: i32) -> Vec<Value> {
    let run = cpnet(&[args, &["--json"]].concat());
    assert_eq!(run.status, status, "{}", run.stderr);
    run.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn path(folder: &tempfile::TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().to_owned()
}

fn table(folder: &tempfile::TempDir, lines: &str) -> String {
    let file = path(folder, "votes.csv");
    std::fs::write(&file, format!("agent,variable,when,prefer\n{lines}")).unwrap();
    file
}

#[test]
fn the_default_rule_gives_one_line_with_its_tallies() {
    let [line] = &lines(&["vote", RETREAT], 0)[..] else {
        panic!()
    };
    assert_eq!(
        (&line["rule"], &line["tied"]),
        (&json!("sequential"), &json!(false))
    );
    assert_eq!(
        line["outcome"],
        json!({"venue": "coast", "season": "summer", "travel": "train", "programme": "outdoors"})
    );
    assert_eq!(
        line["tallies"][2],
        json!({"variable": "programme", "votes": {"outdoors": 13.5, "workshops": 9.0}, "spoke": 22.5})
    );
}

#[test]
fn all_runs_the_rules_that_apply_and_compares_their_winners() {
    let rules = |file| {
        Vec::from_iter(
            lines(&["vote", file, "--rule", "all"], 0)
                .iter()
                .map(|line| line["rule"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(
        rules(RETREAT),
        ["sequential", "pr-o", "pr-i", "plurality", "local-condorcet"]
    );
    assert_eq!(rules(OFFSITE), ["plurality", "local-condorcet"]);

    let budget = lines(&["vote", BUDGET, "--rule", "all"], 0);
    assert_eq!(budget.len(), 8, "local-condorcet has two winners");
    assert_eq!(
        (&budget[0]["tied"], &budget[0]["rivals"]),
        (&json!(true), &json!([{"pool": "skip", "tax": "keep"}]))
    );
    assert_eq!(budget[1]["against_decision"]["prefer_decision"], 0.5);
}

#[test]
fn a_cycle_moves_the_default_on_and_stops_a_rule_that_needs_an_order() {
    assert_eq!(lines(&["vote", OFFSITE], 0)[0]["rule"], "local-condorcet");
    assert_eq!(
        lines(&["vote", OFFSITE, "--given", "date=march"], 0)[0]["outcome"],
        json!({"date": "march", "venue": "city"})
    );
    let refused = cpnet(&["vote", OFFSITE, "--rule", "sequential"]);
    assert_eq!((refused.status, refused.stdout.as_str()), (1, ""));
    assert!(
        refused
            .stderr
            .contains("venue depends on date for ana (when date=june: coast > city")
    );
}

#[test]
fn no_winner_is_an_answer_and_a_search_cut_short_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let file = table(&folder, "a,x,,p > q > r\nb,x,,q > r > p\nc,x,,r > p > q\n");
    let args = ["vote", &file, "--rule", "local-condorcet", "--steps", "0"];
    assert_eq!(
        lines(&args[..4], 0),
        [json!({"rule": "local-condorcet", "outcome": null, "tied": false, "proven": true})]
    );
    assert_eq!(lines(&args, 3)[0]["proven"], false);
}

#[test]
fn the_best_outcomes_of_a_saved_aggregate_are_those_of_the_rules() {
    let folder = tempfile::tempdir().unwrap();
    let group = path(&folder, "group.ron");
    for method in ["pr", "ls"] {
        let saved = &lines(&["aggregate", BUDGET, "--method", method, "-o", &group], 0)[0];
        assert_eq!(
            saved["objective"].as_f64() > saved["lower_bound"].as_f64(),
            method == "ls"
        );
        for (notion, letter) in [("most-probable", 'o'), ("induced", 'i')] {
            let voted = lines(
                &["vote", BUDGET, "--rule", &format!("{method}-{letter}")],
                0,
            );
            assert_eq!(
                lines(&["best", &group, "--notion", notion], 0)[0]["outcome"],
                voted[0]["outcome"]
            );
        }
    }
}

#[test]
fn least_squares_says_when_it_is_one_agents_net() {
    let folder = tempfile::tempdir().unwrap();
    let (profile, group) = (path(&folder, "profile.ron"), path(&folder, "group.ron"));
    lines(
        &[
            "generate",
            "profile",
            "--shape",
            "paper",
            "--variables",
            "9",
            "--max-parents",
            "2",
            "--agents",
            "20",
            "-o",
            &profile,
        ],
        0,
    );
    let text = cpnet(&["aggregate", &profile, "--method", "ls", "-o", &group]).stdout;
    assert!(
        text.contains("is just the net of a") && text.contains("are just as good"),
        "{text}"
    );
}

#[test]
fn what_cannot_be_done_is_refused_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (file, group) = (table(&folder, "a,x,,p > q\n"), path(&folder, "group.ron"));
    let refusals: [(&[&str], i32, &str); 5] = [
        (
            &["aggregate", RETREAT, "--method", "ls", "-o", &group],
            1,
            "`venue` has 3",
        ),
        (
            &["aggregate", &file, "-o", &file],
            1,
            "would replace an input",
        ),
        (
            &["vote", RETREAT, "--report", &file],
            2,
            "must end in .html",
        ),
        (&["vote", RETREAT, "--given", "venue=moon"], 1, "moon"),
        (&["vote", "testdata/guests.csv"], 1, "has no agents"),
    ];
    for (args, status, cause) in refusals {
        let run = cpnet(args);
        assert!(
            run.status == status && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
    }
    assert!(
        !Path::new(&group).exists() && std::fs::read_to_string(&file).unwrap().ends_with("p > q\n")
    );
}

#[test]
fn the_report_keeps_names_as_text_and_loads_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = table(
        &folder,
        "R&D <b>,<script,,<i > plain\nsales,<script,,plain > <i\n",
    );
    let report = path(&folder, "report.html");
    lines(&["vote", &file, "--report", &report], 0);
    let page = std::fs::read_to_string(report).unwrap();
    for text in [
        "R&amp;D &lt;b&gt;",
        "&lt;script",
        "&lt;i",
        "Ties",
        "How the rules compare",
        "Who gets what they wanted",
    ] {
        assert!(page.contains(text), "{text}");
    }
    assert!(
        ["<script", "<i", "D <b>", "src=", "href="]
            .iter()
            .all(|markup| !page.contains(markup))
    );
}
