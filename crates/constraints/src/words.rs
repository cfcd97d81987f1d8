//! Constraints as messages show them.

use std::fmt;

use cpnet_core::prose::{amount, counted, join, list};
use cpnet_core::{Condition, Variables};

use crate::{Constraint, Constraints, Origin, Rule, Sum, Total, Tuples};

impl Constraints {
    /// The constraint at this position in words, after its origin:
    /// `budget.csv, line 3: solar=yes requires roof=replace`.
    pub fn describe(&self, at: usize) -> String {
        let Constraint { rule, origin } = &self.list()[at];
        let words = rule.describe(self.all_variables());
        match origin.to_string() {
            place if place.is_empty() => words,
            place => format!("{place}: {words}"),
        }
    }
}

impl Rule {
    /// It in words, for [all the variables](Constraints::all_variables) of its constraints.
    pub fn describe(&self, variables: &Variables) -> String {
        let each = |tests: &[Condition], conjunction| {
            let words = tests.chunks(1).map(|t| variables.describe_conditions(t));
            join(words, conjunction)
        };
        let columns = |tuples: &Tuples| list(tuples.vars.iter().map(|&var| variables.name(var)));
        match self {
            Self::Forbid(tests) | Self::Clause(tests) if tests.is_empty() => {
                "nothing is allowed".to_owned()
            }
            Self::Forbid(tests) if tests.len() == 1 => format!("{} is ruled out", each(tests, "")),
            Self::Forbid(tests) => format!("{} cannot go together", each(tests, "and")),
            Self::Require { when, then } if when.is_empty() => {
                format!("{} is required", variables.describe_conditions(then))
            }
            Self::Require { when, then } => format!(
                "{} requires {}",
                variables.describe_conditions(when),
                each(then, "and")
            ),
            Self::Clause(tests) => format!("{} is required", each(tests, "or")),
            Self::Sum(sum) => format!("the total {} must be {}", sum.label(), sum.bounds()),
            Self::Among(tuples) => format!(
                "{} must be as in the list of {}",
                columns(tuples),
                counted(tuples.rows.len(), "alternative")
            ),
            Self::Except(tuples) => format!(
                "{} cannot be as in the list of {}",
                columns(tuples),
                counted(tuples.rows.len(), "combination")
            ),
        }
    }
}

impl Sum {
    /// Its name, or `cost` if it has none.
    pub fn label(&self) -> &str {
        match self.name.as_str() {
            "" => "cost",
            name => name,
        }
    }

    fn bounds(&self) -> String {
        match (&self.minimum, &self.limit) {
            (None, None) => "any amount".to_owned(),
            (None, Some(limit)) => format!("at most {}", amount(limit)),
            (Some(least), None) => format!("at least {}", amount(least)),
            (Some(least), Some(limit)) => {
                format!("at least {} and at most {}", amount(least), amount(limit))
            }
        }
    }
}

/// `cost 65000 (at most 70000)`.
impl fmt::Display for Total<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sum, value } = self;
        write!(f, "{} {} ({})", sum.label(), amount(value), sum.bounds())
    }
}

/// `budget.csv, line 3`, or as much of that as is known.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.source, self.line) {
            (Some(source), Some(line)) => write!(f, "{source}, line {line}"),
            (Some(source), None) => f.write_str(source),
            (None, Some(line)) => write!(f, "line {line}"),
            (None, None) => Ok(()),
        }
    }
}
