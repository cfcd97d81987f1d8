use std::cell::Cell;

use cpnet_core::Fraction;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::schema::{Entries, File, Names, OneOrMore, Row, Tables, Text, Versioned};
use crate::data::Collector;
use crate::draft::{Draft, Extras, Extreme, Kind, Owner, Role, Subject, in_range};
use crate::limits::FORMAT_VERSION;
use crate::log::{Lines, Log, Place, Stop};
use crate::source::Contents;
use crate::syntax::{self, THE_REST};
use crate::{ErrorKind, Format};

pub fn read(draft: &mut Draft, contents: Contents, file: Place, log: &mut Log) -> Result<(), Stop> {
    let (format, text) = text_of(contents);
    let (contents, places) = (parse(&text, format, file, log)?, Places::new(file, &text));
    let (kind, fields) = match &*contents.kind.0 {
        "cp-net" => (Kind::CpNet, &["tables"][..]),
        "pcp-net" => (Kind::PcpNet, &["tables", "sums"][..]),
        "profile" => (Kind::Profile, &["agents"][..]),
        "pairs" => {
            let cause = "it holds pairs, not a model; give it to `cpnet learn`, or to `cpnet dominates --queries`";
            return Err(log.problem(places.of(&contents.kind), ErrorKind::Format.because(cause)));
        }
        other => {
            let cause =
                format!("expected the kind `cp-net`, `pcp-net` or `profile`, but found `{other}`");
            return Err(log.problem(places.of(&contents.kind), ErrorKind::Format.because(cause)));
        }
    };
    only(&contents, fields, places.of(&contents.kind), log)?;
    let owner = draft.holds(kind, log)?;
    for variable in &contents.variables {
        let place = places.of(&variable.name);
        draft
            .vocabulary
            .declare_variable(&variable.name.0, &variable.values, place, log);
    }
    let mut reader = Reader {
        draft,
        places,
        kind,
        log,
    };
    reader.tables(owner, &contents.tables);
    for (name, terms) in &contents.sums.0 {
        for term in terms {
            let weight = reader.number(&term.weight)?;
            let owner = reader.draft.term(weight, reader.places.of(&term.weight));
            reader.rows(owner, name, &term.rows);
        }
    }
    let mut names = rustc_hash::FxHashSet::default();
    for agent in &contents.agents {
        let place = reader.places.of(&agent.name);
        if !names.insert(&agent.name.0) {
            return Err(reader.log.problem(
                place,
                cpnet_core::Error::RepeatedAgent(agent.name.0.to_string()),
            ));
        }
        let owner = reader
            .draft
            .agents
            .mention(&agent.name.0, place, reader.log);
        reader.draft.agents.declare(owner);
        let weight = agent
            .weight
            .as_ref()
            .and_then(|weight| reader.number(weight).ok());
        if let Some(weight) =
            weight.and_then(|weight| reader.draft.agents.weight(weight, place, reader.log))
        {
            reader.draft.agents.weigh(owner, weight, place, reader.log);
        }
        reader.tables(owner, &agent.tables);
    }
    Ok(())
}

pub fn read_pairs(
    pairs: &mut Collector,
    contents: Contents,
    file: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    let (format, text) = text_of(contents);
    let (contents, places) = (parse(&text, format, file, log)?, Places::new(file, &text));
    let place = places.of(&contents.kind);
    if contents.kind.0 != "pairs" {
        return Err(log.problem(
            place,
            ErrorKind::Format.because(format!(
                "expected the kind `pairs`, but found `{}`",
                contents.kind.0
            )),
        ));
    }
    only(&contents, &["pairs"], place, log)?;
    for variable in &contents.variables {
        pairs.declare(
            &variable.name.0,
            &variable.values,
            places.of(&variable.name),
            log,
        );
    }
    for Entries(outcome) in contents
        .pairs
        .iter()
        .flat_map(|pair| [&pair.better, &pair.worse])
    {
        outcome
            .iter()
            .for_each(|(name, value)| pairs.assign(&name.0, &value.0, places.of(name)));
        pairs.end_outcome(places.last.get());
    }
    Ok(())
}

