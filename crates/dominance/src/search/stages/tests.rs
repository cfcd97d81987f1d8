//! Each stage alone against brute force.

use std::collections::BTreeSet;

use cpnet_core::{Budget, CpNet, Order, Outcome, Value, ValueSet, random_outcome};
use cpnet_generate::{Generator, Shape, Spec};
use proptest::prelude::*;
use rand::RngExt;
use testkit::Family;

use super::*;
use crate::flat::Flat;
use crate::potential::Potential;
use crate::search::descent;
use crate::search::precedence::{self, Precedence};

/// One query on a net, with its true answer.
struct Case<'a> {
    net: &'a CpNet,
    query: Query<'a>,
    better: &'a Outcome,
    worse: &'a Outcome,
    dominates: bool,
}

impl Case<'_> {
    fn assert_proves(&self, changes: &[Change]) {
        let flips = self.query.net.steps(changes);
        assert_eq!(
            self.net.check_steps(self.better, self.worse, &flips),
            Ok(())
        );
    }

    /// A result by the net's positions is right, and its conflict is one.
    fn assert_decides(&self, reach: Reach) {
        match reach {
            Reach::Path(path) => self.assert_proves(&path),
            Reach::Never(conflict) => {
                assert!(!self.dominates);
                let vars = conflict.iter().map(|&x| self.query.net.vars()[x]);
                let vars = self.net.importance_graph().with_ancestors(vars);
                let mut ends = testkit::reachable(self.net, self.worse);
                ends.insert(self.worse.clone());
                let differs = |end: &Outcome| vars.iter().any(|&var| end[var] != self.better[var]);
                assert!(ends.iter().all(differs));
            }
        }
    }

    /// The fewest steps, by the definition.
    fn distance(&self) -> Option<usize> {
        let mut seen = BTreeSet::from([self.worse.clone()]);
        (1..=self.net.variables().outcomes().count()).find(|_| {
            let next = seen
                .iter()
                .flat_map(|at| testkit::improvements(self.net, at));
            seen.extend(Vec::from_iter(next));
            seen.contains(self.better)
        })
    }

    fn whole(&self, stages: &Stages, meter: &mut Meter) -> Part {
        let alive = |x| stages.bounds.alive(x).clone();
        Part::new(self.query.net, &stages.sorted_active(), alive, meter).unwrap()
    }
}

/// Runs a check from one random outcome to every `step`th other.
fn for_cases(
    net: &CpNet,
    seed: u64,
    step: usize,
    mut check: impl FnMut(Case, &mut Stages, &mut Meter),
) {
    let flat = Flat::of_net(net);
    let by_position =
        |outcome: &Outcome| -> Vec<Value> { flat.vars().iter().map(|&var| outcome[var]).collect() };
    let worse = &random_outcome(net.variables(), &mut rng(seed, 0));
    let (reachable, mut stages) = (testkit::reachable(net, worse), Stages::default());
    for better in net
        .variables()
        .outcomes()
        .filter(|better| better != worse)
        .step_by(step)
    {
        let query = Query {
            net: &flat,
            start: &by_position(worse),
            goal: &by_position(&better),
        };
        let case = Case {
            net,
            query,
            better: &better,
            worse,
            dominates: reachable.contains(&better),
        };
        check(case, &mut stages, &mut Budget::UNLIMITED.start());
    }
}

fn plain_nets() -> impl Strategy<Value = CpNet> {
    prop_oneof![
        Family::BINARY.nets(),
        Family::ACYCLIC.nets(),
        Family::ANY.nets()
    ]
}

fn nets() -> impl Strategy<Value = CpNet> {
    let families = [
        Family::BINARY,
        Family {
            cyclic: true,
            ..Family::BINARY
        },
        Family {
            values: 3,
            ..Family::ACYCLIC
        },
        Family {
            values: 3,
            ..Family::ANY
        },
    ];
    let with_importance = prop::sample::select(families.to_vec())
        .prop_flat_map(|family| family.with_importance().nets());
    prop_oneof![plain_nets(), with_importance]
}

/// A binary polytree with long paths, in which a fifth of the rows are missing.
fn polytree(seed: u64) -> CpNet {
    let spec = Spec {
        variables: 9,
        max_parents: 3,
        values: 2,
        shape: Shape::Polytree,
    };
    let rng = &mut rng(seed, 1);
    let net = Generator::new(spec).unwrap().net(rng).unwrap();
    let mut thin = |row: &Order| match rng.random_bool(0.2) {
        true => Order::EMPTY,
        false => row.clone(),
    };
    let tables = net.tables().iter().map(|table| table.map(&mut thin));
    CpNet::new(net.variables().clone(), tables.collect()).unwrap()
}

