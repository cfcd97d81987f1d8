//! Statements as they are meant.

use std::sync::Arc;

use cpnet_core::{Condition, Error, Outweighs, Prefer, Statement, Value, ValueSet, Var, Variables};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::statements::{Chance, Entry, Extreme, Outweighed, Role, StatementId, Statements};
use super::vocabulary::{Meanings, Subject};
use crate::error::Cause;
use crate::limits::MAX_IMPLIED_ROWS;
use crate::log::{Log, Place, Stop};
use crate::syntax::THE_REST;
use crate::{ErrorKind, Few};

/// The statements that mean something.
pub struct Resolved {
    /// Sorted by variable.
    pub list: Arc<Vec<Statement>>,
    /// For each of them, its first place and its position among the spelled ones.
    pub origins: Vec<(Place, StatementId)>,
    /// For each spelled statement, its position in the list.
    pub positions: Vec<Option<StatementId>>,
    chances: Vec<Option<Chance>>,
}

impl Resolved {
    pub fn chance(&self, id: StatementId) -> Option<&Chance> {
        self.chances
            .get(self.origins[id.0 as usize].1.0 as usize)?
            .as_ref()
    }
}

impl Statements {
    /// What the statements mean, leaving out those in which something is wrong. `lesser` has the
    /// names that they outweigh. With `share`, equal statements become one.
    pub(super) fn resolve(
        self,
        meanings: &Meanings,
        lesser: &[Subject],
        share: bool,
        log: &mut Log,
    ) -> Result<Resolved, Stop> {
        let about =
            |(entry, at): (&Entry, u32)| Some((meanings.var(entry.subject)?, StatementId(at)));
        let mut by_var: Vec<_> = self.entries.iter().zip(0..).filter_map(about).collect();
        by_var.sort_unstable();
        let mut reader = Resolver {
            spelled: &self,
            meanings,
            lesser,
            chain: Vec::new(),
            by_number: FxHashMap::default(),
            cost: 0,
        };
        let mut list = Vec::with_capacity(if share { 0 } else { by_var.len() });
        let mut distinct =
            IndexSet::with_capacity_and_hasher(if share { by_var.len() } else { 0 }, FxBuildHasher);
        let mut origins = Vec::with_capacity(list.capacity());
        let mut positions = vec![None; self.entries.len()];
        for (var, id) in by_var {
            let place = self.entries[id.0 as usize].place;
            let statement = reader.statement(var, id, log);
            if reader.cost > MAX_IMPLIED_ROWS {
                let cause = format!(
                    "the rankings count as more rows than the limit for one model, {MAX_IMPLIED_ROWS}"
                );
                return Err(log.problem(place, ErrorKind::Limit.because(cause)));
            }
            let Some(statement) = statement else { continue };
            let at = if share {
                distinct.insert_full(statement).0
            } else {
                list.push(statement);
                origins.len()
            };
            if at == origins.len() {
                origins.push((place, id));
            }
            positions[id.0 as usize] = Some(StatementId(at as u32));
        }
        list.extend(distinct);
        Ok(Resolved {
            list: list.into(),
            origins,
            positions,
            chances: self.chances,
        })
    }
}

struct Resolver<'a> {
    spelled: &'a Statements,
    meanings: &'a Meanings,
    lesser: &'a [Subject],
    /// Kept for its storage.
    chain: Vec<Value>,
    /// Statements without conditions for `lowest` and `highest`, whose orders are shared.
    by_number: FxHashMap<(Var, bool), Result<Statement, Error>>,
    /// The rows that long rankings count as, beyond what their text has paid for.
    cost: usize,
}

