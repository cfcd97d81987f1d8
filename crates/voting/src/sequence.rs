//! Rules that take the issues one by one (Lang and Xia, 2009).

use cpnet_core::{Fraction, Order, Outcome, ValueSet, Var, sweep};

use crate::{Decision, Election, Error, Rule};

impl Election<'_> {
    /// Applies a rule of your own to each issue in turn, given the issues decided before it.
    ///
    /// The rule gets the issue, the values that can still be had, and each order that agents then
    /// hold with the weight behind it. It returns the values that win: several are a tie, and none
    /// leaves the issue open to all. Like [`Rule::Sequential`], in whose name it decides, this
    /// needs an order that suits every agent.
    pub fn in_sequence(
        &self,
        mut rule: impl FnMut(Var, &ValueSet, &[(&Order, Fraction)]) -> ValueSet,
    ) -> Result<Decision, Error> {
        self.witness()?;
        self.issue_by_issue(Rule::Sequential, |var, outcome, open| {
            let mut orders = Vec::from_iter(self.orders(var, outcome));
            orders.sort_unstable();
            rule(var, open, &orders)
        })
    }

    pub(crate) fn sequential(&self) -> Result<Decision, Error> {
        self.issue_by_issue(Rule::Sequential, |var, outcome, open| {
            self.tally(var, outcome, open).leaders()
        })
    }

    /// Gives each issue one of the values that `winners` picks among those that can still be
    /// completed, or if it picks none, any of them.
    pub(crate) fn issue_by_issue(
        &self,
        rule: Rule,
        mut winners: impl FnMut(Var, &Outcome, &ValueSet) -> ValueSet,
    ) -> Result<Decision, Error> {
        let (order, positions) = (self.shared_order(rule)?, self.agenda_for(rule).positions());
        let (mut meter, mut failure) = (self.budget.start(), None);
        let choices = |var: Var, outcome: &Outcome| {
            let open = self.completable(var, &order[..positions[var.index()]], outcome, &mut meter);
            let open = open
                .inspect_err(|&cause| failure = Some(cause))
                .unwrap_or_default();
            let picked = (!open.is_empty()).then(|| winners(var, outcome, &open) & &open);
            picked.filter(|picked| !picked.is_empty()).unwrap_or(open)
        };
        let decision = Decision::new(rule, sweep(order, &self.given, choices));
        match failure {
            Some(cause) if decision.winners.is_empty() => Err(cause.into()),
            _ => Ok(Decision {
                proven: failure.is_none(),
                ..decision
            }),
        }
    }
}
