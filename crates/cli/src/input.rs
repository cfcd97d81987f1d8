//! Reading and saving files, with what the user should hear about it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cpnet_core::Given;
use cpnet_formats::{Document, Model};
use serde_json::json;

use crate::output::{Output, counted, note, spinner};

/// Reads one model from these files and folders, and prints the notes on them.
pub fn load(paths: &[impl AsRef<Path>]) -> Result<Document> {
    let waiting = spinner("reading");
    let document = cpnet_formats::read_all(paths)?;
    drop(waiting);
    document.notes.iter().for_each(note);
    Ok(document)
}

/// The values that `--given` fixes.
pub fn given(document: &Document, text: Option<&str>) -> Result<Given> {
    text.map_or(Ok(Given::none()), |text| {
        document.given(text).context("in --given")
    })
}

/// Refuses an output that would replace an input, or become one by landing in an input folder.
pub fn keep_inputs(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let real = |path: &Path| path.canonicalize().ok();
    let folder = output.parent().map(|parent| Path::new(".").join(parent));
    let taken: Vec<PathBuf> = [real(output), folder.and_then(|f| real(&f))]
        .into_iter()
        .flatten()
        .collect();
    match inputs
        .iter()
        .map(AsRef::as_ref)
        .find(|input| real(input).is_some_and(|i| taken.contains(&i)))
    {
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

/// Saves a model and says so.
pub fn save(out: &mut Output, path: &Path, model: &Model) -> Result<()> {
    cpnet_formats::write(path, model)?;
    if out.json {
        let variables = model.variables().len();
        out.object(
            &json!({"file": path.to_string_lossy(), "kind": model.kind(), "variables": variables}),
        )?;
    } else {
        writeln!(out, "Wrote {} to {}.", describe(model), path.display())?;
    }
    Ok(())
}

/// `a profile of 5 agents over 4 variables`.
pub fn describe(model: &Model) -> String {
    let what = match model {
        Model::CpNet(_) => "a CP-net".to_owned(),
        Model::PcpNet(_) => "a PCP-net".to_owned(),
        Model::Profile(profile) => {
            format!("a profile of {}", counted(profile.agents().len(), "agent"))
        }
    };
    format!(
        "{what} over {}",
        counted(model.variables().len(), "variable")
    )
}
