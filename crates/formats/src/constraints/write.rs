//! Saving constraints.

use std::io::{self, Write};
use std::path::Path;

use cpnet_constraints::{Constraints, Rule, Sum, Tuples};
use cpnet_core::{Condition, Fraction, Value, Var, Variables};

use super::Names;
use super::native::KIND;
use super::table::{AMOUNTS, CONDITIONS, header};
use crate::file::write_stream;
use crate::limits::FORMAT_VERSION;
use crate::native::escape;
use crate::spelling::fold;
use crate::syntax::{quote, quoted};
use crate::{Error, ErrorKind, Format, sheet, write_atomically};

/// Saves constraints atomically: any as RON or JSON, and as a table those that one can state.
pub fn write_constraints(path: impl AsRef<Path>, constraints: &Constraints) -> Result<(), Error> {
    let format = Format::of(&path)?;
    write_atomically(path, |out| emit(out, format, constraints))
}

/// As [`write_constraints`], to any writer.
pub fn write_constraints_to(
    out: &mut dyn Write,
    format: Format,
    constraints: &Constraints,
) -> Result<(), Error> {
    write_stream(out, |out| emit(out, format, constraints))
}

fn emit(out: &mut dyn Write, format: Format, constraints: &Constraints) -> io::Result<()> {
    let variables = constraints.all_variables();
    match format {
        Format::Csv | Format::Tsv => table(out, format, constraints),
        Format::Ron | Format::Json => Native { format, variables }.file(out, constraints),
        _ => {
            let cause = "constraints cannot be saved in this format; use .ron, .json, .csv or .tsv";
            Err(ErrorKind::Format.because(cause).into())
        }
    }
}

fn table(out: &mut dyn Write, format: Format, constraints: &Constraints) -> io::Result<()> {
    let lossy = || {
        let cause = "a table of constraints cannot hold all of these; use .ron or .json";
        io::Error::from(ErrorKind::Lossy.because(cause))
    };
    let (variables, sums) = (constraints.variables(), Vec::from_iter(constraints.sums()));
    let names = rustc_hash::FxHashSet::from_iter(sums.iter().map(|sum| fold(&sum.name)));
    if variables != constraints.all_variables() || names.len() < sums.len() {
        return Err(lossy());
    }
    let known = Names::new(constraints);
    let cell = |tests: &[Condition], is_turned: bool| {
        let written = tests
            .iter()
            .map(|test| match test.is_negated() == is_turned {
                true => Condition::any(test.var(), test.named()),
                false => Condition::none(test.var(), test.named()),
            });
        // A reader would take conditions that exclude each other for a slip.
        let tests = Vec::from_iter(written);
        known.check_together(&tests).map_err(|_| lossy())?;
        let words = tests.iter().map(|test| {
            let sign = if test.is_negated() { "!=" } else { "=" };
            let values = test
                .named()
                .iter()
                .map(|v| operand(variables.value_name(test.var(), v)));
            let values = Some(Vec::from_iter(values))
                .filter(|all| !all.is_empty())
                .ok_or_else(lossy)?;
            Ok(format!(
                "{}{sign}{}",
                quote(variables.name(test.var())),
                values.join(" or ")
            ))
        });
        words
            .collect::<io::Result<Vec<_>>>()
            .map(|words| words.join(", "))
    };
    let amounts = sums
        .iter()
        .flat_map(|sum| AMOUNTS.map(|kind| header(kind, &sum.name)));
    let columns = Vec::from_iter(CONDITIONS.map(str::to_owned).into_iter().chain(amounts));
    let mut table = sheet::writer(out, format);
    table.write_record(&columns)?;
    let mut line = |cells: [(usize, String); 2]| {
        let mut line = vec![String::new(); columns.len()];
        cells
            .into_iter()
            .for_each(|(column, text)| line[column] += &text);
        table.write_record(line)
    };
    let (mut cost, blank) = (CONDITIONS.len(), || (0, String::new()));
    for stated in constraints.list() {
        match &stated.rule {
            Rule::Forbid(tests) if !tests.is_empty() => line([(0, cell(tests, false)?), blank()])?,
            Rule::Clause(tests) if !tests.is_empty() => line([(0, cell(tests, true)?), blank()])?,
            Rule::Require { when, then } if !then.is_empty() => {
                line([(1, cell(when, false)?), (2, cell(then, false)?)])?
            }
            Rule::Sum(sum)
                if !sum.costs.is_empty() && (sum.limit.is_some() || sum.minimum.is_some()) =>
            {
                for term in &sum.costs {
                    line([
                        (1, cell(&term.when, false)?),
                        (cost, term.amount.to_string()),
                    ])?;
                }
                let text =
                    |bound: &Option<Fraction>| bound.iter().map(Fraction::to_string).collect();
                line([(cost + 1, text(&sum.limit)), (cost + 2, text(&sum.minimum))])?;
                cost += AMOUNTS.len();
            }
            _ => return Err(lossy()),
        }
    }
    table.flush()
}

