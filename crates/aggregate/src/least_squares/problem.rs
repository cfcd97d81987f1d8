//! Definition 7 as a function of one probability for each group of rows.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use nalgebra::{DMatrix, DVector};

/// How close a probability may come to 0 or 1 during the search, so that logarithms stay finite.
pub(super) const EDGE: f64 = 1e-14;

/// A distinct net of the profile, written out on the union graph.
#[derive(Clone, Debug)]
pub(super) struct Observed {
    /// The rows that prefer the second value.
    pub rows: FixedBitSet,
    /// Its share of the profile's weight.
    pub frequency: f64,
}

/// The objective, with rows that divide the nets in the same way merged into one group.
///
/// A group's parameter is the probability that each of its rows agrees with the first net.
#[derive(Clone, Debug)]
pub(super) struct Problem {
    /// A column for each net. Entries `2g` and `2g + 1` count the rows of group `g` on which it
    /// agrees and disagrees with the first net.
    exponents: DMatrix<f64>,
    frequencies: DVector<f64>,
    /// The number of rows in each group.
    pub sizes: DVector<f64>,
    /// The group of each row.
    pub groups: Vec<usize>,
}

/// Parameters, with what the objective does there.
#[derive(Clone, Debug)]
pub(super) struct Point {
    pub q: DVector<f64>,
    /// The probability of each net (Definition 3).
    pub fp: DVector<f64>,
    /// Σ fp·(fp − 2f): the objective less its constant part, which would drown small terms.
    pub cost: f64,
}

impl Problem {
    pub(super) fn new(nets: &[Observed]) -> Self {
        let mut patterns = vec![FixedBitSet::with_capacity(nets.len()); nets[0].rows.len()];
        for (index, net) in nets.iter().enumerate() {
            net.rows
                .symmetric_difference(&nets[0].rows)
                .for_each(|row| patterns[row].insert(index));
        }
        let mut numbers = BTreeMap::new();
        let mut sizes = Vec::new();
        let groups = patterns.iter().map(|pattern| {
            let group = *numbers.entry(pattern.as_slice()).or_insert(sizes.len());
            sizes.resize(numbers.len(), 0.0);
            sizes[group] += 1.0;
            group
        });
        let groups: Vec<usize> = groups.collect();
        let mut exponents = DMatrix::zeros(2 * sizes.len(), nets.len());
        for (row, &group) in groups.iter().enumerate() {
            for net in 0..nets.len() {
                exponents[(2 * group + usize::from(patterns[row][net]), net)] += 1.0;
            }
        }
        let frequencies = DVector::from_iterator(nets.len(), nets.iter().map(|net| net.frequency));
        Self {
            exponents,
            frequencies,
            sizes: sizes.into(),
            groups,
        }
    }

    /// The nearest point to `q` inside the box.
    pub(super) fn point(&self, mut q: DVector<f64>) -> Point {
        q.apply(|q| *q = q.clamp(EDGE, 1.0 - EDGE));
        let mut logs = DVector::zeros(2 * q.len());
        for (pair, q) in logs.as_mut_slice().chunks_exact_mut(2).zip(q.as_slice()) {
            pair.copy_from_slice(&[q.ln(), (1.0 - q).ln()]);
        }
        let mut fp = self.exponents.tr_mul(&logs);
        fp.apply(|log| *log = log.exp());
        let cost = fp.dot(&fp) - 2.0 * fp.dot(&self.frequencies);
        Point { q, fp, cost }
    }

    pub(super) fn gradient(&self, point: &Point) -> DVector<f64> {
        let by_log = &self.exponents * self.pull(point);
        let terms = by_log.as_slice().chunks_exact(2).zip(point.q.as_slice());
        terms
            .map(|(pair, q)| pair[0] / q - pair[1] / (1.0 - q))
            .collect::<Vec<_>>()
            .into()
    }

    /// The derivative of the cost by the logarithm of each net's probability.
    pub(super) fn pull(&self, point: &Point) -> DVector<f64> {
        point
            .fp
            .zip_map(&self.frequencies, |fp, f| 2.0 * fp * (fp - f))
    }

    /// Definition 7's sum.
    pub(super) fn objective(&self, point: &Point) -> f64 {
        (&point.fp - &self.frequencies).norm_squared()
    }

    /// The parameters that PR gives to a mixture of the nets.
    pub(super) fn mixture(&self, weights: &DVector<f64>) -> DVector<f64> {
        let sides = &self.exponents * weights;
        let shares = sides
            .as_slice()
            .chunks_exact(2)
            .map(|pair| pair[0] / (pair[0] + pair[1]));
        shares.collect::<Vec<_>>().into()
    }

    pub(super) fn frequencies(&self) -> &DVector<f64> {
        &self.frequencies
    }

    /// The same problem with one row of the largest group set free, and `point` nudged apart there.
    ///
    /// Unequal probabilities within a group can only scale every net's probability down by one
    /// common factor, and one free row reaches every such factor. So this is the full problem.
    pub(super) fn ungrouped(&self, point: &Point) -> Option<(Self, DVector<f64>)> {
        let (group, size) = self.sizes.argmax();
        let row = self
            .groups
            .iter()
            .position(|&other| other == group)
            .filter(|_| size > 1.0)?;
        let last = self.sizes.len();
        let mut exponents = self.exponents.clone().insert_rows(2 * last, 2, 0.0);
        let one_row = self.exponents.rows(2 * group, 2) / size;
        exponents.rows_mut(2 * last, 2).copy_from(&one_row);
        exponents
            .rows_mut(2 * group, 2)
            .copy_from(&(one_row * (size - 1.0)));
        let mut full = Self {
            exponents,
            sizes: self.sizes.push(1.0),
            ..self.clone()
        };
        full.sizes[group] -= 1.0;
        full.groups[row] = last;
        Some((full, point.q.push(0.9 * point.q[group] + 0.02)))
    }
}

#[cfg(test)]
mod tests {
    use cpnet_generate::{Generator, Shape, Spec};

    use super::super::Sample;
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        for variables in 1..=5 {
            let generator = Generator::new(Spec {
                variables,
                max_parents: 2,
                values: 2,
                shape: Shape::Paper,
            })
            .unwrap();
            let profile = generator.profile(7, &mut cpnet_core::rng(0, 0)).unwrap();
            let grouped = Problem::new(&Sample::new(&profile).unwrap().nets);
            let q = grouped
                .sizes
                .map_with_location(|group, _, _| 0.9 - 0.1 * (group % 5) as f64);
            let full = grouped.ungrouped(&grouped.point(q.clone()));
            for (problem, q) in [(grouped, q)].into_iter().chain(full) {
                let gradient = problem.gradient(&problem.point(q.clone()));
                for group in 0..q.len() {
                    let cost = |shift: f64| {
                        let mut moved = q.clone();
                        moved[group] += shift;
                        problem.point(moved).cost
                    };
                    let slope = (cost(1e-6) - cost(-1e-6)) / 2e-6;
                    assert!((slope - gradient[group]).abs() < 1e-6 * gradient.amax());
                }
            }
        }
    }
}
