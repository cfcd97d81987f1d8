//! Drawing an induced net, and deciding the query on it.

use std::borrow::Cow;

use cpnet_core::{Error, Meter, Order, Outcome, Parents, Table, Value, Var};
use pcpnet::Probability;
use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;

use super::Query;
use super::bounds::Need;
use super::lazy::Split;
use super::query::{Chances, either};
use crate::flat::Flat;
use crate::search::{Finding, Search};

/// A longer table is not drawn whole: its rows are drawn as they are read.
const MAX_LISTED_ROWS: usize = 1 << 10;

/// One order that a row can take.
struct Choice {
    order: Order,
    meets_need: bool,
    /// The chance of this order or an earlier one: while the variable's need is still to be met
    /// by this row or a later one, and once it is met.
    up_to: [f64; 2],
}

/// Draws the tables of some parts of a query, given that each meets its variable's [`Need`].
/// Nets that do not cannot have the dominance, and would swamp those that do.
pub(super) struct Drawer<'a> {
    pub query: &'a Query<'a>,
    /// The probability of what is given.
    pub given: Probability,
    /// By position.
    listed: Vec<Option<Table<Vec<Choice>>>>,
    split: Split,
    flat: Flat<'static>,
}

/// What one thread draws into.
pub(super) struct Workspace {
    pub flat: Flat<'static>,
    pub search: Search,
}

impl<'a> Drawer<'a> {
    pub fn new(query: &'a Query<'a>, vars: &[Var]) -> Result<Self, Error> {
        let (mut given, mut listed) = (Probability::ONE, Vec::new());
        // Only `vars` get rows, so that a trial takes no time for the rest of the net.
        let mut parents = vec![Parents::default(); query.net.variables().len()];
        let mut rows = vec![0; parents.len()];
        for &var in vars {
            if is_listed(query, var) {
                let need = query.need(var);
                let table = query.tabulate(var, |context| query.chances(var, context))?;
                given *= Probability::new(need.map_or(1.0, |(_, chance)| chance));
                parents[var.index()] = table.parents().clone();
                listed.push((var, choices(&table, need.map(|(need, _)| need))?));
            }
            rows[var.index()] = parents[var.index()].row_count();
        }
        let blank = |var: Var| Cow::Owned(vec![Order::EMPTY; rows[var.index()]]);
        let flat = Flat::new(
            query.net.variables(),
            |var| &parents[var.index()],
            blank,
            &[],
        );
        let mut by_position = Vec::from_iter((0..flat.len()).map(|_| None));
        for (var, table) in listed {
            by_position[flat.position(var)] = Some(table);
        }
        Ok(Self {
            query,
            given,
            listed: by_position,
            split: Split::new(query, vars, |var| is_listed(query, var))?,
            flat,
        })
    }

    pub fn workspace(&self) -> Workspace {
        Workspace {
            flat: self.flat.clone(),
            search: Search::default(),
        }
    }

    /// Whether every table can be drawn whole, parents first.
    pub fn is_sequential(&self) -> bool {
        self.query.is_acyclic() && self.split.tail.is_empty()
    }

    /// Draws the table at a position, if it is listed, and gives the number of rows drawn.
    pub fn draw_table(&self, flat: &mut Flat, x: usize, rng: &mut impl Rng) -> usize {
        let (rows, mut met) = (self.listed[x].as_ref().map_or(&[][..], Table::rows), false);
        for (order, choices) in flat.rows[x].to_mut().iter_mut().zip(rows) {
            let point: f64 = rng.random();
            let passed = choices[..choices.len() - 1]
                .iter()
                .filter(|choice| choice.up_to[usize::from(met)] <= point);
            let choice = &choices[passed.count()];
            order.clone_from(&choice.order);
            met |= choice.meets_need;
        }
        rows.len()
    }

    /// Whether a random net has the dominance, or `None` if that stays unknown.
    pub fn trial(
        &self,
        space: &mut Workspace,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Option<bool> {
        let Workspace { flat, search } = space;
        for x in 0..flat.len() {
            meter.spend(self.draw_table(flat, x, rng) as u64).ok()?;
        }
        let head = match search
            .run(flat, &self.split.goal, self.query.worse, meter)
            .ok()?
        {
            Finding::Stuck(_) | Finding::Conflict(_) => return Some(false),
            _ if self.split.tail.is_empty() => return Some(true),
            Finding::Equal => Vec::new(),
            Finding::Path => {
                search.shorten(flat);
                search.steps(flat).iter().map(|step| step.flip).collect()
            }
        };
        let mut drawn = FxHashMap::<(Var, Vec<Value>), Order>::default();
        let flips = self
            .split
            .complete(self.query, &head, rng, |var, outcome, rng| {
                if is_listed(self.query, var) {
                    return listed_row(flat, var, outcome);
                }
                let context = self.query.parents(var).map(|parent| outcome[parent]);
                let order = drawn.entry((var, context.collect())).or_insert_with(|| {
                    let table = self.query.net.table(var);
                    table.sample_row(|parent| outcome[parent], rng).clone()
                });
                order.clone()
            });
        // The verdict stands even if this is more than the trial was allowed.
        _ = meter.spend(64 * drawn.len() as u64);
        flips.map(|_| true)
    }
}

fn is_listed(query: &Query, var: Var) -> bool {
    query.row_count(var) <= MAX_LISTED_ROWS || !query.is_acyclic()
}

fn listed_row(flat: &Flat, var: Var, outcome: &Outcome) -> Order {
    let x = flat.position(var);
    let parents = flat.parents(x).iter();
    let row: usize = parents
        .map(|parent| parent.stride() * outcome[flat.vars()[parent.var()]].index())
        .sum();
    flat.rows(x)[row].clone()
}

/// The rows, ready to be drawn in order given that at least one meets the need.
fn choices(table: &Table<Chances>, need: Option<Need>) -> Result<Table<Vec<Choice>>, Error> {
    let meets = |order: &Order| need.is_none_or(|need| need.is_met_by(order));
    // The chance that a later row meets the need.
    let mut later = 0.0;
    let rows = table.rows().iter().rev().map(|row| {
        let weights = row.iter().map(move |(order, chance)| {
            if meets(order) {
                *chance
            } else {
                chance * later
            }
        });
        let total: f64 = weights.clone().sum();
        let unmet = running_sums(weights.map(|weight| weight / total));
        let sums = unmet.zip(running_sums(row.iter().map(|(_, chance)| *chance)));
        let choice = |((order, _), (unmet, met)): (&(Order, f64), _)| Choice {
            order: order.clone(),
            meets_need: meets(order),
            up_to: [unmet, met],
        };
        let choices = row.iter().zip(sums).map(choice).collect();
        later = either(
            later,
            row.iter()
                .filter(|(order, _)| meets(order))
                .map(|(_, chance)| chance)
                .sum(),
        );
        choices
    });
    let mut rows: Vec<_> = rows.collect();
    rows.reverse();
    Table::new(table.parents().clone(), rows)
}

fn running_sums(terms: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    terms.scan(0.0, |sum, term| {
        *sum += term;
        Some(*sum)
    })
}
