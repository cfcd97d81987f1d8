//! How many questions and rows the learners need, and how long they take. It prints Markdown.

mod completion;
mod data;
mod interviews;
#[path = "../../tests/learn/people.rs"]
mod people;
mod rankings;
mod rivals;
mod speed;
#[path = "../../tests/learn/surveys.rs"]
mod surveys;
mod trade_offs;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use cpnet_core::{CpNet, rng};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_learn::{Evaluation, Measure, agreement};
use itertools::Itertools;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

#[derive(Parser)]
struct Args {
    /// What to measure [default: all but `large`, unless files are given]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// Use a fifth of the nets
    #[arg(long)]
    quick: bool,
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// Cross-validate on a file of pairs
    #[arg(long, value_name = "FILE")]
    pairs: Vec<PathBuf>,
    /// Learn from a table of choices, and complete a held-out fifth of it
    #[arg(long, value_name = "FILE")]
    choices: Vec<PathBuf>,
    /// Cross-validate on a table of choice sets with agents, beside two other methods
    #[arg(long, value_name = "FILE")]
    sets: Vec<PathBuf>,
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Rankings,
    Small,
    /// Fifty interviews at 100 variables, which take minutes
    Large,
    Latency,
    Pairs,
    Surveys,
    Sets,
    Learning,
    Measuring,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let all = args.parts.is_empty()
        && args.pairs.is_empty()
        && args.choices.is_empty()
        && args.sets.is_empty();
    let usual = [
        Part::Rankings,
        Part::Small,
        Part::Latency,
        Part::Pairs,
        Part::Surveys,
        Part::Sets,
        Part::Learning,
        Part::Measuring,
    ];
    for part in if all { &usual[..] } else { &args.parts } {
        match part {
            Part::Rankings => rankings::people(&args),
            Part::Small => interviews::small(&args),
            Part::Large => interviews::large(&args),
            Part::Latency => interviews::latency(&args),
            Part::Pairs => data::pairs(&args),
            Part::Surveys => trade_offs::surveys(&args),
            Part::Sets => trade_offs::simulated(&args),
            Part::Learning => speed::learning(&args),
            Part::Measuring => speed::measuring(&args),
        }?;
    }
    args.pairs
        .iter()
        .try_for_each(|path| data::pairs_file(&args, path))?;
    args.sets
        .iter()
        .try_for_each(|path| trade_offs::sets_file(&args, path))?;
    args.choices
        .iter()
        .try_for_each(|path| completion::choices_file(&args, path))
}

impl Args {
    /// The figures that `measure` gives for each of this many random nets, a list for each figure.
    fn over_nets(
        &self,
        spec: Spec,
        nets: usize,
        measure: impl Fn(&CpNet, &mut ChaCha8Rng) -> Result<Vec<f64>> + Sync,
    ) -> Result<Vec<Vec<f64>>> {
        let generator = Generator::new(spec)?;
        self.over_trials(nets, |trial| {
            let mut rng = rng(self.seed, trial);
            measure(&generator.net(&mut rng)?, &mut rng)
        })
    }

    /// The figures that `measure` gives in each of this many trials, a list for each figure.
    fn over_trials(
        &self,
        trials: usize,
        measure: impl Fn(u64) -> Result<Vec<f64>> + Sync,
    ) -> Result<Vec<Vec<f64>>> {
        let trials = if self.quick {
            trials.div_ceil(5)
        } else {
            trials
        };
        let rows: Vec<Vec<f64>> = (0..trials as u64)
            .into_par_iter()
            .map(&measure)
            .collect::<Result<_>>()?;
        Ok((0..rows[0].len())
            .map(|at| rows.iter().map(|row| row[at]).collect())
            .collect())
    }
}

fn spec(variables: usize, max_parents: usize, values: usize, shape: Shape) -> Spec {
    Spec {
        variables,
        max_parents,
        values,
        shape,
    }
}

fn agreeing(net: &CpNet, target: &CpNet, measure: Measure) -> Result<f64> {
    Ok(agreement(net, target, measure, &Evaluation::default())?.agreement)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean and its standard error.
fn estimate(values: &[f64]) -> String {
    let (centre, count) = (mean(values), values.len() as f64);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    format!(
        "{centre:.3} ± {:.3}",
        (squares / (count * (count - 1.0).max(1.0))).sqrt()
    )
}

fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n## {title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().join(" | "));
}
