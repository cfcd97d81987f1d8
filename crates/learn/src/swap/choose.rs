//! The best swap to ask about one variable.

use std::array::from_fn;

use cpnet_core::{Outcome, Value, Var};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::answers::{AnswerModel, doubt};
use super::estimate::{Cell, Estimate};
use super::history::Swap;

/// The climbs for one question, the passes over the context in each, and the least factor by which
/// a step must raise the doubt.
const STARTS: usize = 4;
const PASSES: usize = 2;
const GAIN: f64 = 1.001;

/// How much more a fresh context shuns an earlier one that it is already much like.
const REPULSION: f64 = 9.0;

/// A check is dropped after this many answers that do not settle it.
const CHECK_PATIENCE: u32 = 12;

/// The swap whose answer the weighted sets of parents predict worst, with the probability that
/// they predict it wrongly. It climbs from fresh contexts for the estimate's weakest cells.
pub(super) fn most_doubtful(
    estimate: &Estimate,
    members: &[(&[Var], f64)],
    model: &mut AnswerModel,
    rng: &mut ChaCha8Rng,
) -> Option<(Swap, f64)> {
    let mut cells = estimate.open_cells();
    cells.shuffle(rng);
    let distance =
        |cell: &Cell| estimate.rankings[cell.row].distance(cell.values[0], cell.values[1]);
    let weakest = cells.iter().k_smallest_by(STARTS, |a, b| {
        b.doubt()
            .total_cmp(&a.doubt())
            .then_with(|| distance(a).cmp(&distance(b)))
    });
    let mut concerned = vec![Vec::new(); estimate.history.variables.len()];
    for (at, (parents, _)) in members.iter().enumerate() {
        parents
            .iter()
            .for_each(|parent| concerned[parent.index()].push(at));
    }
    let mut committee = Committee {
        estimate,
        members,
        concerned,
        model,
    };
    (weakest.cycle().take(STARTS))
        .map(|cell| committee.climb(fresh_swap(estimate, cell, |_| true, rng), rng))
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// The sets of parents that predict an answer together.
struct Committee<'a> {
    estimate: &'a Estimate<'a>,
    members: &'a [(&'a [Var], f64)],
    /// For each variable, the members that have it as a parent.
    concerned: Vec<Vec<usize>>,
    model: &'a mut AnswerModel,
}

impl Committee<'_> {
    /// Changes one value of the context at a time while that raises the doubt.
    fn climb(&mut self, mut swap: Swap, rng: &mut ChaCha8Rng) -> (Swap, f64) {
        let history = self.estimate.history;
        let about = history.about(swap.values);
        let mut vote = |at: usize, context: &Outcome| {
            let (parents, weight) = self.members[at];
            let counts = history.count(about, parents, context);
            self.model.read(counts).truth.map(|chance| weight * chance)
        };
        let mut votes: Vec<_> = (0..self.members.len())
            .map(|at| vote(at, &swap.context))
            .collect();
        let mut total: [f64; 3] = from_fn(|truth| votes.iter().map(|vote| vote[truth]).sum());
        let mut others: Vec<Var> = history.others().collect();
        let mut changed = Vec::new();
        for _ in 0..PASSES {
            others.shuffle(rng);
            for &other in &others {
                let concerned = &self.concerned[other.index()];
                let start = swap.context[other];
                for value in Value::range(history.variables.size(other)).filter(|&v| v != start) {
                    let held = std::mem::replace(&mut swap.context[other], value);
                    changed.clear();
                    changed.extend(concerned.iter().map(|&at| (at, vote(at, &swap.context))));
                    let trial = changed.iter().fold(total, |total, (at, vote)| {
                        from_fn(|truth| total[truth] + vote[truth] - votes[*at][truth])
                    });
                    let [low, high] = swap.values;
                    if doubt(trial) > GAIN * doubt(total)
                        && !self.estimate.rankings.at(&swap.context).implies(low, high)
                    {
                        total = trial;
                        changed.iter().for_each(|&(at, vote)| votes[at] = vote);
                    } else {
                        swap.context[other] = held;
                    }
                }
            }
        }
        (swap, doubt(total))
    }
}

/// A swap that tests a cell under values of other variables that have not yet borne it out.
///
/// The prior expects a parent to change about half of a table. People also make single exceptions,
/// and once no check is left, no one further parent can be making one.
pub(super) fn check(estimate: &Estimate, rng: &mut ChaCha8Rng) -> Option<Swap> {
    let history = estimate.history;
    estimate.open_cells().iter().find_map(|cell| {
        let mut support = vec![(0, 0); history.width()];
        let verdict = cell.posterior.verdict();
        for (swap, answer) in &cell.answers {
            for (var, value) in &swap.context {
                let (agreeing, all) = &mut support[history.column(var, value)];
                *agreeing += u32::from(*answer == verdict);
                *all += 1;
            }
        }
        let unchecked = |column: usize| {
            let (agreeing, all) = support[column];
            2 * agreeing <= all && all < CHECK_PATIENCE
        };
        let parents = estimate.rankings.parents();
        (history.others().filter(|other| !parents.contains(other)))
            .flat_map(|other| history.columns(other))
            .any(unchecked)
            .then(|| fresh_swap(estimate, cell, unchecked, rng))
    })
}

/// A swap in the cell, with `wanted` columns where there are any, in a context as unlike the
/// cell's earlier ones as can be, so that few combinations of values stay unseen.
fn fresh_swap(
    estimate: &Estimate,
    cell: &Cell,
    wanted: impl Fn(usize) -> bool,
    rng: &mut ChaCha8Rng,
) -> Swap {
    let history = estimate.history;
    let mut context = Outcome::first(history.variables.len());
    let mut others: Vec<Var> = history.others().collect();
    others.shuffle(rng);
    // Each value shared with an earlier context makes the next one shared with it cost more.
    let growth = 1.0 + REPULSION / others.len().max(1) as f64;
    let mut likeness = vec![1.0; cell.answers.len()];
    for other in others {
        let mut costs: Vec<f64> = (history.columns(other))
            .map(|column| if wanted(column) { 0.0 } else { 1e9 } + 1e-3 * rng.random::<f64>())
            .collect();
        for ((swap, _), likeness) in cell.answers.iter().zip(&likeness) {
            costs[swap.context[other].index()] += likeness;
        }
        let cheapest = costs.into_iter().position_min_by(f64::total_cmp);
        context[other] = Value::new(cheapest.unwrap_or(0));
        for ((swap, _), likeness) in cell.answers.iter().zip(&mut likeness) {
            if swap.context[other] == context[other] {
                *likeness *= growth;
            }
        }
    }
    for (parent, value) in estimate.rankings.parents().context(cell.row) {
        context[parent] = value;
    }
    Swap {
        context,
        values: cell.values,
    }
}
