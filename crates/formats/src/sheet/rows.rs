//! Rows of cells, stored end to end.

use crate::log::Place;

#[derive(Default)]
pub struct Rows {
    text: String,
    /// Where each cell ends in the text.
    ends: Vec<u32>,
    /// Each row's line, and the number of cells up to its end.
    rows: Vec<(u32, u32)>,
}

impl Rows {
    /// Adds a row, from its cells' text and their lengths.
    #[inline]
    pub fn push(&mut self, line: u32, text: &str, lengths: impl Iterator<Item = usize>) {
        let mut end = self.text.len();
        self.text.push_str(text);
        self.ends.extend(lengths.map(|length| {
            end += length;
            end as u32
        }));
        self.rows.push((line, self.ends.len() as u32));
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn lines(&self, file: Place) -> impl Iterator<Item = Line<'_>> + Clone {
        let mut first = 0;
        self.rows.iter().map(move |&(line, end)| {
            let cells = std::mem::replace(&mut first, end as usize)..end as usize;
            Line {
                place: file.on(line),
                text: &self.text,
                start: self.ends[..cells.start].last().map_or(0, |&end| end),
                ends: &self.ends[cells],
            }
        })
    }
}

/// One row.
pub struct Line<'a> {
    pub place: Place,
    text: &'a str,
    start: u32,
    ends: &'a [u32],
}

impl<'a> Line<'a> {
    /// The trimmed cell, which is empty where the column or the cell is absent.
    #[inline]
    pub fn cell(&self, column: Option<usize>) -> &'a str {
        let Some(column) = column.filter(|&column| column < self.width()) else {
            return "";
        };
        let start = column
            .checked_sub(1)
            .map_or(self.start, |left| self.ends[left]);
        trim(&self.text[start as usize..self.ends[column] as usize])
    }

    /// Several [`cell`](Self::cell)s. A loop inlines where `array::map` does not.
    #[inline(always)]
    pub fn cells<const N: usize>(&self, columns: [Option<usize>; N]) -> [&'a str; N] {
        let mut cells = [""; N];
        for (cell, column) in cells.iter_mut().zip(columns) {
            *cell = self.cell(column);
        }
        cells
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// Every [`cell`](Self::cell).
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(|column| self.cell(Some(column)))
    }
}

#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}'),
    }
}
