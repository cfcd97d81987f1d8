//! Constraints as a table.

use cpnet_constraints::{Cost, Rule, Sum};
use cpnet_core::{Condition, Fraction};

use super::{Reader, amounts};
use crate::ErrorKind;
use crate::log::{Log, Place, Stop};
use crate::sheet::{Line, Sheet};
use crate::source::Contents;
use crate::spelling::{fold, is_slip};

pub const CONDITIONS: [&str; 3] = ["forbid", "when", "require"];
pub const AMOUNTS: [&str; 3] = ["cost", "limit", "minimum"];

const EXPECTED: &str = "a column `forbid`, `require` or `cost`";

/// A sum, with its amounts as they are typed.
#[derive(Default)]
struct Draft {
    name: String,
    /// For each of [`AMOUNTS`], its column and its cells.
    columns: [Option<usize>; 3],
    cells: [Vec<(String, Place)>; 3],
    /// The conditions of each cost.
    whens: Vec<Vec<Condition>>,
}

pub fn read(
    reader: &mut Reader,
    contents: Contents,
    file: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    let mut sheet = Sheet::open(contents, file, &[find_header], EXPECTED, log)?;
    let is_known = |header: &str| amount_column(header).is_some() || meant(header).is_some();
    let columns = sheet.columns(CONDITIONS, is_known, log);
    let (mut sums, columns) = (sums(&sheet, log)?, columns?);
    sheet.quantities(sums.iter().flat_map(|sum| sum.columns));
    let decimal_commas = sheet.has_decimal_commas();
    sheet.batches(log, |lines, log| {
        for line in lines {
            _ = read_line(reader, line, columns, &mut sums, log);
        }
    })?;
    if log.is_clean_in(file) {
        for draft in sums {
            _ = draft.finish(reader, decimal_commas, log);
        }
    }
    Ok(())
}

fn find_header(rows: &[Vec<String>]) -> Option<usize> {
    let counts = |cell: &String| {
        CONDITIONS.contains(&&**cell) || amount_column(cell).is_some() || meant(cell).is_some()
    };
    // A title such as `Costs` names one column at most.
    let scores = rows
        .iter()
        .map(|row| row.iter().filter(|cell| counts(cell)).count());
    let (score, at) = scores
        .zip(0..)
        .max_by_key(|&(score, at)| (score, usize::MAX - at))?;
    (score > 0).then_some(at)
}

/// Which of [`AMOUNTS`] a column holds, and the name of its sum.
fn amount_column(header: &str) -> Option<(usize, &str)> {
    let (kind, name) = header.split_once('.').unwrap_or((header, ""));
    Some((
        AMOUNTS.iter().position(|&own| fold(kind) == own)?,
        name.trim(),
    ))
}

/// The column that a folded header is nearly. To pass it over would drop constraints.
fn meant(header: &str) -> Option<&'static str> {
    let word = header.split(|c: char| !c.is_alphabetic()).next()?;
    let mut names = CONDITIONS.into_iter().chain(AMOUNTS);
    let is_exact = CONDITIONS.contains(&header) || amount_column(header).is_some();
    let is_near = |name: &&str| word.starts_with(name) || word.len() < 12 && is_slip(word, name);
    names
        .find(is_near)
        .filter(|_| !is_exact && header.len() < 24 && !header.contains('='))
}

fn sums(sheet: &Sheet, log: &mut Log) -> Result<Vec<Draft>, Stop> {
    let (mut sums, mut result) = (indexmap::IndexMap::<_, Draft>::new(), Ok(()));
    for (column, header) in sheet.header.iter().enumerate() {
        let (place, folded) = (sheet.place.in_column(Some(column)), fold(header));
        let twice = || format!("there are two columns `{header}`");
        if let Some((kind, name)) = amount_column(header) {
            let draft = sums.entry(fold(name)).or_insert_with(|| Draft {
                name: name.to_owned(),
                ..Draft::default()
            });
            if draft.columns[kind].replace(column).is_some() {
                result = Err(log.problem(place, twice()));
            }
        } else if let Some(name) = meant(&folded) {
            let cause = format!("unknown column `{header}`; did you mean `{name}`?");
            result = Err(log.problem(place, ErrorKind::Doubt.because(cause)));
        } else if folded == "prefer" {
            let cause = "this is a table of statements, not of constraints";
            result = Err(log.problem(place, ErrorKind::Format.because(cause)));
        }
    }
    result.map(|()| sums.into_values().collect())
}

