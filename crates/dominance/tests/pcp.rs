//! Dominance in PCP-nets, against the sum over all induced nets.

use cpnet_core::{
    Budget, CpNet, Cpt, Fraction, Order, Outcome, Pair, Parents, Table, Value, Var, Variables, rng,
};
use cpnet_dominance::pcp::{Bounds, Error, Estimate, Query, Sample, Sampling};
use cpnet_dominance::{Answer, Obstacle, Reason};
use cpnet_generate::{Generator, QueryKind, Shape, Spec, query, random_pair};
use pcpnet::{Distribution, PcpNet, PcpTable, Probability, Term};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::{SliceRandom, index};
use testkit::{Family, bits};

fn generator(shape: Shape, variables: usize, max_parents: usize) -> Generator {
    Generator::new(Spec {
        variables,
        max_parents,
        values: 2,
        shape,
    })
    .unwrap()
}

/// The net in which a few random rows of a CP-net may also take a second order.
fn blurred(net: &CpNet, seed: u64) -> PcpNet {
    let (variables, mut rng) = (net.variables(), rng(seed, 0));
    let rows = net.tables().iter().map(|table| table.rows().len()).sum();
    let (uncertain, mut numbers) = (index::sample(&mut rng, rows, rows.min(9)).into_vec(), 0..);
    let tables = variables.vars().map(|var| {
        let size = variables.size(var);
        let certain = |ranking: &[Value]| {
            Distribution::spread(&Order::chain(ranking).unwrap(), size).unwrap()
        };
        let row = |order: &Order| {
            let (first, mut second) = (order.ranking(size), order.ranking(size));
            while second == first {
                second.shuffle(&mut rng);
            }
            let share = if uncertain.contains(&numbers.next().unwrap()) {
                rng.random_range(1..10)
            } else {
                0
            };
            let parts = [(10 - share, first), (share, second)];
            Distribution::mix(
                parts.map(|(share, ranking)| (Fraction::new(share, 10), certain(&ranking))),
            )
            .unwrap()
        };
        net.table(var).map(row).into()
    });
    PcpNet::new(variables.clone(), tables.collect()).unwrap()
}

/// Definition 4.
fn brute_force(net: &PcpNet, pair: &Pair) -> f64 {
    let dense = net.to_dense().unwrap();
    let tables: Vec<_> = dense
        .tables()
        .iter()
        .map(|table| table.as_dense().unwrap())
        .collect();
    let count: usize = tables
        .iter()
        .flat_map(|table| table.rows())
        .map(|row| row.orders().len())
        .product();
    let share = |mut number: usize| {
        let mut probability = Fraction::ONE;
        let mut choose = |row: &Distribution| {
            let (order, share) = &row.orders()[number % row.orders().len()];
            (number, probability) = (number / row.orders().len(), &probability * share);
            order.clone()
        };
        let chosen: Vec<Cpt> = tables.iter().map(|table| table.map(&mut choose)).collect();
        let induced = CpNet::new(net.variables().clone(), chosen).unwrap();
        testkit::dominates(&induced, &pair.better, &pair.worse).then_some(probability)
    };
    (0..count).filter_map(share).sum::<Fraction>().to_f64()
}

fn holds(bounds: Bounds, truth: f64) -> bool {
    bounds.lower.value() <= truth + 1e-12 && truth <= bounds.upper.value() + 1e-12
}

fn exactly(estimate: Estimate) -> Probability {
    let Estimate::Exact(probability) = estimate else {
        panic!("{estimate:?} is not exact")
    };
    probability
}

fn sampled(estimate: Result<Estimate, Error>) -> Sample {
    let Ok(Estimate::Sampled(sample)) = estimate else {
        panic!("{estimate:?} is not sampled")
    };
    sample
}

fn roughly(precision: f64, seed: u64) -> Sampling {
    Sampling {
        precision,
        seed,
        budget: Budget::UNLIMITED,
    }
}

