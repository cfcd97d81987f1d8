//! Potentials: sums of a term for each value, and for each two values of neighbours, that every flip
//! raises. A net that comes from a utility with pairwise interactions has one, however cyclic it is.
//!
//! A potential proves that there is no improving cycle. One that is lower at the goal than at the start
//! refutes a query (Seipp, Pommerening, Sievers, Wehrle, Fawcett and Alkhazraji, "Fast Downward Aidos",
//! 2016). The terms solve linear inequalities, which are relaxed one at a time (Motzkin and Schoenberg,
//! 1954), in integers so that the proof is exact.

use cpnet_core::{Exhausted, Meter, Value};
use rustc_hash::FxHashMap;

use crate::part::Part;

/// A broken inequality is overshot by this much, so that rounding does not matter.
const MARGIN: i64 = 1 << 12;

/// A neighbour of a member, and where their terms lie.
#[derive(Clone, Copy)]
struct Neighbour {
    member: usize,
    first: usize,
    /// What the member's own value and the neighbour's add to the place of a term.
    strides: [usize; 2],
    /// What the neighbour's value adds to the row, unless it is only a child.
    row_stride: Option<usize>,
}

impl Neighbour {
    fn term(self, own: Value, other: Value) -> usize {
        self.first + self.strides[0] * own.index() + self.strides[1] * other.index()
    }
}

/// The search for a potential of a part without rules. It goes on from where its budget ran out.
pub(crate) struct Potential {
    terms: Vec<i64>,
    neighbours: Vec<Vec<Neighbour>>,
    /// The members some of whose flips may not raise the sum.
    unchecked: Vec<bool>,
    /// Pairs of terms, of which the first must add up to more than the second.
    goal: Vec<[usize; 2]>,
}

impl Potential {
    pub fn new(part: &Part, meter: &Meter) -> Result<Self, Exhausted> {
        let (mut neighbours, mut count) = (vec![Vec::new(); part.members.len()], part.facts());
        let mut places = FxHashMap::default();
        for (x, member) in part.members.iter().enumerate() {
            for link in &member.parents {
                let y = link.var();
                let place = *places.entry((x, y)).or_insert(neighbours[x].len());
                if place == neighbours[x].len() {
                    places.insert((y, x), neighbours[y].len());
                    let neighbour = |member, strides| Neighbour {
                        member,
                        first: count,
                        strides,
                        row_stride: None,
                    };
                    neighbours[x].push(neighbour(y, [1, member.size()]));
                    neighbours[y].push(neighbour(x, [member.size(), 1]));
                    count += member.size() * part.members[y].size();
                }
                neighbours[x][place].row_stride = Some(link.stride());
            }
        }
        meter.hold(count.saturating_mul(size_of::<i64>()))?;
        Ok(Self {
            terms: vec![0; count],
            unchecked: vec![true; neighbours.len()],
            neighbours,
            goal: Vec::new(),
        })
    }

    /// Also asks that the potential be lower at `goal` than at `start`, which must differ.
    pub fn separating(mut self, part: &Part, start: &[Value], goal: &[Value]) -> Self {
        for (x, member) in part.members.iter().enumerate() {
            self.goal.push([start, goal].map(|at| member.fact(at[x])));
            let later = self.neighbours[x].iter().filter(|other| other.member > x);
            (self.goal).extend(
                later.map(|other| [start, goal].map(|at| other.term(at[x], at[other.member]))),
            );
        }
        self.goal.retain(|[more, less]| more != less);
        self
    }

    /// Ends when it has found a potential. If there is none, it uses up the budget.
    pub fn run(&mut self, part: &Part, meter: &mut Meter) -> Result<(), Exhausted> {
        let mut pairs = Vec::new();
        loop {
            meter.spend((self.goal.len() + self.unchecked.len()) as u64)?;
            if !self.goal.is_empty() && relax(&mut self.terms, &self.goal) {
                self.unchecked.fill(true);
            }
            if !self.unchecked.contains(&true) {
                return Ok(());
            }
            for x in 0..self.unchecked.len() {
                if std::mem::take(&mut self.unchecked[x]) {
                    let work = self.relax_flips(part, x, &mut pairs);
                    meter.spend(work as u64)?;
                }
            }
        }
    }

    /// Makes each flip of a member in turn raise the sum, and gives a measure of the work.
    fn relax_flips(&mut self, part: &Part, x: usize, pairs: &mut Vec<[usize; 2]>) -> usize {
        let (member, mut work, mut changed) = (&part.members[x], 0, false);
        let mut held = vec![None; self.neighbours[x].len()];
        for row in 0..member.rows.len() {
            for (held, other) in held.iter_mut().zip(&self.neighbours[x]) {
                let size = part.members[other.member].size();
                *held = (other.row_stride).map(|stride| Value::new(row / stride % size));
            }
            for from in member.domain() {
                for to in member.moves(row, from).iter() {
                    pairs.clear();
                    pairs.push([member.fact(to), member.fact(from)]);
                    for (&held, other) in held.iter().zip(&self.neighbours[x]) {
                        let pair = |value| [other.term(to, value), other.term(from, value)];
                        // A child may hold any value, so the worst one counts.
                        let worst = || {
                            let pairs = part.members[other.member].domain().map(pair);
                            pairs.min_by_key(|&[more, less]| self.terms[more] - self.terms[less])
                        };
                        pairs.extend(held.map(pair).or_else(worst));
                    }
                    changed |= relax(&mut self.terms, pairs);
                    work += pairs.len();
                }
            }
            work += held.len() + member.size();
        }
        self.unchecked[x] = changed;
        (self.neighbours[x].iter()).for_each(|other| self.unchecked[other.member] |= changed);
        work
    }
}

/// Unless the first terms of the pairs add up to more than the second, moves them to the other side of
/// that border, nearly as far as they were from it. Tells whether it did.
fn relax(terms: &mut [i64], pairs: &[[usize; 2]]) -> bool {
    let excess: i64 = pairs
        .iter()
        .map(|&[more, less]| terms[more] - terms[less])
        .sum();
    if excess <= 0 {
        let step = (MARGIN - excess) * 9 / (10 * pairs.len() as i64) + 1;
        for &[more, less] in pairs {
            (terms[more], terms[less]) = (terms[more] + step, terms[less] - step);
        }
    }
    excess <= 0
}
