//! Seeded random CP-nets, PCP-nets, profiles and dominance queries, and exact counts of CP-nets.
//!
//! A [`Spec`] says what to draw, and its [`Generator`] draws it from any random number generator.
//!
//! ```
//! use cpnet_generate::{Generator, QueryKind, Shape, Spec, count_nets, query};
//!
//! let spec = Spec { variables: 10, max_parents: 2, values: 2, shape: Shape::Uniform };
//! let generator = Generator::new(spec)?;
//! let mut rng = cpnet_core::rng(7, 0);
//!
//! // Each of these nets is equally likely.
//! assert_eq!(count_nets(10, 2, 2)?.to_string(), "4888693240376762998784");
//! let net = generator.net(&mut rng)?;
//! assert!(net.graph().max_parents() <= 2);
//!
//! let pair = query(&net, QueryKind::Planted, &mut rng)?;
//! assert_ne!(pair.better, pair.worse);
//!
//! let profile = generator.profile(20, &mut rng)?;
//! assert!(profile.shared_order().is_ok());
//! # Ok::<(), cpnet_generate::Error>(())
//! ```

mod error;
mod generator;
mod importance;
mod polytree;
mod queries;
mod rows;
mod shape;
mod uniform;

pub use dashu_int::UBig;
pub use error::Error;
pub use generator::{Generator, Spec};
pub use importance::Arcs;
pub use queries::{QueryKind, planted_query, query, random_pair};
pub use shape::Shape;
pub use uniform::{MAX_UNIFORM_VARIABLES, count_nets};
