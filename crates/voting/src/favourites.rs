//! PLUR under constraints, where an agent backs its best feasible outcomes.
//!
//! Along the agent's own order, each issue takes the best value that can still be completed, which
//! gives an outcome that no feasible one dominates (Boutilier et al., 2004, on constrained
//! optimisation). Where several values are best, the weight is split evenly among them.

use std::collections::BTreeMap;

use cpnet_core::{Agent, Exhausted, Fraction, Meter, Outcome, TableId, ValueSet, Var, sweep};
use indexmap::IndexMap;

use crate::tally::best_among;
use crate::{Decision, Election, Error, Rule, Support};

/// The most outcomes that are listed for an agent.
const LISTED: usize = 1024;

impl Election<'_> {
    pub(crate) fn plurality_among_feasible(&self) -> Result<Decision, Error> {
        let mut alike = IndexMap::<Vec<TableId>, (Agent, Fraction)>::new();
        for agent in self.voters() {
            let tables = self
                .variables()
                .vars()
                .map(|var| self.profile.table_id(agent, var));
            alike
                .entry(tables.collect())
                .or_insert((agent, Fraction::ZERO))
                .1 += self.profile.weight(agent);
        }
        let meter = &mut self.budget.start();
        let (mut scores, mut vague) = (BTreeMap::<Outcome, Fraction>::new(), Vec::new());
        for (agent, weight) in alike.into_values() {
            let order = self.own_order(agent)?;
            let mut failure = None;
            let best = |var: Var, outcome: &Outcome| {
                let place = order.iter().position(|&other| other == var).unwrap_or(0);
                let best = self.best_completable(agent, &order[..=place], outcome, meter);
                best.inspect_err(|&cause| failure = Some(cause))
                    .unwrap_or_default()
            };
            let mut backed: Vec<Outcome> =
                sweep(&order, &self.given, best).take(LISTED + 1).collect();
            failure.map_or(Ok(()), Err)?;
            if backed.len() > LISTED {
                // Its part is added below, to the outcomes that others back and its own first few.
                backed.truncate(Decision::LISTED);
                backed
                    .into_iter()
                    .for_each(|outcome| _ = scores.entry(outcome).or_default());
                vague.push((agent, order.into_owned(), weight));
                continue;
            }
            for outcome in backed {
                let part = self.part(agent, &order, &outcome, meter)?;
                *scores.entry(outcome).or_default() += part * &weight;
            }
        }
        for (outcome, score) in &mut scores {
            for (agent, order, weight) in &vague {
                *score += self.part(*agent, order, outcome, meter)? * weight;
            }
        }
        let best = scores.values().max().cloned().unwrap_or_default();
        let mut winners = Vec::from_iter(
            scores
                .into_iter()
                .filter(|(_, score)| *score == best)
                .map(|pair| pair.0),
        );
        winners.sort_by_cached_key(|outcome| {
            Vec::from_iter(self.order().iter().map(|&var| outcome[var]))
        });
        // An agent with several outcomes gives none of them more than half.
        let unlisted =
            vague.iter().map(|(_, _, weight)| weight).sum::<Fraction>() / Fraction::from(2);
        Ok(Decision {
            proven: best > unlisted,
            support: Some(Support::Weight(best)),
            ..Decision::new(Rule::Plurality, winners)
        })
    }

    /// The share of an agent's weight that goes to a feasible outcome.
    fn part(
        &self,
        agent: Agent,
        order: &[Var],
        outcome: &Outcome,
        meter: &mut Meter,
    ) -> Result<Fraction, Exhausted> {
        let mut part = Fraction::ONE;
        for (place, &var) in order
            .iter()
            .enumerate()
            .filter(|(_, var)| self.is_open(**var))
        {
            match self.best_completable(agent, &order[..=place], outcome, meter)? {
                best if best.contains(outcome[var]) => part *= Fraction::new(1, best.len() as u64),
                _ => return Ok(Fraction::ZERO),
            }
        }
        Ok(part)
    }

    /// The agent's best values for the last of these issues, with the others as in `outcome`.
    fn best_completable(
        &self,
        agent: Agent,
        issues: &[Var],
        outcome: &Outcome,
        meter: &mut Meter,
    ) -> Result<ValueSet, Exhausted> {
        let (&var, earlier) = issues.split_last().expect("there is an issue");
        meter.spend(16)?;
        let open = self.completable(var, earlier, outcome, meter)?;
        Ok(best_among(self.row(agent, var, outcome), &open))
    }
}
