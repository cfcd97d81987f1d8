use crate::{CpNet, Cpt, Error, Order, Statement, Value, Var, Variable, Variables};

/// Builds a [`CpNet`] from names. Calls may come in any order, and
/// [`build`](Self::build) reports what is wrong.
#[derive(Clone, Debug, Default)]
pub struct CpNetBuilder {
    variables: Vec<Variable>,
    statements: Vec<NamedStatement>,
}

/// A [`Statement`] about a variable, in names that are yet to be looked up.
#[derive(Clone, Debug)]
pub struct NamedStatement {
    variable: String,
    when: Vec<(String, String)>,
    ranking: Vec<String>,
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
        mut self,
        variable: impl Into<String>,
        when: impl IntoIterator<Item = (S, S)>,
        ranking: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.statements
            .push(NamedStatement::new(variable, when, ranking));
        self
    }

    /// The net. In an [`Error::Contradiction`], positions count the statements about that variable.
    pub fn build(self) -> Result<CpNet, Error> {
        let variables = Variables::new(self.variables)?;
        let mut statements = vec![Vec::new(); variables.len()];
        for named in &self.statements {
            let (var, statement) = named.resolve(&variables)?;
            statements[var.index()].push(statement);
        }
        let tables = variables.vars().zip(&statements).map(|(var, statements)| {
            Cpt::from_statements(&variables, var, &statements.iter().collect::<Vec<_>>())
        });
        CpNet::new(variables.clone(), tables.collect::<Result<_, _>>()?)
    }
}

impl NamedStatement {
    /// The statement that ranks these values, best first, when these variables have these values.
    pub fn new<S: Into<String>>(
        variable: impl Into<String>,
        when: impl IntoIterator<Item = (S, S)>,
        ranking: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let names = |(name, value): (S, S)| (name.into(), value.into());
        Self {
            variable: variable.into(),
            when: when.into_iter().map(names).collect(),
            ranking: ranking.into_iter().map(Into::into).collect(),
        }
    }

    /// The variable that it is about, and what it says.
    pub fn resolve(&self, variables: &Variables) -> Result<(Var, Statement), Error> {
        let var = variables.var(&self.variable)?;
        let when = variables.given(self.when.iter().map(|(name, value)| (&**name, &**value)))?;
        let ranking = self.ranking.iter().map(|name| variables.value(var, name));
        let ranking: Vec<Value> = ranking.collect::<Result<_, _>>()?;
        let (when, order) = (when.iter().collect(), variables.order(var, &ranking)?);
        Ok((var, Statement { when, order }))
    }
}

impl Variables {
    /// What a ranking of the variable's values states: see [`Order::stated`].
    pub fn order(&self, var: Var, ranking: &[Value]) -> Result<Order, Error> {
        Order::stated(ranking, self.size(var)).ok_or_else(|| {
            let repeat = (1..ranking.len()).find(|&at| ranking[..at].contains(&ranking[at]));
            Error::RepeatedValue {
                variable: self.name(var).to_owned(),
                value: self
                    .value_name(var, ranking[repeat.unwrap_or(0)])
                    .to_owned(),
            }
        })
    }
}
