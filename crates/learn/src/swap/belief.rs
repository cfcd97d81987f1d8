//! What is known about one variable, and what is worth asking about it.

use cpnet_core::{Cpt, Order, Table, Value, Var, Variables, random_outcome};
use rand_chacha::ChaCha8Rng;

use super::answers::AnswerModel;
use super::choose::{check, most_doubtful};
use super::estimate::Estimate;
use super::history::{History, Swap};
use super::posterior::Posterior;
use super::prior::{Prior, Summary};
use super::search::search;
use super::witness::{bisect, witnessed};
use crate::family::{Candidate, ParentSet, pair_count, row_count};
use crate::question::Preference;

/// A variable is settled when no swap is predicted wrongly with a higher probability than its share
/// of this, so that a large net is no likelier to end wrong than a small one. Fewer variables than
/// `SHARERS` have no larger shares.
const TOLERANCE: f64 = 1e-3;
const SHARERS: usize = 10;

/// The likeliest sets of parents that each search starts from.
const FAVOURITES: usize = 6;

/// The answers to wait for, for each bit that it takes to describe a variable's table, before
/// giving up on a user whom no table fits.
const PATIENCE: f64 = 25.0;

#[derive(Clone)]
pub(super) struct Belief {
    pub history: History,
    /// The likeliest sets of parents, best first, and the empty set.
    pub candidates: Vec<Candidate>,
    /// Whether no set that was found explained the answers.
    unexplained: bool,
    /// The best question left, with the doubt about its answer.
    pub query: Option<(Swap, f64)>,
}

impl Belief {
    pub fn new(variables: &Variables, var: Var, rng: &mut ChaCha8Rng) -> Self {
        let opening = Swap {
            context: random_outcome(variables, rng),
            values: [Value::new(0), Value::new(1)],
        };
        Self {
            history: History::new(variables, var),
            candidates: vec![Candidate {
                parents: ParentSet::new(),
                score: 0.0,
            }],
            unexplained: false,
            query: (variables.size(var) > 1).then_some((opening, 1.0)),
        }
    }

    fn model(&self, prior: &Prior) -> AnswerModel {
        let answers = &self.history.answers;
        let unsaid = answers
            .iter()
            .filter(|a| a.1 == Preference::Neither)
            .count();
        AnswerModel::new(
            prior.rates,
            prior.skipping,
            unsaid as f64 / answers.len() as f64,
        )
    }

    /// Weighs the answers afresh, and returns what the other variables should know of them.
    pub fn revise(&mut self, prior: &Prior, rng: &mut ChaCha8Rng) -> Summary {
        let (history, mut model) = (&self.history, self.model(prior));
        let favourites = self.candidates.iter().take(FAVOURITES);
        let mut favourites: Vec<ParentSet> = favourites.map(|c| c.parents.clone()).collect();
        let witnesses = self
            .unexplained
            .then(|| witnessed(history, prior.max_parents()));
        favourites.extend(witnesses.clone());

        let sample = search(history, &model, prior, &favourites, self.unexplained, rng);
        let posterior = Posterior::new(sample, history, &mut model, prior);
        model.set_rates(posterior.rates(prior));
        let leader = &posterior.best[0].parents;
        let estimate = Estimate::new(history, leader, &mut model);

        self.unexplained = posterior.unexplained > 0.5;
        let halfway =
            (witnesses.filter(|_| self.unexplained)).and_then(|known| bisect(history, &known, rng));
        let has_room = leader.len() < prior.max_parents();
        self.query = (halfway.map(|swap| (swap, 0.5)))
            .or_else(|| {
                let (swap, doubt) =
                    most_doubtful(&estimate, &posterior.members(rng), &mut model, rng)?;
                Some((swap, doubt + posterior.unexplained / 2.0))
                    .filter(|query| query.1 > self.tolerance())
            })
            .or_else(|| Some((has_room.then(|| check(&estimate, rng))??, 0.0)))
            .filter(|_| self.is_patient(leader));
        let summary = posterior.summary(prior, &estimate);
        self.candidates = posterior.best;
        summary
    }

    fn tolerance(&self) -> f64 {
        TOLERANCE / self.history.variables.len().max(SHARERS) as f64
    }

    fn is_patient(&self, parents: &[Var]) -> bool {
        let History {
            variables,
            var,
            answers,
            ..
        } = &self.history;
        let cells = row_count(variables, parents) * pair_count(variables.size(*var));
        let naming = (parents.len() + 1) as f64 * (self.history.width() as f64).log2();
        (answers.len() as f64) < PATIENCE * (cells as f64 + naming)
    }

    /// Doubt falls by about the same factor with each answer, until only the checks are left.
    pub fn progress(&self) -> f64 {
        let share = |doubt: f64| (2.0 * doubt).ln() / (2.0 * self.tolerance()).ln();
        (self.query.as_ref()).map_or(1.0, |query| 0.9 * share(query.1).clamp(0.0, 1.0))
    }

    pub fn table(&self, parents: &[Var], prior: &Prior) -> Cpt {
        if self.history.answers.is_empty() {
            return Table::unconditional(Order::EMPTY);
        }
        let mut model = self.model(prior);
        Estimate::new(&self.history, parents, &mut model).table(&mut model)
    }
}
