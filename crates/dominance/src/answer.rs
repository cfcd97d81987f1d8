//! What a query gives.

use cpnet_core::prose::{join, list};
use cpnet_core::{Exhausted, Flip, Value, ValueSet, Var, Variables};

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
    /// These flips improve the worse outcome into the better. They have been checked, and no
    /// variable could do with fewer while the others keep theirs.
    Yes(Vec<Flip>),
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
                let cause = match obstacle {
                    Obstacle::Table => "no statements lead there".to_owned(),
                    Obstacle::Parents(parents) => {
                        let held = parents.iter().map(|(parent, values)| {
                            let values = join(values.iter().map(|held| value(*parent, held)), "or");
                            format!("{} can only be {values}", name(parent))
                        });
                        format!("on the way {}", join(held, "and"))
                    }
                    Obstacle::Timing(parents) => {
                        format!(
                            "{} cannot change in the order that this needs",
                            join(parents.iter().map(name), "and")
                        )
                    }
                };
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
