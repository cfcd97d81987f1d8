//! Scores a table by the description length of chosen outcomes, after Gimenez and Mengin (2024).
//!
//! Each row ranks the values by how often they were chosen there. A choice is then described by
//! its rank in its row, in a code that is fitted to the ranks over all rows. A parent therefore
//! pays for itself only by changing the order, not by changing mere frequencies.

use std::sync::Arc;

use cpnet_core::{CpNet, Cpt, Order, Outcome, Table, Value, Var, Variables};
use itertools::{Itertools, izip};

use super::Counted;
use super::columns::{Columns, Masks};
use super::search::{Scorer, Scratch, best_nets};
use crate::family::{ParentSet, numbering, row_count};
use crate::work::Work;

/// A net for each agent.
pub(crate) fn nets(
    variables: &Variables,
    agents: &[Counted<Outcome>],
    max_parents: usize,
    work: &Work,
) -> Vec<CpNet> {
    let scorers = agents.iter().map(|rows| Choices::of_each(variables, rows));
    best_nets(variables, &scorers.collect_vec(), max_parents, work)
}

struct Choices {
    variables: Variables,
    var: Var,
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
    fn of_each(variables: &Variables, counted: &[(&Outcome, usize)]) -> Vec<Self> {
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
    fn count<'a>(&self, parents: &[Var], scratch: &'a mut Scratch) -> &'a mut [f64] {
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
