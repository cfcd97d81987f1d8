//! The coefficients of a utility with a term for each variable and for each two.

use std::ops::Range;

use cpnet_core::{Outcome, Value, Var, Variables};
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use crate::utility::{Factor, Term};

/// The coefficients that belong to one variable, or to the interaction of some.
pub(super) struct Group {
    pub vars: Vec<Var>,
    pub range: Range<usize>,
}

/// A linear function of a few coefficients, as their positions and weights.
pub(super) type Sparse = Vec<(usize, f64)>;

pub(super) struct Design {
    pub groups: Vec<Group>,
    /// For each variable, a row for each value and a column for each of Helmert's contrasts. These
    /// are orthonormal, so independent coefficients favour no value.
    contrasts: Vec<DMatrix<f64>>,
}

impl Design {
    /// The number of coefficients that these variables need.
    pub fn size(variables: &Variables) -> usize {
        let widths = variables.vars().map(|var| variables.size(var) - 1);
        let (mains, pairs) = widths.fold((0, 0), |(mains, pairs), width| {
            (mains + width, pairs + mains * width)
        });
        mains + pairs
    }

    pub fn new(variables: &Variables) -> Self {
        let helmert = |size| {
            DMatrix::from_fn(size, size - 1, |value, contrast| {
                let earlier = (contrast + 1) as f64;
                let level = match value.cmp(&(contrast + 1)) {
                    std::cmp::Ordering::Less => 1.0,
                    std::cmp::Ordering::Equal => -earlier,
                    std::cmp::Ordering::Greater => 0.0,
                };
                level / (earlier * (earlier + 1.0)).sqrt()
            })
        };
        let mut design = Self {
            groups: Vec::new(),
            contrasts: variables
                .vars()
                .map(|var| helmert(variables.size(var)))
                .collect(),
        };
        let varying = variables.vars().filter(|&var| variables.size(var) > 1);
        for vars in (1..=2).flat_map(|order| varying.clone().combinations(order)) {
            let (start, width) = (design.len(), design.width(&vars));
            design.groups.push(Group {
                vars,
                range: start..start + width,
            });
        }
        design
    }

    pub fn len(&self) -> usize {
        self.groups.last().map_or(0, |group| group.range.end)
    }

    fn width(&self, vars: &[Var]) -> usize {
        vars.iter()
            .map(|var| self.contrasts[var.index()].ncols())
            .product()
    }

    /// For each contrast of `var`, its size in a context, as a function of the coefficients.
    fn effects(&self, var: Var, context: &Outcome) -> Vec<Sparse> {
        let mut effects = vec![Sparse::new(); self.width(&[var])];
        for group in self.groups.iter().filter(|group| group.vars.contains(&var)) {
            for (offset, at) in group.range.clone().enumerate() {
                let (mut own, mut weight) = (0, 1.0);
                for (other, contrast) in self.digits(group, offset) {
                    if other == var {
                        own = contrast;
                    } else {
                        weight *= self.contrasts[other.index()][(context[other].index(), contrast)];
                    }
                }
                if weight != 0.0 {
                    effects[own].push((at, weight));
                }
            }
        }
        effects
    }

    /// The contrast of each variable that a coefficient of the group multiplies.
    fn digits(&self, group: &Group, mut offset: usize) -> impl Iterator<Item = (Var, usize)> {
        group.vars.iter().map(move |&var| {
            let width = self.width(&[var]);
            let digit = offset % width;
            offset /= width;
            (var, digit)
        })
    }

    /// By how much one value of `var` beats another in a context.
    pub fn lead(&self, var: Var, context: &Outcome, better: Value, worse: Value) -> Sparse {
        let contrasts = &self.contrasts[var.index()];
        let gaps = contrasts.row(better.index()) - contrasts.row(worse.index());
        let effects = self.effects(var, context).into_iter().zip(gaps.iter());
        let weighted = effects.flat_map(|(effect, gap)| {
            effect
                .into_iter()
                .map(move |(at, weight)| (at, gap * weight))
        });
        weighted.filter(|entry| entry.1 != 0.0).collect()
    }

    /// The mean and covariance of what the values of `var` are worth in a context.
    pub fn scores(
        &self,
        var: Var,
        context: &Outcome,
        mean: &DVector<f64>,
        covariance: &DMatrix<f64>,
    ) -> (DVector<f64>, DMatrix<f64>) {
        let (effects, contrasts) = (self.effects(var, context), &self.contrasts[var.index()]);
        let size = effects.len();
        let means = DVector::from_fn(size, |at, _| dot(&effects[at], mean.as_slice()));
        let mut spread = DMatrix::zeros(size, size);
        for (a, b) in (0..size).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let column = |at: usize| &covariance.as_slice()[at * mean.len()..];
            spread[(a, b)] = effects[a]
                .iter()
                .map(|&(at, weight)| weight * dot(&effects[b], column(at)))
                .sum();
            spread[(b, a)] = spread[(a, b)];
        }
        (
            contrasts * means,
            contrasts * spread * contrasts.transpose(),
        )
    }

    /// The terms of a group, under these coefficients.
    pub fn terms(&self, group: &Group, coefficients: &DVector<f64>) -> Vec<Term> {
        let factor = |(var, contrast): (Var, usize)| Factor {
            var,
            levels: self.contrasts[var.index()]
                .column(contrast)
                .iter()
                .map(|&level| level as f32)
                .collect(),
        };
        let term = |(offset, at)| Term {
            factors: self.digits(group, offset).map(factor).collect(),
            coefficient: coefficients[at],
        };
        group.range.clone().enumerate().map(term).collect()
    }
}

pub(super) fn dot(sparse: &Sparse, dense: &[f64]) -> f64 {
    sparse.iter().map(|&(at, weight)| weight * dense[at]).sum()
}
