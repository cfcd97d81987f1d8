//! From the head-to-head votes of a block to the options that are left level.

use cpnet_core::{Fraction, Order, Outcome, Value};

use super::schulze;
use super::support::Support;

pub struct Standing {
    /// The options that were compared, each with a value for the block's issues in declared order.
    pub options: Vec<Outcome>,
    pub support: Support,
    /// The number of winners under Schulze's method.
    pub winners: usize,
    /// Where there are several, the total margins of those that are not dominated for everybody.
    pub margins: Vec<(usize, Fraction)>,
    /// The options that nothing separates. There is at least one.
    pub level: Vec<usize>,
    pub exhaustive: bool,
    pub proven: bool,
}

impl Standing {
    pub fn new(
        options: Vec<Outcome>,
        support: Support,
        is_dominated: impl Fn(usize) -> bool,
        total_margin: impl Fn(usize) -> Fraction,
    ) -> Self {
        let mut level = schulze::winners(&support);
        let (winners, mut margins) = (level.len(), Vec::new());
        if winners > 1 {
            // What dominates a winner for everybody is a winner too, so some are left.
            level.retain(|&option| !is_dominated(option));
            margins.extend(level.iter().map(|&option| (option, total_margin(option))));
            let most = margins.iter().map(|(_, margin)| margin).max();
            let best = margins.iter().filter(|(_, margin)| Some(margin) == most);
            level = best.map(|&(option, _)| option).collect();
        }
        Self {
            options,
            support,
            winners,
            margins,
            level,
            exhaustive: true,
            proven: true,
        }
    }
}

/// The values that this one beats in a row, less those that beat it.
pub fn lead(order: &Order, value: Value) -> i64 {
    order.worse_than(value).len() as i64 - order.better_than(value).len() as i64
}

/// A value's mean margin over the other values of its issue, in these completed rows with their
/// weights. On one issue, it orders the values as Borda's count does.
pub fn total_margin<'a>(
    rows: impl Iterator<Item = (&'a Order, &'a Fraction)>,
    value: Value,
    size: usize,
) -> Fraction {
    let mut sum = Fraction::ZERO;
    for (order, weight) in rows {
        match lead(order, value) {
            0 => {}
            lead @ 1.. => sum += weight * Fraction::from(lead.unsigned_abs()),
            lead => sum -= weight * Fraction::from(lead.unsigned_abs()),
        }
    }
    sum / Fraction::from(size.max(2) as u64 - 1)
}
