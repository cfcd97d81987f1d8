//! Lower bounds on the flips that are left: additive pattern databases (Felner, Korf and Hanan,
//! "Additive pattern database heuristics", 2004).
//!
//! A *pattern* is a variable with some of its neighbours, while all other parents are free. Its
//! table holds, for each of its outcomes, the least cost of reaching the goal. Each kind of flip
//! costs 1 in one pattern and nothing in the others, so the tables add up. A variable that can jump
//! is in no pattern.

use std::collections::VecDeque;

use cpnet_core::{Exhausted, Meter, Value};

use crate::flat::Query;
use crate::lists::Link;
use crate::part::Part;

/// The cost of an outcome from which the goal cannot be reached.
const DEAD: u16 = u16::MAX;

#[derive(Debug, Default)]
pub(super) struct Patterns {
    tables: Vec<Vec<u16>>,
    /// For each member of the part, the tables that it is in, with its strides there.
    uses: Vec<Vec<Link>>,
}

impl Patterns {
    /// A pattern of at most so many outcomes for each member of a part that leaves nothing out.
    pub fn new(
        query: Query,
        part: &Part,
        outcomes: usize,
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let mut patterns = Self {
            tables: Vec::new(),
            uses: vec![Vec::new(); part.members.len()],
        };
        let children = part.children();
        let outweighers = part.outweighers();
        let only_flips = |x: usize| outweighers[x].is_empty();
        for x in (0..part.members.len()).filter(|&x| only_flips(x)) {
            meter.hold(x * outcomes * size_of::<u16>())?;
            let vars = neighbourhood(part, &children, x, outcomes, only_flips);
            let members = Vec::from_iter(vars.iter().filter_map(|&var| part.member_at(var)));
            let alive = |var| match part.member_at(var) {
                Some(y) => part.members[y].values.iter().copied().collect(),
                None => query.start[var].into(),
            };
            let pattern = Part::new(query.net, &vars, alive, meter)?;
            let strides = pattern.strides();
            for (&y, &stride) in members.iter().zip(&strides) {
                patterns.uses[y].push(Link::new(patterns.tables.len(), stride));
            }
            let goal = pattern.project(query.goal);
            let payer = members.partition_point(|&y| y < x);
            let costs = costs(&pattern, &strides, &goal, payer, meter)?;
            patterns.tables.push(costs);
        }
        Ok(patterns)
    }

    /// Fills `entries` with each table's entry for an outcome, and gives the sum of their costs.
    pub fn look_up(&self, outcome: &[Value], entries: &mut Vec<usize>) -> usize {
        entries.clear();
        entries.resize(self.tables.len(), 0);
        for (uses, value) in self.uses.iter().zip(outcome) {
            for table in uses {
                entries[table.var()] += value.index() * table.stride();
            }
        }
        let tables = self.tables.iter().zip(entries);
        tables
            .map(|(table, entry)| usize::from(table[*entry]))
            .sum()
    }

    /// How a flip changes that sum, unless the goal can no longer be reached.
    pub fn change(&self, entries: &[usize], x: usize, from: Value, to: Value) -> Option<isize> {
        let change = |link: &Link| {
            let (table, entry) = (&self.tables[link.var()], entries[link.var()]);
            let cost = table[entry + to.index() * link.stride() - from.index() * link.stride()];
            (cost != DEAD).then(|| cost as isize - table[entry] as isize)
        };
        self.uses[x].iter().map(change).sum()
    }
}

/// The sorted positions of a member and those nearest to it, with at most so many outcomes. Children
/// come first, since they are what makes it flip.
pub(super) fn neighbourhood(
    part: &Part,
    children: &[Vec<usize>],
    x: usize,
    outcomes: usize,
    keep: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let (mut members, mut count, mut done) = (vec![x], part.members[x].size(), 0);
    while let Some(&y) = members.get(done) {
        let parents = part.members[y].parents.iter().map(|link| link.var());
        for z in children[y].iter().copied().chain(parents) {
            if count * part.members[z].size() <= outcomes && keep(z) && !members.contains(&z) {
                count *= part.members[z].size();
                members.push(z);
            }
        }
        done += 1;
    }
    members.sort_unstable();
    members.into_iter().map(|y| part.members[y].var).collect()
}

/// The fewest flips of `payer` from each outcome to the goal, by a search backwards.
fn costs(
    pattern: &Part,
    strides: &[usize],
    goal: &[Value],
    payer: usize,
    meter: &mut Meter,
) -> Result<Vec<u16>, Exhausted> {
    let mut costs = vec![DEAD; pattern.outcomes()];
    let goal = (goal.iter().zip(strides)).map(|(value, stride)| value.index() * stride);
    let (mut queue, mut at) = (VecDeque::from([goal.sum::<usize>()]), Vec::new());
    costs[queue[0]] = 0;
    while let Some(number) = queue.pop_front() {
        meter.spend(pattern.facts() as u64)?;
        at.clear();
        at.extend(pattern.outcome(number));
        for (x, member) in pattern.members.iter().enumerate() {
            let (row, to) = (member.row(&at), at[x]);
            let cost = (costs[number] + u16::from(x == payer)).min(DEAD - 1);
            for from in (member.domain()).filter(|&from| member.moves(row, from).contains(to)) {
                let before = number + from.index() * strides[x] - to.index() * strides[x];
                if cost < costs[before] {
                    costs[before] = cost;
                    match x == payer {
                        true => queue.push_back(before),
                        false => queue.push_front(before),
                    }
                }
            }
        }
    }
    Ok(costs)
}
