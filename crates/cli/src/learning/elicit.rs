use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use cpnet_api::cpnet_core::prose::counted;
use cpnet_api::{ElicitRequest, ErrorKind, Format, Interview, Model};

use super::answer_log::AnswerLog;
use super::prompt::{Action, ask_person, ask_program};
use super::report;
use crate::console::{Console, Waiting, note};
use crate::files::keep_inputs;

/// Learn somebody's preferences by asking questions
///
/// Every answer is logged at once, so the same command resumes after a stop or a crash. With
/// --json, a program answers: it reads {"first": …, "second": …} and writes a line with 1, 2 or ?;
/// or with --ask rankings, it reads {"rank": […]} and writes positions such as 2 1 3.
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet elicit testdata/learning/trip-variables.csv -o mine.csv")]
pub struct Elicit {
    /// A table with the columns `variable` and `values`, or any net
    variables: PathBuf,
    /// The file to write the net to
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The file that keeps the answers [default: OUT.log, or none with --simulate]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Let this CP-net answer
    #[arg(long, value_name = "NET")]
    simulate: Option<PathBuf>,
    /// The share of the simulated answers that are wrong
    #[arg(long, value_name = "RATE", requires = "simulate")]
    noise: Option<f64>,
    #[command(flatten)]
    request: ElicitRequest,
}

impl Elicit {
    pub fn run(mut self, console: &mut Console) -> Result<()> {
        self.request.in_person =
            self.simulate.is_none() && !console.json && io::stdin().is_terminal();
        keep_inputs(&self.output, &self.inputs())?;
        let model = console.load(&[&self.variables])?;
        let user = self
            .simulate
            .as_ref()
            .map(|path| console.load(&[path]))
            .transpose()?;
        let mut interview = model.interview(&self.request, &[])?;
        self.try_output(&interview.result().model)?;
        let mut log = self.resume(&model, &mut interview)?;
        interview.notes().iter().for_each(note);

        if let Some(user) = user {
            let (waiting, noise) = (Waiting::new("interviewing"), self.noise.unwrap_or(0.0));
            let keep = |line: String| log.as_mut().map_or(Ok(()), |log| log.append(&line, false));
            interview.simulate(&user, noise, waiting.watch(), keep)?;
        } else if let Some(log) = &mut log {
            converse(console, &mut interview, log)?;
        }
        let elicited = interview.result();
        if elicited.questions == 0 && !elicited.finished {
            bail!("no question was answered, so nothing was written");
        }
        report(console, &self.output, &elicited.model, &elicited)
    }

    fn inputs(&self) -> Vec<&PathBuf> {
        [&self.variables]
            .into_iter()
            .chain(&self.simulate)
            .collect()
    }

    /// Finds out before the first question whether such a net can be written there.
    fn try_output(&self, net: &Model) -> Result<()> {
        let name = self.output.display();
        Format::of(&self.output)?;
        ensure!(!self.output.is_dir(), "{name}: it is a folder");
        let folder = self
            .output
            .parent()
            .map(|parent| PathBuf::from(".").join(parent));
        let trial = tempfile::tempdir_in(folder.unwrap_or_default()).ok();
        let trial = trial
            .with_context(|| format!("{name}: its folder is missing or cannot be written to"))?;
        let path = trial
            .path()
            .join("net")
            .with_extension(self.output.extension().unwrap_or_default());
        net.save(&path).map_err(|error| {
            anyhow::anyhow!(
                error
                    .to_string()
                    .replace(&*path.to_string_lossy(), &name.to_string())
            )
        })
    }

    /// Opens the log, and goes on from the answers that are in it.
    fn resume(&mut self, model: &Model, interview: &mut Interview) -> Result<Option<AnswerLog>> {
        let beside_output = || {
            self.simulate
                .is_none()
                .then(|| self.output.with_added_extension("log"))
        };
        let Some(path) = self.log.clone().or_else(beside_output) else {
            return Ok(None);
        };
        keep_inputs(&path, &self.inputs())?;
        let name = path.display();
        let unusable = || format!("cannot use the log {name} (choose another with --log)");
        let mut log = AnswerLog::open(&path).with_context(unusable)?;
        keep_inputs(&self.output, &[&path]).context("the log and the output are the same file")?;
        let waiting = Waiting::on(&mut self.request.limits, "resuming");
        *interview = waiting
            .until(model.interview(&self.request, &log.earlier))
            .with_context(unusable)?;
        log.mend().with_context(unusable)?;
        match interview.answered() {
            0 => note(format!("your answers are kept in {name} as you give them")),
            count => note(format!(
                "resumed from {} in {name}; delete that file to start afresh",
                counted(count, "answer")
            )),
        }
        Ok(Some(log))
    }
}

/// Asks until the interview, the user or the input is done.
fn converse(console: &mut Console, interview: &mut Interview, log: &mut AnswerLog) -> Result<()> {
    let by_hand = io::stdin().is_terminal();
    while let Some(question) = interview.question() {
        let action = match console.json {
            true => ask_program(console, &question)?,
            false => ask_person(interview, &question)?,
        };
        let line = match action {
            Action::Answer(text) => match interview.answer(&text) {
                Err(error) if error.kind() == ErrorKind::Syntax && !console.json => {
                    Err(error.to_string())
                }
                answered => Ok(answered?),
            },
            Action::Undo => interview
                .undo()
                .ok_or_else(|| "there is nothing to undo".to_owned()),
            Action::Stop | Action::Gone => {
                note(format!(
                    "the same command goes on from the answers in {}",
                    log.path.display()
                ));
                console.is_open |= action == Action::Gone;
                break;
            }
        };
        match line {
            Ok(line) => log.append(&line, by_hand)?,
            Err(remark) => note(remark),
        }
    }
    Ok(())
}
