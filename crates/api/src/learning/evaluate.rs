//! `evaluate`: how far a net agrees with another net, or with data.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;

use cpnet_core::{Budget, CpNet, DEFAULT_SEED};
use cpnet_formats::{Model as Preferences, Observations};
use cpnet_learn::{
    Agreement, Evaluation, Measure, Observation, Training, agreement, agreement_on, learn,
    no_edges, restate,
};
use serde::{Deserialize, Serialize};

use super::{Compared, Data};
use crate::{Error, ErrorKind, Limits, Model, Response, Result};

/// The options of [`Model::evaluate_against`] and [`Model::evaluate_on`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EvaluateRequest {
    /// The pairs to draw when the nets are too large to compare on all
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().samples))]
    pub samples: NonZeroUsize,
    /// The seed of the random numbers
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    pub seed: u64,
    /// The time is for the whole request. Steps and memory are for each query
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

impl Default for EvaluateRequest {
    fn default() -> Self {
        Self {
            samples: NonZeroUsize::new(Evaluation::default().samples).unwrap_or(NonZeroUsize::MIN),
            seed: DEFAULT_SEED,
            limits: Limits::default(),
        }
    }
}

/// A net's agreement with the net that it should be.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Against {
    /// On the pairs that the target orders.
    #[serde(flatten)]
    pub ordered: Compared,
    /// On all pairs.
    pub all_pairs: Compared,
    /// On the pairs that differ in one variable.
    pub swaps: Compared,
}

/// A net's agreement with data, or a profile's: that of each agent, and then of all together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct OnData {
    /// The lines, of which the last is about all rows.
    pub lines: Vec<OnRows>,
}

/// The agreement with some rows of data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OnRows {
    /// The shares.
    #[serde(flatten)]
    pub compared: Compared,
    /// The number of rows, with their counts.
    pub rows: usize,
    /// In a profile, the agent, or `Some(None)` for all together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Option<String>>,
}

impl Model {
    /// Compares a CP-net with the one that it should be. The baseline is fitted to that target.
    pub fn evaluate_against(&self, target: &Self, request: &EvaluateRequest) -> Result<Against> {
        let (meter, goal) = (request.limits.budget()?.start(), target.net()?);
        let nets = [
            self.restated(self.net()?, goal.variables(), target.file())?,
            no_edges(goal),
        ];
        let evaluation = Evaluation::default()
            .with_samples(request.samples.get())
            .with_seed(request.seed);
        let compare = |label, measure| -> Result<Compared> {
            let [net, baseline] = nets.each_ref().map(|net| {
                agreement(
                    net,
                    goal,
                    measure,
                    &evaluation.with_budget(meter.remaining()),
                )
            });
            Ok(Compared::new(label, [net?, baseline?]))
        };
        Ok(Against {
            ordered: compare("pairs that the target orders", Measure::Ordered)?,
            all_pairs: compare("all pairs", Measure::AllPairs)?,
            swaps: compare("swaps", Measure::Swaps)?,
        })
    }

    /// Tests a CP-net on [data](Self::read_data), or each agent of a profile on its own rows. The
    /// baseline is fitted to the very rows that it is tested on.
    pub fn evaluate_on(&self, data: &Data, request: &EvaluateRequest) -> Result<OnData> {
        let budget = request.limits.budget()?;
        match &data.dataset.observations {
            Observations::Pairs(rows) => self.on_rows(data, rows, "pairs", budget),
            Observations::Choices(rows) => self.on_rows(data, rows, "chosen values", budget),
            Observations::ChoiceSets(rows) => self.on_rows(data, rows, "pairs of the sets", budget),
        }
    }

    fn on_rows<R: Clone>(
        &self,
        data: &Data,
        rows: &[R],
        label: &str,
        budget: Budget,
    ) -> Result<OnData>
    where
        (R, usize): Observation,
    {
        let (variables, meter) = (&data.dataset.variables, budget.start());
        let test = |net: &CpNet, rows: &[(R, usize)]| -> Result<([Agreement; 2], usize)> {
            let own = agreement_on(
                &self.restated(net, variables, &data.file)?,
                rows,
                meter.remaining(),
            )?;
            // It is quick, and without it nothing could be said once the time is up.
            let untimed = Budget {
                watch: budget.watch,
                ..Budget::UNLIMITED
            };
            let training = Training::from(0)
                .with_importance(net.has_importance())
                .with_budget(untimed);
            let baseline = learn(variables, rows, training)
                .map_err(|error| Error::from(error).within("in the net without edges"))?;
            Ok((
                [own, agreement_on(&baseline.net, rows, meter.remaining())?],
                rows.iter().map(|row| row.1).sum(),
            ))
        };
        let line = |label: &str, (found, rows), agent| OnRows {
            compared: Compared::new(label, found),
            rows,
            agent,
        };
        let (profile, agents) = match (self.preferences(), &data.dataset.agents) {
            (Preferences::CpNet(net), _) => {
                return Ok(OnData {
                    lines: vec![line(label, test(net, &data.parts(rows, false)[0])?, None)],
                });
            }
            (Preferences::Profile(profile), Some(agents)) => {
                self.refuse_doubts()?;
                (profile, &agents.names)
            }
            _ => {
                return Err(self.is_not(
                    "and a CP-net is needed, or a profile and data with an `agent` column",
                ));
            }
        };
        let known: HashMap<_, _> = profile
            .agents()
            .map(|agent| (profile.name(agent), agent))
            .collect();
        let of_agent = |(name, rows): (&String, Vec<_>)| {
            let missing = || {
                self.blame(Error::new(
                    ErrorKind::Name,
                    format!("there is no agent `{name}`"),
                ))
            };
            test(
                &profile.net(*known.get(name.as_str()).ok_or_else(missing)?),
                &rows,
            )
        };
        let found = agents
            .iter()
            .zip(data.parts(rows, true))
            .map(of_agent)
            .collect::<Result<Vec<_>>>()?;
        let total = [0, 1].map(|side| Agreement::total(found.iter().map(|own| own.0[side])));
        let total = line(
            "all agents",
            (total, found.iter().map(|own| own.1).sum()),
            Some(None),
        );
        let own = agents
            .iter()
            .zip(found)
            .map(|(name, found)| line(name, found, Some(Some(name.clone()))));
        Ok(OnData {
            lines: own.chain([total]).collect(),
        })
    }

    pub(super) fn net(&self) -> Result<&CpNet> {
        self.preferences()
            .as_cp_net()
            .ok_or_else(|| self.is_not("and a CP-net is needed"))
    }

    /// One of its nets over the variables of another file.
    pub(super) fn restated(
        &self,
        net: &CpNet,
        variables: &cpnet_core::Variables,
        other: &str,
    ) -> Result<CpNet> {
        let other = if other.is_empty() { "the other" } else { other };
        restate(net, variables).map_err(|error| {
            Error::from(error).within(format!("{} does not match {}", self.file(), other))
        })
    }
}

impl Against {
    fn all(&self) -> [&Compared; 3] {
        [&self.ordered, &self.all_pairs, &self.swaps]
    }
}

impl Response for Against {
    fn is_proven(&self) -> bool {
        self.all().into_iter().all(Compared::is_proven)
    }
}

impl fmt::Display for Against {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Compared::table(f, self.all().into_iter())
    }
}

impl Response for OnData {
    fn is_proven(&self) -> bool {
        self.lines.iter().all(|line| line.compared.is_proven())
    }
}

impl fmt::Display for OnData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Compared::table(f, self.lines.iter().map(|line| &line.compared))
    }
}
