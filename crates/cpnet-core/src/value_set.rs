use std::borrow::Borrow;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Range, Sub, SubAssign};
use std::sync::Arc;

use crate::Value;

/// A set of one variable's values. It iterates in declared order.
///
/// The first 64 values are one word, and only a set with later ones allocates. Clones share
/// their storage.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueSet {
    low: u64,
    high: High,
}

/// The words for the values from 64 on, of which the last is not zero.
type High = Option<Arc<[u64]>>;

impl ValueSet {
    /// The set with no value.
    pub const EMPTY: Self = Self::from_word(0);

    /// Every value of a domain of this size.
    #[inline]
    pub fn full(size: usize) -> Self {
        let word = |at: usize| ((1u128 << (size - 64 * at).min(64)) - 1) as u64;
        Self {
            low: word(0),
            high: (size > 64).then(|| (1..size.div_ceil(64)).map(word).collect()),
        }
    }

    /// The set with just this value.
    #[inline]
    pub fn single(value: Value) -> Self {
        let mut set = Self::EMPTY;
        set.insert(value);
        set
    }

    /// The set in which value `v` is bit `v` of this word.
    #[inline]
    pub const fn from_word(low: u64) -> Self {
        Self { low, high: None }
    }

    /// The set in which value `v` is bit `v % 64` of word `v / 64`.
    #[inline]
    pub(crate) fn from_words(words: &[u64]) -> Self {
        let Some((&low, high)) = words.split_first() else {
            return Self::EMPTY;
        };
        let last = high.iter().rposition(|&word| word != 0);
        Self {
            low,
            high: last.map(|last| high[..=last].into()),
        }
    }

    /// The values from `64 * at` on, as bits.
    #[inline]
    pub fn word(&self, at: usize) -> u64 {
        match at.checked_sub(1) {
            None => self.low,
            Some(at) => words(&self.high).get(at).copied().unwrap_or(0),
        }
    }

    /// Adds a value.
    #[inline]
    pub fn insert(&mut self, value: Value) {
        match value.index() {
            low @ ..64 => self.low |= 1 << low,
            high => self.insert_high(high - 64),
        }
    }

    /// Takes a value out.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        *self -= Self::single(value);
    }

    /// Whether the value is in the set.
    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        self.word(value.index() / 64) >> (value.index() % 64) & 1 == 1
    }

    /// The number of values.
    #[inline]
    pub fn len(&self) -> usize {
        let high = words(&self.high).iter().map(|word| word.count_ones());
        (self.low.count_ones() + high.sum::<u32>()) as usize
    }

    /// Whether there is no value.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.low == 0 && self.high.is_none()
    }

    /// Whether some value is in both sets.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        let mut high = words(&self.high).iter().zip(words(&other.high));
        self.low & other.low != 0 || high.any(|(a, b)| a & b != 0)
    }

    /// Whether the other set has all of these values.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        (0..=words(&self.high).len()).all(|at| self.word(at) & !other.word(at) == 0)
    }

    /// The value that is declared first.
    #[inline]
    pub fn first(&self) -> Option<Value> {
        self.next_with(true, 0).map(Value::new)
    }

    /// The value that is declared last.
    #[inline]
    pub fn last(&self) -> Option<Value> {
        let at = words(&self.high).len();
        let bit = self.word(at).checked_ilog2()?;
        Some(Value::new(64 * at + bit as usize))
    }

    /// Removes and returns the value that is declared first.
    #[inline]
    pub fn pop_first(&mut self) -> Option<Value> {
        self.first().inspect(|&first| self.remove(first))
    }

    /// The values in declared order.
    #[inline]
    pub fn iter(&self) -> Values {
        self.clone().into_iter()
    }

    /// One past the last value.
    #[inline]
    pub(crate) fn span(&self) -> usize {
        self.last().map_or(0, |last| last.index() + 1)
    }

    /// The longest stretches of positions that are all in the set.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = self.next_with(true, end)?;
            end = self.next_with(false, start).unwrap_or_else(|| self.span());
            Some(start..end)
        })
    }

    /// The first position from `start` on, within the stored words, whose bit is as given.
    #[inline]
    fn next_with(&self, bit: bool, start: usize) -> Option<usize> {
        let mut wanted = u64::MAX << (start % 64);
        (start / 64..=words(&self.high).len()).find_map(|at| {
            let word = if bit { self.word(at) } else { !self.word(at) };
            let found = word & std::mem::replace(&mut wanted, u64::MAX);
            (found != 0).then(|| 64 * at + found.trailing_zeros() as usize)
        })
    }

    #[inline(never)]
    fn insert_high(&mut self, index: usize) {
        let (at, bit) = (index / 64, 1 << (index % 64));
        match &mut self.high {
            Some(high) if at < high.len() => Arc::make_mut(high)[at] |= bit,
            high => {
                let old = |word| words(high).get(word).copied().unwrap_or(0);
                *high = Some(
                    (0..=at)
                        .map(|word| if word == at { bit } else { old(word) })
                        .collect(),
                );
            }
        }
    }

    #[inline]
    fn combine(&mut self, other: &Self, with: impl Fn(u64, u64) -> u64) {
        self.low = with(self.low, other.low);
        if self.high.is_some() || other.high.is_some() {
            self.high = combined(self.high.take(), words(&other.high), with);
        }
    }
}

