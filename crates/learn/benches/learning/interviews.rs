use std::time::Instant;

use anyhow::Result;
use cpnet_core::{CpNet, rng};
use cpnet_generate::{Generator, Shape};
use cpnet_learn::{Interview, Learner, Measure, Settings, SimulatedUser};
use rand::RngExt;

use crate::{Args, agreeing, estimate, heading, mean, row, spec};

/// The figure for the net held after each number of questions, and at the end; then whether the
/// last net is exact, and the number of questions.
fn follow(
    target: &CpNet,
    settings: Settings,
    noise: f64,
    marks: &[usize],
    figure: impl Fn(&CpNet) -> Result<f64>,
) -> Result<Vec<f64>> {
    let mut user = SimulatedUser::new(target)?.with_noise(noise, settings.seed)?;
    let mut interview = Interview::new(target.variables(), settings)?;
    let mut figures = Vec::new();
    for &mark in marks.iter().chain([&usize::MAX]) {
        while let Some(question) = interview
            .question()
            .filter(|_| interview.history().len() < mark)
        {
            let answer = user.answer(question)?;
            interview.answer(answer)?;
        }
        figures.push(figure(&interview.net())?);
    }
    figures.extend([
        exact(&interview.net(), target)?,
        interview.history().len() as f64,
    ]);
    Ok(figures)
}

fn exact(net: &CpNet, target: &CpNet) -> Result<f64> {
    Ok(f64::from(agreeing(net, target, Measure::Swaps)? == 1.0))
}

fn count(flags: &[f64]) -> String {
    format!("{} of {}", flags.iter().sum::<f64>(), flags.len())
}

pub fn small(args: &Args) -> Result<()> {
    let columns = [
        "Target",
        "Learner",
        "Wrong answers",
        "After 50",
        "After 100",
        "After 200",
        "At the end",
        "Exact",
        "Questions",
    ];
    heading(
        "Interviews: agreement on the pairs that the target orders",
        &columns,
    );
    let sparse = ("10 variables, 10 edges", spec(10, 5, 2, Shape::Edges(10)));
    let cases = [
        (sparse, Learner::Swap, 0.0, 400),
        (sparse, Learner::Swap, 0.1, 200),
        (sparse, Learner::PAPER, 0.0, 200),
        (
            (
                "10 variables, uniform, 3 parents",
                spec(10, 3, 2, Shape::Uniform),
            ),
            Learner::Swap,
            0.0,
            50,
        ),
        (
            (
                "10 variables, uniform, 5 parents",
                spec(10, 5, 2, Shape::Uniform),
            ),
            Learner::Swap,
            0.0,
            50,
        ),
        (
            (
                "6 variables of 3 values, 6 edges",
                spec(6, 2, 3, Shape::Edges(6)),
            ),
            Learner::Swap,
            0.0,
            50,
        ),
    ];
    for ((target, spec), learner, noise, nets) in cases {
        let figures = args.over_nets(spec, nets, |target, rng| {
            let settings = Settings::default()
                .with_learner(learner)
                .with_seed(rng.random());
            follow(target, settings, noise, &[50, 100, 200], |net| {
                agreeing(net, target, Measure::Ordered)
            })
        })?;
        let labels = [
            target.to_owned(),
            name(learner),
            format!("{}%", 100.0 * noise),
        ];
        let ends = [count(&figures[4]), format!("{:.0}", mean(&figures[5]))];
        row(labels
            .into_iter()
            .chain(figures[..4].iter().map(|f| estimate(f)))
            .chain(ends));
    }
    Ok(())
}

pub fn large(args: &Args) -> Result<()> {
    let columns = [
        "Target",
        "After 2,000",
        "After 2,500",
        "After 3,000",
        "At the end",
        "Questions",
        "Most questions",
    ];
    heading("Interviews at 100 variables: exact nets", &columns);
    for (name, shape, nets) in [
        ("0 to 3 parents", Shape::Paper, 40),
        ("uniform, 3 parents", Shape::Uniform, 10),
    ] {
        let figures = args.over_nets(spec(100, 3, 2, shape), nets, |target, rng| {
            let settings = Settings::default().with_seed(rng.random());
            follow(target, settings, 0.0, &[2000, 2500, 3000], |net| {
                exact(net, target)
            })
        })?;
        let questions = [
            mean(&figures[5]),
            figures[5].iter().copied().fold(0.0, f64::max),
        ];
        let counts = figures[..4].iter().map(|flags| count(flags));
        row([name.to_owned()]
            .into_iter()
            .chain(counts)
            .chain(questions.map(|q| format!("{q:.0}"))));
    }
    Ok(())
}

pub fn latency(args: &Args) -> Result<()> {
    let columns = [
        "Learner",
        "Variables",
        "Values",
        "Questions",
        "Mean step",
        "Longest step",
        "Undo",
        "Net",
    ];
    heading("Milliseconds in an interview", &columns);
    for (learner, variables, values, parents, budget) in [
        (Learner::Swap, 10, 2, 3, 500),
        (Learner::Swap, 100, 2, 3, 3000),
        (Learner::Swap, 1000, 2, 3, 2000),
        (Learner::Swap, 10, 5, 2, 2000),
        (Learner::Swap, 100, 5, 2, 2000),
        (Learner::Swap, 100, 50, 1, 500),
        (Learner::Swap, 3, 20, 1, 5000),
        (Learner::Swap, 3, 200, 1, 3000),
        (Learner::PAPER, 10, 2, 3, 2000),
        (Learner::PAPER, 50, 2, 3, 2000),
    ] {
        let target = Generator::new(spec(variables, parents, values, Shape::Paper))?
            .net(&mut rng(args.seed, 0))?;
        let budget = if args.quick { budget / 10 } else { budget };
        let mut user = SimulatedUser::new(&target)?;
        let mut interview = Interview::new(
            target.variables(),
            Settings::default()
                .with_learner(learner)
                .with_budget(budget),
        )?;
        let mut steps = Vec::new();
        while let Some(question) = interview.question() {
            let (answer, start) = (user.answer(question)?, Instant::now());
            interview.answer(answer)?;
            steps.push(milliseconds(start));
        }
        let start = Instant::now();
        interview.undo();
        let (undo, start) = (milliseconds(start), Instant::now());
        interview.net();
        let times = [
            mean(&steps),
            steps.iter().copied().fold(0.0, f64::max),
            undo,
            milliseconds(start),
        ];
        let sizes = [variables, values, steps.len()].map(|size| size.to_string());
        row([name(learner)]
            .into_iter()
            .chain(sizes)
            .chain(times.map(|time| format!("{time:.1}"))));
    }
    Ok(())
}

fn milliseconds(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

fn name(learner: Learner) -> String {
    if learner == Learner::Swap {
        "swap"
    } else {
        "paper"
    }
    .to_owned()
}
