//! Exact dominance in a narrow binary DAG.
//!
//! Variables are taken parents first. Those still to come see the others only through the
//! *frontier*, the variables with a child still to come, and only through its *behaviour*: the
//! sequences of assignments that it can pass on the way to the better outcome. Choices of tables
//! with the same behaviour are merged, which branching on rows can never do.

use cpnet_core::{Exhausted, Meter, Var};
use pcpnet::Probability;
use rustc_hash::FxHashMap;

use super::Query;
use super::automata::{Automata, Id, Label, WIDTH};
use super::query::either;

/// The most pairs of a behaviour and a table for one variable.
const MAX_PAIRS: u64 = 1 << 25;

/// Whether a binary acyclic part is narrow enough.
pub(super) fn applies(query: &Query, part: &[Var]) -> bool {
    plan(query, part).is_some()
}

/// A set of rows, or a table as the set of rows that prefer to leave the worse outcome's value.
type Rows = u64;

/// The probability, unless the part is too wide.
pub(super) fn probability(
    query: &Query,
    part: &[Var],
    meter: &mut Meter,
) -> Result<Option<Probability>, Exhausted> {
    let Some(steps) = plan(query, part) else {
        return Ok(None);
    };
    let mut automata = Automata::default();
    let mut behaviours = vec![(automata.prefix(0, &[]), Probability::ONE)];
    for (number, step) in steps.iter().enumerate() {
        let rows = query.binary_rows(step.var);
        let read = |id| step.rows_read(&automata, id);
        if number + 1 == steps.len() {
            let can_flip = |id| members(read(id)).map(|row| rows[row][0]).fold(0.0, either);
            return Ok(Some(
                behaviours
                    .iter()
                    .map(|&(id, p)| p * Probability::new(can_flip(id)))
                    .sum(),
            ));
        }
        let uncertain: Rows = (0..rows.len())
            .filter(|&row| !rows[row].contains(&0.0))
            .map(|row| 1 << row)
            .sum();
        let tables = |&(id, _): &(Id, _)| 1 << (read(id) & uncertain).count_ones().min(32);
        if behaviours.iter().map(tables).fold(0, u64::saturating_add) > MAX_PAIRS {
            return Ok(None);
        }
        let mut product = Product::new(step, &automata);
        let Some(next) = product.behaviours(&behaviours, &rows, meter)? else {
            return Ok(None);
        };
        (behaviours, automata) = (next, product.new);
    }
    Ok(None)
}

/// The taking of one variable. A label has a bit for each variable of the frontier, which is set
/// when it has left its value in the worse outcome.
struct Step {
    var: Var,
    differs: bool,
    /// The variable's row under each label.
    row: Vec<usize>,
    /// The next frontier's label, for each label and each value of the variable.
    label: Vec<[Label; 2]>,
}

impl Step {
    fn rows_read(&self, automata: &Automata, id: Id) -> Rows {
        automata
            .next(id)
            .iter()
            .chain([&id])
            .fold(0, |rows, id| rows | 1 << self.row[id.label()])
    }
}

/// The steps in an order that keeps the frontier small, unless it outgrows a label.
fn plan(query: &Query, part: &[Var]) -> Option<Vec<Step>> {
    let parents: Vec<Vec<usize>> = part.iter().map(|&var| query.parent_places(var)).collect();
    let mut children = vec![Vec::new(); part.len()];
    for (x, parents) in parents.iter().enumerate() {
        parents.iter().for_each(|&parent| children[parent].push(x));
    }
    let mut waiting: Vec<usize> = children.iter().map(Vec::len).collect();
    let mut missing: Vec<usize> = parents.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..part.len()).rev().filter(|&x| missing[x] == 0).collect();
    let (mut steps, mut frontier) = (Vec::new(), Vec::<usize>::new());
    loop {
        let growth = |x: usize| {
            let closed = parents[x]
                .iter()
                .filter(|&&parent| waiting[parent] == 1)
                .count();
            let nearest = children[x].iter().map(|&child| missing[child]).min();
            (isize::from(waiting[x] > 0) - closed as isize, nearest)
        };
        // Looking only at those that became ready last keeps a long net linear.
        let Some(best) = (0..ready.len())
            .rev()
            .take(64)
            .min_by_key(|&place| growth(ready[place]))
        else {
            return Some(steps);
        };
        let x = ready.remove(best);
        parents[x].iter().for_each(|&parent| waiting[parent] -= 1);
        children[x].iter().for_each(|&child| missing[child] -= 1);
        ready.extend(children[x].iter().filter(|&&child| missing[child] == 0));

        let labels = 0..1usize << frontier.len();
        frontier.push(x);
        let next: Vec<usize> = frontier
            .iter()
            .copied()
            .filter(|&y| waiting[y] > 0)
            .collect();
        if next.len() > WIDTH {
            return None;
        }
        let select = |label: Label, vars: &[usize]| {
            let bit = |y| {
                frontier
                    .iter()
                    .position(|z| z == y)
                    .map_or(0, |place| label >> place & 1)
            };
            vars.iter().rev().fold(0, |bits, y| 2 * bits + bit(y))
        };
        steps.push(Step {
            var: part[x],
            differs: query.differs(part[x]),
            row: labels
                .clone()
                .map(|label| select(label, &parents[x]))
                .collect(),
            label: labels
                .clone()
                .map(|label| [label, label + labels.end].map(|label| select(label, &next)))
                .collect(),
        });
        frontier = next;
    }
}

