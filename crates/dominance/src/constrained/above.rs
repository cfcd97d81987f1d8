//! The search for a feasible outcome that dominates a given one, where there is no order to go by.
//!
//! Two searches take turns. One follows the improving flips, and ends soon if few outcomes lie
//! above. The other tests feasible outcomes one by one, and ends soon if there are few of those.

use std::collections::VecDeque;

use cpnet_constraints::{Feasible, Walk};
use cpnet_core::{Condition, Exhausted, Flip, Meter, Outcome, Step, Value, ValueSet, Var};
use rustc_hash::FxHashMap;

use super::plan::favourite;
use super::steps_to;
use crate::Solver;

/// The outcomes whose flips are followed before the first test, and between two tests.
const HEAD_START: usize = 256;
const TURN: usize = 8;

/// A better outcome, and the steps that lead to it.
type Found = Option<(Outcome, Vec<Step>)>;

pub(super) struct Above<'a> {
    solver: &'a Solver<'a>,
    start: &'a Outcome,
    /// The values of the variables before the block.
    fixed: &'a [(Var, Value)],
    /// The variables that may change.
    block: &'a [Var],
    /// Each outcome that flips have reached, with the change that leads back.
    reached: FxHashMap<Outcome, Option<(Var, Value)>>,
    queue: VecDeque<Outcome>,
}

impl<'a> Above<'a> {
    pub fn new(
        solver: &'a Solver<'a>,
        start: &'a Outcome,
        fixed: &'a [(Var, Value)],
        block: &'a [Var],
    ) -> Self {
        Self {
            solver,
            start,
            fixed,
            block,
            reached: FxHashMap::from_iter([(start.clone(), None)]),
            queue: VecDeque::from([start.clone()]),
        }
    }

    /// An outcome that dominates the start and differs only in the block, whose values up to the
    /// block can be completed in this set.
    pub fn find(mut self, set: &mut Feasible, meter: &mut Meter) -> Result<Found, Exhausted> {
        let net = self.solver.net;
        let flips_suffice = self.block.iter().all(|&x| net.importance_of(x).is_empty());
        let mut tests = None;
        loop {
            for _ in 0..if tests.is_none() { HEAD_START } else { TURN } {
                if let Some(better) = self.follow_flips(set, meter)? {
                    let steps = self.steps(better.clone());
                    return Ok(Some((better, steps)));
                }
            }
            if flips_suffice && self.queue.is_empty() {
                return Ok(None);
            }
            let (walk, near) = match &mut tests {
                Some(tests) => tests,
                None => tests.insert((
                    Walk::new(set, self.fixed, self.block),
                    self.near(set, meter)?,
                )),
            };
            let Some(other) = walk.next(near, favourite(net), meter)? else {
                return Ok(None);
            };
            let mut better = self.start.clone();
            self.block.iter().for_each(|&var| better[var] = other[var]);
            if let Some(steps) = steps_to(self.solver, &better, self.start, meter)? {
                return Ok(Some((better, steps)));
            }
        }
    }

    /// Tries the flips of one more outcome.
    fn follow_flips(
        &mut self,
        set: &mut Feasible,
        meter: &mut Meter,
    ) -> Result<Option<Outcome>, Exhausted> {
        let Some(outcome) = self.queue.pop_front() else {
            return Ok(None);
        };
        let size = outcome.values().len();
        meter.hold(self.reached.len() * (4 * size + 96))?;
        for &var in self.block {
            let row = self.solver.net.table(var).at(&outcome);
            for to in row.better_than(outcome[var]).iter() {
                meter.spend(16 + size as u64)?;
                let next = outcome.with(var, to);
                if self.reached.contains_key(&next) {
                    continue;
                }
                self.reached.insert(next.clone(), Some((var, outcome[var])));
                let own = self.block.iter().map(|&var| (var, next[var]));
                if set.can_complete(
                    &Vec::from_iter(self.fixed.iter().copied().chain(own)),
                    meter,
                )? {
                    return Ok(Some(next));
                }
                self.queue.push_back(next);
            }
        }
        Ok(None)
    }

    fn steps(&self, mut outcome: Outcome) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some((var, from)) = self.reached[&outcome] {
            let to = std::mem::replace(&mut outcome[var], from);
            steps.push(Flip { var, to }.into());
        }
        steps.reverse();
        steps
    }

    /// The set without the values that cannot be reached, even if no value were ever lost.
    fn near(&self, set: &Feasible, meter: &mut Meter) -> Result<Feasible, Exhausted> {
        let (net, variables) = (self.solver.net, self.solver.net.variables());
        let mut held = Vec::from_iter(self.start.values().iter().map(|&v| ValueSet::single(v)));
        let mut before = Vec::new();
        while held != before {
            before.clone_from(&held);
            for &var in self.block {
                let parents = net.table(var).parents();
                let when = parents
                    .iter()
                    .map(|&x| Condition::any(x, held[x.index()].clone()));
                let mut gained = ValueSet::EMPTY;
                for row in parents.satisfying(&Vec::from_iter(when)) {
                    meter.spend(held[var.index()].len() as u64)?;
                    (held[var.index()].iter())
                        .for_each(|v| gained |= net.table(var)[row].better_than(v));
                }
                let rules = net.importance_of(var).iter().filter(|_| !gained.is_empty());
                for &less in rules.flat_map(|rule| rule.outweighs()) {
                    held[less.index()] = ValueSet::full(variables.size(less));
                }
                held[var.index()] |= gained;
            }
        }
        let mut near = set.clone();
        for &var in self.block {
            let lost = ValueSet::full(variables.size(var)) - &held[var.index()];
            lost.iter().for_each(|value| near.exclude([(var, value)]));
        }
        Ok(near)
    }
}
