//! The most probable optimum among the outcomes that constraints and observations leave.

use std::cell::RefCell;
use std::sync::OnceLock;

use cpnet_constraints::{Constraints, Feasible};
use cpnet_core::{Budget, Exhausted, Given, Optimum, Outcome};
use rayon::prelude::*;

use super::constrained::{self, Constrained};
use super::query::{self, Query, Tops};
use super::{MAX_RANKED, ProbableOptimum, Ranked, Ranking};
use crate::mpe::{self, Goal, Oracle, Problem};
use crate::{Error, PcpNet};

/// Finds the outcomes that are most likely to be optimal, among those that are feasible and have
/// some observed values. Build it once; it can be shared between threads.
///
/// A *given* variable is clamped, so its own table plays no part. The row of an *observed* variable
/// counts, so a child tells about its parents. Probabilities are each outcome's
/// [`optimality`](PcpNet::optimality): they are not divided by the chance of what was observed.
///
/// ```
/// use cpnet_core::{Budget, Given};
/// use pcpnet::{Optimiser, PcpNet};
///
/// let net = PcpNet::builder()
///     .variable("main", ["fish", "meat"])
///     .variable("wine", ["red", "white"])
///     .prefer("main", ["fish", "meat"], 0.6)
///     .prefer_when("wine", [("main", "fish")], ["white", "red"], 0.9)
///     .prefer_when("wine", [("main", "meat")], ["red", "white"], 0.9)
///     .build()?;
/// let red = net.variables().given([("wine", "red")])?;
/// let best = Optimiser::new(&net).optimum(&Given::none(), &red, Budget::default())?;
/// assert_eq!(net.variables().describe(&best.optimum.outcome), "main=meat, wine=red");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Optimiser<'a> {
    net: &'a PcpNet,
    constrained: Option<Constrained>,
    /// Listed once there are many questions.
    tops: OnceLock<Tops>,
}

/// Outcomes in order, each with whether it ties with the next.
struct Found {
    outcomes: Vec<(Outcome, bool)>,
    proven: bool,
}

impl<'a> Optimiser<'a> {
    /// For a net without constraints.
    pub fn new(net: &'a PcpNet) -> Self {
        Self {
            net,
            constrained: None,
            tops: OnceLock::new(),
        }
    }

    /// Keeps to the outcomes that these constraints allow. They must be for the net's variables.
    pub fn with_constraints(self, constraints: &Constraints) -> Result<Self, Error> {
        if constraints.variables() != self.net.variables() {
            return Err(cpnet_core::Error::Mismatch("the set of constraints".to_owned()).into());
        }
        let constrained = (!constraints.is_empty()).then(|| Constrained::new(constraints));
        Ok(Self {
            constrained,
            ..self
        })
    }

    /// The likeliest outcome, as in [`PcpNet::most_probable_optimum`].
    pub fn optimum(
        &self,
        given: &Given,
        observed: &Given,
        budget: Budget,
    ) -> Result<ProbableOptimum, Error> {
        let goal = Goal {
            keep: 1 + Optimum::RIVALS,
            ties_only: true,
        };
        let Found { outcomes, proven } = self.find(goal, given, observed, budget)?;
        let tied = outcomes.into_iter().map(|(outcome, _)| outcome);
        let optimum = Optimum::first_of(tied).ok_or(Error::Improbable)?;
        Ok(ProbableOptimum {
            probability: self.net.optimality(&optimum.outcome, given)?,
            optimum,
            proven,
        })
    }

    /// The `count` likeliest outcomes, as in [`PcpNet::most_probable_optima`].
    pub fn optima(
        &self,
        count: usize,
        given: &Given,
        observed: &Given,
        budget: Budget,
    ) -> Result<Ranking, Error> {
        self.rank(count, false, given, observed, budget)
    }

    /// The first `count` outcomes that tie for the [`optimum`](Self::optimum), the winner first.
    pub fn ties(
        &self,
        count: usize,
        given: &Given,
        observed: &Given,
        budget: Budget,
    ) -> Result<Ranking, Error> {
        self.rank(count, true, given, observed, budget)
    }

    /// The [`optimum`](Self::optimum) for each set of observed values, found on all cores. The
    /// budget is for each.
    pub fn completions(
        &self,
        given: &Given,
        observed: &[Given],
        budget: Budget,
    ) -> Vec<Result<ProbableOptimum, Error>> {
        self.tops.get_or_init(|| query::tops(self.net));
        let complete = |observed| self.optimum(given, observed, budget);
        observed.par_iter().map(complete).collect()
    }

