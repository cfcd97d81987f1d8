//! Exact dominance in a small part with any domains and any graph, by lazy branching.
//!
//! The search works down the variables. At each *level* it looks for a way to the goal on which
//! the flips of the variables so far are sure, and those of the later ones still possible, so a
//! failure high up is found before any row below is split. It splits a row only on a flip that
//! leads out of the outcomes already reached, by the fewest flips that are undecided. A branch
//! that is too unlikely is left open, which gives bounds.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Outcome, Value, Var};
use pcpnet::Probability;

use super::query::Chances;
use super::set::Set;
use super::{Bounds, Query};

/// The most outcomes of a part.
pub(super) const MAX_OUTCOMES: usize = 4096;

/// Bounds that meet as the effort grows, unless the part has more than 4,096 outcomes.
pub(super) fn bounds(
    query: &Query,
    part: &[Var],
    effort: u32,
    meter: &mut Meter,
) -> Result<Option<Bounds>, Exhausted> {
    let threshold = (0..effort).fold(Probability::new(1e-3), |threshold, _| {
        threshold * Probability::new(0.1)
    });
    match (Outcomes { query, part }).all().len() {
        ..=64 => Graph::<1>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        65..=256 => Graph::<4>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        257..=1024 => Graph::<16>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        1025..=MAX_OUTCOMES => Graph::<64>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        _ => Ok(None),
    }
}

/// The numbering of a part's outcomes, with its first variable changing fastest.
#[derive(Clone, Copy)]
struct Outcomes<'a> {
    query: &'a Query<'a>,
    part: &'a [Var],
}

impl Outcomes<'_> {
    fn all(self) -> Range<usize> {
        0..self.part.iter().fold(1usize, |count, &var| {
            count.saturating_mul(self.query.size(var))
        })
    }

    fn stride(self, var: Var) -> usize {
        self.part
            .iter()
            .take_while(|&&earlier| earlier != var)
            .map(|&earlier| self.query.size(earlier))
            .product()
    }

    fn value(self, outcome: usize, var: Var) -> Value {
        Value::new(outcome / self.stride(var) % self.query.size(var))
    }

    fn number(self, outcome: &Outcome) -> usize {
        self.part
            .iter()
            .map(|&var| outcome[var].index() * self.stride(var))
            .sum()
    }
}

/// The flips of one variable from one value to another.
struct Move<const W: usize> {
    from: Value,
    to: Value,
    /// How far it moves an outcome's number.
    distance: isize,
    /// The outcomes in which the variable has the value `from`.
    sources: Set<W>,
    /// Those from which the flip improves in every order that is left, and in some.
    sure: Set<W>,
    possible: Set<W>,
    /// The row that applies in each outcome, as a stretch of `Graph::row_at`.
    row_at: usize,
}

struct Row<const W: usize> {
    outcomes: Set<W>,
    moves: Range<usize>,
    orders: Chances,
    /// The orders that agree with the branches taken.
    left: Range<usize>,
}

/// What is still to do.
enum Task {
    /// Leave a row these orders.
    Restrict(usize, Range<usize>),
    /// Go on at this level, with this probability of the branches taken.
    Explore(usize, Probability),
}

/// The outcomes of a part, and the flips between them as far as they are decided.
struct Graph<const W: usize> {
    start: Set<W>,
    goal: Set<W>,
    moves: Vec<Move<W>>,
    /// Where each variable's moves end.
    levels: Vec<usize>,
    rows: Vec<Row<W>>,
    row_at: Vec<usize>,
    /// Moves applied that the meter has yet to count.
    work: usize,
}

impl<const W: usize> Graph<W> {
    fn new(query: &Query, part: &[Var], meter: &mut Meter) -> Result<Self, Exhausted> {
        let outcomes = Outcomes { query, part };
        let mut graph = Self {
            start: Set::of([outcomes.number(query.worse)]),
            goal: Set::of([outcomes.number(query.better)]),
            moves: Vec::new(),
            levels: Vec::new(),
            rows: Vec::new(),
            row_at: Vec::new(),
            work: 0,
        };
        for &var in part {
            let per_row = query.net.table(var).terms().len() + query.size(var).pow(2);
            meter.spend((32 * query.row_count(var) * per_row + 64 * W * part.len()) as u64)?;
            graph.add_moves(outcomes, var);
            graph.add_rows(outcomes, var);
            graph.levels.push(graph.moves.len());
        }
        for row in 0..graph.rows.len() {
            meter.spend(std::mem::take(&mut graph.work) as u64)?;
            graph.restrict(row, graph.rows[row].left.clone());
        }
        Ok(graph)
    }

    fn add_moves(&mut self, outcomes: Outcomes, var: Var) {
        let values = Value::range(outcomes.query.size(var));
        for from in values.clone() {
            let sources = Set::of(
                outcomes
                    .all()
                    .filter(|&outcome| outcomes.value(outcome, var) == from),
            );
            self.moves
                .extend(values.clone().filter(|&to| to != from).map(|to| Move {
                    from,
                    to,
                    distance: (to.index() as isize - from.index() as isize)
                        * outcomes.stride(var) as isize,
                    sources,
                    sure: Set::EMPTY,
                    possible: Set::EMPTY,
                    row_at: self.row_at.len(),
                }));
        }
    }

