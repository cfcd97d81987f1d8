//! What the constraints did to a decision.

use cpnet_constraints::{Constraints, Total};
use cpnet_core::prose::{amount, join};
use cpnet_core::{Assignment, Fraction};
use serde::Serialize;

use crate::{Decision, Election};

/// A decision beside its constraints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Constrained {
    /// What each sum comes to.
    pub sums: Vec<Spent>,
    /// What the same rule decides without the constraints, if it applies.
    pub unconstrained: Option<Assignment>,
    /// The constraints that rule that outcome out. There is none if it can be had.
    pub prevented_by: Vec<String>,
}

/// One sum of a decision, with its bounds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spent {
    /// What is counted.
    pub name: String,
    /// What it comes to.
    pub total: Fraction,
    /// The most that it may be.
    pub limit: Option<Fraction>,
    /// The least that it may be.
    pub minimum: Option<Fraction>,
}

impl Constrained {
    pub(super) fn new(election: &Election, constraints: &Constraints, decision: &Decision) -> Self {
        let totals = decision.winner().map(|winner| constraints.totals(winner));
        let free = election.without_constraints().decide(decision.rule).ok();
        let free = free.as_ref().and_then(Decision::winner);
        let broken = free.and_then(|free| {
            constraints
                .broken_by(free, &mut election.budget.start())
                .ok()
        });
        let why = |at: usize| {
            let totals = free.into_iter().flat_map(|free| constraints.totals(free));
            let mut own = totals.filter(|total| matches!(&constraints.list()[at].rule, cpnet_constraints::Rule::Sum(sum) if std::ptr::eq(sum, total.sum)));
            let total = own
                .next()
                .map(|total| format!(", and it would be {}", amount(&total.value)));
            constraints.describe(at) + &total.unwrap_or_default()
        };
        Self {
            sums: totals.into_iter().flatten().map(Spent::from).collect(),
            unconstrained: free
                .filter(|_| broken.is_some())
                .map(|free| election.named(decision.rule, free)),
            prevented_by: broken.into_iter().flatten().map(why).collect(),
        }
    }
}

impl From<Total<'_>> for Spent {
    fn from(Total { sum, value }: Total) -> Self {
        Self {
            name: sum.label().to_owned(),
            total: value,
            limit: sum.limit.clone(),
            minimum: sum.minimum.clone(),
        }
    }
}

impl Spent {
    /// `cost: 65000, where it must be at most 70000`.
    pub fn describe(&self) -> String {
        let bounds = [("at least", &self.minimum), ("at most", &self.limit)].into_iter();
        let bounds = bounds
            .filter_map(|(words, bound)| Some(format!("{words} {}", amount(bound.as_ref()?))));
        match join(bounds, "and") {
            bounds if bounds.is_empty() => format!("{}: {}", self.name, amount(&self.total)),
            bounds => format!(
                "{}: {}, where it must be {bounds}",
                self.name,
                amount(&self.total)
            ),
        }
    }
}
