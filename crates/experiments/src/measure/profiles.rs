//! Sections 5 and 5.4: dominance in a profile and in its PR aggregate.

use cpnet_aggregate::proportion;
use cpnet_core::{Pair, Profile};
use cpnet_dominance::pcp::Query;
use cpnet_dominance::{Solver, Verdict, shares};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_voting::majority_entails;
use rand::Rng;

use super::{BUDGET, Chance, TOLERANCE, random_pairs};
use crate::{Cell, Error, Runner};

/// A family of random profiles (Section 4.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profiles {
    /// The number of variables.
    pub variables: usize,
    /// The number of values of each.
    pub values: usize,
    /// The most parents in one agent's net.
    pub max_parents: usize,
    /// The number of agents.
    pub agents: usize,
    /// Whether all agents have one graph. As the paper describes it, each has its own.
    pub shared_graph: bool,
}

/// The two values of one dominance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The share of the agents who entail it.
    pub profile: f64,
    /// Its probability in the PR aggregate.
    pub aggregate: Chance,
}

/// Three answers to one dominance query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answers {
    /// MP-dominance in the PR aggregate (Definition 11).
    pub most_probable: bool,
    /// Whether more than half of the agents entail it.
    pub profile: bool,
    /// Whether its probability in the PR aggregate is above one half.
    pub induced: bool,
    /// Whether that probability was sampled.
    pub sampled: bool,
}

impl Profiles {
    /// Twenty agents with up to two parents, as in Figure 3.
    pub(super) fn usual(variables: usize) -> Self {
        Self {
            variables,
            values: 2,
            max_parents: 2,
            agents: 20,
            shared_graph: false,
        }
    }

    pub(super) fn draw(&self, rng: &mut impl Rng) -> Result<Profile, Error> {
        let Self {
            variables,
            values,
            max_parents,
            agents,
            shared_graph,
        } = *self;
        let generator = Generator::new(Spec {
            variables,
            max_parents,
            values,
            shape: Shape::Paper,
        })?;
        Ok(if shared_graph {
            generator.shared_graph_profile(agents, rng)?
        } else {
            generator.profile(agents, rng)?
        })
    }
}

/// Table 1, with a graph for each agent and with one for all.
pub fn aggregation_error(runner: &Runner) -> Result<Vec<Cell<Profiles, Vec<Difference>>>, Error> {
    let family = |shared_graph| {
        (1..=6).map(move |n| Profiles {
            shared_graph,
            ..Profiles::usual(n)
        })
    };
    runner.sweep(
        "table-1",
        family(false).chain(family(true)),
        [100, 4],
        |at, rng| {
            let profile = at.draw(rng)?;
            let net = proportion(&profile)?;
            let pairs = random_pairs(profile.variables(), runner.pick(10, 3), rng)?;
            let mut differences = Vec::new();
            for (pair, share) in pairs.iter().zip(shares(&profile, &pairs, BUDGET)) {
                let share = share?;
                if !share.unknown.is_zero() {
                    return Err(Error::Unknown);
                }
                let aggregate = Chance::of(&Query::new(&net, &pair.better, &pair.worse)?, rng)?;
                differences.push(Difference {
                    profile: share.yes.to_f64(),
                    aggregate,
                });
            }
            Ok(differences)
        },
    )
}

/// Section 5.4, for 3, 5 and 20 agents.
pub fn decisions(runner: &Runner) -> Result<Vec<Cell<Profiles, Vec<Answers>>>, Error> {
    let family = |agents| {
        (2..=6).map(move |n| Profiles {
            agents,
            ..Profiles::usual(n)
        })
    };
    runner.sweep(
        "section-5-4",
        [3, 5, 20].into_iter().flat_map(family),
        [100, 5],
        |at, rng| {
            let profile = at.draw(rng)?;
            let net = proportion(&profile)?;
            let likeliest = net.most_probable_net()?;
            let solver = Solver::new(&likeliest).with_budget(BUDGET);
            let pairs = random_pairs(profile.variables(), runner.pick(20, 5), rng)?;
            let ask = |Pair { better, worse }: &Pair| {
                let (induced, sampled) = above_one_half(&Query::new(&net, better, worse)?, rng)?;
                Ok(Answers {
                    most_probable: match solver.verdict(better, worse)? {
                        Verdict::Unknown(_) => return Err(Error::Unknown),
                        verdict => verdict == Verdict::Yes,
                    },
                    profile: majority_entails(&profile, better, worse, BUDGET)?
                        .ok_or(Error::Unknown)?,
                    induced,
                    sampled,
                })
            };
            pairs.iter().map(ask).collect()
        },
    )
}

/// Whether the probability is above one half, and whether that took sampling.
fn above_one_half(query: &Query, rng: &mut impl Rng) -> Result<(bool, bool), Error> {
    let above = |probability: f64| probability > 0.5 + TOLERANCE;
    let bounds = query.bounds();
    if above(bounds.lower.value()) == above(bounds.upper.value()) {
        return Ok((above(bounds.lower.value()), false));
    }
    let chance = Chance::of(query, rng)?;
    Ok((above(chance.value), chance.sampled))
}
