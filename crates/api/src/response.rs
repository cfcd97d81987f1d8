//! What all results have in common.

use std::fmt::Display;

use serde::Serialize;

use crate::{Limits, Result};

/// The result of a request. It prints as the command's text, and is serialised as its JSON.
pub trait Response: Display + Serialize {
    /// False when some answer in it is unknown or unproven.
    fn is_proven(&self) -> bool {
        true
    }

    /// What the user should hear beside it.
    fn notes(&self) -> &[String] {
        &[]
    }
}

/// Results that are found as they are consumed. An error ends them.
pub struct Stream<'a, T> {
    events: Box<dyn Iterator<Item = Event<T>> + 'a>,
    limits: Limits,
    given: usize,
    total: Option<usize>,
    notes: Vec<String>,
    is_whole: bool,
}

pub(crate) enum Event<T> {
    Found(Result<T>),
    Note(String),
    /// The budget ran out before the list did.
    CutShort(String),
}

impl<'a, T> Stream<'a, T> {
    pub(crate) fn new(
        events: impl Iterator<Item = Event<T>> + 'a,
        total: Option<usize>,
        limits: Limits,
    ) -> Self {
        Self {
            events: Box::new(events),
            limits,
            given: 0,
            total,
            notes: Vec::new(),
            is_whole: true,
        }
    }

    /// What the user should hear beside the results so far.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// False once the budget has ended it early.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }
}

impl<T: 'static> Iterator for Stream<'_, T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        let found = loop {
            match self.events.next()? {
                Event::Found(found) => break found.map(Some),
                Event::Note(note) => self.notes.push(note),
                Event::CutShort(note) => {
                    self.notes.push(note);
                    self.is_whole = false;
                    break Ok(None);
                }
            }
        };
        self.given += 1;
        let found = self.limits.advance(self.given, self.total).and(found);
        if !matches!(found, Ok(Some(_))) {
            self.events = Box::new(std::iter::empty());
        }
        found.transpose()
    }
}

impl<T> std::fmt::Debug for Stream<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Stream").field("given", &self.given)).finish_non_exhaustive()
    }
}

/// Declares an iterator that owns what it borrows from, so that a [`Stream`] can be given away.
macro_rules! owning {
    ($name:ident($owner:ty) -> $item:ty) => {
        type Dependent<'b> = Box<dyn Iterator<Item = $item> + 'b>;
        self_cell::self_cell!(
            struct $name<'a> {
                owner: $owner,
                #[not_covariant]
                dependent: Dependent,
            }
        );
    };
}
pub(crate) use owning;
