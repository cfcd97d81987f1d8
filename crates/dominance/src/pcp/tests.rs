//! Brute force can list the induced nets only when most rows are certain. Here every row is
//! uncertain, and the exact methods, which share no reasoning, are held against each other.

use cpnet_core::{Budget, Outcome, Var, rng};
use cpnet_generate::{Generator, Shape, Spec, random_pair};
use pcpnet::{PcpNet, Probability};
use proptest::prelude::*;

use super::{Bounds, Query, behaviours, branching, polytree};

fn net(shape: Shape, variables: usize, max_parents: usize, seed: u64) -> PcpNet {
    let generator = Generator::new(Spec {
        variables,
        max_parents,
        values: 2,
        shape,
    });
    generator.unwrap().pcp_net(&mut rng(seed, 0)).unwrap()
}

fn holds(bounds: Bounds, truth: Probability) -> bool {
    truth
        .share_of(bounds.lower)
        .min(bounds.upper.share_of(truth))
        > 1.0 - 1e-12
}

/// Checks that a method's bounds hold the value that behaviours give, until they are this close.
fn check(
    query: &Query,
    gap: f64,
    method: impl Fn(
        &Query,
        &[Var],
        u32,
        &mut cpnet_core::Meter,
    ) -> Result<Option<Bounds>, cpnet_core::Exhausted>,
) {
    let meter = &mut Budget::UNLIMITED.start();
    for part in &query.parts {
        let Some(truth) = behaviours::probability(query, part, meter).unwrap() else {
            continue;
        };
        for effort in 0.. {
            let bounds = method(query, part, effort, meter).unwrap().unwrap();
            assert!(holds(bounds, truth), "{truth:?} is not in {bounds:?}");
            if bounds.lower.share_of(bounds.upper) >= 1.0 - gap {
                break;
            }
        }
    }
}

proptest! {
    #![proptest_config(testkit::config(100))]

    #[test]
    fn counts_agree_with_behaviours(variables in 2..40usize, parents in 1..=3usize, seed: u64) {
        let net = net(Shape::Polytree, variables, parents, seed);
        let pair = random_pair(net.variables(), &mut rng(seed, 1))?;
        check(&Query::new(&net, &pair.better, &pair.worse)?, 1e-13, polytree::bounds);
    }

    #[test]
    fn branching_agrees_with_behaviours(variables in 2..=5usize, parents in 2..=3usize, seed: u64) {
        let net = net(Shape::Exact, variables, parents, seed);
        let pair = random_pair(net.variables(), &mut rng(seed, 1))?;
        check(&Query::new(&net, &pair.better, &pair.worse)?, 1e-9, branching::bounds);
    }
}

#[test]
fn counts_past_the_ceiling_are_bounded() {
    let net = net(Shape::Window(1), 120, 1, 0);
    let (better, worse) = (
        Outcome::from_indices((0..120).map(|var| 1 - var % 2)),
        Outcome::first(120),
    );
    let query = Query::new(&net, &better, &worse).unwrap();
    let meter = &mut Budget::UNLIMITED.start();
    assert!(
        behaviours::probability(&query, &query.parts[0], meter)
            .unwrap()
            .is_some()
    );
    check(&query, 1e-13, polytree::bounds);
}
