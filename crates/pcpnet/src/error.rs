use cpnet_core::limits::MAX_MODEL_ROWS;
use cpnet_core::{Cycle, Exhausted, Fraction};

use crate::{MAX_ORDERS, MAX_RANKED};

/// Why a question about a PCP-net has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table has too many rows to list, or something does not fit the variables.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
    /// Optimal outcomes are defined for acyclic nets only.
    #[error(transparent)]
    Cycle(#[from] Cycle),
    /// A row that statements make is no distribution.
    #[error("in the row of `{variable}` for [{context}], {cause}")]
    Row {
        /// The variable's name.
        variable: String,
        /// The parents' values in words.
        context: String,
        /// What is wrong.
        cause: DistributionError,
    },
    /// A statement about the named variable outweighs others.
    #[error("a PCP-net cannot hold importance, but `{0}` outweighs other variables")]
    Importance(String),
    /// A probability that was given to the builder is no number.
    #[error("`{0}` is not a probability such as 0.25 or 1/3")]
    NotANumber(String),
    /// The result would list more rows than [`MAX_MODEL_ROWS`].
    #[error("the result would have more than {MAX_MODEL_ROWS} rows, which is the limit")]
    ModelTooLarge,
    /// More outcomes were asked for than [`MAX_RANKED`].
    #[error("at most {MAX_RANKED} outcomes can be ranked")]
    TooManyOutcomes,
    /// The constraints allow no outcome with the given and observed values.
    #[error("no outcome is feasible")]
    Infeasible,
    /// Each outcome that is left has probability zero.
    #[error("none of the outcomes that are left has a chance of being optimal")]
    Improbable,
    /// The budget ran out before any outcome that is left was found.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// Why some probabilities are not a distribution. The caller knows which row they were for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DistributionError {
    /// This probability or weight is not between 0 and 1.
    #[error("the probability {0} is not between 0 and 1")]
    OutOfRange(Fraction),
    /// The probabilities or weights have this sum.
    #[error("the probabilities add up to {0}, not 1")]
    Sum(Fraction),
    /// An order does not rank exactly the variable's values.
    #[error("an order with a probability must rank every value")]
    NotTotal,
    /// An order is listed twice.
    #[error("the same order has two probabilities")]
    Repeated,
    /// A partial order has more completions than [`MAX_ORDERS`].
    #[error(
        "it leaves more than {MAX_ORDERS} total orders open, which is the limit; rank more of the values"
    )]
    TooManyOrders,
}
