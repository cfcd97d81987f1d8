use std::collections::BTreeSet;

use cpnet_core::{CpNet, Outcome, Value, Var};

/// The outcomes that one improving flip leads to, alone or with changes that it outweighs.
pub fn improvements(net: &CpNet, outcome: &Outcome) -> Vec<Outcome> {
    let mut found = Vec::new();
    for (var, held) in outcome {
        for value in Value::range(net.variables().size(var)) {
            if net.table(var).at(outcome).prefers(value, held) {
                found.push(outcome.with(var, value));
                found.extend(outweighing(net, outcome, var, value));
            }
        }
    }
    if net.has_importance() {
        found.sort();
        found.dedup();
    }
    found
}

/// Where the rules of importance let this improvement lead.
fn outweighing(net: &CpNet, from: &Outcome, var: Var, value: Value) -> Vec<Outcome> {
    let mut found = Vec::new();
    for rule in net.importance().iter().filter(|rule| rule.var() == var) {
        let holds = (rule.when().iter()).all(|test| test.named().contains(from[test.var()]));
        if holds
            && rule
                .order()
                .is_none_or(|order| order.prefers(value, from[var]))
        {
            let mut ends = vec![from.with(var, value)];
            for &free in rule.outweighs() {
                let values = || net.variables().values(free);
                ends = ends
                    .iter()
                    .flat_map(|end| values().map(|v| end.with(free, v)))
                    .collect();
            }
            found.extend(ends);
        }
    }
    found
}

/// The outcomes that one or more improving flips lead to.
pub fn reachable(net: &CpNet, outcome: &Outcome) -> BTreeSet<Outcome> {
    let mut seen = BTreeSet::new();
    let mut open = improvements(net, outcome);
    while let Some(next) = open.pop() {
        if seen.insert(next.clone()) {
            open.extend(improvements(net, &next));
        }
    }
    seen
}

/// Whether `better` is another outcome than `worse`, and improving flips lead to it.
pub fn dominates(net: &CpNet, better: &Outcome, worse: &Outcome) -> bool {
    better != worse && reachable(net, worse).contains(better)
}

/// Whether no outcome can be improved into itself.
pub fn is_consistent(net: &CpNet) -> bool {
    (net.variables().outcomes()).all(|outcome| !reachable(net, &outcome).contains(&outcome))
}

/// The outcomes without an improving flip, ascending.
pub fn undominated(net: &CpNet) -> Vec<Outcome> {
    let outcomes = net.variables().outcomes();
    outcomes
        .filter(|outcome| improvements(net, outcome).is_empty())
        .collect()
}
