//! Every method against the sum over all induced nets.

use cpnet_core::{Budget, CpNet, Fraction, Pair, rng};
use cpnet_dominance::Answer;
use cpnet_dominance::pcp::{Estimate, Query, Sampling};
use cpnet_generate::{QueryKind, Shape, query, random_pair};
use pcpnet::{Distribution, PcpNet, PcpTable, Term};
use proptest::prelude::*;
use testkit::Family;

use crate::common::{blurred, exactly, generator, holds, induced_nets, roughly};

/// Definition 4.
fn brute_force(net: &PcpNet, pair: &Pair) -> f64 {
    let entailing =
        induced_nets(net).filter(|(net, _)| testkit::dominates(net, &pair.better, &pair.worse));
    entailing
        .map(|(_, probability)| probability)
        .sum::<Fraction>()
        .to_f64()
}

/// Checks every method on a query that holds, or nearly holds, in a blurred CP-net.
fn check(base: &CpNet, seed: u64) {
    let kind = [QueryKind::Random, QueryKind::Planted, QueryKind::Near][seed as usize % 3];
    let Ok(pair) = query(base, kind, &mut rng(seed, 1)) else {
        return;
    };
    let net = blurred(base, 9, seed);
    let (truth, query) = (
        brute_force(&net, &pair),
        Query::new(&net, &pair.better, &pair.worse).unwrap(),
    );

    assert!((exactly(query.exact(Budget::UNLIMITED)).value() - truth).abs() <= 1e-12 * truth);
    assert!(holds(
        query.exact(Budget::steps(seed % 3000)).bounds(),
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
    match query.most_probable(Budget::UNLIMITED).unwrap() {
        Answer::Yes(flips) => likeliest
            .check_steps(&pair.better, &pair.worse, &flips)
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
        let found = exactly(Query::new(&net, &pair.better, &pair.worse)?.exact(Budget::UNLIMITED));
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
