//! A table of the only alternatives there are.

use cpnet_constraints::{Constraints, Rule, Tuples};
use cpnet_core::{Statement, Value, ValueSet, Variables, numbers};

use super::Reader;
use super::partial::{Choices, columns};
use crate::document::read_logged;
use crate::draft::Vocabulary;
use crate::log::{Log, Place, Stop};
use crate::spelling::fold;
use crate::{Document, Error, ErrorKind, Source};

/// Reads a model as [`read_from`](crate::read_from) does, with a table of the only alternatives
/// there are. The table's values join their variables' domains, so `lowest`, `highest` and `not`
/// rank them too.
pub fn read_among<'a>(
    sources: impl IntoIterator<Item = Source<'a>>,
    among: Source,
) -> Result<(Document, Constraints), Error> {
    let sources = crate::document::files_of(sources)?;
    let ((mut document, constraints), notes) = Log::run(|log| {
        let name = Source::file(among.name());
        let shortlist = Shortlist(Choices::read(among, log)?);
        let document = read_logged(sources, Some(&shortlist), log)?;
        let none = Constraints::none(document.model.variables());
        let constraints = shortlist.constraints(Reader::new(&none, &name), log)?;
        Ok((document, constraints))
    })?;
    document.notes = notes;
    Ok((document, constraints))
}

pub struct Shortlist(Choices);

impl Shortlist {
    /// Adds its values to the variables that statements have named.
    pub fn offer(&self, vocabulary: &mut Vocabulary) {
        for (column, header) in self.0.header.iter().enumerate() {
            vocabulary.offer(header, self.0.cells(column));
        }
    }

    /// Refuses a number that no statement ranks where others are ranked. It would rank last, though
    /// it may well be the best.
    pub fn check_numbers(&self, variables: &Variables, statements: &[Statement], log: &mut Log) {
        let mut ranked = vec![ValueSet::EMPTY; variables.len()];
        for statement in statements {
            ranked[statement.var().index()] |= statement.order().mentioned();
        }
        let none = Constraints::none(variables);
        let mut names = super::Names::new(&none);
        for (column, header) in self.0.header.iter().enumerate() {
            let Ok(var) = names.var(header) else { continue };
            let is_number = |value: Value| numbers(&[variables.value_name(var, value)]).is_ok();
            let known = &mut ranked[var.index()];
            if !known.iter().any(is_number) {
                continue;
            }
            for (text, place) in self.0.cells(column) {
                let value = names
                    .find_value(var, text)
                    .filter(|&value| !known.contains(value));
                if let Some(value) = value.filter(|&value| is_number(value)) {
                    known.insert(value);
                    let cause = format!(
                        "nobody ranks `{text}` for `{header}`, though other numbers are ranked; rank it, or write `lowest` or `highest` in `prefer`"
                    );
                    log.problem(place, ErrorKind::Doubt.because(cause));
                }
            }
        }
    }

    fn constraints(&self, mut reader: Reader, log: &mut Log) -> Result<Constraints, Stop> {
        let Choices {
            header,
            place,
            rows,
        } = &self.0;
        let is_name = |header: &String| fold(header) == "name" && reader.names.var(header).is_err();
        let name = header.iter().position(is_name);
        let columns = columns(&self.0, name, &reader.names, log)?;
        let mut tuples = Tuples {
            vars: columns.iter().map(|column| column.1).collect(),
            ..Tuples::default()
        };
        for (line, cells) in rows {
            let row = columns.iter().filter_map(|&(column, var)| {
                let value = match &*cells[column] {
                    "" => Err(
                        "the cell is empty, but an alternative needs a value in every column"
                            .into(),
                    ),
                    text => reader.names.value(var, text),
                };
                log.check(line.in_column(Some(column)), value).ok()
            });
            tuples.rows.push(row.collect());
            tuples.names.extend(name.map(|name| cells[name].clone()));
            if log.is_full() {
                return Err(Stop);
            }
        }
        if rows.is_empty() || columns.is_empty() {
            let cause = "expected a row for each alternative, with its value for some variables";
            return Err(log.problem(*place, ErrorKind::Invalid.because(cause)));
        }
        let file = Place { line: 0, ..*place };
        reader.add(Rule::Among(tuples), file);
        log.is_clean().then_some(()).ok_or(Stop)?;
        reader.finish(file, log)
    }
}
