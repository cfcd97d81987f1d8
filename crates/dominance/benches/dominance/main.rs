//! Times dominance queries on seeded families of nets, beside other solvers. See
//! `docs/performance/dominance.md`.

mod cases;
mod circuit;
mod importance;
mod report;
mod solvers;
mod structured;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Parser;
use indicatif::ProgressIterator;

use cases::{Case, Families};
use report::Row;
use solvers::Contender;

/// Times dominance queries on seeded families of nets, beside other solvers.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    families: Families,
    /// Takes the queries from a file, one a line in the form that --solver reads.
    #[arg(long)]
    input: Option<PathBuf>,
    /// The seconds that a query may take. One that is not answered counts as this long.
    #[arg(long, default_value_t = 1)]
    limit: u32,
    /// Leaves out ABC, which otherwise runs if it is installed.
    #[arg(long)]
    no_abc: bool,
    /// Adds a plain breadth-first search.
    #[arg(long)]
    plain: bool,
    /// Asks cpnet for a shortest sequence, and counts one that is not proven as open.
    #[arg(long)]
    shortest: bool,
    /// Adds a solver, as NAME=COMMAND. The shell command reads one query on standard input and
    /// prints `yes`, `no` or `unknown`, and then, if it times itself, the seconds.
    #[arg(long, value_name = "NAME=COMMAND")]
    solver: Vec<String>,
    /// Also times this `cpnet` program and ABC as whole processes, by the wall clock.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Where the cactus plot goes.
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/dominance.svg"))]
    plot: PathBuf,
    /// Only the smallest nets.
    #[arg(long)]
    quick: bool,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let abc = if options.no_abc {
        None
    } else {
        Contender::abc()
    };
    let mut contenders = vec![Contender::Library {
        shortest: options.shortest,
    }];
    contenders.extend(abc.clone());
    contenders.extend(options.plain.then_some(Contender::Plain));
    for solver in &options.solver {
        let (name, command) = solver
            .split_once('=')
            .context("--solver takes NAME=COMMAND")?;
        contenders.push(Contender::Command {
            name: name.to_owned(),
            command: command.to_owned(),
        });
    }
    let cases = match &options.input {
        Some(path) => cases::read(path)?,
        None => options.families.draw(options.quick)?,
    };
    let rows = run(&cases, &contenders, options.limit)?;
    let names: Vec<&str> = contenders.iter().map(Contender::name).collect();
    report::print(&names, &rows);
    if let Some(program) = &options.program {
        let time = |case| solvers::time_program(program, case, options.limit);
        let ours: f64 = cases.iter().map(time).sum::<Result<f64>>()?;
        println!("\nWhole processes: cpnet {ours:.2} s");
        if abc.is_some() {
            let theirs: f64 = rows.iter().map(|row| row.runs[1].wall).sum();
            println!(
                "Whole processes: ABC {theirs:.2} s, {:.0} times as long",
                theirs / ours
            );
        }
    }
    report::plot(&options.plot, &names, &rows, options.limit.into())?;
    println!("\nCactus plot: {}", options.plot.display());
    check_agreement(
        &names,
        &rows,
        &options.plot.with_file_name("disagreements.txt"),
    )
}

/// Fails if two solvers disagree, and saves those queries in the form that `--input` reads.
fn check_agreement(names: &[&str], rows: &[Row], path: &Path) -> Result<()> {
    let disputed: Vec<&Row> = rows.iter().filter(|row| !row.is_unanimous()).collect();
    let Some(first) = disputed.first() else {
        return Ok(());
    };
    let lines: String = (disputed
        .iter()
        .map(|row| cases::spell(&row.case.net, row.pair)))
    .collect();
    cpnet_formats::write_atomically(path, |out| out.write_all(lines.as_bytes()))?;
    let answers = names.iter().zip(&first.runs).filter_map(|(name, run)| {
        Some(format!(
            "{name} says {}",
            if run.answer? { "yes" } else { "no" }
        ))
    });
    bail!(
        "the solvers disagree on {} queries, which are saved for --input in {}; on the first, {}",
        disputed.len(),
        path.display(),
        Vec::from_iter(answers).join(" and ")
    )
}

/// One solver does all queries before the next starts, so that none runs on another's caches.
fn run<'a>(cases: &'a [Case], contenders: &[Contender], limit: u32) -> Result<Vec<Row<'a>>> {
    let rows_of = |case: &'a Case| {
        case.queries.iter().map(move |(kind, pair)| Row {
            case,
            kind,
            pair,
            runs: Vec::new(),
        })
    };
    let mut rows: Vec<Row> = cases.iter().flat_map(rows_of).collect();
    for contender in contenders {
        for row in rows.iter_mut().progress() {
            row.runs
                .push(contender.run(&row.case.net, row.pair, limit)?);
        }
    }
    Ok(rows)
}
