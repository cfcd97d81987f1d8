//! The answers of an interview, a JSON object on each line. Lines are only ever added, so an
//! interruption can spoil at most the one that was being written.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cpnet_core::Variables;
use cpnet_learn::{Question, Reply};
use serde::Deserialize;
use serde_json::json;

use super::prompt::{as_json, key, parse_answer};

const UNDO: &str = r#"{"undo":true}"#;
const ANSWER_START: &str = r#"{"first":"#;

pub struct AnswerLog {
    path: PathBuf,
    file: File,
}

#[derive(Deserialize)]
struct Line {
    first: BTreeMap<String, String>,
    second: BTreeMap<String, String>,
    answer: String,
}

impl AnswerLog {
    /// Opens or starts a log, and returns it with the answers that stand in it.
    pub fn open(path: &Path, variables: &Variables) -> Result<(Self, Vec<(Question, Reply)>)> {
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another interview is using it");
        }
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let (mut answers, mut whole) = (Vec::new(), 0);
        for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            if is_torn(line) {
                file.set_len(whole)?;
                break;
            }
            whole += line.len() as u64;
            match line.trim_ascii() {
                [] => {}
                line if line == UNDO.as_bytes() => _ = answers.pop(),
                line => {
                    answers.push(parse(line, variables).with_context(|| format!("line {number}"))?)
                }
            }
            if !line.ends_with(b"\n") {
                file.write_all(b"\n")?;
            }
        }
        Ok((
            Self {
                path: path.to_owned(),
                file,
            },
            answers,
        ))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn answer(
        &mut self,
        variables: &Variables,
        question: &Question,
        answer: Reply,
    ) -> Result<()> {
        let mut line = as_json(variables, question);
        line["answer"] = json!(key(answer));
        self.append(&line.to_string())
    }

    pub fn undo(&mut self) -> Result<()> {
        self.append(UNDO)
    }

    fn append(&mut self, line: &str) -> Result<()> {
        let written = self.file.write_all(format!("{line}\n").as_bytes());
        written.with_context(|| self.path.display().to_string())
    }

    /// Waits until the lines would outlast a power cut.
    pub fn sync(&self) -> Result<()> {
        self.file
            .sync_data()
            .with_context(|| self.path.display().to_string())
    }
}

/// Whether this is the start of one of our lines, cut short.
fn is_torn(line: &[u8]) -> bool {
    let ours = |start: &str| start.bytes().zip(line).all(|(a, &b)| a == b);
    !line.ends_with(b"\n")
        && (ours(UNDO) || ours(ANSWER_START))
        && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err()
}

fn parse(line: &[u8], variables: &Variables) -> Result<(Question, Reply)> {
    let line: Line = serde_json::from_slice(line)
        .ok()
        .context("this is not a logged answer")?;
    let answer = parse_answer(&line.answer).context("the answer must be 1, 2 or ?")?;
    let outcome = |side: &BTreeMap<String, String>| {
        variables.outcome(
            side.iter()
                .map(|(name, value)| (name.as_str(), value.as_str())),
        )
    };
    if let (1, Some(name)) = (line.first.len(), line.first.keys().next())
        && variables.len() > 1
    {
        let (question, var) = variables
            .var(name)
            .map(|var| (Question::Attribute(var), var))?;
        let first = variables.value(var, &line.first[name])?;
        return Ok((
            question,
            if first.index() == 0 {
                answer
            } else {
                answer.reversed()
            },
        ));
    }
    Ok((
        Question::Outcomes {
            first: outcome(&line.first)?,
            second: outcome(&line.second)?,
        },
        answer,
    ))
}
