//! All outcomes, in an order that the net agrees with.

use std::collections::VecDeque;

use cpnet_core::{CpNet, Flip, Given, Outcome, ValueSet, Var, sweep, sweep_in_turn};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::undominated::until_error;
use crate::{OutcomeError, Solver};

impl Solver<'_> {
    /// The outcomes with the given values, best first: none comes after one that it dominates while
    /// the given variables stay fixed. The first is the [`optimum`](Self::optimum).
    ///
    /// Where the net is acyclic, with the arrows of its importance, the order is lexicographic, with each row read as its
    /// [`ranking`](cpnet_core::Order::ranking), and the budget plays no part. An error ends
    /// the stream.
    pub fn ranked<'s>(
        &'s self,
        given: &'s Given,
    ) -> impl Iterator<Item = Result<Outcome, OutcomeError>> {
        let fits = self.net.variables().check_given(given).is_ok();
        let (net, variables) = (self.net, self.net.variables());
        let order = match net.has_importance() {
            true => Some(self.flat.vars()).filter(|_| !self.flat.is_cyclic()),
            false => net.graph().order().ok(),
        };
        let order = order.filter(|_| fits);
        let ranking = move |var: Var, outcome: &Outcome| {
            net.table(var).at(outcome).ranking(variables.size(var))
        };
        // Peeling starts from `undominated`, which also reports given values that do not fit.
        let peeled = order.is_none().then(|| self.by_peeling(given));
        let acyclic = order
            .into_iter()
            .flat_map(move |order| sweep_in_turn(order, given, ranking));
        acyclic.map(Ok).chain(peeled.into_iter().flatten())
    }

    /// Kahn's algorithm on the steps: the undominated outcomes, and then each outcome once all its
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
        // The candidates that wait for an outcome which is more than a flip away.
        let (mut waiting, mut parked) = (FxHashMap::<Outcome, Vec<Outcome>>::default(), 0);
        let mut next = move || {
            let mut meter = self.budget.start();
            meter
                .hold((done.len() + candidates.len() + 2 * parked) * (2 * variables.len() + 64))?;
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
                if !ready {
                    continue;
                }
                let mut improvements = with_jumps(net, self.flat.vars(), given, &candidate);
                let missing = improvements.find(|better| {
                    meter.spend(variables.len() as u64).is_err() || !done.contains(better)
                });
                drop(improvements);
                meter.spend(0)?;
                match missing {
                    Some(better) => {
                        waiting.entry(better).or_default().push(candidate);
                        parked += 1;
                    }
                    None => found = Some(candidate),
                }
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
            let woken = waiting.remove(&outcome).unwrap_or_default();
            parked -= woken.len();
            candidates.extend(woken);
            done.insert(outcome.clone());
            Ok(Some(outcome))
        };
        until_error(std::iter::from_fn(move || next().transpose()))
    }
}

/// The outcomes that a step under some rule of importance leads to, while the given values stay.
fn with_jumps<'a>(
    net: &'a CpNet,
    order: &'a [Var],
    given: &'a Given,
    worse: &'a Outcome,
) -> impl Iterator<Item = Outcome> {
    let rules = net.importance().iter();
    rules
        .filter(|rule| given.get(rule.var()).is_none())
        .flat_map(move |rule| {
            let var = rule.var();
            let better = net.table(var).at(worse).better_than(worse[var]).iter();
            let covered =
                ValueSet::from_iter(better.filter(|&to| rule.covers(worse, Flip { var, to })));
            let values = move |other: Var, _: &Outcome| match rule.outweighs().binary_search(&other)
            {
                _ if other == var => covered.clone(),
                Ok(_) => ValueSet::full(net.variables().size(other)),
                Err(_) => ValueSet::single(worse[other]),
            };
            // A sweep that is bound to fail would first try all values of the earlier variables.
            let is_empty = values(var, worse).is_empty();
            sweep(order, given, values).take(if is_empty { 0 } else { usize::MAX })
        })
}
