//! A change on a variable's timeline.

use cpnet_core::Value;

/// In place of a row, this plus a variable says that the change is a jump with that variable.
const JUMP: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub time: u64,
    /// The row that applies at that time, or else [`jump_with`] some variable.
    pub row: u32,
    pub from: Value,
    pub to: Value,
}

/// The `row` of a jump.
pub(super) fn jump_with(by: usize) -> u32 {
    JUMP + by as u32
}

/// The variable that goes with a `row`, if it is that of a jump.
#[inline]
pub(super) fn jumps_with(row: u32) -> Option<usize> {
    row.checked_sub(JUMP).map(|by| by as usize)
}

impl Event {
    /// The variable with whose flip it jumps, unless it is a flip.
    #[inline]
    pub fn by(&self) -> Option<usize> {
        jumps_with(self.row)
    }

    /// Its place in the sequence, if it is an event of `x`: its time, and its *turn* at that time.
    /// Variables take turns in order, and each is followed by the jumps that go with it.
    #[inline]
    pub fn moment(&self, x: usize) -> (u64, u32) {
        (self.time, self.by().map_or(2 * x, |by| 2 * by + 1) as u32)
    }
}
