//! A few variables cut out of a net, as a small system of their own for the exhaustive methods.

use std::ops::Range;

use cpnet_core::{Exhausted, Meter, Value, ValueSet};

use crate::change::{Change, Reach};
use crate::flat::{Flat, multiply, row_in};
use crate::lists::Link;
use crate::rules::Rule;

/// About what a row takes for each value: its moves here, and its clause in a SAT solver.
const BYTES_PER_ENTRY: usize = 128;

/// Some variables of a net, each cut down to its live values. Variables and values are renumbered.
///
/// A source that is left out may hold any live value and flip at any time, so the part can do all
/// that its variables can do in the net. If no source that matters is left out, it can do no more.
#[derive(Debug)]
pub(crate) struct Part {
    pub members: Vec<Member>,
}

/// A variable of a [`Part`].
#[derive(Debug)]
pub(crate) struct Member {
    /// The variable's position in the net.
    pub var: usize,
    /// The net's number for each value.
    pub values: Vec<Value>,
    pub parents: Vec<Link>,
    /// The net's number for each row, with the parents that are left out at their first values.
    pub rows: Vec<usize>,
    /// For each row and value, the values to which it can flip.
    moves: Vec<ValueSet>,
    /// The number of the *fact* that the variable holds its first value. The others follow.
    first_fact: usize,
    pub rules: Vec<MemberRule>,
}

/// A rule of importance, as far as it is about members.
#[derive(Debug)]
pub(crate) struct MemberRule {
    pub when: Vec<(usize, ValueSet)>,
    /// For each value, the improvements that it covers, unless it covers all.
    pairs: Option<Vec<ValueSet>>,
    /// Ascending, and not empty.
    pub outweighs: Vec<usize>,
}

impl MemberRule {
    /// The rule of a member, unless it never holds or outweighs no member.
    fn new(
        net: &Flat,
        rule: &Rule,
        vars: &[usize],
        alive: impl Fn(usize) -> ValueSet,
    ) -> Option<Self> {
        let mut outweighs = match rule.stated.outweighs().len() <= vars.len() {
            true => Vec::from_iter(
                net.outweighed(rule)
                    .filter_map(|y| vars.binary_search(&y).ok()),
            ),
            false => {
                Vec::from_iter((0..vars.len()).filter(|&y| rule.outweighs(net.vars()[vars[y]])))
            }
        };
        outweighs.sort_unstable();
        if outweighs.is_empty() || !rule.may_hold(&alive) {
            return None;
        }
        let among = |x: usize, keep: &dyn Fn(Value) -> bool| -> ValueSet {
            let alive = alive(x);
            let values = Value::range(alive.len()).zip(alive.iter());
            values
                .filter(|&(_, value)| keep(value))
                .map(|(own, _)| own)
                .collect()
        };
        let when = rule.when.iter().filter_map(|(x, values)| {
            let member = vars.binary_search(x).ok()?;
            Some((member, among(*x, &|value| values.contains(value))))
        });
        let above = |from| among(rule.var, &|to| rule.covers_pair(from, to));
        Some(Self {
            when: when.collect(),
            pairs: (rule.stated.order()).map(|_| alive(rule.var).iter().map(above).collect()),
            outweighs,
        })
    }

    pub fn always_holds(&self) -> bool {
        self.when.is_empty() && self.pairs.is_none()
    }

    /// Whether it covers this change of its member, if that is an improvement.
    pub fn covers_pair(&self, from: Value, to: Value) -> bool {
        (self.pairs.as_ref()).map_or(from != to, |pairs| pairs[from.index()].contains(to))
    }

    /// Whether it covers that improvement of its member, `x`, in an outcome.
    pub fn covers(&self, at: &[Value], x: usize, to: Value) -> bool {
        self.covers_pair(at[x], to) && self.when.iter().all(|(y, set)| set.contains(at[*y]))
    }
}

