//! How results decide a claim.

use std::cmp::Ordering;
use std::fmt;

use crate::Mean;

/// A difference counts when it passes this many standard errors. Two would too often be passed by
/// chance, as one claim can rest on dozens of points.
const ERRORS: f64 = 3.0;

/// What the results say about a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They bear it out.
    Holds,
    /// They bear it out at some points only.
    Partly,
    /// They contradict it.
    Fails,
    /// They are within sampling error of both.
    Inconclusive,
}

/// A claim with its verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// What is claimed.
    pub text: String,
    /// What the results say about it.
    pub verdict: Verdict,
    /// The figures behind the verdict.
    pub evidence: String,
}

impl Verdict {
    pub(crate) fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }

    /// The verdict on the claim that this margin is above zero.
    pub(crate) fn positive(margin: Mean) -> Self {
        match sign(margin) {
            Ordering::Greater => Self::Holds,
            Ordering::Equal if margin.error > 0.0 => Self::Inconclusive,
            _ => Self::Fails,
        }
    }

    /// The verdict on the claim that no mean is above the limit.
    pub(crate) fn at_most(limit: f64, means: impl IntoIterator<Item = Mean>) -> Self {
        let verdicts = Vec::from_iter(
            means
                .into_iter()
                .map(|mean| Self::positive(mean - Mean::constant(limit))),
        );
        match () {
            () if verdicts.contains(&Self::Holds) => Self::Fails,
            () if verdicts.contains(&Self::Inconclusive) => Self::Inconclusive,
            () => Self::Holds,
        }
    }

    /// The verdict on the claim that margins are above zero throughout, with the count behind it.
    pub(crate) fn throughout(margins: impl IntoIterator<Item = Mean>) -> (Self, String) {
        let verdicts = Vec::from_iter(margins.into_iter().map(Self::positive));
        let count = |verdict| verdicts.iter().filter(|&&other| other == verdict).count();
        let (holds, fails, all) = (count(Self::Holds), count(Self::Fails), verdicts.len());
        let verdict = match (holds, fails) {
            (0, 0) => Self::Inconclusive,
            (0, _) => Self::Fails,
            (_, 0) if 2 * holds > all => Self::Holds,
            _ => Self::Partly,
        };
        (
            verdict,
            format!("true at {holds} of {all} points, false at {fails}"),
        )
    }

    /// The verdict on a paper's table, from our mean and its value in each cell. Its values are
    /// means of `trials` trials, which are taken to scatter as ours do.
    pub(crate) fn matching(
        cells: impl IntoIterator<Item = (Mean, f64)>,
        trials: usize,
    ) -> (Self, String) {
        let matches = |(ours, value): (Mean, f64)| {
            let error = ours.error * (ours.trials as f64 / trials as f64).sqrt();
            sign(
                ours - Mean {
                    error,
                    ..Mean::constant(value)
                },
            )
            .is_eq()
        };
        let matches = Vec::from_iter(cells.into_iter().map(matches));
        let (equal, all) = (
            matches.iter().filter(|&&equal| equal).count(),
            matches.len(),
        );
        let verdict = match () {
            () if equal == all => Self::Holds,
            () if 2 * equal > all => Self::Partly,
            () => Self::Fails,
        };
        (
            verdict,
            format!("{equal} of {all} values match within sampling error"),
        )
    }
}

/// The side of zero on which a mean lies, or `Equal` if it is within sampling error of zero.
pub(crate) fn sign(mean: Mean) -> Ordering {
    if mean.value.abs() > ERRORS * mean.error {
        mean.value.total_cmp(&0.0)
    } else {
        Ordering::Equal
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "Holds",
            Self::Partly => "Partly",
            Self::Fails => "Fails",
            Self::Inconclusive => "Inconclusive",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    fn near(value: f64) -> Mean {
        Mean {
            value,
            error: 0.1,
            trials: 100,
            sampled: false,
        }
    }

    #[test]
    fn a_margin_must_pass_three_standard_errors() {
        let verdicts = [0.31, 0.29, -0.29, -0.31].map(|value| Verdict::positive(near(value)));
        assert_eq!(verdicts, [Holds, Inconclusive, Inconclusive, Fails]);
        assert_eq!(Verdict::positive(Mean::constant(0.0)), Fails);
    }

    #[test]
    fn one_mean_breaks_a_limit() {
        let verdict = |last| Verdict::at_most(1.0, [0.0, last].map(near));
        assert_eq!([0.5, 1.0, 1.5].map(verdict), [Holds, Inconclusive, Fails]);
    }

    #[test]
    fn a_trend_needs_most_points_and_no_exception() {
        let cases = [
            ([1.0, 1.0, 0.0], Holds),
            ([1.0, 0.0, 0.0], Partly),
            ([1.0, 1.0, -1.0], Partly),
            ([0.0, 0.0, -1.0], Fails),
            ([0.0, 0.0, 0.0], Inconclusive),
        ];
        for (margins, verdict) in cases {
            assert_eq!(
                Verdict::throughout(margins.map(near)).0,
                verdict,
                "{margins:?}"
            );
        }
    }

    #[test]
    fn a_table_of_few_trials_is_allowed_more_scatter() {
        let cells = [0.0, 0.1, 0.9].map(|value| (near(0.0), value));
        assert_eq!(Verdict::matching(cells, 10).0, Holds);
        assert_eq!(Verdict::matching(cells, 100).0, Partly);
        assert_eq!(Verdict::matching([(near(0.0), 0.9)], 100).0, Fails);
    }
}
