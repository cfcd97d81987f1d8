//! The commands that learn a net, and that measure one.

mod answer_log;
mod elicit;
mod prompt;

use std::path::{Path, PathBuf};

use anyhow::Result;
use cpnet_api::{Data, EvaluateRequest, Format, LearnRequest, Model, Response};
use serde::Serialize;

use crate::console::{Console, Waiting, note};
use crate::files::{Nothing, keep_inputs};

#[derive(clap::Subcommand)]
pub enum Command {
    Elicit(elicit::Elicit),
    Learn(Learn),
    Evaluate(Evaluate),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        match self {
            Self::Elicit(args) => args.run(console),
            Self::Learn(args) => args.run(console),
            Self::Evaluate(args) => args.run(console),
        }
    }
}

/// Learn a net from compared pairs, from choice sets or from choices
///
/// With an `agent` column, each agent gets a net, and all follow one order of the variables, so
/// that `cpnet vote` takes the result. --timeout is for the whole run.
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet learn testdata/learning/trip-pairs.csv -o learned.csv")]
pub struct Learn {
    /// A table of pairs, choice sets or choices, or a .dat file
    data: PathBuf,
    /// The file to write the net or the profile to
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A table of variables and values, or any net [default: those that the data names]
    #[arg(long, value_name = "FILE")]
    variables: Option<PathBuf>,
    #[command(flatten)]
    request: LearnRequest,
}

impl Learn {
    fn run(mut self, console: &mut Console) -> Result<()> {
        keep_inputs(
            &self.output,
            &Vec::from_iter([&self.data].into_iter().chain(&self.variables)),
        )?;
        if console.piped(&self.output)?.is_none() {
            Format::of(&self.output)?;
        }
        let about = self
            .variables
            .map(|path| console.load(&[path]))
            .transpose()?;
        let data = Waiting::new("reading")
            .until(Data::read(console.source(&self.data)?, about.as_ref()))?;
        data.notes().iter().for_each(note);
        let learned =
            Waiting::on(&mut self.request.limits, "learning").until(data.learn(&self.request))?;
        report(console, &self.output, &learned.model, &learned)
    }
}

/// Measure how far a net agrees with another net, or with data
///
/// Under each line stands that of a net without edges, which is fitted to the target or to the data
/// itself. --timeout is for the whole run.
#[derive(clap::Args)]
#[command(
    after_help = "Example: cpnet evaluate testdata/learning/trip.csv --on testdata/learning/trip-pairs.csv",
    group = clap::ArgGroup::new("reference").required(true).args(["against", "on"]),
)]
pub struct Evaluate {
    /// A CP-net; or with --on, a profile that has the data's agents
    net: PathBuf,
    /// The CP-net that it should be
    #[arg(long, value_name = "NET")]
    against: Option<PathBuf>,
    /// A table of pairs, choice sets or choices, or a .dat file
    #[arg(long, value_name = "DATA")]
    on: Option<PathBuf>,
    #[command(flatten)]
    request: EvaluateRequest,
}

impl Evaluate {
    fn run(self, console: &mut Console) -> Result<()> {
        let (model, mut request) = (console.load(&[&self.net])?, self.request);
        if let Some(target) = &self.against {
            let target = console.load(&[target])?;
            let found = Waiting::on(&mut request.limits, "comparing")
                .until(model.evaluate_against(&target, &request))?;
            return Ok(console.show(&found)?);
        }
        let data = Waiting::new("reading")
            .until(model.read_data(console.source(&self.on.unwrap_or_default())?))?;
        data.notes().iter().for_each(note);
        let found = Waiting::on(&mut request.limits, "comparing")
            .until(model.evaluate_on(&data, &request))?;
        if !console.json {
            return Ok(console.show(&found)?);
        }
        console.is_open |= !found.is_proven();
        Ok(found
            .lines
            .iter()
            .try_for_each(|line| console.object(line))?)
    }
}

/// Saves a learned model. In text, what there is to say about it comes before the file's name.
fn report(
    console: &mut Console,
    path: &Path,
    model: &Model,
    response: &impl Response,
) -> Result<()> {
    #[derive(Serialize)]
    struct Written<'a, R> {
        #[serde(flatten)]
        response: &'a R,
        file: std::borrow::Cow<'a, str>,
    }
    if console.piped(path)?.is_some() || !console.json {
        console.show(response)?;
        return console.save(path, model, Nothing {});
    }
    model.save(path)?;
    response.notes().iter().for_each(note);
    console.is_open |= !response.is_proven();
    Ok(console.object(&Written {
        response,
        file: path.to_string_lossy(),
    })?)
}
