//! Every rule side by side.

use cpnet_core::Outcome;

use crate::{Comparison, Decision, Election, Error, Rule};

/// One rule's decision, set beside those of the others.
#[derive(Clone, Debug)]
pub struct Review {
    /// The decision under review.
    pub decision: Decision,
    /// Each rule with its decision, or with why it does not apply.
    pub rules: Vec<(Rule, Result<Decision, Error>)>,
    /// The outcomes that win under some rule, other than the winner under review.
    pub rivals: Vec<Rival>,
}

/// An outcome that another rule would choose.
#[derive(Clone, Debug)]
pub struct Rival {
    /// The outcome.
    pub outcome: Outcome,
    /// The rules under which it wins.
    pub rules: Vec<Rule>,
    /// The winner under review, compared with it.
    pub comparison: Comparison,
}

impl Election<'_> {
    /// Applies every rule that applies, and compares this rule's winner with theirs.
    pub fn review(&self, rule: Rule) -> Result<Review, Error> {
        let decision = self.decide(rule)?;
        let rules = Rule::ALL.map(|other| {
            (
                other,
                if other == rule {
                    Ok(decision.clone())
                } else {
                    self.decide(other)
                },
            )
        });
        let mut rivals = Vec::<Rival>::new();
        for (rule, other) in rules
            .iter()
            .filter_map(|(rule, other)| Some((*rule, other.as_ref().ok()?)))
        {
            // Local Condorcet winners all stand; under the other rules the tie rule leaves one.
            let standing = if rule == Rule::LocalCondorcet {
                Decision::LISTED
            } else {
                1
            };
            for outcome in other.winners.iter().take(standing) {
                let Some(winner) = decision.winner().filter(|&winner| winner != outcome) else {
                    continue;
                };
                match rivals.iter_mut().find(|rival| rival.outcome == *outcome) {
                    Some(rival) => rival.rules.push(rule),
                    None => rivals.push(Rival {
                        outcome: outcome.clone(),
                        rules: vec![rule],
                        comparison: Comparison::new(self.profile, winner, outcome, self.budget)?,
                    }),
                }
            }
        }
        Ok(Review {
            decision,
            rules: rules.into(),
            rivals,
        })
    }
}

/// A decision on its own, compared with no other.
impl From<Decision> for Review {
    fn from(decision: Decision) -> Self {
        Self {
            rules: vec![(decision.rule, Ok(decision.clone()))],
            decision,
            rivals: Vec::new(),
        }
    }
}

impl Review {
    /// Whether every decision is proven and every comparison complete.
    pub fn is_proven(&self) -> bool {
        self.rules
            .iter()
            .flat_map(|(_, decision)| decision)
            .all(|decision| decision.proven)
            && self
                .rivals
                .iter()
                .all(|rival| rival.comparison.unknown.is_zero())
    }
}
