//! The native schema, in RON and in JSON.

mod read;
mod schema;
mod write;

pub use read::{read, read_pairs};
pub use write::{write, write_pairs};
