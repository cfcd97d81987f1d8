//! A question by name, and the text of a reply.

use cpnet_core::{Assignment, Variables};
use cpnet_learn::Reply;
use serde::Serialize;

use crate::{Error, ErrorKind, Result};

/// What an [`Interview`](super::Interview) asks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Question {
    /// Which is better? The answer is `1`, `2` or `?`.
    Pair {
        /// What `1` prefers.
        first: Assignment,
        /// What `2` prefers.
        second: Assignment,
    },
    /// In what order do these come? The answer is their positions, best first, such as `2 1 3`, or
    /// `?`. Any that it leaves out come last.
    Ranking {
        /// Outcomes that differ in one variable.
        rank: Vec<Assignment>,
    },
}

impl Question {
    pub(super) fn new(variables: &Variables, question: &cpnet_learn::Question) -> Self {
        let rank: Vec<_> = question
            .options()
            .into_iter()
            .map(|option| variables.named(option))
            .collect();
        match (question, &rank[..]) {
            (cpnet_learn::Question::Ranking(_), _) | (_, [] | [_]) => Self::Ranking { rank },
            (_, [first, second, ..]) => Self::Pair {
                first: first.clone(),
                second: second.clone(),
            },
        }
    }

    /// The things to choose among.
    pub fn options(&self) -> Vec<&Assignment> {
        match self {
            Self::Pair { first, second } => vec![first, second],
            Self::Ranking { rank } => rank.iter().collect(),
        }
    }
}

/// The reply to a question that some text gives. No screen has more than nine options, so positions
/// need nothing between them.
pub(super) fn parse_reply(question: &cpnet_learn::Question, text: &str) -> Result<Reply> {
    let typed = text
        .chars()
        .filter(|&typed| !typed.is_whitespace() && !",>".contains(typed));
    let positions: Option<Vec<usize>> = typed
        .map(|digit| (digit.to_digit(10)? as usize).checked_sub(1))
        .collect();
    let is_ranking = matches!(question, cpnet_learn::Question::Ranking(_));
    let reply = match positions.as_deref() {
        _ if text.trim() == "?" => Some(Reply::CannotSay),
        Some([0]) if !is_ranking => Some(Reply::First),
        Some([1]) if !is_ranking => Some(Reply::Second),
        Some([_, ..]) if is_ranking => positions.map(Reply::Ranking),
        _ => None,
    };
    let expected = match is_ranking {
        true => format!(
            "positions from 1 to {}, best first and each at most once,",
            question.options().len()
        ),
        false => "1, 2".to_owned(),
    };
    let refusal = || {
        Error::new(
            ErrorKind::Syntax,
            format!("the answer must be {expected} or ?, not {text:?}"),
        )
    };
    reply
        .filter(|reply| question.ranked(reply).is_ok())
        .ok_or_else(refusal)
}

pub(super) fn reply_text(question: &cpnet_learn::Question, reply: &Reply) -> String {
    let positions = question
        .ranked(reply)
        .unwrap_or_default()
        .into_iter()
        .map(|at| (at + 1).to_string());
    Some(Vec::from_iter(positions).join(" "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "?".to_owned())
}
