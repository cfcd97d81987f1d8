//! Writes the older form, in which CRISNER has its TCP-nets.

use std::io::{self, Write};

use cpnet_core::CpNet;

use super::write::{DECLARATION, all_names, check_cuts, element, escaped, lossy, spell_out};
use crate::ErrorKind;
use crate::listing::joined;

pub fn write_network(out: &mut dyn Write, net: &CpNet) -> io::Result<()> {
    let variables = net.variables();
    let names = escaped(variables)?;
    if let Some(name) = all_names(variables).find(|name| name.contains(',')) {
        return Err(lossy(name));
    }
    let mut rules = net.importance().iter();
    if let Some(rule) = rules.find(|rule| !rule.when().is_empty() || rule.order().is_some()) {
        return Err(ErrorKind::Lossy
            .because(format!(
                "a NETWORK holds only importance that has no condition and no `prefer`, unlike that of `{}`; use the format xml",
                variables.name(rule.var())
            ))
            .into());
    }
    let mut text = format!("{DECLARATION}\n<NETWORK>\n");
    for var in variables.vars() {
        text += "<VARIABLE TYPE=\"preference\">\n";
        element(&mut text, 1, "NAME", &[names.name(var)]);
        (names.values(var).iter()).for_each(|value| element(&mut text, 1, "OUTCOME", &[value]));
        text += "</VARIABLE>\n";
    }
    for var in variables.vars() {
        text += "<CONDITIONAL-PREFERENCE>\n";
        element(&mut text, 1, "FOR", &[names.name(var)]);
        for &parent in net.table(var).parents().iter() {
            element(&mut text, 1, "GIVEN", &[names.name(parent)]);
        }
        text += "  <TABLE>\n";
        spell_out(net, var, &[], |when, ranking, _| {
            check_cuts(variables, var, when, ranking, '>')?;
            text += "    <CPTROW><PARENTVALUE>";
            names.assignment(&mut text, when.iter().copied(), ["=", ","]);
            text += "</PARENTVALUE><PREFERENCE>";
            joined(
                &mut text,
                ranking.array_windows(),
                ",",
                |text, &[better, worse]| {
                    text.extend([names.value(var, better), "&gt;", names.value(var, worse)]);
                },
            );
            text += "</PREFERENCE></CPTROW>\n";
            out.write_all(std::mem::take(&mut text).as_bytes())
        })?;
        text += "  </TABLE>\n</CONDITIONAL-PREFERENCE>\n";
    }
    for rule in net.importance() {
        text += "<REL-IMP>\n";
        element(&mut text, 1, "IMP-VARIABLE", &[names.name(rule.var())]);
        for &lesser in rule.outweighs() {
            element(&mut text, 1, "IMP-THAN", &[names.name(lesser)]);
        }
        text += "</REL-IMP>\n";
    }
    writeln!(out, "{text}</NETWORK>")
}
