use cpnet_core::{CpNet, Variables};

use crate::paper::PaperLearner;
use crate::rankings::RankingLearner;
use crate::strategy::Strategy;
use crate::swap::SwapLearner;
use crate::{Error, Learner, Question, Reply, Settings, limits};

/// A learner at work. The caller drives it: show the [`question`](Self::question), pass on the
/// [`answer`](Self::answer), and take the [`net`](Self::net) at any time.
///
/// The same settings and answers always lead to the same questions, so the
/// [`history`](Self::history) is all that must be stored to [`replay`](Self::replay) it later.
pub struct Interview {
    variables: Variables,
    settings: Settings,
    strategy: Box<dyn Strategy>,
    history: Vec<(Question, Reply)>,
    next: Option<Question>,
    /// Earlier states, oldest first, so that an undo need not replay the whole history.
    checkpoints: Vec<Checkpoint>,
}

struct Checkpoint {
    answered: usize,
    strategy: Box<dyn Strategy>,
    next: Option<Question>,
}

/// The answers from one checkpoint to the next, and how many are kept besides the first.
const CHECKPOINT_GAP: usize = 4;
const CHECKPOINTS: usize = 16;

impl Interview {
    /// Starts an interview about these variables.
    pub fn new(variables: &Variables, settings: Settings) -> Result<Self, Error> {
        limits::check(variables, settings.max_parents)?;
        let mut strategy: Box<dyn Strategy> = match settings.learner {
            Learner::Swap => Box::new(SwapLearner::new(variables, &settings)?),
            Learner::Ranking => Box::new(RankingLearner::new(variables, &settings)?),
            Learner::Paper { evidence, queries } => {
                Box::new(PaperLearner::new(variables, &settings, evidence, queries)?)
            }
        };
        let mut interview = Self {
            variables: variables.clone(),
            settings,
            next: strategy.ask(),
            strategy,
            history: Vec::new(),
            checkpoints: Vec::new(),
        };
        interview.keep_checkpoint();
        Ok(interview)
    }

    /// The open question, or `None` when the learner has finished or the budget is spent.
    pub fn question(&self) -> Option<&Question> {
        (self.next.as_ref()).filter(|_| self.history.len() < self.settings.budget)
    }

    /// Answers the open question.
    pub fn answer(&mut self, answer: Reply) -> Result<(), Error> {
        let question = self.question().ok_or(Error::Finished)?.clone();
        self.replay(question, answer)
    }

    /// Takes a question and its answer from an earlier sitting, whatever the budget. The paper's
    /// learner takes only the question that it would ask now; the others take any swap or ranking.
    pub fn replay(&mut self, question: Question, answer: Reply) -> Result<(), Error> {
        let ranked = question.ranked(&answer)?;
        // With a single variable, an attribute question and a swap are written alike.
        let open = self
            .next
            .take_if(|open| open.options() == question.options());
        let Some(question) = open.or_else(|| self.takes_unasked(&question).then_some(question))
        else {
            return Err(Error::ForeignQuestion(self.history.len() + 1));
        };
        self.strategy.learn(&question, &ranked);
        self.history.push((question, answer));
        self.next = self.strategy.ask();
        if self.history.len().is_multiple_of(CHECKPOINT_GAP) {
            self.keep_checkpoint();
        }
        Ok(())
    }

    fn takes_unasked(&self, question: &Question) -> bool {
        let fits = |outcome| self.variables.check(outcome).is_ok();
        self.strategy.takes_unasked()
            && question.outcomes().into_iter().all(fits)
            && question.subject().is_some()
    }

    fn keep_checkpoint(&mut self) {
        if self.checkpoints.len() > CHECKPOINTS {
            self.checkpoints.remove(1);
        }
        self.checkpoints.push(Checkpoint {
            answered: self.history.len(),
            strategy: self.strategy.copy(),
            next: self.next.clone(),
        });
    }

    /// Takes back the last answer, if there is one.
    pub fn undo(&mut self) -> Option<(Question, Reply)> {
        let last = self.history.pop()?;
        self.checkpoints
            .retain(|point| point.answered <= self.history.len());
        let point = self.checkpoints.last().expect("the start is always kept");
        (self.strategy, self.next) = (point.strategy.copy(), point.next.clone());
        for (question, answer) in self.history.split_off(point.answered) {
            self.replay(question, answer)
                .expect("it took these answers before");
        }
        Some(last)
    }

    /// Puts questions to `user` until there is none left, and returns the net.
    pub fn run<E>(
        &mut self,
        mut user: impl FnMut(&Question) -> Result<Reply, E>,
    ) -> Result<CpNet, E> {
        while let Some(question) = self.question() {
            let answer = user(question)?;
            // A reply that does not fit the question says nothing about it.
            let fits = question.ranked(&answer).is_ok();
            let answer = if fits { answer } else { Reply::CannotSay };
            self.answer(answer).expect("a question is open");
        }
        Ok(self.net())
    }

    /// The best net for the answers so far, which is consistent.
    pub fn net(&self) -> CpNet {
        self.strategy.net()
    }

    /// The variables.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// The questions answered so far, in order.
    pub fn history(&self) -> &[(Question, Reply)] {
        &self.history
    }

    /// A rough share of the work that is done, from 0 to 1. A surprising answer can lower it.
    pub fn progress(&self) -> f64 {
        if self.is_finished() {
            1.0
        } else {
            self.strategy.progress()
        }
    }

    /// Whether the learner has no more questions, as opposed to being stopped by the budget.
    pub fn is_finished(&self) -> bool {
        self.next.is_none()
    }
}

impl std::fmt::Debug for Interview {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Interview")
            .field("settings", &self.settings)
            .field("answered", &self.history.len())
            .finish_non_exhaustive()
    }
}