proptest! {
    #![proptest_config(testkit::config(500))]

    #[test]
    fn reduction_keeps_the_differing_variables_and_their_ancestors(net in nets(), seed: u64) {
        for_cases(&net, seed, 3, |case, stages, _| {
            stages.reduce(case.query, |_, _| true);
            let mut kept = Vec::from_iter(stages.active.iter().map(|&x| case.query.net.vars()[x as usize]));
            kept.sort();
            assert_eq!(kept, net.importance_graph().with_ancestors(case.better.differences(case.worse)));
        });
    }

    #[test]
    fn bounds_never_refute_a_true_query(net in nets(), seed: u64, cells in 1..40usize) {
        for_cases(&net, seed, 1, |case, stages, meter| {
            assert!(!case.dominates || stages.bound(case.query, cells, meter) == Ok(None));
        });
    }

    #[test]
    fn bounds_are_exact_on_binary_polytrees(seed: u64) {
        let generator = Generator::new(Spec { variables: 8, max_parents: 3, values: 2, shape: Shape::Polytree });
        for_cases(&generator.unwrap().net(&mut rng(seed, 1)).unwrap(), seed, 1, |case, stages, meter| {
            assert_eq!(stages.bound(case.query, 512, meter).unwrap().is_none(), case.dominates);
        });
    }

    #[test]
    fn timelines_confirm_small_true_queries_and_no_others(net in nets(), seed: u64) {
        for_cases(&net, seed, 3, |case, stages, meter| {
            if stages.bound(case.query, 1, meter) != Ok(None) {
                return;
            }
            let rng = &mut rng(seed, 1);
            let confirmed = (0..if case.dominates { 100 } else { 1 }).any(|_| {
                stages.timelines.reset(case.query.net.len(), SPARE_FLIPS);
                stages.place(case.query, 5000, rng, meter) == Ok(None)
            });
            // In a cyclic net they miss some, which the complete method then takes.
            assert!(confirmed || !case.dominates || !net.importance_graph().is_acyclic());
            if confirmed {
                case.assert_proves(&stages.timelines.sequence(&stages.active));
                stages.shorten(case.query);
                case.assert_proves(&stages.sequence());
            }
        });
    }

    #[test]
    fn each_complete_method_decides_every_query(net in nets(), seed: u64) {
        for_cases(&net, seed, 7, |case, _, meter| {
            let Query { net, start, goal } = case.query;
            let part = Part::new(net, &Vec::from_iter(0..net.len()), |x| ValueSet::full(net.size(x)), meter).unwrap();
            if case.dominates {
                case.assert_proves(&unrolling::path(&part, start, goal, meter).unwrap());
            }
            // PDR is interrupted again and again, and goes on from its frames.
            let progress = &mut pdr::Progress::default();
            let resumed = (1..).find_map(|turn| pdr::reach(&part, start, goal, progress, &mut Budget::steps(500 * turn).start()).ok());
            for reach in [resumed.unwrap(), listing::reach(&part, start, goal, meter).unwrap()] {
                match reach {
                    Reach::Path(path) => case.assert_proves(&path),
                    Reach::Never(members) => {
                        let vars = Vec::from_iter(members.iter().map(|&x| net.vars()[x]));
                        for end in testkit::reachable(case.net, case.worse).iter().chain([case.worse]) {
                            assert!(vars.iter().any(|&var| end[var] != case.better[var]));
                        }
                    }
                }
            }
        });
    }

    #[test]
    fn walks_decide_every_query_on_a_binary_polytree(seed: u64) {
        for_cases(&polytree(seed), seed, 1, |case, stages, meter| {
            stages.tight = None;
            stages.reduce(case.query, |_, _| true);
            match stages.count(case.query, u64::MAX, meter).unwrap().unwrap() {
                Finding::Path => case.assert_proves(&stages.sequence()),
                _ => assert!(!case.dominates),
            }
            assert!(stages.tight.as_ref().is_none_or(|(path, _)| Some(path.len()) == case.distance()));
        });
    }

    #[test]
    fn the_search_from_both_ends_finds_shortest_sequences(net in plain_nets(), seed: u64) {
        for_cases(&net, seed, 5, |case, _, meter| {
            let (all, vars) = (|x| ValueSet::full(case.query.net.size(x)), Vec::from_iter(0..case.query.net.len()));
            // Without memory for its set of bits it hashes. It is interrupted again and again.
            for setup in [&Budget { memory: 0, ..Budget::UNLIMITED }.start(), meter] {
                let mut frontiers = Frontiers::new(case.query, &vars, all, setup);
                let reach = (0..).find_map(|_| frontiers.run(&mut Budget::steps(10).start()).ok()).unwrap();
                assert!(!matches!(&reach, Reach::Path(path) if Some(path.len()) != case.distance()));
                case.assert_decides(reach);
            }
        });
    }

    #[test]
    fn depth_first_search_decides_every_query(net in nets(), seed: u64) {
        for_cases(&net, seed, 3, |case, stages, meter| {
            if stages.bound(case.query, 1, meter) == Ok(None) {
                let part = case.whole(stages, meter);
                match descent::path(case.query, &part, meter).unwrap() {
                    Some(path) => case.assert_decides(part.lift_reach(Reach::Path(path))),
                    None => assert!(!case.dominates),
                }
            }
        });
    }

    #[test]
    fn a_star_finds_shortest_sequences(net in nets(), seed: u64) {
        for_cases(&net, seed, 3, |case, stages, meter| {
            if case.dominates && stages.bound(case.query, 32, meter) == Ok(None) {
                let (part, distance) = (case.whole(stages, meter), case.distance().unwrap());
                assert!(shortest::shorter(case.query, &part, distance, meter).unwrap().is_none());
                let path = shortest::shorter(case.query, &part, distance + 4, meter).unwrap().unwrap();
                assert_eq!(steps(&path).count(), distance);
                case.assert_decides(part.lift_reach(Reach::Path(path)));
            }
        });
    }

    #[test]
    fn precedence_decides_what_it_holds_whole_and_refutes_no_true_query(
        net in plain_nets(), seed: u64, cells in 1..40usize, limit in 1..8usize,
    ) {
        for_cases(&net, seed, 3, |case, stages, meter| {
            if stages.bound(case.query, cells, meter) != Ok(None) {
                return;
            }
            let slots = precedence::slots(case.query, &stages.bounds, &stages.sorted_active(), limit);
            let mut precedence = Precedence::new(case.query, &stages.bounds, &slots, meter).unwrap();
            let reach = precedence.run(meter).unwrap();
            if slots.len() == stages.active.len() || matches!(reach, Reach::Never(_)) {
                case.assert_decides(precedence.part.lift_reach(reach));
            }
        });
    }

    #[test]
    fn the_direct_pass_is_right_where_it_decides(net in nets(), seed: u64) {
        for_cases(&net, seed, 1, |case, _, meter| match direct::pass(case.query, meter).unwrap() {
            Direct::Path(path) => case.assert_proves(&path),
            Direct::Stuck(_) => assert!(!case.dominates),
            Direct::Undecided => {}
        });
    }

    #[test]
    fn no_potential_separates_the_ends_of_a_true_query(net in plain_nets(), seed: u64) {
        for_cases(&net, seed, 5, |case, stages, meter| {
            if case.dominates && stages.bound(case.query, 1, meter) == Ok(None) {
                let part = case.whole(stages, meter);
                let (start, goal) = (part.project(case.query.start), part.project(case.query.goal));
                let mut potential = Potential::new(&part, meter).unwrap().separating(&part, &start, &goal);
                assert!(potential.run(&part, &mut Budget::steps(1 << 15).start()).is_err());
            }
        });
    }

    #[test]
    fn eager_timelines_confirm_only_true_queries(net in nets(), seed: u64) {
        for_cases(&net, seed, 3, |case, stages, meter| {
            if stages.bound(case.query, 1, meter) == Ok(None)
                && stages.stretch(case.query, FEWEST_EAGER_FLIPS, meter).unwrap()
            {
                case.assert_proves(&stages.sequence());
                stages.shorten(case.query);
                case.assert_proves(&stages.sequence());
            }
        });
    }

    /// Timelines without any patience leave all repairs to the complete method.
    #[test]
    fn growing_parts_decide_every_query(net in nets(), seed: u64) {
        for_cases(&net, seed, 3, |case, stages, meter| {
            if stages.bound(case.query, 1, meter) != Ok(None) {
                return;
            }
            stages.timelines.reset(case.query.net.len(), SPARE_FLIPS);
            match stages.exhaust(case.query, 0, &mut rng(seed, 1), meter).unwrap() {
                Finding::Path => case.assert_proves(&stages.timelines.sequence(&stages.active)),
                _ => assert!(!case.dominates),
            }
        });
    }
}
