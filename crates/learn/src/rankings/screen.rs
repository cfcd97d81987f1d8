//! One variable's values in one context, and how much there is to learn from their ranking.

use cpnet_core::{Outcome, Value, Var};
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::posterior::{NOISE, normal};

/// The most options to rank at once.
const MOST_OPTIONS: usize = 6;

#[derive(Clone)]
pub(super) struct Screen {
    pub var: Var,
    pub context: Outcome,
    pub values: Vec<Value>,
}

impl Screen {
    /// The number of other variables in which a context differs from its own.
    pub fn distance(&self, context: &Outcome) -> usize {
        self.context
            .differences(context)
            .filter(|&other| other != self.var)
            .count()
    }
}

/// What the posterior expects of a variable's values in one context.
pub(super) struct Forecast {
    /// The share of their pairs that it is expected to order wrongly.
    pub error: f64,
    /// The values that are most worth ranking, and about how many bits that would give.
    pub values: Vec<Value>,
    pub information: f64,
}

impl Forecast {
    pub fn new(means: &DVector<f64>, covariance: &DMatrix<f64>) -> Self {
        let size = means.len();
        let (mut error, mut bits) = (0.0, DMatrix::zeros(size, size));
        for (a, b) in (0..size).tuple_combinations() {
            let lead = means[a] - means[b];
            let variance =
                (covariance[(a, a)] + covariance[(b, b)] - 2.0 * covariance[(a, b)]).max(1e-12);
            error += normal(-lead.abs() / variance.sqrt());
            bits[(a, b)] = information(lead, variance);
            bits[(b, a)] = bits[(a, b)];
        }
        // Grown from the most telling pair.
        let mut chosen = vec![bits.iamax_full().0];
        let mut gains = bits.column(chosen[0]).into_owned();
        let mut total = 0.0;
        while chosen.len() < size.min(MOST_OPTIONS) {
            let left = (0..size).filter(|at| !chosen.contains(at));
            let next = left
                .max_by(|&a, &b| gains[a].total_cmp(&gains[b]))
                .expect("a value is left");
            total += gains[next];
            gains += bits.column(next);
            chosen.push(next);
        }
        Self {
            error: error / crate::family::pair_count(size) as f64,
            // The pairs overlap, and a longer ranking takes more effort.
            information: total / (chosen.len() as f64).sqrt(),
            values: chosen.into_iter().map(Value::new).collect(),
        }
    }
}

/// What one comparison tells about the coefficients (Houlsby et al., 2011, equation 5).
fn information(lead: f64, variance: f64) -> f64 {
    let noise = NOISE * NOISE;
    let chance = normal(-lead.abs() / (variance + noise).sqrt()).max(1e-300);
    let entropy = -chance * chance.log2() - (1.0 - chance) * (1.0 - chance).log2();
    let blur = noise * std::f64::consts::PI * std::f64::consts::LN_2 / 2.0;
    let irreducible =
        (blur / (variance + blur)).sqrt() * (-lead * lead / (2.0 * (variance + blur))).exp();
    (entropy - irreducible).max(0.0)
}
