//! What there is to read: bytes with a name.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::Cause;
use crate::file::too_large;
use crate::limits::MAX_FILE_BYTES;
use crate::log::{Log, Place, Stop};
use crate::{Error, ErrorKind, Format, Reading, encoding};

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
    pub(crate) reading: Reading,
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
            reading: Reading::default(),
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

    /// The same source, to be read with these options.
    pub fn with_reading(mut self, reading: &Reading) -> Self {
        let keeps_doubts = self.reading.keeps_doubts;
        self.reading = reading.clone();
        self.reading.keeps_doubts = keeps_doubts;
        self
    }

    /// Lets a profile through with look-alike names that would be refused. The caller settles its
    /// [`Doubts`](crate::Doubts), by comparing the readings or by refusing them.
    pub fn keeping_doubts(mut self) -> Self {
        self.reading.keeps_doubts = true;
        self
    }

    /// Its name, which for a file is the path.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.bytes.is_none() && self.name.is_dir()
    }

    /// The models in a folder. Hidden files, Excel's lock files, the logs of interviews and the
    /// file of issues are
    /// passed over, and any other file is read, so that no agent is left out unnoticed.
    /// `logs` gets those that have no model beside them.
    pub(crate) fn files_within(&self, logs: &mut Vec<PathBuf>) -> Result<Vec<Self>, Error> {
        let entries =
            (self.name.read_dir()).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> = entries.map_err(|cause| Error::at(&self.name, cause))?;
        files.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let litter = ["Thumbs.db", "desktop.ini"].contains(&&*name);
            !(litter || name.starts_with(['.', '~']) || path.is_dir())
        });
        let issues = self
            .reading
            .issues
            .as_ref()
            .and_then(|it| it.name.canonicalize().ok());
        files.retain(|path| issues.is_none() || path.canonicalize().ok() != issues);
        files.sort();
        let all_logs =
            files.extract_if(.., |path| path.extension().is_some_and(|end| end == "log"));
        logs.extend(all_logs.filter(|log| !log.with_extension("").is_file()));
        if files.is_empty() {
            let cause = ErrorKind::Io.because("the folder has no files");
            return Err(Error::at(&self.name, cause));
        }
        let source = |path| Self {
            name: path,
            ..self.clone()
        };
        Ok(files.into_iter().map(source).collect())
    }

    pub(crate) fn load(mut self, file: Place, log: &mut Log) -> Result<Contents<'a>, Stop> {
        let format = log.check(
            file,
            self.format.map_or_else(|| Format::named(&self.name), Ok),
        )?;
        let (bytes, reading) = (log.check(file, self.take_bytes())?, self.reading);
        let (bytes, text) = match format {
            Format::Xlsx => (bytes, String::new()),
            _ => (
                Cow::default(),
                encoding::decode(bytes, format, reading.encoding, file, log)?,
            ),
        };
        Ok(Contents {
            format,
            reading,
            bytes,
            text,
        })
    }

    fn take_bytes(&mut self) -> Result<Cow<'a, [u8]>, Cause> {
        match self.bytes.take() {
            Some(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => Err(too_large()),
            Some(bytes) => Ok(bytes),
            None => {
                let file = File::open(&self.name)?;
                Ok(drain(&file, file.metadata()?.len())?.into())
            }
        }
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
    pub reading: Reading,
    /// Those of a workbook. Every other format is text.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
    pub bytes: Cow<'a, [u8]>,
    pub text: String,
}

impl Contents<'_> {
    pub fn into_text(self) -> String {
        self.text
    }
}
