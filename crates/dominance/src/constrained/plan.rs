//! How to find an open outcome that no open one dominates.

use cpnet_constraints::{Feasible, Walk};
use cpnet_core::{CpNet, Exhausted, Graph, Meter, Outcome, Value, ValueSet, Var};
use petgraph::algo::kosaraju_scc;

use super::Constrained;
use super::above::Above;
use crate::{Consistency, Solver};

#[derive(Clone, Debug)]
pub(super) enum Plan {
    /// Each step improves an outcome lexicographically, so the first one will do.
    Lexicographic(Walk<'static>),
    /// In a consistent net, the first block that a sequence changes ends up better. So it is enough
    /// that each block in turn is as good as it can be.
    Blocks(Vec<Block>),
    /// Steps may lead in a circle, so each outcome is tested against all feasible ones.
    Whole(Vec<Var>),
}

/// A strongly connected component of the graph, or a run of variables that lie on no cycle.
#[derive(Clone, Debug)]
pub(super) struct Block {
    vars: Vec<Var>,
    is_cyclic: bool,
}

impl Plan {
    /// The plan for a net with an order in which each variable comes after its parents and before
    /// those that it outweighs. The conditions of importance play no part in that.
    pub fn acyclic(net: &CpNet, open: &Feasible) -> Option<Self> {
        let walk = |graph: &Graph| Some(Walk::new(open, &[], graph.order().ok()?.to_vec()));
        if !net.has_importance() {
            return walk(net.graph()).map(Self::Lexicographic);
        }
        let vars = net.variables().vars();
        let mut before = Vec::from_iter(vars.map(|var| net.table(var).parents().to_vec()));
        for rule in net.importance() {
            (rule.outweighs().iter()).for_each(|less| before[less.index()].push(rule.var()));
        }
        let graph = Graph::new(net.variables(), |var| {
            std::mem::take(&mut before[var.index()])
        });
        walk(&graph).map(Self::Lexicographic)
    }

    pub fn cyclic(solver: &Solver) -> Self {
        let mut blocks: Vec<Block> = Vec::new();
        let graph = solver.net.importance_graph();
        for component in kosaraju_scc(graph.as_petgraph()).into_iter().rev() {
            let mut vars = Vec::from_iter(component.iter().map(|node| Var::new(node.index())));
            vars.sort_unstable_by_key(|&var| solver.net.variables().name_rank(var));
            let is_cyclic = vars.len() > 1;
            match blocks.last_mut() {
                Some(run) if !run.is_cyclic && !is_cyclic => run.vars.extend(vars),
                _ => blocks.push(Block { vars, is_cyclic }),
            }
        }
        match solver.consistency() {
            Consistency::Consistent => Self::Blocks(blocks),
            _ => Self::Whole(blocks.into_iter().flat_map(|block| block.vars).collect()),
        }
    }
}

impl Constrained<'_> {
    pub(super) fn follow_plan(&mut self, meter: &mut Meter) -> Result<Option<Outcome>, Exhausted> {
        let (solver, open) = (&self.solver, &mut self.open);
        match &mut self.plan {
            Some(Plan::Lexicographic(walk)) => walk.next(open, favourite(solver.net), meter),
            Some(Plan::Blocks(blocks)) => by_blocks(solver, blocks, open, meter),
            Some(Plan::Whole(order)) => {
                let order = order.clone();
                self.by_testing(&order, meter)
            }
            None => Ok(None),
        }
    }

    fn by_testing(
        &mut self,
        order: &[Var],
        meter: &mut Meter,
    ) -> Result<Option<Outcome>, Exhausted> {
        let mut hint = None;
        loop {
            let candidate = match hint.take() {
                Some(better) if self.open.allows(&better, meter)? => Some(better),
                _ => (self.open).first(&[], order, favourite(self.solver.net), meter)?,
            };
            let Some(candidate) = candidate else {
                return Ok(None);
            };
            let above = Above::new(&self.solver, &candidate, &[], order);
            let found = above.find(&mut self.feasible, meter)?;
            self.open.exclude(&candidate);
            let Some((better, steps)) = found else {
                return Ok(Some(candidate));
            };
            self.learn(&candidate, &steps, meter)?;
            hint = Some(better);
        }
    }
}

fn by_blocks(
    solver: &Solver,
    blocks: &[Block],
    open: &mut Feasible,
    meter: &mut Meter,
) -> Result<Option<Outcome>, Exhausted> {
    let (mut fixed, mut last) = (Vec::new(), None);
    for Block { vars, is_cyclic } in blocks {
        let Some(mut outcome) = open.first(&fixed, vars, favourite(solver.net), meter)? else {
            return Ok(None);
        };
        while *is_cyclic
            && let Some((better, _)) =
                Above::new(solver, &outcome, &fixed, vars).find(open, meter)?
        {
            outcome = better;
        }
        fixed.extend(vars.iter().map(|&var| (var, outcome[var])));
        last = open.completion(&fixed, meter)?;
    }
    last.iter().for_each(|outcome| open.exclude(outcome));
    Ok(last)
}

/// Picks the open value that a variable's row ranks first.
pub(super) fn favourite(net: &CpNet) -> impl Fn(Var, &Outcome, &ValueSet) -> Value {
    |var, outcome, open| {
        let ranking = net
            .table(var)
            .at(outcome)
            .ranking(net.variables().size(var));
        let first = ranking.into_iter().find(|&value| open.contains(value));
        first.expect("a ranking has every value")
    }
}
