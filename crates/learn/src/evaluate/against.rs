use cpnet_core::{
    Budget, CpNet, Flip, Order, Outcome, Parents, Table, Value, Var, Variables, random_outcome, rng,
};
use cpnet_dominance::Relation;
use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::run::Run;
use super::{Agreement, Basis, Tally};
use crate::Error;
use crate::compare::{Judge, compare_values, preference};
use crate::family::{assemble, pair_count};
use crate::question::Preference;
use crate::ranked_pairs::RankedPairs;

/// Nets with at most this many outcomes are compared on every pair.
const EXACT_OUTCOMES: u64 = 1 << 13;

/// Tables are compared on every swap when their joint rows hold at most this many.
const EXACT_SWAPS: usize = 1 << 22;

/// The fewest ordered pairs in a uniform sample from which their agreement is estimated.
const FEWEST_ORDERED: f64 = 100.0;

/// The pairs of outcomes on which two nets are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// Those that the target orders: the measure of Guerin, Allen and Goldsmith (2013). It does not
    /// count against a net that it orders further pairs.
    Ordered,
    /// Every pair. Nets agree on a pair that neither orders.
    AllPairs,
    /// Those that differ in one variable, as the tables order them. Full agreement here means that
    /// the nets state the same preferences.
    Swaps,
}

/// How nets are compared that are too large to compare on every pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of pairs to draw.
    pub samples: usize,
    /// Their seed.
    pub seed: u64,
    /// Its time is for all dominance queries together, and its steps and memory are for each.
    pub budget: Budget,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            samples: 10_000,
            seed: cpnet_core::DEFAULT_SEED,
            budget: Budget::default(),
        }
    }
}

impl Evaluation {
    /// Sets the number of [`samples`](Self::samples).
    #[must_use]
    pub fn with_samples(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// Sets the [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the [`budget`](Self::budget).
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }
}

/// How far `net` agrees with `target`, which has the same variables (see [`restate`](super::restate)).
pub fn agreement(
    net: &CpNet,
    target: &CpNet,
    measure: Measure,
    evaluation: &Evaluation,
) -> Result<Agreement, Error> {
    let variables = target.variables();
    if net.variables() != variables {
        return Err(cpnet_core::Error::Mismatch("the net".to_owned()).into());
    }
    if measure == Measure::Swaps {
        return Ok(on_swaps(net, target, evaluation));
    }
    if variables
        .outcome_count()
        .is_some_and(|count| count <= EXACT_OUTCOMES)
    {
        return Ok(on_every_pair(net, target, measure).shares(Basis::Exact));
    }
    let run = Run::new(evaluation.budget);
    let sample = |draw: &(dyn Fn(&mut ChaCha8Rng) -> [Outcome; 2] + Sync)| {
        on_sample(net, target, measure, evaluation, &run, draw)
    };
    let uniform = sample(&|rng| [(); 2].map(|()| random_outcome(variables, rng)))?;
    if measure == Measure::AllPairs || uniform.total() - uniform.0[3] >= FEWEST_ORDERED {
        return Ok(uniform.shares(Basis::Sampled(uniform.total() as usize)));
    }
    let walks = sample(&|rng| walk(target, rng))?;
    Ok(walks.shares(Basis::Walks(walks.total() as usize)))
}

/// The net without edges that orders each two values as most rows of `target` do.
pub fn no_edges(target: &CpNet) -> CpNet {
    let variables = target.variables();
    let table = |var| {
        let rows = target.table(var).rows();
        let wins = |a, b| {
            rows.iter()
                .filter(|order: &&Order| order.prefers(a, b))
                .count() as f64
        };
        let verdicts = Value::range(variables.size(var))
            .tuple_combinations()
            .map(|(a, b)| (wins(a, b), wins(b, a), a, b));
        let verdicts =
            verdicts
                .filter(|(won, lost, ..)| won + lost > 0.0)
                .map(|(won, lost, a, b)| {
                    if won >= lost {
                        (won - lost, a, b)
                    } else {
                        (lost - won, b, a)
                    }
                });
        Table::unconditional(
            RankedPairs::from_verdicts(variables.size(var), verdicts.collect()).order(),
        )
    };
    assemble(variables, variables.vars().map(table))
}

