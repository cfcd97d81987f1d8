//! Dominance against brute force, and on nets whose answers are known by construction.

use std::time::Duration;

use cpnet_core::{
    Budget, CpNet, Cpt, Exhausted, Flip, Fraction, Order, Outcome, Pair, Parents, Step, Value, Var,
    Variables, rng,
};
use cpnet_dominance::{
    Answer, Obstacle, Reason, Relation, Solver, TooManyOutcomes, Verdict, share, shares,
};
use cpnet_generate::{Generator, QueryKind, Shape, Spec, query, random_pair};
use proptest::prelude::*;
use testkit::{Family, bits};

fn families() -> impl Strategy<Value = CpNet> {
    prop_oneof![
        Family::BINARY.nets(),
        Family::ACYCLIC.nets(),
        Family::ANY.nets(),
        Family {
            cyclic: true,
            ..Family::BINARY
        }
        .nets()
    ]
}

fn generate(variables: usize, max_parents: usize, values: usize, shape: Shape, seed: u64) -> CpNet {
    let generator = Generator::new(Spec {
        variables,
        max_parents,
        values,
        shape,
    });
    generator.unwrap().net(&mut rng(seed, 0)).unwrap()
}

/// The net in which variable `x` has the parents `parents(x)` and the rows `order(x, row)`.
fn build(
    sizes: &[usize],
    parents: impl Fn(usize) -> Vec<usize>,
    order: impl Fn(usize, usize) -> Order,
) -> CpNet {
    let variables = Variables::numbered(sizes.iter().copied()).unwrap();
    let table = |var: Var| {
        let parents = Parents::new(
            &variables,
            var,
            parents(var.index()).into_iter().map(Var::new),
        );
        Cpt::from_fn(parents.unwrap(), |row| order(var.index(), row.index()))
    };
    CpNet::new(variables.clone(), variables.vars().map(table).collect()).unwrap()
}

/// A binary chain in which the root prefers 1 and each other variable its parent's value.
fn chain(length: usize) -> CpNet {
    build(
        &vec![2; length],
        |x| Vec::from_iter(x.checked_sub(1)),
        |x, row| Order::binary(Value::new(if x == 0 { 1 } else { row })),
    )
}

/// No flip can go, nor any two of one variable.
fn assert_tight(net: &CpNet, better: &Outcome, worse: &Outcome, steps: &[Step]) {
    let flips = Vec::from_iter(steps.iter().map(|step| step.flip));
    for last in 0..flips.len() {
        for first in (0..=last).filter(|&first| flips[first].var == flips[last].var) {
            let kept = (0..flips.len()).filter(|&at| at != first && at != last);
            let fewer: Vec<Flip> = kept.map(|at| flips[at]).collect();
            assert!(
                net.check_flips(better, worse, &fewer).is_err(),
                "{flips:?} can do without {first} and {last}"
            );
        }
    }
}

/// What a reason says about the ends of flip sequences is true.
fn assert_truthful(net: &CpNet, better: &Outcome, worse: &Outcome, reason: &Reason) {
    let vars = match reason {
        Reason::Equal => return assert_eq!(better, worse),
        Reason::Stuck { var, from, to, .. } => {
            assert_eq!((*from, *to), (worse[*var], better[*var]));
            vec![*var]
        }
        Reason::Conflict(vars) => vars.clone(),
        other => panic!("{other:?} has no check"),
    };
    let vars = net.graph().with_ancestors(vars);
    for end in testkit::reachable(net, worse).iter().chain([worse]) {
        assert!(
            vars.iter().any(|&var| end[var] != better[var]),
            "{reason:?}"
        );
    }
}

