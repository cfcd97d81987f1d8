//! Hearing from long work, and cancelling it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};

/// The watches that exist. A budget names its watch by number, and so stays a plain value that can
/// be copied into every part of a search.
static WATCHES: RwLock<BTreeMap<WatchId, Arc<State>>> = RwLock::new(BTreeMap::new());

/// Follows the work of every [`Budget`](crate::Budget) that names it, and can cancel that work.
/// Once it is dropped, the work goes on unwatched.
///
/// ```
/// use cpnet_core::{Budget, Exhausted, Watch};
///
/// let watch = Watch::default();
/// let budget = Budget { watch: Some(watch.id()), ..Budget::UNLIMITED };
/// assert_eq!(budget.start().spend(1_000_000), Ok(()));
/// watch.cancel();
/// assert_eq!(budget.start().spend(1_000_000), Err(Exhausted::Cancelled));
/// ```
pub struct Watch {
    id: WatchId,
    state: Arc<State>,
}

/// How a [`Budget`](crate::Budget) names a [`Watch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WatchId(u64);

/// A sign of life from long work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The pieces that are done and their total, where the work knows them. A search does not.
    pub pieces: Option<(usize, usize)>,
}

struct State {
    cancelled: AtomicBool,
    hook: Box<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>,
}

impl Watch {
    /// The watch that calls `hook` as the work goes on: many times a second, and from any of the
    /// work's threads. A `Break` cancels the work.
    pub fn new(hook: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = WatchId(NEXT.fetch_add(1, Relaxed));
        let state = Arc::new(State {
            cancelled: AtomicBool::new(false),
            hook: Box::new(hook),
        });
        (WATCHES.write().unwrap_or_else(PoisonError::into_inner)).insert(id, state.clone());
        Self { id, state }
    }

    /// What a budget holds in order to be watched.
    pub fn id(&self) -> WatchId {
        self.id
    }

    /// Stops the work, and all that is begun under this watch from now on.
    pub fn cancel(&self) {
        self.state.cancelled.store(true, Relaxed);
    }

    /// Whether it has cancelled its work.
    pub fn is_cancelled(&self) -> bool {
        self.state.cancelled.load(Relaxed)
    }
}

/// A watch that only [`cancel`](Watch::cancel)s.
impl Default for Watch {
    fn default() -> Self {
        Self::new(|_| ControlFlow::Continue(()))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        (WATCHES.write().unwrap_or_else(PoisonError::into_inner)).remove(&self.id);
    }
}

impl std::fmt::Debug for Watch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.id.fmt(f)
    }
}

impl WatchId {
    /// Tells the watch, and says whether the work is to stop.
    pub(crate) fn cancels(self, progress: Progress) -> bool {
        let watches = WATCHES.read().unwrap_or_else(PoisonError::into_inner);
        let state = watches.get(&self).cloned();
        // The hook may make or drop a watch of its own.
        drop(watches);
        state.is_some_and(|state| {
            if !state.cancelled.load(Relaxed) && (state.hook)(progress).is_break() {
                state.cancelled.store(true, Relaxed);
            }
            state.cancelled.load(Relaxed)
        })
    }
}
