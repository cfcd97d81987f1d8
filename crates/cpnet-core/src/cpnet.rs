use std::ops::Deref;
use std::sync::Arc;

use crate::cited::{Stated, Use, spelled_out};
use crate::{
    Cited, CpNetBuilder, Cpt, Error, Given, Graph, Importance, Network, Optimum, Order, Outcome,
    Row, Statement, ValueSet, Var, Variables, importance, sweep,
};

/// A conditional preference network (Boutilier et al., 2004), which may also hold relative
/// [`Importance`]. It dereferences to its [`Network`], which has the variables, the tables and
/// their graph.
///
/// Two nets are equal when their variables, tables and rules of importance are, however they were
/// stated.
#[derive(Clone, Debug)]
pub struct CpNet {
    network: Network<Cpt>,
    pool: Option<Arc<Vec<Statement>>>,
    uses: Vec<Use>,
    importance: Option<Arc<[Importance]>>,
}

impl Deref for CpNet {
    type Target = Network<Cpt>;
    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.network
    }
}

impl PartialEq for CpNet {
    fn eq(&self, other: &Self) -> bool {
        self.network == other.network && self.importance == other.importance
    }
}

impl Eq for CpNet {}

impl CpNet {
    /// The net with these tables, one for each variable in declared order.
    pub fn new(variables: Variables, tables: Vec<Cpt>) -> Result<Self, Error> {
        Network::new(variables, tables).map(|network| Self::from_parts(network, None, &[], None))
    }

    pub(crate) fn from_parts(
        network: Network<Cpt>,
        pool: Option<&Arc<Vec<Statement>>>,
        uses: &[Use],
        importance: Option<&Arc<[Importance]>>,
    ) -> Self {
        Self {
            network,
            pool: pool.cloned(),
            uses: uses.to_vec(),
            importance: importance.cloned(),
        }
    }

    /// The net that these statements add up to. In an [`Error::Contradiction`], positions count the
    /// statements about that variable.
    pub fn from_statements(
        variables: Variables,
        statements: impl Into<Arc<Vec<Statement>>>,
    ) -> Result<Self, Error> {
        Self::compile(variables, statements.into(), |_| {
            Cpt::unconditional(Order::EMPTY)
        })
    }

