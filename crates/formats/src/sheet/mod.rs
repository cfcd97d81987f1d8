//! Tables as people save them: finds the header in a text or a workbook, and gives the rows.

mod text;
mod workbook;

use std::path::Path;

use csv::StringRecord;

use crate::log::{Log, Place, Stop, column_letters};
use crate::spelling::{fold, is_slip};
use crate::{Format, file, syntax};

pub use text::writer;

/// The header is among this many first rows, not counting blank ones.
const SAMPLE_ROWS: usize = 40;

/// Picks the header among the first rows of a table, whose cells are folded.
pub type FindHeader = fn(&[Vec<String>]) -> Option<usize>;

pub struct Sheet {
    /// The columns' names. An unnamed column has an empty one.
    pub header: Vec<String>,
    /// The place of the header.
    pub place: Place,
    body: Body,
}

enum Body {
    Text(text::Text),
    Worksheet(Vec<(u32, StringRecord)>),
}

/// A row that is not blank.
pub struct Line<'a> {
    pub place: Place,
    cells: &'a StringRecord,
}

impl<'a> Line<'a> {
    /// The trimmed cell, which is empty where the column or the cell is absent.
    #[inline]
    pub fn cell(&self, column: Option<usize>) -> &'a str {
        column
            .and_then(|column| self.cells.get(column))
            .map_or("", trim)
    }

    /// Several [`cell`](Self::cell)s. A loop inlines where `array::map` does not.
    #[inline]
    pub fn cells<const N: usize>(&self, columns: [Option<usize>; N]) -> [&'a str; N] {
        let mut cells = [""; N];
        for (cell, column) in cells.iter_mut().zip(columns) {
            *cell = self.cell(column);
        }
        cells
    }
}

#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|c: char| c.is_whitespace() || c.is_control()),
    }
}

impl Sheet {
    /// Opens a table with the first of `finders` that finds a header. `expected` describes the header, for when there is none.
    pub fn open(
        path: &Path,
        file: Place,
        finders: &[FindHeader],
        expected: &str,
        log: &mut Log,
    ) -> Result<Self, Stop> {
        let found = if Format::named(path) == Ok(Format::Xlsx) {
            let bytes = log.check(file, file::read_bytes(path))?;
            workbook::open(bytes, file, finders, log)?
        } else {
            let text = log.check(file, file::read_text(path))?;
            if text.trim().is_empty() {
                return Err(log.problem(file, "the file is empty"));
            }
            text::open(text, file, finders, log)?
        };
        found.ok_or_else(|| log.problem(file, format!("found no header; expected {expected}")))
    }

    fn new(place: Place, header: &StringRecord, body: Body) -> Self {
        Self {
            header: header.iter().map(column_name).collect(),
            place,
            body,
        }
    }

    /// Whether the table comes from a place where numbers have decimal commas.
    pub fn has_decimal_commas(&self) -> bool {
        matches!(&self.body, Body::Text(text) if text.separator == b';')
    }

    /// The columns of these names. Each other column is noted as ignored, unless it is `used` in
    /// another way, or is more likely a slip for a missing one.
    pub fn columns<const N: usize>(
        &self,
        names: [&str; N],
        used: impl Fn(&str) -> bool,
        log: &mut Log,
    ) -> Result<[Option<usize>; N], Stop> {
        let folded: Vec<_> = self.header.iter().map(|name| fold(name)).collect();
        let found = names.map(|name| folded.iter().position(|header| header == name));
        let mut result = Ok(found);
        for (column, header) in self.header.iter().enumerate() {
            let place = self.place.in_column(Some(column));
            let missing = names.iter().zip(found).filter(|entry| entry.1.is_none());
            let mut meant = missing
                .map(|entry| entry.0)
                .filter(|name| is_slip(name, header));
            if header.is_empty() || found.contains(&Some(column)) || used(&folded[column]) {
                continue;
            } else if names.contains(&&*folded[column]) {
                result = Err(log.problem(place, format!("there are two columns `{header}`")));
            } else if let Some(name) = meant.next() {
                let cause = format!("unknown column `{header}`; did you mean `{name}`?");
                result = Err(log.problem(place, cause));
            } else {
                log.note(place, format!("the column `{header}` is ignored"));
            }
        }
        result
    }

    /// Gives each row below the header to `read`, which logs what is wrong with it.
    pub fn for_each(
        self,
        log: &mut Log,
        mut read: impl FnMut(&Line, &mut Log) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut unnamed: Vec<usize> = (0..self.header.len())
            .filter(|&at| self.header[at].is_empty())
            .collect();
        let mut visit = |number: u32, cells: &StringRecord| {
            let line = Line {
                place: self.place.on(number),
                cells,
            };
            let filled = |column: &usize| !line.cell(Some(*column)).is_empty();
            let repeats_header = || {
                self.header
                    .iter()
                    .zip(cells)
                    .all(|(name, cell)| name == cell)
            };
            if !(0..cells.len()).any(|column| filled(&column))
                || cells.len() == self.header.len() && repeats_header()
            {
                return Ok(());
            }
            for column in unnamed.extract_if(.., |column| filled(column)) {
                let letters = column_letters(column as u32);
                log.note(
                    line.place,
                    format!("column {letters} has no name and is ignored"),
                );
            }
            match (self.header.len()..cells.len()).find(filled) {
                Some(column) => _ = log.problem(line.place.in_column(Some(column)), BEYOND),
                None => _ = read(&line, log),
            }
            if log.is_full() { Err(Stop) } else { Ok(()) }
        };
        match &self.body {
            Body::Text(text) => text.rows(&mut visit),
            Body::Worksheet(rows) => rows
                .iter()
                .try_for_each(|(line, cells)| visit(*line, cells)),
        }
    }
}

const BEYOND: &str =
    "this cell is beyond the header; a cell that holds the separator goes in double quotes";

fn column_name(cell: &str) -> String {
    syntax::name(cell).unwrap_or_default().into_owned()
}

/// A row as [`FindHeader`] sees it, unless it is blank.
fn folded(cells: &StringRecord) -> Option<Vec<String>> {
    let row: Vec<_> = cells
        .iter()
        .map(|cell| fold(&column_name(cell)).into_owned())
        .collect();
    row.iter().any(|cell| !cell.is_empty()).then_some(row)
}
