use std::borrow::Borrow;

use cpnet_core::limits::MAX_VALUES;
use cpnet_core::{Fraction, Order, Value, ValueSet};
use rand::{Rng, RngExt};

use crate::DistributionError;

/// The most total orders over which one partial order is [`spread`](Distribution::spread): all
/// those of seven values.
pub const MAX_ORDERS: usize = 5040;

/// Exact probabilities for the total orders of one variable's values: one row of a PCP-table
/// (Definition 2). Only orders with a probability above zero are held.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Distribution {
    size: usize,
    /// Lexicographic by ranking, so that equal distributions are equal here.
    orders: Box<[(Order, Fraction)]>,
}

impl Distribution {
    /// These total orders of a domain of this size, with probabilities that add up to 1.
    pub fn new(
        size: usize,
        orders: impl IntoIterator<Item = (Order, Fraction)>,
    ) -> Result<Self, DistributionError> {
        let mut orders: Vec<_> = orders.into_iter().collect();
        if !orders
            .iter()
            .all(|(order, _)| within(order, size) && order.is_total(size))
        {
            return Err(DistributionError::NotTotal);
        }
        orders.sort_by_cached_key(|(order, _)| order.ranking(size));
        if orders.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(DistributionError::Repeated);
        }
        check_shares(orders.iter().map(|(_, probability)| probability))?;
        Ok(Self::from_sorted(size, orders))
    }

    /// As [`new`](Self::new), with what goes without saying: for two values one order is enough,
    /// and the reverse gets the rest; a single value needs none.
    pub fn stated(
        size: usize,
        orders: impl IntoIterator<Item = (Order, Fraction)>,
    ) -> Result<Self, DistributionError> {
        let orders: Vec<_> = orders.into_iter().collect();
        let [first, second] = [0, 1].map(|value| Order::binary(Value::new(value)));
        match (size, orders.as_slice()) {
            (1, []) => Self::new(1, [(Order::EMPTY, Fraction::ONE)]),
            (2, [(order, probability)]) if *order == first => Self::binary(probability.clone()),
            (2, [(order, probability)]) if *order == second => {
                check_range(probability)?;
                Self::binary(Fraction::ONE - probability)
            }
            _ => Self::new(size, orders),
        }
    }

    /// The row of a two-valued variable that prefers its first value with this probability.
    pub fn binary(first: Fraction) -> Result<Self, DistributionError> {
        check_range(&first)?;
        let second = Fraction::ONE - &first;
        let orders = Value::range(2).map(Order::binary).zip([first, second]);
        Ok(Self::from_sorted(2, orders.collect()))
    }

    /// Equal probabilities for all total orders that agree with a partial one, in which values
    /// that are not mentioned rank below those that are.
    pub fn spread(order: &Order, size: usize) -> Result<Self, DistributionError> {
        if !within(order, size) {
            return Err(DistributionError::NotTotal);
        }
        if order.is_total(size) {
            return Ok(Self::from_sorted(
                size,
                vec![(order.clone(), Fraction::ONE)],
            ));
        }
        let rankings = completions(&order.with_unmentioned_last(size), size)?;
        let share = Fraction::new(1, rankings.len() as u64);
        let orders = rankings.iter().filter_map(|ranking| Order::chain(ranking));
        Ok(Self::from_sorted(
            size,
            orders.map(|order| (order, share.clone())).collect(),
        ))
    }

    /// The weighted sum of distributions over one domain, with weights that add up to 1.
    pub fn mix<W: Borrow<Fraction>, D: Borrow<Self>>(
        parts: impl IntoIterator<Item = (W, D)>,
    ) -> Result<Self, DistributionError> {
        let parts: Vec<_> = parts.into_iter().collect();
        check_shares(parts.iter().map(|(weight, _)| weight.borrow()))?;
        let size = parts[0].1.borrow().size;
        if parts.iter().any(|(_, part)| part.borrow().size != size) {
            return Err(DistributionError::NotTotal);
        }
        Ok(Self::mix_checked(
            parts
                .iter()
                .map(|(weight, part)| (weight.borrow(), part.borrow())),
        ))
    }

    pub(crate) fn mix_checked<'a>(
        parts: impl Iterator<Item = (impl Borrow<Fraction>, &'a Self)>,
    ) -> Self {
        let (mut size, mut sums) = (0, rustc_hash::FxHashMap::<&Order, Fraction>::default());
        for (weight, part) in parts {
            size = part.size;
            for (order, probability) in &part.orders {
                *sums.entry(order).or_default() += probability * weight.borrow();
            }
        }
        let mut orders: Vec<_> = sums
            .into_iter()
            .map(|(order, sum)| (order.clone(), sum))
            .collect();
        orders.sort_by_cached_key(|(order, _)| order.ranking(size));
        Self::from_sorted(size, orders)
    }

    pub(crate) fn from_sorted(size: usize, mut orders: Vec<(Order, Fraction)>) -> Self {
        orders.retain(|(_, probability)| !probability.is_zero());
        Self {
            size,
            orders: orders.into(),
        }
    }

    /// The number of values that its orders rank.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The orders that can occur with their probabilities, lexicographic by [`Order::ranking`].
    pub fn orders(&self) -> &[(Order, Fraction)] {
        &self.orders
    }

    /// The probability of this order.
    pub fn probability(&self, order: &Order) -> Fraction {
        self.sum_where(|other| other == order)
    }

    /// The probability that this value comes first.
    pub fn top(&self, value: Value) -> Fraction {
        let exists = value.index() < self.size();
        self.sum_where(|order| exists && order.better_than(value).is_empty())
    }

    /// The probability that `better` is preferred to `worse`.
    pub fn prefers(&self, better: Value, worse: Value) -> Fraction {
        self.sum_where(|order| order.prefers(better, worse))
    }

    fn sum_where(&self, holds: impl Fn(&Order) -> bool) -> Fraction {
        let orders = self.orders.iter().filter(|(order, _)| holds(order));
        let chances = orders.map(|(_, probability)| probability.clone());
        chances.reduce(|a, b| a + b).unwrap_or_default()
    }

    /// The probability that the order has some property, in floating point. It is 0 only where
    /// the exact one is.
    pub fn chance(&self, holds: impl Fn(&Order) -> bool) -> f64 {
        let orders = self.orders.iter().filter(|(order, _)| holds(order));
        orders.fold(0.0, |sum, (_, probability)| {
            sum + probability.to_f64().max(f64::MIN_POSITIVE)
        })
    }

    /// The most probable orders, of which there is at least one. The first wins the tie.
    pub fn modes(&self) -> impl Iterator<Item = &Order> {
        let most = self.orders.iter().map(|(_, probability)| probability).max();
        let modes = self
            .orders
            .iter()
            .filter(move |(_, probability)| Some(probability) == most);
        modes.map(|(order, _)| order)
    }

    /// The most probable order, and of several, the lexicographically first.
    pub fn mode(&self) -> &Order {
        self.modes().next().expect("probabilities add up to 1")
    }

    /// Draws an order.
    pub fn sample(&self, rng: &mut impl Rng) -> &Order {
        let (last, others) = self.orders.split_last().expect("probabilities add up to 1");
        let mut left: f64 = if others.is_empty() { 0.0 } else { rng.random() };
        let reached = |(_, probability): &&(Order, Fraction)| {
            left -= probability.to_f64();
            left < 0.0
        };
        &others.iter().find(reached).unwrap_or(last).0
    }
}

