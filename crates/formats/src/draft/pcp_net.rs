//! From statements with probabilities to a PCP-net.

use cpnet_core::{Fraction, Parents, Table};
use pcpnet::{Distribution, DistributionError, PcpNet, PcpTable, RowError, Term, stated_rows};

use super::assemble::{Assembly, Group};
use super::statements::Chance;
use crate::ErrorKind;
use crate::error::Cause;
use crate::log::{Log, Place, Stop};
use crate::{Few, Model};

/// What a row of a PCP-net counts towards the limit on implied rows.
const ROW_COST: usize = 8;

/// Checks one line's probability.
pub fn in_range(probability: Fraction) -> Result<Fraction, Cause> {
    if (Fraction::ZERO..=Fraction::ONE).contains(&probability) {
        Ok(probability)
    } else {
        Err(ErrorKind::Invalid.because(DistributionError::OutOfRange(probability)))
    }
}

impl Assembly {
    /// `weights` are those of the terms of summed tables, which are the holders from 1 on.
    pub fn pcp_net(
        mut self,
        weights: &[Chance],
        file: Place,
        log: &mut Log,
    ) -> Result<Model, Stop> {
        let mut groups = self.group(ROW_COST, log)?;
        let group = |at: u32| &groups.distinct[at as usize];
        groups.held.sort_by_key(|&(_, at)| group(at).var);
        let mut runs = (groups
            .held
            .chunk_by(|a, b| group(a.1).var == group(b.1).var))
        .peekable();

        let mut tables = Vec::with_capacity(self.variables.len());
        for var in self.variables.vars() {
            let name = self.variables.name(var);
            let Some(run) = runs.next_if(|run| group(run[0].1).var == var) else {
                if log.is_clean() {
                    log.problem(
                        file,
                        ErrorKind::Invalid.because(format!("`{name}` has no probabilities")),
                    );
                }
                continue;
            };
            let (mut terms, mut first) = (Vec::with_capacity(run.len()), None);
            for &(holder, at) in run {
                let (weight, place) = match holder.0.checked_sub(1) {
                    Some(term) => weights[term as usize].clone(),
                    None => (Fraction::ONE, self.line(group(at).uses.start)),
                };
                first.get_or_insert(place);
                terms.extend(
                    self.distributions(group(at), log)
                        .map(|table| Term { weight, table }),
                );
            }
            if terms.len() == run.len() {
                let sum = PcpTable::sum(terms).map_err(|cause| match cause {
                    DistributionError::Sum(sum) => {
                        format!("the weights of the terms of `{name}` add up to {sum}, not 1")
                    }
                    cause => format!("in the terms of `{name}`, {cause}"),
                });
                tables.extend(log.check(
                    first.unwrap_or(file),
                    sum.map_err(|text| ErrorKind::Invalid.because(text)),
                ));
            }
        }
        if !log.is_clean() {
            return Err(Stop);
        }
        log.check(file, PcpNet::new(self.variables, tables))
            .map(Model::PcpNet)
    }

    /// The group's table, unless it has problems.
    fn distributions(&self, group: &Group, log: &mut Log) -> Option<Table<Distribution>> {
        let (variables, Group { var, uses, .. }) = (&self.variables, group);
        let parents = Parents::named_by(variables, *var, self.statements(uses)).ok()?;
        let (size, name) = (variables.size(*var), variables.name(*var));
        let (mut lines, mut chances) = (Few::new(), Few::new());
        for used in uses.clone() {
            let claim = self.claim(used);
            if !claim.statement.order().is_total(size) {
                let cause =
                    format!("an order with a probability must rank all {size} values of `{name}`");
                log.problem(self.line(used), ErrorKind::Invalid.because(cause));
            } else if let Some(chance) = self.claims.chance(claim) {
                lines.push((&claim.statement, &chance.0));
                chances.push(chance);
            }
        }
        if lines.len() < uses.len() {
            return None;
        }
        let mut rows = Vec::with_capacity(parents.row_count());
        for (row, stated) in parents.rows().zip(stated_rows(&parents, size, &lines)) {
            match stated {
                Ok(distribution) => rows.push(distribution),
                Err(_) if log.is_full() => break,
                Err(error) => {
                    let (cell, cause) = explain(&error, &chances);
                    let when = variables.describe_when(parents.context(row));
                    let place = cell.unwrap_or(self.line(uses.start));
                    log.problem(
                        place,
                        ErrorKind::Invalid.because(format!("for `{name}`{when}, {cause}")),
                    );
                }
            }
        }
        Table::new(parents, rows).ok()
    }
}

/// The cell that a row's error is best shown at, and its cause.
fn explain(error: &RowError, chances: &[&Chance]) -> (Option<Place>, String) {
    match (&error.cause, &error.statements[..]) {
        (_, []) => (None, "no line gives a probability".to_owned()),
        (DistributionError::Repeated, &[first, second]) => {
            let ((there, first), (here, second)) = (chances[first], chances[second]);
            let cause = format!(
                "one order has the probability {here} here and {there} on line {}",
                first.line
            );
            (Some(*second), cause)
        }
        (cause, all) => (all.iter().map(|&at| chances[at].1).min(), cause.to_string()),
    }
}
