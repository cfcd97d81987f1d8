//! Bounds that hold on every graph and for any domains.

use cpnet_core::{Order, Value, Var};
use pcpnet::Probability;
use petgraph::unionfind::UnionFind;

use super::query::either;
use super::{Bounds, Query};

/// What some row of a variable that differs must say, if the dominance is to hold.
#[derive(Clone, Copy)]
pub(super) enum Need {
    /// Its only row prefers the better value to the worse.
    Direct(Value, Value),
    /// Some value beats the worse one.
    Leave(Value),
    /// The better value beats some other.
    Arrive(Value),
}

impl Need {
    pub fn is_met_by(self, order: &Order) -> bool {
        match self {
            Self::Direct(better, worse) => order.prefers(better, worse),
            Self::Leave(worse) => !order.better_than(worse).is_empty(),
            Self::Arrive(better) => !order.worse_than(better).is_empty(),
        }
    }
}

impl Query<'_> {
    /// Bounds that hold for every net, in time linear in the tables that the query touches. They
    /// are never looser than [`paper_bounds`](Self::paper_bounds).
    ///
    /// The lower is the chance that each variable that differs can flip once, straight to its
    /// value, whenever its parents flip. The upper is the chance that each has a row to flip in.
    pub fn bounds(&self) -> Bounds {
        self.total(&self.bounds_of_parts())
    }

    /// The range for the whole query, from those of its parts.
    pub(super) fn total(&self, parts: &[Bounds]) -> Bounds {
        match parts {
            [] => Bounds::at(Probability::ZERO),
            _ => parts.iter().copied().product(),
        }
    }

    pub(super) fn bounds_of_parts(&self) -> Vec<Bounds> {
        let mut linked = UnionFind::new(self.net.variables().len());
        let mut of_variable = |var| {
            let lower = match self.is_acyclic() {
                true => self.single_flip(var, &mut linked),
                // Flipping in declared order is one way there.
                false => self.direct(var, |parent| {
                    if parent < var {
                        self.better[parent]
                    } else {
                        self.worse[parent]
                    }
                }),
            };
            let upper = self.need(var).map_or(1.0, |(_, chance)| chance);
            Bounds::new(Probability::new(lower), Probability::new(upper))
        };
        let differing =
            |part: &[Var]| Vec::from_iter(part.iter().copied().filter(|&var| self.differs(var)));
        (self.parts.iter())
            .map(|part| differing(part).into_iter().map(&mut of_variable).product())
            .collect()
    }

    /// The least likely [`Need`] of a variable with its chance, unless it has none or its rows
    /// are too many.
    pub(super) fn need(&self, var: Var) -> Option<(Need, f64)> {
        let (better, worse, rows) = (self.better[var], self.worse[var], self.row_count(var));
        let needs: &[Need] = match () {
            _ if better == worse || !self.affordable(var, rows) => &[],
            _ if rows == 1 || self.size(var) == 2 => &[Need::Direct(better, worse)],
            _ => &[Need::Leave(worse), Need::Arrive(better)],
        };
        let chance = |&need: &Need| {
            let rows = self.tabulate(var, |context| {
                self.net
                    .table(var)
                    .chance(context, |order| need.is_met_by(order))
            });
            Some((need, rows.ok()?.rows().iter().copied().fold(0.0, either)))
        };
        needs
            .iter()
            .filter_map(chance)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The least chance that `var` can join a sequence in which each earlier variable that differs
    /// flips once. `linked` joins those of them that depend on each other, and gains `var`.
    ///
    /// A parent that is linked to no other is *free* to flip at any time. The others are *tied*:
    /// their order may be forced, so the worst one is assumed.
    fn single_flip(&self, var: Var, linked: &mut UnionFind<usize>) -> f64 {
        let parents: Vec<Var> = self
            .parents(var)
            .filter(|&parent| self.differs(parent))
            .collect();
        let groups: Vec<usize> = parents
            .iter()
            .map(|parent| linked.find_mut(parent.index()))
            .collect();
        groups
            .iter()
            .for_each(|&group| _ = linked.union(group, var.index()));
        let Some(rows) = self.single_flip_rows(var, &parents) else {
            return self.along_any_order(var, parents.len());
        };
        let is_tied = |&place: &usize| {
            groups
                .iter()
                .filter(|&&group| group == groups[place])
                .count()
                > 1
        };
        let tied: usize = (0..parents.len())
            .filter(is_tied)
            .map(|place| 1 << place)
            .sum();

        // For each set of tied parents that have flipped: first its own chance, over all values
        // of the free ones, and then that of the worst way to it.
        let mut chances = vec![0.0; rows.len()];
        for (row, &chance) in rows.iter().enumerate() {
            chances[row & tied] = either(chances[row & tied], chance);
        }
        for set in (1..=tied).filter(|set| set & !tied == 0) {
            let before = (0..parents.len())
                .filter(|place| set >> place & 1 == 1)
                .map(|place| chances[set ^ 1 << place]);
            chances[set] = either(before.fold(1.0, f64::min), chances[set]);
        }
        chances[tied]
    }

    /// [`direct`](Self::direct) for each set of these parents that have flipped, unless the sets
    /// are too many.
    pub(super) fn single_flip_rows(&self, var: Var, parents: &[Var]) -> Option<Vec<f64>> {
        let rows = 2usize.saturating_pow(parents.len() as u32);
        let row = |row: usize| {
            self.direct(var, |parent| match parents.binary_search(&parent) {
                Ok(place) if row >> place & 1 == 1 => self.better[parent],
                _ => self.worse[parent],
            })
        };
        self.affordable(var, rows)
            .then(|| (0..rows).map(row).collect())
    }

    /// Any order of so many parents' flips passes both outcomes' rows, and one fewer others, each
    /// of which is at least as good as the worst that the terms allow.
    fn along_any_order(&self, var: Var, parents: usize) -> f64 {
        let direct = |order: &Order| order.prefers(self.better[var], self.worse[var]);
        let worst = self.net.table(var).terms().iter().map(|term| {
            let rows = term.table.rows().iter().map(|row| row.chance(direct));
            term.weight.to_f64() * rows.fold(1.0, f64::min)
        });
        let ends =
            [self.worse, self.better].map(|outcome| self.direct(var, |parent| outcome[parent]));
        let rows = ends.into_iter().chain(std::iter::repeat(worst.sum()));
        rows.take(parents + 1).fold(0.0, either)
    }
}
