//! A variable with a set of parents: what every learner searches for.

use cpnet_core::{CpNet, Cpt, Parents, Var, Variables};
use smallvec::SmallVec;

use crate::limits::MAX_TABLE_ENTRIES;

/// A set of parents, ascending.
pub(crate) type ParentSet = SmallVec<[Var; 6]>;

/// A set of parents with its score, on a logarithmic scale. More is better.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub parents: ParentSet,
    pub score: f64,
}

/// The set with one more member.
pub(crate) fn with(set: &[Var], parent: Var) -> ParentSet {
    let mut larger = ParentSet::from_slice(set);
    larger.insert(set.partition_point(|&other| other < parent), parent);
    larger
}

/// The sets with one member fewer.
pub(crate) fn without_one(set: &[Var]) -> impl Iterator<Item = ParentSet> + '_ {
    (set.iter()).map(|left_out| set.iter().filter(|&v| v != left_out).copied().collect())
}

/// The number of assignments of the set.
pub(crate) fn row_count(variables: &Variables, set: &[Var]) -> usize {
    set.iter().map(|&parent| variables.size(parent)).product()
}

/// Whether a table of `var` with these parents is small enough to be considered.
pub(crate) fn has_room_for(variables: &Variables, var: Var, parents: &[Var]) -> bool {
    let sizes = parents.iter().map(|&parent| variables.size(parent));
    let entries = sizes.fold(pair_count(variables.size(var)), usize::saturating_mul);
    parents.is_empty() || entries <= MAX_TABLE_ENTRIES
}

/// The number of pairs among this many values.
pub(crate) fn pair_count(values: usize) -> usize {
    values * values.saturating_sub(1) / 2
}

/// The logarithm of the number of ways to choose `k` of `n`.
pub(crate) fn ln_choose(n: usize, k: usize) -> f64 {
    (0..k).map(|i| ((n - i) as f64 / (i + 1) as f64).ln()).sum()
}

/// The row numbering for a set that a search found.
pub(crate) fn numbering(variables: &Variables, var: Var, set: &[Var]) -> Parents {
    Parents::new(variables, var, set.iter().copied()).expect("searches keep within the limits")
}

/// The net with the tables that a learner made for these variables.
pub(crate) fn assemble(variables: &Variables, tables: impl IntoIterator<Item = Cpt>) -> CpNet {
    CpNet::new(variables.clone(), tables.into_iter().collect())
        .expect("a learner makes one table for each variable")
}

/// Probabilities in proportion to the exponentials, and the logarithm of what those add up to.
pub(crate) fn normalise<const N: usize>(logs: [f64; N]) -> ([f64; N], f64) {
    let top = logs.into_iter().fold(f64::MIN, f64::max);
    let weights = logs.map(|log| (log - top).exp());
    let total: f64 = weights.iter().sum();
    (weights.map(|weight| weight / total), top + total.ln())
}
