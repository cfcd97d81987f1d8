//! Local Condorcet winners. On binary issues and without ties they are the hypercube Condorcet
//! winners of Conitzer, Lang and Xia (*Hypercubewise preference aggregation in multi-issue
//! domains*, IJCAI 2011).
//!
//! Issues are assigned in order. A branch ends as soon as some issue would be changed whatever the
//! rest turn out to be, and the search then jumps back to the latest issue that had a part in that
//! (conflict-directed backjumping; Prosser, 1993).

mod margins;

use std::collections::BTreeSet;

use cpnet_core::{Exhausted, Meter, Outcome, ValueSet};

use self::margins::Margins;
use crate::{Decision, Election, Rule};

/// The most winners that [`Rule::LocalCondorcet`] lists. With more, its decision is not proven.
pub const MAX_WINNERS: usize = 10_000;

/// One issue on the search's path.
#[derive(Default)]
struct Choice {
    untried: ValueSet,
    /// The earlier positions whose values helped to rule out those that were tried.
    culprits: BTreeSet<usize>,
    /// Whether a full outcome was reached below it, in which case no earlier issue may be skipped.
    fruitful: bool,
}

impl Election<'_> {
    pub(crate) fn local_condorcet(&self) -> Decision {
        let mut winners = Vec::new();
        let proven = self
            .find_winners(&mut winners, &mut self.budget.start())
            .is_ok();
        Decision {
            winners,
            proven,
            ..Decision::new(Rule::LocalCondorcet, [])
        }
    }

    fn find_winners(&self, winners: &mut Vec<Outcome>, meter: &mut Meter) -> Result<(), Exhausted> {
        let mut margins = Margins::new(self, meter)?;
        let order = self.order();
        let choice = |depth: usize, outcome: &Outcome, meter: &mut Meter| {
            let Some(&var) = order.get(depth) else {
                return Ok(Choice {
                    fruitful: true,
                    ..Choice::default()
                });
            };
            let untried = match self.is_open(var) {
                true => self.completable(var, &order[..depth], outcome, meter)?,
                false => self.allowed(var),
            };
            // Any earlier issue may be why a value cannot be had.
            let blamed = if untried == self.allowed(var) {
                0
            } else {
                depth
            };
            Ok::<_, Exhausted>(Choice {
                untried,
                culprits: (0..blamed).collect(),
                fruitful: false,
            })
        };
        let mut path = vec![choice(0, margins.outcome(), meter)?];
        while let Some(depth) = path.len().checked_sub(1) {
            if depth == order.len() && self.withstands_feasible_changes(margins.outcome(), meter)? {
                if winners.len() == MAX_WINNERS {
                    return Err(Exhausted::Memory);
                }
                meter.hold(
                    margins.bytes + (winners.len() + 1) * size_of_val(margins.outcome().values()),
                )?;
                meter.spend(depth as u64 / 16)?;
                winners.push(margins.outcome().clone());
            }
            let Some(value) = path[depth].untried.pop_first() else {
                jump_back(&mut path);
                continue;
            };
            margins.rewind(depth);
            match margins.assign(value, meter)? {
                Some(lost) => path[depth]
                    .culprits
                    .extend(margins.causes(lost).filter(|&cause| cause < depth)),
                None => path.push(choice(depth + 1, margins.outcome(), meter)?),
            }
        }
        Ok(())
    }

    /// Whether no feasible change of an issue that a constraint names would carry. Which changes
    /// are feasible is known only of a whole outcome, so the margins leave these issues alone.
    fn withstands_feasible_changes(
        &self,
        outcome: &Outcome,
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        let named = self
            .order()
            .iter()
            .filter(|&&var| self.constraints_on(var).is_some());
        for &var in named {
            meter.spend(8 * self.tables(var).len() as u64)?;
            let challenge =
                self.strongest_challenge(var, outcome, &self.alternatives(var, outcome, meter)?);
            if challenge.is_some_and(|challenge| challenge.carries()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Leaves an issue whose values are used up, and every issue after its latest culprit.
fn jump_back(path: &mut Vec<Choice>) {
    let Some(mut done) = path.pop() else { return };
    if !done.fruitful {
        path.truncate(done.culprits.pop_last().map_or(0, |culprit| culprit + 1));
    }
    if let Some(resumed) = path.last_mut() {
        resumed.fruitful |= done.fruitful;
        resumed
            .culprits
            .extend(done.culprits.into_iter().filter(|_| !done.fruitful));
    }
}
