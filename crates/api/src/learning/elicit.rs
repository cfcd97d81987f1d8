//! `elicit`: an interview that any front end can host.

use std::fmt;
use std::num::NonZeroUsize;

use cpnet_core::DEFAULT_SEED;
use cpnet_core::prose::counted;
use cpnet_learn::{DEFAULT_MAX_PARENTS, Learner, Queries, Reply, Settings, SimulatedUser};
use serde::{Deserialize, Serialize};

use super::question::parse_reply;
use super::{Question, RowSupport, log};
use crate::{Error, ErrorKind, Limits, Model, Response, Result, Watch};

/// The options of [`Model::interview`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ElicitRequest {
    /// What to ask for [default: rankings in a terminal, and otherwise pairs]
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub ask: Option<Ask>,
    /// Whether a person answers. Unless `ask` says otherwise, a person gets rankings where the
    /// variables allow it and the log was not begun with pairs
    #[cfg_attr(feature = "clap", arg(skip))]
    pub in_person: bool,
    /// How questions are chosen
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub learner: LearnerKind,
    /// The most variables that one variable's preference may depend on
    #[cfg_attr(feature = "clap", arg(long, value_name = "K", default_value_t = DEFAULT_MAX_PARENTS))]
    pub max_parents: usize,
    /// Keep the net acyclic, even where two preferences depend on each other
    #[cfg_attr(feature = "clap", arg(long))]
    pub acyclic: bool,
    /// The most questions to ask, counting those of earlier sittings
    #[cfg_attr(feature = "clap", arg(long, value_name = "Q", default_value_t = Self::default().budget))]
    pub budget: usize,
    /// For the paper's learner, the answers that each row needs (its q) [default: 6]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub evidence: Option<NonZeroUsize>,
    /// For the paper's learner, ask random queries in place of adaptive ones
    #[cfg_attr(feature = "clap", arg(long))]
    pub random_queries: bool,
    /// The seed of the random numbers
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    pub seed: u64,
    /// Only its watch counts, which follows resuming and simulating: an interview has no time limit
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub limits: Limits,
}

impl Default for ElicitRequest {
    fn default() -> Self {
        Self {
            ask: None,
            in_person: false,
            learner: LearnerKind::default(),
            max_parents: DEFAULT_MAX_PARENTS,
            acyclic: false,
            budget: Settings::default().budget,
            evidence: None,
            random_queries: false,
            seed: DEFAULT_SEED,
            limits: Limits::default(),
        }
    }
}

/// The form of the questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ask {
    /// Which of two outcomes is better: many questions, and any net is found exactly
    Pairs,
    /// The order of one variable's values: far fewer questions, for a nearly exact net
    Rankings,
}

/// How questions are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LearnerKind {
    /// Outcomes that differ in one variable, chosen to teach the most
    #[default]
    Swap,
    /// The algorithm of Guerin, Allen and Goldsmith (2013), for binary variables
    Paper,
}

/// An interview that is under way. Each step gives a line for its log, from which
/// [`Model::interview`] resumes it.
#[derive(Debug)]
pub struct Interview {
    inner: cpnet_learn::Interview,
    model: Model,
    seed: u64,
    notes: Vec<String>,
    /// The questions that were too hard for a simulated user.
    unknown: usize,
}

/// The net that an interview has reached.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Elicited {
    /// The net, which is consistent.
    #[serde(skip)]
    pub model: Model,
    /// The questions that were answered.
    pub questions: usize,
    /// Whether the learner has no more.
    pub finished: bool,
    #[serde(skip)]
    notes: Vec<String>,
    #[serde(skip)]
    is_proven: bool,
}

impl ElicitRequest {
    fn settings(&self, ask: Ask) -> Result<Settings> {
        let usage = |message| Err(Error::new(ErrorKind::Usage, message));
        let learner = match (self.learner, ask) {
            (LearnerKind::Swap, _) if self.evidence.is_some() || self.random_queries => {
                return usage("--evidence and --random-queries need --learner paper");
            }
            (LearnerKind::Paper, Ask::Rankings) => {
                return usage("the paper's learner asks only pairs");
            }
            (LearnerKind::Swap, Ask::Pairs) => Learner::Swap,
            (LearnerKind::Swap, Ask::Rankings) => Learner::Ranking,
            (LearnerKind::Paper, Ask::Pairs) => Learner::Paper {
                evidence: self.evidence.map_or(Learner::EVIDENCE, NonZeroUsize::get),
                queries: if self.random_queries {
                    Queries::Random
                } else {
                    Queries::Adaptive
                },
            },
        };
        let settings = Settings::default()
            .with_learner(learner)
            .with_max_parents(self.max_parents);
        Ok(settings
            .with_acyclic(self.acyclic)
            .with_budget(self.budget)
            .with_seed(self.seed))
    }
}

