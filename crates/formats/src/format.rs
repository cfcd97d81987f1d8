use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::Cause;
use crate::{Error, ErrorKind};

/// A file format. It parses from, and prints as, an extension such as `csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A table with commas, or on reading also semicolons or tabs.
    Csv,
    /// A table with tabs, or on reading also commas or semicolons.
    Tsv,
    /// A table in a workbook: `.xlsx`, `.xlsm`, `.xls` or `.ods`. It is only read.
    Xlsx,
    /// The native format.
    Ron,
    /// The native schema as JSON.
    Json,
    /// One CP-net or one query, as GenCPnet and CRISNER write them.
    Xml,
    /// One CP-net in the older `NETWORK` form of XML, named `xml-network`. [`Xml`](Self::Xml) reads
    /// it too.
    XmlNetwork,
    /// Labernia's lists of compared outcomes. They are only read.
    Dat,
    /// PrefLib's ballots: `.soc`, `.soi`, `.toc` and `.toi`. They are only read.
    PrefLib,
    /// Constraints as clauses: `.cnf` and `.dimacs`. They are only read.
    Dimacs,
}

impl Format {
    /// The last is no extension.
    const NAMES: [(&str, Self); 17] = [
        ("csv", Self::Csv),
        ("tsv", Self::Tsv),
        ("xlsx", Self::Xlsx),
        ("xlsm", Self::Xlsx),
        ("xls", Self::Xlsx),
        ("ods", Self::Xlsx),
        ("ron", Self::Ron),
        ("json", Self::Json),
        ("xml", Self::Xml),
        ("dat", Self::Dat),
        ("toi", Self::PrefLib),
        ("toc", Self::PrefLib),
        ("soi", Self::PrefLib),
        ("soc", Self::PrefLib),
        ("cnf", Self::Dimacs),
        ("dimacs", Self::Dimacs),
        ("xml-network", Self::XmlNetwork),
    ];

    /// The format that the path's extension names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::named(path.as_ref()).map_err(|cause| Error::at(path.as_ref(), cause))
    }

    pub(crate) fn named(path: &Path) -> Result<Self, Cause> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        Self::find(&extension).ok_or_else(|| {
            let [extensions @ .., _] = Self::NAMES.map(|entry| entry.0);
            let names = extensions.join(", .");
            let text = format!("the extension chooses the format, and must be one of .{names}");
            ErrorKind::Format.because(text)
        })
    }

    fn find(extension: &str) -> Option<Self> {
        let mut known = Self::NAMES.into_iter();
        Some(
            known
                .find(|(name, _)| extension.eq_ignore_ascii_case(name))?
                .1,
        )
    }

    pub(crate) fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Xlsx)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::find(name.trim_start_matches('.')).ok_or_else(|| {
            let names = Self::NAMES.map(|entry| entry.0).join(", ");
            let text = format!("there is no format `{name}`; expected one of {names}");
            Error::new(ErrorKind::Format.because(text))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = Self::NAMES.into_iter().find(|entry| entry.1 == *self);
        f.pad(first.map_or("", |entry| entry.0))
    }
}
