//! Bit sets of a fixed size, in which all members can move at once.

/// A set of outcomes, by their numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Set<const W: usize>([u64; W]);

impl<const W: usize> Set<W> {
    pub const EMPTY: Self = Self([0; W]);

    pub fn of(outcomes: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        outcomes.into_iter().for_each(|outcome| set.insert(outcome));
        set
    }

    pub fn insert(&mut self, outcome: usize) {
        self.0[outcome / 64] |= 1 << (outcome % 64);
    }

    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] & other.0[i]))
    }

    /// This set with the members of `other` put in, or else taken out.
    pub fn with(self, other: Self, member: bool) -> Self {
        Self(std::array::from_fn(|i| {
            if member {
                self.0[i] | other.0[i]
            } else {
                self.0[i] & !other.0[i]
            }
        }))
    }

    pub fn meets(self, other: Self) -> bool {
        self.and(other) != Self::EMPTY
    }

    pub fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// Each number moved by `distance`. Those that leave the range may come back at its other
    /// end, so the caller masks them out before or after.
    pub fn shifted(self, distance: isize) -> Self {
        let (words, bits) = (distance.div_euclid(64), distance.rem_euclid(64) as u32);
        let word = |i: isize| self.0[(i - words).rem_euclid(W as isize) as usize];
        Self(std::array::from_fn(|i| {
            ((u128::from(word(i as isize)) << 64 | u128::from(word(i as isize - 1))) << bits >> 64)
                as u64
        }))
    }
}
