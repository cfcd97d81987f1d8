//! Depth-first search in which descendants flip first, and a variable only when they cannot. It
//! follows counters and other nested loops, whose sequences are long but leave little choice.

use cpnet_core::{Exhausted, Meter};

use super::useful::Useful;
use super::visited::{Packing, Visited};
use crate::flat::Query;
use crate::part::{Part, Step};

/// A sequence for a part that leaves nothing out, if there is any.
pub(super) fn path(
    query: Query,
    part: &Part,
    meter: &mut Meter,
) -> Result<Option<Vec<Step>>, Exhausted> {
    let (mut at, goal) = (part.project(query.start), part.project(query.goal));
    let packing = Packing::new(part.members.iter().map(|member| member.size()));
    let mut packed = packing.pack(at.iter().copied());
    let (mut visited, mut useful) = (Visited::new(&packing), Useful::default());
    let mut open = vec![0];
    visited.insert(&packed, 0);
    while let Some(number) = open.pop() {
        packing.follow(&mut packed, visited.get(number), |x, _, to| at[x] = to);
        if at == goal {
            return Ok(Some(visited.path(&packing, number, |&before| before)));
        }
        let flips = useful.flips(part, &at, &goal);
        meter.spend((at.len() + 4 * flips.len()) as u64)?;
        visited.fit(meter)?;
        for &(x, to) in flips {
            packing.set(&mut packed, x, to);
            if visited.insert(&packed, number as u32).is_none() {
                open.push(visited.len() - 1);
            }
            packing.set(&mut packed, x, at[x]);
        }
    }
    Ok(None)
}
