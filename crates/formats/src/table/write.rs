use std::io::{self, Write};

use cpnet_core::{Prefer, Profile, Var, Variables};
use rustc_hash::FxHashSet;

use super::{COLUMNS, is_totals_label};
use crate::listing::{Escaped, Line, Lines, Probable, Ranking, joined};
use crate::syntax::{OTHERWISE, THE_REST, could_be_operators, quote, quote_alone, quoted};
use crate::{ErrorKind, Format, Model, sheet};

pub fn write(out: &mut dyn Write, format: Format, model: &Model) -> io::Result<()> {
    let variables = model.variables();
    let mut table = Writer {
        records: Records {
            csv: sheet::writer(out, format),
            count: 0,
            used: COLUMNS.map(|column| match column {
                "agent" | "weight" => matches!(model, Model::Profile(_)),
                "probability" => matches!(model, Model::PcpNet(_)),
                "outweighs" => model.has_importance(),
                _ => true,
            }),
        },
        names: escaped(variables),
        subjects: variables
            .vars()
            .map(|var| quote_alone(variables.name(var)).into_owned())
            .collect(),
        text: Default::default(),
        rest_is_taken: variables.var(THE_REST).is_ok(),
    };
    table.records.write(COLUMNS)?;
    table.declarations(variables)?;
    match model {
        Model::CpNet(net) => {
            for var in variables.vars() {
                table.statements(["", ""], var, net.statements(var))?;
            }
        }
        Model::PcpNet(net) => {
            let too_many = |cause| {
                ErrorKind::Limit
                    .because(format!("{cause}; .ron and .json keep summed tables small"))
            };
            net.row_count()
                .map_err(|cause| too_many(cause.to_string()))?;
            for var in variables.vars() {
                let rows = net
                    .table(var)
                    .list(variables, var)
                    .map_err(|cause| too_many(cause.to_string()))?;
                let (rows, source) = (&*rows, Some(net.table(var)));
                table.statements(["", ""], var, Probable { var, rows, source })?;
            }
        }
        Model::Profile(profile) => table.profile(profile)?,
    }
    table.records.csv.flush()
}

struct Records<'a> {
    csv: csv::Writer<&'a mut dyn Write>,
    /// Which of the [`COLUMNS`] this kind of model has.
    used: [bool; 8],
    count: usize,
}

impl Records<'_> {
    fn has(&self, column: &str) -> bool {
        COLUMNS
            .into_iter()
            .zip(self.used)
            .any(|entry| entry == (column, true))
    }

    fn write(&mut self, cells: [&str; 8]) -> io::Result<()> {
        self.count += 1;
        let cells = cells.into_iter().zip(self.used);
        Ok((self.csv).write_record(cells.filter_map(|(cell, used)| used.then_some(cell)))?)
    }
}

struct Writer<'a> {
    records: Records<'a>,
    names: Escaped,
    /// The variables' names where they fill a cell.
    subjects: Vec<String>,
    /// Buffers for the cells `when`, `prefer` and `outweighs`.
    text: [String; 3],
    /// Whether a variable is called `the rest`.
    rest_is_taken: bool,
}

