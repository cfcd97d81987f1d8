//! The best acyclic choice of parents, by local search over orders of the variables (Teyssier and
//! Koller, 2005). Given an order, each variable takes its best set among those that come before it.

use cpnet_core::{Var, rng};
use rand::RngExt;

use crate::family::Candidate;
use crate::work::Work;

/// Gains below this are rounding errors, and following them might never end.
const NEGLIGIBLE: f64 = 1e-6;

/// How many lists the restarts may consult in one pass, and the most restarts.
const RESTART_WORK: usize = 100_000;
const MOST_RESTARTS: usize = 100;

/// The sets of parents that a variable may take in one net, best first, down to the empty set.
#[derive(Clone, Debug)]
pub(crate) struct Candidates(Vec<Candidate>);

impl Candidates {
    /// The list of these candidates, among which must be the empty set. A set that is no better
    /// than one of its subsets is never chosen, and is left out.
    pub fn new(mut candidates: Vec<Candidate>) -> Self {
        candidates.sort_by(|a, b| {
            (b.score.total_cmp(&a.score)).then(a.parents.len().cmp(&b.parents.len()))
        });
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            let within = |other: &Candidate| {
                (other.parents.iter()).all(|parent| candidate.parents.contains(parent))
            };
            if !kept.iter().any(within) {
                kept.push(candidate);
            }
        }
        Self(kept)
    }

    pub fn extend(&mut self, more: Vec<Candidate>) {
        self.0.extend(more);
        *self = Self::new(std::mem::take(&mut self.0));
    }

    /// The best set whose members are all allowed.
    pub fn best(&self, allowed: impl Fn(Var) -> bool) -> &Candidate {
        (self.0.iter())
            .find(|candidate| candidate.parents.iter().all(|&parent| allowed(parent)))
            .expect("the empty set is on every list")
    }
}

/// An order of the variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct VariableOrder {
    vars: Vec<Var>,
    places: Vec<usize>,
}

impl VariableOrder {
    fn new(vars: Vec<Var>) -> Self {
        let mut places = vec![0; vars.len()];
        for (place, var) in vars.iter().enumerate() {
            places[var.index()] = place;
        }
        Self { vars, places }
    }

    /// Tells which variables come before this one.
    pub fn before(&self, var: Var) -> impl Fn(Var) -> bool + Copy + '_ {
        move |other| self.place(other) < self.place(var)
    }

    fn place(&self, var: Var) -> usize {
        self.places[var.index()]
    }

    fn move_to(&mut self, var: Var, place: usize) {
        let mut vars = std::mem::take(&mut self.vars);
        vars.remove(self.place(var));
        vars.insert(place, var);
        *self = Self::new(vars);
    }
}

/// For each variable, its list in each of the nets that are to share an order.
pub(crate) struct OrderSearch<'a> {
    lists: &'a [Vec<Candidates>],
    work: &'a Work,
}

impl<'a> OrderSearch<'a> {
    pub fn new(lists: &'a [Vec<Candidates>], work: &'a Work) -> Self {
        Self { lists, work }
    }

    /// As many restarts as a fixed amount of work allows.
    pub fn affordable_restarts(&self) -> usize {
        let lists: usize = self.lists.iter().map(Vec::len).sum();
        (RESTART_WORK / (self.lists.len() * lists).max(1)).min(MOST_RESTARTS)
    }

    /// The best order found by climbing from a greedy one, and again after each of some random perturbations.
    pub fn best_order(&self, restarts: usize) -> VariableOrder {
        self.improve(self.greedy(), restarts)
    }

    /// As [`best_order`](Self::best_order), from this order.
    pub fn improve(&self, mut best: VariableOrder, restarts: usize) -> VariableOrder {
        let ceiling: f64 = self.vars().map(|var| self.score(var, |_| true)).sum();
        if self.total(&best) >= ceiling - NEGLIGIBLE {
            return best;
        }
        let mut best_score = self.climb(&mut best);
        let (count, mut rng) = (self.lists.len(), rng(cpnet_core::DEFAULT_SEED, 0));
        for _ in 0..restarts {
            let mut order = best.clone();
            for _ in 0..2 + count / 4 {
                let var = Var::new(rng.random_range(0..count));
                order.move_to(var, rng.random_range(0..count));
            }
            let score = self.climb(&mut order);
            if score > best_score + NEGLIGIBLE {
                (best, best_score) = (order, score);
            }
        }
        best
    }

    fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        Var::range(self.lists.len())
    }

    fn score(&self, var: Var, allowed: impl Fn(Var) -> bool + Copy) -> f64 {
        let lists = self.lists[var.index()].iter();
        lists.map(|list| list.best(allowed).score).sum()
    }

    fn total(&self, order: &VariableOrder) -> f64 {
        let scores = self.vars().map(|var| self.score(var, order.before(var)));
        scores.sum()
    }

    /// Each time, places the variable that loses least by going next.
    fn greedy(&self) -> VariableOrder {
        let ceilings: Vec<f64> = self.vars().map(|var| self.score(var, |_| true)).collect();
        let (mut vars, mut placed) = (Vec::new(), vec![false; self.lists.len()]);
        while let Some((_, next)) = (self.vars().filter(|var| !placed[var.index()]))
            .map(|var| {
                (
                    ceilings[var.index()] - self.score(var, |v| placed[v.index()]),
                    var,
                )
            })
            .min_by(|a, b| a.0.total_cmp(&b.0))
        {
            placed[next.index()] = true;
            vars.push(next);
        }
        VariableOrder::new(vars)
    }

    /// Moves single variables while that helps, and returns the score reached.
    fn climb(&self, order: &mut VariableOrder) -> f64 {
        loop {
            let mut moved = false;
            let steps = self.lists.iter().map(Vec::len).sum();
            for var in self.vars().take_while(|_| self.work.allows(steps)) {
                let scores = self.scores_by_place(order, var);
                let best = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
                let helps = |&place: &usize| scores[place] > scores[order.place(var)] + NEGLIGIBLE;
                if let Some(place) = best.filter(helps) {
                    order.move_to(var, place);
                    moved = true;
                }
            }
            if !moved {
                return self.total(order);
            }
        }
    }

    /// The score, up to a constant, with `var` moved to each place.
    fn scores_by_place(&self, order: &VariableOrder, var: Var) -> Vec<f64> {
        let mut scores = vec![self.score(var, |_| false)];
        let mut lost = 0.0;
        for &passed in order.vars.iter().filter(|&&other| other != var) {
            let before = order.before(passed);
            lost += self.score(passed, |v| v == var || before(v))
                - self.score(passed, |v| v != var && before(v));
            scores.push(self.score(var, |v| v == passed || before(v)) - lost);
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn the_search_finds_the_best_of_all_orders() {
        for trial in 0..40 {
            let mut rng = rng(1, trial);
            let mut list = |var| {
                let sets = Var::range(6).filter(|&other| other != var).powerset();
                let candidate = |set: Vec<Var>| Candidate {
                    score: rng.random::<f64>() * set.len() as f64,
                    parents: set.into(),
                };
                Candidates::new(sets.take(16).map(candidate).collect())
            };
            let lists = Var::range(6)
                .map(|var| vec![list(var), list(var)])
                .collect_vec();
            let work = Work::default();
            let lists = OrderSearch::new(&lists, &work);
            let orders = Var::range(6).permutations(6).map(VariableOrder::new);
            let best = orders.map(|order| lists.total(&order)).fold(0.0, f64::max);
            assert!(lists.total(&lists.best_order(100)) > best - NEGLIGIBLE);
        }
    }
}
