use cpnet_core::{Outcome, Value, Var};
use itertools::Itertools;

use crate::Error;

/// What a learner asks: which of some things are preferred.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Question {
    /// The first value of a binary variable against its second, with nothing else shown
    /// (Guerin, Allen and Goldsmith, 2013, Definition 2).
    Attribute(Var),
    /// Two whole outcomes (Definition 3). They make a *swap* when they differ in one variable.
    Outcomes {
        /// The outcome that [`Reply::First`] prefers.
        first: Outcome,
        /// The outcome that [`Reply::Second`] prefers.
        second: Outcome,
    },
    /// Two or more outcomes that differ in one variable, to be put in order.
    Ranking(Vec<Outcome>),
}

impl Question {
    /// The things to choose among, each with the values that it shows.
    pub fn options(&self) -> Vec<Vec<(Var, Value)>> {
        match self {
            Self::Attribute(var) => Value::range(2).map(|value| vec![(*var, value)]).collect(),
            _ => (self.outcomes().iter())
                .map(|outcome| outcome.iter().collect())
                .collect(),
        }
    }

    /// Each variable that the question shows, with its value in the first option and in the second.
    pub fn sides(&self) -> Vec<(Var, Value, Value)> {
        let (first, second) = self.options().into_iter().next_tuple().unwrap_or_default();
        let sides = first.into_iter().zip(second);
        sides.map(|((var, a), (_, b))| (var, a, b)).collect()
    }

    /// The positions of the options that a reply ranks, best first. The others come below them.
    pub fn ranked(&self, reply: &Reply) -> Result<Vec<usize>, Error> {
        let options = self.outcomes().len().max(2);
        let ranked = match reply {
            Reply::First => vec![0],
            Reply::Second => vec![1],
            Reply::CannotSay => Vec::new(),
            Reply::Ranking(positions) => positions.clone(),
        };
        let fits = ranked.iter().all(|&at| at < options) && ranked.iter().all_unique();
        fits.then_some(ranked).ok_or(Error::Ranking(options))
    }

    pub(crate) fn outcomes(&self) -> Vec<&Outcome> {
        match self {
            Self::Attribute(_) => Vec::new(),
            Self::Outcomes { first, second } => vec![first, second],
            Self::Ranking(outcomes) => outcomes.iter().collect(),
        }
    }

    /// The one variable in which its outcomes differ, if each has a value of its own there.
    pub(crate) fn subject(&self) -> Option<Var> {
        let pairs = self.outcomes().into_iter().tuple_combinations();
        let mut differences = pairs.map(|(a, b)| a.differences(b).exactly_one().ok());
        differences.all_equal_value().ok()?
    }
}

/// The fewest comparisons, as positions of a better and a worse option, that say as much as a
/// ranking of some of so many options.
pub(crate) fn comparisons(ranked: &[usize], options: usize) -> Vec<(usize, usize)> {
    let rest = (0..options).filter(|at| !ranked.contains(at));
    let below_the_last = ranked.last().copied().into_iter().cartesian_product(rest);
    let neighbours = ranked.iter().copied().tuple_windows();
    neighbours.chain(below_the_last).collect()
}

/// A reply to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reply {
    /// The first is best.
    First,
    /// The second is best.
    Second,
    /// None is better, or the user does not know.
    CannotSay,
    /// The positions of the options, counted from 0, best first. Any that are left out come last.
    Ranking(Vec<usize>),
}

impl Reply {
    /// The opposite reply.
    #[must_use]
    pub fn reversed(&self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
            Self::CannotSay => Self::CannotSay,
            Self::Ranking(positions) => Self::Ranking(positions.iter().rev().copied().collect()),
        }
    }
}

/// Which of two things is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preference {
    First,
    Second,
    Neither,
}

impl Preference {
    pub(crate) const ALL: [Self; 3] = [Self::First, Self::Second, Self::Neither];

    /// The same preference when the two things change places.
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
            Self::Neither => Self::Neither,
        }
    }
}
