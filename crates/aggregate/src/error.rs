use std::fmt;

use cpnet_core::{Agent, Profile, Row, Var};
use pcpnet::DistributionError;

use crate::{MAX_CELLS, MAX_NETS};

/// Why a profile could not be aggregated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// PR cannot spread an agent's weight over the total orders that a row leaves open.
    #[error("PR cannot use {place}: {reason}")]
    Spread {
        /// The row.
        place: Box<Place>,
        /// What is wrong with it.
        reason: DistributionError,
    },
    /// LS is defined for variables with two values.
    #[error("least squares needs two values for every variable, and `{variable}` has {values}")]
    NotBinary {
        /// The variable's name.
        variable: String,
        /// The number of its values.
        values: usize,
    },
    /// LS is defined for complete nets.
    #[error("least squares needs complete tables, and {0} is missing")]
    Incomplete(Place),
    /// The profile has more distinct nets than [`MAX_NETS`].
    #[error("least squares is limited to {MAX_NETS} distinct nets, and the profile has more")]
    TooManyNets,
    /// The distinct nets times the rows of the union graph pass [`MAX_CELLS`].
    #[error(
        "least squares is limited to {MAX_CELLS} rows over all distinct nets, and the profile has {nets} nets of {rows} rows each"
    )]
    TooManyCells {
        /// The number of distinct nets.
        nets: usize,
        /// The number of rows in the union graph's tables.
        rows: usize,
    },
    /// One table of the union graph is too long to list.
    #[error("least squares lists every row of the combined tables, and {0}")]
    Unlistable(cpnet_core::Error),
}

/// One row of one agent's table, in the user's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The agent's name.
    pub agent: String,
    /// The variable's name.
    pub variable: String,
    /// The parents' values, as `a=x, b=y`; empty for a table without parents.
    pub context: String,
}

impl Place {
    pub(crate) fn new(profile: &Profile, agent: Agent, var: Var, row: Row) -> Self {
        let variables = profile.variables();
        Self {
            agent: profile.name(agent).to_owned(),
            variable: variables.name(var).to_owned(),
            context: variables.describe(profile.table(agent, var).parents().context(row)),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the preference of `{}` on `{}`",
            self.agent, self.variable
        )?;
        if self.context.is_empty() {
            Ok(())
        } else {
            write!(f, " when {}", self.context)
        }
    }
}
