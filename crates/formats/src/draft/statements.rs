//! Statements as they are spelled.

use std::ops::Range;

use compact_str::CompactString;
use cpnet_core::Fraction;

use super::names::Spellings;
use super::vocabulary::{Literal, Subject};
use crate::log::Place;

/// A statement, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StatementId(pub(super) u32);

/// What a value does in a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It starts a condition.
    Is,
    /// It starts a negated condition.
    IsNot,
    /// It starts the next rank.
    Rank,
    /// It starts the values that all others beat.
    Not,
    /// It goes with the value before it.
    Or,
}

/// `lowest` or `highest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Lowest,
    Highest,
}

/// A probability with its cell.
pub type Chance = (Fraction, Place);

/// What a statement has beside the values that it names.
#[derive(Default)]
pub struct Extras {
    pub otherwise: bool,
    pub extreme: Option<Extreme>,
    /// In a PCP-net it is absent only where a problem has been reported.
    pub probability: Option<Chance>,
}

/// The statements of all files.
#[derive(Clone, Default)]
pub struct Statements {
    pub(super) entries: Vec<Entry>,
    /// Each statement's conditions and then its ranking, one statement after another.
    pub(super) literals: Vec<Literal>,
    pub(super) roles: Vec<Role>,
    /// The literals that are only placeholders, in order.
    pub(super) phrases: Vec<Phrase>,
    /// By statement, as far as the last one that has a probability.
    pub(super) chances: Vec<Option<Chance>>,
    /// What statements outweigh, in order.
    pub(super) outweighed: Vec<(StatementId, Outweighed)>,
    /// The names in `outweighed`, which must not decide the order of the variables.
    pub(super) lesser: Spellings,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub subject: Subject,
    pub place: Place,
    pub values: Range<u32>,
    pub otherwise: bool,
    pub extreme: Option<Extreme>,
}

impl Entry {
    pub fn range(&self) -> Range<usize> {
        self.values.start as usize..self.values.end as usize
    }
}

/// Text that may be a name or may hold operators, which only all files together can tell.
#[derive(Clone)]
pub(super) struct Phrase {
    pub at: usize,
    pub subject: Subject,
    pub text: CompactString,
    /// Whether `>` follows its last `-`.
    pub is_arrow: bool,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Outweighed {
    /// By its position in `lesser`.
    Variable(u32),
    /// The rest, unless it is typed and a variable has that name.
    TheRest { typed: bool },
}

impl Statements {
    /// Adds a value to the statement that is being read. Conditions come first.
    #[inline]
    pub fn push(&mut self, role: Role, literal: Literal) {
        self.roles.push(role);
        self.literals.push(literal);
    }

    /// As [`push`](Self::push), for text that may hold operators.
    pub fn push_phrase(
        &mut self,
        role: Role,
        subject: Subject,
        text: &str,
        is_arrow: bool,
        place: Place,
    ) {
        self.phrases.push(Phrase {
            at: self.literals.len(),
            subject,
            text: text.into(),
            is_arrow,
            place,
        });
        self.push(role, Literal::PLACEHOLDER);
    }

    /// Makes the statement that is being read outweigh a variable.
    pub fn outweighs(&mut self, name: &str, place: Place) {
        let lesser = Outweighed::Variable(self.lesser.mention(name, place));
        self.outweighed.push((self.next_id(), lesser));
    }

    pub fn outweighs_the_rest(&mut self, typed: bool) {
        self.outweighed
            .push((self.next_id(), Outweighed::TheRest { typed }));
    }

    /// Ends the statement that is being read, which owners may then [`state`](super::Draft::state).
    #[inline]
    pub fn end(&mut self, subject: Subject, place: Place, extras: Extras) -> StatementId {
        let id = self.next_id();
        if extras.probability.is_some() {
            self.chances.resize(self.entries.len(), None);
            self.chances.push(extras.probability);
        }
        let start = self.entries.last().map_or(0, |last| last.values.end);
        self.entries.push(Entry {
            subject,
            place,
            values: start..self.literals.len() as u32,
            otherwise: extras.otherwise,
            extreme: extras.extreme,
        });
        id
    }

    fn next_id(&self) -> StatementId {
        StatementId(self.entries.len() as u32)
    }

    /// What each statement is about, and what it names.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Subject, &[Literal])> {
        (self.entries.iter()).map(|entry| (entry.subject, &self.literals[entry.range()]))
    }
}
