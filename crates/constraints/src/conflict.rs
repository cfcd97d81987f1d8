//! Which constraints stand in the way.

use cpnet_core::{Exhausted, Meter, Outcome, Value, Var};

use crate::Constraints;
use crate::encoding::encode;
use crate::sat::Refuted;

impl Constraints {
    /// The positions of constraints that together allow no outcome with the given values, and of
    /// which none can be left out. `None` if there is a feasible one.
    ///
    /// # Panics
    ///
    /// If a given value does not fit the variables.
    pub fn conflict(
        &self,
        given: &[(Var, Value)],
        meter: &mut Meter,
    ) -> Result<Option<Vec<usize>>, Exhausted> {
        let (mut sat, facts, guards) = encode(self, true);
        // How many of the suspects, from the first, are shown to conflict with those that are needed.
        let mut refute = |needed: &[usize], suspects: usize| {
            let fixed = given.iter().map(|&pair| facts.lit(pair));
            let chosen = needed.iter().copied().chain(0..suspects);
            sat.assume(fixed.chain(chosen.map(|at| guards[at])));
            let among = |Refuted(count)| count.saturating_sub(given.len() + needed.len());
            Ok::<_, Exhausted>(sat.run(true, meter)?.map(among))
        };
        let mut needed = Vec::new();
        let Some(mut suspects) = refute(&needed, guards.len())? else {
            return Ok(None);
        };
        while let Some(last) = suspects.checked_sub(1) {
            suspects = refute(&needed, last)?.unwrap_or_else(|| {
                needed.push(last);
                last
            });
        }
        needed.reverse();
        Ok(Some(needed))
    }

    /// The positions of the constraints that an outcome of the model breaks: each one that it breaks
    /// by itself, or else a [`conflict`](Self::conflict) over hidden variables. Empty if it is
    /// feasible.
    ///
    /// # Panics
    ///
    /// If the outcome does not fit the model.
    pub fn broken_by(&self, outcome: &Outcome, meter: &mut Meter) -> Result<Vec<usize>, Exhausted> {
        let broken = (0..self.list().len()).filter(|&at| {
            let rule = &self.list()[at].rule;
            !rule.scope().iter().any(|&var| self.is_hidden(var)) && !rule.holds(outcome)
        });
        let broken = Vec::from_iter(broken);
        if !broken.is_empty() || self.all_variables().len() == self.variables().len() {
            return Ok(broken);
        }
        let conflict = self.conflict(&Vec::from_iter(outcome), meter)?;
        Ok(conflict.unwrap_or_default())
    }
}
