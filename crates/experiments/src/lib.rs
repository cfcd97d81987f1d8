//! The tables and figures of two papers, measured anew: *Reasoning with PCP-nets in a Multi-Agent
//! Context* (Cornelio, Grandi, Goldsmith, Mattei, Rossi and Venable, 2015) and *Learning CP-net
//! Preferences Online from User Queries* (Guerin, Allen and Goldsmith, 2013).
//!
//! Each function in [`measure`] takes a [`Runner`] and gives typed results, trial by trial. An
//! [`Experiment`] turns those into a [`Section`] with a [`Verdict`] on each of the paper's claims,
//! and a [`Report`] renders sections as Markdown, HTML, CSV and SVG.
//!
//! ```
//! use cpnet_experiments::{Experiment, Runner, Settings, Verdict, measure};
//!
//! let runner = Runner::new(Settings { seed: 7, trials: Some(20), quick: true });
//!
//! // The numbers: PR_I and sequential majority on twenty binary profiles.
//! let cells = measure::sequential_voting(&runner)?;
//! assert_eq!(cells[0].share(|trial| trial.same_winner).value, 1.0);
//!
//! // The same as part of the report.
//! let section = Experiment::named("theorem-1").expect("it is listed").run(&runner)?;
//! assert_eq!(section.claims()[0].verdict, Verdict::Holds);
//! # Ok::<(), cpnet_experiments::Error>(())
//! ```
//!
//! Results depend on the [`Settings`] alone: each trial has its own random stream, and every budget
//! is in steps.

mod error;
mod mean;
pub mod measure;
mod report;
mod runner;
mod sections;
mod verdict;

pub use error::Error;
pub use mean::Mean;
pub use report::{File, Report, Section};
pub use runner::{Cell, Runner, Settings};
pub use sections::Experiment;
pub use verdict::{Claim, Verdict};
