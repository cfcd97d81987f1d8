//! Outcomes in files and on the command line: queries, comparisons and choices.

mod collector;
mod dat;
mod extras;
mod numbers;
mod table;

use std::io::{self, Write};
use std::path::Path;

use cpnet_core::{Agent, ChoiceSet, Given, Outcome, Pair, Variables};

use crate::error::Cause;
use crate::file::write_stream;
use crate::log::{Log, Place, Stop};
use crate::{Document, Error, ErrorKind, Format, Problem, Source, native, write_atomically, xml};

pub(crate) use collector::Collector;

/// What was observed of somebody's preferences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observations {
    /// Comparisons, each with the preferred outcome as `better`.
    Pairs(Vec<Pair>),
    /// Outcomes that were chosen.
    Choices(Vec<Outcome>),
    /// Alternatives that were on offer together, and which of them were chosen.
    ChoiceSets(Vec<ChoiceSet>),
}

/// Who made each observation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agents {
    /// The agents' names, in order of appearance.
    pub names: Vec<String>,
    /// The agent of each observation.
    pub of_row: Vec<Agent>,
}

/// A file of observations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// The variables of the outcomes.
    pub variables: Variables,
    /// The rows, in the order of the file.
    pub observations: Observations,
    /// How often each was made: 1, unless the table has a `count` column.
    pub counts: Vec<usize>,
    /// Who made them, if the table has an `agent` column.
    pub agents: Option<Agents>,
    /// What was passed over, such as columns that mean nothing here.
    pub notes: Vec<Problem>,
}

/// A file of queries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryTable {
    /// The queries, in the order of the file.
    pub pairs: Vec<Pair>,
    /// Whom each is about, if the table has an `agent` column.
    pub agents: Option<Agents>,
    /// What was passed over.
    pub notes: Vec<Problem>,
}

/// Reads pairs, choices or choice sets. They are over the variables of `about` if it is given, and otherwise
/// over those that they name.
pub fn read_dataset(path: impl AsRef<Path>, about: Option<&Document>) -> Result<Dataset, Error> {
    read_dataset_from(Source::file(path.as_ref()), about)
}

/// As [`read_dataset`], from any source.
pub fn read_dataset_from(source: Source, about: Option<&Document>) -> Result<Dataset, Error> {
    read(source, about, true)
}

fn read(source: Source, about: Option<&Document>, training: bool) -> Result<Dataset, Error> {
    let issues = source.reading.issues.clone();
    let about = about.or(issues.as_deref());
    let (dataset, notes) = Log::run(|log| {
        let file = log.open(source.name());
        let contents = source.load(file, log)?;
        let mut outcomes = Collector::new(about, file, log);
        let mut rows = extras::Rows {
            paired: true,
            ..Default::default()
        };
        if training {
            outcomes.respell_numbers();
        }
        match contents.format {
            Format::Csv | Format::Tsv | Format::Xlsx => {
                rows = table::read(&mut outcomes, contents, file, training, log)?;
            }
            Format::Ron | Format::Json => native::read_pairs(&mut outcomes, contents, file, log)?,
            Format::Xml | Format::XmlNetwork => {
                xml::read_query(&mut outcomes, &contents.into_text(), file, log)?
            }
            Format::Dat => dat::read(&mut outcomes, &contents.into_text(), file, log)?,
            Format::PrefLib | Format::Dimacs => {
                let cause = "this format holds no observations; give ballots to `cpnet vote`, and DIMACS as --constraints";
                return Err(log.problem(file, ErrorKind::Format.because(cause)));
            }
        }
        let (mut variables, mut outcomes) = outcomes.finish(log)?;
        if outcomes.is_empty() {
            return Err(log.problem(
                file,
                ErrorKind::Invalid.because("there are no outcomes in it"),
            ));
        }
        if about.is_none() {
            variables = numbers::merge(&variables, &mut outcomes);
        }
        let extras::Rows {
            paired,
            mut agents,
            mut counts,
            offers,
        } = rows;
        counts.resize(outcomes.len() / (1 + usize::from(paired)), 1);
        let observations = if !offers.is_empty() {
            let sets;
            (sets, counts) = extras::gather(&offers, outcomes, agents.as_mut(), log);
            Observations::ChoiceSets(sets)
        } else if paired {
            let mut outcomes = outcomes.into_iter();
            let pairs = std::iter::from_fn(|| {
                Some(Pair {
                    better: outcomes.next()?,
                    worse: outcomes.next()?,
                })
            });
            Observations::Pairs(pairs.collect())
        } else {
            Observations::Choices(outcomes)
        };
        Ok(Dataset {
            variables,
            observations,
            counts,
            agents,
            notes: Vec::new(),
        })
    })?;
    Ok(Dataset { notes, ..dataset })
}

