//! Tables as people save them: finds the header in a text or a workbook, and gives the rows.

mod rows;
mod text;
#[cfg(feature = "xlsx")]
mod workbook;

use crate::log::{Log, Place, Stop, column_letters};
use crate::source::Contents;
use crate::spelling::{fold, is_slip};
use crate::{ErrorKind, Format, Reading, syntax};

pub use rows::Line;
use rows::Rows;
pub use text::writer;

/// The header is among this many first rows, not counting blank ones.
const SAMPLE_ROWS: usize = 40;

#[cfg(feature = "xlsx")]
const BATCH_ROWS: usize = 1024;

/// Picks the header among the first rows of a table, whose cells are folded.
pub type FindHeader = fn(&[Vec<String>]) -> Option<usize>;

pub struct Sheet {
    /// The columns' names. An unnamed or ignored column has an empty one.
    pub header: Vec<String>,
    /// The header as the file has it.
    written: Vec<String>,
    /// The columns that hold numbers to calculate with.
    quantities: Vec<usize>,
    /// The place of the header.
    pub place: Place,
    body: Body,
}

enum Body {
    Text(text::Text),
    /// A whole worksheet, with the rows above its header.
    #[cfg(feature = "xlsx")]
    Worksheet(workbook::Grid),
}

impl Sheet {
    /// Opens a table with the first of `finders` that finds a header.
    /// `expected` describes the header, for when there is none.
    pub fn open(
        contents: Contents,
        file: Place,
        finders: &[FindHeader],
        expected: &str,
        log: &mut Log,
    ) -> Result<Self, Stop> {
        let reading = &contents.reading.clone();
        let found = match contents.format {
            #[cfg(feature = "xlsx")]
            Format::Xlsx => workbook::open(&contents.bytes, reading, file, finders, log)?,
            #[cfg(not(feature = "xlsx"))]
            Format::Xlsx => {
                let cause = "workbooks need cpnet-formats' feature `xlsx`";
                return Err(log.problem(file, ErrorKind::Format.because(cause)));
            }
            _ => text::open(contents.into_text(), reading, file, finders, log)?,
        };
        found.ok_or_else(|| log.problem(file, format!("found no header; expected {expected}")))
    }

    fn new(
        written: Vec<String>,
        place: Place,
        body: Body,
        reading: &Reading,
        log: &mut Log,
    ) -> Self {
        let name = |header: &String| {
            reading.name_of(header).unwrap_or_else(|| {
                log.note(place, format!("the column `{header}` is ignored"));
                String::new()
            })
        };
        Self {
            header: written.iter().map(name).collect(),
            written,
            quantities: Vec::new(),
            place,
            body,
        }
    }

    /// Refuses a table with a row for each person's rankings, where outcomes are expected.
    pub fn refuse_form(&self, log: &mut Log) -> Result<(), Stop> {
        let is_ranked = |rows: Rows| {
            let mut below = rows
                .lines(self.place)
                .filter(|line| line.place.line > self.place.line);
            below.any(|line| line.iter().any(crate::form::is_ranking))
        };
        let first = match &self.body {
            Body::Text(text) => text.first_batch(),
            #[cfg(feature = "xlsx")]
            Body::Worksheet(grid) => grid.batches(&[], BATCH_ROWS).next(),
        };
        if self
            .header
            .iter()
            .any(|header| crate::form::is_of_a_form(header))
            || first.is_some_and(is_ranked)
        {
            let cause = "this holds people's rankings, not chosen outcomes; give it to `cpnet vote`, or if these are names of values, put them in double quotes";
            return Err(log.problem(self.place, ErrorKind::Format.because(cause)));
        }
        Ok(())
    }

