//! All outcomes, in an order that the net agrees with.

use std::collections::VecDeque;

use cpnet_core::{CpNet, Given, Outcome, Value, Var};
use rustc_hash::FxHashSet;

use crate::undominated::until_error;
use crate::{OutcomeError, Solver};

impl Solver<'_> {
    /// The outcomes with the given values, best first: none comes after one that it dominates while
    /// the given variables stay fixed. The first is the [`optimum`](Self::optimum).
    ///
    /// On an acyclic net the order is lexicographic, with each row read as its
    /// [`ranking`](cpnet_core::Order::ranking), and the budget plays no part. An error ends
    /// the stream.
    pub fn ranked<'s>(
        &'s self,
        given: &'s Given,
    ) -> impl Iterator<Item = Result<Outcome, OutcomeError>> {
        let fits = self.net.variables().check_given(given).is_ok();
        let order = self.net.graph().order().ok().filter(|_| fits);
        // Peeling starts from `undominated`, which also reports given values that do not fit.
        let peeled = order.is_none().then(|| self.by_peeling(given));
        let acyclic = order
            .into_iter()
            .flat_map(|order| lexicographic(self.net, order, given));
        acyclic.map(Ok).chain(peeled.into_iter().flatten())
    }

    /// Kahn's algorithm on the flips: the undominated outcomes, and then each outcome once all its
    /// improvements have come.
    fn by_peeling<'s>(
        &'s self,
        given: &'s Given,
    ) -> impl Iterator<Item = Result<Outcome, OutcomeError>> {
        let (net, variables) = (self.net, self.net.variables());
        let free = move || variables.vars().filter(|&var| given.get(var).is_none());
        let total = free().fold(1, |total, var| variables.size(var).saturating_mul(total));
        let mut undominated = self.undominated(given).fuse();
        let (mut done, mut candidates) = (FxHashSet::default(), VecDeque::new());
        let mut next = move || {
            let mut meter = self.budget.start();
            meter.hold((done.len() + candidates.len()) * (2 * variables.len() + 64))?;
            let mut found = undominated.next().transpose()?;
            while found.is_none()
                && let Some(candidate) = candidates.pop_front()
            {
                meter.spend(8 * variables.len() as u64)?;
                let mut flips = net
                    .improving_flips(&candidate)
                    .filter(|flip| given.get(flip.var).is_none());
                let ready = !done.contains(&candidate)
                    && flips.all(|flip| done.contains(&candidate.with(flip.var, flip.to)));
                drop(flips);
                found = ready.then_some(candidate);
            }
            let Some(outcome) = found else {
                return if done.len() == total {
                    Ok(None)
                } else {
                    Err(OutcomeError::Inconsistent)
                };
            };
            for var in free() {
                let worse = net.table(var).at(&outcome).worse_than(outcome[var]);
                candidates.extend(worse.iter().map(|value| outcome.with(var, value)));
            }
            done.insert(outcome.clone());
            Ok(Some(outcome))
        };
        until_error(std::iter::from_fn(move || next().transpose()))
    }
}

/// An odometer along `order`, whose wheels are the rows.
fn lexicographic(net: &CpNet, order: &[Var], given: &Given) -> impl Iterator<Item = Outcome> {
    let wheel = move |var: Var, outcome: &Outcome| -> Vec<Value> {
        let ranking = || {
            net.table(var)
                .at(outcome)
                .ranking(net.variables().size(var))
        };
        given.get(var).map_or_else(ranking, |value| vec![value])
    };
    let reset = move |mut outcome: Outcome, from: usize| {
        order[from..]
            .iter()
            .for_each(|&var| outcome[var] = wheel(var, &outcome)[0]);
        outcome
    };
    std::iter::successors(
        Some(reset(Outcome::first(order.len()), 0)),
        move |outcome| {
            order.iter().enumerate().rev().find_map(|(place, &var)| {
                let next = wheel(var, outcome)
                    .into_iter()
                    .skip_while(|&value| value != outcome[var])
                    .nth(1)?;
                Some(reset(outcome.with(var, next), place + 1))
            })
        },
    )
}
