//! The kinds of constraint, and what each means. The search shares no code with this.

use cpnet_core::{Condition, Fraction, Outcome, Value, Var};

/// What one constraint says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    /// These do not all hold.
    Forbid(Vec<Condition>),
    /// Where all of `when` hold, so do all of `then`.
    Require {
        /// Empty for always.
        when: Vec<Condition>,
        /// What must then hold.
        then: Vec<Condition>,
    },
    /// At least one of these holds.
    Clause(Vec<Condition>),
    /// Costs add up to something within bounds.
    Sum(Sum),
    /// The variables have the values of one of the rows.
    Among(Tuples),
    /// The variables have the values of none of the rows.
    Except(Tuples),
}

/// Costs with bounds on their total.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    /// What is counted, or nothing for a plain cost.
    pub name: String,
    /// The terms.
    pub costs: Vec<Cost>,
    /// The most that the total may be.
    pub limit: Option<Fraction>,
    /// The least that the total may be.
    pub minimum: Option<Fraction>,
}

/// A term of a [`Sum`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cost {
    /// It counts where all of these hold.
    pub when: Vec<Condition>,
    /// Negative for an income.
    pub amount: Fraction,
}

/// Combinations of values for some variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tuples {
    /// The columns.
    pub vars: Vec<Var>,
    /// Each row has a value for each column.
    pub rows: Vec<Vec<Value>>,
    /// A name for each row, or none at all.
    pub names: Vec<String>,
}

pub(crate) fn all_hold(conditions: &[Condition], outcome: &Outcome) -> bool {
    (conditions.iter()).all(|test| test.holds(outcome[test.var()]))
}

impl Rule {
    /// Whether it holds.
    ///
    /// # Panics
    ///
    /// If the outcome lacks a variable that it names, such as a hidden one.
    pub fn holds(&self, outcome: &Outcome) -> bool {
        match self {
            Self::Forbid(conditions) => !all_hold(conditions, outcome),
            Self::Require { when, then } => !all_hold(when, outcome) || all_hold(then, outcome),
            Self::Clause(any) => any.iter().any(|test| test.holds(outcome[test.var()])),
            Self::Sum(sum) => {
                let total = sum.total(outcome);
                sum.limit.as_ref().is_none_or(|limit| total <= *limit)
                    && sum.minimum.as_ref().is_none_or(|least| total >= *least)
            }
            Self::Among(tuples) => tuples.matching(outcome).next().is_some(),
            Self::Except(tuples) => tuples.matching(outcome).next().is_none(),
        }
    }

    /// The variables that it names, ascending.
    pub fn scope(&self) -> Vec<Var> {
        let columns = self.tuples().into_iter().flat_map(|tuples| &tuples.vars);
        let tested = self.conditions().into_iter().map(Condition::var);
        let mut scope: Vec<Var> = tested.chain(columns.copied()).collect();
        scope.sort_unstable();
        scope.dedup();
        scope
    }

    pub(crate) fn conditions(&self) -> Vec<&Condition> {
        match self {
            Self::Forbid(conditions) | Self::Clause(conditions) => conditions.iter().collect(),
            Self::Require { when, then } => when.iter().chain(then).collect(),
            Self::Sum(sum) => sum.costs.iter().flat_map(|cost| &cost.when).collect(),
            Self::Among(_) | Self::Except(_) => Vec::new(),
        }
    }

    pub(crate) fn tuples(&self) -> Option<&Tuples> {
        match self {
            Self::Among(tuples) | Self::Except(tuples) => Some(tuples),
            _ => None,
        }
    }
}

impl Sum {
    /// The costs that count in this outcome, added up.
    pub fn total(&self, outcome: &Outcome) -> Fraction {
        let counted = self.costs.iter().filter(|c| all_hold(&c.when, outcome));
        counted.map(|cost| &cost.amount).sum()
    }
}

impl Tuples {
    /// The positions of the rows that this outcome agrees with.
    pub fn matching<'a>(&'a self, outcome: &'a Outcome) -> impl Iterator<Item = usize> + 'a {
        (0..self.rows.len()).filter(|&row| {
            (self.vars.iter().zip(&self.rows[row])).all(|(&var, &value)| outcome[var] == value)
        })
    }
}
