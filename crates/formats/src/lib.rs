//! Files of CP-nets, PCP-nets, profiles and observations. The extension chooses the [`Format`].
//!
//! ```
//! use cpnet_formats::{Model, read, write};
//!
//! let folder = tempfile::tempdir()?;
//! let table = folder.path().join("dinner.csv");
//! std::fs::write(&table, "variable,when,prefer\n\
//!                         main,,fish > meat\n\
//!                         wine,main=fish,white > red\n")?;
//!
//! let document = read(&table)?;
//! assert!(matches!(document.model, Model::CpNet(_)));
//! let outcome = document.outcome("main=fish,wine=red")?;
//! assert_eq!(document.model.variables().describe(&outcome), "main=fish, wine=red");
//!
//! let native = folder.path().join("dinner.ron");
//! write(&native, &document.model)?;
//! assert_eq!(read(&native)?.model, document.model);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without files, [`read_from`] reads any [`Source`] and [`write_to`] writes to any writer. What
//! cannot be read gives an [`Error`] with all its problems, each with its kind and its place.
//!
//! | Feature | Adds | |
//! |---|---|---|
//! | `xlsx` | Reading workbooks | On by default |
//! | `draw` | `Picture`, which draws a model as SVG or DOT | |

mod constraints;
mod data;
mod document;
mod draft;
#[cfg(feature = "draw")]
mod draw;
mod encoding;
mod error;
mod file;
mod form;
mod format;
pub mod limits;
mod listing;
mod log;
mod model;
mod native;
mod preflib;
mod reading;
mod sheet;
mod source;
mod spelling;
mod syntax;
mod table;
mod xml;

pub use constraints::{
    PartialOutcomes, read_among, read_constraints, read_partial_outcomes, write_constraints,
    write_constraints_to,
};
pub use data::{
    Agents, Dataset, Observations, QueryTable, read_dataset, read_dataset_from, write_pairs,
    write_pairs_to,
};
pub use document::{Document, read, read_all, read_from};
pub use draft::{Doubts, OtherReading};
#[cfg(feature = "draw")]
pub use draw::{DrawError, Picture};
pub use error::{Error, ErrorKind, Problem};
pub use file::write_atomically;
pub use format::Format;
pub use model::{Model, write, write_as, write_to};
pub use reading::{Lists, Numbers, Reading};
pub use source::Source;

/// A list that is nearly always short. A file has millions of them, so they avoid the heap.
type Few<T> = smallvec::SmallVec<[T; 4]>;