impl Writer<'_> {
    fn declarations(&mut self, variables: &Variables) -> io::Result<()> {
        for var in variables.vars() {
            let values = match &variables[var].values[..] {
                [only] => quote_alone(only).into_owned(),
                _ => self.names.values(var).join(", "),
            };
            let name = &self.subjects[var.index()];
            self.records
                .write(["", "", name, "", "", "", "", &values])?;
        }
        Ok(())
    }

    fn profile(&mut self, profile: &Profile) -> io::Result<()> {
        let variables = profile.variables();
        let doubtful = doubtful_names(profile);
        for agent in profile.agents() {
            let name = match profile.name(agent) {
                name if is_totals_label(name) => format!("\"{name}\"").into(),
                name => quote_alone(name),
            };
            let weight = profile.weight(agent).to_string();
            let written = self.records.count;
            for var in variables.vars() {
                self.statements([&name, &weight], var, profile.statements(agent, var))?;
            }
            if self.records.count == written || doubtful.contains(&agent.index()) {
                self.records
                    .write([&name, &weight, "", "", "", "", "", ""])?;
            }
        }
        Ok(())
    }

    fn statements(&mut self, owner: [&str; 2], var: Var, lines: impl Lines) -> io::Result<()> {
        lines.each(self.names.values(var).len(), |line| self.line(owner, line))
    }

    fn line(&mut self, [agent, weight]: [&str; 2], line: &Line) -> io::Result<()> {
        let (names, statement, var) = (&self.names, line.statement, line.statement.var());
        // Neither importance that covers nothing, nor a statement of nothing at all, has a line.
        let is_blank =
            !statement.ranks() && statement.when().is_empty() && !statement.is_otherwise();
        if !statement.is_tabled() && !self.records.has("outweighs")
            || is_blank && statement.is_tabled() && line.probability.is_none()
        {
            return Ok(());
        }
        self.text.iter_mut().for_each(String::clear);
        let [when, prefer, outweighs] = &mut self.text;
        joined(when, statement.when(), ",", |out, test| {
            out.extend([
                names.name(test.var()),
                if test.is_negated() { "!=" } else { "=" },
            ]);
            match test.single() {
                Some(value) => out.push_str(names.value(test.var(), value)),
                None => names.set(out, test.var(), &test.named(), " or "),
            }
        });
        if statement.is_otherwise() {
            when.push_str(OTHERWISE);
        }
        match &line.ranking {
            Ranking::Chain(values) => names.chain(prefer, var, values, " > "),
            Ranking::Other(Prefer::Ranks(ranks)) => match &ranks[..] {
                // Alone in its cell, a name could be taken for a number or a date.
                [best] if best.len() == 1 => {
                    names.set(prefer, var, best, "");
                    if !prefer.starts_with('"') {
                        *prefer = quote_alone(prefer).into_owned();
                    }
                }
                _ => joined(prefer, ranks, " > ", |out, rank| {
                    names.set(out, var, rank, " = ")
                }),
            },
            Ranking::Other(Prefer::Not(last)) => {
                prefer.push_str("not ");
                names.set(prefer, var, last, " or ");
            }
            Ranking::Other(Prefer::Lowest) => prefer.push_str("lowest"),
            Ranking::Other(Prefer::Highest) => prefer.push_str("highest"),
        }
        match (statement.outweighs(), line.outweighed()) {
            (None, _) => {}
            (_, Some([one])) => outweighs.push_str(&self.subjects[one.index()]),
            (_, Some(listed)) => names.names(outweighs, listed),
            _ if self.rest_is_taken => {
                let cause = "a table would take `the rest` for the variable of that name; use .ron or .json";
                return Err(ErrorKind::Lossy.because(cause).into());
            }
            _ => outweighs.push_str(THE_REST),
        }
        let chance = line
            .probability
            .map(ToString::to_string)
            .unwrap_or_default();
        let name = &self.subjects[var.index()];
        (self.records).write([agent, weight, name, when, prefer, &chance, outweighs, ""])
    }
}

/// Where one value could be read as others with operators, all go in quotes, so that those
/// operators cannot be read as that value either.
fn escaped(variables: &Variables) -> Escaped {
    let mut names = Escaped::new(variables, |name| quote(name).into_owned());
    for var in variables.vars() {
        let (written, values) = (names.values_mut(var), variables.value_names(var));
        let is_operator = |name: &str| {
            name.split(' ')
                .any(|word| ["or", "not"].iter().any(|w| word.eq_ignore_ascii_case(w)))
        };
        let is_tricky = |(name, written): (&String, &String)| {
            is_operator(name) || name != written && could_be_operators(name)
        };
        if values.iter().zip(&*written).any(is_tricky) {
            (written.iter_mut().zip(values)).for_each(|(written, name)| *written = quoted(name));
        }
    }
    names
}

/// The agents whose names the reader would take for another's, unless they are declared.
fn doubtful_names(profile: &Profile) -> FxHashSet<usize> {
    let names: Vec<&str> = profile.agents().map(|agent| profile.name(agent)).collect();
    let mut first = rustc_hash::FxHashMap::default();
    let firsts = names
        .iter()
        .enumerate()
        .map(|(at, name)| (*first.entry(crate::spelling::fold(name)).or_insert(at), at));
    let alike = firsts
        .filter(|(first, at)| first != at)
        .chain(crate::spelling::slips(&names));
    alike.flat_map(<[usize; 2]>::from).collect()
}
