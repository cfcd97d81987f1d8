//! Learning from pairs: as they stand where a net orders them, and otherwise through a utility.

use cpnet_core::{CpNet, Variables};
use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::comparisons::Comparisons;
use super::designs::Design;
use super::importance::{Priority, Sample, with_importance};
use super::logit::Utilities;
use super::shape::{Numbers, with_extremes};
use super::tables::best_nets;
use crate::limits::MAX_SWAP_VALUES;
use crate::settings::Training;
use crate::work::Work;

/// The share of swaps from which pairs are counted as they stand.
const SWAPS: f64 = 0.9;

/// Other pairs are counted so when they have this [`coherence`], and the result leaves at most this
/// share of trade-offs.
const COHERENT: f64 = 4.0;
const FEW_TRADE_OFFS: f64 = 0.25;

/// The share of trade-offs above which importance is learned.
const TRADE_OFFS: f64 = 0.1;

/// A net for each agent, with what matters most in it.
pub(crate) fn nets(
    variables: &Variables,
    agents: &[Vec<Design>],
    training: &Training,
    work: &Work,
) -> Vec<(CpNet, Vec<Priority>)> {
    let numbers = variables
        .vars()
        .map(|var| Numbers::of(variables, var))
        .collect_vec();
    let pooled = (agents.len() > 1).then(|| Design::merge(agents.iter().flatten().copied()));
    let all = pooled
        .as_ref()
        .or(agents.first())
        .map_or(&[][..], Vec::as_slice);
    let count = agents.iter().map(Vec::len).sum::<usize>().max(1) as f64;
    let trade_offs = |nets: &[CpNet]| {
        let own = |(net, designs): (_, &Vec<Design>)| {
            designs
                .iter()
                .filter(|design| design.is_trade_off(net))
                .count()
        };
        izip!(nets, agents).map(own).sum::<usize>() as f64 / count
    };
    let by_votes = || {
        let scorers = |designs| Comparisons::of_each(variables, &numbers, designs);
        let group = pooled.as_deref().map(scorers);
        let own = agents.iter().map(|designs| scorers(designs)).collect_vec();
        best_nets(variables, &own, group.as_ref(), training.max_parents, work)
    };
    let fit = || Utilities::fit(variables, &numbers, all, agents, training.max_parents, work);

    let narrow = variables
        .vars()
        .all(|var| variables.size(var) <= MAX_SWAP_VALUES);
    let swaps = agents
        .iter()
        .flatten()
        .filter(|design| design.is_swap())
        .count() as f64
        / count;
    let is_ordered_by_a_net = || coherence(variables, all) > COHERENT;
    let direct = match narrow {
        true if swaps >= SWAPS => Some(by_votes()),
        true if is_ordered_by_a_net() => {
            Some(by_votes()).filter(|nets| trade_offs(nets) <= FEW_TRADE_OFFS)
        }
        _ => None,
    };
    let utilities = direct.is_none().then(fit);
    let through_utilities = || Some(utilities.as_ref()?.nets(training.max_parents, work));
    let nets = direct.or_else(through_utilities).unwrap_or_default();

    let traded = training.importance && trade_offs(&nets) > TRADE_OFFS;
    let utilities = traded.then(|| utilities.unwrap_or_else(fit));
    let sample = traded.then(|| Sample::new(all, agents.len() * variables.len()));
    let finish = |(at, net): (usize, CpNet)| {
        let net = with_extremes(net, &numbers);
        match utilities.as_ref().zip(sample.as_ref()) {
            Some((utilities, sample)) if work.allows(sample.len() * variables.len()) => {
                with_importance(net, &utilities.agents[at].terms, sample, &agents[at])
            }
            _ => (net, Vec::new()),
        }
    };
    nets.into_par_iter().enumerate().map(finish).collect()
}

/// By how many standard deviations the variables of a design favour the same side more often than
/// they would if each had its two values either way round. Nobody who designs a survey arranges
/// that. It marks pairs that were picked because a net orders them.
fn coherence(variables: &Variables, designs: &[Design]) -> f64 {
    let mut wins = variables
        .vars()
        .map(|var| vec![0i64; variables.size(var)])
        .collect_vec();
    for [better, worse] in designs.iter().map(|design| design.sides) {
        for (wins, better, worse) in izip!(&mut wins, better.values(), worse.values()) {
            wins[better.index()] += 1;
            wins[worse.index()] -= 1;
        }
    }
    let (mut excess, mut variance) = (0, 1);
    for [better, worse] in designs.iter().map(|design| design.sides) {
        let signs = izip!(&wins, better.values(), worse.values()).map(|(wins, a, b)| {
            // The design's own vote is left out, or every variable would lean its way.
            (wins[a.index()] - wins[b.index()] - 2 * i64::from(a != b)).signum()
        });
        let (sum, count) = signs.fold((0, 0), |(sum, count), sign| {
            (sum + sign, count + sign.abs())
        });
        (excess, variance) = (
            excess + sum * sum - count,
            variance + 2 * count * (count - 1),
        );
    }
    excess as f64 / (variance as f64).sqrt()
}
