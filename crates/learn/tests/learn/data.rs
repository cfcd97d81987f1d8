//! Learning from pairs and choices that were made by known preferences.

use cpnet_core::{
    Budget, CpNet, Order, Outcome, Pair, Profile, Row, Value, Var, Variables, random_outcome, rng,
};
use cpnet_dominance::Relation;
use cpnet_generate::{Generator, Shape, Spec, random_pair};
use cpnet_learn::{
    Error, Evaluation, Evidence, Measure, Observation, Training, agreement, cross_validate, learn,
    learn_agents,
};
use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;
use testkit::{Family, bits, config};

fn target(variables: usize, values: usize, trial: u64) -> CpNet {
    let spec = Spec {
        variables,
        max_parents: 2,
        values,
        shape: Shape::Edges(variables),
    };
    Generator::new(spec)
        .unwrap()
        .net(&mut rng(9, trial))
        .unwrap()
}

fn pair(better: &str, worse: &str) -> Pair {
    Pair {
        better: bits(better),
        worse: bits(worse),
    }
}

fn reversed(Pair { better, worse }: Pair) -> Pair {
    Pair {
        better: worse,
        worse: better,
    }
}

fn swaps(net: &CpNet) -> Vec<Pair> {
    let from = |worse: Outcome| {
        let better = testkit::improvements(net, &worse).into_iter();
        better.map(move |better| Pair {
            better,
            worse: worse.clone(),
        })
    };
    net.variables().outcomes().flat_map(from).collect()
}

/// The share of the target's swaps that are learned from the data.
fn recovered(target: &CpNet, rows: &[impl Observation]) -> f64 {
    let net = learn(target.variables(), rows, 5).unwrap().net;
    agreement(&net, target, Measure::Swaps, &Evaluation::default())
        .unwrap()
        .agreement
}

/// Outcomes in which each variable takes the value of rank r with odds of 3^-r.
fn choices(net: &CpNet, count: usize) -> Vec<Outcome> {
    let (variables, mut rng) = (net.variables(), rng(2, 0));
    let choose = |_| {
        let mut outcome = Outcome::first(variables.len());
        for &var in net.graph().order().unwrap() {
            let ranking = net.table(var).at(&outcome).ranking(variables.size(var));
            outcome[var] = ranking
                .into_iter()
                .cycle()
                .find(|_| rng.random_bool(2.0 / 3.0))
                .unwrap();
        }
        outcome
    };
    (0..count).map(choose).collect()
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn every_swap_seen_often_gives_the_net_back(net in Family { incomplete: false, ..Family::ACYCLIC }.nets()) {
        let pairs = std::iter::repeat_n(swaps(&net), 25).concat();
        prop_assert_eq!(recovered(&net, &pairs), 1.0);
    }

    #[test]
    fn any_rows_give_acyclic_nets_that_share_an_order(
        sizes in prop::collection::vec(1..5usize, 0..6), rows in 0..40usize, max_parents in 0..4usize, seed: u64,
    ) {
        let (variables, mut rng) = (Variables::numbered(sizes).unwrap(), rng(seed, 0));
        let mut draw = || (0..2 * rows).map(|_| random_outcome(&variables, &mut rng)).collect_vec();
        let choices = [draw(), draw()];
        let pairs = choices.clone().map(|all| all.into_iter().tuples().map(|(better, worse)| Pair { better, worse }).collect_vec());
        for learned in [learn_agents(&variables, &pairs, max_parents), learn_agents(&variables, &choices, max_parents)] {
            let nets = learned.unwrap().into_iter().map(|learned| learned.net).collect_vec();
            prop_assert!(nets.iter().all(|net| net.graph().max_parents() <= max_parents));
            prop_assert!(Profile::from_nets(nets).unwrap().shared_order().is_ok());
        }
    }
}

#[test]
fn a_few_consistent_swaps_are_all_honoured() {
    // Every table of a variable with two parents, from each swap seen once.
    for rows in 0..16 {
        let mut net = CpNet::builder()
            .variable("a", ["0", "1"])
            .variable("b", ["0", "1"])
            .variable("c", ["0", "1"]);
        net = net.prefer("a", ["0"]).prefer("b", ["1"]);
        for (row, (a, b)) in ["0", "1"]
            .into_iter()
            .cartesian_product(["0", "1"])
            .enumerate()
        {
            net = net.prefer_when("c", [("a", a), ("b", b)], [["0", "1"][rows >> row & 1]]);
        }
        let net = net.build().unwrap();
        assert_eq!(recovered(&net, &swaps(&net)), 1.0, "{rows}");
    }
}

#[test]
fn wrong_swaps_are_outvoted() {
    for (trial, values) in [(0, 2), (1, 3)] {
        let (net, mut rng) = (target(6, values, trial), rng(1, trial));
        let all = swaps(&net);
        let draw = |_| {
            let pair = all[rng.random_range(0..all.len())].clone();
            if rng.random_bool(0.1) {
                reversed(pair)
            } else {
                pair
            }
        };
        let pairs = (0..4000).map(draw).collect_vec();
        assert_eq!(recovered(&net, &pairs), 1.0);
    }
}

#[test]
fn entailed_pairs_teach_without_any_swap() {
    let (net, mut rng) = (target(8, 2, 2), rng(1, 0));
    let relation = Relation::new(&net).unwrap();
    let pairs = std::iter::repeat_with(|| random_pair(net.variables(), &mut rng).unwrap())
        .filter(|pair| pair.better.differences(&pair.worse).count() > 1)
        .filter(|pair| relation.dominates(&pair.better, &pair.worse));
    assert!(net.graph().edge_count() > 0);
    assert_eq!(recovered(&net, &pairs.take(2000).collect_vec()), 1.0);
}

