//! A model as a box for each variable.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cpnet_core::prose::list;
use cpnet_core::{CpNet, Cpt, Fraction, Importance, Order, Parents, Profile, Row, Var, Variables};
use pcpnet::{PcpTable, Probability};

use super::{Arrow, Card, Picture};
use crate::{Model, listing};

/// A longer table shows its first lines and says how many it has.
const MOST_LINES: usize = 12;

/// The parents whose names head a table's columns.
const MOST_COLUMNS: usize = 6;

impl Picture {
    /// The dependency graph, with each variable's table. Large tables are summarised, and of a
    /// profile's dense union graph only the edges with the most weight are drawn.
    pub fn of(model: &Model) -> Self {
        let variables = model.variables();
        // Many boxes are legible only when each is small.
        let most = if variables.len() > 10 {
            MOST_LINES * 2 / 3
        } else {
            MOST_LINES
        };
        let card = |var| {
            let card = match model {
                Model::CpNet(net) => cpt_card(net, var, most),
                Model::PcpNet(net) => pcp_card(variables, var, net.table(var), most),
                Model::Profile(profile) => profile_card(profile, var, most),
            };
            Card {
                title: variables.name(var).to_owned(),
                ..card
            }
        };
        let mut arrows: Vec<Arrow> = variables
            .vars()
            .flat_map(|var| arrows_to(model, var))
            .collect();
        let mut caption = match model {
            Model::Profile(_) if !arrows.is_empty() => {
                "A thicker arrow is a dependence that more of the weight states.".to_owned()
            }
            _ => String::new(),
        };
        let (all, kept) = (arrows.len(), (3 * variables.len() / 2).max(20));
        if all > kept && arrows.iter().any(|arrow| arrow.strength < 1.0) {
            arrows.sort_by(|a, b| b.strength.total_cmp(&a.strength));
            arrows.truncate(kept);
            caption = format!("Of {all} dependences, the {kept} with the most weight are drawn.");
        }
        if model.has_importance() {
            arrows.extend(importance_arrows(model));
            caption += if caption.is_empty() { "" } else { " " };
            caption += "A dashed arrow leads to what matters less.";
        }
        Self {
            cards: variables.vars().map(card).collect(),
            arrows,
            caption,
            rising: false,
        }
    }
}

/// The arrows from a variable's parents, each as strong as the share of the weight that has it.
fn arrows_to(model: &Model, var: Var) -> Vec<Arrow> {
    let parts: Vec<(&Parents, Fraction)> = match model {
        Model::CpNet(net) => vec![(net.table(var).parents(), Fraction::ONE)],
        Model::PcpNet(net) => (net.table(var).terms().iter())
            .map(|t| (t.table.parents(), t.weight.clone()))
            .collect(),
        Model::Profile(profile) => (profile.weighted_tables(var).into_iter())
            .map(|(table, weight)| (table.parents(), weight / profile.total_weight()))
            .collect(),
    };
    let mut shares = BTreeMap::<Var, Fraction>::new();
    for (parents, share) in &parts {
        parents
            .iter()
            .for_each(|&parent| *shares.entry(parent).or_default() += share);
    }
    let arrow = |(parent, share): (Var, Fraction)| Arrow {
        from: parent.index(),
        to: var.index(),
        strength: share.to_f64(),
        dashed: false,
        marked: false,
    };
    shares.into_iter().map(arrow).collect()
}

/// An arrow to each variable that another outweighs, as strong as the share of the weight that
/// says so.
fn importance_arrows(model: &Model) -> Vec<Arrow> {
    let parts: Vec<(&[Importance], f64)> = match model {
        Model::CpNet(net) => vec![(net.importance(), 1.0)],
        Model::PcpNet(_) => Vec::new(),
        Model::Profile(profile) => (profile.agents())
            .map(|agent| {
                (
                    profile.importance(agent),
                    (profile.weight(agent) / profile.total_weight()).to_f64(),
                )
            })
            .collect(),
    };
    let mut shares = BTreeMap::<(Var, Var), f64>::new();
    for (rules, share) in parts.into_iter().filter(|part| part.1 > 0.0) {
        let arcs = rules
            .iter()
            .flat_map(|rule| rule.outweighs().iter().map(|&less| (rule.var(), less)));
        (BTreeSet::from_iter(arcs).into_iter())
            .for_each(|arc| *shares.entry(arc).or_default() += share);
    }
    let arrow = |((more, less), strength): ((Var, Var), f64)| Arrow {
        from: more.index(),
        to: less.index(),
        strength: strength / 2.0,
        dashed: true,
        marked: false,
    };
    shares.into_iter().map(arrow).collect()
}

