//! The best timeline for one variable while all others stay as they are (Viterbi, 1967).

use cpnet_core::{Value, ValueSet};
use rand::Rng;

use super::event::Event;
use super::jumps::History;
use super::windows::{Mark, Role, Windows};
use crate::flat::Query;

/// What a timeline costs.
pub(super) struct Prices<F, G> {
    /// An event of some variable that is not allowed.
    pub fault: F,
    pub flip: G,
    /// A timeline that has cost this much is given up.
    pub ceiling: i64,
}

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
    /// at its first value. Tells whether some timeline ends on the goal below the ceiling.
    pub fn run(
        &mut self,
        history: History,
        alive: &ValueSet,
        view: &Windows,
        mut prices: Prices<impl Fn(usize) -> i64, impl FnMut() -> i64>,
    ) -> bool {
        let (x, query) = (view.var, history.query);
        let (rows, size) = (query.net.rows(x), query.net.size(x));
        self.values.clear();
        self.values.extend(alive.iter());
        self.costs.clear();
        let cost = |&value: &Value| i64::from(value != query.start[x]) * (i64::MAX / 2);
        self.costs.extend(self.values.iter().map(cost));
        self.sources.clear();
        let (mut seen, own) = (0, (prices.fault)(x));
        for window in &view.windows {
            for mark in &view.marks[seen..window.marks as usize] {
                self.charge(history, x, mark, &prices.fault);
            }
            seen = window.marks as usize;
            let followers = if query.net.has_rules() {
                view.followers(window)
            } else {
                &[]
            };
            let moves = |from| view.moves(window, rows, size, from);
            let goes_on = if followers.is_empty() {
                self.cross(prices.ceiling, own, &mut prices.flip, moves, |_| 0)
            } else {
                // The cost of the followers' jumps that this change, or none, leaves without a rule.
                let forsaken = |pair: Option<(Value, Value)>| -> i64 {
                    let rule = pair.and_then(|pair| history.rule(x, pair, followers[0].time, None));
                    let is_forsaken =
                        |&y: &usize| !rule.is_some_and(|rule| rule.outweighs(query.net.vars()[y]));
                    let vars = followers.iter().map(|mark| mark.var as usize);
                    vars.filter(is_forsaken).map(&prices.fault).sum()
                };
                self.cross(prices.ceiling, own, &mut prices.flip, moves, forsaken)
            };
            if !goes_on {
                return false;
            }
        }
        self.costs[self.values.partition_point(|&value| value < query.goal[x])] < prices.ceiling
    }

    /// Takes the costs across a window, where a change that is none of its `moves` costs `fault`, and
    /// a change or its absence costs `extra`. Tells whether any cost was below the ceiling.
    #[inline(always)]
    fn cross(
        &mut self,
        ceiling: i64,
        fault: i64,
        mut flip: impl FnMut() -> i64,
        moves: impl Fn(Value) -> ValueSet,
        extra: impl Fn(Option<(Value, Value)>) -> i64,
    ) -> bool {
        let (start, count) = (self.sources.len(), self.values.len());
        self.sources.extend((0..count).map(|index| index as u16));
        self.next_costs.clear();
        (self.next_costs).extend(self.costs.iter().map(|cost| cost + extra(None)));
        let (values, sources) = (&self.values[..], &mut self.sources[start..]);
        let mut goes_on = false;
        for (from, (&cost, &held)) in self.costs.iter().zip(values).enumerate() {
            if cost >= ceiling {
                continue;
            }
            goes_on = true;
            let (above, cost) = (moves(held), cost + flip());
            for ((best, source), &value) in
                self.next_costs.iter_mut().zip(&mut *sources).zip(values)
            {
                let cost = cost
                    + fault * i64::from(!above.contains(value))
                    + extra((held != value).then_some((held, value)));
                if cost < *best {
                    (*best, *source) = (cost, from as u16);
                }
            }
        }
        std::mem::swap(&mut self.costs, &mut self.next_costs);
        goes_on
    }

    /// Adds to each value's cost the fault that holding it would cause at a mark.
    #[inline(always)]
    fn charge(&mut self, history: History, x: usize, mark: &Mark, fault: impl Fn(usize) -> i64) {
        let (y, costs) = (mark.var as usize, self.costs.iter_mut().zip(&self.values));
        match mark.role {
            Role::Child => {
                let (event, rows) = (
                    history.lines[y][mark.index as usize],
                    history.query.net.rows(y),
                );
                for (cost, value) in costs {
                    let row = &rows[event.row as usize + value.index() * mark.stride as usize];
                    *cost += fault(y) * i64::from(!row.prefers(event.to, event.from));
                }
            }
            Role::Tester => {
                for (cost, &value) in costs {
                    let by = mark.turn as usize / 2;
                    *cost +=
                        fault(y) * i64::from(!history.allows(y, by, mark.time, Some((x, value))));
                }
            }
            _ => {}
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
