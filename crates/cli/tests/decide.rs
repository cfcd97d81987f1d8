//! `vote` and `aggregate`, run as a user runs them. The guide to deciding checks their text.

mod common;

use common::Folder;
use serde_json::{Value, json};

const RETREAT: &str = "testdata/retreat.csv";
const OFFSITE: &str = "testdata/voting/offsite.csv";
const BUDGET: &str = "testdata/voting/budget.csv";

/// The JSON lines of a run that ends with this status.
fn lines_in(folder: &Folder, arguments: &str, status: i32) -> Vec<Value> {
    let done = folder.run(&format!("cpnet {arguments} --json"));
    assert_eq!(done.status, status, "{}", done.stderr);
    done.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn vote(arguments: &str) -> Vec<Value> {
    lines_in(&Folder::new(), &format!("vote {arguments}"), 0)
}

/// A folder in which `votes.csv` has these lines.
fn with_votes(lines: &str) -> Folder {
    let folder = Folder::new();
    let table = format!("agent,variable,when,prefer\n{lines}");
    std::fs::write(folder.path("votes.csv"), table).unwrap();
    folder
}

#[test]
fn sequential_gives_one_line_with_its_tallies() {
    let [line] = &vote(&format!("{RETREAT} --rule sequential"))[..] else {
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
            vote(&format!("{file} --rule all"))
                .iter()
                .map(|line| line["rule"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(
        rules(RETREAT),
        [
            "majority",
            "sequential",
            "pr-o",
            "pr-i",
            "plurality",
            "local-condorcet"
        ]
    );
    assert_eq!(rules(OFFSITE), ["majority", "plurality", "local-condorcet"]);

    let budget = vote(&format!("{BUDGET} --rule all"));
    assert_eq!(budget.len(), 9, "local-condorcet has two winners");
    assert_eq!(
        (&budget[0]["tied"], &budget[0]["rivals"]),
        (&json!(true), &json!([{"pool": "skip", "tax": "keep"}]))
    );
    assert_eq!(budget[2]["against_decision"]["prefer_decision"], 0.5);
}

#[test]
fn a_cycle_is_one_block_and_stops_a_rule_that_needs_an_order() {
    assert_eq!(
        vote(OFFSITE)[0]["blocks"][0]["choice"],
        json!({"date": "june", "venue": "coast"})
    );
    assert_eq!(
        vote(&format!("{OFFSITE} --given date=march"))[0]["outcome"],
        json!({"date": "march", "venue": "city"})
    );
    let refused = Folder::new().run(&format!("cpnet vote {OFFSITE} --rule sequential"));
    assert_eq!((refused.status, refused.stdout.as_str()), (1, ""));
    assert!(
        refused
            .stderr
            .contains("venue depends on date for ana (when date=june: coast > city")
    );
}

#[test]
fn no_winner_is_an_answer_and_a_search_cut_short_is_not() {
    let folder = with_votes("a,x,,p > q > r\nb,x,,q > r > p\nc,x,,r > p > q\n");
    let command = "vote votes.csv --rule local-condorcet";
    assert_eq!(
        lines_in(&folder, command, 0),
        [json!({"rule": "local-condorcet", "outcome": null, "tied": false, "proven": true})]
    );
    let cut_short = lines_in(&folder, &format!("{command} --steps 0"), 3);
    assert_eq!(cut_short[0]["proven"], false);
}

#[test]
fn the_best_outcomes_of_a_saved_aggregate_are_those_of_the_rules() {
    let folder = Folder::new();
    for method in ["pr", "ls"] {
        let command = format!("aggregate {BUDGET} --method {method} -o group.ron");
        let saved = &lines_in(&folder, &command, 0)[0];
        assert_eq!(
            saved["objective"].as_f64() > saved["lower_bound"].as_f64(),
            method == "ls"
        );
        for (notion, letter) in [("most-probable", 'o'), ("induced", 'i')] {
            let voted = vote(&format!("{BUDGET} --rule {method}-{letter}"));
            let best = lines_in(&folder, &format!("best group.ron --notion {notion}"), 0);
            assert_eq!(best[0]["outcome"], voted[0]["outcome"]);
        }
    }
}

#[test]
fn least_squares_says_when_it_is_one_agents_net() {
    let folder = Folder::new();
    folder.run("cpnet generate profile --variables 9 --max-parents 2 --agents 20 -o profile.ron");
    let text = folder
        .run("cpnet aggregate profile.ron --method ls -o group.ron")
        .stdout;
    assert!(
        text.contains("is just the net of a") && text.contains("are just as good"),
        "{text}"
    );
}

#[test]
fn what_cannot_be_done_is_refused_and_writes_nothing() {
    let folder = with_votes("a,x,,p > q\n");
    for (arguments, status, cause) in [
        (
            "aggregate testdata/retreat.csv --method ls -o group.ron",
            1,
            "`venue` has 3",
        ),
        (
            "aggregate votes.csv -o votes.csv",
            1,
            "would replace an input",
        ),
        (
            "vote testdata/retreat.csv --report votes.csv",
            2,
            "must end in .html",
        ),
        ("vote testdata/retreat.csv --given venue=moon", 1, "moon"),
        (
            "vote testdata/retreat.csv --rule plurality --ties lot",
            2,
            "majority",
        ),
        ("vote - ", 2, "needs --format"),
        ("vote testdata/guests.csv", 1, "has no agents"),
    ] {
        let done = folder.run(&format!("cpnet {arguments}"));
        assert!(
            done.status == status && done.stderr.contains(cause),
            "{}",
            done.stderr
        );
    }
    let votes = std::fs::read_to_string(folder.path("votes.csv")).unwrap();
    assert!(!folder.path("group.ron").exists() && votes.ends_with("p > q\n"));
}

#[test]
fn the_report_keeps_names_as_text_and_loads_nothing() {
    let folder = with_votes("R&D <b>,<script,,<i > plain\nsales,<script,,plain > <i\n");
    lines_in(&folder, "vote votes.csv --report report.html", 0);
    let page = std::fs::read_to_string(folder.path("report.html")).unwrap();
    for text in [
        "R&amp;D &lt;b&gt;",
        "&lt;script",
        "&lt;i",
        "Ties",
        "What other rules would choose",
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

#[test]
fn a_majority_against_the_decision_is_shown_with_its_circle() {
    let folder = Folder::new();
    let [line] = &lines_in(&folder, "vote testdata/voting/circle.csv", 0)[..] else {
        panic!()
    };
    assert_eq!(
        (&line["outcome"], &line["tied"]),
        (&json!({"place": "Lisbon"}), &json!(false))
    );
    assert_eq!(line["beaten_by"]["outcome"], json!({"place": "Rome"}));
    assert_eq!(line["beaten_by"]["exact_share"], "5/9");
    assert_eq!(line["blocks"][0]["circle"].as_array().unwrap().len(), 3);
    assert!(
        !folder
            .run("cpnet vote testdata/voting/circle.csv")
            .stdout
            .contains("no majority")
    );
}

#[test]
fn a_member_whose_statements_run_in_a_circle_is_named_and_nothing_is_promised() {
    let folder = with_votes(
        "ana,a,b=x,x > y\nana,a,b=y,y > x\nana,b,a=x,y > x\nana,b,a=y,x > y\nben,a,,x\nben,b,,x\n",
    );
    let line = &lines_in(&folder, "vote votes.csv", 0)[0];
    assert_eq!(
        (&line["outcome"], &line["inconsistent"][0]["agent"]),
        (&json!({"a": "x", "b": "x"}), &json!("ana"))
    );
    let text = folder.run("cpnet vote votes.csv").stdout;
    assert!(
        text.contains("ana: from a=") && !text.contains("no majority"),
        "{text}"
    );
}

#[test]
fn a_block_too_large_to_list_is_decided_among_candidates() {
    let follows = |at: usize| {
        format!(
            "ana,x{at},x{0}=1,1\nana,x{at},x{0}=0,0\nben,x{at},,1\n",
            (at + 1) % 13
        )
    };
    let folder = with_votes(&String::from_iter((0..13).map(follows)));
    let line = &lines_in(&folder, "vote votes.csv", 0)[0];
    assert_eq!(
        (&line["exhaustive"], &line["proven"]),
        (&json!(false), &json!(true))
    );
    assert!(
        line["outcome"]
            .as_object()
            .unwrap()
            .values()
            .all(|value| value == "1")
    );
    let text = folder.run("cpnet vote votes.csv").stdout;
    assert!(
        text.contains("among candidates") && !text.contains("no majority"),
        "{text}"
    );
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let folder = Folder::new();
    let piped = folder
        .run(&format!("cpnet convert {RETREAT} -o - --format ron"))
        .stdout;
    std::fs::write(folder.path("piped"), piped).unwrap();
    let mut command = folder.command("cpnet vote - --format ron");
    let output = command
        .stdin(std::fs::File::open(folder.path("piped")).unwrap())
        .output();
    let expected = folder.run(&format!("cpnet vote {RETREAT}")).stdout;
    assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), expected);
    assert!(!folder.path("-").exists());
}
