//! What a change from one solution to another relies on.

use super::{Lit, Sat};

impl Sat {
    /// Literals that hold in the solution `from`, such that in any solution with all of them, the
    /// changes from `from` to `to` give another solution.
    pub fn pattern(&self, from: &[bool], to: &[bool]) -> Vec<Lit> {
        let lost = |lit: Lit| lit.holds_in(from) && !lit.holds_in(to);
        let changed = (0..from.len()).filter(|&var| from[var] != to[var]);
        let mut pattern: Vec<Lit> = changed.map(|var| Lit::of(var, from[var])).collect();
        let mut is_kept: Vec<bool> = from.iter().zip(to).map(|(a, b)| a != b).collect();
        let keep = |lit: Lit, is_kept: &mut [bool], pattern: &mut Vec<Lit>| {
            if !std::mem::replace(&mut is_kept[lit.boolean()], true) {
                pattern.push(lit);
            }
        };
        // A clause that loses a true literal needs one that is sure to be true afterwards.
        for at in 0..pattern.len() {
            for &implied in &self.triggers[(!pattern[at]).index()].implied {
                keep(implied, &mut is_kept, &mut pattern);
            }
        }
        for clause in self.clauses.iter().filter(|clause| clause.glue == 0) {
            let lits = self.arena[clause.lits.clone()].iter().copied();
            if lits.clone().any(lost) {
                let holding = lits.filter(|lit| lit.holds_in(to));
                if let Some(lit) = holding.max_by_key(|lit| is_kept[lit.boolean()]) {
                    keep(lit, &mut is_kept, &mut pattern);
                }
            }
        }
        // A sum that grows needs enough terms to stay false, of which the largest serve best.
        for sum in &self.sums {
            let weigh = |counts: &dyn Fn(Lit) -> bool| -> i128 {
                let terms = sum.terms.iter().filter(|term| counts(term.1));
                terms.map(|term| term.0).sum()
            };
            if weigh(&|lit| lit.holds_in(to)) > weigh(&|lit| lit.holds_in(from)) {
                let mut most = weigh(&|lit| lit.holds_in(to) || !is_kept[lit.boolean()]);
                let open = |term: &&(i128, Lit)| !term.1.holds_in(to) && !is_kept[term.1.boolean()];
                for (weight, lit) in Vec::from_iter(sum.terms.iter().filter(open).copied()) {
                    if most > sum.limit {
                        most -= weight;
                        keep(!lit, &mut is_kept, &mut pattern);
                    }
                }
            }
        }
        pattern
    }
}
