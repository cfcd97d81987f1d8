//! Files of constraints, and tables of whole or partial outcomes that go with a model.

mod among;
mod amounts;
mod dimacs;
mod names;
mod native;
mod partial;
mod table;
mod write;
mod xcsp;

use std::sync::Arc;

use cpnet_constraints::{Constraint, Constraints, Origin, Rule};
use cpnet_core::{Condition, ValueSet, Var, Variable};

use crate::limits::MAX_CONSTRAINT_CELLS;
use crate::log::{Log, Place, Stop};
use crate::{Error, ErrorKind, Format, Problem, Source};
use names::Names;

pub(crate) use among::Shortlist;
pub use among::read_among;
pub use partial::{PartialOutcomes, read_partial_outcomes};
pub use write::{write_constraints, write_constraints_to};

/// Adds the constraints in these sources to `known`, which has the model's variables. It also gives
/// notes on what was passed over.
///
/// ```
/// use cpnet_constraints::Constraints;
/// use cpnet_formats::{Source, read_constraints, read_from};
///
/// let net = "variable,prefer\npool,yes > no\ngym,yes > no\n";
/// let document = read_from([Source::new("net.csv", net.as_bytes())])?;
/// let none = Constraints::none(document.model.variables());
///
/// let rules = Source::new("rules.csv", "when,require\npool=yes,gym=no\n".as_bytes());
/// let (constraints, _notes) = read_constraints(&none, [rules])?;
/// assert_eq!(constraints.describe(0), "rules.csv, line 2: pool=yes requires gym=no");
/// # Ok::<(), cpnet_formats::Error>(())
/// ```
pub fn read_constraints<'a>(
    known: &Constraints,
    sources: impl IntoIterator<Item = Source<'a>>,
) -> Result<(Constraints, Vec<Problem>), Error> {
    Log::run(|log| {
        let (mut all, mut result) = (known.clone(), Ok(()));
        for source in sources {
            result = read(&all, source, log).map(|more| all = more).and(result);
        }
        result.map(|()| all)
    })
}

fn read(known: &Constraints, source: Source, log: &mut Log) -> Result<Constraints, Stop> {
    let (file, mut reader) = (log.open(source.name()), Reader::new(known, &source));
    let contents = source.load(file, log)?;
    match contents.format {
        format if format.is_table() => table::read(&mut reader, contents, file, log)?,
        Format::Ron | Format::Json => native::read(&mut reader, contents, file, log)?,
        Format::Dimacs => dimacs::read(&mut reader, &contents.into_text(), file, log)?,
        Format::Xml => xcsp::read(&mut reader, &contents.into_text(), file, log)?,
        format => {
            let cause = format!(
                "a .{format} file holds no constraints; use a table, .ron, .json, .cnf, .dimacs or .xml"
            );
            return Err(log.problem(file, ErrorKind::Format.because(cause)));
        }
    }
    reader.finish(file, log)
}

/// The constraints of one file, as they are read.
struct Reader<'a> {
    known: &'a Constraints,
    names: Names<'a>,
    source: Arc<str>,
    list: Vec<Constraint>,
    cells: usize,
}

impl<'a> Reader<'a> {
    fn new(known: &'a Constraints, source: &Source) -> Self {
        Self {
            known,
            names: Names::new(known),
            source: source.name().to_string_lossy().into(),
            list: Vec::new(),
            cells: 0,
        }
    }

    fn add(&mut self, rule: Rule, place: Place) {
        let origin = Origin {
            source: Some(self.source.clone()),
            line: (place.line > 0).then_some(place.line),
        };
        self.list.push(Constraint { rule, origin });
    }

    /// Counts values that are about to be listed, of which a short file can imply many.
    fn count(&mut self, cells: usize, place: Place, log: &mut Log) -> Result<(), Stop> {
        self.cells = self.cells.saturating_add(cells);
        if self.cells <= MAX_CONSTRAINT_CELLS {
            return Ok(());
        }
        let cause = format!(
            "the domains and tables have more than {MAX_CONSTRAINT_CELLS} values in all, which is the limit"
        );
        Err(log.give_up(place, ErrorKind::Limit.because(cause)))
    }

    /// The variables that a file declares, whose names are distinct. Those that are not known yet
    /// are hidden. The others cannot have values that the file lacks.
    fn declare(&mut self, declared: Vec<(Variable, Place)>, log: &mut Log) -> Vec<Var> {
        let found = (self.names).find_all(declared.iter().map(|entry| &*entry.0.name));
        let vars = declared
            .into_iter()
            .zip(found)
            .map(|((variable, place), var)| {
                let Some(var) = var else {
                    return self.names.hide(variable);
                };
                let own = variable
                    .values
                    .iter()
                    .filter_map(|v| self.names.find_value(var, v));
                let own: ValueSet = own.collect();
                if own.is_empty() {
                    let (name, values) = (variable.name, cpnet_core::prose::list(variable.values));
                    let text = format!(
                        "here `{name}` has the values {values}, and in the model none of them"
                    );
                    log.note(place, text);
                }
                let others = ValueSet::full(self.names.variable(var).values.len()) - own;
                if !others.is_empty() {
                    self.add(Rule::Forbid(vec![Condition::any(var, others)]), place);
                }
                var
            });
        vars.collect()
    }

    fn finish(self, file: Place, log: &mut Log) -> Result<Constraints, Stop> {
        let is_apart = |stated: &Constraint| {
            (stated.rule.scope().first()).is_some_and(|&var| self.known.is_hidden(var))
        };
        if !log.is_clean_in(file) {
            return Err(Stop);
        } else if self.list.is_empty() {
            log.note(file, "the file has no constraint".to_owned());
        } else if self.list.iter().all(is_apart) {
            log.note(
                file,
                "its constraints name none of the model's variables".to_owned(),
            );
        }
        let lines = Vec::from_iter(self.list.iter().map(|stated| stated.origin.line));
        let all = self.known.and(self.names.into_hidden(), self.list);
        all.map_err(|error| match error {
            cpnet_constraints::Error::Model(cause) => log.problem(file, cause),
            cpnet_constraints::Error::TooFine(at) => {
                let line = lines[at - self.known.list().len()].unwrap_or(0);
                log.problem(file.on(line), ErrorKind::Limit.because(error))
            }
            _ => log.problem(file, ErrorKind::Invalid.because(error)),
        })
    }
}
