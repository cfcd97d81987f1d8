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

use cpnet_core::{Exhausted, Meter, Value};
use rand::Rng;

use super::bounds::Bounds;
use super::draft::{Draft, below};
use super::event::{Event, jump_with};
use super::jumps::{History, time_for};
use super::viterbi::{Prices, Viterbi};
use super::windows::{Role, Windows, spaced};
use crate::change::{Change, steps};
use crate::flat::{Query, row_in};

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
    draft: Draft,
    weights: Vec<u32>,
    /// Every variable with a fault, among others that have lost theirs.
    suspects: Vec<u32>,
    is_suspect: Vec<bool>,
    view: Windows,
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
        (self.placed, self.draft.spare, self.draft.eager) = (0, spare, false);
    }

    /// After a reset, makes first timelines [eager](Draft::eager).
    pub fn be_eager(&mut self) {
        self.draft.eager = true;
    }

    /// Whether some timeline could have had more flips if more were spare.
    pub fn has_used_its_spare_flips(&self) -> bool {
        self.lines.iter().any(|line| line.len() >= self.draft.spare)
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
                self.look(query, x as usize, rng, meter)?;
                if !self
                    .draft
                    .draw(query, &self.view, &mut self.lines[x as usize], rng)
                {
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
    pub fn load(&mut self, query: Query, path: &[Change]) {
        let placed = self.placed;
        self.reset(query.net.len(), self.draft.spare);
        self.placed = placed;
        let mut at = query.start.to_vec();
        for ((flip, jumps), mut time) in steps(path).zip(spaced()) {
            let x = flip.var();
            if !jumps.is_empty() {
                time = time_for(
                    query,
                    &at,
                    (x, flip.to),
                    jumps.iter().map(|jump| jump.var()),
                    time,
                );
            }
            let row = row_in(query.net.parents(x), &at) as u32;
            for (change, row) in [(flip, row)]
                .into_iter()
                .chain(jumps.iter().map(|&jump| (jump, jump_with(x))))
            {
                let (from, to) = (
                    std::mem::replace(&mut at[change.var()], change.to),
                    change.to,
                );
                self.lines[change.var()].push(Event {
                    time,
                    row,
                    from,
                    to,
                });
            }
        }
    }

    /// Refits faultless timelines with the fewest flips, children first, until none can lose any.
    pub fn shorten(&mut self, query: Query, bounds: &Bounds, active: &[u32], rng: &mut impl Rng) {
        if !query.net.has_rules() {
            (active.iter().rev()).for_each(|&x| self.cut_tail(query, x as usize));
        }
        active.iter().for_each(|&x| self.suspect(x as usize));
        let mut line = Vec::new();
        while !self.suspects.is_empty() {
            let mut round = std::mem::take(&mut self.suspects);
            round.sort_unstable();
            for x in round.into_iter().rev().map(|x| x as usize) {
                if self.lines[x].len() > 1 && self.trim(query, bounds, x, &mut line, rng) {
                    // What it jumped with, and whatever shares a table with `x` may now have flips to spare.
                    Self::causes(query, &line).for_each(|y| self.suspect(y));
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

    /// Ends the timeline of `x` when it first holds its goal after the last flip of its children, or
    /// holds it then. That is much of what [`trim`](Self::trim) would do, for far less.
    fn cut_tail(&mut self, query: Query, x: usize) {
        let children = query.net.children(x).iter().map(|child| child.var());
        let last = children
            .filter_map(|y| Some(self.lines[y].last()?.moment(y)))
            .max();
        let line = &mut self.lines[x];
        let seen = line.partition_point(|event| Some(event.moment(x)) < last);
        let more = line[seen..]
            .iter()
            .take_while(|event| event.from != query.goal[x])
            .count();
        line.truncate(seen + more);
    }

    /// Gives `x` a faultless timeline with fewer flips, if there is one, and leaves the old in `line`.
    fn trim(
        &mut self,
        query: Query,
        bounds: &Bounds,
        x: usize,
        line: &mut Vec<Event>,
        rng: &mut impl Rng,
    ) -> bool {
        let lines = &self.lines;
        self.view.gather(History { query, lines }, x, rng);
        self.shift_children(x, query.start[x], u32::wrapping_sub);
        let lines = &self.lines;
        let prices = Prices {
            fault: |_| NEVER,
            flip: || 1,
            ceiling: lines[x].len() as i64,
        };
        let shorter = (self.viterbi).run(
            History { query, lines },
            bounds.alive(x),
            &self.view,
            prices,
        );
        if shorter {
            self.viterbi.trace(query, &self.view, rng, line);
            std::mem::swap(line, &mut self.lines[x]);
        }
        self.shift_children(x, query.start[x], u32::wrapping_add);
        shorter
    }

    /// All changes, in the order of time.
    pub fn sequence(&self, active: &[u32]) -> Vec<Change> {
        let events = |&x: &u32| {
            let events = self.lines[x as usize].iter();
            events.map(move |event| (event.moment(x as usize), x, event.to))
        };
        let mut events: Vec<_> = active.iter().flat_map(events).collect();
        events.sort_by_key(|&(moment, ..)| moment);
        let change = |((_, turn), x, to): ((u64, u32), u32, Value)| match turn % 2 {
            0 => Change::flip(x as usize, to),
            _ => Change::jump(x as usize, to),
        };
        events.into_iter().map(change).collect()
    }

    fn look(
        &mut self,
        query: Query,
        x: usize,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let (net, lines) = (query.net, &self.lines);
        self.view.gather(History { query, lines }, x, rng);
        let outweighed: usize = net
            .rules(x)
            .iter()
            .map(|rule| rule.stated.outweighs().len())
            .sum();
        let work = (self.view.marks.len() + 2) * net.size(x) * 4;
        meter.spend((work + net.children(x).len() + outweighed) as u64)
    }

    fn has_fault(&self, query: Query, x: usize) -> bool {
        let lines = &self.lines;
        lines[x]
            .iter()
            .any(|event| History { query, lines }.is_fault(x, event))
    }

    /// The variables that some events jump with, and those that their rules test.
    fn causes<'e>(
        query: Query,
        events: impl IntoIterator<Item = &'e Event>,
    ) -> impl Iterator<Item = usize> {
        events
            .into_iter()
            .filter_map(Event::by)
            .flat_map(move |by| {
                let tests = query.net.rules(by).iter().flat_map(|rule| &rule.when);
                [by].into_iter().chain(tests.map(|test| test.0))
            })
    }

    fn suspect(&mut self, x: usize) {
        if !std::mem::replace(&mut self.is_suspect[x], true) {
            self.suspects.push(x as u32);
        }
    }

    /// Takes a random variable with a fault, adds to its weight, and refits it and then what
    /// its faults depend on, until the fault is gone.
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
        self.look(query, x, rng, meter)?;
        self.refit(query, bounds, x, rng, meter)?;
        let lines = &self.lines;
        let faults = lines[x]
            .iter()
            .filter(|event| History { query, lines }.is_fault(x, event));
        let causes = Vec::from_iter(Self::causes(query, faults));
        let parents = second.iter().chain(first).map(|parent| parent.var());
        for y in causes
            .into_iter()
            .chain(parents)
            .filter(|&y| !bounds.is_frozen(y))
        {
            if !self.has_fault(query, x) {
                break;
            }
            self.look(query, y, rng, meter)?;
            self.refit(query, bounds, y, rng, meter)?;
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
        let bonus =
            (BONUS_PER_SPARE * self.draft.spare / self.view.windows.len()).min(MAX_BONUS) as i64;
        let prices = Prices {
            fault: |y: usize| FAULT * i64::from(self.weights[y]),
            flip: || i64::from(rng.next_u32() >> 26) - bonus,
            ceiling: i64::MAX / 4,
        };
        let lines = &self.lines;
        (self.viterbi).run(History { query, lines }, alive, &self.view, prices);
        (self.viterbi).trace(query, &self.view, rng, &mut self.lines[x]);
        if query.net.has_rules() {
            self.hope(query, bounds, x, rng);
        }
        self.shift_children(x, query.start[x], u32::wrapping_add);
        let children = query.net.children(x).iter().map(|child| child.var());
        let jumps = (self.view.marks.iter())
            .filter(|mark| matches!(mark.role, Role::Follower | Role::Tester));
        let jumping = Vec::from_iter(jumps.map(|mark| mark.var as usize));
        for y in children.chain([x]).chain(jumping) {
            if self.has_fault(query, y) {
                self.suspect(y);
            }
        }
        Ok(())
    }

    /// Turns about half of the faults of `x` into jumps with variables that outweigh it. These are
    /// still faults, but ones that those variables can mend.
    fn hope(&mut self, query: Query, bounds: &Bounds, x: usize, rng: &mut impl Rng) {
        let over = query.net.rules_over(x);
        for at in (0..self.lines[x].len()).filter(|_| over.len() > 0) {
            let (lines, event) = (&self.lines, self.lines[x][at]);
            // Its turn changes, which must not take it past another event of its own.
            if (History { query, lines }).is_fault(x, &event)
                && lines[x]
                    .iter()
                    .filter(|other| other.time == event.time)
                    .count()
                    == 1
                && below(2, rng) == 0
            {
                let rules = over
                    .clone()
                    .skip(below(over.len(), rng))
                    .chain(over.clone());
                if let Some(by) = rules.map(|rule| rule.var).find(|&by| !bounds.is_frozen(by)) {
                    self.lines[x][at].row = jump_with(by);
                }
            }
        }
    }

    /// Takes the value of `x`, which must be in view, out of the rows of its children's flips, or
    /// puts it in.
    fn shift_children(&mut self, x: usize, mut value: Value, shift: impl Fn(u32, u32) -> u32) {
        let mut next = 0;
        for mark in self
            .view
            .marks
            .iter()
            .filter(|mark| mark.role == Role::Child)
        {
            while let Some(event) = self.lines[x].get(next)
                && event.moment(x) < (mark.time, mark.turn)
            {
                (value, next) = (event.to, next + 1);
            }
            let row = &mut self.lines[mark.var as usize][mark.index as usize].row;
            *row = shift(*row, value.index() as u32 * mark.stride);
        }
    }
}
