//! Sections put together as files.

mod html;
mod panel;
mod plot;
mod section;

use std::path::{Path, PathBuf};

pub(crate) use self::panel::{Panel, Series};
pub use self::section::Section;
use crate::{Experiment, Settings};

const TITLE: &str = "Reproducing the papers";

/// The folder beside the report that holds its figures and data.
const FOLDER: &str = "reproduction";

/// A figure or a CSV file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its name within [`Report::FOLDER`].
    pub name: String,
    /// Its text.
    pub contents: String,
}

/// The results of some experiments, ready to be saved.
#[derive(Clone, Debug)]
pub struct Report {
    /// The settings of the run.
    pub settings: Settings,
    /// The sections, in the order of [`Experiment::ALL`].
    pub sections: Vec<Section>,
}

impl Report {
    /// The folder in which the report expects its [`files`](Self::files). The report lies beside
    /// it, with the same name and the extension `.md` or `.html`.
    pub const FOLDER: &str = FOLDER;

    /// The report in Markdown.
    pub fn markdown(&self) -> String {
        let mut parts = vec![self.front()];
        parts.extend(self.sections.iter().map(Section::markdown));
        parts.join("\n")
    }

    /// The figures and CSV files of all sections.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.sections.iter().flat_map(Section::files)
    }

    /// The files of the report saved in `folder` that are missing or differ from this one, timings
    /// aside. The saved report may have further sections.
    pub fn stale_files(&self, folder: &Path) -> Vec<PathBuf> {
        // A checkout may have changed the line ends.
        let saved = |path: &Path| {
            std::fs::read_to_string(path)
                .unwrap_or_default()
                .replace("\r\n", "\n")
        };
        let page = folder.join(FOLDER).with_extension("md");
        let text = saved(&page);
        let current = self
            .repeatable()
            .all(|section| text.contains(&section.markdown()))
            && (!self.is_whole() || text.starts_with(&self.front()));
        let mut stale = Vec::from_iter((!current).then_some(page));
        for file in self.repeatable().flat_map(Section::files) {
            let path = folder.join(FOLDER).join(&file.name);
            if saved(&path) != file.contents {
                stale.push(path);
            }
        }
        stale
    }

    fn repeatable(&self) -> impl Iterator<Item = &Section> {
        self.sections
            .iter()
            .filter(|section| !section.experiment.timed)
    }

    fn is_whole(&self) -> bool {
        self.repeatable().count()
            == Experiment::ALL
                .iter()
                .filter(|experiment| !experiment.timed)
                .count()
    }

    /// All that comes before the sections. Timings have no part in it.
    fn front(&self) -> String {
        let rows = self.repeatable().flat_map(|section| {
            let title = section.experiment.title;
            let link = format!(
                "[{}](#{})",
                title.split(':').next().unwrap_or(title),
                anchor(title)
            );
            (section.claims().iter()).map(move |claim| {
                vec![
                    link.clone(),
                    claim.text.clone(),
                    format!("**{}**", claim.verdict),
                ]
            })
        });
        let warning = if self.settings.quick {
            " A quick run has too few trials for its verdicts to be trusted."
        } else {
            ""
        };
        format!(
            "# {TITLE}\n\nThis page is the output of `{}`.{warning}\n\n{}\n## Verdicts\n\n{}\n",
            self.command(),
            include_str!("preface.md").replace("\r\n", "\n"),
            section::table(&section::headed(&["Section", "Claim", "Verdict"], rows)),
        )
    }

    fn command(&self) -> String {
        let Settings {
            seed,
            trials,
            quick,
        } = self.settings;
        let mut words = vec![format!("cargo xtask reproduce-paper --seed {seed}")];
        words.extend(trials.map(|trials| format!("--trials {trials}")));
        words.extend(quick.then(|| "--quick".to_owned()));
        if !self.is_whole() {
            words.extend(
                self.sections
                    .iter()
                    .map(|section| format!("--only {}", section.experiment.name)),
            );
        }
        words.join(" ")
    }
}

/// The anchor that Markdown viewers give a heading.
fn anchor(title: &str) -> String {
    let kept = title
        .chars()
        .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
