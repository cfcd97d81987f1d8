//! Whether some outcome can be improved into itself.

use cpnet_core::{
    Agent, Budget, CpNet, Exhausted, Graph, Meter, Outcome, Profile, Step, ValueSet, Var,
};

use crate::budget::{attempt, scaled, within};
use crate::change::{Change, Loop};
use crate::cnf::Cnf;
use crate::depth::components;
use crate::listing::Listing;
use crate::part::Part;
use crate::potential::Potential;
use crate::solver::checked;
use crate::{Solver, listing, unrolling};

/// Parts with at most this many outcomes are searched outcome by outcome.
const MAX_LISTED: usize = 1 << 22;

/// With importance, their graph of steps may have this many nodes.
const MAX_NODES: usize = 1 << 28;

/// The steps that a potential and unrolling each get in their first and last turns.
const FIRST_TURN: u64 = 1 << 19;
const LAST_TURN: u64 = 1 << 28;

/// In a component with more variables, one short cycle of them is tried first.
const LARGE: usize = 16;

/// Whether a net's preferences can all hold together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Consistency {
    /// No outcome can be improved into itself.
    Consistent,
    /// This one can.
    Inconsistent(ImprovingCycle),
    /// The budget ran out.
    Unknown(Exhausted),
}

/// Improving flips that lead from an outcome back to itself. They have been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImprovingCycle {
    /// Where the cycle starts and ends.
    pub outcome: Outcome,
    /// The flips, each with what changes in the same step.
    pub flips: Vec<Step>,
}

impl Consistency {
    pub(crate) fn of(found: Result<Option<ImprovingCycle>, Exhausted>) -> Self {
        match found {
            Ok(None) => Self::Consistent,
            Ok(Some(cycle)) => Self::Inconsistent(cycle),
            Err(cause) => Self::Unknown(cause),
        }
    }
}

impl ImprovingCycle {
    /// The outcomes along the cycle, with the first again at the end.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> + '_ {
        let mut flips = self.flips.iter();
        std::iter::successors(Some(self.outcome.clone()), move |outcome| {
            let mut next = outcome.clone();
            flips.next()?.apply(&mut next);
            Some(next)
        })
    }

    pub(crate) fn checked(self, net: &CpNet) -> Self {
        let flips = checked(net, &self.outcome, &self.outcome, self.flips);
        Self { flips, ..self }
    }
}

/// The first agent whose net is inconsistent, or else the first for whose net that is unknown.
/// `None` means that every net is consistent. The budget is for all agents together.
pub fn inconsistent_agent(profile: &Profile, budget: Budget) -> Option<(Agent, Consistency)> {
    if profile.graph().is_acyclic() && !profile.has_importance() {
        return None;
    }
    let (meter, mut unknown) = (&mut budget.start(), None);
    for agent in profile.agents() {
        match Solver::new(&profile.net(agent)).improving_cycle(meter) {
            Ok(None) => {}
            Ok(Some(cycle)) => return Some((agent, Consistency::Inconsistent(cycle))),
            Err(cause) => unknown = unknown.or(Some((agent, Consistency::Unknown(cause)))),
        }
    }
    unknown
}

impl Solver<'_> {
    /// Whether the net is consistent. It is if its graph is acyclic, together with the arrows of
    /// importance; in general the question is
    /// PSPACE-complete (Goldsmith et al., 2008).
    pub fn consistency(&self) -> Consistency {
        Consistency::of(self.improving_cycle(&mut self.budget.start()))
    }

    pub(crate) fn improving_cycle(
        &self,
        meter: &mut Meter,
    ) -> Result<Option<ImprovingCycle>, Exhausted> {
        let found = self.search_components(meter, |part, meter| {
            let listing =
                (part.outcomes() <= MAX_LISTED).then(|| Listing::new(part, part.strides()));
            match listing.filter(|listing| listing.nodes() <= MAX_NODES) {
                Some(mut listing) => listing::cycle(&mut listing, meter),
                None => cycle_in_large(part, meter),
            }
        })?;
        Ok(found.map(|cycle| cycle.checked(self.net)))
    }

    /// Of the variables that flip on a cycle, those of the topmost strongly connected component
    /// form a cycle of their own. So each component is searched alone, under frozen parents.
    pub(crate) fn search_components(
        &self,
        meter: &mut Meter,
        mut search: impl FnMut(&mut Part, &mut Meter) -> Result<Option<Loop>, Exhausted>,
    ) -> Result<Option<ImprovingCycle>, Exhausted> {
        let mut search = |vars: &[Var], meter: &mut Meter| {
            let mut part = self.with_frozen_parents(vars, meter)?;
            Ok(search(&mut part, meter)?.map(|found| self.lift_cycle(&part, found)))
        };
        if !self.flat.is_cyclic() {
            return Ok(None);
        }
        let components = match self.net.has_importance() {
            true => crate::conditional::open_components(self.net, meter)?,
            false => cyclic_components(self.net.graph()),
        };
        let largest = components.last().map_or(0, Vec::len);
        if largest > LARGE
            && let Some(vars) = reversing_cycle(self.net).filter(|vars| 2 * vars.len() < largest)
            && let (Ok(Some(found)), _) = within(scaled(meter.remaining(), 0.5), meter, |meter| {
                search(&vars, meter)
            })
        {
            return Ok(Some(found));
        }
        components
            .iter()
            .find_map(|vars| search(vars, meter).transpose())
            .transpose()
    }

    fn with_frozen_parents(&self, component: &[Var], meter: &mut Meter) -> Result<Part, Exhausted> {
        let net = &self.flat;
        let mut inside: Vec<usize> = component.iter().map(|&var| net.position(var)).collect();
        inside.sort_unstable();
        let parents = inside.iter().flat_map(|&x| net.parents(x));
        let tests = inside
            .iter()
            .flat_map(|&x| net.rules(x))
            .flat_map(|rule| &rule.when);
        let mut vars = inside.clone();
        vars.extend(
            parents
                .map(|parent| parent.var())
                .chain(tests.map(|test| test.0)),
        );
        vars.sort_unstable();
        vars.dedup();
        // All other variables stay where they are.
        let alive = |x| ValueSet::full(vars.binary_search(&x).map_or(1, |_| net.size(x)));
        let mut part = Part::new(net, &vars, alive, meter)?;
        for member in &mut part.members {
            if inside.binary_search(&member.var).is_err() {
                member.freeze();
            }
        }
        Ok(part)
    }

    fn lift_cycle(&self, part: &Part, Loop { start, changes }: Loop) -> ImprovingCycle {
        let mut outcome = Outcome::first(self.flat.len());
        let start = start
            .into_iter()
            .enumerate()
            .map(|(x, value)| Change::flip(x, value));
        for change in part.lift(start) {
            outcome[self.flat.vars()[change.var()]] = change.to;
        }
        let flips = self.flat.steps(&part.lift(changes));
        ImprovingCycle { outcome, flips }
    }
}

