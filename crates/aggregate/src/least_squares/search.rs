//! The search for the best of the objective's many local minima.

use cpnet_core::Meter;
use nalgebra::DVector;

use super::Stop;
use super::bound::Leader;
use super::chart::Chart;
use super::descent::{End, descend};
use super::problem::{Observed, Point, Problem};

/// Costs that differ by less than this share count as equal.
const TIE: f64 = 1e-9;
/// Every start is followed to this tolerance, and those that end near the best are followed on.
const ROUGH: f64 = 1e-3;
const NEAR_BEST: f64 = 0.1;
const FINE: f64 = 1e-15;
/// Large profiles get fewer starts: about this much divided by the cost of one evaluation.
const START_ALLOWANCE: usize = 1 << 23;
const FEWEST_STARTS: usize = 8;
/// About what a descent costs for each net and group, in steps of a budget.
const STEPS_PER_CELL: u64 = 16;

/// A local minimum, on the grouped problem or on the full one.
#[derive(Clone, Debug)]
pub(super) struct Minimum {
    pub point: Point,
    /// The group of each row.
    pub groups: Vec<usize>,
}

pub(super) struct Found {
    /// The best minima, which tie.
    pub minima: Vec<Minimum>,
    pub lower_bound: f64,
    pub stop: Stop,
}

/// What the bound says about the points where one net has the largest probability.
struct Prospect {
    net: usize,
    /// No cost there is lower.
    floor: f64,
    /// The cost there that the bound cannot rule out; lower is more promising.
    promise: f64,
    nearest: Option<usize>,
}

/// Searches from PR, from one half, near each net, and between each net and its nearest neighbour,
/// leaving out the starts that the bound shows to be hopeless. `nets` come heaviest first.
pub(super) fn search(nets: &[Observed], problem: &Problem, meter: &mut Meter) -> Found {
    let mut search = Search::new(problem);
    search.follow(0, &search.near(0));
    let mut prospects = prospects(nets, problem, search.within(TIE));
    let floor = prospects
        .iter()
        .map(|prospect| prospect.floor)
        .fold(f64::INFINITY, f64::min);
    prospects.sort_by(|a, b| a.promise.total_cmp(&b.promise));
    prospects.truncate((START_ALLOWANCE / problem.dissent.len().max(1)).max(FEWEST_STARTS));

    let interrupted = search.follow_all(&prospects, floor, meter).is_err();
    let (minima, converged) = search.finish();
    let cost = minima[0].point.cost;
    let stop = match () {
        () if interrupted => Stop::Budget,
        () if cost - floor <= TIE * cost.abs() => Stop::Optimal,
        () if converged => Stop::Converged,
        () => Stop::IterationLimit,
    };
    Found {
        minima,
        lower_bound: (floor + problem.frequencies.norm_squared()).max(0.0),
        stop,
    }
}

fn prospects(nets: &[Observed], problem: &Problem, best: f64) -> Vec<Prospect> {
    let constant = problem.frequencies.norm_squared();
    let mut lowest = f64::INFINITY;
    let prospect = |net: usize| {
        let distances: Vec<usize> = nets
            .iter()
            .map(|other| other.rows.symmetric_difference_count(&nets[net].rows))
            .collect();
        let mut leader = Leader::new(nets, net, &distances);
        let bound = leader.refine([best + constant, lowest]);
        lowest = lowest.min(bound);
        let nearest = (0..nets.len())
            .filter(|&other| other != net)
            .min_by_key(|&other| distances[other]);
        Prospect {
            net,
            floor: bound - constant,
            promise: leader.ceiling,
            nearest,
        }
    };
    (0..nets.len()).map(prospect).collect()
}

