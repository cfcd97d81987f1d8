//! Probabilities that are too small for any random net to succeed: sequential Monte Carlo (Del Moral,
//! Doucet and Jasra, "Sequential Monte Carlo samplers", 2006).
//!
//! Many nets, the *particles*, are drawn together, one table at a time and parents first. Those that
//! the flip bounds refute give way to copies of the others, and the shares that survive multiply to
//! the chance of passing the bounds. The solver then decides some of the survivors.
//!
//! A variable that can flip often helps children that are still to come. So each particle is weighed
//! by a guess of that help, which is taken back as those children are drawn (twisting, as in Lindsten,
//! Helske and Vihola, 2018). A bad guess adds noise, but no bias.

use cpnet_core::{Budget, Exhausted, Meter, Value, rng};
use pcpnet::Probability;
use rand::rngs::Xoshiro128PlusPlus as QuickRng;
use rand::{Rng, RngExt, SeedableRng};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Bounds;
use super::draw::{Drawer, Workspace};
use crate::budget::{capped, scaled};
use crate::flat::{Flat, Query};
use crate::search::{Finding, FlipBounds};

/// Independent runs, whose spread gives the interval, and Student's quantile for so many.
const RUNS: usize = 12;
const QUANTILE: f64 = 2.2;

/// A greater standard error, as a share of the estimate, means that a few runs carry it all.
const MAX_ERROR: f64 = 0.4;

/// The tables that a run draws, within these numbers of particles.
const TABLES: usize = 2_000_000;
const PARTICLES: (usize, usize) = (100, 4000);

/// The tables that are drawn for each variable to make the guesses.
const GUESSES: usize = 400;

/// The survivors of a run that the solver decides, and the steps for each.
const DECIDED: usize = 40;
const DECIDING_STEPS: u64 = 20_000_000;

/// Trails are told apart by their lengths, up to this one.
const CLASSES: usize = 6;

/// A weight for each class of a variable's trail.
type Guess = [f64; CLASSES];

/// An estimate of the chance that a net of a [`Drawer`] has the dominance.
pub(super) struct Rare {
    pub probability: Probability,
    pub interval: Bounds,
    pub particles: u64,
}

/// The estimate, unless the runs disagree too much. The net must be acyclic and wholly listed.
pub(super) fn estimate(
    drawer: &Drawer,
    seed: u64,
    meter: &mut Meter,
) -> Result<Option<Rare>, Exhausted> {
    let mut sampler = Sampler::new(drawer, rng(seed, u64::MAX));
    let variables = sampler.space.flat.len();
    let particles = (TABLES / variables.max(1)).clamp(PARTICLES.0, PARTICLES.1);
    meter
        .hold(particles * variables * size_of::<Cell>() * rayon::current_num_threads().min(RUNS))?;
    let (order, guesses) = (eager_order(&sampler.space.flat), sampler.guesses(meter)?);
    let run = |run: usize| {
        // The runs share the time, and divide the steps.
        let left = meter.remaining();
        let budget = Budget {
            time: left.time,
            ..scaled(left, 1.0 / RUNS as f64)
        };
        let (mut sampler, mut meter) = (
            Sampler::new(drawer, rng(seed, !1 - run as u64)),
            budget.start(),
        );
        (
            sampler.run(&order, &guesses, particles, &mut meter),
            meter.spent(),
        )
    };
    let (runs, steps): (Vec<_>, Vec<u64>) = (0..RUNS).into_par_iter().map(run).unzip();
    meter.spend(steps.iter().sum())?;
    let runs: Vec<Probability> = runs.into_iter().collect::<Result<_, _>>()?;
    let mean: Probability = (runs
        .iter()
        .map(|&run| run * Probability::new(1.0 / RUNS as f64)))
    .sum();
    let most = runs.iter().copied().max().unwrap_or(mean);
    let squares = runs
        .iter()
        .map(|run| (run.share_of(most) / mean.share_of(most) - 1.0).powi(2));
    let error = (squares.sum::<f64>() / (RUNS * (RUNS - 1)) as f64).sqrt();
    let times = |factor: f64| from_ln(mean.ln() + factor);
    Ok((!mean.is_zero() && error <= MAX_ERROR).then(|| Rare {
        probability: mean,
        interval: Bounds::new(times(-QUANTILE * error), times(QUANTILE * error)),
        particles: (RUNS * particles) as u64,
    }))
}

/// The probability with this logarithm, which may be far below that of any `f64`.
fn from_ln(ln: f64) -> Probability {
    let pieces = if ln.is_finite() {
        (-ln / 500.0).max(0.0) as usize + 1
    } else {
        1
    };
    let piece = Probability::new((ln / pieces as f64).exp().min(1.0));
    (0..pieces).fold(Probability::ONE, |product, _| product * piece)
}

