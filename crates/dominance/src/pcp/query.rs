//! A query, cut down to the variables that can and must move.

use cpnet_core::{Order, Outcome, Parents, Table, Value, Var};
use pcpnet::PcpNet;
use petgraph::unionfind::UnionFind;

use super::Error;

/// The values of a variable's parents.
pub(super) type Context<'a> = &'a dyn Fn(Var) -> Value;

/// The orders of a row that can occur, with their chances.
pub(super) type Chances = Vec<(Order, f64)>;

/// How likely is `better` to dominate `worse`? Dominance is strict, so equal outcomes give 0.
#[derive(Clone, Debug)]
pub struct Query<'a> {
    pub(super) net: &'a PcpNet,
    pub(super) better: &'a Outcome,
    pub(super) worse: &'a Outcome,
    /// The variables whose flips can matter, in groups that no edge joins, so that their
    /// probabilities multiply. Parents come first, if the net is acyclic.
    pub(super) parts: Vec<Vec<Var>>,
    /// Each variable's position in its part.
    places: Vec<Option<usize>>,
}

impl<'a> Query<'a> {
    /// The query, in time linear in the graph. Fails only on an outcome that does not fit the net.
    pub fn new(net: &'a PcpNet, better: &'a Outcome, worse: &'a Outcome) -> Result<Self, Error> {
        net.variables().check(better)?;
        net.variables().check(worse)?;
        let moving = moving(net, better, worse);
        let mut places = vec![None; net.variables().len()];
        moving.iter().for_each(|var| places[var.index()] = Some(0));
        let mut query = Self {
            net,
            better,
            worse,
            parts: Vec::new(),
            places,
        };

        let mut joined = UnionFind::new(query.places.len());
        for &var in &moving {
            query
                .parents(var)
                .for_each(|parent| _ = joined.union(parent.index(), var.index()));
        }
        let mut numbers = vec![None; query.places.len()];
        for var in moving {
            let number = *numbers[joined.find_mut(var.index())].get_or_insert(query.parts.len());
            query
                .parts
                .resize_with(query.parts.len().max(number + 1), Vec::new);
            query.places[var.index()] = Some(query.parts[number].len());
            query.parts[number].push(var);
        }
        Ok(query)
    }

    pub(super) fn differs(&self, var: Var) -> bool {
        self.better[var] != self.worse[var]
    }

    pub(super) fn size(&self, var: Var) -> usize {
        self.net.variables().size(var)
    }

    pub(super) fn name(&self, var: Var) -> String {
        self.net.variables().name(var).to_owned()
    }

    pub(super) fn is_acyclic(&self) -> bool {
        self.net.graph().is_acyclic()
    }

    /// The parents that move. The others keep their value throughout.
    pub(super) fn parents(&self, var: Var) -> impl Iterator<Item = Var> + Clone + '_ {
        let parents = self.net.table(var).parents().iter().copied();
        parents.filter(|parent| self.places[parent.index()].is_some())
    }

    /// The positions of [`parents`](Self::parents) in their part.
    pub(super) fn parent_places(&self, var: Var) -> Vec<usize> {
        self.parents(var)
            .filter_map(|parent| self.places[parent.index()])
            .collect()
    }

    /// The number of rows that the moving parents can select, saturating.
    pub(super) fn row_count(&self, var: Var) -> usize {
        self.parents(var)
            .fold(1, |rows, parent| rows.saturating_mul(self.size(parent)))
    }

    /// Whether so many rows of `var` are few enough to visit.
    pub(super) fn affordable(&self, var: Var, rows: usize) -> bool {
        rows <= cpnet_core::limits::MAX_TABLE_ROWS / self.net.table(var).terms().len()
    }

    /// An entry for each row that the moving parents can select.
    pub(super) fn tabulate<R>(
        &self,
        var: Var,
        mut entry: impl FnMut(Context) -> R,
    ) -> Result<Table<R>, cpnet_core::Error> {
        let parents = Parents::new(self.net.variables(), var, self.parents(var))?;
        let mut values = Vec::new();
        Ok(Table::from_fn(parents.clone(), |row| {
            values.clear();
            values.extend(parents.context(row).map(|(_, value)| value));
            entry(&|parent| {
                parents
                    .binary_search(&parent)
                    .map_or(self.worse[parent], |place| values[place])
            })
        }))
    }

    pub(super) fn chances(&self, var: Var, context: Context) -> Chances {
        let row = self.net.table(var).row_with(context);
        let near = |(order, exact): &(Order, cpnet_core::Fraction)| {
            (order.clone(), exact.to_f64().max(f64::MIN_POSITIVE))
        };
        row.orders().iter().map(near).collect()
    }

    /// The chance that a row prefers the better outcome's value of `var` to the worse one's.
    pub(super) fn direct(&self, var: Var, context: impl Fn(Var) -> Value) -> f64 {
        let (better, worse) = (self.better[var], self.worse[var]);
        self.net
            .table(var)
            .chance(context, |order| order.prefers(better, worse))
    }

    /// For a binary variable with binary parents, the chances that each row prefers the other
    /// value than the worse outcome's, and that it does not. Bit `j` of a row's number says that
    /// the `j`th moving parent has left its value in the worse outcome.
    pub(super) fn binary_rows(&self, var: Var) -> Vec<[f64; 2]> {
        let parents: Vec<Var> = self.parents(var).collect();
        let row = |row: usize| {
            let context = |parent| {
                let flipped = parents
                    .binary_search(&parent)
                    .map_or(0, |place| row >> place & 1);
                Value::new(self.worse[parent].index() ^ flipped)
            };
            let stays = |order: &Order| order.better_than(self.worse[var]).is_empty();
            [false, true].map(|stay| {
                self.net
                    .table(var)
                    .chance(context, |order| stays(order) == stay)
            })
        };
        (0..1 << parents.len()).map(row).collect()
    }
}

/// The variables that differ and their ancestors, since nothing needs the flips of any other. In
/// an acyclic net, one whose ancestors all stay could never return, and so stays too.
fn moving(net: &PcpNet, better: &Outcome, worse: &Outcome) -> Vec<Var> {
    let (graph, variables) = (net.graph(), net.variables());
    let mut moving = graph.with_ancestors(better.differences(worse));
    if let Ok(order) = graph.order() {
        let mut moves = vec![false; variables.len()];
        moving.drain(..).for_each(|var| moves[var.index()] = true);
        for &var in order {
            let pushed = || {
                net.table(var)
                    .parents()
                    .iter()
                    .any(|parent| moves[parent.index()])
            };
            moves[var.index()] = moves[var.index()] && (better[var] != worse[var] || pushed());
        }
        moving.extend(order.iter().filter(|var| moves[var.index()]));
    }
    moving
}

/// The chance that at least one of two independent events happens. Unlike one less a product, it
/// keeps the digits of small chances.
pub(super) fn either(a: f64, b: f64) -> f64 {
    a + (1.0 - a) * b
}
