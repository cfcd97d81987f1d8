use cpnet_core::{Budget, CpNet, Variables, rng};
use itertools::{Itertools, izip};
use rand::seq::SliceRandom;

use super::run::Run;
use super::{Agreement, Basis, Tally};
use crate::compare::Judge;
use crate::data::Counted;
use crate::observation::{Kind, counted};
use crate::question::Preference;
use crate::train::train;
use crate::{Error, Observation, Training};

/// How far a net agrees with data. The time of the budget is for all dominance queries together,
/// and its steps and memory are for each. What they leave open is `unknown`.
///
/// A pair agrees when the net says that its better side dominates the worse; pairs of equal
/// outcomes are left out. A choice set makes a pair of each chosen and each rejected alternative. A
/// choice makes one case for each variable, which agrees when the chosen value is the one top value
/// of its row, and is undecided when it is one of several.
pub fn agreement_on<O: Observation>(
    net: &CpNet,
    rows: &[O],
    budget: Budget,
) -> Result<Agreement, Error> {
    let (rows, run) = (counted(net.variables(), rows)?, Run::new(budget));
    Ok(tally(&run, &Judge::new(run.solver(net)), &rows)?.shares(Basis::Exact))
}

fn tally<K: Kind>(run: &Run, judge: &Judge, rows: &Counted<K>) -> Result<Tally, Error> {
    run.tally(rows.len(), |at, in_time| {
        let ((row, count), mut tally) = (rows[at], Tally::default());
        row.judge(judge, in_time, |ours| {
            tally.count(ours, Some(Preference::First), count as f64)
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

/// Splits the data into random folds, and tests on each what [`learn`](crate::learn) makes of the
/// others.
///
/// All comparisons of the same outcomes go into one fold, or repeats would give the answer away.
/// The budget of `training` is for all the learning, and `budget` for all the tests, as in
/// [`agreement_on`].
pub fn cross_validate<O: Observation>(
    variables: &Variables,
    rows: &[O],
    training: impl Into<Training>,
    folds: usize,
    seed: u64,
    budget: Budget,
) -> Result<Validation, Error> {
    cross_validate_agents(variables, &[rows], training, folds, seed, budget)
}

/// As [`cross_validate`], for [`learn_agents`](crate::learn_agents). Each agent's rows are split
/// into the folds, and each is tested on that agent's net.
pub fn cross_validate_agents<O: Observation>(
    variables: &Variables,
    agents: &[impl AsRef<[O]>],
    training: impl Into<Training>,
    folds: usize,
    seed: u64,
    budget: Budget,
) -> Result<Validation, Error> {
    let agents: Vec<_> = agents
        .iter()
        .map(|rows| counted(variables, rows.as_ref()))
        .try_collect()?;
    let (training, turns) = (training.into(), deal(&agents, folds, seed)?);
    let learning = crate::work::Work::new(training.budget);
    let (mut testing, mut tallies) = (budget, [Tally::default(); 2]);
    for fold in 0..folds {
        let parts = izip!(&agents, &turns).map(|(rows, turns)| part(rows, turns, fold, folds));
        let (kept, held_out): (Vec<_>, Vec<_>) = parts.unzip();
        for (total, parents) in izip!(&mut tallies, [training.max_parents, 0]) {
            let learned = train(
                variables,
                &kept,
                &training.with_max_parents(parents),
                &learning,
            )?;
            let (run, meter) = (Run::new(testing), testing.start());
            for (learned, rows) in izip!(&learned, &held_out) {
                *total =
                    *total + tally(&run, &Judge::of_consistent(run.solver(&learned.net)), rows)?;
            }
            testing = meter.remaining();
        }
    }
    let [learned, baseline] = tallies.map(|tally| tally.shares(Basis::Exact));
    Ok(Validation { learned, baseline })
}

/// Deals the rows out in a random order, and gives each row's turn. A turn goes to the fold that
/// it leaves as a remainder. A row that may be parted takes a turn for each of its count.
fn deal<K: Kind>(agents: &[Counted<K>], folds: usize, seed: u64) -> Result<Vec<Vec<usize>>, Error> {
    let (mut rng, mut next) = (rng(seed, 0), 0);
    let of_agent = |rows: &Counted<K>| {
        let keys = rows.iter().map(|row| row.0.fold_key()).collect_vec();
        let sorted = (0..rows.len()).sorted_by_key(|&at| &keys[at]).collect_vec();
        let mut groups = sorted
            .chunk_by(|&a, &b| keys[a].is_some() && keys[a] == keys[b])
            .collect_vec();
        groups.shuffle(&mut rng);
        let mut turns = vec![0; rows.len()];
        for group in groups {
            group.iter().for_each(|&at| turns[at] = next);
            next += if keys[group[0]].is_some() {
                1
            } else {
                rows[group[0]].1
            };
        }
        turns
    };
    let turns = agents.iter().map(of_agent).collect();
    if !(2..=next).contains(&folds) {
        return Err(Error::Folds {
            folds,
            distinct: next,
        });
    }
    Ok(turns)
}

/// The rows of the other folds, and those of this one.
fn part<'a, K: Kind>(
    rows: &Counted<'a, K>,
    turns: &[usize],
    fold: usize,
    folds: usize,
) -> (Counted<'a, K>, Counted<'a, K>) {
    let (mut kept, mut held_out) = (Vec::new(), Vec::new());
    for (&(row, count), &turn) in izip!(rows, turns) {
        let wait = (fold + folds - turn % folds) % folds;
        let held = match row.fold_key() {
            Some(_) => count * usize::from(wait == 0),
            None => count.saturating_sub(wait).div_ceil(folds),
        };
        kept.extend((held < count).then_some((row, count - held)));
        held_out.extend((held > 0).then_some((row, held)));
    }
    (kept, held_out)
}
