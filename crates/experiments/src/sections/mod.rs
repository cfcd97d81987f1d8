//! What the report says of each experiment: its settings, curves and claims.

mod effort;
mod examples;
mod learning;
mod polytrees;
mod profiles;
mod theorems;
mod voting;

use crate::measure::PRECISION;
use crate::{Error, Mean, Runner, Section};

const VARIABLES: &str = "Variables n";

/// One item of the report.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    /// Whether it measures time, so that its results differ from run to run.
    pub timed: bool,
    write: Writer,
}

type Writer = fn(&Runner, &mut Section) -> Result<(), Error>;

impl Experiment {
    /// Every experiment, in the order of the report.
    pub const ALL: [Self; 17] = [
        Self::new("examples", "Examples 1 to 4", examples::examples),
        Self::new(
            "observation-1",
            "Observation 1: the four rules differ",
            examples::observation_1,
        ),
        Self::new(
            "theorem-1",
            "Theorem 1: PR_I is sequential majority",
            theorems::theorem_1,
        ),
        Self::new(
            "figure-3",
            "Figure 3: scores against variables",
            voting::figure_3,
        ),
        Self::new(
            "figure-4",
            "Figure 4: scores against agents",
            voting::figure_4,
        ),
        Self::new(
            "least-squares",
            "Added: the agents that LS fits",
            voting::fits,
        ),
        Self::new(
            "table-1",
            "Table 1: dominance in a profile and in its aggregate",
            profiles::table_1,
        ),
        Self::new(
            "theorems-2-5",
            "Theorems 2 to 5: the bounds, and a counterexample off polytrees",
            theorems::bounds,
        ),
        Self::new(
            "figure-6",
            "Figure 6: the width of the interval",
            polytrees::figure_6,
        ),
        Self::new(
            "tight-bounds",
            "Added: tighter bounds and the exact probability",
            polytrees::tight_bounds,
        ),
        Self::new(
            "table-2",
            "Table 2: the lower bound against the truth",
            polytrees::table_2,
        ),
        Self::new(
            "section-5-4",
            "Section 5.4: dominance as a yes or no",
            profiles::section_5_4,
        ),
        Self::new(
            "learning-tables",
            "Learning, Tables 1 and 2: agreement, disagreement and indecision",
            learning::tables,
        ),
        Self::new(
            "learning-edges",
            "Learning, denser nets: 2n and 3n edges",
            learning::edges,
        ),
        Self::new(
            "learning-questions",
            "Learning, questions: against n, p and q",
            effort::questions,
        ),
        Self::new(
            "learning-curves",
            "Added: agreement against questions",
            effort::curves,
        ),
        Self {
            timed: true,
            ..Self::new(
                "learning-time",
                "Learning, time: against n, p and q",
                effort::time,
            )
        },
    ];

    const fn new(name: &'static str, title: &'static str, write: Writer) -> Self {
        Self {
            name,
            title,
            timed: false,
            write,
        }
    }

    /// The experiment of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|experiment| experiment.name == name)
    }

    /// Runs it, and judges its claims.
    pub fn run(self, runner: &Runner) -> Result<Section, Error> {
        let mut section = Section::new(self);
        (self.write)(runner, &mut section)?;
        Ok(section)
    }
}

/// A sentence on how many probabilities were sampled, from a flag for each.
fn sampling_note(sampled: impl Iterator<Item = bool>) -> String {
    let (count, all) = sampled.fold((0, 0), |(count, all), sampled| {
        (count + usize::from(sampled), all + 1)
    });
    match count {
        0 => format!("All {all} queries are answered exactly."),
        _ => format!(
            "The answer is sampled (†) for {count} of {all} queries, to ± {PRECISION} at 95% confidence, and exact for the others."
        ),
    }
}

/// The least and the greatest of some means.
fn extremes(means: impl IntoIterator<Item = Mean>) -> [Mean; 2] {
    let mut means = Vec::from_iter(means);
    means.sort_by(|a, b| a.value.total_cmp(&b.value));
    [means[0], means[means.len() - 1]]
}
