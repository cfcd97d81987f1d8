use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::constraints::Shortlist;
use crate::draft::{Doubts, Draft};
use crate::log::{Log, Stop};
use crate::{Error, ErrorKind, Format, Model, Problem, Source, native, preflib, table, xml};

/// A model, with what its files said beyond it.
#[derive(Clone, Debug)]
pub struct Document {
    /// The model.
    pub model: Model,
    /// What was passed over, such as columns that mean nothing here.
    pub notes: Vec<Problem>,
    /// The look-alike names in it that are yet to be settled.
    pub doubts: Doubts,
    /// The name of its source, if it has just one.
    pub(crate) name: PathBuf,
    /// Whether the format declares an order of the variables, by which outcomes may be written.
    pub(crate) ordered: bool,
}

/// Reads a file, or a folder of files as a profile.
pub fn read(path: impl AsRef<Path>) -> Result<Document, Error> {
    read_all(&[path])
}

/// Reads one file, or several files and folders as a profile in which each net is an agent, named
/// after its file.
pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Document, Error> {
    read_from(paths.iter().map(|path| Source::file(path.as_ref())))
}

/// Reads one source, or several as a profile in which each net is an agent, named after its source.
pub fn read_from<'a>(sources: impl IntoIterator<Item = Source<'a>>) -> Result<Document, Error> {
    let files = files_of(sources)?;
    let (document, notes) = Log::run(|log| read_logged(files, None, log))?;
    Ok(Document { notes, ..document })
}

/// The files among some sources and in their folders, whether that is just one source, and the
/// logs in those folders that belong to no model.
type Files<'a> = (Vec<Source<'a>>, bool, Vec<PathBuf>);

pub(crate) fn files_of<'a>(
    sources: impl IntoIterator<Item = Source<'a>>,
) -> Result<Files<'a>, Error> {
    let (mut files, mut single, mut logs) = (Vec::new(), true, Vec::new());
    for source in sources {
        single &= files.is_empty() && !source.is_folder();
        if source.is_folder() {
            files.extend(source.files_within(&mut logs)?);
        } else {
            files.push(source);
        }
    }
    Ok((files, single, logs))
}

/// The document without its notes, which are in the log.
pub(crate) fn read_logged(
    (files, single, logs): Files,
    shortlist: Option<&Shortlist>,
    log: &mut Log,
) -> Result<Document, Stop> {
    let agents = agent_names(&Vec::from_iter(files.iter().map(Source::name)));
    let name = files
        .first()
        .filter(|_| single)
        .map(|only| only.name().to_owned());
    let reading = files
        .first()
        .map(|first| first.reading.clone())
        .unwrap_or_default();
    let (mut draft, mut ordered, mut all) = (Draft::new(&reading, log), false, Ok(()));
    for (source, agent) in files.into_iter().zip(agents) {
        let read = read_into(&mut draft, source, (!single).then_some(agent), log);
        ordered = single && read.as_ref().is_ok_and(|format| !format.is_table());
        all = read.and(all);
    }
    for path in logs {
        let (file, text) = (
            log.open(&path),
            "this log is ignored; if its interview is unfinished, that agent is missing",
        );
        log.note(file, text.to_owned());
    }
    let (model, doubts) = all.and_then(|()| draft.finish(shortlist, log))?;
    Ok(Document {
        model,
        doubts,
        name: name.unwrap_or_default(),
        notes: Vec::new(),
        ordered,
    })
}

fn read_into(
    draft: &mut Draft,
    source: Source,
    agent: Option<String>,
    log: &mut Log,
) -> Result<Format, Stop> {
    let file = log.open(source.name());
    let contents = source.load(file, log)?;
    let format = contents.format;
    let is_closed = !format.is_table() || contents.reading.issues.is_some();
    draft.begin_file(file, agent, is_closed);
    match format {
        Format::Csv | Format::Tsv | Format::Xlsx => table::read(draft, contents, file, log)?,
        Format::Ron | Format::Json => native::read(draft, contents, file, log)?,
        Format::Xml | Format::XmlNetwork => xml::read(draft, &contents.into_text(), file, log)?,
        Format::PrefLib => preflib::read(draft, &contents.into_text(), file, log)?,
        Format::Dimacs => {
            let cause = "a DIMACS file holds constraints, not a model; give it as --constraints";
            return Err(log.problem(file, ErrorKind::Format.because(cause)));
        }
        Format::Dat => {
            let cause = "a .dat file holds observations, not a model; give it to `cpnet learn`";
            return Err(log.problem(file, ErrorKind::Format.because(cause)));
        }
    }
    Ok(format)
}

/// The files' stems, or their paths where stems would repeat.
fn agent_names(files: &[&Path]) -> Vec<String> {
    let stem = |path: &&Path| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let stems: Vec<String> = files.iter().map(stem).collect();
    let distinct: FxHashSet<_> = stems
        .iter()
        .map(|stem| crate::spelling::fold(stem))
        .collect();
    if distinct.len() == files.len() {
        return stems;
    }
    files
        .iter()
        .map(|path| path.display().to_string())
        .collect()
}

/// A model that came from no file.
impl From<Model> for Document {
    fn from(model: Model) -> Self {
        Self {
            model,
            notes: Vec::new(),
            doubts: Doubts::default(),
            name: PathBuf::new(),
            ordered: true,
        }
    }
}
