//! Decides, once every file has been read, which phrases are names and which hold operators.
//!
//! A declared or quoted name is always a name. Otherwise symbols are always operators, `or` and
//! `not` only beside values that are named elsewhere, and `lowest` and `highest` only where all
//! other values are numbers.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::statements::{Extreme, Phrase, Role, Statements};
use super::vocabulary::{Literal, Subject, Vocabulary};
use crate::ErrorKind;
use crate::error::Cause;
use crate::log::{Log, Place, Stop};
use crate::spelling::{clean, fold, suggest};
use crate::syntax::{self, Word, Wording};

const AS_A_NAME: &str = "if it is a value's name, put it in double quotes or declare `values`";

/// What the files say of one variable's values. Keys are folded.
#[derive(Default)]
struct Domain {
    /// The values that are names beyond doubt, each with a spelling.
    named: IndexMap<String, String, FxBuildHasher>,
    /// The phrases that some line ranks beside another value.
    ranked: FxHashSet<String>,
    /// The phrases that some line ranks beside one of their own operands.
    set_apart: FxHashSet<String>,
    /// The phrases that will be names if nothing else is wrong.
    others: IndexSet<String, FxBuildHasher>,
    /// Why `lowest` and `highest` mean nothing, once that has been asked.
    not_numbers: Option<Option<String>>,
}

/// A value of a statement, once symbols have been split at.
struct Term<'a> {
    role: Role,
    is_ranked: bool,
    value: Result<Literal, (&'a Phrase, Cow<'a, str>)>,
}

enum Reading<'a> {
    Name,
    Values(Wording<'a>),
    Extreme(Extreme),
}

struct Parser<'a> {
    vocabulary: &'a mut Vocabulary,
    domains: Vec<Domain>,
    domain_of: FxHashMap<Subject, usize>,
    log: &'a mut Log,
}

impl Statements {
    /// Replaces every phrase by what it stands for. A statement with a problem is left to say
    /// nothing.
    pub(super) fn read_phrases(&mut self, vocabulary: &mut Vocabulary, log: &mut Log) {
        let phrases = std::mem::take(&mut self.phrases);
        if phrases.is_empty() {
            return;
        }
        let mut parser = Parser::new(&phrases, vocabulary, log);
        let (mut left, mut lines) = (&phrases[..], Vec::new());
        while let Some(first) = left.first() {
            let at = self
                .entries
                .partition_point(|entry| entry.range().end <= first.at);
            let range = self.entries[at].range();
            let own;
            (own, left) = left.split_at(left.partition_point(|phrase| phrase.at < range.end));
            let values = range.map(|at| (at, self.roles[at], self.literals[at]));
            lines.push((at, parser.terms(values, own)));
        }
        let read = || lines.iter().filter_map(|line| line.1.as_deref().ok());
        read().for_each(|terms| parser.learn_names(terms));
        read().for_each(|terms| parser.learn_neighbours(terms));
        for (at, terms) in lines {
            let (start, entry) = (self.literals.len(), &mut self.entries[at]);
            let values = terms.and_then(|terms| parser.values(&terms, &mut entry.extreme));
            for (role, literal) in values.unwrap_or_default() {
                self.roles.push(role);
                self.literals.push(literal);
            }
            entry.values = start as u32..self.literals.len() as u32;
        }
    }
}

impl<'v> Parser<'v> {
    fn new(phrases: &[Phrase], vocabulary: &'v mut Vocabulary, log: &'v mut Log) -> Self {
        let mut variables = IndexSet::<_, FxBuildHasher>::default();
        variables.extend(
            phrases
                .iter()
                .map(|phrase| fold(vocabulary.subject_text(phrase.subject))),
        );
        let position = |(subject, text)| Some((subject, variables.get_index_of(&fold(text))?));
        let domain_of: FxHashMap<_, _> = vocabulary.subjects().filter_map(position).collect();
        let mut domains = Vec::from_iter(variables.iter().map(|_| Domain::default()));
        for (subject, text) in vocabulary.literals() {
            if let Some(&at) = domain_of.get(&subject) {
                domains[at]
                    .named
                    .insert(fold(text).into_owned(), text.to_owned());
            }
        }
        Self {
            vocabulary,
            domains,
            domain_of,
            log,
        }
    }

    fn domain(&mut self, phrase: &Phrase) -> &mut Domain {
        &mut self.domains[self.domain_of[&phrase.subject]]
    }

