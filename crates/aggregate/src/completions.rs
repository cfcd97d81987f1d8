//! Counting the total orders that a row leaves open, without listing them.

use cpnet_core::{Fraction, Order, UBig, Value, ValueSet};
use pcpnet::{DistributionError, MAX_ORDERS};
use rustc_hash::FxHashMap;

/// The number of total orders that agree with a row in which unmentioned values already come last.
pub(crate) fn count(order: &Order, size: usize) -> Result<UBig, DistributionError> {
    let layers = layers(order, size).into_iter();
    layers.map(|layer| count_within(order, layer)).product()
}

/// Each value that comes first in some completion of a row, with the share of those completions.
pub(crate) fn first_places(
    order: &Order,
    size: usize,
) -> Result<Vec<(Value, Fraction)>, DistributionError> {
    let tops = order.choices(size);
    let even = || Fraction::new(1, tops.len() as u64);
    if tops.len() == 1 || order.is_empty() {
        return Ok(tops.iter().map(|top| (top, even())).collect());
    }
    let layer = layers(&order.with_unmentioned_last(size), size).swap_remove(0);
    if layer == tops {
        return Ok(tops.iter().map(|top| (top, even())).collect());
    }
    let all = Fraction::ONE.times(count_within(order, layer.clone())?);
    let share = |top| {
        let led = count_within(order, &layer - ValueSet::single(top))?;
        Ok((top, Fraction::ONE.times(led) / &all))
    };
    tops.iter().map(share).collect()
}

/// The finest sets of values of which each lies wholly above the next.
fn layers(order: &Order, size: usize) -> Vec<ValueSet> {
    let beaten_by = |value| (order.better_than(value).len(), value);
    let mut ranked: Vec<(usize, Value)> = Value::range(size).map(beaten_by).collect();
    ranked.sort_unstable();
    let mut layers: Vec<ValueSet> = Vec::new();
    for (place, (above, value)) in ranked.into_iter().enumerate() {
        match layers.last_mut() {
            Some(layer) if above < place => layer.insert(value),
            _ => layers.push(ValueSet::single(value)),
        }
    }
    layers
}

/// The linear extensions of an order on some values, by dynamic programming over the sets that
/// are left to place. Values that the order treats alike are placed in declared order, and counted
/// as many times as there are of them.
fn count_within(order: &Order, values: ValueSet) -> Result<UBig, DistributionError> {
    if values
        .iter()
        .all(|value| !order.better_than(value).intersects(&values))
    {
        return Ok((1..=values.len()).map(UBig::from).product());
    }
    let mut alike = FxHashMap::<_, ValueSet>::default();
    for value in values.iter() {
        let place = (order.better_than(value), order.worse_than(value));
        alike.entry(place).or_default().insert(value);
    }
    let mut ways = FxHashMap::from_iter([(values.clone(), UBig::ONE)]);
    for _ in 0..values.len() {
        let mut next = FxHashMap::<ValueSet, UBig>::default();
        for (left, count) in &ways {
            for (_, class) in alike
                .iter()
                .filter(|((above, _), _)| !above.intersects(left))
            {
                let open = class & left;
                if let Some(first) = open.first() {
                    *next.entry(left - ValueSet::single(first)).or_default() += count * open.len();
                }
            }
            if next.len() > MAX_ORDERS {
                return Err(DistributionError::TooManyOrders);
            }
        }
        ways = next;
    }
    Ok(ways.into_values().sum())
}
