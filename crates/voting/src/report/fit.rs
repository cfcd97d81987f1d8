use std::fmt;

use cpnet_aggregate::{LeastSquares, Stop};
use cpnet_core::prose::list;
use cpnet_core::{Profile, name_key};
use serde::{Serialize, Serializer};

/// How good a least-squares fit is, and whom it fits. It prints as a few lines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The sum of Definition 7.
    pub objective: f64,
    /// No PCP-net on the union graph does better.
    pub lower_bound: f64,
    /// Why the search stopped.
    #[serde(serialize_with = "stop")]
    pub stop: Stop,
    /// The agents whose nets get at least half of their share.
    pub fitted: Vec<String>,
    /// Whether no other net gets a hundredth of its share.
    pub one_net: bool,
    /// Whether another fit is as good.
    pub tied: bool,
    /// The number of such fits.
    pub rival_fits: usize,
}

impl Fit {
    /// What there is to say about a fit to this profile.
    pub fn new(fit: &LeastSquares, profile: &Profile) -> Self {
        let name = |&agent| profile.name(agent).to_owned();
        Self {
            objective: fit.objective,
            lower_bound: fit.lower_bound,
            stop: fit.stop,
            fitted: fit.fitted.iter().map(name).collect(),
            one_net: fit.is_one_net,
            tied: fit.is_tied(),
            rival_fits: fit.rivals().len(),
        }
    }
}

fn stop<S: Serializer>(stop: &Stop, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match stop {
        Stop::Optimal => "optimal",
        Stop::Converged => "converged",
        Stop::IterationLimit => "iteration-limit",
        _ => "budget",
    })
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<&str> = self.fitted.iter().map(String::as_str).collect();
        names.sort_by_cached_key(|name| name_key(name));
        f.write_str("The least-squares fit ")?;
        match list(&names) {
            names if self.one_net => {
                write!(f, "is just the net of {names}: it ignores every other net.")
            }
            names if names.is_empty() => write!(f, "gives no net even half of its share."),
            names => write!(
                f,
                "gives the nets of {names} at least half of their shares."
            ),
        }?;
        write!(
            f,
            "\nIts objective is {:.7}, against a lower bound of {:.7}; {}.",
            self.objective, self.lower_bound, self.stop
        )?;
        match self.rival_fits {
            0 => Ok(()),
            1 => write!(
                f,
                "\nAnother fit, which favours other agents, is just as good."
            ),
            fits => write!(
                f,
                "\n{fits} other fits, which favour other agents, are just as good."
            ),
        }
    }
}
