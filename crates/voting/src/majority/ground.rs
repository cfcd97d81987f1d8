//! Searches that propose candidates for a large block, by changing one issue at a time.

use std::cmp::Reverse;

use cpnet_core::{CpNet, Fraction, Meter, Outcome, Table, Value, ValueSet, Var};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::electorate::{Electorate, Member};
use super::room::Room;
use super::standing::lead;

/// The most favourites from which searches start, and the most passes of one over the issues.
const STARTS: usize = 48;
const PASSES: usize = 12;

/// Under constraints, the ends that are improved further by exchanges, and the most changes that
/// one pass tries as the start of an exchange.
const EXCHANGED: usize = 4;
const EXCHANGES: usize = 200;

/// The price of a change that no budget feels.
const LEAST_PRICE: f64 = 1e-9;

/// What the total weight is rounded to.
const SCALE: f64 = (1u64 << 36) as f64;

/// The members' completed rows, with rounded weights. All that it gives is feasible.
pub struct Ground<'a> {
    electorate: &'a Electorate,
    room: Option<&'a Room>,
    /// For each issue and each of its tables, the weight.
    weights: Vec<Vec<i64>>,
    /// For each issue and each of its tables, every value's part of the total margin in each row.
    margins: Vec<Vec<Table<Vec<i64>>>>,
    /// For each issue, the tables that are its own or have it as a parent.
    affected: Vec<Vec<(Var, usize)>>,
    /// The issues by name, so that the order of a file's lines changes nothing.
    order: Vec<Var>,
}

/// A motion to change one issue.
pub struct Change {
    var: Var,
    to: Value,
    /// The weight for it, and against it.
    votes: [i64; 2],
}

impl Change {
    pub fn carries(&self) -> bool {
        self.votes[0] > self.votes[1]
    }

    /// Sorts those that carry first, and then by the weight for them.
    fn rank(&self) -> impl Ord + use<> {
        (Reverse((self.carries(), self.votes[0])), self.votes[1])
    }

    pub fn of(&self, option: &Outcome) -> Outcome {
        option.with(self.var, self.to)
    }
}

impl<'a> Ground<'a> {
    pub fn new(electorate: &'a Electorate, room: Option<&'a Room>) -> Self {
        let variables = &electorate.variables;
        let total: Fraction = electorate.weights.iter().sum();
        // A whole number of steps for each unit of weight keeps equal sums of weights equal.
        let units = (&total / Fraction::in_units(electorate.weights.iter()).1).to_f64();
        let scale = (SCALE / units).floor().max(1.0) * units.min(SCALE);
        let mut ground = Self {
            electorate,
            room,
            weights: Vec::new(),
            margins: Vec::new(),
            affected: vec![Vec::new(); variables.len()],
            order: variables.vars().collect(),
        };
        ground.order.sort_by_key(|&var| variables.name_rank(var));
        for (var, tables) in variables.vars().zip(&electorate.tables) {
            let size = variables.size(var);
            let (mut weights, mut margins) = (Vec::new(), Vec::new());
            for (at, held) in tables.iter().enumerate() {
                let weight = ((&held.weight / &total).to_f64() * scale).round() as i64;
                let margin = |row: &_, value| weight * lead(row, value) / (size.max(2) as i64 - 1);
                margins.push(
                    (held.completed)
                        .map(|row| Value::range(size).map(|value| margin(row, value)).collect()),
                );
                weights.push(weight);
                for issue in held.completed.parents().iter().chain([&var]) {
                    ground.affected[issue.index()].push((var, at));
                }
            }
            ground.weights.push(weights);
            ground.margins.push(margins);
        }
        ground
    }

