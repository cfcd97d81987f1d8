//! One row's order, from verdicts on pairs of values that may contradict each other.

use cpnet_core::{Order, Value, ValueSet};

/// A strict partial order that grows a pair at a time and refuses what would make a cycle.
/// Offering the strongest verdicts first is Tideman's ranked pairs.
#[derive(Clone, Debug)]
pub(crate) struct RankedPairs {
    above: Vec<ValueSet>,
    below: Vec<ValueSet>,
}

impl RankedPairs {
    pub fn new(size: usize) -> Self {
        Self {
            above: vec![ValueSet::EMPTY; size],
            below: vec![ValueSet::EMPTY; size],
        }
    }

    /// Ranked pairs over verdicts of the form (strength, better, worse).
    pub fn from_verdicts(size: usize, mut verdicts: Vec<(f64, Value, Value)>) -> Self {
        verdicts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ranking = Self::new(size);
        for (_, better, worse) in verdicts {
            ranking.offer(better, worse);
        }
        ranking
    }

    /// Puts `better` above `worse`, unless the two are compared already.
    pub fn offer(&mut self, better: Value, worse: Value) {
        if self.prefers(better, worse) || self.prefers(worse, better) {
            return;
        }
        let upper = &self.above[better.index()] | ValueSet::single(better);
        let lower = &self.below[worse.index()] | ValueSet::single(worse);
        for value in lower.iter() {
            self.above[value.index()] |= &upper;
        }
        for value in upper.iter() {
            self.below[value.index()] |= &lower;
        }
    }

    pub fn prefers(&self, better: Value, worse: Value) -> bool {
        self.above[worse.index()].contains(better)
    }

    /// Whether some third value lies between the two, so that their order follows from others.
    pub fn implies(&self, a: Value, b: Value) -> bool {
        let between = |a: Value, b: Value| self.below[a.index()].intersects(&self.above[b.index()]);
        between(a, b) || between(b, a)
    }

    /// How far apart the two values are likely to end up. The closest make the best question.
    pub fn distance(&self, a: Value, b: Value) -> usize {
        let height =
            |v: Value| self.below[v.index()].len() as isize - self.above[v.index()].len() as isize;
        height(a).abs_diff(height(b))
    }

    pub fn order(&self) -> Order {
        Order::closure(self.above.len(), |value| self.above[value.index()].clone())
            .expect("no cycle was let in")
    }
}
