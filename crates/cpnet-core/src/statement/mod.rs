//! What people state. Tables and rules of importance are compiled from it.

mod condition;
mod named;
mod numbers;
mod rows;

use std::ops::Deref;

use smallvec::SmallVec;

use crate::{Error, Order, Value, ValueSet, Var, Variables};

pub use condition::Condition;
pub use named::NamedStatement;
pub use numbers::numbers;

/// One thing that somebody says about a variable: when these conditions hold, this order of its
/// values, which may matter more than some other variables do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    var: Var,
    when: SmallVec<[Condition; 3]>,
    otherwise: bool,
    order: Order,
    form: Form,
    outweighs: Option<Box<Outweighs>>,
}

/// How a [`Statement`] ranks values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prefer {
    /// `a = b > c`, best first. One rank alone beats every other value, and none states nothing.
    Ranks(Vec<ValueSet>),
    /// `not a`: every other value beats these.
    Not(ValueSet),
    /// The lower number is better. See [`numbers`].
    Lowest,
    /// The higher number is better.
    Highest,
}

/// The variables that may take any values when a statement's variable improves (Wilson, 2004).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outweighs {
    /// These.
    Variables(Vec<Var>),
    /// All others, except those that the variable depends on or is outweighed by, directly or not.
    TheRest,
}

/// What a [`Prefer`] needs beside its order to be given back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    Silent,
    Order,
    Best,
    Not,
    Lowest,
    Highest,
}

impl Statement {
    /// The statement of this order under these conditions. Without any, it always applies.
    #[inline]
    pub fn new(var: Var, when: impl IntoIterator<Item: Into<Condition>>, order: Order) -> Self {
        let mut when: SmallVec<[Condition; 3]> = when.into_iter().map(Into::into).collect();
        if !when.is_sorted_by(|a, b| a.var() < b.var()) {
            when.sort_unstable();
            when.dedup();
        }
        Self {
            var,
            when,
            otherwise: false,
            form: if order.is_empty() {
                Form::Silent
            } else {
                Form::Order
            },
            order,
            outweighs: None,
        }
    }

    /// As [`new`](Self::new), with the order in one of the forms that people use.
    #[inline]
    pub fn stated(
        variables: &Variables,
        var: Var,
        when: impl IntoIterator<Item: Into<Condition>>,
        prefer: &Prefer,
    ) -> Result<Self, Error> {
        let misfit = || Error::Mismatch("a statement".to_owned());
        let size = (var.index() < variables.len()).then(|| variables.size(var));
        let size = size.ok_or_else(misfit)?;
        let named = match prefer {
            Prefer::Ranks(ranks) => ranks,
            Prefer::Not(last) => std::slice::from_ref(last),
            Prefer::Lowest | Prefer::Highest => &[],
        };
        if named.iter().any(|set| !(1..=size).contains(&set.span())) {
            return Err(misfit());
        }
        let others = |set| ValueSet::full(size) - set;
        let (form, order) = match (prefer, named) {
            (Prefer::Lowest, _) => (
                Form::Lowest,
                Order::tiers(numbers::ascending(variables, var)?),
            ),
            (Prefer::Highest, _) => {
                let ranks = numbers::ascending(variables, var)?;
                (Form::Highest, Order::tiers(ranks.iter().rev()))
            }
            (Prefer::Not(last), _) => (Form::Not, Order::tiers([&others(last), last])),
            (_, []) => (Form::Silent, Some(Order::EMPTY)),
            (_, [best]) => (Form::Best, Order::tiers([best, &others(best)])),
            (_, ranks) => (Form::Order, Order::tiers(ranks)),
        };
        let order =
            order.ok_or_else(|| variables.repeated(var, named.iter().flat_map(ValueSet::iter)))?;
        Ok(Self {
            form,
            ..Self::new(var, when, order)
        })
    }

    /// A statement of importance alone, which covers all of the variable's rows where its
    /// conditions hold.
    pub fn importance(
        var: Var,
        when: impl IntoIterator<Item: Into<Condition>>,
        outweighs: Outweighs,
    ) -> Self {
        Self::new(var, when, Order::EMPTY).outweighing(outweighs)
    }

    /// The same statement under other conditions.
    pub fn under(self, when: impl IntoIterator<Item: Into<Condition>>) -> Self {
        Self {
            when: Self::new(self.var, when, Order::EMPTY).when,
            otherwise: false,
            ..self
        }
    }

