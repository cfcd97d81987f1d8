//! Learning a clause from a conflict, at its first unique implication point (Zhang, Madigan,
//! Moskewicz and Malik, 2001), and forgetting clauses again.

use super::propagation::Conflict;
use super::{Lit, Reason, Sat};

impl Sat {
    /// Learns a clause, and goes back to the level at which it first implies something.
    pub(super) fn learn(&mut self, mut causes: Conflict) {
        self.conflicts += 1;
        if self.levels.is_empty() {
            self.is_contradictory = true;
            return;
        }
        let (mut earlier, mut met) = (Vec::new(), Vec::new());
        let (mut open, mut place) = (0, self.trail.len());
        let point = loop {
            self.work += 8 + causes.len() as u64;
            for &cause in &causes {
                let level = self.level(cause);
                if level > 0 && !std::mem::replace(&mut self.seen[cause.boolean()], true) {
                    met.push(cause.boolean());
                    match level == self.levels.len() {
                        true => open += 1,
                        false => earlier.push(cause),
                    }
                }
            }
            place = (self.trail[..place].iter())
                .rposition(|lit| self.seen[lit.boolean()])
                .expect("a conflict involves the last level");
            open -= 1;
            if open == 0 {
                break self.trail[place];
            }
            self.causes(self.trail[place], &mut causes);
        };
        earlier.retain(|&lit| {
            !self.causes(lit, &mut causes)
                || (causes.iter()).any(|&c| !self.seen[c.boolean()] && self.level(c) > 0)
        });
        met.sort_unstable_by_key(|&var| -self.queue.rank(var));
        for var in met {
            self.seen[var] = false;
            self.queue.bump(var);
        }

        earlier.sort_unstable_by_key(|&lit| std::cmp::Reverse(self.level(lit)));
        let glue = 1 + (earlier.chunk_by(|&a, &b| self.level(a) == self.level(b))).count();
        self.cancel(earlier.first().map_or(0, |&lit| self.level(lit)));
        let mut reason = Reason::Decided;
        if !earlier.is_empty() {
            let lits = Vec::from_iter([point].into_iter().chain(earlier).map(|lit| !lit));
            reason = Reason::Clause(self.attach(&lits, glue as u32));
            self.learned += 1;
        }
        self.assign(!point, reason);
    }

    fn level(&self, lit: Lit) -> usize {
        self.assigned[lit.boolean()].level as usize
    }

    /// Lists the true literals that made this one true. False if it was decided.
    fn causes(&self, lit: Lit, causes: &mut Vec<Lit>) -> bool {
        let assigned = self.assigned[lit.boolean()];
        causes.clear();
        match assigned.reason {
            Reason::Decided => return false,
            Reason::Implied(cause) => causes.push(cause),
            Reason::Clause(clause) => {
                let lits = &self.arena[self.clauses[clause as usize].lits.clone()];
                causes.extend(lits[1..].iter().map(|&other| !other));
            }
            Reason::Sum(sum) => {
                let mut terms = self.sums[sum as usize].terms.iter();
                let weight = terms.find(|term| term.1 == !lit).map_or(0, |term| term.0);
                causes.extend(self.excess(sum, weight, assigned.place as usize));
            }
        }
        true
    }

    /// Drops the half of the learned clauses that span the most levels, the older among equals.
    pub(super) fn forget(&mut self) {
        self.cancel(0);
        let arena = std::mem::take(&mut self.arena);
        let mut clauses = std::mem::take(&mut self.clauses);
        clauses.reverse();
        clauses.sort_by_key(|clause| clause.glue);
        clauses.truncate(clauses.len() - self.learned / 2);
        self.learned -= self.learned / 2;
        self.reductions += 1;
        self.work += (arena.len() + self.triggers.len()) as u64;
        (self.triggers.iter_mut()).for_each(|triggers| triggers.watches.clear());
        for clause in clauses.into_iter().rev() {
            self.attach(&arena[clause.lits], clause.glue);
        }
    }
}
