//! The steps that a search forwards has to try.
//!
//! A variable that may jump does not do so at once. It becomes *open*, which stands for all of its
//! values, until a later step needs one of them.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Value};

use super::visited::Packing;
use crate::budget::boundless;
use crate::change::Change;
use crate::part::{Member, Part};

/// A flip, the rule that it uses, and the values that it needs of open members.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub member: usize,
    pub to: Value,
    rule: Option<usize>,
    settled: Range<usize>,
}

/// The moves of a part that leaves nothing out. The buffers are reused from outcome to outcome.
pub(super) struct Useful<'a> {
    part: &'a Part,
    pub goal: Vec<Value>,
    pub packing: Packing,
    /// For each member, those that outweigh it.
    outweighers: Vec<Vec<usize>>,
    /// Whether a member is an ancestor of one that is off its goal.
    needed: Vec<bool>,
    stack: Vec<usize>,
    pub moves: Vec<Move>,
    settled: Vec<(usize, Value)>,
}

/// The value that says that a member is open.
fn open(member: &Member) -> Value {
    Value::new(member.size())
}

impl<'a> Useful<'a> {
    pub fn new(part: &'a Part, goal: Vec<Value>) -> Self {
        let outweighers = part.outweighers();
        let sizes = (part.members.iter().zip(&outweighers))
            .map(|(member, others)| member.size() + usize::from(!others.is_empty()));
        Self {
            part,
            goal,
            packing: Packing::new(sizes),
            outweighers,
            needed: Vec::new(),
            stack: Vec::new(),
            moves: Vec::new(),
            settled: Vec::new(),
        }
    }

    fn is_off(&self, at: &[Value], x: usize) -> bool {
        at[x] != self.goal[x] && at[x] != open(&self.part.members[x])
    }

    pub fn has_arrived(&self, at: &[Value]) -> bool {
        !(0..at.len()).any(|x| self.is_off(at, x))
    }

    /// Fills `moves`, ascending, so that some shortest sequence begins with one of them. Only members
    /// that are off their goals and their ancestors flip, and one that is no such ancestor goes
    /// straight to its goal as soon as it can (suffix fixing, in Boutilier et al., 2004).
    pub fn find(&mut self, at: &mut [Value], meter: &mut Meter) -> Result<(), Exhausted> {
        let members = &self.part.members;
        self.needed.clear();
        self.needed.resize(at.len(), false);
        let mut work = at.len();
        for first in 0..at.len() {
            self.stack.extend(self.is_off(at, first).then_some(first));
            while let Some(x) = self.stack.pop() {
                work += self.outweighers[x].len();
                for y in members[x]
                    .reads()
                    .chain(self.outweighers[x].iter().copied())
                {
                    if !std::mem::replace(&mut self.needed[y], true) && !self.is_off(at, y) {
                        self.stack.push(y);
                    }
                }
            }
        }
        self.moves.clear();
        self.settled.clear();
        for (x, member) in members.iter().enumerate() {
            if !self.needed[x] && !self.is_off(at, x) {
                continue;
            }
            let first = self.moves.len();
            // A rule that always holds leaves every choice that the bare flip leaves.
            let bare = !member.rules.iter().any(|rule| rule.always_holds());
            for rule in (bare.then_some(None).into_iter()).chain((0..member.rules.len()).map(Some))
            {
                self.settle(at, x, rule, meter)?;
            }
            let straight = |step: &&Move| step.to == self.goal[x] && step.settled.is_empty();
            if !self.needed[x]
                && self.outweighers[x].is_empty()
                && let Some(step) = self.moves[first..].iter().find(straight).cloned()
            {
                self.moves.clear();
                self.moves.push(step);
                break;
            }
        }
        meter.spend(work as u64)
    }

    /// Adds the moves of `x` under a rule, for all values of the open members that they read.
    fn settle(
        &mut self,
        at: &mut [Value],
        x: usize,
        rule: Option<usize>,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let (members, member) = (&self.part.members, &self.part.members[x]);
        let tests = rule.iter().flat_map(|&rule| &member.rules[rule].when);
        let read = member.parents.iter().map(|link| link.var());
        let mut read = read.chain(tests.map(|test| test.0)).chain([x]);
        if let Some(y) = read.find(|&y| at[y] == open(&members[y])) {
            self.stack.push(y);
            for value in members[y].domain() {
                at[y] = value;
                self.settle(at, x, rule, meter)?;
            }
            at[y] = open(&members[y]);
            self.stack.pop();
            return meter.hold(size_of_val(&self.moves[..]) + size_of_val(&self.settled[..]));
        }
        let mut work = self.stack.len();
        let first = self.settled.len();
        self.settled.extend(self.stack.iter().map(|&y| (y, at[y])));
        for to in member.moves(member.row(at), at[x]).iter() {
            if rule.is_none_or(|rule| member.rules[rule].covers(at, x, to)) {
                work += 4 + rule.map_or(0, |rule| member.rules[rule].outweighs.len());
                self.moves.push(Move {
                    member: x,
                    to,
                    rule,
                    settled: first..self.settled.len(),
                });
            }
        }
        meter.spend(work as u64)
    }

    /// What a move changes, in order.
    fn effects(&self, step: &Move) -> impl Iterator<Item = (usize, Value)> {
        let members = &self.part.members;
        let rule = step.rule.map(|rule| &members[step.member].rules[rule]);
        let opened = rule.into_iter().flat_map(|rule| &rule.outweighs);
        (self.settled[step.settled.clone()].iter().copied())
            .chain([(step.member, step.to)])
            .chain(opened.map(|&y| (y, open(&members[y]))))
    }

    /// Makes `next` the packed outcome after a move from `packed`.
    pub fn apply(&self, step: &Move, packed: &[u64], next: &mut Vec<u64>) {
        next.clear();
        next.extend(packed.iter().copied());
        (self.effects(step)).for_each(|(x, value)| self.packing.set(next, x, value));
    }

    /// The changes that end on the goal, from the packed outcomes before each move, last first.
    pub fn changes<'p>(&mut self, before: impl Iterator<Item = &'p [u64]>) -> Vec<Change> {
        let (members, mut after, mut steps) = (&self.part.members, self.goal.clone(), Vec::new());
        for packed in before {
            let mut at = Vec::from_iter((0..after.len()).map(|x| self.packing.get(packed, x)));
            self.find(&mut at, &mut boundless())
                .expect("the budget has no limit");
            let leads_there = |step: &&Move| {
                let mut next = at.clone();
                self.effects(step).for_each(|(x, value)| next[x] = value);
                (0..at.len()).all(|x| next[x] == after[x] || next[x] == open(&members[x]))
            };
            let step = self.moves.iter().find(leads_there);
            let step = step.expect("the search made one of these moves");
            (self.settled[step.settled.clone()].iter()).for_each(|&(x, value)| at[x] = value);
            let mut changes = vec![Change::flip(step.member, step.to)];
            for x in 0..at.len() {
                if at[x] == open(&members[x]) {
                    at[x] = after[x];
                } else if at[x] != after[x] && x != step.member {
                    changes.push(Change::jump(x, after[x]));
                }
            }
            steps.push(changes);
            after = at;
        }
        steps.into_iter().rev().flatten().collect()
    }
}
