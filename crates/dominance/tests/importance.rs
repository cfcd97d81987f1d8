//! Relative importance, in all that the crate does, against brute force.

#[path = "../benches/dominance/importance.rs"]
mod families;

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use cpnet_core::{
    Budget, Condition, CpNet, Cpt, Fraction, Given, Order, Outcome, Outweighs, Pair, Statement,
    Value, Var, Variables, random_outcome, rng,
};
use cpnet_dominance::{
    Answer, Consistency, OutcomeError, Reason, Relation, Solver, Verdict, inconsistent_agent, share,
};
use cpnet_generate::{Generator, Shape, Spec, random_pair};
use families::Arcs;
use proptest::prelude::*;
use testkit::{Family, bits};

fn nets() -> impl Strategy<Value = CpNet> {
    let cyclic = Family {
        cyclic: true,
        ..Family::BINARY
    };
    let stated = Family {
        stated: true,
        values: 3,
        ..Family::ANY
    };
    let small = |family| Family {
        values: 3,
        ..family
    };
    prop_oneof![
        Family::BINARY.with_importance().nets(),
        small(Family::ACYCLIC).with_importance().nets(),
        small(Family::ANY).with_importance().nets(),
        cyclic.with_importance().nets(),
        stated.with_importance().nets(),
    ]
}

fn generate(arcs: Arcs, variables: usize, values: usize, seed: u64) -> CpNet {
    let spec = Spec {
        variables,
        max_parents: 2,
        values,
        shape: Shape::Exact,
    };
    let rng = &mut rng(seed, 0);
    arcs.add_to(&Generator::new(spec).unwrap().net(rng).unwrap(), rng)
}

/// The fewest steps to each outcome that can be reached.
fn distances(net: &CpNet, worse: &Outcome) -> BTreeMap<Outcome, usize> {
    let (mut distances, mut layer) = (BTreeMap::new(), BTreeSet::from([worse.clone()]));
    for distance in 0..net.variables().outcomes().count() {
        distances.extend(layer.iter().map(|at| (at.clone(), distance)));
        layer = layer
            .iter()
            .flat_map(|at| testkit::improvements(net, at))
            .collect();
        layer.retain(|at| !distances.contains_key(at));
    }
    distances
}

