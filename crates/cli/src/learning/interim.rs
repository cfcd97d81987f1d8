//! What the learning commands use of the console, until their work moves into `cpnet-api`.

use std::path::Path;

use anyhow::Result;
use cpnet_core::{Budget, DEFAULT_SEED};
use cpnet_formats::{Document, Model};
use indicatif::{ProgressBar, ProgressFinish};

use crate::console::Waiting;
pub use crate::console::{Console as Output, note};
use crate::files::Nothing;
pub use crate::files::{keep_inputs, usage};
pub use cpnet_core::prose::counted;

#[derive(PartialEq)]
pub struct Status(pub bool);

impl Status {
    pub fn open_if(open: bool) -> Self {
        Self(open)
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct Seed {
    /// The seed of the random numbers
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

#[derive(clap::Args, Clone, Copy)]
#[group(skip)]
pub struct Limits {
    #[command(flatten)]
    limits: cpnet_api::Limits,
}

impl Limits {
    pub fn budget(self) -> Budget {
        self.limits.budget().unwrap_or_default()
    }
}

pub fn spinner(what: &'static str) -> Waiting {
    Waiting::new(what)
}

pub fn progress(count: usize, what: &'static str) -> ProgressBar {
    (ProgressBar::new(count as u64).with_message(what)).with_finish(ProgressFinish::AndClear)
}

pub fn load(paths: &[impl AsRef<Path>]) -> Result<Document> {
    let document = cpnet_formats::read_all(paths)?;
    document.notes.iter().for_each(note);
    Ok(document)
}

pub fn save(out: &mut Output, path: &Path, model: &Model) -> Result<()> {
    out.save(path, &model.clone().into(), Nothing {})
}

pub fn describe(model: &Model) -> String {
    cpnet_api::Model::from(model.clone()).summary().to_string()
}
