//! The benchmark's families with structure: against brute force where they are small, and within a
//! budget in steps where they are not.

#[path = "../benches/dominance/structured.rs"]
mod structured;

use clap::ValueEnum;
use cpnet_core::{Budget, Pair, rng};
use cpnet_dominance::{Answer, Consistency, Solver, Verdict};
use structured::Structure::{self, *};

#[test]
fn small_members_of_each_family_agree_with_brute_force() {
    for &family in Structure::value_variants() {
        let size = match family {
            Sat | Betweenness | Delivery | Robots => 3,
            WideChain | Utility => 6,
            _ => 8,
        };
        // Each clause doubles the outcomes.
        for trial in 0..if family == Sat { 1 } else { 8 } {
            let (net, Pair { better, worse }) =
                family.draw(size, trial % 2 == 1, &mut rng(0, trial));
            let verdict = Solver::new(&net).verdict(&better, &worse).unwrap();
            let dominates = testkit::dominates(&net, &better, &worse);
            assert_eq!(verdict == Verdict::Yes, dominates, "{family:?} {trial}");
        }
    }
}

#[test]
fn each_family_is_decided_at_its_middle_size() {
    for &family in Structure::value_variants() {
        for beyond in [false, true] {
            let (net, pair) = family.draw(family.sizes()[1], beyond, &mut rng(0, 0));
            let solver = Solver::new(&net).with_budget(Budget::steps(1 << 27));
            let verdict = solver.answer(&pair.better, &pair.worse).unwrap().verdict();
            match (family, beyond) {
                (WideChain, true) => assert_ne!(verdict, Verdict::Yes),
                (Junction | Sat | Robots, _) | (Betweenness | Utility, true) => {
                    assert!(!matches!(verdict, Verdict::Unknown(_)), "{family:?}");
                }
                (_, true) => assert_eq!(verdict, Verdict::No, "{family:?}"),
                (_, false) => assert_eq!(verdict, Verdict::Yes, "{family:?}"),
            }
        }
    }
}

#[test]
fn the_shortest_sequence_through_a_gray_code_visits_every_outcome() {
    let (net, pair) = Gray.draw(9, false, &mut rng(0, 0));
    let found = Solver::new(&net)
        .shortest(&pair.better, &pair.worse)
        .unwrap();
    assert!(found.proven && matches!(found.answer, Answer::Yes(steps) if steps.len() == 511));
}

#[test]
fn a_large_net_from_a_utility_is_consistent_and_its_walks_cannot_be_undone() {
    let (net, pair) = Utility.draw(100, false, &mut rng(0, 0));
    let solver = Solver::new(&net).with_budget(Budget::steps(1 << 30));
    assert_eq!(solver.consistency(), Consistency::Consistent);
    assert_eq!(solver.verdict(&pair.worse, &pair.better), Ok(Verdict::No));
}
