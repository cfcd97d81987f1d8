use cpnet_core::Cycle;

use crate::Rule;

/// Why a rule does not apply to a profile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The profile is not O-legal. [`Election::conflict`](crate::Election::conflict) says who
    /// makes the cycle.
    #[error("{rule} needs one order of the issues that suits every agent, and {cycle}")]
    NoSharedOrder {
        /// The rule.
        rule: Rule,
        /// A cycle of the union graph.
        cycle: Cycle,
    },
    /// Plurality needs each agent's best outcome, and one agent's own net is cyclic.
    #[error("plurality needs the best outcome of each agent, and for `{agent}` {cycle}")]
    CyclicAgent {
        /// The agent's name.
        agent: String,
        /// A cycle of its net.
        cycle: Cycle,
    },
    /// Somebody's order of a variable's values is so loose that its completions cannot be counted.
    #[error("PR cannot use a preference on `{variable}`: {reason}")]
    TangledRow {
        /// The variable's name.
        variable: String,
        /// What is wrong.
        reason: pcpnet::DistributionError,
    },
    /// No outcome can be had. These constraints, in words, conflict, and none can be left out.
    #[error("nothing can be had, because these constraints conflict:\n  {}", .0.join("\n  "))]
    Infeasible(Vec<String>),
    /// The budget ran out before there was any feasible winner.
    #[error("no feasible outcome was found before {0}")]
    Exhausted(#[from] cpnet_core::Exhausted),
    /// The constraints cannot take the settled values.
    #[error(transparent)]
    Constraints(#[from] cpnet_constraints::Error),
    /// The profile could not be aggregated.
    #[error(transparent)]
    Aggregate(#[from] cpnet_aggregate::Error),
    /// The aggregate has no optimum.
    #[error(transparent)]
    Optimum(#[from] pcpnet::Error),
    /// A value or outcome does not fit the variables.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
}
