//! Learning from data that was collected beforehand.

pub(crate) mod choices;
mod columns;
mod comparisons;
mod counted;
mod designs;
mod importance;
mod logit;
pub(crate) mod pairs;
#[cfg(feature = "pcp")]
pub(crate) mod pcp;
mod search;
mod shape;
mod tables;

pub(crate) use counted::{Counted, distinct};
pub(crate) use designs::Design;
pub use importance::Priority;
pub use shape::Shape;
