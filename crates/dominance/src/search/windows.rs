//! Time as one variable sees it: cut into windows by the flips of its neighbours.

use cpnet_core::{Order, Value, ValueSet};
use rand::{Rng, RngExt};

use super::event::{Event, jump_with, jumps_with};
use super::jumps::History;
use crate::flat::row_in;

/// The time around which a variable flips when no neighbour does.
const MIDDLE: u64 = 1 << 63;

/// The width of the first and the last window. They reach past all neighbours' flips, so that a
/// long chain of causes spreads out rather than crowding into one end.
const MARGIN: u64 = 1 << 38;

/// In a narrower window a flip takes the last moment, since random times would soon use up what is
/// left of it.
const NARROW: u64 = 1 << 20;

/// The most variables whose flips one look offers as chances to jump.
const MAX_OUTWEIGHERS: usize = 6;

/// What another variable's event is to the variable in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It changes its row.
    Parent,
    /// A flip that depends on its value.
    Child,
    /// A flip with which it can jump.
    Chance,
    /// A jump that needs a flip of it.
    Follower,
    /// A jump whose rule depends on its value.
    Tester,
}

/// A neighbour's event.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub time: u64,
    pub turn: u32,
    pub var: u32,
    /// Its place on the neighbour's timeline; for a chance, in [`Windows::chances`].
    pub index: u32,
    pub stride: u32,
    pub role: Role,
}

impl Mark {
    fn new(role: Role, (time, turn): (u64, u32), var: usize, index: usize, stride: u32) -> Self {
        Self {
            time,
            turn,
            var: var as u32,
            index: index as u32,
            stride,
            role,
        }
    }

    /// Whether the event can become a fault when the variable in view changes its timeline.
    pub fn depends(&self) -> bool {
        !matches!(self.role, Role::Parent | Role::Chance)
    }
}

/// The times from `first` to `last`, during which no neighbour changes. A chance, and the time at
/// which followers jump, are windows of their own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    first: u64,
    last: u64,
    pub row: u32,
    /// The number of marks before it.
    pub marks: u32,
}

impl Window {
    #[inline]
    pub fn is_chance(&self) -> bool {
        jumps_with(self.row).is_some()
    }

    /// A flip at the beginning of one of so many equal pieces of the window.
    pub fn early_event(&self, from: Value, to: Value, piece: u64, pieces: usize) -> Event {
        Event {
            time: self.first + (self.last - self.first) / pieces as u64 * piece,
            row: self.row,
            from,
            to,
        }
    }

    /// A flip at a random time in the window, but not before `earliest`.
    pub fn event(&self, from: Value, to: Value, earliest: u64, rng: &mut impl Rng) -> Event {
        let first = self.first.max(earliest);
        let width = self.last - first;
        let time = if width < NARROW {
            self.last
        } else {
            first + ((u128::from(width) * u128::from(rng.next_u32())) >> 32) as u64
        };
        Event {
            time,
            row: self.row,
            from,
            to,
        }
    }
}

/// The marks and windows of one variable, in the order of time.
#[derive(Debug, Default)]
pub(super) struct Windows {
    pub var: usize,
    pub marks: Vec<Mark>,
    pub windows: Vec<Window>,
    /// For each chance, the values from which the variable can take it.
    chances: Vec<ValueSet>,
}

impl Windows {
    /// Looks at the timelines from the variable `x`.
    pub fn gather(&mut self, history: History, x: usize, rng: &mut impl Rng) {
        let History { query, lines } = history;
        self.var = x;
        self.marks.clear();
        let net = query.net;
        for (links, role) in [
            (net.parents(x), Role::Parent),
            (net.children(x), Role::Child),
        ] {
            for link in links {
                let (y, events) = (link.var(), lines[link.var()].iter().enumerate());
                let marks =
                    events.map(|(at, event)| Mark::new(role, event.moment(y), y, at, link.stride));
                self.marks.extend(marks);
            }
        }
        if net.has_rules() {
            // A child's jump does not depend on its row.
            self.marks
                .retain(|mark| mark.role == Role::Parent || mark.turn % 2 == 0);
            self.add_dependent_jumps(history);
            self.add_chances(history, rng);
        }
        (self.marks).sort_unstable_by_key(|mark| {
            u128::from(mark.time) << 64 | u128::from(mark.turn) << 32 | u128::from(mark.index)
        });
        self.cut(history);
    }

