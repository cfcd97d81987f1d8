//! `vote`: a group's decision, and the report on it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use cpnet_core::{Budget, Profile};
use cpnet_voting::report::{Page, Vote};
use cpnet_voting::{Decision, Election, Rule, UnknownRule};
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Limits, Model, Response, Result, Values};

/// What each of the other rules gets in a report, where they are an aside.
const TIME_FOR_OTHER_RULES: Duration = Duration::from_millis(500);

/// The options of [`Model::vote`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VoteRequest {
    /// The voting rule
    #[cfg_attr(feature = "clap", arg(long, value_name = "R", default_value_t, value_parser = Rules::parser()))]
    pub rule: Rules,
    /// Issues that are already settled
    #[cfg_attr(feature = "clap", arg(long, value_name = "a=x,…"))]
    pub given: Option<Values>,
    /// How the rule `majority` settles what is left level
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub ties: Ties,
    /// The seed of the lot
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
    /// What each rule may use
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

/// Which rules a vote applies. It prints and parses as a rule's name, or `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Rules {
    /// This one.
    One(Rule),
    /// The default rule, with every other that applies beside it.
    All,
}

/// How a tie is settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ties {
    /// It goes to the option that is declared first, or else is first by name
    #[default]
    Order,
    /// It is drawn, with the seed
    Lot,
}

/// A vote with the page to hand round.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The vote, as [`Model::vote`] gives it.
    pub vote: Vote,
    /// One HTML page that has no scripts and loads nothing.
    pub html: String,
}

impl Model {
    /// Decides for a profile. A single net is a group of one.
    pub fn vote(&self, request: &VoteRequest) -> Result<Vote> {
        let (election, decision) = self.decide(request)?;
        let vote = match request.rule {
            Rules::All => Vote::reviewed(&election, &election.review_of(decision)?),
            Rules::One(_) => Vote::new(&election, &decision),
        };
        request.limits.unless_cancelled(vote)
    }

    /// As [`vote`](Self::vote), with a page. A page without a title is named after the model's file.
    pub fn report(&self, request: &VoteRequest, page: &Page) -> Result<Report> {
        let (mut election, decision) = self.decide(request)?;
        let alone = (request.rule != Rules::All).then(|| Vote::new(&election, &decision));
        if alone.is_some() {
            let budget = request.limits.budget()?;
            let time = budget.time.min(Some(TIME_FOR_OTHER_RULES));
            election = election.with_budget(Budget { time, ..budget });
        }
        let mut reviewed = Vote::reviewed(&election, &election.review_of(decision)?);
        if let Some(alone) = &alone {
            reviewed.decision = alone.decision.clone();
        }
        let mut page = page.clone();
        if page.title.is_empty() {
            page.title = self.title(page.anonymous).to_owned();
        }
        request.limits.unless_cancelled(Report {
            html: reviewed.page(&election, &page),
            vote: alone.unwrap_or(reviewed),
        })
    }

    pub(crate) fn decide_for<'a>(
        &'a self,
        profile: &'a Profile,
        request: &VoteRequest,
    ) -> Result<(Election<'a>, Decision)> {
        let rule = match request.rule {
            Rules::One(rule) => rule,
            Rules::All => Rule::default(),
        };
        let ties = match request.ties {
            Ties::Order => cpnet_voting::Ties::Order,
            Ties::Lot if rule == Rule::Majority => cpnet_voting::Ties::Lot(request.seed),
            Ties::Lot => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    "--ties lot is for the rule majority",
                ));
            }
        };
        let election = Election::new(profile)
            .with_given(self.given(request.given.as_ref())?)?
            .with_constraints(self.constraints().clone())?
            .with_budget(request.limits.budget()?)
            .with_ties(ties);
        let decision = election
            .decide(rule)
            .map_err(|error| explained(error, &election))?;
        Ok((election, decision))
    }
}

/// A refusal, with who causes it and what can be done.
fn explained(error: cpnet_voting::Error, election: &Election) -> Error {
    match (&error, election.conflict()) {
        (cpnet_voting::Error::NoSharedOrder { .. }, Some(conflict)) => Error::new(
            ErrorKind::Inapplicable,
            format!(
                "{error}\n{conflict}\n  Use --rule majority, or settle one of these issues with --given."
            ),
        ),
        _ => error.into(),
    }
}

impl Response for Vote {
    fn is_proven(&self) -> bool {
        self.is_proven()
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::One(Rule::default())
    }
}

impl From<Rule> for Rules {
    fn from(rule: Rule) -> Self {
        Self::One(rule)
    }
}

impl FromStr for Rules {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        match name {
            "all" => Ok(Self::All),
            _ => name.parse().map(Self::One),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(rule) => rule.fmt(f),
            Self::All => f.pad("all"),
        }
    }
}

impl TryFrom<String> for Rules {
    type Error = UnknownRule;

    fn try_from(name: String) -> Result<Self, UnknownRule> {
        name.parse()
    }
}

impl From<Rules> for String {
    fn from(rules: Rules) -> Self {
        rules.to_string()
    }
}

#[cfg(feature = "clap")]
impl Rules {
    fn parser() -> impl clap::builder::TypedValueParser<Value = Self> {
        use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
        let rules = Rule::ALL.map(|rule| PossibleValue::new(rule.name()).help(rule.description()));
        let all = PossibleValue::new("all").help("every rule that applies, side by side");
        PossibleValuesParser::new(rules.into_iter().chain([all])).try_map(Self::try_from)
    }
}