/// Parents first, and each child as soon as its parents have come, so that few guesses are pending.
fn eager_order(net: &Flat) -> Vec<usize> {
    let (mut order, mut done) = (Vec::new(), vec![false; net.len()]);
    let mut stack = Vec::from_iter(0..net.len());
    while let Some(&x) = stack.last() {
        let missing = |x, done: &[bool]| net.parents(x).iter().map(|y| y.var()).find(|&y| !done[y]);
        if let Some(parent) = missing(x, &done) {
            stack.push(parent);
            continue;
        }
        stack.pop();
        if !std::mem::replace(&mut done[x], true) {
            order.push(x);
            let children = net.children(x).iter().map(|child| child.var());
            stack.extend(children.filter(|&child| missing(child, &done).is_none()));
        }
    }
    order
}

/// One variable of a particle: the seed of its table, and the number of its trail.
#[derive(Clone, Copy, Default)]
struct Cell {
    seed: u32,
    trail: u32,
}

/// What a variable's trail is guessed to be worth to its children, and what each parent's is to it.
#[derive(Clone)]
struct Guesses {
    own: Guess,
    parents: Vec<Guess>,
}

struct Sampler<'a, R> {
    drawer: &'a Drawer<'a>,
    space: Workspace,
    ends: [Vec<Value>; 2],
    bounds: FlipBounds,
    /// The distinct results of the flip bounds, each with its class.
    trails: Vec<(Box<[Value]>, usize)>,
    numbers: FxHashMap<Box<[Value]>, u32>,
    rng: R,
}

impl<'a, R: Rng> Sampler<'a, R> {
    fn new(drawer: &'a Drawer<'a>, rng: R) -> Self {
        let space = drawer.workspace();
        let by_position = |outcome: &cpnet_core::Outcome| {
            space.flat.vars().iter().map(|&var| outcome[var]).collect()
        };
        Self {
            ends: [drawer.query.worse, drawer.query.better].map(by_position),
            drawer,
            space,
            bounds: FlipBounds::default(),
            trails: Vec::new(),
            numbers: FxHashMap::default(),
            rng,
        }
    }

    fn class(&self, trail: u32) -> usize {
        self.trails[trail as usize].1
    }

    /// Draws a table for `x` under parents with these trails, unless it is stuck there.
    fn extend(
        &mut self,
        x: usize,
        parents: impl Iterator<Item = u32>,
        meter: &mut Meter,
    ) -> Result<Option<Cell>, Exhausted> {
        let seed = self.rng.next_u32();
        self.draw_table(x, seed);
        let (net, [start, goal]) = (&self.space.flat, &self.ends);
        let parents = parents.map(|trail| &*self.trails[trail as usize].0);
        let Some((result, len)) = self
            .bounds
            .one(Query { net, start, goal }, x, parents, meter)?
        else {
            return Ok(None);
        };
        let trail = self.numbers.get(result).copied().unwrap_or_else(|| {
            self.numbers.insert(result.into(), self.trails.len() as u32);
            self.trails.push((result.into(), len.min(CLASSES) - 1));
            self.trails.len() as u32 - 1
        });
        Ok(Some(Cell { seed, trail }))
    }

    fn draw_table(&mut self, x: usize, seed: u32) {
        let rng = &mut QuickRng::seed_from_u64(seed.into());
        self.drawer.draw_table(&mut self.space.flat, x, rng);
    }

