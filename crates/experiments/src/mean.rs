//! Means with their standard errors.

use std::fmt;
use std::ops::Sub;

/// Anything smaller is taken for the rounding error of a difference.
const NEGLIGIBLE: f64 = 1e-12;

/// Means keep this many significant digits, so that a last bit that differs between machines never
/// decides how one is rounded for print.
const DIGITS: usize = 9;

/// The mean of independent trials.
///
/// It prints as `0.125 ± 0.004`, with `†` if it is [`sampled`](Self::sampled).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
    /// The number of trials, which is 0 for a constant.
    pub trials: usize,
    /// Whether some trial used a probability that was estimated from random induced nets.
    pub sampled: bool,
}

impl Mean {
    /// The mean of two or more values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|x| (x - mean) * (x - mean)).sum();
        Self::new(mean, squares / (count - 1.0) / count, values.len())
    }

    fn new(value: f64, variance: f64, trials: usize) -> Self {
        Self {
            value: rounded(value, DIGITS),
            error: rounded(variance.sqrt(), DIGITS),
            trials,
            sampled: false,
        }
    }

    pub(crate) fn constant(value: f64) -> Self {
        Self::new(value, 0.0, 0)
    }

    pub(crate) fn marked(self, sampled: bool) -> Self {
        Self { sampled, ..self }
    }

    /// A weighted sum of independent means.
    pub(crate) fn sum(terms: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let (mut value, mut variance, mut trials, mut sampled) = (0.0, 0.0, 0, false);
        for (weight, mean) in terms {
            value += weight * mean.value;
            variance += (weight * mean.error) * (weight * mean.error);
            trials += mean.trials;
            sampled |= mean.sampled;
        }
        Self::new(value, variance, trials).marked(sampled)
    }

    /// The average of independent means.
    pub(crate) fn average(means: impl IntoIterator<Item = Self>) -> Self {
        let means = Vec::from_iter(means);
        let weight = 1.0 / means.len() as f64;
        Self::sum(means.into_iter().map(|mean| (weight, mean)))
    }

    /// How far the first, third, fifth, … of three or more means lie above the others. Each is set
    /// against its two neighbours, so that a steady rise or fall counts for nothing.
    pub(crate) fn alternation(means: &[Self]) -> Self {
        let mut weights = vec![0.0; means.len()];
        let inner = means.len() - 2;
        for at in 1..=inner {
            let weight = if at % 2 == 0 { 1.0 } else { -1.0 } / inner as f64;
            weights[at] += weight;
            weights[at - 1] -= weight / 2.0;
            weights[at + 1] -= weight / 2.0;
        }
        Self::sum(weights.into_iter().zip(means.iter().copied()))
    }
}

/// The difference of two independent means.
impl Sub for Mean {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::sum([(1.0, self), (-1.0, other)])
    }
}

/// Three decimals, unless the format asks for another number.
impl fmt::Display for Mean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(3);
        let mark = if self.sampled { " †" } else { "" };
        write!(f, "{:.digits$} ± {:.digits$}{mark}", self.value, self.error)
    }
}

/// The number to so many significant digits.
pub(crate) fn rounded(number: f64, digits: usize) -> f64 {
    if number.abs() < NEGLIGIBLE {
        return 0.0;
    }
    format!("{number:.*e}", digits - 1)
        .parse()
        .unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_follow_the_textbook() {
        let mean = Mean::of([2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]);
        assert_eq!(mean.to_string(), "5.000 ± 0.756");
        assert_eq!((mean - mean.marked(true)).to_string(), "0.000 ± 1.069 †");
        assert_eq!(Mean::average([mean; 4]).to_string(), "5.000 ± 0.378");
    }

    #[test]
    fn alternation_ignores_a_trend() {
        let of = |values: [f64; 5]| Mean::alternation(&values.map(Mean::constant)).value;
        assert_eq!(of([1.0, 2.0, 3.0, 4.0, 5.0]), 0.0);
        assert_eq!(of([1.5, 2.0, 3.5, 4.0, 5.5]), 0.5);
    }

    #[test]
    fn the_last_bit_changes_nothing() {
        let [below, above] = [0.0125_f64.next_down(), 0.0125_f64.next_up()];
        assert_eq!(Mean::of([below, below]), Mean::of([above, above]));
        assert_eq!(Mean::of([1e-17, -3e-17]), Mean::of([0.0, 0.0]));
    }
}
