use std::collections::BTreeMap;

use cpnet_core::{Fraction, NamedStatement, Parents, Statement, Table, Var, Variable, Variables};

use crate::{Distribution, DistributionError, Error, PcpNet, PcpTable};

/// Builds a [`PcpNet`] from names. Calls may come in any order, and [`build`](Self::build)
/// reports what is wrong.
#[derive(Clone, Debug, Default)]
pub struct PcpNetBuilder {
    variables: Vec<Variable>,
    lines: Vec<(NamedStatement, String)>,
}

impl PcpNet {
    /// Starts a net that is described by names.
    pub fn builder() -> PcpNetBuilder {
        PcpNetBuilder::default()
    }
}

impl PcpNetBuilder {
    /// Declares a variable with its values.
    pub fn variable(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.variables.push(Variable::new(name, values));
        self
    }

    /// Gives a total order, best first, its probability in every row, such as `0.25` or `"1/3"`.
    /// For two values one order is enough, and the reverse gets the rest.
    pub fn prefer(
        self,
        variable: impl Into<String>,
        ranking: impl IntoIterator<Item: Into<String>>,
        probability: impl ToString,
    ) -> Self {
        self.prefer_when::<&str>(variable, [], ranking, probability)
    }

    /// As [`prefer`](Self::prefer), in the rows where some variables have some values.
    pub fn prefer_when<S: Into<String>>(
        mut self,
        variable: impl Into<String>,
        when: impl IntoIterator<Item = (S, S)>,
        ranking: impl IntoIterator<Item: Into<String>>,
        probability: impl ToString,
    ) -> Self {
        let statement = NamedStatement::new(variable, when, ranking);
        self.lines.push((statement, probability.to_string()));
        self
    }

    /// The net. The probabilities of every row must add up to 1.
    pub fn build(self) -> Result<PcpNet, Error> {
        let variables = Variables::new(self.variables)?;
        let mut statements = vec![Vec::new(); variables.len()];
        for (named, text) in &self.lines {
            let (var, statement) = named.resolve(&variables)?;
            let probability = text.parse().map_err(|_| Error::NotANumber(text.clone()))?;
            statements[var.index()].push((statement, probability));
        }
        let tables = variables
            .vars()
            .zip(&statements)
            .map(|(var, statements)| table(&variables, var, statements));
        Ok(PcpNet::new(
            variables.clone(),
            tables.collect::<Result<_, _>>()?,
        )?)
    }
}

fn table(
    variables: &Variables,
    var: Var,
    statements: &[(Statement, Fraction)],
) -> Result<PcpTable, Error> {
    let named = statements
        .iter()
        .flat_map(|(statement, _)| &statement.when)
        .map(|&(parent, _)| parent);
    let parents = Parents::new(variables, var, named)?;
    let fault = |row, cause| Error::Row {
        variable: variables.name(var).to_owned(),
        context: variables.describe(parents.context(row)),
        cause,
    };
    let mut stated = Table::from_fn(parents.clone(), |_| BTreeMap::new());
    for (Statement { when, order }, probability) in statements {
        for row in parents.matching(when) {
            if stated[row]
                .insert(order.clone(), probability.clone())
                .is_some_and(|old| old != *probability)
            {
                return Err(fault(row, DistributionError::Repeated));
            }
        }
    }
    let rows = stated.iter().map(|(row, orders)| {
        Distribution::stated(variables.size(var), orders.clone()).map_err(|cause| fault(row, cause))
    });
    Ok(Table::new(parents.clone(), rows.collect::<Result<_, _>>()?)?.into())
}
