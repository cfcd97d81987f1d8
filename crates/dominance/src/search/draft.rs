//! A variable's first timeline, drawn while nothing depends on it yet.

use cpnet_core::{Value, ValueSet};
use rand::Rng;

use super::event::Event;
use super::windows::Windows;
use crate::flat::Query;

#[derive(Debug, Default)]
pub(super) struct Draft {
    /// The flips that a timeline should have if it can.
    pub spare: usize,
    /// Whether it takes, until it has those, the smallest improvement at the earliest time, and among
    /// equal ones the value that it has not held for longest. Sequences that must be very long leave
    /// no room for random choices.
    pub eager: bool,
    /// The values from which the goal can be reached in the last 0, 1, 2, … windows.
    viable: Vec<ValueSet>,
    /// The flip with which an eager timeline last left each value.
    left_at: Vec<usize>,
}

impl Draft {
    /// Draws a faultless timeline for the variable in view, if there is one and no other event
    /// depends on it.
    pub fn draw(
        &mut self,
        query: Query,
        view: &Windows,
        line: &mut Vec<Event>,
        rng: &mut impl Rng,
    ) -> bool {
        let (x, windows) = (view.var, &view.windows);
        let (size, rows) = (query.net.size(x), query.net.rows(x));
        let viable = self.walk_back(query, view);
        let mut at = query.start[x];
        if !viable.contains(at) || view.marks.iter().any(|mark| mark.depends()) {
            return false;
        }
        let viable_in = |windows| self.viable.get(windows).unwrap_or(&viable);
        line.clear();
        self.left_at.clear();
        self.left_at.resize(if self.eager { size } else { 0 }, 0);
        for (window, later) in windows.iter().zip((0..windows.len()).rev()) {
            if line.len() >= self.spare && at == query.goal[x] {
                break;
            }
            let moves = |from| view.moves(window, rows, size, from);
            for flips in 0..if window.is_chance() { 1 } else { size as u64 } {
                let wanted = self.spare.saturating_sub(line.len());
                let may_go_on = wanted > 0 && !window.is_chance();
                let options = moves(at) & viable_in(later + usize::from(may_go_on));
                if options.is_empty() {
                    break;
                }
                let event = if self.eager && wanted > 0 {
                    self.left_at[at.index()] = line.len() + 1;
                    let rank = |&to: &Value| (size - moves(to).len(), self.left_at[to.index()]);
                    window.early_event(
                        at,
                        options.iter().min_by_key(rank).unwrap_or(at),
                        flips,
                        size,
                    )
                } else if viable_in(later).contains(at) && below(later + 1, rng) >= 2 * wanted {
                    // Spare flips are spread over the windows that are left.
                    break;
                } else {
                    let to = options.iter().nth(below(options.len(), rng)).unwrap_or(at);
                    window.event(at, to, line.last().map_or(0, |event| event.time), rng)
                };
                line.push(event);
                at = event.to;
            }
        }
        true
    }

    /// Fills `viable` until it holds all values, and gives the last set.
    fn walk_back(&mut self, query: Query, view: &Windows) -> ValueSet {
        let (size, rows) = (query.net.size(view.var), query.net.rows(view.var));
        let (all, mut viable) = (ValueSet::full(size), ValueSet::single(query.goal[view.var]));
        self.viable.clear();
        for window in view.windows.iter().rev() {
            let later = viable.clone();
            for from in Value::range(size).filter(|&from| !later.contains(from)) {
                if view.moves(window, rows, size, from).intersects(&later) {
                    viable.insert(from);
                }
            }
            self.viable.push(later);
            if viable == all {
                break;
            }
        }
        viable
    }
}

/// A random number below `count`, or 0.
pub(super) fn below(count: usize, rng: &mut impl Rng) -> usize {
    ((u64::from(rng.next_u32()) * count as u64) >> 32) as usize
}
