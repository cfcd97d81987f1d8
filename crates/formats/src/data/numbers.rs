//! One number under two spellings, such as `2` and `2.0`, is one value of training data.

use std::collections::BTreeMap;

use cpnet_core::{Outcome, Value, Variable, Variables, numbers};

/// The variables with each number once, under its shortest spelling. The outcomes follow suit.
pub fn merge(variables: &Variables, outcomes: &mut [Outcome]) -> Variables {
    let merged = |var| {
        let Variable { name, values } = &variables[var];
        let Ok(numbers) = numbers(values) else {
            return variables[var].clone();
        };
        let (mut places, mut names) = (BTreeMap::new(), Vec::<&String>::new());
        let place = |(number, name)| {
            let at = *places.entry(number).or_insert(names.len());
            match names.get_mut(at) {
                Some(known) => *known = std::cmp::min_by_key(*known, name, |name| name.len()),
                None => names.push(name),
            }
            Value::new(at)
        };
        let new: Vec<Value> = numbers.iter().zip(values).map(place).collect();
        if names.len() < values.len() {
            outcomes
                .iter_mut()
                .for_each(|outcome| outcome[var] = new[outcome[var].index()]);
        }
        Variable::new(name, names)
    };
    Variables::new(Vec::from_iter(variables.vars().map(merged))).expect("only values were dropped")
}

/// The declared spellings of a variable's numbers.
#[derive(Default)]
pub struct Declared<'a>(Vec<(f64, &'a str)>);

impl<'a> Declared<'a> {
    /// It is empty unless the values are different plain numbers.
    pub fn of(variable: &'a Variable) -> Self {
        let entry = |name: &'a String| Some((name.parse().ok()?, name.as_str()));
        let entries: Option<Vec<(f64, _)>> = variable.values.iter().map(entry).collect();
        let mut entries = entries.unwrap_or_default();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let distinct = entries.is_sorted_by(|a, b| a.0 < b.0);
        Self(if distinct { entries } else { Vec::new() })
    }

    pub fn spelling(&self, text: &str) -> Option<&'a str> {
        let number: f64 = text.parse().ok()?;
        let at = self.0.binary_search_by(|entry| entry.0.total_cmp(&number));
        Some(self.0[at.ok()?].1)
    }
}
