//! Searches that lay out sweeps one after another for a SAT solver.

use batsat::Lit;
use cpnet_core::{Exhausted, Meter, Value};

use crate::change::{Change, Loop};
use crate::cnf::Cnf;
use crate::part::Part;
use crate::sweep::Sweep;

/// Outcomes that are each a sweep from the one before.
struct Sweeps<'a> {
    part: &'a Part,
    cnf: Cnf,
    outcomes: Vec<Vec<Lit>>,
    sweeps: Vec<Sweep>,
}

impl<'a> Sweeps<'a> {
    fn new(part: &'a Part, mut cnf: Cnf) -> Self {
        let outcomes = vec![cnf.outcome(part)];
        Self {
            part,
            cnf,
            outcomes,
            sweeps: Vec::new(),
        }
    }

    fn lengthen(&mut self, meter: &mut Meter) -> Result<(), Exhausted> {
        let next = self.cnf.outcome(self.part);
        let ends = [&self.outcomes[self.outcomes.len() - 1][..], &next];
        self.sweeps
            .push(Sweep::new(&mut self.cnf, self.part, ends, meter)?);
        self.outcomes.push(next);
        Ok(())
    }

    /// The facts that the last outcome has these values.
    fn ends_on(&self, values: &[Value]) -> Vec<Lit> {
        let last = &self.outcomes[self.outcomes.len() - 1];
        let members = self.part.members.iter().zip(values);
        members
            .map(|(member, &value)| last[member.fact(value)])
            .collect()
    }

    fn changes(&self) -> Vec<Change> {
        let sweeps = self.sweeps.iter();
        sweeps
            .flat_map(|sweep| sweep.changes(&self.cnf, self.part))
            .collect()
    }
}

/// Finds flips from `start` to `goal` in ever more sweeps. If there are none, it uses up the budget.
pub(crate) fn path(
    part: &Part,
    start: &[Value],
    goal: &[Value],
    meter: &mut Meter,
) -> Result<Vec<Change>, Exhausted> {
    let mut sweeps = Sweeps::new(part, Cnf::new());
    for fact in sweeps.ends_on(start) {
        sweeps.cnf.add([fact]);
    }
    loop {
        for _ in 0..=sweeps.outcomes.len() / 2 {
            sweeps.lengthen(meter)?;
        }
        let arrived = sweeps.cnf.switch();
        for fact in sweeps.ends_on(goal) {
            sweeps.cnf.add([!arrived, fact]);
        }
        if sweeps.cnf.solve(&[arrived], meter)? {
            return Ok(sweeps.changes());
        }
        sweeps.cnf.add([!arrived]);
    }
}

/// Unrolls sweeps that each change something. If `k` of them can end where they began, that is a
/// cycle. If there are no `k` at all, every sequence of flips comes to an end.
///
/// `restrict` may add to `cnf` clauses about the outcomes before and after each sweep.
pub(crate) fn cycle(
    part: &Part,
    cnf: Cnf,
    restrict: impl Fn(&mut Cnf, [&[Lit]; 2], &mut Meter) -> Result<(), Exhausted>,
    meter: &mut Meter,
) -> Result<Option<Loop>, Exhausted> {
    let mut sweeps = Sweeps::new(part, cnf);
    loop {
        sweeps.lengthen(meter)?;
        let Sweeps { cnf, outcomes, .. } = &mut sweeps;
        let [now, next] = [2, 1].map(|back| &outcomes[outcomes.len() - back][..]);
        restrict(cnf, [now, next], meter)?;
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
        if cnf.solve(&[closed], meter)? {
            return Ok(Some(Loop {
                start: sweeps.sweeps[0].start(&sweeps.cnf, part),
                changes: sweeps.changes(),
            }));
        }
        cnf.add([!closed]);
        if !cnf.solve(&[], meter)? {
            return Ok(None);
        }
    }
}