/// Decides a part that is too large to list. Unrolling soon finds most cycles, but is slow to show that
/// there is none, so a potential is sought in between.
fn cycle_in_large(part: &Part, meter: &mut Meter) -> Result<Option<Loop>, Exhausted> {
    let unroll = |meter: &mut Meter| unrolling::cycle(part, Cnf::new(), |_, _, _| Ok(()), meter);
    let mut potential = Potential::new(part, meter)
        .ok()
        .filter(|_| !part.has_rules());
    let mut steps = FIRST_TURN;
    while let Some(potential) = potential.as_mut().filter(|_| steps <= LAST_TURN) {
        if attempt(steps, meter, |meter| potential.run(part, meter))?.is_some() {
            return Ok(None);
        }
        if let Some(found) = attempt(steps, meter, unroll)? {
            return Ok(found);
        }
        steps *= 8;
    }
    unroll(meter)
}

/// A short cycle of variables in which each, by changing alone, can reverse a preference of the
/// next. These nearly always have an improving cycle of their own.
fn reversing_cycle(net: &CpNet) -> Option<Vec<Var>> {
    let reversing = |var| {
        let (parents, rows) = (net.table(var).parents(), net.table(var).rows());
        parents.digits().filter_map(|(parent, size, stride)| {
            let mut moved = (0..rows.len()).filter(|row| row / stride % size > 0);
            moved
                .any(|row| rows[row].union(&rows[row - stride]).is_none())
                .then_some(parent)
        })
    };
    let cycle = Graph::new(net.variables(), reversing).order().err()?;
    Some(cycle.vars().to_vec())
}

/// The strongly connected components that hold a cycle, smallest first.
pub(crate) fn cyclic_components(graph: &Graph) -> Vec<Vec<Var>> {
    if graph.is_acyclic() {
        return Vec::new();
    }
    let mut cyclic: Vec<_> = components(graph).filter(|vars| vars.len() > 1).collect();
    cyclic.sort_by_key(Vec::len);
    cyclic
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use testkit::Family;

    use super::*;

    const SMALL: Family = Family {
        values: 3,
        ..Family::ANY
    };

    proptest! {
        #![proptest_config(testkit::config(400))]

        #[test]
        fn unrolling_and_potentials_alone_agree_with_brute_force(net in prop_oneof![SMALL.nets(), SMALL.with_importance().nets()]) {
            let (solver, meter) = (Solver::new(&net), &mut Budget::UNLIMITED.start());
            let vars = Vec::from_iter(0..solver.flat.len());
            let part = Part::new(&solver.flat, &vars, |x| ValueSet::full(solver.flat.size(x)), meter).unwrap();
            let cycle = unrolling::cycle(&part, Cnf::new(), |_, _, _| Ok(()), meter).unwrap();
            let cycle = cycle.map(|found| solver.lift_cycle(&part, found).checked(&net));
            prop_assert_eq!(cycle.is_none(), testkit::is_consistent(&net));
            let potential = Potential::new(&part, meter).unwrap().run(&part, &mut Budget::steps(1 << 18).start());
            prop_assert!(potential.is_err() || cycle.is_none() || net.has_importance());
        }
    }
}
