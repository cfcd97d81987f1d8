//! The counts, and the evenness of the draws.

use std::collections::BTreeMap;

use cpnet_core::rng;
use cpnet_generate::{Error, Generator, Shape, Spec, count_nets};

/// The counts that GenCPnet 0.70 prints.
#[test]
fn counts_match_gencpnet() {
    let known = [
        ((2, 1, 2), "12"),
        ((3, 2, 2), "488"),
        ((4, 3, 2), "481776"),
        ((5, usize::MAX, 2), "157549032992"),
        ((6, 5, 2), "4059976627283664056256"),
        ((3, 1, 2), "128"),
        ((10, 2, 2), "4888693240376762998784"),
        ((3, 2, 3), "77274933336"),
        ((5, 2, 3), "1674146883354744265720200576"),
        ((4, 1, 4), "56086124070253842432"),
    ];
    for ((variables, max_parents, values), count) in known {
        assert_eq!(
            count_nets(variables, max_parents, values)
                .unwrap()
                .to_string(),
            count
        );
    }
}

#[test]
fn nets_without_edges_are_counted_by_their_rows() {
    assert_eq!(count_nets(1, 5, 3).unwrap().to_string(), "6");
    assert_eq!(count_nets(10, 0, 2).unwrap().to_string(), "1024");
}

#[test]
fn hopeless_counts_are_refused() {
    assert!(matches!(
        count_nets(100_000, 2, 2),
        Err(Error::CountTooLarge { .. })
    ));
    assert!(matches!(
        count_nets(usize::MAX, 0, 2),
        Err(Error::CountTooLarge { .. })
    ));
    assert_eq!(count_nets(40, 39, 2), Err(Error::TooManyParents(39)));
}

#[test]
fn draws_pass_a_chi_square_test() {
    for (variables, max_parents, values) in [(3, 2, 2), (3, 1, 2), (4, 1, 2), (2, 1, 3)] {
        let nets = usize::try_from(count_nets(variables, max_parents, values).unwrap()).unwrap();
        let generator = Generator::new(Spec {
            variables,
            max_parents,
            values,
            shape: Shape::Uniform,
        })
        .unwrap();
        let (expected, mut rng, mut seen) = (40, rng(0, 0), BTreeMap::new());
        for _ in 0..expected * nets {
            *seen
                .entry(generator.net(&mut rng).unwrap().tables().to_vec())
                .or_insert(0.0) += 1.0;
        }
        assert_eq!(seen.len(), nets, "every net is drawn, and no other");
        let statistic: f64 = seen
            .values()
            .map(|n: &f64| (n - expected as f64).powi(2) / expected as f64)
            .sum();
        // The statistic is near normal, with its degrees of freedom as mean and twice that as variance.
        let freedom = (nets - 1) as f64;
        assert!(
            (statistic - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(),
            "{statistic} on {freedom}"
        );
    }
}

#[test]
fn large_nets_are_acyclic_and_every_parent_matters() {
    let spec = Spec {
        variables: 200,
        max_parents: 5,
        values: 2,
        shape: Shape::Uniform,
    };
    let net = Generator::new(spec).unwrap().net(&mut rng(0, 0)).unwrap();
    assert!(net.graph().is_acyclic() && net.is_complete());
    assert_eq!(net.graph().max_parents(), 5);
    for table in net.tables() {
        assert!(
            table
                .parents()
                .iter()
                .all(|&parent| table.dependence_on(parent).is_some())
        );
    }
}
