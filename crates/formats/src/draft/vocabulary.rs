//! The variables and values that files name, settled once every line has been seen, so that the
//! order of the lines does not matter.

use std::cell::LazyCell;

use compact_str::CompactString;
use cpnet_core::limits::{MAX_VALUES, MAX_VARIABLES};
use cpnet_core::{Error, Value, Var, Variable, Variables};
use indexmap::{Equivalent, IndexMap};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::domain::Domain;
use super::names::{Mention, Name, Spellings, Usage, group};
use super::slips::{Evidence, Settled, report_slips};
use crate::ErrorKind;
use crate::Few;
use crate::log::{Log, Place, Stop};
use crate::spelling::{fold, is_slip, suggest};

/// A spelling of a variable's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject(u32);

/// A spelling of a variable with a spelling of one of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal(u32);

impl Literal {
    /// Stands for a phrase until that is read.
    pub const PLACEHOLDER: Self = Self(u32::MAX);
}

#[derive(Default)]
pub struct Vocabulary {
    subjects: Spellings,
    literals: IndexMap<(Subject, CompactString), Mention, FxBuildHasher>,
    declarations: IndexMap<Few<Literal>, Place, FxBuildHasher>,
    /// The files that must declare every variable.
    closed: Vec<u32>,
    /// The first of the subjects that are only referred to, if there can be any.
    referred: Option<usize>,
    /// The literals that are no values.
    pub(super) withheld: FxHashSet<Literal>,
}

/// Looks a literal up without copying its text.
#[derive(Hash)]
struct Key<'a>(Subject, &'a str);

impl Equivalent<(Subject, CompactString)> for Key<'_> {
    #[inline]
    fn equivalent(&self, key: &(Subject, CompactString)) -> bool {
        self.0 == key.0 && self.1 == key.1
    }
}

/// What each spelling stands for. One that was reported as a problem may stand for nothing.
#[derive(Clone)]
pub struct Meanings {
    pub variables: Variables,
    vars: Vec<Option<Var>>,
    values: Vec<Option<(Var, Value)>>,
}

impl Meanings {
    /// Makes each spelling of a value stand for what this gives.
    pub fn replace(&mut self, meant: impl Fn((Var, Value)) -> (Var, Value)) {
        (self.values.iter_mut().flatten()).for_each(|value| *value = meant(*value));
    }

    pub fn var(&self, subject: Subject) -> Option<Var> {
        self.vars[subject.0 as usize]
    }

