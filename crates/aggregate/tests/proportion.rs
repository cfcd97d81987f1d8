//! PR against its definition.

use cpnet_aggregate::{Error, proportion};
use cpnet_core::{CpNet, Fraction, Order, Outcome, Profile, Value, Var, random_outcome, rng};
use cpnet_generate::{Generator, Shape, Spec};
use proptest::prelude::*;
use testkit::Family;

/// Every total order of a domain.
fn total_orders(size: usize) -> Vec<Order> {
    let lists = cpnet_core::Variables::numbered(vec![size; size]).unwrap();
    lists
        .outcomes()
        .filter_map(|list| Order::chain(list.values()))
        .collect()
}

/// Definition 6, with each agent's weight spread over the total orders that it allows.
fn assert_row_is_pr(profile: &Profile, net: &pcpnet::PcpNet, var: Var, outcome: &Outcome) {
    let size = profile.variables().size(var);
    let orders = total_orders(size);
    let mut expected = vec![Fraction::ZERO; orders.len()];
    for agent in profile.agents() {
        let stated = profile.table(agent, var).at(outcome);
        let said = stated.mentioned();
        let above = |a, b| stated.prefers(a, b) || (said.contains(a) && !said.contains(b));
        let allows = |order: &Order| {
            Value::range(size)
                .all(|a| Value::range(size).all(|b| !above(a, b) || order.prefers(a, b)))
        };
        let allowed: Vec<usize> = (0..orders.len())
            .filter(|&index| allows(&orders[index]))
            .collect();
        for &index in &allowed {
            expected[index] += profile.weight(agent)
                / profile.total_weight()
                / Fraction::from(allowed.len() as u64);
        }
    }
    let row = net.table(var).at(outcome);
    assert_eq!(
        orders
            .iter()
            .map(|order| row.probability(order))
            .collect::<Vec<_>>(),
        expected
    );
}

proptest! {
    #![proptest_config(testkit::config(60))]

    #[test]
    fn every_row_follows_definition_6(profile in Family::ANY.profiles(6)) {
        let net = proportion(&profile).unwrap();
        for var in profile.variables().vars() {
            prop_assert!(profile.graph().parents(var).eq(net.graph().parents(var)));
            profile.variables().outcomes().for_each(|outcome| assert_row_is_pr(&profile, &net, var, &outcome));
        }
    }
}

#[test]
fn a_dense_union_graph_is_kept_as_a_sum_no_larger_than_the_profile() {
    let mut rng = rng(0, 0);
    let generator = Generator::new(Spec {
        variables: 60,
        max_parents: 2,
        values: 2,
        shape: Shape::Exact,
    });
    let profile = generator.unwrap().profile(101, &mut rng).unwrap();
    let net = proportion(&profile).unwrap();
    assert!(net.graph().max_parents() > 50);
    let terms = net.tables().iter().flat_map(|table| table.terms());
    assert!(terms.map(|term| term.table.rows().len()).sum::<usize>() <= 101 * 60 * 4);
    for var in profile.variables().vars() {
        assert_row_is_pr(
            &profile,
            &net,
            var,
            &random_outcome(profile.variables(), &mut rng),
        );
    }
}

#[test]
fn a_row_with_too_many_completions_is_named() {
    let net = CpNet::builder()
        .variable("day", (0..9).map(|day| day.to_string()))
        .prefer("day", ["3"]);
    let error = proportion(&Profile::from_nets([net.build().unwrap()]).unwrap()).unwrap_err();
    assert!(
        matches!(&error, Error::Spread { place, .. } if place.agent == "a0" && place.variable == "day")
    );
}

proptest! {
    #![proptest_config(testkit::config(300))]

    #[test]
    fn first_places_and_modes_are_those_of_the_listed_row(profile in Family { variables: 1, values: 6, ..Family::ACYCLIC }.profiles(7)) {
        let (var, any) = (Var::new(0), Outcome::first(1));
        let (size, listed, firsts) = (profile.variables().size(var), proportion(&profile).unwrap(), cpnet_aggregate::first_places(&profile).unwrap());
        let row = listed.table(var).at(&any);
        for value in Value::range(size) {
            prop_assert_eq!(firsts.table(var).at(&any).top(value), row.top(value));
        }
        for open in (1..1 << size).map(cpnet_core::ValueSet::from_word) {
            let orders = profile.weighted_tables(var).into_iter().map(|(table, weight)| (table.at(&any), weight));
            let found = cpnet_aggregate::tops_of_modes(orders, size, &open, &mut cpnet_core::Budget::UNLIMITED.start()).unwrap();
            let best = |order: &Order| order.ranking(size).into_iter().find(|&value| open.contains(value));
            prop_assert!(found.proven);
            prop_assert_eq!(found.tops, row.modes().flat_map(best).collect());
        }
    }
}
