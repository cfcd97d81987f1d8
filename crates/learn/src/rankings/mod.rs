//! The ranking learner.
//!
//! It keeps a posterior over a utility in which any two variables may interact, and asks for the
//! ranking of one variable's values in the context where that teaches most. An interaction is the
//! same from either side, so what is learned about one variable carries over to the other. Flips
//! that raise a utility never return to their start, so the net is consistent, cycles or not.

mod design;
mod posterior;
mod screen;

use std::sync::Arc;

use cpnet_core::{CpNet, Cpt, Order, Outcome, Table, Value, Var, Variables, random_outcome, rng};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use self::design::Design;
use self::posterior::Posterior;
use self::screen::{Forecast, Screen};
use crate::family::{assemble, has_room_for, numbering};
use crate::limits::MAX_RANKING_COEFFICIENTS;
use crate::question::comparisons;
use crate::strategy::Strategy;
use crate::structure::OrderSearch;
use crate::utility::{Local, Term, order_by};
use crate::work::Work;
use crate::{Error, Question, Settings};

/// The most contexts of one variable that are weighed for a question.
const CONTEXTS: usize = 64;

/// The expected share of wrong swaps at which to stop, and the screens over which the learner eases
/// up to that. The posterior is pessimistic: a quarter as many are wrong in fact.
const TOLERANCE: f64 = 0.058;
const EASING: f64 = 38.0;

/// The weight of the swaps at the best outcome against that of all others, and how much more a
/// screen there is worth.
const FAVOURITE: (f64, f64) = (0.3, 1.5);

/// An interaction enters the net if it is at least this probable.
const PRESENT: f64 = 0.3;

/// The logarithm of the error falls with about this power of the number of screens.
const PACE: f64 = 0.6;

/// The climbs in search of the best outcome.
const CLIMBS: usize = 8;

/// The learner gives up after this many screens for each coefficient, and a few more.
const PATIENCE: usize = 2;

/// The expected share of wrong swaps at which to stop after so many screens. It starts strict,
/// because a small problem can be got exactly right in a few.
fn tolerance(screens: usize) -> f64 {
    TOLERANCE * (screens as f64 / EASING).clamp(0.1, 1.0)
}

#[derive(Clone)]
pub(crate) struct RankingLearner {
    variables: Variables,
    settings: Settings,
    design: Arc<Design>,
    posterior: Posterior,
    rng: ChaCha8Rng,
    /// The screens so far, and whether each was ranked.
    shown: Vec<(Arc<Screen>, bool)>,
    /// The share of the swaps that is expected to be wrong.
    error: f64,
}

impl RankingLearner {
    pub fn new(variables: &Variables, settings: &Settings) -> Result<Self, Error> {
        let size = Design::size(variables);
        if size > MAX_RANKING_COEFFICIENTS {
            return Err(Error::TooLargeToRank(size));
        }
        let design = Arc::new(Design::new(variables));
        Ok(Self {
            variables: variables.clone(),
            settings: *settings,
            posterior: Posterior::new(Arc::clone(&design)),
            design,
            rng: rng(settings.seed, 0),
            shown: Vec::new(),
            error: 0.5,
        })
    }

    fn screens_about(&self, var: Var) -> impl Iterator<Item = &(Arc<Screen>, bool)> + Clone {
        self.shown.iter().filter(move |shown| shown.0.var == var)
    }

    /// All contexts of a variable if they are few, and otherwise a sample.
    fn contexts(&mut self, var: Var) -> Vec<Outcome> {
        let (variables, rng) = (&self.variables, &mut self.rng);
        let count = variables.outcome_count().unwrap_or(u64::MAX) / variables.size(var) as u64;
        let mut contexts = if count <= CONTEXTS as u64 {
            variables
                .outcomes()
                .filter(|context| context[var].index() == 0)
                .collect_vec()
        } else {
            (0..CONTEXTS)
                .map(|_| random_outcome(variables, rng))
                .collect()
        };
        contexts.shuffle(rng);
        contexts
    }

