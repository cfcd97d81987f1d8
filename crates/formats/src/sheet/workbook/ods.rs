//! `.ods`. The file holds each cell's text as it is shown, which calamine drops along with merged
//! cells and hidden rows, so this reads the XML.

use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashSet;

use super::cell::{Cell, NOT_COMPUTED};
use super::{Archive, Grid, Visit, attribute, damaged, part};
use crate::error::Cause;

pub const CONTENT: &str = "content.xml";

pub fn read(archive: &mut Archive, visit: Visit) -> Result<(), Cause> {
    let (mut xml, mut buffer) = (part(archive, CONTENT)?, Vec::new());
    let (mut style, mut hidden_styles) = (None, FxHashSet::default());
    loop {
        buffer.clear();
        let element = match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(element) => element,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        let get = |name| attribute(&element, name);
        match element.local_name().as_ref() {
            "style" => style = get("name"),
            "table-properties" if get("display").as_deref() == Some("false") => {
                hidden_styles.extend(style.take());
            }
            "table" if get("style-name").is_some_and(|own| hidden_styles.contains(&own)) => {
                visit(&get("name").unwrap_or_default(), None);
                skip(&mut xml, &element)?;
            }
            "table" => visit(&get("name").unwrap_or_default(), Some(table(&mut xml)?)),
            // Copies of other files' cells.
            "dde-links" => skip(&mut xml, &element)?,
            _ => {}
        }
    }
}

fn table(xml: &mut Reader<impl BufRead>) -> Result<Grid, Cause> {
    let (mut grid, mut buffer) = (Grid::default(), Vec::new());
    let (mut rows, mut next_row, mut column) = ((0, 0), 0u32, 0u32);
    loop {
        buffer.clear();
        let element = match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(element) => element,
            Event::End(end) if end.local_name().as_ref() == "table" => return grid.finish(),
            Event::Eof => return Err(damaged("it ends within a table")),
            _ => continue,
        };
        let last = |first: u32, name| {
            let count = attribute(&element, name).and_then(|count| count.parse::<u32>().ok());
            first.saturating_add(count.unwrap_or(1).saturating_sub(1))
        };
        match element.local_name().as_ref() {
            "table-row" => {
                rows = (next_row, last(next_row, "number-rows-repeated"));
                (next_row, column) = (rows.1.saturating_add(1), 0);
                if attribute(&element, "visibility").is_some_and(|how| how != "visible") {
                    grid.hidden.push(rows.0..=rows.1);
                }
            }
            "table-cell" | "covered-table-cell" => {
                let (first, end) = ((rows.0, column), last(column, "number-columns-repeated"));
                let spanned = (
                    last(rows.0, "number-rows-spanned"),
                    last(column, "number-columns-spanned"),
                );
                grid.merges
                    .extend((spanned != first).then_some((first, spanned)));
                grid.fill((first, (rows.1, end)), cell(&element, &text(xml)?))?;
                column = end.saturating_add(1);
            }
            "shapes" => skip(xml, &element)?,
            _ => {}
        }
    }
}

fn cell(element: &BytesStart, shown: &str) -> Cell {
    let get = |name| attribute(element, name);
    if let Some(number) = get("value").and_then(|number| number.parse().ok()) {
        return Cell::number(shown, number);
    }
    let has_failed =
        || shown.starts_with("Err:") || get("value-type").is_none() && shown.is_empty();
    match get("date-value").or_else(|| get("time-value")) {
        Some(iso) if shown.is_empty() => Cell::text(&iso),
        Some(_) => Cell::date(shown),
        None if get("formula").is_some() && has_failed() => Cell::text(NOT_COMPUTED),
        None if shown.is_empty() => Cell::text(
            &get("string-value")
                .or_else(|| get("boolean-value"))
                .unwrap_or_default(),
        ),
        None => Cell::text(shown),
    }
}

/// The paragraphs up to the end of the cell, without comments and drawings.
fn text(xml: &mut Reader<impl BufRead>) -> Result<String, Cause> {
    let (mut text, mut buffer, mut depth) = (String::new(), Vec::new(), 0usize);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(element) => {
                match element.local_name().as_ref() {
                    "p" if text.is_empty() => {}
                    "p" | "line-break" => text.push('\n'),
                    "s" | "tab" => text.push(' '),
                    _ if depth > 0 => {}
                    _ => {
                        skip(xml, &element)?;
                        continue;
                    }
                }
                depth += 1;
            }
            Event::End(_) if depth == 0 => return Ok(text),
            Event::End(_) => depth -= 1,
            Event::Text(piece) if depth > 0 => text += &piece.xml10_content(),
            Event::CData(piece) => text += &piece.xml10_content(),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(damaged)? {
                Some(character) => text.push(character),
                None => {
                    text +=
                        resolve_xml_entity(&name).ok_or_else(|| damaged("an entity is unknown"))?
                }
            },
            Event::Eof => return Err(damaged("it ends within a cell")),
            _ => {}
        }
    }
}

fn skip(xml: &mut Reader<impl BufRead>, element: &BytesStart) -> Result<(), Cause> {
    let skipped = xml.read_to_end_into(element.name(), &mut Vec::new());
    skipped.map(drop).map_err(damaged)
}
