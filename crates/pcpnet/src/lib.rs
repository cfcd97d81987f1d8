//! Probabilistic conditional preference networks (PCP-nets; Cornelio, Grandi, Goldsmith, Mattei,
//! Rossi and Venable, 2015).

mod distribution;
mod error;
mod induced;
mod mpe;
mod net;
mod optimum;
mod probability;
mod table;

pub use distribution::{Distribution, MAX_ORDERS};
pub use error::{DistributionError, Error};
pub use net::PcpNet;
pub use optimum::{MAX_RANKED, ProbableOptimum, Ranked, Ranking};
pub use probability::Probability;
pub use table::{PcpTable, Term};
