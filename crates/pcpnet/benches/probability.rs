//! Times the probability of a dominance, by each method on the nets that it is for.

mod common;

use std::time::Instant;

use clap::{Parser, ValueEnum};
use common::{Result, generator, heading, quantile, timed};
use cpnet_core::{Budget, Pair, rng};
use cpnet_dominance::pcp::{Estimate, Query, Sampling};
use cpnet_generate::{Shape, planted_query, random_pair};
use pcpnet::PcpNet;

#[derive(Parser)]
struct Options {
    /// The tables to make [default: all]
    parts: Vec<Part>,
    /// The seed of the nets and queries
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Ask a tenth of the queries
    #[arg(long)]
    quick: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// `exact` on polytrees
    Polytrees,
    /// `exact` on small DAGs
    Dags,
    /// `exact` on the PR nets of 20 agents
    Profiles,
    /// `auto` on likely dominances in large DAGs
    Likely,
    /// `auto` on random queries in large DAGs
    Rare,
    /// `sample` on random queries in large polytrees, beside `exact`
    Sequential,
}

/// A second or two of work. Steps, unlike time, give the same bounds on a busy machine.
const LIMIT: Budget = Budget::steps(200_000_000);

fn main() -> Result {
    let options = Options::parse();
    let all = Part::value_variants().to_vec();
    for part in if options.parts.is_empty() {
        &all
    } else {
        &options.parts
    } {
        match part {
            Part::Polytrees => polytrees(&options)?,
            Part::Dags => dags(&options)?,
            Part::Profiles => profiles(&options)?,
            Part::Likely => likely(&options)?,
            Part::Rare => rare(&options)?,
            Part::Sequential => sequential(&options)?,
        }
    }
    Ok(())
}

impl Options {
    fn queries(&self, count: u64) -> u64 {
        if self.quick {
            count.div_ceil(10)
        } else {
            count
        }
    }
}

fn polytrees(options: &Options) -> Result {
    heading(
        "Polytrees",
        &format!("Variables | Parents | {EXACT_COLUMNS}"),
    );
    for (variables, parents, count) in [
        (30, 3, 200),
        (1_000, 3, 20),
        (10_000, 3, 10),
        (100_000, 3, 2),
        (1_000, 4, 10),
        (30, 29, 2_000),
    ] {
        let generator = generator(Shape::Polytree, variables, parents, 2)?;
        print!("| {variables} | {parents} ");
        exact(options, count, |trial| {
            Ok(generator.pcp_net(&mut rng(options.seed, trial))?)
        })?;
    }
    Ok(())
}

fn dags(options: &Options) -> Result {
    heading(
        "DAGs with exactly so many parents",
        &format!("Variables | Parents | Values | {EXACT_COLUMNS}"),
    );
    for (variables, parents, values, count) in [
        (8, 2, 2, 200),
        (10, 2, 2, 200),
        (12, 2, 2, 50),
        (6, 3, 2, 20),
        (4, 1, 3, 20),
    ] {
        let generator = generator(Shape::Exact, variables, parents, values)?;
        print!("| {variables} | {parents} | {values} ");
        exact(options, count, |trial| {
            Ok(generator.pcp_net(&mut rng(options.seed, trial))?)
        })?;
    }
    Ok(())
}

fn profiles(options: &Options) -> Result {
    heading(
        "PR nets of 20 agents with up to 2 parents",
        &format!("Variables | {EXACT_COLUMNS}"),
    );
    for variables in 3..=6 {
        let generator = generator(Shape::Paper, variables, 2, 2)?;
        print!("| {variables} ");
        exact(options, 60, |trial| {
            Ok(cpnet_aggregate::proportion(
                &generator.profile(20, &mut rng(options.seed, trial))?,
            )?)
        })?;
    }
    Ok(())
}

const EXACT_COLUMNS: &str =
    "Queries | Exact | Median, ms | 95%, ms | Slowest, ms | Widest bounds | Least probability";

/// Ends a row with the results of one random query on each of some nets.
fn exact(options: &Options, count: u64, net: impl Fn(u64) -> Result<PcpNet>) -> Result {
    let (mut times, mut estimates) = (Vec::new(), Vec::new());
    for trial in 0..options.queries(count) {
        let net = net(trial)?;
        let pair = random_pair(net.variables(), &mut rng(!options.seed, trial))?;
        let (estimate, time) =
            timed(|| Query::new(&net, &pair.better, &pair.worse).map(|query| query.exact(LIMIT)));
        estimates.push(estimate?);
        times.push(time);
    }
    let exact = estimates
        .iter()
        .filter(|estimate| matches!(estimate, Estimate::Exact(_)))
        .count();
    let widest = estimates
        .iter()
        .map(|estimate| estimate.bounds().width())
        .fold(0.0, f64::max);
    let least = estimates
        .iter()
        .map(|estimate| estimate.bounds().lower)
        .min()
        .ok_or("no queries")?;
    println!(
        "| {} | {exact} | {:.3} | {:.1} | {:.0} | {widest:.5} | {least:.2} |",
        times.len(),
        quantile(&times, 0.5),
        quantile(&times, 0.95),
        quantile(&times, 1.0)
    );
    Ok(())
}

