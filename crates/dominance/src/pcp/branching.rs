//! Exact dominance in a small part with any domains and any graph, by lazy branching.
//!
//! A row is split only on a flip that leads out of the outcomes already reached, towards the goal
//! by the fewest flips that are still undecided. Sets of outcomes are bit sets. A branch that is
//! too unlikely is left open, which gives bounds.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Outcome, Value, Var};
use pcpnet::Probability;

use super::query::Chances;
use super::{Bounds, Query};

/// Bounds that meet as the effort grows, unless the part has more than 4,096 outcomes.
pub(super) fn bounds(
    query: &Query,
    part: &[Var],
    effort: u32,
    meter: &mut Meter,
) -> Result<Option<Bounds>, Exhausted> {
    let outcomes = part
        .iter()
        .fold(1usize, |count, &var| count.saturating_mul(query.size(var)));
    let threshold = (0..effort).fold(Probability::new(1e-3), |threshold, _| {
        threshold * Probability::new(0.1)
    });
    match outcomes {
        ..=64 => Graph::<1>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        65..=256 => Graph::<4>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        257..=1024 => Graph::<16>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        1025..=4096 => Graph::<64>::new(query, part, meter)?
            .bounds(threshold, meter)
            .map(Some),
        _ => Ok(None),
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
enum Task<const W: usize> {
    /// Leave a row these orders.
    Restrict(usize, Range<usize>),
    /// Go on from these outcomes, with this probability of the branches taken.
    Explore(Set<W>, Probability),
}

/// The outcomes of a part, and the flips between them as far as they are decided.
struct Graph<const W: usize> {
    start: Set<W>,
    goal: Set<W>,
    moves: Vec<Move<W>>,
    rows: Vec<Row<W>>,
    row_at: Vec<usize>,
    /// Moves applied that the meter has yet to count.
    work: usize,
}

impl<const W: usize> Graph<W> {
    fn new(query: &Query, part: &[Var], meter: &mut Meter) -> Result<Self, Exhausted> {
        let mut strides = vec![1];
        part.iter()
            .for_each(|&var| strides.push(strides[strides.len() - 1] * query.size(var)));
        let outcomes = 0..strides[part.len()];
        let value =
            |outcome: usize, x: usize| Value::new(outcome / strides[x] % query.size(part[x]));
        let only = |outcome: &Outcome| {
            Set::of([part
                .iter()
                .zip(&strides)
                .map(|(&var, stride)| outcome[var].index() * stride)
                .sum()])
        };
        let mut graph = Self {
            start: only(query.worse),
            goal: only(query.better),
            moves: Vec::new(),
            rows: Vec::new(),
            row_at: Vec::new(),
            work: 0,
        };
        for (x, &var) in part.iter().enumerate() {
            let (first_move, first_row, row_at) =
                (graph.moves.len(), graph.rows.len(), graph.row_at.len());
            meter.spend(
                (query.row_count(var)
                    * (query.net.table(var).terms().len() + query.size(var).pow(2))
                    * 32) as u64,
            )?;
            for from in Value::range(query.size(var)) {
                let sources = Set::of(
                    outcomes
                        .clone()
                        .filter(|&outcome| value(outcome, x) == from),
                );
                graph
                    .moves
                    .extend(
                        Value::range(query.size(var))
                            .filter(|&to| to != from)
                            .map(|to| {
                                let distance = (to.index() as isize - from.index() as isize)
                                    * strides[x] as isize;
                                Move {
                                    from,
                                    to,
                                    distance,
                                    sources,
                                    sure: Set::EMPTY,
                                    possible: Set::EMPTY,
                                    row_at,
                                }
                            }),
                    );
            }
            let table = query
                .tabulate(var, |context| query.chances(var, context))
                .map_err(|_| Exhausted::Memory)?;
            graph.rows.extend(table.rows().iter().map(|orders| Row {
                outcomes: Set::EMPTY,
                moves: first_move..graph.moves.len(),
                orders: orders.clone(),
                left: 0..orders.len(),
            }));
            for outcome in outcomes.clone() {
                let context = |parent| {
                    value(
                        outcome,
                        part.iter().position(|&var| var == parent).unwrap_or(0),
                    )
                };
                let row = first_row + table.parents().row_with(context).index();
                graph.rows[row].outcomes.insert(outcome);
                graph.row_at.push(row);
            }
        }
        (0..graph.rows.len()).for_each(|row| graph.restrict(row, graph.rows[row].left.clone()));
        Ok(graph)
    }

    fn bounds(&mut self, threshold: Probability, meter: &mut Meter) -> Result<Bounds, Exhausted> {
        let (mut yes, mut open) = (Sum::default(), Sum::default());
        let mut tasks = vec![Task::Explore(self.start, Probability::ONE)];
        while let Some(task) = tasks.pop() {
            meter.spend((4 + std::mem::take(&mut self.work) * W / 2) as u64)?;
            let (reached, probability) = match task {
                Task::Restrict(row, left) => {
                    self.restrict(row, left);
                    continue;
                }
                Task::Explore(reached, probability) => (self.forwards(reached), probability),
            };
            if reached.meets(self.goal) {
                yes.add(probability);
            } else if let Some((row, step)) = self.next_flip(reached) {
                if probability < threshold {
                    open.add(probability);
                    continue;
                }
                tasks.push(Task::Restrict(row, self.rows[row].left.clone()));
                for (left, share) in self.split(row, step) {
                    tasks.extend([
                        Task::Explore(reached, probability * Probability::new(share)),
                        Task::Restrict(row, left),
                    ]);
                }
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

    /// These outcomes and all that sure flips lead to.
    fn forwards(&mut self, from: Set<W>) -> Set<W> {
        self.closure(from, |set, step| set.and(step.sure).shifted(step.distance))
    }

    /// These outcomes and all from which sure flips lead to them.
    fn backwards(&mut self, to: Set<W>) -> Set<W> {
        self.closure(to, |set, step| set.shifted(-step.distance).and(step.sure))
    }

    fn closure(&mut self, mut set: Set<W>, image: impl Fn(Set<W>, &Move<W>) -> Set<W>) -> Set<W> {
        loop {
            let before = set;
            self.work += self.moves.len();
            set = self
                .moves
                .iter()
                .fold(set, |set, step| set.with(image(set, step), true));
            if set == before {
                return set;
            }
        }
    }

    /// The row and the move of the first undecided flip on a way to the goal that has the fewest.
    fn next_flip(&mut self, reached: Set<W>) -> Option<(usize, usize)> {
        let mut near = self.goal;
        loop {
            near = self.backwards(near);
            let mut nearer = near;
            self.work += self.moves.len();
            for (number, step) in self.moves.iter().enumerate() {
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

/// A set of outcomes, by their numbers.
#[derive(Clone, Copy, PartialEq)]
struct Set<const W: usize>([u64; W]);

impl<const W: usize> Set<W> {
    const EMPTY: Self = Self([0; W]);

    fn of(outcomes: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        outcomes.into_iter().for_each(|outcome| set.insert(outcome));
        set
    }

    fn insert(&mut self, outcome: usize) {
        self.0[outcome / 64] |= 1 << (outcome % 64);
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] & other.0[i]))
    }

    /// This set with the members of `other` put in, or else taken out.
    fn with(self, other: Self, member: bool) -> Self {
        Self(std::array::from_fn(|i| {
            if member {
                self.0[i] | other.0[i]
            } else {
                self.0[i] & !other.0[i]
            }
        }))
    }

    fn meets(self, other: Self) -> bool {
        self.and(other) != Self::EMPTY
    }

    fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// Each number moved by `distance`. Those that leave the range may come back at its other
    /// end, so the caller masks them out before or after.
    fn shifted(self, distance: isize) -> Self {
        let (words, bits) = (distance.div_euclid(64), distance.rem_euclid(64) as u32);
        let word = |i: isize| self.0[(i - words).rem_euclid(W as isize) as usize];
        Self(std::array::from_fn(|i| {
            ((u128::from(word(i as isize)) << 64 | u128::from(word(i as isize - 1))) << bits >> 64)
                as u64
        }))
    }
}