#[inline]
fn words(high: &High) -> &[u64] {
    high.as_deref().unwrap_or_default()
}

/// The words combined, in place where that can be done.
#[inline(never)]
fn combined(mut own: High, other: &[u64], with: impl Fn(u64, u64) -> u64) -> High {
    let get = |words: &[u64], at: usize| words.get(at).copied().unwrap_or(0);
    let old = words(&own);
    let word = |at| with(get(old, at), get(other, at));
    let last = (0..old.len().max(other.len())).rfind(|&at| word(at) != 0)?;
    if last + 1 != old.len() {
        return Some((0..=last).map(word).collect());
    }
    for (at, word) in Arc::make_mut(own.as_mut()?).iter_mut().enumerate() {
        *word = with(*word, get(other, at));
    }
    own
}

macro_rules! operator {
    ($trait:ident $method:ident, $assign_trait:ident $assign:ident, $with:expr) => {
        impl<T: Borrow<ValueSet>> $assign_trait<T> for ValueSet {
            #[inline]
            fn $assign(&mut self, other: T) {
                self.combine(other.borrow(), $with);
            }
        }

        impl<T: Borrow<ValueSet>> $trait<T> for ValueSet {
            type Output = ValueSet;
            #[inline]
            fn $method(mut self, other: T) -> ValueSet {
                self.$assign(other);
                self
            }
        }

        impl<T: Borrow<ValueSet>> $trait<T> for &ValueSet {
            type Output = ValueSet;
            #[inline]
            fn $method(self, other: T) -> ValueSet {
                self.clone().$method(other)
            }
        }
    };
}

operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

/// The values of a [`ValueSet`], in declared order.
#[derive(Clone, Debug)]
pub struct Values {
    /// What is left of the word at `at`.
    word: u64,
    at: usize,
    high: High,
}

impl Iterator for Values {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        while self.word == 0 {
            self.word = *self.high.as_ref()?.get(self.at)?;
            self.at += 1;
        }
        let bit = self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(Value::new(64 * self.at + bit))
    }
}

impl IntoIterator for ValueSet {
    type Item = Value;
    type IntoIter = Values;

    #[inline]
    fn into_iter(self) -> Values {
        Values {
            word: self.low,
            at: 0,
            high: self.high,
        }
    }
}

impl From<Value> for ValueSet {
    #[inline]
    fn from(value: Value) -> Self {
        Self::single(value)
    }
}

impl FromIterator<Value> for ValueSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut set = Self::EMPTY;
        values.into_iter().for_each(|value| set.insert(value));
        set
    }
}

impl std::fmt::Debug for ValueSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set()
            .entries(self.iter().map(Value::index))
            .finish()
    }
}