    fn literal(&mut self, phrase: &Phrase, text: &str) -> Literal {
        self.vocabulary.literal(phrase.subject, text, phrase.place)
    }

    /// A statement's values, with those that are known names or hold only symbols settled.
    fn terms<'a>(
        &mut self,
        values: impl Iterator<Item = (usize, Role, Literal)>,
        phrases: &'a [Phrase],
    ) -> Result<Vec<Term<'a>>, Stop> {
        let (mut terms, mut phrases, mut is_ranked) =
            (Vec::new(), phrases.iter().peekable(), false);
        for (at, role, literal) in values {
            is_ranked |= role == Role::Rank;
            let Some(phrase) = phrases.next_if(|phrase| phrase.at == at) else {
                terms.push(Term {
                    role,
                    is_ranked,
                    value: Ok(literal),
                });
                continue;
            };
            let text = phrase.text.as_str();
            let words = if self.domain(phrase).named.contains_key(&*fold(text)) {
                Ok(vec![Word::Name(clean(text))])
            } else if phrase.is_arrow {
                Err(format!(
                    "`->` is no sign here; write `a > b`, best first, or if `{text}` is a name, put a space after it"
                ))
            } else if is_ranked {
                syntax::equals(text)
            } else {
                Ok(vec![Word::Phrase(text.into())])
            };
            for (at, word) in self.log.check(phrase.place, words)?.into_iter().enumerate() {
                let value = match word {
                    Word::Phrase(text)
                        if !self.domain(phrase).named.contains_key(&*fold(&text)) =>
                    {
                        Err((phrase, text))
                    }
                    word => Ok(self.literal(phrase, word.text())),
                };
                terms.push(Term {
                    role: if at == 0 { role } else { Role::Or },
                    is_ranked,
                    value,
                });
            }
        }
        Ok(terms)
    }

    /// Counts as named the values that symbols or quotes have set off.
    fn learn_names(&mut self, terms: &[Term]) {
        for term in terms {
            let (subject, names) = match &term.value {
                Ok(literal) => {
                    let (subject, text) = self.vocabulary.literal_text(*literal);
                    (subject, vec![text.to_owned()])
                }
                Err((phrase, text)) => {
                    let wording = syntax::wording(text)
                        .ok()
                        .filter(|wording| wording.is_quoted);
                    let names = wording.into_iter().flat_map(|wording| wording.operands);
                    (phrase.subject, names.map(Cow::into_owned).collect())
                }
            };
            if let Some(&at) = self.domain_of.get(&subject) {
                let keyed = names
                    .into_iter()
                    .map(|name| (fold(&name).into_owned(), name));
                self.domains[at].named.extend(keyed);
            }
        }
    }

    /// Notes what a line ranks its phrases beside.
    fn learn_neighbours(&mut self, terms: &[Term]) {
        let ranked = || terms.iter().filter(|term| term.is_ranked);
        for term in terms {
            let Err((phrase, text)) = &term.value else {
                continue;
            };
            let (key, wording) = (
                fold(text).into_owned(),
                syntax::wording(text).unwrap_or_default(),
            );
            let is_operand = |literal| {
                let name = fold(self.vocabulary.literal_text(literal).1);
                wording.operands.iter().any(|operand| fold(operand) == name)
            };
            let beside_other = term.is_ranked && ranked().nth(1).is_some();
            let beside_operand = term.is_ranked
                && ranked().any(|other| other.value.as_ref().is_ok_and(|&l| is_operand(l)));
            let domain = self.domain(phrase);
            if syntax::extreme(text).is_none() && !domain.has_all(&wording) {
                domain.others.insert(key.clone());
            }
            domain.set_apart.extend(beside_operand.then(|| key.clone()));
            domain.ranked.extend(beside_other.then_some(key));
        }
    }

    /// The statement's values with their roles.
    fn values(
        &mut self,
        terms: &[Term],
        extreme: &mut Option<Extreme>,
    ) -> Result<Vec<(Role, Literal)>, Stop> {
        let (mut values, ranked) = (
            Vec::new(),
            terms.iter().filter(|term| term.is_ranked).count(),
        );
        for &Term {
            role,
            is_ranked,
            ref value,
        } in terms
        {
            let (phrase, text) = match value {
                Ok(literal) => {
                    values.push((role, *literal));
                    continue;
                }
                Err((phrase, text)) => (*phrase, text),
            };
            let reading = self
                .domain(phrase)
                .read(text, is_ranked, is_ranked && ranked == 1);
            match self.log.check(phrase.place, reading)? {
                Reading::Name => {
                    self.note_half_known(phrase, text, phrase.place);
                    values.push((role, self.literal(phrase, &clean(text))));
                }
                Reading::Extreme(which) => *extreme = Some(which),
                Reading::Values(Wording {
                    is_negated,
                    operands,
                    ..
                }) => {
                    let first = match (role, is_negated) {
                        (Role::Is, true) => Role::IsNot,
                        (Role::IsNot, true) => Role::Is,
                        (_, true) => Role::Not,
                        (role, false) => role,
                    };
                    let roles = std::iter::once(first).chain(std::iter::repeat(Role::Or));
                    values.extend(
                        roles
                            .zip(&operands)
                            .map(|(role, name)| (role, self.literal(phrase, name))),
                    );
                }
            }
        }
        Ok(values)
    }

    /// `tea or cofee` is a name by the rules, which is seldom what was meant.
    fn note_half_known(&mut self, phrase: &Phrase, text: &str, place: Place) {
        let (domain, wording) = (
            self.domain(phrase),
            syntax::wording(text).unwrap_or_default(),
        );
        let (known, unknown): (Vec<_>, Vec<_>) =
            wording.operands.iter().partition(|name| domain.has(name));
        if let ([_, ..], [first, ..]) = (&known[..], &unknown[..])
            && domain.others.swap_remove(&*fold(text))
        {
            self.log.note(
                place,
                format!("`{text}` is read as one value, because `{first}` is named nowhere else"),
            );
        }
    }
}

