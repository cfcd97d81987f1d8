//! Giving one piece of work a part of a budget.

use cpnet_core::{Budget, Exhausted, Meter};

/// The budget with at most so many steps.
pub(crate) fn capped(budget: Budget, steps: u64) -> Budget {
    Budget {
        steps: Some(budget.steps.map_or(steps, |own| own.min(steps))),
        ..budget
    }
}

/// A meter for work that is known to be small, or has been paid for.
pub(crate) fn boundless() -> Meter {
    let budget = Budget {
        memory: usize::MAX,
        ..Budget::UNLIMITED
    };
    budget.start()
}

/// A share of a budget's time and steps.
pub(crate) fn scaled(budget: Budget, share: f64) -> Budget {
    Budget {
        time: budget.time.map(|time| time.mul_f64(share)),
        steps: budget.steps.map(|steps| (steps as f64 * share) as u64),
        ..budget
    }
}

/// Does some work on a `share` of what `meter` has left, and charges it to `meter`. The second
/// result says whether `meter` itself has run out.
pub(crate) fn within<T>(
    share: Budget,
    meter: &mut Meter,
    work: impl FnOnce(&mut Meter) -> T,
) -> (T, Result<(), Exhausted>) {
    let mut share = share.start();
    let result = work(&mut share);
    (result, meter.spend(share.spent()))
}

/// Gives some work at most so many steps of `meter`. That it needs more of them, or more memory, is
/// no failure of the whole.
pub(crate) fn attempt<T>(
    steps: u64,
    meter: &mut Meter,
    work: impl FnOnce(&mut Meter) -> Result<T, Exhausted>,
) -> Result<Option<T>, Exhausted> {
    match within(capped(meter.remaining(), steps), meter, work) {
        (Err(Exhausted::Steps | Exhausted::Memory), left) => left.map(|()| None),
        (result, _) => result.map(Some),
    }
}
