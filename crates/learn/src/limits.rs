//! The sizes past which learning is refused, and the largest table that it considers.

use cpnet_core::Variables;

use crate::Error;

/// The most variables to learn a net over.
pub const MAX_VARIABLES: usize = 1_000;

/// The most parents that a caller may allow a variable.
pub const MAX_PARENTS: usize = 10;

/// The most entries in a learned table: its rows times the pairs of values (from questions and
/// pairs) or the values (from choices) of its variable. Larger sets of parents are not considered.
pub const MAX_TABLE_ENTRIES: usize = 1 << 16;

/// The most that the counts of one agent's rows may add up to.
pub const MAX_TOTAL_COUNT: u64 = 1_000_000_000;

/// The most values of a variable in an interview by pairs, whose work grows with their square.
pub const MAX_SWAP_VALUES: usize = 256;

/// The most values of a variable in a learned PCP-net, whose rows hold an order for each.
pub const MAX_PCP_VALUES: usize = 512;

/// The most coefficients in an interview by rankings. A variable of k values has k − 1, and each
/// two variables have the product of theirs: 17 variables of 3 values have 578.
pub const MAX_RANKING_COEFFICIENTS: usize = 640;

/// The most sets of parents of one size that the paper's learner may have to try.
pub const MAX_PAPER_PARENT_SETS: usize = 10_000_000;

pub(crate) fn check(variables: &Variables, max_parents: usize) -> Result<(), Error> {
    if variables.len() > MAX_VARIABLES {
        return Err(Error::TooManyVariables(variables.len()));
    }
    if max_parents.min(variables.len().saturating_sub(1)) > MAX_PARENTS {
        return Err(Error::TooManyParents(max_parents));
    }
    Ok(())
}

pub(crate) fn check_values(
    variables: &Variables,
    limit: usize,
    purpose: &'static str,
) -> Result<(), Error> {
    let refuse = |var| Error::TooManyValues {
        variable: variables.name(var).to_owned(),
        values: variables.size(var),
        limit,
        purpose,
    };
    variables
        .vars()
        .find(|&var| variables.size(var) > limit)
        .map(refuse)
        .map_or(Ok(()), Err)
}
