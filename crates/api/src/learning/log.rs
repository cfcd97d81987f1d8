//! The answers of an interview, a JSON object on each line. Lines are only ever added, so an
//! interruption can spoil at most the one that was being written.

use std::collections::BTreeMap;

use cpnet_core::Variables;
use cpnet_learn::{Question, Reply};
use serde::{Deserialize, Serialize};

use super::question::{parse_reply, reply_text};
use crate::{Error, ErrorKind, Result};

pub(super) const UNDO: &str = r#"{"undo":true}"#;

/// How each kind of line begins.
const STARTS: [&str; 3] = [UNDO, r#"{"first":"#, r#"{"rank":"#];

type Named = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Pair {
        first: Named,
        second: Named,
        answer: String,
    },
    Ranking {
        rank: Vec<Named>,
        answer: String,
    },
}

pub(super) fn line(variables: &Variables, question: &Question, reply: &Reply) -> String {
    #[derive(Serialize)]
    struct Answered {
        #[serde(flatten)]
        question: super::Question,
        answer: String,
    }
    let (answer, question) = (
        reply_text(question, reply),
        super::Question::new(variables, question),
    );
    serde_json::to_string(&Answered { question, answer }).expect("names are text")
}

/// The log without a last line that is the start of one of ours, cut short.
pub(super) fn whole(log: &[u8]) -> &[u8] {
    let (earlier, last) = log.split_at(
        log.iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |end| end + 1),
    );
    let is_ours = STARTS
        .iter()
        .any(|start| start.bytes().zip(last).all(|(a, &b)| a == b));
    let is_torn = is_ours && serde_json::from_slice::<serde::de::IgnoredAny>(last).is_err();
    if is_torn { earlier } else { log }
}

/// The answers that stand in a log.
pub(super) fn read(log: &[u8], variables: &Variables) -> Result<Vec<(Question, Reply)>> {
    let mut answers = Vec::new();
    for (number, line) in (1..).zip(whole(log).split(|&byte| byte == b'\n')) {
        match line.trim_ascii() {
            [] => {}
            line if line == UNDO.as_bytes() => _ = answers.pop(),
            line => answers.push(
                parse(line, variables).map_err(|error| error.within(format!("line {number}")))?,
            ),
        }
    }
    Ok(answers)
}

fn parse(line: &[u8], variables: &Variables) -> Result<(Question, Reply)> {
    let line = serde_json::from_slice(line)
        .map_err(|_| Error::new(ErrorKind::Syntax, "this is not a logged answer"))?;
    let outcome =
        |side: &Named| variables.outcome(side.iter().map(|(name, value)| (&**name, &**value)));
    let (question, answer, is_turned) = match line {
        Line::Ranking { rank, answer } => (
            Question::Ranking(rank.iter().map(outcome).collect::<Result<_, _>>()?),
            answer,
            false,
        ),
        Line::Pair {
            first,
            second,
            answer,
        } => match first.first_key_value() {
            Some((name, value)) if first.len() == 1 && variables.len() > 1 => {
                let var = variables.var(name)?;
                (
                    Question::Attribute(var),
                    answer,
                    variables.value(var, value)?.index() > 0,
                )
            }
            _ => (
                Question::Outcomes {
                    first: outcome(&first)?,
                    second: outcome(&second)?,
                },
                answer,
                false,
            ),
        },
    };
    let reply = parse_reply(&question, &answer)?;
    Ok((question, if is_turned { reply.reversed() } else { reply }))
}
