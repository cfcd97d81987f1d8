//! From statements with probabilities to a PCP-net.

use cpnet_core::Fraction;
use pcpnet::{DistributionError, Error, PcpNet, PcpTable, Term};

use super::Owner;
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
    /// `weights` are those of the terms of summed tables, which are the owners from 1 on.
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
            if let [(Owner(0), at)] = *run {
                tables.extend(self.distributions(group(at), log));
                continue;
            }
            let (mut terms, mut first) = (Vec::with_capacity(run.len()), None);
            for &(owner, at) in run {
                let (weight, place) = match owner.0.checked_sub(1) {
                    Some(term) => weights[term as usize].clone(),
                    None => (Fraction::ONE, self.line(group(at).uses.start)),
                };
                first.get_or_insert(place);
                let table = self.distributions(group(at), log);
                let table = table.and_then(|table| table.as_dense().cloned());
                terms.extend(table.map(|table| Term { weight, table }));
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
    fn distributions(&self, group: &Group, log: &mut Log) -> Option<PcpTable> {
        let (variables, Group { var, uses, fits }) = (&self.variables, group);
        let (size, name) = (variables.size(*var), variables.name(*var));
        let (mut lines, mut chances) = (Few::new(), Few::new());
        for used in uses.clone().filter(|_| *fits) {
            let statement = self.statement(used);
            let cause = if statement.outweighs().is_some() {
                Error::Importance(name.to_owned()).to_string()
            } else if !statement.order().is_total(size) {
                format!("an order with a probability must rank all {size} values of `{name}`")
            } else {
                let chance = self.statements.chance(self.uses[used].id);
                lines.extend(chance.map(|chance| (statement, &chance.0)));
                chances.extend(chance);
                continue;
            };
            log.problem(self.line(used), ErrorKind::Invalid.because(cause));
        }
        if lines.len() < uses.len() {
            return None;
        }
        let report = |(error, statements): (Error, Vec<usize>)| {
            let (cell, cause) = match error {
                Error::Row { context, cause, .. } => {
                    let (cell, cause) = explain(&cause, &statements, &chances);
                    let when = if context.is_empty() { "" } else { " when " };
                    (cell, format!("for `{name}`{when}{context}, {cause}"))
                }
                other => (None, other.to_string()),
            };
            log.problem(
                cell.unwrap_or(self.line(uses.start)),
                ErrorKind::Invalid.because(cause),
            );
        };
        let table = PcpTable::from_statements(variables, *var, &lines);
        table
            .map_err(|errors| errors.into_iter().for_each(report))
            .ok()
    }
}

/// The cell that a row's error is best shown at, and its cause.
fn explain(
    cause: &DistributionError,
    statements: &[usize],
    chances: &[&Chance],
) -> (Option<Place>, String) {
    match (cause, statements) {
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
