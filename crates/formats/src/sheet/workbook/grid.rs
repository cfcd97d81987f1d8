//! A worksheet's filled cells. Rows and columns count from 0, and lines from 1.

use std::ops::RangeInclusive;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cell::Cell;
use crate::ErrorKind;
use crate::error::Cause;
use crate::file::too_large;
use crate::limits::{MAX_FILE_BYTES, MAX_WORKSHEET_CELLS, MAX_WORKSHEET_COLUMNS};
use crate::sheet::Rows;

type Position = (u32, u32);

/// The first and the last cell of a rectangle.
pub type Area = (Position, Position);

#[derive(Default)]
pub struct Grid {
    distinct: IndexSet<Cell, FxBuildHasher>,
    /// Sorted once it is [finished](Self::finish).
    cells: Vec<(Position, u32)>,
    /// Cells that repeat, which are spread only once all are known to fit.
    repeats: Vec<(Area, u32)>,
    count: u64,
    bytes: u64,
    pub merges: Vec<Area>,
    pub hidden: Vec<RangeInclusive<u32>>,
}

impl Grid {
    pub fn set(&mut self, position: Position, cell: Cell) -> Result<(), Cause> {
        self.fill((position, position), cell)
    }

    pub fn fill(&mut self, area: Area, cell: Cell) -> Result<(), Cause> {
        let (first, last) = area;
        if cell.shown.is_empty() {
            return Ok(());
        }
        let id = self.distinct.insert_full(cell).0 as u32;
        self.charge(
            length(first.0, last.0).saturating_mul(length(first.1, last.1)),
            id,
        )?;
        if first == last {
            self.cells.push((first, id));
        } else {
            self.repeats.push((area, id));
        }
        Ok(())
    }

    /// Spreads repeated cells, and merged ones over those of their rows that hold anything.
    pub fn finish(mut self) -> Result<Self, Cause> {
        for ((first, last), id) in std::mem::take(&mut self.repeats) {
            self.spread(first.0..=last.0, first.1..=last.1, id);
        }
        self.sort();
        let rows: Vec<u32> = self.rows().map(|row| row[0].0.0).collect();
        let mut merged = Vec::new();
        for (first, last) in std::mem::take(&mut self.merges) {
            if let Ok(at) = self.cells.binary_search_by_key(&first, |cell| cell.0) {
                let (id, below) = (
                    self.cells[at].1,
                    &rows[rows.partition_point(|&row| row < first.0)..],
                );
                let rows = &below[..below.partition_point(|&row| row <= last.0)];
                self.charge(
                    (rows.len() as u64).saturating_mul(length(first.1, last.1)),
                    id,
                )?;
                merged.push((rows, first.1..=last.1, id));
            }
        }
        for (rows, columns, id) in merged {
            self.spread(rows.iter().copied(), columns, id);
        }
        self.sort();
        self.hidden.sort_by_key(|rows| *rows.start());
        check_size(self.rows().map(|row| width(row) as u64).sum())?;
        if self.width_from(0) > MAX_WORKSHEET_COLUMNS {
            return Err(ErrorKind::Limit.because(format!(
                "a worksheet has more than {MAX_WORKSHEET_COLUMNS} columns, which is the limit"
            )));
        }
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The width of the widest row from this line on.
    pub fn width_from(&self, line: u32) -> usize {
        let rows = self.rows().filter(|row| line_of(row) >= line);
        rows.map(width).max().unwrap_or(0)
    }

    /// The hidden lines that hold anything.
    pub fn hidden_lines(&self) -> impl Iterator<Item = u32> {
        let is_hidden = |row: u32| {
            let after = self.hidden.partition_point(|rows| *rows.start() <= row);
            (self.hidden[..after].last()).is_some_and(|rows| rows.contains(&row))
        };
        self.rows()
            .filter(move |row| is_hidden(row[0].0.0))
            .map(line_of)
    }

    /// So many rows at a time, as they are shown, but with the stored numbers of `quantities`.
    pub fn batches(&self, quantities: &[usize], size: usize) -> impl Iterator<Item = Rows> {
        let (mut all, mut text, mut lengths) = (self.rows(), String::new(), Vec::new());
        std::iter::from_fn(move || {
            let mut rows = Rows::default();
            for row in all.by_ref().take(size) {
                text.clear();
                for &((_, column), id) in row {
                    let (cell, start) = (&self.distinct[id as usize], text.len());
                    match quantities.contains(&(column as usize)) {
                        true => text += &cell.quantity(),
                        false => text += &cell.shown,
                    }
                    lengths.resize(column as usize, 0);
                    lengths.push(text.len() - start);
                }
                rows.push(line_of(row), &text, lengths.drain(..));
            }
            (rows.len() > 0).then_some(rows)
        })
    }

    fn rows(&self) -> impl Iterator<Item = &[(Position, u32)]> {
        self.cells.chunk_by(|a, b| a.0.0 == b.0.0)
    }

    fn spread(&mut self, rows: impl Iterator<Item = u32>, columns: RangeInclusive<u32>, id: u32) {
        let cells = rows.flat_map(|row| columns.clone().map(move |column| ((row, column), id)));
        self.cells.extend(cells);
    }

    /// Of two cells in one position, the later stays.
    fn sort(&mut self) {
        self.cells.sort_by_key(|cell| cell.0);
        self.cells.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 = if is_same { later.1 } else { kept.1 };
            is_same
        });
    }

    fn charge(&mut self, copies: u64, id: u32) -> Result<(), Cause> {
        self.count = self.count.saturating_add(copies);
        check_size(self.count)?;
        self.bytes += copies * self.distinct[id as usize].shown.len() as u64;
        if self.bytes > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(())
    }
}

pub fn check_size(cells: u64) -> Result<(), Cause> {
    if cells > MAX_WORKSHEET_CELLS as u64 {
        return Err(ErrorKind::Limit.because(format!(
            "a worksheet has more than {MAX_WORKSHEET_CELLS} cells, which is the limit"
        )));
    }
    Ok(())
}

fn length(first: u32, last: u32) -> u64 {
    (u64::from(last) + 1).saturating_sub(first.into())
}

fn line_of(row: &[(Position, u32)]) -> u32 {
    row[0].0.0.saturating_add(1)
}

fn width(row: &[(Position, u32)]) -> usize {
    (row[row.len() - 1].0.1 as usize).saturating_add(1)
}
