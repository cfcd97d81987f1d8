use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use cpnet_formats::Model;

use crate::input;
use crate::options::Seed;
use crate::output::{Output, Status, spinner};

/// Draw a profile of agents from a PCP-net
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet sample testdata/guests.csv --agents 30 -o party.csv")]
pub struct Args {
    /// A PCP-net
    file: PathBuf,
    /// The number of agents
    #[arg(long, value_name = "M")]
    agents: NonZeroUsize,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    seed: Seed,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        input::keep_inputs(&self.output, &[&self.file])?;
        let (model, file) = (input::load(&[&self.file])?.model, self.file.display());
        let Model::PcpNet(net) = &model else {
            bail!(
                "{file}: it holds {}, and only a PCP-net can be sampled",
                input::describe(&model)
            );
        };
        let waiting = spinner("sampling");
        let profile = net
            .sample_profile(self.agents.get(), self.seed.seed)
            .context(file.to_string())?;
        drop(waiting);
        input::save(out, &self.output, &Model::Profile(profile))?;
        Ok(Status::Done)
    }
}
