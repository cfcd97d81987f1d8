//! Pairs, choices and choice sets, to learn from or to test on.

use std::path::Path;

use cpnet_core::{CpNet, Order, Table, Variable, Variables};
use cpnet_formats::{Dataset, Document, Source, read_dataset_from};

use crate::{Error, Model, Result};

/// A table of pairs, choices or choice sets, perhaps with counts and agents.
#[derive(Clone, Debug)]
pub struct Data {
    pub(super) dataset: Dataset,
    pub(super) file: String,
    notes: Vec<String>,
}

impl Data {
    /// Reads a file, over the variables that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Source::file(path.as_ref()), None)
    }

    /// Reads text or bytes, in the format that the extension of `name` chooses.
    pub fn parse(name: &str, contents: impl AsRef<[u8]>) -> Result<Self> {
        Self::read(Source::new(name, contents.as_ref()), None)
    }

    /// Reads a source, over the variables of a model if one is given.
    pub fn read(source: Source, variables: Option<&Model>) -> Result<Self> {
        Self::about(source, variables.map(Model::document))
    }

    fn about(source: Source, document: Option<&Document>) -> Result<Self> {
        let file = source.name().display().to_string();
        let dataset = read_dataset_from(source, document)?;
        let notes = dataset.notes.iter().map(ToString::to_string).collect();
        Ok(Self {
            dataset,
            file,
            notes,
        })
    }

    /// What was passed over in reading it.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The rows with their counts: each agent's, or all as one agent's.
    pub(super) fn parts<R: Clone>(&self, rows: &[R], by_agent: bool) -> Vec<Vec<(R, usize)>> {
        let agents = self.dataset.agents.as_ref().filter(|_| by_agent);
        let mut parts = vec![Vec::new(); agents.map_or(1, |agents| agents.names.len())];
        for (at, (row, &count)) in rows.iter().zip(&self.dataset.counts).enumerate() {
            parts[agents.map_or(0, |agents| agents.of_row[at].index())].push((row.clone(), count));
        }
        parts
    }

    pub(super) fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(&self.file)
    }
}

impl Model {
    /// Reads data to [evaluate](Self::evaluate_on) the model on. It may give the model's variables
    /// further values, as data often does that was held out from learning.
    pub fn read_data(&self, source: Source) -> Result<Data> {
        Data::read(source.clone(), Some(self))
            .or_else(|error| self.with_new_values(source).ok_or(error))
    }

    fn with_new_values(&self, source: Source) -> Option<Data> {
        let (known, found) = (
            self.variables(),
            read_dataset_from(source.clone(), None).ok()?.variables,
        );
        let mut new = Vec::new();
        let widened = known.vars().map(|var| {
            let Variable { name, values } = &known[var];
            let numbers: Vec<f64> = values
                .iter()
                .filter_map(|value| value.parse().ok())
                .collect();
            let is_known = |value: &String| {
                values.contains(value)
                    || value.parse().is_ok_and(|number| numbers.contains(&number))
            };
            let further = found[found.var(name).ok()?]
                .values
                .iter()
                .filter(|value| !is_known(value));
            new.extend(further.clone().map(|value| format!("{name}={value}")));
            Some(Variable::new(name, values.iter().chain(further)))
        });
        let variables = Variables::new(widened.collect::<Option<Vec<_>>>()?).ok()?;
        let blank = vec![Table::unconditional(Order::EMPTY); variables.len()];
        let mut widened = self.document().clone();
        widened.model = CpNet::new(variables, blank).ok()?.into();
        let mut data = Data::about(source, Some(&widened)).ok()?;
        let new = cpnet_core::prose::list(new);
        data.notes.push(format!(
            "only `lowest` and `highest` rank these values, which the net does not have: {new}"
        ));
        Some(data)
    }
}
