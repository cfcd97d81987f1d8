//! Tables as people save them: finds the header in a text or a workbook, and gives the rows.

mod rows;
mod text;
#[cfg(feature = "xlsx")]
mod workbook;

use crate::log::{Log, Place, Stop, column_letters};
use crate::source::Contents;
use crate::spelling::{fold, is_slip};
use crate::{ErrorKind, Format, syntax};

pub use rows::Line;
use rows::Rows;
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
    /// A whole worksheet, with the rows above its header.
    #[cfg(feature = "xlsx")]
    Worksheet(Rows),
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
        let found = match contents.format {
            #[cfg(feature = "xlsx")]
            Format::Xlsx => workbook::open(&contents.bytes, file, finders, log)?,
            #[cfg(not(feature = "xlsx"))]
            Format::Xlsx => {
                let cause = "workbooks need cpnet-formats' feature `xlsx`";
                return Err(log.problem(file, ErrorKind::Format.because(cause)));
            }
            _ => text::open(contents.into_text(), file, finders, log)?,
        };
        found.ok_or_else(|| log.problem(file, format!("found no header; expected {expected}")))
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
            .filter(|&at| self.header[at].is_empty())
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
            Body::Worksheet(rows) => visit(rows),
        }
    }

    /// Whether the line is to be read. `unnamed` are the columns that are yet to be noted.
    #[inline]
    fn admits(&self, line: &Line, unnamed: &mut Vec<usize>, log: &mut Log) -> bool {
        let filled = |column: &usize| !line.cell(Some(*column)).is_empty();
        if line.iter().all(str::is_empty) || line.iter().eq(&self.header) {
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

/// Names as [`FindHeader`] sees them.
pub fn folded(names: &[String]) -> Vec<String> {
    names.iter().map(|name| fold(name).into_owned()).collect()
}
