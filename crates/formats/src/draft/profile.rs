//! From agents' statements to a profile.

use cpnet_core::{Cpt, Fraction, Order, Profile, TableId, Var};

use super::agents::Member;
use super::assemble::Assembly;
use super::statements::Claim;
use super::{Holder, Roll};
use crate::ErrorKind;
use crate::Model;
use crate::limits::MAX_PROFILE_TABLES;
use crate::log::{Log, Place, Stop};
use crate::spelling::slips;

/// Agents' names are searched for slips only in a table that somebody could have typed.
const MOST_TYPED_AGENTS: usize = 2000;

impl Assembly {
    pub fn profile(mut self, roll: Roll, file: Place, log: &mut Log) -> Result<Model, Stop> {
        let (members, agent_of) = roll.settle(log);
        if members.len().saturating_mul(self.variables.len()) > MAX_PROFILE_TABLES {
            let cause = format!(
                "agents times variables is more than {MAX_PROFILE_TABLES}, which is the limit"
            );
            return Err(log.problem(file, ErrorKind::Limit.because(cause)));
        }
        self.uses
            .iter_mut()
            .for_each(|used| used.holder = Holder(agent_of[used.holder.0 as usize]));
        let groups = self.group(1, log)?;
        self.report_strays(&members, log);

        let mut builder = Profile::builder(self.variables.clone());
        let silent = self
            .variables
            .vars()
            .map(|var| builder.share(var, Cpt::unconditional(Order::EMPTY)));
        let silent: Vec<TableId> = log.check(file, silent.collect::<Result<_, _>>())?;
        let mut shared = Vec::with_capacity(groups.distinct.len());
        for group in &groups.distinct {
            let (var, table) = (group.var, self.cpt(group, log));
            let id = table.map_or(Ok(silent[var.index()]), |table| builder.share(var, table));
            shared.push((var, log.check(file, id)?));
        }
        let (mut held, mut tables) = (groups.held.into_iter().peekable(), silent.clone());
        for (agent, Member { name, weight }) in (0..).zip(members) {
            tables.copy_from_slice(&silent);
            while let Some((_, group)) = held.next_if(|entry| entry.0 == Holder(agent)) {
                let (var, id) = shared[group as usize];
                tables[var.index()] = id;
            }
            let weight = weight.cloned().unwrap_or(Fraction::ONE);
            log.check(
                name.mention.place,
                builder.add_shared(name.text, weight, &tables),
            )?;
        }
        log.check(file, builder.build()).map(Model::Profile)
    }

    /// Reports names in the agents' column that are likely not agents, and would get a vote.
    fn report_strays(&self, members: &[Member], log: &mut Log) {
        const REMEDY: &str = "give it a line with just its name and weight";
        let uses_of = |agent: usize| {
            let end = |agent| {
                self.uses
                    .partition_point(|used| (used.holder.0 as usize) < agent)
            };
            end(agent)..end(agent + 1)
        };
        let is_declared = |agent: usize| members[agent].name.mention.declared.is_some();
        if members.len() > MOST_TYPED_AGENTS || !log.is_clean() {
            return;
        }
        for (agent, Member { name, .. }) in members.iter().enumerate() {
            if uses_of(agent).is_empty() && !is_declared(agent) {
                let cause = format!(
                    "`{}` states nothing; if it is a silent agent, {REMEDY}",
                    name.text
                );
                log.problem(name.mention.place, ErrorKind::Doubt.because(cause));
            }
        }
        let names: Vec<&str> = members.iter().map(|member| member.name.text).collect();
        for (a, b) in slips(&names) {
            let (rare, common) = if uses_of(a).len() < uses_of(b).len() {
                (a, b)
            } else {
                (b, a)
            };
            // Two real agents speak about the same things, and halves of one agent do not.
            let overlap = uses_of(rare)
                .any(|one| uses_of(common).any(|other| self.claim(one).meets(self.claim(other))));
            if !overlap && !is_declared(rare) {
                let cause = format!(
                    "the agent `{}` looks like a slip for `{}`",
                    names[rare], names[common]
                );
                log.problem(
                    members[rare].name.mention.place,
                    ErrorKind::Doubt.because(format!("{cause}; correct it, or {REMEDY}")),
                );
            }
        }
    }
}

impl Claim {
    /// Whether some row is covered by both.
    fn meets(&self, other: &Self) -> bool {
        let clash =
            |a: &(Var, _)| (other.statement.when().iter()).any(|b| a.0 == b.0 && a.1 != b.1);
        self.var == other.var && !self.statement.when().iter().any(clash)
    }
}
