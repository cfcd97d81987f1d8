//! Queries whose variables are binary and form a polytree (Brafman and Domshlak, 2003), of which
//! trees are a case (TreeDT, in Boutilier et al., 2004).
//!
//! Parents first, each variable gets the walk of its parents on which it flips most often. Children
//! first, each then keeps as much of its walk as its children and its goal need. No two walks share
//! more than one variable's flips, so they merge into one sequence, in time linear in its length.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Value};
use petgraph::unionfind::UnionFind;

use super::walks::{Leg, Walks};
use crate::change::Change;
use crate::flat::{Query, multiply, row_in};

/// About what a flip takes until it has been shortened and checked.
const BYTES_PER_FLIP: usize = 64;

/// Whether the `active` variables are binary, and their edges form no cycle in any direction.
pub(super) fn applies(query: Query, active: &[u32], is_active: &[bool]) -> bool {
    let vars = || active.iter().map(|&x| x as usize);
    let parents = |x| {
        let parents = query.net.parents(x).iter().map(|parent| parent.var());
        parents.filter(|&y| is_active[y]).map(move |y| (y, x))
    };
    let edges = || vars().flat_map(parents);
    vars().all(|x| query.net.size(x) == 2) && edges().nth(active.len()).is_none() && {
        let mut joined = UnionFind::<u32>::new(query.net.len());
        edges().all(|(y, x)| y < x && joined.union(y as u32, x as u32))
    }
}

/// One variable's longest course.
#[derive(Clone, Debug, Default)]
struct Course {
    /// Its flips, which end on its goal.
    flips: usize,
    /// Whether it can flip before any parent does.
    starts_at_once: bool,
    /// Its part of [`Polytree::edges`]: the parents that flip and matter to it.
    edges: Range<usize>,
    legs: Range<usize>,
}

/// A parent and its child.
#[derive(Clone, Copy, Debug)]
struct Edge {
    parent: usize,
    child: usize,
}

/// The longest courses of all variables, by position.
#[derive(Debug)]
pub(super) struct Polytree {
    courses: Vec<Course>,
    edges: Vec<Edge>,
    legs: Vec<Leg>,
}

impl Polytree {
    /// Finds the courses of the active variables, or else one that cannot reach its goal.
    pub fn new(
        query: Query,
        is_active: &[bool],
        meter: &mut Meter,
    ) -> Result<Result<Self, usize>, Exhausted> {
        let mut tree = Self {
            courses: vec![Course::default(); query.net.len()],
            edges: Vec::new(),
            legs: Vec::new(),
        };
        let (mut walks, mut rows, mut cube) = (Walks::default(), Vec::new(), Vec::new());
        for x in (0..query.net.len()).filter(|&x| is_active[x]) {
            let (edges, legs) = (tree.edges.len(), tree.legs.len());
            tree.span_cube(query, x, &mut rows, &mut cube);
            meter.spend((rows.len() * (1 + query.net.parents(x).len())) as u64)?;
            let flips = tree.edges[edges..]
                .iter()
                .map(|edge| tree.courses[edge.parent].flips);
            walks.best(&cube, flips, &mut tree.legs, meter)?;
            let followed = tree.legs[legs..].iter().filter(|leg| leg.followed);
            let most = usize::from(cube[0][0]) + followed.map(|leg| leg.steps).sum::<usize>();
            let Some(flips) = most.checked_sub(usize::from(!ends_on_goal(query, x, most))) else {
                return Ok(Err(x));
            };
            tree.courses[x] = Course {
                flips,
                starts_at_once: cube[0][0],
                edges: edges..tree.edges.len(),
                legs: legs..tree.legs.len(),
            };
        }
        Ok(Ok(tree))
    }

    /// Adds the edges of `x`, and fills its cube.
    fn span_cube(
        &mut self,
        query: Query,
        x: usize,
        rows: &mut Vec<usize>,
        cube: &mut Vec<[bool; 2]>,
    ) {
        let both = |y: usize| [query.start[y], Value::new(1 - query.start[y].index())];
        let parents = query.net.parents(x).iter();
        let moving = parents.filter(|parent| self.courses[parent.var()].flips > 0);
        let held: usize = (moving.clone())
            .map(|parent| row_in(&[*parent], query.start))
            .sum();
        rows.clear();
        rows.push(row_in(query.net.parents(x), query.start) - held);
        for parent in moving.clone() {
            multiply(rows, both(parent.var()).into_iter(), parent.stride());
        }
        let [first, second] = both(x);
        cube.clear();
        cube.extend(rows.iter().map(|&row| {
            let row = &query.net.rows(x)[row];
            [row.prefers(second, first), row.prefers(first, second)]
        }));
        let mut bit = 1;
        for parent in moving.map(|parent| parent.var()) {
            if (0..cube.len()).any(|corner| cube[corner] != cube[corner ^ bit]) {
                self.edges.push(Edge { parent, child: x });
                bit *= 2;
            } else {
                let mut corners = 0..;
                cube.retain(|_| corners.next().is_some_and(|corner| corner & bit == 0));
            }
        }
    }

    /// Whether no variable has two parents that matter, so that no sequence is shorter than
    /// [`sequence`](Self::sequence).
    pub fn is_tree(&self) -> bool {
        self.courses.iter().all(|course| course.edges.len() <= 1)
    }

