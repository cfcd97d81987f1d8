//! The whole dominance relation of a small net.

use cpnet_core::{CpNet, Outcome, ValueSet, Variables};
use fixedbitset::FixedBitSet;

use crate::budget::boundless;
use crate::flat::Flat;
use crate::listing::Listing;
use crate::part::Part;

/// Every dominance of a small net, as a bit for each pair of outcomes.
///
/// Outcomes are numbered in the order of [`Variables::outcomes`]: the last variable changes
/// fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relation {
    variables: Variables,
    above: Vec<FixedBitSet>,
}

/// A net has more outcomes than [`Relation::MAX_OUTCOMES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the net has more than {} outcomes, too many to compare every two",
    Relation::MAX_OUTCOMES
)]
pub struct TooManyOutcomes;

impl Relation {
    /// The most outcomes: those of 16 binary variables, whose relation takes 512 MiB.
    pub const MAX_OUTCOMES: usize = 1 << 16;

    /// The transitive closure of a net's improving steps.
    pub fn new(net: &CpNet) -> Result<Self, TooManyOutcomes> {
        let variables = net.variables();
        let count = (variables.outcome_count()).filter(|&count| count <= Self::MAX_OUTCOMES as u64);
        let count = count.ok_or(TooManyOutcomes)? as usize;
        let flat = Flat::of_net(net);
        let mut strides = vec![0; flat.len()];
        variables.vars().rev().fold(1, |stride, var| {
            strides[flat.position(var)] = stride;
            stride * variables.size(var)
        });
        let (all, full) = (Vec::from_iter(0..flat.len()), |x| {
            ValueSet::full(flat.size(x))
        });
        let part = Part::new(&flat, &all, full, &mut boundless()).expect("the budget has no limit");
        Ok(Self {
            variables: variables.clone(),
            above: Closure::new(Listing::new(&part, strides), count).finish(),
        })
    }

    /// Whether `better` dominates `worse`. An outcome that does not fit the net dominates none.
    pub fn dominates(&self, better: &Outcome, worse: &Outcome) -> bool {
        let indices = self.index(better).zip(self.index(worse));
        indices.is_some_and(|(better, worse)| self.above[worse].contains(better))
    }

    /// For each outcome by its number, the numbers of the outcomes that dominate it.
    pub fn above(&self) -> &[FixedBitSet] {
        &self.above
    }

    /// The number of ordered pairs in which the first outcome dominates the second.
    pub fn pair_count(&self) -> u64 {
        self.above.iter().map(|set| set.count_ones(..) as u64).sum()
    }

    /// The number of an outcome, if it fits the net.
    pub fn index(&self, outcome: &Outcome) -> Option<usize> {
        self.variables.check(outcome).ok()?;
        Some(outcome.iter().fold(0, |index, (var, value)| {
            index * self.variables.size(var) + value.index()
        }))
    }
}

/// The closure, taken over the strongly connected components as Tarjan's algorithm (1972) finishes
/// them, best first (Purdom, 1970).
struct Closure<'a> {
    listing: Listing<'a>,
    outcomes: usize,
    /// For each node: `NEW`, or its place in `open` plus 1, or `FINISHED` plus its place in `sets`.
    marks: Vec<u32>,
    /// The nodes whose components are unfinished, each with where its edges begin in `edges`.
    open: Vec<(usize, usize)>,
    edges: Vec<u32>,
    /// The outcomes above each finished node.
    sets: Vec<FixedBitSet>,
}

const NEW: u32 = 0;
const FINISHED: u32 = 1 << 31;

/// A node on the path of the search: its edges that are left, and the least mark that it reaches.
struct Frame {
    node: usize,
    edges: std::ops::Range<usize>,
    least: u32,
}

impl<'a> Closure<'a> {
    fn new(listing: Listing<'a>, outcomes: usize) -> Self {
        Self {
            marks: vec![NEW; listing.nodes()],
            listing,
            outcomes,
            open: Vec::new(),
            edges: Vec::new(),
            sets: Vec::with_capacity(outcomes),
        }
    }

    fn finish(mut self) -> Vec<FixedBitSet> {
        let mut path = Vec::new();
        for root in 0..self.outcomes {
            path.extend((self.marks[root] == NEW).then(|| self.enter(root)));
            while let Some(frame) = path.last_mut() {
                if let Some(next) = frame.edges.next().map(|edge| self.edges[edge] as usize) {
                    match self.marks[next] {
                        NEW => path.push(self.enter(next)),
                        mark => frame.least = frame.least.min(mark),
                    }
                    continue;
                }
                let Frame { node, least, .. } = *frame;
                path.pop();
                match path.last_mut().filter(|_| least < self.marks[node]) {
                    Some(before) => before.least = before.least.min(least),
                    None => self.close(least as usize - 1),
                }
            }
        }
        let marks = self.marks[..self.outcomes].iter();
        (marks.map(|mark| std::mem::take(&mut self.sets[(mark - FINISHED) as usize]))).collect()
    }

    fn enter(&mut self, node: usize) -> Frame {
        let first = self.edges.len();
        self.open.push((node, first));
        self.marks[node] = self.open.len() as u32;
        (self.listing).successors(node, |next| self.edges.push(next as u32));
        Frame {
            node,
            edges: first..self.edges.len(),
            least: self.marks[node],
        }
    }

    /// Finishes the component of the open nodes from this place on.
    fn close(&mut self, first: usize) {
        let mut reached = FixedBitSet::with_capacity(self.outcomes);
        let edges = &mut self.edges[self.open[first].1..];
        // The worst first, since it often brings the others along.
        edges.sort_unstable_by_key(|&next| !self.marks[next as usize]);
        for next in self
            .edges
            .drain(self.open[first].1..)
            .map(|next| next as usize)
        {
            if (next >= self.outcomes || !reached.put(next))
                && let Some(set) = self.marks[next].checked_sub(FINISHED)
            {
                reached.union_with(&self.sets[set as usize]);
            }
        }
        let copies = std::iter::repeat_n(reached, self.open.len() - first);
        for ((node, _), mut reached) in self.open.drain(first..).zip(copies) {
            if node < self.outcomes {
                reached.remove(node);
            }
            self.marks[node] = FINISHED + self.sets.len() as u32;
            self.sets.push(reached);
        }
    }
}
