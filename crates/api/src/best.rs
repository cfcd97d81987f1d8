//! `best`: the best outcomes of a CP-net or a PCP-net.

use std::fmt;
use std::iter::once;
use std::num::NonZeroUsize;

use cpnet_core::{Assignment, Exhausted, Given, Optimum, Outcome, Variables};
use cpnet_dominance::{OutcomeError, Solver};
use pcpnet::{MAX_RANKED, PcpNet, Probability};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::response::{Event, owning};
use crate::{Error, ErrorKind, Limits, Model, Response, Result, Stream, Values};

/// The options of [`Model::best`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BestRequest {
    /// Fix these variables and optimise the rest
    #[cfg_attr(feature = "clap", arg(long, value_name = "a=x,…"))]
    pub given: Option<Values>,
    /// List this many outcomes, best first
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

/// One of the best outcomes, or the finding that there is none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Best {
    /// The outcome. A cyclic net may have none.
    pub outcome: Option<Assignment>,
    /// Whether another is as good.
    pub tied: bool,
    /// In a PCP-net, the probability that it is optimal.
    pub probability: Option<Probability>,
    /// False when the search was cut short.
    pub proven: bool,
    /// The first few outcomes that are as good, where only one was asked for.
    pub rivals: Vec<Assignment>,
    /// What cut the search short before it found any.
    pub reason: Option<Exhausted>,
}

type Events<'a> = Box<dyn Iterator<Item = Event<Best>> + 'a>;

impl Model {
    /// The best outcome, or with `top` or `all` several, best first. There is always one result.
    pub fn best(&self, request: &BestRequest) -> Result<Stream<'_, Best>> {
        let usage = |message| Err(Error::new(ErrorKind::Usage, message));
        if request.top.is_some() && request.all {
            return usage("--top and --all do not go together");
        }
        let (given, budget) = (
            self.given(request.given.as_ref())?,
            request.limits.budget()?,
        );
        let events = match (
            self.solver(budget),
            self.preferences().as_pcp_net(),
            request.notion,
        ) {
            (Some(solver), ..) => of_cp_net(solver, given, request),
            (_, Some(net), Notion::MostProbable) => most_probable(net, &given, request),
            (_, Some(_), Notion::Induced) if request.top.is_some() => {
                return usage(
                    "--top ranks by probability, so it does not go with --notion induced",
                );
            }
            (_, Some(net), Notion::Induced) => induced(net, given, request),
            _ => return Err(self.is_not("and `cpnet vote` finds a group's best outcome")),
        };
        let events = events.map_err(|error| self.blame(error))?;
        Ok(Stream::new(events, None, request.limits))
    }
}

fn of_cp_net<'a>(solver: Solver<'a>, given: Given, request: &BestRequest) -> Result<Events<'a>> {
    let (net, variables) = (solver.net(), solver.net().variables());
    let optimum = match solver.optimum(&given) {
        Ok(Some(optimum)) => optimum,
        Ok(None) => return Ok(only(Best::none(None))),
        Err(OutcomeError::Exhausted(cause)) => return Ok(only(Best::none(Some(cause)))),
        Err(other) => return Err(other.into()),
    };
    if request.top.is_none() && !request.all {
        return Ok(only(Best::of(variables, &optimum)));
    }
    owning!(Listing((Solver<'a>, Given)) -> Result<Outcome, OutcomeError>);
    let mut listing = Listing::new((solver, given), |(solver, given)| match request.top {
        Some(count) => Box::new(solver.ranked(given).take(count.get())),
        None => Box::new(solver.undominated(given)),
    });
    Ok(Box::new(std::iter::from_fn(move || {
        listing.with_dependent_mut(|(_, given), listed| {
            let ends = |cause| format!("the list ends early: {cause}");
            Some(match listed.next()? {
                Ok(outcome) => {
                    let tied = optimum.is_tied() && net.is_top_choice(&outcome, given);
                    Event::Found(Ok(Best::listed(variables, &outcome, tied)))
                }
                Err(cause @ OutcomeError::Exhausted(_)) => Event::CutShort(ends(cause)),
                Err(cause) => Event::Note(ends(cause)),
            })
        })
    })))
}

fn most_probable<'a>(net: &'a PcpNet, given: &Given, request: &BestRequest) -> Result<Events<'a>> {
    let (variables, budget) = (net.variables(), request.limits.budget()?);
    let ranking = match request.top {
        Some(count) => net.most_probable_optima(count.get(), given, budget)?,
        None if request.all => net.most_probable_ties(MAX_RANKED, given, budget)?,
        None => {
            let best = net.most_probable_optimum(given, budget)?;
            return Ok(only(
                Best::of(variables, &best.optimum).with(best.probability, best.proven),
            ));
        }
    };
    let is_full = request.all && ranking.outcomes.len() == MAX_RANKED;
    let note = is_full.then(|| {
        Event::Note(format!(
            "the list stops at its limit of {MAX_RANKED} outcomes"
        ))
    });
    let listed = ranking.outcomes.into_iter().map(move |ranked| {
        let best = Best::listed(variables, &ranked.outcome, ranked.tied);
        Event::Found(Ok(best.with(ranked.probability, ranking.proven)))
    });
    Ok(Box::new(listed.chain(note)))
}

