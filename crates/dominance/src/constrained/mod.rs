//! The best outcomes among those that constraints allow (Boutilier, Brafman, Domshlak, Hoos and
//! Poole, "Preference-based constrained optimization with CP-nets", 2004).
//!
//! Constraints say what can be had, not what is liked, so flips may pass through infeasible outcomes.

mod above;
mod plan;

use cpnet_constraints::Feasible;
use cpnet_core::{Budget, Error, Exhausted, Given, Meter, Optimum, Outcome, Step};
use rayon::prelude::*;

use crate::undominated::until_error;
use crate::{Answer, OutcomeError, Solver, Verdict};
use plan::Plan;

/// The steps that go into finding the rivals of an optimum, for each variable and constraint.
const RIVAL_EFFORT: u64 = 1 << 13;

/// A net with its feasible outcomes, from [`Solver::among`]. The solver's budget is for each outcome
/// that is found, and an error ends a list.
///
/// ```
/// use cpnet_constraints::{Constraints, Feasible};
/// use cpnet_core::CpNet;
/// use cpnet_dominance::Solver;
///
/// let net = CpNet::builder()
///     .variable("gym", ["yes", "no"])
///     .variable("pool", ["yes", "no"])
///     .prefer("gym", ["yes", "no"])
///     .prefer("pool", ["yes", "no"])
///     .build()?;
/// let not_both = Constraints::builder(net.variables())
///     .forbid([("gym", "yes"), ("pool", "yes")])
///     .build()?;
///
/// let best = Solver::new(&net).among(Feasible::new(&not_both))?.undominated();
/// let words = best.map(|outcome| outcome.map(|outcome| net.variables().describe(&outcome)));
/// assert_eq!(words.collect::<Result<Vec<_>, _>>()?, ["gym=yes, pool=no", "gym=no, pool=yes"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Constrained<'a> {
    solver: Solver<'a>,
    feasible: Feasible,
    /// The feasible outcomes that are neither listed nor known to be dominated.
    open: Feasible,
    listed: Vec<Outcome>,
    plan: Option<Plan>,
}

impl<'a> Solver<'a> {
    /// The search for the best of these outcomes. It fails if they are of other variables.
    pub fn among(&self, feasible: Feasible) -> Result<Constrained<'a>, Error> {
        if feasible.constraints().variables() != self.net.variables() {
            return Err(Error::Mismatch("the set of constraints".to_owned()));
        }
        Ok(Constrained {
            solver: self.clone(),
            open: feasible.clone(),
            feasible,
            listed: Vec::new(),
            plan: None,
        })
    }
}

