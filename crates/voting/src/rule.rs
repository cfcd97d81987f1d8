//! The rules, and what they return.

use std::fmt;
use std::str::FromStr;

use cpnet_core::{Fraction, Optimum, Outcome};
use pcpnet::Probability;

use crate::{BeatenBy, Block};

/// A way to choose an outcome for a group. It prints and parses as its [`name`](Self::name).
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// Issues that depend on each other form a block, and each block in turn goes to the
    /// combination that wins head to head, by Schulze's method. It always decides. On two-valued
    /// issues with a shared order it is [`Sequential`](Self::Sequential).
    #[default]
    Majority,
    /// Each issue in turn goes to the value with the most weight, given the issues decided before
    /// it (Lang and Xia, 2009).
    Sequential,
    /// PR_O: the most probable optimal outcome of the PR aggregate.
    PrO,
    /// PR_I: the optimum of the PR aggregate's most probable induced net. On binary variables it
    /// equals [`Sequential`](Self::Sequential) (Theorem 1).
    PrI,
    /// LS_O: the most probable optimal outcome of the LS aggregate.
    LsO,
    /// LS_I: the optimum of the LS aggregate's most probable induced net.
    LsI,
    /// PLUR: the outcome that is best for the most weight.
    Plurality,
    /// The outcomes that no majority would change on any single issue. It needs no shared
    /// order, and there may be no such outcome.
    LocalCondorcet,
}

/// A name that is not a rule's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no rule `{0}`")]
pub struct UnknownRule(pub String);

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 8] = [
        Self::Majority,
        Self::Sequential,
        Self::PrO,
        Self::PrI,
        Self::LsO,
        Self::LsI,
        Self::Plurality,
        Self::LocalCondorcet,
    ];

    /// The five rules that Section 4.1 scores against each other.
    pub const PAPER: [Self; 5] = [Self::PrO, Self::PrI, Self::LsO, Self::LsI, Self::Plurality];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Majority => "majority",
            Self::Sequential => "sequential",
            Self::PrO => "pr-o",
            Self::PrI => "pr-i",
            Self::LsO => "ls-o",
            Self::LsI => "ls-i",
            Self::Plurality => "plurality",
            Self::LocalCondorcet => "local-condorcet",
        }
    }

    /// What it does, in a line for someone who has not read the paper.
    pub const fn description(self) -> &'static str {
        match self {
            Self::Majority => "options meet head to head, and the one that holds up best wins",
            Self::Sequential => "each issue in turn goes to the option with the most first choices",
            Self::PrO => "the likeliest result if a member drawn by weight decided each issue",
            Self::PrI => "each issue in turn follows the ranking with the most weight",
            Self::LsO => "the likeliest best outcome under a least-squares fit to the members",
            Self::LsI => "the best outcome of the likeliest net under a least-squares fit",
            Self::Plurality => "the whole outcome that is the favourite of the most weight",
            Self::LocalCondorcet => {
                "the outcomes that no majority would change on any single issue"
            }
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        Self::ALL
            .into_iter()
            .find(|rule| rule.name() == name)
            .ok_or_else(|| UnknownRule(name.to_owned()))
    }
}

/// What a rule chose.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// The rule.
    pub rule: Rule,
    /// The winner, and then the first few outcomes that only the tie rule put behind it.
    /// [`Rule::LocalCondorcet`] lists all its winners, and alone may have none.
    pub winners: Vec<Outcome>,
    /// False when the search was cut short, so that better or further winners may exist.
    pub proven: bool,
    /// The score by which the winner won, under a rule that has one.
    pub support: Option<Support>,
    /// Under [`Rule::Majority`], how each block of open issues was decided.
    pub blocks: Vec<Block>,
    /// Under [`Rule::Majority`], what more than half of the weight would rather have.
    pub beaten_by: Option<BeatenBy>,
}

/// The score of a winner.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Support {
    /// The weight whose best outcome it is.
    Weight(Fraction),
    /// The probability that it is optimal in the aggregate.
    Probability(Probability),
}

impl Decision {
    /// The most winners that a rule lists unless it lists them all.
    pub(crate) const LISTED: usize = 1 + Optimum::RIVALS;

    /// The decision with the first few of these winners.
    pub(crate) fn new(rule: Rule, winners: impl IntoIterator<Item = Outcome>) -> Self {
        Self {
            rule,
            winners: winners.into_iter().take(Self::LISTED).collect(),
            proven: true,
            support: None,
            blocks: Vec::new(),
            beaten_by: None,
        }
    }

    /// The winner under the tie rule.
    pub fn winner(&self) -> Option<&Outcome> {
        self.winners.first()
    }

    /// The winners that stand: every local Condorcet winner, or under another rule the one that the
    /// tie rule leaves.
    pub fn standing(&self) -> &[Outcome] {
        match self.rule {
            Rule::LocalCondorcet => &self.winners,
            _ => &self.winners[..self.winners.len().min(1)],
        }
    }

    /// False when some block was decided among candidates.
    pub fn is_exhaustive(&self) -> bool {
        self.blocks.iter().all(|block| block.exhaustive)
    }

    /// Whether another outcome does as well as the winner.
    pub fn is_tied(&self) -> bool {
        self.winners.len() > 1
    }
}
