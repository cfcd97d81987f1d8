//! Agents whose own statements run in a circle.

use cpnet_core::{Agent, Budget, TableId};
use cpnet_dominance::{Consistency, Solver};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::Election;

/// The most steps for one agent. A vote does not hang on the answer, so it does not wait long.
const STEPS: u64 = 2_000_000;

impl Election<'_> {
    /// The agents with weight whose nets are inconsistent once the settled issues are fixed, and
    /// those for whom a short search could not tell.
    pub fn inconsistent_agents(&self) -> Vec<(Agent, Consistency)> {
        if self.effective_agenda().cycle.is_none() {
            return Vec::new();
        }
        let (profile, meter) = (self.effective_profile(), self.budget.start());
        let mut alike = IndexMap::<Vec<TableId>, Vec<Agent>, FxBuildHasher>::default();
        for agent in self.voters() {
            let tables = self
                .variables()
                .vars()
                .map(|var| profile.table_id(agent, var));
            alike.entry(tables.collect()).or_default().push(agent);
        }
        let alike: Vec<Vec<Agent>> = alike.into_values().collect();
        let doubts = alike.into_par_iter().flat_map_iter(|agents| {
            let budget = Budget {
                steps: Some(self.budget.steps.unwrap_or(STEPS).min(STEPS)),
                ..meter.remaining()
            };
            let found = Solver::new(&profile.net(agents[0]))
                .with_budget(budget)
                .consistency();
            let doubtful = agents.into_iter().map(move |agent| (agent, found.clone()));
            doubtful.filter(|(_, found)| *found != Consistency::Consistent)
        });
        let mut doubts: Vec<_> = doubts.collect();
        doubts.sort_by_key(|(agent, _)| *agent);
        doubts
    }
}
