//! Voting rules on profiles of CP-nets (Cornelio, Grandi, Goldsmith, Mattei, Rossi and Venable,
//! 2015, Section 4).
//!
//! An [`Election`] applies any [`Rule`] to a profile. Votes are counted exactly. Every tie is
//! reported, and is broken lexicographically along [`Election::order`], with values in declared
//! order.
//!
//! ```
//! use cpnet_core::{CpNet, Fraction, Profile};
//! use cpnet_voting::{Election, Rule};
//!
//! let member = |venue: &[&str], to_the_coast: &str| {
//!     CpNet::builder()
//!         .variable("venue", ["city", "coast", "hills"])
//!         .variable("travel", ["car", "train"])
//!         .prefer("venue", venue.iter().copied())
//!         .prefer_when("travel", [("venue", "coast")], [to_the_coast])
//!         .build()
//! };
//! let profile = Profile::from_nets([
//!     member(&["coast", "city"], "train")?,
//!     member(&["coast", "city"], "car")?,
//!     member(&["hills"], "train")?,
//! ])?;
//!
//! let election = Election::new(&profile);
//! let decision = election.decide(Rule::Majority)?;
//! let winner = decision.winner().expect("only local-condorcet can have none");
//! assert_eq!(profile.variables().describe(winner), "venue=coast, travel=train");
//! assert!(!decision.is_tied());
//!
//! let on_travel = &election.tallies(winner)?[1];
//! assert_eq!(on_travel.votes, [Fraction::from(1), Fraction::from(2)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Set every rule's winner beside one rule's | [`Election::review`] |
//! | Keep to a budget or a shortlist | [`Election::with_constraints`] |
//! | Learn who keeps a profile from being O-legal | [`Election::conflict`] |
//! | Apply a rule of your own to each issue in turn | [`Election::in_sequence`] |
//! | Compare outcomes, or score rules as the paper does | [`Comparison`], [`Scores`] |
//!
//! # Features
//!
//! `report`, which is off by default, adds the module `report`: a vote by name, as text,
//! as JSON or as an HTML page.

mod agenda;
mod aggregated;
mod comparison;
mod condorcet;
mod conflict;
mod constrained;
mod effective;
mod election;
mod error;
mod favourites;
mod inconsistent;
mod majority;
mod plurality;
#[cfg(feature = "report")]
pub mod report;
mod review;
mod rule;
mod scores;
mod sequence;
mod tally;

pub use comparison::{Comparison, majority_entails};
pub use condorcet::MAX_WINNERS;
pub use conflict::{Conflict, Dependence};
pub use election::Election;
pub use error::Error;
pub use majority::{
    BeatenBy, Block, Contender, HeadToHead, MAX_COMBINATIONS, MAX_FEASIBLE, Tie, TieBreak, Ties,
};
pub use review::{Review, Rival};
pub use rule::{Decision, Rule, Support, UnknownRule};
pub use scores::Scores;
pub use tally::Tally;
