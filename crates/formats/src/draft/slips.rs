//! Keeps a likely typo, or a turn of phrase, from quietly becoming a new variable or value.

use std::borrow::Cow;

use cpnet_core::{Value, Var};
use rustc_hash::FxHashMap;

use super::idioms::{abbreviations, alternatives, cores, is_distinctive, is_shrug};
use super::names::Name;
use super::vocabulary::{Literal, Meanings, Subject};
use crate::ErrorKind;
use crate::Few;
use crate::log::Log;
use crate::spelling::{fold, slips};

/// A variable, with its values if no declaration lists them.
pub struct Settled<'a> {
    pub name: Name<'a>,
    pub undeclared: Option<Vec<Name<'a>>>,
}

/// What the lines say about names that look alike, and how to settle a doubt.
pub struct Evidence<'a> {
    /// Lists the statements, each as what it is about and what it names.
    pub together: &'a dyn Fn() -> Vec<(Subject, &'a [Literal])>,
    pub remedy: &'a str,
    /// Whether these are statements in people's own words, and not records of outcomes.
    pub typed: bool,
}

/// Reports undeclared names that are likely slips for others. Two names that one line sets side
/// by side are meant to differ.
pub fn report_slips(settled: &[Settled], meanings: &Meanings, evidence: &Evidence, log: &mut Log) {
    if settled.iter().all(|variable| variable.undeclared.is_none()) {
        return;
    }
    let mut lines_about = vec![Vec::new(); settled.len()];
    for (subject, literals) in (evidence.together)() {
        if let Some(var) = meanings.var(subject) {
            lines_about[var.index()].push(literals);
        }
    }
    let mut inquiry = Inquiry {
        settled,
        meanings,
        remedy: evidence.remedy,
        lines_about,
        log,
    };
    inquiry.variables();
    if evidence.typed {
        inquiry.conditions();
    }
    (0..settled.len()).for_each(|at| inquiry.values(at, evidence.typed));
}

/// Variables and values are taken by their positions.
struct Inquiry<'a> {
    settled: &'a [Settled<'a>],
    meanings: &'a Meanings,
    remedy: &'a str,
    lines_about: Vec<Vec<&'a [Literal]>>,
    log: &'a mut Log,
}

impl<'a> Inquiry<'a> {
    fn variables(&mut self) {
        let names: Vec<Name> = self.settled.iter().map(|variable| variable.name).collect();
        for (rare, common) in suspects(&names, |at| self.settled[at].undeclared.is_some()) {
            let others = self.values_of(common);
            let shares_value = self.values_of(rare).iter().any(|v| others.contains(v));
            if shares_value && !self.depends(rare, common) && !self.depends(common, rare) {
                self.slip(names[rare], names[common], "the variable");
            }
        }
    }

    /// A variable that only conditions name, with another's values, is likely to be that other.
    fn conditions(&mut self) {
        let (stated, unstated): (Vec<usize>, Vec<usize>) =
            (0..self.settled.len()).partition(|&at| {
                self.settled[at].undeclared.is_none() || !self.lines_about[at].is_empty()
            });
        if unstated.is_empty() {
            return;
        }
        let (mut by_name, mut by_value) = (FxHashMap::default(), FxHashMap::default());
        for &at in stated.iter().rev() {
            by_name.insert(fold(self.settled[at].name.text), at);
            by_value.extend(self.values_of(at).into_iter().map(|value| (value, at)));
        }
        for at in unstated {
            let (name, values) = (self.settled[at].name, self.values_of(at));
            let (folded, distinctive) =
                (fold(name.text), values.iter().filter(|v| is_distinctive(v)));
            let alike = (cores(&folded).filter_map(|core| by_name.get(core)))
                .chain(distinctive.filter_map(|value| by_value.get(value)).take(1));
            let meant = alike.copied().find(|&other| {
                let others = self.values_of(other);
                values.iter().all(|value| others.contains(value)) && !self.depends(other, at)
            });
            match meant.map(|other| self.settled[other].name) {
                Some(meant) => self.slip(name, meant, "the variable"),
                // Its own lines may be among those that could not be read.
                None if !self.log.is_clean() => {}
                None => {
                    let text = format!("the variable `{}` occurs only in conditions", name.text);
                    self.log.note(name.mention.place, text);
                }
            }
        }
    }

