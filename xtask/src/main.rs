//! `cargo xtask`: a thin runner for the benchmarks and the experiments.

mod bench;
mod reproduce;

use std::process::ExitCode;

use clap::Parser;

/// Run the workspace's benchmarks and experiments.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Args),
    ReproducePaper(reproduce::Args),
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::Bench(args) => args.run().map(|()| ExitCode::SUCCESS),
        Task::ReproducePaper(args) => args.run(),
    }
}
