//! The probability of each set of parents of one variable, with its rows integrated out.

use std::array::from_fn;

use cpnet_core::Var;
use itertools::Itertools;
use rand_chacha::ChaCha8Rng;

use super::answers::{AnswerModel, ByRate};
use super::estimate::Estimate;
use super::history::History;
use super::prior::{Prior, Summary};
use super::search::{Sampled, thin};
use crate::family::normalise;
use crate::family::{Candidate, ParentSet};

/// The prior probability that no set that was found explains the answers. Without it the learner
/// would be sure of the least bad one.
const UNEXPLAINED: f64 = 0.001;

/// The number of sets that a question is judged by, and that are remembered afterwards.
const COMMITTEE: usize = 400;
const REMEMBERED: usize = 40;

/// Edges below this probability are not passed on to other variables.
const FAINT: f64 = 0.05;

pub(super) struct Posterior {
    /// The sets, each with the probability of all that it stands for.
    sets: Vec<(ParentSet, f64)>,
    /// The likeliest sets, best first, and the empty set.
    pub best: Vec<Candidate>,
    pub unexplained: f64,
    /// The logarithm of the answers' likelihood at each rate of wrong answers.
    fit: ByRate,
}

impl Posterior {
    pub fn new(
        sample: Vec<Sampled>,
        history: &History,
        model: &mut AnswerModel,
        prior: &Prior,
    ) -> Self {
        let mut scratch = Vec::new();
        let logs: Vec<ByRate> = (sample.iter())
            .map(|set| {
                let mut logs = [prior.ln_chance(&set.parents); _];
                history.for_each_cell(&set.parents, &mut scratch, |counts| {
                    let fit = &model.read(counts).fit;
                    logs = from_fn(|rate| logs[rate] + fit[rate]);
                });
                logs
            })
            .collect();

        // Each rate has its own scale, since their likelihoods can lie far apart.
        let tops: ByRate = from_fn(|rate| {
            logs.iter()
                .map(|log| log[rate])
                .fold(UNEXPLAINED.ln(), f64::max)
        });
        let scaled = |log: &ByRate| -> ByRate {
            from_fn(|rate| f64::from(((log[rate] - tops[rate]) as f32).exp()))
        };
        let likelihoods: Vec<ByRate> = logs.iter().map(scaled).collect();
        let unexplained = scaled(&[UNEXPLAINED.ln(); _]);
        let totals = (sample.iter().zip(&likelihoods)).fold(unexplained, |totals, (set, own)| {
            from_fn(|rate| totals[rate] + set.copies * own[rate])
        });
        let fit: ByRate = from_fn(|rate| tops[rate] + totals[rate].ln());
        let rates: ByRate = normalise(from_fn(|rate| prior.rates[rate].ln() + fit[rate])).0;
        let shares: ByRate = from_fn(|rate| rates[rate] / totals[rate]);
        let chance = |own: &ByRate| -> f64 { own.iter().zip(shares).map(|(a, b)| a * b).sum() };
        let chances: Vec<f64> = likelihoods.iter().map(chance).collect();

        let best = (1..sample.len())
            .k_largest_by(REMEMBERED, |&a, &b| {
                chances[a].total_cmp(&chances[b]).then(b.cmp(&a))
            })
            .chain([0])
            .map(|at| Candidate {
                parents: sample[at].parents.clone(),
                score: normalise::<8>(from_fn(|rate| {
                    shares[rate].ln() + logs[at][rate] - tops[rate]
                }))
                .1,
            })
            .sorted_by(|a, b| b.score.total_cmp(&a.score))
            .collect();
        Self {
            best,
            sets: (sample.into_iter().zip(chances))
                .map(|(set, chance)| (set.parents, set.copies * chance))
                .collect(),
            unexplained: chance(&unexplained),
            fit,
        }
    }

    /// The probability of each rate of wrong answers, given this variable's answers too.
    pub fn rates(&self, prior: &Prior) -> ByRate {
        normalise(from_fn(|rate| prior.rates[rate].ln() + self.fit[rate])).0
    }

    /// A smaller sample with about the same distribution.
    pub fn members(&self, rng: &mut ChaCha8Rng) -> Vec<(&[Var], f64)> {
        let weights: Vec<f64> = self.sets.iter().map(|set| set.1).collect();
        thin(&weights, COMMITTEE, rng)
            .map(|(at, chance)| (&self.sets[at].0[..], weights[at] / chance))
            .filter(|member| member.1 > 1e-12)
            .collect()
    }

    pub fn summary(&self, prior: &Prior, estimate: &Estimate) -> Summary {
        let mut sizes = vec![0.0; prior.sizes.len()];
        let mut edges = vec![0.0; prior.allowed.len()];
        for (parents, chance) in &self.sets {
            sizes[parents.len()] += chance;
            for parent in parents {
                edges[parent.index()] += chance;
            }
        }
        // What the others said against an edge is taken out, or it would come back to them.
        let own = |(parent, chance): (Var, f64)| {
            let against = (1.0 - chance).max(0.0) * prior.allowed[parent.index()];
            (parent, chance / (chance + against))
        };
        let edges = Var::range(edges.len()).zip(edges).map(own);
        let stated = estimate
            .answered_cells()
            .map(|cell| cell.counts)
            .filter(|c| c.0[0] + c.0[1] > 0);
        Summary {
            fit: self.fit,
            sizes,
            parents: edges.filter(|edge| edge.1 > FAINT).collect(),
            answered: stated.clone().map(|counts| counts.total()).sum(),
            skipped: stated.map(|counts| counts.0[2]).sum(),
        }
    }
}
