//! The search for one query, in stages from the cheapest to the complete one.

mod bounds;
mod pdr;
mod timelines;
mod viterbi;
mod windows;

use std::collections::BinaryHeap;

use cpnet_core::{Budget, DEFAULT_SEED, Exhausted, Flip, Meter, Outcome, Value, ValueSet, rng};

use self::bounds::{Bounds, sources};
use self::pdr::Reach;
use self::timelines::Timelines;
use crate::flat::{Flat, Query, multiply};
use crate::part::Part;
use crate::{Obstacle, Reason};

/// The most cells in a grid of the flip bounds, at first and for queries that stay open.
const COARSE_GRID: usize = 32;
const FINE_GRID: usize = 512;

/// The flips that a timeline should have if it can.
const SPARE_FLIPS: usize = 8;

/// The steps that the first repairs may take without getting further.
const PATIENCE: u64 = 20_000;

/// The steps of the complete method for each step of patience.
const EXHAUST_RATIO: u64 = 8;

/// The variables of the first part that the complete method tries.
const SMALLEST_PART: usize = 8;

/// The sixteenths of a variable's trouble that pass on to its parents.
const INHERITED: u64 = 8;

/// How a search ended. The details stay in the [`Search`] until the next query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    /// The timelines hold a flip sequence.
    Path,
    /// The two outcomes are equal.
    Equal,
    /// The variable at this position cannot reach its goal.
    Stuck(usize),
    /// The variables at these positions and their ancestors cannot all reach their goals.
    Conflict(Vec<usize>),
}

/// The buffers of a search. One serves any number of queries, on any nets.
#[derive(Debug, Default)]
pub(crate) struct Search {
    start: Vec<Value>,
    goal: Vec<Value>,
    stages: Stages,
}

impl Search {
    /// Decides whether `better` dominates `worse`. Both must fit the net.
    pub fn run(
        &mut self,
        net: &Flat,
        better: &Outcome,
        worse: &Outcome,
        meter: &mut Meter,
    ) -> Result<Finding, Exhausted> {
        for (values, outcome) in [(&mut self.start, worse), (&mut self.goal, better)] {
            values.clear();
            values.extend(net.vars().iter().map(|&var| outcome[var]));
        }
        self.stages.run(
            Query {
                net,
                start: &self.start,
                goal: &self.goal,
            },
            meter,
        )
    }

    /// After [`Finding::Path`], a flip sequence in which no variable could do with fewer flips.
    pub fn flips(&mut self, net: &Flat) -> Vec<Flip> {
        let query = Query {
            net,
            start: &self.start,
            goal: &self.goal,
        };
        let Stages {
            bounds,
            timelines,
            active,
            ..
        } = &mut self.stages;
        timelines.shorten(query, bounds, active, &mut rng(DEFAULT_SEED, 0));
        timelines
            .sequence(active)
            .map(|(x, to)| Flip {
                var: net.vars()[x],
                to,
            })
            .collect()
    }

    /// After [`Finding::Stuck`], what stands in the way of `x`.
    pub fn why_stuck(&self, net: &Flat, x: usize) -> Reason {
        let (from, to) = (self.start[x], self.goal[x]);
        let reaches = |rows: &[usize]| {
            let above = |from| {
                rows.iter().fold(ValueSet::EMPTY, |all, &row| {
                    all | net.rows(x)[row].better_than(from)
                })
            };
            let moves: Vec<ValueSet> = Value::range(net.size(x)).map(above).collect();
            sources(ValueSet::single(to), &moves).contains(from)
        };
        let (mut rows, mut confined, mut moving) = (vec![0], Vec::new(), Vec::new());
        for parent in net.parents(x) {
            let (var, all) = (
                net.vars()[parent.var()],
                ValueSet::full(net.size(parent.var())),
            );
            let alive = if parent.var() < x {
                self.stages.bounds.alive(parent.var())
            } else {
                all
            };
            multiply(&mut rows, alive.iter(), parent.stride());
            confined.extend((alive != all).then_some((var, alive)));
            moving.extend((alive.len() > 1).then_some(var));
        }
        let obstacle = if reaches(&rows) {
            Obstacle::Timing(moving)
        } else if reaches(&Vec::from_iter(0..net.rows(x).len())) {
            Obstacle::Parents(confined)
        } else {
            Obstacle::Table
        };
        Reason::Stuck {
            var: net.vars()[x],
            from,
            to,
            obstacle,
        }
    }
}

#[derive(Debug, Default)]
struct Stages {
    /// The variables that may have to flip, ascending.
    active: Vec<u32>,
    is_active: Vec<bool>,
    bounds: Bounds,
    timelines: Timelines,
}

