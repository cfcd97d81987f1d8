//! From the best parents to nets, in which an agent borrows from the group.

use cpnet_core::{CpNet, Cpt, Order, Table, Var, Variables};
use itertools::Itertools;
use rayon::prelude::*;

use super::search::{Scorer, best_parents};
use crate::family::{ParentSet, assemble};
use crate::ranked_pairs::RankedPairs;
use crate::work::Work;

/// The data about one variable, as a source of tables.
pub(super) trait Tabulator: Scorer {
    /// The table that earns the score of these parents.
    fn table(&self, parents: &[Var]) -> Cpt;
    /// The weight of the examples that a table gets wrong, and half that of those it leaves open.
    fn misfit(&self, table: &Cpt) -> f64;
}

/// The best nets that share an order, from each agent's data about each variable.
///
/// An agent takes the group's table where that fits its examples as well as its own would. Where it
/// keeps its own, the group settles what that leaves open.
pub(super) fn best_nets<T: Tabulator>(
    variables: &Variables,
    agents: &[Vec<T>],
    group: Option<&Vec<T>>,
    max_parents: usize,
    work: &Work,
) -> Vec<CpNet> {
    let shared = group.and_then(|group| {
        best_nets(
            variables,
            std::slice::from_ref(group),
            None,
            max_parents,
            work,
        )
        .pop()
    });
    let borrowed = |var: Var, at: usize, own: &Cpt| {
        let (data, table) = (&agents[at][var.index()], shared.as_ref()?.table(var));
        (data.misfit(table) <= data.misfit(own)).then_some(table)
    };
    let rival = |var: Var, at: usize, parents: &[Var]| {
        let own = group.map(|_| agents[at][var.index()].table(parents))?;
        Some(ParentSet::from_slice(borrowed(var, at, &own)?.parents()))
    };
    let parents = best_parents(variables, agents, max_parents, work, rival);
    let of_var = |(at, sets): (usize, &Vec<ParentSet>)| {
        let (var, mut pooled) = (Var::new(at), rustc_hash::FxHashMap::default());
        let of_agent = |(agent, parents): (usize, &ParentSet)| {
            let (own, size) = (agents[agent][at].table(parents), variables.size(var));
            if let Some(table) =
                borrowed(var, agent, &own).filter(|table| table.parents() == own.parents())
            {
                return table.clone();
            }
            let Some(group) = group.filter(|_| own.incomplete_row(size).is_some()) else {
                return own.without_idle_parents();
            };
            let pooled = pooled
                .entry(parents.clone())
                .or_insert_with(|| group[at].table(parents));
            Table::from_fn(own.parents().clone(), |row| {
                extended(&own[row], &pooled[row], size)
            })
            .without_idle_parents()
        };
        sets.iter()
            .enumerate()
            .map(of_agent)
            .collect_vec()
            .into_iter()
    };
    let mut tables: Vec<_> = parents.par_iter().enumerate().map(of_var).collect();
    let net = |_| assemble(variables, tables.iter_mut().filter_map(Iterator::next));
    agents.iter().map(net).collect()
}

/// An order, with as much of another as fits in.
fn extended(own: &Order, other: &Order, size: usize) -> Order {
    own.union(other).unwrap_or_else(|| {
        let mut ranking = RankedPairs::new(size);
        for order in [own, other] {
            for better in order.ranking(size) {
                order
                    .worse_than(better)
                    .iter()
                    .for_each(|worse| ranking.offer(better, worse));
            }
        }
        ranking.order()
    })
}