impl Part {
    /// Cuts out the variables at these positions, which must be sorted.
    pub fn new(
        net: &Flat,
        vars: &[usize],
        alive: impl Fn(usize) -> ValueSet,
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let (mut members, mut facts, mut bytes) = (Vec::with_capacity(vars.len()), 0, 0);
        for &var in vars {
            let (mut rows, mut free_rows, mut parents) = (vec![0], vec![0], Vec::new());
            for parent in net.parents(var) {
                let values = alive(parent.var()).iter();
                if let Ok(member) = vars.binary_search(&parent.var()) {
                    parents.push(Link::new(member, rows.len()));
                    multiply(&mut rows, values, parent.stride());
                } else {
                    multiply(&mut free_rows, values, parent.stride());
                }
            }
            let values: Vec<Value> = alive(var).iter().collect();
            bytes += rows.len() * values.len() * BYTES_PER_ENTRY;
            meter.hold(bytes)?;
            let jumps_freely = net.rules_over(var).any(|rule| {
                vars.binary_search(&rule.var).is_err()
                    && alive(rule.var).len() > 1
                    && rule.may_hold(&alive)
            });
            let mut moves = Vec::with_capacity(rows.len() * values.len());
            for row in &rows {
                meter.spend((values.len() * (values.len() + free_rows.len())) as u64)?;
                moves.extend(values.iter().map(|&from| {
                    let mut above = ValueSet::EMPTY;
                    for free in &free_rows {
                        above |= net.rows(var)[row + free].better_than(from);
                    }
                    if jumps_freely {
                        above = ValueSet::full(net.size(var)) - ValueSet::single(from);
                    }
                    if values.len() == net.size(var) {
                        return above;
                    }
                    Value::range(values.len())
                        .filter(|to| above.contains(values[to.index()]))
                        .collect::<ValueSet>()
                }));
            }
            let rules = net.rules(var).iter();
            let rules =
                Vec::from_iter(rules.filter_map(|rule| MemberRule::new(net, rule, vars, &alive)));
            let arcs: usize = rules.iter().map(|rule| rule.outweighs.len()).sum();
            bytes += arcs * size_of::<usize>();
            meter.spend((arcs + net.rules_over(var).len()) as u64)?;
            let first_fact = facts;
            facts += values.len();
            members.push(Member {
                var,
                values,
                parents,
                rows,
                moves,
                first_fact,
                rules,
            });
        }
        Ok(Self { members })
    }

    /// The number of outcomes, or `usize::MAX` if that is less.
    pub fn outcomes(&self) -> usize {
        self.members
            .iter()
            .fold(1, |count, member| member.size().saturating_mul(count))
    }

    /// What each member's value adds to the number of an outcome. The first changes fastest.
    pub fn strides(&self) -> Vec<usize> {
        let sizes = self.members.iter().map(Member::size);
        let strides = sizes.scan(1, |stride, size| {
            Some(std::mem::replace(stride, *stride * size))
        });
        strides.collect()
    }

    /// The outcome with this number.
    pub fn outcome(&self, number: usize) -> impl Iterator<Item = Value> {
        let mut rest = number as u32;
        self.members.iter().map(move |member| {
            let value = rest % member.size() as u32;
            rest /= member.size() as u32;
            Value::new(value as usize)
        })
    }

    /// The member that is at this position in the net.
    pub fn member_at(&self, var: usize) -> Option<usize> {
        (self.members.binary_search_by_key(&var, |member| member.var)).ok()
    }

