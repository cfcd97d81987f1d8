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
        let choice = |depth: usize| Choice {
            untried: self
                .order()
                .get(depth)
                .map_or(ValueSet::EMPTY, |&var| self.allowed(var)),
            culprits: BTreeSet::new(),
            fruitful: depth == self.order().len(),
        };
        let mut path = vec![choice(0)];
        while let Some(depth) = path.len().checked_sub(1) {
            if depth == self.order().len() {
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
                None => path.push(choice(depth + 1)),
            }
        }
        Ok(())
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
