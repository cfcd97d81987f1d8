//! Estimates from random induced nets.

use cpnet_core::{Budget, Outcome, rng};
use cpnet_dominance::Answer;
use cpnet_dominance::pcp::{Basis, Estimate, Inexact, Method, Query, Sampling, estimates};
use cpnet_generate::{QueryKind, Shape, query, random_pair};
use testkit::bits;

use crate::cases::CASES;
use crate::common::{binary, exactly, generator, holds, roughly, sampled};

#[test]
fn intervals_cover_the_truth_at_their_rate() {
    let (parents, rows, outcomes, [.., truth, _, _]) = CASES[7];
    let (net, [better, worse]) = (binary(parents, rows), outcomes.map(bits));
    let query = Query::new(&net, &better, &worse).unwrap();
    let samples: Vec<_> = (0..200)
        .map(|seed| sampled(query.sample(&roughly(0.03, seed))))
        .collect();
    assert!(
        samples
            .iter()
            .all(|sample| sample.precise && sample.interval.width() <= 0.06)
    );
    // 95% of 200 is 190, with a standard deviation near 3.
    assert!(
        samples
            .iter()
            .filter(|sample| holds(sample.interval, truth))
            .count()
            >= 184
    );
}

#[test]
fn a_tiny_probability_keeps_its_relative_accuracy() {
    let net = generator(Shape::Polytree, 150, 3)
        .pcp_net(&mut rng(0, 0))
        .unwrap();
    let pair = random_pair(net.variables(), &mut rng(0, 1)).unwrap();
    let query = Query::new(&net, &pair.better, &pair.worse).unwrap();
    let (truth, sample) = (
        exactly(query.exact(Budget::UNLIMITED)),
        sampled(query.sample(&Sampling::default())),
    );
    assert!(truth.value() < 1e-12 && (truth.ln() - sample.probability.ln()).abs() < 0.25);
    assert!(sample.interval.lower.share_of(sample.interval.upper) > 0.5);
}

#[test]
fn a_probability_that_no_random_net_shows_is_estimated_table_by_table() {
    let net = generator(Shape::Polytree, 500, 3)
        .pcp_net(&mut rng(0, 0))
        .unwrap();
    let pair = random_pair(net.variables(), &mut rng(0, 1)).unwrap();
    let query = Query::new(&net, &pair.better, &pair.worse).unwrap();
    let sampling = |budget| Sampling {
        budget,
        ..Sampling::default()
    };
    let truth = exactly(query.exact(Budget::UNLIMITED));
    let sample = sampled(query.sample(&sampling(Budget::UNLIMITED)));
    assert_eq!(sample.basis, Basis::Sequential);
    assert!((truth.ln() - sample.probability.ln()).abs() < 2f64.ln());

    // Without the budget for that, there is an interval but no estimate.
    let estimate = query.sample(&sampling(Budget::steps(5_000_000))).unwrap();
    assert_eq!(estimate.probability(), None);
    let sample = sampled(Ok(estimate));
    assert!(
        sample.basis == Basis::NoSuccess
            && sample.interval.lower <= truth
            && truth <= sample.interval.upper
    );
}

#[test]
fn a_batch_gives_what_each_query_gives_alone() {
    let net = generator(Shape::Exact, 30, 2)
        .pcp_net(&mut rng(0, 0))
        .unwrap();
    let likeliest = net.most_probable_net().unwrap();
    let pairs = Vec::from_iter(
        (1..8).map(|trial| query(&likeliest, QueryKind::Planted, &mut rng(0, trial)).unwrap()),
    );
    let sampling = Sampling {
        budget: Budget::steps(2_000_000),
        ..roughly(0.05, 0)
    };
    for method in [
        Method::Auto,
        Method::Exact,
        Method::Bounds,
        Method::PaperBounds,
        Method::Sample,
    ] {
        let alone = pairs
            .iter()
            .map(|pair| Query::new(&net, &pair.better, &pair.worse)?.estimate(method, &sampling));
        assert!(alone.eq(estimates(&net, &pairs, method, &sampling)));
    }
}

