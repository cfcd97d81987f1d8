//! What the answers about all other variables lead us to expect of one variable.

use std::array::from_fn;

use cpnet_core::Var;

use super::answers::{ByRate, ERROR_PRIOR};
use crate::family::normalise;

/// What one variable's answers say about the user and the graph.
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    /// The logarithm of the answers' likelihood at each rate of wrong answers.
    pub fit: ByRate,
    /// The probability of each number of parents.
    pub sizes: Vec<f64>,
    /// The likely parents, with their probabilities.
    pub parents: Vec<(Var, f64)>,
    /// The answers in cells where a preference was stated, and how many were "cannot say".
    pub answered: u32,
    pub skipped: u32,
}

/// Before any answer, it is as if this many variables had been seen without parents, and fewer by
/// this factor with each further parent.
const ROOTS: f64 = 1.5;
const DECAY: f64 = 0.7;

/// The least that a cycle can lower the odds of an edge, since the rest of the cycle may be wrong.
const CYCLE: f64 = 0.001;

/// The pairs of siblings that it takes to believe half of what they say about popular parents.
const SIBLINGS: f64 = 20.0;

pub(super) struct Prior {
    /// The probability of each rate of wrong answers.
    pub rates: ByRate,
    /// How often the user cannot say despite a preference.
    pub skipping: f64,
    /// The probability of each number of parents.
    pub sizes: Vec<f64>,
    /// For each variable, the probability that it is no descendant.
    pub allowed: Vec<f64>,
    /// The logarithm of each variable's weight as a parent.
    affinities: Vec<f64>,
    /// For each size, the logarithm of the prior of a set of parents whose weights are 1.
    by_size: Vec<f64>,
}

impl Prior {
    /// The prior of `var`, whose parents may be up to `max_parents` of the candidates.
    pub fn new(summaries: &[Summary], var: Var, candidates: &[Var], max_parents: usize) -> Self {
        let others = (Var::range(summaries.len()).zip(summaries)).filter(|other| other.0 != var);
        let mut fit = ERROR_PRIOR.map(f64::ln);
        let usual = std::iter::successors(Some(ROOTS), |weight| Some(weight * DECAY));
        let mut sizes: Vec<f64> = usual.take(max_parents.min(candidates.len()) + 1).collect();
        let mut children = vec![Vec::new(); summaries.len()];
        for (other, summary) in others {
            fit = from_fn(|rate| fit[rate] + summary.fit[rate]);
            sizes
                .iter_mut()
                .zip(&summary.sizes)
                .for_each(|(sum, chance)| *sum += chance);
            for &(parent, chance) in &summary.parents {
                children[parent.index()].push((other, chance));
            }
        }
        let total: f64 = sizes.iter().sum();
        sizes.iter_mut().for_each(|size| *size /= total);

        let reached = descendants(&children, var);
        let allowed: Vec<f64> = reached.iter().map(|p| (1.0 - p).max(CYCLE)).collect();
        let popularities = popularities(&children);
        // The total weight of the sets of each size.
        let mut totals = vec![0.0; sizes.len()];
        totals[0] = 1.0;
        for candidate in candidates {
            for size in (1..totals.len()).rev() {
                totals[size] += totals[size - 1] * popularities[candidate.index()];
            }
        }
        let skipped: u32 = summaries.iter().map(|s| s.skipped).sum();
        let answered: u32 = summaries.iter().map(|s| s.answered).sum();
        Self {
            rates: normalise(fit).0,
            skipping: (f64::from(skipped) + 0.5) / (f64::from(answered) + 10.0),
            by_size: sizes
                .iter()
                .zip(totals)
                .map(|(p, total)| (p / total).ln())
                .collect(),
            affinities: allowed
                .iter()
                .zip(popularities)
                .map(|(a, b)| (a * b).ln())
                .collect(),
            sizes,
            allowed,
        }
    }

    pub fn max_parents(&self) -> usize {
        self.sizes.len() - 1
    }

    #[inline]
    pub fn ln_affinity(&self, parents: &[Var]) -> f64 {
        parents
            .iter()
            .map(|parent| self.affinities[parent.index()])
            .sum()
    }

    /// The logarithm of the prior probability of a set of parents.
    pub fn ln_chance(&self, parents: &[Var]) -> f64 {
        self.by_size[parents.len()] + self.ln_affinity(parents)
    }

    /// The probability of at least this many parents.
    pub fn at_least(&self, size: usize) -> f64 {
        self.sizes.iter().skip(size).sum()
    }
}

/// For each variable, the probability of the likeliest path to it from `root`.
fn descendants(children: &[Vec<(Var, f64)>], root: Var) -> Vec<f64> {
    let mut reached = vec![0.0; children.len()];
    reached[root.index()] = 1.0;
    let mut pending = std::collections::VecDeque::from([root]);
    while let Some(parent) = pending.pop_front() {
        for &(child, chance) in &children[parent.index()] {
            let chance = chance * reached[parent.index()];
            if chance > reached[child.index()] {
                reached[child.index()] = chance;
                pending.push_back(child);
            }
        }
    }
    reached
}

/// Each variable's weight as a parent. One that has children is likelier to have another, as far as
/// the numbers of children vary more than chance would make them (a Pólya urn, fitted by moments).
fn popularities(children: &[Vec<(Var, f64)>]) -> Vec<f64> {
    let counts: Vec<f64> = children
        .iter()
        .map(|own| own.iter().map(|child| child.1).sum())
        .collect();
    let squares: f64 = children
        .iter()
        .flatten()
        .map(|child| child.1 * child.1)
        .sum();
    let siblings = counts.iter().map(|count| count * count).sum::<f64>() - squares;
    let by_chance = counts.iter().sum::<f64>().powi(2) / counts.len() as f64;
    let attraction = ((siblings - by_chance) / (by_chance + SIBLINGS)).max(0.0);
    counts
        .iter()
        .map(|count| 1.0 + attraction * count)
        .collect()
}
