use crate::Cycle;
use crate::limits::{MAX_PARENTS, MAX_TABLE_ROWS, MAX_VALUES, MAX_VARIABLES};

/// Why a model or an outcome could not be built or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are more variables than [`MAX_VARIABLES`].
    #[error("there are more than {MAX_VARIABLES} variables, which is the limit")]
    TooManyVariables,
    /// The named variable has more values than [`MAX_VALUES`].
    #[error("`{0}` has more than {MAX_VALUES} values, which is the limit")]
    TooManyValues(String),
    /// The named variable's table would have more rows than [`MAX_TABLE_ROWS`].
    #[error("the table of `{0}` would have more than {MAX_TABLE_ROWS} rows, which is the limit")]
    TooManyRows(String),
    /// The named variable's table would have more parents than [`MAX_PARENTS`].
    #[error("`{0}` has more than {MAX_PARENTS} parents, which is the limit")]
    TooManyParents(String),
    /// A variable, value or agent has an empty name.
    #[error("a name is empty")]
    EmptyName,
    /// The named variable has an empty domain.
    #[error("`{0}` has no values")]
    NoValues(String),
    /// The named variable is declared, or given a value, twice.
    #[error("the variable `{0}` appears twice")]
    RepeatedVariable(String),
    /// A value is declared or ranked twice.
    #[error("the value `{value}` of `{variable}` appears twice")]
    RepeatedValue {
        /// The variable's name.
        variable: String,
        /// The value's name.
        value: String,
    },
    /// No variable has this name.
    #[error("there is no variable `{0}`")]
    UnknownVariable(String),
    /// The variable has no value of this name.
    #[error("`{variable}` has no value `{value}`")]
    UnknownValue {
        /// The variable's name.
        variable: String,
        /// The name that was asked for.
        value: String,
    },
    /// An outcome leaves out the named variable.
    #[error("the outcome gives no value for `{0}`")]
    MissingValue(String),
    /// The named variable is among its own parents.
    #[error("`{0}` depends on itself")]
    SelfDependence(String),
    /// The named variable is among those that it outweighs.
    #[error("`{0}` outweighs itself")]
    SelfImportance(String),
    /// One agent says of both these variables that they outweigh the rest.
    #[error("both `{}` and `{}` outweigh the rest; say it of one, and list what the other outweighs", .0[0], .0[1])]
    TheRestTwice([String; 2]),
    /// A statement about the named variable has both `otherwise` and conditions.
    #[error("a statement about `{0}` has both `otherwise` and a condition")]
    ConditionalOtherwise(String),
    /// `lowest` or `highest` is said of values that are not all numbers.
    #[error("`lowest` and `highest` need a number for every value of `{variable}`, but {reason}")]
    NotNumbers {
        /// The variable's name.
        variable: String,
        /// The value that is none, in words.
        reason: String,
    },
    /// Statements together put a value above itself.
    #[error("the statements about `{variable}` contradict each other{context}")]
    Contradiction {
        /// The variable's name.
        variable: String,
        /// The row in words, as ` when a=x, b=y`; empty for a variable without parents.
        context: String,
        /// The positions of the statements, none of which can be left out.
        statements: Vec<usize>,
    },
    /// An acyclic net was needed.
    #[error(transparent)]
    Cycle(#[from] Cycle),
    /// A table, outcome or net was made for other variables.
    #[error("{0} does not fit the variables")]
    Mismatch(String),
    /// Two agents have this name.
    #[error("the agent `{0}` appears twice")]
    RepeatedAgent(String),
    /// The named agent's weight is below zero.
    #[error("the weight of `{0}` is negative")]
    NegativeWeight(String),
    /// The weights' common denominator is too long to count with.
    #[error("the weights have too many different denominators; write them as decimals")]
    UnwieldyWeights,
    /// A profile has no agent with a positive weight.
    #[error("no agent has a weight above 0")]
    NoWeight,
}
