use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::{astar, is_cyclic_undirected, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

use crate::{Var, Variables};

/// A dependency graph, with an edge from each parent to its child.
#[derive(Clone, Debug)]
pub struct Graph {
    edges: DiGraph<(), ()>,
    order: Result<Vec<Var>, Cycle>,
}

/// A cycle of dependencies: each variable is a parent of the next, and the last of the first.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the variables depend on each other in a cycle: {words}")]
pub struct Cycle {
    vars: Vec<Var>,
    words: String,
}

impl Cycle {
    /// The variables on the cycle.
    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// Its edges, as parent and child.
    pub fn edges(&self) -> impl Iterator<Item = (Var, Var)> + '_ {
        let next = self.vars.iter().cycle().skip(1);
        self.vars.iter().copied().zip(next.copied())
    }
}

impl Graph {
    /// The graph in which each variable has the parents that `parents_of` gives it, with repeats
    /// counted once.
    pub fn new<P: IntoIterator<Item = Var>>(
        variables: &Variables,
        mut parents_of: impl FnMut(Var) -> P,
    ) -> Self {
        let mut edges = DiGraph::with_capacity(variables.len(), variables.len());
        for _ in variables.vars() {
            edges.add_node(());
        }
        // petgraph lists the newest edge first, so adding in reverse makes neighbours ascend.
        let mut parents = Vec::new();
        for child in variables.vars().rev() {
            parents.extend(parents_of(child));
            parents.sort_unstable();
            parents.dedup();
            for parent in parents.drain(..).rev() {
                edges.add_edge(node(parent), node(child), ());
            }
        }
        let order = order_by_name(&edges, variables).ok_or_else(|| find_cycle(&edges, variables));
        Self { edges, order }
    }

    /// The topological order that takes the smallest name first, along which every tie is broken;
    /// or a cycle that prevents one.
    pub fn order(&self) -> Result<&[Var], Cycle> {
        self.order.as_deref().map_err(Cycle::clone)
    }

    /// Whether there is no directed cycle.
    pub fn is_acyclic(&self) -> bool {
        self.order.is_ok()
    }

    /// Whether there is no cycle even when directions are ignored. It need not be connected.
    pub fn is_polytree(&self) -> bool {
        !is_cyclic_undirected(&self.edges)
    }

    /// The variable's parents, ascending.
    pub fn parents(&self, var: Var) -> impl Iterator<Item = Var> + Clone + '_ {
        self.edges
            .neighbors_directed(node(var), Incoming)
            .map(var_of)
    }

    /// The variable's children, ascending.
    pub fn children(&self, var: Var) -> impl Iterator<Item = Var> + Clone + '_ {
        self.edges
            .neighbors_directed(node(var), Outgoing)
            .map(var_of)
    }

    /// These variables and all their ancestors, ascending.
    pub fn with_ancestors(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Var> {
        let upwards = Reversed(&self.edges);
        let mut search = Dfs::empty(upwards);
        search.stack.extend(vars.into_iter().map(node));
        while search.next(upwards).is_some() {}
        search.discovered.ones().map(Var::new).collect()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.edges.edge_count()
    }

    /// The most parents that a variable has.
    pub fn max_parents(&self) -> usize {
        let counts = Var::range(self.edges.node_count()).map(|var| self.parents(var).count());
        counts.max().unwrap_or(0)
    }

    /// The graph for petgraph's algorithms. A node's index is its variable's.
    pub fn as_petgraph(&self) -> &DiGraph<(), ()> {
        &self.edges
    }
}

fn node(var: Var) -> NodeIndex {
    NodeIndex::new(var.index())
}

fn var_of(node: NodeIndex) -> Var {
    Var::new(node.index())
}

/// Kahn's algorithm (1962) with a heap, since petgraph's sort offers no say in ties.
fn order_by_name(edges: &DiGraph<(), ()>, variables: &Variables) -> Option<Vec<Var>> {
    let entry = |var| Reverse((variables.name_rank(var) as u32, var));
    let parents = |var| edges.neighbors_directed(node(var), Incoming).count();
    let mut waiting: Vec<usize> = variables.vars().map(parents).collect();
    let roots = variables.vars().filter(|var| waiting[var.index()] == 0);
    let mut ready: BinaryHeap<_> = roots.map(entry).collect();
    let mut order = Vec::with_capacity(variables.len());
    while let Some(Reverse((_, var))) = ready.pop() {
        order.push(var);
        for child in edges.neighbors(node(var)) {
            waiting[child.index()] -= 1;
            if waiting[child.index()] == 0 {
                ready.push(entry(var_of(child)));
            }
        }
    }
    (order.len() == variables.len()).then_some(order)
}

/// A shortest cycle through the smallest name that lies on one.
fn find_cycle(edges: &DiGraph<(), ()>, variables: &Variables) -> Cycle {
    let on_cycles = (kosaraju_scc(edges).into_iter())
        .filter(|part| part.len() > 1 || edges.contains_edge(part[0], part[0]))
        .flatten();
    let start = on_cycles.min_by_key(|&node| variables.name_rank(var_of(node)));
    let start = start.expect("a graph without an order has a cycle");
    let mut closes = vec![false; variables.len()];
    (edges.neighbors_directed(start, Incoming)).for_each(|last| closes[last.index()] = true);
    let path = astar(edges, start, |last| closes[last.index()], |_| 1, |_| 0);
    let vars: Vec<Var> = path
        .expect("it is on a cycle")
        .1
        .into_iter()
        .map(var_of)
        .collect();
    let names: Vec<&str> = vars
        .iter()
        .chain(&vars[..1])
        .map(|&v| variables.name(v))
        .collect();
    Cycle {
        words: names.join(" → "),
        vars,
    }
}
