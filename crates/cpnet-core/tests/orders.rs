//! Orders, against a plain matrix of pairs.

use std::collections::BTreeSet;

use cpnet_core::{Order, Value, ValueSet};
use proptest::prelude::*;

fn values(indices: &[usize]) -> Vec<Value> {
    indices.iter().copied().map(Value::new).collect()
}

/// Whether the pairs lead from `from` down to `to`.
fn leads(pairs: &[(usize, usize)], from: usize, to: usize) -> bool {
    let mut reached = vec![from];
    for _ in pairs {
        let next = pairs.iter().filter(|pair| reached.contains(&pair.0));
        reached.extend(next.map(|pair| pair.1).collect::<Vec<_>>());
    }
    reached[1..].contains(&to)
}

/// A few values, from both sides of the limit for one-word orders.
fn value() -> impl Strategy<Value = usize> {
    prop::sample::select(vec![0, 1, 2, 3, 7, 8, 63, 64, 255, 256, 4095])
}

proptest! {
    #![proptest_config(testkit::config(500))]

    #[test]
    fn a_total_order_gives_its_ranking_back(
        ranking in (2..200usize).prop_flat_map(|size| Just(Vec::from_iter(0..size)).prop_shuffle())
    ) {
        let ranking = values(&ranking);
        let order = Order::chain(&ranking).unwrap();
        prop_assert_eq!(&order.ranking(ranking.len()), &ranking);
        prop_assert_eq!(Order::tiers(ranking.iter().copied().map(ValueSet::single)), Some(order.clone()));
        prop_assert_eq!(Order::chain(&[&ranking[..ranking.len() - 1], &ranking[..1]].concat()), None);
        prop_assert_eq!(order.chains(), [ranking]);
    }

    #[test]
    fn a_union_is_the_transitive_closure(pairs in prop::collection::vec((value(), value()), 0..6)) {
        let union = pairs.iter().try_fold(Order::EMPTY, |sum, &(better, worse)| {
            sum.union(&Order::chain(&values(&[better, worse]))?)
        });
        prop_assert_eq!(union.is_none(), pairs.iter().any(|pair| leads(&pairs, pair.0, pair.0)));
        let Some(order) = union else { return Ok(()) };

        let named: Vec<usize> = pairs.iter().flat_map(|pair| [pair.0, pair.1]).collect();
        let ranking = order.ranking(4096);
        let place = |value| ranking.iter().position(|v| v.index() == value);
        for &a in &named {
            for &b in &named {
                prop_assert_eq!(order.prefers(Value::new(a), Value::new(b)), leads(&pairs, a, b));
                prop_assert!(!leads(&pairs, a, b) || place(a) < place(b));
            }
        }
        let tops = named.iter().filter(|&&a| pairs.iter().all(|pair| pair.1 != a));
        prop_assert_eq!(order.tops(), tops.map(|&a| Value::new(a)).collect());

        let chains = order.chains();
        let rebuilt = chains.iter().try_fold(Order::EMPTY, |sum, c| sum.union(&Order::chain(c)?));
        prop_assert_eq!(rebuilt.as_ref(), Some(&order));

        let sum = |pairs: &[(usize, usize)]| pairs.iter().try_fold(Order::EMPTY, |sum, pair| {
            sum.union(&Order::chain(&values(&[pair.0, pair.1]))?)
        });
        let (first, second) = pairs.split_at(pairs.len() / 2);
        prop_assert_eq!(sum(first).unwrap().union(&sum(second).unwrap()), Some(order));
    }
}

proptest! {
    #![proptest_config(testkit::config(300))]

    #[test]
    fn sets_agree_with_the_standard_ones(
        a in prop::collection::btree_set(value(), 0..6),
        b in prop::collection::btree_set(value(), 0..6),
    ) {
        let set = |of: &BTreeSet<usize>| ValueSet::from_iter(of.iter().copied().map(Value::new));
        let (x, y) = (set(&a), set(&b));
        prop_assert!(x.iter().map(Value::index).eq(a.iter().copied()));
        prop_assert_eq!([&x | &y, &x & &y, &x - &y], [&a | &b, &a & &b, &a - &b].each_ref().map(set));
        prop_assert_eq!((x.intersects(&y), x.is_subset(&y)), (!a.is_disjoint(&b), a.is_subset(&b)));
        prop_assert_eq!((x.len(), x.is_empty()), (a.len(), a.is_empty()));
        let ends = [x.first(), x.last()].map(|end| end.map(Value::index));
        prop_assert_eq!(ends, [a.first().copied(), a.last().copied()]);
    }

    /// Level 4 is left out of the order.
    #[test]
    fn tiers_put_each_value_above_the_later_ones(levels in prop::collection::vec(0..5usize, 1..140)) {
        let size = levels.len();
        let tier = |level| Value::range(size).filter(|v| levels[v.index()] == level).collect::<ValueSet>();
        let order = Order::tiers((0..4).map(tier)).unwrap();
        let above = |v: Value| match levels[v.index()] {
            4 => ValueSet::EMPTY,
            level => (0..level).map(tier).fold(ValueSet::EMPTY, |all, tier| all | tier),
        };
        prop_assert!(Value::range(size).all(|v| order.better_than(v) == above(v)));
        prop_assert_eq!(Order::closure(size, above), Some(order.clone()));
        if !order.is_empty() {
            prop_assert_eq!(Order::tiers((0..5).map(tier)), Some(order.with_unmentioned_last(size)));
        }
    }
}

#[test]
fn equal_orders_are_equal_however_they_are_made() {
    for (preferred, other) in [(0, 1), (1, 0)] {
        let chain = Order::chain(&values(&[preferred, other])).unwrap();
        assert_eq!(Order::binary(Value::new(preferred)), chain);
        assert_eq!(Order::favourite(Value::new(preferred), 2), chain);
    }
    assert_eq!(Order::chain(&values(&[200])), Some(Order::EMPTY));
    assert_eq!(Order::favourite(Value::new(0), 1), Order::EMPTY);
}

#[test]
fn unmentioned_values_rank_last_only_in_choices() {
    let stated = Order::chain(&values(&[2, 1])).unwrap();
    assert!(!stated.prefers(Value::new(1), Value::new(0)));
    assert_eq!(stated.choices(3), ValueSet::single(Value::new(2)));
    assert_eq!(stated.ranking(3), values(&[2, 1, 0]));
    assert!(stated.with_unmentioned_last(3).is_total(3));
    assert_eq!(Order::EMPTY.with_unmentioned_last(12), Order::EMPTY);
    assert_eq!(Order::EMPTY.choices(3), ValueSet::full(3));
}
