//! Tables in Excel workbooks.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{Body, FindHeader, Rows, SAMPLE_ROWS, Sheet, column_names, folded};
use crate::ErrorKind;
use crate::error::Cause;
use crate::file::too_large;
use crate::limits::{MAX_FILE_BYTES, MAX_WORKSHEET_CELLS};
use crate::log::{Log, Place, Stop};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Opens the one visible worksheet that has a header.
pub fn open(
    bytes: &[u8],
    file: Place,
    finders: &[FindHeader],
    log: &mut Log,
) -> Result<Option<Sheet>, Stop> {
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).ok();
    if archive.and_then(|zip| zip.decompressed_size()) > Some(MAX_FILE_BYTES.into()) {
        return Err(log.problem(file, too_large()));
    }
    let mut workbook = log.check(file, Xlsx::new(Cursor::new(bytes)).map_err(damaged))?;
    let mut chosen: Option<(String, Sheet)> = None;
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let rows = log
            .check(file, Grid::read(&mut workbook, &sheet.name))?
            .into_rows();
        let first = rows.lines(file).take(SAMPLE_ROWS);
        let mut named: Vec<_> = first
            .map(|line| (line.place, column_names(line.iter())))
            .collect();
        let sample: Vec<_> = named.iter().map(|(_, names)| folded(names)).collect();
        let Some(at) = finders.iter().find_map(|find| find(&sample)) else {
            if rows.len() > 0 {
                log.note(
                    file,
                    format!(
                        "the worksheet `{}` has no header and is ignored",
                        sheet.name
                    ),
                );
            }
            continue;
        };
        if let Some((first, _)) = chosen {
            let cause = format!(
                "the worksheets `{first}` and `{}` both hold a table",
                sheet.name
            );
            return Err(log.problem(file, cause + "; keep one, or save each as its own file"));
        }
        let (place, mut header) = named.swap_remove(at);
        // A worksheet has no separators to go astray, so a cell beyond the header is a remark.
        let widths = rows.lines(file).skip(at).map(|line| line.width());
        header.resize(widths.max().unwrap_or(0), String::new());
        chosen = Some((
            sheet.name,
            Sheet {
                header,
                place,
                body: Body::Worksheet(rows),
            },
        ));
    }
    Ok(chosen.map(|entry| entry.1))
}

fn damaged(cause: XlsxError) -> String {
    format!("it cannot be read as an .xlsx workbook: {cause}")
}

/// The rows that have a filled cell, by their numbers from 0.
#[derive(Default)]
struct Grid {
    rows: BTreeMap<u32, BTreeMap<u32, String>>,
    cells: usize,
    bytes: u64,
}

impl Grid {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self, Cause> {
        let mut grid = Self::default();
        let merges = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
        let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
            let text = match (cell.value, cell.formula) {
                (DataRef::Empty, Some(_)) => "#N/A".to_owned(),
                (value, _) => text_of(value),
            };
            if !text.is_empty() {
                grid.set(cell.pos, text)?;
            }
        }
        for merge in merges.iter().filter(|merge| merge.start.0 <= merge.end.0) {
            let first = grid
                .rows
                .get(&merge.start.0)
                .and_then(|row| row.get(&merge.start.1));
            let Some(text) = first.cloned() else { continue };
            let rows: Vec<u32> = grid
                .rows
                .range(merge.start.0..=merge.end.0)
                .map(|row| *row.0)
                .collect();
            for row in rows {
                (merge.start.1..=merge.end.1)
                    .try_for_each(|at| grid.set((row, at), text.clone()))?;
            }
        }
        Ok(grid)
    }

    fn set(&mut self, (row, column): (u32, u32), text: String) -> Result<(), Cause> {
        let row = self.rows.entry(row).or_default();
        let last = row.last_key_value().map_or(0, |cell| *cell.0);
        self.cells += column.saturating_sub(last).max(1) as usize;
        self.bytes += text.len() as u64;
        if self.bytes > MAX_FILE_BYTES {
            return Err(too_large());
        } else if self.cells > MAX_WORKSHEET_CELLS {
            return Err(ErrorKind::Limit.because(format!(
                "a worksheet has more than {MAX_WORKSHEET_CELLS} cells, which is the limit"
            )));
        }
        row.insert(column, text);
        Ok(())
    }

    fn into_rows(self) -> Rows {
        let (mut rows, mut text, mut lengths) = (Rows::default(), String::new(), Vec::new());
        for (row, cells) in self.rows {
            text.clear();
            for (column, cell) in cells {
                lengths.resize(column as usize, 0);
                lengths.push(cell.len());
                text += &cell;
            }
            rows.push(row.saturating_add(1), &text, lengths.drain(..));
        }
        rows
    }
}

fn text_of(value: DataRef) -> String {
    match value {
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
        // A spreadsheet shows 15 digits. The rest is the noise of binary arithmetic, which would
        // break ties between weights.
        DataRef::Float(number) => format!("{number:.14e}")
            .parse()
            .unwrap_or(number)
            .to_string(),
        other => calamine::Data::from(other).to_string(),
    }
}
