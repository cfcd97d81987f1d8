//! Flip bounds, which refute most false queries.
//!
//! Parents first, each variable gets a *trail*: one sequence of values of which its every possible
//! course, from its start to its goal, is a subsequence. The trails of a variable's parents span a
//! grid, whose monotone paths cover all the orders in which they can move. If the variable reaches
//! its goal along no path, the query is false.
//!
//! For binary variables this follows the polytree algorithm of Brafman and Domshlak ("Structure and
//! complexity in planning with unary operators", 2003). It is sound on every graph, and exact on
//! polytrees.
//!
//! A variable that outweighs another is one more axis of its grid, and may jump at each step along it.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Order, Value, ValueSet};

use crate::flat::{Query, multiply};

/// What is known about each variable's course. The buffers are reused from query to query.
#[derive(Debug, Default)]
pub(crate) struct Bounds {
    /// The values that each variable can hold on the way.
    alive: Vec<ValueSet>,
    /// Each variable's part of `values`. It is empty for a *free* variable, whose trail is too long
    /// to follow, and which counts as able to hold any live value at any time.
    trails: Vec<Range<usize>>,
    values: Vec<Value>,
    /// The position before which the last run came to know the active variables.
    known: usize,
    outweighers: Vec<usize>,
    grid: Grid,
}

impl Bounds {
    /// Bounds the `active` variables on grids of at most `cells` cells. Gives the first variable
    /// that cannot reach its goal.
    pub fn run(
        &mut self,
        query: Query,
        active: &[u32],
        cells: usize,
        meter: &mut Meter,
    ) -> Result<Option<usize>, Exhausted> {
        self.alive.resize(query.net.len(), ValueSet::EMPTY);
        self.trails.resize(query.net.len(), 0..0);
        self.values.clear();
        for x in active.iter().map(|&x| x as usize) {
            if !self.add(query, x, cells, meter)? {
                return Ok(Some(x));
            }
        }
        self.known = query.net.len();
        Ok(None)
    }

    /// Bounds `x`, and tells whether it can reach its goal.
    #[inline(always)]
    fn add(
        &mut self,
        query: Query,
        x: usize,
        cells: usize,
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        self.known = x;
        // A cell of a wide domain costs as much as many cells of a narrow one.
        let size = query.net.size(x);
        let cells = cells.div_ceil(size.div_ceil(8).pow(2));
        if !self.span_grid(query, x, cells) {
            (self.alive[x], self.trails[x]) = (ValueSet::full(size), 0..0);
            return meter.spend(size as u64).map(|()| true);
        }
        meter
            .spend(((size + 6) * size * self.grid.rows.len() + self.grid.free_rows.len()) as u64)?;
        meter.hold(size_of_val(&self.values[..]))?;
        let (table, ends) = (query.net.rows(x), (query.start[x], query.goal[x]));
        let from = self.values.len();
        let alive = match size {
            2 => self.grid.binary_trail(table, ends, cells, &mut self.values),
            _ => self.grid.trail(table, size, ends, cells, &mut self.values),
        };
        let Some(alive) = alive else {
            return Ok(false);
        };
        (self.alive[x], self.trails[x]) = (alive, from..self.values.len());
        Ok(true)
    }

