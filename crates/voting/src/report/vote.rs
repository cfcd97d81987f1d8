//! A whole vote, by name.

use std::borrow::Cow;

use cpnet_core::{Assignment, Fraction};
use serde::Serialize;

use super::{Against, Ruling};
use crate::{Conflict, Decision, Election, Error, Review, Rule};

/// A decision with all that explains it, and perhaps the other rules beside it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Vote {
    /// The decision.
    #[serde(flatten)]
    pub decision: Ruling,
    /// The number of agents.
    pub voters: usize,
    /// The sum of their weights.
    pub total_weight: Fraction,
    /// The issues that were settled beforehand.
    pub settled: Assignment,
    /// Why no order of the issues suits everyone, where the rule does not go by blocks.
    #[serde(skip)]
    pub conflict: Option<Conflict>,
    /// Every rule, if they were compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Other>,
    /// The outcomes that win under some rule, other than the decision.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_winners: Vec<Rival>,
    /// What the user should hear beside it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Whether some weight is not 1.
    #[serde(skip)]
    pub(super) is_weighted: bool,
}

/// One of the rules that were compared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Other {
    /// It applies.
    Ruled(Box<Ruling>),
    /// It does not.
    Refused {
        /// The rule.
        rule: Rule,
        /// Why.
        #[serde(serialize_with = "as_text")]
        refusal: Error,
    },
}

/// An outcome that another rule would choose.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rival {
    /// The outcome, with its issues in the order of the decision's.
    pub outcome: Assignment,
    /// The rules under which it wins.
    pub rules: Vec<Rule>,
    /// How the group compares it with the decision.
    pub against_decision: Against,
}

impl Vote {
    /// One rule's decision.
    pub fn new(election: &Election, decision: &Decision) -> Self {
        let profile = election.profile;
        Self {
            decision: Ruling::new(election, decision, true),
            voters: profile.agents().len(),
            total_weight: profile.total_weight().clone(),
            settled: election.variables().named(election.given.iter()),
            conflict: (decision.rule != Rule::Majority)
                .then(|| election.conflict())
                .flatten(),
            rules: Vec::new(),
            notes: Self::ignoring_importance(
                election,
                decision.rule != Rule::Majority,
                &format!("the rule {}", decision.rule),
            ),
            other_winners: Vec::new(),
            is_weighted: (profile.agents()).any(|agent| *profile.weight(agent) != Fraction::ONE),
        }
    }

    /// A decision beside those of the other rules.
    pub fn reviewed(election: &Election, review: &Review) -> Self {
        let mut vote = Self::new(election, &review.decision);
        vote.notes = Self::ignoring_importance(election, true, "every rule but majority");
        let rival = |rival: &crate::Rival| Rival {
            outcome: election.named(review.decision.rule, &rival.outcome),
            rules: rival.rules.clone(),
            against_decision: Against::from(&rival.comparison),
        };
        vote.other_winners = review.rivals.iter().map(rival).collect();
        let other = |(rule, decision): &(Rule, Result<Decision, Error>)| match decision {
            Ok(_) if *rule == review.decision.rule => Other::Ruled(vote.decision.clone().into()),
            Ok(decision) => {
                let mut ruling = Ruling::new(election, decision, false);
                ruling.against_decision = vote.against(ruling.outcome.as_ref());
                Other::Ruled(ruling.into())
            }
            Err(refusal) => Other::Refused {
                rule: *rule,
                refusal: refusal.clone(),
            },
        };
        vote.rules = review.rules.iter().map(other).collect();
        vote
    }

    /// The outcome that was decided. Only [`Rule::LocalCondorcet`] may have none.
    pub fn outcome(&self) -> Option<&Assignment> {
        self.decision.outcome.as_ref()
    }

    /// Whether every decision is proven and every comparison complete.
    pub fn is_proven(&self) -> bool {
        self.rulings().all(|ruling| ruling.proven)
            && (self.other_winners.iter()).all(|rival| rival.against_decision.unknown.is_zero())
    }

    /// The result of each rule that was asked for and applies. [`Rule::LocalCondorcet`] gives one
    /// for each of its winners, since they all stand.
    pub fn lines(&self) -> impl Iterator<Item = Cow<'_, Ruling>> {
        self.rulings().flat_map(move |ruling| {
            let splits = ruling.rule == Rule::LocalCondorcet && ruling.tied;
            let blank = splits.then(|| Ruling {
                rivals: Vec::new(),
                tallies: Vec::new(),
                ..ruling.clone()
            });
            let winners = ruling.outcome.iter().chain(&ruling.rivals);
            let lines = winners.map_while(move |winner| {
                Some(Cow::Owned(Ruling {
                    outcome: Some(winner.clone()),
                    against_decision: self.against(Some(winner)),
                    ..match Some(winner) == ruling.outcome.as_ref() {
                        true => blank.clone()?,
                        false => Ruling {
                            name: None,
                            also_named: Vec::new(),
                            constraints: None,
                            ..blank.clone()?
                        },
                    }
                }))
            });
            lines.chain((!splits).then_some(Cow::Borrowed(ruling)))
        })
    }

    pub(super) fn rulings(&self) -> impl Iterator<Item = &Ruling> {
        let compared = self.rules.iter().filter_map(|other| match other {
            Other::Ruled(ruling) => Some(&**ruling),
            Other::Refused { .. } => None,
        });
        compared.chain(self.rules.is_empty().then_some(&self.decision))
    }

    fn ignoring_importance(election: &Election, applies: bool, rules: &str) -> Vec<String> {
        let note = || {
            format!("{rules} looks only at rankings, so what outweighs what played no part there")
        };
        Vec::from_iter((applies && election.profile.has_importance()).then(note))
    }

    fn against(&self, outcome: Option<&Assignment>) -> Option<Against> {
        let rival = (self.other_winners.iter()).find(|rival| Some(&rival.outcome) == outcome);
        rival.map(|rival| rival.against_decision.clone())
    }
}

impl Other {
    /// The rule.
    pub fn rule(&self) -> Rule {
        match self {
            Self::Ruled(ruling) => ruling.rule,
            Self::Refused { rule, .. } => *rule,
        }
    }
}

fn as_text<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}
