//! The time to learn from data and to measure a net, each at two sizes.

use std::time::Instant;

use anyhow::Result;
use cpnet_core::{Budget, CpNet, Variables, rng};
use cpnet_generate::{Generator, Shape};
use cpnet_learn::{
    DEFAULT_MAX_PARENTS, Evaluation, Measure, Observation, agreement, agreement_on, learn_agents,
    no_edges, restate,
};
use itertools::Itertools;

use crate::data::{Source, draw_choices, draw_pairs};
use crate::{Args, heading, row, spec};

/// Variables, values, agents and each agent's rows.
const DATA: [[usize; 4]; 9] = [
    [10, 2, 1, 10_000],
    [10, 2, 1, 100_000],
    [100, 2, 1, 10_000],
    [10, 20, 1, 10_000],
    [10, 200, 1, 10_000],
    [10, 2, 10, 100],
    [10, 2, 100, 100],
    [10, 2, 1_000, 100],
    [1_000, 2, 1, 1_000],
];

/// Variables and values of the chains that are compared.
const NETS: [[usize; 2]; 6] = [
    [13, 2],
    [130, 2],
    [10_000, 2],
    [100_000, 2],
    [10, 20],
    [10, 200],
];

fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, String), E> {
    let start = Instant::now();
    let result = work()?;
    let time = start.elapsed().as_secs_f64() * 1e3;
    Ok((result, format!("{time:.*}", usize::from(time < 10.0))))
}

pub fn learning(args: &Args) -> Result<()> {
    let columns = [
        "Variables",
        "Values",
        "Agents",
        "Rows each",
        "Choices",
        "Swaps",
        "Utility",
    ];
    heading(
        "Milliseconds to learn, and to test the nets on the rows",
        &columns,
    );
    for size in DATA {
        let ([variables, values, agents, rows], mut rng) = (size, rng(args.seed, 0));
        let rows = if args.quick { rows / 10 } else { rows };
        let parents = if values > 2 { 1 } else { 3 };
        let generator = Generator::new(spec(variables, parents, values, Shape::Paper))?;
        let nets: Vec<CpNet> = (0..agents).map(|_| generator.net(&mut rng)).try_collect()?;
        let choices: Vec<_> = nets
            .iter()
            .map(|net| draw_choices(net, rows, &mut rng))
            .try_collect()?;
        let mut cells = [variables, values, agents, rows]
            .map(|size| size.to_string())
            .to_vec();
        cells.push(learn_and_test(&generator, &choices)?);
        for source in [Source::Swaps, Source::Utility] {
            let draw = |net| draw_pairs(net, source, rows, 0.1, &mut rng);
            cells.push(learn_and_test(
                &generator,
                &nets.iter().map(draw).collect::<Result<Vec<_>>>()?,
            )?);
        }
        row(cells);
    }
    Ok(())
}

fn learn_and_test<O: Observation>(generator: &Generator, agents: &[Vec<O>]) -> Result<String> {
    let (learned, learning) =
        timed(|| learn_agents(generator.variables(), agents, DEFAULT_MAX_PARENTS))?;
    let mut tests = learned
        .iter()
        .zip(agents)
        .map(|(own, rows)| agreement_on(&own.net, rows, Budget::default()));
    let ((), testing) = timed(|| tests.try_for_each(|found| found.map(drop)))?;
    Ok(format!("{learning} + {testing}"))
}

pub fn measuring(args: &Args) -> Result<()> {
    let columns = [
        "Variables",
        "Values",
        "`no_edges`",
        "`restate`",
        "Ordered",
        "All pairs",
        "Swaps",
    ];
    heading(
        "Milliseconds to compare a chain with its net without edges, on 100 samples",
        &columns,
    );
    let evaluation = Evaluation::default().with_samples(100);
    for [variables, values] in NETS.into_iter().step_by(if args.quick { 2 } else { 1 }) {
        let generator = Generator::new(spec(variables, 1, values, Shape::Window(1)))?;
        let target = generator.net(&mut rng(args.seed, 0))?;
        let (net, time) = timed(|| anyhow::Ok(no_edges(&target)))?;
        let mut cells = vec![variables.to_string(), values.to_string(), time];
        let own = target.variables();
        let reversed = Variables::new(own.vars().rev().map(|var| own[var].clone()))?;
        cells.push(timed(|| restate(&target, &reversed))?.1);
        for measure in [Measure::Ordered, Measure::AllPairs, Measure::Swaps] {
            cells.push(timed(|| agreement(&net, &target, measure, &evaluation))?.1);
        }
        row(cells);
    }
    Ok(())
}
