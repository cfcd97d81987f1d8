//! The sizes past which a model is refused.

/// The most variables in a model.
pub const MAX_VARIABLES: usize = 1_000_000;

/// The most values of one variable.
pub const MAX_VALUES: usize = 4096;

/// The most parents of one listed table. Only parents with one value can reach it.
pub const MAX_PARENTS: usize = 256;

/// The most rows in one listed table: 20 binary parents.
pub const MAX_TABLE_ROWS: usize = 1 << 20;

/// The most rows that a whole model may list. Whatever reads, draws or lists a model checks this
/// before it makes the tables.
pub const MAX_MODEL_ROWS: usize = 1 << 25;

/// The most characters in a written number, and the largest exponent that it may have.
pub const MAX_DIGITS: usize = 400;

/// The most characters in a number that is written out, which leaves room for shares of weights.
pub const MAX_NUMBER_LENGTH: usize = 10 * MAX_DIGITS;

/// The rows that a total order of this many values counts as, by the memory that it takes.
pub const fn row_cost(values: usize) -> usize {
    match values {
        ..=8 => 1,
        _ => values * values.div_ceil(256),
    }
}
