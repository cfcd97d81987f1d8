//! The variables and values that files name, settled once every line has been seen, so that the
//! order of the lines does not matter.

use cpnet_core::limits::MAX_VARIABLES;
use cpnet_core::{Error, Value, Var, Variable, Variables};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::domain::Domain;
use super::names::{Mention, Name, Spellings, Usage, group};
use super::slips::report_slips;
use crate::log::{Log, Place, Stop};
use crate::spelling::suggest;

/// A spelling of a variable's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject(u32);

/// A spelling of a variable with a spelling of one of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal(u32);

#[derive(Default)]
pub struct Vocabulary {
    subjects: Spellings,
    words: Spellings,
    literals: IndexMap<(Subject, u32), Mention, FxBuildHasher>,
    declarations: IndexMap<Vec<Literal>, Place, FxBuildHasher>,
    /// The files that must declare every variable.
    closed: Vec<u32>,
}

/// What each spelling stands for. One that was reported as a problem may stand for nothing.
pub struct Meanings {
    pub variables: Variables,
    vars: Vec<Option<Var>>,
    values: Vec<Option<(Var, Value)>>,
}

impl Meanings {
    pub fn var(&self, subject: Subject) -> Option<Var> {
        self.vars[subject.0 as usize]
    }

    #[inline]
    pub fn value(&self, literal: Literal) -> Option<(Var, Value)> {
        self.values[literal.0 as usize]
    }
}

/// What the lines say about names that look alike, and how to settle a doubt.
pub struct Evidence<'a> {
    /// The literals of each line that has several, as what it is about and what it names.
    pub together: Vec<(Subject, &'a [Literal])>,
    pub remedy: &'a str,
}

impl Vocabulary {
    /// The vocabulary that admits these variables and no other.
    pub fn of(variables: &Variables, file: Place, log: &mut Log) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.close(file);
        for var in variables.vars() {
            vocabulary.declare_variable(variables.name(var), &variables[var].values, file, log);
        }
        vocabulary
    }

    pub fn close(&mut self, file: Place) {
        self.closed.push(file.file);
    }

    pub fn subject(&mut self, spelling: &str, place: Place) -> Subject {
        Subject(self.subjects.mention(spelling, place))
    }

    pub fn literal(&mut self, subject: Subject, value: &str, place: Place) -> Literal {
        let entry = self
            .literals
            .entry((subject, self.words.mention(value, place)));
        let literal = Literal(entry.index() as u32);
        entry.or_insert(Mention {
            place,
            ..Mention::default()
        });
        literal
    }

    /// Declares a variable's values, in order.
    pub fn declare(&mut self, subject: Subject, values: &[impl AsRef<str>], place: Place) {
        let literals: Vec<_> = values
            .iter()
            .map(|v| self.literal(subject, v.as_ref(), place))
            .collect();
        let declaration = self.declarations.len() as u32;
        for literal in &literals {
            self.literals[literal.0 as usize]
                .declared
                .get_or_insert(declaration);
        }
        if !literals.is_empty() {
            self.declarations.entry(literals).or_insert(place);
        }
    }

    /// Declares a variable in a format whose names are exact.
    pub fn declare_variable(
        &mut self,
        name: &str,
        values: &[impl AsRef<str>],
        place: Place,
        log: &mut Log,
    ) {
        if name.is_empty() || values.iter().any(|value| value.as_ref().is_empty()) {
            log.problem(place, Error::EmptyName);
        } else if values.is_empty() {
            log.problem(place, Error::NoValues(name.to_owned()));
        } else {
            let subject = self.subject(name, place);
            self.declare(subject, values, place);
            self.keep_apart(subject, place);
        }
    }

    /// Makes this spelling a variable of its own among those that its file declares.
    pub fn keep_apart(&mut self, subject: Subject, place: Place) {
        self.subjects
            .get(subject.0)
            .declared
            .get_or_insert(place.file);
    }

    #[inline]
    pub fn count(&mut self, literal: Literal, usage: Usage) {
        self.literals[literal.0 as usize].usage.add(usage);
    }

    fn subject_of(&self, literal: Literal) -> Subject {
        self.literals
            .get_index(literal.0 as usize)
            .map_or(Subject(0), |entry| entry.0.0)
    }

    /// Refuses more variables than the limit.
    pub fn check_size(&mut self, log: &mut Log) -> Result<(), Stop> {
        if self.subjects.len() <= MAX_VARIABLES {
            return Ok(());
        }
        let place = self.subjects.get(MAX_VARIABLES as u32).place;
        Err(log.give_up(place, Error::TooManyVariables))
    }

    /// Decides the variables and their domains.
    pub fn settle(mut self, evidence: &Evidence, log: &mut Log) -> Result<Meanings, Stop> {
        self.check_size(log)?;
        for ((subject, _), mention) in &self.literals {
            self.subjects.get(subject.0).usage.add(mention.usage);
        }
        let (names, name_of) = group(self.subjects.iter(), log);
        let position = |subject: Subject| name_of[subject.0 as usize] as usize;
        let mut domains: Vec<Domain> = names.iter().map(|&name| Domain::new(name)).collect();
        let mut slot_of = Vec::with_capacity(self.literals.len());
        for (&(subject, word), mention) in &self.literals {
            let spellings = &mut domains[position(subject)].spellings;
            slot_of.push((position(subject), spellings.len()));
            spellings.push((self.words.text(word), *mention));
        }
        for (literals, place) in &self.declarations {
            let slots = literals
                .iter()
                .map(|literal| slot_of[literal.0 as usize].1)
                .collect();
            domains[position(self.subject_of(literals[0]))]
                .declarations
                .push((slots, *place));
        }
        self.closed.sort_unstable();
        let declared = domains.iter().filter(|domain| domain.is_declared());
        let declared: Vec<&str> = declared.map(|domain| domain.name.text).collect();
        for domain in &mut domains {
            let Name { text, mention } = domain.name;
            if domain.is_declared() || self.closed.binary_search(&mention.place.file).is_err() {
                domain.settle(log);
            } else if !log.is_full() {
                let hint = suggest(text, declared.iter().copied());
                log.problem(
                    mention.place,
                    format!("there is no variable `{text}`{hint}"),
                );
            }
        }

        let mut count = 0..;
        let var_of: Vec<Option<Var>> = (domains.iter())
            .map(|domain| (!domain.values.is_empty()).then(|| Var::new(count.next().unwrap_or(0))))
            .collect();
        let value = |&(at, slot): &(usize, usize)| Some((var_of[at]?, domains[at].value_of[slot]?));
        let values = slot_of.iter().map(value).collect();
        domains.retain(|domain| !domain.values.is_empty());
        let variables = domains.iter().map(|domain| {
            Variable::new(
                domain.name.text,
                domain.values.iter().map(|value| value.text),
            )
        });
        let meanings = Meanings {
            variables: log.check(Place::default(), Variables::new(variables))?,
            vars: name_of.iter().map(|&at| var_of[at as usize]).collect(),
            values,
        };
        report_slips(&domains, &meanings, evidence, log);
        Ok(meanings)
    }
}