/// Builds the behaviours after a step from those before it.
struct Product<'a> {
    step: &'a Step,
    old: &'a Automata,
    new: Automata,
    /// The rows that each old state reads, once known.
    read: Vec<Rows>,
    known: FxHashMap<(Id, Rows), [Option<Id>; 2]>,
}

impl<'a> Product<'a> {
    fn new(step: &'a Step, old: &'a Automata) -> Self {
        Self {
            step,
            old,
            new: Automata::default(),
            read: vec![0; old.len()],
            known: FxHashMap::default(),
        }
    }

    fn behaviours(
        &mut self,
        before: &[(Id, Probability)],
        rows: &[[f64; 2]],
        meter: &mut Meter,
    ) -> Result<Option<Vec<(Id, Probability)>>, Exhausted> {
        let mut sums = Vec::new();
        let mut tables = FxHashMap::default();
        for &(id, probability) in before {
            let read = self.step.rows_read(self.old, id);
            for &(table, chance) in tables
                .entry(read)
                .or_insert_with(|| all_tables(read, rows))
                .iter()
            {
                if let [Some(next), _] = self.extend(id, table) {
                    sums.resize(self.new.len(), (None, Probability::ZERO));
                    sums[next.index()] = (Some(next), sums[next.index()].1 + probability * chance);
                }
                meter.spend(8 + std::mem::take(&mut self.new.work))?;
                meter.hold(
                    self.old.bytes() + self.new.bytes() + 64 * (self.known.len() + sums.len()),
                )?;
                if self.new.is_full() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(
            sums.into_iter()
                .filter_map(|(id, sum)| Some((id?, sum)))
                .collect(),
        ))
    }

    /// What can follow the old state `id` for each value of the variable, if it can still end on
    /// the right one.
    fn extend(&mut self, id: Id, table: Rows) -> [Option<Id>; 2] {
        if self.read[id.index()] == 0 {
            self.read[id.index()] = self.step.rows_read(self.old, id);
        }
        let key = (id, table & self.read[id.index()]);
        self.new.work += 2;

        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        // Every sequence moves one variable at a time, so the other edges add nothing.
        let single = self
            .old
            .next(id)
            .iter()
            .filter(|next| (next.label() ^ id.label()).is_power_of_two());
        let mut later = [[None; 2]; WIDTH];
        for (slot, &next) in later.iter_mut().zip(single) {
            *slot = self.extend(next, table);
        }
        let preferred = (table >> self.step.row[id.label()] & 1) as usize;
        let mut result = [None; 2];
        for value in [preferred, 1 - preferred] {
            let (mut then, mut count) = ([id; WIDTH + 1], 0);
            for next in later
                .iter()
                .map(|next| next[value])
                .chain([result[1 - value]])
                .flatten()
            {
                (then[count], count) = (next, count + 1);
            }
            if count > 0 || value == usize::from(self.step.differs) {
                result[value] = Some(
                    self.new
                        .prefix(self.step.label[id.label()][value], &then[..count]),
                );
            }
        }
        self.known.insert(key, result);
        result
    }
}

/// Every possible table over some of the rows, with its probability.
fn all_tables(read: Rows, rows: &[[f64; 2]]) -> Vec<(Rows, Probability)> {
    members(read).fold(vec![(0, Probability::ONE)], |tables, row| {
        let choices = [1 << row, 0]
            .into_iter()
            .zip(rows[row])
            .filter(|&(_, chance)| chance > 0.0);
        let with = |(bit, chance)| {
            tables
                .iter()
                .map(move |&(table, p)| (table | bit, p * Probability::new(chance)))
        };
        choices.flat_map(with).collect()
    })
}

fn members(rows: Rows) -> impl Iterator<Item = usize> {
    (0..Rows::BITS as usize).filter(move |row| rows >> row & 1 == 1)
}
