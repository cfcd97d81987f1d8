//! One budget for work on many threads.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cpnet_core::{Budget, Exhausted, Meter, Watch};

/// A budget that is being spent. Once it has run out, loops wind down with what they have, and
/// whoever started the work asks for the [`result`](Self::result).
#[derive(Clone)]
pub struct Work(Arc<Mutex<State>>);

struct State {
    meter: Meter,
    done: usize,
    total: usize,
    result: Result<(), Exhausted>,
}

impl Default for Work {
    fn default() -> Self {
        Self::new(Budget::UNLIMITED)
    }
}

impl Work {
    pub(crate) fn new(budget: Budget) -> Self {
        Self(Arc::new(Mutex::new(State {
            meter: budget.start(),
            done: 0,
            total: 0,
            result: Ok(()),
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts some steps, and tells whether to take them.
    pub(crate) fn allows(&self, steps: usize) -> bool {
        let state = &mut *self.state();
        state.result = state.result.and_then(|()| state.meter.spend(steps as u64));
        state.result.is_ok()
    }

    /// Announces further pieces of work.
    pub(crate) fn expect(&self, pieces: usize) {
        self.state().total += pieces;
    }

    /// Reports that one more piece is done.
    pub(crate) fn advance(&self) {
        self.report(1);
    }

    /// Reports that so many more pieces are done, and tells whether to go on.
    pub(crate) fn report(&self, pieces: usize) -> bool {
        let state = &mut *self.state();
        state.done += pieces;
        state.result = (state.result).and_then(|()| state.meter.advance(state.done, state.total));
        state.result.is_ok()
    }

    pub(crate) fn result(&self) -> Result<(), Exhausted> {
        self.state().result
    }

    /// A watch that stops a query when this work ends.
    pub(crate) fn watch(&self) -> Watch {
        let work = self.clone();
        Watch::new(move |_| match work.report(0) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
    }
}
