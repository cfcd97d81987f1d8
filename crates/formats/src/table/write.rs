use std::io::{self, Write};

use cpnet_core::{Profile, Var, Variables};
use rustc_hash::FxHashSet;

use super::{COLUMNS, is_totals_label};
use crate::listing::{self, Entry, Escaped};
use crate::syntax::{quote, quote_alone};
use crate::{ErrorKind, Format, Model, sheet};

pub fn write(out: &mut dyn Write, format: Format, model: &Model) -> io::Result<()> {
    let variables = model.variables();
    let mut table = Writer {
        lines: Lines {
            csv: sheet::writer(out, format),
            used: COLUMNS.map(|column| match column {
                "agent" | "weight" => matches!(model, Model::Profile(_)),
                "probability" => matches!(model, Model::PcpNet(_)),
                _ => true,
            }),
        },
        names: Escaped::new(variables, |name| quote(name).into_owned()),
        subjects: variables
            .vars()
            .map(|var| quote_alone(variables.name(var)).into_owned())
            .collect(),
        text: Default::default(),
    };
    table.lines.write(COLUMNS)?;
    table.declarations(variables)?;
    match model {
        Model::CpNet(net) => {
            for var in variables.vars() {
                table.statements(["", ""], var, listing::of_cpt(net.table(var)))?;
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
                table.statements(["", ""], var, listing::of_distributions(&rows))?;
            }
        }
        Model::Profile(profile) => table.profile(profile)?,
    }
    table.lines.csv.flush()
}

struct Lines<'a> {
    csv: csv::Writer<&'a mut dyn Write>,
    /// Which of the [`COLUMNS`] this kind of model has.
    used: [bool; 7],
}

impl Lines<'_> {
    fn write(&mut self, cells: [&str; 7]) -> io::Result<()> {
        let cells = cells.into_iter().zip(self.used);
        Ok((self.csv).write_record(cells.filter_map(|(cell, used)| used.then_some(cell)))?)
    }
}

struct Writer<'a> {
    lines: Lines<'a>,
    names: Escaped,
    /// The variables' names where they fill a cell.
    subjects: Vec<String>,
    /// Buffers for the cells `when` and `prefer`.
    text: [String; 2],
}

impl Writer<'_> {
    fn declarations(&mut self, variables: &Variables) -> io::Result<()> {
        for var in variables.vars() {
            let values = match &variables[var].values[..] {
                [only] => quote_alone(only).into_owned(),
                _ => self.names.values(var).join(", "),
            };
            let name = &self.subjects[var.index()];
            self.lines.write(["", "", name, "", "", "", &values])?;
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
            let tables = variables.vars().map(|var| (var, profile.table(agent, var)));
            let silent = tables
                .clone()
                .all(|(_, table)| listing::of_cpt(table).next().is_none());
            if silent || doubtful.contains(&agent.index()) {
                self.lines.write([&name, &weight, "", "", "", "", ""])?;
            }
            for (var, table) in tables {
                self.statements([&name, &weight], var, listing::of_cpt(table))?;
            }
        }
        Ok(())
    }

    fn statements<'e>(
        &mut self,
        [agent, weight]: [&str; 2],
        var: Var,
        entries: impl Iterator<Item = Entry<'e>>,
    ) -> io::Result<()> {
        for entry in entries {
            let [when, prefer] = &mut self.text;
            when.clear();
            prefer.clear();
            self.names.assignment(when, entry.when(), ["=", ","]);
            self.names.ranking(prefer, var, &entry.ranking, " > ");
            let chance = entry
                .probability
                .map(ToString::to_string)
                .unwrap_or_default();
            let name = &self.subjects[var.index()];
            self.lines
                .write([agent, weight, name, when, prefer, &chance, ""])?;
        }
        Ok(())
    }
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
