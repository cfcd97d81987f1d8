//! What a query gives.

use std::ops::Mul;

use cpnet_core::Cycle;
use pcpnet::Probability;

/// The probability of a dominance, as well as it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    /// It is this, to about twelve significant digits.
    Exact(Probability),
    /// It is proven to lie here.
    Bounded(Bounds),
    /// It was estimated from random induced nets.
    Sampled(Sample),
}

/// An estimate from random induced nets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The estimate. Under [`Basis::NoSuccess`] it is merely some point of the interval.
    pub probability: Probability,
    /// Holds the truth with at least 95% confidence, or about that under [`Basis::Sequential`].
    pub interval: Bounds,
    /// Proven to hold the truth, and holds the interval.
    pub bounds: Bounds,
    /// The number of nets that the estimate rests on.
    pub nets: u64,
    /// Those of them whose query stayed unknown. Each widens the interval.
    pub unknown: u64,
    /// Whether the interval is as narrow as was asked.
    pub precise: bool,
    /// What the estimate rests on.
    pub basis: Basis,
}

/// What a [`Sample`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// The share of independent nets that have the dominance.
    Successes,
    /// None of them had it, so there is an interval but no estimate.
    NoSuccess,
    /// Nets that were drawn table by table, with the failures replaced.
    Sequential,
}

impl Estimate {
    /// The exact or estimated probability. Bounds alone give none, nor does a sample without a
    /// success.
    pub fn probability(&self) -> Option<Probability> {
        match self {
            Self::Sampled(sample) if sample.basis == Basis::NoSuccess => None,
            Self::Exact(probability) | Self::Sampled(Sample { probability, .. }) => {
                Some(*probability)
            }
            Self::Bounded(_) => None,
        }
    }

    /// What is proven.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Exact(probability) => Bounds::at(*probability),
            Self::Bounded(bounds) | Self::Sampled(Sample { bounds, .. }) => *bounds,
        }
    }
}

/// A range of probabilities, ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The least.
    pub lower: Probability,
    /// The greatest.
    pub upper: Probability,
}

impl Bounds {
    /// Ends that agree this closely differ by little more than their rounding.
    const TIGHT: f64 = 1.0 - 1e-13;

    /// The distance between the ends.
    pub fn width(self) -> f64 {
        self.upper.value() - self.lower.value()
    }

    /// Rounding may put the ends of a tight range the wrong way round.
    pub(super) fn new(lower: Probability, upper: Probability) -> Self {
        Self {
            lower: lower.min(upper),
            upper,
        }
    }

    pub(super) fn at(probability: Probability) -> Self {
        Self::new(probability, probability)
    }

    pub(super) fn is_tight(self) -> bool {
        self.lower.share_of(self.upper) >= Self::TIGHT
    }

    pub(super) fn clamp(self, probability: Probability) -> Probability {
        probability.clamp(self.lower, self.upper)
    }

    /// As much of `other` as lies in this range.
    pub(super) fn narrowed(self, other: Self) -> Self {
        Self::new(self.clamp(other.lower), self.clamp(other.upper))
    }
}

/// The range for two independent events together.
impl Mul for Bounds {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.lower * other.lower, self.upper * other.upper)
    }
}

impl std::iter::Product for Bounds {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::at(Probability::ONE), Mul::mul)
    }
}

/// Why a method does not apply to a query.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An outcome does not fit the net, or a table has too many rows for the method.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
    /// The paper's formulas are for acyclic nets.
    #[error(transparent)]
    Cycle(#[from] Cycle),
    /// The paper's formulas are for two values, and the named variable has more.
    #[error("the paper's formulas need variables with two values, and `{0}` has more")]
    NotBinary(String),
    /// Theorem 3 is for nets without edges, and the named variable has a parent.
    #[error("the net is not separable, as `{0}` has a parent")]
    NotSeparable(String),
    /// The variables that differ form a cycle when directions are ignored.
    #[error("Definition 8 is no lower bound here: `{variable}` and its parents `{}` and `{}` lie on a loop of variables that all differ", .parents[0], .parents[1])]
    NotABound {
        /// The variable that closes the cycle.
        variable: String,
        /// Its two parents on the cycle.
        parents: [String; 2],
    },
    /// The precision is not a number above 0.
    #[error("the precision must be above 0")]
    Precision,
}
