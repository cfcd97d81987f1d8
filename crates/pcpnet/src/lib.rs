//! Probabilistic conditional preference networks (PCP-nets; Cornelio, Grandi, Goldsmith, Mattei,
//! Rossi and Venable, 2015).
//!
//! A [`PcpNet`] is a CP-net with a [`Distribution`] over total orders in each row. Choosing one
//! order in each row, independently, *induces* a CP-net. Domains have any size, and probabilities
//! are held exactly.
//!
//! ```
//! use cpnet_core::{Budget, Given};
//! use pcpnet::PcpNet;
//!
//! let net = PcpNet::builder()
//!     .variable("main", ["fish", "meat"])
//!     .variable("wine", ["red", "white"])
//!     .prefer("main", ["fish", "meat"], 0.6)
//!     .prefer_when("wine", [("main", "fish")], ["white", "red"], 0.55)
//!     .prefer_when("wine", [("main", "meat")], ["red", "white"], 0.9)
//!     .build()?;
//! let variables = net.variables();
//!
//! // The outcome that is most often optimal: 0.4 × 0.9 beats 0.6 × 0.55.
//! let best = net.most_probable_optimum(&Given::none(), Budget::default())?;
//! assert_eq!(variables.describe(&best.optimum.outcome), "main=meat, wine=red");
//! assert_eq!((best.probability.to_string(), best.proven), ("0.36".to_owned(), true));
//!
//! // The optimum of the most probable induced net is another.
//! let best = net.induced_optimum(&Given::none())?;
//! assert_eq!(variables.describe(&best.outcome), "main=fish, wine=white");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To find | Use |
//! |---|---|
//! | The few likeliest optima | [`PcpNet::most_probable_optima`] |
//! | The same under constraints, or with observed values | [`Optimiser`] |
//! | How likely an outcome is to be optimal | [`PcpNet::optimality`] |
//! | How likely a CP-net is to be induced | [`PcpNet::probability_of`] |
//! | Induced nets | [`PcpNet::most_probable_net`], [`PcpNet::sample`], [`PcpNet::sample_profile`] |
//!
//! Dominance and consistency are in `cpnet-dominance`, under its feature `pcp`. PCP-nets are made
//! from profiles by `cpnet-aggregate`.

mod builder;
mod distribution;
mod error;
mod induced;
mod listing;
mod mpe;
mod net;
mod optimum;
mod probability;
mod stated;
mod table;

pub use builder::PcpNetBuilder;
pub use distribution::{Distribution, MAX_ORDERS};
pub use error::{DistributionError, Error};
pub use net::PcpNet;
pub use optimum::{MAX_RANKED, Optimiser, ProbableOptimum, Ranked, Ranking};
pub use probability::Probability;
pub use table::{PcpTable, Term};