    /// One pass each way of belief propagation, on tables that are drawn under independent parents.
    fn guesses(&mut self, meter: &mut Meter) -> Result<Vec<Guesses>, Exhausted> {
        let net = self.space.flat.clone();
        let (mut survivors, mut draws) = (Vec::<Vec<u32>>::new(), Vec::new());
        for x in 0..net.len() {
            let (mut own, mut trails) = (Vec::new(), Vec::new());
            for _ in 0..GUESSES {
                let first = trails.len();
                for parent in net.parents(x) {
                    let pool = &survivors[parent.var()];
                    trails.extend(pool.get(self.rng.random_range(0..pool.len().max(1))));
                }
                let is_ready = trails.len() - first == net.parents(x).len();
                let cell = is_ready.then(|| self.extend(x, trails[first..].iter().copied(), meter));
                own.push(cell.transpose()?.flatten().map(|cell| cell.trail));
            }
            survivors.push(own.iter().flatten().copied().collect());
            draws.push((own, trails));
            meter.hold(x * GUESSES * 16 * (1 + net.parents(x).len()))?;
        }
        let neutral = |x| Guesses {
            own: [1.0; CLASSES],
            parents: vec![[1.0; CLASSES]; net.parents(x).len()],
        };
        let mut guesses = Vec::from_iter((0..net.len()).map(neutral));
        for (x, (own, trails)) in draws.iter().enumerate().rev() {
            let worth =
                |trail: &Option<u32>| trail.map_or(0.0, |trail| guesses[x].own[self.class(trail)]);
            let worths = Vec::from_iter(own.iter().map(worth));
            let mean = worths.iter().sum::<f64>() / GUESSES as f64;
            for (place, parent) in net.parents(x).iter().enumerate().filter(|_| mean > 0.0) {
                // A class that was seldom drawn stays near the mean.
                let mut sums = [(3.0, 3.0); CLASSES];
                for (&trail, worth) in trails[place..]
                    .iter()
                    .step_by(net.parents(x).len())
                    .zip(&worths)
                {
                    let (sum, count) = &mut sums[self.class(trail)];
                    (*sum, *count) = (*sum + worth / mean, *count + 1.0);
                }
                guesses[x].parents[place] = sums.map(|(sum, count)| sum / count);
                for (own, (sum, count)) in guesses[parent.var()].own.iter_mut().zip(sums) {
                    *own *= sum / count;
                }
            }
        }
        Ok(guesses)
    }

    /// One unbiased estimate, but for survivors that stay unknown, which count half.
    fn run(
        &mut self,
        order: &[usize],
        guesses: &[Guesses],
        count: usize,
        meter: &mut Meter,
    ) -> Result<Probability, Exhausted> {
        let (net, width) = (self.space.flat.clone(), order.len());
        let mut places = vec![0; width];
        (order.iter().enumerate()).for_each(|(place, &x)| places[x] = place);
        let (mut cells, mut weights) = (vec![Cell::default(); count * width], vec![1.0; count]);
        let mut ln = 0.0;
        for (place, &x) in order.iter().enumerate() {
            for (particle, weight) in cells.chunks_exact_mut(width).zip(&mut weights) {
                if *weight == 0.0 {
                    continue;
                }
                let parents = net
                    .parents(x)
                    .iter()
                    .map(|parent| particle[places[parent.var()]].trail);
                let Some(cell) = self.extend(x, parents.clone(), meter)? else {
                    *weight = 0.0;
                    continue;
                };
                let pending = parents
                    .zip(&guesses[x].parents)
                    .map(|(trail, guess)| guess[self.class(trail)]);
                *weight *= guesses[x].own[self.class(cell.trail)] / pending.product::<f64>();
                particle[place] = cell;
            }
            let mean = weights.iter().sum::<f64>() / count as f64;
            if !mean.is_normal() {
                return Ok(Probability::ZERO);
            }
            ln += mean.ln();
            weights.iter_mut().for_each(|weight| *weight /= mean);
            if weights.iter().map(|weight| weight * weight).sum::<f64>() > 2.0 * count as f64 {
                let copies = self.resample(&weights, count);
                let mut vacant = (0..count).filter(|&particle| copies[particle] == 0);
                for (from, &copies) in copies.iter().enumerate() {
                    for to in vacant.by_ref().take(copies.saturating_sub(1)) {
                        cells.copy_within(from * width..=from * width + place, to * width);
                    }
                }
                weights.fill(1.0);
            }
        }
        let mut successes = 0.0;
        for (particle, copies) in cells
            .chunks_exact(width)
            .zip(self.resample(&weights, DECIDED))
        {
            if copies > 0 {
                (order.iter().zip(particle)).for_each(|(&x, cell)| self.draw_table(x, cell.seed));
                successes += copies as f64 * self.decide(meter)?;
            }
        }
        Ok(from_ln(ln + (successes / DECIDED as f64).ln()))
    }

    /// How many of so many copies each particle gets, by systematic resampling. The weights' mean is 1.
    fn resample(&mut self, weights: &[f64], count: usize) -> Vec<usize> {
        let (mut sum, mut given) = (self.rng.random::<f64>(), 0);
        let copies = |weight: &f64| {
            sum += weight * count as f64 / weights.len() as f64;
            let copies = (sum as usize).min(count) - given;
            given += copies;
            copies
        };
        weights.iter().map(copies).collect()
    }

    fn decide(&mut self, meter: &mut Meter) -> Result<f64, Exhausted> {
        let (Workspace { flat, search }, query) = (&mut self.space, self.drawer.query);
        let mut own = capped(meter.remaining(), DECIDING_STEPS).start();
        let found = search.run(flat, query.better, query.worse, &mut own);
        meter.spend(own.spent())?;
        Ok(found.map_or(0.5, |found| f64::from(found == Finding::Path)))
    }
}
