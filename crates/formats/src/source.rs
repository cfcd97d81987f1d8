//! What there is to read: bytes with a name.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::error::Cause;
use crate::file::too_large;
use crate::limits::MAX_FILE_BYTES;
use crate::{Error, ErrorKind, Format};

/// Bytes with a name. The name stands in messages, names a net's agent among several sources, and
/// by its extension chooses the [`Format`] unless one is given.
///
/// ```
/// use cpnet_formats::{Format, Source, read_from};
///
/// let text = "variable,prefer\nmain,fish > meat\n";
/// let document = read_from([Source::new("-", text.as_bytes()).with_format(Format::Csv)])?;
/// assert_eq!(document.model.kind(), "cp-net");
/// # Ok::<(), cpnet_formats::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Source<'a> {
    name: PathBuf,
    format: Option<Format>,
    /// Absent for a file, which is loaded only when its turn comes.
    bytes: Option<Cow<'a, [u8]>>,
}

impl<'a> Source<'a> {
    /// These bytes, under this name.
    pub fn new(name: impl Into<PathBuf>, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self {
            bytes: Some(bytes.into()),
            ..Self::file(name)
        }
    }

    /// A file, or a folder of models.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            name: path.into(),
            format: None,
            bytes: None,
        }
    }

    /// All that a reader gives, up to [`MAX_FILE_BYTES`].
    pub fn from_reader(name: impl Into<PathBuf>, reader: impl Read) -> Result<Self, Error> {
        let name = name.into();
        let bytes = drain(reader, 0).map_err(|cause| Error::at(&name, cause))?;
        Ok(Self::new(name, bytes))
    }

    /// The same source in this format, whatever its name. `None` leaves it to the name.
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self {
            format: format.into(),
            ..self
        }
    }

    /// Its name, which for a file is the path.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.bytes.is_none() && self.name.is_dir()
    }

    /// The models in a folder. Hidden files and Excel's lock files are passed over, and any other
    /// file is read, so that no agent is left out unnoticed.
    pub(crate) fn files_within(&self) -> Result<Vec<Self>, Error> {
        let entries =
            (self.name.read_dir()).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> = entries.map_err(|cause| Error::at(&self.name, cause))?;
        files.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let litter = ["Thumbs.db", "desktop.ini"].contains(&&*name);
            !(litter || name.starts_with(['.', '~']) || path.is_dir())
        });
        files.sort();
        if files.is_empty() {
            let cause = ErrorKind::Io.because("the folder has no files");
            return Err(Error::at(&self.name, cause));
        }
        let source = |path| Self::file(path).with_format(self.format);
        Ok(files.into_iter().map(source).collect())
    }

    pub(crate) fn load(self) -> Result<Contents<'a>, Cause> {
        let format = self.format.map_or_else(|| Format::named(&self.name), Ok)?;
        let bytes = match self.bytes {
            Some(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => return Err(too_large()),
            Some(bytes) => bytes,
            None => {
                let file = File::open(&self.name)?;
                drain(&file, file.metadata()?.len())?.into()
            }
        };
        Ok(Contents { format, bytes })
    }
}

/// A pipe or a device has no size to look up, so the limit is checked both before and after.
fn drain(reader: impl Read, size: u64) -> Result<Vec<u8>, Cause> {
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// A source in memory.
pub(crate) struct Contents<'a> {
    pub format: Format,
    pub bytes: Cow<'a, [u8]>,
}

impl Contents<'_> {
    /// The text without a byte-order mark. The detector is far slower than the check for UTF-8.
    pub fn into_text(self) -> String {
        let mut text = String::from_utf8(self.bytes.into_owned()).unwrap_or_else(|other| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(other.as_bytes(), true);
            let encoding = detector.guess(None, Utf8Detection::Deny);
            encoding.decode(other.as_bytes()).0.into_owned()
        });
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        text
    }
}
