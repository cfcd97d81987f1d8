use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use cpnet_core::{Assignment, Pair};
use cpnet_formats::{Agents, Format, QueryTable, Source};

use crate::response::Event;
use crate::{Dominance, DominatesRequest, Error, ErrorKind, Model, Result, Stream};

/// Pairs of a model's outcomes, for [`Model::dominates_each`]. It dereferences to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Queries {
    model: Model,
    pairs: Vec<Pair>,
    /// Whom each is about, if their table has an `agent` column.
    agents: Option<Agents>,
    notes: Vec<String>,
}

impl Model {
    /// Reads queries about the model.
    pub fn read_queries(&self, source: Source) -> Result<Queries> {
        let QueryTable {
            pairs,
            agents,
            notes,
            ..
        } = self.document().read_query_table(source)?;
        Ok(Queries {
            agents,
            notes: notes.iter().map(ToString::to_string).collect(),
            ..Queries::new(self, pairs)
        })
    }

    /// As [`dominates_each`](Self::dominates_each). Where the model is a profile and the queries
    /// have an `agent` column, each gets the answer of that agent's net.
    pub fn answer_queries<'a>(
        &'a self,
        queries: &'a Queries,
        request: &DominatesRequest,
    ) -> Result<Stream<'a, Dominance>> {
        let Some((profile, agents)) = self.preferences().as_profile().zip(queries.agents.as_ref())
        else {
            return self.dominates_each(queries, request);
        };
        self.refuse_doubts()?;
        let known: HashMap<_, _> = profile
            .agents()
            .map(|agent| (profile.name(agent), agent))
            .collect();
        let net_of = |name: &String| match known.get(name.as_str()) {
            Some(&agent) => Ok(Self::from(profile.net(agent))),
            None => Err(self.blame(Error::new(
                ErrorKind::Name,
                format!("there is no agent `{name}`"),
            ))),
        };
        let (nets, own) = (
            agents
                .names
                .iter()
                .map(net_of)
                .collect::<Result<Vec<_>>>()?,
            request.clone(),
        );
        // Each run of one agent's queries is a batch.
        let mut rest = &queries[..];
        let answers = agents.of_row.chunk_by(|a, b| a == b).flat_map(move |run| {
            let pairs = rest.split_off(..run.len()).unwrap_or_default();
            match nets[run[0].index()].answers(pairs, &own) {
                Ok(answers) => answers.collect(),
                Err(error) => vec![Err(error)],
            }
        });
        Ok(Stream::new(
            answers.map(Event::Found),
            Some(queries.len()),
            request.limits,
        ))
    }
}

impl Queries {
    pub(crate) fn new(model: &Model, pairs: Vec<Pair>) -> Self {
        Self {
            model: model.clone(),
            pairs,
            agents: None,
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