proptest! {
    #![proptest_config(testkit::config(400))]

    #[test]
    fn answers_agree_with_brute_force(net in families(), seed: u64) {
        let solver = Solver::new(&net);
        let worse = cpnet_core::random_outcome(net.variables(), &mut rng(seed, 0));
        let reachable = testkit::reachable(&net, &worse);
        for (index, better) in net.variables().outcomes().enumerate() {
            let answer = solver.answer(&better, &worse).unwrap();
            let dominates = better != worse && reachable.contains(&better);
            prop_assert_eq!(answer.verdict(), if dominates { Verdict::Yes } else { Verdict::No });
            prop_assert_eq!(answer.verdict(), solver.verdict(&better, &worse).unwrap());
            match answer {
                Answer::Yes(flips) => assert_tight(&net, &better, &worse, &flips),
                Answer::No(reason) if index % 8 == 0 => assert_truthful(&net, &better, &worse, &reason),
                _ => {}
            }
        }
    }

    #[test]
    fn the_relation_agrees_with_brute_force(net in families()) {
        let relation = Relation::new(&net).unwrap();
        let outcomes: Vec<Outcome> = net.variables().outcomes().collect();
        for (index, worse) in outcomes.iter().enumerate().step_by(5) {
            let mut reachable = testkit::reachable(&net, worse);
            reachable.remove(worse);
            prop_assert_eq!(relation.index(worse), Some(index));
            prop_assert_eq!(relation.above()[index].count_ones(..), reachable.len());
            prop_assert!(reachable.iter().all(|better| relation.dominates(better, worse)));
        }
    }

    #[test]
    fn shares_add_up_the_agents_that_agree(profile in Family::ANY.profiles(6), seed: u64) {
        let pairs: Vec<Pair> = (0..3).map(|trial| random_pair(profile.variables(), &mut rng(seed, trial)).unwrap()).collect();
        for (Pair { better, worse }, found) in pairs.iter().zip(shares(&profile, &pairs, Budget::UNLIMITED)) {
            let agreeing = profile.agents().filter(|&agent| testkit::dominates(&profile.net(agent), better, worse));
            let weight: Fraction = agreeing.map(|agent| profile.weight(agent)).sum();
            let found = found.unwrap();
            prop_assert_eq!(&found.yes * profile.total_weight(), weight);
            prop_assert!(found.unknown.is_zero());
            prop_assert_eq!(found, share(&profile, better, worse, Budget::UNLIMITED).unwrap());
        }
    }
}

/// These sizes are past brute force but within the relation, and they reach the last stage.
#[test]
fn batches_agree_with_the_relation() {
    let mut conflicts = 0;
    for seed in 0..40 {
        let (variables, values) = if seed % 2 == 0 { (12, 2) } else { (7, 3) };
        let net = generate(variables, 2, values, Shape::Window(3), seed);
        let kinds = [QueryKind::Random, QueryKind::Near].into_iter().cycle();
        let pairs: Vec<Pair> = kinds
            .zip(0..200)
            .map(|(kind, trial)| query(&net, kind, &mut rng(seed, trial)).unwrap())
            .collect();
        let (solver, relation) = (Solver::new(&net), Relation::new(&net).unwrap());
        let answers: Vec<Answer> = solver.answers(&pairs).map(Result::unwrap).collect();
        assert!(
            solver
                .verdicts(&pairs)
                .map(Result::unwrap)
                .eq(answers.iter().map(Answer::verdict))
        );
        for (Pair { better, worse }, answer) in pairs.iter().zip(&answers) {
            let expected = if relation.dominates(better, worse) {
                Verdict::Yes
            } else {
                Verdict::No
            };
            assert_eq!(answer.verdict(), expected);
            assert_eq!(answer, &solver.answer(better, worse).unwrap());
            match answer {
                Answer::No(reason @ Reason::Conflict(_)) if conflicts < 30 => {
                    assert_truthful(&net, better, worse, reason);
                    conflicts += 1;
                }
                Answer::Yes(flips) => assert_tight(&net, better, worse, flips),
                _ => {}
            }
        }
    }
    assert_eq!(conflicts, 30);
}

#[test]
fn planted_queries_are_confirmed_on_large_nets() {
    for (seed, (variables, values)) in (0..).zip([(300, 2), (100, 4), (20, 43), (4, 300)]) {
        for shape in [Shape::Exact, Shape::Window(4)] {
            let net = generate(
                variables,
                if values < 40 { 3 } else { 1 },
                values,
                shape,
                seed,
            );
            let solver = Solver::new(&net).with_budget(Budget::UNLIMITED);
            for trial in 0..5 {
                let Pair { better, worse } =
                    query(&net, QueryKind::Planted, &mut rng(seed, trial)).unwrap();
                assert_eq!(
                    solver.answer(&better, &worse).unwrap().verdict(),
                    Verdict::Yes
                );
            }
        }
    }
}

#[test]
fn long_chains_work_in_both_directions() {
    const LENGTH: usize = 100_000;
    let net = chain(LENGTH);
    let solver = Solver::new(&net).with_budget(Budget::steps(1 << 32));
    let pattern =
        |even, odd| Outcome::from_indices((0..LENGTH).map(|x| if x % 2 == 0 { even } else { odd }));
    // Each variable flips after its parent in the first query, and before it in the second.
    for (better, worse) in [
        (pattern(1, 1), pattern(0, 0)),
        (pattern(1, 0), pattern(0, 1)),
    ] {
        assert!(
            matches!(solver.answer(&better, &worse), Ok(Answer::Yes(flips)) if flips.len() == LENGTH)
        );
    }
}

