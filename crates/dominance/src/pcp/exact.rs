//! The exact probability, part by part, each by the method that suits it.

use cpnet_core::{Budget, Exhausted, Meter, Var};

use super::branching::MAX_OUTCOMES;
use super::{Bounds, Estimate, Query, behaviours, branching, polytree};
use crate::budget::{scaled, within};

/// Why [`Query::exact`] gave only bounds. It is about the largest group of variables that flip
/// together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Inexact {
    /// A method applies to every group, but needs more than the budget.
    #[error("an exact method applies, but it needs more time or memory than it had")]
    Budget,
    /// So many variables are too many to list, and the net has a cycle.
    #[error(
        "the net has a cycle, and the {0} linked variables that may flip have more than {MAX_OUTCOMES} outcomes"
    )]
    Cyclic(usize),
    /// So many variables are too many to list, and are not all binary.
    #[error(
        "the {0} linked variables that may flip are not all two-valued, and have more than {MAX_OUTCOMES} outcomes"
    )]
    Wide(usize),
    /// So many binary variables are too many to list, and too closely linked.
    #[error(
        "the {0} linked variables that may flip form neither a polytree nor a narrow graph, and have more than {MAX_OUTCOMES} outcomes"
    )]
    Tangled(usize),
    /// So many variables form a polytree, in which some table has too many rows to list.
    #[error("one of the {0} linked variables that may flip has too many rows to list")]
    Rows(usize),
}

impl Query<'_> {
    /// What stands in the way, when [`exact`](Self::exact) gives only bounds.
    pub fn why_inexact(&self) -> Inexact {
        let obstacle = |part: &[Var]| {
            let outcomes = part
                .iter()
                .map(|&var| self.size(var))
                .fold(1, usize::saturating_mul);
            let edges: usize = part.iter().map(|&var| self.parents(var).count()).sum();
            let is_listable = |&var: &Var| self.affordable(var, self.row_count(var));
            let obstacle = match () {
                _ if outcomes <= MAX_OUTCOMES => return None,
                _ if !self.is_acyclic() => Inexact::Cyclic,
                _ if part.iter().any(|&var| self.size(var) != 2) => Inexact::Wide,
                _ if edges >= part.len() && !behaviours::applies(self, part) => Inexact::Tangled,
                _ if !part.iter().all(is_listable) => Inexact::Rows,
                _ => return None,
            };
            Some((part.len(), obstacle(part.len())))
        };
        let parts = self.parts.iter().zip(self.bounds_of_parts());
        let open = parts.filter(|(_, bounds)| !bounds.is_tight());
        let largest = open
            .filter_map(|(part, _)| obstacle(part))
            .max_by_key(|found| found.0);
        largest.map_or(Inexact::Budget, |found| found.1)
    }

    /// The exact probability, or else the best proven bounds.
    ///
    /// It is exact in linear time where the binary variables that the query touches form a
    /// polytree with up to four parents each. Other parts must be narrow or small. One that is
    /// neither keeps its [`bounds`](Self::bounds), and does not use up the budget.
    pub fn exact(&self, budget: Budget) -> Estimate {
        self.conclude(&self.refined(&mut budget.start()))
    }

    pub(super) fn conclude(&self, parts: &[Bounds]) -> Estimate {
        let total = self.total(parts);
        match total.upper.is_zero() || parts.iter().all(|part| part.is_tight()) {
            true => Estimate::Exact(total.upper),
            false => Estimate::Bounded(total),
        }
    }

    /// The best bounds for each part that the meter allows.
    pub(super) fn refined(&self, meter: &mut Meter) -> Vec<Bounds> {
        let mut bounds = self.bounds_of_parts();
        let mut open: Vec<usize> = (0..bounds.len())
            .filter(|&part| !bounds[part].is_tight())
            .collect();
        // Small parts first, so that a hard one does not starve them.
        open.sort_by_key(|&part| self.parts[part].len());
        for effort in 0.. {
            if open.is_empty() || self.total(&bounds).upper.is_zero() {
                break;
            }
            open.retain(
                |&part| match self.refine(&self.parts[part], effort, meter) {
                    Ok(Some(found)) => {
                        bounds[part] = bounds[part].narrowed(found);
                        !bounds[part].is_tight()
                    }
                    Ok(None) | Err(_) => false,
                },
            );
        }
        bounds
    }

    /// Bounds that meet as the effort grows, unless no method applies.
    fn refine(
        &self,
        part: &[Var],
        effort: u32,
        meter: &mut Meter,
    ) -> Result<Option<Bounds>, Exhausted> {
        meter.spend(part.len() as u64)?;
        if self.is_acyclic() && part.iter().all(|&var| self.size(var) == 2) {
            let edges: usize = part.iter().map(|&var| self.parents(var).count()).sum();
            if edges < part.len() {
                return polytree::bounds(self, part, effort, meter);
            }
            // This method gives all or nothing, so some of the budget is kept for the next.
            if effort == 0 {
                let share = scaled(meter.remaining(), 0.8);
                let exact = |meter: &mut Meter| behaviours::probability(self, part, meter);
                if let (Ok(Some(exact)), _) = within(share, meter, exact) {
                    return Ok(Some(Bounds::at(exact)));
                }
            }
        }
        branching::bounds(self, part, effort, meter)
    }
}
