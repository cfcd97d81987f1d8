//! Collects problems with their places, so that reading can go on and report them all.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use crate::draft::Doubt;
use crate::error::Cause;
use crate::limits::MAX_PROBLEMS;
use crate::{Error, ErrorKind, Problem};

/// A place in one of the files that are being read. Line 0 is the file as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: u32,
    pub line: u32,
    pub column: Option<u32>,
}

impl Place {
    /// Where the issues are declared that are given beside the files.
    pub const ISSUES: Self = Self {
        file: u32::MAX,
        line: 0,
        column: None,
    };

    pub fn on(self, line: u32) -> Self {
        Self {
            line,
            column: None,
            ..self
        }
    }

    pub fn in_column(self, column: Option<usize>) -> Self {
        Self {
            column: column.map(|column| column as u32),
            ..self
        }
    }
}

/// Reading cannot go on. The cause is in the [`Log`].
#[derive(Debug)]
pub struct Stop;

#[derive(Default)]
pub struct Log {
    files: Vec<PathBuf>,
    problems: Vec<(Place, Cause)>,
    notes: Vec<(Place, Cause)>,
    given_up: bool,
    /// What may be problems, depending on the kind of model and its use.
    pub doubts: Vec<Doubt>,
    /// The files that are not in Unicode.
    pub encodings: FxHashMap<u32, &'static Encoding>,
}

impl Log {
    /// Runs a reader, and gives its result with the notes unless it logged a problem.
    pub fn run<T>(
        reader: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<(T, Vec<Problem>), Error> {
        let mut log = Self::default();
        let result = reader(&mut log);
        log.problems.sort_by_key(|(place, _)| *place);
        log.problems.dedup();
        match result {
            Ok(value) if log.problems.is_empty() => Ok((value, log.placed(&log.notes))),
            _ => Err(Error {
                problems: log.placed(&log.problems),
                notes: log.placed(&log.notes),
            }),
        }
    }

    /// The place of a new file as a whole.
    pub fn open(&mut self, path: &Path) -> Place {
        self.files.push(path.to_owned());
        Place {
            file: self.files.len() as u32 - 1,
            ..Place::default()
        }
    }

    pub fn problem(&mut self, place: Place, cause: impl Into<Cause>) -> Stop {
        if !self.is_full() {
            self.problems.push((place, abridged(cause.into())));
        }
        Stop
    }

    /// Logs a problem after which nothing more is read.
    pub fn give_up(&mut self, place: Place, cause: impl Into<Cause>) -> Stop {
        self.problem(place, cause);
        self.given_up = true;
        Stop
    }

    /// Logs the error of a result as a problem.
    pub fn check<T>(
        &mut self,
        place: Place,
        result: Result<T, impl Into<Cause>>,
    ) -> Result<T, Stop> {
        result.map_err(|cause| self.problem(place, cause))
    }

    pub fn note(&mut self, place: Place, text: String) {
        if self.notes.len() < MAX_PROBLEMS {
            self.notes
                .push((place, abridged(ErrorKind::Note.because(text))));
        }
    }

    /// As [`note`](Self::note), unless the same has been said already.
    pub fn note_once(&mut self, place: Place, text: String) {
        if self.notes.iter().all(|(_, said)| said.text != text) {
            self.note(place, text);
        }
    }

    pub fn is_clean(&self) -> bool {
        self.problems.is_empty()
    }

    /// Whether the file that is being read has no problem so far.
    pub fn is_clean_in(&self, file: Place) -> bool {
        let last = self.problems.last();
        !self.is_full() && last.is_none_or(|(place, _)| place.file != file.file)
    }

    pub fn is_full(&self) -> bool {
        self.given_up || self.problems.len() >= MAX_PROBLEMS
    }

    /// Refers to `other` from a message about `place`.
    pub fn refer(&self, place: Place, other: Place) -> String {
        match self
            .files
            .get(other.file as usize)
            .filter(|_| other.file != place.file)
        {
            Some(path) => format!("{}:{}", path.display(), other.line),
            None if other == Place::ISSUES => "the list of issues".to_owned(),
            None => format!("line {}", other.line),
        }
    }

    fn placed(&self, entries: &[(Place, Cause)]) -> Vec<Problem> {
        (entries
            .iter()
            .map(|(place, cause)| self.placed_one(*place, cause)))
        .collect()
    }

    pub fn placed_one(&self, place: Place, cause: &Cause) -> Problem {
        Problem {
            kind: cause.kind,
            path: self.files.get(place.file as usize).cloned(),
            line: (place.line > 0).then_some(place.line),
            cell: place
                .column
                .map(|column| format!("{}{}", column_letters(column), place.line)),
            cause: cause.text.clone(),
        }
    }
}

/// A message without its middle, where it quotes a huge cell.
fn abridged(cause: Cause) -> Cause {
    const END: usize = 400;
    let text = &cause.text;
    if text.len() <= 3 * END {
        return cause;
    }
    let (head, tail) = (
        text.floor_char_boundary(END),
        text.floor_char_boundary(text.len() - END),
    );
    (cause.kind).because(format!("{} … {}", &text[..head], &text[tail..]))
}

/// A column as a spreadsheet names it: A to Z, then AA.
pub fn column_letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.to_string(),
        rest => format!("{}{last}", column_letters(rest - 1)),
    }
}

/// Finds the lines of byte offsets in a text.
pub struct Lines {
    file: Place,
    ends: Vec<u32>,
    /// The lines before the last offset that was asked for.
    passed: Cell<usize>,
}

impl Lines {
    pub fn new(file: Place, text: &str) -> Self {
        Self {
            file,
            ends: line_ends(text.as_bytes()).map(|end| end as u32).collect(),
            passed: Cell::new(0),
        }
    }

    pub fn place(&self, offset: usize) -> Place {
        const NEAR: usize = 16;
        let is_before = |end: &u32| (*end as usize) < offset;
        // Readers mostly move a few lines on, which spares a search of the whole file.
        let from = self.passed.get().saturating_sub(1);
        let passed = match self.ends.get(from..from + NEAR) {
            Some(near @ [first, .., last]) if is_before(first) && !is_before(last) => {
                from + near.partition_point(is_before)
            }
            _ => self.ends.partition_point(is_before),
        };
        self.passed.set(passed);
        self.file.on(1 + passed as u32)
    }
}

/// Each line of a text, with its place.
pub fn numbered_lines(file: Place, text: &str) -> impl Iterator<Item = (Place, &str)> {
    let ends = line_ends(text.as_bytes()).chain([text.len()]);
    let mut start = 0;
    (1..).zip(ends).map(move |(number, end)| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        (file.on(number), line.trim_end_matches('\r'))
    })
}

/// The offsets at which lines end, with LF, CR or both.
pub fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> + '_ {
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
}
