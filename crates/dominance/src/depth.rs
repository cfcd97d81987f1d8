//! The order of a compiled net's variables.

use cpnet_core::{Graph, Importance, Var, Variables};
use petgraph::algo::kosaraju_scc;

use crate::lists::Lists;

/// The variables by their depth under parents, conditions of importance and the variables that
/// outweigh them, and whether these close a cycle. Shallow variables can flip least, so they are
/// the likeliest to refute a query.
pub(crate) fn shallow_first(
    variables: &Variables,
    parents: &Lists,
    importance: &[Importance],
) -> (Vec<Var>, bool) {
    let children = parents.reversed();
    let children = |var: Var| (children.of(var.index()).iter()).map(|link| Var::new(link.var()));
    let counts = (0..variables.len()).map(|x| parents.of(x).len() as u32);
    // Which of a cyclic net's tied optima comes first follows from this order, so it must not change.
    let by_tables = kahn(variables, counts.collect(), children, || {
        let parents = |var: Var| (parents.of(var.index()).iter()).map(|link| Var::new(link.var()));
        let mut vars = Vec::from_iter(components(&Graph::new(variables, parents)).flatten());
        vars.reverse();
        vars
    });
    if importance.is_empty() {
        return by_tables;
    }
    let mut below: Vec<Vec<&[Var]>> = vec![Vec::new(); variables.len()];
    let owners = Vec::from_iter(importance.iter().map(|rule| [rule.var()]));
    for (rule, owner) in importance.iter().zip(&owners) {
        below[rule.var().index()].push(rule.outweighs());
        let tested = rule.when().iter().filter(|test| test.var() != rule.var());
        tested.for_each(|test| below[test.var().index()].push(owner));
    }
    let below =
        |var: Var| children(var).chain(below[var.index()].iter().copied().flatten().copied());
    // Where importance closes a cycle, parents still come first.
    let mut ranks = vec![0; variables.len()];
    (by_tables.0.iter().enumerate()).for_each(|(rank, var)| ranks[var.index()] = rank);
    let mut counts = vec![0; variables.len()];
    (variables.vars()).for_each(|var| below(var).for_each(|lower| counts[lower.index()] += 1));
    kahn(variables, counts, below, || {
        // With the edges reversed, the components come ancestors first.
        let by_rank = |mut vars: Vec<Var>| {
            vars.sort_by_key(|var| ranks[var.index()]);
            vars
        };
        components(&Graph::new(variables, below))
            .flat_map(by_rank)
            .collect()
    })
}

/// Kahn's algorithm (1962) with a queue, which sorts by depth. Where all that is left waits on a
/// cycle, the first such variable of `ancestors_first` goes next. `waiting` counts the edges into
/// each variable.
fn kahn<I: Iterator<Item = Var>>(
    variables: &Variables,
    mut waiting: Vec<u32>,
    below: impl Fn(Var) -> I,
    ancestors_first: impl Fn() -> Vec<Var>,
) -> (Vec<Var>, bool) {
    let mut order = Vec::with_capacity(variables.len());
    order.extend(variables.vars().filter(|var| waiting[var.index()] == 0));
    let mut topmost_first = None;
    for next in 0..variables.len() {
        while next == order.len() {
            let candidates = topmost_first.get_or_insert_with(|| ancestors_first().into_iter());
            let var = candidates.next().expect("a variable is still waiting");
            if std::mem::take(&mut waiting[var.index()]) > 0 {
                order.push(var);
            }
        }
        below(order[next]).for_each(|lower| {
            let waiting = &mut waiting[lower.index()];
            if *waiting == 1 {
                order.push(lower);
            }
            *waiting = waiting.saturating_sub(1);
        });
    }
    (order, topmost_first.is_some())
}

/// The strongly connected components, descendants first.
pub(crate) fn components(graph: &Graph) -> impl Iterator<Item = Vec<Var>> + use<> {
    let components = kosaraju_scc(graph.as_petgraph()).into_iter();
    components.map(|nodes| nodes.iter().map(|node| Var::new(node.index())).collect())
}