    /// Makes a workbook give the stored numbers of these columns, whatever it shows.
    pub fn quantities(&mut self, columns: impl IntoIterator<Item = Option<usize>>) {
        self.quantities.extend(columns.into_iter().flatten());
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
                result = Err(log.problem(place, ErrorKind::Doubt.because(cause)));
            } else {
                let hint =
                    if is_people(&folded[column]) && folded.iter().all(|name| name != "agent") {
                        "; call it `agent` if it says whose each line is"
                    } else {
                        ""
                    };
                log.note(place, format!("the column `{header}` is ignored{hint}"));
            }
        }
        result
    }

    /// Gives the rows below the header to `read`, some at a time, until the log is full. Blank
    /// rows and repeats of the header are left out.
    pub fn batches(
        self,
        log: &mut Log,
        mut read: impl FnMut(&[Line], &mut Log),
    ) -> Result<(), Stop> {
        let mut unnamed: Vec<usize> = (0..self.header.len())
            .filter(|&at| self.written[at].is_empty())
            .collect();
        let mut visit = |rows: &Rows| {
            let mut lines = Vec::with_capacity(rows.len());
            let below = rows
                .lines(self.place)
                .filter(|line| line.place.line > self.place.line);
            lines.extend(below.filter(|line| self.admits(line, &mut unnamed, log)));
            read(&lines, log);
            if log.is_full() { Err(Stop) } else { Ok(()) }
        };
        match &self.body {
            Body::Text(text) => text.batches(|rows| visit(&rows)),
            #[cfg(feature = "xlsx")]
            Body::Worksheet(grid) => {
                (grid.batches(&self.quantities, BATCH_ROWS)).try_for_each(|rows| visit(&rows))
            }
        }
    }

    /// Whether the line is the header again, as where two files were joined.
    #[inline]
    fn is_repeated_on(&self, line: &Line) -> bool {
        let is_named = |(column, name): (usize, &String)| {
            let cell = line.cell(Some(column));
            // A byte-order mark hides the quotes of the first cell.
            cell.eq_ignore_ascii_case(name)
                || cell.starts_with('"') && cell.trim_matches('"') == name
        };
        self.written.iter().enumerate().all(is_named)
    }

    /// Whether the line is to be read. `unnamed` are the columns that are yet to be noted.
    #[inline]
    fn admits(&self, line: &Line, unnamed: &mut Vec<usize>, log: &mut Log) -> bool {
        let filled = |column: &usize| !line.cell(Some(*column)).is_empty();
        if line.iter().all(str::is_empty) || self.is_repeated_on(line) {
            return false;
        }
        for column in unnamed.extract_if(.., |column| filled(column)) {
            let letters = column_letters(column as u32);
            log.note(
                line.place,
                format!("column {letters} has no name and is ignored"),
            );
        }
        let beyond = (self.header.len()..line.width()).find(filled);
        beyond
            .map(|column| log.problem(line.place.in_column(Some(column)), BEYOND))
            .is_none()
    }
}

/// The first row that is as wide as most rows, which a title above it is not.
pub fn widest_header(rows: &[Vec<String>]) -> Option<usize> {
    let width = |row: &Vec<String>| {
        let merged_title =
            row.len() > 1 && row.iter().all(|cell| *cell == row[0]) && Some(row) == rows.first();
        row.iter()
            .rposition(|cell| !cell.is_empty())
            .filter(|_| !merged_title)
    };
    let widths: Vec<_> = rows.iter().map(width).collect();
    let usual = *widths
        .iter()
        .max_by_key(|&w| (widths.iter().filter(|&other| other == w).count(), w))?;
    let header = widths.iter().position(|&width| width >= usual)?;
    // Under the wrong separator, a last row that happens to hold it would pass for the header.
    (header + 1 < rows.len() || header == 0).then_some(header)
}

/// Whether a folded header is what people call a column of agents.
pub fn is_people(header: &str) -> bool {
    let usual = [
        "customer",
        "member",
        "name",
        "participant",
        "person",
        "respondent",
        "team",
        "user",
        "voter",
        "who",
    ];
    usual.contains(&header)
}

const BEYOND: &str =
    "this cell is beyond the header; a cell that holds the separator goes in double quotes";

/// The names that a row would give to the columns.
fn column_names<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    cells
        .map(|cell| syntax::name(cell).unwrap_or_default().into_owned())
        .collect()
}

/// A row as [`FindHeader`] sees it. An ignored column keeps its place.
fn sampled(names: &[String], reading: &Reading) -> Vec<String> {
    let name = |header: &String| reading.name_of(header).unwrap_or_else(|| "-".to_owned());
    folded(&Vec::from_iter(names.iter().map(name)))
}

/// The names, folded.
pub fn folded(names: &[String]) -> Vec<String> {
    names.iter().map(|name| fold(name).into_owned()).collect()
}
