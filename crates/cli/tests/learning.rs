//! `elicit`, `learn` and `evaluate`, as a user runs them.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use common::Folder;
use serde_json::{Value, json};

/// A folder with the sample files at its top.
fn folder() -> Folder {
    let folder = Folder::new();
    for sample in folder
        .path("testdata/learning")
        .read_dir()
        .unwrap()
        .map(Result::unwrap)
    {
        fs::rename(sample.path(), folder.path("").join(sample.file_name())).unwrap();
    }
    folder
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(&format!("cpnet {arguments}"));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The exit status, standard output and standard error of a run with this input.
fn run(folder: &Folder, arguments: &str, input: &str) -> (i32, String, String) {
    let mut child = start(folder, arguments);
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn result(folder: &Folder, arguments: &str) -> Value {
    let done = folder.run(&format!("cpnet {arguments} --json"));
    assert_eq!(done.status, 0, "{}", done.stderr);
    serde_json::from_str(done.stdout.lines().last().unwrap()).unwrap()
}

fn refusal(folder: &Folder, arguments: &str, status: i32, words: &str) {
    let done = folder.run(&format!("cpnet {arguments}"));
    assert!(
        done.status == status && done.stderr.contains(words),
        "{arguments}: {} {}",
        done.status,
        done.stderr
    );
}

fn write(folder: &Folder, name: &str, text: &str) {
    fs::write(folder.path(name), text).unwrap();
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

/// Answers as `trip.csv` would, and returns the lines that it was sent. After `most` answers the
/// interview is killed.
fn be_the_user(mut child: Child, most: usize) -> Vec<Value> {
    let score = |outcome: &Value| {
        let has = |variable: &str, value: &str| outcome[variable] == value;
        let (coast, summer) = (has("place", "coast"), has("season", "summer"));
        let stay = [if summer { "tent" } else { "hotel" }, "cottage"].map(|stay| has("stay", stay));
        (coast, summer, has("travel", "car") == coast, stay)
    };
    let mut lines = Vec::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        let line: Value = serde_json::from_str(&line.unwrap()).unwrap();
        if lines.len() == most {
            child.kill().unwrap();
            break;
        }
        if line.get("first").is_some() {
            let answer = if score(&line["first"]) > score(&line["second"]) {
                1
            } else {
                2
            };
            writeln!(child.stdin.as_mut().unwrap(), "{answer}").unwrap();
        }
        if let Some(options) = line["rank"].as_array() {
            let mut positions = Vec::from_iter(1..=options.len());
            positions.sort_by_key(|&at| std::cmp::Reverse(score(&options[at - 1])));
            let positions = Vec::from_iter(positions.iter().map(usize::to_string));
            writeln!(child.stdin.as_mut().unwrap(), "{}", positions.join(" ")).unwrap();
        }
        lines.push(line);
    }
    child.wait().unwrap();
    lines
}

#[test]
fn a_program_can_answer_and_a_crash_loses_nothing() {
    let folder = folder();
    let whole = be_the_user(
        start(&folder, "elicit trip-variables.csv --json -o whole.csv"),
        usize::MAX,
    );
    assert_eq!(whole.last().unwrap()["questions"], whole.len() - 1);
    assert_eq!(
        result(&folder, "evaluate whole.csv --against trip.csv")["swaps"]["agreement"],
        1.0
    );

    let command = "elicit trip-variables.csv --json -o parts.csv";
    let mut parts = be_the_user(start(&folder, command), 9);
    write(
        &folder,
        "parts.csv.log",
        &(read(&folder, "parts.csv.log") + r#"{"first":{"pla"#),
    );
    parts.extend(be_the_user(start(&folder, command), usize::MAX));
    assert_eq!(parts[..parts.len() - 1], whole[..whole.len() - 1]);
    assert_eq!(
        read(&folder, "parts.csv.log"),
        read(&folder, "whole.csv.log")
    );
    assert_eq!(read(&folder, "parts.csv"), read(&folder, "whole.csv"));
}

#[test]
fn a_person_can_undo_stop_and_go_on() {
    let folder = folder();
    let command = "elicit trip-variables.csv -o mine.csv";
    let (status, stdout, stderr) = run(&folder, command, "u\n1\nwhat\nu\n2\nq\n");
    assert_eq!(status, 0);
    assert!(stderr.contains("nothing to undo") && stderr.contains("must be 1, 2 or ?"));
    assert!(stderr.contains("> place    coast     city\n"), "{stderr}");
    assert!(
        stdout.starts_with("Stopped after 1 question.") && stdout.contains("place: city > coast")
    );

    let (status, stdout, stderr) = run(&folder, command, "?\n");
    assert!(status == 3 && stderr.contains("resumed from 1 answer"));
    assert!(
        stdout.starts_with("Stopped after 2 questions.") && stdout.contains("place: city > coast")
    );
}

#[test]
fn the_papers_learner_asks_attribute_questions_and_resumes() {
    for table in [
        "variable,values\na,\"x,y\"\nb,\"x,y\"\n",
        "variable,values\na,\"x,y\"\n",
    ] {
        let folder = folder();
        write(&folder, "two.csv", table);
        let command = "elicit two.csv --learner paper --json --budget 5 -o net.csv";
        let (_, stdout, _) = run(&folder, command, "2\n");
        assert!(stdout.starts_with("{\"first\":{\"a\":\"x\"},\"second\":{\"a\":\"y\"}}\n"));
        let (status, stdout, _) = run(&folder, command, &"?\n".repeat(9));
        assert!(status == 0 && stdout.contains(r#"{"questions":5,"finished":false"#));
        assert!(read(&folder, "net.csv").contains("y > x"));
    }
}

#[test]
fn a_noisy_simulation_goes_the_same_way_in_two_sittings() {
    let folder = folder();
    let command = "elicit trip-variables.csv --simulate trip.csv --noise 0.1 -o net.csv";
    result(&folder, &format!("{command} --log one"));
    assert_eq!(
        result(&folder, &format!("{command} --log two --budget 20"))["questions"],
        20
    );
    result(&folder, &format!("{command} --log two"));
    assert_eq!(read(&folder, "one"), read(&folder, "two"));
}

#[test]
fn an_interview_harms_no_file() {
    let folder = folder();
    write(&folder, "notes.txt", "keep me");
    write(&folder, "old.csv", "keep me");
    let elicit = |rest: &str, status, words| {
        refusal(&folder, &format!("elicit trip.csv {rest}"), status, words)
    };
    elicit(
        "-o net.csv --log notes.txt",
        1,
        "line 1: this is not a logged answer",
    );
    elicit("-o old.csv", 1, "no question was answered");
    elicit("-o trip.csv", 1, "would replace an input");
    elicit("-o net.csv --log trip.csv", 1, "would replace an input");
    elicit("-o net.csv --log net.csv", 1, "the same file");
    elicit("-o nowhere/net.csv", 1, "folder is missing");
    elicit("-o net.xlsx", 1, "net.xlsx: cannot write it");
    elicit("-o net.csv --evidence 3", 2, "--learner paper");
    elicit("-o net.csv --learner paper", 1, "`stay` has 3");
    assert_eq!(
        [read(&folder, "notes.txt"), read(&folder, "old.csv")],
        ["keep me"; 2]
    );

    let mut first = start(&folder, "elicit trip.csv --json -o busy.csv");
    BufReader::new(first.stdout.as_mut().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    elicit("-o busy.csv", 1, "another interview is using it");
    first.wait().unwrap();
}

#[test]
fn pairs_are_learned_and_accounted_for() {
    let folder = folder();
    let same = "\"place=city,season=summer,travel=car,stay=tent\"";
    write(
        &folder,
        "pairs.csv",
        &format!("{}{same},{same}\n", read(&folder, "trip-pairs.csv")),
    );
    let learned = result(&folder, "learn pairs.csv --folds 4 -o net.ron");
    assert_eq!([&learned["rows_used"], &learned["rows_unused"]], [80, 1]);
    let support = learned["support"].as_array().unwrap().iter();
    assert_eq!(
        support
            .map(|row| row["for"].as_u64().unwrap() + row["against"].as_u64().unwrap())
            .sum::<u64>(),
        80
    );
    assert!(
        learned["held_out"]["agreement"].as_f64()
            > learned["held_out"]["baseline"]["agreement"].as_f64()
    );
    assert_eq!(
        result(&folder, "evaluate net.ron --against trip.csv")["all_pairs"]["agreement"],
        1.0
    );
    assert_eq!(
        result(&folder, "evaluate net.ron --on pairs.csv")["disagreement"],
        1.0 / 80.0
    );

    write(
        &folder,
        "none.csv",
        &format!("better,worse\n{same},{same}\n"),
    );
    refusal(
        &folder,
        "learn none.csv -o net.csv",
        1,
        "no row says anything",
    );
}

#[test]
fn agents_make_a_profile_that_can_vote() {
    let folder = folder();
    assert_eq!(
        result(&folder, "learn trip-bookings.csv -o group.csv")["agents"]["ben"]["rows_used"],
        40
    );
    let winner = json!({"place": "city", "season": "summer", "travel": "train", "stay": "tent"});
    assert_eq!(result(&folder, "vote group.csv")["outcome"], winner);
    let total = result(&folder, "evaluate group.csv --on trip-bookings.csv");
    assert_eq!(
        [total.get("agent"), total.get("rows")],
        [Some(&json!(null)), Some(&json!(120))]
    );
    let learned = result(&folder, "learn trip-bookings.csv --folds 3 -o group.csv");
    assert!(learned["held_out"]["agreement"].as_f64() > Some(0.6));
    assert!(learned["caveat"].as_str().unwrap().contains("Choice sets"));

    let [coast, city] = ["coast", "city"]
        .map(|place| format!("\"place={place},season=summer,travel=car,stay=tent\""));
    write(
        &folder,
        "whose.csv",
        &format!("agent,better,worse\nana,{coast},{city}\nben,{coast},{city}\n"),
    );
    let answers = folder
        .run("cpnet dominates group.csv --queries whose.csv --json")
        .stdout;
    assert_eq!(answers, "{\"answer\":\"yes\"}\n{\"answer\":\"no\"}\n");
    write(
        &folder,
        "whose.csv",
        &format!("agent,better,worse\nzoe,{coast},{city}\n"),
    );
    refusal(
        &folder,
        "dominates group.csv --queries whose.csv",
        1,
        "no agent `zoe`",
    );
}

#[test]
fn counts_sets_and_numbers_are_read_as_meant() {
    let folder = folder();
    let learn = |table: &str, options: &str| {
        write(&folder, "data.csv", table);
        let learned = result(&folder, &format!("learn data.csv {options} -o net.csv"));
        (
            learned["rows_used"].clone(),
            result(&folder, "best net.csv")["outcome"].clone(),
        )
    };
    let counted = "size,count\nlarge,100\nsmall,1\nsmall,1\n";
    assert_eq!(learn(counted, ""), (json!(102), json!({"size": "large"})));
    assert_eq!(
        learn(counted, "--kind pcp-net"),
        (json!(102), json!({"size": "large"}))
    );
    write(
        &folder,
        "declared.csv",
        "variable,values\nsize,\"small,large\"\ncount,\"1,100\"\n",
    );
    assert_eq!(
        learn(counted, "--variables declared.csv"),
        (json!(3), json!({"size": "small", "count": "1"}))
    );

    // What is dear is mostly all there is, and is never taken where there is a choice.
    let sets = "set,price,chosen,count\na,low,yes,2\nb,high,x,9\na,high,no,\nb,high,,\n";
    assert_eq!(learn(sets, ""), (json!(2), json!({"price": "low"})));
    assert_eq!(
        learn("better.price,worse.price\n1.0,2.0\n2,3\n1,3.00\n", ""),
        (json!(3), json!({"price": "1"}))
    );
    write(
        &folder,
        "new.csv",
        "better.price,worse.price\n0.5,1.0\n3,7\n",
    );
    assert_eq!(
        result(&folder, "evaluate net.csv --on new.csv")["agreement"],
        1.0
    );

    for (table, options, words) in [
        ("brand,weight\nacme,1\n", "", "--column count=weight"),
        ("size,count\nlarge,1.5\n", "", "whole number"),
        ("size,count\nlarge,0\n", "", "no row says anything"),
        (
            "size,count\nlarge,1000000000\nsmall,1\n",
            "",
            "add up to more",
        ),
        ("size,chosen\nlarge,1\n", "", "need a column `set`"),
        ("set,size,chosen\n1,large,maybe\n", "", "`chosen` must be"),
        (
            "set,size,chosen,count\n1,large,1,2\n1,small,0,3\n",
            "",
            "the counts 2 and 3",
        ),
        (sets, "--kind pcp-net", "learned from choices"),
    ] {
        write(&folder, "data.csv", table);
        refusal(
            &folder,
            &format!("learn data.csv {options} -o net.csv"),
            1,
            words,
        );
    }
}

#[test]
fn learned_importance_survives_its_file() {
    let folder = folder();
    let agreement = |file: &str, options: &str| {
        result(&folder, &format!("learn fares.csv {options} -o {file}"));
        let found = result(&folder, &format!("evaluate {file} --on fares.csv"));
        [&found["agreement"], &found["indecision"]].map(|share| share.as_f64().unwrap())
    };
    let [right, undecided] = agreement("nets.csv", "");
    assert!(right > 0.7 && undecided < 0.02, "{right} {undecided}");
    assert_eq!(agreement("nets.ron", ""), [right, undecided]);
    assert!(agreement("nets.csv", "--no-importance")[1] > 0.3);
}

#[test]
fn time_is_for_the_whole_run() {
    let folder = folder();
    refusal(
        &folder,
        "learn fares.csv --timeout 0 -o net.csv",
        1,
        "raise --timeout",
    );
    let done = folder.run("cpnet evaluate trip.csv --on trip-pairs.csv --timeout 0 --json");
    assert!(done.status == 3 && done.stdout.contains(r#""unknown":1.0"#));
}

#[test]
fn rankings_are_asked_logged_and_resumed() {
    let folder = folder();
    let command = "elicit trip-variables.csv --ask rankings --json -o mine.csv";
    let mut lines = be_the_user(start(&folder, command), 5);
    write(
        &folder,
        "mine.csv.log",
        &(read(&folder, "mine.csv.log") + r#"{"rank":[{"pla"#),
    );
    lines.extend(be_the_user(start(&folder, command), usize::MAX));
    let last = lines.pop().unwrap();
    assert!(last["questions"] == lines.len() && lines.len() < 25 && last["finished"] == true);
    assert_eq!(
        result(&folder, "evaluate mine.csv --against trip.csv")["swaps"]["agreement"],
        1.0
    );

    let (status, _, stderr) = run(
        &folder,
        "elicit trip.csv --ask rankings --json -o bad.csv",
        "1 1\n",
    );
    assert!(
        status == 1 && stderr.contains("each at most once"),
        "{stderr}"
    );
    refusal(
        &folder,
        "elicit trip.csv --ask rankings --learner paper -o bad.csv",
        2,
        "only pairs",
    );
}

#[test]
fn a_log_of_the_first_release_resumes_with_every_answer() {
    for ask in ["pairs", "rankings"] {
        let folder = folder();
        let before = read(&folder, "first-release.log");
        let command = format!(
            "elicit trip-variables.csv --ask {ask} --log first-release.log --json -o mine.csv"
        );
        let lines = be_the_user(start(&folder, &command), usize::MAX);
        assert_eq!(lines.last().unwrap()["questions"], 12 + lines.len() - 1);
        assert!(read(&folder, "first-release.log").starts_with(&before));
    }
}

#[test]
fn evaluation_takes_new_values_but_not_other_variables() {
    let folder = folder();
    write(
        &folder,
        "new.csv",
        "place,season,travel,stay\ncoast,summer,bike,tent\n",
    );
    let (status, stdout, stderr) = run(&folder, "evaluate trip.csv --on new.csv --json", "");
    assert!(
        status == 0
            && stderr.contains("travel=bike")
            && stdout.starts_with(r#"{"agreement":0.75,"#)
    );
    write(
        &folder,
        "other.csv",
        "variable,when,prefer\nwine,,red > white\n",
    );
    refusal(
        &folder,
        "evaluate trip.csv --against other.csv",
        1,
        "does not match other.csv",
    );
    refusal(&folder, "evaluate trip.csv", 2, "--against");
}
