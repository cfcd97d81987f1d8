//! Who gave each row: the columns that are no issues.

use std::collections::hash_map::Entry;

use compact_str::{CompactString, format_compact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::column::Column;
use crate::draft::{Draft, Owner};
use crate::log::{Log, Place, Stop};
use crate::spelling::fold;
use crate::table::is_totals_label;
use crate::{ErrorKind, syntax};

/// Of several columns of names, the first kind here that is filled names the agent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Agent,
    Name,
    Email,
    Id,
    Time,
    Weight,
}

/// What Microsoft Forms has in place of an address.
const ANONYMOUS: &str = "anonymous";

impl Detail {
    /// By a folded header alone.
    pub fn named(header: &str) -> Option<Self> {
        Some(match header.trim_end_matches(['?', ':', '*', ' ']) {
            "agent" => Self::Agent,
            "name" | "name2" | "your name" | "full name" | "your full name"
            | "what is your name" | "member" | "participant" | "person" | "respondent"
            | "voter" => Self::Name,
            "email" | "e-mail" | "email address" | "e-mail address" | "username" => Self::Email,
            "timestamp" => Self::Time,
            "weight" => Self::Weight,
            id if id == "id" || id == "#" || id.ends_with(" id") || id.ends_with("_id") => Self::Id,
            _ => return None,
        })
    }

    /// Addresses and timestamps are known by their shape, in any language.
    pub fn of(column: &Column) -> Option<Self> {
        let header = fold(&column.header);
        let all = |test: fn(&str) -> bool| !column.cells.is_empty() && column.distinct().all(test);
        let is_address = |text: &str| {
            let host = text.split_once('@').map(|(_, host)| host);
            text == ANONYMOUS || host.is_some_and(|host| host.contains('.')) && !text.contains(' ')
        };
        let is_moment = |text: &str| {
            let runs = text.split(|c: char| !c.is_ascii_digit());
            text.contains(':') && runs.filter(|run| !run.is_empty()).count() >= 5
        };
        let has_seconds = |text: &str| {
            text.as_bytes()
                .windows(4)
                .any(|w| w[0] == b':' && w[3] == b':')
        };
        // People also vote on dates and times, which repeat and have no seconds.
        let is_stamp = || {
            let is_usual =
                ["start time", "completion time", "last modified time"].contains(&&*header);
            let signs = [
                is_usual,
                all(has_seconds),
                2 * column.texts.len() > column.cells.len(),
            ];
            signs.into_iter().filter(|&sign| sign).count() >= 2
        };
        (Self::named(&header))
            .or_else(|| all(is_address).then_some(Self::Email))
            .or_else(|| (all(is_moment) && is_stamp()).then_some(Self::Time))
    }
}

/// Declares an agent for each row. One without a name is called after its line, in the file
/// `file_name` if there are several.
pub fn agents(
    draft: &mut Draft,
    details: &[(Detail, &Column)],
    (file, lines): (Place, &[u32]),
    file_name: Option<String>,
    decimal_commas: bool,
    log: &mut Log,
) -> Result<Vec<Owner>, Stop> {
    let mut details = details.to_vec();
    details.sort_by_key(|detail| detail.0);
    let (mut names, mut is_known) = (vec![None; lines.len()], vec![false; lines.len()]);
    for &(detail, column) in &details {
        let cells = column
            .cells
            .iter()
            .map(|&(row, text)| (row as usize, column.text(text)));
        let cells = cells.filter(|(_, text)| !text.eq_ignore_ascii_case(ANONYMOUS));
        match detail {
            Detail::Agent | Detail::Name => cells.for_each(|(row, text)| {
                names[row].get_or_insert((text, column));
            }),
            Detail::Email | Detail::Id => {
                column.pass_over("it only tells people apart", log);
                let mut first = FxHashMap::default();
                for (row, text) in cells {
                    is_known[row] |= detail == Detail::Email;
                    if let Some(earlier) = first.insert(fold(text), row) {
                        twice(text, column, [lines[earlier], lines[row]], log);
                    }
                }
            }
            Detail::Time => column.pass_over("it holds timestamps", log),
            Detail::Weight => {}
        }
    }
    let (mut first, mut agents) = (FxHashMap::default(), Vec::with_capacity(lines.len()));
    let prefix = file_name.map(|name| name + " ").unwrap_or_default();
    let mut taken = FxHashSet::default();
    for (row, (&line, named)) in lines.iter().zip(names).enumerate() {
        let name: CompactString = match named {
            None => format_compact!("{prefix}line {line}"),
            Some((text, column)) => {
                let name = log.check(column.on(line), syntax::name(text))?;
                if is_totals_label(&name) {
                    let cause = "this looks like a row of totals, not an agent; remove it";
                    log.problem(column.on(line), ErrorKind::Doubt.because(cause));
                }
                match first.entry(CompactString::from(fold(&name))) {
                    Entry::Vacant(entry) => (name.into(), entry.insert(row)).0,
                    Entry::Occupied(entry) => {
                        // Namesakes with addresses of their own are two people.
                        if !(is_known[row] && is_known[*entry.get()]) {
                            twice(&name, column, [lines[*entry.get()], line], log);
                        }
                        format_compact!("{name} (line {line})")
                    }
                }
            }
        };
        let agent = draft.agents.mention(&name, file.on(line), log);
        if !taken.insert(agent) {
            let cause = format!("two rows would be called `{name}`");
            log.problem(file.on(line), ErrorKind::Name.because(cause));
        }
        draft.agents.declare(agent);
        agents.push(agent);
    }
    for (_, column) in details.iter().filter(|detail| detail.0 == Detail::Weight) {
        for &(row, text) in &column.cells {
            let place = column.on(lines[row as usize]);
            if let Some(weight) =
                draft
                    .agents
                    .typed_weight(column.text(text), decimal_commas, place, log)
            {
                draft.agents.weigh(agents[row as usize], weight, place, log);
            }
        }
    }
    Ok(agents)
}

fn twice(who: &str, column: &Column, [first, second]: [u32; 2], log: &mut Log) {
    let cause = format!(
        "`{who}` answered twice, on line {first} and line {second}; remove one, or if they are two people, add --ignore \"{}\". For repeated choices there is `cpnet learn`",
        column.header
    );
    log.problem(column.on(second), ErrorKind::Name.because(cause));
}
