//! Depth-first search in which descendants flip first, and a variable only when they cannot. It
//! follows counters and other nested loops, whose sequences are long but leave little choice.

use cpnet_core::{Exhausted, Meter};

use super::useful::Useful;
use super::visited::Visited;
use crate::change::Change;
use crate::flat::Query;
use crate::part::Part;

/// A sequence for a part that leaves nothing out, if there is any.
pub(super) fn path(
    query: Query,
    part: &Part,
    meter: &mut Meter,
) -> Result<Option<Vec<Change>>, Exhausted> {
    let (mut useful, mut at) = (
        Useful::new(part, part.project(query.goal)),
        part.project(query.start),
    );
    let (mut packed, mut next) = (useful.packing.pack(at.iter().copied()), Vec::new());
    let (mut visited, mut open) = (Visited::new(&useful.packing), vec![0]);
    visited.insert(&packed, 0);
    while let Some(number) = open.pop() {
        (useful.packing).follow(&mut packed, visited.get(number), |x, _, to| at[x] = to);
        if useful.has_arrived(&at) {
            let before = visited.back(number, |&before| before).skip(1);
            return Ok(Some(useful.changes(before.map(|at| visited.get(at)))));
        }
        useful.find(&mut at, meter)?;
        for step in &useful.moves {
            useful.apply(step, &packed, &mut next);
            if visited.insert(&next, number as u32).is_none() {
                open.push(visited.len() - 1);
            }
            visited.fit(meter)?;
        }
    }
    Ok(None)
}
