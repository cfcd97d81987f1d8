//! Settles one variable's values.

use cpnet_core::limits::MAX_VALUES;
use cpnet_core::{Error, Value, name_key};

use super::names::{Mention, Name, group};
use crate::log::{Log, Place};
use crate::spelling::suggest;

/// One variable while its values are being settled. A slot is a position in `spellings`.
pub struct Domain<'a> {
    pub name: Name<'a>,
    pub spellings: Vec<(&'a str, Mention)>,
    pub declarations: Vec<(Vec<usize>, Place)>,
    pub values: Vec<Name<'a>>,
    pub value_of: Vec<Option<Value>>,
}

impl<'a> Domain<'a> {
    pub fn new(name: Name<'a>) -> Self {
        let (spellings, declarations, values, value_of) = Default::default();
        Self {
            name,
            spellings,
            declarations,
            values,
            value_of,
        }
    }

    pub fn is_declared(&self) -> bool {
        !self.declarations.is_empty()
    }

    /// Fills in `values`, which stay empty when there is no usable domain.
    pub fn settle(&mut self, log: &mut Log) {
        let variable = self.name.text;
        let (names, name_of) = group(self.spellings.iter().copied(), log);
        let order = self.order(&names, &name_of, log);
        if let Some(&extra) = order.get(MAX_VALUES) {
            log.problem(
                names[extra].mention.place,
                Error::TooManyValues(variable.to_owned()),
            );
            return;
        } else if order.is_empty() {
            log.problem(
                self.name.mention.place,
                Error::NoValues(variable.to_owned()),
            );
        }
        self.values = order.iter().map(|&at| names[at]).collect();
        let mut values = vec![None; names.len()];
        (order.iter().zip(Value::range(order.len())))
            .for_each(|(&at, value)| values[at] = Some(value));
        for (Name { text, mention }, _) in
            names.iter().zip(&values).filter(|entry| entry.1.is_none())
        {
            if mention.declared.is_none() && !log.is_full() {
                let hint = suggest(text, self.values.iter().map(|value| value.text));
                log.problem(
                    mention.place,
                    format!("`{variable}` has no value `{text}`{hint}"),
                );
            }
        }
        self.value_of = name_of.iter().map(|&at| values[at as usize]).collect();
    }

    /// The declared values in their order. Without one such order, values go by name.
    fn order(&self, names: &[Name], name_of: &[u32], log: &mut Log) -> Vec<usize> {
        let by_name = |mut order: Vec<usize>| {
            order.sort_by_cached_key(|&at| name_key(names[at].text));
            order
        };
        let listed = |slots: &[usize]| {
            slots
                .iter()
                .map(|&slot| name_of[slot] as usize)
                .collect::<Vec<_>>()
        };
        let Some(((first, first_place), others)) = self.declarations.split_first() else {
            return by_name((0..names.len()).collect());
        };
        let (first, variable) = (listed(first), self.name.text);
        let mut sorted = by_name(first.clone());
        let mut agreed = true;
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            let (variable, value) = (variable.to_owned(), names[pair[0]].text.to_owned());
            log.problem(*first_place, Error::RepeatedValue { variable, value });
            sorted.dedup();
            agreed = false;
        }
        for (slots, place) in others {
            agreed &= listed(slots) == first;
            if by_name(listed(slots)) != sorted {
                let earlier = log.refer(*place, *first_place);
                log.problem(
                    *place,
                    format!("`{variable}` is declared with other values on {earlier}"),
                );
            }
        }
        if agreed { first } else { sorted }
    }
}
