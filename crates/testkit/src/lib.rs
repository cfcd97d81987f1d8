//! Brute-force oracles and proptest strategies. The oracles follow the definitions word for word
//! and share no code with the algorithms that they test.

mod constraints;
mod oracle;
mod statements;
mod strategy;

pub use constraints::{feasible_outcomes, random_constraints};
pub use oracle::{dominates, improvements, is_consistent, reachable, undominated};
pub use strategy::{Family, bits, config};

/// Makes the README's example a doctest.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