fn induced<'a>(net: &'a PcpNet, given: Given, request: &BestRequest) -> Result<Events<'a>> {
    let (variables, optimum) = (net.variables(), net.induced_optimum(&given)?);
    if !request.all {
        let chance = net.optimality(&optimum.outcome, &given)?;
        return Ok(only(Best::of(variables, &optimum).with(chance, true)));
    }
    owning!(Listing((&'a PcpNet, Given)) -> Outcome);
    let mut listing = Listing::try_new((net, given), |(net, given)| {
        Ok::<Dependent, Error>(Box::new(net.induced_optima(given)?))
    })?;
    Ok(Box::new(std::iter::from_fn(move || {
        listing.with_dependent_mut(|(_, given), listed| {
            let outcome = listed.next()?;
            let best =
                |chance| Best::listed(variables, &outcome, optimum.is_tied()).with(chance, true);
            Some(Event::Found(
                net.optimality(&outcome, given)
                    .map(best)
                    .map_err(Into::into),
            ))
        })
    })))
}

fn only<'a>(best: Best) -> Events<'a> {
    Box::new(once(Event::Found(Ok(best))))
}

impl Best {
    fn none(reason: Option<Exhausted>) -> Self {
        Self {
            outcome: None,
            tied: false,
            probability: None,
            proven: reason.is_none(),
            rivals: Vec::new(),
            reason,
        }
    }

    fn listed(variables: &Variables, outcome: &Outcome, tied: bool) -> Self {
        Self {
            outcome: Some(variables.named(outcome)),
            tied,
            ..Self::none(None)
        }
    }

    fn of(variables: &Variables, optimum: &Optimum) -> Self {
        Self {
            rivals: optimum
                .rivals
                .iter()
                .map(|rival| variables.named(rival))
                .collect(),
            ..Self::listed(variables, &optimum.outcome, optimum.is_tied())
        }
    }

    fn with(self, probability: Probability, proven: bool) -> Self {
        Self {
            probability: Some(probability),
            proven,
            ..self
        }
    }
}

impl Response for Best {
    fn is_proven(&self) -> bool {
        self.proven
    }
}

impl Serialize for Best {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("outcome", &self.outcome)?;
        map.serialize_entry("tied", &self.tied)?;
        if let Some(chance) = self.probability {
            map.serialize_entry("probability", &chance.value())?;
            map.serialize_entry("log_probability", &chance.ln())?;
        }
        map.serialize_entry("proven", &self.proven)?;
        if !self.rivals.is_empty() {
            map.serialize_entry("rivals", &self.rivals)?;
        }
        if let Some(cause) = self.reason {
            map.serialize_entry("reason", &cause.to_string())?;
        }
        map.end()
    }
}

impl fmt::Display for Best {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.outcome, self.reason) {
            (Some(outcome), _) => write!(f, "{outcome}")?,
            (None, Some(cause)) => return write!(f, "Unknown: {cause}."),
            (None, None) => {
                return f.write_str("There is no best outcome: a flip improves every one.");
            }
        }
        let remarks = [
            (self.probability).map(|chance| format!("optimal with probability {chance}")),
            (!self.proven).then(|| "best found, not proven".to_owned()),
            (self.tied && self.rivals.is_empty()).then(|| "tied".to_owned()),
        ];
        let remarks = Vec::from_iter(remarks.into_iter().flatten());
        if !remarks.is_empty() {
            write!(f, "  ({})", remarks.join("; "))?;
        }
        (self.rivals.iter()).try_for_each(|rival| write!(f, "\n  tied with {rival}"))?;
        if self.rivals.len() == Optimum::RIVALS {
            f.write_str("\n  and perhaps more, which --all lists")?;
        }
        Ok(())
    }
}
