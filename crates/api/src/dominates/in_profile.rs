//! The share of a profile's weight that agrees.

use std::cmp::Reverse;
use std::fmt;

use cpnet_core::prose::{amount, counted, percent};
use cpnet_core::{Agent, Budget, Fraction, Pair, Profile, name_key};
use cpnet_dominance::{Solver, share, shares};
use serde::Serialize;

use super::{Answers, Dominance, DominatesRequest, Entailment, in_net};
use crate::Result;

/// The most agents whose answers are explained.
const EXPLAINED: usize = 40;

/// How much of a profile's weight prefers one outcome to another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// The share of the total weight whose nets entail it.
    pub share: Fraction,
    /// The share for whose nets the budget ran out.
    pub unknown_share: Fraction,
    /// The first of these as text that loses nothing, such as `2/3`.
    pub exact_share: String,
    /// The same for the reverse query, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverse: Option<Box<Share>>,
    /// With an explanation, the answers of the 40 agents with the most weight.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<AgentAnswer>,
    /// The agents with weight whose answers that leaves out.
    #[serde(skip)]
    others: usize,
}

/// What one agent's net says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AgentAnswer {
    /// Its name.
    pub agent: String,
    /// Its weight.
    pub weight: Fraction,
    /// Its answer.
    #[serde(flatten)]
    pub entailment: Entailment,
}

pub(super) fn answers<'a>(
    profile: &'a Profile,
    pairs: &'a [Pair],
    mut request: DominatesRequest,
    budget: Budget,
) -> Answers<'a> {
    let reverse = std::mem::take(&mut request.reverse);
    let is_heard = |&agent: &Agent| !profile.weight(agent).is_zero();
    let explained = profile
        .agents()
        .filter(|_| request.explain || request.shortest);
    let mut agents: Vec<Agent> = explained.filter(is_heard).collect();
    agents.sort_by_cached_key(|&agent| {
        (
            Reverse(profile.weight(agent)),
            name_key(profile.name(agent)),
        )
    });
    let others = agents.len().saturating_sub(EXPLAINED);
    let nets = Vec::from_iter(
        agents
            .into_iter()
            .take(EXPLAINED)
            .map(|agent| (agent, profile.net(agent))),
    );

    let answer = move |(found, pair): (Result<_, cpnet_core::Error>, &Pair)| {
        let meter = budget.start();
        let own = |(agent, net): &(Agent, _)| {
            let solver = Solver::new(net).with_budget(meter.remaining());
            Ok(AgentAnswer {
                agent: profile.name(*agent).to_owned(),
                weight: profile.weight(*agent).clone(),
                entailment: in_net::answer(&solver, pair, &request)?,
            })
        };
        let reverse = reverse.then(|| share(profile, &pair.worse, &pair.better, budget));
        Ok(Dominance::Share(Share {
            reverse: reverse.transpose()?.map(|found| Share::from(found).into()),
            agents: nets.iter().map(own).collect::<Result<_>>()?,
            others,
            ..Share::from(found?)
        }))
    };
    Box::new(shares(profile, pairs, budget).zip(pairs).map(answer))
}

impl From<cpnet_dominance::Share> for Share {
    fn from(found: cpnet_dominance::Share) -> Self {
        Self {
            exact_share: found.yes.to_string(),
            share: found.yes,
            unknown_share: found.unknown,
            reverse: None,
            agents: Vec::new(),
            others: 0,
        }
    }
}

impl Share {
    fn words(&self) -> String {
        let (yes, unknown) = (percent(&self.share), percent(&self.unknown_share));
        match self.unknown_share.is_zero() {
            true => format!("{yes} of the weight"),
            false => format!("At least {yes} of the weight (for {unknown} it is unknown)"),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} prefers the first outcome.", self.words())?;
        (self.reverse.iter())
            .try_for_each(|reverse| write!(f, "\n{} prefers the second.", reverse.words()))?;
        for AgentAnswer {
            agent,
            weight,
            entailment,
        } in &self.agents
        {
            write!(f, "\n{agent} (weight {}): {entailment}", amount(weight))?;
        }
        match self.others {
            0 => Ok(()),
            others => write!(f, "\n… and {}", counted(others, "more agent")),
        }
    }
}
