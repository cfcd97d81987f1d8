//! The stages of a search, from the cheapest to the complete one.

use std::borrow::Cow;
use std::collections::BinaryHeap;

use cpnet_core::{DEFAULT_SEED, Exhausted, Meter, ValueSet, rng};
use rand::Rng;

use super::bounds::Bounds;
use super::direct::{self, Direct};
use super::frontiers::Frontiers;
use super::polytree::{self, Polytree};
use super::specialists::Specialists;
use super::timelines::Timelines;
use super::{Finding, pdr, shortest};
use crate::budget::{attempt, capped, scaled, within};
use crate::change::{Change, Reach, steps};
use crate::flat::Query;
use crate::part::Part;
use crate::{listing, unrolling};

/// The most cells in a grid of the flip bounds: at first, and in the rounds that repeat them.
const COARSE_GRID: usize = 32;
const FINE_GRIDS: [Option<usize>; 7] =
    [Some(512), None, None, None, Some(4096), None, Some(32_768)];

/// The flips that a timeline should have if it can.
const SPARE_FLIPS: usize = 8;

/// The steps, for each placed variable, that repairs may take without getting further before the
/// timelines start anew. Each round adds one part in `PATIENCE_GROWTH`.
const PATIENCE: u64 = 400;
const PATIENCE_GROWTH: u64 = 4;

/// Parts with at most this many outcomes are searched outcome by outcome.
const MAX_LISTED: usize = 4096;

/// The steps of the complete method for each step of timelines.
const EXHAUST_RATIO: u64 = 16;

/// The variables of the first part that the complete method tries.
const SMALLEST_PART: usize = 8;

/// With this many active variables, a polytree is decided as one before timelines are tried, if that
/// takes at most so many steps for each.
const LARGE_POLYTREE: usize = 32;
const POLYTREE_STEPS: u64 = 2000;

/// Flip bounds read every entry of a table with later parents. From this many on, the search from
/// both ends first gets a sixteenth as many steps.
const MANY_ENTRIES: usize = 1 << 14;

/// Eager timelines are tried from the round in which they may have this many flips.
const FEWEST_EAGER_FLIPS: u64 = 3200;

#[derive(Debug, Default)]
pub(super) struct Stages {
    /// The variables that may have to flip, parents first.
    pub active: Vec<u32>,
    is_active: Vec<bool>,
    pub bounds: Bounds,
    pub timelines: Timelines,
    progress: pdr::Progress,
    /// A sequence in which no variable could do with fewer changes, and whether it is known to be a
    /// shortest. Otherwise the timelines hold the sequence.
    tight: Option<(Vec<Change>, bool)>,
}

impl Stages {
    pub fn run(&mut self, query: Query, meter: &mut Meter) -> Result<Finding, Exhausted> {
        self.tight = None;
        if query.start == query.goal {
            return Ok(Finding::Equal);
        }
        if query.net.has_rules() {
            match direct::pass(query, meter)? {
                Direct::Path(path) => {
                    self.tight = Some((path, false));
                    return Ok(Finding::Path);
                }
                Direct::Stuck(x) => {
                    self.bounds.freeze(query);
                    return Ok(Finding::Stuck(x));
                }
                Direct::Undecided => {}
            }
        } else if query.net.cyclic_entries() >= MANY_ENTRIES
            && let Some(found) = self.visit(query, query.net.cyclic_entries() as u64 / 16, meter)?
        {
            return Ok(found);
        }
        if let Some(x) = self.bound(query, COARSE_GRID, meter)? {
            return Ok(Finding::Stuck(x));
        }
        if self.active.len() >= LARGE_POLYTREE
            && let Some(found) =
                self.count(query, POLYTREE_STEPS * self.active.len() as u64, meter)?
        {
            return Ok(found);
        }
        let rng = &mut rng(DEFAULT_SEED, 0);
        self.timelines.reset(query.net.len(), SPARE_FLIPS);
        match self.place(query, PATIENCE, rng, meter)? {
            None => Ok(Finding::Path),
            Some(culprit) => self.persist(query, culprit, rng, meter),
        }
    }

