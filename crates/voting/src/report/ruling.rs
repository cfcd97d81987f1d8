//! One rule's result, by name.

use cpnet_core::{Assignment, Fraction, Outcome, Value, ValueSet, Var};
use pcpnet::Probability;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Constrained, Fit};
use crate::{BeatenBy, Block, Comparison, Decision, Election, Rule, Support};

/// What one rule chose. It is serialised as a line of `cpnet vote --json`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ruling {
    /// The rule.
    pub rule: Rule,
    /// The winner. Only [`Rule::LocalCondorcet`] may have none.
    pub outcome: Option<Assignment>,
    /// The name of the listed alternative that it is. Of several that are alike, it is the first.
    pub name: Option<String>,
    /// The names of the others that are alike in all but name.
    pub also_named: Vec<String>,
    /// Whether another outcome does as well.
    pub tied: bool,
    /// False when a search was cut short.
    pub proven: bool,
    /// The first few outcomes that do as well; all of them under [`Rule::LocalCondorcet`].
    pub rivals: Vec<Assignment>,
    /// The weight whose favourite the winner is, under [`Rule::Plurality`].
    pub weight: Option<Fraction>,
    /// The chance that the winner is optimal, under a rule that maximises it.
    pub probability: Option<Probability>,
    /// The least-squares fit on which the rule rests.
    pub fit: Option<Fit>,
    /// What the constraints did, if there are any and this is the decision.
    pub constraints: Option<Constrained>,
    /// How the group compares the winner with the decision, where it is another rule's and differs.
    pub against_decision: Option<Against>,
    /// The first choices on each issue, where the rule does not decide by blocks. Of the rules
    /// beside a decision, only [`Rule::Sequential`] has them.
    pub tallies: Vec<Count>,
    /// How each block was decided, under [`Rule::Majority`].
    pub blocks: Vec<Block>,
    /// What more than half of the weight would rather have, under [`Rule::Majority`].
    pub beaten_by: Option<BeatenBy>,
    /// False when some block was decided among candidates.
    pub exhaustive: bool,
    /// The members whose statements run in a circle, under [`Rule::Majority`].
    pub inconsistent: Vec<Inconsistency>,
    /// The members for whom a short search could not tell.
    pub unchecked: usize,
}

/// The first choices on one issue, with the others as they were decided.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// The issue.
    pub variable: String,
    /// Each value with its weight, in declared order.
    #[serde(serialize_with = "as_map")]
    pub votes: Vec<(String, Fraction)>,
    /// The weight that stated a preference here.
    pub spoke: Fraction,
    /// The issues on which it depends for somebody.
    #[serde(skip)]
    pub given: Assignment,
    /// The position of the value that was chosen.
    #[serde(skip)]
    pub(super) chosen: usize,
    /// The values that the constraints ruled out by then, whose votes went to others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ruled_out: Vec<String>,
    /// Whether the issue was settled beforehand.
    #[serde(skip)]
    pub(super) is_settled: bool,
    /// Under a rule that goes by pairs, the other value that does best, with its weight and the
    /// weight against it.
    #[serde(skip)]
    pub(super) challenge: Option<(usize, Fraction, Fraction)>,
}

/// The shares of the total weight that prefer the decision or another outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Against {
    /// The share that prefers the decision.
    pub prefer_decision: Fraction,
    /// The share that prefers the other outcome.
    pub prefer_this: Fraction,
    /// The share whose statements compare them neither way.
    pub incomparable: Fraction,
    /// The share for which the budget ran out.
    pub unknown: Fraction,
}

/// A member whose statements make an outcome better than itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inconsistency {
    /// The member.
    pub agent: String,
    /// Values for the issues that go round, each an improvement on the one before, and the last
    /// the same as the first.
    pub circle: Vec<Assignment>,
}

impl Ruling {
    pub(super) fn new(election: &Election, decision: &Decision, is_decision: bool) -> Self {
        let rule = decision.rule;
        let mut winners = (decision.winners.iter()).map(|outcome| election.named(rule, outcome));
        let counted = (decision.winner())
            .filter(|_| rule == Rule::Sequential || (is_decision && rule != Rule::Majority));
        let tallies = counted.into_iter().flat_map(|winner| {
            let order = &election.agenda_for(rule).order;
            (0..order.len())
                .map(move |place| Count::new(election, rule, &order[..place], order[place], winner))
        });
        let doubts = (rule == Rule::Majority).then(|| election.inconsistent_agents());
        let doubts = doubts.unwrap_or_default();
        let inconsistent = Vec::from_iter(doubts.iter().filter_map(|(agent, circle)| {
            Some(Inconsistency {
                agent: election.profile.name(*agent).to_owned(),
                circle: circle.clone()?,
            })
        }));
        let names = (election.constrained.as_ref().zip(decision.winner()))
            .map(|(own, winner)| own.constraints.names(winner));
        let mut names = names.into_iter().flatten().map(str::to_owned);
        let (weight, probability) = match &decision.support {
            Some(Support::Weight(weight)) => (Some(weight.clone()), None),
            Some(Support::Probability(chance)) => (None, Some(*chance)),
            None => (None, None),
        };
        Self {
            rule,
            outcome: winners.next(),
            name: names.next(),
            also_named: names.collect(),
            tied: decision.is_tied(),
            proven: decision.proven,
            rivals: winners.collect(),
            weight,
            probability,
            fit: (election.fit_behind(rule)).map(|fit| Fit::new(fit, election.profile)),
            constraints: (election.constrained.as_ref().filter(|_| is_decision))
                .map(|own| Constrained::new(election, &own.constraints, decision)),
            against_decision: None,
            tallies: tallies.collect(),
            blocks: decision.blocks.clone(),
            beaten_by: decision.beaten_by.clone(),
            exhaustive: decision.is_exhaustive(),
            unchecked: doubts.len() - inconsistent.len(),
            inconsistent,
        }
    }
}

