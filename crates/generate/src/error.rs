use cpnet_core::limits::{MAX_TABLE_ROWS, MAX_VALUES};

use crate::MAX_UNIFORM_VARIABLES;

/// Why nothing could be drawn or counted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No variables were asked for.
    #[error("there must be at least one variable")]
    NoVariables,
    /// The domain size is out of range.
    #[error("a variable must have from 2 to {MAX_VALUES} values, not {0}")]
    Values(usize),
    /// This many parents would make a table too long.
    #[error(
        "a table with {0} parents would have more than {MAX_TABLE_ROWS} rows, which is the limit"
    )]
    TooManyParents(usize),
    /// The tables together would have more rows than this, the limit for their number of values.
    #[error("the tables would have more than {0} rows in all, which is the limit")]
    TooManyRows(usize),
    /// No acyclic graph within the limits has that many edges.
    #[error("{asked} edges are too many: these variables and parents leave room for {room}")]
    TooManyEdges {
        /// The edges that were asked for.
        asked: usize,
        /// The most that fit.
        room: usize,
    },
    /// The variables have no room for that many arcs of importance.
    #[error("{asked} arcs of importance are too many: these variables leave room for {room}")]
    TooManyArcs {
        /// The arcs that were asked for.
        asked: usize,
        /// The most that fit.
        room: usize,
    },
    /// Importance was asked for in a PCP-net.
    #[error("a PCP-net cannot hold importance")]
    ImportanceInPcpNet,
    /// A uniform draw has more variables than [`MAX_UNIFORM_VARIABLES`].
    #[error(
        "uniform nets are limited to {MAX_UNIFORM_VARIABLES} variables; the other shapes go further"
    )]
    TooManyVariables,
    /// The count would take minutes.
    #[error(
        "the count would have about {digits} digits, which is past the limit for {variables} variables"
    )]
    CountTooLarge {
        /// The number of variables.
        variables: usize,
        /// An estimate of the count's length.
        digits: u64,
    },
    /// A query needs two outcomes, and there is only one.
    #[error("there is only one outcome, so there is nothing to compare")]
    OneOutcome,
    /// A planted query needs an improving flip, and the net has none.
    #[error("the net states no preference, so no query can be planted in it")]
    NoPreference,
    /// The model itself cannot be built.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
}
