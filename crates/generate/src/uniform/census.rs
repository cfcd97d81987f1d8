//! Counting CP-nets through their DAG codes.
//!
//! Remove the highest sink of a DAG until nothing is left, and list the parent sets in reverse.
//! That is its *code*, and a list of sets is a code exactly when the sets up to position `j`,
//! counted from 0, hold at most `j` variables between them. So the number of ways to finish a net
//! depends only on the position and on how many variables have been *used* as parents.

use std::ops::{Add, Mul};

use dashu_int::{IBig, UBig};

use crate::Spec;

/// Exact integers, or the floating-point numbers that stand in for them.
pub(super) trait Count: Clone + From<UBig> + Add<Output = Self> {
    fn times(&self, other: &Self) -> Self;
}

impl<N: Clone + From<UBig> + Add<Output = N>> Count for N
where
    for<'a> &'a N: Mul<Output = N>,
{
    fn times(&self, other: &Self) -> Self {
        self * other
    }
}

/// How the next parent set divides between variables already used as parents and fresh ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Split {
    pub used: usize,
    pub fresh: usize,
}

/// The terms of the recurrence for one size of net.
#[derive(Clone, Debug)]
pub(super) struct Census<N> {
    variables: usize,
    max_parents: usize,
    /// `ways[used][fresh][reused]`: the parent sets of that make-up, times their tables.
    ways: Vec<Vec<Vec<N>>>,
    /// `ways` summed over its last index.
    totals: Vec<Vec<N>>,
}

impl<N: Count> Census<N> {
    pub(super) fn new(
        Spec {
            variables,
            max_parents,
            values,
            ..
        }: Spec,
    ) -> Self {
        let choose = binomials(variables, max_parents);
        let tables = essential_tables(max_parents, values, &choose);
        let tables: Vec<N> = tables.into_iter().map(N::from).collect();
        let ways_for = |used: usize, fresh: usize| -> Vec<N> {
            (0..=used.min(max_parents - fresh))
                .map(|reused| {
                    let sets = &choose[used][reused] * &choose[variables - used][fresh];
                    N::from(sets).times(&tables[reused + fresh])
                })
                .collect()
        };
        let ways: Vec<Vec<Vec<N>>> = (0..variables)
            .map(|used| {
                (0..=max_parents)
                    .map(|fresh| ways_for(used, fresh))
                    .collect()
            })
            .collect();
        let totals = ways
            .iter()
            .map(|row| row.iter().map(|terms| sum(terms.iter().cloned())).collect())
            .collect();
        Self {
            variables,
            max_parents,
            ways,
            totals,
        }
    }

    /// For each position, last first, the ways to finish a code from there by the number of used
    /// variables. It starts one past the end, and the final item holds just the number of nets.
    pub(super) fn completions(&self) -> impl Iterator<Item = Vec<N>> {
        let past_the_end = vec![N::from(UBig::ONE); self.variables.max(1)];
        let steps = std::iter::successors(Some((self.variables, past_the_end)), |(next, later)| {
            let position = next.checked_sub(1)?;
            let finish = |used: usize| {
                sum((0..=self.most_fresh(position, used))
                    .map(|fresh| self.totals[used][fresh].times(&later[used + fresh])))
            };
            Some((position, (0..position.max(1)).map(finish).collect()))
        });
        steps.map(|(_, row)| row)
    }

    /// Each way to go on at `position`, with the number of nets that it leads to, given the
    /// completions of the position after.
    pub(super) fn splits(
        &self,
        position: usize,
        used: usize,
        later: &[N],
    ) -> impl Iterator<Item = (Split, N)> {
        (0..=self.most_fresh(position, used)).flat_map(move |fresh| {
            let terms = self.ways[used][fresh].iter().enumerate();
            terms.map(move |(reused, ways)| {
                (
                    Split {
                        used: reused,
                        fresh,
                    },
                    ways.times(&later[used + fresh]),
                )
            })
        })
    }

    fn most_fresh(&self, position: usize, used: usize) -> usize {
        self.max_parents.min(position - used)
    }
}

pub(super) fn sum<N: Count>(terms: impl Iterator<Item = N>) -> N {
    terms.reduce(N::add).unwrap_or_else(|| N::from(UBig::ZERO))
}

/// Pascal's triangle to row `rows`, cut or padded to `columns + 1` entries a row.
fn binomials(rows: usize, columns: usize) -> Vec<Vec<UBig>> {
    let first = (0..=columns).map(|k| UBig::from(k == 0)).collect();
    let next = |above: &Vec<UBig>| {
        let inner = above.windows(2).map(|pair| &pair[0] + &pair[1]);
        Some(std::iter::once(UBig::ONE).chain(inner).collect())
    };
    std::iter::successors(Some(first), next)
        .take(rows + 1)
        .collect()
}

/// For each number of parents, how many complete tables depend on every one of them, by
/// inclusion and exclusion over the parents that a table may ignore.
fn essential_tables(max_parents: usize, values: usize, choose: &[Vec<UBig>]) -> Vec<UBig> {
    let orders: UBig = (1..=values).map(UBig::from).product();
    let all: Vec<UBig> = (0..=max_parents)
        .map(|parents| orders.pow(values.pow(parents as u32)))
        .collect();
    let essential = |parents: usize| {
        let term = |kept: usize| {
            let tables = IBig::from(&choose[parents][kept] * &all[kept]);
            if (parents - kept).is_multiple_of(2) {
                tables
            } else {
                -tables
            }
        };
        (0..=parents).map(term).sum::<IBig>().into_parts().1
    };
    (0..=max_parents).map(essential).collect()
}
