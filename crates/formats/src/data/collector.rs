//! Gathers outcomes as they are spelled, and gives them once the names are settled.

use compact_str::CompactString;
use cpnet_core::{Error, Given, Outcome, Value, Var, Variables};
use rustc_hash::FxHashMap;

use super::numbers::Declared;
use crate::draft::{Evidence, Literal, Meanings, Subject, Usage, Vocabulary};
use crate::log::{Log, Place, Stop};
use crate::{Document, syntax};

pub struct Collector<'a> {
    about: Option<&'a Document>,
    vocabulary: Vocabulary,
    literals: Vec<Literal>,
    /// Where each outcome's literals end.
    ends: Vec<(usize, Place)>,
    /// What each `variable=value` has meant, since a long file repeats a few of them.
    assignments: FxHashMap<CompactString, Literal>,
    /// Where a number may be spelled otherwise than it was declared, the declared spellings.
    numbers: Option<FxHashMap<Subject, Declared<'a>>>,
}

impl<'a> Collector<'a> {
    pub fn new(about: Option<&'a Document>, file: Place, log: &mut Log) -> Self {
        let vocabulary = about.map(|about| Vocabulary::of(about.model.variables(), file, log));
        let (literals, ends, assignments) = Default::default();
        Self {
            about,
            vocabulary: vocabulary.unwrap_or_default(),
            literals,
            ends,
            assignments,
            numbers: None,
        }
    }

    /// From now on, any spelling of a declared number stands for it.
    pub fn respell_numbers(&mut self) {
        self.numbers = self.about.map(|_| FxHashMap::default());
    }

    /// The variables, if they are known beforehand.
    pub fn variables(&self) -> Option<&'a Variables> {
        self.about.map(|about| about.model.variables())
    }

    /// The file name of the model that the outcomes are about, if it has one.
    pub fn model_file(&self) -> Option<&'a str> {
        self.about?.name.file_name()?.to_str()
    }

    /// Declares a variable, unless all are known beforehand.
    pub fn declare(&mut self, name: &str, values: &[impl AsRef<str>], place: Place, log: &mut Log) {
        if self.about.is_none() {
            self.vocabulary.declare_variable(name, values, place, log);
        }
    }

    pub fn subject(&mut self, name: &str, place: Place) -> Subject {
        let subject = self.vocabulary.subject(name, place);
        if let Some((variables, numbers)) = self.variables().zip(self.numbers.as_mut()) {
            let declared = || variables.var(name).map(|var| Declared::of(&variables[var]));
            numbers
                .entry(subject)
                .or_insert_with(|| declared().unwrap_or_default());
        }
        subject
    }

    /// Adds a value to the current outcome.
    pub fn value(&mut self, subject: Subject, value: &str, place: Place) {
        let declared = self
            .numbers
            .as_ref()
            .and_then(|all| all.get(&subject)?.spelling(value));
        let value = declared.unwrap_or(value);
        self.literals
            .push(self.vocabulary.literal(subject, value, place));
    }

    pub fn assign(&mut self, name: &str, value: &str, place: Place) {
        let subject = self.subject(name, place);
        self.value(subject, value, place);
    }

    pub fn end_outcome(&mut self, place: Place) {
        self.ends.push((self.literals.len(), place));
    }

    /// Forgets the values of an outcome that had a problem.
    pub fn drop_outcome(&mut self) {
        self.literals
            .truncate(self.ends.last().map_or(0, |end| end.0));
    }

    /// Adds a whole outcome from its text.
    pub fn outcome(&mut self, text: &str, place: Place, log: &mut Log) -> Result<(), Stop> {
        let named = syntax::split(text, ['=']).nth(1).is_some() || text.trim().is_empty();
        let read = match self.about.filter(|about| about.ordered && !named) {
            Some(about) => self.positional(about.model.variables(), text, place),
            None => syntax::pieces(text, [',']).try_for_each(|piece| self.assignment(piece, place)),
        };
        log.check(place, read)
            .inspect_err(|_| self.drop_outcome())?;
        self.end_outcome(place);
        Ok(())
    }

    fn assignment(&mut self, text: &str, place: Place) -> Result<(), String> {
        if let Some(&literal) = self.assignments.get(text) {
            self.literals.push(literal);
        } else {
            let (name, value) = syntax::assignment(text)?;
            self.assign(&name, &value, place);
            self.assignments
                .insert(text.into(), self.literals[self.literals.len() - 1]);
        }
        Ok(())
    }

    fn positional(
        &mut self,
        variables: &Variables,
        text: &str,
        place: Place,
    ) -> Result<(), String> {
        let values = syntax::list(text)?;
        if values.len() != variables.len() {
            let (found, expected) = (values.len(), variables.len());
            return Err(format!(
                "expected `variable=value` or a value for each of the {expected} variables, but found {found}"
            ));
        }
        variables
            .vars()
            .zip(values)
            .for_each(|(var, value)| self.assign(variables.name(var), &value, place));
        Ok(())
    }

    /// The variables and the outcomes.
    pub fn finish(mut self, log: &mut Log) -> Result<(Variables, Vec<Outcome>), Stop> {
        let meanings = self.settle(log)?;
        let variables = self.variables().unwrap_or(&meanings.variables);
        let mut outcomes = Vec::with_capacity(self.ends.len());
        let (mut start, mut values) = (0, vec![None; variables.len()]);
        for &(end, place) in &self.ends {
            let literals = &self.literals[std::mem::replace(&mut start, end)..end];
            if log.is_full() || fill(&meanings, literals, &mut values, place, log).is_err() {
                continue;
            }
            if let Some(at) = values.iter().position(Option::is_none) {
                let name = variables.name(Var::new(at));
                log.problem(place, Error::MissingValue(name.to_owned()));
            }
            outcomes.push(
                values
                    .iter()
                    .map(|value| value.unwrap_or_default())
                    .collect(),
            );
        }
        if log.is_clean() {
            Ok((variables.clone(), outcomes))
        } else {
            Err(Stop)
        }
    }

    /// The one outcome, which may leave variables out.
    pub fn finish_given(mut self, log: &mut Log) -> Result<Given, Stop> {
        let meanings = self.settle(log)?;
        let mut values = vec![None; meanings.variables.len()];
        fill(
            &meanings,
            &self.literals,
            &mut values,
            Place::default(),
            log,
        )?;
        Ok(meanings
            .variables
            .vars()
            .zip(values)
            .filter_map(|(var, value)| Some((var, value?)))
            .collect())
    }

    fn settle(&mut self, log: &mut Log) -> Result<Meanings, Stop> {
        let mut vocabulary = std::mem::take(&mut self.vocabulary);
        if self.about.is_none() {
            self.literals
                .iter()
                .for_each(|&literal| vocabulary.count(literal, Usage::OBSERVED));
        }
        let remedy = "declare the variables in a file of their own";
        let together = &|| Vec::new();
        vocabulary.settle(
            &Evidence {
                together,
                remedy,
                typed: false,
            },
            log,
        )
    }
}

/// Sets the values that the literals of the outcome at `place` give.
fn fill(
    meanings: &Meanings,
    literals: &[Literal],
    values: &mut [Option<Value>],
    place: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    values.fill(None);
    for &literal in literals {
        let (var, value) = meanings.value(literal).ok_or(Stop)?;
        if values[var.index()].replace(value).is_some() {
            let name = meanings.variables.name(var);
            return Err(log.problem(place, Error::RepeatedVariable(name.to_owned())));
        }
    }
    Ok(())
}
