//! The quick run: snapshots of its results, and what must hold whatever they are.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cpnet_experiments::{Error, Experiment, Report, Runner, Section, Settings, Verdict, measure};

const QUICK: Settings = Settings {
    seed: 0,
    trials: None,
    quick: true,
};

static REPORT: LazyLock<Report> = LazyLock::new(|| {
    let sections = Experiment::ALL.map(|experiment| experiment.run(&Runner::new(QUICK)).unwrap());
    Report {
        settings: QUICK,
        sections: sections.to_vec(),
    }
});

/// A section's text, and the data behind its figures.
fn results(section: &Section) -> String {
    let data = section
        .files()
        .iter()
        .filter(|file| file.name.ends_with(".csv"));
    data.fold(section.markdown(), |text, file| {
        format!("{text}\n{}:\n{}", file.name, file.contents)
    })
}

#[test]
fn results_match_their_snapshots() {
    for (experiment, section) in Experiment::ALL.iter().zip(&REPORT.sections) {
        if !experiment.timed {
            insta::assert_snapshot!(experiment.name, results(section));
        }
    }
}

#[test]
fn results_are_the_same_on_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    for (experiment, section) in Experiment::ALL.iter().zip(&REPORT.sections) {
        if !experiment.timed {
            let alone = pool
                .install(|| experiment.run(&Runner::new(QUICK)))
                .unwrap();
            assert_eq!(alone.markdown(), section.markdown());
            assert_eq!(alone.files(), section.files());
        }
    }
}

#[test]
fn only_one_theorem_or_example_fails() {
    let mut failures = Vec::new();
    for (experiment, section) in Experiment::ALL.iter().zip(&REPORT.sections) {
        if ["examples", "observation-1", "theorem-1", "theorems-2-5"].contains(&experiment.name) {
            let claims = section
                .claims()
                .iter()
                .filter(|claim| claim.verdict != Verdict::Holds);
            failures.extend(claims.map(|claim| claim.text.as_str()));
        }
    }
    assert_eq!(
        failures,
        ["Theorem 2 as worded, for any PCP-net: Definition 8 is a lower bound"]
    );
}

#[test]
fn every_link_leads_somewhere_and_the_page_holds_its_pictures() {
    let (markdown, html) = (REPORT.markdown(), REPORT.html());
    let targets = markdown
        .split("](")
        .skip(1)
        .map(|rest| rest.split(')').next().unwrap());
    let (anchors, linked): (BTreeSet<_>, BTreeSet<_>) = targets
        .map(str::to_owned)
        .partition(|target| target.starts_with('#'));
    let files = Vec::from_iter(
        REPORT
            .files()
            .map(|file| format!("reproduction/{}", file.name)),
    );
    assert_eq!(files.len(), linked.len(), "two files have one name");
    assert_eq!(BTreeSet::from_iter(files), linked);
    for anchor in anchors {
        assert!(
            html.contains(&format!("id=\"{}\"", &anchor[1..])),
            "{anchor}"
        );
    }
    let pictures = linked.iter().filter(|name| name.ends_with(".svg")).count();
    assert_eq!(html.matches("src=\"").count(), pictures);
    assert_eq!(
        html.matches("src=\"data:image/svg+xml;base64,").count(),
        pictures
    );
    assert!(!markdown.contains("NaN"));
}

#[test]
fn worked_cases_have_their_known_values() {
    let near =
        |found: f64, known: f64| assert!((found - known).abs() < 1e-8, "{found} is not {known}");
    let examples = measure::examples().unwrap();
    near(examples.induced, 0.024);
    near(examples.proportion_objective, 0.12);
    near(examples.least_squares.objective, 0.086_474_821_5);
    near(examples.query.found.paper.lower, 0.108);
    near(examples.query.found.paper.upper, 0.12);

    let [(_, certain), (_, uncertain)] = measure::counterexamples().unwrap();
    near(certain.found.paper.lower, 1.0);
    near(certain.truth, 0.0);
    near(uncertain.found.paper.lower, 0.759_294_9);
    near(uncertain.truth, 0.280_925_1);
}

#[test]
fn the_exact_probability_is_the_sum_over_induced_nets() {
    for cell in measure::audit_bounds(&Runner::new(Settings { seed: 1, ..QUICK })).unwrap() {
        assert_eq!(cell.trials[0].len(), 16 * 15);
        for audit in cell.queries() {
            assert!(
                (audit.found.exact.value - audit.truth).abs() < 1e-9,
                "{audit:?}"
            );
        }
    }
}

#[test]
fn further_trials_keep_the_earlier_ones_and_another_seed_does_not() {
    let run = |seed, trials| {
        measure::intervals(&Runner::new(Settings {
            seed,
            trials: Some(trials),
            quick: true,
        }))
    };
    let last = |seed, trials| run(seed, trials).unwrap().pop().unwrap().trials;
    assert_eq!(last(0, 2), last(0, 3)[..2]);
    assert_ne!(last(0, 2), last(1, 2));
    assert!(matches!(run(0, 1), Err(Error::TooFewTrials(1))));
}
