//! LEARN-CP-NET and FIND-PARENTS: Algorithms 1 and 2 of Guerin, Allen and Goldsmith (2013). Their
//! loops are unrolled into a state, so that the caller can supply each answer when it has one.

mod create_cpt;

use std::sync::Arc;

use cpnet_core::{CpNet, Cpt, Order, Pair, Table, Value, Var, Variables, random_outcome, rng};
use itertools::Itertools;
use itertools::structs::Combinations;
use rand_chacha::ChaCha8Rng;

use self::create_cpt::create_cpt;
use crate::family::{assemble, ln_choose, numbering};
use crate::limits::MAX_PAPER_PARENT_SETS;
use crate::strategy::Strategy;
use crate::{Error, Queries, Question, Settings};

#[derive(Clone)]
pub(crate) struct PaperLearner {
    variables: Variables,
    max_parents: usize,
    evidence: usize,
    queries: Queries,
    rng: ChaCha8Rng,
    /// The answers to the attribute queries so far.
    defaults: Vec<Option<Value>>,
    /// Shared with the copies of the learner.
    comparisons: Vec<Arc<Pair>>,
    /// The tables of the variables in CONFIDENT.
    confident: Vec<Option<Cpt>>,
    /// The steps of lines 9 and 10 that this iteration has begun: r × variables + i.
    steps: usize,
    parents_added: bool,
    search: Option<Search>,
}

/// A call of FIND-PARENTS that is under way.
#[derive(Clone)]
struct Search {
    var: Var,
    /// The set that is waiting for more evidence.
    current: Option<Vec<Var>>,
    untried: Combinations<std::vec::IntoIter<Var>>,
}

impl PaperLearner {
    pub fn new(
        variables: &Variables,
        settings: &Settings,
        evidence: usize,
        queries: Queries,
    ) -> Result<Self, Error> {
        if let Some(var) = variables.vars().find(|&var| variables.size(var) != 2) {
            return Err(Error::NotBinary {
                variable: variables.name(var).to_owned(),
                values: variables.size(var),
            });
        }
        if evidence == 0 {
            return Err(Error::NoEvidence);
        }
        let others = variables.len().saturating_sub(1);
        let max_parents = settings.max_parents.min(others);
        if ln_choose(others, max_parents) > (MAX_PAPER_PARENT_SETS as f64).ln() {
            return Err(Error::TooManyParentSets {
                variables: variables.len(),
                parents: max_parents,
            });
        }
        Ok(Self {
            variables: variables.clone(),
            max_parents,
            evidence,
            queries,
            rng: rng(settings.seed, 0),
            defaults: Vec::new(),
            comparisons: Vec::new(),
            confident: vec![None; variables.len()],
            steps: 0,
            parents_added: false,
            search: None,
        })
    }

    fn is_confident(&self, var: Var) -> bool {
        self.confident[var.index()].is_some()
    }

    /// Algorithm 1, lines 8 to 11 and 19: the next call of FIND-PARENTS.
    fn next_search(&mut self) -> Option<Search> {
        let count = self.variables.len();
        loop {
            if self.steps == (self.max_parents + 1) * count {
                if !std::mem::take(&mut self.parents_added) {
                    return None;
                }
                self.steps = 0;
            }
            let (size, var) = (self.steps / count, Var::new(self.steps % count));
            self.steps += 1;
            if !self.is_confident(var) {
                let confident = self.variables.vars().filter(|&v| self.is_confident(v));
                return Some(Search {
                    var,
                    current: None,
                    untried: confident.collect_vec().into_iter().combinations(size),
                });
            }
        }
    }

    /// Algorithm 2, and lines 12 to 16 of Algorithm 1. Returns the search if it needs an answer.
    fn find_parents(&mut self, mut search: Search) -> Option<Search> {
        let var = search.var;
        let default = self.defaults[var.index()].unwrap_or_default();
        loop {
            let set = search.current.take().or_else(|| search.untried.next())?;
            let parents = numbering(&self.variables, var, &set);
            match create_cpt(
                var,
                parents,
                default,
                self.comparisons.iter().map(Arc::as_ref),
            ) {
                None => {}
                Some((_, evidence)) if evidence < self.evidence => {
                    search.current = Some(set);
                    return Some(search);
                }
                Some((table, _)) => {
                    self.parents_added |= !set.is_empty();
                    self.confident[var.index()] = Some(table);
                    return None;
                }
            }
        }
    }

    /// Definition 4.
    fn random_query(&mut self, var: Var) -> Question {
        let mut draw = || random_outcome(&self.variables, &mut self.rng);
        let (first, mut second) = (draw(), draw());
        second[var] = Value::new(1 - first[var].index());
        if self.queries == Queries::Adaptive {
            for other in self.variables.vars().filter(|&v| self.is_confident(v)) {
                second[other] = first[other];
            }
        }
        Question::Outcomes { first, second }
    }
}

impl Strategy for PaperLearner {
    fn ask(&mut self) -> Option<Question> {
        if self.defaults.len() < self.variables.len() {
            return Some(Question::Attribute(Var::new(self.defaults.len())));
        }
        loop {
            let search = self.search.take().or_else(|| self.next_search())?;
            self.search = self.find_parents(search);
            if let Some(search) = &self.search {
                return Some(self.random_query(search.var));
            }
        }
    }

    fn takes_unasked(&self) -> bool {
        false
    }

    fn learn(&mut self, question: &Question, ranked: &[usize]) {
        let (best, outcomes) = (ranked.first().copied(), question.outcomes());
        if outcomes.is_empty() {
            self.defaults.push(best.map(Value::new));
        } else if let Some(best) = best {
            let [better, worse] = [best, 1 - best].map(|at| outcomes[at].clone());
            self.comparisons.push(Arc::new(Pair { better, worse }));
        }
    }

    fn net(&self) -> CpNet {
        let tables = self.confident.iter().enumerate().map(|(at, table)| {
            let default = self.defaults.get(at).copied().flatten();
            let basis = || Table::unconditional(default.map_or(Order::EMPTY, Order::binary));
            table.clone().unwrap_or_else(basis)
        });
        assemble(&self.variables, tables)
    }

    fn progress(&self) -> f64 {
        self.confident.iter().flatten().count() as f64 / self.confident.len() as f64
    }

    fn copy(&self) -> Box<dyn Strategy> {
        Box::new(self.clone())
    }
}
