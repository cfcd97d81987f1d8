//! The rows that one variable's statements cover.

use super::Form;
use crate::{Error, Parents, Row, Statement, Var, Variables};

impl Statement {
    /// Whether it says no more, and in no other words, than one row over these parents would.
    pub fn is_row_of(&self, parents: &Parents) -> bool {
        matches!(self.form, Form::Order | Form::Silent)
            && !self.otherwise
            && self.outweighs.is_none()
            && self.when.len() == parents.len()
            && self.when.iter().all(|test| test.single().is_some())
    }
}

impl Parents {
    /// The variables that the conditions of these statements about `child` name, which must pass
    /// [`Statement::check`]. The conditions of importance alone make no parent.
    pub fn named_by<'a>(
        variables: &Variables,
        child: Var,
        statements: impl Iterator<Item = &'a Statement> + Clone,
    ) -> Result<Self, Error> {
        for statement in statements.clone() {
            statement.check(variables)?;
            if statement.var != child {
                return Err(Error::Mismatch("a statement".to_owned()));
            }
        }
        let conditions = (statements.filter(|s| s.is_tabled())).flat_map(Statement::when);
        Self::new(variables, child, conditions.map(|test| test.var()))
    }

    /// Gives `visit` each statement that has a part in the table, by its position, with each row
    /// that it covers. Statements come in order, until `visit` fails.
    pub fn cover<'a, E>(
        &self,
        statements: impl Iterator<Item = &'a Statement> + Clone,
        mut visit: impl FnMut(usize, &'a Statement, Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut ranked = Vec::new();
        if statements.clone().any(Statement::is_otherwise) {
            ranked.resize(self.row_count(), false);
            for statement in statements.clone().filter(|s| s.ranks() && !s.otherwise) {
                (self.satisfying(&statement.when)).for_each(|row| ranked[row.index()] = true);
            }
        }
        for (at, statement) in statements.enumerate().filter(|(_, s)| s.is_tabled()) {
            for row in self.satisfying(&statement.when) {
                if !(statement.otherwise && ranked[row.index()]) {
                    visit(at, statement, row)?;
                }
            }
        }
        Ok(())
    }
}
