//! Writes the form that other tools read most safely: no byte-order mark, a `STATEMENT-ID`, every
//! parent in every row, and adjacent pairs best first.

use std::io::{self, Write};

use cpnet_core::{CpNet, Importance, Order, Pair, Parents, Row, Value, Var, Variables};
use quick_xml::escape::escape;

use super::split;
use crate::ErrorKind;
use crate::error::Cause;
use crate::listing::Escaped;

pub(super) const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

pub fn write(out: &mut dyn Write, net: &CpNet) -> io::Result<()> {
    let variables = net.variables();
    let names = escaped(variables)?;
    let mut text = format!("{DECLARATION}\n<PREFERENCE-SPECIFICATION>\n");
    for var in variables.vars() {
        text += "<PREFERENCE-VARIABLE>\n";
        element(&mut text, 1, "VARIABLE-NAME", &[names.name(var)]);
        for value in names.values(var) {
            element(&mut text, 1, "DOMAIN-VALUE", &[value]);
        }
        text += "</PREFERENCE-VARIABLE>\n";
    }
    let has_signs = all_names(variables).any(|name| name.contains(['=', ':']));
    for var in variables.vars() {
        let mut number = 0;
        spell_out(net, var, net.importance_of(var), |when, ranking, lesser| {
            if has_signs {
                check_cuts(variables, var, when, ranking, ':')?;
            }
            number += 1;
            text += "<PREFERENCE-STATEMENT>\n";
            element(
                &mut text,
                1,
                "STATEMENT-ID",
                &[&format!("p{}_{number}", var.index() + 1)],
            );
            element(&mut text, 1, "PREFERENCE-VARIABLE", &[names.name(var)]);
            for &(parent, value) in when {
                element(
                    &mut text,
                    1,
                    "CONDITION",
                    &[names.name(parent), "=", names.value(parent, value)],
                );
            }
            for &[better, worse] in ranking.array_windows() {
                element(
                    &mut text,
                    1,
                    "PREFERENCE",
                    &[names.value(var, better), ":", names.value(var, worse)],
                );
            }
            for &other in lesser {
                element(&mut text, 1, "REGARDLESS-OF", &[names.name(other)]);
            }
            text += "</PREFERENCE-STATEMENT>\n";
            out.write_all(text.as_bytes())?;
            text.clear();
            Ok(())
        })?;
    }
    writeln!(out, "{text}</PREFERENCE-SPECIFICATION>")
}

/// Gives `write` each chain of each row of the variable's table, after the row's conditions and
/// before what it outweighs by these rules. A table with parents and no preference keeps them
/// through one empty chain.
pub(super) fn spell_out(
    net: &CpNet,
    var: Var,
    rules: &[Importance],
    mut write: impl FnMut(&[(Var, Value)], &[Value], &[Var]) -> io::Result<()>,
) -> io::Result<()> {
    let (table, mut when) = (net.table(var), Vec::new());
    let mut is_written = vec![false; table.rows().len()];
    for rule in rules {
        let tested = rule.when().iter().map(|test| test.var());
        let parents = Parents::new(
            net.variables(),
            var,
            tested.chain(table.parents().iter().copied()),
        );
        let parents = parents.map_err(Cause::from)?;
        for context in parents.satisfying(rule.when()) {
            when = parents.context(context).collect();
            let value_of = |parent| when[when.partition_point(|pair| pair.0 < parent)].1;
            let row = table.parents().row_with(value_of);
            let order = rule.order().unwrap_or(&table[row]);
            is_written[row.index()] |= parents == *table.parents() && *order == table[row];
            (order.chains().iter()).try_for_each(|chain| write(&when, chain, rule.outweighs()))?;
        }
    }
    for (row, order) in table.iter().filter(|(row, _)| !is_written[row.index()]) {
        when.clear();
        when.extend(table.parents().context(row));
        (order.chains().iter()).try_for_each(|chain| write(&when, chain, &[]))?;
    }
    if !table.parents().is_empty() && table.rows().iter().all(Order::is_empty) {
        write(
            &Vec::from_iter(table.parents().context(Row::new(0))),
            &[],
            &[],
        )?;
    }
    Ok(())
}

pub fn write_query(
    out: &mut dyn Write,
    variables: &Variables,
    pair: &Pair,
    net_file: &str,
) -> io::Result<()> {
    let names = escaped(variables)?;
    let mut text = format!("{DECLARATION}\n<PREFERENCE-QUERY>\n");
    element(
        &mut text,
        1,
        "PREFERENCE-SPECIFICATION-FILENAME",
        &[&escape(net_file)],
    );
    element(&mut text, 1, "QUERY-TYPE", &["DOMINANCE"]);
    for (label, outcome) in [("BETTER", &pair.better), ("WORSE", &pair.worse)] {
        text += "  <OUTCOME>\n";
        element(&mut text, 2, "LABEL", &[label]);
        for (var, value) in outcome {
            text += "    <ASSIGNMENT>\n";
            element(&mut text, 3, "PREFERENCE-VARIABLE", &[names.name(var)]);
            element(&mut text, 3, "VALUATION", &[names.value(var, value)]);
            text += "    </ASSIGNMENT>\n";
        }
        text += "  </OUTCOME>\n";
    }
    writeln!(out, "{text}</PREFERENCE-QUERY>")
}

/// Inlined, so that the fixed parts are copied as constants.
#[inline(always)]
pub(super) fn element(text: &mut String, depth: usize, tag: &str, parts: &[&str]) {
    text.push_str(&"      "[..2 * depth]);
    text.push('<');
    text.push_str(tag);
    text.push('>');
    parts.iter().for_each(|part| text.push_str(part));
    text.push_str("</");
    text.push_str(tag);
    text.push_str(">\n");
}

pub(super) fn all_names(variables: &Variables) -> impl Iterator<Item = &String> {
    variables
        .vars()
        .flat_map(|var| variables[var].values.iter().chain([&variables[var].name]))
}

pub(super) fn escaped(variables: &Variables) -> io::Result<Escaped> {
    let unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    match all_names(variables).find(|name| name.trim() != *name || name.contains(unfit)) {
        Some(name) => Err(lossy(name)),
        None => Ok(Escaped::new(variables, |name| escape(name).into_owned())),
    }
}

pub(super) fn check_cuts(
    variables: &Variables,
    var: Var,
    when: &[(Var, Value)],
    ranking: &[Value],
    sign: char,
) -> io::Result<()> {
    let has = |name: &str, value: &str| {
        variables
            .var(name)
            .and_then(|var| variables.value(var, value))
            .is_ok()
    };
    for &(parent, value) in when {
        check_cut(
            [variables.name(parent), variables.value_name(parent, value)],
            '=',
            has,
        )?;
    }
    let name = variables.name(var);
    ranking.array_windows().try_for_each(|pair: &[_; 2]| {
        check_cut(
            pair.map(|value| variables.value_name(var, value)),
            sign,
            |a, b| has(name, a) && has(name, b),
        )
    })
}

/// Refuses two names that would not come apart again.
fn check_cut(parts: [&str; 2], sign: char, known: impl Fn(&str, &str) -> bool) -> io::Result<()> {
    let joined = format!("{}{sign}{}", parts[0], parts[1]);
    if *split(&joined, sign, known) == parts {
        Ok(())
    } else {
        Err(lossy(&joined))
    }
}

pub(super) fn lossy(text: &str) -> io::Error {
    let cause = format!("XML would not read {text:?} back unchanged; use .ron, .json or .csv");
    ErrorKind::Lossy.because(cause).into()
}
