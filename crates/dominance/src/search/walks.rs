//! The most flips that a binary variable can make while each parent makes so many.
//!
//! The parents' values are a corner of a cube, and their flips are a *walk* along its edges, which
//! the variable *follows* by flipping whenever it can. A step that it does not follow is *lost*, so
//! the best walk is a shortest path over all places on the parents' courses (Brafman and Domshlak,
//! "Structure and complexity in planning with unary operators", 2003).
//!
//! Long courses need not be laid out. Where the variable follows a parent there and back, that
//! parent can use up any even number of steps without loss. It is *pumped*: the search knows only
//! its value, and whether the walk has passed such a corner.

use std::collections::VecDeque;

use cpnet_core::{Exhausted, Meter};

/// The places of a pumped parent: its value, plus `PASSED` once it has had a corner to pump in.
const PUMPED_PLACES: usize = 4;
const PASSED: usize = 2;

/// For each corner, whether the variable can leave its first value there, and whether its second.
/// Bit `i` of a corner says that parent `i` has left its first value.
pub(super) type Cube = [[bool; 2]];

/// Some steps in a row of one parent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub parent: usize,
    pub steps: usize,
    /// Whether the variable flips after each of them.
    pub followed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    flips: usize,
    pumped: bool,
    /// What one place adds to the number of a state, whose lowest bit is the variable's value.
    stride: usize,
}

impl Axis {
    fn places(self) -> usize {
        if self.pumped {
            PUMPED_PLACES
        } else {
            self.flips + 1
        }
    }

    fn place(self, state: usize) -> usize {
        state / self.stride % self.places()
    }

    fn last_place(self) -> usize {
        if self.pumped {
            PASSED + self.flips % 2
        } else {
            self.flips
        }
    }
}

/// The search for best walks. The buffers are reused from variable to variable.
#[derive(Debug, Default)]
pub(super) struct Walks {
    axes: Vec<Axis>,
    /// For each state, the fewest lost steps that lead there, and the state before.
    best: Vec<(u32, u32)>,
    queues: [VecDeque<u32>; 2],
    path: Vec<usize>,
}

impl Walks {
    /// Appends a walk that loses the fewest steps, among those in which each parent makes exactly
    /// its `flips`.
    pub fn best(
        &mut self,
        cube: &Cube,
        flips: impl Iterator<Item = usize>,
        legs: &mut Vec<Leg>,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        self.axes.clear();
        self.axes.extend(flips.enumerate().map(|(i, flips)| {
            let reverses = |corner: usize| cube[corner][0] && cube[corner ^ 1 << i][1];
            Axis {
                flips,
                pumped: flips >= PUMPED_PLACES && (0..cube.len()).any(reverses),
                stride: 0,
            }
        }));
        loop {
            let lost = self.search(cube, meter)?;
            // A walk that passes no corner to pump a parent in loses a step for every two of that
            // parent's, so it cannot be better than one that loses less.
            let fits = |(i, axis): (usize, &Axis)| {
                !axis.pumped
                    || lost.is_some_and(|lost| 2 * lost < axis.flips)
                        && self.steps_of(i) <= axis.flips
            };
            if self.axes.iter().enumerate().all(fits) {
                self.write(legs);
                return Ok(());
            }
            let pumped = self.axes.iter_mut().filter(|axis| axis.pumped);
            if let Some(shortest) = pumped.min_by_key(|axis| axis.flips) {
                shortest.pumped = false;
            }
        }
    }

    /// Fills `path` with the states of a best walk, and gives the steps that it loses.
    fn search(&mut self, cube: &Cube, meter: &mut Meter) -> Result<Option<usize>, Exhausted> {
        let (mut states, mut end) = (2usize, 0usize);
        for axis in &mut self.axes {
            axis.stride = states;
            end = end.saturating_add(states.saturating_mul(axis.last_place()));
            states = states.saturating_mul(axis.places());
        }
        let count = u32::try_from(states).map_err(|_| Exhausted::Memory)?;
        meter.hold(states.saturating_mul(size_of::<(u32, u32)>()))?;
        meter.spend(count.into())?;
        self.best.clear();
        self.best.resize(states, (u32::MAX, 0));
        let first = self.arrive(cube, 0, 0);
        self.best[first] = (0, first as u32);
        self.queues.iter_mut().for_each(VecDeque::clear);
        self.queues[0].push_back(first as u32);
        let mut lost = 0;
        loop {
            let Some(state) = self.queues[0].pop_front().map(|state| state as usize) else {
                if self.queues[1].is_empty() {
                    return Ok(None);
                }
                self.queues.swap(0, 1);
                lost += 1;
                continue;
            };
            if self.best[state].0 < lost {
                continue;
            }
            if state & !1 == end {
                let before = |&state: &usize| (state != first).then(|| self.best[state].1 as usize);
                self.path.clear();
                self.path.extend(std::iter::successors(Some(state), before));
                self.path.reverse();
                return Ok(Some(lost as usize));
            }
            meter.spend(4 * self.axes.len() as u64)?;
            let corner = self.corner(state);
            for (i, axis) in self.axes.iter().enumerate() {
                let next = if axis.pumped && corner >> i & 1 == 1 {
                    state - axis.stride
                } else if axis.pumped || axis.place(state) < axis.flips {
                    state + axis.stride
                } else {
                    continue;
                };
                let next = self.arrive(cube, next, corner ^ 1 << i);
                let loss = u32::from(next & 1 == state & 1);
                if lost + loss < self.best[next].0 {
                    self.best[next] = (lost + loss, state as u32);
                    self.queues[loss as usize].push_back(next as u32);
                }
            }
        }
    }