    fn rank(
        &self,
        count: usize,
        ties_only: bool,
        given: &Given,
        observed: &Given,
        budget: Budget,
    ) -> Result<Ranking, Error> {
        if count > MAX_RANKED {
            return Err(Error::TooManyOutcomes);
        }
        // One more shows whether the last is tied.
        let keep = count + 1;
        let Found { outcomes, proven } =
            self.find(Goal { keep, ties_only }, given, observed, budget)?;
        let mut ties_last = false;
        let ranked = outcomes
            .into_iter()
            .take(count)
            .map(|(outcome, ties_next)| {
                Ok(Ranked {
                    probability: self.net.optimality(&outcome, given)?,
                    outcome,
                    tied: std::mem::replace(&mut ties_last, ties_next) || ties_next,
                })
            });
        let outcomes = ranked.collect::<Result<_, Error>>()?;
        Ok(Ranking { outcomes, proven })
    }

    fn find(
        &self,
        goal: Goal,
        given: &Given,
        observed: &Given,
        budget: Budget,
    ) -> Result<Found, Error> {
        self.net.variables().check_given(given)?;
        self.net.variables().check_given(observed)?;
        let (order, mut fixed) = (self.net.graph().order()?, given.clone());
        for (var, value) in observed.iter() {
            if fixed.set(var, value).is_some_and(|other| other != value) {
                return Err(Error::Improbable);
            }
        }
        let Some(constrained) = &self.constrained else {
            let mut query = Query::new(self.net, order, given, fixed, None);
            query.tops = self.tops.get();
            let problem = Problem::new(query.sizes.clone(), query.families());
            let start = likeliest_in_turn(&problem);
            return solve(&query, &problem, &|_, _, _| Ok(true), goal, start, budget);
        };
        // A budget in steps must give the same result whatever was asked before.
        constrained.with_copy(budget.steps.is_some(), |feasible| {
            let (pairs, meter) = (Vec::from_iter(fixed.iter()), &mut budget.start());
            if !feasible.propagate(&pairs, meter)? {
                return Err(Error::Infeasible);
            }
            let mut query = Query::new(
                self.net,
                order,
                given,
                fixed,
                Some(&|x| feasible.open_values(x)),
            );
            query.tops = self.tops.get();
            let problem = constrained.problem(&query, feasible);
            let start = constrained::start(&query, &problem, feasible, &pairs, meter)?;
            let (known, state) = (pairs.len(), RefCell::new((&mut *feasible, pairs)));
            let oracle: Oracle = &|values, is_sure, meter| {
                let (feasible, pairs) = &mut *state.borrow_mut();
                pairs.truncate(known);
                let named = values.map(|(number, at)| (query.free[number], at));
                pairs.extend(named.map(|(var, at)| (var, query.value(var, |_| at))));
                match is_sure {
                    true => feasible.can_complete(pairs, meter),
                    false => feasible.propagate(pairs, meter),
                }
            };
            let start = start.ok_or(Error::Infeasible)?;
            let found = solve(&query, &problem, oracle, goal, start, meter.remaining())?;
            confirm(&found, feasible, budget)?;
            Ok(found)
        })
    }
}

/// Without observations, this is an outcome that can be optimal.
fn likeliest_in_turn(problem: &Problem) -> Vec<usize> {
    let mut start = vec![0; problem.sizes.len()];
    for var in 0..start.len() {
        let mut best = (0.0, 0);
        for value in 0..problem.sizes[var] {
            start[var] = value;
            let probability = problem.probability(var, &start);
            if probability > best.0 {
                best = (probability, value);
            }
        }
        start[var] = best.1;
    }
    start
}

fn solve(
    query: &Query,
    problem: &Problem,
    oracle: Oracle,
    goal: Goal,
    start: Vec<usize>,
    budget: Budget,
) -> Result<Found, Error> {
    let exact: mpe::Exact = &|family, value_of| query.exact(family, value_of);
    let (found, proof) = mpe::solve(problem, exact, oracle, goal, start, budget);
    if found.is_empty() {
        return Err(proof.map_or_else(Error::from, |_| Error::Improbable));
    }
    let mut ties: Vec<bool> = match goal.ties_only {
        true => vec![true; found.len() - 1],
        false => (problem.priced(found.clone()).windows(2))
            .map(|pair| problem.compare(&pair[0], &pair[1], exact).is_eq())
            .collect(),
    };
    ties.push(false);
    let outcomes = found.iter().map(|assignment| query.outcome(assignment));
    Ok(Found {
        outcomes: outcomes.zip(ties).collect(),
        proven: proof == Ok(true),
    })
}

/// Has the constraints as stated check each outcome, even if the budget is spent.
fn confirm(found: &Found, feasible: &mut Feasible, budget: Budget) -> Result<(), Exhausted> {
    let (time, steps) = (None, None);
    let meter = &mut Budget {
        time,
        steps,
        ..budget
    }
    .start();
    for (outcome, _) in &found.outcomes {
        let checked = feasible.completion(&Vec::from_iter(outcome), meter)?;
        assert!(checked.is_some(), "a search gives only feasible outcomes");
    }
    Ok(())
}
