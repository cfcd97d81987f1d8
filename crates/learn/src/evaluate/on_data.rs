use cpnet_core::{Budget, CpNet, Variables, rng};
use itertools::Itertools;
use rand::seq::SliceRandom;

use super::run::Run;
use super::{Agreement, Basis, Tally};
use crate::{Error, Observation, Reply, Training, learn};

/// How far a net agrees with data. The time of the budget is for all dominance queries together,
/// and its steps and memory are for each. What they leave open is `unknown`.
///
/// A pair agrees when the net says that its better side dominates the worse; pairs of equal
/// outcomes are left out. A choice makes one case for each variable, which agrees when the chosen
/// value is the one top value of its row, and is undecided when it is one of several.
pub fn agreement_on<O: Observation>(
    net: &CpNet,
    rows: &[O],
    budget: Budget,
) -> Result<Agreement, Error> {
    Ok(tally(net, rows, budget)?.shares(Basis::Exact))
}

fn tally<O: Observation>(net: &CpNet, rows: &[O], budget: Budget) -> Result<Tally, Error> {
    let run = Run::new(budget);
    let solver = run.solver(net);
    run.tally(rows.len(), |at, in_time| {
        let mut tally = Tally::default();
        rows[at].judge(&solver, in_time, |ours| {
            tally.count(ours, Some(Reply::First), 1.0)
        })?;
        Ok(tally)
    })
}

/// How well learning does on rows that it has not seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The agreement of the learned nets with the rows that were held out.
    pub learned: Agreement,
    /// The same for nets that were learned without edges.
    pub baseline: Agreement,
}

/// Splits the data into random folds, and tests on each what [`learn`] makes of the others.
///
/// All comparisons of the same two outcomes go into one fold, or repeats would give the answer away.
/// The budget of `training` is for each learning, and `budget` for the tests, as in [`agreement_on`].
/// The time of each runs from the start.
pub fn cross_validate<O: Observation>(
    variables: &Variables,
    rows: &[O],
    training: impl Into<Training>,
    folds: usize,
    seed: u64,
    budget: Budget,
) -> Result<Validation, Error> {
    let (mut learned, mut baseline) = (Tally::default(), Tally::default());
    let training = training.into();
    let [learning, testing] = [training.budget, budget].map(|budget| budget.start());
    for (rows, held_out) in split(rows, folds, seed)? {
        let test = |parents| {
            let training = training
                .with_max_parents(parents)
                .with_budget(learning.remaining());
            tally(
                &learn(variables, &rows, training)?.net,
                &held_out,
                testing.remaining(),
            )
        };
        (learned, baseline) = (learned + test(training.max_parents)?, baseline + test(0)?);
    }
    Ok(Validation {
        learned: learned.shares(Basis::Exact),
        baseline: baseline.shares(Basis::Exact),
    })
}

/// For each fold, the other rows and its own.
fn split<O: Observation>(
    rows: &[O],
    folds: usize,
    seed: u64,
) -> Result<impl Iterator<Item = (Vec<O>, Vec<O>)>, Error> {
    let key = |at: usize| rows[at].fold_key(at);
    let sorted = (0..rows.len()).sorted_by_key(|&at| key(at)).collect_vec();
    let mut groups = sorted.chunk_by(|&a, &b| key(a) == key(b)).collect_vec();
    if !(2..=groups.len()).contains(&folds) {
        return Err(Error::Folds {
            folds,
            distinct: groups.len(),
        });
    }
    groups.shuffle(&mut rng(seed, 0));
    let mut fold_of = vec![0; rows.len()];
    for (place, group) in groups.into_iter().enumerate() {
        group.iter().for_each(|&at| fold_of[at] = place % folds);
    }
    Ok((0..folds).map(move |fold| {
        let part = |held_out: bool| {
            let rows = rows
                .iter()
                .zip(&fold_of)
                .filter(|(_, of)| (**of == fold) == held_out);
            rows.map(|(row, _)| row.clone()).collect()
        };
        (part(false), part(true))
    }))
}
