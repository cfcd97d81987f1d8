//! The order of decisions: variables of recent conflicts move to the front (Ryan, 2004).

const NONE: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Link {
    before: usize,
    after: usize,
    /// Lower towards the front.
    rank: i64,
}

#[derive(Clone, Default)]
pub(super) struct Queue {
    links: Vec<Link>,
    front: usize,
    back: usize,
    /// Every variable before this one has a value.
    cursor: usize,
}

impl Queue {
    /// Adds the next variable at the back.
    pub fn push(&mut self) {
        let (new, mut before) = (self.links.len(), NONE);
        if let Some(last) = self.links.get_mut(self.back) {
            (last.after, before) = (new, self.back);
        }
        self.links.push(Link {
            before,
            after: NONE,
            rank: new as i64,
        });
        self.back = new;
    }

    pub fn rank(&self, var: usize) -> i64 {
        self.links[var].rank
    }

    /// Moves a variable that has a value to the front.
    pub fn bump(&mut self, var: usize) {
        let Link { before, after, .. } = self.links[var];
        if before == NONE {
            return;
        }
        if self.cursor == var {
            self.cursor = before;
        }
        self.links[before].after = after;
        match after {
            NONE => self.back = before,
            after => self.links[after].before = before,
        }
        self.links[var] = Link {
            before: NONE,
            after: self.front,
            rank: self.rank(self.front) - 1,
        };
        self.links[self.front].before = var;
        self.front = var;
    }

    /// Notes that a variable has lost its value.
    #[inline]
    pub fn release(&mut self, var: usize) {
        if self.rank(var) < self.rank(self.cursor) {
            self.cursor = var;
        }
    }

    /// The first variable that is open.
    pub fn next(&mut self, is_open: impl Fn(usize) -> bool) -> Option<usize> {
        while !is_open(self.cursor) {
            self.cursor = Some(self.links[self.cursor].after).filter(|&after| after != NONE)?;
        }
        Some(self.cursor)
    }
}
