//! A PCP-net whose chance of an outcome being optimal is how often that outcome is chosen.
//!
//! Those chances form a Bayesian network, so its structure is found with the Bayesian Dirichlet
//! score (Heckerman, Geiger and Chickering, 1995). Each row's prior is the variable's overall
//! frequencies, so a row without data follows those, and no outcome is impossible.

use cpnet_core::{Fraction, Order, Outcome, Table, Value, Var, Variables};
use itertools::{Itertools, izip};
use pcpnet::{Distribution, PcpNet, PcpTable};

use super::choices::Choices;
use super::counted::Counted;
use super::search::{Scorer, Scratch, best_parents};
use crate::family::{numbering, row_count};
use crate::work::Work;

/// The nats that each probability of a table must earn, which keeps files small and searches quick.
const CELL: f64 = 0.1;

/// Probabilities are whole numbers of these parts, so that they are short decimals.
const PARTS: u64 = 1_000_000;

pub(crate) fn net(
    variables: &Variables,
    rows: &Counted<Outcome>,
    max_parents: usize,
    work: &Work,
) -> PcpNet {
    let scorers = [Choices::of_each(variables, rows)
        .into_iter()
        .map(Frequencies::new)
        .collect_vec()];
    let parents = best_parents(variables, &scorers, max_parents, work, |_, _, _| None);
    let tables = izip!(&scorers[0], parents).map(|(scorer, parents)| scorer.table(&parents[0]));
    PcpNet::new(variables.clone(), tables.collect()).expect("there is a table for each variable")
}

struct Frequencies {
    choices: Choices,
    /// Each value's part of the one choice that each row has before any are counted.
    prior: Vec<f64>,
}

impl Frequencies {
    fn new(choices: Choices) -> Self {
        let counts = choices
            .count(&[], &mut Scratch::default())
            .iter()
            .map(|count| count + 0.5)
            .collect_vec();
        let total: f64 = counts.iter().sum();
        Self {
            prior: counts.iter().map(|count| count / total).collect(),
            choices,
        }
    }

    /// Each value tops one order, in which the others follow by their frequency.
    fn table(&self, parents: &[Var]) -> PcpTable {
        let (size, mut scratch) = (self.prior.len(), Scratch::default());
        let row = |counts: &[f64]| {
            let weights = izip!(counts, &self.prior)
                .map(|(count, prior)| count + prior)
                .collect_vec();
            let ranking = Value::range(size)
                .sorted_by(|a, b| weights[b.index()].total_cmp(&weights[a.index()]))
                .collect_vec();
            let scale = (PARTS - size as u64) as f64 / weights.iter().sum::<f64>();
            let mut parts = ranking
                .iter()
                .map(|value| 1 + (scale * weights[value.index()]) as u64)
                .collect_vec();
            parts[0] = PARTS - parts[1..].iter().sum::<u64>();
            let order = |at: usize| {
                let mut ranking = ranking.clone();
                ranking[..=at].rotate_right(1);
                (
                    Order::chain(&ranking).expect("no value repeats"),
                    Fraction::new(parts[at], PARTS),
                )
            };
            Distribution::new(size, (0..size).map(order)).expect("the parts make a whole")
        };
        let rows = self
            .choices
            .count(parents, &mut scratch)
            .chunks(size)
            .map(row)
            .collect();
        let parents = numbering(&self.choices.variables, self.choices.var, parents);
        PcpTable::dense(Table::new(parents, rows).expect("each row was counted"))
    }
}

impl Scorer for Frequencies {
    fn examples(&self) -> usize {
        self.choices.examples()
    }

    /// A row lists an order for each value.
    fn row_entries(&self) -> usize {
        self.prior.len() * self.prior.len().div_ceil(2)
    }

    fn score(&self, parents: &[Var], scratch: &mut Scratch) -> f64 {
        let rising = |from: f64, by: f64| libm::lgamma(from + by) - libm::lgamma(from);
        let (size, strength) = (self.prior.len(), self.prior.iter().sum());
        let mut score = -CELL * (row_count(&self.choices.variables, parents) * size) as f64;
        for row in self.choices.count(parents, scratch).chunks_mut(size) {
            let mut total = 0.0;
            for (count, &prior) in izip!(row, &self.prior).filter(|cell| *cell.0 > 0.0) {
                total += *count;
                score += rising(prior, std::mem::take(count));
            }
            if total > 0.0 {
                score -= rising(strength, total);
            }
        }
        score
    }

    fn association(&self, other: Var, scratch: &mut Scratch) -> Option<f64> {
        self.choices.association(other, scratch)
    }
}
