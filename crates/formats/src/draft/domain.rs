//! Settles one variable's values.

use cpnet_core::limits::MAX_VALUES;
use cpnet_core::{Error, Value};

use super::names::{Name, group};
use super::numerals;
use crate::ErrorKind;
use crate::Few;
use crate::log::{Log, Place};
use crate::spelling::suggest;

/// A list of a variable's values, as positions among their spellings.
pub type Declaration = (Few<usize>, Place);

/// A variable's values, which are none when it has no usable domain.
#[derive(Default)]
pub struct Domain<'a> {
    pub values: Few<Name<'a>>,
    /// What each spelling stands for.
    pub value_of: Few<Option<Value>>,
}

impl<'a> Domain<'a> {
    /// `lines_of` gives the statements that have a spelling.
    pub fn settle<'l>(
        variable: Name,
        spellings: &[Name<'a>],
        declarations: &[Declaration],
        lines_of: impl Fn(usize) -> &'l [u32],
        log: &mut Log,
    ) -> Self {
        let (mut names, mut name_of) = group(spellings, log);
        numerals::join_equal(&mut names, &mut name_of, lines_of, log);
        let order = order(variable.text, &names, &name_of, declarations, log);
        if order.len() > MAX_VALUES {
            // Names are in order of appearance.
            let place =
                (declarations.first()).map_or(names[MAX_VALUES].mention.place, |first| first.1);
            let cause = Error::TooManyValues(variable.text.to_owned());
            log.problem(place, cause);
            return Self::default();
        } else if order.is_empty() {
            log.problem(
                variable.mention.place,
                Error::NoValues(variable.text.to_owned()),
            );
        }
        let values: Few<Name> = order.iter().map(|&at| names[at]).collect();
        let mut meant = Few::from_elem(None, names.len());
        for (&at, value) in order.iter().zip(Value::range(order.len())) {
            meant[at] = Some(value);
        }
        for (Name { text, mention }, value) in names.iter().zip(&meant) {
            if value.is_none() && mention.declared.is_none() && !log.is_full() {
                let hint = suggest(text, values.iter().map(|value| value.text));
                let cause = format!("`{}` has no value `{text}`{hint}", variable.text);
                log.problem(mention.place, ErrorKind::Name.because(cause));
            }
        }
        let value_of = name_of.iter().map(|&at| meant[at as usize]).collect();
        Self { values, value_of }
    }
}

/// The declared values in their order. Without one such order, values go by number or name.
fn order(
    variable: &str,
    names: &[Name],
    name_of: &[u32],
    declarations: &[Declaration],
    log: &mut Log,
) -> Few<usize> {
    let by_name = |mut order: Few<usize>| {
        numerals::sort(&mut order, names);
        order
    };
    let listed =
        |slots: &[usize]| -> Few<_> { slots.iter().map(|&at| name_of[at] as usize).collect() };
    let sorted = |slots: &[usize]| {
        let mut set = listed(slots);
        set.sort_unstable();
        set
    };
    let Some(((first, first_place), others)) = declarations.split_first() else {
        return by_name((0..names.len()).collect());
    };
    let (order, mut set, mut agreed) = (listed(first), sorted(first), true);
    if let Some(&[twice, _]) = set.array_windows().find(|[a, b]| a == b) {
        let (variable, value) = (variable.to_owned(), names[twice].text.to_owned());
        log.problem(*first_place, Error::RepeatedValue { variable, value });
        set.dedup();
        agreed = false;
    }
    for (slots, place) in others {
        agreed &= listed(slots) == order;
        if sorted(slots) != set {
            let earlier = log.refer(*place, *first_place);
            log.problem(
                *place,
                ErrorKind::Name.because(format!(
                    "`{variable}` is declared with other values on {earlier}"
                )),
            );
        }
    }
    if agreed { order } else { by_name(set) }
}
