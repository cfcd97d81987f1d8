//! The compiled form of a net, on which every search runs.

use std::borrow::Cow;

use cpnet_core::{Cpt, Flip, Graph, Order, Parents, Value, Var, Variables};
use petgraph::algo::kosaraju_scc;

/// One end of an edge, with the distance that the child's row moves when the parent's value moves
/// by one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub var: u32,
    pub stride: u32,
}

impl Link {
    pub fn new(var: usize, stride: usize) -> Self {
        Self {
            var: var as u32,
            stride: stride as u32,
        }
    }

    pub fn var(self) -> usize {
        self.var as usize
    }

    pub fn stride(self) -> usize {
        self.stride as usize
    }
}

/// The row that these parents select in an outcome.
pub(crate) fn row_in(parents: &[Link], outcome: &[Value]) -> usize {
    parents
        .iter()
        .map(|parent| parent.stride() * outcome[parent.var()].index())
        .sum()
}

/// Replaces `rows` by their combinations with each of a parent's `values`, which vary slowest.
pub(crate) fn multiply(
    rows: &mut Vec<usize>,
    mut values: impl Iterator<Item = Value>,
    stride: usize,
) {
    let len = rows.len();
    let first = values.next().map_or(0, Value::index) * stride;
    for value in values {
        for index in 0..len {
            rows.push(rows[index] + value.index() * stride);
        }
    }
    rows[..len].iter_mut().for_each(|row| *row += first);
}

/// A net whose variables are numbered by *position*: shallow ones first, and a parent after its
/// child only where the two lie on a cycle. Rows and values keep the net's numbers.
#[derive(Clone, Debug)]
pub(crate) struct Flat<'a> {
    vars: Vec<Var>,
    positions: Vec<u32>,
    sizes: Vec<u16>,
    parents: Lists,
    children: Lists,
    /// The entries in the tables that have a later parent.
    cyclic_entries: usize,
    /// The rows at each position. They may be overwritten between queries.
    pub rows: Vec<Cow<'a, [Order]>>,
}

impl<'a> Flat<'a> {
    /// Compiles the net in which each variable has these parents and rows. A variable without rows
    /// is left out, and may be no parent.
    pub fn new<'p>(
        variables: &Variables,
        parents_of: impl Fn(Var) -> &'p Parents,
        rows_of: impl FnMut(Var) -> Cow<'a, [Order]>,
    ) -> Self {
        // The tables are read once, in declared order, which is how they lie in memory.
        let declared = Lists::new(variables.vars(), |var, into| {
            let digits = parents_of(var).digits();
            into.extend(digits.map(|(parent, _, stride)| Link::new(parent.index(), stride)));
        });
        let mut rows: Vec<_> = variables.vars().map(rows_of).collect();
        let (mut vars, is_cyclic) = shallow_first(variables, &declared);
        vars.retain(|var| !rows[var.index()].is_empty());
        let mut positions = vec![0; variables.len()];
        for (position, var) in (0..).zip(&vars) {
            positions[var.index()] = position;
        }
        let parents = Lists::new(vars.iter().copied(), |var, into| {
            let links = declared.of(var.index()).iter();
            into.extend(links.map(|&link| Link {
                var: positions[link.var()],
                ..link
            }));
        });
        let mut net = Self {
            cyclic_entries: 0,
            sizes: vars.iter().map(|&var| variables.size(var) as u16).collect(),
            rows: vars
                .iter()
                .map(|var| std::mem::take(&mut rows[var.index()]))
                .collect(),
            children: parents.reversed(),
            parents,
            positions,
            vars,
        };
        if is_cyclic {
            let closing = (0..net.len()).filter(|&x| net.closes_cycle(x));
            net.cyclic_entries = closing.map(|x| net.rows(x).len() * net.size(x)).sum();
        }
        net
    }

    /// Compiles the net with these tables, which it borrows.
    pub fn of_tables(variables: &Variables, table: impl Fn(Var) -> &'a Cpt) -> Self {
        Self::new(
            variables,
            |var| table(var).parents(),
            |var| table(var).rows().into(),
        )
    }

    pub fn len(&self) -> usize {
        self.vars.len()
    }

    /// The variable at each position.
    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// The net's own flip for a position and a value.
    pub fn flip(&self, (x, to): (usize, Value)) -> Flip {
        Flip {
            var: self.vars[x],
            to,
        }
    }

    pub fn position(&self, var: Var) -> usize {
        self.positions[var.index()] as usize
    }

    pub fn size(&self, x: usize) -> usize {
        self.sizes[x].into()
    }

    pub fn parents(&self, x: usize) -> &[Link] {
        self.parents.of(x)
    }

    pub fn children(&self, x: usize) -> &[Link] {
        self.children.of(x)
    }

    pub fn rows(&self, x: usize) -> &[Order] {
        &self.rows[x]
    }

    /// The entries in the tables that [close a cycle](Self::closes_cycle).
    pub fn cyclic_entries(&self) -> usize {
        self.cyclic_entries
    }

    /// Whether `x` has a parent that comes after it.
    pub fn closes_cycle(&self, x: usize) -> bool {
        self.parents(x).iter().any(|parent| parent.var() > x)
    }

    /// Marks the ancestors of the marked variables, but unmarks and goes no further at those that are
    /// not to `keep`.
    pub fn mark_ancestors(&self, marked: &mut [bool], keep: impl Fn(usize) -> bool) {
        // One backward pass does it, except that a cycle leads to parents that the pass has left behind.
        let mut behind = Vec::new();
        for front in (0..self.len()).rev() {
            marked[front] = marked[front] && keep(front);
            let mut next = marked[front].then_some(front);
            while let Some(x) = next {
                for y in self.parents(x).iter().map(|parent| parent.var()) {
                    if y < front {
                        marked[y] = true;
                    } else if !marked[y] && keep(y) {
                        marked[y] = true;
                        behind.push(y);
                    }
                }
                next = behind.pop();
            }
        }
    }
}