#[test]
fn a_variable_is_not_credited_with_what_comes_along_with_it() {
    // Quality (x0) counts most, and mostly comes with a high price (x1), which is disliked. The
    // liking for x3 follows x2, and the rest add a little each.
    let utility = |o: &Outcome| {
        let x = o
            .values()
            .iter()
            .map(|value| value.index() as f64)
            .collect_vec();
        5.0 * x[0] - 1.1 * x[1]
            + 2.3 * x[2]
            + 1.4 * f64::from(x[2] == x[3])
            + 0.8 * x[4]
            + 0.9 * x[5]
    };
    let (variables, mut rng) = (Variables::numbered([2; 6]).unwrap(), rng(4, 0));
    let product = || {
        let outcome = random_outcome(&variables, &mut rng);
        if rng.random_bool(0.7) {
            outcome.with(Var::new(1), outcome[Var::new(0)])
        } else {
            outcome
        }
    };
    let pairs = std::iter::repeat_with(product)
        .tuples()
        .map(|(better, worse)| Pair { better, worse });
    let ordered = pairs.map(|pair| {
        if utility(&pair.better) > utility(&pair.worse) {
            pair
        } else {
            reversed(pair)
        }
    });
    let net = learn(
        &variables,
        &ordered.take(600).collect_vec(),
        Training::default().with_importance(false),
    )
    .unwrap()
    .net;
    assert!(
        swaps(&net)
            .iter()
            .all(|swap| utility(&swap.better) > utility(&swap.worse)),
        "{net:?}"
    );
    assert!(net.is_complete());
}

#[test]
fn rows_are_accounted_for() {
    let pairs = [
        pair("00", "10"),
        pair("00", "10"),
        pair("10", "00"),
        pair("01", "01"),
    ];
    let learned = learn(&Variables::numbered([2, 2]).unwrap(), &pairs, 5).unwrap();
    assert_eq!(
        [
            learned.rows_used,
            learned.rows_unused,
            learned.rows_repeated
        ],
        [3, 1, 1]
    );
    let Evidence {
        agreeing,
        opposing,
        indirect,
        ..
    } = learned.support[0].rows()[0];
    assert_eq!([agreeing, opposing, indirect], [2, 1, 0]);
    assert_eq!(
        learned.net.table(Var::new(0)).rows(),
        [Order::binary(Value::new(0))]
    );
    assert_eq!(learned.net.table(Var::new(1)).rows(), [Order::EMPTY]);
}

#[test]
fn choices_give_back_the_orders_of_wide_variables() {
    let net = target(6, 3, 3);
    assert_eq!(recovered(&net, &choices(&net, 30_000)), 1.0);
}

#[test]
fn a_row_that_no_choice_falls_in_holds_no_preference() {
    let variables = Variables::numbered([3, 2]).unwrap();
    let choices = [
        vec![bits("00"); 30],
        vec![bits("01"); 4],
        vec![bits("11"); 20],
        vec![bits("10"); 3],
    ]
    .concat();
    let net = learn(&variables, &choices, 5).unwrap().net;
    let child = variables
        .vars()
        .find(|&var| !net.table(var).parents().is_empty())
        .unwrap();
    assert_eq!(child, Var::new(1));
    assert!(net.table(child)[Row::new(2)].is_empty());
}

#[test]
fn agents_who_disagree_on_an_edge_follow_the_stronger_evidence() {
    let variables = Variables::numbered([2, 2]).unwrap();
    let follows_x0 = [
        pair("00", "10"),
        pair("01", "11"),
        pair("00", "01"),
        pair("11", "10"),
    ];
    let follows_x1 = [
        pair("00", "01"),
        pair("10", "11"),
        pair("00", "10"),
        pair("11", "01"),
    ];
    let learned = learn_agents(&variables, &[&follows_x1, &follows_x0, &follows_x0], 5).unwrap();
    let edges = learned.iter().map(|agent| {
        agent
            .net
            .tables()
            .iter()
            .map(|table| table.parents().len())
            .collect_vec()
    });
    assert_eq!(edges.collect_vec(), [[0, 0], [0, 1], [0, 1]]);
}

#[test]
fn validation_keeps_repeats_together() {
    // Each pair has a variable to itself, so only a leak could predict it.
    let variables = Variables::numbered([2; 4]).unwrap();
    let distinct = ["1000", "0100", "0010", "0001"].map(|better| pair(better, "0000"));
    let mut pairs = std::iter::repeat_n(distinct.to_vec(), 10).concat();
    pairs.extend(distinct.map(reversed));
    let validate = |folds| cross_validate(&variables, &pairs, 5, folds, 0, Budget::UNLIMITED);
    assert_eq!(validate(4).unwrap().learned.indecision, 1.0);
    assert_eq!(
        validate(5),
        Err(Error::Folds {
            folds: 5,
            distinct: 4
        })
    );

    let net = target(6, 2, 0);
    let found = cross_validate(net.variables(), &swaps(&net), 5, 5, 0, Budget::UNLIMITED).unwrap();
    assert!(
        found.learned.agreement > 0.98 && found.baseline.agreement < 0.9,
        "{found:?}"
    );
}

#[test]
fn rows_over_other_variables_are_refused() {
    let found = learn(&Variables::numbered([2, 2]).unwrap(), &[bits("02")], 5);
    assert!(matches!(
        found,
        Err(Error::Model(cpnet_core::Error::Mismatch(_)))
    ));
}
