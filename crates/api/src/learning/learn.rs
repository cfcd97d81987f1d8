//! `learn`: from data to a net, a profile or a PCP-net.

use std::fmt;

use cpnet_core::prose::counted;
use cpnet_core::{Budget, DEFAULT_SEED, Fraction, Outcome, Profile};
use cpnet_formats::Observations;
use cpnet_learn::{
    DEFAULT_MAX_PARENTS, Observation, Training, cross_validate_agents, learn_agents, learn_pcp_net,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Compared, Data, Priority, RowSupport};
use crate::{Error, ErrorKind, Limits, Model, Response, Result};

/// The rows of a net, and the agents, that the text shows unless all are asked for.
const ROWS_SHOWN: usize = 40;
const AGENTS_SHOWN: usize = 5;

const ON_OFFER: &str = "Choices alone cannot tell what people like from what was on offer. \
    Choice sets can: add a row for each alternative that was passed over, with the columns `set` and `chosen`.";

/// The options of [`Data::learn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LearnRequest {
    /// What to learn
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub kind: LearnedKind,
    /// The most variables that one variable's preference may depend on
    #[cfg_attr(feature = "clap", arg(long, value_name = "K", default_value_t = DEFAULT_MAX_PARENTS))]
    pub max_parents: usize,
    /// Leave trade-offs undecided: do not learn which variables outweigh which
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_importance: bool,
    /// Also test the learning on rows that it has not seen, in this many folds
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub folds: Option<usize>,
    /// Show every row of every net
    #[cfg_attr(feature = "clap", arg(long))]
    pub all: bool,
    /// The seed of the random folds
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    pub seed: u64,
    /// The time is for the whole request. Steps and memory are for each query that tests a fold
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

impl Default for LearnRequest {
    fn default() -> Self {
        Self {
            kind: LearnedKind::default(),
            max_parents: DEFAULT_MAX_PARENTS,
            no_importance: false,
            folds: None,
            all: false,
            seed: DEFAULT_SEED,
            limits: Limits::default(),
        }
    }
}

/// What is learned from data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LearnedKind {
    /// A CP-net; or with an `agent` column, one for each agent
    #[default]
    #[cfg_attr(feature = "clap", value(alias = "net"))]
    CpNet,
    /// From choices, a PCP-net in which an outcome is optimal as often as it is chosen
    PcpNet,
}

/// A model that was learned from data, and what it rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The CP-net, the profile or the PCP-net.
    #[serde(skip)]
    pub model: Model,
    /// The rows of all agents together.
    #[serde(flatten)]
    pub rows: RowCounts,
    /// The edges of a single net.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<usize>,
    /// The rows of a single CP-net.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub support: Option<Vec<RowSupport>>,
    /// What matters most in a single CP-net, first things first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importance: Option<Vec<Priority>>,
    /// Each agent's net, by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agents: Option<IndexMap<String, LearnedNet>>,
    /// How the learning did on rows that it had not seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<Compared>,
    /// What this kind of data cannot tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<&'static str>,
    #[serde(skip)]
    noun: &'static str,
    #[serde(skip)]
    shows_all: bool,
}

/// What became of the rows of data, with their counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// Those that were used, repeats included.
    pub rows_used: usize,
    /// Those that say nothing.
    pub rows_unused: usize,
    /// The used ones that repeat an earlier one.
    pub rows_repeated: usize,
}

/// One agent's net.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LearnedNet {
    /// The agent's rows of data.
    #[serde(flatten)]
    pub rows: RowCounts,
    /// The number of its edges.
    pub edges: usize,
    /// Its rows.
    pub support: Vec<RowSupport>,
    /// What matters most in it, first things first.
    pub importance: Vec<Priority>,
}

impl Data {
    /// Learns a model. With an `agent` column it is a profile whose nets follow one order of the
    /// variables, and each agent borrows from the others where its own rows say little.
    pub fn learn(&self, request: &LearnRequest) -> Result<Learned> {
        let learned = match (&self.dataset.observations, request.kind) {
            (Observations::Choices(rows), LearnedKind::PcpNet) => self.learn_pcp_net(rows, request),
            (_, LearnedKind::PcpNet) => {
                let message = "a PCP-net is learned from choices, with a row for each outcome that was chosen";
                Err(Error::new(ErrorKind::Inapplicable, message))
            }
            (Observations::Pairs(rows), _) => {
                self.learn_nets(&self.parts(rows, true), "pair", request)
            }
            (Observations::Choices(rows), _) => {
                self.learn_nets(&self.parts(rows, true), "choice", request)
            }
            (Observations::ChoiceSets(rows), _) => {
                self.learn_nets(&self.parts(rows, true), "choice set", request)
            }
        };
        match learned {
            Ok(learned) if learned.rows.rows_used > 0 => Ok(learned),
            Ok(_) => Err(self.blame(Error::new(
                ErrorKind::Invalid,
                "no row says anything about a preference",
            ))),
            Err(error) if error.kind() == ErrorKind::Exhausted => Err(Error::new(
                ErrorKind::Exhausted,
                format!("{error} before the learning ended; raise --timeout"),
            )),
            Err(error) if error.kind() == ErrorKind::Usage => Err(error),
            Err(error) => Err(self.blame(error)),
        }
    }