/// A value that may stand beside `or`, and so must hold no operator.
fn operand(name: &str) -> String {
    match name
        .split_whitespace()
        .any(|word| ["or", "not"].contains(&&*fold(word)))
    {
        true => quoted(name),
        false => quote(name).into_owned(),
    }
}

/// Writes a constraint, a cost or a row to a line.
struct Native<'a> {
    format: Format,
    variables: &'a Variables,
}

impl Native<'_> {
    fn file(&self, out: &mut dyn Write, constraints: &Constraints) -> io::Result<()> {
        let hidden = self
            .variables
            .vars()
            .filter(|&var| constraints.is_hidden(var));
        let hidden = hidden.map(|var| {
            let values = self.values(var, Value::range(self.variables.size(var)));
            self.record([("name", self.name(var)), ("values", values)])
        });
        let rules = constraints
            .list()
            .iter()
            .map(|stated| self.rule(&stated.rule));
        let file = self.record([
            ("version", FORMAT_VERSION.to_string()),
            ("kind", self.text(KIND)),
            ("hidden", lines(hidden, 1)),
            ("constraints", lines(rules, 1)),
        ]);
        writeln!(out, "{file}")
    }

    fn rule(&self, rule: &Rule) -> String {
        match rule {
            Rule::Forbid(tests) => self.record([("forbid", self.tests(tests))]),
            Rule::Require { when, then } => {
                self.record([("when", self.tests(when)), ("require", self.tests(then))])
            }
            Rule::Clause(tests) => self.record([("any", self.tests(tests))]),
            Rule::Sum(sum) => self.sum(sum),
            Rule::Among(tuples) => self.tuples("among", tuples),
            Rule::Except(tuples) => self.tuples("except", tuples),
        }
    }

    fn sum(&self, sum: &Sum) -> String {
        let amount = |amount: &Fraction| self.text(&amount.to_string());
        let costs = (sum.costs.iter())
            .map(|c| self.record([("when", self.tests(&c.when)), ("cost", amount(&c.amount))]));
        let fields = [
            (!sum.name.is_empty()).then(|| ("sum", self.text(&sum.name))),
            sum.limit.as_ref().map(|limit| ("limit", amount(limit))),
            sum.minimum.as_ref().map(|least| ("minimum", amount(least))),
            Some(("costs", lines(costs, 2))),
        ];
        self.record(fields.into_iter().flatten())
    }

    fn tuples(&self, field: &str, tuples: &Tuples) -> String {
        let rows = tuples.rows.iter().map(|row| {
            let cells = tuples.vars.iter().zip(row);
            list(cells.map(|(&var, &value)| self.text(self.variables.value_name(var, value))))
        });
        let names = list(tuples.names.iter().map(|name| self.text(name)));
        let columns = list(tuples.vars.iter().map(|&var| self.name(var)));
        let names = (field == "among" && !tuples.names.is_empty()).then_some(("names", names));
        self.record(
            [("variables", columns), (field, lines(rows, 2))]
                .into_iter()
                .chain(names),
        )
    }

    fn tests(&self, tests: &[Condition]) -> String {
        let entries = tests.iter().map(|test| {
            let mut values = self.values(test.var(), test.named().iter());
            if test.is_negated() {
                values = format!("{{\"not\": {values}}}");
            }
            format!("{}: {values}", self.name(test.var()))
        });
        format!("{{{}}}", Vec::from_iter(entries).join(", "))
    }

    fn values(&self, var: Var, values: impl Iterator<Item = Value>) -> String {
        list(values.map(|value| self.text(self.variables.value_name(var, value))))
    }

    fn name(&self, var: Var) -> String {
        self.text(self.variables.name(var))
    }

    fn text(&self, text: &str) -> String {
        escape(self.format, text)
    }

    fn record<'f>(&self, fields: impl IntoIterator<Item = (&'f str, String)>) -> String {
        let [open, quote, close] = match self.format {
            Format::Json => ["{", "\"", "}"],
            _ => ["(", "", ")"],
        };
        let fields =
            (fields.into_iter()).map(|(name, value)| format!("{quote}{name}{quote}: {value}"));
        format!("{open}{}{close}", Vec::from_iter(fields).join(", "))
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

fn lines(items: impl Iterator<Item = String>, depth: usize) -> String {
    let outer = format!("\n{}", "  ".repeat(depth - 1));
    let items = Vec::from_iter(items.map(|item| format!("{outer}  {item}")));
    let end = if items.is_empty() { "" } else { &outer };
    format!("[{}{end}]", items.join(","))
}
