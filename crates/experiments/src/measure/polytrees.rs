//! Section 5.3: bounds on dominance in random polytrees.

use std::fmt;

use cpnet_core::Pair;
use cpnet_dominance::pcp::Query;
use cpnet_generate::Shape;
use rand_chacha::ChaCha8Rng;

use super::{Chance, binary, random_pairs};
use crate::{Cell, Error, Runner};

/// The most parents k, in terms of the number of variables n.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParentBound {
    /// n − 1.
    All,
    /// n/2, rounded down.
    Half,
    /// n/4, rounded down.
    Quarter,
}

/// A family of random polytrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Polytrees {
    /// The number of variables.
    pub variables: usize,
    /// The most parents.
    pub parents: ParentBound,
}

/// Two bounds on a probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower bound.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
}

/// One query by three methods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probabilities {
    /// Definitions 8 and 10.
    pub paper: Interval,
    /// [`Query::bounds`].
    pub tight: Interval,
    /// [`Query::exact`], or [`Query::sample`] where that takes too long.
    pub exact: Chance,
}

/// Figure 6: the paper's bounds for 100 queries on each net.
pub fn intervals(runner: &Runner) -> Result<Vec<Cell<Polytrees, Vec<Interval>>>, Error> {
    let (sizes, queries) = (up_to_thirty(runner), runner.pick(100, 20));
    on_polytrees(
        runner,
        "figure-6",
        &sizes,
        [100, 10],
        queries,
        |query, _| Interval::paper(query),
    )
}

/// The tighter bounds and the exact probability, on the axes of Figure 6.
pub fn tight_intervals(runner: &Runner) -> Result<Vec<Cell<Polytrees, Vec<Probabilities>>>, Error> {
    let (sizes, queries) = (up_to_thirty(runner), runner.pick(20, 10));
    on_polytrees(
        runner,
        "tight-bounds",
        &sizes,
        [100, 10],
        queries,
        Probabilities::of,
    )
}

/// Table 2: the bounds and the exact probability for 25 queries on each small net.
pub fn distances(runner: &Runner) -> Result<Vec<Cell<Polytrees, Vec<Probabilities>>>, Error> {
    on_polytrees(
        runner,
        "table-2",
        &Vec::from_iter(1..=7),
        [400, 20],
        25,
        Probabilities::of,
    )
}

fn up_to_thirty(runner: &Runner) -> Vec<usize> {
    runner.pick((1..=30).collect(), vec![1, 5, 10, 20, 30])
}

fn on_polytrees<T: Send>(
    runner: &Runner,
    name: &str,
    sizes: &[usize],
    nets: [usize; 2],
    queries: usize,
    measure: impl Fn(&Query, &mut ChaCha8Rng) -> Result<T, Error> + Sync,
) -> Result<Vec<Cell<Polytrees, Vec<T>>>, Error> {
    let family = |parents| {
        sizes
            .iter()
            .map(move |&variables| Polytrees { variables, parents })
    };
    runner.sweep(
        name,
        ParentBound::EACH.into_iter().flat_map(family),
        nets,
        |at, rng| {
            let net =
                binary(at.variables, at.parents.of(at.variables), Shape::Polytree)?.pcp_net(rng)?;
            let pairs = random_pairs(net.variables(), queries, rng)?;
            let ask = |pair: &Pair| measure(&Query::new(&net, &pair.better, &pair.worse)?, rng);
            pairs.iter().map(ask).collect()
        },
    )
}

impl ParentBound {
    /// The three that the paper tries.
    pub const EACH: [Self; 3] = [Self::All, Self::Half, Self::Quarter];

    fn of(self, variables: usize) -> usize {
        match self {
            Self::All => variables - 1,
            Self::Half => variables / 2,
            Self::Quarter => variables / 4,
        }
    }
}

impl fmt::Display for ParentBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::All => "k = n − 1",
            Self::Half => "k = n/2",
            Self::Quarter => "k = n/4",
        })
    }
}

impl Interval {
    fn paper(query: &Query) -> Result<Self, Error> {
        Ok(Self {
            lower: query.definition_8()?.value(),
            upper: query.definition_10()?.value(),
        })
    }

    /// The distance between the bounds.
    pub fn width(&self) -> f64 {
        self.upper - self.lower
    }
}

impl Probabilities {
    pub(super) fn of(query: &Query, rng: &mut ChaCha8Rng) -> Result<Self, Error> {
        let bounds = query.bounds();
        Ok(Self {
            paper: Interval::paper(query)?,
            tight: Interval {
                lower: bounds.lower.value(),
                upper: bounds.upper.value(),
            },
            exact: Chance::of(query, rng)?,
        })
    }
}
