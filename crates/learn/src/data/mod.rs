//! Learning from data that was collected beforehand.

mod choices;
mod pairs;
mod search;
mod utility;

use std::hash::Hash;

use cpnet_core::{CpNet, Cpt, Outcome, Pair, Table, Var, Variables};
use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::choices::Choices;
use self::pairs::Comparisons;
use self::search::best_nets;
use self::utility::{Utility, trade_offs};
use crate::{Error, limits};

/// Rows of data.
#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    /// Comparisons, which may differ in any number of variables and may contradict each other.
    Pairs(&'a [Pair]),
    /// Outcomes that somebody chose, the better ones more often.
    Choices(&'a [Outcome]),
}

/// A net that was learned from data, and what it rests on.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The net, which is acyclic. A row without evidence holds no preference.
    pub net: CpNet,
    /// For each variable, the support for each row of its table.
    pub support: Vec<Table<Support>>,
    /// The rows of data that were used, repeats included.
    pub rows_used: usize,
    /// The rows that say nothing: pairs of equal outcomes.
    pub rows_unused: usize,
    /// The used rows that repeat an earlier one.
    pub rows_repeated: usize,
}

/// The rows of data that bear on one row of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Support {
    /// Pairs with both sides in the row that it orders as they do; or choices of a top value.
    pub agreeing: usize,
    /// The other pairs with both sides in the row that differ in the variable; or other choices.
    pub opposing: usize,
    /// Pairs that differ in the variable and have just one side in the row.
    pub indirect: usize,
}

/// Learns the acyclic net that describes the data most briefly, among those that it finds.
pub fn learn(variables: &Variables, data: Data, max_parents: usize) -> Result<Learned, Error> {
    let mut learned = match data {
        Data::Pairs(pairs) => fit(variables, &[pairs], max_parents),
        Data::Choices(choices) => fit(variables, &[choices], max_parents),
    }?;
    Ok(learned.swap_remove(0))
}

/// Learns a net from each agent's pairs. All nets follow one order of the variables, so they make
/// an O-legal [`Profile`](cpnet_core::Profile).
pub fn learn_agents_from_pairs(
    variables: &Variables,
    agents: &[impl AsRef<[Pair]> + Sync],
    max_parents: usize,
) -> Result<Vec<Learned>, Error> {
    fit(variables, agents, max_parents)
}

/// As [`learn_agents_from_pairs`], from each agent's choices.
pub fn learn_agents_from_choices(
    variables: &Variables,
    agents: &[impl AsRef<[Outcome]> + Sync],
    max_parents: usize,
) -> Result<Vec<Learned>, Error> {
    fit(variables, agents, max_parents)
}

/// Distinct rows of data, each with its count.
type Counted<'a, E> = Vec<(&'a E, usize)>;

/// A kind of row of data.
trait Example: Eq + Hash + Sync + Sized {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome>;
    fn is_informative(&self) -> bool;
    /// A net for each agent.
    fn nets(variables: &Variables, agents: &[Counted<Self>], max_parents: usize) -> Vec<CpNet>;
    /// Counts the row of data for the rows of the variable's table that it bears on.
    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Support>);
}

fn fit<E: Example>(
    variables: &Variables,
    agents: &[impl AsRef<[E]> + Sync],
    max_parents: usize,
) -> Result<Vec<Learned>, Error> {
    limits::check(variables, max_parents)?;
    let counted: Vec<Counted<E>> = agents.iter().map(|rows| distinct(rows.as_ref())).collect();
    let mut outcomes = counted.iter().flatten().flat_map(|(row, _)| row.outcomes());
    outcomes.try_for_each(|outcome| variables.check(outcome))?;
    let nets = E::nets(variables, &counted, max_parents);
    let learned = izip!(nets, &counted, agents).map(|(net, rows, all)| {
        let support = variables.vars().map(|var| {
            let mut support = net.table(var).map(|_| Support::default());
            for (row, count) in rows {
                row.credit(*count, var, net.table(var), &mut support);
            }
            support
        });
        let rows_used = rows.iter().map(|(_, count)| count).sum();
        Learned {
            support: support.collect(),
            net,
            rows_used,
            rows_unused: all.as_ref().len() - rows_used,
            rows_repeated: rows_used - rows.len(),
        }
    });
    Ok(learned.collect())
}

