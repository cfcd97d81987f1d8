use crate::{Conditional, Error, Order, Parents, Row, Statement, Table, Var, Variables};

/// A conditional preference table: an order of a variable's values in each context.
pub type Cpt = Table<Order>;

impl Cpt {
    /// The table that these statements about `var` add up to. Its parents are the variables that
    /// they name, and a row that none covers holds no preference.
    pub fn from_statements<'a>(
        variables: &Variables,
        var: Var,
        statements: impl Iterator<Item = &'a Statement> + Clone,
    ) -> Result<Self, Error> {
        let parents = Parents::named_by(variables, var, statements.clone())?;
        let mut rows = vec![Order::EMPTY; parents.row_count()];
        let added = parents.cover(statements.clone(), |_, statement, row| {
            let sum = rows[row.index()].union(statement.order());
            sum.map(|sum| rows[row.index()] = sum).ok_or(row)
        });
        match added {
            Ok(()) => Self::new(parents, rows),
            Err(row) => Err(contradiction(variables, var, &parents, row, statements)),
        }
    }

    /// The rows that are not total orders of a domain of this size.
    pub fn incomplete_rows(&self, size: usize) -> impl Iterator<Item = Row> + '_ {
        (self.iter())
            .filter(move |(_, order)| !order.is_total(size))
            .map(|(row, _)| row)
    }

    /// The first of the [`incomplete_rows`](Self::incomplete_rows).
    pub fn incomplete_row(&self, size: usize) -> Option<Row> {
        self.incomplete_rows(size).next()
    }
}

impl Conditional for Cpt {
    fn parents(&self) -> &[Var] {
        Table::parents(self)
    }

    fn fits(&self, variables: &Variables, var: Var) -> bool {
        let size = variables.size(var);
        Table::parents(self).fits(variables, var) && self.rows().iter().all(|o| o.span() <= size)
    }
}

/// The error for a row whose statements contradict each other.
fn contradiction<'a>(
    variables: &Variables,
    var: Var,
    parents: &Parents,
    row: Row,
    statements: impl Iterator<Item = &'a Statement> + Clone,
) -> Error {
    let mut covering = Vec::new();
    let Ok(()) = parents.cover(statements, |at, statement, covered| {
        covering.extend((covered == row).then_some((at, statement.order())));
        Ok::<_, std::convert::Infallible>(())
    });
    // Each round keeps the earliest statement that completes a contradiction with those kept, so
    // none of them can be left out.
    let (mut kept, mut kept_order) = (Vec::new(), Some(Order::EMPTY));
    while let Some(start) = &kept_order {
        let mut sum = Some(start.clone());
        let completes = covering.iter().find(|(_, order)| {
            sum = sum.as_ref().and_then(|sum| sum.union(order));
            sum.is_none()
        });
        let Some(&(at, order)) = completes else { break };
        kept.insert(0, at);
        kept_order = start.union(order);
    }
    Error::Contradiction {
        variable: variables.name(var).to_owned(),
        context: variables.describe_when(parents.context(row)),
        statements: kept,
    }
}
