use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::limits::{MAX_VALUES, MAX_VARIABLES};
use crate::{Error, Given, Order, Outcome, Value, ValueSet, Var};

/// The key by which names are put in order wherever ties depend on them. Letter case comes last,
/// so that retyping a name in capitals changes no winner.
pub fn name_key(name: &str) -> impl Ord {
    let is_lower = (name.bytes()).all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    let lower = if is_lower {
        Cow::from(name)
    } else {
        name.to_lowercase().into()
    };
    (lower, name)
}

/// A named variable with its finite domain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The variable's name.
    pub name: String,
    /// The names of its values, in declared order.
    pub values: Vec<String>,
}

impl Variable {
    /// A variable with these values, in this order.
    pub fn new(name: impl Into<String>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        Self {
            name: name.into(),
            values,
        }
    }

    /// Checks that the names are distinct and not empty, and that the domain is within the limit.
    fn check(&self) -> Result<(), Error> {
        if self.values.len() > MAX_VALUES {
            return Err(Error::TooManyValues(self.name.clone()));
        }
        if self.name.is_empty() || self.values.iter().any(String::is_empty) {
            return Err(Error::EmptyName);
        }
        if self.values.is_empty() {
            return Err(Error::NoValues(self.name.clone()));
        }
        let mut sorted: SmallVec<[&String; 8]> = self.values.iter().collect();
        sorted.sort_unstable();
        match sorted.array_windows().find(|[a, b]| a == b) {
            Some(&[value, _]) => Err(Error::RepeatedValue {
                variable: self.name.clone(),
                value: value.clone(),
            }),
            None => Ok(()),
        }
    }
}

/// The variables of a model, in declared order. Clones share their storage.
#[derive(Clone)]
pub struct Variables(Arc<Shared>);

struct Shared {
    list: Vec<Variable>,
    sizes: Vec<u16>,
    by_name: HashTable<Var>,
    name_ranks: OnceLock<Vec<u32>>,
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

impl Variables {
    /// These variables, each with at least one value. Names must be distinct and not empty.
    pub fn new(variables: impl IntoIterator<Item = Variable>) -> Result<Self, Error> {
        let list: Vec<_> = variables.into_iter().take(MAX_VARIABLES + 1).collect();
        if list.len() > MAX_VARIABLES {
            return Err(Error::TooManyVariables);
        }
        let mut by_name = HashTable::with_capacity(list.len());
        let name = |var: &Var| &list[var.index()].name;
        for (var, variable) in Var::range(list.len()).zip(&list) {
            variable.check()?;
            let key = hash(&variable.name);
            if by_name
                .find(key, |other| *name(other) == variable.name)
                .is_some()
            {
                return Err(Error::RepeatedVariable(variable.name.clone()));
            }
            by_name.insert_unique(key, var, |other| hash(name(other)));
        }
        Ok(Self(Arc::new(Shared {
            sizes: list.iter().map(|v| v.values.len() as u16).collect(),
            list,
            by_name,
            name_ranks: OnceLock::new(),
        })))
    }

    /// Variables `x0`, `x1`, … with domains of these sizes, whose values are `0`, `1`, ….
    pub fn numbered(sizes: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        Self::new(sizes.into_iter().enumerate().map(|(index, size)| {
            let values = (0..size.min(MAX_VALUES + 1)).map(|value| value.to_string());
            Variable::new(format!("x{index}"), values)
        }))
    }

    /// The number of variables.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.list.len()
    }

    /// Whether there is no variable.
    pub fn is_empty(&self) -> bool {
        self.0.list.is_empty()
    }

    /// Every variable, in declared order.
    #[inline]
    pub fn vars(&self) -> impl DoubleEndedIterator<Item = Var> + ExactSizeIterator + Clone + use<> {
        Var::range(self.len())
    }

    /// The number of the variable's values.
    #[inline]
    pub fn size(&self, var: Var) -> usize {
        self.0.sizes[var.index()].into()
    }