    /// The same net with further statements, such as ones of [importance](Statement::importance).
    pub fn with_statements(
        &self,
        more: impl IntoIterator<Item = Statement>,
    ) -> Result<Self, Error> {
        let more = Vec::from_iter(more);
        more.iter()
            .try_for_each(|statement| statement.check(self.variables()))?;
        let mut changed: Vec<Var> = more
            .iter()
            .filter(|s| s.is_tabled())
            .map(Statement::var)
            .collect();
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&var| !self.stated().about(var).make_table());
        let rows = changed
            .iter()
            .flat_map(|&var| spelled_out(var, self.table(var)));
        let (mut pool, lines): (Vec<_>, Vec<_>) = (rows.chain(self.stated().cited()))
            .map(|cited| (cited.statement.into_owned(), cited.line.unwrap_or(0)))
            .unzip();
        pool.extend(more);
        let net = Self::compile(self.variables().clone(), pool.into(), |var| {
            self.table(var).clone()
        })?;
        Ok(net.with_lines(&lines))
    }

    /// Records the line of each statement that was given to
    /// [`from_statements`](Self::from_statements), for [`Cited::line`].
    pub fn with_lines(mut self, lines: &[u32]) -> Self {
        for used in &mut self.uses {
            used.line = lines.get(used.id as usize).copied().unwrap_or(0);
        }
        self
    }

    /// `unstated` gives the tables in which no statement has a part.
    fn compile(
        variables: Variables,
        pool: Arc<Vec<Statement>>,
        unstated: impl Fn(Var) -> Cpt,
    ) -> Result<Self, Error> {
        let var_of = |used: &Use| pool[used.id as usize].var();
        let mut uses: Vec<Use> = (0..pool.len() as u32)
            .map(|id| Use { id, line: 0 })
            .collect();
        uses.sort_by_key(var_of);
        let mut groups = uses.chunk_by(|a, b| var_of(a) == var_of(b)).peekable();
        let mut tables = Vec::with_capacity(variables.len());
        for var in variables.vars() {
            let uses = groups
                .next_if(|uses| var_of(&uses[0]) == var)
                .unwrap_or_default();
            let about = Stated { pool: &pool, uses };
            tables.push(if about.make_table() {
                Cpt::from_statements(&variables, var, about.iter())?
            } else {
                about
                    .iter()
                    .try_for_each(|statement| statement.check(&variables))?;
                unstated(var)
            });
        }
        if groups.next().is_some() {
            return Err(Error::Mismatch("a statement".to_owned()));
        }
        let mut rules = Vec::new();
        if pool.iter().any(|statement| statement.outweighs().is_some()) {
            let all = Stated {
                pool: &pool,
                uses: &uses,
            };
            rules = importance::compile(&variables, all.iter(), |var| &tables[var.index()])?;
        }
        Ok(Self {
            network: Network::from_checked(variables, tables),
            pool: Some(pool),
            uses,
            importance: (!rules.is_empty()).then(|| rules.into()),
        })
    }

    pub(crate) fn stated(&self) -> Stated<'_> {
        Stated {
            pool: self.pool.as_ref().map_or(&[], |pool| pool),
            uses: &self.uses,
        }
    }

    /// What was stated about a variable. For a table that was given as such, it is a statement for
    /// each row.
    pub fn statements(&self, var: Var) -> impl Iterator<Item = Cited<'_>> {
        self.stated().with_table(var, self.table(var))
    }

    /// The rules of importance, sorted by variable.
    #[inline]
    pub fn importance(&self) -> &[Importance] {
        self.importance.as_deref().unwrap_or_default()
    }

    /// The rules in which this variable is the more important one.
    pub fn importance_of(&self, var: Var) -> &[Importance] {
        let rules = self.importance();
        let start = rules.partition_point(|rule| rule.var() < var);
        &rules[start..rules.partition_point(|rule| rule.var() <= var)]
    }

    /// Whether it has a rule of importance.
    #[inline]
    pub fn has_importance(&self) -> bool {
        self.importance.is_some()
    }

    /// The dependency graph with the [`arrows`](Importance::arrows) of importance added. Where this
    /// is acyclic, the net is consistent (Wilson, 2004).
    pub fn importance_graph(&self) -> Graph {
        importance::graph_with(self.variables(), self.graph(), self.importance())
    }

    /// The net for making choices, in which each row ranks the values that it does not mention
    /// below those that it does, and its importance is [`completed`](Importance::completed) too.
    pub fn completed(&self) -> Self {
        let variables = self.variables();
        let complete = |var| {
            self.table(var)
                .map(|row| row.with_unmentioned_last(variables.size(var)))
        };
        let network =
            Network::from_checked(variables.clone(), variables.vars().map(complete).collect());
        let rules = (self.importance().iter())
            .flat_map(|rule| rule.completed(self.table(rule.var()), variables.size(rule.var())));
        let net = Self::from_parts(network, None, &[], None);
        (net.with_statements(rules.map(|rule| rule.to_statement())))
            .expect("a completed rule says no more than its completed rows")
    }

    /// Starts a net that is described by names.
    pub fn builder() -> CpNetBuilder {
        CpNetBuilder::default()
    }

    /// The first row that is missing or only partly ordered.
    pub fn incomplete_row(&self) -> Option<(Var, Row)> {
        self.variables().vars().find_map(|var| {
            let row = self.table(var).incomplete_row(self.variables().size(var))?;
            Some((var, row))
        })
    }

    /// Whether every row is a total order.
    pub fn is_complete(&self) -> bool {
        self.incomplete_row().is_none()
    }

    /// The best outcome of an acyclic net among those that have the given values.
    ///
    /// Values that a row does not mention rank below those that it does. Where a row leaves
    /// several values on top, the tie rule of [`sweep`] decides.
    pub fn optimum(&self, given: &Given) -> Result<Optimum, Error> {
        Ok(Optimum::first_of(self.optima(given)?).expect("every row offers a choice"))
    }

    /// Whether every variable that is not given has a value that its row would choose. These are
    /// the [`optima`](Self::optima) of an acyclic net.
    ///
    /// # Panics
    ///
    /// As [`improves`](Self::improves) does.
    pub fn is_top_choice(&self, outcome: &Outcome, given: &Given) -> bool {
        outcome.iter().all(|(var, value)| match given.get(var) {
            Some(fixed) => fixed == value,
            None => self.choices(var, outcome).contains(value),
        })
    }

    fn choices(&self, var: Var, outcome: &Outcome) -> ValueSet {
        (self.table(var).at(outcome)).choices(self.variables().size(var))
    }

    /// Every outcome that ties for [`optimum`](Self::optimum), the winner first.
    pub fn optima<'a>(
        &'a self,
        given: &'a Given,
    ) -> Result<impl Iterator<Item = Outcome> + 'a, Error> {
        self.variables().check_given(given)?;
        let choices = |var, outcome: &Outcome| self.choices(var, outcome);
        Ok(sweep(self.graph().order()?, given, choices))
    }
}
