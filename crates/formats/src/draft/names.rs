//! From spellings to names.

use std::hash::BuildHasher;

use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ErrorKind;
use crate::Few;
use crate::log::{Log, Place};
use crate::spelling::fold;

/// Where and how much a spelling or a name is used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mention {
    pub place: Place,
    pub usage: Usage,
    /// The declaration that it is in. Spellings in one declaration are distinct names.
    pub declared: Option<u32>,
}

impl Mention {
    pub fn at(place: Place) -> Self {
        Self {
            place,
            ..Self::default()
        }
    }
}

/// How many lines use something, and whether they are all one agent's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub lines: u32,
    agent: u32,
    pub shared: bool,
    /// Whether a list of alternatives has it.
    pub listed: bool,
}

impl Usage {
    /// One line of an agent.
    pub fn by(agent: u32) -> Self {
        Self {
            lines: 1,
            agent,
            ..Self::default()
        }
    }

    /// One line of observations, where no single author is to blame for a rare spelling.
    pub const OBSERVED: Self = Self {
        lines: 1,
        agent: 0,
        shared: true,
        listed: false,
    };

    /// One line of a list of alternatives.
    pub const LISTED: Self = Self {
        listed: true,
        ..Self::OBSERVED
    };

    #[inline]
    pub fn add(&mut self, other: Self) {
        if self.lines == 0 {
            *self = other;
        } else if other.lines > 0 {
            self.lines = self.lines.saturating_add(other.lines);
            self.listed |= other.listed;
            self.shared |= other.shared || self.agent != other.agent;
        }
    }
}

/// The distinct spellings of one kind of thing, numbered as they first appear.
#[derive(Clone, Default)]
pub struct Spellings(IndexMap<CompactString, Mention, FxBuildHasher>);

impl Spellings {
    #[inline]
    pub fn mention(&mut self, spelling: &str, place: Place) -> u32 {
        let known = self.0.get_index_of(spelling);
        known.unwrap_or_else(|| self.0.insert_full(spelling.into(), Mention::at(place)).0) as u32
    }

    pub fn find(&self, spelling: &str) -> Option<u32> {
        self.0.get_index_of(spelling).map(|at| at as u32)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn text(&self, spelling: u32) -> &str {
        (self.0.get_index(spelling as usize)).map_or("", |entry| entry.0)
    }

    pub fn get(&mut self, spelling: u32) -> &mut Mention {
        &mut self.0[spelling as usize]
    }

    pub fn all(&self) -> Vec<Name<'_>> {
        (self.0.iter().map(|(text, &mention)| Name { text, mention })).collect()
    }
}

/// A spelling; or a name, under its declared or else its commonest spelling.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub mention: Mention,
}

/// Groups spellings into names, in order of appearance, and gives each spelling's name.
pub fn group<'a>(spellings: &[Name<'a>], log: &mut Log) -> (Few<Name<'a>>, Few<u32>) {
    let merit = |at: usize| {
        let Mention {
            declared, usage, ..
        } = spellings[at].mention;
        (declared.is_some(), usage.lines)
    };
    let mut names = Few::<Name>::with_capacity(spellings.len());
    let (mut name_of, mut best) = (Few::<u32>::with_capacity(spellings.len()), Few::new());
    for (at, first) in firsts(spellings, log).into_iter().enumerate() {
        let Name { text, mention } = spellings[at];
        if first == at {
            name_of.push(names.len() as u32);
            names.push(spellings[at]);
            best.push(at);
            continue;
        }
        name_of.push(name_of[first]);
        let (name, best) = (
            &mut names[name_of[at] as usize],
            &mut best[name_of[at] as usize],
        );
        if merit(at) > merit(*best) {
            (name.text, *best) = (text, at);
        }
        name.mention.usage.add(mention.usage);
        name.mention.declared = name.mention.declared.or(mention.declared);
    }
    (names, name_of)
}

/// For each spelling, the position of the first one that stands for the same name.
fn firsts(spellings: &[Name], log: &mut Log) -> Few<usize> {
    let folded: Few<_> = spellings.iter().map(|name| fold(name.text)).collect();
    let hashes = folded.iter().map(|text| FxBuildHasher.hash_one(text));
    let mut sorted: Few<(u64, usize)> = hashes.zip(0..).collect();
    sorted.sort_unstable_by_key(|&(hash, at)| (hash, &folded[at], at));

    let mut firsts: Few<usize> = (0..spellings.len()).collect();
    let runs = sorted.chunk_by(|a, b| a.0 == b.0 && folded[a.1] == folded[b.1]);
    for run in runs.filter(|run| run.len() > 1) {
        let alike = run.iter().map(|&(_, at)| (at, spellings[at]));
        if !are_kept_apart(alike.clone().map(|entry| entry.1)) {
            alike.for_each(|(at, _)| firsts[at] = run[0].1);
            continue;
        }
        let mut exact = IndexMap::<&str, (usize, bool), FxBuildHasher>::default();
        for (at, Name { text, mention }) in alike {
            let (first, declared) = exact.entry(text).or_insert((at, false));
            firsts[at] = *first;
            *declared |= mention.declared.is_some();
        }
        for (text, (first, _)) in exact.into_iter().filter(|(_, (_, declared))| !declared) {
            let cause =
                "could be any of several declared names that differ only in case or spacing";
            log.problem(
                spellings[first].mention.place,
                ErrorKind::Name.because(format!("`{text}` {cause}")),
            );
        }
    }
    firsts
}

/// Whether one declaration has two of these spellings.
fn are_kept_apart<'a>(mut alike: impl Iterator<Item = Name<'a>>) -> bool {
    let mut first = FxHashMap::default();
    alike.any(|Name { text, mention }| {
        (mention.declared).is_some_and(|at| *first.entry(at).or_insert(text) != text)
    })
}
