//! What an election's constraints leave open.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use cpnet_constraints::{Constraints, Feasible};
use cpnet_core::{Exhausted, Meter, Outcome, Value, ValueSet, Var};

use crate::{Election, Error};

/// An election's constraints, with their compiled form.
#[derive(Debug)]
pub(crate) struct Constrained {
    pub constraints: Constraints,
    feasible: Mutex<Feasible>,
    /// For each variable, whether some constraint names it.
    is_named: Vec<bool>,
    /// Some feasible outcome with the settled values.
    pub witness: OnceLock<Result<Outcome, Error>>,
}

impl Constrained {
    pub fn new(constraints: Constraints) -> Self {
        let mut is_named = vec![false; constraints.all_variables().len()];
        let named = (constraints.list().iter()).flat_map(|constraint| constraint.rule.scope());
        named.for_each(|var| is_named[var.index()] = true);
        Self {
            feasible: Feasible::new(&constraints).into(),
            constraints,
            is_named,
            witness: OnceLock::new(),
        }
    }

    pub fn feasible(&self) -> MutexGuard<'_, Feasible> {
        self.feasible.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Election<'_> {
    /// The constraints, if there are any that name this issue.
    pub(crate) fn constraints_on(&self, var: Var) -> Option<&Constrained> {
        (self.constrained.as_ref()).filter(|constrained| constrained.is_named[var.index()])
    }

    pub(crate) fn settled(&self) -> Vec<(Var, Value)> {
        self.given.iter().collect()
    }

    /// Some feasible outcome with the settled values, or the constraints that leave none.
    pub(crate) fn witness(&self) -> Result<Outcome, Error> {
        let Some(constrained) = &self.constrained else {
            let value = |var| self.given.get(var).unwrap_or_default();
            return Ok(self.variables().vars().map(value).collect());
        };
        let find = || {
            let meter = &mut self.budget.start();
            if let Some(found) = constrained.feasible().completion(&self.settled(), meter)? {
                return Ok(found);
            }
            let all = constrained.constraints.and_given(&self.given, "--given")?;
            let conflict = all.conflict(&[], meter)?.unwrap_or_default();
            Err(Error::Infeasible(
                conflict.into_iter().map(|at| all.describe(at)).collect(),
            ))
        };
        constrained.witness.get_or_init(find).clone()
    }

    /// The values of an open issue that can still be completed, when the `earlier` issues are as
    /// in `outcome`.
    pub(crate) fn completable(
        &self,
        var: Var,
        earlier: &[Var],
        outcome: &Outcome,
        meter: &mut Meter,
    ) -> Result<ValueSet, Exhausted> {
        let Some(constrained) = self.constraints_on(var) else {
            return Ok(self.allowed(var));
        };
        let mut fixed = self.settled();
        let named = earlier
            .iter()
            .filter(|earlier| constrained.is_named[earlier.index()]);
        fixed.extend(named.map(|&earlier| (earlier, outcome[earlier])));
        constrained.feasible().values(&fixed, var, meter)
    }

    /// The values that an issue of a feasible outcome can take while all others keep theirs.
    pub(crate) fn alternatives(
        &self,
        var: Var,
        outcome: &Outcome,
        meter: &mut Meter,
    ) -> Result<ValueSet, Exhausted> {
        let mut values = self.allowed(var);
        if let Some(mut feasible) = self.constraints_on(var).map(Constrained::feasible) {
            for value in values.iter() {
                if !feasible.allows(&outcome.with(var, value), meter)? {
                    values.remove(value);
                }
            }
        }
        Ok(values)
    }

    /// Stops the program if a rule chose what cannot be had. The check shares nothing with the
    /// searches, unless there are hidden variables to find values for.
    pub(crate) fn assert_feasible(&self, winners: &[Outcome]) {
        let Some(Constrained { constraints, .. }) = &self.constrained else {
            return;
        };
        let is_plain = constraints.all_variables().len() == self.variables().len();
        let holds = |winner| {
            constraints
                .list()
                .iter()
                .all(|stated| stated.rule.holds(winner))
        };
        let is_feasible = |winner| match is_plain {
            true => holds(winner),
            false => (constraints.broken_by(winner, &mut self.budget.start()))
                .map_or(true, |broken| broken.is_empty()),
        };
        assert!(
            winners.iter().all(is_feasible),
            "a rule chooses among feasible outcomes"
        );
    }
}
