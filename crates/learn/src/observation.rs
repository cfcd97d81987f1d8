//! The kinds of rows of data.

use std::hash::Hash;

use cpnet_core::{CpNet, Cpt, Outcome, Pair, Table, Var, Variables};
use cpnet_dominance::Solver;

use crate::compare::compare_outcomes;
use crate::data::{Counted, choices, pairs};
use crate::work::Work;
use crate::{Error, Evidence, Reply};

/// A row of data, which is one of:
///
/// - a [`Pair`] that somebody compared. Pairs may differ in any number of variables, and may
///   contradict each other.
/// - an [`Outcome`] that somebody chose. Better outcomes are chosen more often.
pub trait Observation: Kind {}

impl Observation for Pair {}
impl Observation for Outcome {}

/// What learning and testing need of an [`Observation`]. Other crates cannot name it.
pub trait Kind: Clone + Eq + Hash + Sync {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome>;
    fn is_informative(&self) -> bool;
    /// A net for each agent.
    fn nets(
        variables: &Variables,
        agents: &[Counted<Self>],
        max_parents: usize,
        work: &Work,
    ) -> Vec<CpNet>;
    /// Counts the row of data for the rows of the variable's table that it bears on.
    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Evidence>);
    /// Gives the net's verdict on each case in the row, where [`Reply::First`] agrees with it.
    fn judge(
        &self,
        solver: &Solver,
        in_time: bool,
        verdict: impl FnMut(Option<Reply>),
    ) -> Result<(), Error>;
    /// Equal for the rows that must not be parted into training and testing.
    fn fold_key(&self, position: usize) -> impl Ord;
}

impl Kind for Outcome {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        std::iter::once(self)
    }

    fn is_informative(&self) -> bool {
        true
    }

    fn nets(
        variables: &Variables,
        agents: &[Counted<Self>],
        max_parents: usize,
        work: &Work,
    ) -> Vec<CpNet> {
        choices::nets(variables, agents, max_parents, work)
    }

    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Evidence>) {
        let row = table.parents().row(self);
        if table[row].better_than(self[var]).is_empty() {
            support[row].agreeing += count;
        } else {
            support[row].opposing += count;
        }
    }

    fn judge(
        &self,
        solver: &Solver,
        _: bool,
        mut verdict: impl FnMut(Option<Reply>),
    ) -> Result<(), Error> {
        let net = solver.net();
        net.variables().check(self)?;
        for (var, value) in self {
            let tops = net.table(var).at(self).choices(net.variables().size(var));
            verdict(Some(match (tops.contains(value), tops.len()) {
                (true, 1) => Reply::First,
                (true, _) => Reply::CannotSay,
                (false, _) => Reply::Second,
            }));
        }
        Ok(())
    }

    fn fold_key(&self, position: usize) -> impl Ord {
        position
    }
}

impl Kind for Pair {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        [&self.better, &self.worse].into_iter()
    }

    fn is_informative(&self) -> bool {
        self.better != self.worse
    }

    fn nets(
        variables: &Variables,
        agents: &[Counted<Self>],
        max_parents: usize,
        work: &Work,
    ) -> Vec<CpNet> {
        pairs::nets(variables, agents, max_parents, work)
    }

    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Evidence>) {
        let (better, worse) = (self.better[var], self.worse[var]);
        if better == worse {
            return;
        }
        let [row, other] = [&self.better, &self.worse].map(|side| table.parents().row(side));
        if row != other {
            support[row].indirect += count;
            support[other].indirect += count;
        } else if table[row].prefers(better, worse) {
            support[row].agreeing += count;
        } else {
            support[row].opposing += count;
        }
    }

    fn judge(
        &self,
        solver: &Solver,
        in_time: bool,
        mut verdict: impl FnMut(Option<Reply>),
    ) -> Result<(), Error> {
        let compare = || compare_outcomes(solver, &self.better, &self.worse);
        let found = if in_time { compare()? } else { None };
        if self.is_informative() {
            verdict(found);
        }
        Ok(())
    }

    fn fold_key(&self, _: usize) -> impl Ord {
        let Self { better, worse } = self;
        (better.min(worse), better.max(worse))
    }
}
