//! Batches whose results keep coming.

use std::time::Duration;

use web_time::Instant;

/// About how long a chunk takes.
const CHUNK_TIME: Duration = Duration::from_millis(100);

/// Does the `work` on chunks of the items, as the iterator is consumed. A chunk has at least so many
/// items for each thread, and `work` is told how many times as many it has.
pub(crate) fn in_chunks<'a, I, T>(
    mut items: &'a [I],
    fewest: usize,
    work: impl Fn(&'a [I], usize) -> Vec<T>,
) -> impl Iterator<Item = T> {
    let (smallest, mut factor) = (fewest * rayon::current_num_threads(), 1);
    let chunks = std::iter::from_fn(move || {
        let chunk = items.split_off(..items.len().min(smallest * factor));
        let began = Instant::now();
        let results = work(chunk.filter(|chunk| !chunk.is_empty())?, factor);
        factor = match began.elapsed() < CHUNK_TIME {
            true => 2 * factor,
            false => factor.div_ceil(2),
        };
        Some(results)
    });
    chunks.flatten()
}
