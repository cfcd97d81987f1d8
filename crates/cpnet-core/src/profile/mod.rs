mod stated;

use std::sync::OnceLock;

use hashbrown::HashTable;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::limits::MAX_DIGITS;
use crate::network::check_fit;
use crate::{Agent, CpNet, Cpt, Cycle, Error, Fraction, Graph, Network, TableId, Var, Variables};

pub use stated::{Compiled, SharedStatements};

/// The CP-nets of weighted agents over one set of variables (Cornelio et al., 2015, Section 3).
///
/// Agents share equal tables and statements, so an agent costs a few bytes for each.
#[derive(Clone, Debug)]
pub struct Profile {
    variables: Variables,
    names: IndexSet<String, FxBuildHasher>,
    weights: Vec<Fraction>,
    total_weight: Fraction,
    /// The agents of each weight, who can be counted before any fractions are added.
    by_weight: IndexMap<Fraction, Vec<Agent>, FxBuildHasher>,
    columns: Vec<Column>,
    stated: Box<stated::Store>,
    graph: OnceLock<Graph>,
}

/// One variable's distinct tables, and which of them each agent holds.
#[derive(Clone, Debug, Default)]
struct Column {
    tables: IndexSet<Cpt, FxBuildHasher>,
    held: Vec<TableId>,
}

impl Profile {
    /// Starts a profile over these variables.
    pub fn builder(variables: Variables) -> ProfileBuilder {
        let profile = Self {
            columns: vec![Column::default(); variables.len()],
            variables,
            names: IndexSet::default(),
            weights: Vec::new(),
            total_weight: Fraction::ZERO,
            by_weight: IndexMap::default(),
            stated: Box::default(),
            graph: OnceLock::new(),
        };
        ProfileBuilder {
            profile,
            known: HashTable::new(),
        }
    }

    /// The profile in which agents `a0`, `a1`, … hold these nets, each with weight 1.
    pub fn from_nets(nets: impl IntoIterator<Item = CpNet>) -> Result<Self, Error> {
        let mut nets = nets.into_iter().peekable();
        let mut builder = Self::builder(nets.peek().ok_or(Error::NoWeight)?.variables().clone());
        for (index, net) in nets.enumerate() {
            builder.add(format!("a{index}"), Fraction::ONE, &net)?;
        }
        builder.build()
    }

    /// The variables.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// Every agent.
    pub fn agents(
        &self,
    ) -> impl DoubleEndedIterator<Item = Agent> + ExactSizeIterator + Clone + use<> {
        Agent::range(self.names.len())
    }

    /// The agent of this name.
    pub fn agent(&self, name: &str) -> Option<Agent> {
        self.names.get_index_of(name).map(Agent::new)
    }

    /// The agent's name.
    pub fn name(&self, agent: Agent) -> &str {
        &self.names[agent.index()]
    }

    /// The agent's weight.
    #[inline]
    pub fn weight(&self, agent: Agent) -> &Fraction {
        &self.weights[agent.index()]
    }

    /// The sum of the weights, which is positive.
    pub fn total_weight(&self) -> &Fraction {
        &self.total_weight
    }

    /// The agent's table for a variable.
    #[inline]
    pub fn table(&self, agent: Agent, var: Var) -> &Cpt {
        &self.columns[var.index()].tables[self.table_id(agent, var).index()]
    }

    /// The position of the agent's table among the variable's [`tables`](Self::tables).
    #[inline]
    pub fn table_id(&self, agent: Agent, var: Var) -> TableId {
        self.columns[var.index()].held[agent.index()]
    }

    /// The distinct tables that the agents hold for a variable.
    pub fn tables(&self, var: Var) -> impl ExactSizeIterator<Item = &Cpt> + Clone {
        self.columns[var.index()].tables.iter()
    }

    /// The variable's distinct [`tables`](Self::tables) that hold some weight, each with that weight.
    pub fn weighted_tables(&self, var: Var) -> Vec<(&Cpt, Fraction)> {
        let mut tables: Vec<_> = self
            .tables(var)
            .map(|table| (table, Fraction::ZERO))
            .collect();
        let held = |agent: &Agent| self.table_id(*agent, var).index();
        let mut counts = vec![0; tables.len()];
        for (weight, agents) in &self.by_weight {
            agents.iter().map(held).for_each(|id| counts[id] += 1);
            for id in agents.iter().map(held) {
                match std::mem::take(&mut counts[id]) {
                    0 => {}
                    1 => tables[id].1 += weight,
                    count => tables[id].1 += weight * Fraction::from(count),
                }
            }
        }
        tables.retain(|(_, weight)| !weight.is_zero());
        tables
    }

    /// The agent's net, with its statements and its importance.
    pub fn net(&self, agent: Agent) -> CpNet {
        let tables = self
            .variables
            .vars()
            .map(|var| self.table(agent, var).clone());
        let network = Network::from_checked(self.variables.clone(), tables.collect());
        let (stated, uses) = (&self.stated, self.stated.of(agent).uses);
        let pool = (!uses.is_empty()).then_some(&stated.pool);
        CpNet::from_parts(network, pool, uses, stated.rules(agent))
    }

    /// Whether every row of every agent is a total order.
    pub fn is_complete(&self) -> bool {
        self.variables.vars().all(|var| {
            (self.tables(var)).all(|table| table.incomplete_row(self.variables.size(var)).is_none())
        })
    }

