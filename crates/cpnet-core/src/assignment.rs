use std::fmt;

use crate::{Outcome, Value, Var, Variables};

/// Values for some or all variables, which know their names: an outcome as a result holds it.
///
/// It prints as `main=fish, wine=white`, is indexed by a variable's name, and with the feature
/// `serde` is serialised as a map in declared order.
#[derive(Clone)]
pub struct Assignment {
    variables: Variables,
    values: Box<[(Var, Value)]>,
}

impl Variables {
    /// These values with their names, to be shown in this order.
    pub fn named(&self, values: impl IntoIterator<Item = (Var, Value)>) -> Assignment {
        Assignment {
            variables: self.clone(),
            values: values.into_iter().collect(),
        }
    }
}

impl Assignment {
    /// The name of each variable with that of its value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> + Clone {
        self.values.iter().map(|&pair| self.names(pair))
    }

    /// The value of the variable of this name.
    pub fn get(&self, variable: &str) -> Option<&str> {
        let var = self.variables.var(variable).ok()?;
        let pair = self.values.iter().find(|pair| pair.0 == var)?;
        Some(self.names(*pair).1)
    }

    /// The variables and values by their numbers.
    pub fn values(&self) -> &[(Var, Value)] {
        &self.values
    }

    /// The outcome, if every variable has a value.
    pub fn outcome(&self) -> Option<Outcome> {
        (self.values.len() == self.variables.len())
            .then(|| self.declared().iter().map(|pair| pair.1).collect())
    }

    /// The part in which it differs from another assignment of the same variables in the same
    /// order.
    pub fn changes_from(&self, other: &Self) -> Self {
        let pairs = self.values.iter().zip(&other.values);
        (self.variables).named(
            pairs
                .filter(|(own, other)| own != other)
                .map(|pair| *pair.0),
        )
    }

    fn names(&self, (var, value): (Var, Value)) -> (&str, &str) {
        let variables = &self.variables;
        (variables.name(var), variables.value_name(var, value))
    }

    fn declared(&self) -> std::borrow::Cow<'_, [(Var, Value)]> {
        let mut values = std::borrow::Cow::from(&*self.values);
        if !values.is_sorted() {
            values.to_mut().sort_unstable();
        }
        values
    }
}

/// The order in which the values are shown makes no difference.
impl PartialEq for Assignment {
    fn eq(&self, other: &Self) -> bool {
        self.declared() == other.declared() && self.variables == other.variables
    }
}

impl Eq for Assignment {}

/// # Panics
///
/// If no variable of this name has a value.
impl std::ops::Index<&str> for Assignment {
    type Output = str;

    fn index(&self, variable: &str) -> &str {
        self.get(variable)
            .unwrap_or_else(|| panic!("`{variable}` has no value here"))
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.variables.describe(self.values.iter().copied()))
    }
}

impl fmt::Debug for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Assignment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.declared().iter().map(|&pair| self.names(pair)))
    }
}
