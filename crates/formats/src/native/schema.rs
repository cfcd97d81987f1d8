//! What a native file holds, borrowed from its text so that each name knows its line.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use smallvec::SmallVec;

/// As much as every version of the format has in common.
#[derive(Deserialize)]
pub struct Versioned {
    pub version: u64,
    #[serde(default)]
    pub kind: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct File<'a> {
    pub version: u64,
    pub kind: Text<'a>,
    #[serde(default)]
    pub variables: Vec<Variable<'a>>,
    #[serde(default)]
    pub tables: Tables<'a>,
    #[serde(default)]
    pub sums: Entries<'a, Vec<Term<'a>>>,
    #[serde(default)]
    pub agents: Vec<Agent<'a>>,
    #[serde(default)]
    pub pairs: Vec<Pair<'a>>,
}

pub type Tables<'a> = Entries<'a, Vec<Row<'a>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Variable<'a> {
    pub name: Text<'a>,
    pub values: Vec<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Row<'a> {
    #[serde(default)]
    pub when: Entries<'a, Names<'a>>,
    #[serde(default)]
    pub unless: Option<Box<Entries<'a, Names<'a>>>>,
    #[serde(default)]
    pub otherwise: bool,
    #[serde(default)]
    pub prefer: Option<OneOrMore<'a, SmallVec<[Names<'a>; 2]>>>,
    #[serde(default)]
    pub not: Option<Box<Names<'a>>>,
    #[serde(default)]
    pub outweighs: Option<Box<Names<'a>>>,
    #[serde(default)]
    pub probability: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Term<'a> {
    pub weight: Text<'a>,
    pub rows: Vec<Row<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Agent<'a> {
    pub name: Text<'a>,
    #[serde(default)]
    pub weight: Option<Text<'a>>,
    #[serde(default)]
    pub tables: Tables<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Pair<'a> {
    pub better: Entries<'a, Text<'a>>,
    pub worse: Entries<'a, Text<'a>>,
}

/// A string, or a number as it prints.
pub struct Text<'a>(pub Cow<'a, str>);

impl AsRef<str> for Text<'_> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// A [`Text`], or a list.
pub enum OneOrMore<'a, L> {
    One(Text<'a>),
    More(L),
}

pub type Names<'a> = OneOrMore<'a, Box<[Text<'a>]>>;

impl<'a> Names<'a> {
    pub fn all(&self) -> &[Text<'a>] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(list) => list,
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_any(Either::<IgnoredAny>(PhantomData))? {
            OneOrMore::One(text) => Ok(text),
            OneOrMore::More(_) => Err(Error::invalid_type(Unexpected::Seq, &SCALAR)),
        }
    }
}

impl<'de: 'a, 'a, L: Deserialize<'de>> Deserialize<'de> for OneOrMore<'a, L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Either(PhantomData))
    }
}

const SCALAR: &str = "text in double quotes, or a number";

struct Either<'a, L>(PhantomData<(Text<'a>, L)>);

impl<'de: 'a, 'a, L: Deserialize<'de>> Visitor<'de> for Either<'a, L> {
    type Value = OneOrMore<'a, L>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(SCALAR)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(OneOrMore::One(Text(text.into())))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(OneOrMore::One(Text(text.to_owned().into())))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(list)).map(OneOrMore::More)
    }
}

/// A map that keeps its order and its repeated keys.
pub struct Entries<'a, V>(pub SmallVec<[(Text<'a>, V); 3]>);

impl<V> Default for Entries<'_, V> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Entries<'a, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<'a, V>(PhantomData<(Text<'a>, V)>);
        impl<'de: 'a, 'a, V: Deserialize<'de>> Visitor<'de> for Collect<'a, V> {
            type Value = SmallVec<[(Text<'a>, V); 3]>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map whose keys are variables")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        deserializer
            .deserialize_map(Collect(PhantomData))
            .map(Entries)
    }
}
