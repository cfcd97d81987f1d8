//! The least margin by which each change of an issue would carry, given the issues assigned so far.
//!
//! Weights are rounded to integers, so that a step is quick and can be undone without drift.
//! Whatever falls within the rounding error is left to an exact count, which is made as soon as the
//! issue and its parents all have values.

use std::collections::BTreeMap;

use cpnet_core::{Cpt, Exhausted, Fraction, Meter, Outcome, Value, Var};

use crate::Election;

/// What the total weight is rounded to.
const SCALE: f64 = (1u64 << 50) as f64;

/// A row has a margin for every two values. An issue with more than this many values, and more
/// than this many margins over all its tables, gets no floors and is left to the exact count.
const NARROW: usize = 8;
const MOST_MARGINS: usize = 1 << 20;

pub(super) struct Margins<'a> {
    election: &'a Election<'a>,
    outcome: Outcome,
    /// How many issues of the order have their value in `outcome`.
    assigned: usize,
    issues: Vec<Issue>,
    factors: Vec<Factor>,
    /// For each position, the factors that have its issue as a parent, and as which of theirs.
    watchers: Vec<Vec<(usize, usize)>>,
    /// For each position, the open issues whose margins it is the last to affect.
    due: Vec<Vec<Var>>,
    /// What the factors hold.
    pub(super) bytes: usize,
}

struct Issue {
    size: usize,
    position: usize,
    /// At `held * size + to`: a floor on the weight for changing `held` to `to`, less that against.
    /// It is empty for an issue without floors.
    least: Vec<i64>,
    /// A bound on the rounding error of a margin.
    slack: i64,
    /// The positions of its parents, ascending.
    parents: Vec<usize>,
}

/// The part of an issue's margins that comes from the agents with one set of parents.
struct Factor {
    var: Var,
    /// `levels[k]` has the least margins for each assignment of the first `k` parents in order.
    levels: Vec<Vec<i64>>,
    /// The current assignment's number at each level.
    rows: Vec<usize>,
}

impl<'a> Margins<'a> {
    pub(super) fn new(election: &'a Election<'a>, meter: &mut Meter) -> Result<Self, Exhausted> {
        let (variables, positions) = (election.variables(), election.agenda.positions());
        let mut margins = Self {
            election,
            outcome: Outcome::first(variables.len()),
            assigned: 0,
            issues: Vec::new(),
            factors: Vec::new(),
            watchers: vec![Vec::new(); variables.len()],
            due: vec![Vec::new(); variables.len()],
            bytes: 0,
        };
        let mut bytes = 0;
        for var in variables.vars() {
            let (size, position) = (variables.size(var), positions[var.index()]);
            let mut parents: Vec<_> = election
                .graph
                .parents(var)
                .map(|parent| positions[parent.index()])
                .collect();
            parents.sort_unstable();
            let tables = election.tables(var);
            let cells = size * size * tables.iter().map(|held| held.0.rows().len()).sum::<usize>();
            let mut least = Vec::new();
            if election.is_open(var) && election.constraints_on(var).is_none() {
                margins.due[position.max(parents.last().copied().unwrap_or(0))].push(var);
                if size <= NARROW || cells <= MOST_MARGINS {
                    meter.spend(cells as u64)?;
                    least = margins.add_factors(var, &positions, |more| {
                        bytes += more;
                        meter.hold(bytes)
                    })?;
                }
            }
            let slack = tables.len() as i64 + 1;
            margins.issues.push(Issue {
                size,
                position,
                least,
                slack,
                parents,
            });
        }
        Ok(Self { bytes, ..margins })
    }

    /// Adds an issue's factors, after asking for their bytes, and returns its floors.
    fn add_factors(
        &mut self,
        var: Var,
        positions: &[usize],
        mut hold: impl FnMut(usize) -> Result<(), Exhausted>,
    ) -> Result<Vec<i64>, Exhausted> {
        let mut least = vec![0; self.election.variables().size(var).pow(2)];
        let mut by_parents = BTreeMap::<&[Var], Vec<_>>::new();
        for held in self.election.tables(var) {
            by_parents.entry(held.0.parents()).or_default().push(held);
        }
        for (parents, alike) in by_parents {
            hold(2 * size_of_val(&least[..]) * alike[0].0.rows().len())?;
            let mut parents = parents.to_vec();
            parents.sort_by_key(|parent| positions[parent.index()]);
            for (level, parent) in parents.iter().enumerate() {
                self.watchers[positions[parent.index()]].push((self.factors.len(), level));
            }
            let factor = Factor::new(self.election, var, &parents, &alike);
            least
                .iter_mut()
                .zip(&factor.levels[0])
                .for_each(|(sum, part)| *sum += part);
            self.factors.push(factor);
        }
        Ok(least)
    }

