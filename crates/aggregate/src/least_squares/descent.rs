//! Projected L-BFGS: a local minimum of the objective inside the box.

use std::collections::VecDeque;

use argmin::core::{self, Error, Executor, IterState, KV, Solver, State, TerminationReason};
use nalgebra::DVector;

use super::chart::{Chart, LEAST_DOUBT, MOST_DOUBT, Position};
use super::problem::{Point, Problem};

const MEMORY: usize = 5;
const MAX_ITERATIONS: u64 = 2_000;
const MAX_BACKTRACKS: usize = 20;
/// The share of the predicted decrease that a step must achieve (Armijo's condition).
const SUFFICIENT: f64 = 1e-4;
/// Below this share of the leader's own term, the other nets' pull is lost in rounding.
const FAINTEST: f64 = 1e-10;

/// Where a descent ended.
pub(super) struct End {
    pub point: Point,
    /// How much the nets other than the leader add to the fit there.
    pub gain: f64,
    /// False if it was stopped by the iteration limit.
    pub converged: bool,
}

/// Descends from a position until a step promises less than `tolerance` times the gain.
pub(super) fn descend((chart, position): (Chart, Position), tolerance: f64) -> End {
    let problem = chart.problem;
    let solver = ProjectedLbfgs::new(chart, position, tolerance);
    let run = Executor::new(problem, solver)
        .configure(|state| state.max_iters(MAX_ITERATIONS))
        .ctrlc(false)
        .run();
    let run = run.expect("no step of the solver fails");
    let ProjectedLbfgs {
        chart, position, ..
    } = &run.solver;
    End {
        point: chart.point(position),
        gain: position.excess.abs(),
        converged: run.state.get_termination_reason() == Some(&TerminationReason::SolverConverged),
    }
}

/// The two-loop recursion (Nocedal, 1980) on the doubts that are not held at a bound, with a
/// backtracking search along the projected path (Bertsekas, 1982).
struct ProjectedLbfgs<'a> {
    chart: Chart<'a>,
    position: Position,
    gradient: DVector<f64>,
    /// Each net's frequency times its distance from the leader.
    leverage: DVector<f64>,
    history: VecDeque<Secant>,
    tolerance: f64,
}

struct Secant {
    step: DVector<f64>,
    change: DVector<f64>,
    curvature: f64,
}

type Progress = IterState<(), (), (), (), (), f64>;

impl Solver<&Problem, Progress> for ProjectedLbfgs<'_> {
    fn name(&self) -> &str {
        "projected L-BFGS"
    }

    fn next_iter(
        &mut self,
        _: &mut core::Problem<&Problem>,
        state: Progress,
    ) -> Result<(Progress, Option<KV>), Error> {
        if let Some(next) = self.line_search(&self.direction()) {
            self.advance(next);
        } else if self.history.is_empty() {
            return Ok((
                state.terminate_with(TerminationReason::SolverConverged),
                None,
            ));
        } else {
            // Stale curvature may be to blame, so only a step without it can declare the end.
            self.history.clear();
        }
        Ok((state.cost(self.position.excess), None))
    }
}

impl<'a> ProjectedLbfgs<'a> {
    fn new(chart: Chart<'a>, position: Position, tolerance: f64) -> Self {
        let leverage = chart.distances().component_mul(&chart.problem.frequencies);
        Self {
            gradient: chart.gradient(&position),
            chart,
            position,
            leverage,
            history: VecDeque::new(),
            tolerance,
        }
    }

    fn direction(&self) -> DVector<f64> {
        let held = |doubt: f64, slope: f64| {
            (doubt <= LEAST_DOUBT && slope > 0.0) || (doubt >= MOST_DOUBT && slope < 0.0)
        };
        let free = self
            .position
            .doubts
            .zip_map(&self.gradient, |doubt, slope| {
                f64::from(!held(doubt, slope))
            });
        let mut direction = self.gradient.zip_map(&free, |slope, free| -slope * free);
        let mut shares = [0.0; MEMORY];
        for (secant, share) in self.history.iter().zip(&mut shares) {
            *share = secant.step.dot(&direction) / secant.curvature;
            direction.axpy(-*share, &secant.change, 1.0);
        }
        self.precondition(&mut direction, &free);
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

    /// Divides by a model of the curvature: a steep term for the leader's own fit, and the Fisher
    /// information scaled by the others' pull, inverted by the Sherman–Morrison formula. Steps
    /// along a valley then stay long however faint that pull is.
    fn precondition(&self, direction: &mut DVector<f64>, free: &DVector<f64>) {
        let (
            Position {
                doubts, odds, fp, ..
            },
            problem,
        ) = (&self.position, self.chart.problem);
        let (sizes, lead) = (&problem.sizes, fp[self.chart.leader]);
        let steep = 2.0 * lead * lead.max(problem.frequencies[self.chart.leader]);
        let gentle = (2.0 * fp.dot(&self.leverage) / doubts.dot(sizes)).max(FAINTEST * steep);
        // Kept off zero so that a doubt can leave its bound.
        let floor = 0.1 / problem.groups.len() as f64;
        let reach = odds.zip_zip_map(free, &self.gradient, |odds, free, slope| {
            free * (odds + floor * f64::from(slope < 0.0)) / gentle
        });
        let along = reach.dot(direction) / (1.0 / steep + reach.dot(sizes));
        direction.zip_zip_apply(&reach, sizes, |step, reach, size| {
            *step = reach * (*step / size - along)
        });
    }

    fn line_search(&self, direction: &DVector<f64>) -> Option<Position> {
        let Position {
            doubts, excess, fp, ..
        } = &self.position;
        let slope = -self.gradient.dot(direction);
        let least = self.tolerance * excess.abs().max(FAINTEST * fp[self.chart.leader].powi(2));
        let lengths =
            std::iter::successors(Some(1.0), |length| Some(length * 0.3)).take(MAX_BACKTRACKS);
        lengths
            .take_while(|length| slope.is_finite() && length * slope > least)
            .find_map(|length| {
                let next = self
                    .project(doubts.zip_map(direction, |doubt, towards| doubt + length * towards));
                let predicted =
                    (self.gradient.dot(&next.doubts) - self.gradient.dot(doubts)).min(0.0);
                (next.excess < excess + SUFFICIENT * predicted).then_some(next)
            })
    }

    /// Projects onto the box, keeping to the valley: what raising some doubts to their bound adds
    /// is taken from the others.
    fn project(&self, mut doubts: DVector<f64>) -> Position {
        let sizes = &self.chart.problem.sizes;
        let intended = doubts.dot(sizes);
        doubts.apply(|doubt| *doubt = doubt.max(0.0));
        if intended > 0.0 {
            doubts *= intended / doubts.dot(sizes);
        }
        self.chart.position(doubts)
    }

    fn advance(&mut self, next: Position) {
        let (likeliest, most) = next.fp.argmax();
        if most > 1.5 * next.fp[self.chart.leader] {
            let (chart, position) =
                Chart::new(self.chart.problem, likeliest, &self.chart.point(&next).q);
            *self = Self::new(chart, position, self.tolerance);
            return;
        }
        let gradient = self.chart.gradient(&next);
        let mut change = std::mem::replace(&mut self.gradient, gradient);
        let mut step = std::mem::replace(&mut self.position, next).doubts;
        step.axpy(1.0, &self.position.doubts, -1.0);
        // A doubt that stayed on its bound says nothing about the curvature of the others.
        change.zip_zip_apply(&self.gradient, &step, |old, new, moved| {
            *old = if moved == 0.0 { 0.0 } else { new - *old }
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
    }
}
