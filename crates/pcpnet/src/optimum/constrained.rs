//! Constraints as a part of a [`Problem`].

use std::sync::{Mutex, PoisonError};

use cpnet_constraints::{Constraints, Feasible, Rule, Sum};
use cpnet_core::{Exhausted, Meter, Outcome, Value, ValueSet, Var};

use super::query::Query;
use crate::mpe::{Factor, Knapsack, Problem, entries};

/// A constraint becomes a table if that takes at most about this many comparisons.
const MAX_TABLE_WORK: usize = 1 << 15;

/// Compiled constraints, for any number of threads.
#[derive(Debug)]
pub(super) struct Constrained {
    compiled: Feasible,
    /// Copies that no search is using now.
    idle: Mutex<Vec<Feasible>>,
    scopes: Vec<Vec<Var>>,
}

impl Constrained {
    pub fn new(constraints: &Constraints) -> Self {
        let stated = constraints.list().iter();
        Self {
            compiled: Feasible::new(constraints),
            idle: Mutex::default(),
            scopes: stated.map(|stated| stated.rule.scope()).collect(),
        }
    }

    /// Lends a copy. One that has been used is cheaper, but the steps that it takes depend on what
    /// it has learned.
    pub fn with_copy<T>(&self, is_fresh: bool, work: impl FnOnce(&mut Feasible) -> T) -> T {
        if is_fresh {
            return work(&mut self.compiled.clone());
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let used = idle().pop();
        let mut feasible = used.unwrap_or_else(|| self.compiled.clone());
        let result = work(&mut feasible);
        idle().push(feasible);
        result
    }

    /// The problem, once `feasible` has propagated the query's fixed values.
    pub fn problem(&self, query: &Query, feasible: &Feasible) -> Problem {
        let constraints = feasible.constraints();
        let open =
            Vec::from_iter((constraints.all_variables().vars()).map(|x| feasible.open_values(x)));
        let mut tabler = Tabler {
            query,
            outcome: open
                .iter()
                .map(|set| set.first().unwrap_or_default())
                .collect(),
        };
        let (mut families, mut knapsacks) = (query.families(), Vec::new());
        let stated_tables = families.len();
        let mut tied = vec![false; query.free.len()];
        for (stated, vars) in constraints.list().iter().zip(&self.scopes) {
            let (visible, hidden) =
                vars.split_at(vars.partition_point(|&x| !constraints.is_hidden(x)));
            let scope = query.scope(visible.iter().copied());
            let work = entries(&scope, &query.sizes).saturating_mul(match &stated.rule {
                Rule::Among(tuples) | Rule::Except(tuples) => tuples.rows.len(),
                Rule::Sum(sum) => 4 * sum.costs.len(),
                _ => vars.len(),
            });
            if scope.is_empty() {
                continue;
            } else if work <= MAX_TABLE_WORK && hidden.iter().all(|x| open[x.index()].len() == 1) {
                let table = tabler.table(scope, |outcome| f64::from(stated.rule.holds(outcome)));
                families.extend(table.values.contains(&0.0).then(|| vec![table]));
            } else {
                scope.iter().for_each(|&var| tied[var] = true);
                if let Rule::Sum(sum) = &stated.rule {
                    knapsacks.extend(tabler.knapsacks(sum));
                }
            }
        }
        Problem {
            is_constrained: families.len() > stated_tables,
            tied,
            knapsacks,
            ..Problem::new(query.sizes.clone(), families)
        }
    }
}

/// A feasible assignment, in which each variable in turn has the likeliest value that it can.
pub(super) fn start(
    query: &Query,
    problem: &Problem,
    feasible: &mut Feasible,
    fixed: &[(Var, Value)],
    meter: &mut Meter,
) -> Result<Option<Vec<usize>>, Exhausted> {
    let mut assignment = vec![0; query.free.len()];
    let likeliest = |var: Var, outcome: &Outcome, open: &ValueSet| {
        let own = query.number[var.index()];
        for &parent in problem.scopes[own].iter().filter(|&&other| other != own) {
            assignment[parent] = query.position(parent, outcome);
        }
        let chances = (0..query.sizes[own]).rev().map(|at| {
            assignment[own] = at;
            (
                problem.probability(own, &assignment),
                query.value(var, |_| at),
            )
        });
        let chances = chances.filter(|chance| open.contains(chance.1));
        let best = chances.max_by(|a, b| a.0.total_cmp(&b.0));
        (best.map(|best| best.1).or(open.first())).unwrap_or_default()
    };
    let first = feasible.first(fixed, &query.free, likeliest, meter)?;
    let numbers = 0..query.free.len();
    Ok(first.map(|outcome| numbers.map(|var| query.position(var, &outcome)).collect()))
}

struct Tabler<'a> {
    query: &'a Query<'a>,
    /// Every variable that has one value left, hidden or not, has it here.
    outcome: Outcome,
}

impl Tabler<'_> {
    fn table(&mut self, scope: Vec<usize>, entry: impl Fn(&Outcome) -> f64) -> Factor {
        let Query { sizes, free, .. } = self.query;
        let values = (0..entries(&scope, sizes)).map(|mut rest| {
            for &var in scope.iter().rev() {
                self.outcome[free[var]] = self.query.value(free[var], |_| rest % sizes[var]);
                rest /= sizes[var];
            }
            entry(&self.outcome)
        });
        let values = values.collect();
        Factor { scope, values }
    }

    /// A knapsack for the limit, and one with the signs turned for the minimum.
    fn knapsacks(&mut self, sum: &Sum) -> Vec<Knapsack> {
        let bounds = [(&sum.limit, 1.0), (&sum.minimum, -1.0)].into_iter();
        let knapsacks = bounds.filter_map(|(bound, sign)| {
            let limit = sign * bound.as_ref()?.to_f64();
            let terms = sum.costs.iter().map(|cost| {
                let amount = sign * cost.amount.to_f64();
                let mut scope = self.query.scope(cost.when.iter().map(|test| test.var()));
                scope.sort_unstable();
                scope.dedup();
                if entries(&scope, &self.query.sizes) > MAX_TABLE_WORK {
                    return Factor::filled(Vec::new(), &[], amount.min(0.0));
                }
                self.table(scope, |outcome| {
                    let counts = cost.when.iter().all(|test| test.holds(outcome[test.var()]));
                    if counts { amount } else { 0.0 }
                })
            });
            Knapsack::new(terms.collect(), limit)
        });
        knapsacks.collect()
    }
}
