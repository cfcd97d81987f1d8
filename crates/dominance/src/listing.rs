//! Searches that visit the outcomes of a small part one by one.

use cpnet_core::{Exhausted, Meter, Value};

use crate::change::{Change, Loop, Reach};
use crate::part::Part;

/// A rule with more outcomes to jump to than this leads there through a hub.
const MAX_DIRECT: usize = 8;

/// The steps of a part as a graph. Its first nodes are the outcomes, by number. The others are
/// *hubs*: a hub leads to all outcomes that differ only in some members, so that the steps which let
/// those jump need not each list them.
pub(crate) struct Listing<'a> {
    part: &'a Part,
    strides: Vec<usize>,
    outcomes: usize,
    /// The distinct sets of members that rules outweigh. Set `s` has the nodes from
    /// `(s + 1) * outcomes` on, each numbered as its outcome with their first values.
    sets: Vec<&'a [usize]>,
    /// For each member and rule, its set, unless it needs no hubs.
    hubs: Vec<Vec<Option<usize>>>,
    /// The last outcome that was expanded.
    at: Vec<Value>,
}

impl<'a> Listing<'a> {
    /// The graph in which each member's value adds so much to the number of an outcome.
    pub fn new(part: &'a Part, strides: Vec<usize>) -> Self {
        let count = |set: &[usize]| {
            set.iter()
                .map(|&y| part.members[y].size())
                .product::<usize>()
        };
        let rules = part.members.iter().flat_map(|member| &member.rules);
        let mut sets = Vec::from_iter(rules.map(|rule| &rule.outweighs[..]));
        sets.retain(|set| count(set) > MAX_DIRECT);
        sets.sort_unstable();
        sets.dedup();
        let hubs = part.members.iter().map(|member| {
            let rules = member.rules.iter();
            (rules.map(|rule| sets.binary_search(&&rule.outweighs[..]).ok())).collect()
        });
        Self {
            part,
            strides,
            outcomes: part.outcomes(),
            hubs: hubs.collect(),
            sets,
            at: Vec::new(),
        }
    }

    /// One more than the greatest number of a node.
    pub fn nodes(&self) -> usize {
        self.outcomes.saturating_mul(self.sets.len() + 1)
    }

    pub fn is_outcome(&self, node: usize) -> bool {
        node < self.outcomes
    }

    fn number(&self, outcome: &[Value]) -> usize {
        let digits = outcome.iter().zip(&self.strides);
        digits.map(|(value, stride)| value.index() * stride).sum()
    }

    fn outcome(&self, number: usize) -> impl Iterator<Item = Value> + use<'_, 'a> {
        digits(self.part, &self.strides, number)
    }

    /// Calls `visit` with each node that an edge leads to.
    pub fn successors(&mut self, node: usize, mut visit: impl FnMut(usize)) {
        if !self.is_outcome(node) {
            let set = self.sets[node / self.outcomes - 1];
            return self.spread(node % self.outcomes, set, &mut visit);
        }
        self.at.clear();
        self.at.extend(digits(self.part, &self.strides, node));
        let (at, place) = (&self.at, |x: usize, value: Value| {
            self.strides[x] * value.index()
        });
        for (x, member) in self.part.members.iter().enumerate() {
            for to in member.moves(member.row(at), at[x]).iter() {
                let next = node - place(x, at[x]) + place(x, to);
                visit(next);
                for (rule, hub) in member.rules.iter().zip(&self.hubs[x]) {
                    if rule.covers(at, x, to) {
                        let held: usize = rule.outweighs.iter().map(|&y| place(y, at[y])).sum();
                        match hub {
                            Some(set) => visit((set + 1) * self.outcomes + next - held),
                            None => self.spread(next - held, &rule.outweighs, &mut visit),
                        }
                    }
                }
            }
        }
    }

    /// Visits the outcomes with any values of these members, from the one with their first.
    fn spread(&self, first: usize, members: &[usize], visit: &mut impl FnMut(usize)) {
        let Some((&y, rest)) = members.split_first() else {
            return visit(first);
        };
        for value in 0..self.part.members[y].size() {
            self.spread(first + value * self.strides[y], rest, visit);
        }
    }

