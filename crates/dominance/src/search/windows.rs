//! Time as one variable sees it: cut into windows by the flips of its neighbours.

use cpnet_core::Value;
use rand::Rng;

use crate::flat::{Query, row_in};

/// The time around which a variable flips when no neighbour does.
const MIDDLE: u64 = 1 << 63;

/// The width of the first and the last window. They reach past all neighbours' flips, so that a
/// long chain of causes spreads out rather than crowding into one end.
const MARGIN: u64 = 1 << 38;

/// In a narrower window a flip takes the last moment, since random times would soon use up what is
/// left of it.
const NARROW: u64 = 1 << 20;

/// A flip on a variable's timeline. Flips at the same time happen in the order of their variables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub time: u64,
    /// The row that applies at that time.
    pub row: u32,
    pub from: Value,
    pub to: Value,
}

/// A neighbour's flip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub time: u64,
    pub var: u32,
    /// Its place on the neighbour's timeline.
    pub index: u32,
    pub stride: u32,
    pub is_child: bool,
}

/// The times from `first` to `last`, during which no neighbour flips.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    first: u64,
    last: u64,
    pub row: u32,
    /// The number of marks before it.
    pub marks: u32,
}

impl Window {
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
}

impl Windows {
    /// Looks at the timelines from the variable `x`.
    pub fn gather(&mut self, query: Query, lines: &[Vec<Event>], x: usize) {
        self.var = x;
        self.marks.clear();
        for (links, is_child) in [(query.net.parents(x), false), (query.net.children(x), true)] {
            for link in links {
                let (var, stride) = (link.var, link.stride);
                let events = lines[link.var()].iter().zip(0..);
                self.marks.extend(events.map(|(event, index)| Mark {
                    time: event.time,
                    var,
                    index,
                    stride,
                    is_child,
                }));
            }
        }
        self.marks
            .sort_unstable_by_key(|mark| (mark.time, mark.var, mark.index));
        self.windows.clear();
        let mut row = row_in(query.net.parents(x), query.start) as u32;
        let mut first = self
            .marks
            .first()
            .map_or(MIDDLE, |mark| mark.time)
            .saturating_sub(MARGIN);
        for (mark, marks) in self.marks.iter().zip(0..) {
            let end = mark.time + u64::from(mark.var as usize > x);
            if first < end {
                self.windows.push(Window {
                    first,
                    last: end - 1,
                    row,
                    marks,
                });
            }
            first = end;
            if !mark.is_child {
                let Event { from, to, .. } = lines[mark.var as usize][mark.index as usize];
                row = row + to.index() as u32 * mark.stride - from.index() as u32 * mark.stride;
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
}

/// Evenly spaced times, for a sequence of flips.
pub(super) fn spaced() -> impl Iterator<Item = u64> {
    (MIDDLE..).step_by(1 << 32)
}
