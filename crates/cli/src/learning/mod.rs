//! The commands that learn a net, and that measure one.

mod answer_log;
mod elicit;
mod evaluate;
mod interim;
mod learn;
mod prompt;
mod report;

use std::path::Path;

use anyhow::{Result, bail};
use cpnet_core::CpNet;
use cpnet_formats::{Dataset, Document, Model};
use cpnet_learn::DEFAULT_MAX_PARENTS;

use self::interim as input;
use self::interim::{Output, note, spinner};

#[derive(clap::Subcommand)]
pub enum Command {
    Elicit(elicit::Args),
    Learn(learn::Args),
    Evaluate(evaluate::Args),
}

impl Command {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let status = match self {
            Self::Elicit(args) => args.run(out),
            Self::Learn(args) => args.run(out),
            Self::Evaluate(args) => args.run(out),
        };
        out.is_open |= status?.0;
        Ok(())
    }
}

#[derive(clap::Args, Clone, Copy)]
struct MaxParents {
    /// The most variables that one variable's preference may depend on
    #[arg(long, value_name = "K", default_value_t = DEFAULT_MAX_PARENTS)]
    max_parents: usize,
}

/// Reads a file that must hold one CP-net.
fn load_net(path: &Path) -> Result<CpNet> {
    match input::load(&[path])?.model {
        Model::CpNet(net) => Ok(net),
        other => bail!(
            "{}: it holds {}, and a CP-net is needed",
            path.display(),
            input::describe(&other)
        ),
    }
}

/// Reads pairs or choices, and prints the notes on them.
fn load_data(path: &Path, about: Option<&Document>) -> Result<Dataset> {
    let waiting = spinner("reading");
    let dataset = cpnet_formats::read_dataset(path, about)?;
    drop(waiting);
    dataset.notes.iter().for_each(note);
    Ok(dataset)
}

/// Each agent's rows.
fn by_agent<E: Clone>(rows: &[E], agents: &cpnet_formats::Agents) -> Vec<Vec<E>> {
    let mut own = vec![Vec::new(); agents.names.len()];
    for (row, agent) in rows.iter().zip(&agents.of_row) {
        own[agent.index()].push(row.clone());
    }
    own
}