    fn add_dependent_jumps(&mut self, history: History) {
        let (x, mut last) = (self.var, None);
        let testers = history.query.net.testers(x);
        for by in testers
            .filter(|&by| by != x && last.replace(by) != Some(by))
            .chain([x])
        {
            let role = if by == x {
                Role::Follower
            } else {
                Role::Tester
            };
            for (y, at) in history.jumps_with(by).filter(|&(y, _)| y != x) {
                let moment = (history.lines[y][at].time, 2 * by as u32);
                self.marks.push(Mark::new(role, moment, y, at, 0));
            }
        }
    }

    /// Adds the chances that go with the variables which it now jumps with, and a few others.
    fn add_chances(&mut self, history: History, rng: &mut impl Rng) {
        let (x, History { query, lines }) = (self.var, history);
        let over = query.net.rules_over(x);
        let first = if over.len() > MAX_OUTWEIGHERS {
            rng.random_range(0..over.len())
        } else {
            0
        };
        let others = (over.clone().skip(first).chain(over.take(first))).map(|rule| rule.var);
        let others = others
            .filter(|&by| !lines[by].is_empty())
            .take(MAX_OUTWEIGHERS);
        let mut outweighers = Vec::from_iter(lines[x].iter().filter_map(Event::by).chain(others));
        outweighers.sort_unstable();
        outweighers.dedup();
        self.chances.clear();
        for by in outweighers {
            let is_tested = query.net.testers(x).any(|tester| tester == by);
            let mut last = None;
            let flips = lines[by].iter().filter(|event| event.by().is_none());
            for time in flips
                .map(|flip| flip.time)
                .filter(|&time| last.replace(time) != Some(time))
            {
                let allows = |from| history.allows(x, by, time, Some((x, from)));
                let from = match is_tested {
                    true => Value::range(query.net.size(x))
                        .filter(|&from| allows(from))
                        .collect(),
                    false if allows(query.start[x]) => ValueSet::full(query.net.size(x)),
                    false => ValueSet::EMPTY,
                };
                if !from.is_empty() {
                    let moment = (time, 2 * by as u32 + 1);
                    self.marks
                        .push(Mark::new(Role::Chance, moment, by, self.chances.len(), 0));
                    self.chances.push(from);
                }
            }
        }
    }

    /// Fills `windows`.
    fn cut(&mut self, History { query, lines }: History) {
        let own_turn = 2 * self.var as u32;
        self.windows.clear();
        let mut row = row_in(query.net.parents(self.var), query.start) as u32;
        let mut first =
            (self.marks.first().map_or(MIDDLE, |mark| mark.time)).saturating_sub(MARGIN);
        for (mark, marks) in self.marks.iter().zip(0..) {
            let mut push = |first, last, row| {
                self.windows.push(Window {
                    first,
                    last,
                    row,
                    marks,
                });
            };
            let end = mark.time + u64::from(mark.turn > own_turn);
            if first < end {
                push(first, end - 1, row);
                first = end;
            }
            match mark.role {
                Role::Parent => {
                    let Event { from, to, .. } = lines[mark.var as usize][mark.index as usize];
                    row = row + to.index() as u32 * mark.stride - from.index() as u32 * mark.stride;
                }
                Role::Chance => push(mark.time, mark.time, jump_with(mark.var as usize)),
                Role::Follower if first == mark.time => {
                    push(first, first, row);
                    first += 1;
                }
                _ => {}
            }
        }
        let last = first.saturating_add(MARGIN).min(u64::MAX - 1).max(first);
        self.windows.push(Window {
            first,
            last,
            row,
            marks: self.marks.len() as u32,
        });
    }

    /// The values to which a variable with these rows and this size can go in a window.
    #[inline(always)]
    pub fn moves(&self, window: &Window, rows: &[Order], size: usize, from: Value) -> ValueSet {
        match window.is_chance() {
            false => rows[window.row as usize].better_than(from),
            true => self.jumps(window, size, from),
        }
    }

    #[cold]
    fn jumps(&self, window: &Window, size: usize, from: Value) -> ValueSet {
        let chance = self.marks[window.marks as usize].index as usize;
        match self.chances[chance].contains(from) {
            true => ValueSet::full(size) - ValueSet::single(from),
            false => ValueSet::EMPTY,
        }
    }

    /// The jumps that need a flip in a window.
    pub fn followers(&self, window: &Window) -> &[Mark] {
        let rest = &self.marks[window.marks as usize..];
        let follows = |mark: &&Mark| mark.role == Role::Follower && mark.time == window.first;
        &rest[..rest.iter().take_while(follows).count()]
    }
}

/// Evenly spaced times, for a sequence of flips.
pub(super) fn spaced() -> impl Iterator<Item = u64> {
    (MIDDLE..).step_by(1 << 32)
}
