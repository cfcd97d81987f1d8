//! Branch and bound that moves costs between tables at every node, as weighted constraint solvers
//! do (Cooper et al., "Soft arc consistency revisited", 2010), here by diffusion.
//!
//! Constraints tie the variables too closely for elimination, and make its fixed bounds weak. This
//! search sees what each choice forces, and picks its variables as it goes.

use std::collections::VecDeque;
use std::ops::Range;

use cpnet_core::{Exhausted, Meter};

use super::costs::{Costs, UNIT};
use super::{Factor, Problem};

/// Each node copies the tables, so they must be small.
const MAX_ENTRIES: usize = 1 << 18;

/// Costs are in whole units. One of at least half of this is infinite.
const INFINITE: i64 = 1 << 52;

/// A table with two open variables says this much more about them than a wider one.
const PAIR_WEIGHT: f64 = 2.5;

/// At each node, diffusion visits about this many times the number of variables at most.
const VISITS: usize = 4;

/// A variable's place in a table.
struct Reader {
    table: usize,
    /// In `Branching::slices`, `len` fours of entries for each of its values in turn.
    start: usize,
    len: usize,
}

/// The same totals as the problem's, with `bound` taken out and no cost below zero.
#[derive(Clone, Default)]
struct Node {
    bound: i64,
    entries: Vec<i64>,
    /// The costs that each value keeps for itself.
    own: Vec<i64>,
    /// For each table, the number of its variables that are not fixed, or 0 once it is empty.
    open: Vec<u8>,
    /// For each variable its cheapest value, and whether that is the only one left.
    values: Vec<(u16, bool)>,
}

pub(crate) struct Branching {
    readers: Vec<Vec<Reader>>,
    /// Positions of entries, padded with that of the first, which belongs to no table.
    slices: Vec<[u32; 4]>,
    scopes: Vec<Vec<usize>>,
    /// Each variable's values in `Node::own`.
    domains: Vec<Range<usize>>,
    tolerance: f64,
    /// The nodes to visit, each with the variable that has just lost values.
    stack: Vec<(Node, Option<usize>)>,
    /// How often a search has failed in each table (Boussemart et al., 2004).
    failures: Vec<f64>,
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
    minima: Vec<i64>,
    work: u64,
}

impl Branching {
    /// `None` unless the problem is a product of small tables, of which the oracle knows no more.
    pub fn new(problem: &Problem) -> Option<Self> {
        let tables = problem.families.iter().map(|terms| match &terms[..] {
            [table] if table.scope.len() <= u8::MAX.into() => Some(table.values.len()),
            _ => None,
        });
        if tables.sum::<Option<usize>>()? > MAX_ENTRIES || problem.tied.contains(&true) {
            return None;
        }
        let (costs, sizes) = (Costs::new(problem, &[], &[]), &problem.sizes);
        let dearest = |table: &Factor| {
            (table.values.iter().filter(|cost| cost.is_finite())).fold(0.0, |a: f64, &b| a.max(b))
        };
        if costs.factors.iter().map(dearest).sum::<f64>() / UNIT > (INFINITE / 8) as f64 {
            return None;
        }
        let (mut root, mut slices, mut domains) = (Node::default(), Vec::new(), Vec::new());
        root.entries.push(INFINITE);
        for &size in sizes {
            domains.push(root.own.len()..root.own.len() + size);
            root.own.resize(root.own.len() + size, 0);
            root.values.push((0, false));
        }
        let mut readers = Vec::from_iter(sizes.iter().map(|_| Vec::new()));
        for (table, factor) in costs.factors.iter().enumerate() {
            let (first, count) = (root.entries.len(), factor.values.len());
            let whole = factor
                .values
                .iter()
                .map(|cost| ((cost / UNIT) as i64).min(INFINITE));
            let least = whole.clone().min().unwrap_or(0);
            root.bound = (root.bound + least).min(INFINITE);
            root.entries.extend(whole.map(|cost| cost - least));
            root.open.push(factor.scope.len() as u8);
            for &var in &factor.scope {
                let (start, stride) = (slices.len(), factor.stride(var, sizes));
                let mut places = Vec::from_iter(0..count);
                places.sort_by_key(|place| place / stride % sizes[var]);
                for four in places
                    .chunks(count / sizes[var])
                    .flat_map(|slice| slice.chunks(4))
                {
                    slices.push(std::array::from_fn(|at| {
                        four.get(at).map_or(0, |p| (first + p) as u32)
                    }));
                }
                let len = (slices.len() - start) / sizes[var];
                readers[var].push(Reader { table, start, len });
            }
        }
        let minima = readers
            .iter()
            .zip(sizes)
            .map(|(own, size)| own.len() * size);
        Some(Self {
            minima: vec![0; minima.max().unwrap_or(0)],
            readers,
            slices,
            failures: vec![1.0; costs.factors.len()],
            scopes: costs
                .factors
                .into_iter()
                .map(|factor| factor.scope)
                .collect(),
            domains,
            tolerance: costs.tolerance,
            stack: vec![(root, None)],
            queue: VecDeque::new(),
            is_queued: vec![false; sizes.len()],
            work: 0,
        })
    }

