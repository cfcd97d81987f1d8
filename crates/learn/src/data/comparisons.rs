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

use cpnet_core::{Cpt, Order, Table, Value, Var, Variables};
use itertools::{Itertools, izip};

use super::columns::Columns;
use super::designs::Design;
use super::search::{Scorer, Scratch};
use super::shape::Numbers;
use super::tables::Tabulator;
use crate::family::{ln_choose, numbering, pair_count, row_count};
use crate::ranked_pairs::RankedPairs;

/// The weight of a pair's vote on a row when 0, 1, 2, 3 or more other variables differ too.
const TRUST: [f64; 5] = [1.0, 0.5, 0.4, 0.3, 0.25];

/// The margins that a row may need in order to make an exception. The best of them is taken.
const THRESHOLDS: [f64; 4] = [0.0, 1.0, 2.0, 4.0];

/// Pairs that weigh more than this were repeated, and have a rate of errors of their own.
const REPEATED: f64 = 1.5;

/// The correlation of answers about one design.
const CORRELATION: f64 = 0.05;

/// The deviations of a split design's margin that count in part, and the least part that counts.
const CHANCE: (f64, f64) = (0.75, 0.2);

/// A design's margin in standard deviations. Repeats share whatever is peculiar to their two
/// outcomes, so they are worth less than as many different pairs. Where they disagree, the start
/// of the margin is mostly put down to chance.
fn weight(design: &Design) -> f64 {
    let (total, margin) = (design.total(), design.wins[0] - design.wins[1]);
    let deviations = margin / (total * (1.0 + (total - 1.0).max(0.0) * CORRELATION)).sqrt();
    match design.answers[1] {
        0 => deviations,
        _ => (deviations - CHANCE.0).max(deviations * CHANCE.1),
    }
}

/// The pairs that differ in one variable.
pub(super) struct Comparisons<'a> {
    variables: Variables,
    numbers: Option<&'a Numbers>,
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

impl<'a> Comparisons<'a> {
    /// The comparisons about each variable among these designs.
    pub fn of_each(
        variables: &Variables,
        numbers: &'a [Option<Numbers>],
        designs: &[Design],
    ) -> Vec<Self> {
        let sides = Arc::new(Columns::of_sides(variables, designs));
        let mut all = (variables.vars())
            .map(|var| Self {
                variables: variables.clone(),
                numbers: numbers[var.index()].as_ref(),
                var,
                sides: Arc::clone(&sides),
                positions: Vec::new(),
                comparisons: Vec::new(),
                usual: vec![0.0; pair_count(variables.size(var))],
            })
            .collect_vec();
        for (position, design) in (0..)
            .zip(designs)
            .filter(|(_, design)| weight(design) > 0.0)
        {
            let ([first, second], weight) = (design.sides, weight(design));
            let differing = first.differences(second).collect_vec();
            for &var in &differing {
                let (better, worse) = (first[var].index(), second[var].index());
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

    /// For each row under these parents, the pairs that have a side in it.
    fn verdicts(&self, parents: &[Var]) -> Vec<Vec<Verdict>> {
        let mut verdicts = vec![Vec::new(); row_count(&self.variables, parents)];
        let [mut first, mut second] = [Vec::new(), Vec::new()];
        self.sides[0].rows_at(&self.positions, parents, &mut first);
        self.sides[1].rows_at(&self.positions, parents, &mut second);
        for (comparison, &at, a, b) in izip!(&self.comparisons, &self.positions, first, second) {
            let [better, worse] = [0, 1].map(|side| self.sides[side].column(self.var)[at as usize]);
            let weight = TRUST[usize::from(comparison.distance)] * comparison.vote.abs();
            for row in [a, b].into_iter().dedup() {
                verdicts[row as usize].push((
                    better,
                    worse,
                    if a == b { weight } else { weight / 2.0 },
                ));
            }
        }
        verdicts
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

impl Scorer for Comparisons<'_> {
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
}

impl Tabulator for Comparisons<'_> {
    fn misfit(&self, table: &Cpt) -> f64 {
        let verdicts = self.verdicts(table.parents());
        izip!(table.rows(), &verdicts)
            .map(|(order, verdicts)| misfit(order, verdicts))
            .sum()
    }

    fn table(&self, parents: &[Var]) -> Cpt {
        let mut scratch = Scratch::default();
        let voted = self.vote(parents, &mut scratch);
        let (threshold, _) = self.best_threshold(&voted, &scratch);
        let size = self.variables.size(self.var);
        let values = Value::range(size)
            .flat_map(|high| Value::range(high.index()).map(move |low| [low, high]));
        let table = Table::from_fn(numbering(&self.variables, self.var, parents), |row| {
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
            RankedPairs::from_verdicts(size, verdicts.collect()).order()
        });
        let Some(numbers) = self.numbers else {
            return table;
        };
        let (own, all) = (self.verdicts(parents), self.verdicts(&[]));
        Table::from_fn(table.parents().clone(), |row| {
            let verdicts = Some(&own[row.index()]).filter(|own| !own.is_empty());
            simplest(numbers, &table[row], verdicts.unwrap_or(&all[0]))
        })
    }
}

/// A better value and a worse one, with a weight.
type Verdict = (Value, Value, f64);

fn misfit(order: &Order, verdicts: &[Verdict]) -> f64 {
    let wrong = |&(better, worse, weight): &Verdict| {
        weight
            * (1.0 - f64::from(order.prefers(better, worse))
                + f64::from(order.prefers(worse, better)))
            / 2.0
    };
    verdicts.iter().map(wrong).sum()
}

/// Of a free order and the shapes that numbers can have, the one that gives the shortest
/// description of itself and of its errors.
fn simplest(numbers: &Numbers, free: &Order, verdicts: &[Verdict]) -> Order {
    let size = numbers.ascending.len();
    let (mut scores, mut weights) = (vec![0.0; size], vec![0.0; size]);
    for &(better, worse, weight) in verdicts {
        for (value, won) in [(better, weight), (worse, -weight)] {
            scores[value.index()] += won;
            weights[value.index()] += weight;
        }
    }
    izip!(&mut scores, &weights).for_each(|(score, weight)| *score /= weight.max(1e-9));
    let Some([monotone, peaked]) = numbers.fit(&scores, &weights) else {
        return free.clone();
    };
    let total: f64 = verdicts.iter().map(|verdict| verdict.2).sum();
    let cost = |order: &Order| {
        let wrong = misfit(order, verdicts).min(total / 2.0);
        let term = |part: f64| {
            if part > 0.0 {
                -part * (part / total).ln()
            } else {
                0.0
            }
        };
        term(wrong) + term(total - wrong)
    };
    let seen = weights.iter().filter(|&&weight| weight > 0.0).count();
    let orders = (2..=seen)
        .map(|count| (count as f64).ln())
        .sum::<f64>()
        .min(verdicts.len() as f64 * LN_2);
    let options = [
        (monotone.order, LN_2),
        (peaked.order, orders.min(seen as f64 * LN_2)),
        (free.clone(), orders),
    ];
    let costs = options.map(|(order, naming)| (naming + cost(&order), order));
    costs
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(Order::EMPTY, |best| best.1)
}