    /// Bounds one variable of an acyclic net from what this gave for each of its parents. Unless it is
    /// stuck, gives its trail, or else a mark and its live values; and the length of its trail.
    #[cfg(feature = "pcp")]
    pub fn one<'p>(
        &mut self,
        query: Query,
        x: usize,
        parents: impl Iterator<Item = &'p [Value]>,
        meter: &mut Meter,
    ) -> Result<Option<(&[Value], usize)>, Exhausted> {
        const CELLS: usize = 128;
        const FREE: Value = Value::new(u16::MAX as usize);
        self.alive.resize(query.net.len(), ValueSet::EMPTY);
        self.trails.resize(query.net.len(), 0..0);
        self.values.clear();
        for (parent, values) in query.net.parents(x).iter().zip(parents) {
            let (from, alive) = (self.values.len(), values.strip_prefix(&[FREE]));
            self.values
                .extend(values.iter().filter(|_| alive.is_none()));
            self.trails[parent.var()] = from..self.values.len();
            self.alive[parent.var()] = alive.unwrap_or(values).iter().copied().collect();
        }
        let from = self.values.len();
        if !self.add(query, x, CELLS, meter)? {
            return Ok(None);
        }
        let len = self.most_flips(x).map_or(usize::MAX, |flips| flips + 1);
        if len == usize::MAX {
            self.values
                .extend([FREE].into_iter().chain(self.alive[x].iter()));
        }
        Ok(Some((&self.values[from..], len)))
    }

    /// The values that `x` can hold on the way from its start to its goal.
    pub fn alive(&self, x: usize) -> &ValueSet {
        &self.alive[x]
    }

    /// Takes it that no ancestor of a variable that is stuck ever flips.
    pub fn freeze(&mut self, query: Query) {
        self.alive.clear();
        (self.alive).extend(query.start.iter().map(|&value| ValueSet::single(value)));
        self.known = query.start.len();
    }

    /// The live values of an ancestor of the variable that is being bounded, or is stuck.
    pub fn alive_above(&self, query: Query, x: usize) -> ValueSet {
        match x < self.known {
            true => self.alive[x].clone(),
            false => ValueSet::full(query.net.size(x)),
        }
    }

    /// The most flips that `x` can make, unless it is free.
    pub fn most_flips(&self, x: usize) -> Option<usize> {
        self.trails[x].len().checked_sub(1)
    }

    /// Whether `x` never flips.
    pub fn is_frozen(&self, x: usize) -> bool {
        self.trails[x].len() == 1
    }

    /// Fills `outweighers` with the variables that may let `x` jump. Fails if their trails are
    /// unknown, or span more than `limit` cells, and otherwise gives that number.
    #[inline]
    fn find_outweighers(&mut self, query: Query, x: usize, limit: usize) -> Option<usize> {
        self.outweighers.clear();
        let mut cells = 1;
        for rule in query.net.rules_over(x) {
            let len = if rule.var < x {
                self.trails[rule.var].len()
            } else {
                0
            };
            if len != 1
                && self.outweighers.last() != Some(&rule.var)
                && rule.may_hold(|y| self.alive_above(query, y))
            {
                cells = Some(cells * len).filter(|cells| (1..=limit).contains(cells))?;
                self.outweighers.push(rule.var);
            }
        }
        Some(cells)
    }

    /// Lays out the grid of `x`, unless it can jump so often that it is free.
    fn span_grid(&mut self, query: Query, x: usize, limit: usize) -> bool {
        let Some(cells) = self.find_outweighers(query, x, limit) else {
            return false;
        };
        let Grid {
            axes,
            rows,
            free_rows,
            ..
        } = &mut self.grid;
        axes.clear();
        rows.clear();
        rows.push(0);
        free_rows.clear();
        free_rows.push(0);
        let parents = query.net.parents(x);
        for &y in &self.outweighers {
            let trail = &self.values[self.trails[y].clone()];
            axes.push(Axis::new(rows.len(), trail.len(), true));
            let link = parents.iter().find(|parent| parent.var() == y);
            multiply(
                rows,
                trail.iter().copied(),
                link.map_or(0, |link| link.stride()),
            );
        }
        for parent in parents {
            if cells > 1 && self.outweighers.contains(&parent.var()) {
                continue;
            }
            // In a cyclic net a parent may come later, and then nothing is known of it yet.
            if parent.var() > x {
                let all = ValueSet::full(query.net.size(parent.var()));
                multiply(free_rows, all.iter(), parent.stride());
                continue;
            }
            let trail = &self.values[self.trails[parent.var()].clone()];
            if trail.is_empty() || rows.len() * trail.len() > limit {
                multiply(free_rows, self.alive[parent.var()].iter(), parent.stride());
                continue;
            }
            if trail.len() > 1 {
                axes.push(Axis::new(rows.len(), trail.len(), false));
            }
            multiply(rows, trail.iter().copied(), parent.stride());
        }
        true
    }
}

