//! The usual ways to predict a choice, to run beside ours.

use cpnet_core::{Outcome, Var, Variables, numbers};
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use crate::surveys::logistic;

pub type Pairs<'a> = [(&'a Outcome, &'a Outcome)];

/// The share of the pairs whose lead is positive, with a coin where it is zero, times their number.
fn right(pairs: &Pairs, lead: impl Fn(&Outcome, &Outcome) -> f64) -> f64 {
    let score = |lead: f64| {
        if lead == 0.0 {
            0.5
        } else {
            f64::from(lead > 0.0)
        }
    };
    pairs.iter().map(|(a, b)| score(lead(a, b))).sum()
}

/// Logistic regression with a unit ridge. Numbers enter as they are, or scaled if they are many.
pub fn logistic_regression(variables: &Variables, training: &Pairs, test: &Pairs) -> f64 {
    let mut columns: Vec<(Var, Vec<f64>)> = Vec::new();
    for var in variables.vars() {
        let size = variables.size(var);
        match numbers(&variables[var].values) {
            Ok(numbers) => {
                let numbers = numbers.iter().map(|number| number.to_f64()).collect_vec();
                let scale = if size > 10 {
                    numbers
                        .iter()
                        .fold(0.0, |most, number| number.abs().max(most))
                        / 4.0
                } else {
                    1.0
                };
                columns.push((var, numbers.iter().map(|number| number / scale).collect()));
            }
            Err(_) => columns.extend(
                (0..size).map(|at| (var, (0..size).map(|other| f64::from(other == at)).collect())),
            ),
        }
    }
    let gaps = |a: &Outcome, b: &Outcome| {
        DVector::from_iterator(
            columns.len(),
            columns
                .iter()
                .map(|(var, levels)| levels[a[*var].index()] - levels[b[*var].index()]),
        )
    };
    let mut weights = DVector::zeros(columns.len());
    for _ in 0..10 {
        let (mut slope, mut curvature) =
            (-&weights, DMatrix::identity(columns.len(), columns.len()));
        for gaps in training.iter().map(|(a, b)| gaps(a, b)) {
            let chance = logistic(weights.dot(&gaps));
            slope += &gaps * (1.0 - chance);
            curvature.ger(chance * (1.0 - chance), &gaps, &gaps, 1.0);
        }
        weights += curvature
            .cholesky()
            .expect("there is a ridge")
            .solve(&slope);
    }
    right(test, |a, b| weights.dot(&gaps(a, b)))
}

/// The greedy lexicographic rule of Schmitt and Martignon (2006). Each time it takes the variable
/// that is most often right on the pairs still undecided. Values go by how often they win there, or
/// by their numbers, whichever is right more often; many numbers go only by number.
pub fn lexicographic(variables: &Variables, training: &Pairs, test: &Pairs) -> f64 {
    let (mut open, mut rule) = (training.to_vec(), Vec::<(Var, Vec<f64>)>::new());
    loop {
        let cues = |var: Var| {
            let differing = open
                .iter()
                .copied()
                .filter(|(a, b)| a[var] != b[var])
                .collect_vec();
            let mut tallies = vec![[0.5, 1.0]; variables.size(var)];
            for (a, b) in &differing {
                tallies[a[var].index()][0] += 1.0;
                [a, b]
                    .iter()
                    .for_each(|side| tallies[side[var].index()][1] += 1.0);
            }
            let numbers = numbers(&variables[var].values).ok();
            let by_wins = (numbers.is_none() || tallies.len() <= 10)
                .then(|| tallies.iter().map(|[won, all]| won / all).collect_vec());
            let by_number = numbers.iter().flat_map(|all| {
                [1.0, -1.0].map(|sign| {
                    all.iter()
                        .map(|number| sign * number.to_f64())
                        .collect_vec()
                })
            });
            let validity = |levels: Vec<f64>| {
                let right = right(&differing, |a, b| {
                    levels[a[var].index()] - levels[b[var].index()]
                });
                ((right + 0.5) / (differing.len() + 1) as f64, var, levels)
            };
            by_wins
                .into_iter()
                .chain(by_number)
                .filter(|_| !differing.is_empty())
                .map(validity)
                .collect_vec()
        };
        let Some((_, var, levels)) = variables
            .vars()
            .flat_map(cues)
            .max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        open.retain(|(a, b)| a[var] == b[var]);
        rule.push((var, levels));
    }
    right(test, |a, b| {
        let leads = rule
            .iter()
            .map(|(var, levels)| levels[a[*var].index()] - levels[b[*var].index()]);
        leads.into_iter().find(|&lead| lead != 0.0).unwrap_or(0.0)
    })
}
