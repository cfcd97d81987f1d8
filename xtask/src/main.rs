//! `cargo xtask`: a thin runner for the benchmarks and the experiments.

mod bench;

use clap::Parser;

/// Run the workspace's benchmarks and experiments.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => args.run(),
    }
}
