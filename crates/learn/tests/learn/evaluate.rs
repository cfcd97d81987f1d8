//! The measures of agreement, against brute force.

use cpnet_core::{Budget, CpNet, Order, Outcome, Pair, Table, Value, Variable, Variables, rng};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_learn::{
    Agreement, Basis, Error, Evaluation, Measure, agreement, agreement_on, no_edges, restate,
};
use itertools::Itertools;
use proptest::prelude::*;
use testkit::{Family, bits, config};

const MEASURES: [Measure; 3] = [Measure::Ordered, Measure::AllPairs, Measure::Swaps];

fn shares(found: Agreement) -> [f64; 3] {
    assert_eq!(found.unknown, 0.0);
    [found.agreement, found.disagreement, found.indecision]
}

fn brute_force(net: &CpNet, target: &CpNet, measure: Measure) -> [f64; 3] {
    let outcomes = net.variables().outcomes().collect_vec();
    let above = [net, target].map(|net| {
        let step = |o: &Outcome| match measure {
            Measure::Swaps => testkit::improvements(net, o).into_iter().collect(),
            _ => testkit::reachable(net, o),
        };
        outcomes.iter().map(step).collect_vec()
    });
    let mut counts = [0.0; 3];
    for ((i, a), (j, b)) in outcomes.iter().enumerate().tuple_combinations() {
        let [ours, theirs] = above
            .each_ref()
            .map(|above| i32::from(above[j].contains(a)) - i32::from(above[i].contains(b)));
        let counted = match measure {
            Measure::Ordered => theirs != 0,
            Measure::AllPairs => true,
            Measure::Swaps => a.differences(b).count() == 1,
            other => panic!("{other:?} has no brute force"),
        };
        counts[[0, 2, 1][ours.abs_diff(theirs) as usize]] += f64::from(counted);
    }
    counts.map(|count| count / counts.iter().sum::<f64>().max(1.0))
}

/// The net with further variables that have neither parents nor children.
fn padded(net: &CpNet, count: usize) -> CpNet {
    let further = std::iter::repeat(Table::unconditional(Order::binary(Value::new(0))));
    let tables = net.tables().iter().cloned().chain(further).take(count);
    CpNet::new(
        Variables::numbered(vec![2; count]).unwrap(),
        tables.collect(),
    )
    .unwrap()
}

fn nets(variables: usize) -> [CpNet; 2] {
    let spec = Spec {
        variables,
        max_parents: 2,
        values: 2,
        shape: Shape::Paper,
    };
    let net = Generator::new(spec).unwrap().net(&mut rng(5, 0)).unwrap();
    [no_edges(&net), net]
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn every_measure_matches_brute_force(profile in Family::ANY.profiles(3)) {
        for (net, target) in profile.agents().map(|agent| profile.net(agent)).tuple_windows() {
            for measure in MEASURES {
                let found = shares(agreement(&net, &target, measure, &Evaluation::default()).unwrap());
                let expected = brute_force(&net, &target, measure);
                prop_assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{measure:?} {found:?} {expected:?}");
            }
        }
    }

    #[test]
    fn a_pair_agrees_when_the_net_entails_it((net, pair) in Family::ANY.queries()) {
        let (forward, back) = (testkit::dominates(&net, &pair.better, &pair.worse), testkit::dominates(&net, &pair.worse, &pair.better));
        let expected = [forward && !back, back && !forward, forward == back && pair.better != pair.worse];
        let found = agreement_on(&net, &[pair], Budget::UNLIMITED).unwrap();
        prop_assert_eq!(shares(found), expected.map(f64::from));
    }

    #[test]
    fn restating_keeps_every_flip(net in Family::ANY.nets()) {
        let own = net.variables();
        let reversed = own.vars().rev().map(|var| {
            Variable::new(own.name(var), own[var].values.iter().rev().map(String::as_str).chain(["new"]))
        });
        let other = Variables::new(reversed).unwrap();
        let restated = restate(&net, &other).unwrap();
        let translate = |o: &Outcome| other.outcome(o.iter().map(|(v, x)| (own.name(v), own.value_name(v, x)))).unwrap();
        for outcome in own.outcomes() {
            let expected = testkit::improvements(&net, &outcome).iter().map(translate).sorted().collect_vec();
            let found = testkit::improvements(&restated, &translate(&outcome));
            prop_assert_eq!(found.into_iter().sorted().collect_vec(), expected);
        }
        prop_assert!(matches!(restate(&restated, own), Err(Error::Model(cpnet_core::Error::UnknownValue { .. }))), "values were lost");
    }
}

#[test]
fn samples_estimate_the_exact_shares() {
    let [net, target] = nets(6);
    // Under separable padding, the pairs that the target orders keep their shares, except that
    // those equal on the six variables are added, and these agree.
    let exact = agreement(&net, &target, Measure::Ordered, &Evaluation::default()).unwrap();
    let ordered = cpnet_dominance::Relation::new(&target)
        .unwrap()
        .pair_count() as f64;
    let expected = (exact.agreement * ordered + 64.0) / (ordered + 64.0);
    let evaluation = Evaluation::default().with_samples(40_000);
    let found = agreement(
        &padded(&net, 14),
        &padded(&target, 14),
        Measure::Ordered,
        &evaluation,
    )
    .unwrap();
    assert!(matches!(found.basis, Basis::Sampled(_)) && expected < 0.9);
    assert!((found.agreement - expected).abs() < 4.0 * found.standard_error().unwrap());
}

#[test]
fn a_large_target_is_compared_on_walks() {
    let [net, target] = nets(80);
    let evaluation = Evaluation::default().with_samples(200);
    let [own, other] =
        [&target, &net].map(|net| agreement(net, &target, Measure::Ordered, &evaluation).unwrap());
    assert!(matches!(own.basis, Basis::Walks(150..)));
    assert!(own.agreement == 1.0 && other.agreement < 0.5);
}

#[test]
fn a_solver_that_gives_up_makes_a_pair_unknown() {
    let [_, net] = nets(8);
    let better = net.optimum(&cpnet_core::Given::none()).unwrap().outcome;
    let worse = Outcome::from_indices(better.values().iter().map(|value| 1 - value.index()));
    let found = agreement_on(&net, &[Pair { better, worse }], Budget::steps(0));
    assert_eq!(found.unwrap().unknown, 1.0);
}

#[test]
fn a_choice_agrees_where_it_takes_the_top_value() {
    let net = CpNet::builder()
        .variable("a", ["0", "1"])
        .variable("b", ["0", "1"])
        .prefer("a", ["1"])
        .prefer_when("b", [("a", "1")], ["0"])
        .build()
        .unwrap();
    let found = agreement_on(&net, &[bits("10"), bits("01")], Budget::UNLIMITED);
    assert_eq!(shares(found.unwrap()), [0.5, 0.25, 0.25]);
}