    #[inline]
    pub fn value(&self, literal: Literal) -> Option<(Var, Value)> {
        self.values[literal.0 as usize]
    }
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
        let known = self.literals.get_index_of(&Key(subject, value));
        let add = || {
            self.literals
                .insert_full((subject, value.into()), Mention::at(place))
                .0
        };
        Literal(known.unwrap_or_else(add) as u32)
    }

    /// The subjects for names that must be variables by some other line. Call it last.
    pub fn refer_to(&mut self, names: &Spellings) -> Vec<Subject> {
        self.referred = Some(self.subjects.len());
        let names = names.all().into_iter();
        names
            .map(|name| self.subject(name.text, name.mention.place))
            .collect()
    }

    pub fn subjects(&self) -> impl Iterator<Item = (Subject, &str)> {
        (0..self.subjects.len() as u32).map(|at| (Subject(at), self.subjects.text(at)))
    }

    pub fn subject_text(&self, subject: Subject) -> &str {
        self.subjects.text(subject.0)
    }

    pub fn literals(&self) -> impl Iterator<Item = (Subject, &str)> {
        let all = self.literals.keys().zip(0..);
        (all.filter(|(_, at)| !self.withheld.contains(&Literal(*at))))
            .map(|((subject, text), _)| (*subject, text.as_str()))
    }

    /// The literals whose values pass the test.
    pub fn spelled(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = Literal> {
        let all = self.literals.keys().zip(0..);
        all.filter(move |(key, _)| test(&key.1))
            .map(|(_, at)| Literal(at))
    }

    pub fn mention(&self, literal: Literal) -> Mention {
        self.literals[literal.0 as usize]
    }

    pub fn literal_text(&self, literal: Literal) -> (Subject, &str) {
        let found = self.literals.get_index(literal.0 as usize);
        let ((subject, text), _) = found.expect("only a phrase's placeholder is no literal");
        (*subject, text)
    }

    /// Whether a line so far is about a variable that is spelled just so.
    pub fn has_subject(&self, name: &str) -> bool {
        self.subjects.find(name).is_some()
    }

    /// Whether a declaration has this variable with this value, spelled just so.
    pub fn declares(&self, name: &str, value: &str) -> bool {
        let key = self.subjects.find(name).map(|at| Key(Subject(at), value));
        key.and_then(|key| self.literals.get(&key)?.declared)
            .is_some()
    }

    /// Declares a variable's values, in order.
    pub fn declare(&mut self, subject: Subject, values: &[impl AsRef<str>], place: Place) {
        let literals: Few<_> = values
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

    /// Adds values to the variable of this name, if there is one, even if it is declared. One that
    /// looks like a slip for a declared value is left to be reported.
    pub fn offer<'a>(&mut self, name: &str, values: impl Iterator<Item = (&'a str, Place)>) {
        let alike = self.subjects().filter(|entry| fold(entry.1) == fold(name));
        let alike = Vec::from_iter(alike.map(|entry| entry.0));
        let Some(subject) = (self.subjects.find(name).map(Subject)).or(alike.first().copied())
        else {
            return;
        };
        let is_own = |(key, mention): &(&(Subject, _), &Mention)| {
            mention.declared.is_some() && alike.contains(&key.0)
        };
        let declared = self.literals.iter().filter(is_own);
        let declared = Vec::from_iter(declared.map(|(key, _)| key.1.clone()));
        let mut known = FxHashSet::from_iter(declared.iter().map(|text| fold(text).into_owned()));
        let mut new = Few::new();
        for (text, place) in values {
            let literal = self.literal(subject, text, place);
            self.count(literal, Usage::LISTED);
            if new.len() <= MAX_VALUES
                && known.insert(fold(text).into_owned())
                && !declared.iter().any(|other| is_slip(other, text))
            {
                new.push(literal);
            }
        }
        let mut first = None;
        for ((mut literals, place), at) in
            std::mem::take(&mut self.declarations).into_iter().zip(0..)
        {
            if alike.contains(&self.literal_text(literals[0]).0) {
                first = first.or(Some(at));
                literals.extend_from_slice(&new);
            }
            self.declarations.insert(literals, place);
        }
        (new.iter()).for_each(|literal| self.literals[literal.0 as usize].declared = first);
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
        self.closed.sort_unstable();
        let (names, name_of) = group(&self.subjects.all(), log);
        let parts = self.parts(&name_of, names.len());
        let lines = LazyCell::new(|| self.lines_of_literals(evidence));

        let (mut settled, mut variables) = (Vec::new(), Vec::with_capacity(names.len()));
        let (mut var_of, mut values) = (vec![None; names.len()], vec![None; self.literals.len()]);
        let own = name_of[..self.referred.unwrap_or(name_of.len())]
            .iter()
            .max();
        let own = own.map_or(0, |&last| last as usize + 1);
        for (at, ((&name, part), var_of)) in names.iter().zip(&parts).zip(&mut var_of).enumerate() {
            let Name { text, mention } = name;
            let declared = !part.declarations.is_empty();
            let is_closed = self.closed.binary_search(&mention.place.file).is_ok();
            if !declared && is_closed || at >= own {
                if !log.is_full() {
                    let known = names
                        .iter()
                        .zip(&parts)
                        .take(own)
                        .filter(|n| !is_closed || !n.1.declarations.is_empty());
                    let hint = suggest(text, known.map(|(name, _)| name.text));
                    log.problem(
                        mention.place,
                        ErrorKind::Name.because(format!("there is no variable `{text}`{hint}")),
                    );
                }
                continue;
            }
            let domain = self.domain(name, part, |literal| &lines[literal as usize], log);
            if domain.values.is_empty() {
                continue;
            }
            let var = *var_of.insert(Var::new(variables.len()));
            for (&literal, value) in part.literals.iter().zip(domain.value_of) {
                values[literal as usize] = value.map(|value| (var, value));
            }
            variables.push(Variable::new(
                text,
                domain.values.iter().map(|value| value.text),
            ));
            let undeclared = (!declared).then(|| domain.values.to_vec());
            settled.push(Settled { name, undeclared });
        }
        let meanings = Meanings {
            variables: log.check(Place::default(), Variables::new(variables))?,
            vars: name_of.iter().map(|&at| var_of[at as usize]).collect(),
            values,
        };
        report_slips(&settled, &meanings, evidence, log);
        Ok(meanings)
    }

    /// What belongs to each name, given the name of each subject.
    fn parts(&self, name_of: &[u32], names: usize) -> Vec<Part> {
        let mut parts = vec![Part::default(); names];
        let name = |key: &(Subject, _)| name_of[key.0.0 as usize] as usize;
        for (key, at) in self.literals.keys().zip(0..) {
            if !self.withheld.contains(&Literal(at)) {
                parts[name(key)].literals.push(at);
            }
        }
        for (literals, at) in self.declarations.keys().zip(0..) {
            let first = &self.literals.keys()[literals[0].0 as usize];
            parts[name(first)].declarations.push(at);
        }
        parts
    }

    /// The statements that have each literal.
    fn lines_of_literals(&self, evidence: &Evidence) -> Vec<Vec<u32>> {
        let mut lines = vec![Vec::new(); self.literals.len()];
        for ((_, literals), line) in (evidence.together)().into_iter().zip(0..) {
            (literals.iter()).for_each(|literal| lines[literal.0 as usize].push(line));
        }
        lines
    }

    fn domain<'l>(
        &self,
        name: Name,
        part: &Part,
        lines: impl Fn(u32) -> &'l [u32],
        log: &mut Log,
    ) -> Domain<'_> {
        let spelling = |&at: &u32| {
            let ((_, text), &mention) = self.literals.get_index(at as usize)?;
            Some(Name { text, mention })
        };
        let declaration = |&at: &u32| {
            let slot = |literal: &Literal| part.literals.partition_point(|&own| own < literal.0);
            let literals = &self.declarations.keys()[at as usize];
            (
                literals.iter().map(slot).collect(),
                self.declarations[at as usize],
            )
        };
        let spellings: Few<_> = part.literals.iter().filter_map(spelling).collect();
        let declarations: Few<_> = part.declarations.iter().map(declaration).collect();
        Domain::settle(
            name,
            &spellings,
            &declarations,
            |at| lines(part.literals[at]),
            log,
        )
    }
}

/// The positions, ascending, of one variable's literals and declarations.
#[derive(Clone, Default)]
struct Part {
    literals: Few<u32>,
    declarations: Few<u32>,
}