    /// The same statement for the rows that no other ranks, in place of its conditions.
    pub fn otherwise(self) -> Self {
        Self {
            when: SmallVec::new(),
            otherwise: true,
            ..self
        }
    }

    /// The same statement, with importance for its pairs of values.
    pub fn outweighing(self, outweighs: Outweighs) -> Self {
        let is_none = outweighs == Outweighs::Variables(Vec::new());
        Self {
            outweighs: (!is_none).then(|| outweighs.into()),
            ..self
        }
    }

    /// The variable that it is about.
    #[inline]
    pub fn var(&self) -> Var {
        self.var
    }

    /// The conditions, which must all hold, by ascending variable.
    #[inline]
    pub fn when(&self) -> &[Condition] {
        &self.when
    }

    /// Whether it is for the rows that no other statement [`ranks`](Self::ranks).
    #[inline]
    pub fn is_otherwise(&self) -> bool {
        self.otherwise
    }

    /// The preference.
    #[inline]
    pub fn order(&self) -> &Order {
        &self.order
    }

    /// Whether it ranks values, if only as equal.
    #[inline]
    pub fn ranks(&self) -> bool {
        self.form != Form::Silent
    }

    /// What it outweighs.
    #[inline]
    pub fn outweighs(&self) -> Option<&Outweighs> {
        self.outweighs.as_deref()
    }

    /// Whether it has a part in its variable's table, as all but statements of importance alone do.
    #[inline]
    pub fn is_tabled(&self) -> bool {
        self.ranks() || self.outweighs.is_none()
    }

    /// Whether its conditions hold where each variable has the value that `value_of` gives it.
    /// [`otherwise`](Self::otherwise) has none.
    pub fn applies(&self, value_of: impl Fn(Var) -> Option<Value>) -> bool {
        (self.when.iter()).all(|test| value_of(test.var()).is_some_and(|value| test.holds(value)))
    }

    /// The preference as `a > b > c`, where that is how it was stated and no value before the last
    /// that it names is left out. It is the usual case of [`prefer`](Self::prefer), and quicker.
    #[inline]
    pub fn as_chain(&self) -> Option<impl Deref<Target = [Value]> + use<>> {
        (self.form == Form::Order).then(|| self.order.as_chain())?
    }

    /// The preference as it was stated, over a domain of this size. An order that cannot be put
    /// in ranks takes several, which add up.
    pub fn prefer(&self, size: usize) -> impl Iterator<Item = Prefer> + use<> {
        let order = &self.order;
        let one = match self.form {
            Form::Silent | Form::Order => order.ranks().map(Prefer::Ranks),
            Form::Best => Some(Prefer::Ranks(vec![order.choices(size)])),
            Form::Not => Some(Prefer::Not(ValueSet::full(size) - order.tops())),
            Form::Lowest => Some(Prefer::Lowest),
            Form::Highest => Some(Prefer::Highest),
        };
        let chains = one.as_ref().map_or_else(|| order.chains(), |_| Vec::new());
        let ranks = |chain: Vec<Value>| Prefer::Ranks(chain.into_iter().map(Into::into).collect());
        one.into_iter().chain(chains.into_iter().map(ranks))
    }

    /// Checks that it fits the variables, that its conditions can hold together, and that its
    /// variable neither depends on nor outweighs itself.
    pub fn check(&self, variables: &Variables) -> Result<(), Error> {
        let exists = |var: Var| var.index() < variables.len();
        let fits = |var, span| exists(var) && span <= variables.size(var);
        let outweighed = match self.outweighs() {
            Some(Outweighs::Variables(listed)) => &listed[..],
            _ => &[],
        };
        let fitting = |test: &Condition| test.span() > 0 && fits(test.var(), test.span());
        if !(fits(self.var, self.order.span())
            && self.when.iter().all(fitting)
            && outweighed.iter().copied().all(exists))
        {
            return Err(Error::Mismatch("a statement".to_owned()));
        }
        let name = |var| variables.name(var).to_owned();
        if outweighed.contains(&self.var) {
            return Err(Error::SelfImportance(name(self.var)));
        }
        for tests in self.when.chunk_by(|a, b| a.var() == b.var()) {
            let var = tests[0].var();
            let can_hold = || (variables.values(var)).any(|v| tests.iter().all(|t| t.holds(v)));
            if var == self.var {
                return Err(Error::SelfDependence(name(var)));
            } else if tests.len() > 1 && !can_hold() {
                return Err(Error::RepeatedVariable(name(var)));
            }
        }
        Ok(())
    }
}
