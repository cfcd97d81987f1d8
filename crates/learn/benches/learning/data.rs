use std::path::Path;

use anyhow::{Result, bail};
use cpnet_core::{Budget, CpNet, Given, Outcome, Pair, Var, random_outcome};
use cpnet_dominance::Relation;
use cpnet_formats::{Observations, read_dataset};
use cpnet_generate::{Shape, random_pair};
use cpnet_learn::{DEFAULT_MAX_PARENTS, Measure, cross_validate, learn};
use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::{Args, agreeing, estimate, heading, row, spec};

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Swaps,
    /// Random pairs among those that the net orders.
    Entailed,
    /// Any random pairs, ordered by a utility that agrees with the net.
    Utility,
}

pub fn draw_pairs(
    net: &CpNet,
    source: Source,
    count: usize,
    noise: f64,
    rng: &mut ChaCha8Rng,
) -> Result<Vec<Pair>> {
    let relation = matches!(source, Source::Entailed)
        .then(|| Relation::new(net))
        .transpose()?;
    // A variable outweighs its children together, so every improving flip raises the utility.
    let mut weights = vec![0.0; net.variables().len()];
    for &var in net.graph().order()?.iter().rev() {
        let children: f64 = net
            .graph()
            .children(var)
            .map(|child| weights[child.index()] * (net.variables().size(child) - 1) as f64)
            .sum();
        weights[var.index()] = children + rng.random_range(0.3..1.3);
    }
    let utility = |outcome: &Outcome| -> f64 {
        let gain = |(var, value)| {
            let size = net.variables().size(var);
            let rank = net.table(var).at(outcome).better_than(value).len();
            weights[Var::index(var)] * (size - 1 - rank) as f64
        };
        outcome.iter().map(gain).sum()
    };
    let mut pairs = Vec::new();
    while pairs.len() < count {
        let mut pair = random_pair(net.variables(), rng)?;
        if let Source::Swaps = source {
            let var = Var::new(rng.random_range(0..net.variables().len()));
            pair.worse = pair.better.with(var, pair.worse[var]);
        }
        let holds = match &relation {
            Some(relation) => relation.dominates(&pair.better, &pair.worse),
            None => utility(&pair.better) > utility(&pair.worse),
        };
        if holds {
            if rng.random_bool(noise) {
                std::mem::swap(&mut pair.better, &mut pair.worse);
            }
            pairs.push(pair);
        }
    }
    Ok(pairs)
}

/// Outcomes in which each variable takes its best value four times in five, and else any.
pub fn draw_choices(net: &CpNet, count: usize, rng: &mut ChaCha8Rng) -> Result<Vec<Outcome>> {
    let choose = |_| {
        let whims: Given = random_outcome(net.variables(), rng)
            .iter()
            .filter(|_| rng.random_bool(0.2))
            .collect();
        Ok(net.optimum(&whims)?.outcome)
    };
    (0..count).map(choose).collect()
}

pub fn pairs(args: &Args) -> Result<()> {
    heading(
        "Pairs at 10 variables and 10 edges: swaps recovered",
        &["Source", "Pairs", "Wrong", "Learned", "Without edges"],
    );
    let sources = [
        (Source::Swaps, 200),
        (Source::Entailed, 50),
        (Source::Utility, 50),
    ];
    for ((source, nets), count) in sources.into_iter().cartesian_product([300, 2000]) {
        let figures = args.over_nets(spec(10, 5, 2, Shape::Edges(10)), nets, |target, rng| {
            let pairs = draw_pairs(target, source, count, 0.1, rng)?;
            let recovered = |most| {
                agreeing(
                    &learn(target.variables(), &pairs, most)?.net,
                    target,
                    Measure::Swaps,
                )
            };
            Ok(vec![recovered(DEFAULT_MAX_PARENTS)?, recovered(0)?])
        })?;
        row([
            format!("{source:?}"),
            count.to_string(),
            "10%".to_owned(),
            estimate(&figures[0]),
            estimate(&figures[1]),
        ]);
    }
    Ok(())
}

pub fn pairs_file(args: &Args, path: &Path) -> Result<()> {
    let dataset = read_dataset(path, None)?;
    let Observations::Pairs(pairs) = &dataset.observations else {
        bail!("{} holds no pairs", path.display());
    };
    let mut figures = [const { Vec::new() }; 3];
    for split in 0..if args.quick { 10 } else { 100 } {
        let seed = args.seed.wrapping_add(split);
        let found = cross_validate(
            &dataset.variables,
            pairs,
            DEFAULT_MAX_PARENTS,
            5,
            seed,
            Budget::default(),
        )?;
        let [learned, baseline] = [found.learned.agreement, found.baseline.agreement];
        figures
            .iter_mut()
            .zip([learned, baseline, learned - baseline])
            .for_each(|(all, one)| all.push(one));
    }
    heading(
        &format!("{}: held-out agreement", path.display()),
        &[
            "Learned",
            "Without edges",
            "Gain",
            "Splits won",
            "Splits lost",
        ],
    );
    let splits = |sign: f64| {
        figures[2]
            .iter()
            .filter(|&gain| gain * sign > 0.0)
            .count()
            .to_string()
    };
    row(figures
        .iter()
        .map(|all| estimate(all))
        .chain([splits(1.0), splits(-1.0)]));
    Ok(())
}
