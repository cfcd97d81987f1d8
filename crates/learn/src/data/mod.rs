//! Learning from data that was collected beforehand.

pub(crate) mod choices;
mod columns;
mod comparisons;
pub(crate) mod pairs;
mod search;
mod utility;

/// Distinct rows of data, each with its count.
pub type Counted<'a, O> = Vec<(&'a O, usize)>;
