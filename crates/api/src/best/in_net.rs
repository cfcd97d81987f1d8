//! The best outcomes of a CP-net.

use cpnet_core::{Given, Optimum, Outcome};
use cpnet_dominance::{OutcomeError, Solver};

use super::{Best, Events, Search, only};
use crate::Result;
use crate::response::{Event, owning};

pub(super) const ALL_DOMINATED: &str = "each feasible one is dominated by another";

impl<'a> Search<'a> {
    pub(super) fn in_net(self, solver: Solver<'a>) -> Result<Events<'a>> {
        if self.is_constrained(&solver, !self.given.is_empty()) {
            return self.among_feasible(&solver);
        }
        let (net, model) = (solver.net(), self.model);
        let optimum = match self.first(solver.optimum(&self.given))? {
            Ok(optimum) => optimum,
            Err(best) => return Ok(best),
        };
        owning!(Listing((Solver<'a>, Given)) -> Result<Outcome, OutcomeError>);
        let count = self.top.unwrap_or(usize::MAX);
        let mut listing = Listing::new((solver, self.given), |(solver, given)| match self.all {
            true => Box::new(solver.undominated(given).take(count)),
            false => Box::new(solver.ranked(given).take(count)),
        });
        Ok(Box::new(std::iter::from_fn(move || {
            listing.with_dependent_mut(|(_, given), listed| {
                Some(event(listed.next()?.map(|outcome| {
                    let tied = optimum.is_tied() && net.is_top_choice(&outcome, given);
                    Best::listed(model, &outcome, tied)
                })))
            })
        })))
    }

    /// Given values are one more constraint. Without cycles, that is the same as to clamp them.
    pub(super) fn is_constrained(&self, solver: &Solver, has_given: bool) -> bool {
        let net = solver.net();
        let is_cyclic = || match net.has_importance() {
            true => !net.importance_graph().is_acyclic(),
            false => !net.graph().is_acyclic(),
        };
        !self.model.constraints().is_empty() || has_given && is_cyclic()
    }

    fn among_feasible(self, solver: &Solver<'a>) -> Result<Events<'a>> {
        let search = solver.among(self.model.feasible())?.given(&self.given)?;
        let found = search.clone().optimum();
        if found == Ok(None) {
            self.model.require_feasible(&self.given, self.budget)?;
            return Ok(only(Best::prevented(ALL_DOMINATED)));
        }
        let optimum = match self.first(found)? {
            Ok(optimum) => optimum,
            Err(best) => return Ok(best),
        };
        let listed: Box<dyn Iterator<Item = _>> = match self.all {
            true => Box::new(search.undominated()),
            false => Box::new(search.ranked()),
        };
        let mut listed = listed.take(self.top.unwrap_or(usize::MAX));
        Ok(Box::new(std::iter::from_fn(move || {
            Some(event(listed.next()?.map(|outcome| {
                let tied = match outcome == optimum.outcome {
                    true => optimum.is_tied(),
                    false => self.all || optimum.rivals.contains(&outcome),
                };
                Best::listed(self.model, &outcome, tied)
            })))
        })))
    }

    /// The optimum with which a list starts, or else the only result.
    fn first(
        &self,
        found: Result<Option<Optimum>, OutcomeError>,
    ) -> Result<Result<Optimum, Events<'a>>> {
        Ok(Err(only(match found {
            Ok(Some(optimum)) if self.top.is_some() || self.all => return Ok(Ok(optimum)),
            other => self.single(other)?,
        })))
    }

    pub(super) fn single(&self, found: Result<Option<Optimum>, OutcomeError>) -> Result<Best> {
        match found {
            Ok(Some(optimum)) => Ok(Best::of(self.model, &optimum)),
            Ok(None) => Ok(Best::none(None)),
            Err(OutcomeError::Exhausted(cause)) => Ok(Best::none(Some(cause))),
            Err(other) => Err(other.into()),
        }
    }
}

fn event(found: Result<Best, OutcomeError>) -> Event<Best> {
    let ends = |cause| format!("the list ends early: {cause}");
    match found {
        Ok(best) => Event::Found(Ok(best)),
        Err(cause @ OutcomeError::Exhausted(_)) => Event::CutShort(ends(cause)),
        Err(cause) => Event::Note(ends(cause)),
    }
}