    /// The changes along a path of nodes.
    fn changes(&self, nodes: impl Iterator<Item = usize>) -> Vec<Change> {
        let outcomes = nodes.filter(|&node| self.is_outcome(node));
        let outcomes = Vec::from_iter(outcomes.map(|node| Vec::from_iter(self.outcome(node))));
        let steps = outcomes.windows(2);
        steps
            .flat_map(|two| self.part.step(&two[0], &two[1]))
            .collect()
    }
}

fn digits<'a>(part: &'a Part, strides: &'a [usize], number: usize) -> impl Iterator<Item = Value> {
    (part.members.iter().zip(strides)).map(move |(member, &stride)| {
        Value::new((number as u32 / stride as u32 % member.size() as u32) as usize)
    })
}

/// Decides whether steps lead from `start` to `goal`, by breadth-first search.
pub(crate) fn reach(
    part: &Part,
    start: &[Value],
    goal: &[Value],
    meter: &mut Meter,
) -> Result<Reach, Exhausted> {
    const UNSEEN: usize = usize::MAX;
    let mut listing = Listing::new(part, part.strides());
    let (first, last) = (listing.number(start), listing.number(goal));
    meter.hold(listing.nodes().saturating_mul(size_of::<usize>()))?;
    let mut sources = vec![UNSEEN; listing.nodes()];
    sources[first] = first;
    let (mut queue, mut done, mut visited) = (vec![first], 0, Vec::new());
    while sources[last] == UNSEEN {
        let Some(&node) = queue.get(done) else {
            return Ok(Reach::Never(conflict(&visited, goal)));
        };
        meter.spend(part.facts() as u64)?;
        listing.successors(node, |next| {
            if sources[next] == UNSEEN {
                sources[next] = node;
                queue.push(next);
            }
        });
        if listing.is_outcome(node) {
            visited.extend_from_slice(&listing.at);
        }
        done += 1;
    }
    let back = |&node: &usize| (node != first).then(|| sources[node]);
    let nodes = Vec::from_iter(std::iter::successors(Some(last), back));
    Ok(Reach::Path(listing.changes(nodes.into_iter().rev())))
}

/// Members, none of which can be left out, on which no visited outcome agrees with the goal.
fn conflict(visited: &[Value], goal: &[Value]) -> Vec<usize> {
    let outcomes = || visited.chunks_exact(goal.len());
    let differences = |outcome: &[Value]| outcome.iter().zip(goal).filter(|(a, b)| a != b).count();
    let mut left: Vec<usize> = outcomes().map(differences).collect();
    let needed = |&x: &usize| {
        let needed = outcomes()
            .zip(&left)
            .any(|(outcome, &left)| left == 1 && outcome[x] != goal[x]);
        if !needed {
            outcomes()
                .zip(&mut left)
                .for_each(|(outcome, left)| *left -= usize::from(outcome[x] != goal[x]));
        }
        needed
    };
    (0..goal.len()).filter(needed).collect()
}

/// Finds an improving cycle, if there is one, by depth-first search.
pub(crate) fn cycle(listing: &mut Listing, meter: &mut Meter) -> Result<Option<Loop>, Exhausted> {
    #[derive(Clone, Copy, PartialEq, Eq)]
    enum State {
        New,
        Open,
        Done,
    }
    meter.hold(listing.nodes())?;
    let mut states = vec![State::New; listing.nodes()];
    // A node stays on the stack, below its successors, for as long as it is open.
    let (mut stack, mut path) = (Vec::new(), Vec::new());
    for root in 0..listing.outcomes {
        stack.push(root);
        while let Some(&node) = stack.last() {
            if states[node] != State::New {
                stack.pop();
                path.pop_if(|last| *last == node);
                states[node] = State::Done;
                continue;
            }
            states[node] = State::Open;
            path.push(node);
            let (before, mut closing) = (stack.len(), None);
            listing.successors(node, |next| match states[next] {
                State::New => stack.push(next),
                State::Open => closing = Some(next),
                State::Done => {}
            });
            if let Some(first) = closing {
                let mut nodes = Vec::from_iter(path.into_iter().skip_while(|&node| node != first));
                nodes.retain(|&node| listing.is_outcome(node));
                return Ok(Some(Loop {
                    start: listing.outcome(nodes[0]).collect(),
                    changes: listing.changes(nodes.iter().chain(&nodes[..1]).copied()),
                }));
            }
            meter.spend((listing.part.facts() + stack.len() - before) as u64)?;
            meter.hold(states.len() + size_of_val(&stack[..]))?;
        }
    }
    Ok(None)
}
