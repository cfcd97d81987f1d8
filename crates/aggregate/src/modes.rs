//! The most probable orders of one row of PR, found without listing the row.
//!
//! An order's probability is the sum, over the ballots that it agrees with, of each ballot's weight
//! divided by its number of completions. Branch and bound builds the order from the top, and
//! branches only where the ballots that still agree have no next value in common.

use cpnet_core::{Fraction, Meter, Order, UBig, Value, ValueSet};
use indexmap::IndexMap;
use pcpnet::DistributionError;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::completions;

/// The values that a row's most probable orders put first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModeTops {
    /// The values. There is at least one.
    pub tops: ValueSet,
    /// False when the budget ran out, so that a likelier order may exist.
    pub proven: bool,
}

/// The best `open` values, of which there must be one, in the most probable orders of the row that [`proportion`](crate::proportion)
/// makes of these orders of a domain of this size, with these positive weights.
pub fn tops_of_modes<'a>(
    orders: impl IntoIterator<Item = (&'a Order, Fraction)>,
    size: usize,
    open: &ValueSet,
    meter: &mut Meter,
) -> Result<ModeTops, DistributionError> {
    let (mut ballots, mut densities) = (Vec::new(), Vec::new());
    // A silent agent adds the same to every order.
    for (order, weight) in orders.into_iter().filter(|(order, _)| !order.is_empty()) {
        let order = order.with_unmentioned_last(size);
        densities.push(weight / Fraction::ONE.times(completions::count(&order, size)?));
        ballots.push(order);
    }
    let mut search = Search {
        ballots,
        densities: Fraction::in_units(densities.iter()).0,
        meter,
        proven: true,
    };
    let everyone = Vec::from_iter(0..search.ballots.len());
    let (mut best, mut tops) = (UBig::ZERO, open.clone());
    // The beginnings that hold no open value yet, as their ballots and the values that are left.
    let (mut beginnings, mut seen) = (vec![(everyone, ValueSet::full(size))], FxHashSet::default());
    while let Some((ballots, left)) = beginnings.pop() {
        for branch in search.branches(&ballots, &left) {
            if branch.bound < best {
                break;
            }
            let (firsts, passed) = (&branch.values & open, &branch.values - open);
            if !firsts.is_empty() {
                // The floor lets an order that only ties be found.
                let floor = if best.is_zero() {
                    UBig::ZERO
                } else {
                    &best - 1u8
                };
                let found = search.likeliest(&branch.ballots, &left - &branch.values, floor);
                if found > best {
                    (best, tops) = (found, firsts);
                } else if found == best {
                    tops |= firsts;
                }
            }
            let longer = (branch.ballots, &left - &passed);
            if !passed.is_empty() && seen.insert(longer.clone()) {
                search.proven &= search
                    .meter
                    .spend((ballots.len() * left.len()) as u64)
                    .is_ok();
                beginnings.extend(search.proven.then_some(longer));
            }
        }
    }
    Ok(ModeTops {
        tops,
        proven: search.proven,
    })
}

struct Search<'a> {
    ballots: Vec<Order>,
    /// What each ballot adds to an order that agrees with it.
    densities: Vec<UBig>,
    meter: &'a mut Meter,
    proven: bool,
}

/// Values that the same ballots allow next. Once one is placed, the others follow at no loss.
struct Branch {
    values: ValueSet,
    ballots: Vec<usize>,
    bound: UBig,
}

impl Search<'_> {
    /// The most that these ballots give to one order of the values that are left, or `floor`.
    fn likeliest(&mut self, ballots: &[usize], mut left: ValueSet, mut floor: UBig) -> UBig {
        let branches = loop {
            if ballots.len() == 1 || left.is_empty() {
                return floor.max(ballots.iter().map(|&at| &self.densities[at]).sum());
            }
            match self.branches(ballots, &left) {
                branches if branches[0].ballots.len() == ballots.len() => {
                    left -= &branches[0].values
                }
                branches => break branches,
            }
        };
        // Branches that share no ballot take linear time in all, and need no budget.
        let shared = branches
            .iter()
            .map(|branch| branch.ballots.len())
            .sum::<usize>()
            - ballots.len();
        for (tried, branch) in branches.into_iter().enumerate() {
            if branch.bound <= floor {
                break;
            } else if tried > 0
                && shared > 0
                && self
                    .meter
                    .spend((ballots.len() * left.len()) as u64)
                    .is_err()
            {
                self.proven = false;
                break;
            }
            floor = self.likeliest(&branch.ballots, &left - branch.values, floor);
        }
        floor
    }

    /// The ways to go on, the most promising first.
    fn branches(&self, ballots: &[usize], left: &ValueSet) -> Vec<Branch> {
        let mut groups = IndexMap::<Vec<usize>, ValueSet, FxBuildHasher>::default();
        let allows =
            |at: usize, value: Value| !self.ballots[at].better_than(value).intersects(left);
        for value in left.iter() {
            let allowing: Vec<usize> = ballots
                .iter()
                .copied()
                .filter(|&at| allows(at, value))
                .collect();
            if !allowing.is_empty() {
                groups.entry(allowing).or_default().insert(value);
            }
        }
        let branch = |(ballots, values): (Vec<usize>, _)| Branch {
            bound: ballots.iter().map(|&at| &self.densities[at]).sum(),
            ballots,
            values,
        };
        let mut branches: Vec<Branch> = groups.into_iter().map(branch).collect();
        branches.sort_by(|a, b| b.bound.cmp(&a.bound));
        branches
    }
}
