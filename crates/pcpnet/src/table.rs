use std::borrow::Cow;

use cpnet_core::{
    Conditional, Fraction, Order, Outcome, Parents, Statement, Table, Value, Var, Variables,
};
use rand::{Rng, RngExt};

use crate::distribution::check_shares;
use crate::{Distribution, DistributionError, listing};

/// A distribution over a variable's total orders for each assignment of its parents
/// (Definition 2).
///
/// It is held as a weighted sum of listed tables, one for each of some sets of parents. A *dense*
/// table is the sum of one [`Term`]. A longer sum stays small where the table itself, over all
/// those parents together, could never be listed; its rows are still independent of each other.
///
/// Two tables are equal when they have the same terms.
#[derive(Clone, Debug)]
pub struct PcpTable {
    parents: Box<[Var]>,
    terms: Box<[Term]>,
    /// For each term but the last, the chance of drawing it or an earlier one.
    up_to: Box<[f64]>,
    stated: Box<[(Statement, Fraction)]>,
}

impl PartialEq for PcpTable {
    fn eq(&self, other: &Self) -> bool {
        self.terms == other.terms
    }
}

impl Eq for PcpTable {}

/// One part of a [`PcpTable`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its share of every row.
    pub weight: Fraction,
    /// Its rows, over some of the parents.
    pub table: Table<Distribution>,
}

impl PcpTable {
    /// The table with these rows.
    pub fn dense(table: Table<Distribution>) -> Self {
        Self::from_checked(vec![Term {
            weight: Fraction::ONE,
            table,
        }])
    }

    /// The sum of terms over one domain, whose weights add up to 1. Those with the same parents
    /// become one, and those without weight are dropped.
    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Result<Self, DistributionError> {
        let mut terms: Vec<Term> = terms.into_iter().collect();
        check_shares(terms.iter().map(|term| &term.weight))?;
        let size = terms[0].table.rows()[0].size();
        if !terms.iter().all(|term| term.has_size(size)) {
            return Err(DistributionError::NotTotal);
        }
        terms.retain(|term| !term.weight.is_zero());
        terms.sort_by(|a, b| a.table.parents().cmp(b.table.parents()));
        let same_parents = |a: &Term, b: &Term| a.table.parents() == b.table.parents();
        if terms
            .windows(2)
            .any(|pair| same_parents(&pair[0], &pair[1]))
        {
            terms = terms.chunk_by(same_parents).map(merge).collect();
        }
        Ok(Self::from_checked(terms))
    }

    fn from_checked(terms: Vec<Term>) -> Self {
        let mut parents: Vec<Var> = terms
            .iter()
            .flat_map(|term| term.table.parents().iter().copied())
            .collect();
        parents.sort_unstable();
        parents.dedup();
        let up_to = terms[..terms.len() - 1].iter().scan(0.0, |sum, term| {
            *sum += term.weight.to_f64();
            Some(*sum)
        });
        Self {
            up_to: up_to.collect(),
            parents: parents.into(),
            terms: terms.into(),
            stated: Box::default(),
        }
    }

    pub(crate) fn stated_as(self, stated: Box<[(Statement, Fraction)]>) -> Self {
        Self { stated, ..self }
    }

    /// The statements that it was made from, with their probabilities. There are none where its
    /// rows say the same in the same words.
    pub fn statements(&self) -> &[(Statement, Fraction)] {
        &self.stated
    }

    /// The parents of all terms together, ascending.
    pub fn parents(&self) -> &[Var] {
        &self.parents
    }

    /// The terms, sorted by their parents. Their weights are positive and add up to 1.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The rows, if the table is held as a list of them.
    pub fn as_dense(&self) -> Option<&Table<Distribution>> {
        match &*self.terms {
            [term] => Some(&term.table),
            _ => None,
        }
    }

    /// The number of assignments of the parents, or `usize::MAX` if it is more.
    pub fn row_count(&self, variables: &Variables) -> usize {
        (self.parents.iter()).fold(1, |rows, &var| rows.saturating_mul(variables.size(var)))
    }

