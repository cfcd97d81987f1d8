//! A model as the lines that every format writes.

use std::io;

use cpnet_core::{
    Cited, Fraction, Order, Outweighs, Prefer, Row, Statement, Table, Value, ValueSet, Var,
    Variables,
};
use pcpnet::{Distribution, PcpTable};

/// A statement with one of the rankings that make its order. Nearly all have just one.
pub struct Line<'a> {
    pub statement: &'a Statement,
    pub ranking: Ranking<'a>,
    pub probability: Option<&'a Fraction>,
}

pub enum Ranking<'a> {
    /// Two or more values, best first.
    Chain(&'a [Value]),
    Other(Prefer),
}

impl Line<'_> {
    /// The variables that it lists as outweighed.
    pub fn outweighed(&self) -> Option<&[Var]> {
        match self.statement.outweighs()? {
            Outweighs::Variables(listed) => Some(listed),
            _ => None,
        }
    }
}

/// Whatever has lines about one variable.
pub trait Lines {
    fn each(self, size: usize, write: impl FnMut(&Line) -> io::Result<()>) -> io::Result<()>;
}

/// The statements of a CP-net or an agent.
impl<'a, I: Iterator<Item = Cited<'a>>> Lines for I {
    fn each(
        mut self,
        size: usize,
        mut write: impl FnMut(&Line) -> io::Result<()>,
    ) -> io::Result<()> {
        self.try_for_each(|cited| lines_of(&cited.statement, None, size, &mut write))
    }
}

/// A listed table of a PCP-net, with the statements that it was made from if it keeps them.
pub struct Probable<'a> {
    pub var: Var,
    pub rows: &'a Table<Distribution>,
    pub source: Option<&'a PcpTable>,
}

impl Lines for Probable<'_> {
    fn each(self, size: usize, mut write: impl FnMut(&Line) -> io::Result<()>) -> io::Result<()> {
        match self.source.map_or(&[][..], PcpTable::statements) {
            [] => orders_of(self.rows).try_for_each(|(row, order, chance)| {
                let statement =
                    Statement::new(self.var, self.rows.parents().context(row), order.clone());
                lines_of(&statement, Some(chance), size, &mut write)
            }),
            stated => (stated.iter()).try_for_each(|(statement, chance)| {
                lines_of(statement, Some(chance), size, &mut write)
            }),
        }
    }
}

fn lines_of(
    statement: &Statement,
    probability: Option<&Fraction>,
    size: usize,
    write: &mut impl FnMut(&Line) -> io::Result<()>,
) -> io::Result<()> {
    let chain = statement.as_chain();
    let mut write = |ranking| {
        write(&Line {
            statement,
            ranking,
            probability,
        })
    };
    match &chain {
        Some(chain) => write(Ranking::Chain(chain)),
        None => (statement.prefer(size)).try_for_each(|prefer| write(Ranking::Other(prefer))),
    }
}

/// The orders of a PCP-net's table. A two-valued row needs only its likelier one.
pub fn orders_of(table: &Table<Distribution>) -> impl Iterator<Item = (Row, &Order, &Fraction)> {
    table.iter().flat_map(|(row, distribution)| {
        (distribution.orders().iter())
            .filter(move |(order, _)| distribution.size() != 2 || order == distribution.mode())
            .map(move |(order, chance)| (row, order, chance))
    })
}

/// Every name as a format spells it, escaped once however often it is written.
pub struct Escaped(Vec<(String, Vec<String>)>);

impl Escaped {
    pub fn new(variables: &Variables, escape: impl Fn(&str) -> String) -> Self {
        let escaped = |var| {
            let values = variables[var].values.iter().map(|value| escape(value));
            (escape(variables.name(var)), values.collect())
        };
        Self(variables.vars().map(escaped).collect())
    }

    pub fn name(&self, var: Var) -> &str {
        &self.0[var.index()].0
    }

    pub fn values(&self, var: Var) -> &[String] {
        &self.0[var.index()].1
    }

    pub fn values_mut(&mut self, var: Var) -> &mut [String] {
        &mut self.0[var.index()].1
    }

    pub fn value(&self, var: Var, value: Value) -> &str {
        &self.values(var)[value.index()]
    }

    /// Appends `a=x,b=y`, with these signs.
    pub fn assignment(
        &self,
        out: &mut String,
        pairs: impl IntoIterator<Item = (Var, Value)>,
        [is, and]: [&str; 2],
    ) {
        joined(out, pairs, and, |out, (var, value)| {
            out.extend([self.name(var), is, self.value(var, value)]);
        });
    }

    /// Appends the values with a sign between them.
    #[inline]
    pub fn set(&self, out: &mut String, var: Var, values: &ValueSet, sign: &str) {
        joined(out, values.iter(), sign, |out, value| {
            out.push_str(self.value(var, value))
        });
    }

    /// Appends the values in their order, with a sign between them.
    #[inline(always)]
    pub fn chain(&self, out: &mut String, var: Var, values: &[Value], sign: &str) {
        let names = self.values(var);
        joined(out, values, sign, |out, value| {
            out.push_str(&names[value.index()])
        });
    }

    /// Appends the variables with commas between them.
    pub fn names(&self, out: &mut String, vars: &[Var]) {
        joined(out, vars, ", ", |out, &var| out.push_str(self.name(var)));
    }
}

/// Appends each item, with a sign between them.
#[inline(always)]
pub fn joined<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    sign: &str,
    mut append: impl FnMut(&mut String, T),
) {
    for (at, item) in items.into_iter().enumerate() {
        if at > 0 {
            out.push_str(sign);
        }
        append(out, item);
    }
}
