//! Conditional preference networks (CP-nets; Boutilier, Brafman, Domshlak, Hoos and Poole, 2004).
//!
//! A [`CpNet`] gives each variable a [`Table`] with an [`Order`] of its values for each assignment
//! of its [`Parents`]. Domains have any size, a row may be partly ordered or empty, and the
//! [`Graph`] may have cycles. A [`Profile`] holds the nets of many weighted agents.
//!
//! A net keeps the [`Statement`]s that its tables were compiled from. They may also say that one
//! variable outweighs others, which compiles to rules of [`Importance`].
//!
//! ```
//! use cpnet_core::{CpNet, Given};
//!
//! let net = CpNet::builder()
//!     .variable("main", ["fish", "meat"])
//!     .variable("wine", ["red", "white"])
//!     .prefer("main", ["fish", "meat"])
//!     .prefer_when("wine", [("main", "fish")], ["white", "red"])
//!     .prefer_when("wine", [("main", "meat")], ["red", "white"])
//!     .build()?;
//! let variables = net.variables();
//!
//! let best = net.optimum(&Given::none())?.outcome;
//! assert_eq!(variables.describe(&best), "main=fish, wine=white");
//!
//! let best = net.optimum(&variables.given([("main", "meat")])?)?.outcome;
//! assert_eq!(variables.describe(&best), "main=meat, wine=red");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assignment;
mod budget;
mod builder;
mod choice_set;
mod cited;
mod cpnet;
mod cpt;
mod error;
mod flips;
mod fraction;
mod graph;
mod importance;
mod index;
pub mod limits;
mod network;
mod order;
mod outcome;
mod profile;
pub mod prose;
mod random;
mod statement;
mod sweep;
mod table;
mod value_set;
mod variables;
mod watch;
mod words;

// Other libraries' types in this crate's signatures, at the versions that it uses.
pub use dashu_int::UBig;
pub use petgraph;
pub use rand;
pub use rand_chacha::ChaCha8Rng;

pub use assignment::Assignment;
pub use budget::{Budget, Exhausted, Meter};
pub use builder::CpNetBuilder;
pub use choice_set::ChoiceSet;
pub use cited::Cited;
pub use cpnet::CpNet;
pub use cpt::Cpt;
pub use error::Error;
pub use flips::{Flip, FlipError, Step};
pub use fraction::{Fraction, ParseFractionError};
pub use graph::{Cycle, Graph};
pub use importance::Importance;
pub use index::{Agent, Row, TableId, Value, Var};
pub use network::{Conditional, Network};
pub use order::Order;
pub use outcome::{Given, Outcome, Pair};
pub use profile::{Compiled, Profile, ProfileBuilder, SharedStatements};
pub use random::{DEFAULT_SEED, random_outcome, rng};
pub use statement::{Condition, NamedStatement, Outweighs, Prefer, Statement, numbers};
pub use sweep::{Optimum, sweep, sweep_in_turn};
pub use table::{Parents, Table};
pub use value_set::{ValueSet, Values};
pub use variables::{Variable, Variables, name_key};
pub use watch::{Progress, Watch, WatchId};
