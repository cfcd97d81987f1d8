//! The shortest sequence, by A* (Hart, Nilsson and Raphael, 1968).

use cpnet_core::{Exhausted, Meter, Value};

use super::patterns::Patterns;
use super::useful::Useful;
use super::visited::{Packing, Visited};
use crate::budget::{capped, within};
use crate::flat::Query;
use crate::part::{Part, Step};

/// The outcomes of a pattern in each try, with the steps for each member that its search may take.
/// Large patterns cost more than an easy search.
const TRIES: [(usize, u64); 3] = [(64, 1 << 14), (1024, 1 << 19), (1 << 14, u64::MAX)];

/// A sequence of the fewest flips in a part that leaves nothing out, if it has fewer than `known`.
pub(super) fn shorter(
    query: Query,
    part: &Part,
    known: usize,
    meter: &mut Meter,
) -> Result<Option<Vec<Step>>, Exhausted> {
    for (outcomes, steps) in TRIES {
        let patterns = Patterns::new(query, part, outcomes, meter)?;
        let steps = steps.saturating_mul(part.members.len() as u64);
        let search = |meter: &mut Meter| AStar::new(query, part, &patterns, known).run(meter);
        match within(capped(meter.remaining(), steps), meter, search) {
            (Err(Exhausted::Steps), left) => left?,
            (found, _) => return found,
        }
    }
    Err(Exhausted::Steps)
}

/// The best way to an outcome so far.
#[derive(Clone, Copy)]
struct Way {
    before: u32,
    flips: u32,
}

struct AStar<'a> {
    part: &'a Part,
    patterns: &'a Patterns,
    goal: Vec<Value>,
    known: usize,
    packing: Packing,
    visited: Visited<Way>,
    /// For each bound on the whole length, the outcomes to expand with their flips so far.
    open: Vec<Vec<(u32, u32)>>,
}

impl<'a> AStar<'a> {
    fn new(query: Query, part: &'a Part, patterns: &'a Patterns, known: usize) -> Self {
        let packing = Packing::new(part.members.iter().map(|member| member.size()));
        let mut search = Self {
            part,
            patterns,
            goal: part.project(query.goal),
            known,
            visited: Visited::new(&packing),
            packing,
            open: vec![Vec::new(); known],
        };
        let start = part.project(query.start);
        let left = patterns.look_up(&start, &mut Vec::new());
        let way = Way {
            before: 0,
            flips: 0,
        };
        search.meet(&search.packing.pack(start.into_iter()), way, left);
        search
    }

    fn run(&mut self, meter: &mut Meter) -> Result<Option<Vec<Step>>, Exhausted> {
        let (mut at, mut packed, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        let mut useful = Useful::default();
        for bound in 0..self.known {
            while let Some((number, so_far)) = self.open[bound].pop() {
                if self.visited.notes[number as usize].flips < so_far {
                    continue;
                }
                packed.clear();
                packed.extend_from_slice(self.visited.get(number as usize));
                at.clear();
                at.extend((0..self.goal.len()).map(|x| self.packing.get(&packed, x)));
                if at == self.goal {
                    let path =
                        (self.visited).path(&self.packing, number as usize, |way| way.before);
                    return Ok(Some(path));
                }
                let flips = useful.flips(self.part, &at, &self.goal);
                meter.spend((8 * at.len() + 16 * flips.len()) as u64)?;
                self.visited.fit(meter)?;
                let left = self.patterns.look_up(&at, &mut entries);
                let way = Way {
                    before: number,
                    flips: so_far + 1,
                };
                for &(x, to) in flips {
                    if let Some(change) = self.patterns.change(&entries, x, at[x], to) {
                        self.packing.set(&mut packed, x, to);
                        self.meet(&packed, way, left.saturating_add_signed(change));
                        self.packing.set(&mut packed, x, at[x]);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Opens an outcome that is at least `left` flips from the goal, if this way there can help.
    fn meet(&mut self, outcome: &[u64], way: Way, left: usize) {
        let Some(open) = self.open.get_mut(way.flips as usize + left) else {
            return;
        };
        let number = match self.visited.insert(outcome, way) {
            None => self.visited.len() - 1,
            Some(known) if way.flips < self.visited.notes[known].flips => known,
            Some(_) => return,
        };
        self.visited.notes[number] = way;
        open.push((number as u32, way.flips));
    }
}
