//! Learning CP-nets: by asking questions, from compared pairs, and from observed choices.
//!
//! An [`Interview`] picks questions and the caller supplies the answers, so a terminal, a server or
//! a [`SimulatedUser`] can host it. [`agreement`] tells how close the result is to a known net.
//!
//! ```
//! use cpnet_core::CpNet;
//! use cpnet_learn::{Interview, Measure, Evaluation, Settings, SimulatedUser, agreement};
//!
//! let taste = CpNet::builder()
//!     .variable("main", ["fish", "meat"])
//!     .variable("wine", ["red", "white"])
//!     .prefer("main", ["fish", "meat"])
//!     .prefer_when("wine", [("main", "fish")], ["white", "red"])
//!     .prefer_when("wine", [("main", "meat")], ["red", "white"])
//!     .build()?;
//! let mut user = SimulatedUser::new(&taste)?;
//!
//! let mut interview = Interview::new(taste.variables(), Settings::default())?;
//! while let Some(question) = interview.question() {
//!     let answer = user.answer(question)?;
//!     interview.answer(answer)?;
//! }
//! let net = interview.net();
//! assert_eq!(net, taste);
//! assert_eq!(agreement(&net, &taste, Measure::Swaps, &Evaluation::default())?.agreement, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Run the learner of Guerin, Allen and Goldsmith (2013) | [`Learner::Paper`] in the [`Settings`] |
//! | Ask a person for rankings, which takes far fewer questions | [`Learner::Ranking`] in the [`Settings`] |
//! | Learn from pairs, choice sets or choices | [`learn`] |
//! | Learn a PCP-net from choices | `learn_pcp_net`, under the cargo feature `pcp` |
//! | Learn nets for many agents that share an order | [`learn_agents`] |
//! | Test a net, or the learning itself, on data | [`agreement_on`], [`cross_validate`], [`cross_validate_agents`] |

mod compare;
mod data;
mod error;
mod evaluate;
mod evidence;
mod family;
mod interview;
pub mod limits;
mod observation;
mod paper;
mod question;
mod ranked_pairs;
mod rankings;
mod settings;
mod strategy;
mod structure;
mod swap;
mod train;
mod user;
mod utility;
mod work;

pub use data::{Priority, Shape};
pub use error::Error;
pub use evaluate::{
    Agreement, Basis, Evaluation, Measure, Validation, agreement, agreement_on, cross_validate,
    cross_validate_agents, no_edges, restate,
};
pub use evidence::Evidence;
pub use interview::Interview;
pub use observation::Observation;
pub use question::{Question, Reply};
pub use settings::{Learner, Queries, Settings, Training};
#[cfg(feature = "pcp")]
pub use train::learn_pcp_net;
pub use train::{Learned, learn, learn_agents};
pub use user::SimulatedUser;

/// The released name of [`Evaluation`].
#[deprecated = "it is now `Evaluation`"]
pub type Sampling = Evaluation;

/// The most parents that a learned variable has, unless the caller says otherwise.
pub const DEFAULT_MAX_PARENTS: usize = 5;
