//! Learning from pairs: as they stand, or through a utility when many of them are trade-offs.

use cpnet_core::{CpNet, Pair, Variables};
use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Counted;
use super::comparisons::Comparisons;
use super::search::best_nets;
use super::utility::{Utility, trade_offs};
use crate::work::Work;

/// The share of trade-offs among the pairs above which they are read through a [`Utility`].
const TRADE_OFFS: f64 = 0.25;

/// A net for each agent.
pub(crate) fn nets(
    variables: &Variables,
    agents: &[Counted<Pair>],
    max_parents: usize,
    work: &Work,
) -> Vec<CpNet> {
    let nets_from = |agents: &[Vec<(&Pair, f64)>]| {
        let scorers = agents
            .iter()
            .map(|pairs| Comparisons::of_each(variables, pairs));
        best_nets(variables, &scorers.collect_vec(), max_parents, work)
    };
    let agents = agents.iter().map(|rows| weighted(rows)).collect_vec();
    let nets = nets_from(&agents);
    let pairs =
        izip!(&nets, &agents).flat_map(|(net, pairs)| pairs.iter().map(move |pair| (net, pair.0)));
    let traded = pairs
        .clone()
        .filter(|(net, pair)| trade_offs(net, pair))
        .count();
    if traded as f64 <= TRADE_OFFS * pairs.count() as f64 {
        return nets;
    }
    let swaps: Vec<Vec<(Pair, f64)>> = (agents.par_iter())
        .map(|pairs| Utility::fit(variables, pairs, max_parents, work).swaps())
        .collect();
    let borrowed = swaps
        .iter()
        .map(|swaps| swaps.iter().map(|(pair, weight)| (pair, *weight)).collect());
    nets_from(&borrowed.collect_vec())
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
