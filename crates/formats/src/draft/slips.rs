//! Keeps a likely typo, or a turn of phrase, from quietly becoming a new variable or value.

use std::borrow::Cow;

use cpnet_core::{Value, Var};
use rustc_hash::FxHashMap;

use super::alike::{Likeness, look_alikes};
use super::doubts::{Doubt, Merge};
use super::names::{Mention, Name};
use super::vocabulary::{Literal, Meanings, Subject};
use crate::ErrorKind;
use crate::Few;
use crate::encoding::other_readings;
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
    pub remedy: &'static str,
    /// Whether these are statements in people's own words, and not records of outcomes.
    pub typed: bool,
}

/// Reports undeclared names that are likely slips for others. Two names that one line sets side
/// by side are meant to differ.
pub fn report_slips(settled: &[Settled], meanings: &Meanings, evidence: &Evidence, log: &mut Log) {
    if !log.encodings.is_empty() {
        report_encodings(
            &Vec::from_iter(settled.iter().map(|variable| variable.name)),
            log,
        );
        for values in settled
            .iter()
            .filter_map(|variable| variable.undeclared.as_ref())
        {
            report_encodings(values, log);
        }
    }
    if settled.iter().all(|variable| variable.undeclared.is_none()) {
        return;
    }
    let mut lines_about = vec![Vec::new(); settled.len()];
    let lines = (evidence.together)();
    for &(subject, literals) in &lines {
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
    let pairs: Vec<_> = (0..settled.len())
        .flat_map(|at| inquiry.values(at, evidence.typed))
        .collect();
    for pair in apart(pairs, &lines, meanings) {
        inquiry.report(pair, evidence.typed);
    }
}

/// Refuses names that are the same bytes, or the same text, in different encodings.
pub fn report_encodings(names: &[Name], log: &mut Log) {
    let mut first = FxHashMap::default();
    for name in names
        .iter()
        .filter(|name| !log.encodings.is_empty() && !name.text.is_ascii())
        .collect::<Vec<_>>()
    {
        let (text, place) = (name.text, name.mention.place);
        let readings = log
            .encodings
            .get(&place.file)
            .map(|encoding| other_readings(text, encoding));
        let readings = readings.into_iter().flatten().chain([text.to_owned()]);
        let owners =
            readings.map(|reading| *first.entry(reading.to_ascii_lowercase()).or_insert(name));
        if let Some(other) = owners.filter(|other| other.text != text).last() {
            let cause = format!(
                "`{text}` and `{}` ({}) look like one name in two encodings; save the text as UTF-8, or give --encoding",
                other.text,
                log.refer(place, other.mention.place)
            );
            log.problem(place, ErrorKind::Doubt.because(cause));
        }
    }
}

/// A value that looks like a commoner one.
struct Alike {
    var: Var,
    rare: Value,
    common: Value,
    likeness: Likeness,
}

/// The pairs that no line has both of.
fn apart(
    mut pairs: Vec<Alike>,
    lines: &[(Subject, &[Literal])],
    meanings: &Meanings,
) -> Vec<Alike> {
    let values = pairs
        .iter()
        .flat_map(|pair| [(pair.var, pair.rare), (pair.var, pair.common)]);
    let mut lines_of: FxHashMap<_, Vec<usize>> = values.map(|value| (value, Vec::new())).collect();
    for (at, (_, literals)) in lines.iter().enumerate().take_while(|_| !pairs.is_empty()) {
        for value in literals
            .iter()
            .filter_map(|&literal| meanings.value(literal))
        {
            lines_of.entry(value).and_modify(|own| own.push(at));
        }
    }
    pairs.retain(|pair| {
        let [rare, common] = [pair.rare, pair.common].map(|value| &lines_of[&(pair.var, value)]);
        rare.iter().all(|line| common.binary_search(line).is_err())
    });
    pairs
}

/// Variables and values are taken by their positions.
struct Inquiry<'a> {
    settled: &'a [Settled<'a>],
    meanings: &'a Meanings,
    remedy: &'static str,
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
            for value in self.values_of(at) {
                // A value that several variables have points to none of them.
                by_value
                    .entry(value)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(at));
            }
        }
        for at in unstated {
            let (name, values) = (self.settled[at].name, self.values_of(at));
            let (folded, distinctive) =
                (fold(name.text), values.iter().filter(|v| is_distinctive(v)));
            let alike = (cores(&folded).filter_map(|core| by_name.get(core))).chain(
                distinctive
                    .filter_map(|value| by_value.get(value)?.as_ref())
                    .take(1),
            );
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

    /// The variable's look-alike values. Records of outcomes are searched only for slips.
    fn values(&self, at: usize, typed: bool) -> Vec<Alike> {
        let (var, Some(names)) = (Var::new(at), &self.settled[at].undeclared) else {
            return Vec::new();
        };
        let has_all =
            |line: &&[Literal]| self.named_on(line).filter(|it| it.0 == var).count() == names.len();
        if self.lines_about[at].first().is_some_and(has_all) {
            return Vec::new();
        }
        let alike = |(rare, common, likeness): (usize, usize, _)| Alike {
            var,
            rare: Value::new(rare),
            common: Value::new(common),
            likeness,
        };
        if !typed {
            let pairs = suspects(names, |_| true).into_iter();
            return pairs
                .map(|(rare, common)| alike((rare, common, Likeness::Close)))
                .collect();
        }
        let folded = self.values_of(at);
        let pairs = look_alikes(&Vec::from_iter(folded.iter().map(Cow::as_ref))).into_iter();
        let ordered = pairs.map(|(a, b, likeness)| match likeness {
            Likeness::Marked => (a, b, likeness),
            _ if standing(names, a) < standing(names, b) => (a, b, likeness),
            _ => (b, a, likeness),
        });
        // A list of alternatives has its values side by side.
        let apart =
            ordered.filter(|&(a, b, _)| [a, b].iter().any(|&at| !names[at].mention.usage.listed));
        apart.map(alike).collect()
    }

    fn report(
        &mut self,
        Alike {
            var,
            rare,
            common,
            likeness,
        }: Alike,
        typed: bool,
    ) {
        let names = self.settled[var.index()]
            .undeclared
            .as_deref()
            .unwrap_or_default();
        let (Name { text, mention }, meant) = (names[rare.index()], names[common.index()]);
        if likeness == Likeness::Marked {
            let cause = format!(
                "`{text}` looks like `{}` with stray marks; remove them, or {}",
                meant.text, self.remedy
            );
            self.log
                .problem(mention.place, ErrorKind::Doubt.because(cause));
        } else if typed {
            self.log.doubts.push(Doubt {
                place: mention.place,
                text: self.describe(names[rare.index()], meant, "the value"),
                remedy: self.remedy,
                is_grave: likeness == Likeness::Close
                    && is_rare(names, rare.index(), common.index()),
                merge: Merge::Values(var, rare, common),
            });
        } else {
            self.slip(names[rare.index()], meant, "the value");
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

    fn describe(&self, rare: Name, common: Name, what: &str) -> String {
        let other = self.log.refer(rare.mention.place, common.mention.place);
        format!(
            "{what} `{}` looks like a slip for `{}` ({other})",
            rare.text, common.text
        )
    }

    fn slip(&mut self, rare: Name, common: Name, what: &str) {
        let cause = format!(
            "{}; correct it, or {}",
            self.describe(rare, common, what),
            self.remedy
        );
        self.log
            .problem(rare.mention.place, ErrorKind::Doubt.because(cause));
    }
}

/// Pairs of a name and a commoner one a slip away, where the first is one agent's or much rarer.
pub fn suspects(names: &[Name], undeclared: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    if !(0..names.len()).any(&undeclared) {
        return Vec::new();
    }
    let rank = |at| (!undeclared(at), standing(names, at));
    let pairs = slips(&Vec::from_iter(names.iter().map(|name| name.text))).into_iter();
    (pairs.map(|(a, b)| if rank(a) < rank(b) { (a, b) } else { (b, a) }))
        .filter(|&(rare, common)| undeclared(rare) && is_rare(names, rare, common))
        .collect()
}

/// The greater, the less likely a slip. No two names have the same.
fn standing(names: &[Name], at: usize) -> impl Ord {
    let Mention { usage, place, .. } = names[at].mention;
    (
        usage.listed,
        usage.shared,
        usage.lines,
        std::cmp::Reverse((place, at)),
    )
}

fn is_rare(names: &[Name], rare: usize, common: usize) -> bool {
    let [rare, common] = [rare, common].map(|at| names[at].mention.usage);
    !rare.shared || rare.lines <= common.lines / 10
}

/// Whether two variables that have this value are likely to be one. Unrelated ones share numbers
/// and short words.
fn is_distinctive(value: &str) -> bool {
    let mut words = value.split(|c: char| !c.is_alphabetic());
    words.any(|word| word.chars().count() > 3) && !value.contains(char::is_numeric)
}

/// The name without a word or two at its start, or without its last: `day` for `only if day`, and
/// for `day is`.
fn cores(name: &str) -> impl Iterator<Item = &str> {
    let ends = name
        .match_indices(' ')
        .take(2)
        .map(|(at, _)| &name[at + 1..]);
    ends.chain(name.rsplit_once(' ').map(|(start, _)| start))
}
