//! A dominance query as a sequential circuit in BLIF, for a model checker.

use std::fmt::{Error, Write};

use cpnet_core::{CpNet, Pair, Value, Var};

/// Latches `s` hold the outcome in binary, starting at the worse one. In one step each variable, in
/// declared order, takes the value on its inputs `i` if that is an improvement, which gives the
/// next outcome. What it then outweighs takes the values on the inputs `j`. The output rises at the better outcome.
pub fn blif(net: &CpNet, pair: &Pair) -> Result<String, Error> {
    let variables = net.variables();
    let mut circuit = Circuit {
        net,
        text: String::new(),
        jumps: vec![Vec::new(); variables.len()],
        current: variables.vars().map(|_| "s".to_owned()).collect(),
    };
    let all = |kind| -> String { (variables.vars().map(|var| circuit.wires(kind, var))).collect() };
    let goal: String = pair.better.iter().map(|held| circuit.code(held)).collect();
    circuit.text = format!(
        ".model dominance\n.inputs{}{}\n.outputs goal\n.names{} goal\n{goal} 1\n",
        all("i"),
        if net.has_importance() {
            all("j")
        } else {
            String::new()
        },
        all("s")
    );
    for var in variables.vars() {
        circuit.flip(var)?;
    }
    for (var, value) in &pair.worse {
        circuit.jump(var)?;
        for bit in circuit.bits(var) {
            let (x, last) = (var.index(), &circuit.current[var.index()]);
            let first = value.index() >> bit & 1;
            writeln!(circuit.text, ".latch {last}{x}_{bit} s{x}_{bit} {first}")?;
        }
    }
    Ok(circuit.text + ".end\n")
}

struct Circuit<'a> {
    net: &'a CpNet,
    text: String,
    /// The kind of the wires that hold each variable's value at this point of the step.
    current: Vec<String>,
    /// The signals that have let each variable jump since its wires were last read.
    jumps: Vec<Vec<String>>,
}

