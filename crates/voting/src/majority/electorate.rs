//! A block of several issues as a vote of its own.

use cpnet_core::{CpNet, Cpt, Fraction, Outcome, Parents, Table, Var, Variables};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::standing::total_margin;
use crate::Election;
use crate::effective::restricted;

/// The agents' preferences on a block's issues, with every other issue fixed. Agents whose
/// preferences there are equal are one member.
pub struct Electorate {
    /// The issues, in declared order.
    pub variables: Variables,
    /// For each issue, its distinct tables.
    pub tables: Vec<Vec<Held>>,
    /// For each member, its position among each issue's tables.
    members: Vec<Vec<usize>>,
    /// Each member's weight.
    pub weights: Vec<Fraction>,
}

/// A table that some weight holds.
pub struct Held {
    stated: Cpt,
    /// With the values that a row does not mention below those that it does.
    pub completed: Cpt,
    pub weight: Fraction,
}

/// One member's preferences.
pub struct Member {
    pub stated: CpNet,
    /// The net with completed rows, unless that is the stated one.
    completed: Option<CpNet>,
}

impl Electorate {
    pub fn new(election: &Election, issues: &[Var], outcome: &Outcome) -> Self {
        let (profile, all) = (election.profile, election.variables());
        let mut issues = issues.to_vec();
        issues.sort_unstable();
        let variables = Variables::new(issues.iter().map(|&var| all[var].clone()));
        let variables = variables.expect("they are some of the profile's variables");
        let place = |var: Var| issues.binary_search(&var).ok().map(Var::new);
        let own = |var: Var, table: &Cpt| {
            let fixed = |parent| place(parent).is_none().then(|| outcome[parent]);
            let table = restricted(all, var, table, fixed);
            let child = place(var).expect("it is an issue of the block");
            let parents = Parents::new(
                &variables,
                child,
                table.parents().iter().flat_map(|&p| place(p)),
            );
            // Renumbering keeps the parents in order, and so the rows.
            let table = parents.and_then(|parents| Table::new(parents, table.rows().to_vec()));
            table.expect("it is part of a table that fits")
        };

        let mut distinct = vec![IndexSet::<Cpt, FxBuildHasher>::default(); issues.len()];
        let mut known = vec![FxHashMap::default(); issues.len()];
        let mut members = IndexMap::<Vec<usize>, Fraction, FxBuildHasher>::default();
        for agent in election.voters() {
            let position = |(at, &var): (usize, &Var)| {
                let add = || {
                    distinct[at]
                        .insert_full(own(var, profile.table(agent, var)))
                        .0
                };
                *known[at]
                    .entry(profile.table_id(agent, var))
                    .or_insert_with(add)
            };
            let tables = issues.iter().enumerate().map(position).collect();
            *members.entry(tables).or_default() += profile.weight(agent);
        }

        let held = |(tables, var): (IndexSet<Cpt, _>, Var)| {
            Vec::from_iter(tables.into_iter().map(|stated| Held {
                completed: stated.map(|order| order.with_unmentioned_last(variables.size(var))),
                stated,
                weight: Fraction::ZERO,
            }))
        };
        let mut tables: Vec<_> = distinct
            .into_iter()
            .zip(variables.vars())
            .map(held)
            .collect();
        for (positions, weight) in &members {
            (tables.iter_mut().zip(positions)).for_each(|(held, &at)| held[at].weight += weight);
        }
        let (members, weights) = members.into_iter().unzip();
        Self {
            variables,
            tables,
            members,
            weights,
        }
    }

    pub fn member(&self, member: usize) -> Member {
        let held = || (self.tables.iter().zip(&self.members[member])).map(|(held, &at)| &held[at]);
        let net = |table: fn(&Held) -> &Cpt| {
            let tables = held().map(table).cloned().collect();
            CpNet::new(self.variables.clone(), tables).expect("the tables fit the block")
        };
        Member {
            stated: net(|held| &held.stated),
            completed: (held().any(|held| held.completed != held.stated))
                .then(|| net(|held| &held.completed)),
        }
    }

    /// The sum over the issues of the option's margins, in the rows that it selects.
    pub fn total_margin(&self, option: &Outcome) -> Fraction {
        let of_issue = |((var, value), held): ((Var, _), &Vec<Held>)| {
            let rows = (held.iter()).map(|held| (held.completed.at(option), &held.weight));
            total_margin(rows, value, self.variables.size(var))
        };
        option.iter().zip(&self.tables).map(of_issue).sum()
    }
}

impl Member {
    pub fn completed(&self) -> &CpNet {
        self.completed.as_ref().unwrap_or(&self.stated)
    }

    /// Whether completing its rows changes any.
    pub fn has_gaps(&self) -> bool {
        self.completed.is_some()
    }
}
