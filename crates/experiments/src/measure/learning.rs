//! The experiments of Guerin, Allen and Goldsmith (2013), on simulated users.

use std::time::Duration;

use cpnet_core::CpNet;
use cpnet_generate::Shape;
use cpnet_learn::{
    Agreement, Evaluation, Interview, Learner, Measure, Queries, Settings, SimulatedUser, agreement,
};
use cpu_time::ThreadTime;
use rand::Rng;

use super::{BUDGET, binary};
use crate::{Cell, Error, Runner};

/// The paper's inner loop need not end, so an interview stops after this many questions.
pub(crate) const MOST_QUESTIONS: usize = 5_000;

/// The paper's values of q.
const EVIDENCE: [usize; 9] = [4, 6, 8, 10, 12, 14, 16, 18, 20];

/// A kind of target net, and how the paper's learner is set for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lesson {
    /// n: the number of variables.
    pub variables: usize,
    /// δ/n: the edges for each variable, as far as there is room.
    pub density: usize,
    /// p: the most parents, in the target and for the learner.
    pub max_parents: usize,
    /// q: the answers that each row needs.
    pub evidence: usize,
}

/// How well one net was learned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The comparison on all the pairs that the target orders.
    pub ordered: Agreement,
    /// The questions that were asked.
    pub questions: usize,
    /// Whether the learner stopped by itself.
    pub finished: bool,
    /// Whether the result is acyclic and complete, and so consistent.
    pub consistent: bool,
}

/// The parameter that is varied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swept {
    /// n.
    Variables,
    /// p.
    MaxParents,
    /// q.
    Evidence,
}

/// A point on one of the three axes of [`effort`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variation {
    /// The axis.
    pub swept: Swept,
    /// All parameters at this point.
    pub lesson: Lesson,
}

/// What learning one net took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// The questions that were asked.
    pub questions: usize,
    /// The learner's processor time, without the user's.
    pub time: Duration,
}

/// A learner's agreement with the target after some questions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapshot {
    /// The questions that it was allowed. It may have stopped earlier.
    pub questions: usize,
    /// On the pairs that the target orders.
    pub ordered: f64,
    /// On all pairs.
    pub all_pairs: f64,
    /// On the pairs that differ in one variable.
    pub swaps: f64,
}

impl Lesson {
    const USUAL: Self = Self {
        variables: 10,
        density: 1,
        max_parents: 5,
        evidence: 6,
    };

    fn target(&self, rng: &mut impl Rng) -> Result<CpNet, Error> {
        let room = (0..self.variables)
            .map(|earlier| earlier.min(self.max_parents))
            .sum();
        let edges = (self.density * self.variables).min(room);
        Ok(binary(self.variables, self.max_parents, Shape::Edges(edges))?.net(rng)?)
    }

    fn settings(&self, rng: &mut impl Rng) -> Settings {
        Settings::default()
            .with_learner(Learner::Paper {
                evidence: self.evidence,
                queries: Queries::Adaptive,
            })
            .with_max_parents(self.max_parents)
            .with_budget(MOST_QUESTIONS)
            .with_seed(rng.next_u64())
    }
}

/// Tables 1 and 2: n edges, for the paper's values of n and q.
pub fn accuracy_by_size(runner: &Runner) -> Result<Vec<Cell<Lesson, Accuracy>>, Error> {
    let lessons = [3, 5, 7, 10].map(|variables| Lesson {
        variables,
        ..Lesson::USUAL
    });
    accuracy(runner, "learning-tables", &lessons, [200, 3])
}

/// The same at ten variables with n, 2n and 3n edges.
pub fn accuracy_by_edges(runner: &Runner) -> Result<Vec<Cell<Lesson, Accuracy>>, Error> {
    let lessons = [1, 2, 3].map(|density| Lesson {
        density,
        ..Lesson::USUAL
    });
    accuracy(runner, "learning-edges", &lessons, [50, 2])
}