impl Circuit<'_> {
    fn bits(&self, var: Var) -> std::ops::Range<u32> {
        0..self.net.variables().size(var).next_power_of_two().ilog2()
    }

    fn wires(&self, kind: &str, var: Var) -> String {
        let wire = |bit| format!(" {kind}{}_{bit}", var.index());
        self.bits(var).map(wire).collect()
    }

    fn held(&self, var: Var) -> String {
        self.wires(&self.current[var.index()], var)
    }

    fn code(&self, (var, value): (Var, Value)) -> String {
        let digit = |bit| ['0', '1'][value.index() >> bit & 1];
        self.bits(var).map(digit).collect()
    }

    /// A signal that holds where its inputs match one of the patterns.
    fn define(&mut self, name: &str, inputs: &str, patterns: &[String]) -> Result<(), Error> {
        let inputs = if patterns.is_empty() { "" } else { inputs };
        writeln!(self.text, ".names{inputs} {name}")?;
        (patterns.iter()).try_for_each(|pattern| writeln!(self.text, "{pattern} 1"))
    }

    /// Lets a variable take its `inputs` where `signal` holds, on new wires of this `kind`.
    fn switch(&mut self, var: Var, signal: &str, inputs: &str, kind: String) -> Result<(), Error> {
        let (x, old) = (var.index(), &self.current[var.index()]);
        for bit in self.bits(var) {
            let wires = format!("{inputs}{x}_{bit} {old}{x}_{bit} {kind}{x}_{bit}");
            writeln!(self.text, ".names {signal} {wires}\n11- 1\n0-1 1")?;
        }
        self.current[x] = kind;
        Ok(())
    }

    /// A variable's turn. The signal `f` says that it flips.
    fn flip(&mut self, var: Var) -> Result<(), Error> {
        let (x, table) = (var.index(), self.net.table(var));
        let tests = self
            .net
            .importance_of(var)
            .iter()
            .flat_map(|rule| rule.when());
        for read in tests
            .map(|test| test.var())
            .chain(table.parents().iter().copied())
            .chain([var])
        {
            self.jump(read)?;
        }
        let parents: String = table.parents().iter().map(|&y| self.held(y)).collect();
        let values = Value::range(self.net.variables().size(var));
        let is_complete = table
            .incomplete_row(self.net.variables().size(var))
            .is_none();
        let mut cases = Vec::new();
        // A signal for two values says whether the parents' row prefers the first. In a complete
        // table it serves for both directions.
        for (a, b) in (values.clone()).flat_map(|a| values.clone().map(move |b| (a, b))) {
            let rows = table.iter().filter(|(_, order)| order.prefers(a, b));
            let code = |(row, _)| {
                table
                    .parents()
                    .context(row)
                    .map(|at| self.code(at))
                    .collect()
            };
            let rows: Vec<String> = rows.map(code).collect();
            if if is_complete { a <= b } else { rows.is_empty() } {
                continue;
            }
            let decider = format!("p{x}_{}_{}", a.index(), b.index());
            self.define(&decider, &parents, &rows)?;
            let [a, b] = [a, b].map(|value| self.code((var, value)));
            let mut patterns = vec![format!("{b}{a}1")];
            patterns.extend(is_complete.then(|| format!("{a}{b}0")));
            let inputs = format!("{}{} {decider}", self.held(var), self.wires("i", var));
            self.define(&format!("c{decider}"), &inputs, &patterns)?;
            cases.push(format!("c{decider}"));
        }
        self.any(&format!("f{x}"), &cases)?;
        self.outweigh(var)?;
        self.switch(var, &format!("f{x}"), "i", "n".to_owned())
    }

    /// The signals `r` for the rule that a variable's flip uses. Inputs `k` choose among several.
    fn outweigh(&mut self, var: Var) -> Result<(), Error> {
        let (x, rules) = (var.index(), self.net.importance_of(var));
        for (number, rule) in rules.iter().enumerate() {
            assert!(
                rule.order().is_none(),
                "these families have no rules for single pairs"
            );
            let name = format!("r{x}_{number}");
            let (mut inputs, mut pattern) = (format!(" f{x}"), "1".to_owned());
            for test in rule.when() {
                let holds = format!("{name}_{}", test.var().index());
                let codes = Vec::from_iter(
                    test.named()
                        .iter()
                        .map(|value| self.code((test.var(), value))),
                );
                self.define(&holds, &self.held(test.var()), &codes)?;
                (inputs, pattern) = (inputs + " " + &holds, pattern + "1");
            }
            for bit in 0..rules.len().next_power_of_two().ilog2() {
                if number == 0 {
                    writeln!(self.text, ".inputs k{x}_{bit}")?;
                }
                inputs += &format!(" k{x}_{bit}");
                pattern.push(['0', '1'][number >> bit & 1]);
            }
            self.define(&name, &inputs, &[pattern])?;
            (rule.outweighs().iter()).for_each(|less| self.jumps[less.index()].push(name.clone()));
        }
        Ok(())
    }

    /// Lets a variable take its inputs `j`, if they are a value and some rule has allowed that.
    fn jump(&mut self, var: Var) -> Result<(), Error> {
        let rules = std::mem::take(&mut self.jumps[var.index()]);
        let Some(last) = rules.last() else {
            return Ok(());
        };
        let kind = format!("{last}_{}_", var.index());
        self.any(&format!("a{kind}"), &rules)?;
        let values = self.net.variables().values(var);
        let codes = Vec::from_iter(values.map(|value| self.code((var, value)) + "1"));
        self.define(
            &format!("b{kind}"),
            &format!("{} a{kind}", self.wires("j", var)),
            &codes,
        )?;
        self.switch(var, &format!("b{kind}"), "j", format!("m{kind}"))
    }

    fn any(&mut self, name: &str, signals: &[String]) -> Result<(), Error> {
        match signals.len() {
            0 => writeln!(self.text, ".names {name}"),
            count => {
                let (inputs, none) = (signals.join(" "), "0".repeat(count));
                writeln!(self.text, ".names {inputs} {name}\n{none} 0")
            }
        }
    }
}