fn read_line(
    reader: &mut Reader,
    line: &Line,
    columns: [Option<usize>; 3],
    sums: &mut [Draft],
    log: &mut Log,
) -> Result<(), Stop> {
    let [forbid, when, then] = columns.map(|column| {
        let read = reader.names.conditions(line.cell(column));
        let read = read.and_then(|all| reader.names.check_together(&all).map(|()| all));
        log.check(line.place.in_column(column), read)
    });
    let (mut forbid, when, then) = (forbid?, when?, then?);
    let mut uses_when = !then.is_empty();
    for draft in sums {
        for (cells, column) in draft.cells.iter_mut().zip(draft.columns) {
            let text = Some(line.cell(column)).filter(|text| !text.is_empty());
            cells.extend(text.map(|text| (text.to_owned(), line.place.in_column(column))));
        }
        uses_when |= draft.whens.len() < draft.cells[0].len();
        draft.whens.resize(draft.cells[0].len(), when.clone());
    }
    if !when.is_empty() && forbid.is_empty() != uses_when {
        let cause = match uses_when {
            true => "`when` may or may not be meant for `forbid` too; give that a line of its own",
            false => "`when` needs a `require` or a `cost` beside it; for no cost, write 0",
        };
        return Err(log.problem(line.place.in_column(columns[1]), cause));
    }
    if !forbid.is_empty() {
        forbid.extend(when.iter().cloned());
        reader.add(Rule::Forbid(forbid), line.place);
    }
    if !then.is_empty() {
        reader.add(Rule::Require { when, then }, line.place);
    }
    Ok(())
}

impl Draft {
    fn finish(self, reader: &mut Reader, decimal_commas: bool, log: &mut Log) -> Result<(), Stop> {
        let [cost, limit, minimum] = AMOUNTS.map(|kind| header(kind, &self.name));
        let [costs, limits, minima] = &self.cells;
        let place = match (costs.first(), limits.iter().chain(minima).next()) {
            (None, None) => return Ok(()),
            (Some(_), Some(bound)) => bound.1,
            (Some(first), None) => {
                let cause = format!("the costs have no `{limit}` and no `{minimum}`");
                return Err(log.problem(first.1, ErrorKind::Invalid.because(cause)));
            }
            (None, Some(bound)) => {
                let cause = format!("there is no `{cost}` for this to bound");
                return Err(log.problem(bound.1, ErrorKind::Invalid.because(cause)));
            }
        };
        let cells = self.cells.iter().flatten().map(|cell| (&*cell.0, cell.1));
        let mut amounts = amounts::read(&Vec::from_iter(cells), decimal_commas, log)?;
        let mut bound = |cells: &[(String, Place)], name| {
            let all = amounts.split_off(amounts.len() - cells.len());
            let Some(other) = all.iter().position(|amount| *amount != all[0]) else {
                return Ok(all.into_iter().next());
            };
            let first = log.refer(cells[other].1, cells[0].1);
            let cause = format!(
                "`{name}` is another on {first}; for a second sum, use `cost.NAME` and `limit.NAME`"
            );
            Err(log.problem(cells[other].1, ErrorKind::Contradiction.because(cause)))
        };
        let (minimum, limit) = (bound(minima, minimum)?, bound(limits, limit)?);
        if let ([above @ .., last], Some([])) =
            (&amounts[..], self.whens.last().map(|when| &when[..]))
            && above.len() > 1
            && above.iter().sum::<Fraction>() == *last
        {
            let text = "this looks like the total of the costs above, but counts as one more, in every outcome";
            log.note(costs[above.len()].1, text.to_owned());
        }
        let costs = self.whens.into_iter().zip(amounts);
        let sum = Sum {
            name: self.name,
            costs: costs.map(|(when, amount)| Cost { when, amount }).collect(),
            limit,
            minimum,
        };
        reader.add(Rule::Sum(sum), place);
        Ok(())
    }
}

/// `cost`, or `cost.area`.
pub fn header(kind: &str, sum: &str) -> String {
    match sum {
        "" => kind.to_owned(),
        name => format!("{kind}.{name}"),
    }
}
