use cpnet_core::{NamedStatement, Statement, Variable, Variables};

use crate::{Error, PcpNet, PcpTable};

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
        self,
        variable: impl Into<String>,
        when: impl IntoIterator<Item = (S, S)>,
        ranking: impl IntoIterator<Item: Into<String>>,
        probability: impl ToString,
    ) -> Self {
        let statement = Statement::about(variable).when_all(when).prefer(ranking);
        self.state(statement, probability)
    }

    /// Gives its probability to a statement from [`Statement::about`], whose order must be total.
    pub fn state(mut self, statement: NamedStatement, probability: impl ToString) -> Self {
        self.lines.push((statement, probability.to_string()));
        self
    }

    /// The net. The probabilities of every row must add up to 1.
    pub fn build(self) -> Result<PcpNet, Error> {
        let variables = Variables::new(self.variables)?;
        let mut about = vec![Vec::new(); variables.len()];
        for (named, text) in &self.lines {
            let statement = named.resolve(&variables)?;
            let probability = text.parse().map_err(|_| Error::NotANumber(text.clone()))?;
            about[statement.var().index()].push((statement, probability));
        }
        let tables = variables.vars().zip(&about).map(|(var, lines)| {
            let lines = Vec::from_iter(lines.iter().map(|(statement, chance)| (statement, chance)));
            PcpTable::from_statements(&variables, var, &lines)
                .map_err(|mut all| all.swap_remove(0).0)
        });
        let tables = tables.collect::<Result<_, _>>()?;
        Ok(PcpNet::new(variables, tables)?)
    }
}
