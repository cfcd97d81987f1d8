//! Outcomes and flips as clauses for a SAT solver.

use std::cell::Cell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};
use cpnet_core::{Exhausted, Meter, Value, ValueSet};

use crate::flat::multiply;
use crate::part::{Member, Part};

/// Decisions between two looks at the budget.
const SLICE: u32 = 1 << 13;

const STEPS_PER_PROPAGATION: u64 = 16;
pub(crate) const STEPS_PER_CLAUSE: u64 = 16;

/// About what the solver holds for a clause or a variable.
const BYTES_PER_ITEM: usize = 128;

/// Interrupts the solver when its slice is used up.
#[derive(Default)]
struct Slice(Cell<u32>);

impl Callbacks for Slice {
    fn stop(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) == 0
    }
}

/// A SAT solver that charges its work to a [`Meter`].
pub(crate) struct Cnf {
    solver: Solver<Slice>,
    clause: Vec<Lit>,
}

impl Cnf {
    pub fn new() -> Self {
        Self {
            solver: Solver::new(SolverOpts::default(), Slice::default()),
            clause: Vec::new(),
        }
    }

    pub fn literal(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// A literal that turns clauses on when it is assumed, and that the solver never branches on.
    pub fn switch(&mut self) -> Lit {
        Lit::new(self.solver.new_var(lbool::UNDEF, false), true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// Whether the clauses can hold together with the assumptions.
    pub fn solve(&mut self, assumptions: &[Lit], meter: &mut Meter) -> Result<bool, Exhausted> {
        let slice = SLICE.max(4 * self.solver.num_vars());
        loop {
            let before = self.solver.num_propagations();
            self.solver.cb().0.set(slice);
            let result = self.solver.solve_limited(assumptions);
            meter.spend(STEPS_PER_PROPAGATION * (1 + self.solver.num_propagations() - before))?;
            self.fit(meter)?;
            if result != lbool::UNDEF {
                return Ok(result == lbool::TRUE);
            }
        }
    }

    /// After a failure, whether it rests on this assumption.
    pub fn needed(&self, assumption: Lit) -> bool {
        self.solver.unsat_core_contains_var(assumption.var())
    }

    /// Fails when the clauses take more memory than `meter` allows.
    pub fn fit(&self, meter: &Meter) -> Result<(), Exhausted> {
        let items = self.solver.num_clauses() as usize + self.solver.num_vars() as usize;
        meter.hold(BYTES_PER_ITEM * items)
    }

    /// So many new literals, of which exactly one holds.
    pub fn value(&mut self, size: usize) -> Vec<Lit> {
        // A ladder: `rest` says that the value is this one or a later one.
        let first = self.literal();
        let (mut values, mut rest) = (vec![first], !first);
        for _ in 2..size {
            let (this, later) = (self.literal(), self.literal());
            self.add([!rest, this, later]);
            self.add([rest, !this]);
            self.add([rest, !later]);
            self.add([!this, !later]);
            values.push(this);
            rest = later;
        }
        if size == 1 {
            self.add([first]);
        } else {
            values.push(rest);
        }
        values
    }

    /// A literal for each fact of a new outcome of `part`.
    pub fn outcome(&mut self, part: &Part) -> Vec<Lit> {
        let members = part.members.iter();
        members
            .flat_map(|member| self.value(member.size()))
            .collect()
    }

    /// After a success, whether a literal holds.
    pub fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// After a success, which literal of a [`value`](Self::value) holds.
    pub fn read_value(&self, values: &[Lit]) -> Value {
        Value::new(
            values
                .iter()
                .position(|&value| self.holds(value))
                .unwrap_or(0),
        )
    }

    /// After a success, the values of an outcome.
    pub fn read(&self, part: &Part, outcome: &[Lit]) -> Vec<Value> {
        let value = |member: &Member| self.read_value(&outcome[member.facts()]);
        part.members.iter().map(value).collect()
    }
}

/// States a function `allowed` of `member`'s rows as few rules "these facts about the parents allow
/// only this set". Rows that allow every value need no rule.
pub(crate) fn cover(
    part: &Part,
    member: &Member,
    allowed: impl Fn(usize) -> ValueSet,
    mut rule: impl FnMut(&[usize], ValueSet),
) {
    let mut covered = vec![false; member.rows.len()];
    let (mut context, mut rows, mut wider) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..member.rows.len() {
        let set = allowed(row);
        if covered[row] || set == ValueSet::full(member.size()) {
            continue;
        }
        context.clear();
        rows.clear();
        rows.push(row);
        for link in &member.parents {
            let parent = &part.members[link.var()];
            let value = row / link.stride() % parent.size();
            wider.clear();
            wider.extend(rows.iter().map(|row| row - value * link.stride()));
            multiply(&mut wider, parent.domain(), link.stride());
            if wider.iter().all(|&row| allowed(row).is_subset(&set)) {
                std::mem::swap(&mut rows, &mut wider);
            } else {
                context.push(parent.fact(Value::new(value)));
            }
        }
        for &row in &rows {
            covered[row] |= allowed(row) == set;
        }
        rule(&context, set);
    }
}
