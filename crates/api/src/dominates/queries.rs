use std::io::Write;
use std::path::Path;

use cpnet_core::{Assignment, Pair};
use cpnet_formats::{Format, Source};

use crate::{Model, Result};

/// Pairs of a model's outcomes, for [`Model::dominates_each`]. It dereferences to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Queries {
    model: Model,
    pairs: Vec<Pair>,
    notes: Vec<String>,
}

impl Model {
    /// Reads queries about the model.
    pub fn read_queries(&self, source: Source) -> Result<Queries> {
        let (pairs, notes) = self.document().read_queries_from(source)?;
        Ok(Queries {
            notes: notes.iter().map(ToString::to_string).collect(),
            ..Queries::new(self, pairs)
        })
    }
}

impl Queries {
    pub(crate) fn new(model: &Model, pairs: Vec<Pair>) -> Self {
        Self {
            model: model.clone(),
            pairs,
            notes: Vec::new(),
        }
    }

    /// The better and the worse outcome of each pair, by name.
    pub fn named(&self) -> impl ExactSizeIterator<Item = [Assignment; 2]> {
        let variables = self.model.variables();
        (self.pairs.iter())
            .map(|pair| [&pair.better, &pair.worse].map(|outcome| variables.named(outcome)))
    }

    /// What was passed over in reading them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Saves them atomically, in the format that the path names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let variables = self.model.variables();
        Ok(cpnet_formats::write_pairs(
            path,
            variables,
            self,
            &self.net_file(),
        )?)
    }

    /// As [`save`](Self::save), to any writer.
    pub fn write(&self, out: &mut dyn Write, format: Format) -> Result<()> {
        let variables = self.model.variables();
        Ok(cpnet_formats::write_pairs_to(
            out,
            format,
            variables,
            self,
            &self.net_file(),
        )?)
    }

    /// An XML query names the net that it is about.
    fn net_file(&self) -> std::borrow::Cow<'_, str> {
        let name = Path::new(self.model.file()).file_name();
        name.unwrap_or_default().to_string_lossy()
    }
}

impl std::ops::Deref for Queries {
    type Target = [Pair];

    fn deref(&self) -> &[Pair] {
        &self.pairs
    }
}
