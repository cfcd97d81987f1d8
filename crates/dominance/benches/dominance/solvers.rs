//! The solvers, each timed on one core.

use std::collections::VecDeque;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cpnet_core::{Budget, CpNet, Pair};
use cpnet_dominance::{Solver, Verdict};
use cpnet_formats::Model;
use cpu_time::ThreadTime;
use rustc_hash::FxHashSet;

use crate::cases::{Case, spell};
use crate::circuit::blif;

#[derive(Clone)]
pub enum Contender {
    Library { shortest: bool },
    Plain,
    Abc(&'static str),
    Command { name: String, command: String },
}

/// One solver's result on one query. Without an answer, the times are the limit.
#[derive(Clone, Copy)]
pub struct Run {
    pub answer: Option<bool>,
    /// The solver's own time.
    pub seconds: f64,
    /// The time of its whole process.
    pub wall: f64,
}

impl Contender {
    /// ABC, if it is installed.
    pub fn abc() -> Option<Self> {
        let works = |program: &&str| {
            Command::new(program)
                .args(["-q", "version"])
                .output()
                .is_ok()
        };
        ["berkeley-abc", "yosys-abc"]
            .into_iter()
            .find(works)
            .map(Self::Abc)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Library { .. } => "cpnet",
            Self::Plain => "Search",
            Self::Abc(_) => "ABC",
            Self::Command { name, .. } => name,
        }
    }

    pub fn run(&self, net: &CpNet, pair: &Pair, limit: u32) -> Result<Run> {
        let run = match self {
            Self::Library { shortest } => library(net, pair, *shortest, limit)?,
            Self::Plain if net.has_importance() => bail!("--plain takes no importance"),
            Self::Plain => plain(net, pair, limit),
            Self::Abc(program) => abc(program, net, pair, limit)?,
            Self::Command { command, .. } => other(command, net, pair, limit)?,
        };
        let limit = f64::from(limit);
        let solved = run.answer.is_some() && run.seconds <= limit;
        Ok(if solved {
            Run {
                wall: run.wall.min(limit),
                ..run
            }
        } else {
            Run {
                answer: None,
                seconds: limit,
                wall: limit,
            }
        })
    }
}

/// Counts all the work: compiling the net, the search, and shortening and checking the flips.
fn library(net: &CpNet, pair: &Pair, shortest: bool, limit: u32) -> Result<Run> {
    let began = ThreadTime::now();
    let solver = Solver::new(net).with_budget(Budget::time(Duration::from_secs(limit.into())));
    let (verdict, proven) = if shortest {
        let found = solver.shortest(&pair.better, &pair.worse)?;
        (found.answer.verdict(), found.proven)
    } else {
        let verdict = solver.answer(&pair.better, &pair.worse)?.verdict();
        (verdict, !matches!(verdict, Verdict::Unknown(_)))
    };
    let seconds = began.elapsed().as_secs_f64();
    let answer = proven.then_some(verdict == Verdict::Yes);
    Ok(Run {
        answer,
        seconds,
        wall: seconds,
    })
}

/// Breadth-first search over whole outcomes, as one would first write it, within 1 GiB. It keeps no
/// sequence.
fn plain(net: &CpNet, pair: &Pair, limit: u32) -> Run {
    let began = ThreadTime::now();
    let most = (1 << 30) / (4 * net.variables().len() + 100);
    let mut seen = FxHashSet::from_iter([pair.worse.clone()]);
    let mut queue = VecDeque::from([pair.worse.clone()]);
    let mut answer = Some(false);
    let mut next_look = 0;
    'search: while let Some(outcome) = queue.pop_front() {
        for next in net
            .improving_flips(&outcome)
            .map(|flip| outcome.with(flip.var, flip.to))
        {
            if next == pair.better {
                answer = Some(next != pair.worse);
                break 'search;
            }
            if !seen.contains(&next) {
                seen.insert(next.clone());
                queue.push_back(next);
            }
        }
        if seen.len() > next_look {
            next_look = seen.len() + 1000;
            if seen.len() > most || began.elapsed().as_secs() >= limit.into() {
                answer = None;
                break;
            }
        }
    }
    let seconds = began.elapsed().as_secs_f64();
    Run {
        answer,
        seconds,
        wall: seconds,
    }
}

/// Counts only the processor time that `pdr` reports, which it rounds to 10 ms.
fn abc(program: &str, net: &CpNet, pair: &Pair, limit: u32) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("query.blif"), blif(net, pair)?)?;
    let script = format!("read_blif query.blif; strash; zero; pdr -T {limit}");
    let (text, wall) = timed(
        Command::new(program)
            .args(["-c", &script])
            .current_dir(&folder),
    )?;
    let verdicts = [
        ("Property proved", Some(false)),
        ("was asserted", Some(true)),
        ("UNDECIDED", None),
    ];
    let (_, answer) = verdicts
        .into_iter()
        .find(|(words, _)| text.contains(words))
        .with_context(|| format!("ABC gave no verdict:\n{text}"))?;
    let seconds = text
        .rsplit("Time =")
        .next()
        .and_then(|rest| rest.split_whitespace().next());
    Ok(Run {
        answer,
        seconds: seconds.context("ABC gave no time")?.parse()?,
        wall,
    })
}

fn other(command: &str, net: &CpNet, pair: &Pair, limit: u32) -> Result<Run> {
    ensure!(
        net.is_complete() && !net.has_importance(),
        "--solver takes only complete nets without importance"
    );
    let mut input = tempfile::tempfile()?;
    input.write_all(spell(net, pair).as_bytes())?;
    input.rewind()?;
    let script = format!("ulimit -t {limit}; {command}");
    let (text, wall) = timed(
        Command::new("sh")
            .args(["-c", &script])
            .stdin(input)
            .stderr(Stdio::inherit()),
    )?;
    let mut words = text.split_whitespace();
    let answer = match words.next() {
        Some("yes") => Some(true),
        Some("no") => Some(false),
        word => {
            // A solver that fails at once must not pass for one that ran out of time.
            ensure!(
                word == Some("unknown") || wall > 0.9 * f64::from(limit),
                "expected `yes`, `no` or `unknown` from `{command}`, but it printed `{}`",
                text.trim()
            );
            None
        }
    };
    Ok(Run {
        answer,
        seconds: words.next().map_or(Ok(wall), str::parse)?,
        wall,
    })
}

/// The time that the `cpnet` program takes, on one thread, to read a case and answer its queries.
pub fn time_program(program: &Path, case: &Case, limit: u32) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let (net, queries) = (
        folder.path().join("net.csv"),
        folder.path().join("queries.csv"),
    );
    let pairs: Vec<Pair> = case.queries.iter().map(|(_, pair)| pair.clone()).collect();
    cpnet_formats::write(&net, &Model::CpNet(case.net.clone()))?;
    cpnet_formats::write_pairs(&queries, case.net.variables(), &pairs, "net.csv")?;
    let mut command = Command::new(program);
    command
        .env("RAYON_NUM_THREADS", "1")
        .arg("dominates")
        .arg(net)
        .arg("--queries")
        .arg(queries);
    let (text, wall) = timed(command.args(["--json", "--timeout", &limit.to_string()]))?;
    ensure!(
        text.lines().count() == pairs.len(),
        "{} did not answer every query",
        program.display()
    );
    Ok(wall)
}

fn timed(command: &mut Command) -> Result<(String, f64)> {
    let began = Instant::now();
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    Ok((
        String::from_utf8_lossy(&output.stdout).into_owned(),
        began.elapsed().as_secs_f64(),
    ))
}
