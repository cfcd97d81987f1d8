use std::cell::Cell;

use cpnet_core::Fraction;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::schema::{Entries, File, Row, Tables, Text, Versioned};
use crate::data::Collector;
use crate::draft::{Draft, Holder, Kind, Spelled, in_range};
use crate::limits::FORMAT_VERSION;
use crate::log::{Lines, Log, Place, Stop};
use crate::source::Contents;
use crate::{ErrorKind, Format};

pub fn read(draft: &mut Draft, contents: Contents, file: Place, log: &mut Log) -> Result<(), Stop> {
    let (format, text) = (contents.format, contents.into_text());
    let (contents, places) = (parse(&text, format, file, log)?, Places::new(file, &text));
    let (kind, fields) = match &*contents.kind.0 {
        "cp-net" => (Kind::CpNet, &["tables"][..]),
        "pcp-net" => (Kind::PcpNet, &["tables", "sums"][..]),
        "profile" => (Kind::Profile, &["agents"][..]),
        other => {
            let cause =
                format!("expected the kind `cp-net`, `pcp-net` or `profile`, but found `{other}`");
            return Err(log.problem(places.of(&contents.kind), ErrorKind::Format.because(cause)));
        }
    };
    only(&contents, fields, places.of(&contents.kind), log)?;
    let holder = draft.holds(kind, log)?;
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
    reader.tables(holder, &contents.tables);
    for (name, terms) in &contents.sums.0 {
        for term in terms {
            let weight = reader.number(&term.weight)?;
            let holder = reader.draft.term(weight, reader.places.of(&term.weight));
            reader.rows(holder, name, &term.rows);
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
        let holder = reader
            .draft
            .agents
            .mention(&agent.name.0, place, reader.log);
        reader.draft.agents.declare(holder);
        let weight = agent
            .weight
            .as_ref()
            .and_then(|weight| reader.number(weight).ok());
        if let Some(weight) =
            weight.and_then(|weight| reader.draft.agents.weight(weight, place, reader.log))
        {
            reader.draft.agents.weigh(holder, weight, place, reader.log);
        }
        reader.tables(holder, &agent.tables);
    }
    Ok(())
}

pub fn read_pairs(
    pairs: &mut Collector,
    contents: Contents,
    file: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    let (format, text) = (contents.format, contents.into_text());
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

fn parse<'a>(text: &'a str, format: Format, file: Place, log: &mut Log) -> Result<File<'a>, Stop> {
    let parsed = deserialize::<File>(text, format);
    // Another version may have other fields, which is not what the reader should be told.
    let version = match &parsed {
        Ok(contents) => Some(contents.version),
        Err(_) => deserialize(text, format)
            .ok()
            .map(|Versioned { version }| version),
    };
    match version {
        Some(version) if version != FORMAT_VERSION => Err(log.problem(
            file, ErrorKind::Format.because(format!("the file has format version {version}, and this cpnet reads version {FORMAT_VERSION}")))),
        _ => parsed.map_err(|(line, cause)| log.problem(file.on(line as u32), cause)),
    }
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
struct Places {
    start: usize,
    lines: Lines,
    last: Cell<Place>,
}

impl Places {
    fn new(file: Place, text: &str) -> Self {
        Self {
            start: text.as_ptr().addr(),
            lines: Lines::new(file, text),
            last: Cell::new(file),
        }
    }

    /// A number, or a string with escapes, is not borrowed, and takes the line before it.
    fn of(&self, text: &Text) -> Place {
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

    fn tables(&mut self, holder: Holder, tables: &Tables) {
        tables
            .0
            .iter()
            .for_each(|(name, rows)| self.rows(holder, name, rows));
    }

    fn rows(&mut self, holder: Holder, name: &Text, rows: &[Row]) {
        let subject = self.draft.vocabulary.subject(&name.0, self.places.of(name));
        for Row {
            when,
            prefer,
            probability,
        } in rows
        {
            let first = when
                .0
                .first()
                .map(|condition| &condition.0)
                .or(prefer.first());
            let place = self.places.of(first.unwrap_or(name));
            let probability = match (probability, self.kind == Kind::PcpNet) {
                (Some(text), true) => self
                    .number(text)
                    .and_then(|n| self.log.check(place, in_range(n))),
                (None, true) => Err(self.log.problem(place, "the probability is missing")),
                (Some(_), false) => Err(self
                    .log
                    .problem(place, "only a `pcp-net` has probabilities")),
                (None, false) => Err(Stop),
            };
            let said = self.draft.add(Spelled {
                subject,
                when: (&when.0, place),
                ranking: (prefer, place),
                probability: probability.ok().map(|chance| (chance, place)),
            });
            self.draft.state(holder, said, place);
        }
    }
}
