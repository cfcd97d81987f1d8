//! Completing held-out choices from some of their values.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use cpnet_core::{Budget, Given, Outcome, rng};
use cpnet_formats::{Observations, read_dataset};
use cpnet_learn::{Training, learn, learn_pcp_net};
use itertools::Itertools;
use pcpnet::Optimiser;
use rand::seq::SliceRandom;

use crate::{Args, estimate, heading, mean, row};

/// Learns from four fifths of the choices, and completes 1,000 of the others from random values.
pub fn choices_file(args: &Args, path: &Path) -> Result<()> {
    let dataset = read_dataset(path, None)?;
    let (variables, Observations::Choices(mut choices)) =
        (&dataset.variables, dataset.observations)
    else {
        bail!("{} holds no choices", path.display());
    };
    let mut rng = rng(args.seed, 0);
    choices.shuffle(&mut rng);
    let (held_out, training) = choices.split_at(choices.len() / 5);
    let held_out = &held_out[..held_out.len().min(if args.quick { 200 } else { 1000 })];
    let start = Instant::now();
    let pcp_net = learn_pcp_net(variables, training, Training::default())?;
    let title = format!(
        "{}: the share of the other values that is right (a PCP-net of {} edges and {} rows, in {:.1?})",
        path.display(),
        pcp_net.graph().edge_count(),
        pcp_net.row_count()?,
        start.elapsed()
    );
    heading(
        &title,
        &[
            "Values known",
            "PCP-net",
            "Commonest match",
            "Difference",
            "CP-net",
            "ms a completion",
        ],
    );
    let optimiser = Optimiser::new(&pcp_net);
    let net = learn(variables, training, Training::default())?.net;
    let past = training.iter().sorted().dedup_with_count().collect_vec();
    for known in [1, 5, 10, 24]
        .into_iter()
        .filter(|&known| known < variables.len())
    {
        let mut figures = [const { Vec::new() }; 5];
        for choice in held_out {
            let mut values = choice.iter().collect_vec();
            values.shuffle(&mut rng);
            let (shown, hidden) = values.split_at(known);
            let right = |guess: &Outcome| {
                hidden
                    .iter()
                    .filter(|&&(var, value)| guess[var] == value)
                    .count() as f64
                    / hidden.len() as f64
            };
            let (given, start): (Given, _) = (shown.iter().copied().collect(), Instant::now());
            let ours = right(
                &optimiser
                    .completions(
                        &Given::none(),
                        std::slice::from_ref(&given),
                        Budget::default(),
                    )
                    .remove(0)?
                    .optimum
                    .outcome,
            );
            let time = start.elapsed().as_secs_f64() * 1e3;
            // Where no past choice matches, the commonest of those that come closest.
            let matches = |outcome: &Outcome| {
                shown
                    .iter()
                    .filter(|&&(var, value)| outcome[var] == value)
                    .count()
            };
            let lookup = past
                .iter()
                .max_by_key(|(count, outcome)| (matches(outcome), *count))
                .map_or(0.0, |found| right(found.1));
            let own = [
                ours,
                lookup,
                ours - lookup,
                right(&net.optimum(&given)?.outcome),
                time,
            ];
            figures
                .iter_mut()
                .zip(own)
                .for_each(|(all, one)| all.push(one));
        }
        let shares = figures[..4].iter().map(|all| estimate(all));
        row([known.to_string()]
            .into_iter()
            .chain(shares)
            .chain([format!("{:.2}", mean(&figures[4]))]));
    }
    Ok(())
}
