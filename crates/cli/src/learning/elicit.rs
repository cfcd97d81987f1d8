use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use cpnet_core::{CpNet, Variables};
use cpnet_formats::Model;
use cpnet_learn::{Interview, Learner, Queries, Settings, SimulatedUser, restate};
use serde_json::json;

use super::answer_log::AnswerLog;
use super::interim as input;
use super::interim::{Output, Status, counted, note, progress};
use super::interim::{Seed, usage};
use super::prompt::{Action, ask_person, ask_program};
use super::report::write_net;
use super::{MaxParents, load_net};

/// Learn somebody's preferences by asking which of two outcomes is better
///
/// Every answer is logged at once, so the same command resumes after a stop or a crash. With
/// --json, a program answers: it reads {"first": …, "second": …} and writes a line with 1, 2 or ?.
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet elicit testdata/learning/trip-variables.csv -o mine.csv")]
pub struct Args {
    /// A table with the columns `variable` and `values`, or any net
    variables: PathBuf,
    /// The file to write the net to
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How questions are chosen
    #[arg(long, value_enum, default_value_t)]
    learner: Kind,
    #[command(flatten)]
    parents: MaxParents,
    /// The most questions to ask, counting those of earlier sittings
    #[arg(long, value_name = "Q", default_value_t = Settings::default().budget)]
    budget: usize,
    /// The file that keeps the answers [default: OUT.log, or none with --simulate]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Let this CP-net answer
    #[arg(long, value_name = "NET")]
    simulate: Option<PathBuf>,
    /// The share of the simulated answers that are wrong
    #[arg(long, value_name = "RATE", requires = "simulate")]
    noise: Option<f64>,
    /// For the paper's learner, the answers that each row needs (its q) [default: 6]
    #[arg(long, value_name = "N")]
    evidence: Option<NonZeroUsize>,
    /// For the paper's learner, ask random queries in place of adaptive ones
    #[arg(long)]
    random_queries: bool,
    #[command(flatten)]
    seed: Seed,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Kind {
    /// Outcomes that differ in one variable, chosen to teach the most
    #[default]
    Swap,
    /// The algorithm of Guerin, Allen and Goldsmith (2013), for binary variables
    Paper,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        let settings = self.settings()?;
        let inputs: Vec<_> = [&self.variables]
            .into_iter()
            .chain(&self.simulate)
            .collect();
        input::keep_inputs(&self.output, &inputs)?;
        let variables = input::load(&[&self.variables])?.model.variables().clone();
        let mut interview = Interview::new(&variables, settings)?;
        self.try_output(&interview)?;
        let target = self.target(&variables)?;
        let user = target.as_ref().map(|net| {
            SimulatedUser::new(net)?.with_noise(self.noise.unwrap_or(0.0), settings.seed)
        });
        let mut user = user.transpose().context("in --simulate")?;
        let mut log = self.resume(&mut interview, user.as_mut(), &inputs)?;

        let abandoned = converse(out, &mut interview, user.as_mut(), log.as_mut())?;
        if interview.history().is_empty() && !interview.is_finished() {
            bail!("no question was answered, so nothing was written");
        }
        self.report(out, &interview)?;
        let unknown = user.map_or(0, |user| user.unknown());
        if unknown > 0 {
            note(format!(
                "{} too hard for the simulated user, who could not say",
                counted(unknown, "question")
            ));
        }
        Ok(Status::open_if(abandoned || unknown > 0))
    }

    fn settings(&self) -> Result<Settings> {
        let learner = match self.learner {
            Kind::Swap if self.evidence.is_some() || self.random_queries => {
                bail!(usage(
                    "--evidence and --random-queries need --learner paper".to_owned()
                ))
            }
            Kind::Swap => Learner::Swap,
            Kind::Paper => Learner::Paper {
                evidence: self.evidence.map_or(Learner::EVIDENCE, NonZeroUsize::get),
                queries: if self.random_queries {
                    Queries::Random
                } else {
                    Queries::Adaptive
                },
            },
        };
        Ok(Settings::default()
            .with_learner(learner)
            .with_max_parents(self.parents.max_parents)
            .with_budget(self.budget)
            .with_seed(self.seed.seed))
    }