struct Search<'a> {
    problem: &'a Problem,
    /// 1 for each group on which some nets differ.
    disputed: DVector<f64>,
    ends: Vec<End>,
    best: f64,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem) -> Self {
        let disputed = problem
            .dissent
            .column_sum()
            .map(|rows| f64::from(rows > 0.0));
        Self {
            problem,
            disputed,
            ends: Vec::new(),
            best: f64::INFINITY,
        }
    }

    /// The best cost so far, worsened by a share of itself.
    fn within(&self, share: f64) -> f64 {
        self.best + share * self.best.abs()
    }

    fn follow_all(
        &mut self,
        prospects: &[Prospect],
        floor: f64,
        meter: &mut Meter,
    ) -> Result<(), cpnet_core::Exhausted> {
        let problem = self.problem;
        let steps = STEPS_PER_CELL * problem.dissent.len() as u64;
        for &Prospect {
            net,
            floor,
            nearest,
            ..
        } in prospects
        {
            // The start near a net is also worth following for the sake of a tie.
            if net > 0 && floor <= self.within(TIE) {
                meter.spend(steps)?;
                self.follow(net, &self.near(net));
            }
            if let Some(other) = nearest.filter(|_| floor < self.within(-TIE)) {
                meter.spend(steps)?;
                let differing = (problem.corner(net) - problem.corner(other)).abs();
                self.follow(net, &self.doubting(net, &differing));
            }
        }
        for start in [
            problem.proportions(),
            self.disputed.map(|disputed| 1.0 - disputed / 2.0),
        ] {
            // Where no net has any probability to speak of, there is no slope to follow.
            let (likeliest, most) = Chart::new(problem, 0, &start).1.fp.argmax();
            if floor < self.within(-TIE) && most > 1e-4 * problem.frequencies[likeliest] {
                meter.spend(steps)?;
                self.follow(likeliest, &start);
            }
        }
        Ok(())
    }

    fn near(&self, net: usize) -> DVector<f64> {
        self.doubting(net, &self.disputed)
    }

    /// The point that gives a net just its frequency, spread evenly over the marked groups, unless
    /// that would take them past a half.
    fn doubting(&self, net: usize, marked: &DVector<f64>) -> DVector<f64> {
        let agreement = self.problem.frequencies[net]
            .powf(marked.dot(&self.problem.sizes).recip())
            .max(0.5);
        self.problem.corner(net).zip_map(marked, |side, marked| {
            (side - marked * (1.0 - agreement)).abs()
        })
    }

    fn follow(&mut self, leader: usize, start: &DVector<f64>) {
        let end = descend(Chart::new(self.problem, leader, start), ROUGH);
        self.best = self.best.min(end.point.cost);
        self.ends.push(end);
    }

    /// Polishes the ends that may be best, and returns those that are, and whether they converged.
    fn finish(mut self) -> (Vec<Minimum>, bool) {
        let mut ends = std::mem::take(&mut self.ends);
        ends.sort_by(|a, b| a.point.cost.total_cmp(&b.point.cost));
        let mut polished = Vec::<(Minimum, bool)>::new();
        for end in ends {
            let is_new = || {
                !polished
                    .iter()
                    .any(|(other, _)| alike(&other.point, &end.point, end.gain))
            };
            if end.point.cost - NEAR_BEST * end.gain <= self.within(TIE) && is_new() {
                polished.push(polish(self.problem, end));
                self.best = self.best.min(polished[polished.len() - 1].0.point.cost);
            }
        }
        self.best = polished
            .iter()
            .map(|(minimum, _)| minimum.point.cost)
            .fold(f64::INFINITY, f64::min);
        let (mut minima, mut all_converged) = (Vec::<Minimum>::new(), true);
        for (minimum, converged) in polished {
            if minimum.point.cost <= self.within(TIE)
                && !minima
                    .iter()
                    .any(|other| alike(&other.point, &minimum.point, 1e-4 * self.best.abs()))
            {
                minima.push(minimum);
                all_converged &= converged;
            }
        }
        (minima, all_converged)
    }
}

fn polish(problem: &Problem, end: End) -> (Minimum, bool) {
    let leader = end.point.fp.imax();
    let is_settled = end.gain < 1e-2 * TIE * end.point.cost.abs();
    let End {
        point, converged, ..
    } = if is_settled {
        end
    } else {
        descend(Chart::new(problem, leader, &end.point.q), FINE)
    };
    // Rows of a group gain from differing only if all the nets' probabilities are too high at once.
    let too_high = point.fp.dot(&(&point.fp - &problem.frequencies)) > 1e-6 * point.cost.abs();
    if too_high && let Some((full, start)) = problem.ungrouped(&point) {
        let better = descend(Chart::new(&full, leader, &start), FINE);
        if better.point.cost < point.cost - TIE * point.cost.abs() {
            return (
                Minimum {
                    point: better.point,
                    groups: full.groups,
                },
                better.converged,
            );
        }
    }
    (
        Minimum {
            point,
            groups: problem.groups.clone(),
        },
        converged,
    )
}

/// Whether two points give the nets the same probabilities, on the scale of this much cost.
fn alike(a: &Point, b: &Point, scale: f64) -> bool {
    let apart: f64 = a.fp.iter().zip(&b.fp).map(|(a, b)| (a - b).abs()).sum();
    apart * a.fp.max() <= 0.05 * scale
}
