//! Timelines, which confirm nearly all true queries.
//!
//! Each variable gets a *timeline*: flips at chosen times that lead from its start to its goal. If
//! each flip improves under the values that the parents hold at its time, then all flips in the
//! order of time prove the query.
//!
//! Parents first, each variable draws a timeline with spare flips, which give its children more to
//! choose from. One that cannot do so takes a timeline with faults, and a local search repairs it:
//! a variable or a parent is *refitted*, by the Viterbi algorithm, to the timeline with the least
//! weight of faults in itself and its children. A fault that stays gains weight, as in the breakout
//! method (Morris, 1993), until the neighbours give way. So the weights also show where a false
//! query has its conflict.

use cpnet_core::{Exhausted, Meter, Value, ValueSet};
use rand::Rng;

use super::bounds::Bounds;
use super::viterbi::Viterbi;
use super::windows::{Event, Windows, spaced};
use crate::flat::{Query, row_in};
use crate::part::Step;

/// The cost of a fault of weight 1 during repairs, where a flip costs up to 63.
const FAULT: i64 = 1 << 10;

/// The cost of a fault where none is allowed.
const NEVER: i64 = 1 << 32;

/// A flip costs from 0 to 63, less a bonus of this much for each spare flip that a window is due.
const BONUS_PER_SPARE: usize = 64;
const MAX_BONUS: usize = 32;

/// A weight grows by 1 and by one part in this many.
const WEIGHT_GROWTH: u32 = 16;
const MAX_WEIGHT: u32 = 1 << 20;

/// The state of the local search. The buffers are reused from query to query.
#[derive(Debug, Default)]
pub(super) struct Timelines {
    lines: Vec<Vec<Event>>,
    /// How many of the active variables have a timeline.
    placed: usize,
    /// The flips that a timeline should have if it can.
    spare: usize,
    /// Whether first timelines have as many flips as they can, up to `spare`, rather than random ones.
    eager: bool,
    weights: Vec<u32>,
    /// Every variable with a fault, among others that have lost theirs.
    suspects: Vec<u32>,
    is_suspect: Vec<bool>,
    view: Windows,
    viable: Vec<ValueSet>,
    viterbi: Viterbi,
}

impl Timelines {
    /// Forgets all timelines and weights.
    pub fn reset(&mut self, variables: usize, spare: usize) {
        self.lines.resize_with(variables, Vec::new);
        self.lines.iter_mut().for_each(Vec::clear);
        self.weights.clear();
        self.weights.resize(variables, 1);
        self.is_suspect.clear();
        self.is_suspect.resize(variables, false);
        self.suspects.clear();
        (self.placed, self.spare, self.eager) = (0, spare, false);
    }

    /// After a reset, has each variable take the smallest improvement at the earliest time, and
    /// among equal ones the value that it has not held for longest. Sequences that must be very
    /// long leave no room for random choices.
    pub fn be_eager(&mut self) {
        self.eager = true;
    }

    /// Whether some timeline could have had more flips if more were spare.
    pub fn has_used_its_spare_flips(&self) -> bool {
        self.lines.iter().any(|line| line.len() >= self.spare)
    }

    pub fn placed(&self) -> usize {
        self.placed
    }

    /// How much trouble `x` has had: 0 if it never kept a fault.
    pub fn trouble(&self, x: usize) -> u32 {
        self.weights[x] - 1
    }