    /// The children of each member.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.members.len()];
        for (x, member) in self.members.iter().enumerate() {
            (member.parents.iter()).for_each(|parent| children[parent.var()].push(x));
        }
        children
    }

    /// For each member, those that outweigh it.
    pub fn outweighers(&self) -> Vec<Vec<usize>> {
        let mut outweighers = vec![Vec::new(); self.members.len()];
        for (x, member) in self.members.iter().enumerate() {
            let outweighed = member.rules.iter().flat_map(|rule| &rule.outweighs);
            outweighed.for_each(|&y| outweighers[y].push(x));
        }
        outweighers.iter_mut().for_each(Vec::dedup);
        outweighers
    }

    pub fn has_rules(&self) -> bool {
        self.members.iter().any(|member| !member.rules.is_empty())
    }

    /// Whether each member comes after its sources.
    pub fn is_acyclic(&self) -> bool {
        self.members.iter().enumerate().all(|(x, member)| {
            member.reads().all(|y| y <= x) && member.rules.iter().all(|rule| rule.outweighs[0] > x)
        })
    }

    /// The changes between two outcomes that are one step apart.
    pub fn step(&self, before: &[Value], after: &[Value]) -> Vec<Change> {
        let changed = Vec::from_iter((0..before.len()).filter(|&x| before[x] != after[x]));
        let others = |x| changed.iter().copied().filter(move |&y| y != x);
        let leads = |&x: &usize| {
            let member = &self.members[x];
            member
                .moves(member.row(before), before[x])
                .contains(after[x])
                && (changed.len() == 1 || member.rule_for(before, x, after[x], others(x)).is_some())
        };
        let x = changed
            .iter()
            .copied()
            .find(leads)
            .expect("some member flips");
        let jumps = others(x).map(|y| Change::jump(y, after[y]));
        [Change::flip(x, after[x])]
            .into_iter()
            .chain(jumps)
            .collect()
    }

    /// Changes of the part by the net's positions and values.
    pub fn lift(&self, changes: impl IntoIterator<Item = Change>) -> Vec<Change> {
        let lift = |change: Change| {
            let member = &self.members[change.var()];
            change.renumbered(member.var, member.values[change.to.index()])
        };
        changes.into_iter().map(lift).collect()
    }

    /// A result of the part by the net's positions and values.
    pub fn lift_reach(&self, reach: Reach) -> Reach {
        match reach {
            Reach::Path(path) => Reach::Path(self.lift(path)),
            Reach::Never(members) => {
                Reach::Never(members.into_iter().map(|x| self.members[x].var).collect())
            }
        }
    }

    pub fn facts(&self) -> usize {
        self.members.last().map_or(0, |member| member.facts().end)
    }

    /// The part's view of an outcome of the net, whose values must be live.
    pub fn project(&self, outcome: &[Value]) -> Vec<Value> {
        let value = |member: &Member| {
            Value::new(
                member
                    .values
                    .partition_point(|&value| value < outcome[member.var]),
            )
        };
        self.members.iter().map(value).collect()
    }
}

impl Member {
    pub fn size(&self) -> usize {
        self.values.len()
    }

    /// Takes away all its moves.
    pub fn freeze(&mut self) {
        self.moves.fill(ValueSet::EMPTY);
        self.rules.clear();
    }

    /// The members on whose values its steps depend.
    pub fn reads(&self) -> impl Iterator<Item = usize> {
        let tests = self.rules.iter().flat_map(|rule| &rule.when);
        (self.parents.iter().map(|link| link.var())).chain(tests.map(|test| test.0))
    }

    /// A rule under which some members can jump when this one, `x`, improves in an outcome.
    pub fn rule_for(
        &self,
        at: &[Value],
        x: usize,
        to: Value,
        jumping: impl Iterator<Item = usize> + Clone,
    ) -> Option<&MemberRule> {
        self.rules.iter().find(|rule| {
            rule.covers(at, x, to)
                && (jumping.clone()).all(|y| rule.outweighs.binary_search(&y).is_ok())
        })
    }

    /// Adds the moves of another order to a row. All values must be live.
    #[cfg(feature = "pcp")]
    pub fn allow(&mut self, row: usize, order: &cpnet_core::Order) {
        let size = self.size();
        for (moves, from) in self.moves[row * size..].iter_mut().zip(Value::range(size)) {
            *moves |= order.better_than(from);
        }
    }

    /// Whether it has no moves at all.
    #[cfg(feature = "pcp")]
    pub fn is_frozen(&self) -> bool {
        self.moves.iter().all(|moves| moves.is_empty())
    }

    pub fn row(&self, outcome: &[Value]) -> usize {
        row_in(&self.parents, outcome)
    }

    pub fn moves(&self, row: usize, from: Value) -> &ValueSet {
        &self.moves[row * self.size() + from.index()]
    }

    pub fn facts(&self) -> Range<usize> {
        self.first_fact..self.first_fact + self.size()
    }

    pub fn fact(&self, value: Value) -> usize {
        self.first_fact + value.index()
    }

    /// The part's own numbers for the values.
    pub fn domain(&self) -> impl Iterator<Item = Value> + Clone + use<> {
        Value::range(self.size())
    }
}
