//! The search for one query, and the evidence for what it finds.

mod bounds;
mod descent;
mod direct;
mod draft;
mod event;
mod frontiers;
mod jumps;
mod patterns;
mod pdr;
mod polytree;
mod precedence;
mod shortest;
mod specialists;
mod stages;
mod timelines;
mod useful;
mod visited;
mod viterbi;
mod walks;
mod windows;

use cpnet_core::{Exhausted, Meter, Outcome, Step, Value, ValueSet};

#[cfg(feature = "pcp")]
pub(crate) use self::bounds::Bounds as FlipBounds;
use self::bounds::sources;
use self::stages::Stages;
use crate::flat::{Flat, Query, multiply};
use crate::{Obstacle, Reason};

/// How a search ended. The details stay in the [`Search`] until the next query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    /// There is a flip sequence.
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
        self.stages.shorten(query);
    }

    /// After [`shorten`](Self::shorten), makes the sequence one of the shortest.
    pub fn minimise(&mut self, net: &Flat, meter: &mut Meter) -> Result<(), Exhausted> {
        let query = Query {
            net,
            start: &self.start,
            goal: &self.goal,
        };
        self.stages.minimise(query, meter)
    }

    /// After [`Finding::Path`], the flip sequence.
    pub fn steps(&self, net: &Flat) -> Vec<Step> {
        net.steps(&self.stages.sequence())
    }

    /// After [`Finding::Stuck`], what stands in the way of `x`.
    pub fn why_stuck(&self, net: &Flat, x: usize) -> Reason {
        let (start, goal) = (&self.start[..], &self.goal[..]);
        let (from, to) = (start[x], goal[x]);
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
            let alive = &self
                .stages
                .bounds
                .alive_above(Query { net, start, goal }, parent.var());
            multiply(&mut rows, alive.iter(), parent.stride());
            confined.extend((*alive != all).then(|| (var, alive.clone())));
            moving.extend((alive.len() > 1).then_some(var));
        }
        let mut obstacle = if reaches(&rows) {
            Obstacle::Timing(moving)
        } else if reaches(&Vec::from_iter(0..net.rows(x).len())) {
            Obstacle::Parents(confined)
        } else {
            Obstacle::Table
        };
        let rules = net.all_rules().iter();
        let rules = rules.filter(|rule| rule.outweighs(net.vars()[x]));
        let mut by = Vec::from_iter(rules.map(|rule| rule.stated.var()));
        if !by.is_empty() {
            by.sort_unstable();
            by.dedup();
            obstacle = Obstacle::Outweighed {
                by,
                own: Box::new(obstacle),
            };
        }
        Reason::Stuck {
            var: net.vars()[x],
            from,
            to,
            obstacle,
        }
    }
}
