//! From spellings to names.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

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

/// How many lines use something, and whether they are all one agent's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub lines: u32,
    agent: u32,
    pub shared: bool,
}

impl Usage {
    /// One line of an agent.
    pub fn by(agent: u32) -> Self {
        Self {
            lines: 1,
            agent,
            shared: false,
        }
    }

    /// One line of observations, where no single author is to blame for a rare spelling.
    pub const OBSERVED: Self = Self {
        lines: 1,
        agent: 0,
        shared: true,
    };

    #[inline]
    pub fn add(&mut self, other: Self) {
        if self.lines == 0 {
            *self = other;
        } else if other.lines > 0 {
            self.lines = self.lines.saturating_add(other.lines);
            self.shared |= other.shared || self.agent != other.agent;
        }
    }
}

/// The distinct spellings of one kind of thing, numbered as they first appear.
#[derive(Default)]
pub struct Spellings(IndexMap<Box<str>, Mention, FxBuildHasher>);

impl Spellings {
    #[inline]
    pub fn mention(&mut self, spelling: &str, place: Place) -> u32 {
        let new = Mention {
            place,
            ..Mention::default()
        };
        let known = self.0.get_index_of(spelling);
        known.unwrap_or_else(|| self.0.insert_full(spelling.into(), new).0) as u32
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn text(&self, spelling: u32) -> &str {
        self.0
            .get_index(spelling as usize)
            .map_or("", |entry| entry.0)
    }

    pub fn get(&mut self, spelling: u32) -> &mut Mention {
        &mut self.0[spelling as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Mention)> {
        self.0.iter().map(|(text, mention)| (&**text, *mention))
    }
}

/// A name, under its declared or else its commonest spelling.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub mention: Mention,
}

/// Groups spellings into names, in order of appearance, and gives each spelling's name.
pub fn group<'a>(
    spellings: impl Iterator<Item = (&'a str, Mention)>,
    log: &mut Log,
) -> (Vec<Name<'a>>, Vec<u32>) {
    let spellings: Vec<_> = spellings
        .map(|(text, mention)| (text, fold(text), mention))
        .collect();
    let kept_apart = kept_apart(&spellings);
    let mut names = IndexMap::<_, (Name, Mention), FxBuildHasher>::default();
    let mut name_of = Vec::with_capacity(spellings.len());
    for &(text, ref folded, mention) in &spellings {
        let entry = names.entry((&**folded, kept_apart.contains(&**folded).then_some(text)));
        name_of.push(entry.index() as u32);
        let unused = Mention {
            usage: Usage::default(),
            ..mention
        };
        let (name, best) = entry.or_insert((
            Name {
                text,
                mention: unused,
            },
            mention,
        ));
        let merit = |mention: &Mention| (mention.declared.is_some(), mention.usage.lines);
        if merit(&mention) > merit(best) {
            (name.text, *best) = (text, mention);
        }
        name.mention.usage.add(mention.usage);
        name.mention.declared = name.mention.declared.or(mention.declared);
    }
    for ((_, exact), (Name { text, mention }, _)) in &names {
        if exact.is_some() && mention.declared.is_none() {
            let cause =
                "could be any of several declared names that differ only in case or spacing";
            log.problem(mention.place, format!("`{text}` {cause}"));
        }
    }
    (names.into_values().map(|entry| entry.0).collect(), name_of)
}

/// The folded forms that one declaration spells in several ways.
fn kept_apart<'a>(spellings: &'a [(&str, Cow<str>, Mention)]) -> FxHashSet<&'a str> {
    let mut first = FxHashMap::default();
    let clashes = spellings.iter().filter(|(text, folded, mention)| {
        mention
            .declared
            .is_some_and(|at| *first.entry((at, &**folded)).or_insert(*text) != *text)
    });
    clashes.map(|entry| &*entry.1).collect()
}