    pub fn is_done(&self) -> bool {
        self.stack.is_empty()
    }

    /// Goes on until it finds another assignment that may cost at most `limit`, it is done, or the
    /// meter has counted `end` steps. The limit must never rise.
    pub fn next(
        &mut self,
        limit: f64,
        end: u64,
        meter: &mut Meter,
    ) -> Result<Option<Vec<usize>>, Exhausted> {
        let limit = (((limit + self.tolerance) / UNIT) as i64).min(INFINITE / 4);
        while meter.spent() < end
            && let Some((node, _)) = self.stack.last()
        {
            let bytes = 8 * (node.entries.len() + node.own.len());
            meter.spend(std::mem::take(&mut self.work) + bytes as u64 / 64)?;
            meter.hold(2 * bytes * self.stack.len())?;
            let Some((mut node, changed)) = self.stack.pop() else {
                break;
            };
            if !self.propagate(&mut node, changed, limit) {
                continue;
            }
            let Some(var) = self.most_telling(&node) else {
                return Ok(Some(
                    node.values.iter().map(|value| value.0.into()).collect(),
                ));
            };
            let (mut without, domain) = (node.clone(), self.domains[var].clone());
            let cheapest = domain.start + usize::from(node.values[var].0);
            without.own[cheapest] = INFINITE;
            (domain.filter(|&at| at != cheapest)).for_each(|at| node.own[at] = INFINITE);
            self.stack.extend([(without, Some(var)), (node, Some(var))]);
        }
        Ok(None)
    }

