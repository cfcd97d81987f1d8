use std::time::Duration;

use cpnet_core::{Budget, Watch, WatchId};
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

/// What each query of a request may use, and who watches the work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Limits for each query"))]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Give up after this many seconds
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = Self::default().timeout))]
    pub timeout: f64,
    /// Give up after this many steps, which repeats on any machine
    #[cfg_attr(feature = "clap", arg(long))]
    pub steps: Option<u64>,
    /// Give up when a search holds this many mebibytes
    #[cfg_attr(feature = "clap", arg(long, value_name = "MIB", default_value_t = Self::default().memory))]
    pub memory: usize,
    /// Who hears how the work is going, and may cancel it
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub watch: Option<WatchId>,
}

/// The libraries' default [`Budget`].
impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Budget::DEFAULT_TIME.as_secs_f64(),
            steps: None,
            memory: Budget::default().memory >> 20,
            watch: None,
        }
    }
}

impl Limits {
    /// The same limits, under this watch.
    pub fn watched_by(self, watch: &Watch) -> Self {
        Self {
            watch: Some(watch.id()),
            ..self
        }
    }

    /// The budget for each query. It fails when the timeout is no length of time.
    pub fn budget(&self) -> Result<Budget> {
        let time = Duration::try_from_secs_f64(self.timeout);
        let time =
            time.map_err(|cause| Error::new(ErrorKind::Usage, cause).within("in --timeout"))?;
        Ok(Budget {
            time: Some(time),
            steps: self.steps,
            memory: self.memory.saturating_mul(1 << 20),
            watch: self.watch,
        })
    }

    /// Reports that so many pieces of some work are done, and fails if it has been cancelled.
    pub(crate) fn advance(&self, done: usize, total: Option<usize>) -> Result<()> {
        let watched = Budget {
            watch: self.watch,
            ..Budget::UNLIMITED
        };
        let meter = watched.start();
        Ok(total.map_or_else(|| meter.check(), |total| meter.advance(done, total))?)
    }

    /// A result, unless the work was cancelled: a search then only says what it had found.
    pub(crate) fn unless_cancelled<T>(&self, result: T) -> Result<T> {
        self.advance(0, None).map(|()| result)
    }
}
