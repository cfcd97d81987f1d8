//! The native schema, in RON and in JSON.

mod json;
mod read;
pub mod schema;
mod write;

pub use read::{Places, parse_kind, read, read_pairs};
pub use write::{escape, write, write_pairs};