    /// Where searches end, the most promising first, and the members' favourites. The searches
    /// start from those, and from some `known` combinations.
    pub fn search(
        &self,
        members: &[Member],
        known: &[Outcome],
        meter: &Meter,
    ) -> (Vec<Outcome>, Vec<Outcome>) {
        let any = (self.room).map_or_else(|| Outcome::first(self.order.len()), Room::any);
        let compromise = self.raise_margin(known.first().cloned().unwrap_or(any), &self.order);
        let favourite = |member: &Member| self.favourite(member.completed(), compromise.clone());
        let mut backing = IndexMap::<Outcome, Fraction>::new();
        let found: Vec<Outcome> = members.par_iter().map(favourite).collect();
        for (favourite, weight) in found.into_iter().zip(&self.electorate.weights) {
            *backing.entry(favourite).or_default() += weight;
        }
        backing
            .sort_by_cached_key(|option, weight| (Reverse(weight.clone()), self.by_name(option)));
        let favourites: Vec<Outcome> = backing.into_keys().take(STARTS).collect();

        let starts = favourites.par_iter().chain(known);
        let starts = starts.filter(|&start| *start == favourites[0] || meter.check().is_ok());
        // A budget stops most changes that carry, so a favourite would be its own end.
        let raw = |start: &Outcome| self.room.is_none().then(|| start.clone());
        let starts = starts.flat_map_iter(|start| {
            raw(start)
                .into_iter()
                .chain([self.raise_margin(start.clone(), &self.order)])
        });
        let mut starts = self.by_margin(starts.chain([compromise]).collect());
        if self.room.is_some() {
            let best = starts.par_iter().take(EXCHANGED);
            let exchanged: Vec<Outcome> = best
                .map(|start| self.exchange(start.clone(), meter))
                .collect();
            starts.extend(exchanged);
        }
        let ends = starts
            .into_par_iter()
            .map(|start| self.follow_majorities(start));
        let mut ends = self.by_margin(ends.collect());
        ends.sort_by_cached_key(|end| {
            self.changes(end)
                .next()
                .filter(Change::carries)
                .map(|worst| worst.votes[0])
        });
        (ends, favourites)
    }

    /// Distinct combinations, those with the greatest total margin first.
    pub fn by_margin(&self, mut options: Vec<Outcome>) -> Vec<Outcome> {
        options.sort_by_cached_key(|option| {
            (Reverse(self.total_margin(option)), self.by_name(option))
        });
        options.dedup();
        options
    }

    /// Every change of one issue, the strongest first.
    pub fn changes(&self, option: &Outcome) -> impl Iterator<Item = Change> {
        (self.motions(option).into_iter()).filter(|change| self.allows(&change.of(option)))
    }

    /// Under constraints, where it leads to change one issue, give up what then has to go, and use
    /// what is freed. Those with the greatest total margin come first.
    pub fn exchanges(&self, option: &Outcome, meter: &Meter) -> Vec<Outcome> {
        let Some(room) = self.room else {
            return Vec::new();
        };
        // As in a knapsack, what gives the most for its price is the first to be kept or added.
        let by_worth = |sign: f64| {
            let worth = |var: Var| {
                let (own, at) = (option[var], &mut option.clone());
                let floor = self.margin_with(var, own, at);
                let others = self.values(var).filter(|&value| value != own);
                let worth = others.map(|value| {
                    let price = (sign * room.price(var, own, value)).max(LEAST_PRICE);
                    (self.margin_with(var, value, at) - floor) as f64 / price
                });
                sign * worth.fold(f64::MIN, f64::max)
            };
            let mut issues = Vec::from_iter(self.order.iter().map(|&var| (worth(var), var)));
            issues.sort_by(|a, b| b.0.total_cmp(&a.0));
            Vec::from_iter(issues.into_iter().map(|(_, var)| var))
        };
        let (to_keep, to_add) = (by_worth(-1.0), by_worth(1.0));
        let keep = |var, at: &Outcome, open: &ValueSet| {
            let worth = |value: &Value| {
                (
                    *value != option[var],
                    Reverse(self.margin_with(var, *value, &mut at.clone())),
                )
            };
            open.iter().min_by_key(worth).unwrap_or_default()
        };
        let tried = (self.motions(option).into_iter().take(EXCHANGES))
            .take_while(|_| meter.check().is_ok());
        let ends = tried.filter_map(|Change { var, to, .. }| {
            let repaired = room.first(option, Some((var, to)), &to_keep, keep)?;
            let others = Vec::from_iter(to_add.iter().copied().filter(|&other| other != var));
            Some(self.raise_margin(repaired, &others))
        });
        self.by_margin(ends.collect())
    }

    /// A local maximum of the total margin under [`exchanges`](Self::exchanges).
    fn exchange(&self, mut option: Outcome, meter: &Meter) -> Outcome {
        for _ in 0..4 * PASSES {
            match self.exchanges(&option, meter).into_iter().next() {
                Some(best) if self.total_margin(&best) > self.total_margin(&option) => {
                    option = best
                }
                _ => break,
            }
        }
        option
    }