proptest! {
    #![proptest_config(testkit::config(500))]

    #[test]
    fn answers_and_their_evidence_agree_with_brute_force(net in nets(), seed: u64) {
        let (solver, graph) = (Solver::new(&net), net.importance_graph());
        let worse = random_outcome(net.variables(), &mut rng(seed, 0));
        let distances = distances(&net, &worse);
        for better in net.variables().outcomes().filter(|better| *better != worse) {
            let found = solver.shortest(&better, &worse).unwrap();
            prop_assert!(found.proven);
            prop_assert_eq!(solver.answer(&better, &worse).unwrap().verdict(), found.answer.verdict());
            let vars = match found.answer {
                Answer::Yes(steps) => {
                    prop_assert_eq!(net.check_steps(&better, &worse, &steps), Ok(()));
                    prop_assert_eq!(Some(&steps.len()), distances.get(&better));
                    continue;
                }
                Answer::No(Reason::Stuck { var, .. }) => vec![var],
                Answer::No(Reason::Conflict(vars)) => vars,
                other => panic!("{other:?}"),
            };
            let vars = graph.with_ancestors(vars);
            prop_assert!(distances.keys().all(|end| vars.iter().any(|&var| end[var] != better[var])));
        }
    }

    #[test]
    fn the_relation_agrees_with_brute_force(net in nets()) {
        let relation = Relation::new(&net).unwrap();
        for (index, worse) in net.variables().outcomes().enumerate().step_by(5) {
            let mut reachable = testkit::reachable(&net, &worse);
            reachable.remove(&worse);
            prop_assert_eq!(relation.above()[index].count_ones(..), reachable.len());
            prop_assert!(reachable.iter().all(|better| relation.dominates(better, &worse)));
        }
    }

    #[test]
    fn consistency_agrees_with_brute_force(net in nets()) {
        match Solver::new(&net).consistency() {
            Consistency::Inconsistent(cycle) => {
                prop_assert_eq!(net.check_steps(&cycle.outcome, &cycle.outcome, &cycle.flips), Ok(()));
                prop_assert_eq!(cycle.outcomes().last(), Some(cycle.outcome.clone()));
            }
            found => prop_assert!(found == Consistency::Consistent && testkit::is_consistent(&net)),
        }
    }

    #[test]
    fn undominated_and_ranked_outcomes_agree_with_brute_force(net in nets(), seed: u64) {
        let (solver, fixed) = (Solver::new(&net), random_outcome(net.variables(), &mut rng(seed, 0)));
        let given: Given = fixed.iter().filter(|(var, _)| seed >> (2 * var.index()) & 3 == 0).collect();
        let agrees = |outcome: &Outcome| given.iter().all(|(var, value)| outcome[var] == value);
        let improvements = |at: &Outcome| testkit::improvements(&net, at).into_iter().filter(agrees);
        let outcomes = Vec::from_iter(net.variables().outcomes().filter(agrees));

        let undominated = Vec::from_iter(solver.undominated(&given).map(Result::unwrap));
        let expected = outcomes.iter().filter(|at| improvements(at).next().is_none());
        prop_assert!(expected.eq(BTreeSet::from_iter(&undominated)));
        let optimum = solver.optimum(&given).unwrap().map(|optimum| optimum.outcome);
        prop_assert_eq!(optimum.as_ref(), undominated.first());

        let (ranked, mut done) = (Vec::from_iter(solver.ranked(&given)), BTreeSet::new());
        prop_assert_eq!(ranked[0].as_ref().ok(), optimum.as_ref());
        for outcome in ranked.iter().flatten() {
            prop_assert!(improvements(outcome).all(|better| done.contains(&better)));
            prop_assert!(agrees(outcome) && done.insert(outcome.clone()));
        }
        let mut left = outcomes.iter().filter(|at| !done.contains(at)).peekable();
        prop_assert_eq!(left.peek().is_some(), ranked.last() == Some(&Err(OutcomeError::Inconsistent)));
        prop_assert!(left.all(|at| improvements(at).any(|better| !done.contains(&better))));
    }

    #[test]
    fn profiles_use_each_agents_importance(
        profile in Family { values: 2, ..Family::ACYCLIC }.with_importance().profiles(4),
        cyclic in Family { values: 2, parents: 1, ..Family::ANY }.with_importance().profiles(3),
        seed: u64,
    ) {
        let Pair { better, worse } = random_pair(profile.variables(), &mut rng(seed, 0)).unwrap();
        let agreeing = profile.agents().filter(|&agent| testkit::dominates(&profile.net(agent), &better, &worse));
        let weight: Fraction = agreeing.map(|agent| profile.weight(agent)).sum();
        let found = share(&profile, &better, &worse, Budget::UNLIMITED).unwrap();
        prop_assert_eq!(&found.yes * profile.total_weight(), weight);
        let first = cyclic.agents().find(|&agent| !testkit::is_consistent(&cyclic.net(agent)));
        prop_assert_eq!(inconsistent_agent(&cyclic, Budget::UNLIMITED).map(|found| found.0), first);
    }
}

/// These sizes are past brute force but within the relation, and they reach the later stages.
#[test]
fn batches_agree_with_the_relation() {
    for (seed, &arcs) in (0..24).zip(Arcs::value_variants().iter().cycle()) {
        let net = if seed < 16 {
            generate(arcs, 13, 2, seed)
        } else {
            generate(arcs, 8, 3, seed)
        };
        let pairs =
            Vec::from_iter(
                (0..200).map(|trial| match (trial % 2, &mut rng(seed, trial)) {
                    (0, rng) => families::near(&net, rng),
                    (_, rng) => random_pair(net.variables(), rng).unwrap(),
                }),
            );
        let (solver, relation) = (Solver::new(&net), Relation::new(&net).unwrap());
        for (Pair { better, worse }, answer) in pairs.iter().zip(solver.answers(&pairs)) {
            let expected = if relation.dominates(better, worse) {
                Verdict::Yes
            } else {
                Verdict::No
            };
            assert_eq!(answer.unwrap().verdict(), expected);
        }
    }
}

