//! The scores by which Section 4.1 compares rules.

use std::ops::Add;

use cpnet_core::{Budget, Outcome, Profile};

use crate::{Comparison, Error};

/// PairScore and CopelandScore (Section 4.1) of some rules, over one profile or, when added up,
/// over many. Rules are numbered by the positions of their winners.
///
/// Two rules are compared on the profiles where both have a winner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scores {
    /// For each profile and each ordered pair of rules, Dom, unless one has no winner.
    dom: Vec<Vec<Vec<Option<i8>>>>,
    unknown: u64,
}

impl Scores {
    /// The scores on one profile of the rules that chose these winners: `Outcome`s, or
    /// `Option<Outcome>`s where a rule may have none.
    pub fn new(
        profile: &Profile,
        winners: &[impl Clone + Into<Option<Outcome>>],
        budget: Budget,
    ) -> Result<Self, Error> {
        let winners: Vec<Option<Outcome>> = winners.iter().cloned().map(Into::into).collect();
        (winners.iter().flatten()).try_for_each(|winner| profile.variables().check(winner))?;
        let (mut dom, mut unknown) = (vec![vec![None; winners.len()]; winners.len()], 0);
        let chosen = || {
            (winners.iter().enumerate()).filter_map(|(rule, winner)| Some((rule, winner.as_ref()?)))
        };
        for (f, first) in chosen() {
            for (g, second) in chosen().take_while(|&(g, _)| g <= f) {
                let found = match first == second {
                    true => Some(0),
                    false => (Comparison::new(profile, first, second, budget)?.dom())
                        .map(|dom| dom as i8),
                };
                unknown += u64::from(found.is_none());
                let found = found.unwrap_or(0);
                (dom[f][g], dom[g][f]) = (Some(found), Some(-found));
            }
        }
        Ok(Self {
            dom: vec![dom],
            unknown,
        })
    }

    /// PairScore: the mean Dom of rule `f` against rule `g`, from −1 to 1. It is NaN if they never
    /// both have a winner.
    pub fn pair(&self, f: usize, g: usize) -> f64 {
        let sum: i64 = self.doms(f, g).flatten().map(i64::from).sum();
        sum as f64 / self.compared(f, g) as f64
    }

    /// CopelandScore: the sum of rule `f`'s PairScores against the others that it was compared with.
    pub fn copeland(&self, f: usize) -> f64 {
        self.opponents(f).fold(0.0, |sum, g| sum + self.pair(f, g))
    }

    /// The standard error of [`pair`](Self::pair), which is NaN with fewer than two profiles.
    pub fn pair_error(&self, f: usize, g: usize) -> f64 {
        self.error(f, [g])
    }

    /// The standard error of [`copeland`](Self::copeland), which allows for the PairScores being
    /// from the same profiles.
    pub fn copeland_error(&self, f: usize) -> f64 {
        self.error(f, self.opponents(f))
    }

    /// The profiles on which both rules have a winner; with `f` twice, on which `f` has one.
    pub fn compared(&self, f: usize, g: usize) -> usize {
        self.doms(f, g).flatten().count()
    }

    /// The comparisons that the budget left undecided, which count as 0. The scores are exact only
    /// when there is none.
    pub fn unknown(&self) -> u64 {
        self.unknown
    }

    fn doms(&self, f: usize, g: usize) -> impl Iterator<Item = Option<i8>> {
        self.dom.iter().map(move |dom| dom[f][g])
    }

    fn opponents(&self, f: usize) -> impl Iterator<Item = usize> {
        (0..self.dom.first().map_or(0, Vec::len))
            .filter(move |&g| g != f && self.compared(f, g) > 0)
    }

    /// The standard error of a sum of means, from each profile's part in its deviation.
    fn error(&self, f: usize, opponents: impl IntoIterator<Item = usize>) -> f64 {
        let mut parts = vec![0.0; self.dom.len()];
        for g in opponents {
            let (mean, count) = (self.pair(f, g), self.compared(f, g) as f64);
            for (part, dom) in parts.iter_mut().zip(self.doms(f, g)) {
                *part +=
                    dom.map_or(0.0, |dom| f64::from(dom) - mean) / (count * (count - 1.0)).sqrt();
            }
        }
        parts.iter().map(|part| part * part).sum::<f64>().sqrt()
    }
}

/// The scores over the profiles of both, where the default is of no profile.
///
/// # Panics
///
/// If the two have different numbers of rules.
impl Add for Scores {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        let mut both = self.dom.first().zip(other.dom.first()).into_iter();
        assert!(
            both.all(|(a, b)| a.len() == b.len()),
            "the scores are of different rules"
        );
        self.dom.extend(other.dom);
        self.unknown += other.unknown;
        self
    }
}
