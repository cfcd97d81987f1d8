//! Projected L-BFGS: a local minimum of the objective inside the unit box.

use std::collections::VecDeque;

use argmin::core::{self, Error, Executor, IterState, KV, Solver, State, TerminationReason};
use nalgebra::DVector;

use super::problem::{EDGE, Point, Problem};

const MEMORY: usize = 8;
const MAX_ITERATIONS: u64 = 2_000;
const MAX_HALVINGS: usize = 30;
/// The share of the predicted decrease that a step must achieve (Armijo's condition).
const SUFFICIENT: f64 = 1e-4;

/// Descends from `start` until a step promises less than `tolerance` times the cost. Returns the
/// point, and whether it got that far within the iteration limit.
pub(super) fn descend(problem: &Problem, start: DVector<f64>, tolerance: f64) -> (Point, bool) {
    let point = problem.point(start);
    let solver = ProjectedLbfgs {
        gradient: problem.gradient(&point),
        point,
        history: VecDeque::new(),
        tolerance,
    };
    let run = Executor::new(problem, solver)
        .configure(|state| state.max_iters(MAX_ITERATIONS))
        .ctrlc(false)
        .run();
    let run = run.expect("no step of the solver fails");
    let converged = run.state.get_termination_reason() == Some(&TerminationReason::SolverConverged);
    (run.solver.point, converged)
}

/// The two-loop recursion (Nocedal, 1980) on the parameters that are not held at a bound, with a
/// backtracking search along the projected path (Bertsekas, 1982).
struct ProjectedLbfgs {
    point: Point,
    gradient: DVector<f64>,
    history: VecDeque<Secant>,
    tolerance: f64,
}

struct Secant {
    step: DVector<f64>,
    change: DVector<f64>,
    curvature: f64,
}

type Progress = IterState<(), (), (), (), (), f64>;

impl Solver<&Problem, Progress> for ProjectedLbfgs {
    fn name(&self) -> &str {
        "projected L-BFGS"
    }

    fn next_iter(
        &mut self,
        problem: &mut core::Problem<&Problem>,
        state: Progress,
    ) -> Result<(Progress, Option<KV>), Error> {
        let problem = problem
            .problem
            .ok_or_else(|| Error::msg("no problem to solve"))?;
        if let Some(next) = self.line_search(problem, &self.direction(problem)) {
            self.advance(problem, next);
        } else if self.history.is_empty() {
            return Ok((
                state.terminate_with(TerminationReason::SolverConverged),
                None,
            ));
        } else {
            // Stale curvature may be to blame, so only a plain gradient step can declare the end.
            self.history.clear();
        }
        Ok((state.cost(self.point.cost), None))
    }
}

impl ProjectedLbfgs {
    fn direction(&self, problem: &Problem) -> DVector<f64> {
        let held =
            |q: f64, slope: f64| (q <= EDGE && slope > 0.0) || (q >= 1.0 - EDGE && slope < 0.0);
        let free = self
            .point
            .q
            .zip_map(&self.gradient, |q, slope| f64::from(!held(q, slope)));
        // The inverse Fisher information, kept off zero so that a parameter can leave a bound.
        let floor = 1.0 / problem.groups.len() as f64;
        let metric = self
            .point
            .q
            .zip_zip_map(&problem.sizes, &free, |q, size, free| {
                free * (q * (1.0 - q) + floor) / size
            });

        let mut direction = -self.gradient.component_mul(&free);
        let mut shares = [0.0; MEMORY];
        for (secant, share) in self.history.iter().zip(&mut shares) {
            *share = secant.step.dot(&direction) / secant.curvature;
            direction.axpy(-*share, &secant.change, 1.0);
        }
        direction.component_mul_assign(&metric);
        direction *= match self.history.front() {
            Some(last) => last.curvature / last.change.component_mul(&metric).dot(&last.change),
            None => 0.5 / self.point.fp.dot(problem.frequencies()),
        };
        for (secant, share) in self.history.iter().zip(shares).rev() {
            direction.axpy(
                share - secant.change.dot(&direction) / secant.curvature,
                &secant.step,
                1.0,
            );
        }
        direction.component_mul_assign(&free);
        direction
    }

    fn line_search(&self, problem: &Problem, direction: &DVector<f64>) -> Option<Point> {
        let slope = -self.gradient.dot(direction);
        let lengths =
            std::iter::successors(Some(1.0), |length| Some(length * 0.4)).take(MAX_HALVINGS);
        lengths
            .take_while(|length| {
                slope.is_finite() && length * slope > self.tolerance * self.point.cost.abs()
            })
            .find_map(|length| {
                let next = problem.point(
                    self.point
                        .q
                        .zip_map(direction, |q, towards| q + length * towards),
                );
                let predicted = self.gradient.dot(&(&next.q - &self.point.q)).min(0.0);
                (next.cost < self.point.cost + SUFFICIENT * predicted).then_some(next)
            })
    }

    fn advance(&mut self, problem: &Problem, next: Point) {
        let gradient = problem.gradient(&next);
        let step = &next.q - &self.point.q;
        // A parameter that stayed on its bound says nothing about the curvature of the others.
        let change = gradient.zip_zip_map(&self.gradient, &step, |new, old, moved| {
            if moved == 0.0 { 0.0 } else { new - old }
        });
        let curvature = step.dot(&change);
        if curvature > 0.0 {
            self.history.truncate(MEMORY - 1);
            self.history.push_front(Secant {
                step,
                change,
                curvature,
            });
        } else {
            self.history.clear();
        }
        (self.point, self.gradient) = (next, gradient);
    }
}
