//! What files say, before it is a model. Every format is read into a [`Draft`], so names, limits
//! and contradictions are handled once for all of them.
//!
//! A large profile repeats a few statements many times, so a statement is stored once and each
//! line costs only a [`Use`].

mod agents;
mod assemble;
mod domain;
mod names;
mod pcp_net;
mod phrases;
mod profile;
mod slips;
mod statements;
mod vocabulary;

use cpnet_core::Fraction;

use self::assemble::Assembly;
use self::statements::Statements;
use crate::ErrorKind;
use crate::log::{Log, Place, Stop};
use crate::{Cited, Model};

pub use agents::{Roll, Weight};
pub use names::{Name, Spellings, Usage, group};
pub use pcp_net::in_range;
pub use slips::{Evidence, suspects};
pub use statements::{Role, Said, Spelled};
pub use vocabulary::{Literal, Meanings, Subject, Vocabulary};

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
    statements: Statements,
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

    /// The name of the current file among several.
    pub fn file_agent(&self) -> Option<&str> {
        self.file_agent.as_deref()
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
            Kind::PcpNet => Err(log.problem(
                self.file,
                ErrorKind::Invalid.because("a PCP-net cannot be an agent of a profile"),
            )),
        }
    }

    /// Starts a term of a summed table.
    pub fn term(&mut self, weight: Fraction, place: Place) -> Holder {
        self.terms.push((weight, place));
        Holder(self.terms.len() as u32)
    }

    /// Stores a statement, which holders may then [`state`](Self::state).
    pub fn add(&mut self, statement: Spelled<impl AsRef<str>>) -> Said {
        self.statements.add(statement, &mut self.vocabulary)
    }

    /// As [`add`](Self::add), for a ranking that always holds.
    pub fn add_ranking(
        &mut self,
        subject: Subject,
        ranking: impl Iterator<Item = (Role, Literal)>,
        place: Place,
    ) -> Said {
        self.statements.add_ranking(subject, ranking, place)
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
        for ((_, literals), usage) in self.statements.iter().zip(usage) {
            literals
                .iter()
                .for_each(|&literal| self.vocabulary.count(literal, usage));
        }
        let evidence = Evidence {
            together: &|| self.statements.iter().collect(),
            remedy: "declare the variable in a `values` column",
            typed: true,
        };
        let meanings = self.vocabulary.settle(&evidence, log)?;
        if meanings.variables.is_empty() {
            return Err(if log.is_clean() {
                log.problem(
                    self.file,
                    ErrorKind::Invalid.because("there are no variables"),
                )
            } else {
                Stop
            });
        }
        let claims = self.statements.resolve(&meanings, log);
        let assembly = Assembly::new(meanings.variables, claims, self.uses);
        match self.kind {
            Kind::CpNet => assembly.cp_net(log),
            Kind::PcpNet => Ok((assembly.pcp_net(&self.terms, self.file, log)?, Vec::new())),
            Kind::Profile => Ok((assembly.profile(self.agents, self.file, log)?, Vec::new())),
        }
    }
}