#[test]
fn a_query_that_needs_quadratically_many_flips_is_confirmed() {
    const HALF: usize = 150;
    let net = chain(2 * HALF);
    // The changes of value along the chain can only travel down it.
    let worse = Outcome::from_indices((0..2 * HALF).map(|x| if x < HALF { x % 2 } else { 1 }));
    let better = Outcome::from_indices((0..2 * HALF).map(|x| if x < HALF { 1 } else { x % 2 }));
    let answer = Solver::new(&net)
        .with_budget(Budget::steps(1 << 30))
        .answer(&better, &worse);
    assert!(matches!(answer, Ok(Answer::Yes(flips)) if flips.len() > HALF * HALF / 2));
}

fn reason(net: &CpNet, better: &str, worse: &str) -> (Reason, String) {
    let Ok(Answer::No(reason)) = Solver::new(net).answer(&bits(better), &bits(worse)) else {
        panic!("{better} should not dominate {worse}");
    };
    (reason.clone(), reason.describe(net.variables()))
}

#[test]
fn reasons_name_the_obstacle() {
    assert_eq!(
        reason(&chain(2), "01", "01").1,
        "the two outcomes are the same"
    );
    assert!(matches!(
        reason(&chain(2), "00", "10").0,
        Reason::Stuck {
            obstacle: Obstacle::Table,
            ..
        }
    ));
    assert_eq!(
        reason(&chain(2), "10", "11").1,
        "`x1` cannot improve from `1` to `0`, because on the way `x0` can only be `1`"
    );
    // The child needs its parent's second value first.
    let step = |values: [usize; 2]| Order::chain(&values.map(Value::new)).unwrap();
    let net = build(
        &[2, 3],
        |x| Vec::from_iter(0..x),
        |x, row| step(if x == 1 && row == 0 { [2, 1] } else { [1, 0] }),
    );
    assert_eq!(
        reason(&net, "12", "00").1,
        "`x1` cannot improve from `0` to `2`, because `x0` cannot change in the order that this needs"
    );
    // One child needs the first root to flip first, and the other child the second.
    let net = build(
        &[2; 4],
        |x| if x < 2 { vec![] } else { vec![0, 1] },
        |x, row| Order::binary(Value::new(usize::from(x < 2 || row == x - 1))),
    );
    let (conflict, words) = reason(&net, "1111", "0000");
    assert_eq!(conflict, Reason::Conflict(vec![Var::new(2), Var::new(3)]));
    assert!(words.starts_with("no order of flips brings `x2` and `x3`,"));
}

#[test]
fn a_spent_budget_gives_unknown() {
    let net = chain(10_000);
    let (better, worse) = (Outcome::from_indices([1; 10_000]), Outcome::first(10_000));
    for (budget, cause) in [
        (Budget::steps(100), Exhausted::Steps),
        (Budget::time(Duration::ZERO), Exhausted::Time),
    ] {
        let solver = Solver::new(&net).with_budget(budget);
        assert_eq!(solver.answer(&better, &worse), Ok(Answer::Unknown(cause)));
        let profile = cpnet_core::Profile::from_nets([net.clone()]).unwrap();
        let found = share(&profile, &better, &worse, budget).unwrap();
        assert_eq!((found.yes, found.unknown), (Fraction::ZERO, Fraction::ONE));
    }
}

#[test]
fn input_that_does_not_fit_is_refused() {
    let net = chain(2);
    let profile = cpnet_core::Profile::from_nets([net.clone()]).unwrap();
    for misfit in ["1", "111", "12"] {
        assert!(
            Solver::new(&net)
                .answer(&bits(misfit), &bits("00"))
                .is_err()
        );
        assert!(
            Solver::new(&net)
                .verdict(&bits("11"), &bits(misfit))
                .is_err()
        );
        let pairs = [misfit, "11"].map(|better| Pair {
            better: bits(better),
            worse: bits("00"),
        });
        let found: Vec<_> = shares(&profile, &pairs, Budget::UNLIMITED)
            .map(|found| found.ok().map(|found| found.yes))
            .collect();
        assert_eq!(found, [None, Some(Fraction::ONE)]);
    }
    assert_eq!(Relation::new(&chain(17)), Err(TooManyOutcomes));
}
