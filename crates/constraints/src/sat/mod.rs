//! A satisfiability solver that learns from conflicts (Marques-Silva and Sakallah, 1999), with
//! incremental assumptions (Eén and Sörensson, 2003).
//!
//! The searches for preferred outcomes need what a general solver does not offer: to propagate one
//! assumption at a time without searching, to propagate sums without encoding them, and to be
//! cloned for another thread.

mod analysis;
mod pattern;
mod propagation;
mod queue;

use std::ops::{Not, Range};

use cpnet_core::{Exhausted, Meter};

use queue::Queue;

/// A Boolean variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    pub const TRUE: Self = Self(0);

    fn of(boolean: usize, truth: bool) -> Self {
        Self(2 * boolean as u32 + u32::from(!truth))
    }

    /// The literal of the same sign that was made so many after it.
    pub fn after(self, count: usize) -> Self {
        Self(self.0 + 2 * count as u32)
    }

    fn boolean(self) -> usize {
        self.index() / 2
    }

    fn index(self) -> usize {
        self.0 as usize
    }

    fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    pub fn holds_in(self, model: &[bool]) -> bool {
        model[self.boolean()] == self.is_positive()
    }
}

impl Not for Lit {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// The first so many assumptions cannot all hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Refuted(pub usize);

/// Why a literal is true.
#[derive(Clone, Copy)]
enum Reason {
    Decided,
    /// This true literal implies it.
    Implied(Lit),
    Clause(u32),
    Sum(u32),
}

#[derive(Clone, Copy)]
struct Assigned {
    level: u32,
    /// Its place on the trail.
    place: u32,
    reason: Reason,
}

#[derive(Clone)]
struct Clause {
    /// Its literals in the arena, of which the first two are watched.
    lits: Range<usize>,
    /// The number of levels in a learned clause (Audemard and Simon, 2009), and 0 in a stated one.
    glue: u32,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another of its literals. If that is true, the clause need not be read.
    blocker: Lit,
}

/// The weights of the true terms add up to at most `limit`.
#[derive(Clone)]
struct Linear {
    /// Positive weights, the largest first.
    terms: Vec<(i128, Lit)>,
    limit: i128,
    /// What the propagated terms leave of the limit.
    slack: i128,
}

/// What has to be looked at when a literal becomes true.
#[derive(Clone, Default)]
struct Triggers {
    implied: Vec<Lit>,
    watches: Vec<Watch>,
    /// The sums that it is a term of, with its weight.
    sums: Vec<(u32, i128)>,
    /// The variables, its own among them, of which at most one is true.
    rivals: Range<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct Sat {
    /// For each literal.
    truth: Vec<Option<bool>>,
    triggers: Vec<Triggers>,
    /// For each variable.
    assigned: Vec<Assigned>,
    phases: Vec<bool>,
    seen: Vec<bool>,
    queue: Queue,

    arena: Vec<Lit>,
    clauses: Vec<Clause>,
    sums: Vec<Linear>,
    is_contradictory: bool,

    trail: Vec<Lit>,
    propagated: usize,
    /// Where each level starts on the trail. Each assumption has a level, and decisions follow.
    levels: Vec<usize>,
    assumptions: Vec<Lit>,

    /// The last solution, and how many of the assumptions it satisfies, from the first.
    model: Vec<bool>,
    agreed: Option<usize>,

    conflicts: u64,
    learned: usize,
    reductions: usize,
    /// Steps that the meter has yet to count.
    work: u64,
}

impl Sat {
    /// The conflicts in the shortest run between restarts.
    const RESTART: u64 = 64;

    pub fn new() -> Self {
        let mut sat = Self::default();
        let truth = sat.boolean(true);
        sat.add_clause([truth]);
        sat
    }

    /// A new variable, which is first tried with this value. Earlier ones are decided first.
    pub fn boolean(&mut self, phase: bool) -> Lit {
        self.truth.extend([None; 2]);
        self.triggers
            .resize_with(self.truth.len(), Default::default);
        self.assigned.push(Assigned {
            level: 0,
            place: 0,
            reason: Reason::Decided,
        });
        self.phases.push(phase);
        self.seen.push(false);
        self.queue.push();
        Lit::of(self.phases.len() - 1, true)
    }

    /// So many new variables, of which exactly one is true. Returns the first.
    pub fn one_of(&mut self, count: usize) -> Lit {
        let start = self.phases.len() as u32;
        let lits: Vec<Lit> = (0..count).map(|_| self.boolean(true)).collect();
        for lit in &lits {
            self.triggers[lit.index()].rivals = start..start + count as u32;
        }
        self.add_clause(lits.iter().copied());
        lits[0]
    }

    pub fn add_clause(&mut self, lits: impl IntoIterator<Item = Lit>) {
        self.cancel(0);
        self.agreed = None;
        let open = |&lit: &Lit| self.value(lit) != Some(false);
        let mut lits: Vec<Lit> = lits.into_iter().filter(open).collect();
        lits.sort_unstable();
        lits.dedup();
        if lits.iter().any(|&lit| self.value(lit).is_some())
            || lits.windows(2).any(|pair| pair[0] == !pair[1])
        {
            return;
        }
        match lits[..] {
            [] => self.is_contradictory = true,
            [only] => self.assign(only, Reason::Decided),
            [a, b] => {
                self.triggers[(!a).index()].implied.push(b);
                self.triggers[(!b).index()].implied.push(a);
            }
            _ => drop(self.attach(&lits, 0)),
        }
    }

