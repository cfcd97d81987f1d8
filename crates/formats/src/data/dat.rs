//! Labernia's `.dat` files: `1 0 1,1 0 0` on each line, with the preferred outcome on the left.

use super::Collector;
use crate::log::{Log, Place, Stop, numbered_lines};

pub fn read(pairs: &mut Collector, text: &str, file: Place, log: &mut Log) -> Result<(), Stop> {
    let mut subjects = Vec::new();
    for (place, line) in numbered_lines(file, text) {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') || log.is_full() {
            continue;
        }
        let sides: Vec<Vec<&str>> = line
            .split(',')
            .map(|side| side.split_whitespace().collect())
            .collect();
        if subjects.is_empty() {
            // The format is binary, even where a column happens to be constant.
            for at in 0..pairs
                .variables()
                .map_or(sides[0].len(), |known| known.len())
            {
                let known = pairs
                    .variables()
                    .map(|known| known.name(cpnet_core::Var::new(at)).to_owned());
                let name = known.unwrap_or_else(|| format!("x{at}"));
                pairs.declare(&name, &["0", "1"], place, log);
                subjects.push(pairs.subject(&name, place));
            }
        }
        if sides.len() != 2 || sides.iter().any(|side| side.len() != subjects.len()) {
            log.problem(
                place,
                format!(
                    "expected two outcomes of {} values, with a comma between",
                    subjects.len()
                ),
            );
            continue;
        }
        for side in sides {
            subjects
                .iter()
                .zip(side)
                .for_each(|(&subject, value)| pairs.value(subject, value, place));
            pairs.end_outcome(place);
        }
    }
    Ok(())
}
