//! An order over more values than fit in one word.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::runs::Run;
use crate::{Value, ValueSet};

/// Runs that cover the values up to the last that is mentioned, and are as long as they can be. So
/// a top three among thousands takes a few runs, even with all the others below it.
///
/// It is one allocation: a header for each run, a closing one, and then each run's bits, without
/// trailing words of zero. A header has the run's start, its end and where its bits start.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wide(Arc<[u64]>);

fn header(values: Range<usize>, offset: usize) -> u64 {
    values.start as u64 | (values.end as u64) << 16 | (offset as u64) << 32
}

#[inline]
fn values(header: u64) -> Range<usize> {
    usize::from(header as u16)..usize::from((header >> 16) as u16)
}

#[inline]
fn offset(header: u64) -> usize {
    (header >> 32) as usize
}

impl Wide {
    pub fn new(runs: &[Run]) -> Self {
        let mut words = Vec::with_capacity(2 * runs.len() + 1);
        words.resize(runs.len() + 1, 0);
        for (at, run) in runs.iter().enumerate() {
            words[at] = header(run.range(), words.len());
            words.extend((0..run.better.span().div_ceil(64)).map(|word| run.better.word(word)));
        }
        words[runs.len()] = header(0..0, words.len());
        Self(words.into())
    }

    /// The total order with this ranking, unless that is not of all the first so many values.
    pub fn total(ranking: &[Value]) -> Option<Self> {
        let count = ranking.len();
        // Each header first holds one more than the number of its words.
        let (mut words, mut width) = (vec![0; count + 1], 0);
        for value in ranking {
            *words[..count]
                .get_mut(value.index())
                .filter(|slot| **slot == 0)? = width as u64 + 1;
            width = width.max(value.index() / 64 + 1);
        }
        let mut end = count + 1;
        for (at, slot) in words[..count].iter_mut().enumerate() {
            end += std::mem::replace(slot, header(at..at + 1, end)) as usize - 1;
        }
        words[count] = header(0..0, end);
        words.resize(end, 0);
        let mut above = smallvec::SmallVec::<[u64; 4]>::from_elem(0, width);
        for at in ranking.iter().map(|value| value.index()) {
            let bits = offset(words[at])..offset(words[at + 1]);
            (words[bits].iter_mut().zip(&above)).for_each(|(word, above)| *word = *above);
            above[at / 64] |= 1 << (at % 64);
        }
        Some(Self(words.into()))
    }

    #[inline]
    fn headers(&self) -> &[u64] {
        &self.0[..offset(self.0[0]) - 1]
    }

    #[inline]
    fn bits(&self, run: usize) -> &[u64] {
        &self.0[offset(self.0[run])..offset(self.0[run + 1])]
    }

    /// Each run's values, with the bits of those that beat them.
    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, &[u64])> {
        (self.headers().iter().enumerate()).map(|(at, &header)| (values(header), self.bits(at)))
    }

    /// The bits of the values that beat this one.
    #[inline]
    pub fn better_than(&self, value: Value) -> &[u64] {
        let (headers, value) = (self.headers(), value.index());
        // In a total order every run is one value.
        let run = match headers.get(value) {
            Some(&guess) if values(guess).start == value => value,
            _ => headers.partition_point(|&header| values(header).end <= value),
        };
        if run < headers.len() {
            self.bits(run)
        } else {
            &[]
        }
    }

    pub fn span(&self) -> usize {
        self.headers().last().map_or(0, |&last| values(last).end)
    }

    pub fn winners_and_losers(&self) -> (ValueSet, ValueSet) {
        let blank = smallvec::SmallVec::<[u64; 4]>::from_elem(0, self.span().div_ceil(64));
        let (mut winners, mut losers) = (blank.clone(), blank);
        for (values, bits) in self.runs().filter(|run| !run.1.is_empty()) {
            (winners.iter_mut().zip(bits)).for_each(|(all, word)| *all |= word);
            for word in values.start / 64..values.end.div_ceil(64) {
                let below =
                    |end: usize| ((1u128 << end.saturating_sub(64 * word).min(64)) - 1) as u64;
                losers[word] |= below(values.end) & !below(values.start);
            }
        }
        (
            ValueSet::from_words(&winners),
            ValueSet::from_words(&losers),
        )
    }
}

/// The number of values among these bits.
#[inline]
pub fn count(bits: &[u64]) -> usize {
    bits.iter().map(|word| word.count_ones() as usize).sum()
}

impl Ord for Wide {
    fn cmp(&self, other: &Self) -> Ordering {
        let [own, others] =
            [self, other].map(|wide| wide.runs().map(|(values, bits)| (values.end, bits)));
        own.cmp(others)
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
