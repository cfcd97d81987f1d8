//! Mini-bucket elimination (Dechter and Rish, 2003) with moment matching
//! (Ihler, Flerova, Dechter and Otten, 2012).

use std::cmp::Reverse;

use cpnet_core::{Exhausted, Meter};

use super::Problem;
use super::costs::{Costs, Remainder, on_grid};
use super::factor::{Factor, entries, index};
use super::tree::Tree;

/// The same costs, rewritten as a lower bound plus, for each variable, an *excess*
/// that is never negative and depends only on the variable and its ancestors.
///
/// If no bucket had to be split this is plain variable elimination: the bound is
/// the optimum, and every variable always has a value with no excess.
pub(crate) struct Buckets {
    pub bound: f64,
    pub tolerance: f64,
    /// The number of entries in all tables, a measure of the work done.
    pub entries: usize,
    /// Whether some bucket needed more than one table.
    pub split: bool,
    is_tied: bool,
    excess: Vec<Vec<Factor>>,
    remainders: Vec<Vec<Remainder>>,
}

impl Buckets {
    /// Eliminates along `tree`, joining tables only up to `max_entries`.
    pub fn new(
        problem: &Problem,
        tree: &Tree,
        costs: Costs,
        max_entries: usize,
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let sizes = &problem.sizes;
        let mut waiting = vec![Vec::new(); tree.root() + 1];
        for factor in costs.factors {
            waiting[tree.deepest(&factor.scope)].push(factor);
        }
        let mut split = false;
        for &var in &tree.order {
            let mut tables = join(std::mem::take(&mut waiting[var]), tree, sizes, max_entries);
            split |= tables.len() > 1;
            match_moments(&mut tables, sizes);
            for table in &mut tables {
                meter.spend(table.values.len() as u64)?;
                let message = table.split_off_minimum(sizes);
                waiting[tree.deepest(&message.scope)].push(message);
            }
            waiting[var] = tables;
        }
        let bound = waiting[tree.root()]
            .drain(..)
            .map(|constant| constant.values[0])
            .sum();

        let mut remainders = Vec::from_iter((0..=tree.root()).map(|_| Vec::new()));
        for remainder in costs.remainders {
            remainders[tree.deepest(&Factor::union(remainder.terms(problem)))].push(remainder);
        }
        Ok(Buckets {
            bound,
            tolerance: costs.tolerance,
            entries: waiting
                .iter()
                .flatten()
                .map(|table| table.values.len())
                .sum(),
            split,
            is_tied: problem.tied.contains(&true),
            excess: waiting,
            remainders,
        })
    }

    /// Whether the bound is the optimum.
    pub fn is_exact(&self) -> bool {
        !self.split && !self.is_tied && self.remainders.iter().all(Vec::is_empty)
    }

    pub fn bytes(&self) -> usize {
        size_of::<f64>() * self.entries
    }

    /// Adds to each option the excess of that value of `var` that the tables hold.
    pub fn add_excess(
        &self,
        var: usize,
        assignment: &[usize],
        sizes: &[usize],
        options: &mut [(f64, usize)],
    ) {
        for table in &self.excess[var] {
            let stride = table.values.len() / options.len();
            let start = index(&table.scope[1..], assignment, sizes);
            for (excess, value) in options.iter_mut() {
                *excess += table.values[start + *value * stride];
            }
        }
    }

    /// The rest of the excess of the value that `var` has in `assignment`.
    pub fn remainder(&self, problem: &Problem, var: usize, assignment: &[usize]) -> f64 {
        self.remainders[var]
            .iter()
            .map(|r| r.at(problem, assignment))
            .sum()
    }

    /// The number of tables that pricing a value of `var` reads.
    pub fn lookups(&self, problem: &Problem, var: usize) -> usize {
        let terms = self.remainders[var].iter().map(|r| r.terms(problem).len());
        self.excess[var].len() + terms.sum::<usize>()
    }
}

/// Adds up the factors of a bucket into few tables, each with the bucket's variable first.
fn join(mut factors: Vec<Factor>, tree: &Tree, sizes: &[usize], max_entries: usize) -> Vec<Factor> {
    factors.sort_by_key(|factor| Reverse(factor.values.len()));
    let mut groups: Vec<(Vec<usize>, Vec<&Factor>)> = Vec::new();
    for factor in &factors {
        let growth = |scope: &[usize]| {
            let added = factor.scope.iter().filter(|v| !scope.contains(v));
            added.fold(1usize, |n, &v| n.saturating_mul(sizes[v]))
        };
        let fitting = groups.iter_mut().filter_map(|group| {
            let growth = growth(&group.0);
            let fits =
                growth == 1 || growth.saturating_mul(entries(&group.0, sizes)) <= max_entries;
            fits.then_some((growth, group))
        });
        match fitting.min_by_key(|(growth, _)| *growth) {
            Some((_, (scope, members))) => {
                scope.extend(&factor.scope);
                scope.sort_unstable_by_key(|&v| tree.position[v]);
                scope.dedup();
                members.push(factor);
            }
            None => {
                let mut scope = factor.scope.clone();
                scope.sort_unstable_by_key(|&v| tree.position[v]);
                groups.push((scope, vec![factor]));
            }
        }
    }
    let sum = |(scope, members)| Factor::sum(scope, sizes, members);
    groups.into_iter().map(sum).collect()
}

/// Moves cost between the tables of a bucket, keeping their sum, until they agree
/// on the best completion of the variables that they share. Less is then lost by
/// minimising each on its own.
fn match_moments(tables: &mut [Factor], sizes: &[usize]) {
    let Some((first, others)) = tables.split_first_mut() else {
        return;
    };
    for other in others {
        let shared: Vec<_> = first
            .scope
            .iter()
            .copied()
            .filter(|v| other.scope.contains(v))
            .collect();
        let mut shift = first.minima(shared.clone(), sizes);
        for (a, b) in shift
            .values
            .iter_mut()
            .zip(other.minima(shared, sizes).values)
        {
            // What one table forbids, the other may forbid too.
            *a = if (*a + b).is_finite() {
                on_grid((*a - b) / 2.0)
            } else {
                f64::INFINITY
            };
        }
        other.add(&shift, sizes);
        first.add(&shift.map(|s| if s.is_finite() { -s } else { s }), sizes);
    }
}
