//! Breadth-first search from both ends (Pohl, "Bi-directional search", 1971). It settles any query
//! in which few outcomes can be reached from one of them, however long the sequence is.
//!
//! Flips of two variables that are not neighbours commute, so they are tried in one order only.
//! Breadth-first search still meets each outcome at its true distance (Holte and Burch, "Automatic
//! move pruning for single-agent search", 2014).

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Order, Value, ValueSet};
use fixedbitset::FixedBitSet;

use super::visited::{Packing, Visited};
use crate::change::{Change, Reach};
use crate::flat::{Query, row_in};
use crate::lists::Link;

/// The steps for looking an outcome up in a hash table.
const STEPS_PER_HASH: usize = 8;

/// Outcomes of at most this many bits are looked up in a set of bits instead.
const MAX_DIRECT_BITS: usize = 28;

/// The two ends, which are also the numbers of their outcomes.
const START: usize = 0;
const GOAL: usize = 1;

/// A variable that may flip.
#[derive(Debug)]
struct Member<'a> {
    position: usize,
    rows: &'a [Order],
    alive: Vec<Value>,
    children: Vec<Link>,
    /// Its parents and children that come before it, ascending.
    earlier: Vec<usize>,
}

/// How an outcome was first met.
#[derive(Clone, Copy, Debug)]
struct Origin {
    before: u32,
    /// Twice the member that flipped, plus the end that the search came from.
    member_and_end: u32,
}

impl Origin {
    fn new(before: usize, member: usize, end: usize) -> Self {
        Self {
            before: before as u32,
            member_and_end: (2 * member + end) as u32,
        }
    }

    fn member(self) -> usize {
        self.member_and_end as usize / 2
    }

    fn end(self) -> usize {
        self.member_and_end as usize % 2
    }
}

/// The outcomes that either end has met.
#[derive(Debug)]
struct Seen {
    visited: Visited<Origin>,
    /// For each packed outcome, a bit for each end; or nothing, if they are too many.
    direct: Vec<u8>,
}

impl Seen {
    /// Adds an outcome if it is new. Gives its number if the other end has met it.
    #[inline]
    fn add(&mut self, outcome: &[u64], origin: Origin) -> Option<usize> {
        let Some(byte) = self.direct.get_mut((outcome[0] / 4) as usize) else {
            let known = self.visited.insert(outcome, origin);
            return known.filter(|&known| self.visited.notes[known].end() != origin.end());
        };
        let (shift, own) = (outcome[0] % 4 * 2, 1 << origin.end());
        match *byte >> shift & 3 {
            0 => {
                *byte |= own << shift;
                self.visited.push(outcome, origin);
                None
            }
            ends if ends == own => None,
            _ => (0..self.visited.len()).rfind(|&number| self.visited.get(number)[0] == outcome[0]),
        }
    }
}

/// The search from one end.
#[derive(Debug)]
struct Frontier {
    /// The outcomes of its last layer that are still to be expanded.
    layer: Range<usize>,
    met: usize,
    /// The outcome that it expanded last, with the members' rows. The next differs little from it.
    at: Vec<u64>,
    rows: Vec<usize>,
    /// Every member that can flip there, among others.
    movable: FixedBitSet,
}

/// The search, which goes on from where its budget ran out.
#[derive(Debug)]
pub(super) struct Frontiers<'a> {
    members: Vec<Member<'a>>,
    packing: Packing,
    seen: Seen,
    ends: [Frontier; 2],
    /// The end whose layer is being expanded, and where the next layer begins.
    turn: (usize, usize),
}

