//! Tables of pairs and tables of choices.

use std::io::{self, Write};

use cpnet_core::{Agent, Pair, Variables};

use super::extras::{Extras, Rows};
use super::{Agents, Collector};
use crate::ErrorKind;
use crate::draft::{Name, Spellings, Subject, Usage, group, suspects};
use crate::listing::Escaped;
use crate::log::{Log, Place, Stop};
use crate::sheet::{self, FindHeader, Line, Sheet};
use crate::source::Contents;
use crate::spelling::{fold, is_slip};
use crate::{Format, syntax};

const SIDES: [&str; 2] = ["better", "worse"];

/// Where a row has one of its outcomes.
enum Layout {
    Whole(usize),
    Spread(Vec<(usize, Subject)>),
}

/// Reads the outcomes, and gives what else the table says. Only training data may hold choices.
pub fn read(
    outcomes: &mut Collector,
    contents: Contents,
    file: Place,
    training: bool,
    log: &mut Log,
) -> Result<Rows, Stop> {
    let (finders, expected): (&[FindHeader], _) = if training {
        (
            &[pairs_header, sheet::widest_header],
            ", or a column for each variable",
        )
    } else {
        (&[pairs_header], "")
    };
    let expected = format!("the columns `better` and `worse`{expected}");
    let mut sheet = Sheet::open(contents, file, finders, &expected, log)?;
    let paired = pairs_header(&[sheet::folded(&sheet.header)]).is_some();
    let extras = training.then(|| Extras::find(&sheet, outcomes.variables(), paired, log));
    let (extras, mut rows) = (extras.transpose()?.unwrap_or_default(), Rows::default());
    sheet.quantities([extras.count]);
    let (agent, layouts) = if paired {
        pair_layouts(&sheet, &extras, outcomes, log)?
    } else {
        choice_layout(&sheet, &extras, outcomes, log)?
    };

    let (mut spellings, mut of_row) = (Spellings::default(), Vec::new());
    let mut read = |line: &Line, log: &mut Log| -> Result<(), Stop> {
        let read = layouts
            .iter()
            .map(|layout| layout.read(outcomes, line, log));
        read.fold(Ok(()), Result::and)?;
        extras.read(line, &mut rows, log)?;
        if agent.is_some() {
            let place = line.place.in_column(agent);
            of_row.push(match (line.cell(agent), of_row.last()) {
                ("", Some(&above)) => above,
                (cell, _) => spellings.mention(&log.check(place, syntax::name(cell))?, place),
            });
        }
        Ok(())
    };
    sheet.batches(log, |lines, log| {
        lines.iter().for_each(|line| _ = read(line, log))
    })?;
    let agents = agent.map(|_| agents(spellings, &of_row, log));
    Ok(Rows {
        paired,
        agents,
        ..rows
    })
}

/// The agents, from the spelling on each row.
fn agents(mut spellings: Spellings, of_row: &[u32], log: &mut Log) -> Agents {
    for &spelling in of_row {
        spellings.get(spelling).usage.add(Usage::OBSERVED);
    }
    let (names, agent_of) = group(&spellings.all(), log);
    for (rare, common) in suspects(&names, |_| true) {
        let (Name { text, mention }, common) = (names[rare], names[common].text);
        let cause = format!("the agent `{text}` looks like a slip for `{common}`");
        log.problem(
            mention.place,
            ErrorKind::Doubt.because(cause + "; correct it, or rename one of them"),
        );
    }
    let agent = |&spelling: &u32| Agent::new(agent_of[spelling as usize] as usize);
    Agents {
        names: names.iter().map(|name| name.text.to_owned()).collect(),
        of_row: of_row.iter().map(agent).collect(),
    }
}

/// The variable that a column such as `better.venue` is about.
fn variable_in<'a>(header: &'a str, side: &str) -> Option<&'a str> {
    header
        .split_once('.')
        .filter(|(start, _)| fold(start) == side)
        .map(|(_, name)| name)
}

/// The first row that names both sides, or one and a slip for the other, which is then reported.
fn pairs_header(rows: &[Vec<String>]) -> Option<usize> {
    rows.iter().position(|row| {
        let names = |side| {
            row.iter()
                .any(|cell| cell == side || variable_in(cell, side).is_some())
        };
        let nearly = |side| {
            row.iter()
                .any(|cell| cell.len() < 12 && is_slip(cell, side))
        };
        SIDES.iter().any(|side| names(side)) && SIDES.iter().all(|side| names(side) || nearly(side))
    })
}

