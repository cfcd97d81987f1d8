//! The swap learner.
//!
//! Each variable has a posterior over its sets of parents, with the rows integrated out. The
//! variables share what they learn about the rate of wrong answers, the usual number of parents
//! and the edges that would close a cycle. The next question is the swap whose answer is most in
//! doubt.

mod answers;
mod belief;
mod choose;
mod cycles;
mod estimate;
mod history;
mod posterior;
mod prior;
mod search;
mod witness;

use std::sync::Arc;

use cpnet_core::{CpNet, Var, Variables, rng};
use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use self::belief::Belief;
use self::cycles::consistent;
use self::history::Swap;
use self::prior::{Prior, Summary};
use crate::family::Candidate;
use crate::limits::{MAX_SWAP_VALUES, check_values};
use crate::question::{Preference, comparisons};
use crate::strategy::Strategy;
use crate::structure::{Candidates, OrderSearch};
use crate::work::Work;
use crate::{Error, Question, Settings};

/// How often, in as many answers as there are variables, some variable catches up with what the
/// others have learned although it was not asked about.
const TURNS: f64 = 10.0;

/// The logarithm of the odds by which parents that close a cycle must beat the best that do not.
const CALLS_FOR_A_CYCLE: f64 = 2.0;

#[derive(Clone)]
pub(crate) struct SwapLearner {
    variables: Variables,
    settings: Settings,
    rng: ChaCha8Rng,
    /// Copies of the learner share those that have not changed since.
    beliefs: Vec<Arc<Belief>>,
    summaries: Vec<Summary>,
    /// The variable that caught up last.
    turn: usize,
}

impl SwapLearner {
    pub fn new(variables: &Variables, settings: &Settings) -> Result<Self, Error> {
        check_values(variables, MAX_SWAP_VALUES, "an interview by pairs")?;
        let mut rng = rng(settings.seed, 0);
        Ok(Self {
            variables: variables.clone(),
            settings: *settings,
            beliefs: (variables.vars())
                .map(|var| Arc::new(Belief::new(variables, var, &mut rng)))
                .collect(),
            summaries: vec![Summary::default(); variables.len()],
            rng,
            turn: 0,
        })
    }

    fn prior(&self, var: Var) -> Prior {
        let others = self.beliefs[var.index()].history.others().collect_vec();
        Prior::new(&self.summaries, var, &others, self.settings.max_parents)
    }

    fn revise(&mut self, var: Var) {
        if !self.beliefs[var.index()].history.answers.is_empty() {
            let prior = self.prior(var);
            let belief = Arc::make_mut(&mut self.beliefs[var.index()]);
            self.summaries[var.index()] = belief.revise(&prior, &mut self.rng);
        }
    }

    /// The swap with the most doubt for each answer about its variable so far. Plain doubt would
    /// finish the large tables first, and leave a worse net if the user stopped early.
    fn most_uncertain(&self) -> Option<(Var, &Swap)> {
        let queries =
            self.beliefs
                .iter()
                .map(Arc::as_ref)
                .filter_map(|Belief { history, query, .. }| {
                    let (swap, doubt) = query.as_ref()?;
                    Some((
                        doubt / (history.answers.len() + 1) as f64,
                        history.var,
                        swap,
                    ))
                });
        let (_, var, swap) = queries.min_by(|a, b| b.0.total_cmp(&a.0))?;
        Some((var, swap))
    }
}

impl Strategy for SwapLearner {
    fn ask(&mut self) -> Option<Question> {
        let (var, swap) = self.most_uncertain()?;
        let [mut first, mut second] = swap.values.map(|value| swap.context.with(var, value));
        // Otherwise a habit of pressing one key would pass for a preference.
        if self.rng.random() {
            std::mem::swap(&mut first, &mut second);
        }
        Some(Question::Outcomes { first, second })
    }

    fn takes_unasked(&self) -> bool {
        true
    }

    fn learn(&mut self, question: &Question, ranked: &[usize]) {
        let (Some(var), outcomes) = (question.subject(), question.outcomes()) else {
            return;
        };
        let (stated, answer) = match ranked {
            [] => (vec![(0, 1)], Preference::Neither),
            _ => (comparisons(ranked, outcomes.len()), Preference::First),
        };
        let history = &mut Arc::make_mut(&mut self.beliefs[var.index()]).history;
        for (first, second) in stated {
            let (swap, turned) = Swap::new(outcomes[first], var, outcomes[second][var]);
            history.push(swap, if turned { answer.reversed() } else { answer });
        }
        self.revise(var);
        let count = self.variables.len();
        if self.rng.random_bool((TURNS / count as f64).min(1.0)) {
            self.turn = (self.turn + 1) % count;
            self.revise(Var::new(self.turn));
        }
    }

    fn net(&self) -> CpNet {
        let list = |belief: &Arc<Belief>| vec![Candidates::new(belief.candidates.clone())];
        let lists = self.beliefs.iter().map(list).collect_vec();
        let order = OrderSearch::new(&lists, &Work::default()).best_order(0);
        let table = |var: Var, set: &Candidate| {
            self.beliefs[var.index()].table(&set.parents, &self.prior(var))
        };
        let (mut acyclic, mut wanted) = (Vec::new(), Vec::new());
        for (var, list) in self.variables.vars().zip(&lists) {
            let (ordered, free) = (list[0].best(order.before(var)), list[0].best(|_| true));
            acyclic.push(table(var, ordered));
            if !self.settings.acyclic && free.score > ordered.score + CALLS_FOR_A_CYCLE {
                wanted.push((free.score - ordered.score, (var, table(var, free))));
            }
        }
        wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let wanted = wanted.into_iter().map(|entry| entry.1).collect_vec();
        consistent(
            &self.variables,
            &acyclic,
            &wanted,
            |table, outcome, flip| {
                self.beliefs[flip.var.index()]
                    .history
                    .margin(table.parents(), outcome, flip.to)
            },
        )
    }

    fn progress(&self) -> f64 {
        self.beliefs
            .iter()
            .map(|belief| belief.progress())
            .sum::<f64>()
            / self.beliefs.len() as f64
    }

    fn copy(&self) -> Box<dyn Strategy> {
        Box::new(self.clone())
    }
}