#[test]
fn planted_queries_are_confirmed_on_large_consistent_nets() {
    for (seed, &arcs) in (0..8).zip(Arcs::value_variants().iter().cycle()) {
        let net = generate(arcs, 200, 2 + seed as usize / 4, seed);
        let solver = Solver::new(&net).with_budget(Budget::steps(1 << 28));
        assert_eq!(solver.consistency(), Consistency::Consistent);
        for trial in 0..3 {
            let Pair { better, worse } = families::planted(&net, &mut rng(seed, trial));
            assert_eq!(
                solver.answer(&better, &worse).unwrap().verdict(),
                Verdict::Yes
            );
        }
    }
}

#[test]
fn a_lexicographic_query_takes_one_step_for_each_variable() {
    let net = generate(Arcs::Lexicographic, 300, 3, 0);
    let solver = Solver::new(&net).with_budget(Budget::steps(300));
    for trial in 0..20 {
        let Pair { better, mut worse } = random_pair(net.variables(), &mut rng(0, trial)).unwrap();
        (better.iter().take(10 * trial as usize)).for_each(|(var, value)| worse[var] = value);
        let first = better.differences(&worse).next().unwrap();
        let dominates = net
            .table(first)
            .at(&worse)
            .prefers(better[first], worse[first]);
        match solver.answer(&better, &worse).unwrap() {
            Answer::Yes(steps) => assert!(dominates && steps.len() == 1),
            Answer::No(Reason::Stuck { var, .. }) => assert!(!dominates && var == first),
            other => panic!("{other:?}"),
        }
    }
}

/// Every variable prefers 1. The first outweighs all others, and says in which direction they
/// outweigh each other.
fn two_rankings(count: usize) -> CpNet {
    let variables = Variables::numbered(vec![2; count]).unwrap();
    let tables = vec![Cpt::unconditional(Order::binary(Value::new(1))); count];
    let say = |x, first: Option<usize>, less: std::ops::Range<usize>| {
        let when = first.map(|value| Condition::is(Var::new(0), Value::new(value)));
        let less = Outweighs::Variables(less.map(Var::new).collect());
        Statement::importance(Var::new(x), when, less)
    };
    let down = (1..count - 1).map(|x| say(x, Some(0), x + 1..count));
    let up = (2..count).map(|x| say(x, Some(1), 1..x));
    let statements = down.chain(up).chain([say(0, None, 1..count)]);
    CpNet::new(variables, tables)
        .unwrap()
        .with_statements(statements)
        .unwrap()
}

#[test]
fn rankings_that_a_condition_chooses_between_are_consistent_and_decided_at_once() {
    let net = two_rankings(60);
    let solver = Solver::new(&net).with_budget(Budget::steps(1 << 20));
    assert_eq!(solver.consistency(), Consistency::Consistent);
    let outcome = |first: &str, last: &str| bits(&format!("{first}{}{last}", "1".repeat(57)));
    for (first, expected) in [("0", Verdict::Yes), ("1", Verdict::No)] {
        let (better, worse) = (
            outcome(&format!("{first}1"), "0"),
            outcome(&format!("{first}0"), "1"),
        );
        assert_eq!(solver.verdict(&better, &worse).unwrap(), expected);
    }
    let top = Vec::from_iter(solver.ranked(&Given::none()).take(2).map(Result::unwrap));
    assert_eq!(top, [outcome("11", "1"), outcome("10", "1")]);
}

#[test]
fn a_reason_names_the_variables_that_outweigh() {
    let net = two_rankings(3);
    let Ok(Answer::No(reason)) = Solver::new(&net).answer(&bits("001"), &bits("010")) else {
        panic!("the second variable matters more than the third");
    };
    assert_eq!(
        reason.describe(net.variables()),
        "`x1` cannot improve from `1` to `0`, because no statements lead there, and `x0` and `x2` \
         make no improvement on the way that outweighs it"
    );
}
