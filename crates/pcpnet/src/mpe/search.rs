//! Depth-first AND/OR branch and bound with caching (Marinescu and Dechter, 2009),
//! keeping the few best solutions of each subtree.

use cpnet_core::{Exhausted, Meter};
use rustc_hash::FxHashMap;

use super::buckets::Buckets;
use super::factor::{entries, index};
use super::solutions::{EMPTY, Id, Solutions};
use super::tree::Tree;
use super::{Exact, Goal, Oracle, Problem};

/// Larger contexts are too seldom met twice to pay for the look-up.
const MAX_CONTEXT_ENTRIES: usize = 1 << 24;

/// A variable being tried, value by value.
struct Frame {
    var: usize,
    /// The most excess that the caller has use for.
    limit: f64,
    /// The same, lowered as solutions are found.
    threshold: f64,
    /// Where its untried values start in `Search::options`.
    options: usize,
    /// Where the results of its children start in `Search::solved`.
    solved: usize,
    /// The excess of the current value.
    excess: f64,
    /// That excess and the least of each child solved so far.
    spent: f64,
    /// Best first.
    found: Vec<Id>,
}

/// What is known of a subtree in one context: its best solutions up to `limit`.
struct Known {
    limit: f64,
    found: Vec<Id>,
}

/// Why a search ended without a proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stop {
    pub cause: Exhausted,
    /// The variables above it that still had another value to try.
    pub open_branches: usize,
}

pub(crate) struct Search<'a> {
    problem: &'a Problem,
    tree: &'a Tree,
    buckets: &'a Buckets,
    goal: Goal,
    solutions: Solutions<'a>,
    assignment: Vec<usize>,
    contexts: Vec<Option<&'a [usize]>>,
    cache: FxHashMap<(usize, usize), Known>,
    frames: Vec<Frame>,
    /// The untried values of all frames with their excess, each frame's best last.
    options: Vec<(f64, usize)>,
    solved: Vec<Vec<Id>>,
    /// Set once work has run out: what is open is then completed greedily.
    stopped: Option<Stop>,
}

impl<'a> Search<'a> {
    pub fn new(
        problem: &'a Problem,
        tree: &'a Tree,
        buckets: &'a Buckets,
        exact: Exact<'a>,
        goal: Goal,
    ) -> Self {
        let small = |context: &&[usize]| entries(context, &problem.sizes) <= MAX_CONTEXT_ENTRIES;
        Search {
            problem,
            tree,
            buckets,
            goal,
            solutions: Solutions::new(problem, tree, exact, buckets.tolerance),
            assignment: vec![0; tree.root() + 1],
            contexts: tree
                .context
                .iter()
                .map(|c| c.as_deref().filter(small))
                .collect(),
            cache: FxHashMap::default(),
            frames: Vec::new(),
            options: Vec::new(),
            solved: Vec::new(),
            stopped: None,
        }
    }

    /// The best assignments that cost at most `limit`, and whether that is proven.
    /// It makes at most `steps` table look-ups. Without a proof, the oracle may refuse some.
    pub fn run(
        mut self,
        limit: f64,
        steps: u64,
        oracle: Oracle,
        meter: &mut Meter,
    ) -> (Vec<Vec<usize>>, Result<(), Stop>) {
        let root = self.tree.root();
        let last_tied = self.tree.order.iter().find(|&&v| self.problem.is_tied(v));
        let lookups: Vec<_> = (0..=root)
            .map(|v| 1 + self.buckets.lookups(self.problem, v))
            .collect();
        let end = meter.spent().saturating_add(steps);
        let mut result = self.open(root, limit - self.buckets.bound + self.buckets.tolerance);
        while let Some(frame) = self.frames.last_mut() {
            let (var, solved) = (frame.var, self.solved.len() - frame.solved);
            result = match result {
                Some(found) if found.is_empty() => self.next_value(),
                Some(found) => {
                    let costs = found.iter().map(|&id| self.solutions.cost(id));
                    frame.spent += costs.fold(f64::INFINITY, f64::min);
                    self.solved.push(found);
                    None
                }
                None if solved == 0
                    && self.problem.is_tied(var)
                    && !self.is_admitted(oracle, Some(&var) == last_tied, meter) =>
                {
                    self.next_value()
                }
                None => match self.tree.children[var].get(solved) {
                    Some(&child) => {
                        let frame = &self.frames[self.frames.len() - 1];
                        let limit = frame.threshold - frame.spent;
                        self.pay(lookups[child], end, meter);
                        self.open(child, limit)
                    }
                    None => {
                        self.collect();
                        let work = self.solutions.take_work();
                        self.pay(work, end, meter);
                        self.next_value()
                    }
                },
            };
        }
        let found = result.into_iter().flatten();
        (
            found.map(|id| self.solutions.assignment(id)).collect(),
            self.stopped.map_or(Ok(()), Err),
        )
    }

    fn pay(&mut self, steps: usize, end: u64, meter: &mut Meter) {
        // An entry of the cache has its list, and room for the table to double.
        let bytes = self.buckets.bytes() + self.solutions.bytes() + 200 * self.cache.len();
        let refused = meter.spend(steps as u64).and(meter.hold(bytes)).err();
        let overdue = (meter.spent() > end).then_some(Exhausted::Steps);
        if let Some(cause) = refused.or(overdue) {
            self.stop(cause);
        }
    }

    /// Whether the values of the tied variables so far may be kept.
    fn is_admitted(&mut self, oracle: Oracle, is_last: bool, meter: &mut Meter) -> bool {
        let vars = self.frames.iter().map(|frame| frame.var);
        let tied = vars.filter(|&var| self.problem.is_tied(var));
        let mut values = tied.map(|var| (var, self.assignment[var]));
        self.hurried()
            || oracle(&mut values, is_last, meter).unwrap_or_else(|cause| {
                self.stop(cause);
                true
            })
    }

