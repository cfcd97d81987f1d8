//! Letting a net have cycles, as long as it stays consistent.

use cpnet_core::{
    Budget, CpNet, Cpt, Flip, Order, Outcome, Table, Value, ValueSet, Var, Variables,
};
use cpnet_dominance::{Consistency, ImprovingCycle, Solver};

use crate::family::assemble;

/// The most preferences to give up for the sake of consistency, before giving up a whole table.
const REPAIRS: usize = 64;

/// What one check of consistency may take: in steps, so that every machine gives the same net.
const CHECK: Budget = Budget::steps(1 << 24);

/// The acyclic tables, with as many of the wanted ones in their place as can be shown consistent.
/// Those at the end of the list are given up first. `margin` tells by how many answers a flip wins.
pub(super) fn consistent(
    variables: &Variables,
    acyclic: &[Cpt],
    wanted: &[(Var, Cpt)],
    margin: impl Fn(&Cpt, &Outcome, Flip) -> i64,
) -> CpNet {
    let attempt = |kept: usize| {
        let mut tables = acyclic.to_vec();
        for (var, table) in &wanted[..kept] {
            tables[var.index()] = table.clone();
        }
        for _ in 0..REPAIRS {
            let net = assemble(variables, tables.iter().map(Table::without_idle_parents));
            match Solver::new(&net).with_budget(CHECK).consistency() {
                Consistency::Consistent => return Some(net),
                Consistency::Inconsistent(cycle) => {
                    break_cycle(variables, &mut tables, &cycle, &margin)
                }
                Consistency::Unknown(_) => break,
            }
        }
        None
    };
    let found = (1..=wanted.len()).rev().find_map(attempt);
    found.unwrap_or_else(|| assemble(variables, acyclic.to_vec()))
}

/// Takes out the weakest preference on a cycle. It must be between neighbours in their row, or it
/// would still follow from the others.
fn break_cycle(
    variables: &Variables,
    tables: &mut [Cpt],
    cycle: &ImprovingCycle,
    margin: impl Fn(&Cpt, &Outcome, Flip) -> i64,
) {
    let mut steps = Vec::new();
    for (mut outcome, step) in cycle.outcomes().zip(&cycle.flips) {
        let Flip { var, to: goal } = step.flip;
        let order = tables[var.index()].at(&outcome);
        while outcome[var] != goal {
            let between = order.better_than(outcome[var]) & order.worse_than(goal);
            let lowest = |&value: &Value| !order.worse_than(value).intersects(&between);
            let to = between.iter().find(lowest).unwrap_or(goal);
            steps.push((outcome.clone(), Flip { var, to }));
            outcome[var] = to;
        }
    }
    let weakest = steps
        .into_iter()
        .min_by_key(|(outcome, flip)| margin(&tables[flip.var.index()], outcome, *flip));
    let (outcome, Flip { var, to }) = weakest.expect("a cycle has flips");
    let table = &mut tables[var.index()];
    let (row, order) = (table.parents().row(&outcome), table.at(&outcome));
    let weaker = Order::closure(variables.size(var), |value| match value == outcome[var] {
        true => order.better_than(value) - ValueSet::single(to),
        false => order.better_than(value),
    });
    let mut rows = table.rows().to_vec();
    rows[row.index()] = weaker.expect("part of an order has no cycle");
    *table = Table::new(table.parents().clone(), rows).expect("the rows are as many");
}
