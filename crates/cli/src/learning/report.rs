//! Nets and agreements, in words and in JSON.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str};
use cpnet_core::{CpNet, Row, Table, Var};
use cpnet_learn::{Agreement, Basis, Evidence};
use itertools::Itertools;
use serde_json::{Map, Value as Json, json};

use super::interim::{Output, counted};

/// The rows of the net, parents first. A variable's rows without a preference or any support are
/// left out, unless that is all it has.
fn rows<'a>(
    net: &'a CpNet,
    support: Option<&'a [Table<Evidence>]>,
) -> impl Iterator<Item = (Var, Row, Option<Evidence>)> + 'a {
    let order = net.graph().order().expect("learned nets are acyclic");
    order.iter().flat_map(move |&var| {
        let table = net.table(var);
        table.iter().filter_map(move |(row, order)| {
            let support = support.map(|all| all[var.index()][row]);
            let blank = order.is_empty() && support == Some(Evidence::default());
            (!blank || table.rows().len() == 1).then_some((var, row, support))
        })
    })
}

/// The net in words, at most `most` rows of it, each with its support if there is any.
pub fn write_net(
    out: &mut Output,
    net: &CpNet,
    support: Option<&[Table<Evidence>]>,
    most: usize,
) -> io::Result<()> {
    let variables = net.variables();
    let mut rows = rows(net, support);
    let lines = (rows.by_ref().take(most)).map(|(var, row, support)| {
        let table = net.table(var);
        let when = variables.describe_when(table.parents().context(row));
        let words = format!(
            "{}{when}: {}",
            variables.name(var),
            variables.describe_order(var, &table[row])
        );
        (words, support.map(describe_support).unwrap_or_default())
    });
    let lines = lines.collect_vec();
    let width = lines
        .iter()
        .map(|line| measure_text_width(&line.0))
        .filter(|&width| width < 60)
        .max();
    for (words, support) in lines {
        let words = pad_str(&words, width.unwrap_or(0), Alignment::Left, None);
        writeln!(out, "{}", format!("  {words}   {support}").trim_end())?;
    }
    match rows.count() {
        0 => Ok(()),
        more => writeln!(
            out,
            "  … and {} (--all shows them)",
            counted(more, "more row")
        ),
    }
}

fn describe_support(
    Evidence {
        agreeing,
        opposing,
        indirect,
        ..
    }: Evidence,
) -> String {
    match (agreeing + opposing, indirect) {
        (0, 0) => "no data".to_owned(),
        (_, 0) => format!("{agreeing} for, {opposing} against"),
        _ => format!("{agreeing} for, {opposing} against, {indirect} indirect"),
    }
}

pub fn support_json(net: &CpNet, support: &[Table<Evidence>]) -> Json {
    let variables = net.variables();
    let entry = |(var, row, support): (Var, Row, Option<Evidence>)| {
        let (table, support) = (net.table(var), support.unwrap_or_default());
        let when = table.parents().context(row).map(|(parent, value)| {
            (
                variables.name(parent).to_owned(),
                json!(variables.value_name(parent, value)),
            )
        });
        let names = |chain: Vec<_>| {
            chain
                .into_iter()
                .map(|v| variables.value_name(var, v))
                .collect_vec()
        };
        json!({
            "variable": variables.name(var),
            "when": when.collect::<Map<_, _>>(),
            "prefer": table[row].chains().into_iter().map(names).collect_vec(),
            "for": support.agreeing,
            "against": support.opposing,
            "indirect": support.indirect,
        })
    };
    rows(net, Some(support)).map(entry).collect()
}

/// An agreement, beside that of a net without edges.
pub struct Compared {
    pub label: String,
    pub net: Agreement,
    pub baseline: Agreement,
}

impl Compared {
    pub fn has_unknown(&self) -> bool {
        self.net.unknown + self.baseline.unknown > 0.0
    }

    pub fn json(&self) -> Json {
        let mut object = agreement_json(&self.net);
        object["baseline"] = agreement_json(&self.baseline);
        object
    }
}

fn agreement_json(found: &Agreement) -> Json {
    let (basis, samples) = match found.basis {
        Basis::Sampled(count) => ("sampled", Some(count)),
        Basis::Walks(count) => ("walks", Some(count)),
        _ => ("exact", None),
    };
    let Agreement {
        agreement,
        disagreement,
        indecision,
        unknown,
        ..
    } = found;
    let mut object = json!({
        "agreement": agreement, "disagreement": disagreement, "indecision": indecision, "unknown": unknown, "basis": basis,
    });
    if let Some(samples) = samples {
        object["samples"] = json!(samples);
        object["standard_error"] = json!(found.standard_error());
    }
    object
}

/// A table of agreements, with a line below for each that is not exact.
pub fn write_agreements(out: &mut Output, rows: &[Compared]) -> io::Result<()> {
    let width = rows
        .iter()
        .map(|row| measure_text_width(&row.label))
        .max()
        .unwrap_or(0);
    let mut line = |label: &str, [a, b, c, d]: [String; 4]| {
        writeln!(
            out,
            "{}  {a:>9}  {b:>12}  {c:>10}  {d:>23}",
            pad_str(label, width, Alignment::Left, None)
        )
    };
    line(
        "",
        [
            "agreement",
            "disagreement",
            "indecision",
            "agreement without edges",
        ]
        .map(str::to_owned),
    )?;
    for Compared {
        label,
        net,
        baseline,
    } in rows
    {
        line(
            label,
            [
                net.agreement,
                net.disagreement,
                net.indecision,
                baseline.agreement,
            ]
            .map(percent),
        )?;
    }
    for Compared {
        label,
        net,
        baseline,
    } in rows
    {
        let error = percent(net.standard_error().unwrap_or(0.0));
        match net.basis {
            Basis::Sampled(count) => writeln!(
                out,
                "{label}: from a sample of {count}, with a standard error of {error}."
            )?,
            Basis::Walks(count) => writeln!(
                out,
                "{label}: too rare among random pairs, so these are the ends of {count} random improving walks."
            )?,
            _ => {}
        }
        if net.unknown + baseline.unknown > 0.0 {
            let [ours, theirs] = [net.unknown, baseline.unknown].map(percent);
            writeln!(
                out,
                "{label}: {ours} unknown ({theirs} without edges), because the limits ran out."
            )?;
        }
    }
    Ok(())
}

/// A percentage that shows 0 and 100 only when they are exact.
fn percent(share: f64) -> String {
    let shown = if share > 0.0 && share < 1.0 {
        share.clamp(0.0001, 0.9999)
    } else {
        share
    };
    format!("{:.2}%", 100.0 * shown)
}
