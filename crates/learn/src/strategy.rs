use cpnet_core::{CpNet, Var};

use crate::{Question, Reply};

/// What an interview needs from a learner.
pub(crate) trait Strategy: Send + Sync {
    /// The next question, or `None` when the learner has no more.
    fn ask(&mut self) -> Option<Question>;
    /// Whether it can use the answer to this question, although it did not just ask it.
    fn takes_unasked(&self, question: &Question) -> bool;
    fn learn(&mut self, question: &Question, answer: Reply);
    fn net(&self) -> CpNet;
    /// How far the variable is from unknown, at 0, to settled, at 1.
    fn progress(&self, var: Var) -> f64;
    fn copy(&self) -> Box<dyn Strategy>;
}
