//! The search for one query, and the evidence for what it finds.

mod bounds;
mod pdr;
mod stages;
mod timelines;
mod viterbi;
mod windows;

use cpnet_core::{DEFAULT_SEED, Exhausted, Flip, Meter, Outcome, Value, ValueSet, rng};

use self::bounds::sources;
use self::stages::Stages;
use crate::flat::{Flat, Query, multiply};
use crate::{Obstacle, Reason};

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

    /// After [`Finding::Path`], drops flips until no variable could do with fewer.
    pub fn shorten(&mut self, net: &Flat) {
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
    }

    /// After [`Finding::Path`], the flip sequence.
    pub fn flips(&self, net: &Flat) -> Vec<Flip> {
        let steps = self.stages.timelines.sequence(&self.stages.active);
        steps.map(|step| net.flip(step)).collect()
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
                &all
            };
            multiply(&mut rows, alive.iter(), parent.stride());
            confined.extend((*alive != all).then(|| (var, alive.clone())));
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
