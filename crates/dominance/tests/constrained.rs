//! The best feasible outcomes against the graph of all outcomes.

use cpnet_constraints::{Constraints, Feasible};
use cpnet_core::{Budget, CpNet, Exhausted, Outcome, Variable, Variables};
use cpnet_dominance::{OutcomeError, Solver};
use proptest::prelude::*;
use testkit::{Family, config, feasible_outcomes, random_constraints, reachable};

fn check(net: &CpNet, constraints: &Constraints) {
    let feasible = feasible_outcomes(constraints);
    let dominators = |outcome: &Outcome| {
        let mut above = reachable(net, outcome);
        above.retain(|other| other != outcome && feasible.binary_search(other).is_ok());
        above
    };
    let above = Vec::from_iter(feasible.iter().map(dominators));
    let among = Solver::new(net).among(Feasible::new(constraints)).unwrap();

    let mut found: Vec<Outcome> = among.clone().undominated().map(Result::unwrap).collect();
    let optimum = among.clone().optimum().unwrap();
    assert_eq!(optimum.as_ref().map(|best| &best.outcome), found.first());
    if let Some(optimum) = optimum.filter(|_| net.is_complete()) {
        assert_eq!(optimum.rivals, found[1..found.len().min(6)]);
    }
    found.sort();
    let best = feasible.iter().zip(&above).filter(|pair| pair.1.is_empty());
    assert_eq!(found, Vec::from_iter(best.map(|pair| pair.0.clone())));

    let mut left = Vec::from_iter(feasible.iter().zip(above));
    for next in among.ranked() {
        let Ok(outcome) = next else {
            assert_eq!(next, Err(OutcomeError::Inconsistent));
            return assert!(!left.is_empty() && left.iter().all(|pair| !pair.1.is_empty()));
        };
        let at = left.iter().position(|pair| *pair.0 == outcome).unwrap();
        assert_eq!(left.swap_remove(at).1.first(), None);
        left.iter_mut().for_each(|pair| _ = pair.1.remove(&outcome));
    }
    assert!(left.is_empty());
}

const SMALL: Family = Family {
    values: 3,
    ..Family::ANY
};
const LOOSE: Family = Family {
    cyclic: true,
    parents: 1,
    ..Family::BINARY
};

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn acyclic_nets(net in prop_oneof![Family::BINARY.nets(), Family::ACYCLIC.nets()], seed: u64) {
        check(&net, &random_constraints(net.variables(), seed));
    }

    #[test]
    fn cyclic_nets(net in prop_oneof![SMALL.nets(), LOOSE.nets()], seed: u64) {
        check(&net, &random_constraints(net.variables(), seed));
    }

    #[test]
    fn nets_with_importance(
        net in prop_oneof![
            Family::BINARY.with_importance().nets(),
            SMALL.with_importance().nets(),
            LOOSE.with_importance().nets(),
            Family { parents: 0, ..SMALL }.with_importance().nets(),
        ],
        seed: u64,
    ) {
        check(&net, &random_constraints(net.variables(), seed));
    }
}

/// Sixty projects that everybody wants, of which the first two exclude each other.
fn projects() -> (CpNet, Constraints) {
    let names = Vec::from_iter((0..60).map(|at| format!("p{at:02}")));
    let net = names.iter().fold(CpNet::builder(), |builder, name| {
        builder
            .variable(name, ["yes", "no"])
            .prefer(name, ["yes", "no"])
    });
    let net = net.build().unwrap();
    let not_both = Constraints::builder(net.variables()).forbid([("p00", "yes"), ("p01", "yes")]);
    (net, not_both.build().unwrap())
}

#[test]
fn the_search_learns_its_way_past_dominated_outcomes() {
    let (net, constraints) = projects();
    let solver = Solver::new(&net).with_budget(Budget::steps(1 << 20));
    let best = solver
        .among(Feasible::new(&constraints))
        .unwrap()
        .undominated();
    assert_eq!(best.map(Result::unwrap).count(), 2);
}

#[test]
fn a_spent_budget_and_other_variables_are_errors() {
    let (net, constraints) = projects();
    let solver = Solver::new(&net).with_budget(Budget::steps(10));
    let listed = Vec::from_iter(solver.among(Feasible::new(&constraints)).unwrap().ranked());
    assert_eq!(listed, [Err(Exhausted::Steps.into())]);
    let others = Constraints::none(&Variables::new([Variable::new("a", ["x"])]).unwrap());
    assert!(solver.among(Feasible::new(&others)).is_err());
}
