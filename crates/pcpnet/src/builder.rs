use std::collections::BTreeMap;

use cpnet_core::{Fraction, Order, Parents, Table, Value, Var, Variable, Variables};

use crate::{Distribution, DistributionError, Error, PcpNet, PcpTable};

/// Builds a [`PcpNet`] from names. Calls may come in any order, and [`build`](Self::build)
/// reports what is wrong.
#[derive(Clone, Debug, Default)]
pub struct PcpNetBuilder {
    variables: Vec<Variable>,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    variable: String,
    when: Vec<(String, String)>,
    ranking: Vec<String>,
    probability: String,
}

/// A line with its names looked up.
type Statement = (Vec<(Var, Value)>, Order, Fraction);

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
        self.lines.push(Line {
            variable: variable.into(),
            when: when
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            ranking: ranking.into_iter().map(Into::into).collect(),
            probability: probability.to_string(),
        });
        self
    }

    /// The net. The probabilities of every row must add up to 1.
    pub fn build(self) -> Result<PcpNet, Error> {
        let variables = Variables::new(self.variables)?;
        let mut statements = vec![Vec::new(); variables.len()];
        for line in &self.lines {
            let var = variables.var(&line.variable)?;
            let when =
                variables.given(line.when.iter().map(|(name, value)| (&**name, &**value)))?;
            let ranking: Result<Vec<_>, _> = line
                .ranking
                .iter()
                .map(|name| variables.value(var, name))
                .collect();
            let probability = line
                .probability
                .parse()
                .map_err(|_| Error::NotANumber(line.probability.clone()))?;
            statements[var.index()].push((
                when.iter().collect(),
                variables.order(var, &ranking?)?,
                probability,
            ));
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

fn table(variables: &Variables, var: Var, statements: &[Statement]) -> Result<PcpTable, Error> {
    let named = statements
        .iter()
        .flat_map(|(when, ..)| when)
        .map(|&(parent, _)| parent);
    let parents = Parents::new(variables, var, named)?;
    let fault = |row, cause| Error::Row {
        variable: variables.name(var).to_owned(),
        context: variables.describe(parents.context(row)),
        cause,
    };
    let mut stated = Table::from_fn(parents.clone(), |_| BTreeMap::new());
    for (when, order, probability) in statements {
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
