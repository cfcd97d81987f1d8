mod runs;
mod wide;

use std::borrow::Borrow;

use self::runs::{NARROW, Repr, Run, Runs};
use self::wide::Wide;
use crate::{Value, ValueSet};

type Ranking = smallvec::SmallVec<[Value; NARROW]>;

/// A strict partial order of one variable's values: what one row of a table says.
///
/// It is kept transitively closed. The default order is empty and holds no preference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Order(Repr);

impl Order {
    /// The order that holds no preference.
    pub const EMPTY: Self = Self(Repr::Narrow(0));

    /// The order of a binary variable that prefers this value, 0 or 1, to the other.
    #[inline]
    pub const fn binary(preferred: Value) -> Self {
        Self(Repr::Narrow(if preferred.index() == 0 {
            1 << 8
        } else {
            2
        }))
    }

    /// `a > b > c`, best first, or `None` when a value repeats.
    #[inline]
    pub fn chain(values: &[Value]) -> Option<Self> {
        if values.iter().all(|value| value.index() < NARROW) {
            let (mut bits, mut above) = (0, 0u64);
            for at in values.iter().map(|value| value.index()) {
                bits |= above << (8 * at);
                above |= 1 << at;
            }
            return (above.count_ones() as usize == values.len())
                .then_some(Self(Repr::Narrow(bits)));
        }
        let total = Wide::total(values).map(|wide| Self(Repr::Wide(wide)));
        total.or_else(|| Self::tiers(values.iter().copied().map(ValueSet::single)))
    }

    /// `a = b > c`, best first: each value beats those of all later tiers, and is not ordered
    /// against its own. `None` when a value repeats.
    #[inline]
    pub fn tiers(tiers: impl IntoIterator<Item: Borrow<ValueSet>>) -> Option<Self> {
        let (mut above, mut runs, mut narrow) = (ValueSet::EMPTY, Runs::new(), Some(0));
        for tier in tiers {
            let tier = tier.borrow();
            if tier.intersects(&above) {
                return None;
            }
            match &mut narrow {
                Some(bits) if tier.span() <= NARROW => {
                    (tier.iter()).for_each(|value| *bits |= above.word(0) << (8 * value.index()));
                }
                _ => {
                    if let Some(bits) = narrow.take() {
                        runs = Repr::Narrow(bits).runs();
                    }
                    runs.extend(tier.ranges().map(|values| Run::new(values, above.clone())));
                }
            }
            above |= tier;
        }
        Some(Self(narrow.map_or_else(|| Repr::pack(runs), Repr::Narrow)))
    }

    /// The order in which one value beats every other of a domain of this size.
    pub fn favourite(value: Value, size: usize) -> Self {
        let first = ValueSet::single(value);
        Self::EMPTY.with_last(&first, &(ValueSet::full(size) - &first))
    }

    /// What a statement's ranking means: a [`chain`](Self::chain), or for a single value, a
    /// [`favourite`](Self::favourite).
    pub fn stated(values: &[Value], size: usize) -> Option<Self> {
        match values {
            [value] => Some(Self::favourite(*value, size)),
            _ => Self::chain(values),
        }
    }

    /// All that the two orders say together, or `None` when they contradict each other.
    pub fn union(&self, other: &Self) -> Option<Self> {
        if self.is_empty() || self == other {
            return Some(other.clone());
        } else if let (Repr::Narrow(own), Repr::Narrow(others)) = (&self.0, &other.0) {
            return Repr::close_narrow(own | others).map(Self);
        }
        let (own, others) = (self.0.runs(), other.0.runs());
        let mut ends: Vec<usize> = (own.iter().chain(&others))
            .map(|run| run.range().end)
            .collect();
        ends.sort();
        ends.dedup();
        let mut start = 0;
        let runs = ends.into_iter().map(|end| {
            let last = Value::new(end - 1);
            let better = self.better_than(last) | other.better_than(last);
            Run::new(std::mem::replace(&mut start, end)..end, better)
        });
        // Each is transitive, so a new preference passes through a value that both mention.
        Repr::close(runs.collect(), &(self.mentioned() & other.mentioned())).map(Self)
    }

    /// The order of a domain of this size that follows by transitivity when `better_than` gives
    /// some values that beat each value, or `None` when they form a cycle.
    pub fn closure(size: usize, mut better_than: impl FnMut(Value) -> ValueSet) -> Option<Self> {
        let domain = ValueSet::full(size);
        let run = |at| Run::new(at..at + 1, better_than(Value::new(at)) & &domain);
        Repr::close((0..size).map(run).collect(), &domain).map(Self)
    }

    /// Whether `better` is strictly preferred to `worse`.
    #[inline]
    pub fn prefers(&self, better: Value, worse: Value) -> bool {
        match &self.0 {
            Repr::Narrow(bits) => {
                let (better, worse) = (better.index(), worse.index());
                (better | worse) < NARROW && bits >> (8 * worse + better) & 1 == 1
            }
            Repr::Wide(wide) => {
                let word = wide.better_than(worse).get(better.index() / 64);
                word.is_some_and(|word| word >> (better.index() % 64) & 1 == 1)
            }
        }
    }

    /// The values that are strictly preferred to this one.
    #[inline]
    pub fn better_than(&self, value: Value) -> ValueSet {
        match &self.0 {
            Repr::Narrow(bits) => {
                let byte = bits.checked_shr(8 * value.index() as u32).unwrap_or(0);
                ValueSet::from_word(byte & 0xff)
            }
            Repr::Wide(wide) => ValueSet::from_words(wide.better_than(value)),
        }
    }

