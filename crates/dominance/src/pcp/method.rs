//! The choice of a method.

use cpnet_core::Budget;

use super::{Bounds, Error, Estimate, Query, Sampling};
use crate::budget::{capped, scaled, within};

/// The steps that `auto` gives the exact methods: a fixed part, and so many for each variable.
const CHEAP_STEPS: (u64, u64) = (20_000_000, 20_000);

/// A way to find the probability of a dominance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// [`Query::auto`].
    #[default]
    Auto,
    /// [`Query::exact`].
    Exact,
    /// [`Query::bounds`].
    Bounds,
    /// [`Query::paper_bounds`].
    PaperBounds,
    /// [`Query::sample`].
    Sample,
}

/// A query after the work that one thread does.
pub(super) enum Begun {
    Done(Estimate),
    /// Its parts have these bounds, and those that are open are to be sampled within this budget. Where
    /// that cannot be done, the bounds may stand as the result.
    ToSample {
        parts: Vec<Bounds>,
        budget: Budget,
        may_fail: bool,
    },
}

impl Query<'_> {
    /// The result of a method that is chosen at run time.
    pub fn estimate(&self, method: Method, sampling: &Sampling) -> Result<Estimate, Error> {
        self.finish(self.begin(method, sampling)?, sampling)
    }

    /// The exact probability when that is cheap. Otherwise proven bounds, and an estimate that
    /// samples only the parts of the query that stayed open.
    pub fn auto(&self, sampling: &Sampling) -> Result<Estimate, Error> {
        self.estimate(Method::Auto, sampling)
    }

    pub(super) fn begin(&self, method: Method, sampling: &Sampling) -> Result<Begun, Error> {
        let mut meter = sampling.budget.start();
        let (parts, left) = match method {
            Method::Exact => return Ok(Begun::Done(self.exact(sampling.budget))),
            Method::Bounds => return Ok(Begun::Done(Estimate::Bounded(self.bounds()))),
            Method::PaperBounds => return Ok(Begun::Done(Estimate::Bounded(self.paper_bounds()?))),
            Method::Sample => sampling
                .check()
                .map(|()| (self.bounds_of_parts(), Ok(())))?,
            Method::Auto => {
                sampling.check()?;
                let variables: usize = self.parts.iter().map(Vec::len).sum();
                let cheap = CHEAP_STEPS.0 + CHEAP_STEPS.1 * variables as u64;
                let share = capped(scaled(sampling.budget, 0.5), cheap);
                within(share, &mut meter, |meter| self.refined(meter))
            }
        };
        Ok(match (self.conclude(&parts), left) {
            (Estimate::Bounded(_), Ok(())) => Begun::ToSample {
                parts,
                budget: meter.remaining(),
                may_fail: method == Method::Auto,
            },
            (estimate, _) => Begun::Done(estimate),
        })
    }

    pub(super) fn finish(&self, begun: Begun, sampling: &Sampling) -> Result<Estimate, Error> {
        match begun {
            Begun::Done(estimate) => Ok(estimate),
            Begun::ToSample {
                parts,
                budget,
                may_fail,
            } => match self.draw(&parts, sampling, &mut budget.start()) {
                Err(_) if may_fail => Ok(self.conclude(&parts)),
                sampled => sampled,
            },
        }
    }
}
