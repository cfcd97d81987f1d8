//! A sum in whole numbers.

use cpnet_core::{Fraction, UBig};

use crate::Sum;

/// The most digits of an amount, when all the amounts of its sum are written in one unit.
pub const MAX_SUM_DIGITS: u32 = 28;

/// The amounts of a [`Sum`] as multiples of one unit. A missing bound is one that is never met.
#[derive(Clone, Debug)]
pub(crate) struct Units {
    pub costs: Vec<i128>,
    pub limit: i128,
    pub minimum: i128,
}

impl Units {
    /// `None` if an amount would pass [`MAX_SUM_DIGITS`].
    pub fn of(sum: &Sum) -> Option<Self> {
        let amounts = sum.costs.iter().map(|cost| &cost.amount);
        let amounts: Vec<_> = amounts.chain(&sum.limit).chain(&sum.minimum).collect();
        // Many different denominators show early, before their common multiple is huge.
        for len in (6..usize::BITS).map(|bits| 1 << bits) {
            match amounts.get(..len) {
                Some(first) => whole(first)?,
                None => break,
            };
        }
        let mut costs = whole(&amounts)?;
        let minimum = sum.minimum.as_ref().and_then(|_| costs.pop());
        let limit = sum.limit.as_ref().and_then(|_| costs.pop());
        let reach: i128 = costs.iter().map(|cost| cost.abs()).sum();
        Some(Self {
            costs,
            limit: limit.unwrap_or(reach),
            minimum: minimum.unwrap_or(-reach),
        })
    }
}

fn whole(amounts: &[&Fraction]) -> Option<Vec<i128>> {
    let signed = |(size, &amount): (&UBig, &&Fraction)| {
        let size = (i128::try_from(size).ok()).filter(|&size| size < 10i128.pow(MAX_SUM_DIGITS))?;
        Some(if *amount < Fraction::ZERO {
            -size
        } else {
            size
        })
    };
    let (sizes, _) = Fraction::in_units(amounts.iter().copied());
    sizes.iter().zip(amounts).map(signed).collect()
}