    /// The values to which this one is strictly preferred.
    pub fn worse_than(&self, value: Value) -> ValueSet {
        let runs = self.0.runs();
        let below = runs.iter().filter(|run| run.better.contains(value));
        below.flat_map(Run::values).collect()
    }

    /// Whether it holds no preference.
    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.0, Repr::Narrow(0))
    }

    /// Whether it compares every two values of a domain of this size.
    pub fn is_total(&self, size: usize) -> bool {
        let pairs = match &self.0 {
            Repr::Narrow(bits) => bits.count_ones() as usize,
            Repr::Wide(wide) => wide
                .runs()
                .map(|(values, bits)| values.len() * wide::count(bits))
                .sum(),
        };
        2 * pairs == size * size.saturating_sub(1)
    }

    /// The values that it compares with some other.
    pub fn mentioned(&self) -> ValueSet {
        let (winners, losers) = self.0.winners_and_losers();
        winners | losers
    }

    /// The mentioned values that nothing beats. An empty order has none.
    pub fn tops(&self) -> ValueSet {
        let (winners, losers) = self.0.winners_and_losers();
        winners - losers
    }

    /// The values to choose from when a choice has to be made: the [`tops`](Self::tops), or the
    /// whole domain for an empty order.
    pub fn choices(&self, size: usize) -> ValueSet {
        if self.is_empty() {
            ValueSet::full(size)
        } else {
            self.tops()
        }
    }

    /// The order for making choices, in which values that are not mentioned rank below those that
    /// are, so that leaving a value out never helps it. Dominance uses only what is stated.
    pub fn with_unmentioned_last(&self, size: usize) -> Self {
        let mentioned = self.mentioned();
        self.with_last(&mentioned, &(ValueSet::full(size) - &mentioned))
    }

    /// The whole domain, best first. Unmentioned values come last, and among values that are left
    /// open, the one declared first comes first.
    pub fn ranking(&self, size: usize) -> Vec<Value> {
        if let Some(ranking) = self.total_ranking(size) {
            return ranking.into_vec();
        }
        let mentioned = self.mentioned();
        let mut left = mentioned.clone();
        let mut ranking = Vec::with_capacity(size);
        while let Some(top) = left
            .iter()
            .find(|&v| !self.better_than(v).intersects(&left))
        {
            ranking.push(top);
            left.remove(top);
        }
        ranking.extend((ValueSet::full(size) - mentioned).iter());
        ranking
    }

    /// The [`tiers`](Self::tiers) that make this order, if some do. The empty order has none.
    pub fn ranks(&self) -> Option<Vec<ValueSet>> {
        let height = |value| (self.height(value), value);
        let mut sorted: smallvec::SmallVec<[_; 16]> = self.mentioned().iter().map(height).collect();
        sorted.sort_unstable();
        let (mut ranks, mut above) = (Vec::with_capacity(sorted.len()), ValueSet::EMPTY);
        for level in sorted.chunk_by(|a, b| a.0 == b.0) {
            let rank: ValueSet = level.iter().map(|entry| entry.1).collect();
            if level.iter().any(|entry| self.better_than(entry.1) != above) {
                return None;
            }
            above |= &rank;
            ranks.push(rank);
        }
        Some(ranks)
    }

    /// Chains of two or more values, best first, whose [`union`](Self::union) is this order and
    /// which repeat no step. A total order has one.
    pub fn chains(&self) -> Vec<Vec<Value>> {
        if let Some(ranking) = self.as_chain() {
            return vec![ranking.into_vec()];
        }
        let mut ranked: Vec<Value> = self.mentioned().iter().collect();
        ranked.sort_by_cached_key(|&value| self.height(value));
        let mut chains: Vec<Vec<Value>> = Vec::new();
        for value in ranked {
            let above = self.better_than(value);
            let just_above = above
                .iter()
                .fold(above.clone(), |set, v| set - self.better_than(v));
            for better in just_above.iter() {
                match chains
                    .iter_mut()
                    .find(|chain| chain.last() == Some(&better))
                {
                    Some(chain) => chain.push(value),
                    None => chains.push(vec![better, value]),
                }
            }
        }
        chains
    }

    /// The number of values that beat this one.
    #[inline]
    fn height(&self, value: Value) -> usize {
        match &self.0 {
            Repr::Narrow(_) => self.better_than(value).len(),
            Repr::Wide(wide) => wide::count(wide.better_than(value)),
        }
    }

    /// Its one chain, if it is a total order of the values up to the last that it mentions.
    #[inline]
    pub(crate) fn as_chain(&self) -> Option<Ranking> {
        self.total_ranking(self.span()).filter(|_| !self.is_empty())
    }

    /// The ranking of a total order, in which a value's place is the number that beat it.
    #[inline]
    fn total_ranking(&self, size: usize) -> Option<Ranking> {
        (self.is_total(size) && self.span() <= size).then(|| {
            let mut ranking = Ranking::from_elem(Value::default(), size);
            for value in Value::range(size) {
                ranking[self.height(value)] = value;
            }
            ranking
        })
    }

    /// One past the last value that is mentioned.
    pub(crate) fn span(&self) -> usize {
        self.0.span()
    }

    /// Puts `last`, of which this order mentions none, below all of `first`.
    fn with_last(&self, first: &ValueSet, last: &ValueSet) -> Self {
        let mut runs = self.0.runs();
        runs.extend(last.ranges().map(|values| Run::new(values, first.clone())));
        Self(Repr::pack(runs))
    }
}

impl Default for Order {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl std::fmt::Debug for Order {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let indices = |chain: Vec<Value>| chain.into_iter().map(Value::index).collect::<Vec<_>>();
        let chains: Vec<_> = self.chains().into_iter().map(indices).collect();
        write!(f, "Order({chains:?})")
    }
}