fn text_of(contents: Contents) -> (Format, String) {
    match contents.format {
        Format::Json => (
            Format::Json,
            super::json::with_exact_numbers(contents.into_text()),
        ),
        format => (format, contents.into_text()),
    }
}

fn parse<'a>(text: &'a str, format: Format, file: Place, log: &mut Log) -> Result<File<'a>, Stop> {
    let parsed = deserialize::<File>(text, format);
    // Another version or kind may have other fields, which is not what the reader should be told.
    match &parsed {
        Ok(contents) => check_version(contents.version, file, log)?,
        Err(_) if let Ok(Versioned { version, kind }) = deserialize(text, format) => {
            check_version(version, file, log)?;
            if kind == "constraints" {
                return Err(log.problem(
                    file,
                    ErrorKind::Format.because("the file holds constraints"),
                ));
            }
        }
        Err(_) => {}
    }
    parsed.map_err(|(line, cause)| log.problem(file.on(line as u32), cause))
}

/// Reads a file of a kind that has a schema of its own.
pub fn parse_kind<'a, T: Deserialize<'a>>(
    text: &'a str,
    format: Format,
    expected: &str,
    file: Place,
    log: &mut Log,
) -> Result<T, Stop> {
    if let Ok(Versioned { version, kind }) = deserialize(text, format) {
        check_version(version, file, log)?;
        if kind != expected {
            let cause = format!("expected the kind `{expected}`, but found `{kind}`");
            return Err(log.problem(file, ErrorKind::Format.because(cause)));
        }
    }
    deserialize(text, format).map_err(|(line, cause)| log.problem(file.on(line as u32), cause))
}

fn check_version(version: u64, file: Place, log: &mut Log) -> Result<(), Stop> {
    if (1..=FORMAT_VERSION).contains(&version) {
        return Ok(());
    }
    let cause = format!(
        "the file has format version {version}, and this cpnet reads versions 1 to {FORMAT_VERSION}"
    );
    Err(log.problem(file, ErrorKind::Format.because(cause)))
}

fn deserialize<'a, T: Deserialize<'a>>(
    text: &'a str,
    format: Format,
) -> Result<T, (usize, String)> {
    if format == Format::Json {
        return serde_json::from_str(text).map_err(|error| (error.line(), error.to_string()));
    }
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    options
        .from_str(text)
        .map_err(|error| (error.span.start.line, error.code.to_string()))
}

/// Refuses a field that this kind of file would drop.
fn only(contents: &File, allowed: &[&str], place: Place, log: &mut Log) -> Result<(), Stop> {
    let lengths = [
        ("tables", contents.tables.0.len()),
        ("sums", contents.sums.0.len()),
        ("agents", contents.agents.len()),
        ("pairs", contents.pairs.len()),
    ];
    match lengths
        .iter()
        .find(|(field, length)| *length > 0 && !allowed.contains(field))
    {
        Some((field, _)) => Err(log.problem(
            place,
            format!("the kind `{}` has no `{field}`", contents.kind.0),
        )),
        None => Ok(()),
    }
}

/// Finds the lines of names that are borrowed from a text.
pub struct Places {
    start: usize,
    lines: Lines,
    last: Cell<Place>,
}

impl Places {
    pub fn new(file: Place, text: &str) -> Self {
        Self {
            start: text.as_ptr().addr(),
            lines: Lines::new(file, text),
            last: Cell::new(file),
        }
    }

    /// A number, or a string with escapes, is not borrowed, and takes the line before it.
    pub fn of(&self, text: &Text) -> Place {
        if let std::borrow::Cow::Borrowed(text) = text.0 {
            self.last.set(
                self.lines
                    .place(text.as_ptr().addr().wrapping_sub(self.start)),
            );
        }
        self.last.get()
    }
}

struct Reader<'a> {
    draft: &'a mut Draft,
    places: Places,
    kind: Kind,
    log: &'a mut Log,
}

