//! The statements of a profile's agents, each stored once.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Profile, ProfileBuilder};
use crate::cited::{Stated, Use};
use crate::{
    Agent, Cited, CpNet, Cpt, Error, Fraction, Graph, Importance, Order, Statement, TableId, Var,
    Variables, importance,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    pub pool: Arc<Vec<Statement>>,
    /// One agent's after another's.
    uses: Vec<Use>,
    /// For each agent, where its uses end, and the position of its rules.
    agents: Vec<(usize, u32)>,
    /// The distinct sets of rules that are not empty, numbered from 1.
    rules: IndexSet<Arc<[Importance]>, FxBuildHasher>,
}

impl Store {
    pub fn of(&self, agent: Agent) -> Stated<'_> {
        let start = (agent.index().checked_sub(1)).map_or(0, |before| self.agents[before].0);
        Stated {
            pool: &self.pool,
            uses: &self.uses[start..self.agents[agent.index()].0],
        }
    }

    pub fn rules(&self, agent: Agent) -> Option<&Arc<[Importance]>> {
        let position = self.agents[agent.index()].1.checked_sub(1)?;
        Some(&self.rules[position as usize])
    }

    /// Ends an agent, whose uses have been added.
    pub fn end_agent(&mut self, rules: &[Importance]) {
        let position = (!rules.is_empty()).then(|| {
            let known = self.rules.get_index_of(rules);
            known.unwrap_or_else(|| self.rules.insert_full(rules.into()).0)
        });
        (self.agents).push((self.uses.len(), position.map_or(0, |at| at as u32 + 1)));
    }

    /// Adds an agent with a net's statements. `known` finds those that are in the pool.
    pub fn add(&mut self, net: &CpNet, known: &mut HashTable<u32>) {
        let stated = net.stated();
        for (statement, &Use { line, .. }) in stated.iter().zip(stated.uses) {
            let pool = &self.pool;
            let entry = known.entry(
                FxBuildHasher.hash_one(statement),
                |&id| pool[id as usize] == *statement,
                |&id| FxBuildHasher.hash_one(&pool[id as usize]),
            );
            let id = *entry.or_insert(pool.len() as u32).get();
            if id as usize == pool.len() {
                Arc::make_mut(&mut self.pool).push(statement.clone());
            }
            self.uses.push(Use { id, line });
        }
        self.end_agent(net.importance());
    }
}

impl Profile {
    /// The agent's statements about a variable, as [`CpNet::statements`] gives them.
    pub fn statements(&self, agent: Agent, var: Var) -> impl Iterator<Item = Cited<'_>> {
        self.stated
            .of(agent)
            .with_table(var, self.table(agent, var))
    }

    /// The agent's rules of importance, sorted by variable.
    pub fn importance(&self, agent: Agent) -> &[Importance] {
        self.stated.rules(agent).map_or(&[], |rules| rules)
    }

    /// A number that agents share just when they have the same [`importance`](Self::importance).
    /// It is 0 for none.
    pub fn importance_id(&self, agent: Agent) -> usize {
        self.stated.agents[agent.index()].1 as usize
    }

    /// Whether any agent has a rule of importance.
    pub fn has_importance(&self) -> bool {
        !self.stated.rules.is_empty()
    }

    /// The union of the agents' [`importance_graph`](CpNet::importance_graph)s.
    pub fn importance_graph(&self) -> Graph {
        let rules = self.stated.rules.iter().flat_map(|rules| rules.iter());
        importance::graph_with(&self.variables, self.graph(), rules)
    }
}

/// Builds a [`Profile`] whose agents make statements from one list. What several agents say about
/// a variable is [`compile`](Self::compile)d once, which is how 100,000 of them are read quickly.
#[derive(Clone, Debug)]
pub struct SharedStatements {
    builder: ProfileBuilder,
    groups: Vec<Group>,
    /// The groups' statements, one group after another.
    members: Vec<u32>,
    /// Each variable's table without a preference.
    silent: Vec<TableId>,
    tables: Vec<TableId>,
}

/// Statements about one variable, which [`SharedStatements::compile`] has made a table of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compiled(u32);

#[derive(Clone, Debug)]
struct Group {
    var: Var,
    table: TableId,
    members: Range<usize>,
    has_importance: bool,
}

impl SharedStatements {
    /// Starts a profile whose agents will make some of these statements.
    pub fn new(variables: Variables, statements: impl Into<Arc<Vec<Statement>>>) -> Self {
        let mut builder = Profile::builder(variables);
        builder.profile.stated.pool = statements.into();
        for column in &mut builder.profile.columns {
            column.tables.insert(Cpt::unconditional(Order::EMPTY));
        }
        Self {
            silent: vec![TableId::new(0); builder.profile.columns.len()],
            builder,
            groups: Vec::new(),
            members: Vec::new(),
            tables: Vec::new(),
        }
    }

    /// Compiles the statements at these positions in the list, which must be about `var`.
    pub fn compile(&mut self, var: Var, positions: &[u32]) -> Result<Compiled, Error> {
        let Profile {
            variables, stated, ..
        } = &self.builder.profile;
        if positions.iter().any(|&at| at as usize >= stated.pool.len()) {
            return Err(Error::Mismatch("a statement".to_owned()));
        }
        let statements = positions.iter().map(|&at| &stated.pool[at as usize]);
        let has_importance = statements.clone().any(|s| s.outweighs().is_some());
        let table = Cpt::from_statements(variables, var, statements)?;
        self.groups.push(Group {
            var,
            table: self.builder.share(var, table)?,
            members: self.members.len()..self.members.len() + positions.len(),
            has_importance,
        });
        self.members.extend(positions);
        Ok(Compiled(self.groups.len() as u32 - 1))
    }

    /// Adds an agent who makes these statements, by ascending variable, and says nothing of the
    /// other variables. `lines` has the line of each statement in turn, as far as they are known.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        weight: Fraction,
        statements: &[Compiled],
        lines: impl IntoIterator<Item = u32>,
    ) -> Result<Agent, Error> {
        let (name, mut last, mut has_importance) = (name.into(), None, false);
        self.tables.clone_from(&self.silent);
        for compiled in statements {
            let group = (self.groups.get(compiled.0 as usize))
                .filter(|group| last.replace(group.var) < Some(group.var))
                .ok_or_else(|| Error::Mismatch(format!("the net of `{name}`")))?;
            self.tables[group.var.index()] = group.table;
            has_importance |= group.has_importance;
        }
        let ids = statements
            .iter()
            .flat_map(|compiled| &self.members[self.groups[compiled.0 as usize].members.clone()]);
        let mut rules = Vec::new();
        if has_importance {
            let Profile {
                variables,
                stated,
                columns,
                ..
            } = &self.builder.profile;
            let table = |var: Var| &columns[var.index()].tables[self.tables[var.index()].index()];
            rules = importance::compile(
                variables,
                ids.clone().map(|&id| &stated.pool[id as usize]),
                table,
            )?;
        }
        let agent = self.builder.enrol_with(name, weight, &self.tables)?;
        let (stated, mut lines) = (&mut self.builder.profile.stated, lines.into_iter());
        ids.for_each(|&id| {
            stated.uses.push(Use {
                id,
                line: lines.next().unwrap_or(0),
            })
        });
        stated.end_agent(&rules);
        Ok(agent)
    }

    /// The profile, in which some agent must have weight.
    pub fn build(self) -> Result<Profile, Error> {
        self.builder.build()
    }
}
