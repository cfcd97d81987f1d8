//! Plain consequences: of clauses by two watched literals (Moskewicz et al., 2001), and of sums by
//! their slack (Chai and Kuehlmann, 2003).

use super::{Lit, Reason, Sat, Watch};

/// True literals that cannot all be.
pub(super) type Conflict = Vec<Lit>;

impl Sat {
    pub(super) fn propagate(&mut self) -> Option<Conflict> {
        while let Some(&lit) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let conflict = (self.by_sums(lit))
                .or_else(|| self.by_pairs(lit))
                .or_else(|| self.by_clauses(lit));
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    #[inline]
    fn by_sums(&mut self, lit: Lit) -> Option<Conflict> {
        let sums = &self.triggers[lit.index()].sums;
        for &(sum, weight) in sums {
            self.sums[sum as usize].slack -= weight;
        }
        (0..sums.len()).find_map(|at| {
            let sum = self.triggers[lit.index()].sums[at].0;
            (!self.propagate_sum(sum)).then(|| self.excess(sum, 0, self.trail.len()).collect())
        })
    }

    /// Rules out the terms that no longer fit. False if the limit is passed.
    pub(super) fn propagate_sum(&mut self, sum: u32) -> bool {
        let slack = self.sums[sum as usize].slack;
        let mut at = 0;
        while let Some(&(weight, lit)) = self.sums[sum as usize].terms.get(at)
            && (0..weight).contains(&slack)
        {
            if self.value(lit).is_none() {
                self.assign(!lit, Reason::Sum(sum));
            }
            at += 1;
        }
        self.work += at as u64 / 2;
        slack >= 0
    }

    /// The largest terms that were true before this place on the trail, as many as it takes to pass
    /// the limit together with `extra`.
    pub(super) fn excess(&self, sum: u32, extra: i128, before: usize) -> impl Iterator<Item = Lit> {
        let sum = &self.sums[sum as usize];
        let mut room = sum.limit - extra;
        let counted = sum.terms.iter().filter(move |&&(_, lit)| {
            self.value(lit) == Some(true) && (self.assigned[lit.boolean()].place as usize) < before
        });
        counted.map_while(move |&(weight, lit)| {
            let needed = room >= 0;
            room -= weight;
            needed.then_some(lit)
        })
    }

    #[inline]
    fn by_pairs(&mut self, lit: Lit) -> Option<Conflict> {
        let triggers = &self.triggers[lit.index()];
        let (count, rivals) = (triggers.implied.len(), triggers.rivals.clone());
        self.work += 2 + (count + rivals.len()) as u64 / 2;
        for at in 0..count {
            let next = self.triggers[lit.index()].implied[at];
            if !self.imply(lit, next) {
                return Some(vec![lit, !next]);
            }
        }
        let mut others = rivals.map(|rival| Lit::of(rival as usize, true));
        let clash = others.find(|&rival| rival != lit && !self.imply(lit, !rival))?;
        Some(vec![lit, clash])
    }

    #[inline]
    fn imply(&mut self, cause: Lit, lit: Lit) -> bool {
        self.value(lit).unwrap_or_else(|| {
            self.assign(lit, Reason::Implied(cause));
            true
        })
    }

    #[inline]
    fn by_clauses(&mut self, lit: Lit) -> Option<Conflict> {
        if self.triggers[lit.index()].watches.is_empty() {
            return None;
        }
        let mut watches = std::mem::take(&mut self.triggers[lit.index()].watches);
        let mut conflict = None;
        self.work += watches.len() as u64;
        watches.retain_mut(|watch| {
            if conflict.is_some() || self.value(watch.blocker) == Some(true) {
                return true;
            }
            let lits = &mut self.arena[self.clauses[watch.clause as usize].lits.clone()];
            if lits[0] == !lit {
                lits.swap(0, 1);
            }
            let (other, truth) = (lits[0], &self.truth);
            watch.blocker = other;
            if truth[other.index()] == Some(true) {
                return true;
            }
            self.work += lits.len() as u64 / 4;
            if let Some(at) = (2..lits.len()).find(|&at| truth[lits[at].index()] != Some(false)) {
                lits.swap(1, at);
                let moved: Watch = *watch;
                self.triggers[(!lits[1]).index()].watches.push(moved);
                return false;
            }
            match truth[other.index()] {
                None => self.assign(other, Reason::Clause(watch.clause)),
                Some(_) => conflict = Some(lits.iter().map(|&lit| !lit).collect()),
            }
            true
        });
        self.triggers[lit.index()].watches = watches;
        conflict
    }
}