pub(crate) fn check_shares<'a>(
    shares: impl Iterator<Item = &'a Fraction> + Clone,
) -> Result<(), DistributionError> {
    shares.clone().try_for_each(check_range)?;
    match shares.sum() {
        sum if sum == Fraction::ONE => Ok(()),
        sum => Err(DistributionError::Sum(sum)),
    }
}

fn check_range(share: &Fraction) -> Result<(), DistributionError> {
    match (Fraction::ZERO..=Fraction::ONE).contains(share) {
        true => Ok(()),
        false => Err(DistributionError::OutOfRange(share.clone())),
    }
}

fn within(order: &Order, size: usize) -> bool {
    (1..=MAX_VALUES).contains(&size) && order.mentioned().is_subset(&ValueSet::full(size))
}

/// The rankings that agree with a partial order, lexicographically.
fn completions(order: &Order, size: usize) -> Result<Vec<Vec<Value>>, DistributionError> {
    let mut rankings = vec![(Vec::new(), ValueSet::full(size))];
    for _ in 0..size {
        let mut longer = Vec::new();
        for (ranking, left) in rankings {
            for next in left
                .iter()
                .filter(|&value| !order.better_than(value).intersects(&left))
            {
                longer.push((
                    [&ranking[..], &[next]].concat(),
                    &left - ValueSet::single(next),
                ));
            }
            // Every beginning can be completed, so the count never falls again.
            if longer.len() > MAX_ORDERS {
                return Err(DistributionError::TooManyOrders);
            }
        }
        rankings = longer;
    }
    Ok(rankings.into_iter().map(|(ranking, _)| ranking).collect())
}