/// All values from which flips lead into `set`, where `moves[v]` holds the flips from `v`.
pub(crate) fn sources(mut set: ValueSet, moves: &[ValueSet]) -> ValueSet {
    loop {
        let mut grew = false;
        for (from, to) in Value::range(moves.len()).zip(moves) {
            if to.intersects(&set) && !set.contains(from) {
                set.insert(from);
                grew = true;
            }
        }
        if !grew {
            return set;
        }
    }
}

/// A parent that moves along its trail, and where a walk over the cells has it.
#[derive(Debug)]
struct Axis {
    step: usize,
    len: usize,
    at: usize,
    /// Whether it outweighs the variable.
    jumps: bool,
}

impl Axis {
    fn new(step: usize, len: usize, jumps: bool) -> Self {
        Self {
            step,
            len,
            at: 0,
            jumps,
        }
    }
}

/// One variable's grid, with a cell for each combination of places on its parents' trails.
#[derive(Debug, Default)]
struct Grid {
    axes: Vec<Axis>,
    /// Each cell's row, to which the free parents add any of `free_rows`.
    rows: Vec<usize>,
    free_rows: Vec<usize>,
    /// For each cell and value, the values to which it can flip.
    moves: Vec<ValueSet>,
    /// For each cell, the values from which the goal can still be reached.
    viable: Vec<ValueSet>,
    /// For each cell and value, one more than the most flips that end there, or 0 if none do.
    counts: Vec<u16>,
    /// The values that occur with each count.
    layers: Vec<ValueSet>,
}

impl Grid {
    /// Appends a variable's trail, unless it is free, and gives its live values; or `None` when it
    /// cannot reach its goal.
    fn trail(
        &mut self,
        table: &[Order],
        size: usize,
        (start, goal): (Value, Value),
        limit: usize,
        values: &mut Vec<Value>,
    ) -> Option<ValueSet> {
        self.find_moves(table, size);
        let alive = Some(self.walk_back(size, goal)).filter(|alive| alive.contains(start))?;
        if !self.walk_forward(size, start, limit) {
            return Some(alive);
        }
        let from = values.len();
        self.write_trail(values);
        Some(values[from..].iter().copied().collect())
    }

    /// [`trail`](Self::trail) for two values. They alternate, so a longer course holds every shorter
    /// one, and one walk that flips whenever it can finds the longest.
    fn binary_trail(
        &mut self,
        table: &[Order],
        (start, goal): (Value, Value),
        limit: usize,
        values: &mut Vec<Value>,
    ) -> Option<ValueSet> {
        let after = |flips: usize| Value::new((start.index() + flips) % 2);
        let (mut flips, mut free) = (0, false);
        self.counts.clear();
        for (cell, &row) in self.rows.iter().enumerate() {
            let earlier = self.axes.iter().filter(|axis| axis.at > 0);
            flips = earlier.fold(0, |most, axis| {
                most.max(usize::from(self.counts[cell - axis.step]) + usize::from(axis.jumps))
            });
            let allows = |flips| {
                self.free_rows
                    .iter()
                    .any(|free| table[row + free].prefers(after(flips + 1), after(flips)))
            };
            if allows(flips) {
                flips += 1;
                free |= self.free_rows.len() > 1 && allows(flips);
            }
            self.counts.push(flips.min(u16::MAX.into()) as u16);
            advance(&mut self.axes);
        }
        if free || flips >= limit.clamp(2, u16::MAX.into()) {
            return Some(ValueSet::full(2));
        }
        let flips = flips.checked_sub(usize::from(after(flips) != goal))?;
        values.extend((0..=flips).map(after));
        Some(if flips == 0 {
            ValueSet::single(start)
        } else {
            ValueSet::full(2)
        })
    }

