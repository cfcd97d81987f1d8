use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cpnet_api::cpnet_formats::write_atomically;
use cpnet_api::cpnet_voting::report::Other;
use cpnet_api::{Page, VoteRequest};

use crate::console::{Console, Waiting, note};
use crate::files::{ConstraintFiles, is_standard, keep_inputs, usage};

/// Decide for a group, and show how the options fared head to head
#[derive(clap::Args)]
#[command(
    after_help = "Example: cpnet vote testdata/retreat.csv --given season=autumn --report retreat.html"
)]
pub struct Vote {
    /// A profile, or a net for each agent, or a folder of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also write a page to hand round
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// The report's heading [default: the file's name]
    #[arg(long, requires = "report")]
    title: Option<String>,
    /// Leave out of the report the members' names, and all that shows one member's preferences
    #[arg(long, requires = "report")]
    anonymous: bool,
    #[command(flatten)]
    constraints: ConstraintFiles,
    #[command(flatten)]
    request: VoteRequest,
}

impl Vote {
    pub fn run(mut self, console: &mut Console) -> Result<()> {
        self.report
            .iter()
            .try_for_each(|path| self.check_report(path))?;
        let model = console.load_within(&self.files, &self.constraints)?;
        let waiting = Waiting::on(&mut self.request.limits, "counting");
        let vote = match &self.report {
            None => waiting.until(model.vote(&self.request))?,
            Some(path) => {
                let page =
                    Page::titled(self.title.unwrap_or_default()).with_anonymous(self.anonymous);
                let report = waiting.until(model.report(&self.request, &page))?;
                if is_standard(path) {
                    console.is_piping = true;
                    console.write_all(report.html.as_bytes())?;
                } else {
                    write_atomically(path, |file| file.write_all(report.html.as_bytes()))?;
                    note(format_args!("wrote the report to {}", path.display()));
                }
                report.vote
            }
        };
        if !console.json || console.is_piping {
            return Ok(console.show(&vote)?);
        }
        console.is_open |= !vote.is_proven();
        vote.notes.iter().for_each(note);
        vote.conflict.iter().for_each(|conflict| {
            note(format_args!(
                "no order of the issues suits everyone:\n{conflict}"
            ))
        });
        for other in &vote.rules {
            if let Other::Refused { rule, refusal } = other {
                note(format_args!("{rule} does not apply: {refusal}"));
            }
        }
        Ok(vote.lines().try_for_each(|line| console.object(&line))?)
    }

    /// A slip such as `--report votes.csv` must not replace a table with a page.
    fn check_report(&self, path: &Path) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        ensure!(
            is_standard(path) || extension == "html" || extension == "htm",
            usage(format!(
                "{}: the report is a web page, so its name must end in .html",
                path.display()
            ))
        );
        keep_inputs(
            path,
            &Vec::from_iter(self.files.iter().chain(self.constraints.paths())),
        )
    }
}