impl Count {
    fn new(election: &Election, rule: Rule, earlier: &[Var], var: Var, outcome: &Outcome) -> Self {
        let (variables, meter) = (election.variables(), &mut election.budget.start());
        let all = ValueSet::full(variables.size(var));
        let open = (rule == Rule::Sequential && election.is_open(var))
            .then(|| election.completable(var, earlier, outcome, meter));
        let open = open.and_then(Result::ok).unwrap_or(all.clone());
        let tally = election.tally(var, outcome, &open);
        let name = |value: Value| variables.value_name(var, value).to_owned();
        // With three values or more, head-to-head votes can go against the first choices.
        let by_pairs =
            rule == Rule::LocalCondorcet && tally.votes.len() > 2 && election.is_open(var);
        let challenge = by_pairs
            .then(|| {
                election.strongest_challenge(
                    var,
                    outcome,
                    &election.alternatives(var, outcome, meter).ok()?,
                )
            })
            .flatten();
        Self {
            variable: variables.name(var).to_owned(),
            votes: Value::range(tally.votes.len())
                .map(name)
                .zip(tally.votes)
                .collect(),
            spoke: tally.spoke,
            given: variables.named(
                election
                    .graph
                    .parents(var)
                    .map(|parent| (parent, outcome[parent])),
            ),
            chosen: outcome[var].index(),
            ruled_out: (all - open).iter().map(name).collect(),
            is_settled: !election.is_open(var),
            challenge: challenge.map(|best| (best.to.index(), best.in_favour, best.against)),
        }
    }

    /// The values with their weights, those with more weight first, and whether each was chosen.
    pub(super) fn ranking(&self) -> Vec<(&str, &Fraction, bool)> {
        let rows = self.votes.iter().enumerate();
        let mut rows =
            Vec::from_iter(rows.map(|(at, (name, votes))| (&**name, votes, at == self.chosen)));
        rows.sort_by(|a, b| b.1.cmp(a.1));
        rows
    }
}

impl From<&Comparison> for Against {
    fn from(comparison: &Comparison) -> Self {
        Self {
            prefer_decision: comparison.better.clone(),
            prefer_this: comparison.worse.clone(),
            incomparable: comparison.incomparable.clone(),
            unknown: comparison.unknown.clone(),
        }
    }
}

fn as_map<S: Serializer>(votes: &[(String, Fraction)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(votes.iter().map(|(value, weight)| (value, weight)))
}

/// Each rule has only the fields that mean something under it.
impl Serialize for Ruling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rule", &self.rule)?;
        map.serialize_entry("outcome", &self.outcome)?;
        if let Some(name) = &self.name {
            map.serialize_entry("name", name)?;
        }
        if !self.also_named.is_empty() {
            map.serialize_entry("also_named", &self.also_named)?;
        }
        map.serialize_entry("tied", &self.tied)?;
        map.serialize_entry("proven", &self.proven)?;
        if !self.rivals.is_empty() {
            map.serialize_entry("rivals", &self.rivals)?;
        }
        if let Some(weight) = &self.weight {
            map.serialize_entry("weight", weight)?;
        }
        if let Some(chance) = self.probability {
            map.serialize_entry("probability", &chance.value())?;
            map.serialize_entry("log_probability", &chance.ln())?;
        }
        if let Some(fit) = &self.fit {
            map.serialize_entry("fit", fit)?;
        }
        if let Some(constraints) = &self.constraints {
            map.serialize_entry("constraints", constraints)?;
        }
        if let Some(against) = &self.against_decision {
            map.serialize_entry("against_decision", against)?;
        }
        if self.rule == Rule::Sequential && !self.tallies.is_empty() {
            map.serialize_entry("tallies", &self.tallies)?;
        }
        if self.rule == Rule::Majority {
            map.serialize_entry("beaten_by", &self.beaten_by)?;
            map.serialize_entry("exhaustive", &self.exhaustive)?;
            map.serialize_entry("blocks", &self.blocks)?;
            map.serialize_entry("inconsistent", &self.inconsistent)?;
            map.serialize_entry("unchecked", &self.unchecked)?;
        }
        map.end()
    }
}
