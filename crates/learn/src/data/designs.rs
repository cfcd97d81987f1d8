//! Pairs of outcomes, each with all the answers about it.

use cpnet_core::{CpNet, Outcome};
use rustc_hash::FxHashMap;

/// Two different outcomes, with the weight of the answers that preferred each.
#[derive(Clone, Copy, Debug)]
pub struct Design<'a> {
    pub sides: [&'a Outcome; 2],
    pub wins: [f64; 2],
    /// The number of those answers.
    pub answers: [usize; 2],
}

impl<'a> Design<'a> {
    pub(crate) fn new(better: &'a Outcome, worse: &'a Outcome, count: usize, weight: f64) -> Self {
        Self {
            sides: [better, worse],
            wins: [count as f64 * weight, 0.0],
            answers: [count, 0],
        }
    }

    /// One for each two outcomes, in the order in which they first appear, the winner first.
    pub(crate) fn merge(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (mut places, mut merged) = (FxHashMap::default(), Vec::<Self>::new());
        for design in all {
            let design = design.turned_if(design.sides[0] > design.sides[1]);
            let at = *places.entry(design.sides).or_insert(merged.len());
            match merged.get_mut(at) {
                Some(known) => {
                    for side in 0..2 {
                        known.wins[side] += design.wins[side];
                        known.answers[side] += design.answers[side];
                    }
                }
                None => merged.push(design),
            }
        }
        let winner_first = |design: Self| design.turned_if(design.wins[0] < design.wins[1]);
        merged.into_iter().map(winner_first).collect()
    }

    fn turned_if(mut self, turn: bool) -> Self {
        if turn {
            self.sides.reverse();
            self.wins.reverse();
            self.answers.reverse();
        }
        self
    }

    pub(crate) fn total(&self) -> f64 {
        self.wins[0] + self.wins[1]
    }

    pub(crate) fn is_swap(&self) -> bool {
        self.sides[0].differences(self.sides[1]).nth(1).is_none()
    }

    /// Whether an acyclic net sees a trade-off here: among the variables that differ while none of
    /// their ancestors does, some favour one side and some the other.
    pub(crate) fn is_trade_off(&self, net: &CpNet) -> bool {
        if self.is_swap() {
            return false;
        }
        let (mut touched, mut favoured) = (vec![false; net.variables().len()], [false; 2]);
        let [first, second] = self.sides;
        for &var in net.graph().order().expect("learned nets are acyclic") {
            let (table, a, b) = (net.table(var), first[var], second[var]);
            let below_a_difference = table.parents().iter().any(|parent| touched[parent.index()]);
            touched[var.index()] = below_a_difference || a != b;
            if !below_a_difference && a != b {
                favoured[0] |= table.at(first).prefers(a, b);
                favoured[1] |= table.at(first).prefers(b, a);
                if favoured == [true; 2] {
                    return true;
                }
            }
        }
        false
    }
}
