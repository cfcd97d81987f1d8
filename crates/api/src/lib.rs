//! Everything that the `cpnet` command does, for any front end.
//!
//! A [`Model`] is a CP-net, a PCP-net or a profile. Each of its methods takes a request and gives
//! an owned result, in which variables and values go by their names. A request is the command's
//! options, and can be read from JSON. A result prints as the command's text, and is serialised as
//! its JSON.
//!
//! ```
//! use cpnet_api::{DominatesRequest, Model, VoteRequest};
//!
//! let votes = "agent,variable,when,prefer\n\
//!              ana,main,,fish > meat\n\
//!              ana,wine,main=fish,white > red\n\
//!              ben,wine,,white > red\n";
//! let model = Model::parse("votes.csv", votes)?;
//!
//! let mut request = VoteRequest::default();
//! assert_eq!(model.vote(&request)?.outcome().unwrap().to_string(), "main=fish, wine=white");
//! request.given = Some("main=meat".into());
//! assert_eq!(&model.vote(&request)?.outcome().unwrap()["wine"], "white");
//!
//! let found = model.dominates("main=fish,wine=red", "main=meat,wine=red", &DominatesRequest::default())?;
//! assert_eq!(found.to_string(), "50% of the weight prefers the first outcome.");
//! # Ok::<(), cpnet_api::Error>(())
//! ```
//!
//! | Command | Here |
//! |---|---|
//! | `check`, `best`, `dominates`, `vote`, `aggregate`, `sample`, `draw` | The [`Model`]'s method of that name |
//! | `dominates --queries` | [`Model::read_queries`], [`Model::answer_queries`], [`Model::dominates_each`] |
//! | `--constraints`, `--among` | [`Model::read_constraints`], [`Model::read_among`], [`Model::with_constraints`] |
//! | `best --complete` | [`Model::read_partials`], [`Model::complete`] |
//! | `vote --report` | [`Model::report`] |
//! | `elicit` | [`Model::interview`] |
//! | `learn` | [`Data::learn`] |
//! | `evaluate` | [`Model::evaluate_against`], [`Model::read_data`], [`Model::evaluate_on`] |
//! | `convert` | [`Model::save`], [`Model::write`] |
//! | `generate` | [`GenerateRequest`], [`Model::queries`], [`Size::count`] |
//!
//! [`Limits`] bound long work, and name the [`Watch`] that hears its progress and can cancel it.
//! An [`Error`] has a kind to match, and the places in the input that cause it.
//!
//! The crates underneath are re-exported, so this one dependency is enough. With the feature
//! `clap`, the requests are also `clap::Args`.

mod aggregate;
mod best;
mod check;
mod constraints;
mod dominates;
mod doubts;
mod draw;
mod error;
mod generate;
mod learning;
mod limits;
mod model;
mod read;
mod response;
mod values;
mod vote;

pub use cpnet_aggregate;
pub use cpnet_constraints;
pub use cpnet_core;
pub use cpnet_dominance;
pub use cpnet_formats;
pub use cpnet_generate;
pub use cpnet_learn;
pub use cpnet_voting;
pub use pcpnet;

pub use cpnet_core::{Assignment, Fraction, Progress, Watch};
pub use cpnet_formats::{Format, Picture, Reading, Source};
pub use cpnet_voting::Rule;
pub use cpnet_voting::report::{Page, Spent, Vote};

pub use aggregate::{AggregateRequest, Aggregated, Aggregation, SampleRequest};
pub use best::{Best, BestRequest, Notion, Partials};
pub use check::{CheckRequest, Findings};
pub use constraints::Feasibility;
pub use dominates::{
    AgentAnswer, Chance, Citation, Dominance, DominatesRequest, Entailment, Method, Queries, Share,
    Step, Verdict,
};
pub use draw::DrawRequest;
pub use error::{Error, ErrorKind, Place, Result};
pub use generate::{GenerateRequest, ModelKind, Models, QueriesRequest, QueryKind, Shape, Size};
pub use learning::{
    Against, Ask, Compared, Data, ElicitRequest, Elicited, EvaluateRequest, Interview,
    LearnRequest, Learned, LearnedKind, LearnedNet, LearnerKind, OnData, OnRows, Priority,
    Question, RowCounts, RowSupport, Shares,
};
pub use limits::Limits;
pub use model::{Model, Summary};
pub use read::{Lists, Numbers, ReadRequest};
pub use response::{Response, Stream};
pub use values::Values;
pub use vote::{Report, Rules, Ties, VoteRequest};

/// Makes the manual's examples doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
