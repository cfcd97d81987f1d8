//! The agents' tables as they bear on a vote: without the rows that settled issues rule out, and
//! without the parents that then change nothing.

use std::borrow::Cow;

use cpnet_core::{
    Agent, Condition, Cpt, Graph, Importance, Order, Parents, Profile, Table, Value, Var, Variables,
};
use rustc_hash::FxHashSet;

use crate::Election;
use crate::agenda::Agenda;

/// The table of `var` with some parents fixed, over just the others that change some row.
pub(crate) fn restricted<'t>(
    variables: &Variables,
    var: Var,
    table: &'t Cpt,
    fixed: impl Fn(Var) -> Option<Value>,
) -> Cow<'t, Cpt> {
    let parents = table.parents();
    let pinned =
        Vec::from_iter((parents.iter()).filter_map(|&parent| Some((parent, fixed(parent)?))));
    if pinned.is_empty() {
        let all_matter = (parents.iter()).all(|&parent| table.dependence_on(parent).is_some());
        return if all_matter {
            Cow::Borrowed(table)
        } else {
            Cow::Owned(table.without_idle_parents())
        };
    }
    let free = parents
        .iter()
        .copied()
        .filter(|&parent| fixed(parent).is_none());
    let rows = parents.matching(&pinned).map(|row| table[row].clone());
    let table =
        Parents::new(variables, var, free).and_then(|free| Table::new(free, rows.collect()));
    Cow::Owned(
        table
            .expect("it is part of a table that fits")
            .without_idle_parents(),
    )
}

impl Election<'_> {
    /// A table of an open issue, as it bears on the vote.
    pub(crate) fn effective<'t>(&self, var: Var, table: &'t Cpt) -> Cow<'t, Cpt> {
        restricted(self.variables(), var, table, |parent| {
            self.given.get(parent)
        })
    }

    /// The order in which each open issue follows those that its rows really depend on, for some
    /// agent, and the settled issues that select its rows.
    pub(crate) fn effective_agenda(&self) -> &Agenda {
        &self.of_rows().1
    }

    /// The same dependences, with the arrows of importance and a ring through the issues that
    /// constraints tie together.
    pub(crate) fn block_graph(&self) -> &Graph {
        &self.of_blocks().0
    }

    /// The blocks of the [`block_graph`](Self::block_graph).
    pub(crate) fn block_agenda(&self) -> &Agenda {
        &self.of_blocks().1
    }

    fn of_rows(&self) -> &(Graph, Agenda) {
        (self.effective).get_or_init(|| self.structure(|var| self.effective_parents(var)))
    }

    fn of_blocks(&self) -> &(Graph, Agenda) {
        if self.constrained.is_none() && !self.profile.has_importance() {
            return self.of_rows();
        }
        self.blocks.get_or_init(|| {
            let mut more = vec![Vec::new(); self.variables().len()];
            let mut is_seen = FxHashSet::default();
            let distinct =
                (self.voters()).filter(|&agent| is_seen.insert(self.profile.importance_id(agent)));
            for (from, to) in distinct.flat_map(|agent| self.importance_arrows(agent)) {
                more[to.index()].push(from);
            }
            for group in self.groups() {
                (group.iter().zip(group.iter().cycle().skip(1)))
                    .for_each(|(&from, to)| more[to.index()].push(from));
            }
            self.structure(|var| {
                self.of_rows()
                    .0
                    .parents(var)
                    .chain(more[var.index()].iter().copied())
                    .collect()
            })
        })
    }

    fn structure(&self, parents_of: impl FnMut(Var) -> Vec<Var>) -> (Graph, Agenda) {
        let graph = Graph::new(self.variables(), parents_of);
        let agenda = Agenda::in_blocks(self.variables(), &graph);
        (graph, agenda)
    }

    /// The sets of open issues that constraints tie together.
    pub(crate) fn groups(&self) -> Vec<Vec<Var>> {
        (self.constrained.as_ref()).map_or_else(Vec::new, |own| own.constraints.groups(&self.given))
    }

    /// The arrows of an agent's rules of importance, where the settled issues leave them any effect.
    pub(crate) fn importance_arrows(&self, agent: Agent) -> impl Iterator<Item = (Var, Var)> {
        let can_hold = |test: &Condition| {
            self.given
                .get(test.var())
                .is_none_or(|value| test.holds(value))
        };
        let rules = self.profile.importance(agent).iter().filter(move |rule| {
            self.is_open(rule.var())
                && rule.when().iter().all(can_hold)
                && rule.outweighs().iter().any(|&less| self.is_open(less))
        });
        (rules.flat_map(Importance::arrows)).filter(|&(_, to)| self.is_open(to))
    }

    fn effective_parents(&self, var: Var) -> Vec<Var> {
        let mut parents = Vec::new();
        for (table, _) in self.tables(var).iter().filter(|_| self.is_open(var)) {
            if !table
                .parents()
                .iter()
                .all(|parent| parents.contains(parent))
            {
                let selects = |&&parent: &&Var| {
                    !self.is_open(parent) && table.dependence_on(parent).is_some()
                };
                parents.extend(table.parents().iter().filter(selects));
                parents.extend(self.effective(var, table).parents().iter());
                parents.sort_unstable();
                parents.dedup();
            }
        }
        parents
    }

    /// The profile of the effective tables. Everybody in it agrees on each settled issue.
    pub(crate) fn effective_profile(&self) -> &Profile {
        self.effective_profile.get_or_init(|| {
            let (profile, variables) = (self.profile, self.variables());
            let mut builder = Profile::builder(variables.clone());
            let mut share = |var: Var, table: &Cpt| {
                let table = if self.is_open(var) {
                    self.effective(var, table).into_owned()
                } else {
                    let declared = Vec::from_iter(Value::range(variables.size(var)));
                    Table::unconditional(Order::chain(&declared).unwrap_or_default())
                };
                builder
                    .share(var, table)
                    .expect("it fits as the stated table does")
            };
            let of_var = |var| Vec::from_iter(profile.tables(var).map(|table| share(var, table)));
            let ids: Vec<Vec<_>> = variables.vars().map(of_var).collect();
            for agent in profile.agents() {
                let id = |var: Var| ids[var.index()][profile.table_id(agent, var).index()];
                let (name, weight) = (profile.name(agent), profile.weight(agent).clone());
                let added =
                    builder.add_shared(name, weight, &Vec::from_iter(variables.vars().map(id)));
                added.expect("the stated profile took this agent");
            }
            builder.build().expect("some agent has weight")
        })
    }
}
