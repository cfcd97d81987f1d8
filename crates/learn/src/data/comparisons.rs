//! Scores a table by how well it tells which side of each compared pair is the better one.
//!
//! Where the two sides differ in the variable, each side's row has a say on its two values. If the
//! rows agree, they are taken to be right with some probability, which is fitted for each number of
//! differing variables; if they do not, the pair is a toss-up. For swaps this is the likelihood
//! under random errors. For other pairs it is a soft form of the clause in CREATE-CPT.
//!
//! A table is described as the variable's usual order with a list of exceptions.

use std::f64::consts::LN_2;
use std::sync::Arc;

use cpnet_core::{Cpt, Pair, Table, Value, Var, Variables};
use itertools::{Itertools, izip};

use super::columns::Columns;
use super::search::{Scorer, Scratch};
use crate::family::{ln_choose, numbering, pair_count, row_count};
use crate::ranking::Ranking;

/// The weight of a pair's vote on a row when 0, 1, 2, 3 or more other variables differ too.
const TRUST: [f64; 5] = [1.0, 0.5, 0.4, 0.3, 0.25];

/// The margins that a row may need in order to make an exception. The best of them is taken.
const THRESHOLDS: [f64; 4] = [0.0, 1.0, 2.0, 4.0];

/// Pairs that weigh more than this were repeated, and have a rate of errors of their own.
const REPEATED: f64 = 1.5;

/// The pairs that differ in one variable.
pub(super) struct Comparisons {
    variables: Variables,
    var: Var,
    /// The better and the worse outcomes of all pairs, which all variables share.
    sides: Arc<[Columns; 2]>,
    /// The positions of these pairs among them.
    positions: Vec<u32>,
    comparisons: Vec<Comparison>,
    /// For each pair of values, a number that is positive if the lower value usually wins.
    usual: Vec<f64>,
}

/// What a pair says about the variable.
struct Comparison {
    /// The position of its two values among all pairs of values.
    values: u32,
    /// The position of its [`TRUST`].
    distance: u8,
    /// Its weight, negative when the higher value won.
    vote: f64,
}

impl Comparisons {
    /// The comparisons about each variable among these weighted pairs.
    pub fn of_each(variables: &Variables, pairs: &[(&Pair, f64)]) -> Vec<Self> {
        let sides = Arc::new(Columns::of_sides(variables, pairs));
        let mut all = (variables.vars())
            .map(|var| Self {
                variables: variables.clone(),
                var,
                sides: Arc::clone(&sides),
                positions: Vec::new(),
                comparisons: Vec::new(),
                usual: vec![0.0; pair_count(variables.size(var))],
            })
            .collect_vec();
        for (position, &(pair, weight)) in (0..).zip(pairs) {
            let differing = pair.better.differences(&pair.worse).collect_vec();
            for &var in &differing {
                let (better, worse) = (pair.better[var].index(), pair.worse[var].index());
                let values = pair_count(better.max(worse)) + better.min(worse);
                let distance = differing.len().min(TRUST.len()) - 1;
                let vote = if better < worse { weight } else { -weight };
                let about = &mut all[var.index()];
                // What is usual holds in many contexts, so no single pair may decide it.
                about.usual[values] += TRUST[distance] * vote / (1.0 + weight);
                about.positions.push(position);
                about.comparisons.push(Comparison {
                    values: values as u32,
                    distance: distance as u8,
                    vote,
                });
            }
        }
        all
    }

    /// Sets the keys to each side's cells, and the sums to the votes in each cell for an exception.
    /// Returns the cells that got votes.
    fn vote(&self, parents: &[Var], scratch: &mut Scratch) -> Vec<u32> {
        let entries = self.row_entries();
        scratch.make_room(row_count(&self.variables, parents) * entries);
        for (side, keys) in self.sides.iter().zip(&mut scratch.keys) {
            side.rows_at(&self.positions, parents, keys);
        }
        let mut voted = Vec::new();
        let [better, worse] = &mut scratch.keys;
        for (comparison, a, b) in izip!(&self.comparisons, better, worse) {
            let share = if a == b { 0.5 } else { 0.25 };
            let vote = share * TRUST[usize::from(comparison.distance)] * self.against(comparison);
            for key in [a, b] {
                *key = *key * entries as u32 + comparison.values;
                let sum = &mut scratch.sums[*key as usize];
                if *sum == 0.0 {
                    voted.push(*key);
                }
                *sum += vote;
            }
        }
        // A cell whose votes cancelled out on the way was listed again.
        voted.sort_unstable();
        voted.dedup();
        voted
    }

    /// The pair's weight, positive if it goes against the usual order.
    fn against(&self, comparison: &Comparison) -> f64 {
        -comparison.vote * self.usual[comparison.values as usize].signum()
    }

