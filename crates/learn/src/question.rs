use cpnet_core::{Outcome, Value, Var};

/// What a learner asks: which of two things is preferred.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Question {
    /// The first value of a binary variable against its second, with nothing else shown
    /// (Guerin, Allen and Goldsmith, 2013, Definition 2).
    Attribute(Var),
    /// Two whole outcomes (Definition 3). They make a *swap* when they differ in one variable.
    Outcomes {
        /// The outcome that [`Reply::First`] prefers.
        first: Outcome,
        /// The outcome that [`Reply::Second`] prefers.
        second: Outcome,
    },
}

impl Question {
    /// Each variable that the question shows, with its value on the first side and on the second.
    pub fn sides(&self) -> Vec<(Var, Value, Value)> {
        match self {
            Self::Attribute(var) => vec![(*var, Value::new(0), Value::new(1))],
            Self::Outcomes { first, second } => (first.iter().zip(second.values()))
                .map(|((var, first), &second)| (var, first, second))
                .collect(),
        }
    }
}

/// A reply to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reply {
    /// The first is better.
    First,
    /// The second is better.
    Second,
    /// Neither is better, or the user does not know.
    CannotSay,
}

impl Reply {
    pub(crate) const ALL: [Self; 3] = [Self::First, Self::Second, Self::CannotSay];

    /// The same reply when the two sides change places.
    pub fn reversed(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
            Self::CannotSay => Self::CannotSay,
        }
    }
}
