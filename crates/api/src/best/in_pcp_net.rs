//! The best outcomes of a PCP-net.

use cpnet_core::{Given, Outcome};
use cpnet_dominance::Solver;
use pcpnet::{MAX_RANKED, Optimiser, PcpNet, ProbableOptimum};

use super::{Best, Events, Search, only};
use crate::response::{Event, owning};
use crate::{Error, Result};

impl<'a> Search<'a> {
    pub(super) fn most_probable(self, net: &'a PcpNet) -> Result<Events<'a>> {
        let Self {
            model,
            given,
            observed,
            budget,
            ..
        } = &self;
        let optimiser = Optimiser::new(net).with_constraints(model.constraints())?;
        let ranking = match self.top {
            _ if self.all => {
                optimiser.ties(self.top.unwrap_or(MAX_RANKED), given, observed, *budget)
            }
            Some(count) => optimiser.optima(count, given, observed, *budget),
            None => match optimiser.optimum(given, observed, *budget) {
                Ok(best) => return Ok(only(self.probable(&best))),
                Err(error) => Err(error),
            },
        };
        let ranking = match ranking {
            Ok(ranking) => ranking,
            Err(pcpnet::Error::Exhausted(cause)) => return Ok(only(Best::none(Some(cause)))),
            Err(error @ (pcpnet::Error::Infeasible | pcpnet::Error::Improbable)) => {
                let fixed = [(given, "--given"), (observed, "--observed")];
                return Err(model
                    .conflict(&fixed, *budget)
                    .unwrap_or_else(|| error.into()));
            }
            Err(other) => return Err(other.into()),
        };
        let is_full = self.top.is_none() && ranking.outcomes.len() == MAX_RANKED;
        let listed = ranking.outcomes.into_iter().map(move |ranked| {
            let best = Best::listed(self.model, &ranked.outcome, ranked.tied);
            Event::Found(Ok(best.with(ranked.probability, ranking.proven)))
        });
        Ok(Box::new(listed.chain(is_full.then(stops))))
    }

    pub(super) fn probable(&self, best: &ProbableOptimum) -> Best {
        Best::of(self.model, &best.optimum).with(best.probability, best.proven)
    }

    pub(super) fn induced(self, net: &'a PcpNet) -> Result<Events<'a>> {
        if !self.model.constraints().is_empty() {
            return self.induced_among_feasible(net);
        }
        let (model, optimum) = (self.model, net.induced_optimum(&self.given)?);
        if !self.all {
            let chance = net.optimality(&optimum.outcome, &self.given)?;
            return Ok(only(Best::of(model, &optimum).with(chance, true)));
        }
        owning!(Listing((&'a PcpNet, Given)) -> Outcome);
        let count = self.top.unwrap_or(usize::MAX);
        let mut listing = Listing::try_new((net, self.given), |(net, given)| {
            Ok::<Dependent, Error>(Box::new(net.induced_optima(given)?.take(count)))
        })?;
        Ok(Box::new(std::iter::from_fn(move || {
            listing.with_dependent_mut(|(_, given), listed| {
                let outcome = listed.next()?;
                let best =
                    |chance| Best::listed(model, &outcome, optimum.is_tied()).with(chance, true);
                Some(Event::Found(
                    net.optimality(&outcome, given)
                        .map(best)
                        .map_err(Into::into),
                ))
            })
        })))
    }

    /// The best feasible outcomes of the most probable induced net.
    fn induced_among_feasible(self, net: &PcpNet) -> Result<Events<'a>> {
        net.graph().order().map_err(pcpnet::Error::from)?;
        let (given, likeliest) = (self.given.clone(), net.most_probable_net()?);
        let solver = Solver::new(&likeliest).with_budget(self.budget);
        let mut events = Vec::from_iter(self.in_net(solver)?.take(MAX_RANKED));
        for event in &mut events {
            if let Event::Found(Ok(best)) = event
                && let Some(outcome) = best.outcome.as_ref().and_then(|named| named.outcome())
            {
                best.probability = Some(net.optimality(&outcome, &given)?);
            }
        }
        let is_full = events.len() == MAX_RANKED;
        Ok(Box::new(events.into_iter().chain(is_full.then(stops))))
    }
}

fn stops() -> Event<Best> {
    Event::Note(format!(
        "the list stops at its limit of {MAX_RANKED} outcomes"
    ))
}