    /// The best threshold for the votes, and the nats that the exceptions and the pairs then take.
    fn best_threshold(&self, voted: &[u32], scratch: &Scratch) -> (f64, f64) {
        let passing = |&threshold: &f64| {
            let passes = |key: &&u32| scratch.sums[**key as usize] > threshold;
            (threshold, voted.iter().filter(passes).count())
        };
        let cost = |(threshold, exceptions)| {
            let listing = (voted.len() as f64).ln_1p() + ln_choose(voted.len(), exceptions);
            (threshold, listing + self.cost_of_pairs(threshold, scratch))
        };
        let distinct = THRESHOLDS.iter().map(passing).dedup_by(|a, b| a.1 == b.1);
        (distinct.map(cost).min_by(|a, b| a.1.total_cmp(&b.1))).unwrap_or_default()
    }

    /// Up to a nat for calling any pair wrong. Somebody who lists every swap is stating a net and
    /// expects it back, while a perfect fit to a small part of them is likely to be chance.
    fn cost_of_a_flaw(&self) -> f64 {
        let outcomes = self.variables.outcome_count().unwrap_or(u64::MAX) as f64;
        let swaps = outcomes * (self.variables.size(self.var) - 1) as f64 / 2.0;
        (self.comparisons.len() as f64 / swaps).min(1.0).powi(2)
    }

    fn cost_of_pairs(&self, threshold: f64, scratch: &Scratch) -> f64 {
        // In each class, the weight of the pairs that are right, toss-ups, and wrong.
        let mut tallies = [[[0.0; 3]; 2]; TRUST.len()];
        let [better, worse] = &scratch.keys;
        for (comparison, &a, &b) in izip!(&self.comparisons, better, worse) {
            let against = self.against(comparison);
            let wrong =
                |key: u32| usize::from((scratch.sums[key as usize] > threshold) != (against > 0.0));
            let class = &mut tallies[usize::from(comparison.distance)]
                [usize::from(against.abs() > REPEATED)];
            class[wrong(a) + wrong(b)] += against.abs();
        }
        let classes = tallies.as_flattened();
        let toss_ups = classes.iter().map(|class| class[1]).sum::<f64>() * LN_2;
        if classes.iter().all(|class| class[2] == 0.0) {
            return toss_ups;
        }
        let cost = |&[right, _, wrong]: &[f64; 3]| {
            let error = (wrong / (right + wrong)).min(0.5);
            let errors = if wrong > 0.0 {
                -right * (1.0 - error).ln() - wrong * error.ln()
            } else {
                0.0
            };
            errors + (right + wrong).ln_1p() / 2.0
        };
        let used = classes.iter().filter(|class| class[0] + class[2] > 0.0);
        toss_ups + self.cost_of_a_flaw() + used.map(cost).sum::<f64>()
    }
}

impl Scorer for Comparisons {
    fn examples(&self) -> usize {
        4 * self.comparisons.len()
    }

    fn row_entries(&self) -> usize {
        self.usual.len()
    }

    fn score(&self, parents: &[Var], scratch: &mut Scratch) -> f64 {
        let voted = self.vote(parents, scratch);
        let (_, cost) = self.best_threshold(&voted, scratch);
        voted
            .iter()
            .for_each(|&key| scratch.sums[key as usize] = 0.0);
        // A row without data is a guess, and costs a bit.
        let seen = voted
            .iter()
            .map(|&key| key as usize / self.row_entries())
            .dedup();
        -cost - LN_2 * (row_count(&self.variables, parents) - seen.count()) as f64
    }

    fn table(&self, parents: &[Var]) -> Cpt {
        let mut scratch = Scratch::default();
        let voted = self.vote(parents, &mut scratch);
        let (threshold, _) = self.best_threshold(&voted, &scratch);
        let size = self.variables.size(self.var);
        let values = Value::range(size)
            .flat_map(|high| Value::range(high.index()).map(move |low| [low, high]));
        Table::from_fn(numbering(&self.variables, self.var, parents), |row| {
            let sums = &scratch.sums[row.index() * self.row_entries()..];
            let verdicts = izip!(values.clone(), &self.usual, sums).filter_map(
                |([low, high], &usual, &sum)| {
                    // The row's own votes come first. The usual order only fills what they leave open.
                    let for_usual = if usual == 0.0 {
                        0.0
                    } else {
                        threshold.max(usual.abs() * 1e-9)
                    };
                    let for_low = usual.signum()
                        * if sum > threshold {
                            -sum
                        } else {
                            for_usual.max(-sum)
                        };
                    let (better, worse) = if for_low > 0.0 {
                        (low, high)
                    } else {
                        (high, low)
                    };
                    (for_low != 0.0).then_some((for_low.abs(), better, worse))
                },
            );
            Ranking::from_verdicts(size, verdicts.collect()).order()
        })
    }
}
