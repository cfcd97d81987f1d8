//! A learned net in words, with what each part rests on.

use cpnet_core::prose::{columns, counted, join};
use cpnet_core::{Assignment, CpNet, Table, Var};
use cpnet_learn::{Evidence, Shape};
use serde::Serialize;

/// The most values that words list where a shorter phrase will do.
const LISTED: usize = 6;

/// One row of a table, and the data that bears on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RowSupport {
    /// The variable.
    pub variable: String,
    /// The values of its parents.
    pub when: Assignment,
    /// Chains of values, best first, which together make the order.
    pub prefer: Vec<Vec<String>>,
    /// For numbers: `lowest`, `highest`, or `best` where the first value is a peak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<&'static str>,
    /// Pairs within the row that it orders as they do; or choices of a top value.
    #[serde(rename = "for")]
    pub agreeing: usize,
    /// The other pairs within the row that differ in the variable; or other choices.
    #[serde(rename = "against")]
    pub opposing: usize,
    /// Pairs that differ in the variable and have just one side in the row.
    pub indirect: usize,
    #[serde(skip)]
    words: String,
}

/// A place in the list of what matters most.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Priority {
    /// The variable, which outweighs all that come later or are not listed.
    pub variable: String,
    /// If it has several places, the values that win at this one, best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<String>>,
    /// The answers that this place decides as they went.
    #[serde(rename = "for")]
    pub agreeing: usize,
    /// Those that it decides the other way.
    #[serde(rename = "against")]
    pub opposing: usize,
}

impl RowSupport {
    /// The rows of a net, parents first if it has no cycle. Those with neither a preference nor any
    /// data are left out, unless that is all that a variable has.
    pub(super) fn of(net: &CpNet, support: Option<&[Table<Evidence>]>) -> Vec<Self> {
        let variables = net.variables();
        let order = net
            .graph()
            .order()
            .map_or_else(|_| variables.vars().collect(), <[Var]>::to_vec);
        let of_var = |var: Var| {
            let (table, name) = (net.table(var), move |value| {
                variables.value_name(var, value).to_owned()
            });
            table.iter().filter_map(move |(row, order)| {
                let evidence = support.map(|all| all[var.index()][row]);
                if order.is_empty()
                    && evidence == Some(Evidence::default())
                    && table.rows().len() > 1
                {
                    return None;
                }
                let (shape, prefer) = match Shape::of(variables, var, order) {
                    Some(Shape::Lowest) => (Some("lowest"), "lowest".to_owned()),
                    Some(Shape::Highest) => (Some("highest"), "highest".to_owned()),
                    Some(Shape::Best(peak)) if variables.size(var) > LISTED => {
                        (Some("best"), format!("best at {}", name(peak)))
                    }
                    other => (other.map(|_| "best"), variables.describe_order(var, order)),
                };
                let (evidence, context) = (evidence.unwrap_or_default(), || {
                    table.parents().context(row)
                });
                Some(Self {
                    variable: variables.name(var).to_owned(),
                    when: variables.named(context()),
                    prefer: order
                        .chains()
                        .into_iter()
                        .map(|chain| chain.into_iter().map(name).collect())
                        .collect(),
                    shape,
                    agreeing: evidence.agreeing,
                    opposing: evidence.opposing,
                    indirect: evidence.indirect,
                    words: format!(
                        "{}{}: {prefer}",
                        variables.name(var),
                        variables.describe_when(context())
                    ),
                })
            })
        };
        order.into_iter().flat_map(of_var).collect()
    }

    pub(super) fn words(&self) -> &str {
        &self.words
    }

    /// The first few rows with their support, where `no_data` stands for none.
    pub(super) fn table(rows: &[Self], most: usize, no_data: &str) -> String {
        let line = |row: &Self| {
            let support = match (row.agreeing, row.opposing, row.indirect) {
                (0, 0, 0) => no_data.to_owned(),
                (agreeing, opposing, 0) => format!("{agreeing} for, {opposing} against"),
                (agreeing, opposing, indirect) => {
                    format!("{agreeing} for, {opposing} against, {indirect} indirect")
                }
            };
            [row.words.clone(), support]
        };
        let table = columns(rows.iter().take(most).map(line), &[]);
        match rows.len().saturating_sub(most) {
            0 => table,
            more => format!(
                "{table}\n  … and {} (--all shows them)",
                counted(more, "more row")
            ),
        }
    }
}

impl Priority {
    pub(super) fn new(net: &CpNet, priority: &cpnet_learn::Priority) -> Self {
        let (variables, var) = (net.variables(), priority.var);
        let names = |values: &Vec<_>| {
            values
                .iter()
                .map(|&value| variables.value_name(var, value).to_owned())
                .collect()
        };
        Self {
            variable: variables.name(var).to_owned(),
            values: priority.values.as_ref().map(names),
            agreeing: priority.agreeing,
            opposing: priority.opposing,
        }
    }

    pub(super) fn table(list: &[Self]) -> String {
        let line = |(at, priority): (usize, &Self)| {
            let Self {
                variable,
                values,
                agreeing,
                opposing,
            } = priority;
            let is_last = list[at + 1..]
                .iter()
                .all(|later| later.variable != *variable);
            let is_first = list[..at]
                .iter()
                .all(|earlier| earlier.variable != *variable);
            let words = match values.as_deref() {
                None => variable.clone(),
                Some(_) if is_last && !is_first => format!("{variable}, among its other values"),
                Some(all @ [first, .., last]) if all.len() > LISTED => {
                    format!("{variable}, where one is from {first} to {last}")
                }
                Some(all) => format!("{variable}, where one is {}", join(all, "or")),
            };
            [
                format!("  {}. {words}", at + 1),
                format!("{agreeing} for, {opposing} against"),
            ]
        };
        columns(list.iter().enumerate().map(line), &[])
    }
}
