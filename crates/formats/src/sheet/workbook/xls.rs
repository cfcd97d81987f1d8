//! `.xls`. calamine gives the values, but neither their formats nor the hidden rows, so those are
//! picked from the file's records. Section numbers are those of Microsoft's MS-XLS.

use std::io::{Cursor, Read};

use calamine::{Reader, SheetType, SheetVisible, Xls};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Styles;
use super::grid::check_size;
use super::{Grid, Visit, damaged};
use crate::error::Cause;

pub const SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

const FORMULA: u16 = 0x06;
const EOF: u16 = 0x0a;
const BOUND_SHEET: u16 = 0x85;
const MUL_RK: u16 = 0xbd;
const R_STRING: u16 = 0xd6;
const XF: u16 = 0xe0;
const MERGE_CELLS: u16 = 0xe5;
const LABEL_SST: u16 = 0xfd;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const BOOL_ERR: u16 = 0x205;
const ROW: u16 = 0x208;
const RK: u16 = 0x27e;
const FORMAT: u16 = 0x41e;
const BOF: u16 = 0x809;

/// What a worksheet's records say beside its values.
#[derive(Default)]
struct Layout {
    styles: FxHashMap<(u32, u32), u16>,
    hidden: Vec<u32>,
    /// The cells of the rectangle that calamine will fill.
    size: u64,
}

pub fn read(bytes: &[u8], visit: Visit) -> Result<(), Cause> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    let mut stream = Vec::new();
    let found = file.open_stream("Workbook").map_err(|_| {
        damaged("it has a password, or is older than Excel 97; save it as .xlsx without a password")
    })?;
    (found.take(bytes.len() as u64).read_to_end(&mut stream)).map_err(damaged)?;

    let (mut codes, mut formats, mut layouts) = (FxHashMap::default(), Vec::new(), Vec::new());
    let (mut starts, mut size) = (FxHashSet::default(), 0);
    for (kind, data) in records(&stream) {
        match kind {
            FORMAT => _ = codes.insert(word(data, 0), code(data)),
            XF => formats.push(word(data, 2)),
            BOUND_SHEET => {
                let start = (word(data, 0) | word(data, 2) << 16) as usize;
                let own = stream.get(start..).filter(|_| starts.insert(start));
                let layout =
                    layout(own.ok_or_else(|| damaged("a worksheet has no cells of its own"))?);
                let layout = layout?;
                size += layout.size;
                check_size(size)?;
                layouts.push(layout);
            }
            _ => {}
        }
    }
    let mut workbook = Xls::new(Cursor::new(bytes)).map_err(damaged)?;
    let code_of = |&id: &u32| {
        let own = codes.get(&id).map(String::as_str);
        (
            id,
            own.or(ssfmt::format_code_from_id(id)).unwrap_or("General"),
        )
    };
    let styles = Styles::new(formats.iter().map(code_of), workbook.has_1904_epoch());
    for (sheet, layout) in workbook.sheets_metadata().to_vec().iter().zip(layouts) {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        } else if sheet.visible != SheetVisible::Visible {
            visit(&sheet.name, None);
            continue;
        }
        let mut grid = Grid::default();
        let merges = workbook
            .merge_cells_by_sheet_name(&sheet.name)
            .map_err(damaged)?;
        grid.merges = merges.iter().map(|area| (area.start, area.end)).collect();
        grid.hidden = layout.hidden.iter().map(|&row| row..=row).collect();
        let range = workbook.worksheet_range(&sheet.name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let position = (top + row as u32, left + column as u32);
            let style = layout
                .styles
                .get(&position)
                .map_or(usize::MAX, |&style| style.into());
            grid.set(position, styles.show(value, style))?;
        }
        visit(&sheet.name, Some(grid.finish()?));
    }
    Ok(())
}

fn layout(stream: &[u8]) -> Result<Layout, Cause> {
    let (mut layout, mut height, mut width) = (Layout::default(), 0, 0);
    for (kind, data) in records(stream) {
        let (row, first) = (word(data, 0), word(data, 2));
        let count = match kind {
            // 2.4.221
            ROW if word(data, 12) & 0x20 != 0 => {
                layout.hidden.push(row);
                continue;
            }
            // 2.4.168, where calamine trusts the count.
            MERGE_CELLS if data.len() < 2 + 8 * word(data, 0) as usize => {
                return Err(damaged("a list of merged cells is cut short"));
            }
            // 2.4.175
            MUL_RK => data.len().saturating_sub(6) / 6,
            NUMBER | RK | FORMULA | LABEL | LABEL_SST | R_STRING | BOOL_ERR => 1,
            _ => continue,
        };
        (height, width) = (height.max(row + 1), width.max(first + count as u32));
        if matches!(kind, MUL_RK | NUMBER | RK | FORMULA) {
            let style = |at| ((row, first + at as u32), word(data, 4 + 6 * at) as u16);
            layout.styles.extend((0..count).map(style));
        }
    }
    layout.size = u64::from(height) * u64::from(width);
    Ok(layout)
}

/// The records of one substream, without those of the charts within it.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let (mut depth, mut is_first) = (1, true);
    std::iter::from_fn(move || {
        loop {
            let (kind, length) = (word(stream, 0) as u16, word(stream, 2) as usize);
            let data;
            (data, stream) = stream.get(4..)?.split_at_checked(length)?;
            match kind {
                BOF if std::mem::take(&mut is_first) => {}
                BOF => depth += 1,
                EOF if depth == 1 => return None,
                EOF => depth -= 1,
                _ if depth == 1 => return Some((kind, data)),
                _ => {}
            }
        }
    })
}

/// The text of a format (2.4.126), whose characters have one byte or two (2.5.294).
fn code(data: &[u8]) -> String {
    let (length, text) = (word(data, 2) as usize, data.get(5..).unwrap_or_default());
    let width = 1 + usize::from(data.get(4).is_some_and(|flags| flags & 1 == 1));
    let units = text
        .chunks_exact(width)
        .take(length)
        .map(|unit| word(unit, 0) as u16);
    String::from_utf16_lossy(&Vec::from_iter(units))
}

/// Two bytes, of which those past the end are 0.
fn word(data: &[u8], at: usize) -> u32 {
    let byte = |at| data.get(at).copied().map_or(0, u32::from);
    byte(at) | byte(at + 1) << 8
}
