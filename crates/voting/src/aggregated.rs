//! The rules that take an optimum of an aggregate (Section 4).

use std::borrow::Cow;
use std::iter::once;

use cpnet_aggregate::{LeastSquares, first_places, least_squares, proportion, tops_of_modes};
use cpnet_core::{Given, Outcome, Profile, Table, Var};
use pcpnet::{Distribution, Optimiser, PcpNet, PcpTable};

use crate::tally::best_among;
use crate::{Decision, Election, Error, Rule, Support};

impl Election<'_> {
    /// The PR aggregate of the profile.
    pub fn proportion(&self) -> Result<&PcpNet, Error> {
        Ok(self
            .proportion
            .get_or_init(|| proportion(self.profile))
            .as_ref()
            .map_err(Clone::clone)?)
    }

    /// The LS aggregate of the profile. Where rows or parents that play no part in the vote would
    /// stand in the way, it is that of the rest.
    pub fn least_squares(&self) -> Result<&LeastSquares, Error> {
        let fit = || self.aggregate(|profile| least_squares(profile, self.budget));
        Ok(self
            .least_squares
            .get_or_init(fit)
            .as_ref()
            .map_err(Clone::clone)?)
    }

    /// The LS aggregate, if this rule rests on it and the profile has one.
    pub fn fit_behind(&self, rule: Rule) -> Option<&LeastSquares> {
        matches!(rule, Rule::LsO | Rule::LsI).then(|| self.least_squares().ok())?
    }

    /// An aggregate of the nets as stated, or where that has a needless cycle or cannot be made,
    /// of the effective tables.
    fn aggregate<T>(
        &self,
        method: impl Fn(&Profile) -> Result<T, cpnet_aggregate::Error>,
    ) -> Result<T, cpnet_aggregate::Error> {
        if self.agenda.cycle.is_some() && self.effective_agenda().cycle.is_none() {
            return method(self.effective_profile());
        }
        method(self.profile).or_else(|_| method(self.effective_profile()))
    }

    pub(crate) fn pr_o(&self) -> Result<Decision, Error> {
        self.shared_order(Rule::PrO)?;
        let net = self.aggregate(first_places)?;
        let net = self.without_cycles(&net)?;
        let best = (self.optimiser(&net)?).optimum(&self.given, &Given::none(), self.budget)?;
        let winners = once(best.optimum.outcome).chain(best.optimum.rivals);
        Ok(Decision {
            proven: best.proven,
            support: Some(Support::Probability(best.probability)),
            ..Decision::new(Rule::PrO, winners)
        })
    }

    /// Only the rows that the sweep comes to are aggregated.
    pub(crate) fn pr_i(&self) -> Result<Decision, Error> {
        let (mut meter, mut proven, mut refusal) = (self.budget.start(), true, None);
        let decision = self.issue_by_issue(Rule::PrI, |var, outcome, open| {
            let (orders, size) = (self.orders(var, outcome), self.variables().size(var));
            match tops_of_modes(orders, size, open, &mut meter) {
                Ok(found) => {
                    proven &= found.proven;
                    found.tops
                }
                Err(reason) => {
                    let variable = self.variables().name(var).to_owned();
                    refusal.get_or_insert(Error::TangledRow { variable, reason });
                    open.clone()
                }
            }
        })?;
        refusal.map_or(
            Ok(Decision {
                proven: proven && decision.proven,
                ..decision
            }),
            Err,
        )
    }

    /// Fits that tie are equally entitled, so the winners of all of them tie. So do outcomes whose
    /// probabilities a fit cannot tell apart.
    pub(crate) fn fitted(&self, rule: Rule) -> Result<Decision, Error> {
        let order = self.shared_order(rule)?;
        let (fit, meter) = (self.least_squares()?, self.budget.start());
        let (mut winners, mut proven) = (Vec::new(), fit.stop.is_finished());
        for net in once(Cow::Borrowed(&fit.net)).chain(fit.rivals().map(Cow::Owned)) {
            let net = self.without_cycles(&net)?;
            if rule == Rule::LsI {
                let found = self.issue_by_issue(rule, |var, outcome, open| {
                    let row = net.table(var).at(outcome);
                    row.modes()
                        .flat_map(|mode| best_among(mode, open).first())
                        .collect()
                })?;
                proven &= found.proven;
                winners.extend(found.winners.into_iter().map(|outcome| (outcome, None)));
                continue;
            }
            let ranking = (self.optimiser(&net)?).optima(
                Decision::LISTED,
                &self.given,
                &Given::none(),
                meter.remaining(),
            )?;
            proven &= ranking.proven;
            // Either of two probabilities may be off, and equal products may round differently.
            let floor = ranking.outcomes[0].probability.ln() - 2.0 * fit.resolution() - 1e-12;
            let level = (ranking.outcomes.into_iter())
                .take_while(|ranked| ranked.probability.ln() >= floor)
                .map(|ranked| {
                    (
                        ranked.outcome,
                        Some(Support::Probability(ranked.probability)),
                    )
                });
            winners.extend(level);
        }
        let along = |outcome: &Outcome| Vec::from_iter(order.iter().map(|&var| outcome[var]));
        winners.sort_by_cached_key(|(outcome, _)| along(outcome));
        winners.dedup_by(|a, b| a.0 == b.0);
        Ok(Decision {
            proven,
            support: winners[0].1.clone(),
            ..Decision::new(rule, winners.into_iter().map(|(outcome, _)| outcome))
        })
    }

    fn optimiser<'n>(&self, net: &'n PcpNet) -> Result<Optimiser<'n>, pcpnet::Error> {
        match &self.constrained {
            Some(own) => Optimiser::new(net).with_constraints(&own.constraints),
            None => Ok(Optimiser::new(net)),
        }
    }

    /// Any cycle here runs through a settled issue, whose table plays no part and can be replaced.
    fn without_cycles<'n>(&self, net: &'n PcpNet) -> Result<Cow<'n, PcpNet>, Error> {
        if net.graph().is_acyclic() {
            return Ok(Cow::Borrowed(net));
        }
        let any = Outcome::first(self.variables().len());
        let table = |var: Var| -> PcpTable {
            let constant =
                || Table::<Distribution>::unconditional(net.table(var).at(&any).into_owned());
            if self.is_open(var) {
                net.table(var).clone()
            } else {
                constant().into()
            }
        };
        Ok(Cow::Owned(PcpNet::new(
            self.variables().clone(),
            self.variables().vars().map(table).collect(),
        )?))
    }
}
