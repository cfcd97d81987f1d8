//! The columns that ask about one issue under one condition, and the statement that each row makes.

use cpnet_core::{Fraction, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::{self, Declared, Prose, is_typed, parts};
use super::column::Column;
use super::heading::{Heading, Position};
use crate::draft::{Draft, Extras, Owner, Role, StatementId, is_missing};
use crate::log::{Log, Place, Stop};
use crate::spelling::fold;
use crate::syntax::{self, Word};
use crate::{ErrorKind, Lists, Numbers, Reading};

pub struct Question<'a> {
    pub issue: &'a str,
    columns: &'a [(Heading<'a>, &'a Column)],
    declared: Declared<'a>,
    otherwise: bool,
    layout: Layout,
}

enum Layout {
    /// One column, whose cells are options, rankings or lists.
    Lone {
        /// Whether words such as `not` may be operators.
        is_typed: bool,
        lists: Option<(char, Lists)>,
    },
    /// A column for each of these places, whose cells are options.
    Places(Vec<u32>),
    /// A column for each option, with the standing of each of its texts. The lowest is best.
    Options(Vec<Vec<Option<Fraction>>>),
}

/// A filled cell, by the positions of its column and its text.
type Cell = (u32, u32);

/// A value that a row ranks, with its role and its column.
type Ranked<'a> = (Role, Word<'a>, &'a Column);

impl<'a> Question<'a> {
    /// There is none if the columns are passed over.
    pub fn new(
        columns: &'a [(Heading<'a>, &'a Column)],
        variable: Option<&'a Variable>,
        otherwise: bool,
        reading: &Reading,
        log: &mut Log,
    ) -> Result<Option<Self>, Stop> {
        let values = variable.iter().flat_map(|variable| &variable.values);
        let declared: Declared = values.map(|value| fold(value)).collect();
        let mut texts = columns.iter().flat_map(|(_, column)| column.distinct());
        if texts.all(|text| is_missing(text) && !declared.contains(&fold(text))) {
            (columns.iter()).for_each(|(_, column)| column.pass_over("it has no answers", log));
            return Ok(None);
        }
        let (first, mut items) = (columns[0].0, FxHashSet::default());
        for (at, (heading, column)) in columns.iter().enumerate() {
            let is_new = items.insert(heading.item.map(fold));
            if at > 0 && !(is_new && heading.item.and(first.item).is_some()) {
                let cause = format!(
                    "there are two columns for `{}`; rename or remove one",
                    first.issue
                );
                return Err(log.problem(column.place, cause));
            }
        }
        let layout = match first.item {
            None => lone(columns[0], &declared, reading, log)?,
            Some(_) => Some(grid(columns, reading, log)?),
        };
        Ok(layout.map(|layout| Self {
            issue: variable.map_or(first.issue, |variable| &variable.name),
            columns,
            declared,
            otherwise,
            layout,
        }))
    }

    /// States each row's answer for its agent.
    pub fn state(
        &self,
        draft: &mut Draft,
        agents: &[Owner],
        lines: &[u32],
        log: &mut Log,
    ) -> Result<(), Stop> {
        let (heading, first) = self.columns[0];
        let conditions =
            syntax::conditions(heading.condition, |name| draft.vocabulary.has_subject(name));
        let conditions = log.check(first.place, conditions)?;
        let subject = draft.vocabulary.subject(self.issue, first.place);
        let statement = |draft: &mut Draft, ranked: &[Ranked], line| -> StatementId {
            for test in &conditions {
                let parent = draft.vocabulary.subject(&test.variable, first.place);
                let role = if test.is_negated {
                    Role::IsNot
                } else {
                    Role::Is
                };
                draft.push_word(role, parent, &test.value, first.place);
            }
            for (role, word, column) in ranked {
                draft.push_word(*role, subject, word, column.on(line));
            }
            let extras = Extras {
                otherwise: self.otherwise,
                ..Extras::default()
            };
            draft.statements.end(subject, first.on(line), extras)
        };
        if let Layout::Options(_) = self.layout {
            // Nobody states this, but it shows that all the options exist, and differ.
            let all: Vec<_> = (0..self.columns.len())
                .map(|at| self.option(Role::Rank, at))
                .collect();
            statement(draft, &all, first.place.line);
        }
        let mut cells: Vec<(u32, Cell)> = Vec::new();
        for (at, (_, column)) in (0..).zip(self.columns) {
            cells.extend(column.cells.iter().map(|&(row, text)| (row, (at, text))));
        }
        cells.sort_by_key(|cell| cell.0);
        let (mut known, mut answer) = (FxHashMap::<Box<[Cell]>, _>::default(), Vec::new());
        for own in cells.chunk_by(|a, b| a.0 == b.0) {
            let (row, line) = (own[0].0 as usize, lines[own[0].0 as usize]);
            answer.clear();
            answer.extend(own.iter().map(|cell| cell.1));
            let id = known.get(&*answer).copied().unwrap_or_else(|| {
                let ranked = self.ranked(&answer, line, log).unwrap_or_default();
                let id = (!ranked.is_empty()).then(|| statement(draft, &ranked, line));
                known.insert(answer[..].into(), id);
                id
            });
            if let Some(id) = id {
                draft.state(agents[row], id, first.on(line));
            }
        }
        Ok(())
    }

