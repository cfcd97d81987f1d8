//! The feasible combinations of one block.

use std::sync::{Mutex, PoisonError};

use cpnet_constraints::Feasible;
use cpnet_core::{Exhausted, Meter, Outcome, Value, ValueSet, Var};

/// Answers in a block's own numbering of its issues. No constraint ties a block to another, so the
/// rest of any feasible outcome serves for the other issues.
pub struct Room {
    /// The block's issues, in declared order.
    issues: Vec<Var>,
    settled: Vec<(Var, Value)>,
    witness: Outcome,
    /// For each value of each issue, roughly the share of the budgets that it takes.
    prices: Vec<Vec<f64>>,
    search: Mutex<(Feasible, Meter)>,
}

impl Room {
    pub fn new(
        feasible: Feasible,
        issues: &[Var],
        settled: Vec<(Var, Value)>,
        witness: Outcome,
        meter: &Meter,
    ) -> Self {
        let mut issues = issues.to_vec();
        issues.sort_unstable();
        let constraints = feasible.constraints();
        let size = |&var: &Var| constraints.variables().size(var);
        let mut prices = Vec::from_iter(issues.iter().map(|var| vec![0.0; size(var)]));
        for sum in constraints.sums().filter(|sum| sum.limit.is_some()) {
            let whole: f64 = sum
                .costs
                .iter()
                .map(|cost| cost.amount.to_f64().abs())
                .sum();
            for cost in sum.costs.iter().filter(|cost| !cost.amount.is_zero()) {
                let part = cost.amount.to_f64() / whole / cost.when.len() as f64;
                for test in &cost.when {
                    let own = issues.binary_search(&test.var()).map(|at| &mut prices[at]);
                    let prices = own.into_iter().flatten().enumerate();
                    (prices.filter(|(value, _)| test.holds(Value::new(*value))))
                        .for_each(|(_, price)| *price += part);
                }
            }
        }
        Self {
            issues,
            prices,
            settled,
            witness,
            search: Mutex::new((feasible, meter.remaining().start())),
        }
    }

    /// Roughly the share of the budgets that a change of one issue takes, or if negative, frees.
    pub fn price(&self, var: Var, from: Value, to: Value) -> f64 {
        let prices = &self.prices[var.index()];
        prices[to.index()] - prices[from.index()]
    }

    /// Some feasible combination.
    pub fn any(&self) -> Outcome {
        self.part(&self.witness)
    }

    /// The feasible combinations, ascending, unless there are more than `most`.
    pub fn list(&self, most: usize) -> Option<Vec<Outcome>> {
        let listed = self
            .ask(|feasible, meter| feasible.combinations(&self.settled, &self.issues, most, meter));
        Some(listed??.into_iter().map(Outcome::from_iter).collect())
    }

    pub fn allows(&self, option: &Outcome) -> bool {
        let mut whole = self.witness.clone();
        (self.issues.iter().zip(option.values())).for_each(|(&var, &value)| whole[var] = value);
        self.ask(|feasible, meter| feasible.allows(&whole, meter)) == Some(true)
    }

    /// The feasible combination with a `fixed` value, in which each issue of `order` in turn takes
    /// the value that `choose` picks among those that are still open. It sees the issues before as
    /// they were chosen, and the others as in `start`.
    pub fn first(
        &self,
        start: &Outcome,
        fixed: Option<(Var, Value)>,
        order: &[Var],
        choose: impl Fn(Var, &Outcome, &ValueSet) -> Value,
    ) -> Option<Outcome> {
        let mut given = self.settled.clone();
        given.extend(fixed.map(|(var, value)| (self.issues[var.index()], value)));
        let along: Vec<Var> = order.iter().map(|var| self.issues[var.index()]).collect();
        let choose = |issue: Var, whole: &Outcome, open: &ValueSet| {
            let (var, mut option) = (
                self.issues.partition_point(|&other| other < issue),
                start.clone(),
            );
            let before = order
                .iter()
                .zip(&along)
                .take_while(|(_, other)| **other != issue);
            before.for_each(|(&own, &other)| option[own] = whole[other]);
            choose(Var::new(var), &option, open)
        };
        let found = self.ask(|feasible, meter| feasible.first(&given, &along, choose, meter));
        Some(self.part(&found??))
    }

    /// Whether every question so far was answered within the budget.
    pub fn is_sure(&self) -> bool {
        self.ask(|_, meter| meter.spend(0).and(meter.check()))
            .is_some()
    }

    fn part(&self, whole: &Outcome) -> Outcome {
        self.issues.iter().map(|&var| whole[var]).collect()
    }

    fn ask<T>(
        &self,
        question: impl FnOnce(&mut Feasible, &mut Meter) -> Result<T, Exhausted>,
    ) -> Option<T> {
        let (feasible, meter) = &mut *self.search.lock().unwrap_or_else(PoisonError::into_inner);
        question(feasible, meter).ok()
    }
}