impl Stages {
    fn run(&mut self, query: Query, meter: &mut Meter) -> Result<Finding, Exhausted> {
        if query.start == query.goal {
            return Ok(Finding::Equal);
        }
        if let Some(x) = self.bound(query, COARSE_GRID, meter)? {
            return Ok(Finding::Stuck(x));
        }
        let mut rng = rng(DEFAULT_SEED, 0);
        let mut patience = PATIENCE;
        self.timelines.reset(query.net.len(), SPARE_FLIPS);
        if self
            .timelines
            .search(query, &self.bounds, &self.active, patience, &mut rng, meter)?
        {
            return Ok(Finding::Path);
        }
        if let Some(x) = self.bound(query, FINE_GRID, meter)? {
            return Ok(Finding::Stuck(x));
        }
        self.timelines.reset(query.net.len(), SPARE_FLIPS);
        loop {
            if self.timelines.search(
                query,
                &self.bounds,
                &self.active,
                patience,
                &mut rng,
                meter,
            )? {
                return Ok(Finding::Path);
            }
            let steps = patience.saturating_mul(EXHAUST_RATIO);
            if let Some(finding) = within(steps, meter, |meter| self.exhaust(query, meter))? {
                return Ok(finding);
            }
            patience = patience.saturating_mul(2);
        }
    }

    /// Finds the active variables and bounds their flips. Gives one that cannot reach its goal.
    fn bound(
        &mut self,
        query: Query,
        cells: usize,
        meter: &mut Meter,
    ) -> Result<Option<usize>, Exhausted> {
        self.reduce(query, |_, _| true);
        let stuck = self.bounds.run(query, &self.active, cells, meter)?;
        if stuck.is_none() {
            self.reduce(query, |bounds, x| !bounds.is_frozen(x));
        }
        Ok(stuck)
    }

    /// Keeps the variables that differ and their ancestors, as far as they can flip at all. Nothing
    /// needs the flips of any other (suffix fixing; Boutilier et al., 2004).
    fn reduce(&mut self, query: Query, can_flip: impl Fn(&Bounds, usize) -> bool) {
        self.is_active.clear();
        self.is_active.extend(
            query
                .start
                .iter()
                .zip(query.goal)
                .map(|(start, goal)| start != goal),
        );
        mark_ancestors(query.net, &mut self.is_active, |x| {
            can_flip(&self.bounds, x)
        });
        self.active.clear();
        self.active
            .extend((0..query.net.len() as u32).filter(|&x| self.is_active[x as usize]));
    }

    /// Runs the complete method on ever larger parts around the trouble.
    fn exhaust(&mut self, query: Query, meter: &mut Meter) -> Result<Finding, Exhausted> {
        let ranked = self.most_troubled_first(query);
        let mut size = SMALLEST_PART;
        loop {
            let mut vars = ranked[..size.min(ranked.len())].to_vec();
            vars.sort_unstable();
            let part = Part::new(query.net, &vars, |x| self.bounds.alive(x), meter)?;
            let reach = pdr::reach(
                &part,
                &part.project(query.start),
                &part.project(query.goal),
                meter,
            );
            match reach? {
                Reach::Never(members) => {
                    return Ok(Finding::Conflict(
                        members.iter().map(|&member| vars[member]).collect(),
                    ));
                }
                Reach::Path(path) if vars.len() == ranked.len() => {
                    self.timelines
                        .load(query, path.into_iter().map(|step| part.lift(step)));
                    return Ok(Finding::Path);
                }
                Reach::Path(_) => size += size / 2,
            }
        }
    }

    /// The active variables by their trouble, of which a share passes on to the parents.
    fn most_troubled_first(&self, query: Query) -> Vec<usize> {
        let trouble = |x| u64::from(self.timelines.trouble(x)) << 16;
        let mut heap: BinaryHeap<_> = self
            .active
            .iter()
            .map(|&x| (trouble(x as usize), x as usize))
            .collect();
        let (mut ranked, mut waiting) = (Vec::new(), self.is_active.clone());
        while let Some((score, x)) = heap.pop() {
            if std::mem::take(&mut waiting[x]) {
                ranked.push(x);
                let parents = query.net.parents(x).iter().map(|parent| parent.var());
                heap.extend(
                    parents
                        .filter(|&y| waiting[y])
                        .map(|y| (trouble(y) + score * INHERITED / 16, y)),
                );
            }
        }
        ranked
    }
}

/// Marks the ancestors of the marked variables, but unmarks and goes no further at those that are
/// not to `keep`.
pub(crate) fn mark_ancestors(net: &Flat, marked: &mut [bool], keep: impl Fn(usize) -> bool) {
    // One backward pass does it, except that a cycle leads to parents that the pass has left behind.
    let mut behind = Vec::new();
    for front in (0..net.len()).rev() {
        marked[front] = marked[front] && keep(front);
        let mut next = marked[front].then_some(front);
        while let Some(x) = next {
            for y in net.parents(x).iter().map(|parent| parent.var()) {
                if y < front {
                    marked[y] = true;
                } else if !marked[y] && keep(y) {
                    marked[y] = true;
                    behind.push(y);
                }
            }
            next = behind.pop();
        }
    }
}

/// Does some work on a share of the budget. Running out of that share gives `None`.
fn within<T>(
    steps: u64,
    meter: &mut Meter,
    work: impl FnOnce(&mut Meter) -> Result<T, Exhausted>,
) -> Result<Option<T>, Exhausted> {
    let left = meter.remaining();
    let mut share = Budget {
        steps: Some(left.steps.map_or(steps, |left| left.min(steps))),
        ..left
    }
    .start();
    let result = work(&mut share);
    meter.spend(share.spent())?;
    match result {
        Err(Exhausted::Steps) => Ok(None),
        result => result.map(Some),
    }
}
