//! What can be had: budgets, impossible combinations and shortlists over a model's outcomes.
//!
//! [`Constraints`] are the [`Rule`]s as they were stated, and check an outcome plainly. [`Feasible`]
//! is their compiled form, which searches: it says whether a partial outcome can be completed, and
//! finds the first feasible outcome along any order.
//!
//! ```
//! use cpnet_constraints::{Constraints, Feasible};
//! use cpnet_core::{Budget, Variable, Variables};
//!
//! let projects = ["roof", "lift", "solar"].map(|name| Variable::new(name, ["yes", "no"]));
//! let variables = Variables::new(projects)?;
//! let constraints = Constraints::builder(&variables)
//!     .require_when([("solar", "yes")], [("roof", "yes")])
//!     .cost([("roof", "yes")], 80_000)
//!     .cost([("lift", "yes")], "45000.50")
//!     .cost([("solar", "yes")], 25_000)
//!     .limit(110_000)
//!     .build()?;
//!
//! let (mut feasible, meter) = (Feasible::new(&constraints), &mut Budget::default().start());
//! let lift = Vec::from_iter(variables.given([("lift", "yes")])?.iter());
//! let outcome = feasible.completion(&lift, meter)?.unwrap();
//! assert_eq!(variables.describe(&outcome), "roof=no, lift=yes, solar=no");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod conflict;
mod constraints;
mod encoding;
mod error;
mod feasible;
mod rule;
mod sat;
mod units;
mod walk;
mod words;

pub use builder::{ConstraintsBuilder, NamedCondition};
pub use constraints::{Constraint, Constraints, Origin, Total};
pub use error::Error;
pub use feasible::Feasible;
pub use rule::{Cost, Rule, Sum, Tuples};
pub use units::MAX_SUM_DIGITS;
pub use walk::Walk;
