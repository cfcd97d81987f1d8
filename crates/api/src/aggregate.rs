//! `aggregate` and `sample`: from a profile to a PCP-net, and back.

use std::fmt;
use std::num::NonZeroUsize;

use cpnet_aggregate::{least_squares, proportion};
use cpnet_core::DEFAULT_SEED;
use cpnet_voting::report::Fit;
use serde::{Deserialize, Serialize};

use crate::{Limits, Model, Response, Result};

/// The options of [`Model::aggregate`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AggregateRequest {
    /// How to combine the nets
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Aggregation,
    /// What a least-squares fit may use
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

/// A way to combine a profile's nets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aggregation {
    /// Proportions: each order gets the share of the weight that holds it
    #[default]
    Pr,
    /// Least squares: fit the probabilities of the agents' whole nets to their shares
    Ls,
}

/// A profile as one PCP-net. It prints as what there is to say about the fit, if anything.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Aggregated {
    /// The PCP-net.
    #[serde(skip)]
    pub model: Model,
    /// How it was made.
    pub method: Aggregation,
    /// How good a least-squares fit is.
    #[serde(flatten)]
    pub fit: Option<Fit>,
    #[serde(skip)]
    notes: Vec<String>,
}

/// The options of [`Model::sample`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SampleRequest {
    /// The number of agents
    #[cfg_attr(feature = "clap", arg(long, value_name = "M"))]
    pub agents: NonZeroUsize,
    /// The seed of the random numbers
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    #[serde(default)]
    pub seed: u64,
}

impl SampleRequest {
    /// This many agents, with the default seed.
    pub fn new(agents: NonZeroUsize) -> Self {
        Self {
            agents,
            seed: DEFAULT_SEED,
        }
    }
}

impl Model {
    /// Combines a profile's nets into one PCP-net.
    pub fn aggregate(&self, request: &AggregateRequest) -> Result<Aggregated> {
        let (profile, budget) = (self.group()?, request.limits.budget()?);
        let (net, fit) = match request.method {
            Aggregation::Pr => (proportion(profile)?, None),
            Aggregation::Ls => {
                let fit = least_squares(profile, budget)?;
                let summary = Fit::new(&fit, profile);
                (fit.net, Some(summary))
            }
        };
        let notes = net.graph().order().err().map(|cycle| {
            format!(
                "the result has no best outcome, because {cycle}; `cpnet vote` decides all the same"
            )
        });
        let importance = (profile.has_importance()).then(|| {
            "a PCP-net holds only rankings, so what outweighs what played no part".to_owned()
        });
        request.limits.unless_cancelled(Aggregated {
            model: net.into(),
            method: request.method,
            fit,
            notes: importance.into_iter().chain(notes).collect(),
        })
    }

    /// Draws a profile from a PCP-net.
    pub fn sample(&self, request: &SampleRequest) -> Result<Self> {
        let net = self.preferences().as_pcp_net();
        let net = net.ok_or_else(|| self.is_not("and only a PCP-net can be sampled"))?;
        let profile = net.sample_profile(request.agents.get(), request.seed);
        Ok(profile.map_err(|error| self.blame(error))?.into())
    }
}

impl Response for Aggregated {
    fn is_proven(&self) -> bool {
        self.fit.as_ref().is_none_or(|fit| fit.stop.is_finished())
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for Aggregated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fit.iter().try_for_each(|fit| fit.fmt(f))
    }
}