    fn corner(&self, state: usize) -> usize {
        let axes = self.axes.iter().enumerate();
        axes.map(|(i, axis)| (axis.place(state) & 1) << i).sum()
    }

    /// The state once the variable has flipped in its corner if it can.
    fn arrive(&self, cube: &Cube, state: usize, corner: usize) -> usize {
        let mut state = state ^ usize::from(cube[corner][state & 1]);
        let value = state & 1;
        for (i, axis) in self.axes.iter().enumerate() {
            if axis.pumped
                && cube[corner ^ 1 << i][value]
                && cube[corner][1 - value]
                && axis.place(state) < PASSED
            {
                state += PASSED * axis.stride;
            }
        }
        state
    }

    fn steps_of(&self, parent: usize) -> usize {
        let value = |state: usize| self.axes[parent].place(state) & 1;
        let steps = self.path.windows(2);
        steps.filter(|two| value(two[0]) != value(two[1])).count()
    }

    /// Appends `path` as legs, with each pumped parent's other steps at its first chance.
    fn write(&self, legs: &mut Vec<Leg>) {
        let mut before = None;
        for &state in &self.path {
            legs.extend(before.map(|before| Leg {
                parent: (self.corner(before) ^ self.corner(state)).ilog2() as usize,
                steps: 1,
                followed: before & 1 != state & 1,
            }));
            for (parent, axis) in self.axes.iter().enumerate() {
                let passed = |state| axis.pumped && axis.place(state) >= PASSED;
                if passed(state) && !before.is_some_and(passed) {
                    legs.push(Leg {
                        parent,
                        steps: axis.flips - self.steps_of(parent),
                        followed: true,
                    });
                }
            }
            before = Some(state);
        }
    }
}

#[cfg(test)]
mod tests {
    use cpnet_core::Budget;
    use proptest::prelude::*;
    use rustc_hash::FxHashMap;

    use super::*;

    /// The most flips over every order of the steps that are `left`.
    fn most(
        cube: &Cube,
        (corner, value, left): (usize, usize, Vec<usize>),
        known: &mut FxHashMap<(usize, usize, Vec<usize>), usize>,
    ) -> usize {
        let key = (corner, value, left.clone());
        if let Some(&flips) = known.get(&key) {
            return flips;
        }
        let mut flips = 0;
        if cube[corner][value] {
            flips = 1 + most(cube, (corner, 1 - value, left.clone()), known);
        }
        for i in (0..left.len()).filter(|&i| left[i] > 0) {
            let mut left = left.clone();
            left[i] -= 1;
            flips = flips.max(most(cube, (corner ^ 1 << i, value, left), known));
        }
        known.insert(key, flips);
        flips
    }

    proptest! {
        #![proptest_config(testkit::config(1500))]

        #[test]
        fn pumping_finds_the_best_walk(
            rows in prop::array::uniform8(0..5usize),
            flips in prop::collection::vec(1..12usize, 0..4),
        ) {
            let row = |&row: &usize| [row < 2, row > 2];
            let cube = Vec::from_iter(rows[..1 << flips.len()].iter().map(row));
            let (mut legs, meter) = (Vec::new(), &mut Budget::UNLIMITED.start());
            Walks::default().best(&cube, flips.iter().copied(), &mut legs, meter).unwrap();
            let (mut corner, mut own, mut made) = (0, usize::from(cube[0][0]), vec![0; flips.len()]);
            for leg in legs.iter().flat_map(|leg| std::iter::repeat_n(leg, leg.steps)) {
                corner ^= 1 << leg.parent;
                made[leg.parent] += 1;
                prop_assert_eq!(cube[corner][own % 2], leg.followed);
                own += usize::from(leg.followed);
            }
            prop_assert_eq!(&made, &flips);
            prop_assert_eq!(own, most(&cube, (0, 0, flips), &mut FxHashMap::default()));
        }
    }
}
