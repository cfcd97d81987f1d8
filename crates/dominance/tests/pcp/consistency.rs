//! Consistency against that of each induced net.

use cpnet_core::{Budget, Exhausted};
use cpnet_dominance::pcp::consistency;
use cpnet_dominance::{Consistency, Solver};
use proptest::prelude::*;
use testkit::Family;

use crate::common::{binary, blurred, induced_nets};

proptest! {
    #![proptest_config(testkit::config(600))]

    #[test]
    fn consistency_agrees_with_brute_force(
        base in Family { values: 3, parents: 2, ..Family::ANY }.nets(), rows in 0..5usize, seed: u64,
    ) {
        let net = blurred(&base, rows, seed);
        let mut nets = induced_nets(&net).map(|(net, _)| net);
        match consistency(&net, Budget::UNLIMITED) {
            Consistency::Consistent => prop_assert!(nets.all(|net| testkit::is_consistent(&net))),
            Consistency::Inconsistent(cycle) => {
                prop_assert!(nets.any(|net| net.check_steps(&cycle.outcome, &cycle.outcome, &cycle.flips).is_ok()));
            }
            Consistency::Unknown(cause) => panic!("{cause}"),
        }
    }
}

#[test]
fn an_unlikely_net_counts_and_an_impossible_one_does_not() {
    // The second variable follows the first. A cycle needs the first to oppose it in both rows.
    let net = |rows| binary(&[[1], [0]], &[rows, [0.0, 1.0]]);
    let (unlikely, impossible) = (net([0.1, 0.9]), net([0.1, 1.0]));
    let likeliest = unlikely.most_probable_net().unwrap();
    assert_eq!(
        Solver::new(&likeliest).consistency(),
        Consistency::Consistent
    );
    let Consistency::Inconsistent(cycle) = consistency(&unlikely, Budget::UNLIMITED) else {
        panic!("one induced net in a hundred has a cycle")
    };
    let outcomes = Vec::from_iter(cycle.outcomes());
    assert!(outcomes.len() == 5 && outcomes[0] == outcomes[4]);
    assert_eq!(
        consistency(&impossible, Budget::UNLIMITED),
        Consistency::Consistent
    );
    assert_eq!(
        consistency(&impossible, Budget::steps(1)),
        Consistency::Unknown(Exhausted::Steps)
    );
}
