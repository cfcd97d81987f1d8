//! Cycles of importance that no outcome has all of: conditional acyclicity (Brafman, Domshlak and
//! Shimony, "On graphical modeling of preference and importance", 2006).
//!
//! While the variables of a topmost component go round an improving cycle, all above it stay as they
//! are. So each value of a condition above it can be taken alone, without the rules that it fails,
//! and the component may then fall apart.

use cpnet_core::{Condition, CpNet, Exhausted, Importance, Meter, Value, Var};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::budget::attempt;

/// The steps for the cases of one component, after which it is searched whole.
const MAX_STEPS: u64 = 1 << 26;

/// Sets of variables, smallest first, such that a net with an improving cycle has one in which only
/// one set flips.
pub(crate) fn open_components(net: &CpNet, meter: &mut Meter) -> Result<Vec<Vec<Var>>, Exhausted> {
    let (all, mut open) = (Vec::from_iter(net.variables().vars()), Vec::new());
    for case in (Case {
        vars: all,
        rules: net.importance().iter().collect(),
        fixed: Vec::new(),
    })
    .components(net, meter)?
    {
        let whole = case.vars.clone();
        let sets = attempt(MAX_STEPS, meter, |meter| case.split(net, meter))?;
        open.extend(sets.unwrap_or_else(|| vec![whole]));
    }
    open.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    open.dedup();
    Ok(open)
}

/// Some variables, ascending, with those of their rules that hold for some fixed values.
struct Case<'a> {
    vars: Vec<Var>,
    rules: Vec<&'a Importance>,
    fixed: Vec<Var>,
}

impl Case<'_> {
    /// The components that are left with a cycle when all conditions above them are fixed.
    fn split(self, net: &CpNet, meter: &mut Meter) -> Result<Vec<Vec<Var>>, Exhausted> {
        let (mut cases, mut open) = (vec![self], Vec::new());
        while let Some(case) = cases.pop() {
            let tested = case
                .rules
                .iter()
                .flat_map(|rule| rule.when())
                .map(Condition::var);
            let is_above =
                |var: &Var| case.vars.binary_search(var).is_err() && !case.fixed.contains(var);
            // The condition that the most rules share is the likeliest to matter.
            let mut above = Vec::from_iter(tested.filter(is_above));
            above.sort_unstable();
            let Some(&[var, ..]) = above.chunk_by(|a, b| a == b).max_by_key(|uses| uses.len())
            else {
                open.push(case.vars);
                continue;
            };
            for value in net.variables().values(var) {
                cases.extend(case.given(var, value).components(net, meter)?);
            }
        }
        Ok(open)
    }

    fn given(&self, var: Var, value: Value) -> Self {
        let holds = |rule: &&Importance| {
            (rule.when().iter()).all(|test| test.var() != var || test.holds(value))
        };
        Self {
            vars: self.vars.clone(),
            rules: self.rules.iter().copied().filter(holds).collect(),
            fixed: [&self.fixed[..], &[var]].concat(),
        }
    }

    /// Its strongly connected components that hold a cycle.
    fn components(self, net: &CpNet, meter: &mut Meter) -> Result<Vec<Self>, Exhausted> {
        let node = |var: Var| self.vars.binary_search(&var).ok().map(NodeIndex::new);
        let parents = (self.vars.iter()).flat_map(|&var| {
            net.table(var)
                .parents()
                .iter()
                .map(move |&parent| (parent, var))
        });
        let arrows = parents.chain(self.rules.iter().flat_map(|rule| rule.arrows()));
        let graph =
            DiGraph::<(), ()>::from_edges(arrows.filter_map(|(from, to)| node(from).zip(node(to))));
        meter.spend(16 * (self.vars.len() + self.rules.len() + graph.edge_count()) as u64)?;
        let cyclic = kosaraju_scc(&graph)
            .into_iter()
            .filter(|nodes| nodes.len() > 1);
        let case = |nodes: Vec<NodeIndex>| {
            let mut vars = Vec::from_iter(nodes.iter().map(|node| self.vars[node.index()]));
            vars.sort_unstable();
            let rules_of = |&var: &Var| {
                let rest = &self.rules[self.rules.partition_point(|rule| rule.var() < var)..];
                rest.iter()
                    .copied()
                    .take_while(move |rule| rule.var() == var)
            };
            let matters = |rule: &&Importance| {
                (rule.outweighs().iter()).any(|var| vars.binary_search(var).is_ok())
            };
            Self {
                rules: vars.iter().flat_map(rules_of).filter(matters).collect(),
                fixed: self.fixed.clone(),
                vars,
            }
        };
        Ok(cyclic.map(case).collect())
    }
}
