//! The count of a block that is too large to list, among candidates.
//!
//! Two combinations that are far apart can be compared by few members, so one member's favourite
//! may beat a broad compromise by one vote to none. Among all combinations that counts for nothing,
//! since the favourite loses heavily to its own neighbours. Among a few it would decide. So the
//! candidates are the combinations to which changes of single issues lead, and a winner stands only
//! once the changes that beat it are candidates too.

use std::cmp::Reverse;

use cpnet_core::{CpNet, Exhausted, Fraction, Meter, Outcome, Table, Value, Var};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::electorate::{Electorate, Member};
use super::panel::Panel;
use super::standing::{Standing, lead};

/// The most favourites from which searches start, and the most passes of one over the issues.
const STARTS: usize = 48;
const PASSES: usize = 12;

/// The candidates that the searches give, and the most with those that challenge a winner.
const FIRST_CANDIDATES: usize = 8;
const MOST_CANDIDATES: usize = 32;

/// The single changes to the winner that are shown as its closest rivals.
const RIVALS: usize = 4;

/// What the total weight is rounded to, for searches that only propose candidates.
const SCALE: f64 = (1u64 << 36) as f64;

/// Decides among candidates. Once the budget has run out, the best that was found stands.
pub fn count(electorate: &Electorate, meter: &Meter) -> Standing {
    let members = (0..electorate.weights.len()).into_par_iter();
    let members: Vec<Member> = members.map(|member| electorate.member(member)).collect();
    let ground = Ground::new(electorate);
    let (candidates, favourites) = ground.search(&members, meter);
    let mut panel = Panel::new(electorate, &members, MOST_CANDIDATES + RIVALS + 1, meter);
    let mut best = None;
    let held = hold_rounds(
        &mut panel,
        &ground,
        &candidates,
        &favourites,
        &mut best,
        meter,
    );
    let standing = panel.standing(best.map_or(1, |(_, count)| count));

    let winner = standing.options[standing.level[0]].clone();
    let rivals = ground.changes(&winner).into_iter().take(RIVALS);
    let shown = held.and_then(|()| {
        rivals
            .into_iter()
            .try_for_each(|change| panel.admit(&change.of(&winner), meter))
    });
    let all = panel.standing(panel.options.len());
    Standing {
        options: all.options,
        support: all.support,
        exhaustive: false,
        proven: all.proven && shown.is_ok(),
        ..standing
    }
}

/// Admits challengers until the winner has no more, or there is no room. `best` is the number of
/// candidates that then counts: all, or those whose winner had the mildest defeat, with its weight.
fn hold_rounds(
    panel: &mut Panel,
    ground: &Ground,
    candidates: &[Outcome],
    favourites: &[Outcome],
    best: &mut Option<(i64, usize)>,
    meter: &Meter,
) -> Result<(), Exhausted> {
    let (first, rest) = candidates.split_at(candidates.len().min(FIRST_CANDIDATES));
    (first.iter()).try_for_each(|candidate| panel.admit(candidate, meter))?;
    let half = ground.electorate.weights.iter().sum::<Fraction>() / Fraction::from(2);
    loop {
        let standing = panel.standing(panel.options.len());
        let winner = &standing.options[standing.level[0]];
        let defeats = (ground.changes(winner).into_iter()).take_while(Change::carries);
        let defeats: Vec<Change> = defeats.collect();
        let round = (
            defeats.first().map_or(0, |worst| worst.votes[0]),
            panel.options.len(),
        );
        *best = Some(best.map_or(round, |best| if round.0 <= best.0 { round } else { best }));

        let is_new = |option: &Outcome| !panel.options.contains(option);
        let mut challenger = defeats.iter().map(|change| change.of(winner)).find(is_new);
        for other in rest.iter().chain(favourites).filter(|other| is_new(other)) {
            if challenger.is_none() && panel.weight_for(other, winner, meter)? > half {
                challenger = Some(other.clone());
            }
        }
        match challenger {
            None => *best = Some(round),
            Some(_) if panel.options.len() == MOST_CANDIDATES => {}
            Some(challenger) => {
                panel.admit(&challenger, meter)?;
                continue;
            }
        }
        return Ok(());
    }
}

/// The members' completed rows with rounded weights, on which searches change one issue at a time.
struct Ground<'a> {
    electorate: &'a Electorate,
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
struct Change {
    var: Var,
    to: Value,
    /// The weight for it, and against it.
    votes: [i64; 2],
}

impl Change {
    fn carries(&self) -> bool {
        self.votes[0] > self.votes[1]
    }

    /// Sorts those that carry first, and then by the weight for them.
    fn rank(&self) -> impl Ord + use<> {
        (Reverse((self.carries(), self.votes[0])), self.votes[1])
    }

    fn of(&self, option: &Outcome) -> Outcome {
        option.with(self.var, self.to)
    }
}

