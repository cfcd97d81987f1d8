use std::time::Duration;

use web_time::Instant;

use crate::{Progress, WatchId};

/// What one query may use before it gives up. A budget in steps gives the same result on every
/// machine; one in time does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The longest that it may run.
    pub time: Option<Duration>,
    /// The most steps that it may take. A step is a small piece of work, some nanoseconds long.
    pub steps: Option<u64>,
    /// The most bytes that its search may hold.
    pub memory: usize,
    /// Who hears how the work is going, and may cancel it: see [`Watch`](crate::Watch).
    pub watch: Option<WatchId>,
}

impl Budget {
    /// No limit on time or steps, and 1 GiB of memory.
    pub const UNLIMITED: Self = Self {
        time: None,
        steps: None,
        memory: 1 << 30,
        watch: None,
    };

    /// The time that a query has unless its caller says otherwise.
    pub const DEFAULT_TIME: Duration = Duration::from_secs(60);

    /// A limit on time, with the memory of [`UNLIMITED`](Self::UNLIMITED).
    pub const fn time(limit: Duration) -> Self {
        Self {
            time: Some(limit),
            ..Self::UNLIMITED
        }
    }

    /// A limit on steps, with the memory of [`UNLIMITED`](Self::UNLIMITED).
    pub const fn steps(limit: u64) -> Self {
        Self {
            steps: Some(limit),
            ..Self::UNLIMITED
        }
    }

    /// Starts spending it.
    #[inline]
    pub fn start(&self) -> Meter {
        Meter {
            deadline: self.time.and_then(|time| Instant::now().checked_add(time)),
            steps: self.steps.unwrap_or(u64::MAX),
            memory: self.memory,
            watch: self.watch,
            spent: 0,
            last_look: 0,
        }
    }
}

/// A minute and 1 GiB.
impl Default for Budget {
    fn default() -> Self {
        Self::time(Self::DEFAULT_TIME)
    }
}

/// Why work under a [`Budget`] stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Exhausted {
    /// The time.
    #[error("the time limit was reached")]
    Time,
    /// The steps.
    #[error("the step limit was reached")]
    Steps,
    /// The memory.
    #[error("the memory limit was reached")]
    Memory,
    /// Its [`Watch`](crate::Watch) cancelled it.
    #[error("it was cancelled")]
    Cancelled,
}

/// A [`Budget`] that is being spent.
#[derive(Clone, Debug)]
pub struct Meter {
    deadline: Option<Instant>,
    steps: u64,
    memory: usize,
    watch: Option<WatchId>,
    spent: u64,
    /// The steps spent at the last look at the clock, which costs too much to take at every step.
    last_look: u64,
}

impl Meter {
    const STEPS_BETWEEN_LOOKS: u64 = 4096;

    /// Counts some steps, and fails once the steps or the time have run out or the work is cancelled.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Exhausted> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent > self.steps {
            return Err(Exhausted::Steps);
        }
        if self.spent - self.last_look >= Self::STEPS_BETWEEN_LOOKS {
            self.check()?;
            self.last_look = self.spent;
        }
        Ok(())
    }

    /// Reports that so many of all the pieces of some work are done, and fails once the time has
    /// run out or the work is cancelled.
    pub fn advance(&self, done: usize, total: usize) -> Result<(), Exhausted> {
        self.look(Progress {
            pieces: Some((done, total)),
        })
    }

    /// Fails once the time has run out or the work is cancelled, without counting any steps.
    pub fn check(&self) -> Result<(), Exhausted> {
        self.look(Progress::default())
    }

    #[cold]
    fn look(&self, progress: Progress) -> Result<(), Exhausted> {
        if self.watch.is_some_and(|watch| watch.cancels(progress)) {
            Err(Exhausted::Cancelled)
        } else if self.deadline.is_some_and(|end| Instant::now() >= end) {
            Err(Exhausted::Time)
        } else {
            Ok(())
        }
    }

    /// Fails when a search that holds this many bytes would pass the ceiling.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<(), Exhausted> {
        if bytes > self.memory {
            Err(Exhausted::Memory)
        } else {
            Ok(())
        }
    }

    /// The steps counted so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// What is left, as a budget for a part of the work.
    pub fn remaining(&self) -> Budget {
        Budget {
            time: self
                .deadline
                .map(|end| end.saturating_duration_since(Instant::now())),
            steps: (self.steps < u64::MAX).then(|| self.steps.saturating_sub(self.spent)),
            memory: self.memory,
            watch: self.watch,
        }
    }
}
