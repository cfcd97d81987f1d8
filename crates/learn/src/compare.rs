//! What a net says about two outcomes.

use std::sync::OnceLock;

use cpnet_core::{Budget, CpNet, Flip, Order, Outcome, Table, Value, ValueSet, Var};
use cpnet_dominance::{Consistency, Solver, Verdict};
use itertools::Itertools;

use crate::Error;
use crate::question::Preference;

/// The preference that follows when the first is, and the second is, said to beat the other. A net
/// that says both contradicts itself, and so has decided nothing.
pub(crate) fn preference(first: bool, second: bool) -> Preference {
    match (first, second) {
        (true, false) => Preference::First,
        (false, true) => Preference::Second,
        _ => Preference::Neither,
    }
}

pub(crate) fn compare_values(order: &Order, first: Value, second: Value) -> Preference {
    preference(order.prefers(first, second), order.prefers(second, first))
}

/// Compares outcomes by one net.
#[derive(Debug)]
pub struct Judge<'a> {
    solver: Solver<'a>,
    /// Whether dominance one way is known to rule out the other.
    is_consistent: bool,
    /// The values on top of each row, once they are asked for.
    tops: OnceLock<Vec<Table<ValueSet>>>,
}

impl<'a> Judge<'a> {
    /// What the proof of consistency may take. Without it, each pair is tested both ways.
    const PROOF: Budget = Budget::steps(1 << 22);

    pub(crate) fn new(solver: Solver<'a>) -> Self {
        let proof = Solver::new(solver.net())
            .with_budget(Self::PROOF)
            .consistency();
        Self {
            is_consistent: proof == Consistency::Consistent,
            ..Self::of_consistent(solver)
        }
    }

    pub(crate) fn of_consistent(solver: Solver<'a>) -> Self {
        Self {
            solver,
            is_consistent: true,
            tops: OnceLock::new(),
        }
    }

    /// The values to choose from for a variable, where the others are as in an outcome.
    pub(crate) fn tops(&self, var: Var, outcome: &Outcome) -> &ValueSet {
        let (net, variables) = (self.net(), self.net().variables());
        let of_var = |var| {
            net.table(var)
                .map(|order| order.choices(variables.size(var)))
        };
        self.tops
            .get_or_init(|| variables.vars().map(of_var).collect())[var.index()]
        .at(outcome)
    }

    pub(crate) fn net(&self) -> &'a CpNet {
        self.solver.net()
    }

    /// Which outcome dominates the other, or `None` when the solver gives up.
    pub(crate) fn compare(
        &self,
        first: &Outcome,
        second: &Outcome,
    ) -> Result<Option<Preference>, Error> {
        let net = self.net();
        net.variables().check(first)?;
        net.variables().check(second)?;
        if self.is_consistent {
            let found = preference(self.is_step(first, second), self.is_step(second, first));
            let is_swap = first.differences(second).exactly_one().is_ok();
            if found != Preference::Neither
                || (is_swap && net.graph().is_acyclic() && !net.has_importance())
            {
                return Ok(Some(found));
            }
        }
        let forward = self.solver.verdict(first, second)?;
        if self.is_consistent && forward == Verdict::Yes {
            return Ok(Some(Preference::First));
        }
        Ok(match (forward, self.solver.verdict(second, first)?) {
            (_, Verdict::Yes) if self.is_consistent => Some(Preference::Second),
            (Verdict::Unknown(_), _) | (_, Verdict::Unknown(_)) => None,
            (forward, back) => Some(preference(forward == Verdict::Yes, back == Verdict::Yes)),
        })
    }

    /// Whether one step leads to the better outcome, as it does in most pairs of a learned net.
    fn is_step(&self, better: &Outcome, worse: &Outcome) -> bool {
        let (net, differing) = (self.net(), better.differences(worse));
        let flip = |var| Flip {
            var,
            to: better[var],
        };
        if let Ok(var) = differing.clone().exactly_one() {
            return net.improves(worse, flip(var));
        }
        net.importance().iter().any(|rule| {
            let (var, is_free) = (rule.var(), |other| {
                rule.outweighs().binary_search(&other).is_ok()
            });
            net.improves(worse, flip(var))
                && rule.covers(worse, flip(var))
                && differing
                    .clone()
                    .all(|other| other == var || is_free(other))
        })
    }
}
