//! The flips that a search forwards has to try (suffix fixing, in Boutilier et al., 2004).

use cpnet_core::Value;

use crate::part::{Part, Step};

/// The buffers are reused from outcome to outcome.
#[derive(Default)]
pub(super) struct Useful {
    /// Whether a member is an ancestor of one that is off its goal.
    needed: Vec<bool>,
    open: Vec<usize>,
    flips: Vec<Step>,
}

impl Useful {
    /// Flips, ascending, with one of which some shortest sequence begins. Only members that are off
    /// their goals and their ancestors flip, and one that is no such ancestor goes straight to its
    /// goal as soon as it can.
    pub fn flips(&mut self, part: &Part, at: &[Value], goal: &[Value]) -> &[Step] {
        self.needed.clear();
        self.needed.resize(at.len(), false);
        self.open
            .extend((0..at.len()).filter(|&x| at[x] != goal[x]));
        while let Some(x) = self.open.pop() {
            for y in part.members[x].parents.iter().map(|link| link.var()) {
                if !std::mem::replace(&mut self.needed[y], true) && at[y] == goal[y] {
                    self.open.push(y);
                }
            }
        }
        self.flips.clear();
        for (x, member) in part.members.iter().enumerate() {
            if self.needed[x] || at[x] != goal[x] {
                let moves = member.moves(member.row(at), at[x]);
                if !self.needed[x] && moves.contains(goal[x]) {
                    self.flips.clear();
                    self.flips.push((x, goal[x]));
                    break;
                }
                self.flips.extend(moves.iter().map(|to| (x, to)));
            }
        }
        &self.flips
    }
}