fn accuracy(
    runner: &Runner,
    name: &str,
    lessons: &[Lesson],
    trials: [usize; 2],
) -> Result<Vec<Cell<Lesson, Accuracy>>, Error> {
    let lessons = lessons
        .iter()
        .flat_map(|&lesson| EVIDENCE.map(|evidence| Lesson { evidence, ..lesson }));
    runner.sweep(name, lessons, trials, |lesson, rng| {
        let target = lesson.target(rng)?;
        let mut interview = Interview::new(target.variables(), lesson.settings(rng))?;
        ask(&mut interview, &target, MOST_QUESTIONS)?;
        let net = interview.net();
        Ok(Accuracy {
            ordered: compare(&net, &target, Measure::Ordered)?,
            questions: interview.history().len(),
            finished: interview.is_finished(),
            consistent: net.graph().is_acyclic() && net.is_complete(),
        })
    })
}

/// Questions and time as each of n, p and q moves away from n = 10, p = 5 and q = 6.
pub fn effort(runner: &Runner) -> Result<Vec<Cell<Variation, Effort>>, Error> {
    let usual = Lesson::USUAL;
    let sizes = (3..=12).map(|variables| (Swept::Variables, Lesson { variables, ..usual }));
    let parents = (1..=6).map(|max_parents| {
        (
            Swept::MaxParents,
            Lesson {
                max_parents,
                ..usual
            },
        )
    });
    let evidence = EVIDENCE.map(|evidence| (Swept::Evidence, Lesson { evidence, ..usual }));
    let points = sizes
        .chain(parents)
        .chain(evidence)
        .map(|(swept, lesson)| Variation { swept, lesson });
    runner.sweep(
        "learning-effort",
        points,
        [100, 3],
        |Variation { lesson, .. }, rng| {
            let (target, settings) = (lesson.target(rng)?, lesson.settings(rng));
            let mut interview = Interview::new(target.variables(), settings)?;
            ask(&mut interview, &target, MOST_QUESTIONS)?;
            // A replay leaves out the time that the user takes to answer.
            let began = ThreadTime::now();
            let mut replay = Interview::new(target.variables(), settings)?;
            for (_, answer) in interview.history() {
                replay.answer(answer.clone())?;
            }
            Ok(Effort {
                questions: replay.history().len(),
                time: began.elapsed(),
            })
        },
    )
}

/// Agreement against questions at ten variables, for the swap learner and for the paper's with
/// adaptive and with random queries.
pub fn learning_curves(runner: &Runner) -> Result<Vec<Cell<Learner, Vec<Snapshot>>>, Error> {
    let random = Learner::Paper {
        evidence: Lesson::USUAL.evidence,
        queries: Queries::Random,
    };
    let stops = runner.pick(
        vec![10, 25, 50, 75, 100, 150, 200, 250, 300, 400],
        vec![10, 50, 100, 200],
    );
    runner.sweep(
        "learning-curves",
        [Learner::Swap, Learner::PAPER, random],
        [50, 3],
        |&learner, rng| {
            let target = Lesson::USUAL.target(rng)?;
            let settings = Lesson::USUAL
                .settings(rng)
                .with_learner(learner)
                .with_acyclic(true);
            let mut interview = Interview::new(target.variables(), settings)?;
            let snapshot = |&questions: &usize| {
                ask(&mut interview, &target, questions)?;
                let net = interview.net();
                let on = |measure| compare(&net, &target, measure).map(|shares| shares.agreement);
                Ok(Snapshot {
                    questions,
                    ordered: on(Measure::Ordered)?,
                    all_pairs: on(Measure::AllPairs)?,
                    swaps: on(Measure::Swaps)?,
                })
            };
            stops.iter().map(snapshot).collect()
        },
    )
}

/// Answers as `target` does, until the learner stops or has asked so many questions in all.
fn ask(interview: &mut Interview, target: &CpNet, questions: usize) -> Result<(), Error> {
    let mut user = SimulatedUser::new(target)?;
    while interview.history().len() < questions
        && let Some(question) = interview.question()
    {
        let answer = user.answer(question)?;
        interview.answer(answer)?;
    }
    if user.unknown() > 0 {
        Err(Error::Unknown)
    } else {
        Ok(())
    }
}

/// These nets are small enough to be compared on every pair.
fn compare(net: &CpNet, target: &CpNet, measure: Measure) -> Result<Agreement, Error> {
    let shares = agreement(
        net,
        target,
        measure,
        &Evaluation::default().with_budget(BUDGET),
    )?;
    if shares.unknown > 0.0 {
        Err(Error::Unknown)
    } else {
        Ok(shares)
    }
}
