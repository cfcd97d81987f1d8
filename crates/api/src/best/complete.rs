//! `best --complete`: the best outcome for each row of a table.

use cpnet_core::Given;
use cpnet_dominance::Solver;
use cpnet_formats::{Source, read_partial_outcomes};
use pcpnet::{Optimiser, PcpNet};
use rayon::prelude::*;

use super::in_net::ALL_DOMINATED;
use super::{Best, BestRequest, Notion, Search};
use crate::response::Event;
use crate::{Error, ErrorKind, Model, Result, Stream, Values};

/// The rows that are completed together, for each thread.
const CHUNK: usize = 32;

/// Partial outcomes for [`Model::complete`].
#[derive(Clone, Debug)]
pub struct Partials {
    rows: Vec<Given>,
    /// The line of each row, if they come from a file.
    lines: Vec<u32>,
    notes: Vec<String>,
}

impl Partials {
    /// What was passed over in reading them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Completes some rows on all cores.
type Completer<'a> = Box<dyn Fn(&[Given]) -> Vec<Result<Best>> + 'a>;

impl Model {
    /// Reads a table of choices with empty cells.
    pub fn read_partials(&self, source: Source) -> Result<Partials> {
        let read = read_partial_outcomes(source, self.variables())?;
        Ok(Partials {
            notes: read.notes.iter().map(ToString::to_string).collect(),
            rows: read.rows,
            lines: read.lines,
        })
    }

    /// These partial outcomes.
    pub fn partials<'v>(&self, rows: impl IntoIterator<Item = &'v Values>) -> Result<Partials> {
        let row = |(values, at)| self.partial(Some(values), &format!("row {at}"));
        Ok(Partials {
            rows: rows.into_iter().zip(1..).map(row).collect::<Result<_>>()?,
            lines: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// The best outcome for each partial one, in order, found on all cores. Its values are given in
    /// a CP-net and observed in a PCP-net, and count before those of the request.
    pub fn complete<'a>(
        &'a self,
        partials: &'a Partials,
        request: &BestRequest,
    ) -> Result<Stream<'a, Best>> {
        let search = self.search(request)?;
        if search.top.is_some() || search.all || request.notion == Notion::Induced {
            let message = "--complete gives one result for each row, so it does not go with --top, --all or --notion induced";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        for row in &partials.rows {
            self.variables().check_given(row)?;
        }
        self.require_feasible(&Given::none(), search.budget)?;
        let complete = match (self.solver(search.budget), self.preferences().as_pcp_net()) {
            (Some(solver), _) => search.rows_in_net(solver),
            (_, Some(net)) => search.rows_in_pcp_net(net),
            _ => unreachable!("a profile has no search"),
        };
        let complete = complete.map_err(|error| self.blame(error))?;
        let chunks = partials.rows.chunks(CHUNK * rayon::current_num_threads());
        let events = chunks.flat_map(complete).enumerate().map(|(at, best)| {
            let line = partials.lines.get(at).copied();
            Event::Found(best.map(|best| Best { line, ..best }))
        });
        Ok(Stream::new(
            events,
            Some(partials.rows.len()),
            request.limits,
        ))
    }
}

impl<'a> Search<'a> {
    fn rows_in_net(self, solver: Solver<'a>) -> Result<Completer<'a>> {
        let search = self.is_constrained(&solver, true);
        let search = search
            .then(|| solver.among(self.model.feasible()))
            .transpose()?;
        Ok(Box::new(move |rows| {
            let rows = Vec::from_iter(rows.iter().map(|row| over(&self.given, row)));
            let Some(search) = &search else {
                return rows
                    .par_iter()
                    .map(|row| self.single(solver.optimum(row)))
                    .collect();
            };
            let found = search.completions(&rows).into_par_iter().zip(&rows);
            let best = |(found, row)| match found {
                Ok(None) => Ok(self.prevented(row, ALL_DOMINATED)),
                found => self.single(found),
            };
            found.map(best).collect()
        }))
    }

    fn rows_in_pcp_net(self, net: &'a PcpNet) -> Result<Completer<'a>> {
        net.graph().order().map_err(pcpnet::Error::from)?;
        let optimiser = Optimiser::new(net).with_constraints(self.model.constraints())?;
        Ok(Box::new(move |rows| {
            let rows = Vec::from_iter(rows.iter().map(|row| over(&self.observed, row)));
            let found = optimiser.completions(&self.given, &rows, self.budget);
            let best = |(found, row)| match found {
                Ok(best) => Ok(self.probable(&best)),
                Err(pcpnet::Error::Exhausted(cause)) => Ok(Best::none(Some(cause))),
                Err(error @ (pcpnet::Error::Infeasible | pcpnet::Error::Improbable)) => {
                    Ok(self.prevented(&over(&self.given, row), &error.to_string()))
                }
                Err(other) => Err(other.into()),
            };
            found.into_par_iter().zip(&rows).map(best).collect()
        }))
    }

    /// The result for a row that has none: because it is infeasible, or else for this reason.
    fn prevented(&self, row: &Given, otherwise: &str) -> Best {
        let values = Vec::from_iter(row.iter());
        match (self.model.feasible()).can_complete(&values, &mut self.budget.start()) {
            Ok(false) => Best::prevented("no feasible outcome has these values"),
            _ => Best::prevented(otherwise),
        }
    }
}

/// The values of both, with those of `row` where they differ.
fn over(common: &Given, row: &Given) -> Given {
    common.iter().chain(row.iter()).collect()
}
