//! The `cpnet` command: arguments, prompts and printing. The work is `cpnet-api`'s.

mod console;
mod files;
mod generate;
mod learning;
mod models;
mod outcomes;
mod vote;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use cpnet_api::{ErrorKind, ReadRequest};

use crate::console::Console;

const AFTER_HELP: &str = "\
Files: the extension chooses the format (.csv, .tsv, .xlsx, .ods, .ron, .json, .xml).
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
    #[command(flatten)]
    formats: files::Formats,
    #[command(flatten)]
    reading: ReadRequest,
}

#[derive(Subcommand)]
enum Command {
    Check(models::Check),
    Convert(models::Convert),
    Draw(models::Draw),
    Best(outcomes::Best),
    Dominates(outcomes::Dominates),
    Vote(vote::Vote),
    Aggregate(models::Aggregate),
    Sample(models::Sample),
    Generate(generate::Generate),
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
    fn run(self, console: &mut Console) -> Result<()> {
        match self {
            Self::Check(args) => args.run(console),
            Self::Convert(args) => args.run(console),
            Self::Draw(args) => args.run(console),
            Self::Best(args) => args.run(console),
            Self::Dominates(args) => args.run(console),
            Self::Vote(args) => args.run(console),
            Self::Aggregate(args) => args.run(console),
            Self::Sample(args) => args.run(console),
            Self::Generate(args) => args.run(console),
            Self::Learning(command) => command.run(console),
            Self::Completions { shell } => {
                // The generator panics when it cannot write, as into a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "cpnet", &mut script);
                Ok(console.write_all(&script)?)
            }
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut console = Console::new(cli.json, cli.formats);
    let result = (cli.reading.reading().map_err(Into::into)).and_then(|reading| {
        console.reading = reading;
        cli.command.run(&mut console)
    });
    for option in console.reading.unused() {
        console::note(format_args!("`{option}` names no column that was read"));
    }
    match result.and(console.flush().map_err(Into::into)) {
        Ok(()) if console.is_open => ExitCode::from(3),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console::error(&error);
            let kind = error.downcast_ref().map(cpnet_api::Error::kind);
            ExitCode::from(if kind == Some(ErrorKind::Usage) { 2 } else { 1 })
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    (error.downcast_ref::<io::Error>())
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
