//! MP-dominance (Cornelio et al., 2015, Definition 11).

use cpnet_core::{Budget, CpNet, Cpt, DEFAULT_SEED, Exhausted, Order, Step, ValueSet, Var, rng};

use super::lazy::Split;
use super::{Error, Query};
use crate::{Answer, Obstacle, Reason, Solver};

/// Finding the mode of a summed row takes exact arithmetic on every term.
const MAX_TERM_ROWS: usize = 1 << 18;

impl Query<'_> {
    /// Whether the most probable induced net has the dominance (Definition 11).
    ///
    /// It reads only the rows that the query needs. For many queries on a net that can be listed,
    /// one [`Solver`] on [`most_probable_net`](pcpnet::PcpNet::most_probable_net) is faster. Where
    /// a sum is too long to list, a no may stay unknown.
    pub fn most_probable(&self, budget: Budget) -> Result<Answer, Error> {
        let mut meter = budget.start();
        let is_listed = |var| match self.net.table(var).terms().len() {
            1 => true,
            terms => self.row_count(var) <= MAX_TERM_ROWS / terms,
        };
        let split = Split::new(self, &self.parts.concat(), is_listed)?;
        let mut tables = vec![Cpt::unconditional(Order::EMPTY); self.net.variables().len()];
        for &var in &split.head {
            tables[var.index()] = self.tabulate(var, |context| {
                self.net.table(var).row_with(context).mode().clone()
            })?;
        }
        let net = CpNet::new(self.net.variables().clone(), tables)?;
        let head = match Solver::new(&net)
            .with_budget(meter.remaining())
            .answer(&split.goal, self.worse)?
        {
            Answer::Yes(steps) => steps.iter().map(|step| step.flip).collect(),
            Answer::No(Reason::Equal) if !split.tail.is_empty() => Vec::new(),
            Answer::No(reason) => return Ok(Answer::No(self.with_fixed_parents(reason))),
            unknown => return Ok(unknown),
        };
        let mut spent = None;
        let flips = split.complete(self, &head, &mut rng(DEFAULT_SEED, 0), |var, outcome, _| {
            spent = spent.or(meter
                .spend(32 * self.net.table(var).terms().len() as u64)
                .err());
            spent.map_or_else(
                || self.net.most_probable_order(var, outcome),
                |_| Order::EMPTY,
            )
        });
        Ok(flips.map_or(
            Answer::Unknown(spent.unwrap_or(Exhausted::Steps)),
            |flips| Answer::Yes(flips.into_iter().map(Step::from).collect()),
        ))
    }

    /// The solver never saw the parents that stay, so it cannot name them as obstacles.
    fn with_fixed_parents(&self, mut reason: Reason) -> Reason {
        if let Reason::Stuck { var, obstacle, .. } = &mut reason {
            let stays = |parent: &&Var| !self.parents(*var).any(|moving| moving == **parent);
            let fixed = self.net.table(*var).parents().iter().filter(stays);
            let fixed: Vec<_> = fixed
                .map(|&parent| (parent, ValueSet::single(self.worse[parent])))
                .collect();
            match obstacle {
                Obstacle::Table if !fixed.is_empty() => *obstacle = Obstacle::Parents(fixed),
                Obstacle::Parents(confined) => confined.extend(fixed),
                _ => {}
            }
        }
        reason
    }
}
