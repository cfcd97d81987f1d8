//! The commands that look at a model, or turn it into a file.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use cpnet_api::{AggregateRequest, CheckRequest, DrawRequest, SampleRequest};

use crate::console::{Console, Waiting};
use crate::files::{ConstraintFiles, Nothing, Saved, keep_inputs, usage};

/// List everything that is wrong with a file, or say what it holds
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet check testdata/retreat.csv")]
pub struct Check {
    /// A model; or several nets, or a folder of them, as a profile
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    constraints: ConstraintFiles,
    #[command(flatten)]
    request: CheckRequest,
}

impl Check {
    pub fn run(mut self, console: &mut Console) -> Result<()> {
        let model = console.load_within(&self.files, &self.constraints)?;
        let findings =
            Waiting::on(&mut self.request.limits, "checking").until(model.check(&self.request))?;
        Ok(console.show(&findings)?)
    }
}

/// Save a model in another format, or several nets as one profile
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet convert testdata/dinner.csv -o dinner.ron")]
pub struct Convert {
    /// A model; or several nets, or a folder of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to write: .ron, .json, .csv, .tsv or, for a CP-net, .xml
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Convert {
    pub fn run(self, console: &mut Console) -> Result<()> {
        keep_inputs(&self.output, &self.files)?;
        console.save(&self.output, &console.load(&self.files)?, Nothing {})
    }
}

/// Draw a model with its tables, or the graph of a small net's outcomes
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet draw testdata/dinner.csv -o dinner.svg")]
pub struct Draw {
    /// A model; or several nets, or a folder of them, as a profile
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The picture to write: .svg, or .dot for Graphviz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    request: DrawRequest,
}

impl Draw {
    pub fn run(self, console: &mut Console) -> Result<()> {
        keep_inputs(&self.output, &self.files)?;
        let model = console.load(&self.files)?;
        let picture = model.draw(&self.request)?;
        match console.piped(&self.output)?.as_deref() {
            None => picture.save(&self.output)?,
            Some("svg") => console.write_all(picture.svg()?.as_bytes())?,
            Some("dot" | "gv") => console.write_all(picture.dot().as_bytes())?,
            Some(_) => bail!(usage("a picture's format must be svg or dot")),
        }
        let words = format!("Drew {} in", model.summary());
        Ok(console.show(&Saved::new(&self.output, words, Nothing {}))?)
    }
}

/// Combine a group's CP-nets into one PCP-net
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet aggregate testdata/retreat.csv -o group.ron")]
pub struct Aggregate {
    /// A profile, or a net for each agent, or a folder of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    request: AggregateRequest,
}

impl Aggregate {
    pub fn run(mut self, console: &mut Console) -> Result<()> {
        keep_inputs(&self.output, &self.files)?;
        let model = console.load(&self.files)?;
        let waiting = Waiting::on(&mut self.request.limits, "aggregating");
        let aggregated = waiting.until(model.aggregate(&self.request))?;
        console.save(&self.output, &aggregated.model.clone(), aggregated)
    }
}

/// Draw a profile of agents from a PCP-net
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet sample testdata/guests.csv --agents 30 -o party.csv")]
pub struct Sample {
    /// A PCP-net
    file: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    request: SampleRequest,
}

impl Sample {
    pub fn run(self, console: &mut Console) -> Result<()> {
        keep_inputs(&self.output, &[&self.file])?;
        let model = console.load(&[&self.file])?;
        let profile = Waiting::new("sampling").until(model.sample(&self.request))?;
        console.save(&self.output, &profile, Nothing {})
    }
}
