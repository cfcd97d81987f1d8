//! Statements as they are spelled, and then as they are meant.

use cpnet_core::{Error, Fraction, Order, Statement, Value, ValueSet, Var};

use super::vocabulary::{Literal, Meanings, Subject, Vocabulary};
use crate::Few;
use crate::log::{Log, Place};

/// A distinct statement, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Said(pub(super) u32);

/// What a value does in a ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It starts the next rank.
    Rank,
    /// It goes with the value before it.
    Or,
}

/// A probability with its cell.
pub type Chance = (Fraction, Place);

/// A statement as a reader found it.
pub struct Spelled<'a, S> {
    pub subject: Subject,
    /// The conditions, and where they stand.
    pub when: (&'a [(S, S)], Place),
    /// The values, best first, and where they stand.
    pub ranking: (&'a [S], Place),
    /// In a PCP-net it is absent only where a problem has been reported.
    pub probability: Option<Chance>,
}

/// A statement as it is meant.
pub struct Claim {
    pub var: Var,
    pub statement: Statement,
    pub place: Place,
    /// Its position among the spelled statements.
    said: Said,
}

/// The statements of all files.
#[derive(Default)]
pub struct Statements {
    entries: Vec<Entry>,
    /// Each statement's conditions and then its ranking, one statement after another.
    literals: Vec<Literal>,
    roles: Vec<Role>,
    /// By statement, as far as the last one that has a probability.
    chances: Vec<Option<Chance>>,
}

struct Entry {
    subject: Subject,
    place: Place,
    start: usize,
    conditions: u32,
    ranked: u32,
}

impl Statements {
    pub fn add(&mut self, spelled: Spelled<impl AsRef<str>>, vocabulary: &mut Vocabulary) -> Said {
        let Spelled {
            subject,
            when: (when, place),
            ranking: (ranking, cell),
            probability,
        } = spelled;
        let (at, start) = (self.entries.len(), self.literals.len());
        for (parent, value) in when {
            let parent = vocabulary.subject(parent.as_ref(), place);
            self.literals
                .push(vocabulary.literal(parent, value.as_ref(), place));
        }
        for value in ranking {
            self.literals
                .push(vocabulary.literal(subject, value.as_ref(), cell));
        }
        self.roles.resize(self.literals.len(), Role::Rank);
        if probability.is_some() {
            self.chances.resize(at, None);
            self.chances.push(probability);
        }
        let [conditions, ranked] = [when.len() as u32, ranking.len() as u32];
        self.entries.push(Entry {
            subject,
            place,
            start,
            conditions,
            ranked,
        });
        Said(at as u32)
    }

    /// Adds a ranking that always holds.
    pub fn add_ranking(
        &mut self,
        subject: Subject,
        ranking: impl Iterator<Item = (Role, Literal)>,
        place: Place,
    ) -> Said {
        let start = self.literals.len();
        for (role, literal) in ranking {
            self.roles.push(role);
            self.literals.push(literal);
        }
        self.entries.push(Entry {
            subject,
            place,
            start,
            conditions: 0,
            ranked: (self.literals.len() - start) as u32,
        });
        Said(self.entries.len() as u32 - 1)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// What each statement is about, and what it names.
    pub fn iter(&self) -> impl Iterator<Item = (Subject, &[Literal])> {
        self.entries
            .iter()
            .map(|entry| (entry.subject, self.literals_of(entry)))
    }

    fn literals_of(&self, entry: &Entry) -> &[Literal] {
        &self.literals[entry.start..][..(entry.conditions + entry.ranked) as usize]
    }

    /// What the statements mean, leaving out those in which something is wrong.
    pub fn resolve(self, meanings: &Meanings, log: &mut Log) -> Claims {
        let about = |(entry, at): (&Entry, u32)| Some((meanings.var(entry.subject)?, Said(at)));
        let mut by_var: Vec<_> = self.entries.iter().zip(0..).filter_map(about).collect();
        by_var.sort_unstable();
        let mut list = Vec::with_capacity(by_var.len());
        for (var, said) in by_var {
            let entry = &self.entries[said.0 as usize];
            if let Some(statement) = self.meaning(entry, var, meanings, log) {
                list.push(Claim {
                    var,
                    statement,
                    place: entry.place,
                    said,
                });
            }
        }
        Claims {
            list,
            spelled: self.entries.len(),
            chances: self.chances,
        }
    }

    fn meaning(
        &self,
        entry: &Entry,
        var: Var,
        meanings: &Meanings,
        log: &mut Log,
    ) -> Option<Statement> {
        let (variables, place) = (&meanings.variables, entry.place);
        let (conditions, ranked) = self.literals_of(entry).split_at(entry.conditions as usize);
        let (mut when, mut ranking) = (Few::new(), smallvec::SmallVec::<[Value; 16]>::new());
        for &literal in conditions {
            when.push(meanings.value(literal)?);
        }
        let mut ranks = smallvec::SmallVec::<[ValueSet; 16]>::new();
        for (&literal, role) in ranked
            .iter()
            .zip(&self.roles[entry.start + conditions.len()..])
        {
            let value = meanings.value(literal)?.1;
            ranking.push(value);
            match (role, ranks.last_mut()) {
                (Role::Or, Some(rank)) => rank.insert(value),
                _ => ranks.push(value.into()),
            }
        }
        let distinct = ranks.iter().map(ValueSet::len).sum::<usize>() == ranking.len();
        if let [only] = &ranks[..] {
            ranks.push(ValueSet::full(variables.size(var)) - only);
        }
        let order = (Order::tiers(&ranks).filter(|_| distinct))
            .map_or_else(|| variables.order(var, &ranking), Ok);
        let order = log.check(place.on(place.line), order).ok()?;
        let statement = Statement::new(when, order);
        let when = statement.when();
        if when.iter().any(|&(parent, _)| parent == var) {
            log.problem(place, Error::SelfDependence(variables.name(var).to_owned()));
        } else if let Some(&pair) = when.array_windows().find(|[a, b]| a.0 == b.0) {
            let both = variables.describe(pair);
            log.problem(
                place,
                format!("`{both}` cannot both hold; give each its own line"),
            );
        } else {
            return Some(statement);
        }
        None
    }
}

/// The statements that mean something.
pub struct Claims {
    /// Sorted by variable.
    pub list: Vec<Claim>,
    spelled: usize,
    chances: Vec<Option<Chance>>,
}

impl Claims {
    /// The position in the list of each spelled statement.
    pub fn positions(&self) -> Vec<Option<Said>> {
        let mut positions = vec![None; self.spelled];
        for (claim, at) in self.list.iter().zip(0..) {
            positions[claim.said.0 as usize] = Some(Said(at));
        }
        positions
    }

    pub fn chance(&self, claim: &Claim) -> Option<&Chance> {
        self.chances.get(claim.said.0 as usize)?.as_ref()
    }
}
