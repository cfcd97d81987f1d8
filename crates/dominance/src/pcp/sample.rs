//! Estimates from random induced nets.

use cpnet_core::{Budget, DEFAULT_SEED, Meter, Var, rng};
use pcpnet::Probability;
use rayon::prelude::*;

use super::draw::{Drawer, Workspace};
use super::{Basis, Bounds, Error, Estimate, Method, Query, Sample, interval, sequential};
use crate::budget::{capped, scaled, within};

/// The steps after which the query on one net stays unknown.
const TRIAL_STEPS: u64 = 20_000_000;

/// Trials that only plan the number of those that count. The second run is for rare successes.
const PILOTS: [u64; 2] = [1 << 10, 1 << 13];

/// With fewer successes in both, the nets are drawn table by table.
const RARE: u64 = 4;

/// A small probability is estimated to this share of itself, if so many trials are enough.
const RELATIVE_PRECISION: (f64, u64) = (0.1, 1 << 17);

/// The trials that one thread takes at a time, and the most between two looks at the budget.
const CHUNK: u64 = 32;
const WAVE: u64 = 1 << 13;

/// The chance that the truth lies beyond one end of the interval, and its normal quantile.
const RISK: f64 = 0.025;
const QUANTILE: f64 = 1.96;

/// How to sample. With a budget in steps, the result depends only on these and on the query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// Half the width that the 95% interval may have.
    pub precision: f64,
    /// The seed of the random nets.
    pub seed: u64,
    /// What the query may use on all threads together.
    pub budget: Budget,
}

/// Plus or minus 0.005, within [`Budget::default`].
impl Default for Sampling {
    fn default() -> Self {
        Self {
            precision: 0.005,
            seed: DEFAULT_SEED,
            budget: Budget::default(),
        }
    }
}

impl Query<'_> {
    /// An estimate from random induced nets, drawn on all cores.
    ///
    /// Only nets in which each variable that differs has a row to flip in are drawn, and the chance
    /// of that is known, so a small probability keeps its relative accuracy. If hardly any
    /// of them succeed, the nets are drawn table by table instead, with the failures replaced. Where the
    /// [`bounds`](Self::bounds) meet, there is nothing to draw and the result is exact. Where the
    /// budget allows no net at all, it is those bounds.
    pub fn sample(&self, sampling: &Sampling) -> Result<Estimate, Error> {
        self.estimate(Method::Sample, sampling)
    }

    /// The interval comes from fresh trials whose number is fixed beforehand. Stopping as soon as
    /// it looked narrow enough would make it cover less often than it claims.
    pub(super) fn draw(
        &self,
        parts: &[Bounds],
        sampling: &Sampling,
        meter: &mut Meter,
    ) -> Result<Estimate, Error> {
        let open = self
            .parts
            .iter()
            .zip(parts)
            .filter(|(_, bounds)| !bounds.is_tight());
        let vars: Vec<Var> = open.flat_map(|(part, _)| part).copied().collect();
        let drawer = Drawer::new(self, &vars)?;
        let settled: Bounds = parts
            .iter()
            .copied()
            .filter(|bounds| bounds.is_tight())
            .product();
        let scale = settled.upper * drawer.given;

        let mut trials = Trials {
            drawer,
            seed: sampling.seed,
            next: 0,
            meter,
        };
        let mut pilot = trials.run(PILOTS[0]);
        if pilot.yes < 16 {
            pilot = pilot + trials.run(PILOTS[1]);
        }
        let bounds = self.total(parts);
        if pilot.yes + pilot.unknown < RARE && trials.drawer.is_sequential() {
            let share = scaled(trials.meter.remaining(), 0.9);
            let estimate =
                |meter: &mut Meter| sequential::estimate(&trials.drawer, sampling.seed, meter);
            if let (Ok(Some(rare)), _) = within(share, trials.meter, estimate) {
                let interval = bounds.narrowed(Bounds::at(scale) * rare.interval);
                return Ok(Estimate::Sampled(Sample {
                    probability: interval.clamp(scale * rare.probability),
                    interval,
                    bounds,
                    nets: rare.particles,
                    unknown: 0,
                    precise: interval.width() <= 2.0 * sampling.precision,
                    basis: Basis::Sequential,
                }));
            }
        }
        let planned = pilot.trials_for(sampling.precision / scale.value());
        let fresh = trials.run(planned);
        // When the budget runs out early, the pilot may be all that there is.
        let tally = if fresh.all < planned.min(pilot.all) {
            pilot
        } else {
            fresh
        };

        if tally.all == 0 {
            return Ok(Estimate::Bounded(bounds));
        }
        let at = |share| scale * Probability::new(share);
        let [lower, upper] = tally.interval(RISK);
        let interval = bounds.narrowed(Bounds::new(at(lower), at(upper)));
        Ok(Estimate::Sampled(Sample {
            probability: interval.clamp(at(tally.share())),
            interval,
            bounds,
            nets: tally.all,
            unknown: tally.unknown,
            basis: if tally.yes > 0 {
                Basis::Successes
            } else {
                Basis::NoSuccess
            },
            precise: interval.width() <= 2.0 * sampling.precision,
        }))
    }
}

