//! How a profile compares outcomes.

use std::cmp::Ordering;

use cpnet_core::{Budget, Fraction, Outcome, Pair, Profile};
use cpnet_dominance::{Answer, Solver, share, shares};

use crate::Error;

/// The shares of the total weight that find one outcome better than, worse than, or incomparable
/// with another. An agent whose cyclic net entails both directions counts for both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The share for which the first outcome dominates the second.
    pub better: Fraction,
    /// The share for which the second dominates the first.
    pub worse: Fraction,
    /// The share for which neither does.
    pub incomparable: Fraction,
    /// The share that the budget left undecided.
    pub unknown: Fraction,
}

impl Comparison {
    /// Asks every agent's net about both directions.
    pub fn new(
        profile: &Profile,
        first: &Outcome,
        second: &Outcome,
        budget: Budget,
    ) -> Result<Self, Error> {
        let pairs = [(first, second), (second, first)].map(|(better, worse)| Pair {
            better: better.clone(),
            worse: worse.clone(),
        });
        let found = shares(profile, &pairs, budget).collect::<Result<Vec<_>, _>>()?;
        let (better, worse) = (found[0].yes.clone(), found[1].yes.clone());
        let both = if better.is_zero() || worse.is_zero() {
            Fraction::ZERO
        } else {
            share_for_both(profile, &pairs, budget)
        };
        let rest = (Fraction::ONE - &better - &worse + both).max(Fraction::ZERO);
        let unknown = (&found[0].unknown + &found[1].unknown).min(rest.clone());
        Ok(Self {
            better,
            worse,
            incomparable: rest - &unknown,
            unknown,
        })
    }

    /// Dom (Section 4.1): greater when `better` is the largest share outright, less when `worse` is,
    /// and otherwise equal. It is `None` while some share is unknown.
    pub fn dom(&self) -> Option<Ordering> {
        let leads =
            |share: &Fraction, opposite: &Fraction| share > opposite.max(&self.incomparable);
        self.unknown
            .is_zero()
            .then(|| leads(&self.better, &self.worse).cmp(&leads(&self.worse, &self.better)))
    }

    /// Whether more than half of the weight prefers the second outcome.
    pub fn majority_prefers_second(&self) -> bool {
        self.worse > Fraction::new(1, 2)
    }
}

/// The share whose nets entail both pairs, which only a cyclic net can.
fn share_for_both(profile: &Profile, pairs: &[Pair], budget: Budget) -> Fraction {
    if profile.graph().is_acyclic() {
        return Fraction::ZERO;
    }
    let meter = budget.start();
    let entails_both = |&agent: &_| {
        let net = profile.net(agent);
        let entails = |pair: &Pair| {
            matches!(
                Solver::new(&net)
                    .with_budget(meter.remaining())
                    .answer(&pair.better, &pair.worse),
                Ok(Answer::Yes(_))
            )
        };
        !net.graph().is_acyclic() && pairs.iter().all(entails)
    };
    profile
        .agents()
        .filter(entails_both)
        .map(|agent| profile.weight(agent))
        .sum::<Fraction>()
        / profile.total_weight()
}

/// Dominance in a profile as a yes or no (Section 5.4): whether more weight entails it than does
/// not. It is `None` when the answer hangs on agents that the budget left undecided.
pub fn majority_entails(
    profile: &Profile,
    better: &Outcome,
    worse: &Outcome,
    budget: Budget,
) -> Result<Option<bool>, Error> {
    let (share, half) = (share(profile, better, worse, budget)?, Fraction::new(1, 2));
    let (at_least, at_most) = (share.yes > half, share.yes + share.unknown > half);
    Ok((at_least == at_most).then_some(at_least))
}
