//! A few variables cut out of a net, as a small system of their own for the exhaustive methods.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Value, ValueSet};

use crate::flat::{Flat, Link, multiply, row_in};

/// A flip: the number of a variable, and its new value.
pub(crate) type Step = (usize, Value);

/// The outcomes along an improving cycle of a part, with the first again at the end.
pub(crate) type Loop = Vec<Vec<Value>>;

/// Whether a part can reach a goal.
pub(crate) enum Reach {
    /// By these flips.
    Path(Vec<Step>),
    /// No: already these members cannot all reach it.
    Never(Vec<usize>),
}

/// The flips along outcomes that are each a sweep from the one before.
pub(crate) fn steps_along(outcomes: &[Vec<Value>]) -> Vec<Step> {
    let sweeps = outcomes.windows(2);
    sweeps
        .flat_map(|pair| {
            pair[1]
                .iter()
                .copied()
                .enumerate()
                .filter(|&(x, to)| pair[0][x] != to)
        })
        .collect()
}

/// About what a row takes for each value: its moves here, and its clause in a SAT solver.
const BYTES_PER_ENTRY: usize = 128;

/// Some variables of a net, each cut down to its live values. Variables and values are renumbered.
///
/// A parent that is left out may hold any live value at any time, so the part can do all that its
/// variables can do in the net. If no parent that matters is left out, it can do no more.
#[derive(Debug)]
pub(crate) struct Part {
    pub members: Vec<Member>,
}

/// A variable of a [`Part`].
#[derive(Debug)]
pub(crate) struct Member {
    /// The variable's position in the net.
    pub var: usize,
    /// The net's number for each value.
    pub values: Vec<Value>,
    pub parents: Vec<Link>,
    /// The net's number for each row, with the parents that are left out at their first values.
    pub rows: Vec<usize>,
    /// For each row and value, the values to which it can flip.
    moves: Vec<ValueSet>,
    /// The number of the *fact* that the variable holds its first value. The others follow.
    first_fact: usize,
}

impl Part {
    /// Cuts out the variables at these positions, which must be sorted.
    pub fn new(
        net: &Flat,
        vars: &[usize],
        alive: impl Fn(usize) -> ValueSet,
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let (mut members, mut facts, mut bytes) = (Vec::with_capacity(vars.len()), 0, 0);
        for &var in vars {
            let (mut rows, mut free_rows, mut parents) = (vec![0], vec![0], Vec::new());
            for parent in net.parents(var) {
                let values = alive(parent.var()).iter();
                if let Ok(member) = vars.binary_search(&parent.var()) {
                    parents.push(Link::new(member, rows.len()));
                    multiply(&mut rows, values, parent.stride());
                } else {
                    multiply(&mut free_rows, values, parent.stride());
                }
            }
            let values: Vec<Value> = alive(var).iter().collect();
            bytes += rows.len() * values.len() * BYTES_PER_ENTRY;
            meter.hold(bytes)?;
            let mut moves = Vec::with_capacity(rows.len() * values.len());
            for row in &rows {
                meter.spend((values.len() * (values.len() + free_rows.len())) as u64)?;
                moves.extend(values.iter().map(|&from| {
                    let above = free_rows
                        .iter()
                        .map(|free| net.rows(var)[row + free].better_than(from));
                    let above = above.fold(ValueSet::EMPTY, |all, some| all | some);
                    Value::range(values.len())
                        .filter(|to| above.contains(values[to.index()]))
                        .collect::<ValueSet>()
                }));
            }
            let first_fact = facts;
            facts += values.len();
            members.push(Member {
                var,
                values,
                parents,
                rows,
                moves,
                first_fact,
            });
        }
        Ok(Self { members })
    }

    /// The number of outcomes, or `usize::MAX` if that is less.
    pub fn outcomes(&self) -> usize {
        self.members
            .iter()
            .fold(1, |count, member| member.size().saturating_mul(count))
    }

    /// What each member's value adds to the number of an outcome. The first changes fastest.
    pub fn strides(&self) -> Vec<usize> {
        let sizes = self.members.iter().map(Member::size);
        let strides = sizes.scan(1, |stride, size| {
            Some(std::mem::replace(stride, *stride * size))
        });
        strides.collect()
    }

    /// The outcome with this number.
    pub fn outcome(&self, number: usize) -> impl Iterator<Item = Value> {
        let mut rest = number as u32;
        self.members.iter().map(move |member| {
            let value = rest % member.size() as u32;
            rest /= member.size() as u32;
            Value::new(value as usize)
        })
    }

    /// The member that is at this position in the net.
    pub fn member_at(&self, var: usize) -> Option<usize> {
        (self.members.binary_search_by_key(&var, |member| member.var)).ok()
    }

    /// The children of each member.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.members.len()];
        for (x, member) in self.members.iter().enumerate() {
            (member.parents.iter()).for_each(|parent| children[parent.var()].push(x));
        }
        children
    }

    /// Whether parents come before their children.
    pub fn is_acyclic(&self) -> bool {
        let mut members = self.members.iter().enumerate();
        members.all(|(x, member)| member.parents.iter().all(|parent| parent.var() < x))
    }

    /// The net's position and value for a flip of the part.
    pub fn lift(&self, (x, to): Step) -> Step {
        (self.members[x].var, self.members[x].values[to.index()])
    }

    /// A result of the part by the net's positions and values.
    pub fn lift_reach(&self, reach: Reach) -> Reach {
        match reach {
            Reach::Path(path) => {
                Reach::Path(path.into_iter().map(|step| self.lift(step)).collect())
            }
            Reach::Never(members) => {
                Reach::Never(members.into_iter().map(|x| self.members[x].var).collect())
            }
        }
    }

    pub fn facts(&self) -> usize {
        self.members.last().map_or(0, |member| member.facts().end)
    }

    /// The part's view of an outcome of the net, whose values must be live.
    pub fn project(&self, outcome: &[Value]) -> Vec<Value> {
        let value = |member: &Member| {
            Value::new(
                member
                    .values
                    .partition_point(|&value| value < outcome[member.var]),
            )
        };
        self.members.iter().map(value).collect()
    }
}

impl Member {
    pub fn size(&self) -> usize {
        self.values.len()
    }

    /// Takes away all its moves.
    pub fn freeze(&mut self) {
        self.moves.fill(ValueSet::EMPTY);
    }

    /// Adds the moves of another order to a row. All values must be live.
    #[cfg(feature = "pcp")]
    pub fn allow(&mut self, row: usize, order: &cpnet_core::Order) {
        let size = self.size();
        for (moves, from) in self.moves[row * size..].iter_mut().zip(Value::range(size)) {
            *moves |= order.better_than(from);
        }
    }

    /// Whether it has no moves at all.
    #[cfg(feature = "pcp")]
    pub fn is_frozen(&self) -> bool {
        self.moves.iter().all(|moves| moves.is_empty())
    }

    pub fn row(&self, outcome: &[Value]) -> usize {
        row_in(&self.parents, outcome)
    }

    pub fn moves(&self, row: usize, from: Value) -> &ValueSet {
        &self.moves[row * self.size() + from.index()]
    }

    pub fn facts(&self) -> Range<usize> {
        self.first_fact..self.first_fact + self.size()
    }

    pub fn fact(&self, value: Value) -> usize {
        self.first_fact + value.index()
    }

    /// The part's own numbers for the values.
    pub fn domain(&self) -> impl Iterator<Item = Value> + Clone + use<> {
        Value::range(self.size())
    }
}
