//! Aggregates a profile of CP-nets into one PCP-net (Cornelio, Grandi, Goldsmith, Mattei, Rossi and
//! Venable, 2015, Section 3).
//!
//! [`proportion`] (PR) gives each order in each row the share of the weight that holds it. It is
//! exact, linear in the profile, and the method to use. [`least_squares`] (LS) instead fits the
//! probabilities of whole nets to their frequencies. Agents without weight play no part in either.
//!
//! ```
//! use cpnet_aggregate::{least_squares, proportion};
//! use cpnet_core::{Budget, CpNet, Fraction, Outcome, Profile};
//!
//! let likes = |order| CpNet::builder().variable("venue", ["coast", "city"]).prefer("venue", order).build();
//! let profile = Profile::from_nets([likes(["coast"])?, likes(["coast"])?, likes(["city"])?])?;
//! let venue = profile.variables().var("venue")?;
//! let coast = profile.variables().value(venue, "coast")?;
//!
//! let group = proportion(&profile)?;
//! assert_eq!(group.table(venue).at(&Outcome::first(1)).top(coast), Fraction::new(2, 3));
//!
//! let fit = least_squares(&profile, Budget::default())?;
//! assert!(fit.objective < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod completions;
mod error;
mod least_squares;
mod modes;
mod proportion;

pub use error::{Error, Place};
pub use least_squares::{LeastSquares, MAX_CELLS, MAX_NETS, Stop, least_squares};
pub use modes::{ModeTops, tops_of_modes};
pub use proportion::{first_places, proportion};