    pub(super) fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Gives the next issue a value, and returns an issue that can then no longer be stable.
    pub(super) fn assign(
        &mut self,
        value: Value,
        meter: &mut Meter,
    ) -> Result<Option<Var>, Exhausted> {
        let position = self.assigned;
        meter.spend(4 * self.watchers[position].len() as u64 + 16)?;
        let own = self.election.order()[position];
        self.outcome[own] = value;
        self.shift(position, 1);
        self.assigned += 1;
        // Factors are filed by issue, so one look at the end of each run covers every child.
        let runs =
            self.watchers[position].chunk_by(|a, b| self.factors[a.0].var == self.factors[b.0].var);
        let children = runs.map(|run| self.factors[run[0].0].var);
        let mut affected = std::iter::once(own).chain(children);
        if let Some(lost) = affected.find(|&var| self.is_lost(var)) {
            return Ok(Some(lost));
        }
        for &var in self.due[position].iter().filter(|&&var| !self.is_safe(var)) {
            let size = self.issues[var.index()].size;
            meter.spend((8 * size * self.election.tables(var).len()) as u64)?;
            let challenge =
                self.election
                    .strongest_challenge(var, &self.outcome, &self.election.allowed(var));
            if challenge.is_some_and(|challenge| challenge.carries()) {
                return Ok(Some(var));
            }
        }
        Ok(None)
    }

    /// Takes back the values of all issues from this position on.
    pub(super) fn rewind(&mut self, position: usize) {
        while self.assigned > position {
            self.assigned -= 1;
            self.shift(self.assigned, -1);
        }
    }

    /// The positions on which an issue's margins depend.
    pub(super) fn causes(&self, var: Var) -> impl Iterator<Item = usize> {
        let issue = &self.issues[var.index()];
        issue.parents.iter().copied().chain([issue.position])
    }

    /// Whether every change of an issue clearly fails, once it is due.
    fn is_safe(&self, var: Var) -> bool {
        let (issue, held) = (&self.issues[var.index()], self.outcome[var].index());
        let fails = |(to, &margin): (usize, &i64)| to == held || margin < -issue.slack;
        issue
            .changes(held)
            .is_some_and(|margins| margins.iter().enumerate().all(fails))
    }

    fn is_lost(&self, var: Var) -> bool {
        let issue = &self.issues[var.index()];
        let is_beaten = |held: usize| {
            let mut margins = issue.changes(held).into_iter().flatten();
            margins.any(|&margin| margin > issue.slack)
        };
        if issue.position < self.assigned {
            is_beaten(self.outcome[var].index())
        } else {
            (0..issue.size).all(is_beaten)
        }
    }

    /// Adds, or with a `sign` of −1 takes back, what the value at this position does to the floors.
    fn shift(&mut self, position: usize, sign: i64) {
        let parent = self.election.order()[position];
        let (size, value) = (
            self.issues[parent.index()].size,
            self.outcome[parent].index(),
        );
        for &(factor, level) in &self.watchers[position] {
            let Factor { var, levels, rows } = &mut self.factors[factor];
            let least = &mut self.issues[var.index()].least;
            rows[level + 1] = rows[level] * size + value;
            let [old, new] =
                [level, level + 1].map(|level| &levels[level][rows[level] * least.len()..]);
            least
                .iter_mut()
                .zip(old.iter().zip(new))
                .for_each(|(sum, (old, new))| *sum += sign * (new - old));
        }
    }
}

impl Issue {
    fn changes(&self, held: usize) -> Option<&[i64]> {
        self.least.get(held * self.size..(held + 1) * self.size)
    }
}

impl Factor {
    /// `parents` are those of every table in `alike`, in the order in which they are assigned.
    fn new(election: &Election, var: Var, parents: &[Var], alike: &[&(&Cpt, Fraction)]) -> Self {
        let (variables, numbering) = (election.variables(), alike[0].0.parents());
        let size = variables.size(var);
        // The table's own number for each row, with rows listed as the search meets them.
        let own_rows = parents.iter().fold(vec![0], |rows, &parent| {
            let (_, values, stride) = numbering
                .digits()
                .find(|digit| digit.0 == parent)
                .unwrap_or_default();
            rows.into_iter()
                .flat_map(|row| (0..values).map(move |value| row + value * stride))
                .collect()
        });
        let mut last = vec![0; own_rows.len() * size * size];
        for (table, weight) in alike {
            let weight =
                ((weight / election.profile.total_weight()).to_f64() * SCALE).round() as i64;
            for (margins, &row) in last.chunks_exact_mut(size * size).zip(&own_rows) {
                let order = table.rows()[row].with_unmentioned_last(size);
                for held in Value::range(size) {
                    for to in order.better_than(held).iter() {
                        margins[held.index() * size + to.index()] += weight;
                        margins[to.index() * size + held.index()] -= weight;
                    }
                }
            }
        }
        let mut levels = vec![last];
        for &parent in parents.iter().rev() {
            levels.insert(
                0,
                least_of_each(&levels[0], variables.size(parent), size * size),
            );
        }
        Self {
            var,
            rows: vec![0; levels.len()],
            levels,
        }
    }
}

/// The entry-wise minimum of each run of `count` blocks of this width.
fn least_of_each(blocks: &[i64], count: usize, width: usize) -> Vec<i64> {
    let least = |run: &[i64], entry: usize| {
        run[entry..]
            .iter()
            .step_by(width)
            .fold(i64::MAX, |least, &margin| least.min(margin))
    };
    blocks
        .chunks_exact(count * width)
        .flat_map(|run| (0..width).map(move |entry| least(run, entry)))
        .collect()
}
