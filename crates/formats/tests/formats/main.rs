//! Every reader and writer, through files.

mod ballots;
mod constraints;
mod damaged;
mod data;
mod forms;
mod meant;
mod phrases;
mod pictures;
mod problems;
mod released;
mod round_trips;
mod saved_forms;
mod sources;
mod statements;
mod workbooks;

use std::path::{Path, PathBuf};

use cpnet_core::CpNet;
use cpnet_formats::{Document, Error, Model, read};
use tempfile::TempDir;

/// A file that lasts as long as this value.
struct File(TempDir, PathBuf);

impl File {
    fn new(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let file = Self::absent(name);
        std::fs::write(&file, contents).unwrap();
        file
    }

    fn absent(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        Self(folder, path)
    }
}

impl AsRef<Path> for File {
    fn as_ref(&self) -> &Path {
        &self.1
    }
}

fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../testdata")
        .join(name)
}

fn table(contents: impl AsRef<[u8]>) -> Result<Document, Error> {
    read(File::new("t.csv", contents))
}

fn model(contents: impl AsRef<[u8]>) -> Model {
    table(contents)
        .unwrap_or_else(|error| panic!("{error}"))
        .model
}

/// The problems as `cell: cause`, or `line: cause`.
fn problems<T>(result: Result<T, Error>) -> Vec<String> {
    let Err(error) = result else {
        panic!("it was accepted")
    };
    let problems = error.problems().iter().map(|problem| {
        let line = problem.line.map(|line| line.to_string());
        format!(
            "{}: {}",
            problem.cell.clone().or(line).unwrap_or_default(),
            problem.cause
        )
    });
    problems.collect()
}

/// Checks that there is one problem, with this start.
#[track_caller]
fn refused<T>(result: Result<T, Error>, start: &str) {
    let found = problems(result);
    assert!(
        found.len() == 1 && found[0].starts_with(start),
        "{found:#?}"
    );
}

/// The cyclic, incomplete net of `testdata/xml` and `testdata/v1`.
fn outing() -> CpNet {
    CpNet::builder()
        .variable("day", ["sat", "sun"])
        .variable("place", ["zoo", "pool", "park"])
        .prefer_when("day", [("place", "zoo")], ["sun", "sat"])
        .prefer_when("place", [("day", "sun")], ["zoo"])
        .build()
        .unwrap()
}