impl<'a> Frontiers<'a> {
    /// The search over the variables at these sorted positions. Start and goal must differ there.
    pub fn new(
        query: Query<'a>,
        vars: &[usize],
        alive: impl Fn(usize) -> ValueSet,
        meter: &Meter,
    ) -> Self {
        let net = query.net;
        let inside = |links: &'a [Link]| {
            let member = |link: &Link| vars.binary_search(&link.var()).ok();
            (links.iter()).filter_map(move |link| Some(Link::new(member(link)?, link.stride())))
        };
        let member = |(x, &position): (usize, &usize)| {
            let neighbours = inside(net.parents(position)).chain(inside(net.children(position)));
            let mut earlier = Vec::from_iter(neighbours.map(Link::var).filter(|&y| y < x));
            earlier.sort_unstable();
            earlier.dedup();
            Member {
                position,
                rows: net.rows(position),
                alive: alive(position).iter().collect(),
                children: inside(net.children(position)).collect(),
                earlier,
            }
        };
        let packing = Packing::new(vars.iter().map(|&x| net.size(x)));
        let direct = (packing.bits() <= MAX_DIRECT_BITS)
            .then(|| (1usize << packing.bits()).div_ceil(4))
            .filter(|&bytes| meter.hold(4 * bytes).is_ok());
        let mut seen = Seen {
            visited: Visited::new(&packing),
            direct: vec![0; direct.unwrap_or(0)],
        };
        let ends = [(START, query.start), (GOAL, query.goal)].map(|(end, outcome)| {
            let at = packing.pack(vars.iter().map(|&x| outcome[x]));
            seen.add(&at, Origin::new(end, 0, end));
            Frontier {
                layer: end..end + 1,
                met: 1,
                at,
                rows: (vars.iter().map(|&x| row_in(net.parents(x), outcome))).collect(),
                movable: (0..vars.len()).collect(),
            }
        });
        Self {
            members: vars.iter().enumerate().map(member).collect(),
            turn: (START, ends.len()),
            packing,
            seen,
            ends,
        }
    }

    /// Before the search, a number of flips that can be made in any combination, at whichever end
    /// that is smaller. Two to its power is a lower bound on the outcomes that can be reached.
    pub fn breadth(&self) -> usize {
        let at_end = |end: usize| {
            let Frontier { at, rows, .. } = &self.ends[end];
            let mut chosen = FixedBitSet::with_capacity(self.members.len());
            for (x, member) in self.members.iter().enumerate() {
                let mut moves = member.moves(rows[x], self.packing.get(at, x), end);
                let is_alone = !member.earlier.iter().any(|&y| chosen[y]);
                chosen.set(x, is_alone && moves.next().is_some());
            }
            chosen.count_ones(..)
        };
        at_end(START).min(at_end(GOAL))
    }

    /// The number of outcomes met so far.
    pub fn met(&self) -> usize {
        self.seen.visited.len()
    }

    /// Decides the query, by the net's positions. A sequence is a shortest one.
    pub fn run(&mut self, meter: &mut Meter) -> Result<Reach, Exhausted> {
        let mut next = vec![0; self.packing.width()];
        loop {
            let (end, first) = self.turn;
            while let Some(number) = self.ends[end].layer.next() {
                let mut steps = 0;
                if let Some(other) = self.expand(end, number, &mut next, &mut steps) {
                    return Ok(Reach::Path(self.path([number, other], end)));
                }
                meter.spend(steps as u64)?;
                self.seen.visited.fit(meter)?;
            }
            if first == self.seen.visited.len() {
                let differences = self.changes(&[GOAL]).into_iter();
                return Ok(Reach::Never(differences.map(Change::var).collect()));
            }
            self.ends[end].layer = first..self.seen.visited.len();
            self.ends[end].met += self.seen.visited.len() - first;
            let smaller = usize::from(self.ends[GOAL].met < self.ends[START].met);
            self.turn = (smaller, self.seen.visited.len());
        }
    }

    /// What changes along some outcomes, by the net's positions.
    fn changes(&self, numbers: &[usize]) -> Vec<Change> {
        let (mut at, mut changes) = (self.seen.visited.get(START).to_vec(), Vec::new());
        for &number in numbers {
            let flip = |x: usize, _, to| changes.push(Change::flip(self.members[x].position, to));
            self.packing
                .follow(&mut at, self.seen.visited.get(number), flip);
        }
        changes
    }

    /// Adds the outcomes that are one flip further from `end`, until the other end has met one.
    fn expand(
        &mut self,
        end: usize,
        number: usize,
        next: &mut [u64],
        steps: &mut usize,
    ) -> Option<usize> {
        let (members, packing) = (&self.members, &self.packing);
        let Frontier {
            at, rows, movable, ..
        } = &mut self.ends[end];
        packing.follow(at, self.seen.visited.get(number), |x, from, to| {
            movable.insert(x);
            for child in &members[x].children {
                let row = &mut rows[child.var()];
                *row = *row + to.index() * child.stride() - from.index() * child.stride();
                movable.insert(child.var());
            }
            *steps += 1 + members[x].children.len() / 4;
        });
        next.iter_mut().zip(&*at).for_each(|(next, &at)| *next = at);
        let look_up = next.len() + STEPS_PER_HASH * usize::from(self.seen.direct.is_empty());
        let last = self.seen.visited.notes[number].member();
        let (mut earlier, mut later) = (members[last].earlier.iter().copied(), last);
        while let Some(x) = earlier.next().or_else(|| next_one(movable, &mut later)) {
            let (from, mut can_move) = (packing.get(at, x), false);
            for to in members[x].moves(rows[x], from, end) {
                (*steps, can_move) = (*steps + look_up, true);
                packing.set(next, x, to);
                if let Some(known) = self.seen.add(next, Origin::new(number, x, end)) {
                    return Some(known);
                }
                packing.set(next, x, from);
            }
            movable.set(x, can_move);
        }
        None
    }

    /// The flips through two outcomes that are one flip apart, of which `end` met the first.
    fn path(&self, mut met: [usize; 2], end: usize) -> Vec<Change> {
        met.rotate_left(end);
        let back = |end: usize| self.seen.visited.back(met[end], |origin| origin.before);
        let mut numbers = Vec::from_iter(back(START));
        numbers.reverse();
        numbers.extend(back(GOAL));
        self.changes(&numbers)
    }
}

impl Member<'_> {
    /// The values that lie one flip further from an end.
    #[inline]
    fn moves(&self, row: usize, from: Value, end: usize) -> impl Iterator<Item = Value> {
        let row = &self.rows[row];
        self.alive.iter().copied().filter(move |&to| match end {
            START => row.prefers(to, from),
            _ => row.prefers(from, to),
        })
    }
}

/// The first member of a set from `next` on, which moves past it.
fn next_one(set: &FixedBitSet, next: &mut usize) -> Option<usize> {
    const BITS: usize = usize::BITS as usize;
    loop {
        let word = set.as_slice().get(*next / BITS)? >> (*next % BITS);
        if word != 0 {
            *next += word.trailing_zeros() as usize + 1;
            return Some(*next - 1);
        }
        *next = (*next / BITS + 1) * BITS;
    }
}
