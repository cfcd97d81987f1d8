//! The shortest sequence, by A* (Hart, Nilsson and Raphael, 1968).

use cpnet_core::{Exhausted, Meter};

use super::patterns::Patterns;
use super::useful::Useful;
use super::visited::Visited;
use crate::budget::{capped, within};
use crate::change::Change;
use crate::flat::Query;
use crate::part::Part;

/// The outcomes of a pattern in each try, with the steps for each member that its search may take.
/// Large patterns cost more than an easy search.
const TRIES: [(usize, u64); 3] = [(64, 1 << 14), (1024, 1 << 19), (1 << 14, u64::MAX)];

/// A sequence of the fewest steps in a part that leaves nothing out, if it has fewer than `known`.
pub(super) fn shorter(
    query: Query,
    part: &Part,
    known: usize,
    meter: &mut Meter,
) -> Result<Option<Vec<Change>>, Exhausted> {
    for (outcomes, steps) in TRIES {
        let patterns = Patterns::new(query, part, outcomes, meter)?;
        let steps = steps.saturating_mul(part.members.len() as u64);
        let run = |meter: &mut Meter| search(query, part, &patterns, known, meter);
        match within(capped(meter.remaining(), steps), meter, run) {
            (Err(Exhausted::Steps), left) => left?,
            (found, _) => return found,
        }
    }
    Err(Exhausted::Steps)
}

/// The best way to an outcome so far.
#[derive(Clone, Copy, Default)]
struct Way {
    before: u32,
    steps: u32,
}

/// The outcomes that have been met.
struct Open {
    visited: Visited<Way>,
    /// For each bound on the whole length, the outcomes to expand with their steps so far.
    buckets: Vec<Vec<(u32, u32)>>,
}

impl Open {
    /// Opens an outcome that is at least `left` steps from the goal, if this way there can help.
    fn meet(&mut self, outcome: &[u64], way: Way, left: usize) {
        let Some(bucket) = self.buckets.get_mut(way.steps as usize + left) else {
            return;
        };
        let number = match self.visited.insert(outcome, way) {
            None => self.visited.len() - 1,
            Some(known) if way.steps < self.visited.notes[known].steps => known,
            Some(_) => return,
        };
        self.visited.notes[number] = way;
        bucket.push((number as u32, way.steps));
    }
}

fn search(
    query: Query,
    part: &Part,
    patterns: &Patterns,
    known: usize,
    meter: &mut Meter,
) -> Result<Option<Vec<Change>>, Exhausted> {
    let (mut useful, mut at) = (
        Useful::new(part, part.project(query.goal)),
        part.project(query.start),
    );
    let mut packed = useful.packing.pack(at.iter().copied());
    let (mut next, mut entries) = (Vec::new(), Vec::new());
    let mut open = Open {
        visited: Visited::new(&useful.packing),
        buckets: vec![Vec::new(); known],
    };
    open.meet(&packed, Way::default(), patterns.look_up(&at, &mut entries));
    for bound in 0..known {
        while let Some((before, steps)) = open.buckets[bound].pop() {
            let (visited, number) = (&open.visited, before as usize);
            if visited.notes[number].steps < steps {
                continue;
            }
            (useful.packing).follow(&mut packed, visited.get(number), |x, _, to| at[x] = to);
            if useful.has_arrived(&at) {
                let before = visited.back(number, |way| way.before).skip(1);
                return Ok(Some(useful.changes(before.map(|at| visited.get(at)))));
            }
            useful.find(&mut at, meter)?;
            meter.spend((6 * at.len() + 12 * useful.moves.len()) as u64)?;
            let (left, steps) = (patterns.look_up(&at, &mut entries), steps + 1);
            for step in &useful.moves {
                let x = step.member;
                if let Some(change) = patterns.change(&entries, x, at[x], step.to) {
                    useful.apply(step, &packed, &mut next);
                    open.meet(
                        &next,
                        Way { before, steps },
                        left.saturating_add_signed(change),
                    );
                    open.visited.fit(meter)?;
                }
            }
        }
    }
    Ok(None)
}
