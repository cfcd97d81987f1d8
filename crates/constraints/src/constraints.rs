//! Constraints as they were stated.

use std::sync::Arc;

use cpnet_core::{Condition, Fraction, Given, Outcome, Var, Variable, Variables};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::units::Units;
use crate::{ConstraintsBuilder, Error, Rule, Sum};

/// Where a constraint was stated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The name of a file, or of an option such as `--given`.
    pub source: Option<Arc<str>>,
    /// Counted from 1.
    pub line: Option<u32>,
}

/// A rule with its origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    /// What it says.
    pub rule: Rule,
    /// Where it was stated.
    pub origin: Origin,
}

impl From<Rule> for Constraint {
    fn from(rule: Rule) -> Self {
        let origin = Origin::default();
        Self { rule, origin }
    }
}

/// What a sum comes to in an outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Total<'a> {
    /// The sum, with its name and bounds.
    pub sum: &'a Sum,
    /// Its value.
    pub value: Fraction,
}

/// Constraints on the outcomes of a model. Clones share their storage.
///
/// They may also name *hidden* variables, which are numbered after the model's. An outcome is
/// *feasible* when some values for those satisfy every constraint.
#[derive(Clone, Debug)]
pub struct Constraints {
    model: Variables,
    all: Variables,
    list: Arc<[Constraint]>,
    /// The sums, by position.
    pub(crate) units: Arc<IndexMap<usize, Units>>,
}

impl Constraints {
    /// No constraints: every outcome of these variables is feasible.
    pub fn none(variables: &Variables) -> Self {
        Self {
            model: variables.clone(),
            all: variables.clone(),
            list: Arc::default(),
            units: Arc::default(),
        }
    }

    /// Starts constraints on these variables that are described by names.
    pub fn builder(variables: &Variables) -> ConstraintsBuilder {
        ConstraintsBuilder::new(variables)
    }

    /// These constraints, and some more, which may name further hidden variables.
    pub fn and(
        &self,
        hidden: Vec<Variable>,
        more: impl IntoIterator<Item: Into<Constraint>>,
    ) -> Result<Self, Error> {
        let all = match hidden.is_empty() {
            true => self.all.clone(),
            false => Variables::new(self.all.vars().map(|v| self.all[v].clone()).chain(hidden))?,
        };
        let more = more.into_iter().map(Into::into);
        let list: Arc<[Constraint]> = self.list.iter().cloned().chain(more).collect();
        let mut units = (*self.units).clone();
        for (at, Constraint { rule, .. }) in list.iter().enumerate().skip(self.list.len()) {
            check(rule, &all)?;
            if let Rule::Sum(sum) = rule {
                if let Some(&var) = rule.scope().last().filter(|&&var| self.is_hidden(var)) {
                    return Err(Error::HiddenCost(all.name(var).to_owned()));
                }
                units.insert(at, Units::of(sum).ok_or(Error::TooFine(at))?);
            }
        }
        Ok(Self {
            model: self.model.clone(),
            all,
            list,
            units: units.into(),
        })
    }

    /// These constraints, and one more for each given value.
    pub fn and_given(&self, given: &Given, source: &str) -> Result<Self, Error> {
        self.model.check_given(given)?;
        if given.is_empty() {
            return Ok(self.clone());
        }
        let required = given.iter().map(|pair| Constraint {
            rule: Rule::Require {
                when: Vec::new(),
                then: vec![Condition::from(pair)],
            },
            origin: Origin {
                source: Some(source.into()),
                line: None,
            },
        });
        self.and(Vec::new(), required)
    }

    /// The model's variables.
    pub fn variables(&self) -> &Variables {
        &self.model
    }

    /// The model's variables, and then the hidden ones.
    pub fn all_variables(&self) -> &Variables {
        &self.all
    }

    /// Whether the variable is not one of the model's.
    pub fn is_hidden(&self, var: Var) -> bool {
        var.index() >= self.model.len()
    }

    /// The constraints in the order in which they were stated. Others refer to them by position.
    pub fn list(&self) -> &[Constraint] {
        &self.list
    }

    /// Whether there is no constraint.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The sums, in order.
    pub fn sums(&self) -> impl Iterator<Item = &Sum> {
        self.units
            .keys()
            .filter_map(|&at| match &self.list[at].rule {
                Rule::Sum(sum) => Some(sum),
                _ => None,
            })
    }

    /// What each sum comes to in an outcome of the model.
    pub fn totals(&self, outcome: &Outcome) -> Vec<Total<'_>> {
        let value = |sum: &Sum| sum.total(outcome);
        Vec::from_iter(self.sums().map(|sum| Total {
            sum,
            value: value(sum),
        }))
    }

    /// The names of the listed alternatives that an outcome of the model is. Alternatives may be
    /// alike in all but name.
    pub fn names(&self, outcome: &Outcome) -> Vec<&str> {
        let mut names = Vec::new();
        for Constraint { rule, .. } in self.list.iter() {
            if let Rule::Among(tuples) = rule
                && !tuples.names.is_empty()
                && !tuples.vars.iter().any(|&var| self.is_hidden(var))
            {
                names.extend(tuples.matching(outcome).map(|row| &*tuples.names[row]));
            }
        }
        names.retain(|name| !name.is_empty());
        names
    }

    /// The sets of two or more of the model's variables that constraints tie together, directly or
    /// through other variables, hidden or not. Given variables tie nothing. All are ascending.
    pub fn groups(&self, given: &Given) -> Vec<Vec<Var>> {
        let mut sets = UnionFind::<usize>::new(self.all.len());
        for constraint in self.list.iter() {
            let mut scope = constraint.rule.scope();
            scope.retain(|&var| given.get(var).is_none());
            for pair in scope.windows(2) {
                sets.union(pair[0].index(), pair[1].index());
            }
        }
        let mut groups: IndexMap<usize, Vec<Var>> = IndexMap::new();
        for var in self.model.vars() {
            let group = sets.find_mut(var.index());
            groups.entry(group).or_default().push(var);
        }
        groups.into_values().filter(|set| set.len() > 1).collect()
    }
}

fn check(rule: &Rule, variables: &Variables) -> Result<(), cpnet_core::Error> {
    let size = |var: Var| (var.index() < variables.len()).then(|| variables.size(var));
    let tests_fit = rule.conditions().iter().all(|test| {
        size(test.var()).is_some_and(|size| test.named().last().is_none_or(|v| v.index() < size))
    });
    let rows_fit = rule.tuples().is_none_or(|tuples| {
        rule.scope().len() == tuples.vars.len()
            && tuples.vars.iter().all(|&var| size(var).is_some())
            && [0, tuples.rows.len()].contains(&tuples.names.len())
            && tuples.rows.iter().all(|row| {
                row.len() == tuples.vars.len()
                    && (tuples.vars.iter().zip(row)).all(|(&var, v)| Some(v.index()) < size(var))
            })
    });
    (tests_fit && rows_fit)
        .then_some(())
        .ok_or_else(|| cpnet_core::Error::Mismatch("a constraint".to_owned()))
}
