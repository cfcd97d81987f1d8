//! Tables with a row for each person, as Google Forms and Microsoft Forms export them.

mod answers;
mod column;
mod heading;
mod people;
mod question;

use cpnet_core::prose::list;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use self::column::Column;
use self::heading::Heading;
use self::people::Detail;
use self::question::Question;
use crate::draft::{Draft, Kind};
use crate::log::{Log, Stop};
use crate::sheet::{Sheet, widest_header};
use crate::spelling::{fold, is_slip};
use crate::{ErrorKind, Reading};

pub use answers::is_ranking;
pub use heading::is_of_a_form;

/// Headers of other kinds of table, with what to do about them.
const OTHER_TABLES: [(&[&str], &str); 5] = [
    (
        &["better", "worse"],
        "this is a table of pairs, not a model; give it to `cpnet learn`, or to `cpnet dominates --queries`",
    ),
    (
        &["chosen"],
        "this is a table of choice sets, not a model; give it to `cpnet learn`",
    ),
    (
        &["count"],
        "this counts choices; give it to `cpnet learn`, or to vote on it, add --column weight=count",
    ),
    (
        &["forbid", "require", "limit", "minimum"],
        "this is a table of constraints, not a model; give it as --constraints",
    ),
    (
        &["variable", "issue", "prefer"],
        "a table of statements needs the columns `variable` and `prefer`; rename yours, or name them with --column, as in --column variable=Issue",
    ),
];

/// The first row with a column that says who answered or when, unless that is a title.
pub fn signed_header(rows: &[Vec<String>]) -> Option<usize> {
    let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
    let usual = filled(&rows[widest_header(rows)?]).max(2);
    let is_signed = |row: &Vec<String>| row.iter().any(|cell| Detail::named(cell).is_some());
    (rows.iter()).position(|row| filled(row) >= usual && is_signed(row))
}

/// The header of any table. Under the wrong separator, a list of answers would pass for it.
pub fn any_header(rows: &[Vec<String>]) -> Option<usize> {
    let at = widest_header(rows).filter(|at| at + 1 < rows.len())?;
    let others = || rows[at..].iter().filter(|row| **row != rows[at]).flatten();
    let is_answer = |cell: &String| !cell.is_empty() && others().any(|other| other == cell);
    (at == 0 || !rows[at].iter().take(8).any(is_answer)).then_some(at)
}

pub fn read(
    draft: &mut Draft,
    mut sheet: Sheet,
    reading: &Reading,
    log: &mut Log,
) -> Result<(), Stop> {
    let (place, variables) = (
        sheet.place,
        reading.issues.as_ref().map(|it| it.model.variables()),
    );
    let declared: FxHashMap<_, _> = (variables.iter())
        .flat_map(|all| all.vars().map(move |var| (key(all.name(var)), &all[var])))
        .collect();
    let issue_of = |header: &str| declared.get(&key(Heading::new(header).issue)).copied();
    let undeclared = |header: &&String| issue_of(header).is_none();
    for header in sheet
        .header
        .iter()
        .filter(undeclared)
        .filter(|_| variables.is_none())
    {
        let start = fold(header.split('.').next().unwrap_or_default());
        if let Some((_, cause)) = OTHER_TABLES.iter().find(|other| other.0.contains(&&*start)) {
            let cause = format!("{cause}; if `{header}` is an issue, declare it with --issues");
            return Err(log.problem(place, ErrorKind::Format.because(cause)));
        }
    }
    let is_weight = |header: &String| fold(header) == "weight" && undeclared(&header);
    sheet.quantities([sheet.header.iter().position(is_weight)]);
    let (file_name, decimal_commas) = (
        draft.file_agent().map(str::to_owned),
        sheet.has_decimal_commas(),
    );
    draft.holds(Kind::Profile, log)?;
    let (columns, lines) = column::read(sheet, log)?;
    if lines.is_empty() {
        return Err(log.problem(
            place,
            ErrorKind::Invalid.because("there are no rows below the header"),
        ));
    }

    let (mut details, mut groups) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
    for column in &columns {
        let (heading, issue) = (Heading::new(&column.header), issue_of(&column.header));
        if let Some(detail) = Detail::of(column).filter(|_| issue.is_none()) {
            details.push((detail, column));
        } else if variables.is_some() && issue.is_none() {
            pass_over_undeclared(column, declared.values().map(|it| it.name.as_str()), log);
        } else {
            let group = (key(heading.issue), fold(heading.condition).replace(' ', ""));
            groups.entry(group).or_default().push((heading, column));
        }
    }
    let agents = people::agents(
        draft,
        &details,
        (place, &lines),
        file_name,
        decimal_commas,
        log,
    )?;
    let conditional: IndexSet<_> = (groups
        .keys()
        .filter(|key| !key.1.is_empty())
        .map(|key| &key.0))
    .collect();
    let questions: Vec<_> = (groups.iter())
        .filter_map(|((issue, condition), columns)| {
            let otherwise = condition.is_empty() && conditional.contains(issue);
            Question::new(
                columns,
                declared.get(issue).copied(),
                otherwise,
                reading,
                log,
            )
            .ok()?
        })
        .collect();
    // The issues keep the order of their columns, whatever conditions name first.
    for question in &questions {
        draft.vocabulary.subject(question.issue, place);
    }
    draft.vocabulary.check_size(log)?;
    for question in &questions {
        _ = question.state(draft, &agents, &lines, log);
    }
    if !log.is_clean_in(place) {
        return Err(Stop);
    }
    let mut is_silent = vec![true; lines.len()];
    for &(row, _) in groups
        .values()
        .flatten()
        .flat_map(|(_, column)| &column.cells)
    {
        is_silent[row as usize] = false;
    }
    if let Some(first) = is_silent
        .iter()
        .position(|&silent| silent)
        .filter(|_| !questions.is_empty())
    {
        let silent = lines
            .iter()
            .zip(&is_silent)
            .filter(|row| *row.1)
            .map(|row| row.0);
        let text = format!(
            "a row without answers counts as somebody who abstains: line {}",
            list(silent)
        );
        log.note(place.on(lines[first]), text);
    }
    let asked: IndexSet<_> = questions.iter().map(|question| question.issue).collect();
    match variables {
        _ if asked.is_empty() => {
            let cause = "no column holds answers to an issue; name one with --column ISSUE=HEADER";
            return Err(log.problem(place, ErrorKind::Invalid.because(cause)));
        }
        None => {
            let issues = list(asked.iter().map(|issue| format!("`{issue}`")));
            log.note(
                place.on(0),
                format!("each row is read as one person's answers on {issues}"),
            );
        }
        Some(all) => {
            for name in (all.vars().map(|var| all.name(var))).filter(|name| !asked.contains(name)) {
                log.note(place, format!("no column holds answers on `{name}`"));
            }
        }
    }
    Ok(())
}

/// What a question has in common with its declared issue.
fn key(issue: &str) -> String {
    fold(issue)
        .trim_end_matches(['?', ':', '*', ' '])
        .to_owned()
}

fn pass_over_undeclared<'a>(column: &Column, issues: impl Iterator<Item = &'a str>, log: &mut Log) {
    let header = &column.header;
    let own = Heading::new(header).issue;
    let hint = (issues.filter(|issue| is_slip(issue, own)).min())
        .map(|meant| format!("; did you mean `{meant}`?"));
    column.pass_over(
        &format!("it is no declared issue{}", hint.unwrap_or_default()),
        log,
    );
}
