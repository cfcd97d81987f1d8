//! Who keeps a profile from being O-legal, and by saying what.

use std::fmt;

use cpnet_core::prose::list;
use cpnet_core::{Cpt, Cycle, Row, Var, name_key};

use crate::Election;

/// A cycle of issues that depend on each other, with the agents and statements that form it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The cycle.
    pub cycle: Cycle,
    /// One for each of its edges.
    pub dependences: Vec<Dependence>,
}

/// One issue's dependence on another, in the user's words. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependence {
    /// The issue that depends on the other.
    pub child: String,
    /// The issue on which it depends.
    pub parent: String,
    /// The agents that say so, by name.
    pub agents: Vec<String>,
    /// What the first of them says, as `when a=x: b > c`.
    pub statements: Vec<String>,
}

impl Election<'_> {
    /// Why no order of the open issues suits every agent (Definition 5), if none does.
    pub fn conflict(&self) -> Option<Conflict> {
        let cycle = self
            .agenda
            .cycle
            .as_ref()
            .and_then(|_| self.effective_agenda().cycle.clone())?;
        let dependences = cycle
            .edges()
            .map(|(parent, child)| self.dependence(parent, child))
            .collect();
        Some(Conflict { cycle, dependences })
    }

    fn dependence(&self, parent: Var, child: Var) -> Dependence {
        let (profile, variables) = (self.effective_profile(), self.variables());
        let mut agents: Vec<_> = self
            .voters()
            .filter(|&agent| profile.table(agent, child).parents().contains(&parent))
            .collect();
        agents.sort_by_cached_key(|&agent| name_key(profile.name(agent)));
        let table = profile.table(agents[0], child);
        let statement = |row: Row| {
            let context = variables.describe(table.parents().context(row));
            format!(
                "when {context}: {}",
                variables.describe_order(child, &table[row])
            )
        };
        Dependence {
            child: variables.name(child).to_owned(),
            parent: variables.name(parent).to_owned(),
            agents: agents
                .iter()
                .map(|&agent| profile.name(agent).to_owned())
                .collect(),
            statements: evidence(table, parent).map(statement).collect(),
        }
    }
}

/// The stated rows among two that differ because of this parent.
fn evidence(table: &Cpt, parent: Var) -> impl Iterator<Item = Row> {
    let (first, second) = table.dependence_on(parent).unzip();
    let stated = |row: &Row| !table[*row].is_empty();
    first.into_iter().chain(second).filter(stated)
}

/// An indented line for each dependence.
impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self
            .dependences
            .iter()
            .map(|dependence| format!("  {dependence}"))
            .collect();
        f.write_str(&lines.join("\n"))
    }
}

impl fmt::Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let agents = list(self.agents.iter());
        write!(f, "{} depends on {} for {agents}", self.child, self.parent)?;
        match (&self.agents[..], self.statements.join("; ")) {
            (_, said) if said.is_empty() => Ok(()),
            ([first, _, ..], said) => write!(f, " ({first} says, {said})"),
            (_, said) => write!(f, " ({said})"),
        }
    }
}
