//! Priors that are fitted to the data (empirical Bayes).

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::basis::Role;
use super::model::Model;
use crate::work::Work;

/// The most coefficients whose correlations across agents are fitted.
const CORRELATED: usize = 32;

/// The agents that the first guess at their spread is worth.
const GUESS: f64 = 3.0;

/// The rounds of expectation maximisation over all agents.
const ROUNDS: usize = 12;

/// Fits a model along with the scale of each role of its terms (MacKay, 1992).
pub(super) fn fit_scales(model: &mut Model, work: &Work) {
    let roles = (0..model.features.len()).into_group_map_by(|&at| model.features[at].role);
    model
        .features
        .iter_mut()
        .for_each(|feature| feature.precision = 1.0);
    for _ in 0..4 {
        if !work.allows(model.cost()) {
            break;
        }
        model.fit(2);
        for (role, members) in &roles {
            // A weak prior on the scale: wide for main terms, and narrow for bends.
            let (mut determined, mut squares) = if *role == Role::Main {
                (0.5, 2.0)
            } else {
                (0.5, 0.05)
            };
            for &at in members {
                let feature = &model.features[at];
                determined += (1.0 - feature.precision * model.covariance(at, at)).max(0.0);
                squares += feature.term.coefficient.powi(2);
            }
            let precision = (determined / squares).max(0.03);
            members
                .iter()
                .for_each(|&at| model.features[at].precision = precision);
        }
    }
    model.fit(6);
}

/// Fits agents' models, which have the group's features, as draws from one normal distribution.
/// Its mean and covariance are fitted too, so each agent borrows from the others as far as they are
/// alike (a mixed logit, by expectation maximisation with Laplace's approximation).
pub(super) fn fit_agents(group: &Model, agents: &mut [Model], work: &Work) {
    let size = group.features.len();
    let joint = if size <= CORRELATED { size } else { 0 };
    let of = |model: &Model| DVector::from_fn(size, |at, _| model.features[at].term.coefficient);
    // Until many agents show otherwise, they differ about as widely as their tastes are strong.
    let guess = DVector::from_fn(size, |at, _| match &group.features[at] {
        feature if matches!(feature.role, Role::Interaction(_)) => {
            feature.term.coefficient.powi(2) / 2.0
        }
        feature => 1.0 / feature.precision,
    });
    let (mut mean, mut variances) = (of(group), guess.clone());
    let mut covariance = DMatrix::from_diagonal(&guess.rows(0, joint));
    let (count, weight) = (agents.len() as f64, GUESS + joint as f64 / 2.0);
    for round in 0..ROUNDS {
        let precision = covariance
            .cholesky()
            .expect("the guess keeps it positive")
            .inverse();
        agents
            .par_iter_mut()
            .filter(|model| round == 0 || work.allows(model.cost() * joint.max(1)))
            .for_each(|model| {
                model.joint.clone_from(&precision);
                for (at, feature) in model.features.iter_mut().enumerate() {
                    (feature.centre, feature.precision) = (mean[at], 1.0 / variances[at]);
                }
                model.fit(if round == 0 { 4 } else { 2 });
            });
        mean = agents.iter().map(of).sum::<DVector<f64>>() / count;
        let moment = |a: usize, b: usize| {
            let own = |model: &Model| {
                let gap = |at: usize| model.features[at].term.coefficient - mean[at];
                gap(a) * gap(b) + model.covariance(a, b)
            };
            (agents.iter().map(own).sum::<f64>() + if a == b { weight * guess[a] } else { 0.0 })
                / (count + weight)
        };
        (variances, covariance) = (
            DVector::from_fn(size, |at, _| moment(at, at)),
            DMatrix::from_fn(joint, joint, moment),
        );
    }
}
