use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use cpnet_core::{Flip, Outcome, Statement, Var};
use rustc_hash::FxHashSet;

use crate::draft::Draft;
use crate::log::{Log, Stop};
use crate::{Error, Format, Model, Problem, native, table, xml};

/// A model, with what its files said beyond it.
#[derive(Clone, Debug)]
pub struct Document {
    /// The model.
    pub model: Model,
    /// What was passed over, such as columns that mean nothing here.
    pub notes: Vec<Problem>,
    /// Whether the format declares an order of the variables, by which outcomes may be written.
    pub(crate) ordered: bool,
    /// A CP-net's statements, sorted by variable.
    statements: Vec<Cited>,
}

/// A statement of a CP-net as its file has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cited {
    /// The variable that it is about.
    pub var: Var,
    /// What it says.
    pub statement: Statement,
    /// Its line, counted from 1.
    pub line: u32,
}

/// Reads a file, or a folder of files as a profile.
pub fn read(path: impl AsRef<Path>) -> Result<Document, Error> {
    read_all(&[path])
}

/// Reads one file, or several files and folders as a profile in which each net is an agent, named
/// after its file.
pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Document, Error> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        files.extend(if path.is_dir() {
            files_in(path)?
        } else {
            vec![path.to_owned()]
        });
    }
    let single = matches!(paths, [path] if !path.as_ref().is_dir());
    let ((model, statements), notes) = Log::run(|log| {
        let mut draft = Draft::default();
        let mut read = Ok(());
        for (path, agent) in files.iter().zip(agent_names(&files)) {
            read = read_into(&mut draft, path, (!single).then_some(agent), log).and(read);
        }
        read.and_then(|()| draft.finish(log))
    })?;
    let ordered = single && !Format::of(&files[0])?.is_table();
    Ok(Document {
        model,
        notes,
        ordered,
        statements,
    })
}

fn read_into(
    draft: &mut Draft,
    path: &Path,
    agent: Option<String>,
    log: &mut Log,
) -> Result<(), Stop> {
    let file = log.open(path);
    let format = log.check(file, Format::named(path))?;
    draft.begin_file(file, agent, !format.is_table());
    match format {
        Format::Csv | Format::Tsv | Format::Xlsx => table::read(draft, path, file, log),
        Format::Ron | Format::Json => native::read(draft, path, format, file, log),
        Format::Xml => xml::read(draft, path, file, log),
        Format::Dat => Err(log.problem(file, "a .dat file holds observations, not a model")),
    }
}

/// The models in a folder. Hidden files and Excel's lock files are passed over, and any other
/// file is read, so that no agent is left out unnoticed.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder
        .read_dir()
        .and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|cause| Error::at(folder, cause))?;
    files.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let litter = ["Thumbs.db", "desktop.ini"].contains(&&*name);
        !(litter || name.starts_with(['.', '~']) || path.is_dir())
    });
    files.sort();
    if files.is_empty() {
        Err(Error::at(folder, "the folder has no files"))
    } else {
        Ok(files)
    }
}

/// The files' stems, or their paths where stems would repeat.
fn agent_names(files: &[PathBuf]) -> Vec<String> {
    let stem = |path: &PathBuf| {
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

impl Document {
    /// The statements of a CP-net that allow an improving flip from an outcome: one, or the
    /// fewest that allow it by transitivity.
    ///
    /// # Panics
    ///
    /// If the outcome or the flip is not over the model's variables.
    pub fn support(&self, outcome: &Outcome, flip: Flip) -> Vec<&Cited> {
        let first = self
            .statements
            .partition_point(|cited| cited.var < flip.var);
        let applying: Vec<&Cited> = (self.statements[first..].iter())
            .take_while(|cited| cited.var == flip.var)
            .filter(|cited| cited.statement.applies(|var| Some(outcome[var])))
            .collect();
        let mut seen = cpnet_core::ValueSet::EMPTY;
        let mut open = VecDeque::from([(outcome[flip.var], Vec::new())]);
        while let Some((value, path)) = open.pop_front() {
            if value == flip.to {
                return path;
            }
            for &cited in &applying {
                for better in (cited.statement.order().better_than(value) - &seen).iter() {
                    seen.insert(better);
                    open.push_back((better, [&path[..], &[cited]].concat()));
                }
            }
        }
        Vec::new()
    }
}
