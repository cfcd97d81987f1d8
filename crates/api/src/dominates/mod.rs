//! `dominates`: whether, for how many, or how probably one outcome is preferred to another.

mod in_net;
mod in_pcp_net;
mod in_profile;
mod queries;

use std::fmt;

use cpnet_core::{DEFAULT_SEED, Pair};
use cpnet_dominance::pcp::Sampling;
use cpnet_formats::Model as Preferences;
use serde::{Deserialize, Serialize};

pub use self::in_net::{Citation, Entailment, Step, Verdict};
pub use self::in_pcp_net::Chance;
pub use self::in_profile::{AgentAnswer, Share};
pub use self::queries::Queries;
use crate::response::Event;
use crate::{Limits, Model, Response, Result, Stream, Values};

/// The options of [`Model::dominates`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DominatesRequest {
    /// Show the flips behind a yes with the statements that allow them, and the reason for a no
    #[cfg_attr(feature = "clap", arg(long))]
    pub explain: bool,
    /// Show a sequence of the fewest flips
    #[cfg_attr(feature = "clap", arg(long))]
    pub shortest: bool,
    /// Also answer the reverse query, as is done anyway for one pair with text or --explain
    #[cfg_attr(feature = "clap", arg(long))]
    pub reverse: bool,
    /// How to answer for a PCP-net
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// Half the width that a sampled 95% interval may have
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().precision))]
    pub precision: f64,
    /// The seed of the random numbers
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    pub seed: u64,
    /// What each query may use
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

/// How a query about a PCP-net is answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Exact when that is cheap, and otherwise proven bounds with a sampled estimate
    #[default]
    Auto,
    /// The exact probability, or the bounds reached within the limits
    Exact,
    /// Proven bounds, at once
    Bounds,
    /// The bounds of Cornelio et al., where they hold
    PaperBounds,
    /// An estimate from random induced nets
    Sample,
    /// Yes or no, in the most probable induced net
    MostProbable,
}

/// The answer to a query, which depends on the kind of model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Dominance {
    /// Yes or no, in a CP-net or in a PCP-net's most probable one.
    Entailment(Entailment),
    /// The part of a profile that agrees.
    Share(Share),
    /// The probability in a PCP-net.
    Chance(Chance),
}

type Answers<'a> = Box<dyn Iterator<Item = Result<Dominance>> + 'a>;

impl Model {
    /// Whether `better` is strictly preferred to `worse`.
    pub fn dominates(
        &self,
        better: impl Into<Values>,
        worse: impl Into<Values>,
        request: &DominatesRequest,
    ) -> Result<Dominance> {
        let pair = [self.pair(&better.into(), &worse.into())?];
        let mut request = request.clone();
        request.reverse |= request.explain;
        let found = self
            .answers(&pair, &request)?
            .next()
            .expect("a query has an answer");
        request
            .limits
            .unless_cancelled(found.map_err(|error| self.blame(error))?)
    }

    /// The answer for each pair, in order. They are found on all cores, as they are consumed.
    pub fn dominates_each<'a>(
        &'a self,
        pairs: &'a [Pair],
        request: &DominatesRequest,
    ) -> Result<Stream<'a, Dominance>> {
        let answers = (1..)
            .zip(self.answers(pairs, request)?)
            .map(|(number, found)| {
                Event::Found(
                    found.map_err(|error| self.blame(error.within(format!("query {number}")))),
                )
            });
        Ok(Stream::new(answers, Some(pairs.len()), request.limits))
    }

    /// The query whether one outcome is preferred to another.
    pub fn pair(&self, better: &Values, worse: &Values) -> Result<Pair> {
        Ok(Pair {
            better: self
                .outcome(better)
                .map_err(|error| error.within("in BETTER"))?,
            worse: self
                .outcome(worse)
                .map_err(|error| error.within("in WORSE"))?,
        })
    }

    fn answers<'a>(&'a self, pairs: &'a [Pair], request: &DominatesRequest) -> Result<Answers<'a>> {
        let (budget, request) = (request.limits.budget()?, request.clone());
        self.refuse_doubts()?;
        Ok(match (self.preferences(), self.solver(budget)) {
            (_, Some(solver)) => in_net::answers(solver, pairs, request),
            (Preferences::PcpNet(net), _) => in_pcp_net::answers(net, pairs, request, budget),
            (other, _) => in_profile::answers(
                other.as_profile().expect("a net has a solver"),
                pairs,
                request,
                budget,
            ),
        })
    }
}

impl DominatesRequest {
    /// What the user should hear about options that change nothing for a model.
    pub fn notes(&self, model: &Model) -> Vec<String> {
        let is_pcp_net = model.preferences().as_pcp_net().is_some();
        let idle = [
            (
                self.method != Method::Auto && !is_pcp_net,
                "--method is for PCP-nets",
            ),
            (
                self.shortest && is_pcp_net,
                "--shortest is for CP-nets and profiles",
            ),
        ];
        let idle = idle.into_iter().filter(|(applies, _)| *applies);
        idle.map(|(_, note)| format!("{note}, and changes nothing here"))
            .collect()
    }
}

impl Default for DominatesRequest {
    fn default() -> Self {
        Self {
            explain: false,
            shortest: false,
            reverse: false,
            method: Method::default(),
            precision: Sampling::default().precision,
            seed: DEFAULT_SEED,
            limits: Limits::default(),
        }
    }
}

impl Response for Dominance {
    fn is_proven(&self) -> bool {
        match self {
            Self::Entailment(found) => {
                found.answer != Verdict::Unknown && found.shortest != Some(false)
            }
            Self::Share(found) => found.unknown_share.is_zero(),
            Self::Chance(found) => found.proven,
        }
    }
}

impl fmt::Display for Dominance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entailment(found) => found.fmt(f),
            Self::Share(found) => found.fmt(f),
            Self::Chance(found) => found.fmt(f),
        }
    }
}