impl Reader<'_> {
    fn number(&mut self, text: &Text) -> Result<Fraction, Stop> {
        let number = text
            .0
            .parse()
            .map_err(|cause| format!("`{}` is not a number: {cause}", text.0));
        self.log.check(self.places.of(text), number)
    }

    fn tables(&mut self, owner: Owner, tables: &Tables) {
        tables
            .0
            .iter()
            .for_each(|(name, rows)| self.rows(owner, name, rows));
    }

    fn rows(&mut self, owner: Owner, name: &Text, rows: &[Row]) {
        let subject = self.draft.vocabulary.subject(&name.0, self.places.of(name));
        for row in rows {
            let ranks = match &row.prefer {
                Some(OneOrMore::More(ranks)) => &ranks[..],
                _ => &[],
            };
            let unless = row.unless.as_ref().map_or(&[][..], |unless| &unless.0);
            let first = (row
                .when
                .0
                .iter()
                .chain(unless)
                .map(|condition| &condition.0))
            .chain(
                ranks
                    .iter()
                    .chain(row.not.as_deref())
                    .chain(row.outweighs.as_deref())
                    .flat_map(Names::all),
            )
            .next();
            let place = self.places.of(match &row.prefer {
                Some(OneOrMore::One(word)) => first.unwrap_or(word),
                _ => first.unwrap_or(name),
            });
            let Ok(extreme) = self.log.check(place, check(row)) else {
                continue;
            };
            for (role, conditions) in [(Role::Is, &row.when.0[..]), (Role::IsNot, unless)] {
                for (parent, values) in conditions {
                    let parent = self.draft.vocabulary.subject(&parent.0, place);
                    self.values(role, parent, values, place);
                }
            }
            (ranks.iter()).for_each(|rank| self.values(Role::Rank, subject, rank, place));
            (row.not.iter()).for_each(|last| self.values(Role::Not, subject, last, place));
            match row.outweighs.as_deref() {
                Some(OneOrMore::One(_)) => self.draft.statements.outweighs_the_rest(false),
                listed => (listed.into_iter().flat_map(Names::all))
                    .for_each(|lesser| self.draft.statements.outweighs(&lesser.0, place)),
            }
            let probability = match (&row.probability, self.kind == Kind::PcpNet) {
                (Some(text), true) => self
                    .number(text)
                    .and_then(|n| self.log.check(place, in_range(n))),
                (None, true) => Err(self.log.problem(place, "the probability is missing")),
                (Some(_), false) => Err(self
                    .log
                    .problem(place, "only a `pcp-net` has probabilities")),
                (None, false) => Err(Stop),
            };
            let extras = Extras {
                otherwise: row.otherwise,
                extreme,
                probability: probability.ok().map(|chance| (chance, place)),
            };
            let id = self.draft.statements.end(subject, place, extras);
            self.draft.state(owner, id, place);
        }
    }

    #[inline]
    fn values(&mut self, mut role: Role, subject: Subject, values: &Names, place: Place) {
        if values.all().is_empty() {
            self.log.problem(place, "a list of values is empty");
        }
        for value in values.all() {
            self.draft.push(
                std::mem::replace(&mut role, Role::Or),
                subject,
                &value.0,
                place,
            );
        }
    }
}

/// Checks that a statement's fields go together, and gives its `lowest` or `highest`.
fn check(row: &Row) -> Result<Option<Extreme>, String> {
    if row.otherwise && (!row.when.0.is_empty() || row.unless.is_some()) {
        return Err("a statement with `otherwise` has no `when` or `unless`".to_owned());
    } else if let Some(OneOrMore::One(Text(word))) = row.outweighs.as_deref()
        && word != THE_REST
    {
        return Err(format!(
            "`outweighs` is a list, such as [\"{word}\"], or \"{THE_REST}\""
        ));
    }
    match (&row.prefer, &row.not, &row.outweighs) {
        (Some(_), Some(_), _) => Err("a statement has `prefer` or `not`, not both".to_owned()),
        (None, None, None) => Err("the field `prefer` is missing".to_owned()),
        (Some(OneOrMore::One(Text(word))), ..) => {
            syntax::extreme(word).map(Some).ok_or_else(|| {
                format!("`prefer` is a list, such as [\"{word}\"], or \"lowest\" or \"highest\"")
            })
        }
        _ => Ok(None),
    }
}
