//! What a query gives.

use cpnet_core::prose::{join, list};
use cpnet_core::{Exhausted, Step, Value, ValueSet, Var, Variables};

/// Whether one outcome dominates another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It does.
    Yes,
    /// It does not.
    No,
    /// The budget ran out. This is not a no.
    Unknown(Exhausted),
}

/// A [`Verdict`] with its evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// These steps improve the worse outcome into the better. They have been checked. Without
    /// importance each is a bare flip, and no variable could do with fewer while the others keep theirs.
    Yes(Vec<Step>),
    /// No flips do, for this reason.
    No(Reason),
    /// The budget ran out. This is not a no.
    Unknown(Exhausted),
}

impl Answer {
    /// The answer without its evidence.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Yes(_) => Verdict::Yes,
            Self::No(_) => Verdict::No,
            Self::Unknown(cause) => Verdict::Unknown(*cause),
        }
    }
}

/// An [`Answer`] whose sequence is as short as could be found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shortest {
    /// The answer.
    pub answer: Answer,
    /// Whether the search ended within its budget, so that no shorter sequence exists.
    pub proven: bool,
}

/// Why no improving flips lead from the worse outcome to the better.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The outcomes are equal, and dominance is strict.
    Equal,
    /// One variable cannot reach its value, as long as its ancestors are to end on theirs.
    Stuck {
        /// The variable.
        var: Var,
        /// Its value in the worse outcome.
        from: Value,
        /// Its value in the better outcome.
        to: Value,
        /// What stands in its way.
        obstacle: Obstacle,
    },
    /// These variables and their ancestors cannot all end on their values in the better outcome.
    /// Ancestors are those of [`CpNet::importance_graph`](cpnet_core::CpNet::importance_graph).
    Conflict(Vec<Var>),
}

/// What keeps a variable from its value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// No rows of its table lead there, whatever its parents do.
    Table,
    /// These parents can hold only these values on the way, under which no rows lead there.
    Parents(Vec<(Var, ValueSet)>),
    /// These parents cannot take the values that it needs in the order in which it needs them.
    Timing(Vec<Var>),
    /// Its own flips cannot take it there, and no more important variable can take it along.
    Outweighed {
        /// The variables that outweigh it under some condition.
        by: Vec<Var>,
        /// What keeps its own flips from getting there.
        own: Box<Obstacle>,
    },
}

impl Obstacle {
    fn describe(&self, variables: &Variables) -> String {
        let name = |&var: &Var| format!("`{}`", variables.name(var));
        match self {
            Self::Table => "no statements lead there".to_owned(),
            Self::Parents(parents) => {
                let held = parents.iter().map(|(parent, values)| {
                    let value = |held| format!("`{}`", variables.value_name(*parent, held));
                    format!(
                        "{} can only be {}",
                        name(parent),
                        join(values.iter().map(value), "or")
                    )
                });
                format!("on the way {}", join(held, "and"))
            }
            Self::Timing(parents) => format!(
                "{} cannot change in the order that this needs",
                join(parents.iter().map(name), "and")
            ),
            Self::Outweighed { by, own } => format!(
                "{}, and {} no improvement on the way that outweighs it",
                own.describe(variables),
                list(by.iter().map(name)) + if by.len() == 1 { " makes" } else { " make" },
            ),
        }
    }
}

impl Reason {
    /// The reason in words, for the variables of the net that gave it.
    pub fn describe(&self, variables: &Variables) -> String {
        let name = |&var: &Var| format!("`{}`", variables.name(var));
        let value = |var, value| format!("`{}`", variables.value_name(var, value));
        match self {
            Self::Equal => "the two outcomes are the same".to_owned(),
            Self::Stuck {
                var,
                from,
                to,
                obstacle,
            } => {
                let cause = obstacle.describe(variables);
                format!(
                    "{} cannot improve from {} to {}, because {cause}",
                    name(var),
                    value(*var, *from),
                    value(*var, *to)
                )
            }
            Self::Conflict(vars) => format!(
                "no order of flips brings {}, and all that {} on, to the values of the better outcome",
                list(vars.iter().map(name)),
                if vars.len() == 1 {
                    "it depends"
                } else {
                    "they depend"
                },
            ),
        }
    }
}