impl Sampling {
    pub(super) fn check(&self) -> Result<(), Error> {
        (self.precision > 0.0).then_some(()).ok_or(Error::Precision)
    }
}

struct Trials<'a> {
    drawer: Drawer<'a>,
    seed: u64,
    /// The stream of the next trial.
    next: u64,
    meter: &'a mut Meter,
}

impl Trials<'_> {
    /// So many more trials, or as many as the budget allows.
    fn run(&mut self, count: u64) -> Tally {
        let (mut tally, end) = (Tally::default(), self.next.saturating_add(count));
        while self.next < end && self.meter.spend(0).is_ok() {
            let wave = self.next..end.min(self.next + self.next.clamp(2 * CHUNK, WAVE));
            let chunks: Vec<u64> = wave.clone().step_by(CHUNK as usize).collect();
            let chunks = chunks.into_par_iter().map_init(
                || self.drawer.workspace(),
                |space, first| {
                    (first..wave.end.min(first + CHUNK))
                        .map_while(|trial| self.trial(space, trial))
                        .fold(Tally::default(), std::ops::Add::add)
                },
            );
            let found = chunks.reduce(Tally::default, std::ops::Add::add);
            (tally, self.next) = (tally + found, wave.end);
            if self.meter.spend(found.steps).is_err() || found.all < wave.end - wave.start {
                break;
            }
        }
        tally
    }

    /// One trial, unless the time is up. One that the time cuts short counts as unknown.
    fn trial(&self, space: &mut Workspace, trial: u64) -> Option<Tally> {
        let left = self.meter.remaining();
        if left.time.is_some_and(|time| time.is_zero()) {
            return None;
        }
        let mut meter = capped(left, TRIAL_STEPS).start();
        let verdict = self
            .drawer
            .trial(space, &mut rng(self.seed, trial), &mut meter);
        Some(Tally {
            all: 1,
            yes: (verdict == Some(true)).into(),
            unknown: verdict.is_none().into(),
            steps: meter.spent(),
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    all: u64,
    yes: u64,
    unknown: u64,
    steps: u64,
}

impl Tally {
    /// The share of successes, with an unknown as half of one.
    fn share(self) -> f64 {
        (self.yes as f64 + self.unknown as f64 / 2.0) / self.all.max(1) as f64
    }

    fn interval(self, risk: f64) -> [f64; 2] {
        [
            interval::lower(self.yes, self.all, risk),
            interval::upper(self.yes + self.unknown, self.all, risk),
        ]
    }

    /// The trials that will almost surely give the share to this precision, judging by these.
    fn trials_for(self, precision: f64) -> u64 {
        let trials = |share: f64, precision: f64| {
            (QUANTILE * QUANTILE * share * (1.0 - share) / precision + 2.0) / precision
        };
        let [lower, upper] = self.interval(1e-4);
        // Unknowns take up width that no number of trials wins back.
        let lost = self.unknown as f64 / self.all.max(1) as f64 / 2.0;
        let absolute = trials(
            0.5f64.clamp(lower, upper),
            (precision - lost).max(precision / 2.0),
        );
        let relative = trials(self.share(), RELATIVE_PRECISION.0 * self.share());
        absolute
            .max(relative.min(RELATIVE_PRECISION.1 as f64))
            .max(PILOTS[0] as f64)
            .ceil() as u64
    }
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            yes: self.yes + other.yes,
            unknown: self.unknown + other.unknown,
            steps: self.steps + other.steps,
        }
    }
}
