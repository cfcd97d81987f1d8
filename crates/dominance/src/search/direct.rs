//! One pass that settles lexicographic queries, and others in which importance decides at once.
//!
//! Take an order in which each variable comes after its parents and after all that can outweigh it.
//! Nothing flips before the first variable that differs, so that one must improve directly (the
//! ordering queries of Wilson, 2004). If each later one can too, or can jump, that is a sequence.

use cpnet_core::{Exhausted, Meter};

use crate::change::Change;
use crate::flat::{Query, row_in};
use crate::rules::Rule;

pub(super) enum Direct {
    /// These changes reach the goal, and no variable changes twice.
    Path(Vec<Change>),
    /// This variable cannot improve to its goal, and its ancestors never flip.
    Stuck(usize),
    Undecided,
}

pub(super) fn pass(query: Query, meter: &mut Meter) -> Result<Direct, Exhausted> {
    let Query { net, start, goal } = query;
    let (order, sure) = match net.is_cyclic() {
        true => conditional_order(query, meter)?,
        false => (Vec::from_iter(0..net.len()), net.len()),
    };
    meter.spend(net.len() as u64)?;
    let (mut at, mut changes) = (start.to_vec(), Vec::new());
    for (place, x) in order.into_iter().enumerate() {
        let (from, to) = (at[x], goal[x]);
        if from == to {
            continue;
        }
        if !net.rows(x)[row_in(net.parents(x), &at)].prefers(to, from) {
            let is_first = changes.is_empty() && place < sure;
            return Ok(if is_first {
                Direct::Stuck(x)
            } else {
                Direct::Undecided
            });
        }
        changes.push(Change::flip(x, to));
        let jumping =
            |rule: &Rule| Vec::from_iter(net.outweighed(rule).filter(|&y| at[y] != goal[y]));
        let rules = net.rules(x).iter();
        let rules = rules.filter(|rule| rule.covers(from, to, |y| at[y]));
        for y in rules.map(jumping).max_by_key(Vec::len).unwrap_or_default() {
            at[y] = goal[y];
            changes.push(Change::jump(y, goal[y]));
        }
        at[x] = to;
    }
    Ok(Direct::Path(changes))
}

/// Kahn's algorithm, in which a rule no longer counts once a variable has come that fails its
/// condition in both outcomes. Also gives how many variables came before it met a cycle.
fn conditional_order(query: Query, meter: &mut Meter) -> Result<(Vec<usize>, usize), Exhausted> {
    let Query { net, start, goal } = query;
    let mut waiting = Vec::from_iter((0..net.len()).map(|x| net.parents(x).len()));
    // For each variable, the rules that end when it comes.
    let (mut ending, mut counts) = (vec![Vec::new(); net.len()], Vec::new());
    for rule in net.all_rules() {
        meter.spend(2 * rule.stated.outweighs().len() as u64)?;
        net.outweighed(rule).for_each(|y| waiting[y] += 1);
        let failing = (rule.when.iter())
            .filter(|(y, values)| !values.contains(start[*y]) && !values.contains(goal[*y]));
        for y in failing.map(|test| test.0).chain([rule.var]) {
            ending[y].push(counts.len());
        }
        counts.push(Some(rule));
    }
    let mut order = Vec::from_iter((0..net.len()).filter(|&x| waiting[x] == 0));
    let mut done = 0;
    while let Some(&x) = order.get(done) {
        let ended = ending[x].iter().filter_map(|&rule| counts[rule].take());
        let children = net.children(x).iter().map(|child| child.var());
        for y in children.chain(ended.flat_map(|rule| net.outweighed(rule))) {
            waiting[y] -= 1;
            order.extend((waiting[y] == 0).then_some(y));
        }
        done += 1;
    }
    order.extend((0..net.len()).filter(|&x| waiting[x] > 0));
    Ok((order, done))
}
