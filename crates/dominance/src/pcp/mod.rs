//! Dominance in PCP-nets: the probability that the induced CP-net prefers one outcome to another
//! (Cornelio et al., 2015, Definition 4).
//!
//! ```
//! use cpnet_core::Budget;
//! use cpnet_dominance::pcp::{Estimate, Query};
//! use pcpnet::PcpNet;
//!
//! let net = PcpNet::builder()
//!     .variable("main", ["fish", "meat"])
//!     .variable("wine", ["red", "white"])
//!     .prefer("main", ["fish", "meat"], "0.6")
//!     .prefer_when("wine", [("main", "fish")], ["white", "red"], "0.9")
//!     .prefer_when("wine", [("main", "meat")], ["white", "red"], "0.2")
//!     .build()?;
//! let fish = net.variables().outcome([("main", "fish"), ("wine", "white")])?;
//! let meat = net.variables().outcome([("main", "meat"), ("wine", "red")])?;
//!
//! // Fish must beat meat, and white must beat red with one of them: 0.6 × (1 − 0.1 × 0.8).
//! let estimate = Query::new(&net, &fish, &meat)?.exact(Budget::default());
//! assert!(matches!(estimate, Estimate::Exact(p) if p.to_string() == "0.552"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To find | Use |
//! |---|---|
//! | The best answer that is cheap | [`Query::auto`] |
//! | The exact probability | [`Query::exact`] |
//! | Proven bounds, at once | [`Query::bounds`] |
//! | An estimate with a 95% interval | [`Query::sample`] |
//! | Any of these for many pairs, on all cores | [`estimates`] |
//! | The answer of the most probable induced net | [`Query::most_probable`] |
//! | The paper's bounds | [`Query::paper_bounds`] |
//! | Whether a cyclic net can induce one that contradicts itself | [`consistency()`] |

mod automata;
mod batch;
mod behaviours;
mod bounds;
mod branching;
mod consistency;
mod counts;
mod draw;
mod estimate;
mod exact;
mod interval;
mod lazy;
mod method;
mod most_probable;
mod paper;
mod polytree;
mod query;
mod sample;
mod sequential;
mod set;
#[cfg(test)]
mod tests;

pub use batch::estimates;
pub use consistency::consistency;
pub use estimate::{Basis, Bounds, Error, Estimate, Sample};
pub use exact::Inexact;
pub use method::Method;
pub use query::Query;
pub use sample::Sampling;