    /// The positive weights of the true terms add up to at most `limit`.
    pub fn add_sum(&mut self, mut terms: Vec<(i128, Lit)>, mut limit: i128) {
        self.cancel(0);
        terms.retain(|&(weight, lit)| {
            limit -= weight * i128::from(self.value(lit) == Some(true));
            self.value(lit).is_none()
        });
        terms.sort_unstable_by(|a, b| b.cmp(a));
        let number = self.sums.len() as u32;
        for &(weight, lit) in &terms {
            self.triggers[lit.index()].sums.push((number, weight));
        }
        self.sums.push(Linear {
            terms,
            limit,
            slack: limit,
        });
        self.is_contradictory |= !self.propagate_sum(number);
    }

    #[inline]
    pub fn value(&self, lit: Lit) -> Option<bool> {
        self.truth[lit.index()]
    }

    /// Makes the search try this literal first, if it is `wanted` and open.
    pub fn prefer(&mut self, lit: Lit, wanted: bool) {
        if wanted && self.value(lit).is_none() {
            self.phases[lit.boolean()] = lit.is_positive();
        }
    }

    /// The last solution.
    pub fn model(&self) -> &[bool] {
        &self.model
    }

    pub fn conflicts(&self) -> u64 {
        self.conflicts
    }

    /// Replaces the assumptions. What follows from those that stay, from the first, is kept.
    pub fn assume(&mut self, lits: impl IntoIterator<Item = Lit>) {
        let mut count = 0;
        for lit in lits {
            if self.assumptions.get(count) != Some(&lit) {
                self.replace_from(count, lit);
            }
            count += 1;
        }
        self.work += count as u64 / 4;
        self.retract(count);
    }

    /// Keeps so many assumptions, and adds one.
    pub fn replace_from(&mut self, count: usize, lit: Lit) {
        self.retract(count);
        self.assumptions.push(lit);
        if self.agreed == Some(count) && lit.holds_in(&self.model) {
            self.agreed = Some(count + 1);
        }
    }

    fn retract(&mut self, count: usize) {
        self.cancel(count);
        self.assumptions.truncate(count);
        self.agreed = self.agreed.map(|agreed| agreed.min(count));
    }

    /// Draws the plain consequences of the assumptions, which [`value`](Self::value) then shows.
    /// With `search`, it also finds a [`model`](Self::model) of them, or proves that there is none.
    pub fn run(&mut self, search: bool, meter: &mut Meter) -> Result<Option<Refuted>, Exhausted> {
        let (assumed, mut restarts, mut last_restart) = (self.assumptions.len(), 0, self.conflicts);
        loop {
            meter.spend(1 + std::mem::take(&mut self.work))?;
            if self.is_contradictory {
                return Ok(Some(Refuted(0)));
            } else if let Some(conflict) = self.propagate() {
                self.learn(conflict);
                meter.hold(size_of_val(&*self.arena) + 40 * self.clauses.len())?;
            } else if self.learned > 2000 + 300 * self.reductions {
                self.forget();
            } else if let Some(&lit) = self.assumptions.get(self.levels.len()) {
                if self.value(lit) == Some(false) {
                    return Ok(Some(Refuted(self.levels.len() + 1)));
                }
                self.decide(lit);
            } else if !search || self.agreed == Some(assumed) {
                return Ok(None);
            } else if self.conflicts - last_restart > Self::RESTART * luby(restarts) {
                (restarts, last_restart) = (restarts + 1, self.conflicts);
                self.cancel(assumed);
            } else if let Some(next) = self.queue.next(|at| self.truth[2 * at].is_none()) {
                self.decide(Lit::of(next, self.phases[next]));
            } else {
                self.model.clone_from(&self.phases);
                self.agreed = Some(assumed);
                self.cancel(assumed);
            }
        }
    }

    fn decide(&mut self, lit: Lit) {
        self.levels.push(self.trail.len());
        if self.value(lit).is_none() {
            self.assign(lit, Reason::Decided);
        }
    }

    #[inline]
    fn assign(&mut self, lit: Lit, reason: Reason) {
        self.truth[lit.index()] = Some(true);
        self.truth[(!lit).index()] = Some(false);
        self.phases[lit.boolean()] = lit.is_positive();
        self.assigned[lit.boolean()] = Assigned {
            level: self.levels.len() as u32,
            place: self.trail.len() as u32,
            reason,
        };
        self.trail.push(lit);
    }

    /// Undoes all but so many levels.
    fn cancel(&mut self, level: usize) {
        let Some(&start) = self.levels.get(level) else {
            return;
        };
        if !self.sums.is_empty() {
            for lit in &self.trail[start..self.propagated] {
                for &(sum, weight) in &self.triggers[lit.index()].sums {
                    self.sums[sum as usize].slack += weight;
                }
            }
        }
        for lit in self.trail.drain(start..) {
            self.truth[lit.index()] = None;
            self.truth[(!lit).index()] = None;
            self.queue.release(lit.boolean());
        }
        self.propagated = start;
        self.levels.truncate(level);
    }

    fn attach(&mut self, lits: &[Lit], glue: u32) -> u32 {
        let (clause, start) = (self.clauses.len() as u32, self.arena.len());
        for (watched, blocker) in [(lits[0], lits[1]), (lits[1], lits[0])] {
            (self.triggers[(!watched).index()].watches).push(Watch { clause, blocker });
        }
        self.arena.extend(lits);
        let lits = start..self.arena.len();
        self.clauses.push(Clause { lits, glue });
        clause
    }
}

/// 1, 1, 2, 1, 1, 2, 4, … (Luby, Sinclair and Zuckerman, 1993).
fn luby(index: u64) -> u64 {
    let mut number = index + 1;
    while !(number + 1).is_power_of_two() {
        number -= (1 << number.ilog2()) - 1;
    }
    number.div_ceil(2)
}
