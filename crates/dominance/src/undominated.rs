//! The outcomes that no flip improves.

use batsat::Lit;
use cpnet_core::{Error, Exhausted, Given, Meter, Optimum, Order, Outcome, Value, ValueSet, sweep};

use crate::Solver;
use crate::cnf::{Cnf, cover};
use crate::part::Part;

/// Why a search for the best outcomes of a net fails, or a list of them ends early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutcomeError {
    /// The given values do not fit the net.
    #[error(transparent)]
    Model(#[from] Error),
    /// In a ranking, every outcome that is left lies on an improving cycle, or below one.
    #[error("the net is inconsistent, and each outcome that is left is dominated by another")]
    Inconsistent,
    /// The budget ran out.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// The values of a domain of this size that a row is content with.
type Rule = fn(&Order, usize) -> ValueSet;

fn unbeaten(row: &Order, size: usize) -> ValueSet {
    Value::range(size)
        .filter(|&value| row.better_than(value).is_empty())
        .collect()
}

impl Solver<'_> {
    /// The undominated outcomes among those with the given values: the outcomes in which no other
    /// variable has an improving flip. A cyclic net may have none. Importance plays no part, since
    /// every step holds an improving flip.
    ///
    /// First come the outcomes in which every value is one that its row would
    /// [choose](Order::choices); then those with a value that is unbeaten only because its row does
    /// not mention it. The budget is for each outcome, and an error ends the stream.
    pub fn undominated<'s>(
        &'s self,
        given: &'s Given,
    ) -> impl Iterator<Item = Result<Outcome, OutcomeError>> {
        let is_chosen = move |outcome: &Outcome| self.net.is_top_choice(outcome, given);
        let others = self
            .stable(given, unbeaten)
            .filter(move |found| !found.as_ref().is_ok_and(is_chosen));
        let others = (!self.net.is_complete()).then_some(others);
        until_error(
            self.stable(given, Order::choices)
                .chain(others.into_iter().flatten()),
        )
    }

    /// The first [`undominated`](Self::undominated) outcome, with the next few that are as good a
    /// choice. On an acyclic net this is [`CpNet::optimum`](cpnet_core::CpNet::optimum).
    pub fn optimum(&self, given: &Given) -> Result<Option<Optimum>, OutcomeError> {
        if self.net.graph().is_acyclic() {
            return Ok(Some(self.net.optimum(given)?));
        }
        for rule in [Order::choices, unbeaten] {
            let tied: Result<Vec<Outcome>, OutcomeError> =
                self.stable(given, rule).take(1 + Optimum::RIVALS).collect();
            if let Some(optimum) = Optimum::first_of(tied?) {
                return Ok(Some(optimum));
            } else if self.net.is_complete() {
                // The two rules differ only on incomplete rows.
                break;
            }
        }
        Ok(None)
    }

    /// The outcomes in which every row is content. They solve a set of hard constraints (Prestwich,
    /// Rossi, Venable and Walsh, "Constraint-based preferential optimization"). Only the cycles and
    /// their ancestors need that search; a sweep fills in the rest. Callers stop at the first error.
    fn stable<'s>(
        &'s self,
        given: &'s Given,
        rule: Rule,
    ) -> impl Iterator<Item = Result<Outcome, OutcomeError>> {
        let order = self.net.graph().order().unwrap_or(self.flat.vars());
        let mut constraints = None;
        let mut next = move || -> Result<_, OutcomeError> {
            let meter = &mut self.budget.start();
            let constraints = match &mut constraints {
                Some(constraints) => constraints,
                None => {
                    self.net.variables().check_given(given)?;
                    constraints.insert(Constraints::new(self, given, rule, meter)?)
                }
            };
            Ok(constraints.next(self, meter)?)
        };
        let settings = std::iter::from_fn(move || next().transpose());
        settings.flat_map(move |setting| {
            let failure = setting.as_ref().err().cloned().map(Err);
            let outcomes = setting.into_iter().flat_map(move |setting: Given| {
                sweep(order, given, move |var, outcome| match setting.get(var) {
                    Some(value) => ValueSet::single(value),
                    None => rule(
                        self.net.table(var).at(outcome),
                        self.net.variables().size(var),
                    ),
                })
            });
            outcomes.map(Ok).chain(failure)
        })
    }
}

/// The results up to and including the first error.
pub(crate) fn until_error<T, E>(
    mut results: impl Iterator<Item = Result<T, E>>,
) -> impl Iterator<Item = Result<T, E>> {
    let mut failed = false;
    std::iter::from_fn(move || {
        let next = if failed { None } else { results.next() };
        next.inspect(|result| failed = result.is_err())
    })
}

/// The cycles of a net and their ancestors, as a SAT problem whose models are their stable values.
struct Constraints {
    part: Part,
    cnf: Cnf,
    facts: Vec<Lit>,
}

impl Constraints {
    fn new(
        solver: &Solver,
        given: &Given,
        rule: Rule,
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let net = &solver.flat;
        let fixed = |x: usize| given.get(net.vars()[x]);
        let is_cyclic = !solver.net.graph().is_acyclic();
        let mut marked = Vec::from_iter((0..net.len()).map(|x| is_cyclic && net.closes_cycle(x)));
        net.mark_ancestors(&mut marked, |x| fixed(x).is_none());
        let vars: Vec<usize> = (0..net.len()).filter(|&x| marked[x]).collect();
        let alive = |x| fixed(x).map_or(ValueSet::full(net.size(x)), ValueSet::single);
        let part = Part::new(net, &vars, alive, meter)?;
        let mut cnf = Cnf::new();
        let facts = cnf.outcome(&part);
        for member in &part.members {
            // The parents that are left out are the fixed ones.
            let parents = net.parents(member.var).iter();
            let offset: usize = parents
                .filter_map(|parent| Some(fixed(parent.var())?.index() * parent.stride()))
                .sum();
            let content = |row: usize| {
                rule(
                    &net.rows(member.var)[member.rows[row] + offset],
                    member.size(),
                )
            };
            cover(&part, member, content, |context, values| {
                let values = values.iter().map(|value| facts[member.fact(value)]);
                cnf.add(context.iter().map(|&fact| !facts[fact]).chain(values));
            });
        }
        Ok(Self { part, cnf, facts })
    }

    /// Stable values that it has not given before.
    fn next(&mut self, solver: &Solver, meter: &mut Meter) -> Result<Option<Given>, Exhausted> {
        if !self.cnf.solve(&[], meter)? {
            return Ok(None);
        }
        let values = self.cnf.read(&self.part, &self.facts);
        let setting = || self.part.members.iter().zip(&values);
        self.cnf
            .add(setting().map(|(member, &value)| !self.facts[member.fact(value)]));
        Ok(Some(
            setting()
                .map(|(member, &value)| (solver.flat.vars()[member.var], value))
                .collect(),
        ))
    }
}
