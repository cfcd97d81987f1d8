use std::path::PathBuf;

use anyhow::Result;

use crate::input;
use crate::output::{Output, Status};

/// Save a model in another format, or several nets as one profile
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet convert testdata/dinner.csv -o dinner.ron")]
pub struct Args {
    /// A model; or several nets, or a folder of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to write: .ron, .json, .csv, .tsv or, for a CP-net, .xml
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        input::keep_inputs(&self.output, &self.files)?;
        input::save(out, &self.output, &input::load(&self.files)?.model)?;
        Ok(Status::Done)
    }
}
