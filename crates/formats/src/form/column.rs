//! A form's cells, by column. Most of them repeat, so each text is kept and understood once.

use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::log::{Log, Place, Stop};
use crate::sheet::Sheet;

pub struct Column {
    pub header: String,
    pub place: Place,
    /// Each text, with the number of cells that hold it.
    pub texts: IndexMap<CompactString, usize, FxBuildHasher>,
    /// The first line of each text.
    lines: Vec<u32>,
    /// The filled cells, each as its row and the position of its text.
    pub cells: Vec<(u32, u32)>,
}

/// The named columns, and the line of each row.
pub fn read(sheet: Sheet, log: &mut Log) -> Result<(Vec<Column>, Vec<u32>), Stop> {
    let column = |(at, header): (usize, &String)| Column {
        header: header.clone(),
        place: sheet.place.in_column(Some(at)),
        texts: IndexMap::default(),
        lines: Vec::new(),
        cells: Vec::new(),
    };
    let mut columns: Vec<_> = sheet.header.iter().enumerate().map(column).collect();
    let mut numbers = Vec::new();
    sheet.batches(log, |lines, _| {
        for line in lines {
            for (column, text) in columns.iter_mut().zip(line.iter()) {
                if !text.is_empty() && !column.header.is_empty() {
                    column.push(numbers.len() as u32, line.place.line, text);
                }
            }
            numbers.push(line.place.line);
        }
    })?;
    columns.retain(|column| !column.header.is_empty());
    Ok((columns, numbers))
}

impl Column {
    fn push(&mut self, row: u32, line: u32, text: &str) {
        let known = self.texts.get_index_of(text);
        let at = known.unwrap_or_else(|| self.texts.insert_full(text.into(), 0).0);
        self.lines.resize(self.texts.len(), line);
        self.texts[at] += 1;
        self.cells.push((row, at as u32));
    }

    pub fn text(&self, position: u32) -> &str {
        (self.texts.get_index(position as usize)).map_or("", |entry| entry.0)
    }

    pub fn distinct(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts.keys().map(CompactString::as_str)
    }

    /// The first text that passes the test, with its first cell.
    pub fn find(&self, test: impl Fn(&str) -> bool) -> Option<(&str, Place)> {
        let (text, &line) = self
            .distinct()
            .zip(&self.lines)
            .find(|(text, _)| test(text))?;
        Some((text, self.on(line)))
    }

    /// Its cell on this line.
    pub fn on(&self, line: u32) -> Place {
        Place { line, ..self.place }
    }

    pub fn pass_over(&self, reason: &str, log: &mut Log) {
        log.note(
            self.place,
            format!("the column `{}` is ignored: {reason}", self.header),
        );
    }
}