    /// The variable's values, in declared order.
    #[inline]
    pub fn values(
        &self,
        var: Var,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone + use<> {
        Value::range(self.size(var))
    }

    /// The names of the variable's values, in declared order.
    pub fn value_names(&self, var: Var) -> &[String] {
        &self[var].values
    }

    /// Whether every variable has two values.
    pub fn is_binary(&self) -> bool {
        self.0.sizes.iter().all(|&size| size == 2)
    }

    /// The variable's name.
    pub fn name(&self, var: Var) -> &str {
        &self[var].name
    }

    /// The name of one of the variable's values.
    pub fn value_name(&self, var: Var, value: Value) -> &str {
        &self[var].values[value.index()]
    }

    /// The variable's position when all are sorted by [`name_key`].
    pub fn name_rank(&self, var: Var) -> usize {
        let ranks = self.0.name_ranks.get_or_init(|| {
            let mut sorted: Vec<Var> = self.vars().collect();
            sorted.sort_by_cached_key(|&var| name_key(self.name(var)));
            let mut ranks = vec![0; sorted.len()];
            for (rank, var) in (0..).zip(sorted) {
                ranks[var.index()] = rank;
            }
            ranks
        });
        ranks[var.index()] as usize
    }

    /// The variable of this name.
    pub fn var(&self, name: &str) -> Result<Var, Error> {
        let found = (self
            .0
            .by_name
            .find(hash(name), |&var| self.name(var) == name))
        .copied();
        found.ok_or_else(|| Error::UnknownVariable(name.to_owned()))
    }

    /// The variable's value of this name.
    pub fn value(&self, var: Var, name: &str) -> Result<Value, Error> {
        let found = self[var].values.iter().position(|value| value == name);
        found.map(Value::new).ok_or_else(|| Error::UnknownValue {
            variable: self.name(var).to_owned(),
            value: name.to_owned(),
        })
    }

    fn assignment(&self, name: &str, value: &str) -> Result<(Var, Value), Error> {
        let var = self.var(name)?;
        Ok((var, self.value(var, value)?))
    }

    /// What a ranking of the variable's values states: see [`Order::stated`].
    pub fn order(&self, var: Var, ranking: &[Value]) -> Result<Order, Error> {
        let order = Order::stated(ranking, self.size(var));
        order.ok_or_else(|| self.repeated(var, ranking.iter().copied()))
    }

    /// The error for a ranking that holds a value twice.
    pub(crate) fn repeated(&self, var: Var, mut ranking: impl Iterator<Item = Value>) -> Error {
        let mut seen = ValueSet::EMPTY;
        let repeat = ranking.find(|&value| {
            let repeats = seen.contains(value);
            seen.insert(value);
            repeats
        });
        Error::RepeatedValue {
            variable: self.name(var).to_owned(),
            value: self.value_name(var, repeat.unwrap_or_default()).to_owned(),
        }
    }

    /// The values of some variables, from pairs of names.
    pub fn given<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Given, Error> {
        let mut given = Given::none();
        for (name, value) in pairs {
            let (var, value) = self.assignment(name, value)?;
            if given.set(var, value).is_some() {
                return Err(Error::RepeatedVariable(name.to_owned()));
            }
        }
        Ok(given)
    }

    /// An outcome, from a pair of names for every variable.
    pub fn outcome<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Outcome, Error> {
        let given = self.given(pairs)?;
        let missing = |var| Error::MissingValue(self.name(var).to_owned());
        self.vars()
            .map(|var| given.get(var).ok_or_else(|| missing(var)))
            .collect()
    }

    /// Checks that the outcome gives each variable one of its values.
    #[inline]
    pub fn check(&self, outcome: &Outcome) -> Result<(), Error> {
        let pairs = outcome.values().iter().zip(&self.0.sizes);
        let fits = pairs.fold(true, |fits, (value, &size)| {
            fits & (value.index() < size.into())
        });
        (fits && outcome.values().len() == self.len())
            .then_some(())
            .ok_or_else(|| Error::Mismatch("the outcome".to_owned()))
    }

    /// Checks that each given value is one of its variable's.
    pub fn check_given(&self, given: &Given) -> Result<(), Error> {
        let fits =
            |(var, value): (Var, Value)| var.index() < self.len() && value.index() < self.size(var);
        (given.iter().all(fits).then_some(()))
            .ok_or_else(|| Error::Mismatch("a given value".to_owned()))
    }

    /// The number of outcomes, or `None` when it passes `u64`.
    pub fn outcome_count(&self) -> Option<u64> {
        (self.0.sizes.iter()).try_fold(1u64, |count, &size| count.checked_mul(size.into()))
    }

    /// Every outcome, with the last variable changing fastest.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> + '_ {
        std::iter::successors(Some(Outcome::first(self.len())), |outcome| {
            let mut next = outcome.clone();
            for var in self.vars().rev() {
                next[var] = Value::new((next[var].index() + 1) % self.size(var));
                if next[var].index() > 0 {
                    return Some(next);
                }
            }
            None
        })
    }
}

impl std::ops::Index<Var> for Variables {
    type Output = Variable;
    fn index(&self, var: Var) -> &Variable {
        &self.0.list[var.index()]
    }
}

impl PartialEq for Variables {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.list == other.0.list
    }
}

impl Eq for Variables {}

impl std::fmt::Debug for Variables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let entries = self.0.list.iter().map(|v| (&v.name, &v.values));
        f.debug_map().entries(entries).finish()
    }
}