    /// Fills `moves`.
    fn find_moves(&mut self, table: &[Order], size: usize) {
        let Self {
            rows,
            free_rows,
            moves,
            ..
        } = self;
        moves.clear();
        for &row in rows.iter() {
            moves.extend(Value::range(size).map(|from| {
                let others = ValueSet::full(size) - ValueSet::single(from);
                let mut above = ValueSet::EMPTY;
                for free in free_rows.iter() {
                    above |= table[row + free].better_than(from);
                    if above == others {
                        break;
                    }
                }
                above
            }));
        }
    }

    /// Fills `viable`, and returns that of the first cell.
    fn walk_back(&mut self, size: usize, goal: Value) -> ValueSet {
        self.viable.resize(self.rows.len(), ValueSet::EMPTY);
        // Counting `at` from the far corner, this walk is the forward one mirrored.
        for (cell, moves) in self.moves.chunks_exact(size).enumerate().rev() {
            let later = self.axes.iter().filter(|axis| axis.at > 0);
            let viable = later.fold(ValueSet::single(goal), |set, axis| match axis.jumps {
                true => ValueSet::full(size),
                false => set | &self.viable[cell + axis.step],
            });
            self.viable[cell] = sources(viable, moves);
            advance(&mut self.axes);
        }
        self.viable[0].clone()
    }

    /// Fills `layers`. Gives up when the variable can flip `limit` times or more.
    fn walk_forward(&mut self, size: usize, start: Value, limit: usize) -> bool {
        self.layers.clear();
        self.counts.clear();
        self.counts.resize(self.moves.len(), 0);
        self.counts[start.index()] = 1;
        for (cell, moves) in self.moves.chunks_exact(size).enumerate() {
            let (earlier, rest) = self.counts.split_at_mut(cell * size);
            let counts = &mut rest[..size];
            let viable = &self.viable[cell];
            for axis in self.axes.iter().filter(|axis| axis.at > 0) {
                let before = &earlier[(cell - axis.step) * size..][..size];
                let most = axis.jumps.then(|| before.iter().copied().fold(0, u16::max));
                if most.is_some_and(|most| usize::from(most) >= limit) {
                    return false;
                }
                for value in viable.iter().map(Value::index) {
                    counts[value] = counts[value].max(most.map_or(before[value], |most| most + 1));
                }
            }
            // Longest paths settle within `size` rounds, unless free parents allow a cycle.
            let mut rounds = 0;
            while lengthen(counts, moves, viable) {
                rounds += 1;
                if rounds == size || counts.iter().any(|&count| usize::from(count) > limit) {
                    return false;
                }
            }
            for value in viable.iter() {
                let count = usize::from(counts[value.index()]);
                if self.layers.len() <= count {
                    self.layers.resize(count + 1, ValueSet::EMPTY);
                }
                self.layers[count].insert(value);
            }
            advance(&mut self.axes);
        }
        true
    }

    /// Every flip raises the count, so a course visits the layers in order.
    fn write_trail(&self, values: &mut Vec<Value>) {
        let mut last = None;
        let trail = self.layers[1..].iter().flat_map(|layer| layer.iter());
        values.extend(trail.filter(|&value| last.replace(value) != Some(value)));
    }
}

/// Moves on to the next cell, or from the last back to the first.
fn advance(axes: &mut [Axis]) {
    for axis in axes {
        axis.at += 1;
        if axis.at < axis.len {
            return;
        }
        axis.at = 0;
    }
}

/// Extends the counts by the moves of one cell, and tells whether any grew.
fn lengthen(counts: &mut [u16], moves: &[ValueSet], viable: &ValueSet) -> bool {
    let mut grew = false;
    for (from, above) in moves.iter().enumerate() {
        let count = counts[from];
        if count == 0 {
            continue;
        }
        for to in (above & viable).iter().map(Value::index) {
            grew |= counts[to] <= count;
            counts[to] = counts[to].max(count.saturating_add(1));
        }
    }
    grew
}
