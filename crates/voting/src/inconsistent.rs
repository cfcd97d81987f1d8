//! Agents whose own statements run in a circle.

use cpnet_core::{Agent, Assignment, Budget, Outcome, Var};
use cpnet_dominance::{Consistency, Solver};
use rayon::prelude::*;

use crate::Election;
use crate::majority::Electorate;

/// The steps for all agents together, and the fewest and the most for one. A vote does not hang on
/// the answer, so it does not wait long.
const STEPS: u64 = 30_000_000;
const STEPS_EACH: [u64; 2] = [200_000, 3_000_000];

impl Election<'_> {
    /// The agents with weight whose nets are inconsistent once the settled issues are fixed. Each
    /// has values for the issues that go round, every one an improvement on the one before, or
    /// `None` where a short search could not tell.
    pub fn inconsistent_agents(&self) -> Vec<(Agent, Option<Vec<Assignment>>)> {
        if self.block_agenda().cycle.is_none() {
            return Vec::new();
        }
        let open = Vec::from_iter(self.variables().vars().filter(|&var| self.is_open(var)));
        let settled = self
            .variables()
            .vars()
            .map(|var| self.given.get(var).unwrap_or_default());
        let (electorate, meter) = (
            Electorate::new(self, &open, &settled.collect()),
            self.budget.start(),
        );
        let steps = (STEPS / electorate.weights.len() as u64).clamp(STEPS_EACH[0], STEPS_EACH[1]);
        let doubt = |member: usize| {
            let budget = Budget {
                steps: Some(self.budget.steps.unwrap_or(steps).min(steps)),
                ..meter.remaining()
            };
            match Solver::new(&electorate.stated(member))
                .with_budget(budget)
                .consistency()
            {
                Consistency::Consistent => None,
                Consistency::Unknown(_) => Some(None),
                Consistency::Inconsistent(cycle) => {
                    Some(Some(self.circle(&open, cycle.outcomes().collect())))
                }
            }
        };
        let doubts: Vec<_> = (0..electorate.weights.len())
            .into_par_iter()
            .map(doubt)
            .collect();
        let agents = self.voters().zip(&electorate.member_of);
        (agents.filter_map(|(agent, &member)| Some((agent, doubts[member].clone()?)))).collect()
    }

    /// The issues that change among some outcomes over the `open` issues, with their values.
    fn circle(&self, open: &[Var], outcomes: Vec<Outcome>) -> Vec<Assignment> {
        let moves = |(own, _): &(Var, Var)| outcomes.iter().any(|at| at[*own] != outcomes[0][*own]);
        let moving: Vec<(Var, Var)> = Var::range(open.len())
            .zip(open.iter().copied())
            .filter(moves)
            .collect();
        let named = |at: &Outcome| {
            self.variables()
                .named(moving.iter().map(|&(own, var)| (var, at[own])))
        };
        outcomes.iter().map(named).collect()
    }
}