/// The informative rows with their counts, in the order in which each first appears.
fn distinct<E: Example>(rows: &[E]) -> Counted<'_, E> {
    let mut counts: FxHashMap<&E, usize> = FxHashMap::default();
    let informative = rows.iter().filter(|row| row.is_informative());
    informative
        .clone()
        .for_each(|row| *counts.entry(row).or_default() += 1);
    informative
        .filter_map(|row| counts.remove_entry(row))
        .collect()
}

impl Example for Outcome {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        std::iter::once(self)
    }

    fn is_informative(&self) -> bool {
        true
    }

    fn nets(variables: &Variables, agents: &[Counted<Self>], max_parents: usize) -> Vec<CpNet> {
        let scorers = agents.iter().map(|rows| Choices::of_each(variables, rows));
        best_nets(variables, &scorers.collect_vec(), max_parents)
    }

    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Support>) {
        let row = table.parents().row(self);
        if table[row].better_than(self[var]).is_empty() {
            support[row].agreeing += count;
        } else {
            support[row].opposing += count;
        }
    }
}

/// The share of trade-offs among the pairs above which they are read through a [`Utility`].
const TRADE_OFFS: f64 = 0.25;

impl Example for Pair {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        [&self.better, &self.worse].into_iter()
    }

    fn is_informative(&self) -> bool {
        self.better != self.worse
    }

    fn nets(variables: &Variables, agents: &[Counted<Self>], max_parents: usize) -> Vec<CpNet> {
        let nets_from = |agents: &[Vec<(&Pair, f64)>]| {
            let scorers = agents
                .iter()
                .map(|pairs| Comparisons::of_each(variables, pairs));
            best_nets(variables, &scorers.collect_vec(), max_parents)
        };
        let agents = agents.iter().map(|rows| weighted(rows)).collect_vec();
        let nets = nets_from(&agents);
        let pairs = izip!(&nets, &agents)
            .flat_map(|(net, pairs)| pairs.iter().map(move |pair| (net, pair.0)));
        let traded = pairs
            .clone()
            .filter(|(net, pair)| trade_offs(net, pair))
            .count();
        if traded as f64 <= TRADE_OFFS * pairs.count() as f64 {
            return nets;
        }
        let swaps: Vec<Vec<(Pair, f64)>> = (agents.par_iter())
            .map(|pairs| Utility::fit(variables, pairs, max_parents).swaps())
            .collect();
        let borrowed = swaps
            .iter()
            .map(|swaps| swaps.iter().map(|(pair, weight)| (pair, *weight)).collect());
        nets_from(&borrowed.collect_vec())
    }

    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Support>) {
        let (better, worse) = (self.better[var], self.worse[var]);
        if better == worse {
            return;
        }
        let [row, other] = [&self.better, &self.worse].map(|side| table.parents().row(side));
        if row != other {
            support[row].indirect += count;
            support[other].indirect += count;
        } else if table[row].prefers(better, worse) {
            support[row].agreeing += count;
        } else {
            support[row].opposing += count;
        }
    }
}

/// Each pair in the direction that it mostly went, weighted by its margin over the square root of
/// its count. Repeats share whatever is peculiar to their two outcomes, so they are worth less
/// than as many different pairs.
fn weighted<'a>(counted: &[(&'a Pair, usize)]) -> Vec<(&'a Pair, f64)> {
    let counts: FxHashMap<_, _> = (counted.iter())
        .map(|(pair, count)| ((&pair.better, &pair.worse), *count))
        .collect();
    let weigh = |&(pair, won): &(&'a Pair, usize)| {
        let lost = counts
            .get(&(&pair.worse, &pair.better))
            .copied()
            .unwrap_or(0);
        (won > lost).then(|| (pair, (won - lost) as f64 / ((won + lost) as f64).sqrt()))
    };
    counted.iter().filter_map(weigh).collect()
}
