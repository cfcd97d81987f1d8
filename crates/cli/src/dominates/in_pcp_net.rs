//! The probability of a dominance in a PCP-net.

use std::io::Write;

use anyhow::{Context, Result};
use cpnet_core::Pair;
use cpnet_dominance::pcp::{Bounds, Estimate, Method, Query, Sampling};
use pcpnet::PcpNet;
use serde_json::{Value, json};

use super::{Args, MethodName, in_net, print_each};
use crate::output::{Output, Status};

pub fn run(args: &Args, net: &PcpNet, pairs: &[Pair], out: &mut Output) -> Result<Status> {
    let method = match args.method {
        MethodName::Auto => Method::Auto,
        MethodName::Exact => Method::Exact,
        MethodName::Bounds => Method::Bounds,
        MethodName::PaperBounds => Method::PaperBounds,
        MethodName::Sample => Method::Sample,
        MethodName::MostProbable => return in_net::of_most_probable(args, net, pairs, out),
    };
    let sampling = Sampling {
        precision: args.precision,
        seed: args.seed.seed,
        budget: args.limits.budget(),
    };
    let estimates = pairs
        .iter()
        .map(|pair| Query::new(net, &pair.better, &pair.worse)?.estimate(method, &sampling));
    print_each(pairs.len(), estimates, out, |position, estimate, out| {
        let estimate = estimate.with_context(|| format!("query {}", position + 1))?;
        let short = match &estimate {
            Estimate::Exact(_) => false,
            Estimate::Bounded(_) => !matches!(method, Method::Bounds | Method::PaperBounds),
            Estimate::Sampled(sample) => !sample.precise,
        };
        if out.json {
            out.object(&object(&estimate, method))?;
        } else {
            let remark = if short {
                "; the limits allowed no better"
            } else {
                ""
            };
            writeln!(
                out,
                "{}{}{remark}",
                args.label(position),
                words(&estimate, method)
            )?;
        }
        Ok(Status::open_if(short))
    })
}

fn object(estimate: &Estimate, method: Method) -> Value {
    let mut object = json!({"method": match estimate {
        Estimate::Exact(_) => "exact",
        Estimate::Bounded(_) if method == Method::PaperBounds => "paper-bounds",
        Estimate::Bounded(_) => "bounds",
        Estimate::Sampled(_) => "sample",
    }});
    if let Some(probability) = estimate.probability() {
        object["probability"] = probability.value().into();
        object["log_probability"] = probability.ln().into();
    }
    let Bounds { lower, upper } = estimate.bounds();
    // Rounding an upper bound down to 0 would claim too much.
    let ceiling = if upper.is_zero() {
        0.0
    } else {
        upper.value().max(f64::MIN_POSITIVE)
    };
    (object["lower"], object["upper"]) = (lower.value().into(), ceiling.into());
    (object["log_lower"], object["log_upper"]) = (lower.ln().into(), upper.ln().into());
    if let Estimate::Sampled(sample) = estimate {
        object["interval"] = json!([sample.interval.lower.value(), sample.interval.upper.value()]);
        (object["samples"], object["unknown_samples"]) =
            (sample.nets.into(), sample.unknown.into());
    }
    object
}

fn words(estimate: &Estimate, method: Method) -> String {
    let range = |Bounds { lower, upper }| format!("between {lower} and {upper}");
    match estimate {
        Estimate::Exact(probability) => format!("probability {probability} (exact)"),
        Estimate::Bounded(bounds) if method == Method::PaperBounds => {
            format!("probability {} (the paper's bounds)", range(*bounds))
        }
        Estimate::Bounded(bounds) => format!("probability {} (proven bounds)", range(*bounds)),
        Estimate::Sampled(sample) => format!(
            "probability about {:.4} (sampled from {} nets: with 95% confidence {}, and proven {})",
            sample.probability,
            sample.nets,
            range(sample.interval),
            range(sample.bounds),
        ),
    }
}
