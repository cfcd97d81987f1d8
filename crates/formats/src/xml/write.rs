//! Writes the form that other tools read most safely: no byte-order mark, a `STATEMENT-ID`, every
//! parent in every row, and adjacent pairs best first.

use std::io::{self, Write};

use cpnet_core::{CpNet, Pair, Variables};
use quick_xml::escape::escape;

use super::split;
use crate::listing::{self, Escaped};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

pub fn write(out: &mut dyn Write, net: &CpNet) -> io::Result<()> {
    let variables = net.variables();
    let names = escaped(variables)?;
    let has = |name: &str, value: &str| {
        variables
            .var(name)
            .and_then(|var| variables.value(var, value))
            .is_ok()
    };
    writeln!(out, "{DECLARATION}\n<PREFERENCE-SPECIFICATION>")?;
    for var in variables.vars() {
        writeln!(out, "<PREFERENCE-VARIABLE>")?;
        element(out, 1, "VARIABLE-NAME", &[names.name(var)])?;
        names
            .values(var)
            .iter()
            .try_for_each(|value| element(out, 1, "DOMAIN-VALUE", &[value]))?;
        writeln!(out, "</PREFERENCE-VARIABLE>")?;
    }
    for var in variables.vars() {
        let name = variables.name(var);
        for (number, entry) in (1..).zip(listing::of_cpt(net.table(var))) {
            writeln!(out, "<PREFERENCE-STATEMENT>")?;
            element(
                out,
                1,
                "STATEMENT-ID",
                &[&format!("p{}_{number}", var.index() + 1)],
            )?;
            element(out, 1, "PREFERENCE-VARIABLE", &[names.name(var)])?;
            for (parent, value) in entry.when() {
                check_cut(
                    [variables.name(parent), variables.value_name(parent, value)],
                    '=',
                    has,
                )?;
                element(
                    out,
                    1,
                    "CONDITION",
                    &[names.name(parent), "=", names.value(parent, value)],
                )?;
            }
            for &[better, worse] in entry.ranking.array_windows() {
                let pair = [better, worse].map(|value| variables.value_name(var, value));
                check_cut(pair, ':', |a, b| has(name, a) && has(name, b))?;
                element(
                    out,
                    1,
                    "PREFERENCE",
                    &[names.value(var, better), ":", names.value(var, worse)],
                )?;
            }
            writeln!(out, "</PREFERENCE-STATEMENT>")?;
        }
    }
    writeln!(out, "</PREFERENCE-SPECIFICATION>")
}

pub fn write_query(
    out: &mut dyn Write,
    variables: &Variables,
    pair: &Pair,
    net_file: &str,
) -> io::Result<()> {
    let names = escaped(variables)?;
    writeln!(out, "{DECLARATION}\n<PREFERENCE-QUERY>")?;
    element(
        out,
        1,
        "PREFERENCE-SPECIFICATION-FILENAME",
        &[&escape(net_file)],
    )?;
    element(out, 1, "QUERY-TYPE", &["DOMINANCE"])?;
    for (label, outcome) in [("BETTER", &pair.better), ("WORSE", &pair.worse)] {
        writeln!(out, "  <OUTCOME>")?;
        element(out, 2, "LABEL", &[label])?;
        for (var, value) in outcome {
            writeln!(out, "    <ASSIGNMENT>")?;
            element(out, 3, "PREFERENCE-VARIABLE", &[names.name(var)])?;
            element(out, 3, "VALUATION", &[names.value(var, value)])?;
            writeln!(out, "    </ASSIGNMENT>")?;
        }
        writeln!(out, "  </OUTCOME>")?;
    }
    writeln!(out, "</PREFERENCE-QUERY>")
}

fn element(out: &mut dyn Write, depth: usize, tag: &str, text: &[&str]) -> io::Result<()> {
    let parts = [
        &[&"      "[..2 * depth], "<", tag, ">"][..],
        text,
        &["</", tag, ">\n"],
    ];
    parts
        .into_iter()
        .flatten()
        .try_for_each(|part: &&str| out.write_all(part.as_bytes()))
}

fn escaped(variables: &Variables) -> io::Result<Escaped> {
    let mut names = variables
        .vars()
        .flat_map(|var| variables[var].values.iter().chain([&variables[var].name]));
    let unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    match names.find(|name| name.trim() != *name || name.contains(unfit)) {
        Some(name) => Err(lossy(name)),
        None => Ok(Escaped::new(variables, |name| escape(name).into_owned())),
    }
}

/// Refuses two names that would not come apart again.
fn check_cut(parts: [&str; 2], sign: char, known: impl Fn(&str, &str) -> bool) -> io::Result<()> {
    if !parts.iter().any(|part| part.contains(sign)) {
        return Ok(());
    }
    let joined = format!("{}{sign}{}", parts[0], parts[1]);
    if split(&joined, sign, known) == parts {
        Ok(())
    } else {
        Err(lossy(&joined))
    }
}

fn lossy(text: &str) -> io::Error {
    io::Error::other(format!(
        "XML would not read {text:?} back unchanged; use .ron, .json or .csv"
    ))
}