    /// Every row of this table of `var`. It fails when there are more than
    /// [`MAX_TABLE_ROWS`](cpnet_core::limits::MAX_TABLE_ROWS).
    pub fn list(
        &self,
        variables: &Variables,
        var: Var,
    ) -> Result<Cow<'_, Table<Distribution>>, cpnet_core::Error> {
        match self.as_dense() {
            Some(table) => Ok(Cow::Borrowed(table)),
            None => {
                // A table that is too long is refused before any work is done.
                Parents::new(variables, var, self.parents.iter().copied())?;
                listing::list(&self.terms, variables, var).map(Cow::Owned)
            }
        }
    }

    /// The row that applies in an outcome.
    pub fn at(&self, outcome: &Outcome) -> Cow<'_, Distribution> {
        self.row_with(|var| outcome[var])
    }

    /// The row in which each parent has the value that `value_of` gives it.
    pub fn row_with(&self, value_of: impl Fn(Var) -> Value) -> Cow<'_, Distribution> {
        match &*self.terms {
            [term] => Cow::Borrowed(term.row(value_of)),
            terms => Cow::Owned(Distribution::mix_checked(
                terms.iter().map(|term| (&term.weight, term.row(&value_of))),
            )),
        }
    }

    /// [`Distribution::chance`] of a row, without building the row.
    pub fn chance(&self, value_of: impl Fn(Var) -> Value, holds: impl Fn(&Order) -> bool) -> f64 {
        (self.terms.iter())
            .map(|term| term.weigh(term.row(&value_of).chance(&holds)))
            .sum()
    }

    /// [`Distribution::top`] of a row, without building the row.
    pub(crate) fn top(&self, value_of: impl Fn(Var) -> Value, value: Value) -> Fraction {
        match &*self.terms {
            [term] => term.row(value_of).top(value),
            terms => terms
                .iter()
                .map(|term| term.row(&value_of).top(value) * &term.weight)
                .sum(),
        }
    }

    /// Draws the order of a row, without building the row.
    pub fn sample_row(&self, value_of: impl Fn(Var) -> Value, rng: &mut impl Rng) -> &Order {
        let point: f64 = if self.up_to.is_empty() {
            0.0
        } else {
            rng.random()
        };
        let term = &self.terms[self.up_to.partition_point(|&sum| sum <= point)];
        term.row(value_of).sample(rng)
    }
}

impl From<Table<Distribution>> for PcpTable {
    fn from(table: Table<Distribution>) -> Self {
        Self::dense(table)
    }
}

impl Conditional for PcpTable {
    fn parents(&self) -> &[Var] {
        &self.parents
    }

    fn fits(&self, variables: &Variables, var: Var) -> bool {
        (self.terms.iter()).all(|term| {
            term.table.parents().fits(variables, var) && term.has_size(variables.size(var))
        })
    }
}

impl Term {
    pub(crate) fn row(&self, value_of: impl Fn(Var) -> Value) -> &Distribution {
        &self.table[self.table.parents().row_with(value_of)]
    }

    /// This term's part of a chance, which underflow must not make impossible.
    pub(crate) fn weigh(&self, chance: f64) -> f64 {
        if chance > 0.0 {
            (chance * self.weight.to_f64()).max(f64::MIN_POSITIVE)
        } else {
            0.0
        }
    }

    fn has_size(&self, size: usize) -> bool {
        self.table.rows().iter().all(|row| row.size() == size)
    }
}

/// The one term that equals the sum of several with the same parents.
fn merge(terms: &[Term]) -> Term {
    let weight: Fraction = terms.iter().map(|term| &term.weight).sum();
    let shares: Vec<_> = terms.iter().map(|term| &term.weight / &weight).collect();
    let table = Table::from_fn(terms[0].table.parents().clone(), |row| {
        Distribution::mix_checked(
            shares
                .iter()
                .zip(terms)
                .map(|(share, term)| (share, &term.table[row])),
        )
    });
    Term { weight, table }
}
