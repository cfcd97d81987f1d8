//! Writes a statement to a line, which neither library's pretty-printer can be told to do. The
//! libraries escape the names.

use std::io::{self, Write};

use cpnet_core::{Pair, Prefer, ValueSet, Var, Variables};
use pcpnet::PcpNet;

use crate::limits::FORMAT_VERSION;
use crate::listing::{Escaped, Line, Lines, Probable, Ranking, joined};
use crate::syntax::THE_REST;
use crate::{Format, Model};

pub fn write(out: &mut dyn Write, format: Format, model: &Model) -> io::Result<()> {
    let variables = model.variables();
    let mut writer = Writer::begin(out, format, model.kind(), variables)?;
    match model {
        Model::CpNet(net) => {
            writer.tables(variables.vars().map(|var| (var, net.statements(var))))?
        }
        Model::PcpNet(net) => writer.pcp_net(net)?,
        Model::Profile(profile) => {
            writer.open(&writer.field("agents"), LIST)?;
            for agent in profile.agents() {
                writer.open("", writer.record)?;
                writer.item(&(writer.field("name") + &escape(format, profile.name(agent))))?;
                writer.item(&format!(
                    "{}\"{}\"",
                    writer.field("weight"),
                    profile.weight(agent)
                ))?;
                writer.tables(
                    variables
                        .vars()
                        .map(|var| (var, profile.statements(agent, var))),
                )?;
                writer.close()?;
            }
        }
    }
    writer.end()
}

pub fn write_pairs(
    out: &mut dyn Write,
    format: Format,
    variables: &Variables,
    pairs: &[Pair],
) -> io::Result<()> {
    let mut writer = Writer::begin(out, format, "pairs", variables)?;
    writer.open(&writer.field("pairs"), LIST)?;
    for pair in pairs {
        let mut line = format!("{}{}{{", writer.record[0], writer.field("better"));
        writer.names.assignment(&mut line, &pair.better, MAP_SIGNS);
        line += &format!("}}, {}{{", writer.field("worse"));
        writer.names.assignment(&mut line, &pair.worse, MAP_SIGNS);
        writer.item(&format!("{line}}}{}", writer.record[1]))?;
    }
    writer.end()
}

