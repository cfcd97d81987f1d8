//! The kinds of rows of data.

use std::hash::Hash;

use cpnet_core::{ChoiceSet, CpNet, Cpt, Outcome, Pair, Table, Var, Variables};
use itertools::Itertools;

use crate::compare::Judge;
use crate::data::{Counted, Design, Priority, choices, pairs};
use crate::question::Preference;
use crate::settings::Training;
use crate::work::Work;
use crate::{Error, Evidence};

/// A row of data, which is one of:
///
/// - a [`Pair`] that somebody compared. Pairs may differ in any number of variables, and may
///   contradict each other.
/// - a [`ChoiceSet`]: what somebody chose, and what else was on offer.
/// - an [`Outcome`] that somebody chose. Better outcomes are chosen more often.
/// - any of these with a count, as in `(pair, 12)`.
pub trait Observation: Row {}

impl<R: Row> Observation for R {}

/// An [`Observation`] taken apart. Other crates cannot name it.
pub trait Row: Sync {
    type Kind: Kind;

    fn counted(&self) -> (&Self::Kind, usize);
}

impl<K: Kind> Row for K {
    type Kind = K;

    fn counted(&self) -> (&K, usize) {
        (self, 1)
    }
}

impl<K: Kind> Row for (K, usize) {
    type Kind = K;

    fn counted(&self) -> (&K, usize) {
        (&self.0, self.1)
    }
}

/// What learning and testing need of a row. The defaults are for rows that compare outcomes.
pub trait Kind: Eq + Hash + Sync + Sized {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome>;

    /// Each better outcome with a worse one that differs from it.
    fn pairs(&self) -> impl Iterator<Item = (&Outcome, &Outcome)>;

    fn is_informative(&self) -> bool {
        self.pairs().next().is_some()
    }

    /// A net for each agent, with what matters most in it.
    fn nets(
        variables: &Variables,
        agents: &[Counted<Self>],
        training: &Training,
        work: &Work,
    ) -> Vec<(CpNet, Vec<Priority>)> {
        let designs = agents.iter().map(|rows| {
            Design::merge(rows.iter().flat_map(|&(row, count)| {
                // The pairs of a set share outcomes. At this weight they tell as much as it does.
                let weight = 2.0 / row.outcomes().count() as f64;
                row.pairs()
                    .map(move |(better, worse)| Design::new(better, worse, count, weight))
            }))
        });
        pairs::nets(variables, &designs.collect_vec(), training, work)
    }

    /// Counts the row of data for the rows of the variable's table that it bears on.
    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Evidence>) {
        self.pairs()
            .for_each(|pair| credit(pair, count, var, table, support));
    }

    /// Gives the net's verdict on each case in the row, where [`Preference::First`] agrees with it.
    /// A case that takes a search is unknown unless it is `in_time`.
    fn judge(
        &self,
        judge: &Judge,
        in_time: bool,
        mut verdict: impl FnMut(Option<Preference>),
    ) -> Result<(), Error> {
        for (better, worse) in self.pairs() {
            verdict(if in_time {
                judge.compare(better, worse)?
            } else {
                None
            });
        }
        Ok(())
    }

    /// Equal for the rows that must not be parted into training and testing, if there are such.
    fn fold_key(&self) -> Option<Vec<&Outcome>> {
        Some(self.outcomes().sorted().collect())
    }
}

/// Counts a pair for the rows of the variable's table that it bears on.
fn credit(
    (better, worse): (&Outcome, &Outcome),
    count: usize,
    var: Var,
    table: &Cpt,
    support: &mut Table<Evidence>,
) {
    if better[var] == worse[var] {
        return;
    }
    let [row, other] = [better, worse].map(|side| table.parents().row(side));
    if row != other {
        support[row].indirect += count;
        support[other].indirect += count;
    } else if table[row].prefers(better[var], worse[var]) {
        support[row].agreeing += count;
    } else {
        support[row].opposing += count;
    }
}

impl Kind for Pair {
    /// Going through [`pairs`](Self::pairs) would compare the whole outcomes for each variable.
    fn credit(&self, count: usize, var: Var, table: &Cpt, support: &mut Table<Evidence>) {
        credit((&self.better, &self.worse), count, var, table, support);
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        [&self.better, &self.worse].into_iter()
    }

    fn pairs(&self) -> impl Iterator<Item = (&Outcome, &Outcome)> {
        (self.better != self.worse)
            .then_some((&self.better, &self.worse))
            .into_iter()
    }
}

impl Kind for ChoiceSet {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.chosen.iter().chain(&self.rejected)
    }

    fn pairs(&self) -> impl Iterator<Item = (&Outcome, &Outcome)> {
        self.pairs()
    }
}

impl Kind for Outcome {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        std::iter::once(self)
    }

    fn pairs(&self) -> impl Iterator<Item = (&Outcome, &Outcome)> {
        std::iter::empty()
    }

    fn is_informative(&self) -> bool {
        true
    }

    fn nets(
        variables: &Variables,
        agents: &[Counted<Self>],
        training: &Training,
        work: &Work,
    ) -> Vec<(CpNet, Vec<Priority>)> {
        let nets = choices::nets(variables, agents, training.max_parents, work);
        nets.into_iter().map(|net| (net, Vec::new())).collect()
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
        judge: &Judge,
        _: bool,
        mut verdict: impl FnMut(Option<Preference>),
    ) -> Result<(), Error> {
        for (var, value) in self {
            let tops = judge.tops(var, self);
            verdict(Some(match (tops.contains(value), tops.len()) {
                (true, 1) => Preference::First,
                (true, _) => Preference::Neither,
                (false, _) => Preference::Second,
            }));
        }
        Ok(())
    }

    fn fold_key(&self) -> Option<Vec<&Outcome>> {
        None
    }
}

/// The rows with their counts, once their outcomes are known to be over these variables.
pub(crate) fn counted<'a, R: Row>(
    variables: &Variables,
    rows: &'a [R],
) -> Result<Counted<'a, R::Kind>, Error> {
    let rows = rows
        .iter()
        .map(Row::counted)
        .filter(|row| row.1 > 0)
        .collect_vec();
    let mut outcomes = rows.iter().flat_map(|(row, _)| row.outcomes());
    outcomes.try_for_each(|outcome| variables.check(outcome))?;
    drop(outcomes);
    let total = rows
        .iter()
        .fold(0u64, |total, row| total.saturating_add(row.1 as u64));
    if total > crate::limits::MAX_TOTAL_COUNT {
        return Err(Error::TooManyRows);
    }
    Ok(rows)
}