#[test]
fn an_exact_method_that_gives_only_bounds_says_why() {
    for (shape, is_tangled) in [(Shape::Exact, true), (Shape::Polytree, false)] {
        let net = generator(shape, 60, 3).pcp_net(&mut rng(0, 0)).unwrap();
        let pair = random_pair(net.variables(), &mut rng(0, 1)).unwrap();
        let query = Query::new(&net, &pair.better, &pair.worse).unwrap();
        let budget = if is_tangled {
            Budget::UNLIMITED
        } else {
            Budget::steps(1)
        };
        assert!(matches!(query.exact(budget), Estimate::Bounded(_)));
        match query.why_inexact() {
            Inexact::Tangled(variables) => assert!(is_tangled && variables > 12),
            other => assert!(!is_tangled && other == Inexact::Budget),
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let net = generator(Shape::Exact, 20, 3)
        .pcp_net(&mut rng(0, 0))
        .unwrap();
    let pair = query(
        &net.most_probable_net().unwrap(),
        QueryKind::Planted,
        &mut rng(0, 1),
    )
    .unwrap();
    let query = Query::new(&net, &pair.better, &pair.worse).unwrap();
    for budget in [Budget::UNLIMITED, Budget::steps(300_000)] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            sampled(pool.install(|| {
                query.sample(&Sampling {
                    budget,
                    ..roughly(0.02, 7)
                })
            }))
        });
        assert_eq!(one, three);
    }
}

#[test]
fn unknown_trials_widen_the_interval() {
    let (parents, rows, outcomes, _) = CASES[1];
    let (net, [better, worse]) = (binary(parents, rows), outcomes.map(bits));
    let query = Query::new(&net, &better, &worse).unwrap();
    let sample = sampled(query.sample(&Sampling {
        budget: Budget::steps(1),
        ..Sampling::default()
    }));
    assert!(sample.unknown > 0 && sample.unknown == sample.nets && !sample.precise);
    assert_eq!(sample.interval, query.bounds());
}

#[test]
fn rows_that_are_drawn_on_demand_give_the_same_probability() {
    // Variable 12 has 4,096 rows, and almost surely one to flip in after variable 0 has flipped.
    // Variable 13 can flip only between the two, and only if one row of its own allows it.
    let mut parents = vec![Vec::new(); 12];
    parents.push((0..12).collect());
    parents.push(vec![0, 12]);
    let mut rows = vec![vec![1.0]; 12];
    rows.extend([vec![0.3; 1 << 12], vec![0.0, 0.5, 0.0, 0.0]]);
    let (net, better, worse) = (
        binary(&parents, &rows),
        Outcome::from_indices([1; 14]),
        Outcome::first(14),
    );
    let sample = sampled(
        Query::new(&net, &better, &worse)
            .unwrap()
            .sample(&roughly(0.1, 0)),
    );
    assert!(holds(sample.interval, 0.5 - 1e-9) && sample.unknown < sample.nets / 2);
}

#[test]
fn a_large_aggregated_profile_is_answered_without_listing() {
    let profile = generator(Shape::Exact, 40, 2)
        .profile(101, &mut rng(0, 0))
        .unwrap();
    let net = cpnet_aggregate::proportion(&profile).unwrap();
    assert!(net.row_count().is_err());
    let better = net
        .induced_optimum(&cpnet_core::Given::none())
        .unwrap()
        .outcome;
    let worse = Outcome::from_indices(better.values().iter().map(|value| 1 - value.index()));
    let query = Query::new(&net, &better, &worse).unwrap();

    let sample = sampled(query.auto(&roughly(0.03, 0)));
    assert!(
        sample.precise
            && sample.unknown < sample.nets / 50
            && holds(query.bounds(), sample.probability.value())
    );
    let Ok(Answer::Yes(flips)) = query.most_probable(Budget::UNLIMITED) else {
        panic!("the optimum dominates")
    };
    let mut outcome = worse.clone();
    for flip in flips.iter().map(|step| step.flip) {
        assert!(
            net.most_probable_order(flip.var, &outcome)
                .prefers(flip.to, outcome[flip.var])
        );
        outcome[flip.var] = flip.to;
    }
    assert_eq!(outcome, better);
}

#[test]
fn without_time_for_one_net_there_is_no_estimate() {
    let (parents, rows, outcomes, _) = CASES[7];
    let (net, [better, worse]) = (binary(parents, rows), outcomes.map(bits));
    let query = Query::new(&net, &better, &worse).unwrap();
    let sampling = Sampling {
        budget: Budget::time(std::time::Duration::ZERO),
        ..Sampling::default()
    };
    assert_eq!(
        query.sample(&sampling),
        Ok(Estimate::Bounded(query.bounds()))
    );
}
