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