/// Checks every method on a query that holds, or nearly holds, in a blurred CP-net.
fn check(base: &CpNet, seed: u64) {
    let kind = [QueryKind::Random, QueryKind::Planted, QueryKind::Near][seed as usize % 3];
    let Ok(pair) = query(base, kind, &mut rng(seed, 1)) else {
        return;
    };
    let net = blurred(base, seed);
    let (truth, query) = (
        brute_force(&net, &pair),
        Query::new(&net, &pair.better, &pair.worse).unwrap(),
    );

    assert!((exactly(query.exact(&Budget::UNLIMITED)).value() - truth).abs() <= 1e-12 * truth);
    assert!(holds(
        query.exact(&Budget::steps(seed % 3000)).bounds(),
        truth
    ));
    assert!(holds(query.bounds(), truth));
    if let Ok(paper) = query.paper_bounds() {
        assert!(
            holds(paper, query.bounds().lower.value())
                && holds(paper, query.bounds().upper.value())
        );
    }
    let estimate = query
        .sample(&Sampling {
            budget: Budget::steps(200_000),
            ..roughly(0.05, seed)
        })
        .unwrap();
    if let Estimate::Sampled(sample) = estimate {
        assert!(
            (sample.probability.value() - truth).abs() <= 1.5 * sample.interval.width() + 1e-12
        );
    }

    let likeliest = net.most_probable_net().unwrap();
    match query.most_probable(&Budget::UNLIMITED).unwrap() {
        Answer::Yes(flips) => likeliest
            .check_flips(&pair.better, &pair.worse, &flips)
            .unwrap(),
        Answer::No(_) => assert!(!testkit::dominates(&likeliest, &pair.better, &pair.worse)),
        Answer::Unknown(cause) => panic!("{cause}"),
    }
}

proptest! {
    #![proptest_config(testkit::config(150))]

    #[test]
    fn polytrees_agree_with_brute_force(variables in 1..=7usize, parents in 1..=6usize, seed: u64) {
        check(&generator(Shape::Polytree, variables, parents).net(&mut rng(seed, 2))?, seed);
    }

    #[test]
    fn dags_agree_with_brute_force(variables in 3..=6usize, parents in 2..=4usize, seed: u64) {
        check(&generator(Shape::Exact, variables, parents).net(&mut rng(seed, 2))?, seed);
    }

    #[test]
    fn wide_and_cyclic_nets_agree_with_brute_force(net in Family::ANY.nets(), seed: u64) {
        check(&net, seed);
    }

    #[test]
    fn sums_agree_with_brute_force(profile in Family { variables: 4, parents: 2, ..Family::BINARY }.profiles(2), seed: u64) {
        let variables = profile.variables();
        let tables = variables.vars().map(|var| {
            let terms = profile.weighted_tables(var).into_iter().map(|(table, weight)| Term {
                weight: weight / profile.total_weight(),
                table: table.map(|order| Distribution::spread(order, 2).unwrap()),
            });
            PcpTable::sum(terms).unwrap()
        });
        let (net, pair) = (PcpNet::new(variables.clone(), tables.collect())?, random_pair(variables, &mut rng(seed, 0))?);
        let found = exactly(Query::new(&net, &pair.better, &pair.worse)?.exact(&Budget::UNLIMITED));
        prop_assert!((found.value() - brute_force(&net, &pair)).abs() <= 1e-12);
    }

    #[test]
    fn separable_nets_obey_theorems_3_and_4(variables in 1..=6usize, seed: u64) {
        let net = generator(Shape::Exact, variables, 0).pcp_net(&mut rng(seed, 0))?;
        let pair = random_pair(net.variables(), &mut rng(seed, 1))?;
        let query = Query::new(&net, &pair.better, &pair.worse)?;
        for found in [query.separable()?, query.definition_8()?] {
            prop_assert!((found.value() - brute_force(&net, &pair)).abs() <= 1e-12);
        }
    }
}