    fn learn_nets<O: Observation>(
        &self,
        parts: &[Vec<O>],
        noun: &'static str,
        request: &LearnRequest,
    ) -> Result<Learned> {
        let (variables, meter) = (&self.dataset.variables, request.limits.budget()?.start());
        let nets = learn_agents(variables, parts, request.training(meter.remaining()))?;
        let validate = |folds| {
            let budget = meter.remaining();
            cross_validate_agents(
                variables,
                parts,
                request.training(budget),
                folds,
                request.seed,
                budget,
            )
        };
        let held_out = request.folds.map(validate).transpose()?;
        let mut details: Vec<LearnedNet> = nets.iter().map(LearnedNet::new).collect();
        let total =
            |count: fn(&RowCounts) -> usize| details.iter().map(|net| count(&net.rows)).sum();
        let rows = RowCounts {
            rows_used: total(|rows| rows.rows_used),
            rows_unused: total(|rows| rows.rows_unused),
            rows_repeated: total(|rows| rows.rows_repeated),
        };
        let (model, single, agents) = match &self.dataset.agents {
            None => (nets[0].net.clone().into(), details.pop(), None),
            Some(agents) => {
                let mut profile = Profile::builder(variables.clone());
                for (name, learned) in agents.names.iter().zip(&nets) {
                    profile.add(name, Fraction::ONE, &learned.net)?;
                }
                (
                    profile.build()?.into(),
                    None,
                    Some(agents.names.iter().cloned().zip(details).collect()),
                )
            }
        };
        let edges = single.as_ref().map(|net| net.edges);
        let (support, importance) = single.map(|net| (net.support, net.importance)).unzip();
        Ok(Learned {
            edges,
            support,
            importance,
            agents,
            held_out: held_out
                .map(|found| Compared::new("held-out rows", [found.learned, found.baseline])),
            ..Learned::new(model, rows, noun, request)
        })
    }

    fn learn_pcp_net(&self, choices: &[Outcome], request: &LearnRequest) -> Result<Learned> {
        if request.folds.is_some() {
            return Err(Error::new(
                ErrorKind::Usage,
                "--folds tests CP-nets, not --kind pcp-net",
            ));
        }
        let rows = self.parts(choices, false).swap_remove(0);
        let net = learn_pcp_net(
            &self.dataset.variables,
            &rows,
            request.training(request.limits.budget()?),
        )?;
        let distinct: std::collections::HashSet<_> = rows
            .iter()
            .filter(|row| row.1 > 0)
            .map(|row| &row.0)
            .collect();
        let rows_used = rows.iter().map(|row| row.1).sum();
        let rows = RowCounts {
            rows_used,
            rows_unused: 0,
            rows_repeated: rows_used - distinct.len(),
        };
        Ok(Learned {
            edges: Some(net.graph().edge_count()),
            ..Learned::new(net.into(), rows, "choice", request)
        })
    }
}

impl LearnRequest {
    fn training(&self, budget: Budget) -> Training {
        Training::from(self.max_parents)
            .with_importance(!self.no_importance)
            .with_budget(Budget {
                steps: None,
                ..budget
            })
    }
}

impl LearnedNet {
    fn new(learned: &cpnet_learn::Learned) -> Self {
        let cpnet_learn::Learned {
            net,
            rows_used,
            rows_unused,
            rows_repeated,
            ..
        } = learned;
        Self {
            rows: RowCounts {
                rows_used: *rows_used,
                rows_unused: *rows_unused,
                rows_repeated: *rows_repeated,
            },
            edges: net.graph().edge_count(),
            support: RowSupport::of(net, Some(&learned.support)),
            importance: learned
                .priorities
                .iter()
                .map(|priority| Priority::new(net, priority))
                .collect(),
        }
    }
}

impl Learned {
    fn new(model: Model, rows: RowCounts, noun: &'static str, request: &LearnRequest) -> Self {
        Self {
            model,
            rows,
            edges: None,
            support: None,
            importance: None,
            agents: None,
            held_out: None,
            caveat: (noun == "choice").then_some(ON_OFFER),
            noun,
            shows_all: request.all,
        }
    }
}

impl Response for Learned {
    fn is_proven(&self) -> bool {
        self.held_out.as_ref().is_none_or(Compared::is_proven)
    }
}

impl fmt::Display for Learned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RowCounts {
            rows_used,
            rows_unused,
            rows_repeated,
        } = self.rows;
        let why = match (rows_unused, self.noun) {
            (0, _) => "",
            (_, "pair") => ", whose two outcomes are the same",
            _ => ", in which nothing was chosen over something else",
        };
        write!(
            f,
            "Used {} ({rows_repeated} repeated); {rows_unused} unused{why}.",
            counted(rows_used, self.noun)
        )?;
        let [rows, agents] =
            [ROWS_SHOWN, AGENTS_SHOWN].map(|most| if self.shows_all { usize::MAX } else { most });
        let net = |f: &mut fmt::Formatter<'_>, support, importance: &[Priority], no_data| {
            write!(f, "\n{}", RowSupport::table(support, rows, no_data))?;
            if importance.is_empty() {
                return Ok(());
            }
            write!(
                f,
                "\n  What matters most (the first that differs decides):\n{}",
                Priority::table(importance)
            )
        };
        if let Some((support, importance)) = self.support.as_deref().zip(self.importance.as_deref())
        {
            net(f, support, importance, "no data")?;
        }
        for (name, own) in self.agents.iter().flatten().take(agents) {
            write!(
                f,
                "\n{name}, from {}:",
                counted(own.rows.rows_used, self.noun)
            )?;
            net(f, &own.support, &own.importance, "no data of its own")?;
        }
        if let Some(more @ 1..) = self
            .agents
            .as_ref()
            .map(|all| all.len().saturating_sub(agents))
        {
            write!(
                f,
                "\n… and {} (--all shows them)",
                counted(more, "more agent")
            )?;
        }
        if let Some(held_out) = &self.held_out {
            writeln!(f)?;
            Compared::table(f, [held_out].into_iter())?;
        }
        self.caveat
            .iter()
            .try_for_each(|caveat| write!(f, "\n{}", caveat.replace(". ", ".\n")))
    }
}
