use cpnet_core::CpNet;

use crate::Question;

/// What an interview needs from a learner.
pub(crate) trait Strategy: Send + Sync {
    /// The next question, or `None` when the learner has no more.
    fn ask(&mut self) -> Option<Question>;
    /// Whether it can use any answer about outcomes that differ in one variable.
    fn takes_unasked(&self) -> bool;
    /// Takes in the positions of the options that were ranked, best first.
    fn learn(&mut self, question: &Question, ranked: &[usize]);
    fn net(&self) -> CpNet;
    /// How much of the work is done, from 0 to 1.
    fn progress(&self) -> f64;
    fn copy(&self) -> Box<dyn Strategy>;
}
