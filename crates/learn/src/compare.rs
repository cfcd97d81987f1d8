//! What a net says about two outcomes.

use cpnet_core::{Order, Outcome, Value};
use cpnet_dominance::{Solver, Verdict};
use itertools::Itertools;

use crate::{Error, Reply};

/// The preference that follows when the first is, and the second is, said to beat the other. A net
/// that says both contradicts itself, and so has decided nothing.
pub(crate) fn preference(first: bool, second: bool) -> Reply {
    match (first, second) {
        (true, false) => Reply::First,
        (false, true) => Reply::Second,
        _ => Reply::CannotSay,
    }
}

pub(crate) fn compare_values(order: &Order, first: Value, second: Value) -> Reply {
    preference(order.prefers(first, second), order.prefers(second, first))
}

/// Which outcome dominates the other, or `None` when the solver gives up.
pub(crate) fn compare_outcomes(
    solver: &Solver,
    first: &Outcome,
    second: &Outcome,
) -> Result<Option<Reply>, Error> {
    let net = solver.net();
    net.variables().check(first)?;
    net.variables().check(second)?;
    let acyclic = net.graph().is_acyclic();
    if let (true, Ok(var)) = (acyclic, first.differences(second).exactly_one()) {
        return Ok(Some(compare_values(
            net.table(var).at(first),
            first[var],
            second[var],
        )));
    }
    let forward = solver.verdict(first, second)?;
    if acyclic && forward == Verdict::Yes {
        return Ok(Some(Reply::First));
    }
    Ok(match (forward, solver.verdict(second, first)?) {
        (_, Verdict::Yes) if acyclic => Some(Reply::Second),
        (Verdict::Unknown(_), _) | (_, Verdict::Unknown(_)) => None,
        (forward, back) => Some(preference(forward == Verdict::Yes, back == Verdict::Yes)),
    })
}
