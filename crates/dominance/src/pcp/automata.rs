//! Sets of sequences of assignments that are closed under skipping, as minimal automata that
//! share their states, in the manner of decision diagrams. Equal sets have equal ids.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// An assignment of at most [`WIDTH`] binary variables, a bit for each.
pub(super) type Label = usize;

pub(super) const WIDTH: usize = 6;

/// A set of sequences that all start with one assignment, which is its low bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(u32);

impl Id {
    pub fn label(self) -> Label {
        self.0 as usize % (1 << WIDTH)
    }

    pub fn index(self) -> usize {
        self.0 as usize >> WIDTH
    }
}

/// Operations recurse as deep as a sequence is long, so none may be much longer than this.
const MAX_LENGTH: u16 = 250;

/// Ids have room for twice this many states.
const MAX_STATES: usize = 1 << (31 - WIDTH);

#[derive(Default)]
pub(super) struct Automata {
    /// Each state's stretch of `edges`.
    states: Vec<Range<u32>>,
    /// For every other assignment that can follow, at once or later, all that can go on from it.
    edges: Vec<Id>,
    /// The length of each state's longest sequence, and of the longest of all.
    lengths: Vec<u16>,
    longest: u16,
    unique: HashTable<Id>,
    unions: FxHashMap<(Id, Id), Id>,
    /// Edges visited that the meter has yet to count.
    pub work: u64,
}

impl Automata {
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Whether it has outgrown what can be handled.
    pub fn is_full(&self) -> bool {
        self.len() > MAX_STATES || self.longest > MAX_LENGTH
    }

    pub fn bytes(&self) -> usize {
        2 * (4 * self.edges.len() + 16 * self.states.len() + 16 * self.unions.len())
    }

    pub fn next(&self, id: Id) -> &[Id] {
        edges_of(&self.states, &self.edges, id)
    }

    /// The sequences that start with `label`, and go on as in one of the sets `then`.
    pub fn prefix(&mut self, label: Label, then: &[Id]) -> Id {
        let (mut by_label, mut labels) = ([Id(0); 1 << WIDTH], 0u64);
        for &id in then {
            let Range { start, end } = self.states[id.index()];
            self.work += u64::from(end - start) + 8;
            for edge in start..=end {
                let next = if edge == end {
                    id
                } else {
                    self.edges[edge as usize]
                };
                let (slot, bit) = (&mut by_label[next.label()], 1 << next.label());
                if next.label() != label {
                    *slot = if labels & bit == 0 {
                        next
                    } else {
                        self.union(*slot, next)
                    };
                    labels |= bit;
                }
            }
        }
        let start = self.edges.len();
        while labels != 0 {
            self.edges.push(by_label[labels.trailing_zeros() as usize]);
            labels &= labels - 1;
        }
        self.intern(label, start)
    }

    /// The union of two sets with one label.
    fn union(&mut self, a: Id, b: Id) -> Id {
        if a == b {
            return a;
        }
        let key = (a.min(b), a.max(b));
        self.work += 2;
        if let Some(&known) = self.unions.get(&key) {
            return known;
        }
        let union = self.prefix(a.label(), &[a, b]);
        self.unions.insert(key, union);
        union
    }

    /// The state whose edges were just pushed, from `start` on.
    fn intern(&mut self, label: Label, start: usize) -> Id {
        let Self {
            states,
            edges,
            unique,
            ..
        } = self;
        let hash = FxBuildHasher.hash_one((label, &edges[start..]));
        let same = |&id: &Id| id.label() == label && edges_of(states, edges, id) == &edges[start..];
        if let Some(&known) = unique.find(hash, same) {
            edges.truncate(start);
            return known;
        }
        let id = Id((states.len() << WIDTH | label) as u32);
        states.push(start as u32..edges.len() as u32);
        let length = 1 + edges[start..]
            .iter()
            .map(|next| self.lengths[next.index()])
            .max()
            .unwrap_or(0);
        self.lengths.push(length);
        self.longest = self.longest.max(length);
        unique.insert_unique(hash, id, |&id| {
            FxBuildHasher.hash_one((id.label(), edges_of(states, edges, id)))
        });
        id
    }
}

fn edges_of<'a>(states: &[Range<u32>], edges: &'a [Id], id: Id) -> &'a [Id] {
    let Range { start, end } = states[id.index()];
    &edges[start as usize..end as usize]
}