    /// The union of the agents' dependency graphs.
    pub fn graph(&self) -> &Graph {
        let parents_of = |var| {
            self.tables(var)
                .flat_map(|table| table.parents().iter().copied())
        };
        self.graph
            .get_or_init(|| Graph::new(&self.variables, parents_of))
    }

    /// The order O that makes the profile O-legal (Definition 5), or a cycle that prevents one.
    pub fn shared_order(&self) -> Result<&[Var], Cycle> {
        self.graph().order()
    }

    /// Whether the profile is O-bounded by `k` (Section 3): it is O-legal, and each variable has
    /// fewer than `k` parents over all agents together.
    pub fn is_bounded(&self, k: usize) -> bool {
        self.graph().is_acyclic() && self.graph().max_parents() < k
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        let same_tables = |var| {
            self.agents()
                .all(|a| self.table(a, var) == other.table(a, var))
        };
        self.variables == other.variables
            && self.names.as_slice() == other.names.as_slice()
            && self.weights == other.weights
            && self.variables.vars().all(same_tables)
            && self
                .agents()
                .all(|a| self.importance(a) == other.importance(a))
    }
}

impl Eq for Profile {}

/// Adds agents to a [`Profile`].
#[derive(Clone, Debug)]
pub struct ProfileBuilder {
    profile: Profile,
    /// The statements of the nets that have been added.
    known: HashTable<u32>,
}

impl ProfileBuilder {
    /// Adds an agent with its net.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        weight: Fraction,
        net: &CpNet,
    ) -> Result<Agent, Error> {
        let name = name.into();
        if *net.variables() != self.profile.variables {
            return Err(Error::Mismatch(format!("the net of `{name}`")));
        }
        let agent = self.enrol(name, weight)?;
        for (column, table) in self.profile.columns.iter_mut().zip(net.tables()) {
            let known = column.tables.get_index_of(table);
            let id = known.unwrap_or_else(|| column.tables.insert_full(table.clone()).0);
            column.held.push(TableId::new(id));
        }
        self.profile.stated.add(net, &mut self.known);
        Ok(agent)
    }

    /// Stores a table once, for any number of agents to hold through
    /// [`add_shared`](Self::add_shared).
    pub fn share(&mut self, var: Var, table: Cpt) -> Result<TableId, Error> {
        check_fit(&table, &self.profile.variables, var)?;
        Ok(TableId::new(
            self.profile.columns[var.index()]
                .tables
                .insert_full(table)
                .0,
        ))
    }

    /// Adds an agent that holds these [`share`](Self::share)d tables, one for each variable.
    pub fn add_shared(
        &mut self,
        name: impl Into<String>,
        weight: Fraction,
        tables: &[TableId],
    ) -> Result<Agent, Error> {
        let name = name.into();
        let known = |(id, column): (&TableId, &Column)| id.index() < column.tables.len();
        if tables.len() != self.profile.columns.len()
            || !tables.iter().zip(&self.profile.columns).all(known)
        {
            return Err(Error::Mismatch(format!("the net of `{name}`")));
        }
        let agent = self.enrol_with(name, weight, tables)?;
        self.profile.stated.end_agent(&[]);
        Ok(agent)
    }

    /// The profile, in which some agent must have weight.
    pub fn build(mut self) -> Result<Profile, Error> {
        if self.profile.total_weight.is_zero() {
            return Err(Error::NoWeight);
        }
        self.profile
            .columns
            .iter_mut()
            .for_each(Column::drop_unheld);
        Ok(self.profile)
    }

    fn enrol_with(
        &mut self,
        name: String,
        weight: Fraction,
        tables: &[TableId],
    ) -> Result<Agent, Error> {
        let agent = self.enrol(name, weight)?;
        (self.profile.columns.iter_mut().zip(tables))
            .for_each(|(column, &id)| column.held.push(id));
        Ok(agent)
    }

    fn enrol(&mut self, name: String, weight: Fraction) -> Result<Agent, Error> {
        let total = &self.profile.total_weight + &weight;
        if name.is_empty() {
            return Err(Error::EmptyName);
        } else if weight < Fraction::ZERO {
            return Err(Error::NegativeWeight(name));
        } else if total.denominator_bits() > 8 * MAX_DIGITS {
            return Err(Error::UnwieldyWeights);
        }
        let (index, new) = self.profile.names.insert_full(name);
        if !new {
            return Err(Error::RepeatedAgent(self.profile.names[index].clone()));
        }
        let agent = Agent::new(index);
        (self.profile.by_weight.entry(weight.clone()).or_default()).push(agent);
        self.profile.weights.push(weight);
        self.profile.total_weight = total;
        Ok(agent)
    }
}

impl Column {
    /// A table that was shared but that nobody holds would add edges to the union graph.
    fn drop_unheld(&mut self) {
        let mut is_held = vec![false; self.tables.len()];
        self.held.iter().for_each(|id| is_held[id.index()] = true);
        let mut kept = 0;
        let renumber = |&held: &bool| {
            kept += usize::from(held);
            TableId::new(kept - usize::from(held))
        };
        let renumbered: Vec<TableId> = is_held.iter().map(renumber).collect();
        (self.held.iter_mut()).for_each(|id| *id = renumbered[id.index()]);
        let mut is_held = is_held.into_iter();
        self.tables.retain(|_| is_held.next() == Some(true));
    }
}
