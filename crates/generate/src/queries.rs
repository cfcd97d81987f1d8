//! Random dominance queries.

use cpnet_core::{CpNet, Flip, Outcome, Pair, Value, ValueSet, Var, Variables, random_outcome};
use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};
use smallvec::{SmallVec, smallvec};

use crate::Error;

/// How the two outcomes of a query are drawn. They always differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QueryKind {
    /// Two random outcomes. In a large net the answer is nearly always no.
    Random,
    /// The ends of a random improving walk, whose length is drawn from 1 to twice the number of
    /// variables. The answer is yes.
    Planted,
    /// A planted query with one value changed in one of its outcomes. The answer can be either.
    Near,
}

/// A dominance query on a net.
pub fn query(net: &CpNet, kind: QueryKind, rng: &mut impl Rng) -> Result<Pair, Error> {
    let variables = net.variables();
    if kind == QueryKind::Random {
        return random_pair(variables, rng);
    }
    let planted = planted_query(net, rng.random_range(1..=2 * variables.len().max(1)), rng)?;
    Ok(if kind == QueryKind::Near {
        near_miss(variables, planted, rng)
    } else {
        planted
    })
}

/// Two different outcomes, each such pair as likely as any other.
pub fn random_pair(variables: &Variables, rng: &mut impl Rng) -> Result<Pair, Error> {
    if variables.outcome_count() == Some(1) {
        return Err(Error::OneOutcome);
    }
    loop {
        let pair = Pair {
            better: random_outcome(variables, rng),
            worse: random_outcome(variables, rng),
        };
        if pair.better != pair.worse {
            return Ok(pair);
        }
    }
}

/// A true query: the ends of a random walk of this many improving steps, and at least one. The
/// walk stops early at an outcome that cannot be improved.
pub fn planted_query(net: &CpNet, flips: usize, rng: &mut impl Rng) -> Result<Pair, Error> {
    let worse = improvable_outcome(net, rng)?;
    let mut walk = Walk::new(net, worse.clone());
    let last = std::iter::from_fn(|| walk.step(rng))
        .take(flips.max(1))
        .last();
    let mut better = walk.at;
    // In an inconsistent net the walk can come back to its start.
    if let Some(changes) = last.filter(|_| better == worse) {
        changes
            .into_iter()
            .for_each(|(var, previous)| better[var] = previous);
    }
    Ok(Pair { better, worse })
}

fn near_miss(variables: &Variables, planted: Pair, rng: &mut impl Rng) -> Pair {
    let mut near = planted.clone();
    let outcome = if rng.random() {
        &mut near.better
    } else {
        &mut near.worse
    };
    if let Some(var) = variables
        .vars()
        .filter(|&var| variables.size(var) > 1)
        .choose(rng)
    {
        let size = variables.size(var);
        outcome[var] = Value::new((outcome[var].index() + rng.random_range(1..size)) % size);
    }
    // Where the change undoes the only difference, the reverse query is the nearest miss.
    if near.better == near.worse {
        Pair {
            better: planted.worse,
            worse: planted.better,
        }
    } else {
        near
    }
}

/// A random outcome, moved under some stated preference if it has no improving flip.
fn improvable_outcome(net: &CpNet, rng: &mut impl Rng) -> Result<Outcome, Error> {
    let mut outcome = random_outcome(net.variables(), rng);
    if net.improving_flips(&outcome).next().is_none() {
        let rows = net.variables().vars().flat_map(|var| {
            net.table(var)
                .iter()
                .map(move |(row, order)| (var, row, order))
        });
        let (var, row, order) = rows
            .filter(|(.., order)| !order.is_empty())
            .choose(rng)
            .ok_or(Error::NoPreference)?;
        net.table(var)
            .parents()
            .context(row)
            .for_each(|(parent, value)| outcome[parent] = value);
        outcome[var] = pick(order.mentioned() - order.tops(), rng).ok_or(Error::NoPreference)?;
    }
    Ok(outcome)
}

fn pick(values: ValueSet, rng: &mut impl Rng) -> Option<Value> {
    values.iter().nth(rng.random_range(0..values.len().max(1)))
}

/// An improving walk whose steps cost only as much as the flipped variable has children.
struct Walk<'a> {
    net: &'a CpNet,
    at: Outcome,
    /// Every variable that can improve, among others that are dropped when they are drawn.
    candidates: Vec<Var>,
    is_candidate: Vec<bool>,
}

impl<'a> Walk<'a> {
    fn new(net: &'a CpNet, at: Outcome) -> Self {
        let candidates: Vec<Var> = net.variables().vars().collect();
        Self {
            net,
            at,
            is_candidate: vec![true; candidates.len()],
            candidates,
        }
    }

    /// Improves a random variable, and draws anew those that it outweighs by a random rule. Returns
    /// them all with the values that they had.
    fn step(&mut self, rng: &mut impl Rng) -> Option<SmallVec<[(Var, Value); 1]>> {
        while !self.candidates.is_empty() {
            let index = rng.random_range(0..self.candidates.len());
            let var = self.candidates[index];
            if let Some(to) = pick(
                self.net.table(var).at(&self.at).better_than(self.at[var]),
                rng,
            ) {
                let rules = self.net.importance_of(var).iter();
                let rule = rules
                    .filter(|rule| rule.covers(&self.at, Flip { var, to }))
                    .choose(rng);
                let mut changes = smallvec![self.set(var, to)];
                for &lesser in rule.map_or(&[][..], |rule| rule.outweighs()) {
                    let size = self.net.variables().size(lesser);
                    changes.push(self.set(lesser, Value::new(rng.random_range(0..size))));
                }
                return Some(changes);
            }
            self.is_candidate[self.candidates.swap_remove(index).index()] = false;
        }
        None
    }

    /// Changes a variable, and returns it with the value that it had.
    fn set(&mut self, var: Var, to: Value) -> (Var, Value) {
        for touched in self.net.graph().children(var).chain([var]) {
            if !std::mem::replace(&mut self.is_candidate[touched.index()], true) {
                self.candidates.push(touched);
            }
        }
        (var, std::mem::replace(&mut self.at[var], to))
    }
}
