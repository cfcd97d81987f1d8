//! What files say, before it is a model. Every format is read into a [`Draft`], so names, limits
//! and contradictions are handled once for all of them.
//!
//! A large profile repeats a few statements many times, so a statement is stored once and each
//! line costs only a [`Use`].

mod agents;
mod assemble;
mod domain;
mod names;
mod probabilities;
mod slips;
mod vocabulary;

use cpnet_core::{Fraction, Statement, Value, Var};

use crate::log::{Log, Place, Stop};
use crate::{Cited, Model};

pub use agents::{Roll, Weight};
pub use names::{Name, Spellings, Usage, group};
pub use probabilities::in_range;
pub use slips::suspects;
pub use vocabulary::{Evidence, Literal, Meanings, Subject, Vocabulary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    CpNet,
    PcpNet,
    Profile,
}

/// Whose table a statement belongs to: an agent's in a profile, and a term's in a PCP-net.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder(u32);

/// A distinct statement, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Said(u32);

/// A statement as it is spelled.
pub struct Spelled {
    pub place: Place,
    pub subject: Subject,
    /// The conditions, and then the ranking.
    pub literals: Vec<Literal>,
    pub conditions: usize,
    /// In a PCP-net it is absent only where a problem has been reported.
    pub probability: Option<(Fraction, Place)>,
}

/// A statement as it is meant.
struct Claim {
    var: Var,
    statement: Statement,
    probability: Option<(Fraction, Place)>,
    place: Place,
}

/// A line on which a holder makes a statement.
#[derive(Clone, Copy)]
struct Use {
    holder: Holder,
    said: Said,
    line: u32,
}

#[derive(Default)]
pub struct Draft {
    pub vocabulary: Vocabulary,
    pub agents: Roll,
    kind: Kind,
    /// The agent that the current file stands for, if it holds one net among several files.
    file_agent: Option<String>,
    file: Place,
    statements: Vec<Spelled>,
    uses: Vec<Use>,
    /// The weights of a PCP-net's terms. Holder 0 has the tables that are not sums.
    terms: Vec<(Fraction, Place)>,
}

impl Draft {
    pub fn begin_file(&mut self, file: Place, agent: Option<String>, declares_variables: bool) {
        (self.file, self.file_agent) = (file, agent);
        if declares_variables {
            self.vocabulary.close(file);
        }
    }

    /// Says what the current file holds, and gives the holder of its statements unless they have
    /// their own.
    pub fn holds(&mut self, kind: Kind, log: &mut Log) -> Result<Holder, Stop> {
        let Some(name) = self.file_agent.take() else {
            self.kind = kind;
            return Ok(Holder::default());
        };
        self.kind = Kind::Profile;
        match kind {
            Kind::CpNet => {
                let agent = self.agents.mention(&name, self.file, log);
                self.agents.declare(agent);
                Ok(agent)
            }
            Kind::Profile => Ok(Holder::default()),
            Kind::PcpNet => {
                Err(log.problem(self.file, "a PCP-net cannot be an agent of a profile"))
            }
        }
    }

    /// Starts a term of a summed table.
    pub fn term(&mut self, weight: Fraction, place: Place) -> Holder {
        self.terms.push((weight, place));
        Holder(self.terms.len() as u32)
    }

    /// Stores a statement, which holders may then [`state`](Self::state).
    pub fn add(&mut self, statement: Spelled) -> Said {
        self.statements.push(statement);
        Said(self.statements.len() as u32 - 1)
    }

    #[inline]
    pub fn state(&mut self, holder: Holder, said: Said, place: Place) {
        self.uses.push(Use {
            holder,
            said,
            line: place.line,
        });
    }

    /// The model, and for a CP-net its statements.
    pub fn finish(mut self, log: &mut Log) -> Result<(Model, Vec<Cited>), Stop> {
        let mut usage = vec![Usage::default(); self.statements.len()];
        for used in &self.uses {
            usage[used.said.0 as usize].add(Usage::by(used.holder.0));
        }
        for (statement, usage) in self.statements.iter().zip(usage) {
            statement
                .literals
                .iter()
                .for_each(|&literal| self.vocabulary.count(literal, usage));
        }
        let evidence = Evidence {
            together: self
                .statements
                .iter()
                .map(|s| (s.subject, &s.literals[..]))
                .collect(),
            remedy: "declare the variable in a `values` column",
        };
        let meanings = self.vocabulary.settle(&evidence, log)?;
        if meanings.variables.is_empty() {
            return Err(if log.is_clean() {
                log.problem(self.file, "there are no variables")
            } else {
                Stop
            });
        }
        let mut ranking = Vec::new();
        let claims = self
            .statements
            .into_iter()
            .map(|spelled| spelled.resolve(&meanings, &mut ranking, log));
        let claims = claims.collect();
        let assembly = assemble::Assembly::new(meanings.variables, claims, self.uses);
        match self.kind {
            Kind::CpNet => assembly.cp_net(log),
            Kind::PcpNet => Ok((assembly.pcp_net(&self.terms, self.file, log)?, Vec::new())),
            Kind::Profile => Ok((assembly.profile(self.agents, self.file, log)?, Vec::new())),
        }
    }
}

impl Spelled {
    /// What it means, unless something in it is wrong. `ranking` is a buffer.
    fn resolve(
        self,
        meanings: &Meanings,
        ranking: &mut Vec<Value>,
        log: &mut Log,
    ) -> Option<Claim> {
        let (var, variables) = (meanings.var(self.subject)?, &meanings.variables);
        let (conditions, ranked) = self.literals.split_at(self.conditions);
        let mut when = Vec::with_capacity(conditions.len());
        for &literal in conditions {
            when.push(meanings.value(literal)?);
        }
        ranking.clear();
        for &literal in ranked {
            ranking.push(meanings.value(literal)?.1);
        }
        when.sort_unstable();
        when.dedup();
        if when.iter().any(|&(parent, _)| parent == var) {
            log.problem(
                self.place,
                cpnet_core::Error::SelfDependence(variables.name(var).to_owned()),
            );
            return None;
        }
        if let Some(pair) = when.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let both = variables.describe(pair.iter().copied());
            log.problem(
                self.place,
                format!("`{both}` cannot both hold; give each its own line"),
            );
            return None;
        }
        let order = log
            .check(
                self.place.on(self.place.line),
                variables.order(var, ranking),
            )
            .ok()?;
        let statement = Statement { when, order };
        Some(Claim {
            var,
            statement,
            probability: self.probability,
            place: self.place,
        })
    }
}