    /// Searches until every active variable has a timeline without faults, or until it has spent
    /// `patience` steps for each placed variable without getting any further. Then it gives the
    /// last one placed.
    pub fn search(
        &mut self,
        query: Query,
        bounds: &Bounds,
        active: &[u32],
        patience: u64,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<Option<usize>, Exhausted> {
        let (mut since, mut events) = (meter.spent(), 0);
        loop {
            if self.suspects.is_empty() {
                let Some(&x) = active.get(self.placed) else {
                    return Ok(None);
                };
                self.placed += 1;
                self.look(query, x as usize, meter)?;
                if !self.draw(query, x as usize, rng) {
                    self.refit(query, bounds, x as usize, rng, meter)?;
                }
                events += self.lines[x as usize].len();
                meter.hold(events * size_of::<Event>())?;
                since = meter.spent();
            } else if meter.spent() - since > patience.saturating_mul(self.placed as u64) {
                return Ok(Some(active[self.placed - 1] as usize));
            } else {
                self.repair(query, bounds, active, rng, meter)?;
            }
        }
    }

    /// Replaces the timelines of the placed variables by those of an improving flip sequence.
    pub fn load(&mut self, query: Query, path: impl Iterator<Item = Step>) {
        let placed = self.placed;
        self.reset(query.net.len(), self.spare);
        self.placed = placed;
        let mut at = query.start.to_vec();
        for ((x, to), time) in path.zip(spaced()) {
            let row = row_in(query.net.parents(x), &at) as u32;
            let from = std::mem::replace(&mut at[x], to);
            self.lines[x].push(Event {
                time,
                row,
                from,
                to,
            });
        }
    }

    /// Refits faultless timelines with the fewest flips, children first, until none can lose any.
    pub fn shorten(&mut self, query: Query, bounds: &Bounds, active: &[u32], rng: &mut impl Rng) {
        active.iter().for_each(|&x| self.suspect(x as usize));
        let mut line = Vec::new();
        while !self.suspects.is_empty() {
            let mut round = std::mem::take(&mut self.suspects);
            round.sort_unstable();
            for x in round.into_iter().rev().map(|x| x as usize) {
                if self.lines[x].len() > 1 && self.trim(query, bounds, x, &mut line, rng) {
                    // Whatever shares a table with `x` may now have flips to spare.
                    for y in query
                        .net
                        .children(x)
                        .iter()
                        .map(|child| child.var())
                        .chain([x])
                    {
                        if y == x || !self.lines[y].is_empty() {
                            self.suspect(y);
                            query
                                .net
                                .parents(y)
                                .iter()
                                .for_each(|parent| self.suspect(parent.var()));
                        }
                    }
                }
                self.is_suspect[x] = false;
            }
        }
    }

    /// Gives `x` a faultless timeline with fewer flips, if there is one.
    fn trim(
        &mut self,
        query: Query,
        bounds: &Bounds,
        x: usize,
        line: &mut Vec<Event>,
        rng: &mut impl Rng,
    ) -> bool {
        self.view.gather(query, &self.lines, x);
        self.shift_children(x, query.start[x], u32::wrapping_sub);
        self.viterbi.run(
            query,
            bounds.alive(x),
            &self.view,
            &self.lines,
            |_| NEVER,
            || 1,
        );
        self.viterbi.trace(query, &self.view, rng, line);
        let shorter = line.len() < self.lines[x].len();
        if shorter {
            std::mem::swap(line, &mut self.lines[x]);
        }
        self.shift_children(x, query.start[x], u32::wrapping_add);
        shorter
    }

    /// All flips, in the order of time.
    pub fn sequence(&self, active: &[u32]) -> impl Iterator<Item = Step> + use<> {
        let events = |&x: &u32| {
            self.lines[x as usize]
                .iter()
                .map(move |event| (event.time, x, event.to))
        };
        let mut flips: Vec<_> = active.iter().flat_map(events).collect();
        flips.sort_by_key(|&(time, x, _)| (time, x));
        flips.into_iter().map(|(_, x, to)| (x as usize, to))
    }

    fn look(&mut self, query: Query, x: usize, meter: &mut Meter) -> Result<(), Exhausted> {
        self.view.gather(query, &self.lines, x);
        let work = (self.view.marks.len() + 2) * query.net.size(x) * 4;
        meter.spend((work + query.net.children(x).len()) as u64)
    }

    fn has_fault(&self, query: Query, x: usize) -> bool {
        let rows = query.net.rows(x);
        self.lines[x]
            .iter()
            .any(|event| !rows[event.row as usize].prefers(event.to, event.from))
    }

    fn suspect(&mut self, x: usize) {
        if !std::mem::replace(&mut self.is_suspect[x], true) {
            self.suspects.push(x as u32);
        }
    }

    /// Draws a first, faultless timeline for `x`, if there is one and no child depends on it yet.
    fn draw(&mut self, query: Query, x: usize, rng: &mut impl Rng) -> bool {
        let (size, rows) = (query.net.size(x), query.net.rows(x));
        let (windows, all) = (&self.view.windows, ValueSet::full(size));
        // The values from which the goal can be reached in the last 0, 1, 2, … windows.
        let mut viable = ValueSet::single(query.goal[x]);
        self.viable.clear();
        for window in windows.iter().rev() {
            let (row, later) = (&rows[window.row as usize], viable.clone());
            for from in (&all - &later).iter() {
                if row.better_than(from).intersects(&later) {
                    viable.insert(from);
                }
            }
            self.viable.push(later);
            if viable == all {
                break;
            }
        }
        let mut at = query.start[x];
        if !viable.contains(at) || self.view.marks.iter().any(|mark| mark.is_child) {
            return false;
        }
        let viable_in = |windows| self.viable.get(windows).unwrap_or(&viable);
        let line = &mut self.lines[x];
        line.clear();
        let mut left_at = vec![0; if self.eager { size } else { 0 }];
        for (window, later) in windows.iter().zip((0..windows.len()).rev()) {
            let row = &rows[window.row as usize];
            for flips in 0.. {
                let wanted = self.spare.saturating_sub(line.len());
                let options = row.better_than(at) & viable_in(later + usize::from(wanted > 0));
                if self.eager && wanted > 0 {
                    left_at[at.index()] = line.len() + 1;
                    let rank =
                        |&to: &Value| (size - row.better_than(to).len(), left_at[to.index()]);
                    let Some(to) = options.iter().min_by_key(rank) else {
                        break;
                    };
                    line.push(window.early_event(at, to, flips, size));
                    at = to;
                    continue;
                }
                // Spare flips are spread over the windows that are left.
                if options.is_empty()
                    || viable_in(later).contains(at) && below(later + 1, rng) >= 2 * wanted
                {
                    break;
                }
                let to = options.iter().nth(below(options.len(), rng)).unwrap_or(at);
                line.push(window.event(at, to, line.last().map_or(0, |event| event.time), rng));
                at = to;
            }
        }
        true
    }

    /// Takes a random variable with a fault, adds to its weight, and refits it and then its
    /// parents until the fault is gone.
    fn repair(
        &mut self,
        query: Query,
        bounds: &Bounds,
        active: &[u32],
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let index = below(self.suspects.len(), rng);
        let x = self.suspects[index] as usize;
        if !self.has_fault(query, x) {
            self.suspects.swap_remove(index);
            self.is_suspect[x] = false;
            return Ok(());
        }
        self.weights[x] += 1 + self.weights[x] / WEIGHT_GROWTH;
        if self.weights[x] > MAX_WEIGHT {
            active.iter().for_each(|&y| {
                self.weights[y as usize] = self.weights[y as usize].div_ceil(1 << 10)
            });
        }
        let parents = query.net.parents(x);
        let (first, second) = parents.split_at(below(parents.len(), rng));
        let parents = second.iter().chain(first).map(|parent| parent.var());
        for y in std::iter::once(x).chain(parents.filter(|&parent| !bounds.is_frozen(parent))) {
            self.look(query, y, meter)?;
            self.refit(query, bounds, y, rng, meter)?;
            if !self.has_fault(query, x) {
                break;
            }
        }
        Ok(())
    }

    /// Gives `x`, which must be in view, a random timeline with the least weight of faults.
    fn refit(
        &mut self,
        query: Query,
        bounds: &Bounds,
        x: usize,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let alive = bounds.alive(x);
        meter.spend((self.view.windows.len() * alive.len() * alive.len()) as u64)?;
        self.shift_children(x, query.start[x], u32::wrapping_sub);
        // Some flips earn a little, so that a timeline keeps about its share of spare ones.
        let bonus = (BONUS_PER_SPARE * self.spare / self.view.windows.len()).min(MAX_BONUS) as i64;
        let flip_cost = || i64::from(rng.next_u32() >> 26) - bonus;
        let fault = |y: usize| FAULT * i64::from(self.weights[y]);
        self.viterbi
            .run(query, alive, &self.view, &self.lines, fault, flip_cost);
        self.viterbi
            .trace(query, &self.view, rng, &mut self.lines[x]);
        self.shift_children(x, query.start[x], u32::wrapping_add);
        for y in query
            .net
            .children(x)
            .iter()
            .map(|child| child.var())
            .chain([x])
        {
            if self.has_fault(query, y) {
                self.suspect(y);
            }
        }
        Ok(())
    }

    /// Takes the value of `x`, which must be in view, out of the rows of its children's flips, or
    /// puts it in.
    fn shift_children(&mut self, x: usize, mut value: Value, shift: impl Fn(u32, u32) -> u32) {
        let mut next = 0;
        for mark in self.view.marks.iter().filter(|mark| mark.is_child) {
            while let Some(event) = self.lines[x].get(next)
                && (event.time, x as u32) < (mark.time, mark.var)
            {
                (value, next) = (event.to, next + 1);
            }
            let row = &mut self.lines[mark.var as usize][mark.index as usize].row;
            *row = shift(*row, value.index() as u32 * mark.stride);
        }
    }
}

/// A random number below `count`, or 0.
fn below(count: usize, rng: &mut impl Rng) -> usize {
    ((u64::from(rng.next_u32()) * count as u64) >> 32) as usize
}
