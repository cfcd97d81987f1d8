//! Putting a question to a person or a program.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail};
use console::{Alignment, Key, Term, measure_text_width, pad_str, style};
use cpnet_core::{Value, Var, Variables};
use cpnet_learn::{Interview, Question, Reply};
use itertools::Itertools;
use serde_json::{Map, json};

use super::interim::Output;

const KEYS: &str = "1 or 2: the better one   ?: cannot say   u: undo   q: stop for now";
const BAR: usize = 20;

/// What the user did.
pub enum Action {
    Answer(Reply),
    Undo,
    Stop,
    /// The input ended.
    Gone,
}

pub fn key(answer: Reply) -> &'static str {
    match answer {
        Reply::First => "1",
        Reply::Second => "2",
        _ => "?",
    }
}

pub fn parse_answer(text: &str) -> Option<Reply> {
    let all = [Reply::First, Reply::Second, Reply::CannotSay];
    all.into_iter().find(|&answer| key(answer) == text)
}

fn parse_reply(text: &str) -> Option<Action> {
    match text.trim().to_lowercase().as_str() {
        "u" | "undo" => Some(Action::Undo),
        "q" | "quit" | "stop" => Some(Action::Stop),
        other => parse_answer(other).map(Action::Answer),
    }
}

pub fn as_json(variables: &Variables, question: &Question) -> serde_json::Value {
    let entry = |var, value| {
        (
            variables.name(var).to_owned(),
            json!(variables.value_name(var, value)),
        )
    };
    let sides = question.sides().into_iter();
    let (first, second): (Map<_, _>, Map<_, _>) = sides
        .map(|(var, a, b)| (entry(var, a), entry(var, b)))
        .unzip();
    json!({"first": first, "second": second})
}

fn read_line() -> io::Result<Option<String>> {
    io::stdin().lines().next().transpose()
}

pub fn ask_program(out: &mut Output, variables: &Variables, question: &Question) -> Result<Action> {
    out.object(&as_json(variables, question))?;
    out.flush()?;
    let Some(line) = read_line()? else {
        return Ok(Action::Gone);
    };
    match parse_reply(&line) {
        Some(reply) => Ok(reply),
        None => bail!("the answer must be 1, 2 or ?, not {line:?}"),
    }
}

/// Takes a single key from a terminal, and a line from anything else.
pub fn ask_person(interview: &Interview, question: &Question) -> Result<Action> {
    let mut term = Term::stderr();
    let size = term
        .size_checked()
        .map(|(rows, columns)| (rows.into(), columns.into()));
    let sides = side_by_side(
        interview.variables(),
        question,
        size.unwrap_or((usize::MAX, usize::MAX)),
    );
    write!(
        term,
        "\n{}\n\n{sides}\n{KEYS}\nWhich do you prefer? ",
        heading(interview)
    )?;
    if term.is_term() && io::stdin().is_terminal() {
        return Ok(read_key(&term)?);
    }
    loop {
        let line = read_line()?;
        writeln!(term)?;
        let Some(line) = line else {
            return Ok(Action::Gone);
        };
        match parse_reply(&line) {
            Some(reply) => return Ok(reply),
            None => write!(term, "Please answer 1, 2, ?, u or q: ")?,
        }
    }
}

fn read_key(term: &Term) -> io::Result<Action> {
    loop {
        let typed = match term.read_key()? {
            Key::Char('\u{4}') => 'q',
            Key::Char(typed) => typed,
            Key::ArrowLeft => '1',
            Key::ArrowRight => '2',
            Key::Backspace => 'u',
            _ => continue,
        };
        if let Some(reply) = parse_reply(&typed.to_string()) {
            term.write_line(&typed.to_string())?;
            return Ok(reply);
        }
    }
}

fn heading(interview: &Interview) -> String {
    let progress = interview.progress();
    let filled = (progress * BAR as f64) as usize;
    let (done, left) = ("#".repeat(filled), "-".repeat(BAR - filled));
    let number = style(format!("Question {}", interview.history().len() + 1))
        .for_stderr()
        .bold();
    format!(
        "{number}   [{done}{left}] {}% done",
        (progress * 100.0) as usize
    )
}

/// The two outcomes in columns, with their differences marked. When they would not fit on the
/// screen, what they share is run together above.
fn side_by_side(
    variables: &Variables,
    question: &Question,
    (height, width): (usize, usize),
) -> String {
    let cells = |&(var, a, b): &(Var, Value, Value)| {
        [
            variables.name(var),
            variables.value_name(var, a),
            variables.value_name(var, b),
        ]
    };
    let widths = |sides: &[(Var, Value, Value)]| {
        [0, 1, 2].map(|at| {
            sides
                .iter()
                .map(|side| measure_text_width(cells(side)[at]))
                .fold(3, usize::max)
        })
    };
    let (mut sides, mut text) = (question.sides(), String::new());
    let crowded = sides.len() + 7 > height || widths(&sides).iter().sum::<usize>() + 8 > width;
    let shared = sides
        .extract_if(.., |side| crowded && side.1 == side.2)
        .collect_vec();
    if !shared.is_empty() {
        text = format!(
            "In both: {}\n\n",
            variables.describe(shared.iter().map(|side| (side.0, side.1)))
        );
    }
    let widths = widths(&sides);
    let line = |[name, a, b]: [&str; 3]| {
        let [name, a] = [(name, widths[0]), (a, widths[1])]
            .map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        format!("{name}   {a}   {b}")
    };
    text += &format!("  {}\n", line(["", "[1]", "[2]"]));
    for side in &sides {
        let row = line(cells(side));
        text += &if side.1 == side.2 {
            format!("  {row}\n")
        } else {
            format!("{}\n", style(format!("> {row}")).for_stderr().bold().cyan())
        };
    }
    text
}
