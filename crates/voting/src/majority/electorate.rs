//! A block of several issues as a vote of its own.

use cpnet_core::{
    Condition, CpNet, Cpt, Fraction, Importance, Outcome, Outweighs, Parents, Statement, Table,
    Var, Variables,
};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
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
    /// The distinct sets of rules of importance.
    importance: IndexSet<Vec<Statement>, FxBuildHasher>,
    /// For each member, its position among each issue's tables, and last among those sets.
    members: Vec<Vec<usize>>,
    /// Each member's weight.
    pub weights: Vec<Fraction>,
    /// For each agent with weight, its member.
    pub member_of: Vec<usize>,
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
    /// Whether its dependences and importance have no cycle, so that it is consistent.
    pub is_acyclic: bool,
}

/// The way from a profile's variables to a block's.
struct Narrowing<'a> {
    all: &'a Variables,
    /// The block's issues, ascending.
    issues: &'a [Var],
    own: &'a Variables,
    /// The values of the other variables.
    outcome: &'a Outcome,
}

impl Electorate {
    pub fn new(election: &Election, issues: &[Var], outcome: &Outcome) -> Self {
        let (profile, all) = (election.profile, election.variables());
        let mut issues = issues.to_vec();
        issues.sort_unstable();
        let variables = Variables::new(issues.iter().map(|&var| all[var].clone()));
        let variables = variables.expect("they are some of the profile's variables");
        let narrowing = Narrowing {
            all,
            issues: &issues,
            own: &variables,
            outcome,
        };

        let mut distinct = vec![IndexSet::<Cpt, FxBuildHasher>::default(); issues.len()];
        let mut known = vec![FxHashMap::default(); issues.len()];
        let (mut importance, mut known_rules) = (IndexSet::default(), FxHashMap::default());
        let mut members = IndexMap::<Vec<usize>, Fraction, FxBuildHasher>::default();
        let enrol = |agent| {
            let position = |(at, &var): (usize, &Var)| {
                let add = || {
                    distinct[at]
                        .insert_full(narrowing.table(var, profile.table(agent, var)))
                        .0
                };
                *known[at]
                    .entry(profile.table_id(agent, var))
                    .or_insert_with(add)
            };
            let rules = profile
                .importance(agent)
                .iter()
                .filter_map(|rule| narrowing.rule(rule));
            let rules = *(known_rules.entry(profile.importance_id(agent)))
                .or_insert_with(|| importance.insert_full(rules.collect()).0);
            let member = members.entry(
                issues
                    .iter()
                    .enumerate()
                    .map(position)
                    .chain([rules])
                    .collect(),
            );
            let number = member.index();
            *member.or_default() += profile.weight(agent);
            number
        };
        let member_of = election.voters().map(enrol).collect();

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
            importance,
            members,
            weights,
            member_of,
        }
    }

    /// A member's net.
    pub fn stated(&self, member: usize) -> CpNet {
        let tables = self.held(member).map(|held| held.stated.clone());
        let net = CpNet::new(self.variables.clone(), tables.collect());
        match &self.importance[self.members[member][self.tables.len()]] {
            rules if rules.is_empty() => net,
            rules => net.and_then(|net| net.with_statements(rules.iter().cloned())),
        }
        .expect("it is part of a net that fits")
    }

    pub fn member(&self, member: usize) -> Member {
        let stated = self.stated(member);
        let has_gaps = self.held(member).any(|held| held.completed != held.stated);
        Member {
            completed: has_gaps.then(|| stated.completed()),
            is_acyclic: stated.importance_graph().is_acyclic(),
            stated,
        }
    }

    pub fn members(&self) -> Vec<Member> {
        let members = (0..self.members.len()).into_par_iter();
        members.map(|member| self.member(member)).collect()
    }

    /// The sum over the issues of the option's margins, in the rows that it selects.
    pub fn total_margin(&self, option: &Outcome) -> Fraction {
        let of_issue = |((var, value), held): ((Var, _), &Vec<Held>)| {
            let rows = (held.iter()).map(|held| (held.completed.at(option), &held.weight));
            total_margin(rows, value, self.variables.size(var))
        };
        option.iter().zip(&self.tables).map(of_issue).sum()
    }

    fn held(&self, member: usize) -> impl Iterator<Item = &Held> {
        (self.tables.iter().zip(&self.members[member])).map(|(held, &at)| &held[at])
    }
}

impl Narrowing<'_> {
    fn place(&self, var: Var) -> Option<Var> {
        self.issues.binary_search(&var).ok().map(Var::new)
    }

    fn table(&self, var: Var, table: &Cpt) -> Cpt {
        let fixed = |parent| self.place(parent).is_none().then(|| self.outcome[parent]);
        let table = restricted(self.all, var, table, fixed);
        let parents = table
            .parents()
            .iter()
            .flat_map(|&parent| self.place(parent));
        let parents = Parents::new(
            self.own,
            self.place(var).expect("it is in the block"),
            parents,
        );
        // Renumbering keeps the parents in order, and so the rows.
        let table = parents.and_then(|parents| Table::new(parents, table.rows().to_vec()));
        table.expect("it is part of a table that fits")
    }

    /// What a rule of importance says inside the block, if anything.
    fn rule(&self, rule: &Importance) -> Option<Statement> {
        let var = self.place(rule.var())?;
        let outweighs = Vec::from_iter(rule.outweighs().iter().flat_map(|&less| self.place(less)));
        let mut when = Vec::new();
        for test in rule.when() {
            match self.place(test.var()) {
                Some(var) => when.push(Condition::any(var, test.named())),
                None if test.holds(self.outcome[test.var()]) => {}
                None => return None,
            }
        }
        let statement = Statement::new(var, when, rule.order().cloned().unwrap_or_default());
        (!outweighs.is_empty()).then(|| statement.outweighing(Outweighs::Variables(outweighs)))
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
