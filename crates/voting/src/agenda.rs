//! The order in which issues are taken and ties are broken.

use cpnet_core::{Cycle, Given, Graph, Var, Variables};
use petgraph::algo::kosaraju_scc;

/// The order of the issues, and the cycle that keeps it from suiting everyone.
#[derive(Clone, Debug)]
pub(crate) struct Agenda {
    pub order: Vec<Var>,
    pub cycle: Option<Cycle>,
    /// Where each block starts in the order, and where the last ends, if it is taken in blocks.
    starts: Vec<usize>,
    /// For each variable, its block.
    blocks: Vec<usize>,
}

impl Agenda {
    /// The tie order of `graph`. A settled issue depends on nothing, which may break its cycles.
    pub(crate) fn new(variables: &Variables, graph: &Graph, given: &Given) -> Self {
        if let Ok(order) = graph.order() {
            return Self::along(order.to_vec(), None);
        }
        let open = Graph::new(variables, |var| {
            graph.parents(var).filter(move |_| given.get(var).is_none())
        });
        Self::along(condensed_order(variables, &open), open.order().err())
    }

    fn along(order: Vec<Var>, cycle: Option<Cycle>) -> Self {
        Self {
            order,
            cycle,
            starts: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// The tie order of `graph`, with the issues that depend on each other brought together.
    pub(crate) fn in_blocks(variables: &Variables, graph: &Graph) -> Self {
        let mut agenda = Self::new(variables, graph, &Given::none());
        let mut first = agenda.positions();
        if agenda.cycle.is_some() {
            for part in kosaraju_scc(graph.as_petgraph()) {
                let earliest = part.iter().map(|node| first[node.index()]).min();
                (part.iter()).for_each(|node| first[node.index()] = earliest.unwrap_or(0));
            }
            agenda.order.sort_by_key(|var| first[var.index()]);
        }
        (agenda.starts, agenda.blocks) = (vec![0], vec![0; variables.len()]);
        for (block, issues) in (agenda
            .order
            .chunk_by(|a, b| first[a.index()] == first[b.index()]))
        .enumerate()
        {
            issues
                .iter()
                .for_each(|var| agenda.blocks[var.index()] = block);
            agenda.starts.push(agenda.starts[block] + issues.len());
        }
        agenda
    }

    /// The issues of each block.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &[Var]> {
        (1..self.starts.len()).map(|next| self.block(next - 1))
    }

    pub(crate) fn block(&self, block: usize) -> &[Var] {
        &self.order[self.starts[block]..self.starts[block + 1]]
    }

    pub(crate) fn block_of(&self, var: Var) -> usize {
        self.blocks[var.index()]
    }

    /// Each variable's position in the order.
    pub(crate) fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.order.len()];
        self.order
            .iter()
            .enumerate()
            .for_each(|(position, var)| positions[var.index()] = position);
        positions
    }
}

/// The tie order once each set of mutually dependent issues is made a chain, sorted by name.
fn condensed_order(variables: &Variables, graph: &Graph) -> Vec<Var> {
    let mut last_of_part: Vec<Var> = variables.vars().collect();
    let mut before = vec![Vec::new(); variables.len()];
    // Parts come children first, so the reverse meets every parent's part before its children.
    for part in kosaraju_scc(graph.as_petgraph()).into_iter().rev() {
        let mut part: Vec<Var> = part
            .into_iter()
            .map(|node| Var::new(node.index()))
            .collect();
        part.sort_by_key(|&var| variables.name_rank(var));
        let last = part[part.len() - 1];
        part.iter().for_each(|var| last_of_part[var.index()] = last);
        let parents = part
            .iter()
            .flat_map(|&var| graph.parents(var))
            .map(|parent| last_of_part[parent.index()]);
        before[part[0].index()].extend(parents.filter(|&other| other != last));
        part.windows(2)
            .for_each(|pair| before[pair[1].index()].push(pair[0]));
    }
    let chained = Graph::new(variables, |var| before[var.index()].iter().copied());
    chained
        .order()
        .expect("a graph's parts form no cycle")
        .to_vec()
}
