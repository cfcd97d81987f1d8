//! Tables in workbooks: `.xlsx`, `.xlsm`, `.xls` and `.ods`, told apart by their contents.

mod cell;
mod grid;
mod ods;
mod xls;
mod xlsx;

use std::fmt::Display;
use std::io::{BufRead, BufReader, Cursor, Read};

use cpnet_core::prose::list;
use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;
use zip::ZipArchive;

use super::{Body, FindHeader, SAMPLE_ROWS, Sheet, column_names, sampled};
use crate::Reading;
use crate::error::Cause;
use crate::file::too_large;
use crate::limits::MAX_FILE_BYTES;
use crate::log::{Log, Place, Stop};

pub use grid::Grid;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Takes each worksheet by its name, with its cells unless it is hidden.
type Visit<'a> = &'a mut dyn FnMut(&str, Option<Grid>);

/// A worksheet in which a finder has found a header.
struct Candidate {
    name: String,
    finder: usize,
    header: (u32, Vec<String>),
    grid: Grid,
}

/// Opens the one visible worksheet that has a header, by the first of `finders` that finds any.
pub fn open(
    bytes: &[u8],
    reading: &Reading,
    file: Place,
    finders: &[FindHeader],
    log: &mut Log,
) -> Result<Option<Sheet>, Stop> {
    let (mut best, mut rival, mut names) = (None::<Candidate>, None, Vec::new());
    let read = worksheets(bytes, &mut |name, grid| {
        let Some(grid) = grid else {
            return log.note(
                file,
                format!("the worksheet `{name}` is hidden, and is ignored"),
            );
        };
        names.extend((!grid.is_empty()).then(|| name.to_owned()));
        match (candidate(name, grid, reading, finders), &best) {
            (Some(new), Some(old)) if new.finder == old.finder => _ = rival.get_or_insert(new.name),
            (Some(new), Some(old)) if new.finder > old.finder => {}
            (Some(new), _) => (best, rival) = (Some(new), None),
            (None, _) => {}
        }
    });
    log.check(file, read)?;
    if let (Some(Candidate { name, .. }), Some(rival)) = (&best, rival) {
        let cause = format!("the worksheets `{name}` and `{rival}` both hold a table");
        return Err(log.problem(file, cause + "; keep one, or save each as its own file"));
    }
    names.retain(|name| best.as_ref().is_none_or(|best| best.name != *name));
    for name in names {
        log.note(
            file,
            format!("the worksheet `{name}` has no header and is ignored"),
        );
    }
    let Some(Candidate {
        header: (line, mut header),
        grid,
        ..
    }) = best
    else {
        return Ok(None);
    };
    let hidden: Vec<u32> = grid
        .hidden_lines()
        .filter(|&hidden| hidden > line)
        .collect();
    match hidden[..] {
        [] => {}
        [only] => log.note(
            file,
            format!("row {only} is hidden, and is read like the others"),
        ),
        _ => log.note(
            file,
            format!(
                "rows {} are hidden, and are read like the others",
                list(hidden)
            ),
        ),
    }
    // A worksheet has no separators to go astray, so a cell beyond the header is a remark.
    header.resize(grid.width_from(line), String::new());
    let body = Body::Worksheet(grid);
    Ok(Some(Sheet::new(header, file.on(line), body, reading, log)))
}

fn candidate(
    name: &str,
    grid: Grid,
    reading: &Reading,
    finders: &[FindHeader],
) -> Option<Candidate> {
    let first = grid.batches(&[], SAMPLE_ROWS).next()?;
    let mut named: Vec<_> = (first.lines(Place::default()))
        .map(|line| (line.place.line, column_names(line.iter())))
        .collect();
    let sample: Vec<_> = (named.iter().map(|(_, names)| sampled(names, reading))).collect();
    let mut found = finders.iter().enumerate();
    let (finder, at) = found.find_map(|(finder, find)| Some((finder, find(&sample)?)))?;
    Some(Candidate {
        name: name.to_owned(),
        finder,
        header: named.swap_remove(at),
        grid,
    })
}

fn worksheets(bytes: &[u8], visit: Visit) -> Result<(), Cause> {
    if bytes.starts_with(xls::SIGNATURE) {
        return xls::read(bytes, visit);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.decompressed_size() > Some(MAX_FILE_BYTES.into()) {
        Err(too_large())
    } else if archive.index_for_name(ods::CONTENT).is_some() {
        ods::read(&mut archive, visit)
    } else {
        xlsx::read(bytes, &mut archive, visit)
    }
}

fn damaged(cause: impl Display) -> Cause {
    format!("it cannot be read as a workbook: {cause}").into()
}

/// An XML file in the archive, in which `<a/>` reads as `<a></a>`.
fn part<'a>(
    archive: &'a mut Archive,
    name: &str,
) -> Result<quick_xml::Reader<impl BufRead + 'a>, Cause> {
    let file = archive.by_name(name).map_err(damaged)?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(file.take(MAX_FILE_BYTES)));
    xml.config_mut().expand_empty_elements = true;
    Ok(xml)
}

/// An attribute, by its name without a prefix.
fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let mut all = attributes.with_checks(false).map_while(Result::ok);
    let found = all.find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some((found.normalized_value(XmlVersion::Implicit1_0).ok()?).into_owned())
}
