//! From lines with probabilities to a PCP-net's rows.

use cpnet_core::{Fraction, Order, Parents, Row, Table, Var, Variables};
use pcpnet::{Distribution, DistributionError};

use super::Claim;
use super::assemble::Sources;
use crate::log::{Log, Place};

/// A spreadsheet saves 1/3 to nine places. A row that is off by less than this is scaled to 1.
const ROUNDING: u64 = 100_000_000;

/// The table that the lines make, unless they have problems.
pub(super) fn table(
    variables: &Variables,
    var: Var,
    parents: Parents,
    sources: &Sources,
    log: &mut Log,
) -> Option<Table<Distribution>> {
    let (size, name) = (variables.size(var), variables.name(var));
    let mut covering: Vec<(Row, &Order, &Fraction, Place)> = Vec::new();
    let mut sound = true;
    for &(
        Claim {
            statement,
            probability,
            ..
        },
        place,
    ) in sources
    {
        let total = statement.order.is_total(size);
        if !total {
            log.problem(
                place,
                format!("an order with a probability must rank all {size} values of `{name}`"),
            );
        }
        match probability.as_ref().filter(|_| total) {
            Some((chance, cell)) => covering.extend(
                parents
                    .matching(&statement.when)
                    .map(|row| (row, &statement.order, chance, *cell)),
            ),
            None => sound = false,
        }
    }
    if !sound {
        return None;
    }
    covering.sort_unstable_by_key(|&(row, order, _, place)| (row, order, place));
    let mut rest = &covering[..];
    let mut rows = Vec::with_capacity(parents.row_count());
    for row in parents.rows() {
        let lines;
        (lines, rest) = rest.split_at(rest.iter().take_while(|line| line.0 == row).count());
        match distribution(size, lines) {
            Ok(distribution) => rows.push(distribution),
            Err(_) if log.is_full() => break,
            Err((place, cause)) => {
                let when = variables.describe_when(parents.context(row));
                log.problem(
                    place.unwrap_or(sources[0].1),
                    format!("for `{name}`{when}, {cause}"),
                );
            }
        }
    }
    Table::new(parents, rows).ok()
}

/// The row that these lines, sorted by order, make; or what is wrong, and where.
fn distribution(
    size: usize,
    lines: &[(Row, &Order, &Fraction, Place)],
) -> Result<Distribution, (Option<Place>, String)> {
    let Some(place) = lines.iter().map(|line| line.3).min() else {
        return Err((None, "no line gives a probability".to_owned()));
    };
    let mut orders: Vec<(Order, Fraction)> = Vec::new();
    for same in lines.chunk_by(|a, b| a.1 == b.1) {
        let (_, order, chance, first) = same[0];
        if let Some((_, _, other, place)) = same.iter().find(|line| line.2 != chance) {
            let cause = format!(
                "one order has the probability {other} here and {chance} on line {}",
                first.line
            );
            return Err((Some(*place), cause));
        }
        orders.push((order.clone(), chance.clone()));
    }
    let made = Distribution::stated(size, orders.clone()).or_else(|error| match error {
        DistributionError::Sum(sum) if is_nearly_one(&sum) => Distribution::new(
            size,
            orders
                .into_iter()
                .map(|(order, chance)| (order, chance / &sum)),
        ),
        error => Err(error),
    });
    made.map_err(|error| (Some(place), error.to_string()))
}

fn is_nearly_one(sum: &Fraction) -> bool {
    (Fraction::new(ROUNDING - 1, ROUNDING)..=Fraction::new(ROUNDING + 1, ROUNDING)).contains(sum)
}

/// Checks one line's probability.
pub fn in_range(probability: Fraction) -> Result<Fraction, DistributionError> {
    if (Fraction::ZERO..=Fraction::ONE).contains(&probability) {
        Ok(probability)
    } else {
        Err(DistributionError::OutOfRange(probability))
    }
}
