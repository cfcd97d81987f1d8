//! From agents' statements to a profile.

use cpnet_core::{Condition, Error, Fraction, SharedStatements, Statement, Variables};

use super::agents::{MOST_TYPED_AGENTS, Named};
use super::assemble::Assembly;
use super::doubts::{Doubt, Merge};
use super::{AgentNames, Owner};
use crate::ErrorKind;
use crate::Model;
use crate::limits::MAX_PROFILE_TABLES;
use crate::log::{Log, Place, Stop};
use crate::spelling::slips;

impl Assembly {
    pub fn profile(
        mut self,
        agents: AgentNames,
        file: Place,
        log: &mut Log,
    ) -> Result<Model, Stop> {
        let (named, agent_of) = agents.settle(log);
        if named.len().saturating_mul(self.variables.len()) > MAX_PROFILE_TABLES {
            let cause = format!(
                "agents times variables is more than {MAX_PROFILE_TABLES}, which is the limit"
            );
            return Err(log.problem(file, ErrorKind::Limit.because(cause)));
        }
        self.uses
            .iter_mut()
            .for_each(|used| used.owner = Owner(agent_of[used.owner.0 as usize]));
        self.files = named
            .iter()
            .map(|agent| agent.name.mention.place.file)
            .collect();
        let groups = self.group(1, log)?;
        self.report_strays(&named, log);

        let mut builder =
            SharedStatements::new(self.variables.clone(), self.statements.list.clone());
        let (mut compiled, mut ids) = (Vec::with_capacity(groups.distinct.len()), Vec::new());
        for group in groups.distinct.iter().filter(|group| group.fits) {
            ids.clear();
            ids.extend(self.uses[group.uses.clone()].iter().map(|used| used.id.0));
            let made = builder.compile(group.var, &ids);
            compiled.extend(made.map_err(|error| self.blame(group.uses.clone(), error, log)));
        }
        if compiled.len() < groups.distinct.len() {
            return Err(Stop);
        }
        let (mut held, mut own, mut end) = (groups.held.into_iter().peekable(), Vec::new(), 0);
        for (agent, Named { name, weight }) in (0..).zip(named) {
            let start = end;
            own.clear();
            while let Some((_, group)) = held.next_if(|entry| entry.0 == Owner(agent)) {
                own.push(compiled[group as usize]);
                end += groups.distinct[group as usize].uses.len();
            }
            let weight = weight.cloned().unwrap_or(Fraction::ONE);
            let lines = self.uses[start..end].iter().map(|used| used.line);
            match builder.add(name.text, weight, &own, lines) {
                Err(error @ Error::TheRestTwice(_)) => {
                    return Err(self.blame(start..end, error, log));
                }
                added => log.check(name.mention.place, added)?,
            };
        }
        log.check(file, builder.build()).map(Model::Profile)
    }

    /// Reports names in the agents' column that are likely not agents, and would get a vote.
    fn report_strays(&self, named: &[Named], log: &mut Log) {
        const REMEDY: &str = "give it a line with just its name and weight";
        let uses_of = |agent: usize| {
            let end = |agent| {
                self.uses
                    .partition_point(|used| (used.owner.0 as usize) < agent)
            };
            end(agent)..end(agent + 1)
        };
        let is_declared = |agent: usize| named[agent].name.mention.declared.is_some();
        if named.len() > MOST_TYPED_AGENTS || !log.is_clean() {
            return;
        }
        for (agent, Named { name, .. }) in named.iter().enumerate() {
            let has_answered = name.mention.usage.lines > 0;
            if uses_of(agent).is_empty() && !is_declared(agent) && !has_answered {
                let cause = format!(
                    "`{}` states nothing; if it is a silent agent, {REMEDY}",
                    name.text
                );
                log.problem(name.mention.place, ErrorKind::Doubt.because(cause));
            }
        }
        let names: Vec<&str> = named.iter().map(|member| member.name.text).collect();
        for (a, b) in slips(&names) {
            let (rare, common) = if uses_of(a).len() < uses_of(b).len() {
                (a, b)
            } else {
                (b, a)
            };
            // Two real agents speak about the same things, and halves of one agent do not.
            let overlap = uses_of(rare).any(|one| {
                uses_of(common)
                    .any(|other| meet(&self.variables, self.statement(one), self.statement(other)))
            });
            if !overlap && !is_declared(rare) {
                let text = format!(
                    "the agent `{}` looks like a slip for `{}`",
                    names[rare], names[common]
                );
                log.doubts.push(Doubt {
                    place: named[rare].name.mention.place,
                    text,
                    remedy: REMEDY,
                    is_grave: true,
                    merge: Merge::Agents(rare as u32, common as u32),
                });
            }
        }
    }
}

/// Whether some row is covered by both.
fn meet(variables: &Variables, one: &Statement, other: &Statement) -> bool {
    let clash = |a: &Condition| {
        let both = |b: &Condition| variables.values(a.var()).any(|v| a.holds(v) && b.holds(v));
        other.when().iter().any(|b| a.var() == b.var() && !both(b))
    };
    one.var() == other.var() && !one.when().iter().any(clash)
}
