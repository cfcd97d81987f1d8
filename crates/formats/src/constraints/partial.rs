//! Tables of choices whose cells may be empty.

use cpnet_constraints::Constraints;
use cpnet_core::{Given, Var, Variables};
use rustc_hash::FxHashSet;

use super::Names;
use crate::log::{Log, Place, Stop, line_ends};
use crate::sheet::Sheet;
use crate::{Error, ErrorKind, Problem, Source, syntax};

/// The rows of a table of choices with empty cells.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartialOutcomes {
    /// The filled cells of each row.
    pub rows: Vec<Given>,
    /// The line of each row.
    pub lines: Vec<u32>,
    /// What was passed over.
    pub notes: Vec<Problem>,
}

/// Reads a table with a column for some or all of these variables, in which cells may be empty.
pub fn read_partial_outcomes(
    source: Source,
    variables: &Variables,
) -> Result<PartialOutcomes, Error> {
    let (mut rows, notes) = Log::run(|log| {
        let (choices, unfilled) = Choices::read_all(source, log)?;
        let none = Constraints::none(variables);
        let mut names = Names::new(&none);
        let columns = columns(&choices, None, &names, log)?;
        let mut rows = Vec::from_iter(unfilled.into_iter().map(|line| (line, Given::none())));
        for (place, cells) in &choices.rows {
            let filled = columns.iter().filter(|column| !cells[column.0].is_empty());
            let given = filled.filter_map(|&(column, var)| {
                let value = names.value(var, &cells[column]);
                Some((var, log.check(place.in_column(Some(column)), value).ok()?))
            });
            rows.push((place.line, given.collect()));
            if log.is_full() {
                return Err(Stop);
            }
        }
        Ok(rows)
    })?;
    rows.sort_by_key(|row| row.0);
    let (lines, rows) = rows.into_iter().unzip();
    Ok(PartialOutcomes { rows, lines, notes })
}

/// A table as names. Cells that are empty, or in a column without a name, have an empty one.
pub(super) struct Choices {
    pub header: Vec<String>,
    pub place: Place,
    pub rows: Vec<(Place, Vec<String>)>,
}

impl Choices {
    pub fn read(source: Source, log: &mut Log) -> Result<Self, Stop> {
        Self::read_all(source, log).map(|read| read.0)
    }

    /// Also the lines below the header that have nothing but separators, which a sheet leaves out.
    fn read_all(source: Source, log: &mut Log) -> Result<(Self, Vec<u32>), Stop> {
        let file = log.open(source.name());
        let contents = source.load(file, log)?;
        if !contents.format.is_table() {
            let cause = "expected a table, with a column for each variable";
            return Err(log.problem(file, ErrorKind::Format.because(cause)));
        }
        let mut unfilled = Vec::new();
        if contents.format != crate::Format::Xlsx {
            let (bytes, mut start) = (contents.text.as_bytes(), 0);
            for (line, end) in (1..).zip(line_ends(bytes).chain([bytes.len()])) {
                let text = &bytes[std::mem::replace(&mut start, end + 1)..end];
                let is_unfilled = text.iter().all(|byte| b",;\t \r".contains(byte))
                    && text.iter().any(|byte| b",;\t".contains(byte));
                unfilled.extend(is_unfilled.then_some(line));
            }
        }
        let sheet = Sheet::open(
            contents,
            file,
            &[crate::sheet::widest_header],
            "a column for each variable",
            log,
        )?;
        let (header, place, mut rows) = (sheet.header.clone(), sheet.place, Vec::new());
        unfilled.retain(|&line| line > place.line);
        sheet.batches(log, |lines, log| {
            for line in lines {
                let cells = (0..header.len()).map(|column| match line.cell(Some(column)) {
                    text if text.is_empty() || header[column].is_empty() => String::new(),
                    text => {
                        let name =
                            log.check(line.place.in_column(Some(column)), syntax::name(text));
                        name.unwrap_or_default().into_owned()
                    }
                });
                rows.push((line.place, cells.collect()));
            }
        })?;
        log.is_clean().then_some(()).ok_or(Stop)?;
        Ok((
            Self {
                header,
                place,
                rows,
            },
            unfilled,
        ))
    }

    /// The filled cells of a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = (&str, Place)> {
        let cells = (self.rows.iter())
            .map(move |(place, cells)| (&*cells[column], place.in_column(Some(column))));
        cells.filter(|cell| !cell.0.is_empty())
    }
}

/// The variable of each column that has a name, but one.
pub(super) fn columns(
    choices: &Choices,
    but: Option<usize>,
    names: &Names,
    log: &mut Log,
) -> Result<Vec<(usize, Var)>, Stop> {
    let (mut columns, mut seen, mut result) = (Vec::new(), FxHashSet::default(), Ok(()));
    for (column, header) in choices.header.iter().enumerate() {
        let place = choices.place.in_column(Some(column));
        match names.var(header) {
            _ if header.is_empty() || Some(column) == but => {}
            Ok(var) if seen.insert(var) => columns.push((column, var)),
            Ok(_) => result = Err(log.problem(place, format!("there are two columns `{header}`"))),
            Err(cause) => result = Err(log.problem(place, cause)),
        }
    }
    result.map(|()| columns)
}
