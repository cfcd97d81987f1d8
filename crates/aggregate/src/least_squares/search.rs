//! The search for the best of the objective's many local minima.

use cpnet_core::Meter;
use nalgebra::DVector;

use super::Stop;
use super::bound::Leader;
use super::descent::descend;
use super::problem::{Observed, Point, Problem};

/// Costs that differ by less than this share count as equal.
const TIE: f64 = 1e-9;
/// Every start is followed this far, and only those that end near the best go on.
const ROUGH: f64 = 1e-5;
const NEAR_BEST: f64 = 1e-2;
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
    let mut search = Search {
        problem,
        ends: Vec::new(),
        best: 0.0,
    };
    search.follow(near(problem, 0));
    let mut prospects = prospects(nets, problem, search.within(TIE));
    let floor = prospects
        .iter()
        .map(|prospect| prospect.floor)
        .fold(f64::INFINITY, f64::min);
    prospects.sort_by(|a, b| a.promise.total_cmp(&b.promise));
    let cells = (nets.len() * problem.sizes.len()).max(1);
    prospects.truncate((START_ALLOWANCE / cells).max(FEWEST_STARTS));

    let mut interrupted = false;
    for (start, floor) in starts(&prospects, floor) {
        // Only a start near a net is worth following for the sake of a tie.
        let margin = if matches!(start, Start::Near(_)) {
            TIE
        } else {
            -TIE
        };
        if floor <= search.within(margin) {
            interrupted = meter.spend(STEPS_PER_CELL * cells as u64).is_err();
            if interrupted {
                break;
            }
            search.follow(start.parameters(problem));
        }
    }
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
        lower_bound: (floor + problem.frequencies().norm_squared()).max(0.0),
        stop,
    }
}

fn prospects(nets: &[Observed], problem: &Problem, best: f64) -> Vec<Prospect> {
    let constant = problem.frequencies().norm_squared();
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

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Near(usize),
    Between(usize, usize),
    Proportions,
    Half,
}

/// The starts after the first, each with the lowest cost that it can be expected to lead to.
fn starts(prospects: &[Prospect], floor: f64) -> Vec<(Start, f64)> {
    let near = prospects.iter().filter(|prospect| prospect.net > 0);
    let mut starts: Vec<_> = near
        .map(|prospect| (Start::Near(prospect.net), prospect.floor))
        .collect();
    starts.extend([(Start::Proportions, floor), (Start::Half, floor)]);
    for &Prospect {
        net,
        floor,
        nearest,
        ..
    } in prospects
    {
        let between = nearest.map(|other| Start::Between(net.min(other), net.max(other)));
        starts.extend(
            between
                .filter(|new| starts.iter().all(|(old, _)| old != new))
                .map(|new| (new, floor)),
        );
    }
    starts
}

impl Start {
    fn parameters(self, problem: &Problem) -> DVector<f64> {
        match self {
            Self::Near(net) => near(problem, net),
            Self::Between(first, second) => even_mixture(problem, &[first, second]),
            Self::Proportions => problem.mixture(problem.frequencies()),
            Self::Half => problem.sizes.map(|_| 0.5),
        }
    }
}

fn even_mixture(problem: &Problem, nets: &[usize]) -> DVector<f64> {
    problem.mixture(
        &problem
            .frequencies()
            .map_with_location(|net, _, _| f64::from(nets.contains(&net))),
    )
}

/// The point that gives a net just its frequency, spread evenly over the rows in dispute.
fn near(problem: &Problem, net: usize) -> DVector<f64> {
    let disputed = problem
        .mixture(problem.frequencies())
        .map(|share| f64::from(share < 1.0));
    let doubt = 1.0 - problem.frequencies()[net].powf(disputed.dot(&problem.sizes).recip());
    even_mixture(problem, &[net])
        .zip_map(&disputed, |side, disputed| (side - disputed * doubt).abs())
}

struct Search<'a> {
    problem: &'a Problem,
    ends: Vec<Point>,
    best: f64,
}

impl Search<'_> {
    /// The best cost so far, worsened by a share of itself.
    fn within(&self, share: f64) -> f64 {
        self.best + share * self.best.abs()
    }

    fn follow(&mut self, start: DVector<f64>) {
        let (end, _) = descend(self.problem, start, ROUGH);
        self.best = self.best.min(end.cost);
        if !self.ends.iter().any(|other| alike(other, &end, 1e-2)) {
            self.ends.push(end);
        }
    }

    /// Polishes the ends that may be best, and returns those that are, and whether they converged.
    fn finish(mut self) -> (Vec<Minimum>, bool) {
        let limit = self.within(NEAR_BEST);
        let ends = std::mem::take(&mut self.ends)
            .into_iter()
            .filter(|end| end.cost <= limit);
        let polished: Vec<_> = ends.map(|end| polish(self.problem, end)).collect();
        self.best = polished
            .iter()
            .map(|(minimum, _)| minimum.point.cost)
            .fold(f64::INFINITY, f64::min);
        let (mut minima, mut all_converged) = (Vec::<Minimum>::new(), true);
        for (minimum, converged) in polished {
            if minimum.point.cost <= self.within(TIE)
                && !minima
                    .iter()
                    .any(|other| alike(&other.point, &minimum.point, 1e-3))
            {
                minima.push(minimum);
                all_converged &= converged;
            }
        }
        (minima, all_converged)
    }
}

fn polish(problem: &Problem, end: Point) -> (Minimum, bool) {
    let (point, converged) = descend(problem, end.q, FINE);
    // Rows of a group gain from differing only if all the nets' probabilities are too high at once.
    let too_high = problem.pull(&point).sum() > 1e-6 * point.cost.abs();
    if too_high && let Some((full, start)) = problem.ungrouped(&point) {
        let (better, converged) = descend(&full, start, FINE);
        if better.cost < point.cost - TIE * point.cost.abs() {
            return (
                Minimum {
                    point: better,
                    groups: full.groups,
                },
                converged,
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

/// Whether two points give the nets much the same probabilities.
fn alike(a: &Point, b: &Point, share: f64) -> bool {
    let limit = share * a.fp.max();
    a.fp.iter().zip(&b.fp).all(|(a, b)| (a - b).abs() <= limit)
}
