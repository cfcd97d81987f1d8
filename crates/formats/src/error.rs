use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::limits::MAX_PROBLEMS;

/// What sort of [`Problem`] it is, for a program to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write the file.
    Io,
    /// The format or its version is unknown, or does not hold this sort of thing.
    Format,
    /// The text does not follow its format.
    Syntax,
    /// A name is unknown, missing or repeated.
    Name,
    /// Something is likely a slip. Declaring it settles the doubt.
    Doubt,
    /// Statements contradict each other.
    Contradiction,
    /// It reads, but makes no model, as when probabilities do not add up.
    Invalid,
    /// It passes a [limit](crate::limits).
    Limit,
    /// The format would lose a part of the model.
    Lossy,
    /// Nothing is wrong, but something was passed over.
    Note,
}

impl ErrorKind {
    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Io => "io",
            Self::Format => "format",
            Self::Syntax => "syntax",
            Self::Name => "name",
            Self::Doubt => "doubt",
            Self::Contradiction => "contradiction",
            Self::Invalid => "invalid",
            Self::Limit => "limit",
            Self::Lossy => "lossy",
            Self::Note => "note",
        }
    }

    pub(crate) fn because(self, text: impl ToString) -> Cause {
        Cause {
            kind: self,
            text: text.to_string(),
        }
    }
}

impl From<&cpnet_core::Error> for ErrorKind {
    fn from(error: &cpnet_core::Error) -> Self {
        use cpnet_core::Error::*;
        match error {
            TooManyVariables | TooManyValues(_) | TooManyRows(_) | TooManyParents(_)
            | UnwieldyWeights => Self::Limit,
            EmptyName
            | RepeatedVariable(_)
            | RepeatedValue { .. }
            | RepeatedAgent(_)
            | UnknownVariable(_)
            | UnknownValue { .. }
            | MissingValue(_) => Self::Name,
            Contradiction { .. } => Self::Contradiction,
            _ => Self::Invalid,
        }
    }
}

/// A problem that has no place yet. Plain text is a problem of syntax.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Cause {
    pub kind: ErrorKind,
    pub text: String,
}

impl From<String> for Cause {
    fn from(text: String) -> Self {
        ErrorKind::Syntax.because(text)
    }
}

impl From<&str> for Cause {
    fn from(text: &str) -> Self {
        ErrorKind::Syntax.because(text)
    }
}

impl From<cpnet_core::Error> for Cause {
    fn from(error: cpnet_core::Error) -> Self {
        ErrorKind::from(&error).because(error)
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        (error.downcast()).unwrap_or_else(|error| ErrorKind::Io.because(error))
    }
}

/// A writer's refusal travels as an I/O error.
impl From<Cause> for io::Error {
    fn from(cause: Cause) -> Self {
        Self::other(cause)
    }
}

/// Something that is wrong with a file, or worth knowing about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// What sort of problem it is.
    pub kind: ErrorKind,
    /// The file, unless the text came from elsewhere.
    pub path: Option<PathBuf>,
    /// The line, or the row of a worksheet, counted from 1.
    pub line: Option<u32>,
    /// The cell of a table, as a spreadsheet names it: `E5`.
    pub cell: Option<String>,
    /// What is wrong.
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}:", path.display())?;
            if let Some(line) = self.line {
                write!(f, "{line}:")?;
            }
            f.write_str(" ")?;
        }
        if let Some(cell) = &self.cell {
            write!(f, "cell {cell}: ")?;
        }
        f.write_str(&self.cause)
    }
}

/// Why a file could not be read or written: one or more problems, in the order of the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    pub(crate) problems: Vec<Problem>,
    pub(crate) notes: Vec<Problem>,
}

impl Error {
    /// The problems, up to [`MAX_PROBLEMS`].
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The kind of the first problem.
    pub fn kind(&self) -> ErrorKind {
        (self.problems.first()).map_or(ErrorKind::Invalid, |first| first.kind)
    }

    /// What was passed over, which is often the cause.
    pub fn notes(&self) -> &[Problem] {
        &self.notes
    }

    /// A problem that is in no file.
    pub(crate) fn new(Cause { kind, text }: Cause) -> Self {
        let problem = Problem {
            kind,
            path: None,
            line: None,
            cell: None,
            cause: text,
        };
        Self {
            problems: vec![problem],
            notes: Vec::new(),
        }
    }

    pub(crate) fn of(problems: impl Iterator<Item = Problem>) -> Self {
        Self {
            problems: problems.take(MAX_PROBLEMS).collect(),
            notes: Vec::new(),
        }
    }

    /// A problem with a file as a whole.
    pub(crate) fn at(path: &Path, cause: impl Into<Cause>) -> Self {
        let mut error = Self::new(cause.into());
        error.problems[0].path = Some(path.to_owned());
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))?;
        if lines.len() >= MAX_PROBLEMS {
            write!(f, "\nstopped after {MAX_PROBLEMS} problems")?;
        }
        (self.notes.iter()).try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