/// The variable's table, and under it the importance that its arrows alone do not tell.
fn cpt_card(net: &CpNet, var: Var, most: usize) -> Card {
    let (variables, table) = (net.variables(), net.table(var));
    let lines = table
        .iter()
        .map(|(row, order)| (row, vec![preference(variables, var, order)]));
    let mut card = table_card(variables, table.parents(), lines, table.rows().len(), most);
    let limited = (net.importance_of(var).iter())
        .filter(|rule| !rule.when().is_empty() || rule.order().is_some());
    for rule in limited.clone().take(most / 4) {
        let lesser = list(rule.outweighs().iter().map(|&less| variables.name(less)));
        card.remarks.push(format!("outweighs {lesser}"));
        card.remarks.extend(
            rule.order()
                .map(|order| format!("for {}", variables.describe_order(var, order))),
        );
        let when = variables.describe_conditions(rule.when());
        card.remarks
            .extend((!when.is_empty()).then(|| format!("when {when}")));
    }
    if let more @ 1.. = limited.count().saturating_sub(most / 4) {
        card.remarks.push(format!("and {more} more on importance"));
    }
    card
}

fn pcp_card(variables: &Variables, var: Var, table: &PcpTable, most: usize) -> Card {
    let listable = table.as_dense().is_some() || table.row_count(variables) <= most;
    let Some(table) = listable.then(|| table.list(variables, var).ok()).flatten() else {
        let (terms, parents) = (table.terms().len(), table.parents().len());
        return Card {
            remarks: vec![format!("a sum of {terms} tables over {parents} parents")],
            ..Card::default()
        };
    };
    let lines = listing::orders_of(&table).map(|(row, order, chance)| {
        let ranking = order.ranking(variables.size(var)).into_iter();
        let names: Vec<_> = ranking
            .map(|value| variables.value_name(var, value))
            .collect();
        (
            row,
            vec![
                names.join(" > "),
                format!("{:.3}", Probability::from(chance)),
            ],
        )
    });
    table_card(
        variables,
        table.parents(),
        lines,
        listing::orders_of(&table).count(),
        most,
    )
}

/// A table with a column for each parent, and then what each line says.
fn table_card(
    variables: &Variables,
    parents: &Parents,
    lines: impl Iterator<Item = (Row, Vec<String>)>,
    count: usize,
    most: usize,
) -> Card {
    if parents.len() > MOST_COLUMNS {
        return Card {
            remarks: vec![format!("{count} lines over {} parents", parents.len())],
            ..Card::default()
        };
    }
    let heading = parents
        .iter()
        .map(|&parent| variables.name(parent).to_owned())
        .collect();
    let lines = lines.map(|(row, said)| {
        let values = parents
            .context(row)
            .map(|(parent, value)| variables.value_name(parent, value).to_owned());
        values.chain(said).collect()
    });
    summarised(heading, lines, count, most)
}

fn profile_card(profile: &Profile, var: Var, most: usize) -> Card {
    let variables = profile.variables();
    let unheld = |table| (table, Fraction::ZERO, Vec::new());
    let mut tables: Vec<_> = profile.tables(var).map(unheld).collect();
    for agent in profile.agents() {
        let (_, weight, agents) = &mut tables[profile.table_id(agent, var).index()];
        *weight += profile.weight(agent);
        agents.push(agent);
    }
    tables.sort_by_cached_key(|(_, weight, agents)| {
        (Reverse(weight.clone()), agents.first().copied())
    });
    let stated = |table: &'_ Cpt| {
        table
            .rows()
            .iter()
            .filter(|order| !order.is_empty())
            .count()
    };
    let lines = tables.iter().flat_map(|(table, _, agents)| {
        let mut who = match agents[..] {
            [_] | [_, _] => agents
                .iter()
                .map(|&agent| profile.name(agent))
                .collect::<Vec<_>>()
                .join(", "),
            _ => format!("{} agents", agents.len()),
        };
        table
            .iter()
            .filter(|(_, order)| !order.is_empty())
            .map(move |(row, order)| {
                let when = variables.describe(table.parents().context(row));
                vec![
                    std::mem::take(&mut who),
                    when,
                    preference(variables, var, order),
                ]
            })
    });
    let count = tables.iter().map(|entry| stated(entry.0)).sum();
    if count > 3 * most {
        return Card {
            remarks: vec![format!("{} different tables", tables.len())],
            ..Card::default()
        };
    }
    summarised(Vec::new(), lines, count, most)
}

fn summarised(
    heading: Vec<String>,
    lines: impl Iterator<Item = Vec<String>>,
    count: usize,
    most: usize,
) -> Card {
    let shown = if count > most { most / 2 } else { count };
    Card {
        rows: std::iter::once(heading).chain(lines.take(shown)).collect(),
        remarks: Vec::from_iter(
            (shown < count).then(|| format!("and {} more lines", count - shown)),
        ),
        ..Card::default()
    }
}

fn preference(variables: &Variables, var: Var, order: &Order) -> String {
    match order.tops().first() {
        Some(top)
            if variables.size(var) > 2 && *order == Order::favourite(top, variables.size(var)) =>
        {
            format!("{} > the rest", variables.value_name(var, top))
        }
        _ => variables.describe_order(var, order),
    }
}
