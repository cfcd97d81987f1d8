//! The translation of a question about a net into a [`Problem`](mpe::Problem).

use cpnet_core::{Fraction, Given, Outcome, Row, Value, ValueSet, Var};

use crate::mpe::{self, Factor};
use crate::{PcpNet, Term};

/// Sums are listed where that takes at most this many additions, as listed tables give the
/// better bounds.
const MAX_LISTING_WORK: usize = 1 << 16;

/// The most exact additions that go into finding the parents of a sum that change nothing.
const MAX_EXACT_WORK: usize = 1 << 10;

/// For each variable and term, the chance that each value tops each row.
pub(super) type Tops = Vec<Vec<Vec<f64>>>;

pub(super) fn tops(net: &PcpNet) -> Tops {
    let of_variable = |var| {
        let values = Value::range(net.variables().size(var));
        let of_term = |term: &Term| {
            let rows = term.table.parents().rows();
            (rows.flat_map(|row| values.clone().map(move |value| top(term, row, value)))).collect()
        };
        net.table(var).terms().iter().map(of_term).collect()
    };
    net.variables().vars().map(of_variable).collect()
}

fn top(term: &Term, row: Row, value: Value) -> f64 {
    term.weigh(term.table[row].chance(|order| order.better_than(value).is_empty()))
}

/// The problem's variables are those that are not fixed, numbered along the order of the tie rule.
pub(super) struct Query<'a> {
    pub net: &'a PcpNet,
    pub tops: Option<&'a Tops>,
    /// The variables that are given or observed, or that constraints leave one value.
    pub fixed: Given,
    pub free: Vec<Var>,
    pub sizes: Vec<usize>,
    /// Each free variable's place in `free`.
    pub number: Vec<usize>,
    /// The values that constraints leave each free variable. Empty without constraints.
    domains: Vec<Vec<Value>>,
    /// The variable of each family: the free ones, and then the fixed ones that are not given.
    children: Vec<Var>,
}

impl<'a> Query<'a> {
    /// `fixed` includes `given`. `open` gives the values that constraints leave a variable.
    pub fn new(
        net: &'a PcpNet,
        order: &[Var],
        given: &Given,
        mut fixed: Given,
        open: Option<&dyn Fn(Var) -> ValueSet>,
    ) -> Self {
        let (mut free, mut sizes, mut domains, mut others) = (vec![], vec![], vec![], vec![]);
        let mut number = vec![0; order.len()];
        for &var in order.iter().filter(|&&var| given.get(var).is_none()) {
            let domain = open.map(|open| Vec::from_iter(open(var).iter()));
            if let Some(&[only]) = domain.as_deref() {
                fixed.set(var, only);
            }
            if fixed.get(var).is_some() {
                others.push(var);
            } else {
                number[var.index()] = free.len();
                free.push(var);
                sizes.push(domain.as_ref().map_or(net.variables().size(var), Vec::len));
                domains.extend(domain);
            }
        }
        Self {
            net,
            tops: None,
            fixed,
            children: [&free[..], &others].concat(),
            free,
            sizes,
            number,
            domains,
        }
    }

    /// The families of the net's tables.
    pub fn families(&self) -> Vec<Vec<Factor>> {
        (0..self.children.len()).map(|at| self.family(at)).collect()
    }

    fn family(&self, family: usize) -> Vec<Factor> {
        let (var, sizes) = (self.children[family], &self.sizes);
        let count = self.net.table(var).terms().len();
        let mut factors: Vec<_> = (0..count).map(|term| self.factor(var, term)).collect();
        if count > 1 {
            let scope = Factor::union(&factors);
            if mpe::entries(&scope, sizes).saturating_mul(count) <= MAX_LISTING_WORK {
                factors = vec![Factor::sum(scope, sizes, &factors)];
            }
        }
        if let [factor] = &mut *factors
            && (count == 1 || count * factor.values.len() <= MAX_EXACT_WORK)
        {
            self.drop_idle_parents(factor, family, sizes);
        }
        factors
    }