    /// The flips from the start to the goal.
    pub fn sequence(&self, query: Query, meter: &mut Meter) -> Result<Vec<Change>, Exhausted> {
        let needed = self.needed(query);
        let total: usize = needed.iter().sum();
        meter.hold(total.saturating_mul(BYTES_PER_FLIP))?;
        let mut merger = Merger::new(self, needed);
        let mut open = Vec::from_iter((0..self.courses.len()).filter(|&x| merger.is_ready(x)));
        let mut path = Vec::with_capacity(total);
        while let Some(x) = open.pop() {
            if merger.is_ready(x) {
                meter.spend(8)?;
                merger.flip(x, &mut open);
                let to = (query.start[x].index() + merger.made[x]) % 2;
                path.push(Change::flip(x, Value::new(to)));
            }
        }
        Ok(path)
    }

    /// The flips that each variable must make for its children and its goal.
    fn needed(&self, query: Query) -> Vec<usize> {
        let mut needed = vec![0; self.courses.len()];
        let mut steps = vec![0; self.edges.len()];
        for (x, course) in self.courses.iter().enumerate().rev() {
            needed[x] += usize::from(!ends_on_goal(query, x, needed[x]));
            let flips = needed[x].saturating_sub(course.starts_at_once.into());
            Cursor::at(course).advance(&self.legs, flips, &mut steps[course.edges.clone()]);
            for edge in course.edges.clone() {
                let parent = self.edges[edge].parent;
                needed[parent] = needed[parent].max(steps[edge]);
            }
        }
        needed
    }
}

fn ends_on_goal(query: Query, x: usize, flips: usize) -> bool {
    (flips % 2 == 1) == (query.start[x] != query.goal[x])
}

/// A place on a walk.
#[derive(Clone, Copy)]
struct Cursor {
    leg: usize,
    steps: usize,
}

impl Cursor {
    fn at(course: &Course) -> Self {
        Self {
            leg: course.legs.start,
            steps: 0,
        }
    }

    /// Walks on until the variable has followed so many more steps, and counts each parent's.
    fn advance(&mut self, legs: &[Leg], mut flips: usize, counts: &mut [usize]) {
        while flips > 0 {
            let leg = legs[self.leg];
            let mut steps = leg.steps - self.steps;
            if leg.followed {
                steps = steps.min(flips);
                flips -= steps;
            }
            counts[leg.parent] += steps;
            self.steps += steps;
            if self.steps == leg.steps {
                (self.leg, self.steps) = (self.leg + 1, 0);
            }
        }
    }
}

/// Merges the walks. A variable flips when its parents have come as far as that flip needs, and no
/// child's next flip needs the value that it holds.
struct Merger<'a> {
    tree: &'a Polytree,
    needed: Vec<usize>,
    made: Vec<usize>,
    cursors: Vec<Cursor>,
    /// For each edge, the flips that the parent must have made at the child's next flip.
    awaited: Vec<usize>,
    /// For each variable, its edges to children, and how many of those hold it back.
    outgoing: Vec<Vec<usize>>,
    holding: Vec<usize>,
}

impl<'a> Merger<'a> {
    fn new(tree: &'a Polytree, needed: Vec<usize>) -> Self {
        let mut merger = Self {
            tree,
            made: vec![0; needed.len()],
            cursors: tree.courses.iter().map(Cursor::at).collect(),
            awaited: vec![0; tree.edges.len()],
            outgoing: vec![Vec::new(); needed.len()],
            holding: vec![0; needed.len()],
            needed,
        };
        for (x, course) in tree.courses.iter().enumerate() {
            merger.await_next(x, usize::from(!course.starts_at_once));
            for edge in course.edges.clone() {
                let parent = tree.edges[edge].parent;
                merger.outgoing[parent].push(edge);
                merger.holding[parent] += usize::from(merger.holds(edge));
            }
        }
        merger
    }

    fn await_next(&mut self, x: usize, flips: usize) {
        let awaited = &mut self.awaited[self.tree.courses[x].edges.clone()];
        if self.made[x] < self.needed[x] {
            self.cursors[x].advance(&self.tree.legs, flips, awaited);
        } else {
            awaited.fill(usize::MAX);
        }
    }

    fn holds(&self, edge: usize) -> bool {
        self.awaited[edge] == self.made[self.tree.edges[edge].parent]
    }

    fn is_ready(&self, x: usize) -> bool {
        self.made[x] < self.needed[x]
            && self.holding[x] == 0
            && (self.tree.courses[x].edges.clone()).all(|edge| self.holds(edge))
    }

    /// Flips `x`, and adds to `open` the variables that this may have made ready.
    fn flip(&mut self, x: usize, open: &mut Vec<usize>) {
        self.made[x] += 1;
        self.await_next(x, 1);
        for edge in self.tree.courses[x].edges.clone() {
            if !self.holds(edge) {
                let parent = self.tree.edges[edge].parent;
                self.holding[parent] -= 1;
                open.push(parent);
            }
        }
        for &edge in &self.outgoing[x] {
            if self.holds(edge) {
                self.holding[x] += 1;
                open.push(self.tree.edges[edge].child);
            }
        }
        open.extend((self.holding[x] == 0).then_some(x));
    }
}