    /// The best outcome that climbs from a few random ones reach.
    fn favourite(&mut self) -> Outcome {
        let terms = self
            .design
            .groups
            .iter()
            .flat_map(|group| self.design.terms(group, &self.posterior.mean))
            .collect_vec();
        let locals = Local::of_each(&self.variables, &terms);
        let climb = |_| {
            let mut outcome = random_outcome(&self.variables, &mut self.rng);
            for local in locals.iter().cycle().take(3 * locals.len()) {
                let scores = local.scores(&outcome.iter().collect_vec());
                outcome[local.var] = Value::new(
                    scores
                        .into_iter()
                        .position_max_by(f64::total_cmp)
                        .unwrap_or(0),
                );
            }
            (
                terms.iter().map(|term| term.at(&outcome)).sum::<f64>(),
                outcome,
            )
        };
        (0..CLIMBS)
            .map(climb)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are climbs")
            .1
    }

    /// How likely the user is to have a preference here, from 0 to 1, by the screens nearby that
    /// were ranked and passed over.
    fn interest(&self, var: Var, context: &Outcome) -> f64 {
        let (mut ranked, mut passed) = (1.0, 0.0);
        for (screen, was_ranked) in self.screens_about(var).map(|shown| (&shown.0, shown.1)) {
            match (was_ranked, screen.distance(context)) {
                (false, 0) => return 0.0,
                (false, distance) => passed += 2.0 / distance as f64,
                (true, distance) => ranked += 2.0 / (distance + 1) as f64,
            }
        }
        (1.0 - passed / (2.0 * ranked)).max(0.0)
    }

    /// The most screens to show.
    fn patience(&self) -> usize {
        PATIENCE * (self.design.len() + 5)
    }

    /// The terms of the interactions that the answers call for, as far as the tables have room.
    fn terms(&self) -> Vec<Term> {
        let (groups, presence) = (&self.design.groups, &self.posterior.presence);
        let mut present = presence
            .iter()
            .map(|&chance| chance > PRESENT)
            .collect_vec();
        loop {
            let mean = self.posterior.given(&present).mean;
            let kept = || (0..groups.len()).filter(|&at| present[at]);
            let terms = kept()
                .flat_map(|at| self.design.terms(&groups[at], &mean))
                .collect_vec();
            let crowded = |local: &&Local| {
                let neighbours = local.neighbours();
                !has_room_for(&self.variables, local.var, &neighbours)
                    || self.table(local, &neighbours).parents().len() > self.settings.max_parents
            };
            let weakest = |local: &Local| {
                let own = kept().filter(|&at| {
                    groups[at].vars.len() > 1 && groups[at].vars.contains(&local.var)
                });
                let strength = |at: &usize| mean.rows_range(groups[*at].range.clone()).norm();
                own.min_by(|a, b| strength(a).total_cmp(&strength(b)))
            };
            let locals = Local::of_each(&self.variables, &terms);
            let dropped = locals
                .iter()
                .filter(crowded)
                .filter_map(weakest)
                .collect_vec();
            if dropped.is_empty() {
                return terms;
            }
            dropped.into_iter().for_each(|at| present[at] = false);
        }
    }

    /// A row holds no preference when all its screens were passed over, and neither does a value
    /// that was never ranked.
    fn table(&self, local: &Local, parents: &[Var]) -> Cpt {
        let screens = self.screens_about(local.var);
        let ranked = screens
            .clone()
            .filter(|shown| shown.1)
            .flat_map(|shown| &shown.0.values)
            .collect_vec();
        let parents = numbering(&self.variables, local.var, parents);
        let table = Table::from_fn(parents.clone(), |row| {
            let here = screens
                .clone()
                .filter(|shown| parents.row(&shown.0.context) == row);
            if here.map(|shown| shown.1).max() == Some(false) {
                return Order::EMPTY;
            }
            let scores = local
                .scores(&parents.context(row).collect_vec())
                .into_iter()
                .enumerate();
            order_by(scores.map(|(at, score)| {
                ranked
                    .iter()
                    .any(|value| value.index() == at)
                    .then_some(score)
            }))
        });
        table.without_idle_parents()
    }
}

