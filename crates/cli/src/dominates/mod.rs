mod in_net;
mod in_pcp_net;
mod in_profile;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cpnet_core::Pair;
use cpnet_dominance::pcp::Sampling;
use cpnet_formats::{Document, Model};

use crate::input;
use crate::options::{Limits, Seed};
use crate::output::{Output, Status, note, progress};

/// Say whether, for how many, or how probably one outcome is preferred to another
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet dominates testdata/dinner.csv \
    main=fish,wine=red,dessert=cheese main=meat,wine=white,dessert=cake --explain")]
pub struct Args {
    /// A CP-net, a PCP-net or a profile
    file: PathBuf,
    /// The outcome that may be preferred: a=x,b=y
    #[arg(
        required_unless_present = "queries",
        conflicts_with = "queries",
        requires = "worse"
    )]
    better: Option<String>,
    /// The other outcome
    worse: Option<String>,
    /// Answer every pair in this file, in order
    #[arg(long, value_name = "PAIRS")]
    queries: Option<PathBuf>,
    /// Show the flips behind a yes, and the reason for a no
    #[arg(long)]
    explain: bool,
    /// How to answer for a PCP-net
    #[arg(long, value_enum, default_value = "auto")]
    method: MethodName,
    /// Half the width that a sampled 95% interval may have
    #[arg(long, default_value_t = Sampling::default().precision)]
    precision: f64,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum MethodName {
    /// Exact when that is cheap, and otherwise proven bounds with a sampled estimate
    Auto,
    /// The exact probability, or the bounds reached within the limits
    Exact,
    /// Proven bounds, at once
    Bounds,
    /// The bounds of Cornelio et al., where they hold
    PaperBounds,
    /// An estimate from random induced nets
    Sample,
    /// Yes or no, in the most probable induced net
    MostProbable,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        let document = input::load(&[&self.file])?;
        let pairs = self.pairs(&document)?;
        if self.method != MethodName::Auto && !matches!(document.model, Model::PcpNet(_)) {
            note("--method is for PCP-nets, and changes nothing here");
        }
        match &document.model {
            Model::CpNet(net) => in_net::of_cp_net(&self, net, &document, &pairs, out),
            Model::PcpNet(net) => in_pcp_net::run(&self, net, &pairs, out),
            Model::Profile(profile) => in_profile::run(&self, profile, &pairs, out),
        }
        .with_context(|| self.file.display().to_string())
    }

    fn pairs(&self, document: &Document) -> Result<Vec<Pair>> {
        if let Some(path) = &self.queries {
            let (pairs, notes) = document.read_queries(path)?;
            notes.iter().for_each(note);
            return Ok(pairs);
        }
        let outcome = |text: &Option<String>| document.outcome(text.as_deref().unwrap_or_default());
        let better = outcome(&self.better).context("in BETTER")?;
        Ok(vec![Pair {
            better,
            worse: outcome(&self.worse).context("in WORSE")?,
        }])
    }

    /// What a line of text about the query at this position starts with.
    fn label(&self, position: usize) -> String {
        self.queries
            .as_ref()
            .map(|_| format!("{}: ", position + 1))
            .unwrap_or_default()
    }
}

/// Prints each result as it comes, under a progress bar, and gives the worst status.
fn print_each<T>(
    count: usize,
    results: impl Iterator<Item = T>,
    out: &mut Output,
    mut print: impl FnMut(usize, T, &mut Output) -> Result<Status>,
) -> Result<Status> {
    let (bar, watched) = (
        progress(count, "answering"),
        std::io::stdout().is_terminal(),
    );
    let mut status = Status::Done;
    for (position, result) in results.enumerate() {
        status = status.max(if watched {
            bar.suspend(|| {
                print(position, result, out)
                    .and_then(|s| Ok(std::io::Write::flush(out).map(|()| s)?))
            })?
        } else {
            print(position, result, out)?
        });
        bar.inc(1);
    }
    Ok(status)
}
