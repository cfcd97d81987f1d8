//! How far a net agrees with another net, or with data.

mod against;
mod on_data;
mod restate;
mod run;

pub use self::against::{Evaluation, Measure, agreement, no_edges};
pub use self::on_data::{Validation, agreement_on, cross_validate, cross_validate_agents};
pub use self::restate::restate;
use crate::question::Preference;

/// Shares of the cases that were compared. They add up to 1, or are all 0 if there was no case.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agreement {
    /// Both say the same.
    pub agreement: f64,
    /// They prefer opposite things.
    pub disagreement: f64,
    /// Just one of them has a preference.
    pub indecision: f64,
    /// The dominance solver ran out of budget.
    pub unknown: f64,
    /// Which cases were compared.
    pub basis: Basis,
    /// Their weight, by which several agreements make a [`total`](Self::total).
    weight: f64,
}

/// The cases behind an [`Agreement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// All of them.
    Exact,
    /// This many, drawn uniformly.
    Sampled(usize),
    /// The ends of this many random walks of improving flips in the target, because it orders too
    /// few uniformly drawn pairs. These pairs lie closer together than typical ordered pairs do.
    Walks(usize),
}

impl Agreement {
    /// The agreement on the cases of several tests [on data](agreement_on) together.
    pub fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        let tally = |part: Self| {
            Tally(
                [
                    part.agreement,
                    part.disagreement,
                    part.indecision,
                    part.unknown,
                ]
                .map(|share| share * part.weight),
            )
        };
        parts
            .into_iter()
            .map(tally)
            .fold(Tally::default(), |a, b| a + b)
            .shares(Basis::Exact)
    }

    /// The standard error of the agreement, if it was sampled.
    pub fn standard_error(&self) -> Option<f64> {
        match self.basis {
            Basis::Exact => None,
            Basis::Sampled(count) | Basis::Walks(count) => {
                Some((self.agreement * (1.0 - self.agreement) / count.max(1) as f64).sqrt())
            }
        }
    }
}

/// The weights of the cases that agree, disagree, are undecided and are unknown.
#[derive(Clone, Copy, Debug, Default)]
struct Tally([f64; 4]);

impl Tally {
    /// One case that there was no time for.
    const UNKNOWN: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// Counts a case from the two verdicts on it, of which `None` is unknown.
    fn count(&mut self, ours: Option<Preference>, theirs: Option<Preference>, weight: f64) {
        let at = match ours.zip(theirs) {
            Some((ours, theirs)) if ours == theirs => 0,
            Some((ours, theirs)) if ours == theirs.reversed() => 1,
            Some(_) => 2,
            None => 3,
        };
        self.0[at] += weight;
    }

    fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    fn shares(self, basis: Basis) -> Agreement {
        let share = |weight: f64| {
            if weight > 0.0 {
                weight / self.total()
            } else {
                0.0
            }
        };
        let [agreement, disagreement, indecision, unknown] = self.0.map(share);
        Agreement {
            agreement,
            disagreement,
            indecision,
            unknown,
            basis,
            weight: self.total(),
        }
    }
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}
