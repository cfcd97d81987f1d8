//! Tables in text.

use std::cmp::Reverse;
use std::io::Write;
use std::sync::mpsc;
use std::thread;

use csv::{ReaderBuilder, StringRecord};

use super::{Body, FindHeader, Rows, SAMPLE_ROWS, Sheet, column_names, sampled};
use crate::log::{Log, Place, Stop, line_ends};
use crate::{Format, Reading};

/// The bytes of text in one batch of rows.
const BATCH: usize = 1 << 16;

/// The text from some line on.
pub struct Text {
    text: String,
    start: usize,
    pub separator: u8,
}

pub fn writer(out: &mut dyn Write, format: Format) -> csv::Writer<&mut dyn Write> {
    let separator = if format == Format::Tsv { b'\t' } else { b',' };
    csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(out)
}

/// Opens the table under the separator that gives it a header, and the most rows of that width.
/// Cells are full of commas and semicolons, which misleads a sniffer that only counts them.
pub fn open(
    text: String,
    reading: &Reading,
    file: Place,
    finders: &[FindHeader],
    log: &mut Log,
) -> Result<Option<Sheet>, Stop> {
    if text.trim().is_empty() {
        return Err(log.problem(file, "the file is empty"));
    }
    let header_with = |find: &FindHeader, separator| {
        let mut records = Records::new(&text, 0, separator);
        let mut cells = StringRecord::new();
        let (mut sample, mut found) = (Vec::new(), Vec::new());
        while let Some(line) = records
            .next(&mut cells)
            .filter(|_| sample.len() < SAMPLE_ROWS)
        {
            let names = column_names(cells.iter());
            if names.iter().any(|name| !name.is_empty()) {
                sample.push(sampled(&names, reading));
                found.push((line, records.offset(), names, separator));
            }
        }
        let at = find(&sample)?;
        let width = sample[at].len();
        let alike = sample[at..].iter().filter(|row| row.len() == width).count();
        Some(((width == 1, Reverse(alike)), found.swap_remove(at)))
    };
    let best = finders.iter().find_map(|find| {
        let found = b"\t;,"
            .iter()
            .filter_map(|&separator| header_with(find, separator));
        found.min_by_key(|found| found.0)
    });
    let Some((_, (line, start, header, separator))) = best else {
        return Ok(None);
    };
    let mut text = Text {
        text,
        start,
        separator,
    };
    text.mend_quotes().map_err(|(offset, cause)| {
        let line = 1 + line_ends(&text.text.as_bytes()[..offset]).count();
        log.problem(file.on(line as u32), cause)
    })?;
    let body = Body::Text(text);
    Ok(Some(Sheet::new(header, file.on(line), body, reading, log)))
}

impl Text {
    pub fn first_batch(&self) -> Option<Rows> {
        Records::new(&self.text, self.start, self.separator).batch()
    }

    /// Gives the rows to `visit`, some at a time. Where there are threads, a second one splits
    /// the next ones meanwhile.
    pub fn batches(&self, mut visit: impl FnMut(Rows) -> Result<(), Stop>) -> Result<(), Stop> {
        let mut records = Records::new(&self.text, self.start, self.separator);
        let mut batches = std::iter::from_fn(move || records.batch());
        if self.text.len() <= 4 * BATCH || cfg!(target_family = "wasm") {
            return batches.try_for_each(visit);
        }
        thread::scope(|scope| {
            let (sender, ready) = mpsc::sync_channel(16);
            scope.spawn(move || batches.try_for_each(|rows| sender.send(rows)));
            ready.into_iter().try_for_each(&mut visit)
        })
    }

    /// The csv crate accepts any quoting, so a stray quote would swallow lines unseen, and it
    /// overlooks a quote that follows `, `. This refuses the first and moves the spaces of the
    /// second inside the quotes.
    fn mend_quotes(&mut self) -> Result<(), (usize, &'static str)> {
        let bytes = self.text.as_bytes();
        let is_border =
            |byte: Option<&u8>| byte.is_none_or(|b| [self.separator, b'\n', b'\r'].contains(b));
        let mut spaced = Vec::new();
        let mut quotes = memchr::memchr_iter(b'"', bytes).skip_while(|&at| at < self.start);
        while let Some(open) = quotes.next() {
            let cell = bytes[..open]
                .iter()
                .rposition(|&byte| byte != b' ')
                .map_or(0, |at| at + 1);
            if !is_border(bytes[..cell].last()) {
                continue;
            }
            let close = loop {
                match quotes.next() {
                    Some(at) if bytes.get(at + 1) == Some(&b'"') => _ = quotes.next(),
                    Some(at) => break at,
                    None => {
                        return Err((open, "a double quote opens a cell here and never closes"));
                    }
                }
            };
            if !is_border(bytes[close + 1..].iter().find(|&&byte| byte != b' ')) {
                return Err((open, AFTER_QUOTE));
            }
            if cell < open {
                spaced.push((cell, open));
            }
        }
        for (cell, open) in spaced {
            self.text
                .replace_range(cell..=open, &format!("\"{}", " ".repeat(open - cell)));
        }
        Ok(())
    }
}

const AFTER_QUOTE: &str = "a cell that starts with a double quote must end with it; \
    inside such a cell, write each double quote twice";

/// Records with the lines on which they start, which the csv crate knows only for plain LF.
struct Records<'a> {
    reader: csv::Reader<&'a [u8]>,
    bytes: &'a [u8],
    start: usize,
    ends: std::iter::Peekable<Box<dyn Iterator<Item = usize> + Send + 'a>>,
    line: u32,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, start: usize, separator: u8) -> Self {
        let bytes = text.as_bytes();
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(separator)
            .has_headers(false)
            .flexible(true);
        let ends: Box<dyn Iterator<Item = usize> + Send> = Box::new(line_ends(bytes));
        Self {
            reader: builder.from_reader(&bytes[start..]),
            bytes,
            start,
            ends: ends.peekable(),
            line: 1,
        }
    }

    fn offset(&self) -> usize {
        self.start + self.reader.position().byte() as usize
    }

    fn batch(&mut self) -> Option<Rows> {
        let (mut rows, mut cells, end) =
            (Rows::default(), StringRecord::new(), self.offset() + BATCH);
        while self.offset() < end
            && let Some(line) = self.next(&mut cells)
        {
            rows.push(
                line,
                cells.as_slice(),
                cells.as_byte_record().iter().map(<[u8]>::len),
            );
        }
        (rows.len() > 0).then_some(rows)
    }

    #[inline]
    fn next(&mut self, cells: &mut StringRecord) -> Option<u32> {
        let offset = self.offset();
        let blank = self.bytes[offset..]
            .iter()
            .take_while(|byte| matches!(byte, b'\n' | b'\r'));
        let first = offset + blank.count();
        while self.ends.next_if(|&end| end < first).is_some() {
            self.line += 1;
        }
        // Text in memory with any number of cells cannot fail to read.
        self.reader.read_record(cells).ok()?.then_some(self.line)
    }
}
