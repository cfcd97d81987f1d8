use crate::{CpNet, Error, NamedStatement, Statement, Variable, Variables};

/// Builds a [`CpNet`] from names. Calls may come in any order, and
/// [`build`](Self::build) reports what is wrong.
#[derive(Clone, Debug, Default)]
pub struct CpNetBuilder {
    variables: Vec<Variable>,
    statements: Vec<NamedStatement>,
}

impl CpNetBuilder {
    /// Declares a variable with its values.
    pub fn variable(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.variables.push(Variable::new(name, values));
        self
    }

    /// States a preference that always holds, best first. A single value beats every other.
    pub fn prefer(
        self,
        variable: impl Into<String>,
        ranking: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.prefer_when::<&str>(variable, [], ranking)
    }

    /// States a preference that holds when some variables have some values. Statements that
    /// overlap add up.
    pub fn prefer_when<S: Into<String>>(
        self,
        variable: impl Into<String>,
        when: impl IntoIterator<Item = (S, S)>,
        ranking: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.state(Statement::about(variable).when_all(when).prefer(ranking))
    }

    /// Adds a statement of any form, from [`Statement::about`].
    pub fn state(mut self, statement: NamedStatement) -> Self {
        self.statements.push(statement);
        self
    }

    /// The net. In an [`Error::Contradiction`], positions count the statements about that variable.
    pub fn build(self) -> Result<CpNet, Error> {
        let variables = Variables::new(self.variables)?;
        let statements = self
            .statements
            .iter()
            .map(|named| named.resolve(&variables));
        let statements: Vec<Statement> = statements.collect::<Result<_, _>>()?;
        CpNet::from_statements(variables, statements)
    }
}