impl Strategy for RankingLearner {
    fn ask(&mut self) -> Option<Question> {
        let (mut best, mut errors, mut swaps) = (None::<(f64, Screen)>, 0.0, 0.0);
        let (variables, favourite) = (self.variables.clone(), self.favourite());
        for var in variables.vars().filter(|&var| variables.size(var) > 1) {
            let (contexts, weight) = (self.contexts(var), (variables.size(var) - 1) as f64);
            let anywhere = (weight / contexts.len() as f64, 1.0);
            let contexts = contexts.into_iter().map(|context| (context, anywhere));
            let at_the_top = (favourite.clone(), (weight * FAVOURITE.0, FAVOURITE.1));
            for (context, (share, bonus)) in contexts.chain([at_the_top]) {
                let Posterior {
                    mean, covariance, ..
                } = &self.posterior;
                let (means, covariance) = self.design.scores(var, &context, mean, covariance);
                let (forecast, interest) = (
                    Forecast::new(&means, &covariance),
                    self.interest(var, &context),
                );
                (errors, swaps) = (errors + share * interest * forecast.error, swaps + share);
                let worth = bonus * interest * forecast.information;
                if worth > best.as_ref().map_or(0.0, |best| best.0 + 1e-9) {
                    best = Some((
                        worth,
                        Screen {
                            var,
                            context,
                            values: forecast.values,
                        },
                    ));
                }
            }
        }
        self.error = errors / f64::max(swaps, 1.0);
        let patient = self.shown.len() < self.patience();
        let (
            _,
            Screen {
                var,
                context,
                mut values,
            },
        ) = best.filter(|_| patient && self.error > tolerance(self.shown.len()))?;
        // Otherwise a habit of pressing the same keys would pass for a preference.
        values.shuffle(&mut self.rng);
        Some(Question::Ranking(
            values
                .into_iter()
                .map(|value| context.with(var, value))
                .collect(),
        ))
    }

    fn takes_unasked(&self) -> bool {
        true
    }

    fn learn(&mut self, question: &Question, ranked: &[usize]) {
        let (Some(var), outcomes) = (question.subject(), question.outcomes()) else {
            return;
        };
        let (context, values) = (
            outcomes[0].clone(),
            outcomes.iter().map(|outcome| outcome[var]).collect_vec(),
        );
        let lead = |(better, worse): (usize, usize)| {
            self.design
                .lead(var, &context, values[better], values[worse])
        };
        self.posterior
            .observe(comparisons(ranked, values.len()).into_iter().map(lead));
        self.shown.push((
            Arc::new(Screen {
                var,
                context,
                values,
            }),
            !ranked.is_empty(),
        ));
    }

    fn net(&self) -> CpNet {
        let terms = self.terms();
        let locals = Local::of_each(&self.variables, &terms);
        let table = |local| self.table(local, &local.neighbours());
        let net = assemble(&self.variables, locals.iter().map(table));
        if !self.settings.acyclic || net.graph().is_acyclic() {
            return net;
        }
        let candidates =
            |local: &Local| vec![local.candidates(net.table(local.var).parents(), usize::MAX)];
        let lists = locals.iter().map(candidates).collect_vec();
        let order = OrderSearch::new(&lists, &Work::default()).best_order(10);
        let table = |local: &Local| {
            self.table(
                local,
                &lists[local.var.index()][0]
                    .best(order.before(local.var))
                    .parents,
            )
        };
        assemble(&self.variables, locals.iter().map(table))
    }

    /// The screens so far, over those at which the error's trend meets the tolerance.
    fn progress(&self) -> f64 {
        let (shown, fall) = (self.shown.len(), (2.0 * self.error).ln());
        let error_after =
            |screens: usize| (fall * (screens as f64 / shown as f64).powf(PACE)).exp() / 2.0;
        let end = (shown + 1..self.patience())
            .find(|&screens| error_after(screens) <= tolerance(screens));
        shown as f64 / end.unwrap_or(self.patience()).max(shown + 1) as f64
    }

    fn copy(&self) -> Box<dyn Strategy> {
        Box::new(self.clone())
    }
}
