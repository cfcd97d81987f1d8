//! Sequences of steps, as the searches hold them.

use cpnet_core::Value;

/// A variable takes a new value: by a flip, or by a jump in the step of the last flip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    var: u32,
    pub to: Value,
    pub is_jump: bool,
}

impl Change {
    pub fn flip(var: usize, to: Value) -> Self {
        Self {
            var: var as u32,
            to,
            is_jump: false,
        }
    }

    pub fn jump(var: usize, to: Value) -> Self {
        Self {
            is_jump: true,
            ..Self::flip(var, to)
        }
    }

    pub fn var(self) -> usize {
        self.var as usize
    }

    /// The same change under other numbers.
    pub fn renumbered(self, var: usize, to: Value) -> Self {
        Self {
            is_jump: self.is_jump,
            ..Self::flip(var, to)
        }
    }
}

/// The steps of a sequence: each flip with its jumps.
pub(crate) fn steps(changes: &[Change]) -> impl DoubleEndedIterator<Item = (Change, &[Change])> {
    (changes.chunk_by(|_, next| next.is_jump)).map(|step| (step[0], &step[1..]))
}

/// Whether a goal can be reached.
pub(crate) enum Reach {
    /// By these changes.
    Path(Vec<Change>),
    /// No: already these variables and their ancestors cannot all reach it.
    Never(Vec<usize>),
}

/// An improving cycle.
pub(crate) struct Loop {
    pub start: Vec<Value>,
    pub changes: Vec<Change>,
}
