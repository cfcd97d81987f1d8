//! A dominance query as a sequential circuit in BLIF, for a model checker.

use std::fmt::{Error, Write};

use cpnet_core::{CpNet, Pair, Value, Var};

/// Latches `s` hold the outcome in binary, starting at the worse one. In one step each variable, in
/// topological order, takes the value on its inputs `i` if that is an improvement, which gives the
/// next outcome `n`. The output rises at the better outcome.
pub fn blif(net: &CpNet, pair: &Pair) -> Result<String, Error> {
    let variables = net.variables();
    let bits = |var| 0..variables.size(var).next_power_of_two().ilog2();
    let wires = |kind: char, var: Var| -> String {
        bits(var)
            .map(|bit| format!(" {kind}{}_{bit}", var.index()))
            .collect()
    };
    let code = |(var, value): (Var, Value)| -> String {
        bits(var)
            .map(|bit| {
                if value.index() >> bit & 1 == 1 {
                    '1'
                } else {
                    '0'
                }
            })
            .collect()
    };
    let all = |kind| -> String { variables.vars().map(|var| wires(kind, var)).collect() };
    let mut text = format!(".model dominance\n.inputs{}\n.outputs goal\n", all('i'));
    for (var, table) in variables.vars().zip(net.tables()) {
        let (x, values) = (var.index(), Value::range(variables.size(var)));
        let parents: String = table
            .parents()
            .iter()
            .map(|&parent| wires('n', parent))
            .collect();
        let (mut cases, mut deciders) = (Vec::new(), String::new());
        // One signal for each two values says which of them the parents' row prefers.
        for (a, b) in values
            .clone()
            .flat_map(|a| values.clone().take(a.index()).map(move |b| (a, b)))
        {
            let decider = format!(" p{x}_{}_{}", a.index(), b.index());
            let rows: Vec<_> = table
                .iter()
                .filter(|(_, order)| order.prefers(a, b))
                .collect();
            writeln!(
                text,
                ".names{}{decider}",
                if rows.is_empty() { "" } else { &parents }
            )?;
            for (row, _) in rows {
                writeln!(
                    text,
                    "{} 1",
                    table.parents().context(row).map(code).collect::<String>()
                )?;
            }
            deciders += &decider;
            cases.push([(b, a, '1'), (a, b, '0')]);
        }
        writeln!(
            text,
            ".names{}{}{deciders} f{x}",
            wires('s', var),
            wires('i', var)
        )?;
        for (index, case) in cases.iter().enumerate() {
            let (before, after) = ("-".repeat(index), "-".repeat(cases.len() - index - 1));
            for &(from, to, decided) in case {
                writeln!(
                    text,
                    "{}{}{before}{decided}{after} 1",
                    code((var, from)),
                    code((var, to))
                )?;
            }
        }
        for bit in bits(var) {
            writeln!(
                text,
                ".names f{x} i{x}_{bit} s{x}_{bit} n{x}_{bit}\n11- 1\n0-1 1"
            )?;
            writeln!(
                text,
                ".latch n{x}_{bit} s{x}_{bit} {}",
                pair.worse[var].index() >> bit & 1
            )?;
        }
    }
    writeln!(
        text,
        ".names{} goal\n{} 1\n.end",
        all('s'),
        pair.better.iter().map(code).collect::<String>()
    )?;
    Ok(text)
}
