use cpnet_core::{Budget, CpNet, Outcome, Pair, Variables, rng};
use cpnet_dominance::Solver;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Agreement, Basis, Tally, compare_outcomes};
use crate::{Answer, Data, Error, learn};

/// How far a net agrees with data, each query of dominance within the budget.
///
/// A pair agrees when the net says that its better side dominates the worse; pairs of equal
/// outcomes are left out. A choice makes one case for each variable, which agrees when the chosen
/// value is the one top value of its row, and is undecided when it is one of several.
pub fn agreement_on(net: &CpNet, data: Data, budget: Budget) -> Result<Agreement, Error> {
    Ok(tally(net, data, budget)?.shares(Basis::Exact))
}

fn tally(net: &CpNet, data: Data, budget: Budget) -> Result<Tally, Error> {
    let solver = Solver::new(net).with_budget(budget);
    let of_pair = |pair: &Pair| {
        let mut tally = Tally::default();
        let ours = compare_outcomes(&solver, &pair.better, &pair.worse)?;
        tally.count(
            ours,
            Some(Answer::First),
            f64::from(pair.better != pair.worse),
        );
        Ok(tally)
    };
    let of_choice = |choice: &Outcome| {
        net.variables().check(choice)?;
        let mut tally = Tally::default();
        for (var, value) in choice {
            let tops = net.table(var).at(choice).choices(net.variables().size(var));
            let ours = match (tops.contains(value), tops.len()) {
                (true, 1) => Answer::First,
                (true, _) => Answer::CannotSay,
                (false, _) => Answer::Second,
            };
            tally.count(Some(ours), Some(Answer::First), 1.0);
        }
        Ok(tally)
    };
    let sum = |a, b| Ok(a + b);
    match data {
        Data::Pairs(pairs) => pairs
            .par_iter()
            .map(of_pair)
            .try_reduce(Tally::default, sum),
        Data::Choices(choices) => choices
            .par_iter()
            .map(of_choice)
            .try_reduce(Tally::default, sum),
    }
}

/// How well learning does on rows that it has not seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Validation {
    /// The agreement of the learned nets with the rows that were held out.
    pub learned: Agreement,
    /// The same for nets that were learned without edges.
    pub baseline: Agreement,
}

/// Splits the data into random folds, and tests on each what [`learn`] makes of the others.
///
/// All comparisons of the same two outcomes go into one fold, or repeats would give the answer away.
pub fn cross_validate(
    variables: &Variables,
    data: Data,
    max_parents: usize,
    folds: usize,
    seed: u64,
    budget: Budget,
) -> Result<Validation, Error> {
    let run = |training: Data, held_out: Data| -> Result<[Tally; 2], Error> {
        let test = |parents| tally(&learn(variables, training, parents)?.net, held_out, budget);
        Ok([test(max_parents)?, test(0)?])
    };
    let tallies: Vec<[Tally; 2]> = match data {
        Data::Pairs(pairs) => {
            let unordered = |at: usize| {
                let Pair { better, worse } = &pairs[at];
                (better.min(worse), better.max(worse))
            };
            let splits = split(pairs, unordered, folds, seed)?;
            splits
                .map(|(rest, fold)| run(Data::Pairs(&rest), Data::Pairs(&fold)))
                .try_collect()?
        }
        Data::Choices(choices) => {
            let splits = split(choices, |at| at, folds, seed)?;
            splits
                .map(|(rest, fold)| run(Data::Choices(&rest), Data::Choices(&fold)))
                .try_collect()?
        }
    };
    let total = |at: usize| {
        (tallies.iter())
            .fold(Tally::default(), |sum, fold| sum + fold[at])
            .shares(Basis::Exact)
    };
    Ok(Validation {
        learned: total(0),
        baseline: total(1),
    })
}

/// For each fold, the other rows and its own. Rows with the same key stay together.
fn split<E: Clone, K: Ord>(
    rows: &[E],
    key: impl Fn(usize) -> K,
    folds: usize,
    seed: u64,
) -> Result<impl Iterator<Item = (Vec<E>, Vec<E>)>, Error> {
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
