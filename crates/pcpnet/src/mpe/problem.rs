//! The product to be maximised.

use std::cmp::Ordering;

use cpnet_core::Fraction;

use super::factor::Factor;
use super::{Exact, Goal, Knapsack};

/// A product of *families*, each a sum of tables of probabilities.
pub(crate) struct Problem {
    /// The number of values of each variable. Ties go to the assignment that is
    /// lexicographically first.
    pub sizes: Vec<usize>,
    pub families: Vec<Vec<Factor>>,
    /// The variables of each family.
    pub scopes: Vec<Vec<usize>>,
    /// Whether some families are constraints.
    pub is_constrained: bool,
    /// The variables of the constraints that are no families, which only an
    /// [`Oracle`](super::Oracle) knows. Empty, or a flag for each variable.
    pub tied: Vec<bool>,
    /// Limits that follow from those constraints, which serve as bounds.
    pub knapsacks: Vec<Knapsack>,
}

impl Problem {
    pub fn new(sizes: Vec<usize>, families: Vec<Vec<Factor>>) -> Self {
        let scopes = families.iter().map(|terms| Factor::union(terms)).collect();
        Problem {
            sizes,
            families,
            scopes,
            is_constrained: false,
            tied: Vec::new(),
            knapsacks: Vec::new(),
        }
    }

    pub fn is_tied(&self, var: usize) -> bool {
        self.tied.get(var) == Some(&true)
    }

    pub fn probability(&self, family: usize, assignment: &[usize]) -> f64 {
        let terms = self.families[family].iter();
        terms.map(|term| term.at(assignment, &self.sizes)).sum()
    }

    /// The negative logarithm of the product.
    pub fn cost(&self, assignment: &[usize]) -> f64 {
        (0..self.families.len())
            .map(|family| -self.probability(family, assignment).ln())
            .sum()
    }

    /// Each assignment with its cost, less those that are impossible.
    pub fn priced(&self, assignments: Vec<Vec<usize>>) -> Vec<Priced> {
        let priced = assignments.into_iter().map(|a| (self.cost(&a), a));
        priced.filter(|(cost, _)| cost.is_finite()).collect()
    }

    /// Those of `assignments` that `goal` asks for, in its order.
    pub fn ranked(
        &self,
        assignments: Vec<Vec<usize>>,
        exact: Exact,
        goal: Goal,
    ) -> Vec<Vec<usize>> {
        let mut priced = self.priced(assignments);
        priced.sort_by(|a, b| self.compare(a, b, exact).then_with(|| a.1.cmp(&b.1)));
        priced.dedup();
        let wanted = priced.iter().take(goal.keep);
        let wanted =
            wanted.take_while(|a| !goal.ties_only || self.compare(a, &priced[0], exact).is_eq());
        wanted.map(|(_, assignment)| assignment.clone()).collect()
    }

    /// The more probable comes first. Costs that rounding could have swapped are settled exactly.
    pub fn compare(&self, (x, a): &Priced, (y, b): &Priced, exact: Exact) -> Ordering {
        if (x - y).abs() > 1e-9 * (1.0 + x.min(*y)) {
            return x.total_cmp(y);
        }
        let ratio = self.ratio(0..self.families.len(), &|var| a[var], &|var| b[var], exact);
        ratio.cmp(&Fraction::ONE)
    }

    /// The exact product of these families under `other`, over that under `one`, which is not 0.
    pub fn ratio(
        &self,
        families: impl Iterator<Item = usize>,
        one: &dyn Fn(usize) -> usize,
        other: &dyn Fn(usize) -> usize,
        exact: Exact,
    ) -> Fraction {
        let changed = families.filter(|&family| {
            self.scopes[family]
                .iter()
                .any(|&var| one(var) != other(var))
        });
        changed
            .map(|family| exact(family, other) / exact(family, one))
            .product()
    }
}

/// A cost and the assignment that has it.
type Priced = (f64, Vec<usize>);
