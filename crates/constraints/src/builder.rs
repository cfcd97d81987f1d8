//! Constraints from names.

use std::fmt::Display;

use cpnet_core::{Condition, Fraction, Variable, Variables};
use indexmap::IndexMap;

use crate::{Constraints, Cost, Error, Rule, Sum, Tuples};

/// A [`Condition`] in names. A pair of a variable and a value converts into one.
#[derive(Clone, Debug)]
pub struct NamedCondition {
    variable: String,
    values: Vec<String>,
    negated: bool,
}

impl NamedCondition {
    /// The variable has one of these values.
    pub fn any(variable: impl Into<String>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            variable: variable.into(),
            values: values.into_iter().map(Into::into).collect(),
            negated: false,
        }
    }

    /// The variable has none of these values.
    pub fn none(
        variable: impl Into<String>,
        values: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        Self {
            negated: true,
            ..Self::any(variable, values)
        }
    }

    fn resolve(&self, variables: &Variables) -> Result<Condition, Error> {
        let var = variables.var(&self.variable)?;
        let values = self.values.iter().map(|name| variables.value(var, name));
        let values = values.collect::<Result<_, _>>()?;
        Ok(match self.negated {
            true => Condition::none(var, values),
            false => Condition::any(var, values),
        })
    }
}

impl<A: Into<String>, B: Into<String>> From<(A, B)> for NamedCondition {
    fn from((variable, value): (A, B)) -> Self {
        Self::any(variable, [value])
    }
}

/// Builds [`Constraints`] from names. [`build`](Self::build) reports the first thing that is wrong.
#[derive(Clone, Debug)]
pub struct ConstraintsBuilder {
    /// The variables so far, without rules.
    declared: Constraints,
    rules: Vec<Rule>,
    sums: IndexMap<String, Sum>,
    current: String,
    error: Option<Error>,
}

impl ConstraintsBuilder {
    pub(crate) fn new(variables: &Variables) -> Self {
        Self {
            declared: Constraints::none(variables),
            rules: Vec::new(),
            sums: IndexMap::new(),
            current: String::new(),
            error: None,
        }
    }

    /// Declares variables that the model lacks, for later calls to name.
    pub fn hidden(self, variables: impl IntoIterator<Item = Variable>) -> Self {
        self.step(|this| {
            this.declared = (this.declared).and(Vec::from_iter(variables), None::<Rule>)?;
            Ok(())
        })
    }

    /// These must not all hold.
    pub fn forbid(self, conditions: impl IntoIterator<Item: Into<NamedCondition>>) -> Self {
        self.rule(|all| Ok(Rule::Forbid(resolve(conditions, all)?)))
    }

    /// These must all hold.
    pub fn require(self, then: impl IntoIterator<Item: Into<NamedCondition>>) -> Self {
        self.require_when(None::<NamedCondition>, then)
    }

    /// Where all of `when` hold, so must all of `then`.
    pub fn require_when(
        self,
        when: impl IntoIterator<Item: Into<NamedCondition>>,
        then: impl IntoIterator<Item: Into<NamedCondition>>,
    ) -> Self {
        self.rule(|all| {
            let (when, then) = (resolve(when, all)?, resolve(then, all)?);
            Ok(Rule::Require { when, then })
        })
    }

    /// At least one of these must hold.
    pub fn require_any(self, conditions: impl IntoIterator<Item: Into<NamedCondition>>) -> Self {
        self.rule(|all| Ok(Rule::Clause(resolve(conditions, all)?)))
    }

    /// Lists the only alternatives there are, each with a name and its values for these variables.
    pub fn among<'a, R: IntoIterator<Item = &'a str>>(
        self,
        variables: impl IntoIterator<Item = &'a str>,
        alternatives: impl IntoIterator<Item = (&'a str, R)>,
    ) -> Self {
        self.rule(|all| {
            let mut tuples = Tuples::default();
            for name in variables {
                tuples.vars.push(all.var(name)?);
            }
            for (name, values) in alternatives {
                let values = Vec::from_iter(values);
                if values.len() != tuples.vars.len() {
                    return Err(cpnet_core::Error::Mismatch(format!("`{name}`")).into());
                }
                let row = tuples.vars.iter().zip(values);
                let row = row.map(|(&var, value)| all.value(var, value));
                tuples.rows.push(row.collect::<Result<_, _>>()?);
                tuples.names.push(name.to_owned());
            }
            Ok(Rule::Among(tuples))
        })
    }

    /// Makes later calls of [`cost`](Self::cost), [`limit`](Self::limit) and
    /// [`minimum`](Self::minimum) speak of the sum of this name.
    pub fn sum(mut self, name: impl Into<String>) -> Self {
        self.current = name.into();
        self
    }

    /// Counts an amount, such as `-400` or `"83250.50"`, where all of `when` hold.
    pub fn cost(
        self,
        when: impl IntoIterator<Item: Into<NamedCondition>>,
        amount: impl Display,
    ) -> Self {
        self.amount(amount, |sum, amount, all| {
            let when = resolve(when, all)?;
            sum.costs.push(Cost { when, amount });
            Ok(())
        })
    }

    /// Sets the most that the costs may come to.
    pub fn limit(self, amount: impl Display) -> Self {
        self.amount(amount, |sum, amount, _| {
            sum.limit = Some(amount);
            Ok(())
        })
    }

    /// Sets the least that the costs may come to.
    pub fn minimum(self, amount: impl Display) -> Self {
        self.amount(amount, |sum, amount, _| {
            sum.minimum = Some(amount);
            Ok(())
        })
    }

    /// The constraints, with the sums last.
    pub fn build(self) -> Result<Constraints, Error> {
        self.error.map_or(Ok(()), Err)?;
        let sums = self.sums.into_values().map(Rule::Sum);
        (self.declared).and(Vec::new(), self.rules.into_iter().chain(sums))
    }

    fn amount(
        self,
        amount: impl Display,
        state: impl FnOnce(&mut Sum, Fraction, &Variables) -> Result<(), Error>,
    ) -> Self {
        self.step(|this| {
            let text = amount.to_string();
            let amount = text.parse().map_err(|_| Error::Amount(text))?;
            let sum = this.sums.entry(this.current.clone()).or_default();
            sum.name.clone_from(&this.current);
            state(sum, amount, this.declared.all_variables())
        })
    }

    fn rule(self, make: impl FnOnce(&Variables) -> Result<Rule, Error>) -> Self {
        self.step(|this| {
            this.rules.push(make(this.declared.all_variables())?);
            Ok(())
        })
    }

    fn step(mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) -> Self {
        if self.error.is_none() {
            self.error = step(&mut self).err();
        }
        self
    }
}

fn resolve(
    conditions: impl IntoIterator<Item: Into<NamedCondition>>,
    variables: &Variables,
) -> Result<Vec<Condition>, Error> {
    let conditions = conditions.into_iter();
    conditions.map(|c| c.into().resolve(variables)).collect()
}
