//! A table as the lines that every format writes.

use cpnet_core::{Cpt, Fraction, Order, Parents, Row, Table, Value, Var, Variables};
use pcpnet::Distribution;

/// One statement, which names every parent.
pub struct Entry<'a> {
    parents: &'a Parents,
    pub row: Row,
    /// Best first. Empty where the line only names the parents.
    pub ranking: Vec<Value>,
    pub probability: Option<&'a Fraction>,
}

impl Entry<'_> {
    pub fn when(&self) -> impl ExactSizeIterator<Item = (Var, Value)> + '_ {
        self.parents.context(self.row)
    }
}

/// The lines of a CP-net's table. One with parents and no preference gets a line that keeps them.
pub fn of_cpt(table: &Cpt) -> impl Iterator<Item = Entry<'_>> {
    let parents = table.parents();
    let entry = move |row, ranking| Entry {
        parents,
        row,
        ranking,
        probability: None,
    };
    let bare = !parents.is_empty() && table.rows().iter().all(Order::is_empty);
    (table.iter())
        .flat_map(move |(row, order)| {
            order
                .chains()
                .into_iter()
                .map(move |chain| entry(row, chain))
        })
        .chain(bare.then(|| entry(Row::new(0), Vec::new())))
}

/// The lines of a PCP-net's table. A two-valued row needs only its likelier order.
pub fn of_distributions(table: &Table<Distribution>) -> impl Iterator<Item = Entry<'_>> {
    table.iter().flat_map(move |(row, distribution)| {
        let size = distribution.size();
        let orders = distribution.orders().iter();
        orders
            .filter(move |(order, _)| size != 2 || order == distribution.mode())
            .map(move |(order, chance)| Entry {
                parents: table.parents(),
                row,
                ranking: order.ranking(size),
                probability: Some(chance),
            })
    })
}

/// Every name as a format spells it, escaped once however often it is written.
pub struct Escaped(Vec<(String, Vec<String>)>);

impl Escaped {
    pub fn new(variables: &Variables, escape: impl Fn(&str) -> String) -> Self {
        let escaped = |var| {
            let values = variables[var].values.iter().map(|value| escape(value));
            (escape(variables.name(var)), values.collect())
        };
        Self(variables.vars().map(escaped).collect())
    }

    pub fn name(&self, var: Var) -> &str {
        &self.0[var.index()].0
    }

    pub fn values(&self, var: Var) -> &[String] {
        &self.0[var.index()].1
    }

    pub fn value(&self, var: Var, value: Value) -> &str {
        &self.values(var)[value.index()]
    }

    /// Appends `a=x,b=y`, with these signs.
    pub fn assignment(
        &self,
        out: &mut String,
        pairs: impl IntoIterator<Item = (Var, Value)>,
        [is, and]: [&str; 2],
    ) {
        for (at, (var, value)) in pairs.into_iter().enumerate() {
            out.extend([
                if at == 0 { "" } else { and },
                self.name(var),
                is,
                self.value(var, value),
            ]);
        }
    }

    /// Appends the values with a sign between them.
    pub fn ranking(&self, out: &mut String, var: Var, values: &[Value], sign: &str) {
        for (at, &value) in values.iter().enumerate() {
            out.extend([if at == 0 { "" } else { sign }, self.value(var, value)]);
        }
    }
}
