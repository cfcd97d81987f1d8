use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use cpnet_dominance::{Answer, Solver};
use cpnet_formats::{Document, Model, Picture};
use serde_json::json;

use crate::input;
use crate::output::{Output, Status};

/// Draw a model with its tables, or the graph of a small net's outcomes
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet draw testdata/dinner.csv -o dinner.svg")]
pub struct Args {
    /// A model; or several nets, or a folder of them, as a profile
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The picture to write: .svg, or .dot for Graphviz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Draw a CP-net's outcomes and the improving flips between them
    #[arg(long)]
    outcomes: bool,
    /// As --outcomes, with the flips marked that improve WORSE into BETTER
    #[arg(long, num_args = 2, value_names = ["BETTER", "WORSE"], action = clap::ArgAction::Set)]
    flips: Vec<String>,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        input::keep_inputs(&self.output, &self.files)?;
        let document = input::load(&self.files)?;
        let picture = self
            .picture(&document)
            .with_context(|| self.files[0].display().to_string())?;
        picture.save(&self.output)?;
        if out.json {
            out.object(&json!({"file": self.output.to_string_lossy()}))?;
        } else {
            writeln!(
                out,
                "Drew {} in {}.",
                input::describe(&document.model),
                self.output.display()
            )?;
        }
        Ok(Status::Done)
    }

    fn picture(&self, document: &Document) -> Result<Picture> {
        let net = match &document.model {
            model if !self.outcomes && self.flips.is_empty() => return Ok(Picture::of(model)),
            Model::CpNet(net) => net,
            model => bail!(
                "it holds {}, and only a CP-net has a graph of outcomes",
                input::describe(model)
            ),
        };
        let unmarked = Picture::of_outcomes(net, None)?;
        let [better, worse] = &self.flips[..] else {
            return Ok(unmarked);
        };
        let better = document.outcome(better).context("in BETTER")?;
        let worse = document.outcome(worse).context("in WORSE")?;
        match Solver::new(net).answer(&better, &worse)? {
            Answer::Yes(flips) => Ok(Picture::of_outcomes(net, Some((&worse, &flips)))?),
            Answer::No(reason) => bail!(
                "there are no flips to mark: {}",
                reason.describe(net.variables())
            ),
            Answer::Unknown(cause) => bail!(cause),
        }
    }
}
