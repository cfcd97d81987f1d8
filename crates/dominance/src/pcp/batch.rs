//! Many queries on one PCP-net.

use cpnet_core::Pair;
use pcpnet::PcpNet;
use rayon::prelude::*;

use super::{Error, Estimate, Method, Query, Sampling};
use crate::chunks::in_chunks;

/// The [`estimate`](Query::estimate) for each pair, in order, each within the budget of `sampling`.
/// They are found on all cores, a chunk at a time, as the iterator is consumed.
pub fn estimates<'a>(
    net: &'a PcpNet,
    pairs: &'a [Pair],
    method: Method,
    sampling: &Sampling,
) -> impl Iterator<Item = Result<Estimate, Error>> + use<'a> {
    let sampling = *sampling;
    // Sampling has all cores for one query at a time, so that none is charged for another's time.
    let begun = in_chunks(pairs, 1, move |chunk, _| {
        let begun = chunk.par_iter().map(|pair| {
            let query = Query::new(net, &pair.better, &pair.worse)?;
            Ok((query.begin(method, &sampling)?, query))
        });
        begun.collect::<Vec<Result<_, Error>>>()
    });
    begun.map(move |begun| begun.and_then(|(begun, query)| query.finish(begun, &sampling)))
}