    fn stop(&mut self, cause: Exhausted) {
        if self.stopped.is_none() {
            self.stopped = Some(Stop {
                cause,
                open_branches: self.open_branches(),
            });
        }
    }

    fn open_branches(&self) -> usize {
        let is_open = |pair: &&[Frame]| {
            let untried = &self.options[pair[0].options..pair[1].options];
            untried.iter().any(|option| option.0 <= pair[0].threshold)
        };
        self.frames.windows(2).filter(is_open).count()
    }

    fn hurried(&self) -> bool {
        self.stopped.is_some()
    }

    /// Starts on the subtree of `var`, and returns its solutions if they are known at once.
    fn open(&mut self, var: usize, limit: f64) -> Option<Vec<Id>> {
        let limit = if self.hurried() {
            f64::MAX
        } else {
            limit.min(f64::MAX)
        };
        let known = self.key(var).and_then(|key| self.cache.get(&key));
        if let Some(known) = known.filter(|known| known.limit >= limit) {
            let useful = |&id: &Id| self.solutions.cost(id) <= limit;
            return Some(known.found.iter().copied().filter(useful).collect());
        }
        let (start, sizes) = (self.options.len(), &self.problem.sizes);
        self.options.extend(
            (0..sizes.get(var).copied().unwrap_or(1))
                .rev()
                .map(|value| (0.0, value)),
        );
        let options = &mut self.options[start..];
        self.buckets
            .add_excess(var, &self.assignment, sizes, options);
        options.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.frames.push(Frame {
            var,
            limit,
            threshold: limit,
            options: start,
            solved: self.solved.len(),
            excess: 0.0,
            spent: 0.0,
            found: Vec::new(),
        });
        if self.try_value() { None } else { self.close() }
    }

    fn key(&self, var: usize) -> Option<(usize, usize)> {
        self.contexts[var]
            .map(|context| (var, index(context, &self.assignment, &self.problem.sizes)))
    }

    /// Moves on to the next value, or returns the frame's solutions if none is left.
    fn next_value(&mut self) -> Option<Vec<Id>> {
        if !self.hurried() && self.try_value() {
            None
        } else {
            self.close()
        }
    }

    fn try_value(&mut self) -> bool {
        let Some(frame) = self.frames.last_mut() else {
            return false;
        };
        self.solved.truncate(frame.solved);
        while self.options.len() > frame.options
            && let Some((excess, value)) = self.options.pop_if(|option| option.0 <= frame.threshold)
        {
            self.assignment[frame.var] = value;
            frame.excess = excess
                + self
                    .buckets
                    .remainder(self.problem, frame.var, &self.assignment);
            frame.spent = frame.excess;
            if frame.excess <= frame.threshold {
                return true;
            }
        }
        false
    }

    fn close(&mut self) -> Option<Vec<Id>> {
        let Frame {
            var,
            limit,
            threshold,
            options,
            solved,
            found,
            ..
        } = self.frames.pop()?;
        self.options.truncate(options);
        self.solved.truncate(solved);
        if let Some(key) = self.key(var) {
            // If its own solutions set the threshold, a higher limit would add none.
            let limit = if threshold < limit { f64::MAX } else { limit };
            self.cache.insert(
                key,
                Known {
                    limit,
                    found: found.clone(),
                },
            );
        }
        Some(found)
    }

    /// Adds the solutions with the current value, now that every child has some.
    fn collect(&mut self) {
        let Some(mut frame) = self.frames.pop() else {
            return;
        };
        let children = self.solved.split_off(frame.solved).into_iter();
        let below = children.reduce(|a, b| self.combine(&a, &b, frame.var));
        let mut place = 0;
        for below in below.unwrap_or_else(|| vec![EMPTY]) {
            if frame.excess + self.solutions.cost(below) <= frame.threshold || self.hurried() {
                let id = self.solutions.choice(
                    frame.var,
                    self.assignment[frame.var],
                    frame.excess,
                    below,
                );
                place = self.insert(&mut frame.found, place, id, frame.var);
            }
        }
        frame.threshold = frame.threshold.min(self.threshold(&frame.found));
        frame
            .found
            .retain(|&id| self.hurried() || self.solutions.cost(id) <= frame.threshold);
        self.frames.push(frame);
    }

    /// The best pairs from the solutions of two independent parts below `top`.
    fn combine(&mut self, first: &[Id], second: &[Id], top: usize) -> Vec<Id> {
        let mut best = Vec::new();
        for (i, &a) in first.iter().enumerate() {
            let mut place = i.min(best.len());
            // The pair (i, j) comes after the (i + 1)(j + 1) - 1 others up to it.
            for &b in second.iter().take(self.goal.keep / (i + 1)) {
                if self.solutions.cost(a) + self.solutions.cost(b) <= self.threshold(&best) {
                    let id = self.solutions.both(a, b);
                    place = self.insert(&mut best, place, id, top);
                }
            }
        }
        best
    }

    /// Puts `id` in its place, which is not before `from`, and returns the next one.
    fn insert(&mut self, best: &mut Vec<Id>, from: usize, id: Id, top: usize) -> usize {
        let before = |&other: &Id| {
            self.solutions
                .compare(other, id, top, &self.assignment)
                .is_lt()
        };
        let place = from + best[from..].partition_point(before);
        best.insert(place, id);
        best.truncate(self.goal.keep);
        best.len().min(place + 1)
    }

    /// The cost above which a solution cannot join `best`.
    fn threshold(&self, best: &[Id]) -> f64 {
        let cost = |&id: &Id| self.solutions.cost(id) + self.buckets.tolerance;
        self.goal.rival(best).map_or(f64::MAX, cost)
    }
}
