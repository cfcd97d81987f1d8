//! The program's options, on its cheapest experiments.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status, and all that was printed.
fn run(root: &Path, options: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reproduce-paper"));
    let output = command
        .current_dir(root)
        .args(options.split(' '))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn check_names_each_stale_file_and_writes_nothing() {
    let root = tempfile::tempdir().unwrap();
    let (root, options) = (root.path(), "--only figure-6,examples --quick --out saved");
    let check = |more: &str| run(root, &format!("{options} --check{more}"));
    assert_eq!(check("").0, 1);
    assert!(!root.join("saved").exists());

    assert_eq!(run(root, options).0, 0);
    assert!(root.join("saved/reproduction.html").exists());
    assert_eq!(check("").0, 0);

    let (status, text) = check(" --seed 1");
    assert!(
        status == 1 && text.contains("figure-6.csv") && !text.contains("examples.csv"),
        "{text}"
    );

    for (name, old) in [
        ("reproduction.md", "0.1080"),
        ("reproduction/examples.csv", "0.1080"),
        ("reproduction/figure-6.svg", "Variables"),
    ] {
        let path = root.join("saved").join(name);
        let saved = fs::read_to_string(&path).unwrap();
        fs::write(&path, saved.replace(old, "changed")).unwrap();
        let (status, text) = check("");
        assert!(status == 1 && text.contains(name), "{text}");
        fs::write(&path, saved).unwrap();
    }
}

#[test]
fn check_leaves_timings_out() {
    let root = tempfile::tempdir().unwrap();
    let options = "--only examples,learning-time --trials 2";
    assert_eq!(run(root.path(), options).0, 0);
    fs::remove_file(
        root.path()
            .join("target/paper/reproduction/learning-time.csv"),
    )
    .unwrap();
    assert_eq!(
        run(
            root.path(),
            &format!("{options} --check --out target/paper")
        )
        .0,
        0
    );
}

#[test]
fn wrong_options_are_refused_with_their_cause() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("file"), "").unwrap();
    for (options, status, cause) in [
        ("--only figure3", 2, "figure-3"),
        ("--trials 1", 2, "2..=100000"),
        ("--update --quick", 2, "cannot be used with"),
        ("--check --quick", 1, "--out"),
        ("--check --only learning-time", 1, "timings"),
        ("--out file", 1, "cannot make file"),
    ] {
        let (found, text) = run(root.path(), options);
        assert!(found == status && text.contains(cause), "{options}: {text}");
    }
}

#[test]
fn list_names_every_experiment() {
    let (_, text) = run(Path::new("."), "--list");
    let names = text.lines().map(|line| line.split(' ').next().unwrap());
    assert!(names.eq(cpnet_experiments::Experiment::ALL.map(|experiment| experiment.name)));
}