/// A binary net from each variable's parents and the chances that its rows prefer 1, with the
/// first parent changing fastest.
fn binary<P: AsRef<[usize]>, R: AsRef<[f64]>>(parents: &[P], rows: &[R]) -> PcpNet {
    let variables = Variables::numbered(vec![2; parents.len()]).unwrap();
    let tables = variables.vars().map(|var| {
        let parents = parents[var.index()].as_ref().iter().copied().map(Var::new);
        let parents = Parents::new(&variables, var, parents).unwrap();
        let row = |row| {
            let number: usize = parents
                .context(row)
                .enumerate()
                .map(|(place, (_, value))| value.index() << place)
                .sum();
            Distribution::binary(
                Fraction::ONE - Fraction::from_f64(rows[var.index()].as_ref()[number]).unwrap(),
            )
            .unwrap()
        };
        Table::from_fn(parents.clone(), row).into()
    });
    PcpNet::new(variables.clone(), tables.collect()).unwrap()
}

/// Parents, rows, the better and worse outcomes; and Definition 8, the sound lower bound, the
/// exact value, the sound upper bound and Definition 10.
type Case = (
    &'static [&'static [usize]],
    &'static [&'static [f64]],
    [&'static str; 2],
    [f64; 5],
);

const CASES: [Case; 8] = [
    (
        &[&[], &[0], &[0, 1]],
        &[&[0.0], &[1.0, 0.0], &[1.0, 1.0, 0.0, 1.0]],
        ["000", "111"],
        [1.0, 0.0, 0.0, 1.0, 1.0],
    ),
    (
        &[&[], &[0], &[0, 1]],
        &[&[0.1], &[0.9, 0.1], &[0.9, 0.9, 0.1, 0.9]],
        ["000", "111"],
        [0.7592949, 0.221949, 0.2809251, 0.7592949, 0.9],
    ),
    (
        &[&[], &[0], &[0, 1]],
        &[&[0.5], &[0.5, 0.5], &[0.5, 0.5, 0.5, 0.5]],
        ["000", "111"],
        [0.3515625, 0.328125, 0.3359375, 0.3515625, 0.5],
    ),
    (
        &[&[], &[0], &[1]],
        &[&[0.0], &[0.0, 1.0], &[1.0, 0.0]],
        ["000", "101"],
        [0.0, 0.0, 1.0, 1.0, 1.0],
    ),
    (
        &[&[], &[0]],
        &[&[0.0], &[1.0, 1.0]],
        ["00", "11"],
        [0.0, 0.0, 0.0, 0.0, 1.0],
    ),
    (
        &[&[], &[], &[0, 1], &[2], &[2]],
        &[
            &[0.7],
            &[0.4],
            &[0.2, 0.9, 0.6, 0.3],
            &[0.8, 0.1],
            &[0.35, 0.55],
        ],
        ["11010", "00001"],
        [0.1456, 0.1456, 0.1736683704, 0.185402, 0.28],
    ),
    (
        &[&[], &[0], &[], &[1, 2], &[1]],
        &[
            &[0.3],
            &[0.6, 0.2],
            &[0.8],
            &[0.1, 0.7, 0.4, 0.9],
            &[0.25, 0.65],
        ],
        ["00100", "10011"],
        [0.4032, 0.4032, 0.407518496, 0.4571812, 0.56],
    ),
    (
        &[&[], &[0], &[0], &[1, 2]],
        &[&[0.3], &[0.6, 0.2], &[0.15, 0.8], &[0.1, 0.7, 0.4, 0.9]],
        ["0000", "1111"],
        [0.528419584, 0.50792896, 0.525888496, 0.528419584, 0.7],
    ),
];

#[test]
fn known_cases_have_their_values() {
    for (parents, rows, outcomes, expected) in CASES {
        let (net, [better, worse]) = (binary(parents, rows), outcomes.map(bits));
        let query = Query::new(&net, &better, &worse).unwrap();
        let (Bounds { lower, upper }, exact) =
            (query.bounds(), exactly(query.exact(&Budget::UNLIMITED)));
        let found = [
            query.definition_8().unwrap(),
            lower,
            exact,
            upper,
            query.definition_10().unwrap(),
        ];
        for (found, expected) in found.into_iter().zip(expected) {
            assert!(
                (found.value() - expected).abs() < 1e-9,
                "{outcomes:?}: {found} is not {expected}"
            );
        }
        let refused = matches!(query.paper_bounds(), Err(Error::NotABound { .. }));
        assert_eq!(refused, !net.graph().is_polytree());
    }
}