    fn option(&self, role: Role, column: usize) -> Ranked<'a> {
        let (heading, column) = self.columns[column];
        let item = heading.item.unwrap_or_default();
        (
            role,
            Word::Name(syntax::name(item).unwrap_or(item.into())),
            column,
        )
    }

    /// What a row's cells rank, best first.
    fn ranked(&self, cells: &[Cell], line: u32, log: &mut Log) -> Result<Vec<Ranked<'a>>, Stop> {
        let cell = |&(column, text): &Cell| {
            let column = self.columns[column as usize].1;
            (column.text(text), column)
        };
        match &self.layout {
            &Layout::Lone {
                is_typed: may_be_typed,
                lists,
            } => {
                let (text, column) = cell(&cells[0]);
                let is_name = self.declared.contains(&fold(text));
                match lists.filter(|_| !is_name && !is_typed(text)) {
                    Some((sign, lists)) if parts(text, sign).ne([text]) => {
                        let role = if lists == Lists::Ticks {
                            Role::Or
                        } else {
                            Role::Rank
                        };
                        self.listed(
                            parts(text, sign).map(|part| (part, column)),
                            role,
                            line,
                            log,
                        )
                    }
                    _ if may_be_typed && !is_name => {
                        let words = log.check(column.on(line), syntax::ranking(text))?;
                        Ok(words
                            .into_iter()
                            .map(|word| (Role::Rank, word, column))
                            .collect())
                    }
                    _ => {
                        let name = log.check(column.on(line), syntax::name(text))?;
                        Ok(vec![(Role::Rank, Word::Name(name), column)])
                    }
                }
            }
            Layout::Places(places) => {
                let mut cells = cells.to_vec();
                cells.sort_by_key(|cell| places[cell.0 as usize]);
                self.listed(cells.iter().map(cell), Role::Rank, line, log)
            }
            Layout::Options(standings) => {
                let standing = |&(at, text): &Cell| {
                    Some((standings[at as usize][text as usize].as_ref()?, at))
                };
                let mut marked: Vec<_> = cells.iter().filter_map(standing).collect();
                marked.sort();
                let role = |at: usize| match marked[..at].last() {
                    Some(before) if before.0 == marked[at].0 => Role::Or,
                    _ => Role::Rank,
                };
                Ok((0..marked.len())
                    .map(|at| self.option(role(at), marked[at].1 as usize))
                    .collect())
            }
        }
    }

    /// Options in order, each but the first in this role. Skipped ranks close up, and an option
    /// that is repeated keeps its best place, as on a ballot.
    fn listed(
        &self,
        options: impl Iterator<Item = (&'a str, &'a Column)>,
        role: Role,
        line: u32,
        log: &mut Log,
    ) -> Result<Vec<Ranked<'a>>, Stop> {
        let (mut ranked, mut seen) = (Vec::new(), FxHashSet::default());
        for (text, column) in options {
            let (place, key) = (column.on(line), fold(text));
            if is_missing(text) && !self.declared.contains(&key) {
                log.note_once(place, format!("`{text}` is read as a skipped rank"));
            } else if !seen.insert(key) {
                log.note_once(
                    place,
                    format!("`{text}` is ranked twice, and keeps its best place"),
                );
            } else {
                let name = log.check(place, syntax::name(text))?;
                let role = if ranked.is_empty() { Role::Rank } else { role };
                ranked.push((role, Word::Name(name), column));
            }
        }
        Ok(ranked)
    }
}

fn doubt(place: Place, cause: String, log: &mut Log) -> Stop {
    log.problem(place, ErrorKind::Doubt.because(cause))
}

