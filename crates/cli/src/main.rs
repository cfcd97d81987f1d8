//! The `cpnet` command: arguments, prompts and printing. The algorithms are in the libraries.

mod best;
mod check;
mod convert;
mod decide;
mod dominates;
mod draw;
mod generate;
mod input;
mod learning;
mod options;
mod output;
mod sample;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use output::{Output, Status};

const AFTER_HELP: &str = "\
Files: the extension chooses the format (.csv, .tsv, .xlsx, .ron, .json, .xml).
Exit status: 0 done, 1 bad input, 2 wrong usage, 3 some answer is unknown or unproven.

Example: cpnet vote testdata/retreat.csv";

/// Reason about conditional preferences, such as "if fish, then white wine".
#[derive(Parser)]
#[command(name = "cpnet", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print each result as one JSON object on a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Convert(convert::Args),
    Draw(draw::Args),
    Best(best::Args),
    Dominates(dominates::Args),
    #[command(flatten)]
    Decide(decide::Command),
    Sample(sample::Args),
    Generate(generate::Args),
    #[command(flatten)]
    Learning(learning::Command),
    /// Print a shell's completions
    #[command(after_help = "Example: cpnet completions bash > cpnet.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, out: &mut Output) -> Result<Status> {
        match self {
            Self::Check(args) => args.run(out),
            Self::Convert(args) => args.run(out),
            Self::Draw(args) => args.run(out),
            Self::Best(args) => args.run(out),
            Self::Dominates(args) => args.run(out),
            Self::Decide(command) => command.run(out),
            Self::Sample(args) => args.run(out),
            Self::Generate(args) => args.run(out),
            Self::Learning(command) => command.run(out),
            Self::Completions { shell } => {
                // The generator panics when it cannot write, as into a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "cpnet", &mut script);
                out.write_all(&script)?;
                Ok(Status::Done)
            }
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut out = Output::new(cli.json);
    let result = cli.command.run(&mut out);
    let flushed = out.flush();
    match result.and_then(|status| Ok(flushed.map(|()| status)?)) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Open) => ExitCode::from(3),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&error);
            ExitCode::from(if error.is::<options::Usage>() { 2 } else { 1 })
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    (error.downcast_ref::<io::Error>())
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