    fn values(&mut self, at: usize, typed: bool) {
        let Some(names) = &self.settled[at].undeclared else {
            return;
        };
        let mut alike = slips_among(names);
        if typed {
            let values = self.values_of(at);
            alike.extend(abbreviations(&values));
            self.phrases(at, names, &values);
        }
        for (rare, common) in rare_first(names, alike, |_| true) {
            if !self.is_beside(at, rare, |other| other == common) {
                self.slip(names[rare], names[common], "the value");
            }
        }
    }

    /// Values that say "any", or name several others at once.
    fn phrases(&mut self, at: usize, names: &[Name], values: &[Cow<str>]) {
        for (value, text) in values.iter().enumerate() {
            let parts = alternatives(text);
            let is_part = |other: usize| parts.clone().any(|part| part == values[other]);
            let joins = parts.clone().nth(1).is_some()
                && parts
                    .clone()
                    .all(|part| values.iter().any(|other| other == part));
            let advice = if joins && !self.is_beside(at, value, is_part) {
                "looks like a choice among other values; write `a = b` in `prefer` or `a or b` in `when`"
            } else if is_shrug(text) && !self.is_beside(at, value, |other| other != value) {
                "looks like no value at all; leave it out"
            } else {
                continue;
            };
            let (Name { text, mention }, remedy) = (names[value], self.remedy);
            self.log.problem(
                mention.place,
                ErrorKind::Doubt.because(format!("`{text}` {advice}, or {remedy}")),
            );
        }
    }

    fn values_of(&self, at: usize) -> Few<Cow<'a, str>> {
        let values = &self.meanings.variables[Var::new(at)].values;
        values.iter().map(|value| fold(value)).collect()
    }

    fn named_on(&self, line: &[Literal]) -> impl Iterator<Item = (Var, Value)> {
        line.iter()
            .filter_map(|&literal| self.meanings.value(literal))
    }

    fn depends(&self, child: usize, parent: usize) -> bool {
        let mut named = self.lines_about[child]
            .iter()
            .flat_map(|line| self.named_on(line));
        named.any(|(var, _)| var.index() == parent)
    }

    /// Whether a line about the variable sets this value beside one of the others.
    fn is_beside(&self, at: usize, value: usize, is_other: impl Fn(usize) -> bool) -> bool {
        self.lines_about[at].iter().any(|line| {
            let own = || self.named_on(line).filter(|(var, _)| var.index() == at);
            own().any(|(_, v)| v.index() == value) && own().any(|(_, v)| is_other(v.index()))
        })
    }

    fn slip(&mut self, rare: Name, common: Name, what: &str) {
        let (rare_text, common_text, remedy) = (rare.text, common.text, self.remedy);
        let other = self.log.refer(rare.mention.place, common.mention.place);
        self.log.problem(
            rare.mention.place, ErrorKind::Doubt.because(format!("{what} `{rare_text}` looks like a slip for `{common_text}` ({other}); correct it, or {remedy}")));
    }
}

/// Pairs of a name and a commoner one a slip away, where the first is one agent's or much rarer.
pub fn suspects(names: &[Name], undeclared: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    if !(0..names.len()).any(&undeclared) {
        return Vec::new();
    }
    rare_first(names, slips_among(names), undeclared)
}

fn slips_among(names: &[Name]) -> Vec<(usize, usize)> {
    slips(&Vec::from_iter(names.iter().map(|name| name.text)))
}

/// Those of the pairs in which one name is one agent's or much rarer, with that name first.
fn rare_first(
    names: &[Name],
    pairs: Vec<(usize, usize)>,
    undeclared: impl Fn(usize) -> bool,
) -> Vec<(usize, usize)> {
    let usage = |at: usize| names[at].mention.usage;
    let standing = |at: usize| {
        let earlier = std::cmp::Reverse(names[at].mention.place);
        (!undeclared(at), usage(at).shared, usage(at).lines, earlier)
    };
    (pairs.into_iter())
        .map(|(a, b)| {
            if standing(a) < standing(b) {
                (a, b)
            } else {
                (b, a)
            }
        })
        .filter(|&(rare, common)| {
            undeclared(rare)
                && (!usage(rare).shared || usage(rare).lines <= usage(common).lines / 10)
        })
        .collect()
}