type Brackets = [&'static str; 2];
const LIST: Brackets = ["[", "]"];
const MAP: Brackets = ["{", "}"];
const MAP_SIGNS: [&str; 2] = [": ", ", "];

pub fn escape(format: Format, name: &str) -> String {
    match format {
        Format::Json => serde_json::Value::from(name).to_string(),
        _ => ron::to_string(name).expect("every string is RON"),
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    names: Escaped,
    record: Brackets,
    /// What stands around the name of a field.
    field_quote: &'static str,
    /// The brackets still to close.
    open: Vec<&'static str>,
    /// Whether the innermost of them has no item yet.
    empty: bool,
}

impl<'a> Writer<'a> {
    fn begin(
        out: &'a mut dyn Write,
        format: Format,
        kind: &str,
        variables: &Variables,
    ) -> io::Result<Self> {
        let (record, field_quote) = if format == Format::Json {
            (MAP, "\"")
        } else {
            (["(", ")"], "")
        };
        let names = Escaped::new(variables, |name| escape(format, name));
        out.write_all(record[0].as_bytes())?;
        let mut writer = Self {
            out,
            names,
            record,
            field_quote,
            open: vec![record[1]],
            empty: true,
        };
        writer.item(&format!("{}{FORMAT_VERSION}", writer.field("version")))?;
        writer.item(&format!("{}\"{kind}\"", writer.field("kind")))?;
        writer.open(&writer.field("variables"), LIST)?;
        let ([open, close], name, values) = (record, writer.field("name"), writer.field("values"));
        for var in variables.vars() {
            let (text, list) = (writer.names.name(var), writer.names.values(var).join(", "));
            writer.item(&format!("{open}{name}{text}, {values}[{list}]{close}"))?;
        }
        writer.close()?;
        Ok(writer)
    }

    fn end(mut self) -> io::Result<()> {
        while !self.open.is_empty() {
            self.close()?;
        }
        writeln!(self.out)
    }

    fn tables(&mut self, tables: impl Iterator<Item = (Var, impl Lines)>) -> io::Result<()> {
        self.open(&self.field("tables"), MAP)?;
        for (var, table) in tables {
            self.rows(&self.key(var), var, table)?;
        }
        self.close()
    }

    fn pcp_net(&mut self, net: &PcpNet) -> io::Result<()> {
        let (dense, summed): (Vec<_>, Vec<_>) = net
            .variables()
            .vars()
            .partition(|&var| net.table(var).as_dense().is_some());
        self.open(&self.field("tables"), MAP)?;
        for var in dense {
            self.rows(
                &self.key(var),
                var,
                Probable {
                    var,
                    rows: &net.table(var).terms()[0].table,
                    source: Some(net.table(var)),
                },
            )?;
        }
        self.close()?;
        if !summed.is_empty() {
            self.open(&self.field("sums"), MAP)?;
        }
        for var in summed {
            self.open(&self.key(var), LIST)?;
            for term in net.table(var).terms() {
                let (weight, rows) = (self.field("weight"), self.field("rows"));
                let start = format!("{}{weight}\"{}\", {rows}", self.record[0], term.weight);
                self.rows(
                    &start,
                    var,
                    Probable {
                        var,
                        rows: &term.table,
                        source: None,
                    },
                )?;
                self.out.write_all(self.record[1].as_bytes())?;
            }
            self.close()?;
        }
        Ok(())
    }

    fn rows(&mut self, start: &str, var: Var, lines: impl Lines) -> io::Result<()> {
        self.open(start, LIST)?;
        let mut text = String::new();
        lines.each(self.names.values(var).len(), |line| {
            self.record[0].clone_into(&mut text);
            self.fields(&mut text, line);
            text += self.record[1];
            self.item(&text)
        })?;
        self.close()
    }

    /// Appends the fields of a statement.
    fn fields(&self, out: &mut String, line: &Line) {
        let (statement, var, start) = (line.statement, line.statement.var(), out.len());
        let quote = self.field_quote.chars().next();
        let field = |out: &mut String, name| {
            if out.len() > start {
                out.push_str(", ");
            }
            quote.into_iter().for_each(|quote| out.push(quote));
            out.push_str(name);
            quote.into_iter().for_each(|quote| out.push(quote));
            out.push_str(": ");
        };
        for (name, negated) in [("when", false), ("unless", true)] {
            let tests = statement
                .when()
                .iter()
                .filter(|test| test.is_negated() == negated);
            if tests.clone().next().is_some() {
                field(out, name);
                out.push('{');
                joined(out, tests, ", ", |out, test| {
                    out.push_str(self.names.name(test.var()));
                    out.push_str(": ");
                    match test.single() {
                        Some(value) => out.push_str(self.names.value(test.var(), value)),
                        None => self.values(out, test.var(), &test.named()),
                    }
                });
                out.push('}');
            }
        }
        if statement.is_otherwise() {
            field(out, "otherwise");
            out.push_str("true");
        }
        if statement.is_tabled() {
            field(
                out,
                if matches!(line.ranking, Ranking::Other(Prefer::Not(_))) {
                    "not"
                } else {
                    "prefer"
                },
            );
            match &line.ranking {
                Ranking::Chain(values) => {
                    out.push('[');
                    self.names.chain(out, var, values, ", ");
                    out.push(']');
                }
                Ranking::Other(Prefer::Ranks(ranks)) => {
                    out.push('[');
                    joined(out, ranks, ", ", |out, rank| self.values(out, var, rank));
                    out.push(']');
                }
                Ranking::Other(Prefer::Not(last)) => self.values(out, var, last),
                Ranking::Other(Prefer::Lowest) => out.push_str("\"lowest\""),
                Ranking::Other(Prefer::Highest) => out.push_str("\"highest\""),
            }
        }
        if statement.outweighs().is_some() {
            field(out, "outweighs");
            if let Some(listed) = line.outweighed() {
                out.push('[');
                self.names.names(out, listed);
                out.push(']');
            } else {
                out.extend(["\"", THE_REST, "\""]);
            }
        }
        if let Some(chance) = line.probability {
            field(out, "probability");
            out.extend(["\"", &chance.to_string(), "\""]);
        }
    }

    /// Appends a value, or a list of several.
    #[inline]
    fn values(&self, out: &mut String, var: Var, values: &ValueSet) {
        if let (Some(only), 1) = (values.first(), values.len()) {
            return out.push_str(self.names.value(var, only));
        }
        out.push('[');
        self.names.set(out, var, values, ", ");
        out.push(']');
    }

    fn field(&self, name: &str) -> String {
        [self.field_quote, name, self.field_quote, ": "].concat()
    }

    fn key(&self, var: Var) -> String {
        [self.names.name(var), ": "].concat()
    }

    fn item(&mut self, text: &str) -> io::Result<()> {
        if !std::mem::take(&mut self.empty) {
            self.out.write_all(b",")?;
        }
        self.new_line(text)
    }

    fn open(&mut self, start: &str, [open, close]: Brackets) -> io::Result<()> {
        self.item(start)?;
        self.open.push(close);
        self.empty = true;
        self.out.write_all(open.as_bytes())
    }

    fn close(&mut self) -> io::Result<()> {
        let bracket = self.open.pop().unwrap_or_default();
        if std::mem::take(&mut self.empty) {
            self.out.write_all(bracket.as_bytes())
        } else {
            self.new_line(bracket)
        }
    }

    fn new_line(&mut self, text: &str) -> io::Result<()> {
        self.out
            .write_all(&b"\n            "[..=2 * self.open.len()])?;
        self.out.write_all(text.as_bytes())
    }
}
