//! Consistency, undominated outcomes and rankings against brute force.

use std::collections::BTreeSet;

use cpnet_core::{
    Budget, CpNet, Cpt, Exhausted, Given, Order, Outcome, Parents, Value, Var, Variables, rng,
};
use cpnet_dominance::{Consistency, OutcomeError, Solver, inconsistent_agent};
use proptest::prelude::*;
use rand::RngExt;
use testkit::Family;

/// Nets of every kind, each with given values for about a quarter of its variables.
fn nets_with_given() -> impl Strategy<Value = (CpNet, Given)> {
    let nets = prop_oneof![
        Family::ACYCLIC.nets(),
        Family::ANY.nets(),
        Family {
            cyclic: true,
            parents: 2,
            ..Family::BINARY
        }
        .nets()
    ];
    (nets, any::<u64>()).prop_map(|(net, seed)| {
        let mut rng = rng(seed, 0);
        let outcome = cpnet_core::random_outcome(net.variables(), &mut rng);
        let given = outcome.iter().filter(|_| rng.random_bool(0.25)).collect();
        (net, given)
    })
}

fn agrees(outcome: &Outcome, given: &Given) -> bool {
    given.iter().all(|(var, value)| outcome[var] == value)
}

fn improvements(net: &CpNet, outcome: &Outcome, given: &Given) -> Vec<Outcome> {
    let all = testkit::improvements(net, outcome).into_iter();
    all.filter(|better| agrees(better, given)).collect()
}

/// A binary ring in which each variable follows the one before, but the first may oppose the last.
fn ring(length: usize, opposed: bool) -> CpNet {
    let variables = Variables::numbered(vec![2; length]).unwrap();
    let table = |var: Var| {
        let parents = Parents::new(
            &variables,
            var,
            [Var::new((var.index() + length - 1) % length)],
        );
        Cpt::from_fn(parents.unwrap(), |row| {
            Order::binary(Value::new(
                row.index() ^ usize::from(opposed && var.index() == 0),
            ))
        })
    };
    CpNet::new(variables.clone(), variables.vars().map(table).collect()).unwrap()
}

proptest! {
    #![proptest_config(testkit::config(600))]

    #[test]
    fn consistency_agrees_with_brute_force((net, _) in nets_with_given()) {
        match Solver::new(&net).consistency() {
            Consistency::Consistent => prop_assert!(testkit::is_consistent(&net)),
            Consistency::Inconsistent(cycle) => prop_assert_eq!(net.check_steps(&cycle.outcome, &cycle.outcome, &cycle.flips), Ok(())),
            Consistency::Unknown(cause) => panic!("{cause}"),
        }
    }

    #[test]
    fn the_first_inconsistent_agent_is_found(profile in Family { values: 2, ..Family::ANY }.profiles(4)) {
        let expected = profile.agents().find(|&agent| !testkit::is_consistent(&profile.net(agent)));
        let found = inconsistent_agent(&profile, Budget::UNLIMITED);
        prop_assert!(found.iter().all(|(_, found)| matches!(found, Consistency::Inconsistent(_))));
        prop_assert_eq!(found.map(|(agent, _)| agent), expected);
    }

    #[test]
    fn undominated_outcomes_agree_with_brute_force((net, given) in nets_with_given()) {
        let solver = Solver::new(&net);
        let mut found: Vec<Outcome> = solver.undominated(&given).map(Result::unwrap).collect();
        let optimum = solver.optimum(&given).unwrap();
        prop_assert_eq!(optimum.as_ref().map(|optimum| &optimum.outcome), found.first());
        if net.graph().is_acyclic() {
            prop_assert_eq!(optimum, net.optimum(&given).ok());
        }
        found.sort();
        let expected = net.variables().outcomes().filter(|outcome| agrees(outcome, &given) && improvements(&net, outcome, &given).is_empty());
        prop_assert_eq!(found, expected.collect::<Vec<_>>());
    }

    #[test]
    fn a_ranking_puts_every_improvement_first((net, given) in nets_with_given()) {
        let solver = Solver::new(&net);
        let ranked: Vec<_> = solver.ranked(&given).collect();
        let optimum = solver.optimum(&given).unwrap().map(|optimum| optimum.outcome);
        prop_assert_eq!(ranked[0].clone().ok(), optimum);
        let mut seen = BTreeSet::new();
        let is_ready = |outcome: &Outcome, seen: &BTreeSet<Outcome>| improvements(&net, outcome, &given).iter().all(|better| seen.contains(better));
        for outcome in ranked.iter().flatten() {
            prop_assert!(agrees(outcome, &given) && is_ready(outcome, &seen));
            prop_assert!(seen.insert(outcome.clone()));
        }
        let left: Vec<Outcome> = net.variables().outcomes().filter(|outcome| agrees(outcome, &given) && !seen.contains(outcome)).collect();
        prop_assert!(left.iter().all(|outcome| !is_ready(outcome, &seen)));
        prop_assert_eq!(ranked.last() == Some(&Err(OutcomeError::Inconsistent)), !left.is_empty());
    }
}

