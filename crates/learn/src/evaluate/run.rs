//! Many dominance queries within one limit on time.

use cpnet_core::{Budget, CpNet, Exhausted, Watch};
use cpnet_dominance::Solver;
use rayon::prelude::*;

use super::Tally;
use crate::Error;
use crate::work::Work;

/// The cases between two reports of progress.
const CHUNK: usize = 64;

/// The time of a budget is for all queries together. Its steps and memory are for each, so that a
/// budget in steps gives the same result however the threads share the cases.
pub(super) struct Run {
    work: Work,
    watch: Watch,
    budget: Budget,
}

impl Run {
    pub fn new(budget: Budget) -> Self {
        let work = Work::new(Budget {
            steps: None,
            ..budget
        });
        Self {
            watch: work.watch(),
            work,
            budget,
        }
    }

    pub fn solver<'a>(&self, net: &'a CpNet) -> Solver<'a> {
        Solver::new(net).with_budget(Budget {
            time: None,
            watch: Some(self.watch.id()),
            ..self.budget
        })
    }

    /// Adds up the cases. Each is told whether there is time left for it, and is unknown if not.
    pub fn tally(
        &self,
        cases: usize,
        case: impl Fn(usize, bool) -> Result<Tally, Error> + Sync,
    ) -> Result<Tally, Error> {
        self.work.expect(cases);
        let chunk = |start: usize| {
            let (mut cases, mut tally) = (start..cases.min(start + CHUNK), Tally::default());
            let (count, in_time) = (cases.len(), self.work.report(0));
            cases.try_for_each(|at| {
                case(at, in_time && !self.watch.is_cancelled()).map(|one| tally = tally + one)
            })?;
            self.work.report(count);
            match self.work.result() {
                Err(Exhausted::Cancelled) => Err(Exhausted::Cancelled.into()),
                _ => Ok(tally),
            }
        };
        let chunks = (0..cases).into_par_iter().step_by(CHUNK).map(chunk);
        chunks.try_reduce(Tally::default, |a, b| Ok(a + b))
    }
}