    /// After [`Finding::Path`], the changes.
    pub fn sequence(&self) -> Cow<'_, [Change]> {
        match &self.tight {
            Some((path, _)) => path.into(),
            None => self.timelines.sequence(&self.active).into(),
        }
    }

    /// After [`Finding::Path`], drops flips until no variable could do with fewer.
    pub fn shorten(&mut self, query: Query) {
        if self.tight.is_none() {
            let rng = &mut rng(DEFAULT_SEED, 0);
            self.timelines
                .shorten(query, &self.bounds, &self.active, rng);
        }
    }

    /// After [`Finding::Path`], looks for a shorter sequence until there is none.
    pub fn minimise(&mut self, query: Query, meter: &mut Meter) -> Result<(), Exhausted> {
        let path = self.sequence().into_owned();
        let known = steps(&path).count();
        let is_shortest = matches!(self.tight, Some((_, true)));
        self.tight = Some((path, is_shortest));
        if is_shortest || known == 1 {
            return Ok(());
        }
        self.bound(query, COARSE_GRID, meter)?;
        if self.has_only_flips(query) && known == query.differences().count() {
            return Ok(());
        }
        let alive = |x| self.bounds.alive(x).clone();
        let part = Part::new(query.net, &self.sorted_active(), alive, meter)?;
        if let Some(path) = shortest::shorter(query, &part, known, meter)? {
            self.tight = Some((part.lift(path), true));
        }
        Ok(())
    }

    /// Whether no active variable outweighs another.
    fn has_only_flips(&self, query: Query) -> bool {
        let rules = self
            .active
            .iter()
            .flat_map(|&x| query.net.rules(x as usize));
        !query.net.has_rules()
            || !(rules.flat_map(|rule| query.net.outweighed(rule))).any(|y| self.is_active[y])
    }

    fn sorted_active(&self) -> Vec<usize> {
        (0..self.is_active.len())
            .filter(|&x| self.is_active[x])
            .collect()
    }

    /// Takes the result of some method, by the net's positions.
    fn adopt(&mut self, query: Query, reach: Reach, is_shortest: bool) -> Finding {
        match reach {
            Reach::Never(conflict) => return Finding::Conflict(conflict),
            Reach::Path(path) if is_shortest => self.tight = Some((path, true)),
            Reach::Path(path) => self.timelines.load(query, &path),
        }
        Finding::Path
    }

    /// Lets the stages take turns, with twice the effort in each round, since any of them may be
    /// the quickest by far.
    fn persist(
        &mut self,
        query: Query,
        mut culprit: usize,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<Finding, Exhausted> {
        let (mut effort, mut patience, mut restarts) =
            (PATIENCE * self.timelines.placed() as u64, PATIENCE, 0usize);
        self.progress = pdr::Progress::default();
        let placed = self.timelines.placed() as u64;
        // Finer grids see little more of a cycle, so there they wait.
        let is_cyclic = self
            .active
            .iter()
            .any(|&x| query.net.closes_cycle(x as usize));
        let mut grids = std::iter::repeat_n(None, 2 * usize::from(is_cyclic)).chain(FINE_GRIDS);
        let (mut specialists, mut may_stretch) = (Specialists::default(), true);
        loop {
            if let Some(cells) = grids.next().flatten()
                && let Some(x) = self.bound(query, cells, meter)?
            {
                return Ok(Finding::Stuck(x));
            }
            effort = effort.saturating_mul(2);
            patience += patience / PATIENCE_GROWTH;
            if let Some(found) = self.count(query, effort.saturating_mul(EXHAUST_RATIO), meter)? {
                return Ok(found);
            }
            let vars = self.sorted_active();
            // A small net is about to be listed, which also finds the smallest conflict.
            let outcomes = vars.iter().map(|&x| self.bounds.alive(x).len());
            if outcomes.fold(1, usize::saturating_mul) > MAX_LISTED / 16
                && let Some((reach, is_shortest)) = specialists.run(
                    query,
                    &self.bounds,
                    &vars,
                    self.has_only_flips(query),
                    effort,
                    meter,
                )?
            {
                return Ok(self.adopt(query, reach, is_shortest));
            }
            if may_stretch && effort / placed >= FEWEST_EAGER_FLIPS {
                let stretch = |meter: &mut Meter| self.stretch(query, effort / placed, meter);
                match attempt(effort.saturating_mul(EXHAUST_RATIO), meter, stretch)? {
                    Some(true) => return Ok(Finding::Path),
                    Some(false) => may_stretch = self.timelines.has_used_its_spare_flips(),
                    None => {}
                }
            }
            let until = meter.spent().saturating_add(effort);
            while meter.spent() < until {
                // Some queries need very many flips, so twice the spare ones get half the tries.
                restarts += 1;
                self.restart(
                    query,
                    culprit,
                    SPARE_FLIPS << restarts.trailing_zeros(),
                    meter,
                )?;
                match self.place(query, patience, rng, meter)? {
                    Some(x) => culprit = x,
                    None => return Ok(Finding::Path),
                }
            }
            let share = capped(meter.remaining(), effort.saturating_mul(EXHAUST_RATIO));
            let (found, left) = within(share, meter, |meter| {
                self.exhaust(query, patience, rng, meter)
            });
            if found != Err(Exhausted::Steps) {
                return found;
            }
            left?;
        }
    }

    /// Searches from both ends for so many steps, without flip bounds.
    fn visit(
        &mut self,
        query: Query,
        steps: u64,
        meter: &mut Meter,
    ) -> Result<Option<Finding>, Exhausted> {
        self.reduce(query, |_, _| true);
        let all = |x| ValueSet::full(query.net.size(x));
        let mut frontiers = Frontiers::new(query, &self.sorted_active(), all, meter);
        let reach = attempt(steps, meter, |meter| frontiers.run(meter))?;
        Ok(reach.map(|reach| self.adopt(query, reach, true)))
    }

    /// Decides the query if it is on a binary polytree, and its walks take at most so many steps.
    fn count(
        &mut self,
        query: Query,
        steps: u64,
        meter: &mut Meter,
    ) -> Result<Option<Finding>, Exhausted> {
        if !polytree::applies(query, &self.active, &self.is_active) || !self.has_only_flips(query) {
            return Ok(None);
        }
        let courses = |meter: &mut Meter| Polytree::new(query, &self.is_active, meter);
        Ok(match attempt(steps, meter, courses)? {
            Some(Ok(tree)) => {
                let path = Reach::Path(tree.sequence(query, meter)?);
                Some(self.adopt(query, path, tree.is_tree()))
            }
            Some(Err(x)) => Some(Finding::Stuck(x)),
            None => None,
        })
    }

    /// Tries eager timelines, without repairs, and tells whether they prove the query.
    fn stretch(&mut self, query: Query, spare: u64, meter: &mut Meter) -> Result<bool, Exhausted> {
        self.timelines
            .reset(query.net.len(), spare.min(1 << 30) as usize);
        self.timelines.be_eager();
        Ok(self
            .place(query, 0, &mut rng(DEFAULT_SEED, 0), meter)?
            .is_none())
    }

    /// Finds the active variables and bounds their flips. Gives one that cannot reach its goal.
    fn bound(
        &mut self,
        query: Query,
        cells: usize,
        meter: &mut Meter,
    ) -> Result<Option<usize>, Exhausted> {
        self.reduce(query, |_, _| true);
        let stuck = self.bounds.run(query, &self.active, cells, meter)?;
        if stuck.is_none() {
            self.reduce(query, |bounds, x| !bounds.is_frozen(x));
        }
        Ok(stuck)
    }

    /// Keeps the variables that differ and their ancestors, as far as they can flip at all. Nothing
    /// needs the flips of any other (suffix fixing).
    fn reduce(&mut self, query: Query, can_flip: impl Fn(&Bounds, usize) -> bool) {
        self.is_active.clear();
        self.is_active.extend(
            query
                .start
                .iter()
                .zip(query.goal)
                .map(|(start, goal)| start != goal),
        );
        query
            .net
            .mark_ancestors(&mut self.is_active, |x| can_flip(&self.bounds, x));
        self.active.clear();
        self.active
            .extend((0..query.net.len() as u32).filter(|&x| self.is_active[x as usize]));
    }

    /// Gives timelines to the active variables that have none. Gives the one at which that stalls.
    fn place(
        &mut self,
        query: Query,
        patience: u64,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<Option<usize>, Exhausted> {
        self.timelines
            .search(query, &self.bounds, &self.active, patience, rng, meter)
    }

    /// Drops the timelines, and moves a variable and its ancestors to the front, where nothing else
    /// is in their way. After a few such moves a conflict shows among the first variables placed.
    fn restart(
        &mut self,
        query: Query,
        culprit: usize,
        spare: usize,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let mut first = vec![false; query.net.len()];
        first[culprit] = true;
        query.net.mark_ancestors(&mut first, |x| self.is_active[x]);
        self.active.sort_by_key(|&x| !first[x as usize]);
        self.timelines.reset(query.net.len(), spare);
        meter.spend(4 * query.net.len() as u64)
    }

    /// Runs the complete method on ever larger parts of the placed variables. If one cannot reach
    /// its goal the query is false. If all of them together can, the timelines go on from there.
    fn exhaust(
        &mut self,
        query: Query,
        patience: u64,
        rng: &mut impl Rng,
        meter: &mut Meter,
    ) -> Result<Finding, Exhausted> {
        let mut size = SMALLEST_PART;
        loop {
            let mut vars = self.most_troubled_first(query);
            let is_whole = vars.len() <= size + size / 4;
            vars.truncate(if is_whole { vars.len() } else { size });
            vars.sort_unstable();
            let part = Part::new(query.net, &vars, |x| self.bounds.alive(x).clone(), meter)?;
            match part.lift_reach(self.reach(query, &part, is_whole, meter)?) {
                Reach::Never(conflict) => return Ok(Finding::Conflict(conflict)),
                Reach::Path(path) if is_whole => {
                    self.timelines.load(query, &path);
                    if self.place(query, patience, rng, meter)?.is_none() {
                        return Ok(Finding::Path);
                    }
                }
                Reach::Path(_) => size *= 2,
            }
        }
    }

    /// Decides the query on a part, by the method that suits it.
    fn reach(
        &mut self,
        query: Query,
        part: &Part,
        is_whole: bool,
        meter: &mut Meter,
    ) -> Result<Reach, Exhausted> {
        let (start, goal) = (&part.project(query.start), &part.project(query.goal));
        if part.outcomes() <= MAX_LISTED {
            return listing::reach(part, start, goal, meter);
        }
        // Timelines miss many sequences in a cyclic net, and unrolling finds them sooner than PDR.
        if is_whole && !part.is_acyclic() {
            let half = scaled(meter.remaining(), 0.5);
            if let (Ok(path), _) = within(half, meter, |meter| {
                unrolling::path(part, start, goal, meter)
            }) {
                return Ok(Reach::Path(path));
            }
        }
        pdr::reach(part, start, goal, &mut self.progress, meter)
    }

    /// The placed variables and their active ancestors, by their trouble. Half of a variable's
    /// trouble passes on to its parents.
    fn most_troubled_first(&self, query: Query) -> Vec<usize> {
        let trouble = |x| u64::from(self.timelines.trouble(x)) << 16;
        let placed = self.active[..self.timelines.placed()]
            .iter()
            .map(|&x| x as usize);
        let mut heap: BinaryHeap<_> = placed.map(|x| (trouble(x), x)).collect();
        let (mut ranked, mut waiting) = (Vec::new(), self.is_active.clone());
        while let Some((score, x)) = heap.pop() {
            if std::mem::take(&mut waiting[x]) {
                ranked.push(x);
                let parents = query.net.parents(x).iter().map(|parent| parent.var());
                heap.extend(
                    (parents.chain(query.net.sources_by_rules(x)))
                        .filter(|&y| waiting[y])
                        .map(|y| (trouble(y) + score / 2, y)),
                );
            }
        }
        ranked
    }
}

#[cfg(test)]
mod tests;
