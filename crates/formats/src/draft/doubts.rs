//! Names that may be one. Most such doubts change nothing, so a profile can be read both ways.

use std::fmt;

use cpnet_core::{Profile, Value, Var};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::assemble::Assembly;
use super::statements::Statements;
use super::{AgentNames, Meanings, Subject, Use};
use crate::log::{Log, Place};
use crate::{Error, ErrorKind, Model, Problem};

/// Up to this many doubts are tried in every combination.
const FEW: usize = 4;

/// The lines that all other readings may have between them, unless that allows too few.
const LINES: usize = 1 << 20;

/// A rare name, and the commoner one that it may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Values(Var, Value, Value),
    Agents(u32, u32),
}

pub struct Doubt {
    pub place: Place,
    /// `the value `a` looks like a slip for `b``.
    pub text: String,
    pub remedy: &'static str,
    /// Whether it is refused where the two readings are not compared.
    pub is_grave: bool,
    pub merge: Merge,
}

/// A profile before it is assembled.
#[derive(Clone)]
pub struct Spelled {
    pub(super) statements: Statements,
    pub(super) meanings: Meanings,
    pub(super) lesser: Vec<Subject>,
    pub(super) uses: Vec<Use>,
    pub(super) agents: AgentNames,
}

/// The look-alike names that a profile has kept apart, from a source that is
/// [`keeping_doubts`](crate::Source::keeping_doubts).
#[derive(Clone, Default)]
pub struct Doubts {
    all: Vec<(Problem, bool, Merge)>,
    spelled: Option<std::sync::Arc<Spelled>>,
}

/// The profile with some look-alike names merged.
#[derive(Debug)]
pub struct OtherReading<'a> {
    /// It has the same variables. A merged value stays in its domain, and nobody names it.
    pub profile: Profile,
    doubts: Vec<&'a (Problem, bool, Merge)>,
}

impl Doubts {
    /// Takes the log's doubts. Without a profile to read again, they are problems or notes.
    pub(crate) fn take(spelled: Option<Spelled>, log: &mut Log) -> Self {
        let mut all = Vec::new();
        for Doubt {
            place,
            text,
            remedy,
            is_grave,
            merge,
        } in std::mem::take(&mut log.doubts)
        {
            let cause = ErrorKind::Doubt.because(format!("{text}; correct it, or {remedy}"));
            if is_grave && spelled.is_none() {
                log.problem(place, cause);
            } else {
                all.push((log.placed_one(place, &cause), is_grave, merge));
                log.note(place, format!("{text}, but is kept apart"));
            }
        }
        let spelled = spelled.filter(|_| !all.is_empty());
        all.retain(|_| spelled.is_some());
        Self {
            all,
            spelled: spelled.map(Into::into),
        }
    }

    /// Refuses what reading would have refused, had it not kept the doubts.
    pub fn refuse(&self) -> Result<(), Error> {
        let grave = self.all.iter().filter(|doubt| doubt.1);
        let error = Error::of(grave.map(|doubt| doubt.0.clone()));
        if error.problems().is_empty() {
            Ok(())
        } else {
            Err(error)
        }
    }

    /// The readings to compare with the one as typed: every combination of a few doubts, and
    /// otherwise all at once, those about each name, and each alone, as far as the size allows. A
    /// reading in which somebody would contradict themselves is left out.
    pub fn other_readings(&self) -> impl Iterator<Item = OtherReading<'_>> {
        let count = self.all.len();
        let mut sets = IndexSet::<Vec<usize>>::new();
        if count <= FEW {
            let members = |bits: usize| (0..count).filter(|at| bits >> at & 1 == 1).collect();
            sets.extend((1..1 << count).map(members));
            sets.sort_by_key(Vec::len);
        } else {
            let mut about = IndexMap::<_, Vec<usize>>::new();
            for (at, doubt) in self.all.iter().enumerate() {
                let name = match doubt.2 {
                    Merge::Values(var, _, common) => (Some(var), common.index()),
                    Merge::Agents(_, common) => (None, common as usize),
                };
                about.entry(name).or_default().push(at);
            }
            sets.insert((0..count).collect());
            sets.extend(about.into_values().chain((0..count).map(|at| vec![at])));
        }
        let lines = self
            .spelled
            .as_ref()
            .map_or(1, |spelled| spelled.uses.len().max(1));
        let affordable = (LINES / lines).clamp((1 << FEW) - 1, 64);
        sets.into_iter().take(affordable).filter_map(|set| {
            let doubts: Vec<_> = set.into_iter().map(|at| &self.all[at]).collect();
            let profile =
                Spelled::clone(self.spelled.as_ref()?).merged(doubts.iter().map(|it| it.2))?;
            Some(OtherReading { profile, doubts })
        })
    }
}

impl OtherReading<'_> {
    /// What a value as typed stands for in this reading.
    pub fn meaning(&self, var: Var, value: Value) -> Value {
        let merges = self.doubts.iter().map(|doubt| doubt.2);
        followed(&targets(merges), (var, value)).1
    }

    /// The refusal of the names that it merges, with the reason that they matter.
    pub fn refusal(&self, reason: &str) -> Error {
        let mut error = Error::of(self.doubts.iter().map(|doubt| doubt.0.clone()));
        if let Some(last) = error.problems.last_mut() {
            last.cause += &format!("\n  {reason}");
        }
        error
    }
}

impl Spelled {
    fn merged(mut self, merges: impl Iterator<Item = Merge> + Clone) -> Option<Profile> {
        let values = targets(merges.clone());
        self.meanings.replace(|value| followed(&values, value));
        for merge in merges {
            if let Merge::Agents(rare, common) = merge {
                self.agents.merged.push((rare, common));
            }
        }
        let read = Log::run(|log| {
            let statements = (self.statements).resolve(&self.meanings, &self.lesser, true, log)?;
            let assembly = Assembly::new(self.meanings.variables, statements, self.uses);
            assembly.profile(self.agents, Place::default(), log)
        });
        match read.ok()?.0 {
            Model::Profile(profile) => Some(profile),
            _ => None,
        }
    }
}

/// A value that is like several others goes to the first.
fn targets(merges: impl Iterator<Item = Merge>) -> FxHashMap<(Var, Value), Value> {
    let mut targets = FxHashMap::default();
    for merge in merges {
        if let Merge::Values(var, rare, common) = merge {
            targets.entry((var, rare)).or_insert(common);
        }
    }
    targets
}

/// Each step leads to a commoner value, so this ends.
fn followed(
    targets: &FxHashMap<(Var, Value), Value>,
    (var, mut value): (Var, Value),
) -> (Var, Value) {
    while let Some(&next) = targets.get(&(var, value)) {
        value = next;
    }
    (var, value)
}

impl fmt::Debug for Doubts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.all).finish()
    }
}
