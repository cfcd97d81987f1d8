use std::sync::OnceLock;

use crate::{Error, Graph, Var, Variables};

/// A table that a [`Network`] can hold for a variable.
pub trait Conditional {
    /// The variables on which the table depends, ascending.
    fn parents(&self) -> &[Var];

    /// Whether this could be the table of `var` among these variables.
    fn fits(&self, variables: &Variables, var: Var) -> bool;
}

/// Variables with a table for each: the structure under both CP-nets and PCP-nets.
#[derive(Clone)]
pub struct Network<T> {
    variables: Variables,
    tables: Vec<T>,
    graph: OnceLock<Graph>,
}

impl<T: Conditional> Network<T> {
    /// The network with these tables, one for each variable in declared order.
    pub fn new(variables: Variables, tables: Vec<T>) -> Result<Self, Error> {
        if tables.len() != variables.len() {
            return Err(Error::Mismatch("the number of tables".to_owned()));
        }
        for (var, table) in variables.vars().zip(&tables) {
            check_fit(table, &variables, var)?;
        }
        Ok(Self::from_checked(variables, tables))
    }

    pub(crate) fn from_checked(variables: Variables, tables: Vec<T>) -> Self {
        Self {
            variables,
            tables,
            graph: OnceLock::new(),
        }
    }

    /// The variables.
    #[inline]
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// The variable's table.
    #[inline]
    pub fn table(&self, var: Var) -> &T {
        &self.tables[var.index()]
    }

    /// The tables, one for each variable in declared order.
    #[inline]
    pub fn tables(&self) -> &[T] {
        &self.tables
    }

    /// The dependency graph, which is built when first asked for.
    pub fn graph(&self) -> &Graph {
        let parents_of = |var| self.table(var).parents().iter().copied();
        self.graph
            .get_or_init(|| Graph::new(&self.variables, parents_of))
    }
}

pub(crate) fn check_fit(
    table: &impl Conditional,
    variables: &Variables,
    var: Var,
) -> Result<(), Error> {
    let misfit = || Error::Mismatch(format!("the table of `{}`", variables.name(var)));
    table.fits(variables, var).then_some(()).ok_or_else(misfit)
}

impl<T: PartialEq> PartialEq for Network<T> {
    fn eq(&self, other: &Self) -> bool {
        self.tables == other.tables && self.variables == other.variables
    }
}

impl<T: Eq> Eq for Network<T> {}

impl<T: std::fmt::Debug> std::fmt::Debug for Network<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Network")
            .field("variables", &self.variables))
        .field("tables", &self.tables)
        .finish()
    }
}