    /// A member's best combination, which follows `start` where the member leaves it open.
    fn favourite(&self, net: &CpNet, start: Outcome) -> Outcome {
        let graph = net.importance_graph();
        let order = graph.order().unwrap_or(&self.order);
        let choose = |var: Var, option: &Outcome, open: &ValueSet| {
            let row = net.table(var).at(option);
            let is_best =
                |value: &Value| open.contains(*value) && !row.better_than(*value).intersects(open);
            std::iter::once(option[var])
                .chain(open.iter())
                .find(is_best)
                .unwrap_or_default()
        };
        match self.room {
            Some(room) => room.first(&start, None, order, choose).unwrap_or(start),
            None => settle(order, start, |var, option| {
                choose(var, option, &self.values(var).collect())
            }),
        }
    }

    /// A local maximum of the total margin, by changes of these issues in this order.
    fn raise_margin(&self, start: Outcome, order: &[Var]) -> Outcome {
        settle(order, start, |var, option| {
            let own = option[var];
            let floor = self.margin_with(var, own, option);
            let others = self.values(var).filter(|&value| value != own);
            let mut better =
                Vec::from_iter(others.map(|value| (-self.margin_with(var, value, option), value)));
            better.retain(|&(loss, _)| -loss > floor);
            better.sort_unstable();
            let mut better = better.into_iter().map(|(_, value)| value);
            better
                .find(|&value| self.allows(&option.with(var, value)))
                .unwrap_or(own)
        })
    }

    /// Where changes of single issues that carry lead.
    fn follow_majorities(&self, start: Outcome) -> Outcome {
        settle(&self.order, start, |var, option| {
            let carrying = self.motions_on(var, option).filter(Change::carries);
            let best = carrying
                .filter(|change| self.allows(&change.of(option)))
                .min_by_key(Change::rank);
            best.map_or(option[var], |change| change.to)
        })
    }

    fn allows(&self, option: &Outcome) -> bool {
        self.room.is_none_or(|room| room.allows(option))
    }

    fn values(&self, var: Var) -> impl Iterator<Item = Value> + use<> {
        Value::range(self.electorate.variables.size(var))
    }

    fn by_name(&self, option: &Outcome) -> Vec<Value> {
        self.order.iter().map(|&var| option[var]).collect()
    }

    fn total_margin(&self, option: &Outcome) -> i64 {
        let of_issue = |((_, value), tables): ((Var, Value), &Vec<Table<Vec<i64>>>)| -> i64 {
            tables
                .iter()
                .map(|table| table.at(option)[value.index()])
                .sum()
        };
        option.iter().zip(&self.margins).map(of_issue).sum()
    }

    /// The part of the total margin that an issue affects, if it takes this value.
    fn margin_with(&self, var: Var, value: Value, option: &mut Outcome) -> i64 {
        let own = std::mem::replace(&mut option[var], value);
        let part = |&(issue, at): &(Var, usize)| {
            self.margins[issue.index()][at].at(option)[option[issue].index()]
        };
        let margin = self.affected[var.index()].iter().map(part).sum();
        option[var] = own;
        margin
    }

    /// Every change of one issue, feasible or not, the strongest first.
    fn motions(&self, option: &Outcome) -> Vec<Change> {
        let mut changes = Vec::from_iter(
            self.order
                .iter()
                .flat_map(|&var| self.motions_on(var, option)),
        );
        changes.sort_by_key(Change::rank);
        changes
    }

    fn motions_on(&self, var: Var, option: &Outcome) -> impl Iterator<Item = Change> + use<> {
        let (held, mut votes) = (
            option[var],
            vec![[0; 2]; self.electorate.variables.size(var)],
        );
        for (table, weight) in self.electorate.tables[var.index()]
            .iter()
            .zip(&self.weights[var.index()])
        {
            let row = table.completed.at(option);
            for (to, votes) in self.values(var).zip(&mut votes) {
                votes[0] += weight * i64::from(row.prefers(to, held));
                votes[1] += weight * i64::from(row.prefers(held, to));
            }
        }
        let changes = self
            .values(var)
            .zip(votes)
            .map(move |(to, votes)| Change { var, to, votes });
        changes.filter(move |change| change.to != held)
    }
}

/// Passes over some issues, giving each the value that `choose` says, until none changes.
fn settle(
    order: &[Var],
    mut option: Outcome,
    choose: impl Fn(Var, &mut Outcome) -> Value,
) -> Outcome {
    for _ in 0..PASSES {
        let before = option.clone();
        for &var in order {
            option[var] = choose(var, &mut option);
        }
        if option == before {
            break;
        }
    }
    option
}