fn pair_layouts(
    sheet: &Sheet,
    extras: &Extras,
    outcomes: &mut Collector,
    log: &mut Log,
) -> Result<(Option<usize>, Vec<Layout>), Stop> {
    let is_spread = |header: &str| SIDES.iter().any(|side| variable_in(header, side).is_some());
    let [agent, better, worse] = sheet.columns(
        ["agent", SIDES[0], SIDES[1]],
        |header| is_spread(header) || extras.has(header),
        log,
    )?;
    let mut layouts = Vec::new();
    for (side, whole) in SIDES.into_iter().zip([better, worse]) {
        let spread = spread(sheet, outcomes, |header| variable_in(header, side), log)?;
        layouts.push(match (whole, spread.is_empty()) {
            (Some(column), true) => Layout::Whole(column),
            (None, false) => Layout::Spread(spread),
            _ => {
                let cause =
                    format!("expected either a column `{side}` or columns such as `{side}.venue`");
                return Err(log.problem(sheet.place, cause));
            }
        });
    }
    Ok((agent, layouts))
}

fn choice_layout(
    sheet: &Sheet,
    extras: &Extras,
    outcomes: &mut Collector,
    log: &mut Log,
) -> Result<(Option<usize>, Vec<Layout>), Stop> {
    let has = |name: &str| sheet.header.iter().any(|header| fold(header) == name);
    if has("variable") && has("prefer") {
        return Err(log.problem(
            sheet.place,
            "this is a table of statements, not of pairs or choices; give it to `cpnet vote` or `cpnet best`",
        ));
    }
    if outcomes.variables().is_none() {
        sheet.refuse_form(log)?;
    }
    if let Some(side) = SIDES.into_iter().find(|side| has(side)) {
        let cause =
            format!("a table of pairs needs both `better` and `worse`, and this has only `{side}`");
        return Err(log.problem(sheet.place, cause));
    }
    let [agent] = sheet.columns(["agent"], |header| header != "agent", log)?;
    note_bookkeeping(sheet, agent.is_some(), log);
    let is_variable =
        |header: &&str| !header.is_empty() && fold(header) != "agent" && !extras.has(&fold(header));
    let spread = spread(
        sheet,
        outcomes,
        |header| Some(header).filter(is_variable),
        log,
    )?;
    Ok((agent, vec![Layout::Spread(spread)]))
}

/// Every column of a table of choices is a variable, which these are seldom meant to be.
fn note_bookkeeping(sheet: &Sheet, has_agents: bool, log: &mut Log) {
    for (column, header) in sheet.header.iter().enumerate() {
        let remedy = match &*fold(header) {
            name if !has_agents && sheet::is_people(name) => "call it `agent` if it says who chose",
            "date" | "id" | "timestamp" | "notes" | "remarks" | "comments" => {
                "remove it if it is not chosen"
            }
            _ => continue,
        };
        let place = sheet.place.in_column(Some(column));
        log.note(
            place,
            format!("the column `{header}` is read as a variable; {remedy}"),
        );
    }
}

/// The columns that hold one variable each.
fn spread(
    sheet: &Sheet,
    outcomes: &mut Collector,
    variable_of: impl Fn(&str) -> Option<&str>,
    log: &mut Log,
) -> Result<Vec<(usize, Subject)>, Stop> {
    let mut columns = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for (column, header) in sheet.header.iter().enumerate() {
        let Some(name) = variable_of(header) else {
            continue;
        };
        let place = sheet.place.in_column(Some(column));
        let subject = outcomes.subject(&log.check(place, syntax::name(name))?, place);
        if !seen.insert(subject) {
            return Err(log.problem(place, format!("there are two columns `{header}`")));
        }
        columns.push((column, subject));
    }
    Ok(columns)
}

impl Layout {
    fn read(&self, outcomes: &mut Collector, line: &Line, log: &mut Log) -> Result<(), Stop> {
        let at = |column| line.place.in_column(Some(column));
        match *self {
            Self::Whole(column) => outcomes.outcome(line.cell(Some(column)), at(column), log),
            Self::Spread(ref columns) => {
                for &(column, subject) in columns {
                    let value = match line.cell(Some(column)) {
                        "" => Err("the cell is empty, but every variable needs a value".to_owned()),
                        cell => syntax::name(cell),
                    };
                    let value = log
                        .check(at(column), value)
                        .inspect_err(|_| outcomes.drop_outcome())?;
                    outcomes.value(subject, &value, at(column));
                }
                outcomes.end_outcome(line.place);
                Ok(())
            }
        }
    }
}

pub fn write(
    out: &mut dyn Write,
    format: Format,
    variables: &Variables,
    pairs: &[Pair],
) -> io::Result<()> {
    let names = Escaped::new(variables, |name| syntax::quote(name).into_owned());
    let mut table = sheet::writer(out, format);
    table.write_record(SIDES)?;
    for pair in pairs {
        table.write_record([&pair.better, &pair.worse].map(|outcome| {
            let mut text = String::new();
            names.assignment(&mut text, outcome, ["=", ","]);
            text
        }))?;
    }
    table.flush()
}
