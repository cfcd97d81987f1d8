//! Every member's vote on every pair of a block's combinations, as bits.

use cpnet_core::{CpNet, Exhausted, Meter, Outcome, Value, ValueSet, Var};
use cpnet_dominance::Relation;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::electorate::{Electorate, Member};
use super::standing::Standing;
use super::support::{Ballot, Counter};

/// The bits of the ballots that are made at a time.
const BATCH: usize = 1 << 27;

/// The most bytes that the count holds for a pair.
const BYTES_A_PAIR: usize = 16;

/// Compares all combinations, or the `feasible` ones, which ascend. Flips pass through the others.
pub fn count(
    electorate: &Electorate,
    feasible: Option<&[Outcome]>,
    meter: &mut Meter,
) -> Result<Standing, Exhausted> {
    let options: Vec<Outcome> = electorate.variables.outcomes().collect();
    let (pairs, members) = (options.len().pow(2), electorate.weights.len());
    meter.hold(pairs * BYTES_A_PAIR)?;
    let mut counter = Counter::new(options.len(), &electorate.weights);
    let mut unanimous: Option<Pairs> = None;
    let batch = BATCH / pairs.max(1 << 16);
    for first in (0..members).step_by(batch) {
        meter.advance(first, members)?;
        let batch = first..members.min(first + batch);
        meter.spend((batch.len() * pairs / 16) as u64)?;
        let ballots = batch
            .into_par_iter()
            .map(|member| ballot(&electorate.member(member), &options));
        let (stated, preferred): (Vec<Pairs>, Vec<Option<Pairs>>) = ballots.unzip();
        let ballots = stated.iter().zip(&preferred);
        counter.add(&Vec::from_iter(
            ballots.map(|(stated, all)| all.as_ref().unwrap_or(stated)),
        ));
        unanimous = (stated.into_iter().chain(unanimous)).reduce(|a, b| a.zip(&b, |a, b| a & b));
    }
    let unanimous = unanimous.expect("some agent has weight");
    let feasible = feasible.unwrap_or(&options);
    let numbers = Vec::from_iter(
        feasible
            .iter()
            .flat_map(|option| options.binary_search(option)),
    );
    Ok(Standing::new(
        feasible.to_vec(),
        counter.finish().among(&numbers),
        |option| {
            (&unanimous)
                .above(numbers[option])
                .any(|better| numbers.binary_search(&better).is_ok())
        },
        |option| electorate.total_margin(&feasible[option]),
    ))
}

/// What a member prefers by its statements, and where they leave gaps, all that it prefers.
fn ballot(member: &Member, options: &[Outcome]) -> (Pairs, Option<Pairs>) {
    let dominance = Pairs::of(&member.stated);
    if member.stated.is_complete() {
        let is_strict = member.is_acyclic;
        return (
            if is_strict {
                dominance
            } else {
                dominance.strict()
            },
            None,
        );
    }
    let completed = member.has_gaps().then(|| Pairs::of(member.completed()));
    let below = completed.as_ref().unwrap_or(&dominance).reversed();
    let generous = ignoring_open_issues(&below, member.completed(), options);
    let generous = generous
        .reversed()
        .zip(&generous, |above, below| above & !below);
    let stated = dominance.strict();
    let preferred = (generous.zip(&stated.reversed(), |generous, opposed| generous & !opposed))
        .zip(&stated, |generous, stated| generous | stated);
    (stated, Some(preferred))
}

