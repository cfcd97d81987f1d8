//! The compiled form of a net, on which every search runs.

use std::borrow::Cow;

use cpnet_core::{CpNet, Cpt, Flip, Importance, Order, Parents, Step, Value, Var, Variables};

use crate::change::{Change, steps};
use crate::depth::shallow_first;
use crate::lists::{Link, Lists};
use crate::rules::{Rule, Rules};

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

/// A net whose variables are numbered by *position*: shallow ones first, and a *source* after its
/// variable only where the two lie on a cycle. The sources of a variable are its parents, what its
/// rules test, and what outweighs it. Rows and values keep the net's numbers.
#[derive(Clone, Debug)]
pub(crate) struct Flat<'a> {
    vars: Vec<Var>,
    positions: Vec<u32>,
    sizes: Vec<u16>,
    parents: Lists,
    children: Lists,
    rules: Rules<'a>,
    is_cyclic: bool,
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
        importance: &'a [Importance],
    ) -> Self {
        // The tables are read once, in declared order, which is how they lie in memory.
        let declared = Lists::new(variables.vars(), |var, into| {
            let digits = parents_of(var).digits();
            into.extend(digits.map(|(parent, _, stride)| Link::new(parent.index(), stride)));
        });
        let mut rows: Vec<_> = variables.vars().map(rows_of).collect();
        let (mut vars, is_cyclic) = shallow_first(variables, &declared, importance);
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
            rules: Rules::new(importance, &positions),
            is_cyclic,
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

    /// Compiles the net with these tables and rules, which it borrows.
    pub fn of_tables(
        variables: &Variables,
        table: impl Fn(Var) -> &'a Cpt,
        importance: &'a [Importance],
    ) -> Self {
        let rows = |var| table(var).rows().into();
        Self::new(variables, |var| table(var).parents(), rows, importance)
    }

    pub fn of_net(net: &'a CpNet) -> Self {
        Self::of_tables(net.variables(), |var| net.table(var), net.importance())
    }

    pub fn len(&self) -> usize {
        self.vars.len()
    }

    /// The variable at each position.
    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// The net's own steps for some changes.
    pub fn steps(&self, changes: &[Change]) -> Vec<Step> {
        let step = |(flip, jumps): (Change, &[Change])| {
            let mut also =
                Vec::from_iter(jumps.iter().map(|jump| (self.vars[jump.var()], jump.to)));
            also.sort_unstable();
            let (var, to) = (self.vars[flip.var()], flip.to);
            Step {
                flip: Flip { var, to },
                also,
            }
        };
        let mut all = Vec::with_capacity(changes.len());
        all.extend(steps(changes).map(step));
        all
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

    pub fn has_rules(&self) -> bool {
        !self.rules.all().is_empty()
    }

    pub fn all_rules(&self) -> &[Rule<'a>] {
        self.rules.all()
    }

    /// The rules in which `x` flips.
    pub fn rules(&self, x: usize) -> &[Rule<'a>] {
        self.rules.of(x)
    }

    /// The positions that a rule outweighs.
    pub fn outweighed(&self, rule: &Rule<'a>) -> impl Iterator<Item = usize> {
        (rule.stated.outweighs().iter()).map(|&var| self.position(var))
    }

    /// The rules that outweigh `x`, by the position of their variable.
    pub fn rules_over(&self, x: usize) -> impl ExactSizeIterator<Item = &Rule<'a>> + Clone {
        let [links, _] = self.rules.towards(x, &self.positions);
        links.iter().map(|link| &self.rules.all()[link.stride()])
    }

    /// The positions that have a rule that tests `x`, once for each such rule.
    pub fn testers(&self, x: usize) -> impl Iterator<Item = usize> {
        let [_, links] = self.rules.towards(x, &self.positions);
        links.iter().map(|link| link.var())
    }

    /// The sources of `x` other than its parents. Some may come several times.
    pub fn sources_by_rules(&self, x: usize) -> impl Iterator<Item = usize> {
        let tested = self.rules(x).iter().flat_map(|rule| &rule.when);
        (tested.map(|test| test.0)).chain(self.rules_over(x).map(|rule| rule.var))
    }

    /// Whether some variable comes before one of its sources.
    pub fn is_cyclic(&self) -> bool {
        self.is_cyclic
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
        // One backward pass does it, except that a cycle leads to sources that the pass has left behind.
        let mut behind = Vec::new();
        for front in (0..self.len()).rev() {
            marked[front] = marked[front] && keep(front);
            let mut next = marked[front].then_some(front);
            while let Some(x) = next {
                let mut mark = |y: usize| {
                    if y < front {
                        marked[y] = true;
                    } else if !marked[y] && keep(y) {
                        marked[y] = true;
                        behind.push(y);
                    }
                };
                self.parents(x).iter().for_each(|parent| mark(parent.var()));
                if self.has_rules() {
                    self.sources_by_rules(x).for_each(mark);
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
