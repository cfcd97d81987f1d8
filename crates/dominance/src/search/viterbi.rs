//! The best timeline for one variable while all others stay as they are (Viterbi, 1967).

use cpnet_core::{Value, ValueSet};
use rand::Rng;

use super::windows::{Event, Windows};
use crate::flat::Query;

/// The cheapest timeline of one variable, with at most one flip in each window.
#[derive(Debug, Default)]
pub(super) struct Viterbi {
    values: Vec<Value>,
    /// The least cost of holding each of `values` so far.
    costs: Vec<i64>,
    next_costs: Vec<i64>,
    /// For each window and each of `values`, the index of the value that is best held before.
    sources: Vec<u16>,
}

impl Viterbi {
    /// Finds the costs for the variable in view, which the rows of its children's flips must count
    /// at its first value. `fault` gives the cost of a variable's flip that does not improve.
    pub fn run(
        &mut self,
        query: Query,
        alive: &ValueSet,
        view: &Windows,
        lines: &[Vec<Event>],
        fault: impl Fn(usize) -> i64,
        mut flip_cost: impl FnMut() -> i64,
    ) {
        let x = view.var;
        self.values.clear();
        self.values.extend(alive.iter());
        self.costs.clear();
        self.costs.extend(self.values.iter().map(|&value| {
            if value == query.start[x] {
                0
            } else {
                i64::MAX / 2
            }
        }));
        self.sources.clear();
        let mut seen = 0;
        for window in &view.windows {
            for mark in view.marks[seen..window.marks as usize]
                .iter()
                .filter(|mark| mark.is_child)
            {
                let child = mark.var as usize;
                let (event, rows) = (lines[child][mark.index as usize], query.net.rows(child));
                for (cost, value) in self.costs.iter_mut().zip(&self.values) {
                    let row = &rows[event.row as usize + value.index() * mark.stride as usize];
                    *cost += fault(child) * i64::from(!row.prefers(event.to, event.from));
                }
            }
            seen = window.marks as usize;
            let row = &query.net.rows(x)[window.row as usize];
            let start = self.sources.len();
            self.sources
                .extend((0..self.values.len()).map(|index| index as u16));
            self.next_costs.clone_from(&self.costs);
            for (from, &cost) in self.costs.iter().enumerate() {
                let (above, cost) = (row.better_than(self.values[from]), cost + flip_cost());
                for (to, best) in self.next_costs.iter_mut().enumerate() {
                    let cost = cost + fault(x) * i64::from(!above.contains(self.values[to]));
                    if cost < *best {
                        (*best, self.sources[start + to]) = (cost, from as u16);
                    }
                }
            }
            std::mem::swap(&mut self.costs, &mut self.next_costs);
        }
    }

    /// Writes the cheapest timeline that ends on the goal.
    pub fn trace(&self, query: Query, view: &Windows, rng: &mut impl Rng, line: &mut Vec<Event>) {
        line.clear();
        let mut to = self
            .values
            .partition_point(|&value| value < query.goal[view.var]);
        for (window, sources) in view
            .windows
            .iter()
            .zip(self.sources.chunks_exact(self.values.len()))
            .rev()
        {
            let from = usize::from(sources[to]);
            if from != to {
                line.push(window.event(self.values[from], self.values[to], 0, rng));
            }
            to = from;
        }
        line.reverse();
    }
}
