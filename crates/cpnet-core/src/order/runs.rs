//! How an order is stored, and the runs that it is built from.

use std::ops::Range;

use smallvec::SmallVec;

use super::wide::Wide;
use crate::{Value, ValueSet};

/// Orders over this many values fit in one word, a byte for each value.
pub const NARROW: usize = 8;

/// For each value, the values that beat it. Equal orders have equal representations.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repr {
    Narrow(u64),
    /// Only where `Narrow` cannot be used.
    Wide(Wide),
}

/// Neighbouring values that the same values beat.
#[derive(Clone)]
pub struct Run {
    start: u16,
    end: u16,
    pub better: ValueSet,
}

pub type Runs = SmallVec<[Run; NARROW]>;

impl Run {
    #[inline]
    pub fn new(values: Range<usize>, better: ValueSet) -> Self {
        Self {
            start: values.start as u16,
            end: values.end as u16,
            better,
        }
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        self.range().map(Value::new)
    }
}

impl Repr {
    /// The order with these runs, which must be closed and not overlap. They may leave gaps.
    pub fn pack(mut runs: Runs) -> Self {
        runs.retain(|run| !run.better.is_empty());
        let span = |run: &Run| run.range().end.max(run.better.span());
        let span = runs.iter().map(span).max().unwrap_or(0);
        if span <= NARROW {
            let mut bits = 0;
            for run in &runs {
                (run.range()).for_each(|value| bits |= run.better.word(0) << (8 * value));
            }
            return Self::Narrow(bits);
        }
        runs.sort_unstable_by_key(|run| run.start);
        let mut packed: Vec<Run> = Vec::with_capacity(runs.len() + 2);
        let end_of = |packed: &[Run]| packed.last().map_or(0, |last| last.range().end);
        for run in runs {
            let gap = end_of(&packed)..run.range().start;
            match packed.last_mut() {
                _ if !gap.is_empty() => packed.extend([Run::new(gap, ValueSet::EMPTY), run]),
                Some(last) if last.better == run.better => last.end = run.end,
                _ => packed.push(run),
            }
        }
        if end_of(&packed) < span {
            packed.push(Run::new(end_of(&packed)..span, ValueSet::EMPTY));
        }
        Self::Wide(Wide::new(&packed))
    }

    /// The order that follows by transitivity through `links` from runs that ascend from 0
    /// without a gap, or `None` when they put a value above itself.
    pub fn close(mut runs: Runs, links: &ValueSet) -> Option<Self> {
        // Warshall's algorithm (1962).
        for via in links.iter() {
            let own = runs.get(runs.partition_point(|run| run.range().end <= via.index()));
            let above = own.map(|run| run.better.clone()).unwrap_or_default();
            if above.contains(via) {
                return None;
            } else if !above.is_empty() {
                let below = runs.iter_mut().filter(|run| run.better.contains(via));
                below.for_each(|run| run.better |= &above);
            }
        }
        Some(Self::pack(runs))
    }

    /// As [`close`](Self::close), within one word.
    #[inline]
    pub fn close_narrow(mut bits: u64) -> Option<Self> {
        const FIRST_BITS: u64 = 0x0101_0101_0101_0101;
        const DIAGONAL: u64 = 0x8040_2010_0804_0201;
        for via in 0..NARROW {
            bits |= (bits >> via & FIRST_BITS) * (bits >> (8 * via) & 0xff);
        }
        (bits & DIAGONAL == 0).then_some(Self::Narrow(bits))
    }

    /// Runs that ascend from 0 without a gap, up to the last value that is mentioned.
    pub fn runs(&self) -> Runs {
        match self {
            Self::Narrow(bits) => {
                let bytes = bits.to_le_bytes().into_iter().take(self.span());
                let run = |(at, byte)| Run::new(at..at + 1, ValueSet::from_word(u64::from(byte)));
                bytes.enumerate().map(run).collect()
            }
            Self::Wide(wide) => wide
                .runs()
                .map(|(values, bits)| Run::new(values, ValueSet::from_words(bits)))
                .collect(),
        }
    }

    /// One past the last value that is mentioned.
    #[inline]
    pub fn span(&self) -> usize {
        match self {
            Self::Narrow(bits) => {
                let winners = bits.to_le_bytes().iter().fold(0, |all, byte| all | byte);
                (8 - winners.leading_zeros()).max(8 - bits.leading_zeros() / 8) as usize
            }
            Self::Wide(wide) => wide.span(),
        }
    }

    /// The values that beat some other, and those that some other beats.
    #[inline]
    pub fn winners_and_losers(&self) -> (ValueSet, ValueSet) {
        match self {
            Self::Narrow(bits) => {
                let (mut winners, mut losers) = (0, 0);
                for (value, better) in bits.to_le_bytes().into_iter().enumerate() {
                    winners |= u64::from(better);
                    losers |= u64::from(better != 0) << value;
                }
                (ValueSet::from_word(winners), ValueSet::from_word(losers))
            }
            Self::Wide(wide) => wide.winners_and_losers(),
        }
    }
}
