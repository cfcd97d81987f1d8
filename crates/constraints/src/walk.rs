//! Feasible outcomes in lexicographic order.

use std::borrow::Cow;

use cpnet_core::{Exhausted, Meter, Outcome, Value, ValueSet, Var};

use crate::Feasible;
use crate::sat::{Lit, Refuted};

/// After so many conflicts on the way to one outcome, each choice is confirmed by a free search,
/// which copes with hard constraints far better than one in a fixed order.
const PATIENCE: u64 = 100;

/// A place in the list of the combinations that some variables have in feasible outcomes.
///
/// The list is lexicographic along an order of those variables. Each variable's values come in the
/// order in which a function `choose` picks them. It is given the variable, an outcome in which the
/// given and earlier variables have their values, and the values that are still open, of which it
/// returns the best.
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    order: Cow<'a, [Var]>,
    /// The variables before this place in the order have their values in `outcome`.
    place: usize,
    outcome: Outcome,
    path: Vec<Step>,
    /// The steps under which nothing is left, if that is known.
    dead_end: Option<Refuted>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    lit: Lit,
    /// The place of its variable, while its opposite is yet to be tried.
    branch: Option<usize>,
}

impl<'a> Walk<'a> {
    /// The start of the list, for the outcomes with the given values.
    pub fn new(
        feasible: &Feasible,
        given: &[(Var, Value)],
        order: impl Into<Cow<'a, [Var]>>,
    ) -> Self {
        let mut outcome = Outcome::first(feasible.constraints().variables().len());
        let step = |&(var, value): &(Var, Value)| {
            outcome[var] = value;
            let lit = feasible.facts.lit((var, value));
            Step { lit, branch: None }
        };
        let path = given.iter().map(step).collect();
        Self {
            order: order.into(),
            place: 0,
            outcome,
            path,
            dead_end: None,
        }
    }

    /// A feasible outcome with the next combination. Between calls the set may be asked other
    /// things, and outcomes may be excluded from it.
    pub fn next(
        &mut self,
        feasible: &mut Feasible,
        mut choose: impl FnMut(Var, &Outcome, &ValueSet) -> Value,
        meter: &mut Meter,
    ) -> Result<Option<Outcome>, Exhausted> {
        feasible.sat.assume(self.path.iter().map(|step| step.lit));
        let patience = feasible.sat.conflicts() + PATIENCE;
        loop {
            if let Some(Refuted(steps)) = self.dead_end {
                let branch = |at: usize| Some((at, self.path[at].branch?));
                let Some((at, place)) = (0..steps).rev().find_map(branch) else {
                    return Ok(None);
                };
                let lit = !self.path[at].lit;
                self.path.truncate(at);
                self.push(feasible, lit, None);
                (self.place, self.dead_end) = (place, None);
            }
            let is_whole = self.place == self.order.len();
            let search = is_whole || feasible.sat.conflicts() > patience;
            self.dead_end = feasible.sat.run(search, meter)?;
            if self.dead_end.is_some() {
                continue;
            } else if is_whole {
                let outcome = feasible.checked(meter)?;
                self.dead_end = Some(Refuted(self.path.len()));
                return Ok(Some(outcome));
            }
            while let Some(&var) = self.order.get(self.place) {
                let open = feasible.open_values(var);
                if let (1, Some(value)) = (open.len(), open.first()) {
                    self.outcome[var] = value;
                    self.place += 1;
                } else {
                    let value = choose(var, &self.outcome, &open);
                    assert!(open.contains(value), "a value that is not open was chosen");
                    let lit = feasible.facts.lit((var, value));
                    self.push(feasible, lit, Some(self.place));
                    break;
                }
            }
        }
    }

    fn push(&mut self, feasible: &mut Feasible, lit: Lit, branch: Option<usize>) {
        feasible.sat.replace_from(self.path.len(), lit);
        self.path.push(Step { lit, branch });
    }
}
