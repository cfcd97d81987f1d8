//! Whether some outcome can be improved into itself.

use cpnet_core::{Agent, Budget, Exhausted, Flip, Meter, Outcome, Profile, Value, ValueSet};

use crate::Solver;
use crate::cnf::Cnf;
use crate::flat::components;
use crate::listing;
use crate::part::{Part, steps_along};

/// Parts with at most this many outcomes are searched outcome by outcome.
const MAX_LISTED: usize = 1 << 22;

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
    /// The flips.
    pub flips: Vec<Flip>,
}

/// The first agent whose net is inconsistent, or else the first for whose net that is unknown.
/// `None` means that every net is consistent. The budget is for all agents together.
pub fn inconsistent_agent(profile: &Profile, budget: Budget) -> Option<(Agent, Consistency)> {
    if profile.graph().is_acyclic() {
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

/// The outcomes along an improving cycle of a part, with the first again at the end.
type Loop = Vec<Vec<Value>>;

impl Solver<'_> {
    /// Whether the net is consistent. An acyclic one always is (Boutilier et al., 2004); for the
    /// others the question is PSPACE-complete (Goldsmith et al., 2008).
    pub fn consistency(&self) -> Consistency {
        match self.improving_cycle(&mut self.budget.start()) {
            Ok(None) => Consistency::Consistent,
            Ok(Some(cycle)) => Consistency::Inconsistent(cycle),
            Err(cause) => Consistency::Unknown(cause),
        }
    }

    /// Of the variables that flip on a cycle, those of the topmost strongly connected component
    /// form a cycle of their own. So each component is searched alone, under fixed parents.
    fn improving_cycle(&self, meter: &mut Meter) -> Result<Option<ImprovingCycle>, Exhausted> {
        if self.net.graph().is_acyclic() {
            return Ok(None);
        }
        let mut components: Vec<_> = components(self.net.graph())
            .filter(|vars| vars.len() > 1)
            .collect();
        components.sort_by_key(Vec::len);
        for component in components {
            let mut inside: Vec<usize> = component
                .iter()
                .map(|&var| self.flat.position(var))
                .collect();
            inside.sort_unstable();
            // Each variable of a component is a parent of another.
            let parents = inside.iter().flat_map(|&x| self.flat.parents(x));
            let mut vars: Vec<usize> = parents.map(|parent| parent.var()).collect();
            vars.sort_unstable();
            vars.dedup();
            let mut part = Part::new(
                &self.flat,
                &vars,
                |x| ValueSet::full(self.flat.size(x)),
                meter,
            )?;
            let outside = part
                .members
                .iter_mut()
                .filter(|member| inside.binary_search(&member.var).is_err());
            outside.for_each(|member| member.freeze());
            let found = if part.outcomes() <= MAX_LISTED {
                listing::cycle(&part, meter)
            } else {
                by_unrolling(&part, meter)
            };
            if let Some(found) = found? {
                return Ok(Some(self.lift_cycle(&part, found)));
            }
        }
        Ok(None)
    }

    fn lift_cycle(&self, part: &Part, outcomes: Loop) -> ImprovingCycle {
        let flip = |step| {
            let (x, to) = part.lift(step);
            Flip {
                var: self.flat.vars()[x],
                to,
            }
        };
        let mut outcome = Outcome::first(self.flat.len());
        outcomes[0]
            .iter()
            .copied()
            .enumerate()
            .map(flip)
            .for_each(|flip| outcome[flip.var] = flip.to);
        let flips: Vec<Flip> = steps_along(&outcomes).into_iter().map(flip).collect();
        let checked = self.net.check_flips(&outcome, &outcome, &flips);
        checked.expect("the search gives only improving flips that come back");
        ImprovingCycle { outcome, flips }
    }
}

/// Unrolls sweeps that each change something. If `k` of them can end where they began, that is a
/// cycle. If there are no `k` at all, every sequence of flips comes to an end.
fn by_unrolling(part: &Part, meter: &mut Meter) -> Result<Option<Loop>, Exhausted> {
    let mut cnf = Cnf::new();
    let mut outcomes = vec![cnf.outcome(part)];
    loop {
        let (now, next) = (&outcomes[outcomes.len() - 1], cnf.outcome(part));
        cnf.sweep(part, now, &next, meter)?;
        // A ladder, since one long clause is slow: `rest` says that this fact or a later one is new.
        let mut rest = cnf.literal();
        cnf.add([rest]);
        let closed = cnf.switch();
        for (fact, &holds) in next.iter().enumerate() {
            let later = cnf.literal();
            cnf.add([!rest, later, holds]);
            cnf.add([!rest, later, !now[fact]]);
            rest = later;
            cnf.add([!closed, !holds, outcomes[0][fact]]);
        }
        cnf.add([!rest]);
        outcomes.push(next);
        if cnf.solve(&[closed], meter)? {
            return Ok(Some(
                outcomes
                    .iter()
                    .map(|outcome| cnf.read(part, outcome))
                    .collect(),
            ));
        }
        cnf.add([!closed]);
        if !cnf.solve(&[], meter)? {
            return Ok(None);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use testkit::Family;

    use super::*;

    proptest! {
        #![proptest_config(testkit::config(400))]

        #[test]
        fn unrolling_alone_agrees_with_brute_force(net in Family { values: 3, ..Family::ANY }.nets()) {
            let (solver, meter) = (Solver::new(&net), &mut Budget::UNLIMITED.start());
            let vars = Vec::from_iter(0..solver.flat.len());
            let part = Part::new(&solver.flat, &vars, |x| ValueSet::full(solver.flat.size(x)), meter).unwrap();
            let cycle = by_unrolling(&part, meter).unwrap().map(|found| solver.lift_cycle(&part, found));
            prop_assert_eq!(cycle.is_none(), testkit::is_consistent(&net));
        }
    }
}