impl Document {
    /// Reads queries about the model, and the notes on their file.
    pub fn read_queries(&self, path: impl AsRef<Path>) -> Result<(Vec<Pair>, Vec<Problem>), Error> {
        self.read_queries_from(Source::file(path.as_ref()))
    }

    /// As [`read_queries`](Self::read_queries), from any source.
    pub fn read_queries_from(&self, source: Source) -> Result<(Vec<Pair>, Vec<Problem>), Error> {
        let QueryTable { pairs, notes, .. } = self.read_query_table(source)?;
        Ok((pairs, notes))
    }

    /// As [`read_queries_from`](Self::read_queries_from), with whom each query is about.
    pub fn read_query_table(&self, source: Source) -> Result<QueryTable, Error> {
        let name = source.name().to_owned();
        let Dataset {
            observations,
            agents,
            notes,
            ..
        } = read(source, Some(self), false)?;
        match observations {
            Observations::Pairs(pairs) => Ok(QueryTable {
                pairs,
                agents,
                notes,
            }),
            _ => Err(Error::at(&name, "it holds no pairs")),
        }
    }

    /// The outcome `venue=coast,travel=car`; or for a RON, JSON or XML file, also `coast,car`.
    pub fn outcome(&self, text: &str) -> Result<Outcome, Error> {
        self.parse(text, |typed, log| typed.finish(log)?.1.pop().ok_or(Stop))
    }

    /// The values of some variables: `venue=coast`.
    pub fn given(&self, text: &str) -> Result<Given, Error> {
        self.parse(text, Collector::finish_given)
    }

    fn parse<'a, T>(
        &'a self,
        text: &str,
        finish: impl FnOnce(Collector<'a>, &mut Log) -> Result<T, Stop>,
    ) -> Result<T, Error> {
        let parsed = Log::run(|log| {
            let mut typed = Collector::new(Some(self), Place::default(), log);
            typed.outcome(text, Place::default(), log)?;
            finish(typed, log)
        });
        parsed.map(|(value, _)| value)
    }
}

/// Saves pairs atomically, in the format that the path names. XML holds one pair, and names
/// `net_file` as the net that it is about.
pub fn write_pairs(
    path: impl AsRef<Path>,
    variables: &Variables,
    pairs: &[Pair],
    net_file: &str,
) -> Result<(), Error> {
    let format = Format::of(&path)?;
    write_atomically(path, |out| emit(out, format, variables, pairs, net_file))
}

/// As [`write_pairs`], to any writer.
pub fn write_pairs_to(
    out: &mut dyn Write,
    format: Format,
    variables: &Variables,
    pairs: &[Pair],
    net_file: &str,
) -> Result<(), Error> {
    write_stream(out, |out| emit(out, format, variables, pairs, net_file))
}

fn emit(
    out: &mut dyn Write,
    format: Format,
    variables: &Variables,
    pairs: &[Pair],
    net_file: &str,
) -> io::Result<()> {
    let mut outcomes = pairs.iter().flat_map(|pair| [&pair.better, &pair.worse]);
    (outcomes.try_for_each(|outcome| variables.check(outcome))).map_err(Cause::from)?;
    let refuse = |kind: ErrorKind, text| Err(kind.because(text).into());
    match (format, pairs) {
        _ if pairs.is_empty() || variables.is_empty() => {
            refuse(ErrorKind::Invalid, "there are no outcomes to save")
        }
        (Format::Csv | Format::Tsv, _) => table::write(out, format, variables, pairs),
        (Format::Ron | Format::Json, _) => native::write_pairs(out, format, variables, pairs),
        (Format::Xml, [pair]) => xml::write_query(out, variables, pair, net_file),
        (Format::Xml, _) => refuse(
            ErrorKind::Lossy,
            "XML holds just one query; use .csv for several",
        ),
        _ => refuse(
            ErrorKind::Format,
            "pairs cannot be saved in this format; use .csv",
        ),
    }
}
