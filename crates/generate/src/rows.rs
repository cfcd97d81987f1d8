//! Random rows of tables.

use std::collections::BTreeSet;

use cpnet_core::{Fraction, Order, Value};
use pcpnet::Distribution;
use rand::seq::{SliceRandom, index};
use rand::{Rng, RngExt};

const MILLION: usize = 1_000_000;

pub(crate) fn random_order(values: usize, rng: &mut impl Rng) -> Order {
    if values == 2 {
        return Order::binary(Value::new(rng.random::<bool>().into()));
    }
    let mut ranking: Vec<Value> = Value::range(values).collect();
    ranking.shuffle(rng);
    Order::chain(&ranking).expect("a shuffle repeats no value")
}

/// How many orders of a random distribution have a probability.
pub(crate) fn orders_in_a_row(values: usize) -> usize {
    (1..=values.min(4)).product()
}

/// Cuts the unit interval at random places, and hands the pieces to distinct orders.
pub(crate) fn random_distribution(values: usize, rng: &mut impl Rng) -> Distribution {
    let mut orders = BTreeSet::new();
    while orders.len() < orders_in_a_row(values) {
        orders.insert(random_order(values, rng));
    }
    let inner = index::sample(rng, MILLION - 1, orders.len() - 1);
    let mut cuts: Vec<usize> = inner
        .iter()
        .map(|cut| cut + 1)
        .chain([0, MILLION])
        .collect();
    cuts.sort_unstable();
    let pieces = cuts
        .windows(2)
        .map(|ends| Fraction::new((ends[1] - ends[0]) as u64, MILLION as u64));
    Distribution::new(values, orders.into_iter().zip(pieces)).expect("the pieces add up to 1")
}