    /// Finds out before the first question whether such a net can be written there.
    fn try_output(&self, interview: &Interview) -> Result<()> {
        let name = self.output.display();
        cpnet_formats::Format::of(&self.output)?;
        ensure!(!self.output.is_dir(), "{name}: it is a folder");
        let extension = self
            .output
            .extension()
            .unwrap_or_default()
            .to_string_lossy();
        let folder = self
            .output
            .parent()
            .map(|parent| PathBuf::from(".").join(parent));
        let trial = tempfile::tempdir_in(folder.unwrap_or_default());
        let trial = trial
            .ok()
            .with_context(|| format!("{name}: its folder is missing or cannot be written to"))?;
        let path = trial.path().join(format!("net.{extension}"));
        cpnet_formats::write(&path, &Model::CpNet(interview.net())).map_err(|error| {
            anyhow::anyhow!(
                error
                    .to_string()
                    .replace(&*path.to_string_lossy(), &name.to_string())
            )
        })
    }

    fn target(&self, variables: &Variables) -> Result<Option<CpNet>> {
        let Some(path) = &self.simulate else {
            return Ok(None);
        };
        let mismatch = || {
            format!(
                "{} does not match {}",
                path.display(),
                self.variables.display()
            )
        };
        restate(&load_net(path)?, variables)
            .with_context(mismatch)
            .map(Some)
    }

    /// Opens the log, and gives the interview the answers that are in it.
    fn resume(
        &self,
        interview: &mut Interview,
        mut user: Option<&mut SimulatedUser>,
        inputs: &[&PathBuf],
    ) -> Result<Option<AnswerLog>> {
        let beside_output = || {
            user.is_none()
                .then(|| self.output.with_added_extension("log"))
        };
        let Some(path) = self.log.clone().or_else(beside_output) else {
            return Ok(None);
        };
        input::keep_inputs(&path, inputs)?;
        let name = path.display();
        let unusable = || format!("cannot use the log {name} (choose another with --log)");
        let (log, answers) =
            AnswerLog::open(&path, interview.variables()).with_context(unusable)?;
        input::keep_inputs(&self.output, &[&path])
            .context("the log and the output are the same file")?;
        let bar = progress(answers.len(), "resuming");
        for (question, answer) in bar.wrap_iter(answers.into_iter()) {
            if let Some(user) = &mut user {
                // Its mistakes then fall where they would have in one sitting.
                user.answer(&question)?;
            }
            interview.replay(question, answer).with_context(unusable)?;
        }
        match interview.history().len() {
            0 => note(format!("your answers are kept in {name} as you give them")),
            count => note(format!(
                "resumed from {} in {name}; delete that file to start afresh",
                counted(count, "answer")
            )),
        }
        Ok(Some(log))
    }

    fn report(&self, out: &mut Output, interview: &Interview) -> Result<()> {
        let (net, questions, finished) = (
            interview.net(),
            interview.history().len(),
            interview.is_finished(),
        );
        let model = Model::CpNet(net.clone());
        if out.json {
            cpnet_formats::write(&self.output, &model)?;
            let file = self.output.to_string_lossy();
            return Ok(
                out.object(&json!({"questions": questions, "finished": finished, "file": file}))?
            );
        }
        let asked = counted(questions, "question");
        if finished {
            writeln!(out, "Finished after {asked}.")?;
        } else {
            writeln!(out, "Stopped after {asked}. This is the best guess so far.")?;
        }
        write_net(out, &net, None, usize::MAX)?;
        input::save(out, &self.output, &model)
    }
}

/// Asks until the interview or the user is done, and tells whether the input ended before that.
fn converse(
    out: &mut Output,
    interview: &mut Interview,
    mut user: Option<&mut SimulatedUser>,
    mut log: Option<&mut AnswerLog>,
) -> Result<bool> {
    let bar = user.is_some().then(|| progress(100, "interviewing"));
    let by_hand = user.is_none() && io::stdin().is_terminal();
    while let Some(question) = interview.question() {
        let reply = match &mut user {
            Some(user) => Action::Answer(user.answer(question)?),
            None if out.json => ask_program(out, interview.variables(), question)?,
            None => ask_person(interview, question)?,
        };
        match (reply, &mut log) {
            (Action::Answer(answer), log) => {
                if let Some(log) = log {
                    log.answer(interview.variables(), question, answer)?;
                }
                interview.answer(answer)?;
            }
            (Action::Undo, _) if interview.history().is_empty() => note("there is nothing to undo"),
            (Action::Undo, log) => {
                log.as_mut().map(|log| log.undo()).transpose()?;
                interview.undo();
            }
            (reply @ (Action::Stop | Action::Gone), log) => {
                if let Some(log) = log {
                    note(format!(
                        "the same command goes on from the answers in {}",
                        log.path().display()
                    ));
                }
                return Ok(matches!(reply, Action::Gone));
            }
        }
        if let Some(log) = log.as_ref().filter(|_| by_hand) {
            log.sync()?;
        }
        bar.iter()
            .for_each(|bar| bar.set_position((100.0 * interview.progress()) as u64));
    }
    Ok(false)
}
