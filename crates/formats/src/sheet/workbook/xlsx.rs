//! `.xlsx` and `.xlsm`. calamine gives the cells, but does not say which rows are hidden.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Style, Xlsx};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{Cell, NOT_COMPUTED, Styles};
use super::{Archive, Grid, Visit, attribute, damaged, part};
use crate::error::Cause;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], archive: &mut Archive, visit: Visit) -> Result<(), Cause> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut paths, mut styles) = (paths(archive)?, None);
    let mut seen = FxHashSet::default();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        } else if sheet.visible != SheetVisible::Visible {
            visit(&sheet.name, None);
            continue;
        }
        // Worksheets that shared their cells would multiply the work.
        let path = paths
            .remove(&sheet.name)
            .filter(|path| seen.insert(path.clone()));
        let path =
            path.ok_or_else(|| damaged(format!("`{}` has no cells of its own", sheet.name)))?;
        let mut grid = Grid::default();
        let (mut row, mut has_formulas, mut has_merges) = (0u32, false, false);
        elements(archive, &path, |element| {
            match element.local_name().as_ref() {
                "row" => {
                    let number = attribute(element, "r").and_then(|number| number.parse().ok());
                    row = number.unwrap_or(row.saturating_add(1));
                    if matches!(attribute(element, "hidden").as_deref(), Some("1" | "true")) {
                        grid.hidden.extend(row.checked_sub(1).map(|row| row..=row));
                    }
                }
                "f" => has_formulas = true,
                "mergeCell" => has_merges = true,
                _ => {}
            }
        })?;
        if has_merges {
            let merges = workbook
                .merge_cells_by_sheet_name(&sheet.name)
                .map_err(damaged)?;
            grid.merges = merges.iter().map(|area| (area.start, area.end)).collect();
        }
        if has_formulas {
            mark_uncomputed(&mut workbook, &sheet.name, &mut grid)?;
        }
        let has_1904_epoch = workbook.has_1904_epoch();
        let mut cells = workbook
            .worksheet_cells_reader(&sheet.name)
            .map_err(damaged)?;
        let styles = styles.get_or_insert_with(|| {
            Styles::new(cells.styles().iter().map(format_of), has_1904_epoch)
        });
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let value = Data::from(cell.get_value().clone());
            grid.set(cell.get_position(), styles.show(&value, style))?;
        }
        visit(&sheet.name, Some(grid.finish()?));
    }
    Ok(())
}

fn format_of(style: &Style) -> (u32, &str) {
    let format = style.number_format.as_ref();
    format.map_or((0, "General"), |format| {
        (format.format_id.unwrap_or(0), &format.format_code)
    })
}

fn mark_uncomputed(workbook: &mut Workbook, name: &str, grid: &mut Grid) -> Result<(), Cause> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        if cell.formula.is_some() && cell.value == calamine::DataRef::Empty {
            grid.set(cell.pos, Cell::text(NOT_COMPUTED))?;
        }
    }
    Ok(())
}

/// Each worksheet's file in the archive, by its name.
fn paths(archive: &mut Archive) -> Result<FxHashMap<String, String>, Cause> {
    let mut main = String::new();
    elements(archive, "_rels/.rels", |element| {
        if attribute(element, "Type").is_some_and(|kind| kind.ends_with("/officeDocument")) {
            main = attribute(element, "Target").unwrap_or_default();
        }
    })?;
    let (folder, file) = main.split_at(main.rfind('/').map_or(0, |at| at + 1));
    let (mut targets, mut paths) = (FxHashMap::default(), FxHashMap::default());
    elements(archive, &format!("{folder}_rels/{file}.rels"), |element| {
        targets.extend(attribute(element, "Id").zip(attribute(element, "Target")));
    })?;
    elements(archive, &main, |element| {
        let target = attribute(element, "id").and_then(|id| targets.remove(&id));
        let path = target.map(|path| {
            if path.starts_with('/') {
                path
            } else {
                format!("{folder}{path}")
            }
        });
        paths.extend(attribute(element, "name").zip(path));
    })?;
    Ok(paths)
}

fn elements(
    archive: &mut Archive,
    path: &str,
    mut visit: impl FnMut(&BytesStart),
) -> Result<(), Cause> {
    // Paths in a package ignore case, and some programs write them with backslashes.
    let key = |name: &str| {
        name.replace('\\', "/")
            .trim_start_matches('/')
            .to_ascii_lowercase()
    };
    let wanted = key(path);
    let name = match archive.index_for_name(&wanted) {
        Some(_) => wanted,
        None => (archive
            .file_names()
            .flatten()
            .find(|name| key(name) == wanted))
        .ok_or_else(|| damaged(format!("`{path}` is missing")))?
        .into_owned(),
    };
    let (mut xml, mut buffer) = (part(archive, &name)?, Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(element) => visit(&element),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