#[test]
fn a_value_that_nobody_mentions_is_undominated_but_not_the_optimum() {
    let net = CpNet::builder()
        .variable("venue", ["hills", "coast", "city"])
        .variable("travel", ["car", "train"])
        .prefer_when("venue", [("travel", "car")], ["coast", "city"])
        .prefer_when("travel", [("venue", "coast")], ["car", "train"])
        .build()
        .unwrap();
    let (solver, given) = (
        Solver::new(&net),
        net.variables().given([("travel", "car")]).unwrap(),
    );
    let venue = |outcome: Outcome| {
        net.variables()
            .value_name(Var::new(0), outcome[Var::new(0)])
    };
    assert_eq!(
        solver
            .undominated(&given)
            .flatten()
            .map(venue)
            .collect::<Vec<_>>(),
        ["coast", "hills"]
    );
    assert!(!solver.optimum(&given).unwrap().unwrap().is_tied());
}

#[test]
fn large_rings_are_decided() {
    let (agreeing, opposed) = (ring(2_000, false), ring(2_000, true));
    assert_eq!(
        Solver::new(&agreeing)
            .undominated(&Given::none())
            .flatten()
            .count(),
        2
    );
    assert_eq!(Solver::new(&opposed).optimum(&Given::none()), Ok(None));
    assert!(matches!(
        Solver::new(&opposed).consistency(),
        Consistency::Inconsistent(_)
    ));
}

/// A binary net whose variables have up to three parents anywhere, with this share of its rows missing.
fn tangle(count: usize, missing: f64) -> CpNet {
    let (variables, mut rng) = (Variables::numbered(vec![2; count]).unwrap(), rng(0, 0));
    let table = |var: Var| {
        let parents =
            [(); 3].map(|()| Var::new((var.index() + rng.random_range(1..count)) % count));
        Cpt::from_fn(
            Parents::new(&variables, var, parents).unwrap(),
            |_| match rng.random_bool(missing) {
                true => Order::EMPTY,
                false => Order::binary(Value::new(rng.random_range(0..2))),
            },
        )
    };
    CpNet::new(variables.clone(), variables.vars().map(table).collect()).unwrap()
}

#[test]
fn a_short_cycle_is_found_in_a_large_component() {
    for net in [tangle(10_000, 0.0), tangle(10_000, 0.5)] {
        let solver = Solver::new(&net).with_budget(Budget::steps(1 << 24));
        assert!(matches!(solver.consistency(), Consistency::Inconsistent(_)));
    }
}

#[test]
fn a_spent_budget_ends_the_stream() {
    let net = ring(100, false);
    for (budget, cause) in [
        (Budget::steps(10), Exhausted::Steps),
        (
            Budget {
                memory: 100,
                ..Budget::UNLIMITED
            },
            Exhausted::Memory,
        ),
    ] {
        let (solver, given) = (Solver::new(&net).with_budget(budget), Given::none());
        assert_eq!(solver.consistency(), Consistency::Unknown(cause));
        assert_eq!(
            Vec::from_iter(solver.undominated(&given)),
            [Err(cause.into())]
        );
        assert_eq!(Vec::from_iter(solver.ranked(&given)), [Err(cause.into())]);
    }
}

#[test]
fn given_values_that_do_not_fit_are_an_error() {
    let acyclic = CpNet::builder().variable("a", ["x", "y"]).build().unwrap();
    for net in [acyclic, ring(2, false)] {
        for (var, value) in [(0, 2), (5, 0)] {
            let given = Given::from_iter([(Var::new(var), Value::new(value))]);
            let solver = Solver::new(&net);
            let error = OutcomeError::Model(net.variables().check_given(&given).unwrap_err());
            assert_eq!(solver.optimum(&given), Err(error.clone()));
            assert_eq!(
                Vec::from_iter(solver.undominated(&given)),
                [Err(error.clone())]
            );
            assert_eq!(Vec::from_iter(solver.ranked(&given)), [Err(error)]);
        }
    }
}