/// For each option a, the options b that it dominates once b has taken a's value on each issue
/// where neither a's row nor b's orders the two. `below` has those that it dominates as they are.
fn ignoring_open_issues(below: &Pairs, net: &CpNet, options: &[Outcome]) -> Pairs {
    let variables = net.variables();
    let loose = |&var: &Var| net.table(var).incomplete_row(variables.size(var)).is_some();
    let loose: Vec<Var> = variables.vars().filter(loose).collect();
    let unordered = |var: Var, option: &Outcome| -> ValueSet {
        let (row, own) = (net.table(var).at(option), option[var]);
        let is_open = |&other: &Value| !row.prefers(own, other) && !row.prefers(other, own);
        (Value::range(variables.size(var))
            .filter(|&other| other != own)
            .filter(is_open))
        .collect()
    };
    let open: Vec<Vec<ValueSet>> = (loose.iter())
        .map(|&var| {
            options
                .iter()
                .map(|option| unordered(var, option))
                .collect()
        })
        .collect();
    // How far each b's number moves on one issue depends only on a's value and what is open there.
    let shift = |issue: usize, value: Value, own: &ValueSet| -> Vec<i16> {
        let var = loose[issue];
        let stride: usize = (variables.vars().filter(|&later| later > var))
            .map(|later| variables.size(later))
            .product();
        let moved = |(b, theirs): (&Outcome, &ValueSet)| {
            let is_ignored = own.contains(b[var]) && theirs.contains(value);
            i16::from(is_ignored) * (value.index() as i16 - b[var].index() as i16) * stride as i16
        };
        options.iter().zip(&open[issue]).map(moved).collect()
    };

    let (mut shifts, mut generous) = (FxHashMap::default(), Pairs::new(options.len()));
    let unmoved: Vec<i16> = (0..options.len() as i16).collect();
    let mut moved = unmoved.clone();
    for (a, option) in options.iter().enumerate() {
        let dominated = below.row(a);
        if dominated.iter().all(|&word| word == 0) {
            continue;
        }
        moved.copy_from_slice(&unmoved);
        for (issue, &var) in loose
            .iter()
            .enumerate()
            .filter(|(at, _)| !open[*at][a].is_empty())
        {
            let (value, own) = (option[var], &open[issue][a]);
            let shifts =
                (shifts.entry((issue, value, own))).or_insert_with(|| shift(issue, value, own));
            moved
                .iter_mut()
                .zip(&*shifts)
                .for_each(|(b, shift)| *b += shift);
        }
        for (word, moved) in generous.row_mut(a).iter_mut().zip(moved.chunks(64)) {
            let bit = |&b: &i16| dominated[b as usize / 64] >> (b as usize % 64) & 1;
            *word = moved.iter().rev().fold(0, |word, b| word << 1 | bit(b));
        }
    }
    generous
}

/// A relation between options: a row of bits for each, with the options above it.
#[derive(Clone)]
pub struct Pairs {
    /// The words in a row. There are 64 times as many rows.
    width: usize,
    words: Vec<u64>,
}

impl Pairs {
    pub fn new(options: usize) -> Self {
        let width = options.div_ceil(64);
        Self {
            width,
            words: vec![0; 64 * width * width],
        }
    }

    fn of(net: &CpNet) -> Self {
        let relation = Relation::new(net).expect("a listed block is small enough");
        let mut pairs = Self::new(relation.above().len());
        for (worse, above) in relation.above().iter().enumerate() {
            let blocks = above.as_slice().chunks((u64::BITS / usize::BITS) as usize);
            for (word, blocks) in pairs.row_mut(worse).iter_mut().zip(blocks) {
                let parts = blocks.iter().zip((0..).step_by(usize::BITS as usize));
                *word = parts.fold(0, |word, (&block, shift)| word | (block as u64) << shift);
            }
        }
        pairs
    }

    pub fn insert(&mut self, better: usize, worse: usize) {
        self.row_mut(worse)[better / 64] |= 1 << (better % 64);
    }

    fn row(&self, option: usize) -> &[u64] {
        &self.words[option * self.width..][..self.width]
    }

    fn row_mut(&mut self, option: usize) -> &mut [u64] {
        &mut self.words[option * self.width..][..self.width]
    }

    pub fn zip(mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        (self.words.iter_mut().zip(&other.words)).for_each(|(a, &b)| *a = combine(*a, b));
        self
    }

    /// The pairs whose reverse it does not hold too.
    fn strict(self) -> Self {
        self.reversed().zip(&self, |reverse, own| own & !reverse)
    }

    /// The transpose, a square of 64 bits at a time (Warren, *Hacker's Delight*, Section 7-3).
    fn reversed(&self) -> Self {
        let mut reversed = Self::new(64 * self.width);
        for row in 0..self.width {
            for column in 0..self.width {
                let mut square: [u64; 64] =
                    std::array::from_fn(|at| self.row(64 * row + at)[column]);
                if square == [0; 64] {
                    continue;
                }
                let mut mask = u64::MAX;
                for half in [32, 16, 8, 4, 2, 1] {
                    mask ^= mask << half;
                    for rows in square.chunks_exact_mut(2 * half) {
                        let (low, high) = rows.split_at_mut(half);
                        for (low, high) in low.iter_mut().zip(high) {
                            let swapped = (*low >> half ^ *high) & mask;
                            (*low, *high) = (*low ^ swapped << half, *high ^ swapped);
                        }
                    }
                }
                for (at, word) in square.into_iter().enumerate() {
                    reversed.row_mut(64 * column + at)[row] = word;
                }
            }
        }
        reversed
    }
}

impl Ballot for &Pairs {
    #[inline]
    fn above(&self, option: usize) -> impl Iterator<Item = usize> {
        self.row(option).iter().enumerate().flat_map(|(at, &word)| {
            let mut word = word;
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| 64 * at + word.trailing_zeros() as usize);
                word &= word.wrapping_sub(1);
                bit
            })
        })
    }
}