impl<'a> Constrained<'a> {
    /// The feasible outcomes that no other feasible one dominates. On an acyclic net they come in
    /// the order of [`ranked`](Self::ranked).
    pub fn undominated(self) -> impl Iterator<Item = Result<Outcome, OutcomeError>> + 'a {
        self.list(|search, meter| Ok(search.next_undominated(meter)?))
    }

    /// The feasible outcomes, none after one that it dominates. On an acyclic net the order is
    /// lexicographic, with each row read as its [`ranking`](cpnet_core::Order::ranking).
    pub fn ranked(self) -> impl Iterator<Item = Result<Outcome, OutcomeError>> + 'a {
        self.list(Self::next_ranked)
    }

    /// The first [`undominated`](Self::undominated) outcome. Its rivals are the next few, as far as
    /// a fixed number of steps finds them.
    pub fn optimum(mut self) -> Result<Option<Optimum>, OutcomeError> {
        let meter = &mut self.solver.budget.start();
        let Some(outcome) = self.next_undominated(meter)? else {
            return Ok(None);
        };
        let size = 100 + outcome.values().len() + self.feasible.constraints().list().len();
        let meter = &mut within(meter, RIVAL_EFFORT * size as u64).start();
        let mut rivals = Vec::new();
        while rivals.len() < Optimum::RIVALS
            && let Ok(Some(rival)) = self.next_undominated(meter)
        {
            rivals.extend((self.is_a_choice(&rival, meter) == Ok(true)).then_some(rival));
        }
        Ok(Some(Optimum { outcome, rivals }))
    }

    /// Keeps to the outcomes with these values, as one more constraint.
    pub fn given(mut self, given: &Given) -> Result<Self, Error> {
        self.solver.net.variables().check_given(given)?;
        self.feasible.require(given.iter());
        self.open.require(given.iter());
        Ok(self)
    }

    /// The [`optimum`](Self::optimum) for each set of [`given`](Self::given) values, found on all
    /// cores.
    pub fn completions(&self, givens: &[Given]) -> Vec<Result<Option<Optimum>, OutcomeError>> {
        let complete = |given| self.clone().given(given)?.optimum();
        givens.par_iter().map(complete).collect()
    }

    /// False if some row does not mention its value, and could have one that it does.
    fn is_a_choice(&mut self, outcome: &Outcome, meter: &mut Meter) -> Result<bool, Exhausted> {
        for (var, value) in outcome {
            let mentioned = self.solver.net.table(var).at(outcome).mentioned();
            for other in mentioned.iter().filter(|_| !mentioned.contains(value)) {
                if self.feasible.allows(&outcome.with(var, other), meter)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn list(
        mut self,
        next: fn(&mut Self, &mut Meter) -> Result<Option<Outcome>, OutcomeError>,
    ) -> impl Iterator<Item = Result<Outcome, OutcomeError>> + 'a {
        until_error(std::iter::from_fn(move || {
            let meter = &mut self.solver.budget.start();
            next(&mut self, meter).transpose()
        }))
    }

    /// Search-CP: no open outcome dominates a candidate, so if any feasible one does, a listed one
    /// does too.
    fn next_undominated(&mut self, meter: &mut Meter) -> Result<Option<Outcome>, Exhausted> {
        'candidates: while let Some(candidate) = self.candidate(meter)? {
            let size = candidate.values().len();
            meter.hold(self.listed.len() * (2 * size + 16))?;
            let mut rivals = match self.plan {
                Some(Plan::Whole(_)) => Vec::new(),
                _ => Vec::from_iter(&self.listed),
            };
            // A near one makes for a short sequence, from which there is most to learn.
            rivals.sort_by_cached_key(|rival| rival.differences(&candidate).count());
            for rival in rivals {
                if let Some(steps) = steps_to(&self.solver, rival, &candidate, meter)? {
                    self.learn(&candidate, &steps, meter)?;
                    continue 'candidates;
                }
            }
            self.listed.push(candidate.clone());
            return Ok(Some(candidate));
        }
        Ok(None)
    }

    fn next_ranked(&mut self, meter: &mut Meter) -> Result<Option<Outcome>, OutcomeError> {
        let candidate = self.candidate(meter)?;
        if let None | Some(Plan::Whole(_)) = self.plan {
            // What was dominated may not be once this one is gone.
            match &candidate {
                Some(outcome) => self.feasible.exclude(outcome),
                None if self.feasible.can_complete(&[], meter)? => {
                    return Err(OutcomeError::Inconsistent);
                }
                None => {}
            }
            self.open = self.feasible.clone();
        }
        Ok(candidate)
    }

    /// Takes an outcome out of the open ones that no open one dominates.
    fn candidate(&mut self, meter: &mut Meter) -> Result<Option<Outcome>, Exhausted> {
        if self.plan.is_none() {
            self.plan = Plan::acyclic(self.solver.net, &self.open);
        }
        if self.plan.is_none() {
            // If the best of all can be had, it is the answer, however hard the rest may be.
            let best = self.limited(meter).optimum(&Given::none()).ok().flatten();
            if let Some(Optimum { outcome, .. }) = best
                && self.open.allows(&outcome, meter)?
            {
                self.open.exclude(&outcome);
                return Ok(Some(outcome));
            }
            self.plan = Some(Plan::cyclic(&self.limited(meter)));
        }
        self.follow_plan(meter)
    }

    /// The solver, for a question whose answer only saves work.
    fn limited(&self, meter: &Meter) -> Solver<'a> {
        self.solver.clone().with_budget(within(meter, 1 << 24))
    }

    /// Closes the outcomes that the same steps would improve into feasible ones.
    fn learn(
        &mut self,
        worse: &Outcome,
        steps: &[Step],
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let (net, mut better, mut context) = (self.solver.net, worse.clone(), Vec::new());
        for step in steps {
            step.apply(&mut better);
            let var = step.flip.var;
            context.extend(net.table(var).parents().iter().chain([&var]));
            context.extend(step.also.iter().map(|changed| changed.0));
            let rules = net
                .importance_of(var)
                .iter()
                .filter(|_| !step.also.is_empty());
            context.extend(rules.flat_map(|rule| rule.when()).map(|test| test.var()));
            if better != *worse && self.feasible.allows(&better, meter)? {
                break;
            }
        }
        (self.open).exclude_like(&mut self.feasible, [worse, &better], context, meter)
    }
}

/// What is left of a budget, and at most so many steps.
fn within(meter: &Meter, steps: u64) -> Budget {
    let left = meter.remaining();
    let steps = Some(left.steps.map_or(steps, |left| left.min(steps)));
    Budget { steps, ..left }
}

/// The steps by which `better` dominates `worse`, if it does.
fn steps_to(
    solver: &Solver,
    better: &Outcome,
    worse: &Outcome,
    meter: &mut Meter,
) -> Result<Option<Vec<Step>>, Exhausted> {
    meter.spend(64 + 4 * worse.values().len() as u64)?;
    let solver = solver.clone().with_budget(meter.remaining());
    // Most tests fail, and the reason for that is of no use here.
    if solver.verdict(better, worse) == Ok(Verdict::No) {
        return Ok(None);
    }
    let solver = solver.with_budget(meter.remaining());
    match solver
        .answer(better, worse)
        .expect("feasible outcomes fit the net")
    {
        Answer::Yes(steps) => Ok(Some(steps)),
        Answer::No(_) => Ok(None),
        Answer::Unknown(cause) => Err(cause),
    }
}