    fn add_rows(&mut self, outcomes: Outcomes, var: Var) {
        let (query, first) = (outcomes.query, self.rows.len());
        let moves = self.levels.last().map_or(0, |&end| end)..self.moves.len();
        let table = query
            .tabulate(var, |context| query.chances(var, context))
            .expect("there are no more rows than outcomes");
        self.rows.extend(table.rows().iter().map(|orders| Row {
            outcomes: Set::EMPTY,
            moves: moves.clone(),
            orders: orders.clone(),
            left: 0..orders.len(),
        }));
        for outcome in outcomes.all() {
            let row = first
                + table
                    .parents()
                    .row_with(|parent| outcomes.value(outcome, parent))
                    .index();
            self.rows[row].outcomes.insert(outcome);
            self.row_at.push(row);
        }
    }

    fn bounds(&mut self, threshold: Probability, meter: &mut Meter) -> Result<Bounds, Exhausted> {
        let (mut yes, mut open) = (Sum::default(), Sum::default());
        let mut tasks = vec![Task::Explore(0, Probability::ONE)];
        while let Some(task) = tasks.pop() {
            meter.spend((16 + std::mem::take(&mut self.work) * W) as u64)?;
            let (level, probability) = match task {
                Task::Restrict(row, left) => {
                    self.restrict(row, left);
                    continue;
                }
                Task::Explore(level, probability) => (level, probability),
            };
            let goal = self.goal;
            let mut levels =
                (level..self.levels.len()).map(|level| (level, self.forwards(self.levels[level])));
            let Some((level, reached)) = levels.find(|(_, reached)| !reached.meets(goal)) else {
                yes.add(probability);
                continue;
            };
            let Some((row, step)) = self.next_flip(reached, self.levels[level]) else {
                continue;
            };
            if probability < threshold {
                open.add(probability);
                continue;
            }
            tasks.push(Task::Restrict(row, self.rows[row].left.clone()));
            for (left, share) in self.split(row, step) {
                tasks.extend([
                    Task::Explore(level, probability * Probability::new(share)),
                    Task::Restrict(row, left),
                ]);
            }
        }
        Ok(Bounds::new(yes.total(), yes.total() + open.total()))
    }

    /// Sorts a row's orders into those against a move and those for it, each with its share.
    fn split(&mut self, row: usize, step: usize) -> [(Range<usize>, f64); 2] {
        let (Row { orders, left, .. }, Move { from, to, .. }) =
            (&mut self.rows[row], &self.moves[step]);
        orders[left.clone()].sort_by_key(|(order, _)| order.prefers(*to, *from));
        let middle = left.start
            + orders[left.clone()].partition_point(|(order, _)| !order.prefers(*to, *from));
        let mass = |range: &Range<usize>| {
            orders[range.clone()]
                .iter()
                .map(|(_, chance)| chance)
                .sum::<f64>()
        };
        [left.start..middle, middle..left.end].map(|side| (side.clone(), mass(&side) / mass(left)))
    }

    fn restrict(&mut self, row: usize, left: Range<usize>) {
        let row = &mut self.rows[row];
        self.work += row.moves.len() * left.len();
        for step in &mut self.moves[row.moves.clone()] {
            let allowing = row.orders[left.clone()]
                .iter()
                .filter(|(order, _)| order.prefers(step.to, step.from))
                .count();
            let here = row.outcomes.and(step.sources);
            step.sure = step.sure.with(here, allowing == left.len());
            step.possible = step.possible.with(here, allowing > 0);
        }
        row.left = left;
    }

    /// The outcomes that can be reached, if moves from `strict` on need only be possible.
    fn forwards(&mut self, strict: usize) -> Set<W> {
        self.closure(self.start, strict, |set, from, distance| {
            set.and(from).shifted(distance)
        })
    }

    fn closure(
        &mut self,
        mut set: Set<W>,
        strict: usize,
        image: impl Fn(Set<W>, Set<W>, isize) -> Set<W>,
    ) -> Set<W> {
        loop {
            let before = set;
            self.work += self.moves.len();
            for (number, step) in self.moves.iter().enumerate() {
                let from = if number < strict {
                    step.sure
                } else {
                    step.possible
                };
                set = set.with(image(set, from, step.distance), true);
            }
            if set == before {
                return set;
            }
        }
    }

    /// The row and the move of the first undecided flip on a way to the goal that has the fewest.
    fn next_flip(&mut self, reached: Set<W>, strict: usize) -> Option<(usize, usize)> {
        let mut near = self.goal;
        loop {
            near = self.closure(near, strict, |set, from, distance| {
                set.shifted(-distance).and(from)
            });
            let mut nearer = near;
            self.work += strict;
            for (number, step) in self.moves[..strict].iter().enumerate() {
                let sources = near.shifted(-step.distance).and(step.possible);
                if let Some(outcome) = sources.and(reached).first() {
                    return Some((self.row_at[step.row_at + outcome], number));
                }
                nearer = nearer.with(sources, true);
            }
            if nearer == near {
                return None;
            }
            near = nearer;
        }
    }
}

/// A sum of millions of terms, added in pairs so that rounding does not pile up.
#[derive(Default)]
struct Sum {
    count: u64,
    partial: Vec<Probability>,
}

impl Sum {
    fn add(&mut self, term: Probability) {
        let full = self.partial.len() - self.count.trailing_ones() as usize;
        let sum = self
            .partial
            .drain(full..)
            .rev()
            .fold(term, |sum, part| sum + part);
        self.partial.push(sum);
        self.count += 1;
    }

    fn total(&self) -> Probability {
        self.partial.iter().rev().copied().sum()
    }
}
