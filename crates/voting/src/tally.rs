//! Counting the votes on one issue.

use cpnet_core::{Fraction, Order, Outcome, Value, ValueSet, Var};
use rustc_hash::FxHashMap;

use crate::{Election, Error};

/// The vote on one issue, with the other issues as they are in some outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The issue.
    pub var: Var,
    /// The weight for each value, in declared order. An agent's weight is split evenly among its
    /// top values.
    pub votes: Vec<Fraction>,
    /// The weight that stated a preference here. The rest abstains.
    pub spoke: Fraction,
}

impl Tally {
    /// The values with the most weight: all of them when nobody spoke.
    pub fn leaders(&self) -> ValueSet {
        let most = self.votes.iter().max();
        Value::range(self.votes.len())
            .filter(|value| Some(&self.votes[value.index()]) == most)
            .collect()
    }

    /// The values, those with more weight first.
    pub fn ranking(&self) -> Vec<Value> {
        let mut values: Vec<Value> = Value::range(self.votes.len()).collect();
        values.sort_by_key(|value| std::cmp::Reverse(&self.votes[value.index()]));
        values
    }
}

/// A motion to change one issue of an outcome, and the vote on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Challenge {
    /// The proposed value.
    pub to: Value,
    /// The weight that prefers it to the outcome's value.
    pub in_favour: Fraction,
    /// The weight that prefers the outcome's value to it.
    pub against: Fraction,
}

impl Challenge {
    /// Whether more weight is for it than against it.
    pub fn carries(&self) -> bool {
        self.in_favour > self.against
    }
}

impl Election<'_> {
    /// The vote on each issue, in [`order`](Self::order), with the others as in an outcome over
    /// the profile's variables.
    pub fn tallies(&self, outcome: &Outcome) -> Result<Vec<Tally>, Error> {
        self.variables().check(outcome)?;
        let tally =
            |&var: &Var| self.tally(var, outcome, &ValueSet::full(self.variables().size(var)));
        Ok(self.order().iter().map(tally).collect())
    }

    /// The motion to change this issue to another of some values that does best. Values that a row
    /// does not mention rank below those that it does.
    pub(crate) fn strongest_challenge(
        &self,
        var: Var,
        outcome: &Outcome,
        among: &ValueSet,
    ) -> Option<Challenge> {
        let (held, size) = (outcome[var], self.variables().size(var));
        let mut challenges: Vec<Challenge> = among
            .iter()
            .filter(|&to| to != held)
            .map(|to| Challenge {
                to,
                in_favour: Fraction::ZERO,
                against: Fraction::ZERO,
            })
            .collect();
        for (order, weight) in self.orders(var, outcome) {
            let order = order.with_unmentioned_last(size);
            for challenge in &mut challenges {
                if order.prefers(challenge.to, held) {
                    challenge.in_favour += &weight;
                } else if order.prefers(held, challenge.to) {
                    challenge.against += &weight;
                }
            }
        }
        challenges
            .into_iter()
            .min_by_key(|challenge| &challenge.against - &challenge.in_favour)
    }

    /// The first choices among the `open` values. An agent who mentions none of them abstains.
    pub(crate) fn tally(&self, var: Var, outcome: &Outcome, open: &ValueSet) -> Tally {
        let mut votes = vec![Fraction::ZERO; self.variables().size(var)];
        let orders = self.orders(var, outcome).into_iter();
        for (order, weight) in orders.filter(|(order, _)| order.mentioned().intersects(open)) {
            let tops = best_among(order, open);
            let share = weight / Fraction::from(tops.len() as u64);
            tops.iter().for_each(|value| votes[value.index()] += &share);
        }
        Tally {
            var,
            spoke: votes.iter().sum(),
            votes,
        }
    }

    /// The weight behind each order that some agent holds in this outcome.
    pub(crate) fn orders(&self, var: Var, outcome: &Outcome) -> FxHashMap<&Order, Fraction> {
        let mut orders = FxHashMap::<&Order, Fraction>::default();
        for (table, weight) in self.tables(var) {
            *orders.entry(table.at(outcome)).or_default() += weight;
        }
        orders
    }
}

/// The best of some values in a row, where those that it does not mention come last.
pub(crate) fn best_among(row: &Order, open: &ValueSet) -> ValueSet {
    let mentioned = row.mentioned() & open;
    let tops = (mentioned.iter()).filter(|&value| !row.better_than(value).intersects(open));
    if mentioned.is_empty() {
        open.clone()
    } else {
        tops.collect()
    }
}