#[test]
fn equal_outcomes_give_0_although_the_formulas_give_1() {
    let (net, outcome) = (binary(&[[]], &[[0.5]]), bits("1"));
    let query = Query::new(&net, &outcome, &outcome).unwrap();
    assert_eq!(
        [query.definition_8(), query.definition_10()],
        [Ok(Probability::ONE), Ok(Probability::ONE)]
    );
    let sampling = Sampling::default();
    for estimate in [
        query.exact(&sampling.budget),
        query.auto(&sampling).unwrap(),
        query.sample(&sampling).unwrap(),
    ] {
        assert!(exactly(estimate).is_zero());
    }
    assert!(query.bounds().upper.is_zero() && query.paper_bounds().unwrap().upper.is_zero());
    assert_eq!(query.separable(), Ok(Probability::ZERO));
    assert_eq!(
        query.most_probable(&sampling.budget),
        Ok(Answer::No(Reason::Equal))
    );
}

#[test]
fn methods_say_what_they_need() {
    let wide = Generator::new(Spec {
        variables: 2,
        max_parents: 1,
        values: 3,
        shape: Shape::Exact,
    })
    .unwrap();
    let (net, better, worse) = (
        wide.pcp_net(&mut rng(0, 0)).unwrap(),
        bits("21"),
        bits("00"),
    );
    let query = Query::new(&net, &better, &worse).unwrap();
    assert!(matches!(query.paper_bounds(), Err(Error::NotBinary(_))));
    assert!(matches!(query.separable(), Err(Error::NotSeparable(_))));
    assert_eq!(query.sample(&roughly(f64::NAN, 0)), Err(Error::Precision));
    assert!(matches!(
        Query::new(&net, &bits("3"), &worse),
        Err(Error::Model(_))
    ));
}

#[test]
fn a_parent_that_stays_is_named_as_an_obstacle() {
    let net = binary::<&[_], &[_]>(&[&[], &[0]], &[&[0.5], &[0.1, 0.9]]);
    let answer = Query::new(&net, &bits("01"), &bits("00"))
        .unwrap()
        .most_probable(&Budget::UNLIMITED);
    assert!(matches!(
        answer,
        Ok(Answer::No(Reason::Stuck {
            obstacle: Obstacle::Parents(_),
            ..
        }))
    ));
}

#[test]
fn deep_polytrees_are_exact_without_underflow() {
    // Every second variable of the chain differs, so ever higher counts could matter.
    let n = 3000usize;
    let parents: Vec<_> = (0..n)
        .map(|var| Vec::from_iter(var.checked_sub(1)))
        .collect();
    let (net, worse) = (binary(&parents, &vec![[0.25, 0.25]; n]), Outcome::first(n));
    let better = Outcome::from_indices((0..n).map(|var| 1 - var % 2));
    let query = Query::new(&net, &better, &worse).unwrap();
    let (exact, bounds) = (exactly(query.exact(&Budget::UNLIMITED)), query.bounds());
    assert!(
        exact.value() == 0.0
            && bounds.lower < exact
            && exact < bounds.upper
            && !bounds.lower.is_zero()
    );
}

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
        exactly(query.exact(&Budget::UNLIMITED)),
        sampled(query.sample(&Sampling::default())),
    );
    assert!(truth.value() < 1e-12 && (truth.ln() - sample.probability.ln()).abs() < 0.25);
    assert!(sample.interval.lower.share_of(sample.interval.upper) > 0.5);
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
    let Ok(Answer::Yes(flips)) = query.most_probable(&Budget::UNLIMITED) else {
        panic!("the optimum dominates")
    };
    let mut outcome = worse.clone();
    for flip in flips {
        assert!(
            net.most_probable_order(flip.var, &outcome)
                .prefers(flip.to, outcome[flip.var])
        );
        outcome[flip.var] = flip.to;
    }
    assert_eq!(outcome, better);
}
