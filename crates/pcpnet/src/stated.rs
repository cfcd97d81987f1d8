//! From statements with probabilities to the rows of a table.

use std::convert::Infallible;

use cpnet_core::{Fraction, Parents, Row, Statement, Table, Var, Variables};

use crate::{Distribution, DistributionError, Error, PcpTable};

/// A spreadsheet saves 1/3 to nine places. A row that is off by less than this is scaled to 1.
const ROUNDING: u64 = 100_000_000;

/// The most rows of one table whose errors are given.
const MOST_ERRORS: usize = 100;

/// What is wrong with a row, and the positions of the statements to blame.
type Fault = (DistributionError, Vec<usize>);

impl PcpTable {
    /// The table of `var` that these total orders with their probabilities make, or the errors of
    /// its first rows that make no distribution. Statements that overlap must agree, and a row that
    /// misses 1 only by rounding is scaled to it.
    ///
    /// Each error comes with the positions of two statements that disagree, or else of all that
    /// cover its row.
    pub fn from_statements(
        variables: &Variables,
        var: Var,
        statements: &[(&Statement, &Fraction)],
    ) -> Result<Self, Vec<(Error, Vec<usize>)>> {
        let all = statements.iter().map(|line| line.0);
        let parents = Parents::named_by(variables, var, all.clone())
            .map_err(|e| vec![(e.into(), Vec::new())])?;
        let (name, size) = (variables.name(var), variables.size(var));
        if all.clone().any(|statement| statement.outweighs().is_some()) {
            return Err(vec![(Error::Importance(name.to_owned()), Vec::new())]);
        }
        let mut covering: Vec<(Row, usize)> = Vec::with_capacity(statements.len());
        let Ok(()) = parents.cover(all.clone(), |at, _, row| {
            covering.push((row, at));
            Ok::<_, Infallible>(())
        });
        covering.sort_unstable_by_key(|&(row, at)| (row, statements[at].0.order(), at));
        let (mut rows, mut errors) = (Vec::with_capacity(parents.row_count()), Vec::new());
        let mut groups = covering.chunk_by(|a, b| a.0 == b.0).peekable();
        for row in parents.rows() {
            let own = groups
                .next_if(|group| group[0].0 == row)
                .unwrap_or_default();
            match distribution(size, statements, own) {
                Ok(distribution) => rows.push(distribution),
                Err(_) if errors.len() == MOST_ERRORS => break,
                Err((cause, statements)) => errors.push((
                    Error::Row {
                        variable: name.to_owned(),
                        context: variables.describe(parents.context(row)),
                        cause,
                    },
                    statements,
                )),
            }
        }
        let is_plain = all.clone().all(|statement| statement.is_row_of(&parents));
        let table = Self::dense(Table::new(parents, rows).map_err(|_| errors)?);
        let kept = statements
            .iter()
            .map(|&(statement, chance)| (statement.clone(), chance.clone()));
        Ok(if is_plain {
            table
        } else {
            table.stated_as(kept.collect())
        })
    }
}

/// The row that these statements make, which come sorted by order.
fn distribution(
    size: usize,
    statements: &[(&Statement, &Fraction)],
    covering: &[(Row, usize)],
) -> Result<Distribution, Fault> {
    let line = |&(_, at): &(Row, usize)| (statements[at].0.order(), statements[at].1);
    let by_order = || covering.chunk_by(|a, b| line(a).0 == line(b).0);
    for same in by_order() {
        if let Some(other) = same[1..].iter().find(|other| line(other) != line(&same[0])) {
            return Err((DistributionError::Repeated, vec![same[0].1, other.1]));
        }
    }
    let orders = || {
        let firsts = by_order().map(|same| line(&same[0]));
        firsts.map(|(order, chance)| (order.clone(), chance.clone()))
    };
    let made = Distribution::stated(size, orders()).or_else(|error| match error {
        DistributionError::Sum(sum) if is_nearly_one(&sum) => {
            Distribution::new(size, orders().map(|(order, chance)| (order, chance / &sum)))
        }
        error => Err(error),
    });
    made.map_err(|cause| (cause, covering.iter().map(|entry| entry.1).collect()))
}

fn is_nearly_one(sum: &Fraction) -> bool {
    (Fraction::new(ROUNDING - 1, ROUNDING)..=Fraction::new(ROUNDING + 1, ROUNDING)).contains(sum)
}