/// A random pair is almost never likely, so these are short walks in the most probable net, kept
/// when the probability lies between 0.05 and 0.95 and is not found exactly.
fn likely(options: &Options) -> Result {
    heading(
        "`auto` to ±0.005, on queries that it has to sample",
        "Variables | Parents | Queries | Precise | Slowest on the clock, ms | Median, ms | 90%, ms | Slowest, ms",
    );
    for (variables, parents) in [(50, 2), (50, 3)] {
        let generator = generator(Shape::Exact, variables, parents, 2)?;
        let (mut walls, mut times, mut precise) = (Vec::new(), Vec::new(), 0);
        for trial in 0.. {
            if walls.len() as u64 == options.queries(20) {
                break;
            }
            let mut rng = rng(options.seed, trial);
            let net = generator.pcp_net(&mut rng)?;
            let pair = planted_query(&net.most_probable_net()?, 2 + trial as usize % 30, &mut rng)?;
            if let (Estimate::Sampled(sample), wall, time) = auto(&net, &pair)?
                && (0.05..=0.95).contains(&sample.probability.value())
            {
                precise += usize::from(sample.precise);
                walls.push(wall);
                times.push(time);
            }
        }
        println!(
            "| {variables} | {parents} | {} | {precise} | {:.0} | {:.0} | {:.0} | {:.0} |",
            walls.len(),
            quantile(&walls, 1.0),
            quantile(&times, 0.5),
            quantile(&times, 0.9),
            quantile(&times, 1.0)
        );
    }
    Ok(())
}

fn rare(options: &Options) -> Result {
    heading(
        "`auto` on one random query",
        "Net | Variables | Lower bound | Interval | Upper bound | Nets | Unknown | ms",
    );
    let cases = [
        (None, 50),
        (None, 200),
        (None, 1_000),
        (Some(20), 20),
        (Some(1_001), 100),
    ];
    for (agents, variables) in cases.into_iter().take(options.queries(5) as usize) {
        let mut rng = rng(options.seed, 0);
        let (name, net) = match agents {
            None => (
                "up to 3 parents".to_owned(),
                generator(Shape::Paper, variables, 3, 2)?.pcp_net(&mut rng)?,
            ),
            Some(agents) => {
                let profile =
                    generator(Shape::Paper, variables, 2, 2)?.profile(agents, &mut rng)?;
                (
                    format!("{agents} agents"),
                    cpnet_aggregate::proportion(&profile)?,
                )
            }
        };
        if let (Estimate::Sampled(sample), _, time) =
            auto(&net, &random_pair(net.variables(), &mut rng)?)?
        {
            let (bounds, interval) = (sample.bounds, sample.interval);
            println!(
                "| {name} | {variables} | {:.2} | {:.3} to {:.3} | {:.2} | {} | {} | {time:.0} |",
                bounds.lower,
                interval.lower,
                interval.upper,
                bounds.upper,
                sample.nets,
                sample.unknown
            );
        }
    }
    Ok(())
}

fn sequential(options: &Options) -> Result {
    heading(
        "`sample` on polytrees of 1,000 variables with up to 3 parents",
        "Exact | Estimate | Ratio | Interval | ms",
    );
    let sampling = Sampling {
        budget: Budget::UNLIMITED,
        ..Sampling::default()
    };
    for trial in 0..options.queries(3) {
        let mut rng = rng(options.seed, trial);
        let net = generator(Shape::Polytree, 1_000, 3, 2)?.pcp_net(&mut rng)?;
        let pair = random_pair(net.variables(), &mut rng)?;
        let query = Query::new(&net, &pair.better, &pair.worse)?;
        let (estimate, time) = timed(|| query.sample(&sampling));
        let estimate = estimate?;
        let (Estimate::Exact(truth), Estimate::Sampled(sample), Some(found)) = (
            query.exact(Budget::UNLIMITED),
            estimate,
            estimate.probability(),
        ) else {
            println!("| – | – | – | – | {time:.0} |");
            continue;
        };
        let (ratio, interval) = ((found.ln() - truth.ln()).exp(), sample.interval);
        println!(
            "| {truth:.3} | {found:.3} | {ratio:.2} | {:.3} to {:.3} | {time:.0} |",
            interval.lower, interval.upper
        );
    }
    Ok(())
}

/// The estimate, and the milliseconds that it took on the clock and on the processors.
fn auto(net: &PcpNet, pair: &Pair) -> Result<(Estimate, f64, f64)> {
    let sampling = Sampling {
        budget: Budget::UNLIMITED,
        ..Sampling::default()
    };
    let start = Instant::now();
    let (estimate, time) = timed(|| Query::new(net, &pair.better, &pair.worse)?.auto(&sampling));
    Ok((estimate?, start.elapsed().as_secs_f64() * 1e3, time))
}