fn on_every_pair(net: &CpNet, target: &CpNet, measure: Measure) -> Tally {
    let [ours, theirs] = [net, target].map(|net| Relation::new(net).expect("the nets are small"));
    let verdict = |relation: &Relation, first: usize, second: usize| {
        let above = relation.above();
        preference(above[second].contains(first), above[first].contains(second))
    };
    let mut tally = Tally::default();
    let count = theirs.above().len();
    for worse in 0..count {
        for better in theirs.above()[worse].ones() {
            if verdict(&theirs, better, worse) == Preference::First {
                tally.count(
                    Some(verdict(&ours, better, worse)),
                    Some(Preference::First),
                    1.0,
                );
            }
        }
        for better in ours.above()[worse]
            .ones()
            .filter(|_| measure == Measure::AllPairs)
        {
            let verdicts = [&ours, &theirs].map(|relation| verdict(relation, better, worse));
            if verdicts == [Preference::First, Preference::Neither] {
                tally.count(Some(Preference::First), Some(Preference::Neither), 1.0);
            }
        }
    }
    if measure == Measure::AllPairs {
        let neither = Some(Preference::Neither);
        tally.count(neither, neither, pair_count(count) as f64 - tally.total());
    }
    tally
}

fn on_sample(
    net: &CpNet,
    target: &CpNet,
    measure: Measure,
    evaluation: &Evaluation,
    run: &Run,
    draw: &(dyn Fn(&mut ChaCha8Rng) -> [Outcome; 2] + Sync),
) -> Result<Tally, Error> {
    let [ours, theirs] = [net, target].map(|net| Judge::new(run.solver(net)));
    run.tally(evaluation.samples, |trial, in_time| {
        if !in_time {
            return Ok(Tally::UNKNOWN);
        }
        let [first, second] = draw(&mut rng(evaluation.seed, trial as u64));
        let truth = theirs.compare(&first, &second)?;
        let mut tally = Tally::default();
        if first != second && (measure == Measure::AllPairs || truth != Some(Preference::Neither)) {
            tally.count(ours.compare(&first, &second)?, truth, 1.0);
        }
        Ok(tally)
    })
}

/// The ends of a walk that tries random flips and takes those that improve.
fn walk(net: &CpNet, rng: &mut ChaCha8Rng) -> [Outcome; 2] {
    let variables = net.variables();
    let start = random_outcome(variables, rng);
    let mut end = start.clone();
    for _ in 0..rng.random_range(1..=4 * variables.len()) {
        let var = Var::new(rng.random_range(0..variables.len()));
        let to = Value::new(rng.random_range(0..variables.size(var)));
        if net.improves(&end, Flip { var, to }) {
            end[var] = to;
        }
    }
    [end, start]
}

fn on_swaps(net: &CpNet, target: &CpNet, evaluation: &Evaluation) -> Agreement {
    let variables = target.variables();
    let (mut tally, mut basis) = (Tally::default(), Basis::Exact);
    let mut context = Outcome::first(variables.len());
    for var in variables.vars() {
        let tables = [net.table(var), target.table(var)];
        let parents = tables
            .iter()
            .flat_map(|table| table.parents().iter().copied());
        let size = variables.size(var);
        let count = |context: &Outcome, rows: usize, tally: &mut Tally| {
            for (a, b) in Value::range(size).tuple_combinations() {
                let [ours, theirs] = tables.map(|table| compare_values(table.at(context), a, b));
                tally.count(Some(ours), Some(theirs), 1.0 / (rows * size) as f64);
            }
        };
        match listable(variables, var, parents.clone()) {
            Some(joint) => {
                for row in joint.rows() {
                    joint
                        .context(row)
                        .for_each(|(parent, value)| context[parent] = value);
                    count(&context, joint.row_count(), &mut tally);
                }
            }
            None => {
                basis = Basis::Sampled(evaluation.samples);
                let mut rng = rng(evaluation.seed, var.index() as u64);
                for _ in 0..evaluation.samples {
                    for parent in parents.clone() {
                        context[parent] = Value::new(rng.random_range(0..variables.size(parent)));
                    }
                    count(&context, evaluation.samples, &mut tally);
                }
            }
        }
    }
    tally.shares(basis)
}

fn listable(
    variables: &Variables,
    var: Var,
    parents: impl Iterator<Item = Var>,
) -> Option<Parents> {
    let joint = Parents::new(variables, var, parents).ok()?;
    (joint.row_count() * pair_count(variables.size(var)) <= EXACT_SWAPS).then_some(joint)
}
