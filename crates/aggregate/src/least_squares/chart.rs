//! The objective in the coordinates of one leading net.
//!
//! Minima lie in narrow valleys along which the likeliest net keeps its probability. In terms of
//! *doubt*, `−ln` of the probability that a row agrees with that net, those valleys are straight.

use nalgebra::{DMatrix, DVector};

use super::problem::{Point, Problem};

/// The box for doubts, which keeps every logarithm finite.
pub(super) const LEAST_DOUBT: f64 = 1e-15;
pub(super) const MOST_DOUBT: f64 = 32.0;

pub(super) struct Chart<'a> {
    pub problem: &'a Problem,
    pub leader: usize,
    /// As in [`Problem`], but against the leader.
    dissent: DMatrix<f64>,
}

/// Doubts, with what the objective does there.
pub(super) struct Position {
    pub doubts: DVector<f64>,
    /// For each group, the odds that a row disagrees with the leader.
    pub odds: DVector<f64>,
    pub fp: DVector<f64>,
    /// The objective less its value where the leader alone is fitted. That constant would drown
    /// the small terms by which the other nets pull.
    pub excess: f64,
}

impl<'a> Chart<'a> {
    /// The chart of this leader, and the position in it of the parameters `q`.
    pub(super) fn new(problem: &'a Problem, leader: usize, q: &DVector<f64>) -> (Self, Position) {
        let (own, mut dissent) = (problem.dissent.column(leader), problem.dissent.clone());
        for mut column in dissent.column_iter_mut() {
            column.zip_apply(&own, |rows, own| *rows = (*rows - own).abs());
        }
        let chart = Self {
            problem,
            leader,
            dissent,
        };
        let position = chart.position(chart.orient(q).map(|agreement| -agreement.max(0.0).ln()));
        (chart, position)
    }

    /// The nearest position to `doubts` inside the box.
    pub(super) fn position(&self, mut doubts: DVector<f64>) -> Position {
        doubts.apply(|doubt| *doubt = doubt.clamp(LEAST_DOUBT, MOST_DOUBT));
        // Most groups end on the bound, where the two functions are not worth calling.
        let odds = doubts.map(|doubt| {
            if doubt == LEAST_DOUBT {
                doubt
            } else {
                doubt.exp_m1()
            }
        });
        let log_odds = odds.map(|odds| {
            if odds == LEAST_DOUBT {
                LEAST_DOUBT.ln()
            } else {
                odds.ln()
            }
        });
        let (lead, mut fp) = (
            -doubts.dot(&self.problem.sizes),
            self.dissent.tr_mul(&log_odds),
        );
        fp.apply(|log| {
            *log = if *log + lead > -200.0 {
                (*log + lead).exp()
            } else {
                0.0
            }
        });
        let term = |(net, (fp, f)): (usize, (&f64, &f64))| {
            if net == self.leader {
                (fp - f).powi(2)
            } else {
                fp * (fp - 2.0 * f)
            }
        };
        let excess = fp
            .as_slice()
            .iter()
            .zip(self.problem.frequencies.as_slice())
            .enumerate()
            .map(term)
            .sum();
        Position {
            doubts,
            odds,
            fp,
            excess,
        }
    }

    pub(super) fn gradient(&self, position: &Position) -> DVector<f64> {
        let (mut gradient, mut total) = (DVector::zeros(position.doubts.len()), 0.0);
        for (net, &fp) in position.fp.iter().enumerate().filter(|(_, fp)| **fp > 0.0) {
            let pull = 2.0 * fp * (fp - self.problem.frequencies[net]);
            gradient.axpy(pull, &self.dissent.column(net), 1.0);
            total += pull;
        }
        gradient.zip_zip_apply(&position.odds, &self.problem.sizes, |slope, odds, size| {
            *slope = *slope * (1.0 + 1.0 / odds) - size * total
        });
        gradient
    }

    /// The number of rows in which each net differs from the leader.
    pub(super) fn distances(&self) -> DVector<f64> {
        self.dissent.row_sum_tr()
    }

    pub(super) fn point(&self, position: &Position) -> Point {
        let (q, fp) = (
            self.orient(&position.odds.map(|odds| 1.0 / (1.0 + odds))),
            position.fp.clone(),
        );
        Point {
            q,
            fp,
            cost: position.excess - self.problem.frequencies[self.leader].powi(2),
        }
    }

    /// Turns agreement with the first net into agreement with the leader, or back.
    fn orient(&self, q: &DVector<f64>) -> DVector<f64> {
        q.zip_map(&self.dissent.column(0), |q, rows| {
            if rows == 0.0 { q } else { 1.0 - q }
        })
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
            let problem = Problem::new(&Sample::new(&profile).unwrap().nets);
            let q = problem
                .sizes
                .map_with_location(|group, _, _| 0.9 - 0.1 * (group % 5) as f64);
            for leader in 0..problem.frequencies.len() {
                let (chart, position) = Chart::new(&problem, leader, &q);
                let gradient = chart.gradient(&position);
                // The second term is the rounding error of a difference.
                let tolerance = 1e-6 * gradient.amax() + 1e-10 * position.excess.abs();
                for group in 0..q.len() {
                    let excess = |shift: f64| {
                        let mut moved = position.doubts.clone();
                        moved[group] += shift;
                        chart.position(moved).excess
                    };
                    assert!(
                        ((excess(1e-5) - excess(-1e-5)) / 2e-5 - gradient[group]).abs() < tolerance
                    );
                }
            }
        }
    }
}
