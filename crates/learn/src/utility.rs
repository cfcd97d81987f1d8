//! A utility that is a sum of products, and the tables that it implies.

use std::sync::Arc;

use cpnet_core::{Order, Outcome, Value, ValueSet, Var, Variables};
use itertools::Itertools;

use crate::family::{Candidate, ParentSet, has_room_for, numbering};
use crate::structure::Candidates;

/// A number for each value of one variable. Its average is zero, so that averaging over a variable
/// just drops the terms that it is in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Factor {
    pub var: Var,
    pub levels: Arc<[f32]>,
}

/// A product of factors of different variables, with its coefficient.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub factors: Vec<Factor>,
    pub coefficient: f64,
}

impl Term {
    pub fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.factors.iter().map(|factor| factor.var)
    }

    pub fn at(&self, outcome: &Outcome) -> f64 {
        let level = |factor: &Factor| f64::from(factor.levels[outcome[factor.var].index()]);
        self.coefficient * self.factors.iter().map(level).product::<f64>()
    }

    /// The term's factor of `var`, and the product of the others in a context.
    pub fn split(&self, var: Var, context: &[(Var, Value)]) -> (&[f32], f64) {
        let (mut own, mut others) = (&[][..], 1.0);
        for factor in &self.factors {
            if factor.var == var {
                own = &factor.levels;
            } else {
                let held = context.iter().find(|held| held.0 == factor.var);
                others *= held.map_or(0.0, |held| f64::from(factor.levels[held.1.index()]));
            }
        }
        (own, others)
    }
}

/// The terms of a utility that one variable is in.
pub(crate) struct Local<'a> {
    pub variables: &'a Variables,
    pub var: Var,
    pub terms: Vec<&'a Term>,
}

impl<'a> Local<'a> {
    pub fn of_each(variables: &'a Variables, terms: &'a [Term]) -> Vec<Self> {
        let blank = |var| Self {
            variables,
            var,
            terms: Vec::new(),
        };
        let mut locals = variables.vars().map(blank).collect_vec();
        for term in terms {
            term.vars()
                .for_each(|var| locals[var.index()].terms.push(term));
        }
        locals
    }

    /// The variables that it interacts with.
    pub fn neighbours(&self) -> ParentSet {
        let vars = self.terms.iter().flat_map(|term| term.vars());
        vars.filter(|&other| other != self.var)
            .sorted()
            .dedup()
            .collect()
    }

    /// What each value is worth in a context, on average over the variables that it leaves out.
    pub fn scores(&self, context: &[(Var, Value)]) -> Vec<f64> {
        let mut scores = vec![0.0; self.variables.size(self.var)];
        for term in &self.terms {
            let (own, others) = term.split(self.var, context);
            for (score, &level) in scores.iter_mut().zip(own) {
                *score += term.coefficient * others * f64::from(level);
            }
        }
        scores
    }

    /// The assignments of some parents, in the order of a table's rows.
    pub fn contexts(&self, parents: &[Var]) -> Vec<Vec<(Var, Value)>> {
        let parents = numbering(self.variables, self.var, parents);
        parents
            .rows()
            .map(|row| parents.context(row).collect())
            .collect()
    }

    /// The subsets of some parents, each scored by the swaps that it orders as all of them do.
    pub fn candidates(&self, parents: &[Var], max_parents: usize) -> Candidates {
        debug_assert!(has_room_for(self.variables, self.var, parents));
        let contexts = self.contexts(parents);
        let full = contexts
            .iter()
            .map(|context| self.scores(context))
            .collect_vec();
        let candidate = |subset: Vec<Var>| {
            let lost = |(context, full): (&Vec<(Var, Value)>, &Vec<f64>)| {
                let known = context
                    .iter()
                    .copied()
                    .filter(|held| subset.contains(&held.0));
                let pairs = full
                    .iter()
                    .zip(self.scores(&known.collect_vec()))
                    .tuple_combinations();
                let wrong = pairs.filter(|(a, b)| (a.0 > b.0) != (a.1 > b.1));
                wrong.map(|(a, b)| (a.0 - b.0).abs().tanh()).sum::<f64>()
            };
            let rows = contexts
                .iter()
                .zip(&full)
                .filter(|_| subset.len() < parents.len());
            Candidate {
                score: -rows.map(lost).sum::<f64>() / (contexts.len() * full[0].len()) as f64,
                parents: subset.into(),
            }
        };
        let subsets = parents.iter().copied().powerset();
        Candidates::new(
            subsets
                .take_while(|set| set.len() <= max_parents)
                .map(candidate)
                .collect(),
        )
    }
}

/// The values by their scores. Equal ones are not ordered, and one without a score is left out.
pub(crate) fn order_by(scores: impl IntoIterator<Item = Option<f64>>) -> Order {
    let scored = scores.into_iter().enumerate();
    let scored = scored.filter_map(|(at, score)| Some((score?, Value::new(at))));
    let sorted = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
    let tiers = sorted.chunk_by(|a, b| a.0 - b.0 < 1e-7);
    Order::tiers(tiers.map(|tier| tier.iter().map(|entry| entry.1).collect::<ValueSet>()))
        .expect("each value is in one tier")
}
