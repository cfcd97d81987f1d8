//! How answers arise from a preference: some are wrong, and some questions are passed over.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use crate::family::normalise;
use crate::question::Preference;

/// A number for each of the [`ERROR_RATES`].
pub(super) type ByRate = [f64; 8];

/// The rates of wrong answers that are weighed against each other, and their prior probabilities.
pub(super) const ERROR_RATES: ByRate = [0.0001, 0.005, 0.02, 0.05, 0.1, 0.15, 0.22, 0.32];
pub(super) const ERROR_PRIOR: ByRate = [0.35, 0.15, 0.15, 0.14, 0.11, 0.06, 0.03, 0.01];

/// The prior probability that a cell holds no preference, once the user could not say about the
/// variable.
const INDIFFERENCE: f64 = 0.2;

/// How often somebody without a preference picks a side all the same, wrong answers aside.
const GUESSING: f64 = 0.05;

/// How often each [`Preference`] was given in a *cell*: about one pair of values, in one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Counts(pub [u32; 3]);

impl Counts {
    pub fn add(&mut self, answer: Preference) {
        self.0[answer as usize] += 1;
    }

    pub fn total(self) -> u32 {
        self.0.iter().sum()
    }
}

/// What a cell's answers say. Its *truth* is the answer that a flawless user would give.
#[derive(Clone, Copy)]
pub(super) struct CellPosterior {
    /// The logarithm of the answers' probability at each rate, over that of random answers.
    pub fit: ByRate,
    /// The probability of each truth.
    pub truth: [f64; 3],
}

impl CellPosterior {
    pub fn verdict(&self) -> Preference {
        let likelier = |a: &Preference, b: &Preference| {
            self.truth[*a as usize].total_cmp(&self.truth[*b as usize])
        };
        Preference::ALL
            .into_iter()
            .max_by(likelier)
            .unwrap_or(Preference::Neither)
    }
}

/// The probability that the likeliest truth is not the real one.
pub(super) fn doubt(truth: [f64; 3]) -> f64 {
    truth.iter().sum::<f64>() - truth.into_iter().fold(0.0, f64::max)
}

/// The model of the answers about one variable.
pub(super) struct AnswerModel {
    /// The probability of each rate of wrong answers.
    pub rates: ByRate,
    /// The prior probability of each truth.
    pub prior: [f64; 3],
    /// For each rate, truth and answer, the logarithm of the answer's probability over that of a
    /// random answer.
    weights: [[[f64; 3]; 3]; 8],
    posteriors: FxHashMap<Counts, CellPosterior>,
}

impl AnswerModel {
    /// `skipping` is how often the user cannot say despite a preference, and `unsaid` is the share
    /// of "cannot say" among the answers about this variable.
    pub fn new(rates: ByRate, skipping: f64, unsaid: f64) -> Self {
        let (none, skip) = if unsaid > 0.0 {
            (INDIFFERENCE, skipping)
        } else {
            (0.0, 0.0)
        };
        let random = unsaid.min(1.0 / 3.0);
        let random = [(1.0 - random) / 2.0, (1.0 - random) / 2.0, random];
        let weights = ERROR_RATES.map(|rate| {
            let (right, wrong) = ((1.0 - skip) * (1.0 - rate), (1.0 - skip) * rate);
            let guess = (GUESSING + rate) / 2.0;
            let chances = [
                [right, wrong, skip],
                [wrong, right, skip],
                [guess, guess, 1.0 - 2.0 * guess],
            ];
            chances.map(|row| {
                from_fn(|a| {
                    if random[a] > 0.0 {
                        (row[a] / random[a]).ln()
                    } else {
                        0.0
                    }
                })
            })
        });
        Self {
            rates,
            prior: [(1.0 - none) / 2.0, (1.0 - none) / 2.0, none],
            weights,
            posteriors: FxHashMap::default(),
        }
    }

    pub fn set_rates(&mut self, rates: ByRate) {
        self.rates = rates;
        self.posteriors.clear();
    }

    /// The weights, by truth and answer, at the listed rate that is just above the expected one.
    pub fn typical_weights(&self) -> [[f64; 3]; 3] {
        let expected: f64 = self.rates.iter().zip(ERROR_RATES).map(|(p, r)| p * r).sum();
        let at = ERROR_RATES.partition_point(|&rate| rate < expected);
        self.weights[at.min(ERROR_RATES.len() - 1)]
    }

    #[inline]
    pub fn read(&mut self, counts: Counts) -> &CellPosterior {
        self.posteriors.entry(counts).or_insert_with(|| {
            let mut posterior = CellPosterior {
                fit: ByRate::default(),
                truth: [0.0; 3],
            };
            for (at, weights) in self.weights.iter().enumerate() {
                let likelihood = |truth: usize| -> f64 {
                    (0..3)
                        .map(|a| f64::from(counts.0[a]) * weights[truth][a])
                        .sum()
                };
                let (truth, fit) =
                    normalise(from_fn::<_, 3, _>(|t| self.prior[t].ln() + likelihood(t)));
                posterior.fit[at] = fit;
                posterior.truth = from_fn(|t| posterior.truth[t] + self.rates[at] * truth[t]);
            }
            posterior
        })
    }
}
