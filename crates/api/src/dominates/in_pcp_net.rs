//! The probability of a dominance in a PCP-net.

use std::fmt;

use cpnet_core::{Budget, Outcome, Pair, Step};
use cpnet_dominance::pcp::{self, Bounds, Estimate, Query, Sampling};
use pcpnet::PcpNet;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Answers, Citation, Dominance, DominatesRequest, Entailment, Method};
use crate::Result;

/// How probably the net that a PCP-net induces prefers one outcome to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chance {
    /// The method that gave the result, which is never [`Method::Auto`].
    pub method: Method,
    /// The probability, or its bounds, or a sample.
    pub estimate: Estimate,
    /// False when the limits allowed less than was asked for.
    pub proven: bool,
    /// Why there are only bounds, where the exact probability was asked for.
    pub reason: Option<String>,
}

pub(super) fn answers<'a>(
    net: &'a PcpNet,
    pairs: &'a [Pair],
    request: DominatesRequest,
    budget: Budget,
) -> Answers<'a> {
    let method = match request.method {
        Method::Auto => pcp::Method::Auto,
        Method::Exact => pcp::Method::Exact,
        Method::Bounds => pcp::Method::Bounds,
        Method::PaperBounds => pcp::Method::PaperBounds,
        Method::Sample => pcp::Method::Sample,
        Method::MostProbable => {
            let answer =
                move |pair| most_probable(net, pair, &request, budget).map(Dominance::Entailment);
            return Box::new(pairs.iter().map(answer));
        }
    };
    let sampling = Sampling {
        precision: request.precision,
        seed: request.seed,
        budget,
    };
    let estimates = pcp::estimates(net, pairs, method, &sampling);
    Box::new(estimates.zip(pairs).map(move |(estimate, pair)| {
        let mut chance = Chance::new(estimate?, request.method);
        if request.method == Method::Exact && !chance.proven {
            let why = Query::new(net, &pair.better, &pair.worse)?.why_inexact();
            chance.reason = Some(why.to_string());
        }
        Ok(Dominance::Chance(chance))
    }))
}

/// MP-dominance.
fn most_probable(
    net: &PcpNet,
    pair: &Pair,
    request: &DominatesRequest,
    budget: Budget,
) -> Result<Entailment> {
    let variables = net.variables();
    let answer =
        |better, worse| -> Result<_> { Ok(Query::new(net, better, worse)?.most_probable(budget)?) };
    let cite = |at: &Outcome, step: &Step| {
        let var = step.flip.var;
        let order = variables.describe_order(var, &net.most_probable_order(var, at));
        let when = variables.describe_when(
            net.table(var)
                .parents()
                .iter()
                .map(|&parent| (parent, at[parent])),
        );
        vec![Citation {
            line: None,
            text: format!("most probably {order}{when}"),
        }]
    };
    let mut found = match answer(&pair.better, &pair.worse)? {
        answer if request.explain => Entailment::explained(variables, pair, answer, cite),
        answer => Entailment::bare(answer.verdict(), pair),
    };
    found.method = Some(Method::MostProbable);
    let reverse = request.reverse.then(|| answer(&pair.worse, &pair.better));
    Ok(found.with_reverse(reverse.transpose()?.map(|answer| answer.verdict())))
}

impl Chance {
    fn new(estimate: Estimate, asked: Method) -> Self {
        let (method, proven) = match (&estimate, asked) {
            (Estimate::Exact(_), _) => (Method::Exact, true),
            (Estimate::Sampled(sample), _) => (Method::Sample, sample.precise),
            (_, Method::Bounds | Method::PaperBounds) => (asked, true),
            _ => (Method::Bounds, false),
        };
        Self {
            method,
            estimate,
            proven,
            reason: None,
        }
    }
}

impl Serialize for Chance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("method", &self.method)?;
        if let Some(probability) = self.estimate.probability() {
            map.serialize_entry("probability", &probability.value())?;
            map.serialize_entry("log_probability", &probability.ln())?;
        }
        let Bounds { lower, upper } = self.estimate.bounds();
        // Rounding an upper bound down to 0 would claim too much.
        let ceiling = if upper.is_zero() {
            0.0
        } else {
            upper.value().max(f64::MIN_POSITIVE)
        };
        map.serialize_entry("lower", &lower.value())?;
        map.serialize_entry("upper", &ceiling)?;
        map.serialize_entry("log_lower", &lower.ln())?;
        map.serialize_entry("log_upper", &upper.ln())?;
        if let Estimate::Sampled(sample) = &self.estimate {
            map.serialize_entry(
                "interval",
                &[sample.interval.lower.value(), sample.interval.upper.value()],
            )?;
            map.serialize_entry("samples", &sample.nets)?;
            map.serialize_entry("unknown_samples", &sample.unknown)?;
        }
        map.serialize_entry("proven", &self.proven)?;
        if let Some(reason) = &self.reason {
            map.serialize_entry("reason", reason)?;
        }
        map.end()
    }
}

impl fmt::Display for Chance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |Bounds { lower, upper }| format!("between {lower} and {upper}");
        match &self.estimate {
            Estimate::Exact(probability) => write!(f, "probability {probability} (exact)"),
            Estimate::Bounded(bounds) if self.method == Method::PaperBounds => {
                write!(f, "probability {} (the paper's bounds)", range(*bounds))
            }
            Estimate::Bounded(bounds) => {
                write!(f, "probability {} (proven bounds)", range(*bounds))
            }
            Estimate::Sampled(sample) if self.estimate.probability().is_none() => write!(
                f,
                "probability {} with 95% confidence (none of {} sampled nets has it; proven {})",
                range(sample.interval),
                sample.nets,
                range(sample.bounds),
            ),
            Estimate::Sampled(sample) => write!(
                f,
                "probability about {:.4} (sampled from {} nets: with 95% confidence {}, and proven {})",
                sample.probability,
                sample.nets,
                range(sample.interval),
                range(sample.bounds),
            ),
        }?;
        match &self.reason {
            Some(reason) => write!(f, "; it is not exact because {reason}"),
            None if self.proven => Ok(()),
            None => f.write_str("; the limits allowed no better"),
        }
    }
}
