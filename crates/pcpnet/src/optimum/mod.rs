//! The most probable optimal outcome (Section 2.1).
//!
//! An outcome is optimal when each variable's value tops its row. Those rows are independent, so
//! the probability is their product, as in a Bayesian network over the same graph.

mod constrained;
mod optimiser;
mod query;

use cpnet_core::{Budget, Given, Optimum, Outcome};

use crate::{Error, PcpNet, Probability};

pub use optimiser::Optimiser;

/// The most outcomes that one [`Ranking`] may list.
pub const MAX_RANKED: usize = 10_000;

/// The outcome that is most likely to be optimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbableOptimum {
    /// The outcome, with the first few that are exactly as likely.
    pub optimum: Optimum,
    /// The probability that it is optimal.
    pub probability: Probability,
    /// False when the budget did not allow a proof: it is then the best that was found, and its
    /// rivals are those that were met.
    pub proven: bool,
}

/// The outcomes that are most likely to be optimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranking {
    /// The most likely first, and by the tie rule among equals. None has probability zero.
    pub outcomes: Vec<Ranked>,
    /// False when the budget did not allow a proof: they are then the best that were found.
    pub proven: bool,
}

/// One outcome of a [`Ranking`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranked {
    /// The outcome.
    pub outcome: Outcome,
    /// The probability that it is optimal.
    pub probability: Probability,
    /// Whether another outcome, listed or not, is exactly as likely.
    pub tied: bool,
}

impl PcpNet {
    /// The probability that this outcome is the best of the induced net among those that have the
    /// given values. Given variables are clamped: their own tables play no part.
    pub fn optimality(&self, outcome: &Outcome, given: &Given) -> Result<Probability, Error> {
        self.variables().check(outcome)?;
        self.variables().check_given(given)?;
        self.graph().order()?;
        let factor = |(var, value)| match given.get(var) {
            Some(fixed) => Probability::new(f64::from(fixed == value)),
            None => Probability::from(&self.table(var).top(|parent| outcome[parent], value)),
        };
        Ok(outcome.iter().map(factor).product())
    }

    /// The outcome with the greatest [`optimality`](Self::optimality). Probabilities are compared
    /// exactly, and ties go by the rule of [`sweep`](cpnet_core::sweep).
    pub fn most_probable_optimum(
        &self,
        given: &Given,
        budget: Budget,
    ) -> Result<ProbableOptimum, Error> {
        Optimiser::new(self).optimum(given, &Given::none(), budget)
    }

    /// The `count` outcomes with the greatest [`optimality`](Self::optimality), or all that can
    /// be optimal if they are fewer.
    pub fn most_probable_optima(
        &self,
        count: usize,
        given: &Given,
        budget: Budget,
    ) -> Result<Ranking, Error> {
        Optimiser::new(self).optima(count, given, &Given::none(), budget)
    }

    /// The first `count` of the outcomes that tie for
    /// [`most_probable_optimum`](Self::most_probable_optimum), the winner first.
    pub fn most_probable_ties(
        &self,
        count: usize,
        given: &Given,
        budget: Budget,
    ) -> Result<Ranking, Error> {
        Optimiser::new(self).ties(count, given, &Given::none(), budget)
    }
}
