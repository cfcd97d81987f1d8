//! What files say, before it is a model. Every format is read into a [`Draft`], so names, limits
//! and contradictions are handled once for all of them.
//!
//! A large profile repeats a few statements many times, so a statement is stored once and each
//! line costs only a [`Use`].

mod agents;
mod alike;
mod assemble;
mod domain;
mod doubts;
mod missing;
mod names;
mod numerals;
mod operators;
mod pcp_net;
mod profile;
mod resolve;
mod slips;
mod statements;
mod vocabulary;

use cpnet_core::Fraction;

use self::assemble::Assembly;
use self::doubts::Spelled;
use self::statements::Statements;
use crate::ErrorKind;
use crate::constraints::Shortlist;
use crate::log::{Log, Place, Stop};
use crate::syntax::Word;
use crate::{Model, Reading};

pub use agents::AgentNames;
pub use doubts::{Doubt, Doubts, OtherReading};
pub use missing::is_missing;
pub use names::{Name, Spellings, Usage, group};
pub use pcp_net::in_range;
pub use slips::{Evidence, suspects};
pub use statements::{Extras, Extreme, Role, StatementId};
pub use vocabulary::{Literal, Meanings, Subject, Vocabulary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    CpNet,
    PcpNet,
    Profile,
}

/// Whose table a statement belongs to: an agent's in a profile, and a term's in a PCP-net.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner(u32);

/// A line on which an owner makes a statement.
#[derive(Clone, Copy)]
struct Use {
    owner: Owner,
    id: StatementId,
    line: u32,
}

#[derive(Default)]
pub struct Draft {
    pub vocabulary: Vocabulary,
    pub agents: AgentNames,
    pub statements: Statements,
    kind: Kind,
    keeps_doubts: bool,
    /// The agent that the current file stands for, if it holds one net among several files.
    file_agent: Option<String>,
    file: Place,
    uses: Vec<Use>,
    /// The weights of a PCP-net's terms. Owner 0 has the tables that are not sums.
    terms: Vec<(Fraction, Place)>,
}

impl Draft {
    pub fn new(reading: &Reading, log: &mut Log) -> Self {
        let issues = reading
            .issues
            .as_ref()
            .map(|issues| issues.model.variables());
        let vocabulary = issues.map(|issues| Vocabulary::of(issues, Place::ISSUES, log));
        Self {
            vocabulary: vocabulary.unwrap_or_default(),
            keeps_doubts: reading.keeps_doubts,
            ..Self::default()
        }
    }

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

    /// Says what the current file holds, and gives the owner of its statements unless they have
    /// their own.
    pub fn holds(&mut self, kind: Kind, log: &mut Log) -> Result<Owner, Stop> {
        let Some(name) = self.file_agent.take() else {
            self.kind = kind;
            return Ok(Owner::default());
        };
        self.kind = Kind::Profile;
        match kind {
            Kind::CpNet => {
                let agent = self.agents.mention(&name, self.file, log);
                self.agents.declare(agent);
                Ok(agent)
            }
            Kind::Profile => Ok(Owner::default()),
            Kind::PcpNet => Err(log.problem(
                self.file,
                ErrorKind::Invalid.because("a PCP-net cannot be an agent of a profile"),
            )),
        }
    }

    /// Starts a term of a summed table.
    pub fn term(&mut self, weight: Fraction, place: Place) -> Owner {
        self.terms.push((weight, place));
        Owner(self.terms.len() as u32)
    }

    /// Adds a value, by its exact name, to the statement that is being read.
    #[inline]
    pub fn push(&mut self, role: Role, subject: Subject, value: &str, place: Place) {
        let literal = self.vocabulary.literal(subject, value, place);
        self.statements.push(role, literal);
    }

    /// As [`push`](Self::push), for what somebody typed.
    #[inline]
    pub fn push_word(&mut self, role: Role, subject: Subject, word: &Word, place: Place) {
        match word {
            Word::Name(name) => self.push(role, subject, name, place),
            Word::Phrase(text) => self
                .statements
                .push_phrase(role, subject, text, false, place),
            Word::Arrow(text) => self
                .statements
                .push_phrase(role, subject, text, true, place),
        }
    }

    #[inline]
    pub fn state(&mut self, owner: Owner, id: StatementId, place: Place) {
        self.uses.push(Use {
            owner,
            id,
            line: place.line,
        });
    }

    pub fn finish(
        self,
        shortlist: Option<&Shortlist>,
        log: &mut Log,
    ) -> Result<(Model, Doubts), Stop> {
        let mut spelled = None;
        let model = self.model(shortlist, &mut spelled, log);
        let doubts = Doubts::take(spelled.filter(|_| log.is_clean()), log);
        Ok((model?, doubts))
    }

    /// Leaves in `spelled` a profile that may have to be read another way.
    fn model(
        mut self,
        shortlist: Option<&Shortlist>,
        spelled: &mut Option<Spelled>,
        log: &mut Log,
    ) -> Result<Model, Stop> {
        shortlist.inspect(|list| list.offer(&mut self.vocabulary));
        self.withhold_markers();
        if !self.statements.phrases.is_empty() {
            self.statements.read_phrases(&mut self.vocabulary, log);
            // A phrase may have ranked one.
            self.withhold_markers();
        }
        self.report_markers(log);
        let lesser = self.vocabulary.refer_to(&self.statements.lesser);
        let mut usage = vec![Usage::default(); self.statements.entries.len()];
        for used in &self.uses {
            usage[used.id.0 as usize].add(Usage::by(used.owner.0));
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
        let share = self.kind == Kind::Profile;
        if share && self.keeps_doubts && (!log.doubts.is_empty() || self.agents.has_look_alikes()) {
            *spelled = Some(Spelled {
                statements: self.statements.clone(),
                meanings: meanings.clone(),
                lesser: lesser.clone(),
                uses: self.uses.clone(),
                agents: self.agents.clone(),
            });
        }
        let statements = self.statements.resolve(&meanings, &lesser, share, log)?;
        shortlist.inspect(|list| list.check_numbers(&meanings.variables, &statements.list, log));
        let assembly = Assembly::new(meanings.variables, statements, self.uses);
        match self.kind {
            Kind::CpNet => assembly.cp_net(log),
            Kind::PcpNet => assembly.pcp_net(&self.terms, self.file, log),
            Kind::Profile => assembly.profile(self.agents, self.file, log),
        }
    }
}
