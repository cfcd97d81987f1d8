//! The flip-sequence checker. It shares no code with the searches whose answers it checks.

use std::borrow::Borrow;

use crate::{CpNet, Importance, Outcome, Value, Var};

/// One step of a flip sequence: a variable takes another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flip {
    /// The variable that changes.
    pub var: Var,
    /// Its new value.
    pub to: Value,
}

/// A flip, with the less important variables that change in the same step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The improvement.
    pub flip: Flip,
    /// The new values of variables that it outweighs, better or worse.
    pub also: Vec<(Var, Value)>,
}

impl Step {
    /// Takes the step.
    ///
    /// # Panics
    ///
    /// If the outcome lacks one of its variables.
    #[inline]
    pub fn apply(&self, outcome: &mut Outcome) {
        self.also.iter().for_each(|&(var, to)| outcome[var] = to);
        outcome[self.flip.var] = self.flip.to;
    }

    pub(crate) fn is_licensed_by(&self, rule: &Importance, outcome: &Outcome) -> bool {
        let outweighed = |(var, _): &(Var, Value)| rule.outweighs().binary_search(var).is_ok();
        rule.covers(outcome, self.flip) && self.also.iter().all(outweighed)
    }
}

/// A step's `var` and `to` are those of its flip.
impl std::ops::Deref for Step {
    type Target = Flip;

    #[inline]
    fn deref(&self) -> &Flip {
        &self.flip
    }
}

impl From<Flip> for Step {
    #[inline]
    fn from(flip: Flip) -> Self {
        Self {
            flip,
            also: Vec::new(),
        }
    }
}

impl From<&Step> for Step {
    fn from(step: &Step) -> Self {
        step.clone()
    }
}

/// Why a flip sequence does not prove a dominance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FlipError {
    /// An outcome is not over the net's variables.
    #[error("an outcome does not fit the variables")]
    Mismatch,
    /// Dominance is strict, so it takes at least one flip.
    #[error("the sequence is empty")]
    Empty,
    /// The flip at this position, counted from 0, is not to a value that its row prefers, or
    /// changes with it what no rule of importance allows.
    #[error("flip {0} is not an improvement")]
    NotImproving(usize),
    /// The sequence ends with another value for this variable than the better outcome has.
    #[error("the sequence ends on another outcome")]
    WrongEnd(Var),
}

impl CpNet {
    /// Whether the net prefers the outcome with this flip to the outcome without it.
    ///
    /// # Panics
    ///
    /// Only if the outcome fails [`Variables::check`](crate::Variables::check). This is for inner
    /// loops, so it does not check, and its result for such an outcome means nothing.
    #[inline]
    pub fn improves(&self, outcome: &Outcome, flip: Flip) -> bool {
        let table = self.tables().get(flip.var.index());
        table.is_some_and(|table| table.at(outcome).prefers(flip.to, outcome[flip.var]))
    }

    /// Every improving flip from an outcome.
    ///
    /// # Panics
    ///
    /// As [`improves`](Self::improves) does.
    pub fn improving_flips<'a>(&'a self, outcome: &'a Outcome) -> impl Iterator<Item = Flip> + 'a {
        outcome.iter().flat_map(|(var, value)| {
            let better = self.table(var).at(outcome).better_than(value);
            better.iter().map(move |to| Flip { var, to })
        })
    }

    /// Whether the step's flip [`improves`](Self::improves) the outcome, and one rule of importance
    /// allows all else that it changes.
    ///
    /// # Panics
    ///
    /// As [`improves`](Self::improves) does.
    #[inline]
    pub fn allows(&self, outcome: &Outcome, step: &Step) -> bool {
        let exists = |&(var, to): &(Var, Value)| to.index() < self.variables().size(var);
        let licensed = || {
            let mut rules = self.importance_of(step.flip.var).iter();
            rules.any(|rule| step.is_licensed_by(rule, outcome)) && step.also.iter().all(exists)
        };
        self.improves(outcome, step.flip) && (step.also.is_empty() || licensed())
    }

    /// Every improving step from an outcome, once. Their number is exponential in the variables
    /// that a rule outweighs.
    ///
    /// # Panics
    ///
    /// As [`improves`](Self::improves) does.
    pub fn improving_steps<'a>(&'a self, outcome: &'a Outcome) -> impl Iterator<Item = Step> + 'a {
        self.improving_flips(outcome).flat_map(move |flip| {
            let rules = self.importance_of(flip.var);
            let covering = (0..rules.len()).filter(move |&at| rules[at].covers(outcome, flip));
            let wider = covering.flat_map(move |at| {
                let steps = self
                    .changes(outcome, rules[at].outweighs())
                    .map(move |also| Step { flip, also });
                steps.filter(move |step| {
                    !rules[..at]
                        .iter()
                        .any(|rule| step.is_licensed_by(rule, outcome))
                })
            });
            std::iter::once(flip.into()).chain(wider)
        })
    }

    /// Every way to change one or more of these variables.
    fn changes<'a>(
        &'a self,
        outcome: &'a Outcome,
        vars: &'a [Var],
    ) -> impl Iterator<Item = Vec<(Var, Value)>> + 'a {
        let mut held: Vec<(Var, Value)> = vars.iter().map(|&var| (var, outcome[var])).collect();
        std::iter::from_fn(move || {
            // An odometer that starts from the outcome, and ends when it is back there.
            let turned = held.iter_mut().any(|(var, value)| {
                *value = Value::new((value.index() + 1) % self.variables().size(*var));
                *value != outcome[*var]
            });
            let changed = held
                .iter()
                .copied()
                .filter(|&(var, value)| value != outcome[var]);
            turned.then(|| changed.collect())
        })
        .fuse()
    }

    /// Checks that the flips improve `worse`, step by step, into `better`, which proves that
    /// `better` dominates `worse` (Boutilier et al., 2004).
    pub fn check_flips(
        &self,
        better: &Outcome,
        worse: &Outcome,
        flips: &[Flip],
    ) -> Result<(), FlipError> {
        self.replay(better, worse, flips.iter().copied().map(Step::from))
    }

    /// As [`check_flips`](Self::check_flips), for steps that may use importance (Wilson, 2004).
    pub fn check_steps(
        &self,
        better: &Outcome,
        worse: &Outcome,
        steps: &[Step],
    ) -> Result<(), FlipError> {
        self.replay(better, worse, steps.iter())
    }

    fn replay(
        &self,
        better: &Outcome,
        worse: &Outcome,
        steps: impl ExactSizeIterator<Item: Borrow<Step>>,
    ) -> Result<(), FlipError> {
        for outcome in [better, worse] {
            self.variables()
                .check(outcome)
                .map_err(|_| FlipError::Mismatch)?;
        }
        if steps.len() == 0 {
            return Err(FlipError::Empty);
        }
        let mut at = worse.clone();
        for (position, step) in steps.enumerate() {
            if !self.allows(&at, step.borrow()) {
                return Err(FlipError::NotImproving(position));
            }
            step.borrow().apply(&mut at);
        }
        let wrong = at.differences(better).next();
        wrong.map_or(Ok(()), |var| Err(FlipError::WrongEnd(var)))
    }
}
