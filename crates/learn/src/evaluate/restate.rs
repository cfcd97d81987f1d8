use cpnet_core::{
    Condition, CpNet, Order, Outcome, Outweighs, Parents, Prefer, Statement, Table, Value,
    ValueSet, Var, Variables,
};
use itertools::Itertools;

use crate::Error;

/// The same preferences over variables that have the net's names, in any order, and at least its
/// values. Only `lowest` and `highest` rank a further value, and the rows that it adds are empty.
pub fn restate(net: &CpNet, variables: &Variables) -> Result<CpNet, Error> {
    let own = net.variables();
    if own == variables {
        return Ok(net.clone());
    }
    let new_vars: Vec<Var> = own
        .vars()
        .map(|var| variables.var(own.name(var)))
        .try_collect()?;
    let old_vars: Vec<Var> = variables
        .vars()
        .map(|var| own.var(variables.name(var)))
        .try_collect()?;
    let new_values = |var: Var| -> Result<Vec<Value>, _> {
        let names = own[var].values.iter();
        names
            .map(|name| variables.value(new_vars[var.index()], name))
            .collect()
    };
    let new_values: Vec<Vec<Value>> = own.vars().map(new_values).try_collect()?;
    let old_value = |old: Var, value: Value| {
        let position = new_values[old.index()].iter().position(|&new| new == value);
        position.map(Value::new)
    };
    let mut context = Outcome::first(own.len());
    let table = |(var, old): (Var, Var)| -> Result<_, Error> {
        let table = net.table(old);
        let parents = Parents::new(
            variables,
            var,
            table.parents().iter().map(|p| new_vars[p.index()]),
        )?;
        let mut order = |row| {
            for (parent, value) in parents.context(row) {
                let parent = old_vars[parent.index()];
                context[parent] = old_value(parent, value)?;
            }
            Order::closure(variables.size(var), |value| {
                let better = old_value(old, value)
                    .map_or(ValueSet::EMPTY, |v| table.at(&context).better_than(v));
                better
                    .iter()
                    .map(|v| new_values[old.index()][v.index()])
                    .collect()
            })
        };
        Ok(Table::from_fn(parents.clone(), |row| {
            order(row).unwrap_or_default()
        }))
    };
    let tables = variables
        .vars()
        .zip(old_vars.iter().copied())
        .map(table)
        .try_collect()?;
    let tabled = CpNet::new(variables.clone(), tables)?;

    let values = |var: Var, set: ValueSet| {
        set.iter()
            .map(|value| new_values[var.index()][value.index()])
            .collect::<ValueSet>()
    };
    let when = |conditions: &[Condition]| {
        let condition = |test: &Condition| {
            Condition::any(
                new_vars[test.var().index()],
                values(test.var(), test.allowed(own.size(test.var()))),
            )
        };
        conditions.iter().map(condition).collect_vec()
    };
    let importance = net.importance().iter().map(|rule| {
        let (old, var) = (rule.var(), new_vars[rule.var().index()]);
        let better_than = |order: &Order, value| {
            old_value(old, value).map_or(ValueSet::EMPTY, |value| {
                values(old, order.better_than(value))
            })
        };
        let order = rule.order().and_then(|order| {
            Order::closure(variables.size(var), |value| better_than(order, value))
        });
        let less = rule
            .outweighs()
            .iter()
            .map(|less| new_vars[less.index()])
            .sorted()
            .collect();
        Statement::new(var, when(rule.when()), order.unwrap_or_default())
            .outweighing(Outweighs::Variables(less))
    });
    let widened = own
        .vars()
        .filter(|&old| variables.size(new_vars[old.index()]) > own.size(old));
    let extremes = widened
        .flat_map(|old| net.statements(old))
        .filter_map(|cited| {
            let (said, var) = (&cited.statement, new_vars[cited.statement.var().index()]);
            let prefer = said.prefer(own.size(said.var())).next()?;
            let is_extreme =
                matches!(prefer, Prefer::Lowest | Prefer::Highest) && !said.is_otherwise();
            Statement::stated(
                variables,
                var,
                when(said.when()),
                is_extreme.then_some(&prefer)?,
            )
            .ok()
        });
    let more = importance.chain(extremes).collect_vec();
    Ok(if more.is_empty() {
        tabled
    } else {
        tabled.with_statements(more)?
    })
}
