use std::collections::BTreeMap;

use cpnet_core::{Budget, Fraction, Given, Optimum, Outcome, Var};
use pcpnet::{Error, Optimiser, PcpNet};
use proptest::prelude::*;
use testkit::{Family, bits};

use crate::nets::{binary, close, induced, nets, summed};

fn best(net: &PcpNet) -> pcpnet::ProbableOptimum {
    let best = net
        .most_probable_optimum(&Given::none(), Budget::UNLIMITED)
        .unwrap();
    assert!(best.proven);
    best
}

fn tie_key(net: &PcpNet, outcome: &Outcome) -> impl Ord + use<> {
    net.graph()
        .order()
        .unwrap()
        .iter()
        .map(|&var| outcome[var])
        .collect::<Vec<_>>()
}

/// Checks both searches against the exact probability of each outcome that can be optimal.
fn check(net: &PcpNet, given: &Given, mut all: Vec<(Outcome, Fraction)>) {
    all.sort_by_cached_key(|(outcome, p)| (Fraction::ONE - p, tie_key(net, outcome)));
    let tied = all
        .iter()
        .take_while(|(_, p)| *p == all[0].1)
        .map(|(outcome, _)| outcome.clone());
    let ties = net
        .most_probable_ties(50, given, Budget::UNLIMITED)
        .unwrap()
        .outcomes;
    assert!(
        ties.into_iter()
            .map(|ranked| ranked.outcome)
            .eq(tied.clone().take(50))
    );
    let found = net.most_probable_optimum(given, Budget::UNLIMITED).unwrap();
    assert_eq!(
        (Some(found.optimum), found.proven),
        (Optimum::first_of(tied), true)
    );
    assert!(close(found.probability.value(), all[0].1.to_f64()));

    for count in [0, 1, 3, 40] {
        let ranking = net
            .most_probable_optima(count, given, Budget::UNLIMITED)
            .unwrap();
        assert_eq!(
            (ranking.outcomes.len(), ranking.proven),
            (count.min(all.len()), true)
        );
        for (ranked, (outcome, p)) in ranking.outcomes.iter().zip(&all) {
            assert_eq!(&ranked.outcome, outcome);
            assert!(close(ranked.probability.value(), p.to_f64()));
            assert_eq!(
                ranked.tied,
                all.iter().filter(|other| other.1 == *p).count() > 1
            );
        }
    }
}

fn by_products(net: &PcpNet, given: &Given) -> Vec<(Outcome, Fraction)> {
    let product = |outcome: &Outcome| -> Fraction {
        let factor = |(var, value)| match given.get(var) {
            Some(fixed) => u64::from(fixed == value).into(),
            None => net.table(var).at(outcome).top(value),
        };
        outcome.iter().map(factor).product()
    };
    let all = net
        .variables()
        .outcomes()
        .map(|outcome| (outcome.clone(), product(&outcome)));
    all.filter(|(_, p)| !p.is_zero()).collect()
}

const TINY: Family = Family {
    variables: 4,
    values: 3,
    parents: 1,
    ..Family::BINARY
};

proptest! {
    #![proptest_config(testkit::config(200))]

    #[test]
    fn both_notions_follow_their_definitions((net, given) in nets(TINY)) {
        let Some(induced) = induced(&net) else { return Ok(()) };
        let mut sums = BTreeMap::<Outcome, Fraction>::new();
        for (cpnet, probability) in &induced {
            *sums.entry(cpnet.optimum(&given)?.outcome).or_default() += probability;
        }
        for outcome in net.variables().outcomes() {
            let expected = sums.get(&outcome).map_or(0.0, Fraction::to_f64);
            prop_assert!(close(net.optimality(&outcome, &given)?.value(), expected));
        }
        check(&net, &given, sums.into_iter().collect());

        let most = induced.iter().map(|(_, probability)| probability).max().unwrap();
        let likeliest = induced.iter().filter(|(_, probability)| probability == most);
        let mut optima: Vec<_> = likeliest.map(|(cpnet, _)| cpnet.optimum(&given).unwrap().outcome).collect();
        optima.sort_by_key(|outcome| tie_key(&net, outcome));
        optima.dedup();
        prop_assert_eq!(&net.induced_optima(&given)?.collect::<Vec<_>>(), &optima);
        prop_assert_eq!(&net.most_probable_net()?.optimum(&given)?.outcome, &optima[0]);
    }

    #[test]
    fn wide_domains_agree_with_listing((net, given) in nets(Family::ACYCLIC)) {
        check(&net, &given, by_products(&net, &given));
    }
}

