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
        self.review_of(self.decide(rule)?)
    }

    /// As [`review`](Self::review), for a decision of this election that is already made, perhaps
    /// under a larger budget than the other rules are to have.
    pub fn review_of(&self, decision: Decision) -> Result<Review, Error> {
        let rule = decision.rule;
        let apply = |other| {
            if other == rule {
                Ok(decision.clone())
            } else {
                self.decide(other)
            }
        };
        let rules = Rule::ALL.map(|other| (other, apply(other)));
        let mut rivals = Vec::<Rival>::new();
        for other in rules.iter().flat_map(|(_, other)| other) {
            for outcome in other.standing().iter().take(Decision::LISTED) {
                let Some(winner) = decision.winner().filter(|&winner| winner != outcome) else {
                    continue;
                };
                match rivals.iter_mut().find(|rival| rival.outcome == *outcome) {
                    Some(rival) => rival.rules.push(other.rule),
                    None => rivals.push(Rival {
                        outcome: outcome.clone(),
                        rules: vec![other.rule],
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
