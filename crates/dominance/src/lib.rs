//! Dominance in CP-nets and PCP-nets.
//!
//! One outcome *dominates* another when a sequence of improving flips, each of one variable and
//! each allowed by that variable's table, leads from the other to it (Boutilier et al., 2004). A
//! [`Solver`] decides this for any net: with wide domains, with missing or partly ordered rows, with
//! cycles, or with relative importance, under which less important variables may change in the same
//! step (Wilson, 2004). It says yes with a checked flip sequence, no with a [`Reason`], or unknown when its
//! [`Budget`](cpnet_core::Budget) runs out.
//!
//! ```
//! use cpnet_core::CpNet;
//! use cpnet_dominance::{Answer, Solver};
//!
//! let net = CpNet::builder()
//!     .variable("main", ["fish", "meat"])
//!     .variable("wine", ["red", "white"])
//!     .prefer("main", ["fish", "meat"])
//!     .prefer_when("wine", [("main", "fish")], ["white", "red"])
//!     .prefer_when("wine", [("main", "meat")], ["red", "white"])
//!     .build()?;
//! let variables = net.variables();
//! let fish = variables.outcome([("main", "fish"), ("wine", "red")])?;
//! let meat = variables.outcome([("main", "meat"), ("wine", "white")])?;
//! let solver = Solver::new(&net);
//!
//! let Answer::Yes(flips) = solver.answer(&fish, &meat)? else { panic!() };
//! let steps = flips.iter().map(|step| (step.flip.var, step.flip.to));
//! assert_eq!(variables.describe(steps), "wine=red, main=fish");
//!
//! let Answer::No(reason) = solver.answer(&meat, &fish)? else { panic!() };
//! assert_eq!(
//!     reason.describe(variables),
//!     "`main` cannot improve from `fish` to `meat`, because no statements lead there"
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To find | Use |
//! |---|---|
//! | Many answers, on all cores | [`Solver::answers`], [`Solver::verdicts`] |
//! | A sequence of the fewest steps | [`Solver::shortest`] |
//! | Every dominance of a small net | [`Relation`] |
//! | How much of a profile agrees | [`share`], [`shares`] |
//! | Whether a cyclic net contradicts itself | [`Solver::consistency`], [`inconsistent_agent`] |
//! | The best outcomes | [`Solver::optimum`], [`Solver::undominated`], [`Solver::ranked`] |
//! | The same under constraints | [`Solver::among`] |
//!
//! # PCP-nets
//!
//! The cargo feature `pcp`, which is off by default, adds the module `pcp`: the probability of a
//! dominance in a PCP-net of the crate `pcpnet`, and whether such a net is consistent.
//!
//! ```toml
//! cpnet-dominance = { version = "0.1", features = ["pcp"] }
//! ```

mod answer;
mod budget;
mod change;
mod chunks;
mod cnf;
mod conditional;
mod consistency;
mod constrained;
mod depth;
mod flat;
mod listing;
mod lists;
mod part;
#[cfg(feature = "pcp")]
pub mod pcp;
mod potential;
mod ranking;
mod relation;
mod rules;
mod search;
mod share;
mod solver;
mod sweep;
mod undominated;
mod unrolling;

pub use answer::{Answer, Obstacle, Reason, Shortest, Verdict};
pub use consistency::{Consistency, ImprovingCycle, inconsistent_agent};
pub use constrained::Constrained;
pub use fixedbitset::FixedBitSet;
pub use relation::{Relation, TooManyOutcomes};
pub use share::{Share, share, shares};
pub use solver::Solver;
pub use undominated::OutcomeError;