impl Domain {
    fn has(&self, name: &str) -> bool {
        self.named.contains_key(&*fold(name))
    }

    fn has_all(&self, wording: &Wording) -> bool {
        wording.operands.iter().all(|name| self.has(name))
    }

    /// `is_alone` says that the text is all that its line ranks.
    fn read<'a>(
        &mut self,
        text: &'a str,
        is_ranked: bool,
        is_alone: bool,
    ) -> Result<Reading<'a>, Cause> {
        let key = fold(text);
        let doubt = |cause: String| Err(ErrorKind::Doubt.because(format!("{cause}; {AS_A_NAME}")));
        if let Some(extreme) = syntax::extreme(text) {
            return match (self.not_numbers().map(str::to_owned), is_alone) {
                (None, true) => Ok(Reading::Extreme(extreme)),
                (None, false) => doubt(format!(
                    "`{text}` ranks all the values, so it stands alone in `prefer`"
                )),
                (Some(_), _) if self.ranked.contains(&*key) => Ok(Reading::Name),
                (Some(reason), _) => doubt(format!(
                    "`{text}` needs values that are all numbers, but {reason}"
                )),
            };
        }
        let mut wording = syntax::wording(text)?;
        let whole = wording.operands.join(" or ");
        if wording.is_negated && self.has(&whole) {
            wording.operands = vec![whole.into()];
        }
        // `spicy > not spicy` names two values, unless there are others for `not` to mean.
        let is_apart =
            self.set_apart.contains(&*key) && (!wording.is_negated || self.named.len() == 1);
        let unknown = wording.operands.iter().find(|name| !self.has(name));
        match (unknown, wording.is_negated) {
            (None, _) if is_apart && !wording.is_quoted => Ok(Reading::Name),
            (None, true) if is_ranked && !is_alone => doubt(format!(
                "`{text}` ranks every other value first, so it stands alone in `prefer`"
            )),
            (None, _) => Ok(Reading::Values(wording)),
            (Some(name), true) if !self.ranked.contains(&*key) => {
                let hint = suggest(name, self.named.values().map(String::as_str));
                doubt(format!(
                    "`{text}` needs a value `{name}`, which is named nowhere else{}",
                    hint.trim_end_matches('?')
                ))
            }
            (Some(_), _) => Ok(Reading::Name),
        }
    }

    fn not_numbers(&mut self) -> Option<&str> {
        let reason = self.not_numbers.get_or_insert_with(|| {
            let names = Vec::from_iter(self.named.values().chain(&self.others));
            match names[..] {
                [] => Some("no other value is named".to_owned()),
                _ => cpnet_core::numbers(&names).err(),
            }
        });
        reason.as_deref()
    }
}