impl Model {
    /// Starts an interview about the model's variables, from the answers in a log, which may be
    /// empty.
    pub fn interview(&self, request: &ElicitRequest, log: &[u8]) -> Result<Interview> {
        let in_log = |error: Error| error.within("in the log");
        let (answers, mut notes) = (
            log::read(log, self.variables()).map_err(in_log)?,
            Vec::new(),
        );
        let start = |ask| {
            Ok::<_, Error>(cpnet_learn::Interview::new(
                self.variables(),
                request.settings(ask)?,
            ))
        };
        let is_by_pairs = answers
            .last()
            .is_some_and(|(last, _)| !matches!(last, cpnet_learn::Question::Ranking(_)));
        let mut inner = match request.ask {
            Some(ask) => start(ask)?,
            None if !request.in_person || request.learner == LearnerKind::Paper => {
                start(Ask::Pairs)?
            }
            None if is_by_pairs => {
                notes.push("this interview goes on by pairs; --ask rankings keeps its answers and ends sooner".to_owned());
                start(Ask::Pairs)?
            }
            None => match start(Ask::Rankings)? {
                Err(cpnet_learn::Error::TooLargeToRank(_)) => {
                    notes.push(
                        "these variables are too many for rankings, so the questions are pairs"
                            .to_owned(),
                    );
                    start(Ask::Pairs)?
                }
                started => started,
            },
        }?;
        let count = answers.len();
        for (done, (question, reply)) in answers.into_iter().enumerate() {
            request.limits.advance(done, Some(count))?;
            inner
                .replay(question, reply)
                .map_err(|error| in_log(error.into()))?;
        }
        Ok(Interview {
            inner,
            model: self.clone(),
            seed: request.seed,
            notes,
            unknown: 0,
        })
    }
}

impl Interview {
    /// A log without any last line that an interruption cut short. New lines go after this.
    pub fn whole_log(log: &[u8]) -> &[u8] {
        log::whole(log)
    }

    /// What the user should hear before the first question.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The open question, or `None` when the learner has finished or the budget is spent.
    pub fn question(&self) -> Option<Question> {
        Some(Question::new(
            self.inner.variables(),
            self.inner.question()?,
        ))
    }

    /// The number of answers that stand.
    pub fn answered(&self) -> usize {
        self.inner.history().len()
    }

    /// About what share of the questions has been answered. A surprising answer can lower it.
    pub fn progress(&self) -> f64 {
        self.inner.progress()
    }

    /// Answers the open question as [`Question`] describes, and gives the line for the log.
    pub fn answer(&mut self, text: &str) -> Result<String> {
        let question = self.inner.question().ok_or(cpnet_learn::Error::Finished)?;
        self.reply(parse_reply(question, text)?)
    }

    fn reply(&mut self, reply: Reply) -> Result<String> {
        self.inner.answer(reply)?;
        let (question, reply) = self.inner.history().last().expect("one was just answered");
        Ok(log::line(self.inner.variables(), question, reply))
    }

    /// Takes back the last answer, if there is one, and gives the line for the log.
    pub fn undo(&mut self) -> Option<String> {
        self.inner.undo().map(|_| log::UNDO.to_owned())
    }

    /// Lets a CP-net answer all further questions, wrongly in a share `noise` of them. `log` gets
    /// each line.
    pub fn simulate(
        &mut self,
        user: &Model,
        noise: f64,
        watch: Option<&Watch>,
        mut log: impl FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let net = user.restated(user.net()?, self.inner.variables(), self.model.file())?;
        let limits =
            watch.map_or_else(Limits::default, |watch| Limits::default().watched_by(watch));
        let mut user = SimulatedUser::new(&net)?.with_noise(noise, self.seed)?;
        // Its mistakes then fall where they would have in one sitting.
        for (question, _) in self.inner.history() {
            user.answer(question)?;
        }
        while let Some(question) = self.inner.question() {
            log(self.reply(user.answer(question)?)?)?;
            limits.advance((100.0 * self.progress()) as usize, Some(100))?;
        }
        self.unknown = user.unknown();
        Ok(())
    }

    /// The best net for the answers so far.
    pub fn result(&self) -> Elicited {
        let net = self.inner.net();
        let cycle = net.graph().order().err().map(|cycle| {
            format!("{cycle}. The answers call for that. The net is consistent, and may have several best outcomes (`cpnet best --all`); --acyclic gives one without a cycle")
        });
        let unknown = (self.unknown > 0).then(|| {
            format!(
                "{} too hard for the simulated user, who could not say",
                counted(self.unknown, "question")
            )
        });
        Elicited {
            model: net.into(),
            questions: self.answered(),
            finished: self.inner.is_finished(),
            is_proven: unknown.is_none(),
            notes: cycle.into_iter().chain(unknown).collect(),
        }
    }
}

impl Response for Elicited {
    fn is_proven(&self) -> bool {
        self.is_proven
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for Elicited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.finished, counted(self.questions, "question")) {
            (true, asked) => write!(f, "Finished after {asked}."),
            (false, asked) => write!(f, "Stopped after {asked}. This is the best guess so far."),
        }?;
        let mut rows = self
            .model
            .net()
            .into_iter()
            .flat_map(|net| RowSupport::of(net, None));
        rows.try_for_each(|row| write!(f, "\n  {}", row.words()))
    }
}
