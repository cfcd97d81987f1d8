//! Paths and `-`: where input comes from and output goes, with what the user should hear about it.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cpnet_api::{Error, ErrorKind, Model, Response, Source};
use serde::Serialize;

use crate::console::{Console, Waiting, note};

#[derive(clap::Args, Clone)]
pub struct Formats {
    /// The format of `-`, which is standard input or output, as an extension such as csv
    #[arg(long, global = true)]
    pub format: Option<String>,
    /// The format of standard output, where that of standard input is another
    #[arg(long, global = true, value_name = "FORMAT")]
    output_format: Option<String>,
}

/// What cannot be had.
#[derive(clap::Args, Default)]
pub struct ConstraintFiles {
    /// Keep to the constraints in this file: a table, RON, JSON, DIMACS or XCSP. May be repeated
    #[arg(long, value_name = "FILE")]
    constraints: Vec<PathBuf>,
    /// Choose among the alternatives that this table lists
    #[arg(long, value_name = "FILE")]
    among: Option<PathBuf>,
}

impl ConstraintFiles {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.constraints.iter().chain(&self.among)
    }
}

/// A file that was written, with the sentence that says so and what else there is to say.
#[derive(Serialize)]
pub struct Saved<D, R = Nothing> {
    file: String,
    #[serde(skip)]
    sentence: String,
    #[serde(flatten)]
    details: D,
    #[serde(flatten)]
    response: R,
}

#[derive(Serialize)]
pub struct Nothing {}

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn usage(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Usage, message)
}

impl Console {
    pub fn source(&self, path: &Path) -> Result<Source<'static>> {
        if !is_standard(path) {
            return Ok(Source::file(path).with_reading(&self.reading));
        }
        let format = self.formats.format.as_ref();
        let format =
            format.ok_or_else(|| usage("standard input needs --format, such as --format csv"))?;
        let format: cpnet_api::Format = format.parse().map_err(usage)?;
        let source = Source::from_reader(path, io::stdin().lock())?;
        Ok(source.with_format(format).with_reading(&self.reading))
    }

    /// Reads one model from these files and folders, and prints the notes on them.
    pub fn load(&self, paths: &[impl AsRef<Path>]) -> Result<Model> {
        self.load_within(paths, &ConstraintFiles::default())
    }

    /// As [`load`](Self::load), under constraints.
    pub fn load_within(
        &self,
        paths: &[impl AsRef<Path>],
        files: &ConstraintFiles,
    ) -> Result<Model> {
        let sources = paths.iter().map(|path| self.source(path.as_ref()));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let among = files
            .among
            .as_deref()
            .map(|path| self.source(path))
            .transpose()?;
        let constraints = files.constraints.iter().map(|path| self.source(path));
        let constraints = constraints.collect::<Result<Vec<_>>>()?;
        let read = || match among {
            Some(among) => Model::read_among(sources, among),
            None => Model::read(sources),
        };
        let model = Waiting::new("reading")
            .until(read().and_then(|model| model.read_constraints(constraints)))?;
        model.notes().for_each(note);
        Ok(model)
    }

    /// The format in which a file goes to standard output, if the path is `-`.
    pub fn piped(&mut self, path: &Path) -> Result<Option<String>> {
        if !is_standard(path) {
            return Ok(None);
        }
        self.is_piping = true;
        let Formats {
            format,
            output_format,
        } = self.formats.clone();
        let missing = || usage("standard output needs --format, such as --format csv");
        Ok(Some(output_format.or(format).ok_or_else(missing)?))
    }

    /// Saves a model and says so, with the response that it came from.
    pub fn save(&mut self, path: &Path, model: &Model, response: impl Response) -> Result<()> {
        match self.piped(path)? {
            Some(format) => self.pipe(|out| model.write(out, format.parse().map_err(usage)?))?,
            None => model.save(path)?,
        }
        let saved = Saved::new(
            path,
            format!("Wrote {} to", model.summary()),
            model.summary(),
        );
        Ok(self.show(&saved.with(response))?)
    }

    /// Sends a file to standard output once it is whole, so that a refusal leaves no part of it.
    pub fn pipe(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> cpnet_api::Result<()>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        Ok(self.write_all(&bytes)?)
    }
}

/// Refuses an output that would replace an input, or become one by landing in an input folder.
pub fn keep_inputs(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let real = |path: &Path| path.canonicalize().ok().filter(|_| !is_standard(output));
    let folder = output.parent().map(|parent| Path::new(".").join(parent));
    let taken: Vec<PathBuf> = [real(output), folder.and_then(|f| real(&f))]
        .into_iter()
        .flatten()
        .collect();
    let mut inputs = inputs.iter().map(AsRef::as_ref);
    match inputs.find(|input| real(input).is_some_and(|input| taken.contains(&input))) {
        Some(input) if input.is_dir() => bail!(
            "{}: the output would be inside the input folder",
            output.display()
        ),
        Some(_) => bail!(
            "{}: the output would replace an input; choose another name",
            output.display()
        ),
        None => Ok(()),
    }
}

impl<D> Saved<D> {
    /// `words` come before the file's name.
    pub fn new(path: &Path, words: String, details: D) -> Self {
        Self {
            file: path.to_string_lossy().into_owned(),
            sentence: format!("{words} {}.", path.display()),
            details,
            response: Nothing {},
        }
    }

    fn with<R>(self, response: R) -> Saved<D, R> {
        Saved {
            file: self.file,
            sentence: self.sentence,
            details: self.details,
            response,
        }
    }
}

impl<D, R: Response> fmt::Display for Saved<D, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{}\n{}", self.sentence, self.response).trim_end())
    }
}

impl<D: Serialize, R: Response> Response for Saved<D, R> {
    fn is_proven(&self) -> bool {
        self.response.is_proven()
    }

    fn notes(&self) -> &[String] {
        self.response.notes()
    }
}

impl fmt::Display for Nothing {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl Response for Nothing {}