    /// The open variable whose open tables have failed most.
    fn most_telling(&mut self, node: &Node) -> Option<usize> {
        self.work += self.scopes.len() as u64;
        let open = (0..node.values.len()).filter(|&var| !node.values[var].1);
        let weighed = open.map(|var| {
            let tables = self.readers[var].iter().map(|reader| reader.table);
            let tables = tables.filter(|&table| node.open[table] > 1);
            (
                tables
                    .map(|t| self.failures[t] * if node.open[t] == 2 { PAIR_WEIGHT } else { 1.0 })
                    .sum::<f64>(),
                var,
            )
        });
        weighed
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|best| best.1)
    }

    /// Raises the bound as long as that is quick. False once it passes the limit.
    fn propagate(&mut self, node: &mut Node, changed: Option<usize>, limit: i64) -> bool {
        self.queue.clear();
        self.is_queued.fill(false);
        match changed {
            Some(var) => self.queue.push_back(var),
            None => self.queue.extend(0..node.values.len()),
        }
        let mut visits = VISITS * node.values.len();
        while let Some(var) = self.queue.pop_front() {
            self.is_queued[var] = false;
            if node.values[var].1 {
                continue;
            }
            visits = visits.saturating_sub(1);
            let moved = match self.domains[var].len() {
                2 => self.diffuse(node, var, &mut [0; 2], limit),
                size => self.diffuse(node, var, &mut vec![0; size], limit),
            };
            let Some(moved) = moved else {
                for reader in &self.readers[var] {
                    self.failures[reader.table] += if node.open[reader.table] > 0 {
                        0.05
                    } else {
                        0.0
                    };
                }
                return false;
            };
            // A move of a small part of the room that is left is not worth passing on.
            if moved < INFINITE / 2
                && (visits == 0 || moved < (limit - node.bound).min(10 << 30) / 50)
            {
                continue;
            }
            for reader in self.readers[var].iter().filter(|r| node.open[r.table] > 0) {
                for &other in &self.scopes[reader.table] {
                    if other != var
                        && !node.values[other].1
                        && !std::mem::replace(&mut self.is_queued[other], true)
                    {
                        self.queue.push_back(other);
                    }
                }
            }
        }
        node.bound <= limit
    }

    /// Gathers the least cost of each value from the variable's tables, adds the least of those to
    /// the bound, and shares the rest out again. It returns the most that a table gained, or `None`
    /// if no value is left within the limit.
    #[inline(always)]
    fn diffuse(
        &mut self,
        node: &mut Node,
        var: usize,
        totals: &mut [i64],
        limit: i64,
    ) -> Option<i64> {
        let (size, entries) = (totals.len(), &mut node.entries[..]);
        let own = &mut node.own[self.domains[var].start..][..size];
        totals.copy_from_slice(own);
        // The padding must never be the least.
        entries[0] = INFINITE;
        let (mut sharers, mut minima) = (0, self.minima.chunks_exact_mut(size));
        for reader in self.readers[var].iter().filter(|r| node.open[r.table] > 0) {
            let (minima, slices) = (minima.next()?, &self.slices[reader.start..]);
            for (value, (total, least)) in totals.iter_mut().zip(minima).enumerate() {
                *least = INFINITE;
                for four in &slices[value * reader.len..][..reader.len] {
                    let [a, b, c, d] = four.map(|at| entries[at as usize]);
                    *least = a.min(b).min(c.min(d)).min(*least);
                }
                *total = (*total + *least).min(INFINITE);
            }
            sharers += i64::from(node.open[reader.table] > 1);
            self.work += (size * 4 * reader.len) as u64;
        }
        let (least, cheapest) = totals.iter().copied().zip(0..).min()?;
        node.bound += least;
        if node.bound > limit {
            return None;
        }
        let mut left = 0;
        for (total, own) in totals.iter_mut().zip(own) {
            let excess = *total - least;
            let share = if excess > 0 && sharers > 0 {
                excess / sharers
            } else {
                0
            };
            (*total, *own) = match excess > limit - node.bound {
                true => (INFINITE, INFINITE),
                false => (share, excess - share * sharers),
            };
            left += usize::from(*own < INFINITE);
        }
        node.values[var] = (cheapest, left == 1);

        let (mut moved, mut minima) = (0, self.minima.chunks_exact(size));
        for reader in &self.readers[var] {
            let open = &mut node.open[reader.table];
            if *open == 0 {
                continue;
            }
            let (minima, slices) = (minima.next()?, &self.slices[reader.start..]);
            for (value, (&share, &least)) in totals.iter().zip(minima).enumerate() {
                if *open > 1 && least < INFINITE / 2 && share != least {
                    moved = moved.max(share - least);
                    for &at in slices[value * reader.len..][..reader.len].as_flattened() {
                        entries[at as usize] = entries[at as usize].wrapping_add(share - least);
                    }
                }
            }
            *open -= u8::from(*open == 1 || left == 1);
        }
        // A table that is left with one variable has to be emptied.
        Some(if left == 1 { INFINITE } else { moved })
    }
}