impl<'a> Ground<'a> {
    fn new(electorate: &'a Electorate) -> Self {
        let variables = &electorate.variables;
        let total: Fraction = electorate.weights.iter().sum();
        // One step for each unit of weight keeps equal sums of weights equal.
        let (_, unit) = Fraction::in_units(electorate.weights.iter());
        let scale = (&total / &unit).to_f64();
        let scale = (SCALE / scale).floor().max(1.0) * scale.min(SCALE);
        let mut ground = Self {
            electorate,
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

    /// Where searches from the members' favourites end, most promising first, and those favourites.
    fn search(&self, members: &[Member], meter: &Meter) -> (Vec<Outcome>, Vec<Outcome>) {
        let compromise = self.raise_margin(Outcome::first(self.order.len()));
        let favourite = |member: &Member| self.favourite(member.completed(), compromise.clone());
        let mut backing = IndexMap::<Outcome, Fraction>::new();
        let found: Vec<Outcome> = members.par_iter().map(favourite).collect();
        for (favourite, weight) in found.into_iter().zip(&self.electorate.weights) {
            *backing.entry(favourite).or_default() += weight;
        }
        let by_name = |option: &Outcome| Vec::from_iter(self.order.iter().map(|&var| option[var]));
        backing.sort_by_cached_key(|option, weight| (Reverse(weight.clone()), by_name(option)));
        let favourites: Vec<Outcome> = backing.into_keys().take(STARTS).collect();

        let starts = (favourites.par_iter())
            .filter(|&start| *start == favourites[0] || meter.check().is_ok());
        let starts =
            starts.flat_map_iter(|start| [start.clone(), self.raise_margin(start.clone())]);
        let ends = starts
            .chain([compromise])
            .map(|start| self.follow_majorities(start));
        let mut ends: Vec<Outcome> = ends.collect();
        ends.sort_by_cached_key(|end| {
            let defeat = self
                .changes(end)
                .first()
                .filter(|worst| worst.carries())
                .map(|worst| worst.votes[0]);
            let all = self
                .order
                .iter()
                .flat_map(|&var| (0..self.margins[var.index()].len()).map(move |at| (var, at)));
            (defeat, Reverse(self.margin(all, end)), by_name(end))
        });
        ends.dedup();
        (ends, favourites)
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

    /// A member's best combination, which follows `start` where the member leaves it open.
    fn favourite(&self, net: &CpNet, start: Outcome) -> Outcome {
        let order = net.graph().order().unwrap_or(&self.order);
        Self::settle(order, start, |var, option| {
            let tops = net.table(var).at(option).tops();
            (tops.first().filter(|_| !tops.contains(option[var]))).unwrap_or(option[var])
        })
    }

    /// A local maximum of the total margin.
    fn raise_margin(&self, start: Outcome) -> Outcome {
        Self::settle(&self.order, start, |var, option| {
            let held = option[var];
            let values = Value::range(self.electorate.variables.size(var)).rev();
            let best = values.max_by_key(|&value| {
                option[var] = value;
                (
                    self.margin(self.affected[var.index()].iter().copied(), option),
                    value == held,
                )
            });
            best.unwrap_or(held)
        })
    }

    /// Where changes of single issues that carry lead.
    fn follow_majorities(&self, start: Outcome) -> Outcome {
        Self::settle(&self.order, start, |var, option| {
            let best = self.changes_of(var, option).min_by_key(Change::rank);
            best.filter(Change::carries)
                .map_or(option[var], |change| change.to)
        })
    }

    /// The part of an option's total margin that comes from these tables.
    fn margin(&self, tables: impl Iterator<Item = (Var, usize)>, option: &Outcome) -> i64 {
        let part =
            |(var, at): (Var, usize)| self.margins[var.index()][at].at(option)[option[var].index()];
        tables.map(part).sum()
    }

    /// Every change of one issue, the strongest first.
    fn changes(&self, option: &Outcome) -> Vec<Change> {
        let changes = self
            .order
            .iter()
            .flat_map(|&var| self.changes_of(var, option));
        let mut changes: Vec<Change> = changes.collect();
        changes.sort_by_key(Change::rank);
        changes
    }

    fn changes_of(&self, var: Var, option: &Outcome) -> impl Iterator<Item = Change> + use<> {
        let (held, size) = (option[var], self.electorate.variables.size(var));
        let mut votes = vec![[0; 2]; size];
        for (table, weight) in self.electorate.tables[var.index()]
            .iter()
            .zip(&self.weights[var.index()])
        {
            let row = table.completed.at(option);
            for (to, votes) in Value::range(size).zip(&mut votes) {
                votes[0] += weight * i64::from(row.prefers(to, held));
                votes[1] += weight * i64::from(row.prefers(held, to));
            }
        }
        let changes = Value::range(size)
            .zip(votes)
            .map(move |(to, votes)| Change { var, to, votes });
        changes.filter(move |change| change.to != held)
    }
}
