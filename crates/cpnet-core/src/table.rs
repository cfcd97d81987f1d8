use std::ops::{Deref, Index, IndexMut};

use smallvec::SmallVec;

use crate::limits::{MAX_PARENTS, MAX_TABLE_ROWS};
use crate::{Condition, Error, Outcome, Row, Value, Var, Variables};

/// A variable's parents, sorted, and the one numbering of their assignments as [`Row`]s: the last
/// parent changes fastest. It dereferences to the list of parents; the default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Parents {
    vars: SmallVec<[Var; 4]>,
    sizes: SmallVec<[u16; 8]>,
}

impl Parents {
    /// These parents of `child`, in any order and with repeats.
    pub fn new(
        variables: &Variables,
        child: Var,
        parents: impl IntoIterator<Item = Var>,
    ) -> Result<Self, Error> {
        let mut vars: SmallVec<[Var; 32]> = parents.into_iter().collect();
        vars.sort_unstable();
        vars.dedup();
        if (vars.iter().chain([&child])).any(|var| var.index() >= variables.len()) {
            return Err(Error::Mismatch("a list of parents".to_owned()));
        }
        if vars.contains(&child) {
            return Err(Error::SelfDependence(variables.name(child).to_owned()));
        }
        let sizes: SmallVec<[u16; 8]> =
            vars.iter().map(|&var| variables.size(var) as u16).collect();
        let rows = (sizes.iter()).fold(1usize, |rows, &size| rows.saturating_mul(size.into()));
        if rows > MAX_TABLE_ROWS {
            return Err(Error::TooManyRows(variables.name(child).to_owned()));
        } else if vars.len() > MAX_PARENTS {
            return Err(Error::TooManyParents(variables.name(child).to_owned()));
        }
        Ok(Self {
            vars: SmallVec::from_slice(&vars),
            sizes,
        })
    }

    /// The number of assignments.
    #[inline]
    pub fn row_count(&self) -> usize {
        self.sizes.iter().map(|&size| usize::from(size)).product()
    }

    /// Every row.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row> + ExactSizeIterator + Clone + use<> {
        Row::range(self.row_count())
    }

    /// The row that applies in an outcome.
    #[inline]
    pub fn row(&self, outcome: &Outcome) -> Row {
        self.row_with(|var| outcome[var])
    }

    /// The row in which each parent has the value that `value_of` gives it.
    #[inline]
    pub fn row_with(&self, mut value_of: impl FnMut(Var) -> Value) -> Row {
        let digits = self.vars.iter().zip(&self.sizes);
        Row::new(digits.fold(0, |row, (&var, &size)| {
            row * usize::from(size) + value_of(var).index()
        }))
    }

    /// Each parent with its domain size and its stride: how far the row number moves when its
    /// value moves by one.
    #[inline]
    pub fn digits(&self) -> impl ExactSizeIterator<Item = (Var, usize, usize)> + '_ {
        let mut stride = self.row_count();
        self.vars.iter().zip(&self.sizes).map(move |(&var, &size)| {
            stride /= usize::from(size);
            (var, size.into(), stride)
        })
    }

    /// The parents' values in a row.
    #[inline]
    pub fn context(&self, row: Row) -> impl ExactSizeIterator<Item = (Var, Value)> + '_ {
        (self.digits()).map(move |(var, size, step)| (var, Value::new(row.index() / step % size)))
    }

    /// The rows, ascending, that agree with conditions on some of the parents.
    pub fn matching(&self, when: &[(Var, Value)]) -> impl ExactSizeIterator<Item = Row> + use<> {
        let mut when: SmallVec<[Condition; 8]> = when.iter().map(|&pair| pair.into()).collect();
        when.sort_unstable();
        self.satisfying(&when)
    }

    /// Whether these could be the parents of `child` among these variables.
    pub fn fits(&self, variables: &Variables, child: Var) -> bool {
        self.vars.iter().zip(&self.sizes).all(|(&var, &size)| {
            var != child && var.index() < variables.len() && variables.size(var) == size.into()
        })
    }
}

impl Deref for Parents {
    type Target = [Var];
    #[inline]
    fn deref(&self) -> &[Var] {
        &self.vars
    }
}

/// One entry for each assignment of a variable's parents.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Table<R> {
    parents: Parents,
    rows: Box<[R]>,
}

impl<R> Table<R> {
    /// The table whose rows `entry` gives, in order.
    pub fn from_fn(parents: Parents, entry: impl FnMut(Row) -> R) -> Self {
        let rows = parents.rows().map(entry).collect();
        Self { parents, rows }
    }

    /// The table with these rows, which must be one for each assignment of the parents.
    pub fn new(parents: Parents, rows: Vec<R>) -> Result<Self, Error> {
        if rows.len() != parents.row_count() {
            return Err(Error::Mismatch("the number of rows".to_owned()));
        }
        Ok(Self {
            parents,
            rows: rows.into(),
        })
    }

    /// The table of a variable without parents.
    pub fn unconditional(entry: R) -> Self {
        Self {
            parents: Parents::default(),
            rows: [entry].into(),
        }
    }

    /// The parents, which number the rows.
    #[inline]
    pub fn parents(&self) -> &Parents {
        &self.parents
    }

    /// The entries, in row order.
    #[inline]
    pub fn rows(&self) -> &[R] {
        &self.rows
    }

    /// Each row with its entry.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Row, &R)> + Clone {
        Row::range(self.rows.len()).zip(&self.rows)
    }

    /// The entry that applies in an outcome.
    #[inline]
    pub fn at(&self, outcome: &Outcome) -> &R {
        &self[self.parents.row(outcome)]
    }

    /// The table over the same parents with each entry changed.
    pub fn map<S>(&self, change: impl FnMut(&R) -> S) -> Table<S> {
        Table {
            parents: self.parents.clone(),
            rows: self.rows.iter().map(change).collect(),
        }
    }
}

impl<R: PartialEq> Table<R> {
    /// Two rows that differ in this parent alone and have different entries, or `None` when the
    /// parent changes nothing.
    pub fn dependence_on(&self, parent: Var) -> Option<(Row, Row)> {
        let (_, size, stride) = self.parents.digits().find(|digit| digit.0 == parent)?;
        (0..self.rows.len())
            .filter(|row| row / stride % size > 0)
            .find(|&row| self.rows[row - stride] != self.rows[row])
            .map(|row| (Row::new(row - stride), Row::new(row)))
    }

    /// The same entries over only the parents that change some entry.
    pub fn without_idle_parents(&self) -> Self
    where
        R: Clone,
    {
        let (mut parents, mut pinned) = (Parents::default(), Vec::new());
        for (parent, size, _) in self.parents.digits() {
            if self.dependence_on(parent).is_some() {
                parents.vars.push(parent);
                parents.sizes.push(size as u16);
            } else {
                pinned.push((parent, Value::new(0)));
            }
        }
        let rows = self.parents.matching(&pinned).map(|row| self[row].clone());
        Self {
            parents,
            rows: rows.collect(),
        }
    }
}

impl<R> Index<Row> for Table<R> {
    type Output = R;
    #[inline]
    fn index(&self, row: Row) -> &R {
        &self.rows[row.index()]
    }
}

impl<R> IndexMut<Row> for Table<R> {
    #[inline]
    fn index_mut(&mut self, row: Row) -> &mut R {
        &mut self.rows[row.index()]
    }
}
