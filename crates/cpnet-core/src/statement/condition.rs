use smallvec::SmallVec;

use crate::{Parents, Row, Value, ValueSet, Var};

/// That a variable has one of some values, or none of them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    var: Var,
    negated: bool,
    /// Nearly every condition names one value, and then takes no more memory.
    first: Value,
    several: Option<Box<ValueSet>>,
}

impl Condition {
    /// `place=alps`.
    #[inline]
    pub fn is(var: Var, value: Value) -> Self {
        Self {
            var,
            negated: false,
            first: value,
            several: None,
        }
    }

    /// `place=alps or rome`.
    #[inline]
    pub fn any(var: Var, values: ValueSet) -> Self {
        let first = Self::is(var, values.first().unwrap_or_default());
        Self {
            several: (values.len() != 1).then(|| values.into()),
            ..first
        }
    }

    /// `place!=alps or rome`.
    pub fn none(var: Var, values: ValueSet) -> Self {
        Self {
            negated: true,
            ..Self::any(var, values)
        }
    }

    /// The variable that it tests.
    #[inline]
    pub fn var(&self) -> Var {
        self.var
    }

    /// Whether it holds for the values that it does not name.
    #[inline]
    pub fn is_negated(&self) -> bool {
        self.negated
    }

    /// The values that it names.
    #[inline]
    pub fn named(&self) -> ValueSet {
        (self.several.as_deref().cloned()).unwrap_or_else(|| self.first.into())
    }

    /// One past the last value that it names.
    #[inline]
    pub(crate) fn span(&self) -> usize {
        (self.several.as_ref()).map_or(self.first.index() + 1, |set| set.span())
    }

    /// The value, if it is of the form [`is`](Self::is).
    #[inline]
    pub fn single(&self) -> Option<Value> {
        (!self.negated && self.several.is_none()).then_some(self.first)
    }

    /// The values of a domain of this size for which it holds.
    pub fn allowed(&self, size: usize) -> ValueSet {
        match self.negated {
            true => ValueSet::full(size) - self.named(),
            false => self.named(),
        }
    }

    /// Whether it holds when its variable has this value.
    #[inline]
    pub fn holds(&self, value: Value) -> bool {
        let several = self.several.as_ref();
        several.map_or(value == self.first, |set| set.contains(value)) != self.negated
    }
}

impl From<(Var, Value)> for Condition {
    #[inline]
    fn from((var, value): (Var, Value)) -> Self {
        Self::is(var, value)
    }
}

impl Parents {
    /// The rows, ascending, that meet these conditions, which must be sorted. Conditions on other
    /// variables are passed over.
    #[inline]
    pub fn satisfying(&self, when: &[Condition]) -> impl ExactSizeIterator<Item = Row> + use<> {
        let (mut base, mut count, mut left) = (0, 1, when);
        let mut axes: Vec<(usize, SmallVec<[Value; 8]>)> = Vec::new();
        for (parent, size, stride) in self.digits() {
            left = &left[left.iter().take_while(|c| c.var < parent).count()..];
            let own = &left[..left.iter().take_while(|c| c.var == parent).count()];
            if let [only] = own
                && let Some(value) = only.single()
            {
                base += value.index() * stride;
            } else {
                let values = Value::range(size).filter(|&v| own.iter().all(|c| c.holds(v)));
                let values: SmallVec<_> = values.collect();
                count *= values.len();
                axes.push((stride, values));
            }
        }
        (0..count).map(move |mut rest| {
            let mut row = base;
            for (stride, values) in axes.iter().rev() {
                row += values[rest % values.len()].index() * stride;
                rest /= values.len();
            }
            Row::new(row)
        })
    }
}