proptest! {
    #![proptest_config(testkit::config(30))]

    #[test]
    fn dense_graphs_agree_with_listing((net, given) in nets(Family { variables: 11, ..Family::BINARY })) {
        check(&net, &given, by_products(&net, &given));
    }
}

#[test]
fn near_ties_are_settled_exactly() {
    let net = |p| binary([(vec![], vec!["0.6"]), (vec![0], vec!["0.6", p])]);
    let tied = best(&net("0.9")).optimum;
    assert_eq!((tied.outcome, tied.rivals), (bits("00"), vec![bits("10")]));
    let above = best(&net("0.900000000000000000000000000001")).optimum;
    assert_eq!((above.outcome, above.rivals), (bits("10"), vec![]));
    let below = best(&net("0.899999999999999999999999999999")).optimum;
    assert_eq!((below.outcome, below.rivals), (bits("00"), vec![]));
}

#[test]
fn the_two_notions_can_differ() {
    let net = binary([(vec![], vec!["0.6"]), (vec![0], vec!["0.6", "1"])]);
    assert_eq!(best(&net).optimum.outcome, bits("10"));
    assert_eq!(
        net.induced_optimum(&Given::none()).unwrap().outcome,
        bits("00")
    );
}

#[test]
fn long_chains_neither_underflow_nor_drown_in_ties() {
    // Every second variable is a coin, and the next prefers to copy it.
    let n = 20_000;
    let net = binary((0..n).map(|var| match var {
        0 => (vec![], vec!["0.5"]),
        1 => (vec![0], vec!["0.75", "0.25"]),
        _ if var % 2 == 0 => (vec![], vec!["0.5"]),
        _ => (vec![var - 2, var - 1], vec!["0.75", "0.25", "0.25", "0.75"]),
    }));
    let best = best(&net);
    assert_eq!(best.optimum.outcome, Outcome::first(n));
    assert_eq!(best.optimum.rivals.len(), Optimum::RIVALS);
    assert!(close(-best.probability.ln(), -0.375f64.ln() * 10_000.0));
}

#[test]
fn a_spent_budget_gives_a_possible_outcome_unproven() {
    let net = binary((0..30).map(|var| match var {
        0 => (vec![], vec!["0"]),
        _ => (vec![var - 1], vec!["0", "0.7"]),
    }));
    for budget in [
        Budget::steps(0),
        Budget {
            memory: 0,
            ..Budget::UNLIMITED
        },
    ] {
        let found = net.most_probable_optimum(&Given::none(), budget).unwrap();
        assert!(!found.proven && !found.probability.is_zero());
    }
}

#[test]
fn sums_too_wide_to_list_have_both_optima() {
    // Most agents want every variable at 1; each of the others follows one earlier variable.
    let n = 70;
    let variables = cpnet_core::Variables::numbered(vec![2; n]).unwrap();
    let mut profile = cpnet_core::Profile::builder(variables);
    for leader in 0..=n {
        let table = |var| {
            if leader < var {
                (vec![leader], vec!["0", "1"])
            } else {
                (vec![], vec!["0"])
            }
        };
        let weight = if leader == n { 500 } else { 1 };
        let net = binary((0..n).map(table)).most_probable_net().unwrap();
        profile
            .add(format!("a{leader}"), weight.into(), &net)
            .unwrap();
    }
    let net = summed(&profile.build().unwrap());
    assert!(matches!(
        net.most_probable_net(),
        Err(Error::Model(cpnet_core::Error::TooManyRows(_)))
    ));
    let ones = Outcome::from_indices(vec![1; n]);
    assert_eq!(net.induced_optimum(&Given::none()).unwrap().outcome, ones);
    assert_eq!(best(&net).optimum.outcome, ones);
}

