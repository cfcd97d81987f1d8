use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Each benchmark with the package that holds it.
const BENCHMARKS: [(&str, &str); 13] = [
    ("models", "cpnet-core"),
    ("files", "cpnet-formats"),
    ("dominance", "cpnet-dominance"),
    ("constraints", "cpnet-dominance"),
    ("operations", "cpnet-dominance"),
    ("optimum", "pcpnet"),
    ("probability", "pcpnet"),
    ("least-squares", "cpnet-aggregate"),
    ("voting", "cpnet-voting"),
    ("decisions", "cpnet-voting"),
    ("learning", "cpnet-learn"),
    ("generate", "cpnet-generate"),
    ("commands", "cpnet"),
];

/// Run one benchmark or all of them, beside the peers that are installed
#[derive(clap::Args)]
#[command(after_help = "Example: cargo xtask bench dominance -- --help")]
pub struct Args {
    /// The benchmark; all of them by default
    #[arg(value_parser = BENCHMARKS.map(|(name, _)| name))]
    name: Option<String>,
    /// Use fewer and smaller inputs
    #[arg(long)]
    quick: bool,
    /// Options of the benchmark itself
    #[arg(last = true, requires = "name")]
    options: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let chosen = |name: &str| self.name.as_deref().is_none_or(|chosen| chosen == name);
        for (name, package) in BENCHMARKS.into_iter().filter(|(name, _)| chosen(name)) {
            let status = Command::new(env!("CARGO"))
                .args(["bench", "--package", package, "--bench", name, "--"])
                .args(self.quick.then_some("--quick"))
                .args(&self.options)
                .status()
                .context("cannot run cargo")?;
            ensure!(status.success(), "the benchmark `{name}` failed");
        }
        Ok(())
    }
}
