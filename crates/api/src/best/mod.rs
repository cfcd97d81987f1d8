//! `best`: the best outcomes of a CP-net or a PCP-net.

mod complete;
mod in_net;
mod in_pcp_net;
mod result;

use std::iter::once;
use std::num::NonZeroUsize;

use cpnet_core::{Budget, Given};
use serde::{Deserialize, Serialize};

use crate::response::Event;
use crate::{Error, ErrorKind, Limits, Model, Result, Stream, Values};

pub use complete::Partials;
pub use result::Best;

/// The options of [`Model::best`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BestRequest {
    /// Fix these variables and optimise the rest
    #[cfg_attr(feature = "clap", arg(long, value_name = "a=x,…"))]
    pub given: Option<Values>,
    /// In a PCP-net, keep to outcomes with these values, which also tell about their parents
    #[cfg_attr(feature = "clap", arg(long, value_name = "a=x,…"))]
    pub observed: Option<Values>,
    /// List this many outcomes, best first; with --all, the first so many of those
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub top: Option<NonZeroUsize>,
    /// List every undominated outcome, or for a PCP-net every outcome that ties for best
    #[cfg_attr(feature = "clap", arg(long))]
    pub all: bool,
    /// What is best in a PCP-net
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub notion: Notion,
    /// What each search may use
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

/// What is best in a PCP-net.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Notion {
    /// The outcome that is most likely to be optimal
    #[default]
    MostProbable,
    /// The optimal outcome of the most probable induced net
    Induced,
}

type Events<'a> = Box<dyn Iterator<Item = Event<Best>> + 'a>;

/// A request, with its values looked up.
struct Search<'a> {
    model: &'a Model,
    given: Given,
    observed: Given,
    top: Option<usize>,
    all: bool,
    budget: Budget,
}

impl Model {
    /// The best feasible outcome, or with `top` or `all` several, best first. There is always one
    /// result, unless nothing is feasible, which is an error.
    pub fn best(&self, request: &BestRequest) -> Result<Stream<'_, Best>> {
        let search = self.search(request)?;
        let events = match (self.solver(search.budget), self.preferences().as_pcp_net()) {
            (Some(solver), _) => search.in_net(solver),
            (_, Some(net)) if request.notion == Notion::Induced => search.induced(net),
            (_, Some(net)) => search.most_probable(net),
            _ => unreachable!("a profile has no search"),
        };
        let events = events.map_err(|error| self.blame(error))?;
        Ok(Stream::new(events, None, request.limits))
    }

    fn search(&self, request: &BestRequest) -> Result<Search<'_>> {
        let usage = |message| Err(Error::new(ErrorKind::Usage, message));
        let is_probable = self.preferences().as_pcp_net().is_some();
        let is_induced = is_probable && request.notion == Notion::Induced;
        if self.preferences().as_profile().is_some() {
            return Err(self.is_not("and `cpnet vote` finds a group's best outcome"));
        } else if request.observed.is_some() && !is_probable {
            return Err(self.is_not("and --observed needs a PCP-net; use --given"));
        } else if is_induced && request.top.is_some() && !request.all {
            return usage("--top ranks by probability, so it does not go with --notion induced");
        } else if is_induced && request.observed.is_some() {
            return usage(
                "--observed weighs probabilities, so it does not go with --notion induced",
            );
        }
        Ok(Search {
            model: self,
            given: self.given(request.given.as_ref())?,
            observed: self.partial(request.observed.as_ref(), "--observed")?,
            top: request.top.map(NonZeroUsize::get),
            all: request.all,
            budget: request.limits.budget()?,
        })
    }
}

fn only<'a>(best: Best) -> Events<'a> {
    Box::new(once(Event::Found(Ok(best))))
}