fn lone(
    (heading, column): (Heading, &Column),
    declared: &Declared,
    reading: &Reading,
    log: &mut Log,
) -> Result<Option<Layout>, Stop> {
    let header = &column.header;
    let meaning = heading
        .says_rank
        .then_some(Lists::Rankings)
        .or(reading.lists);
    let separator = answers::separator(column, declared, meaning.is_some());
    let remedy = format!("--ignore \"{header}\" passes it over, and --issues declares its options");
    match declared
        .is_empty()
        .then(|| answers::prose(column, separator))
        .flatten()
    {
        Some(Prose::Comments) => {
            column.pass_over("it asks for free text", log);
            return Ok(None);
        }
        Some(Prose::Likely) => {
            let cause = format!("the column `{header}` looks like free text; {remedy}");
            return Err(doubt(column.place, cause, log));
        }
        Some(Prose::Possible) => {
            let text =
                format!("no two answers agree in `{header}`, which may be free text; {remedy}");
            log.note(column.place, text);
        }
        None => {}
    }
    let is_list = |cell: &&str| separator.is_some_and(|sign| parts(cell, sign).nth(1).is_some());
    if let (None, Some(cell)) = (meaning, column.distinct().find(is_list)) {
        let cause = format!(
            "`{cell}` in the column `{header}` could be a ranking or ticked boxes; add --lists rankings or --lists ticks"
        );
        return Err(doubt(column.place, cause, log));
    }
    Ok(Some(Layout::Lone {
        is_typed: !declared.is_empty() || column.distinct().any(is_typed),
        lists: separator.map(|sign| (sign, meaning.unwrap_or(Lists::Rankings))),
    }))
}

fn grid(columns: &[(Heading, &Column)], reading: &Reading, log: &mut Log) -> Result<Layout, Stop> {
    let (heading, first) = columns[0];
    let places: Option<Vec<_>> = (columns
        .iter()
        .map(|(heading, _)| Position::new(heading.item?)))
    .collect();
    let texts = || {
        (columns.iter())
            .flat_map(|(_, column)| column.distinct())
            .filter(|text| !is_missing(text))
    };
    let find = |test: fn(&str) -> bool| columns.iter().find_map(|(_, column)| column.find(test));
    let unmarked = find(|text| !is_missing(text) && mark(text).is_none());
    let are_ordinals = || texts().all(|text| mark(text).is_some_and(|mark| mark.1));
    let are_places = |places: &Vec<Position>| {
        let distinct: FxHashSet<_> = places.iter().map(|place| place.number).collect();
        let all = |test: fn(&Position) -> bool| places.iter().all(test);
        distinct.len() == places.len()
            && (all(|it| it.says_choice)
                || unmarked.is_some()
                || all(|it| it.is_ordinal) && !are_ordinals())
    };
    if let Some(places) = places.filter(are_places) {
        return Ok(Layout::Places(
            places.iter().map(|place| place.number).collect(),
        ));
    }
    let issue = heading.issue;
    if let Some((text, place)) = unmarked {
        let cause = format!(
            "the grid `{issue}` has `{text}`, which is no rank or score; it needs headers such as `{issue} [1st choice]` over options, or `{issue} [an option]` over numbers. --ignore passes it over"
        );
        return Err(doubt(place, cause, log));
    }
    let has_ordinals = texts().any(|text| mark(text).is_some_and(|mark| mark.1));
    let Some(numbers) = (heading.says_rank || has_ordinals)
        .then_some(Numbers::Ranks)
        .or(reading.numbers)
    else {
        let cause = format!(
            "the numbers in the grid `{issue}` could be ranks or scores; add --numbers ranks if the lowest is best, or --numbers scores if the highest is"
        );
        return Err(doubt(first.place, cause, log));
    };
    let standing = |text| match numbers {
        Numbers::Ranks => Some(mark(text)?.0),
        Numbers::Scores => Some(Fraction::ZERO - mark(text)?.0),
    };
    let standings = columns
        .iter()
        .map(|(_, column)| column.distinct().map(standing).collect());
    let standings: Vec<Vec<_>> = standings.collect();
    // Some programs write 0 for an option that is not ranked, and others for the best.
    if numbers == Numbers::Ranks
        && standings
            .iter()
            .flatten()
            .flatten()
            .any(|rank| *rank <= Fraction::ZERO)
    {
        let cause =
            format!("the grid `{issue}` has a rank below 1; leave a cell empty to skip its option");
        return Err(doubt(first.place, cause, log));
    }
    Ok(Layout::Options(standings))
}

/// The number of `2`, `2.5`, `2nd` or `5 (love it)`, and whether it is an ordinal.
fn mark(text: &str) -> Option<(Fraction, bool)> {
    let text = text.trim_matches('"');
    let labelled = || {
        [" (", " - ", " – ", ": "]
            .iter()
            .find_map(|sign| text.split_once(sign))
    };
    let number = syntax::number(labelled().map_or(text, |(number, _)| number)).ok();
    let ordinal = || Position::new(text).filter(|place| place.is_ordinal);
    (number.map(|number| (number, false)))
        .or_else(|| Some((u64::from(ordinal()?.number).into(), true)))
}
