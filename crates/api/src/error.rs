//! One error for every request.

use std::fmt::Display;
use std::path::PathBuf;

use cpnet_core::Exhausted;
use serde::Serialize;

/// The result of a request.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request has no result. It prints as the command's message, which may have several lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    places: Vec<Place>,
}

/// What sort of [`Error`] it is. It is serialised in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write a file.
    Io,
    /// A format or its version is unknown, or does not hold this sort of thing.
    Format,
    /// Some text does not follow its format.
    Syntax,
    /// A name is unknown, missing or repeated.
    Name,
    /// Something is likely a slip. Declaring it settles the doubt.
    Doubt,
    /// Statements or constraints contradict each other.
    Contradiction,
    /// The input reads but makes no sense, as when probabilities do not add up.
    Invalid,
    /// The input or the result passes a limit on size.
    Limit,
    /// A format would lose a part of the model.
    Lossy,
    /// The request's options do not go together.
    Usage,
    /// The method does not apply to this model, as when it needs one without a cycle.
    Inapplicable,
    /// The time, the steps or the memory ran out before there was any result.
    Exhausted,
    /// The request's [`Watch`](crate::Watch) cancelled it.
    Cancelled,
}

/// Where one cause of an [`Error`] lies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The name of the file or other source.
    pub file: Option<String>,
    /// The line, or the row of a worksheet, counted from 1.
    pub line: Option<u32>,
    /// The cell of a table, as a spreadsheet names it: `E5`.
    pub cell: Option<String>,
    /// What is wrong there.
    pub cause: String,
}

impl Error {
    /// An error of this kind that has no place.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            places: Vec::new(),
        }
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Its causes in the input, in order. There is none when no input is at fault.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// The error with words in front that say what it is about, such as `in --given`.
    pub fn within(self, context: impl Display) -> Self {
        Self {
            message: format!("{context}: {}", self.message),
            ..self
        }
    }

    pub(crate) fn with_places(self, places: Vec<Place>) -> Self {
        Self { places, ..self }
    }

    /// The error as one about a whole file, unless it has places already.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        if file.is_empty() || !self.places.is_empty() || self.kind == ErrorKind::Cancelled {
            return self;
        }
        self.places.push(Place {
            file: Some(file.to_owned()),
            line: None,
            cell: None,
            cause: self.message.clone(),
        });
        self.within(file)
    }
}

impl From<cpnet_formats::ErrorKind> for ErrorKind {
    fn from(kind: cpnet_formats::ErrorKind) -> Self {
        use cpnet_formats::ErrorKind as Kind;
        match kind {
            Kind::Io => Self::Io,
            Kind::Format => Self::Format,
            Kind::Syntax => Self::Syntax,
            Kind::Name => Self::Name,
            Kind::Doubt => Self::Doubt,
            Kind::Contradiction => Self::Contradiction,
            Kind::Limit => Self::Limit,
            Kind::Lossy => Self::Lossy,
            _ => Self::Invalid,
        }
    }
}

impl From<cpnet_formats::Error> for Error {
    fn from(error: cpnet_formats::Error) -> Self {
        let place = |problem: &cpnet_formats::Problem| Place {
            file: (problem.path.as_ref()).map(|path: &PathBuf| path.display().to_string()),
            line: problem.line,
            cell: problem.cell.clone(),
            cause: problem.cause.clone(),
        };
        Self {
            places: error.problems().iter().map(place).collect(),
            ..Self::new(error.kind().into(), &error)
        }
    }
}

/// A library's error, whose kind can be told.
trait Kinded: Display {
    fn kind(&self) -> ErrorKind;
}

/// Gives each library's error its kind, and converts it.
macro_rules! kinds {
    ($($error:ty { $($pattern:pat => $kind:expr),* $(,)? })*) => {$(
        impl Kinded for $error {
            fn kind(&self) -> ErrorKind {
                match self { $($pattern => $kind),* }
            }
        }

        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::new(Kinded::kind(&error), error)
            }
        }
    )*};
}

kinds! {
    Exhausted {
        Self::Cancelled => ErrorKind::Cancelled,
        _ => ErrorKind::Exhausted,
    }
    cpnet_core::Error {
        Self::Cycle(_) => ErrorKind::Inapplicable,
        other => cpnet_formats::ErrorKind::from(other).into(),
    }
    pcpnet::Error {
        Self::Model(cause) => cause.kind(),
        Self::Cycle(_) => ErrorKind::Inapplicable,
        Self::ModelTooLarge | Self::TooManyOutcomes => ErrorKind::Limit,
        Self::Infeasible | Self::Improbable => ErrorKind::Contradiction,
        Self::Exhausted(cause) => cause.kind(),
        _ => ErrorKind::Invalid,
    }
    cpnet_constraints::Error {
        Self::Model(cause) => cause.kind(),
        Self::TooFine(_) => ErrorKind::Limit,
        _ => ErrorKind::Invalid,
    }
    cpnet_dominance::OutcomeError {
        Self::Model(cause) => cause.kind(),
        Self::Exhausted(cause) => cause.kind(),
        _ => ErrorKind::Contradiction,
    }
    cpnet_dominance::pcp::Error {
        Self::Model(cause) => cause.kind(),
        Self::Precision => ErrorKind::Invalid,
        _ => ErrorKind::Inapplicable,
    }
    cpnet_aggregate::Error {
        Self::NotBinary { .. } | Self::Incomplete(_) => ErrorKind::Inapplicable,
        _ => ErrorKind::Limit,
    }
    cpnet_voting::Error {
        Self::Model(cause) => cause.kind(),
        Self::Optimum(cause) => cause.kind(),
        Self::Aggregate(cause) => cause.kind(),
        Self::TangledRow { .. } => ErrorKind::Limit,
        Self::Infeasible(_) => ErrorKind::Contradiction,
        Self::Exhausted(cause) => cause.kind(),
        _ => ErrorKind::Inapplicable,
    }
    cpnet_learn::Error {
        Self::Model(cause) => cause.kind(),
        Self::Exhausted(cause) => cause.kind(),
        Self::NotBinary { .. } | Self::Finished | Self::ForeignQuestion(_) => ErrorKind::Inapplicable,
        Self::NoEvidence | Self::Noise(_) | Self::Folds { .. } | Self::Ranking(_) => ErrorKind::Invalid,
        _ => ErrorKind::Limit,
    }
    cpnet_generate::Error {
        Self::Model(cause) => cause.kind(),
        Self::OneOutcome | Self::NoPreference | Self::ImportanceInPcpNet => ErrorKind::Inapplicable,
        Self::NoVariables | Self::Values(_) | Self::TooManyEdges { .. } | Self::TooManyArcs { .. } => ErrorKind::Invalid,
        _ => ErrorKind::Limit,
    }
    cpnet_formats::DrawError {
        _ => ErrorKind::Limit,
    }
}