impl Resolver<'_> {
    fn statement(&mut self, var: Var, id: StatementId, log: &mut Log) -> Option<Statement> {
        let (variables, entry) = (
            &self.meanings.variables,
            &self.spelled.entries[id.0 as usize],
        );
        let (literals, roles) = (
            &self.spelled.literals[entry.range()],
            &self.spelled.roles[entry.range()],
        );
        let (mut when, mut ranks, mut not, mut at) = (Few::<Condition>::new(), Vec::new(), None, 0);
        // Nearly every statement is a chain, which needs no sets.
        let chain = literals.len()
            - roles
                .iter()
                .rev()
                .take_while(|&&role| role == Role::Rank)
                .count();
        let is_chain = chain + 1 < literals.len() && !roles[..chain].contains(&Role::Rank);
        while at < if is_chain { chain } else { literals.len() } {
            let (role, (named, first)) = (roles[at], self.meanings.value(literals[at])?);
            at += 1;
            if role == Role::Is && roles.get(at) != Some(&Role::Or) {
                when.push(Condition::is(named, first));
                continue;
            }
            let mut values = ValueSet::single(first);
            while roles.get(at) == Some(&Role::Or) {
                let value = self.meanings.value(literals[at])?.1;
                if values.contains(value) {
                    log.problem(
                        entry.place.on(entry.place.line),
                        repeated(variables, named, value),
                    );
                }
                values.insert(value);
                at += 1;
            }
            match role {
                Role::Is => when.push(Condition::any(named, values)),
                Role::IsNot => when.push(Condition::none(named, values)),
                Role::Not => not = Some(values),
                Role::Rank | Role::Or => ranks.push(values),
            }
        }
        self.chain.clear();
        for &literal in &literals[at..] {
            self.chain.push(self.meanings.value(literal)?.1);
        }
        self.cost += (ranks.len() + self.chain.len()) * (variables.size(var).div_ceil(256) - 1);
        let statement = match entry.extreme {
            None if is_chain => {
                (variables.order(var, &self.chain)).map(|order| Statement::new(var, when, order))
            }
            None => Statement::stated(
                variables,
                var,
                when,
                &not.map_or(Prefer::Ranks(ranks), Prefer::Not),
            ),
            Some(extreme) => self.by_number(var, extreme).map(|plain| plain.under(when)),
        };
        let mut statement = log
            .check(entry.place.on(entry.place.line), statement)
            .ok()?;
        if entry.otherwise {
            statement = statement.otherwise();
        }
        if !self.spelled.outweighed.is_empty() {
            statement = statement.outweighing(self.outweighs(id)?);
        }
        // All else that the check asks holds for names that were looked up.
        let when = statement.when();
        let is_simple = when.is_sorted_by(|a, b| a.var() < b.var())
            && when.iter().all(|test| test.var() != var);
        if is_simple && statement.outweighs().is_none() {
            return Some(statement);
        }
        let checked = statement
            .check(variables)
            .map_err(|error| explain(error, &statement, variables));
        log.check(entry.place, checked).ok().map(|()| statement)
    }

    fn by_number(&mut self, var: Var, extreme: Extreme) -> Result<Statement, Error> {
        let (variables, is_lowest) = (&self.meanings.variables, extreme == Extreme::Lowest);
        let plain = self.by_number.entry((var, is_lowest)).or_insert_with(|| {
            let prefer = if is_lowest {
                Prefer::Lowest
            } else {
                Prefer::Highest
            };
            self.cost += variables.size(var) * (variables.size(var).div_ceil(256) - 1);
            Statement::stated(variables, var, None::<Condition>, &prefer)
        });
        plain.clone()
    }

    fn outweighs(&self, id: StatementId) -> Option<Outweighs> {
        let (all, variables) = (&self.spelled.outweighed, &self.meanings.variables);
        let own = all[all.partition_point(|entry| entry.0 < id)..].iter();
        let mut listed = Vec::new();
        for &(_, outweighed) in own.take_while(|entry| entry.0 == id) {
            listed.push(match (outweighed, variables.var(THE_REST)) {
                (Outweighed::Variable(at), _) => self.meanings.var(self.lesser[at as usize])?,
                (Outweighed::TheRest { typed: true }, Ok(named)) => named,
                (Outweighed::TheRest { .. }, _) => return Some(Outweighs::TheRest),
            });
        }
        Some(Outweighs::Variables(listed))
    }
}

fn repeated(variables: &Variables, var: Var, value: Value) -> Error {
    Error::RepeatedValue {
        variable: variables.name(var).to_owned(),
        value: variables.value_name(var, value).to_owned(),
    }
}

fn explain(error: Error, statement: &Statement, variables: &Variables) -> Cause {
    let Error::RepeatedVariable(name) = &error else {
        return error.into();
    };
    let clashing = (statement.when().iter()).filter(|test| variables.name(test.var()) == name);
    let both = variables.describe_conditions(&Vec::from_iter(clashing.cloned()));
    ErrorKind::Invalid.because(format!(
        "`{both}` cannot both hold; for either value, write `{name}=a or b`"
    ))
}
