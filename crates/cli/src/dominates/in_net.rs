//! Yes or no, in one CP-net.

use std::io::Write;

use anyhow::Result;
use cpnet_core::{CpNet, Flip, Outcome, Pair};
use cpnet_dominance::{Answer, Solver, Verdict};
use cpnet_formats::Document;
use serde::Serialize;

use super::{Args, print_each};
use crate::output::{Output, Status, counted};

#[derive(Serialize)]
struct Line<'a> {
    answer: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flips: Option<Vec<Step<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
struct Step<'a> {
    variable: &'a str,
    to: &'a str,
}

/// Answers in a net, whose statements `document` has if it was read from a file.
pub fn run(
    args: &Args,
    net: &CpNet,
    document: Option<&Document>,
    pairs: &[Pair],
    out: &mut Output,
) -> Result<Status> {
    let solver = Solver::new(net).with_budget(args.limits.budget());
    let results: Box<dyn Iterator<Item = _>> = if args.explain {
        Box::new(
            solver
                .answers(pairs)
                .map(|answer| answer.map(|answer| (answer.verdict(), Some(answer)))),
        )
    } else {
        Box::new(
            solver
                .verdicts(pairs)
                .map(|verdict| verdict.map(|verdict| (verdict, None))),
        )
    };
    let variables = net.variables();
    print_each(pairs.len(), results, out, |position, result, out| {
        let ((verdict, answer), pair) = (result?, &pairs[position]);
        let (flips, reason) = match (&answer, verdict) {
            (Some(Answer::Yes(flips)), _) => (Some(flips), None),
            (Some(Answer::No(reason)), _) => (None, Some(reason.describe(variables))),
            (_, Verdict::Unknown(cause)) => (None, Some(cause.to_string())),
            _ => (None, None),
        };
        if out.json {
            let step = |&Flip { var, to }| Step {
                variable: variables.name(var),
                to: variables.value_name(var, to),
            };
            let flips = flips.map(|flips| flips.iter().map(step).collect());
            let method = document.is_none().then_some("most-probable");
            out.object(&Line {
                answer: word(verdict),
                method,
                flips,
                reason,
            })?;
        } else {
            let reason = reason
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            writeln!(out, "{}{}{reason}", args.label(position), word(verdict))?;
            if let Some(flips) = flips {
                explain(net, document, &pair.worse, flips, out)?;
            }
            if args.queries.is_none() {
                let reverse = solver.verdict(&pair.worse, &pair.better)?;
                writeln!(out, "{}", both_ways(pair, verdict, reverse))?;
            }
        }
        Ok(Status::open_if(matches!(verdict, Verdict::Unknown(_))))
    })
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Yes => "yes",
        Verdict::No => "no",
        Verdict::Unknown(_) => "unknown",
    }
}

fn both_ways(pair: &Pair, verdict: Verdict, reverse: Verdict) -> &'static str {
    match (verdict, reverse) {
        _ if pair.better == pair.worse => {
            "The outcomes are equal, so the reverse does not hold either."
        }
        (Verdict::Yes, Verdict::Yes) => "The reverse holds too, so the net is inconsistent.",
        (_, Verdict::Yes) => "The reverse holds: the second outcome is preferred to the first.",
        (Verdict::No, Verdict::No) => {
            "The reverse does not hold either: the outcomes are incomparable."
        }
        (_, Verdict::No) => "The reverse does not hold.",
        (_, Verdict::Unknown(_)) => "Whether the reverse holds is unknown.",
    }
}

/// Each flip with the statements that allow it.
fn explain(
    net: &CpNet,
    document: Option<&Document>,
    worse: &Outcome,
    flips: &[Flip],
    out: &mut Output,
) -> Result<()> {
    let variables = net.variables();
    writeln!(
        out,
        "  From the second outcome, {} to the first:",
        counted(flips.len(), "improving flip")
    )?;
    let mut at = worse.clone();
    for (number, &flip) in (1..).zip(flips) {
        let (var, table) = (flip.var, net.table(flip.var));
        let words = |order, when: String| variables.describe_order(var, order) + &when;
        let why: Vec<String> = match document {
            Some(document) => (document.support(&at, flip).iter())
                .map(|cited| {
                    let when = variables.describe_when(cited.statement.when.iter().copied());
                    format!(
                        "line {}: {}",
                        cited.line,
                        words(&cited.statement.order, when)
                    )
                })
                .collect(),
            None => vec![words(
                table.at(&at),
                variables.describe_when(table.parents().iter().map(|&p| (p, at[p]))),
            )],
        };
        let [from, to] = [at[var], flip.to].map(|value| variables.value_name(var, value));
        writeln!(
            out,
            "  {number}. {}: {from} → {to}  ({})",
            variables.name(var),
            why.join("; ")
        )?;
        at[var] = flip.to;
    }
    Ok(())
}
