//! Scores a table by the description length of chosen outcomes, after Gimenez and Mengin (2024).
//!
//! Each row ranks the values by how often they were chosen there. A choice is then described by
//! its rank in its row, in a code that is fitted to the ranks over all rows. A parent therefore
//! pays for itself only by changing the order, not by changing mere frequencies.

use std::sync::Arc;

use cpnet_core::{CpNet, Cpt, Order, Outcome, Table, Value, Var, Variables};
use itertools::{Itertools, izip};
use smallvec::SmallVec;

use super::columns::{Columns, Masks};
use super::counted::{Counted, distinct};
use super::search::{Scorer, Scratch};
use super::tables::{Tabulator, best_nets};
use crate::family::{ParentSet, numbering, row_count};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::work::Work;

/// A net for each agent.
pub(crate) fn nets(
    variables: &Variables,
    agents: &[Counted<Outcome>],
    max_parents: usize,
    work: &Work,
) -> Vec<CpNet> {
    let scorers = agents.iter().map(|rows| Choices::of_each(variables, rows));
    let pooled = (agents.len() > 1).then(|| distinct(agents.iter().flatten().copied()));
    let group = pooled.map(|rows| Choices::of_each(variables, &rows));
    best_nets(
        variables,
        &scorers.collect_vec(),
        group.as_ref(),
        max_parents,
        work,
    )
}

pub(super) struct Choices {
    pub variables: Variables,
    pub var: Var,
    chosen: Arc<Chosen>,
}

/// The choices, which all variables share.
struct Chosen {
    /// The distinct outcomes, and how often each was chosen.
    columns: Columns,
    weights: Vec<f64>,
    masks: Masks,
}

impl Choices {
    /// The choices as each variable sees them.
    pub fn of_each(variables: &Variables, counted: &[(&Outcome, usize)]) -> Vec<Self> {
        let (outcomes, weights): (Vec<_>, _) =
            counted.iter().map(|&(o, count)| (o, count as f64)).unzip();
        let chosen = Arc::new(Chosen {
            columns: Columns::new(variables, &outcomes),
            weights,
            masks: Masks::new(variables, counted),
        });
        let scorer = |var| Self {
            variables: variables.clone(),
            var,
            chosen: Arc::clone(&chosen),
        };
        variables.vars().map(scorer).collect()
    }

    /// Counts each value in each row, and returns the counts.
    pub fn count<'a>(&self, parents: &[Var], scratch: &'a mut Scratch) -> &'a mut [f64] {
        let (
            Chosen {
                columns,
                weights,
                masks,
            },
            size,
        ) = (&*self.chosen, self.row_entries());
        let cells = row_count(&self.variables, parents) * size;
        scratch.make_room(cells);
        let family: ParentSet = parents.iter().copied().chain([self.var]).collect();
        if masks
            .cost(&family)
            .is_some_and(|words| words < 2 * weights.len())
        {
            masks.count(&family, &mut scratch.masks, &mut scratch.sums[..cells]);
        } else {
            columns.rows(parents, &mut scratch.keys[0]);
            for (&row, &value, weight) in izip!(&scratch.keys[0], columns.column(self.var), weights)
            {
                scratch.sums[row as usize * size + value.index()] += weight;
            }
        }
        &mut scratch.sums[..cells]
    }
}

impl Scorer for Choices {
    fn examples(&self) -> usize {
        self.chosen.weights.len()
    }

    fn row_entries(&self) -> usize {
        self.variables.size(self.var)
    }

    fn score(&self, parents: &[Var], scratch: &mut Scratch) -> f64 {
        let size = self.row_entries();
        // For each rank, the choices that have it and the rows that name a value for it.
        let mut ranks = vec![(0.0, 0.0); size];
        let mut seen = Vec::with_capacity(size);
        for row in self.count(parents, scratch).chunks_mut(size) {
            seen.extend(
                row.iter_mut()
                    .filter(|count| **count > 0.0)
                    .map(std::mem::take),
            );
            seen.sort_unstable_by(|a: &f64, b| b.total_cmp(a));
            for ((choices, rows), count) in ranks.iter_mut().zip(seen.drain(..)) {
                *choices += count;
                *rows += 1.0;
            }
        }
        let all: f64 = ranks.iter().map(|rank| rank.0).sum();
        let used = ranks.iter().enumerate().filter(|(_, rank)| rank.0 > 0.0);
        used.map(|(at, (choices, rows))| {
            choices * (choices / all).ln() - rows * ((size - at) as f64).ln()
        })
        .sum()
    }

    /// Pearson's statistic.
    fn association(&self, other: Var, scratch: &mut Scratch) -> Option<f64> {
        let size = self.row_entries();
        if self.variables.size(other) * size > MAX_TABLE_ENTRIES {
            return Some(f64::MIN);
        }
        let counts = self.count(&[other], scratch);
        let columns: SmallVec<[f64; 8]> = (0..size)
            .map(|value| counts[value..].iter().step_by(size).sum())
            .collect();
        let mut sum = 0.0;
        for row in counts.chunks_mut(size) {
            let total: f64 = row.iter().sum();
            let seen = izip!(row, &columns).filter(|cell| *cell.0 > 0.0);
            sum += seen
                .map(|(count, column)| std::mem::take(count).powi(2) / (total * column))
                .sum::<f64>();
        }
        let freedom = ((size - 1) * (self.variables.size(other) - 1)).max(1) as f64;
        Some(((sum - 1.0) * columns.iter().sum::<f64>() - freedom) / freedom.sqrt())
    }
}

impl Tabulator for Choices {
    fn misfit(&self, table: &Cpt) -> f64 {
        let (size, mut scratch) = (self.row_entries(), Scratch::default());
        let rows = self
            .count(table.parents(), &mut scratch)
            .chunks(size)
            .zip(table.rows());
        let of_row = |(counts, order): (&[f64], &Order)| {
            let chosen = Value::range(size).zip(counts).filter(|cell| *cell.1 > 0.0);
            let wrong = |(value, count): (Value, &f64)| {
                count
                    * (size - 1 + order.better_than(value).len() - order.worse_than(value).len())
                        as f64
            };
            chosen.map(wrong).sum::<f64>()
        };
        rows.map(of_row).sum()
    }

    fn table(&self, parents: &[Var]) -> Cpt {
        let (size, mut scratch) = (self.row_entries(), Scratch::default());
        let counts = self.count(parents, &mut scratch);
        Table::from_fn(numbering(&self.variables, self.var, parents), |row| {
            let count = |value: Value| counts[row.index() * size + value.index()];
            let seen = Value::range(size)
                .filter(|&value| count(value) > 0.0)
                .collect_vec();
            if seen.is_empty() {
                return Order::EMPTY;
            }
            let above = |value| {
                seen.iter()
                    .copied()
                    .filter(|&other| count(other) > count(value))
                    .collect()
            };
            Order::closure(size, above).expect("counts make no cycle")
        })
    }
}