    /// The chances that the values that are left top the rows that are left, in one term.
    fn factor(&self, var: Var, term: usize) -> Factor {
        let listed = self.tops.map(|tops| &tops[var.index()][term]);
        let (term, size) = (
            &self.net.table(var).terms()[term],
            self.net.variables().size(var),
        );
        let parents = term.table.parents();
        let mut rows = Vec::with_capacity(parents.row_count());
        rows.push(0);
        for (parent, _, stride) in parents.digits() {
            let (before, count) = (rows.len(), self.values(parent).len());
            rows.resize(before * count, 0);
            for at in (0..before).rev() {
                let row = rows[at];
                for (slot, value) in rows[at * count..].iter_mut().zip(self.values(parent)) {
                    *slot = row + value.index() * stride;
                }
            }
        }
        let mut values = Vec::with_capacity(rows.len() * self.values(var).len());
        for row in rows {
            values.extend(self.values(var).map(|value| match listed {
                Some(tops) => tops[row * size + value.index()],
                None => top(term, Row::new(row), value),
            }));
        }
        let scope = self.scope(parents.iter().copied().chain([var]));
        Factor { scope, values }
    }

    /// The numbers of those of these variables that are free.
    pub fn scope(&self, vars: impl Iterator<Item = Var>) -> Vec<usize> {
        let free = vars.filter(|&var| self.fixed.get(var).is_none());
        free.map(|var| self.number[var.index()]).collect()
    }

    /// An evenly split group gives many parents that change nothing. Each would multiply the ties
    /// that the search has to tell apart.
    fn drop_idle_parents(&self, factor: &mut Factor, family: usize, sizes: &[usize]) {
        for place in (0..factor.scope.len().saturating_sub(1)).rev() {
            let parent = factor.scope[place];
            let stride = factor.stride(parent, sizes);
            let mut pairs = (0..factor.values.len())
                .filter(|i| !(i / stride).is_multiple_of(sizes[parent]))
                .map(|i| (i - stride, i));
            let close =
                |(i, j): (usize, usize)| (factor.values[i] - factor.values[j]).abs() < 1e-12;
            let exact = |entry: usize| {
                self.exact(family, &|var| {
                    entry.checked_div(factor.stride(var, sizes)).unwrap_or(0) % sizes[var]
                })
            };
            if pairs.clone().all(close) && pairs.all(|(i, j)| exact(i) == exact(j)) {
                factor.restrict(parent, 0, sizes);
            }
        }
    }

    /// The exact probability of a family. That of a constraint is only asked where it holds.
    pub fn exact(&self, family: usize, value_of: &dyn Fn(usize) -> usize) -> Fraction {
        self.children.get(family).map_or(Fraction::ONE, |&var| {
            let value = |var| self.value(var, value_of);
            self.net.table(var).top(value, value(var))
        })
    }

    /// The values that are left for a variable.
    fn values(&self, var: Var) -> impl ExactSizeIterator<Item = Value> {
        let count =
            (self.fixed.get(var)).map_or_else(|| self.sizes[self.number[var.index()]], |_| 1);
        (0..count).map(move |at| self.value(var, |_| at))
    }

    #[inline]
    pub fn value(&self, var: Var, value_of: impl Fn(usize) -> usize) -> Value {
        self.fixed.get(var).unwrap_or_else(|| {
            let number = self.number[var.index()];
            let at = value_of(number);
            (self.domains.get(number)).map_or_else(|| Value::new(at), |domain| domain[at])
        })
    }

    /// The problem's number for the value that one of its variables has in an outcome.
    pub fn position(&self, number: usize, outcome: &Outcome) -> usize {
        let value = outcome[self.free[number]];
        self.domains[number].binary_search(&value).unwrap_or(0)
    }

    pub fn outcome(&self, assignment: &[usize]) -> Outcome {
        let vars = self.net.variables().vars();
        vars.map(|var| self.value(var, |number| assignment[number]))
            .collect()
    }
}
