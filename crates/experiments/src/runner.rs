//! Seeded trials on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::{Error, Mean};

/// All that results depend on. The default is the full run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The seed of everything random.
    pub seed: u64,
    /// The trials at each point, in place of each experiment's own number.
    pub trials: Option<usize>,
    /// Whether to use few trials, and fewer points on the longest curves.
    pub quick: bool,
}

/// Runs the trials of experiments.
pub struct Runner {
    settings: Settings,
    progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

/// The trials at one point of an experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell<P, T> {
    /// The point: the parameters that these trials share.
    pub at: P,
    /// The result of each.
    pub trials: Vec<T>,
}

impl Runner {
    /// A runner that reports no progress.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            progress: Box::new(|_, _| {}),
        }
    }

    /// The same runner, which after each trial reports how many of how many are done.
    pub fn with_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self {
            progress: Box::new(progress),
            ..self
        }
    }

    /// The choice for the full run, or the one for a quick run.
    pub(crate) fn pick<T>(&self, full: T, quick: T) -> T {
        if self.settings.quick { quick } else { full }
    }

    /// Runs `trial` at each point, `full` or `quick` times. The name sets this experiment's random
    /// numbers apart from the others', and further trials leave the earlier ones as they were.
    pub(crate) fn sweep<P: Sync, T: Send>(
        &self,
        name: &str,
        points: impl IntoIterator<Item = P>,
        [full, quick]: [usize; 2],
        trial: impl Fn(&P, &mut ChaCha8Rng) -> Result<T, Error> + Sync,
    ) -> Result<Vec<Cell<P, T>>, Error> {
        let count = self.settings.trials.unwrap_or(self.pick(full, quick));
        if count < 2 {
            return Err(Error::TooFewTrials(count));
        }
        let seed = self.settings.seed ^ fnv(name);
        let points = Vec::from_iter(points);
        let (done, total) = (AtomicUsize::new(0), points.len().saturating_mul(count));
        let run = |index: usize| {
            let (point, number) = (index / count, index % count);
            let stream = (point as u64) << 32 | number as u64;
            let result = trial(&points[point], &mut cpnet_core::rng(seed, stream));
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            result
        };
        // Trials differ greatly in cost, so they are handed out one at a time.
        let results = (0..total).into_par_iter().with_max_len(1).map(run);
        let mut results = results.collect::<Result<Vec<_>, _>>()?.into_iter();
        let cell = |at| Cell {
            at,
            trials: results.by_ref().take(count).collect(),
        };
        Ok(points.into_iter().map(cell).collect())
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn fnv(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

impl<P, T> Cell<P, T> {
    /// The mean of something that each trial measured.
    pub fn mean(&self, of: impl Fn(&T) -> f64) -> Mean {
        Mean::of(self.trials.iter().map(of))
    }

    /// The share of the trials in which something held.
    pub fn share(&self, holds: impl Fn(&T) -> bool) -> Mean {
        self.mean(|trial| holds(trial).into())
    }
}

impl<P, T> Cell<P, Vec<T>> {
    /// The mean over the queries of each trial, and then over the trials. Queries on one net are
    /// not independent, so only the trials count towards the standard error.
    pub fn query_mean(&self, of: impl Fn(&T) -> f64) -> Mean {
        self.mean(|queries| queries.iter().map(&of).sum::<f64>() / queries.len() as f64)
    }

    /// The queries of all trials.
    pub fn queries(&self) -> impl Iterator<Item = &T> {
        self.trials.iter().flatten()
    }
}
