//! From rows of data to nets.

use cpnet_core::{Budget, CpNet, Table, Variables};
use itertools::izip;
use rustc_hash::FxHashMap;

use crate::data::Counted;
use crate::work::Work;
use crate::{DEFAULT_MAX_PARENTS, Error, Evidence, Observation, limits};

/// How to learn from data. A number stands for the default with that many parents at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Training {
    /// The most parents that a variable may get.
    pub max_parents: usize,
    /// What all the learning may use. It has no limit by default, because it always ends.
    pub budget: Budget,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            max_parents: DEFAULT_MAX_PARENTS,
            budget: Budget::UNLIMITED,
        }
    }
}

impl From<usize> for Training {
    fn from(max_parents: usize) -> Self {
        Self::default().with_max_parents(max_parents)
    }
}

impl Training {
    /// Sets [`max_parents`](Self::max_parents).
    #[must_use]
    pub fn with_max_parents(self, max_parents: usize) -> Self {
        Self {
            max_parents,
            ..self
        }
    }

    /// Sets the [`budget`](Self::budget).
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }
}

/// A net that was learned from data, and what it rests on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The net, which is acyclic. A row without evidence holds no preference.
    pub net: CpNet,
    /// For each variable, the support for each row of its table.
    pub support: Vec<Table<Evidence>>,
    /// The rows of data that were used, repeats included.
    pub rows_used: usize,
    /// The rows that say nothing: pairs of equal outcomes.
    pub rows_unused: usize,
    /// The used rows that repeat an earlier one.
    pub rows_repeated: usize,
}

/// Learns the acyclic net that describes the rows most briefly, among those that it finds.
pub fn learn<O: Observation>(
    variables: &Variables,
    rows: &[O],
    training: impl Into<Training>,
) -> Result<Learned, Error> {
    Ok(learn_agents(variables, &[rows], training)?.swap_remove(0))
}

/// Learns a net from each agent's rows. All nets follow one order of the variables, so they make
/// an O-legal [`Profile`](cpnet_core::Profile).
pub fn learn_agents<O: Observation>(
    variables: &Variables,
    agents: &[impl AsRef<[O]>],
    training: impl Into<Training>,
) -> Result<Vec<Learned>, Error> {
    let Training {
        max_parents,
        budget,
    } = training.into();
    limits::check(variables, max_parents)?;
    let counted: Vec<Counted<O>> = agents.iter().map(|rows| distinct(rows.as_ref())).collect();
    let mut outcomes = counted.iter().flatten().flat_map(|(row, _)| row.outcomes());
    outcomes.try_for_each(|outcome| variables.check(outcome))?;
    let work = Work::new(budget);
    let nets = O::nets(variables, &counted, max_parents, &work);
    work.result()?;
    let learned = izip!(nets, &counted, agents).map(|(net, rows, all)| {
        let support = variables.vars().map(|var| {
            let mut support = net.table(var).map(|_| Evidence::default());
            for (row, count) in rows {
                row.credit(*count, var, net.table(var), &mut support);
            }
            support
        });
        let rows_used = rows.iter().map(|(_, count)| count).sum();
        Learned {
            support: support.collect(),
            net,
            rows_used,
            rows_unused: all.as_ref().len() - rows_used,
            rows_repeated: rows_used - rows.len(),
        }
    });
    Ok(learned.collect())
}

/// The informative rows with their counts, in the order in which each first appears.
fn distinct<O: Observation>(rows: &[O]) -> Counted<'_, O> {
    let mut counts: FxHashMap<&O, usize> = FxHashMap::default();
    let informative = rows.iter().filter(|row| row.is_informative());
    informative
        .clone()
        .for_each(|row| *counts.entry(row).or_default() += 1);
    informative
        .filter_map(|row| counts.remove_entry(row))
        .collect()
}
