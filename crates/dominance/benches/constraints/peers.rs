//! Runs OR-tools, asprin and toulbar2 through Python.

use std::io::Write;
use std::process::{Command, Stdio};

use cpnet_constraints::Rule;
use cpnet_core::{Outcome, Value, Var};

use crate::cases::Case;

pub struct Peers {
    pub python: String,
    pub seconds: u64,
}

impl Peers {
    /// A peer's milliseconds of processor time, and its outcomes. `None` if it is missing or slow.
    pub fn run(&self, task: &str, case: &Case) -> Option<(f64, Vec<Outcome>)> {
        let mut child = Command::new(&self.python)
            .args([
                "-c",
                include_str!("peers.py"),
                task,
                &self.seconds.to_string(),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let written = child.stdin.take()?.write_all(json(case).as_bytes());
        let text = String::from_utf8(written.and(child.wait_with_output()).ok()?.stdout).ok()?;
        let after = |word| text.lines().filter_map(move |line| line.strip_prefix(word));
        let outcome = |line: &str| Outcome::from_indices(line.split(' ').flat_map(str::parse));
        let seconds: f64 = after("seconds ").next()?.parse().ok()?;
        Some((1e3 * seconds, after("outcome ").map(outcome).collect()))
    }
}

fn json(
    Case {
        net,
        probable,
        constraints,
    }: &Case,
) -> String {
    let (variables, mut clauses, mut tables) = (net.variables(), Vec::new(), Vec::new());
    let numbers = |vars: &[Var]| Vec::from_iter(vars.iter().map(|var| var.index()));
    let values = |row: &Vec<Value>| Vec::from_iter(row.iter().map(|value| value.index()));
    for stated in constraints.list() {
        match &stated.rule {
            Rule::Clause(tests) => {
                clauses.push(Vec::from_iter(tests.iter().map(|test| {
                    [test.var().index(), usize::from(test.holds(Value::new(1)))]
                })))
            }
            Rule::Among(tuples) => {
                let rows = tuples.rows.iter().map(values);
                tables.push(Vec::from_iter(
                    [numbers(&tuples.vars)].into_iter().chain(rows),
                ));
            }
            other => panic!("the peers are not given {other:?}"),
        }
    }
    let (mut sizes, mut parents, mut rows, mut tops) = (vec![], vec![], vec![], vec![]);
    let mut scopes = Vec::new();
    for var in variables.vars() {
        let (size, table) = (variables.size(var), net.table(var));
        sizes.push(size);
        parents.push(numbers(table.parents()));
        rows.push(Vec::from_iter(
            table.rows().iter().map(|row| values(&row.ranking(size))),
        ));
        let chances = probable.table(var).terms()[0].table.rows().iter();
        let chances = chances.flat_map(|row| Value::range(size).map(|v| row.top(v).to_f64()));
        tops.push(Vec::from_iter(chances));
        scopes.push(numbers(&[probable.table(var).parents(), &[var]].concat()));
    }
    let order = numbers(net.graph().order().unwrap_or_default());
    format!(
        r#"{{"sizes": {sizes:?}, "order": {order:?}, "parents": {parents:?}, "rows": {rows:?},
        "scopes": {scopes:?}, "tops": {tops:?}, "clauses": {clauses:?}, "tables": {tables:?}}}"#
    )
}