/// A dominance query by positions: can improving flips lead from `start` to `goal`?
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query<'a> {
    pub net: &'a Flat<'a>,
    pub start: &'a [Value],
    pub goal: &'a [Value],
}

impl Query<'_> {
    /// The positions at which start and goal differ.
    pub fn differences(self) -> impl Iterator<Item = usize> {
        (0..self.start.len()).filter(move |&x| self.start[x] != self.goal[x])
    }
}

/// A list of links for each variable, all in one array.
#[derive(Clone, Debug)]
struct Lists {
    starts: Vec<u32>,
    links: Vec<Link>,
}

impl Lists {
    fn new(vars: impl ExactSizeIterator<Item = Var>, fill: impl Fn(Var, &mut Vec<Link>)) -> Self {
        let mut starts = Vec::with_capacity(vars.len() + 1);
        let mut links = Vec::with_capacity(2 * vars.len());
        starts.push(0);
        for var in vars {
            fill(var, &mut links);
            starts.push(links.len() as u32);
        }
        Self { starts, links }
    }

    fn of(&self, x: usize) -> &[Link] {
        &self.links[self.starts[x] as usize..self.starts[x + 1] as usize]
    }

    /// The same edges, listed at their other ends, by a counting sort.
    fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.links.iter().for_each(|link| starts[link.var()] += 1);
        (1..starts.len()).for_each(|x| starts[x] += starts[x - 1]);
        let mut links = vec![Link::default(); self.links.len()];
        for x in (0..starts.len() - 1).rev() {
            for link in self.of(x) {
                starts[link.var()] -= 1;
                links[starts[link.var()] as usize] = Link::new(x, link.stride());
            }
        }
        Self { starts, links }
    }
}

/// Kahn's algorithm (1962) with a queue, which sorts by depth. Shallow variables can flip least, so
/// they are the likeliest to refute a query. Where all that is left waits on a cycle, a variable of
/// the topmost cycle goes next, and the second result says that this happened.
fn shallow_first(variables: &Variables, parents: &Lists) -> (Vec<Var>, bool) {
    let children = parents.reversed();
    let mut waiting: Vec<usize> = (0..variables.len()).map(|x| parents.of(x).len()).collect();
    let mut order = Vec::with_capacity(variables.len());
    order.extend(variables.vars().filter(|var| waiting[var.index()] == 0));
    let mut topmost_last: Option<Vec<Var>> = None;
    for next in 0..variables.len() {
        while next == order.len() {
            let candidates = topmost_last.get_or_insert_with(|| {
                let parents_of = |var: Var| {
                    parents
                        .of(var.index())
                        .iter()
                        .map(|link| Var::new(link.var()))
                };
                components(&Graph::new(variables, parents_of))
                    .flatten()
                    .collect()
            });
            let var = candidates.pop().expect("a variable is still waiting");
            if std::mem::take(&mut waiting[var.index()]) > 0 {
                order.push(var);
            }
        }
        for child in children.of(order[next].index()) {
            if waiting[child.var()] == 1 {
                order.push(Var::new(child.var()));
            }
            waiting[child.var()] = waiting[child.var()].saturating_sub(1);
        }
    }
    (order, topmost_last.is_some())
}

/// The strongly connected components, descendants first.
pub(crate) fn components(graph: &Graph) -> impl Iterator<Item = Vec<Var>> + use<> {
    let components = kosaraju_scc(graph.as_petgraph()).into_iter();
    components.map(|nodes| nodes.iter().map(|node| Var::new(node.index())).collect())
}