#[test]
fn bad_questions_are_refused() {
    let cyclic = binary([(vec![1], vec!["1", "0"]), (vec![0], vec!["1", "0"])]);
    let (none, budget) = (Given::none(), Budget::UNLIMITED);
    assert!(matches!(
        cyclic.most_probable_optimum(&none, budget),
        Err(Error::Cycle(_))
    ));
    assert!(matches!(
        cyclic.induced_optimum(&none),
        Err(Error::Cycle(_))
    ));

    let net = binary([(vec![], vec!["1"])]);
    let stray = Given::from_iter([(Var::new(0), cpnet_core::Value::new(2))]);
    assert!(matches!(
        net.most_probable_optimum(&stray, budget),
        Err(Error::Model(_))
    ));
    assert!(matches!(
        net.optimality(&bits("00"), &none),
        Err(Error::Model(_))
    ));
    assert_eq!(
        net.most_probable_optima(usize::MAX, &none, budget),
        Err(Error::TooManyOutcomes)
    );
}

/// Checks the search under constraints, with some values observed, against a listing.
fn check_constrained(
    net: &PcpNet,
    given: &Given,
    constraints: &cpnet_constraints::Constraints,
    seed: u64,
) {
    let variables = net.variables();
    let seen = cpnet_core::random_outcome(variables, &mut cpnet_core::rng(seed, 5));
    let observed: Given = (seen
        .iter()
        .filter(|(var, _)| seed >> (3 * var.index()) & 7 == 0))
    .collect();
    let has = |outcome: &Outcome, values: &Given| values.iter().all(|(x, v)| outcome[x] == v);
    let mut left = testkit::feasible_outcomes(constraints);
    left.retain(|outcome| has(outcome, given) && has(outcome, &observed));
    let mut all = by_products(net, given);
    all.retain(|(outcome, _)| left.binary_search(outcome).is_ok());
    all.sort_by_cached_key(|(outcome, p)| (Fraction::ONE - p, tie_key(net, outcome)));

    let optimiser = Optimiser::new(net).with_constraints(constraints).unwrap();
    let found = optimiser.optimum(given, &observed, Budget::UNLIMITED);
    let Some((_, most)) = all.first() else {
        let error = found.unwrap_err();
        return assert!(
            error == Error::Improbable || error == Error::Infeasible && left.is_empty()
        );
    };
    let tied = all
        .iter()
        .take_while(|(_, p)| p == most)
        .map(|pair| pair.0.clone());
    let best = found.clone().unwrap();
    assert_eq!(
        (Some(best.optimum), best.proven),
        (Optimum::first_of(tied), true)
    );
    assert!(close(best.probability.value(), most.to_f64()));
    let ranking = optimiser
        .optima(9, given, &observed, Budget::UNLIMITED)
        .unwrap();
    let ranked = ranking.outcomes.iter().map(|ranked| &ranked.outcome);
    assert!(ranked.eq(all.iter().take(9).map(|pair| &pair.0)));
    assert_eq!(
        optimiser.completions(given, &[observed], Budget::UNLIMITED),
        [found]
    );
}

proptest! {
    #![proptest_config(testkit::config(600))]

    #[test]
    fn constraints_and_observations_leave_the_likeliest_of_what_they_allow((net, given) in nets(Family::ACYCLIC), seed: u64) {
        check_constrained(&net, &given, &testkit::random_constraints(net.variables(), seed), seed);
        check_constrained(&net, &given, &cpnet_constraints::Constraints::none(net.variables()), seed);
    }
}

#[test]
fn a_sum_that_is_too_wide_for_a_table_is_kept() {
    use rand::RngExt;
    for seed in 0..12 {
        let rng = &mut cpnet_core::rng(seed, 0);
        let mut chance = || ["0.2", "0.35", "0.5", "0.7", "0.9"][rng.random_range(0..5)];
        let net = binary((0..12usize).map(|var| match var % 3 {
            0 => (vec![], vec![chance()]),
            _ => (vec![var - 1], vec![chance(), chance()]),
        }));
        let builder = cpnet_constraints::Constraints::builder(net.variables());
        let builder = (0..12).fold(builder, |builder, var| {
            builder.cost([(format!("x{var}"), "0")], rng.random_range(-3..10))
        });
        let builder = builder.cost([("x0", "0"), ("x7", "1")], -2.5);
        let bounded = builder
            .limit(8 + 2 * seed)
            .minimum(3 * seed as i64 - 8)
            .build()
            .unwrap();
        check_constrained(&net, &Given::none(), &bounded, !(seed << 30));
    }
}
