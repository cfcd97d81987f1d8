use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Rows of data, each with its count.
pub type Counted<'a, O> = Vec<(&'a O, usize)>;

/// Each row once, with all its counts, in the order in which they first appear.
pub(crate) fn distinct<'a, O: Eq + Hash>(
    rows: impl Iterator<Item = (&'a O, usize)> + Clone,
) -> Counted<'a, O> {
    let mut counts: FxHashMap<&O, usize> = FxHashMap::default();
    rows.clone()
        .for_each(|(row, count)| *counts.entry(row).or_default() += count);
    rows.filter_map(|(row, _)| counts.remove_entry(row))
        .collect()
}
