//! Looking up names that are settled already: as they are spelled, or else in any spelling.

use cpnet_constraints::Constraints;
use cpnet_core::{Condition, Value, ValueSet, Var, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ErrorKind;
use crate::error::Cause;
use crate::spelling::{fold, suggest};
use crate::syntax::{self, Word};

/// Positions by name.
#[derive(Default)]
struct Index {
    exact: FxHashMap<String, usize>,
    /// `None` where several names are spellings of one.
    folded: FxHashMap<String, Option<usize>>,
}

impl Index {
    fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for (at, name) in names.enumerate() {
            index.exact.insert(name.to_owned(), at);
            let entry = index.folded.entry(fold(name).into_owned());
            entry.and_modify(|at| *at = None).or_insert(Some(at));
        }
        index
    }

    fn find(&self, name: &str) -> Option<usize> {
        let loosely = || *self.folded.get(&*fold(name))?;
        self.exact.get(name).copied().or_else(loosely)
    }
}

pub struct Names<'a> {
    known: &'a Constraints,
    /// The model's variables.
    vars: Index,
    values: FxHashMap<Var, Index>,
    /// The hidden variables that the current file adds.
    hidden: Vec<Variable>,
}

impl<'a> Names<'a> {
    pub fn new(known: &'a Constraints) -> Self {
        let model = known.variables();
        Self {
            known,
            vars: Index::of(model.vars().map(|var| model.name(var))),
            values: FxHashMap::default(),
            hidden: Vec::new(),
        }
    }

    pub fn hide(&mut self, variable: Variable) -> Var {
        self.hidden.push(variable);
        Var::new(self.known.all_variables().len() + self.hidden.len() - 1)
    }

    pub fn into_hidden(self) -> Vec<Variable> {
        self.hidden
    }

    pub fn variable(&self, var: Var) -> &Variable {
        let all = self.known.all_variables();
        (var.index().checked_sub(all.len())).map_or_else(|| &all[var], |at| &self.hidden[at])
    }

    /// One of the model's variables.
    pub fn var(&self, name: &str) -> Result<Var, Cause> {
        self.vars.find(name).map(Var::new).ok_or_else(|| {
            let model = self.known.variables();
            let hint = suggest(name, model.vars().map(|var| model.name(var)));
            ErrorKind::Name.because(format!("there is no variable `{name}`{hint}"))
        })
    }

    /// The known variable, hidden or not, for each of some distinct names. No two share one.
    pub fn find_all<'n>(&self, names: impl Iterator<Item = &'n str> + Clone) -> Vec<Option<Var>> {
        let exact = |name| self.known.all_variables().var(name).ok();
        let mut taken: FxHashSet<Var> = names.clone().filter_map(exact).collect();
        let mut loosely = |name| {
            self.vars
                .find(name)
                .map(Var::new)
                .filter(|&var| taken.insert(var))
        };
        names
            .map(|name| exact(name).or_else(|| loosely(name)))
            .collect()
    }

    pub fn find_value(&mut self, var: Var, name: &str) -> Option<Value> {
        if !self.values.contains_key(&var) {
            let index = Index::of(self.variable(var).values.iter().map(String::as_str));
            self.values.insert(var, index);
        }
        self.values[&var].find(name).map(Value::new)
    }

    pub fn value(&mut self, var: Var, name: &str) -> Result<Value, Cause> {
        self.find_value(var, name).ok_or_else(|| {
            let variable = self.variable(var);
            let hint = suggest(name, variable.values.iter().map(String::as_str));
            ErrorKind::Name.because(format!("`{}` has no value `{name}`{hint}", variable.name))
        })
    }

    /// A cell of conditions, as in a statement.
    pub fn conditions(&mut self, text: &str) -> Result<Vec<Condition>, Cause> {
        let mut conditions = Vec::new();
        for test in syntax::conditions(text, |name| self.vars.find(name).is_some())? {
            let var = self.var(&test.variable)?;
            let (values, is_negated) = match &test.value {
                Word::Phrase(text) if self.find_value(var, text).is_none() => {
                    let wording = syntax::wording(text)?;
                    let whole = self.find_value(var, &wording.operands.join(" or "));
                    let each = wording.operands.iter().map(|name| self.value(var, name));
                    let values: Result<ValueSet, _> =
                        whole.map_or_else(|| each.collect(), |v| Ok(v.into()));
                    (values?, wording.is_negated)
                }
                word => (self.value(var, word.text())?.into(), false),
            };
            conditions.push(match is_negated == test.is_negated {
                true => Condition::any(var, values),
                false => Condition::none(var, values),
            });
        }
        Ok(conditions)
    }

    /// Refuses conditions on one variable that exclude each other, as `a=x, a=y` do.
    pub fn check_together(&self, conditions: &[Condition]) -> Result<(), Cause> {
        let mut sorted = conditions.to_vec();
        sorted.sort();
        for own in sorted
            .chunk_by(|a, b| a.var() == b.var())
            .filter(|own| own.len() > 1)
        {
            let (model, var) = (self.known.variables(), own[0].var());
            if !Value::range(model.size(var)).any(|value| own.iter().all(|c| c.holds(value))) {
                let (both, name) = (model.describe_conditions(own), model.name(var));
                return Err(ErrorKind::Invalid.because(format!(
                    "`{both}` cannot both hold; for either value, write `{name}=a or b`"
                )));
            }
        }
        Ok(())
    }
}
