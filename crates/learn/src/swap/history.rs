//! The answers about one variable, indexed so that those in any cell are quick to count.

use cpnet_core::{Outcome, Value, Var, Variables};
use rustc_hash::FxHashMap;

use super::answers::Counts;
use crate::family::{has_room_for, pair_count, row_count};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::question::Preference;

/// Two values of a variable, the lower first, to be compared with all else as in `context`.
#[derive(Clone, Debug)]
pub(super) struct Swap {
    pub context: Outcome,
    pub values: [Value; 2],
}

impl Swap {
    /// The swap of an outcome against another value of `var`, and whether that value comes first.
    pub fn new(outcome: &Outcome, var: Var, other: Value) -> (Self, bool) {
        let (context, own) = (outcome.with(var, Value::new(0)), outcome[var]);
        let values = [own.min(other), own.max(other)];
        (Self { context, values }, other < own)
    }
}

/// A set of answers, a bit for each.
pub(super) type Mask = Vec<u64>;

#[derive(Clone)]
pub(super) struct History {
    pub variables: Variables,
    pub var: Var,
    pub answers: Vec<(Swap, Preference)>,
    /// The first *column* of each variable, which has one for each value, and then their number.
    pub offsets: Vec<usize>,
    /// For each 64 answers and each column, those whose context has that value.
    by_column: Vec<Vec<u64>>,
    by_answer: Vec<[u64; 3]>,
    by_values: FxHashMap<[Value; 2], Mask>,
}

impl History {
    pub fn new(variables: &Variables, var: Var) -> Self {
        let ends = variables.vars().scan(0, |end, var| {
            *end += variables.size(var);
            Some(*end)
        });
        Self {
            variables: variables.clone(),
            var,
            answers: Vec::new(),
            offsets: std::iter::once(0).chain(ends).collect(),
            by_column: Vec::new(),
            by_answer: Vec::new(),
            by_values: FxHashMap::default(),
        }
    }

    pub fn push(&mut self, swap: Swap, answer: Preference) {
        let (word, bit) = (self.answers.len() / 64, 1 << (self.answers.len() % 64));
        if word == self.by_answer.len() {
            self.by_answer.push([0; 3]);
            self.by_column.push(vec![0; self.width()]);
        }
        self.by_answer[word][answer as usize] |= bit;
        for (offset, value) in self.offsets.iter().zip(swap.context.values()) {
            self.by_column[word][offset + value.index()] |= bit;
        }
        let about = self.by_values.entry(swap.values).or_default();
        about.resize(word + 1, 0);
        about[word] |= bit;
        self.answers.push((swap, answer));
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.offsets[self.variables.len()]
    }

    pub fn column(&self, var: Var, value: Value) -> usize {
        self.offsets[var.index()] + value.index()
    }

    pub fn columns(&self, var: Var) -> std::ops::Range<usize> {
        self.offsets[var.index()]..self.offsets[var.index() + 1]
    }

    /// The variables that could be parents.
    pub fn others(&self) -> impl Iterator<Item = Var> + Clone + '_ {
        let varies = |&other: &Var| other != self.var && self.variables.size(other) > 1;
        self.variables.vars().filter(varies)
    }

    /// The most rows that the variable's table may have.
    pub fn most_rows(&self) -> usize {
        MAX_TABLE_ENTRIES / pair_count(self.variables.size(self.var))
    }

    pub fn has_room_for(&self, parents: &[Var]) -> bool {
        has_room_for(&self.variables, self.var, parents)
    }

    /// The answers about this pair of values.
    pub fn about(&self, values: [Value; 2]) -> &[u64] {
        self.by_values.get(&values).map_or(&[], Vec::as_slice)
    }

    /// Counts those of `about` that agree with `context` on the parents.
    #[inline]
    pub fn count(&self, about: &[u64], parents: &[Var], context: &Outcome) -> Counts {
        let mut counts = Counts::default();
        for ((&word, columns), answers) in about.iter().zip(&self.by_column).zip(&self.by_answer) {
            let agreeing =
                (parents.iter()).fold(word, |word, &p| word & columns[self.column(p, context[p])]);
            for (count, answer) in counts.0.iter_mut().zip(answers) {
                *count += (agreeing & answer).count_ones();
            }
        }
        counts
    }

    /// By how many answers a value beats the outcome's own, in the row of these parents.
    pub fn margin(&self, parents: &[Var], outcome: &Outcome, better: Value) -> i64 {
        let (swap, turned) = Swap::new(outcome, self.var, better);
        let [first, second, _] = self
            .count(self.about(swap.values), parents, outcome)
            .0
            .map(i64::from);
        if turned {
            first - second
        } else {
            second - first
        }
    }

    /// The cells that hold answers when the variable has these parents.
    pub fn cells(&self, parents: &[Var]) -> Cells {
        let size = self.variables.size(self.var);
        let key = |swap: &Swap| {
            let pair = swap.values[0].index() * size + swap.values[1].index();
            (parents.iter()).fold(pair, |key, &parent| {
                key * self.variables.size(parent) + swap.context[parent].index()
            })
        };
        let keyed =
            (self.answers.iter().enumerate()).map(|(at, (swap, _))| (key(swap) as u32, at as u32));
        let mut cells: Vec<_> = keyed.collect();
        cells.sort_unstable_by_key(|&(key, at)| u64::from(key) << 32 | u64::from(at));
        Cells(cells)
    }

    /// Calls `visit` with the counts of each cell that holds answers under these parents.
    #[inline]
    pub fn for_each_cell(
        &self,
        parents: &[Var],
        scratch: &mut Vec<Counts>,
        mut visit: impl FnMut(Counts),
    ) {
        let size = self.variables.size(self.var);
        let rows = row_count(&self.variables, parents);
        if scratch.len() < rows * size * size {
            scratch.resize(rows * size * size, Counts::default());
        }
        let mut keys: smallvec::SmallVec<[u32; 128]> = (self.answers.iter())
            .map(|(swap, _)| (swap.values[0].index() * size + swap.values[1].index()) as u32)
            .collect();
        for &parent in parents {
            let radix = self.variables.size(parent) as u32;
            for (key, (swap, _)) in keys.iter_mut().zip(&self.answers) {
                *key = *key * radix + swap.context[parent].index() as u32;
            }
        }
        for (&key, (_, answer)) in keys.iter().zip(&self.answers) {
            scratch[key as usize].add(*answer);
        }
        for key in keys {
            let counts = std::mem::take(&mut scratch[key as usize]);
            if counts != Counts::default() {
                visit(counts);
            }
        }
    }
}

/// The answers, grouped by cell.
pub(super) struct Cells(Vec<(u32, u32)>);

impl Cells {
    /// For each cell, its answers.
    pub fn iter<'a>(
        &self,
        history: &'a History,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = &'a (Swap, Preference)>> {
        let cells = self.0.chunk_by(|a, b| a.0 == b.0);
        cells.map(|cell| cell.iter().map(|&(_, at)| &history.answers[at as usize]))
    }
}
