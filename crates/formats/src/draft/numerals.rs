//! Values that are numbers: which of them are one, and their order.

use cpnet_core::name_key;
use rustc_hash::FxHashMap;

use super::names::Name;
use crate::Few;
use crate::log::Log;

/// Makes one name of `2` and `2.0`, unless both are declared. If a line sets two such side by
/// side, as it may the versions `3.1` and `3.10`, all stay apart. `lines_of` gives the statements
/// that have a spelling.
pub fn join_equal<'l>(
    names: &mut Few<Name>,
    name_of: &mut [u32],
    lines_of: impl Fn(usize) -> &'l [u32],
    log: &mut Log,
) {
    if !names.iter().any(|name| name.text.contains(['.', ','])) {
        return;
    }
    let merit = |at: usize| {
        (
            names[at].mention.declared.is_some() || names[at].mention.usage.listed,
            names[at].mention.usage.lines,
            std::cmp::Reverse(names[at].text.len()),
        )
    };
    let keys: Vec<_> = names.iter().map(|name| key(name.text)).collect();
    let mut best = FxHashMap::default();
    for (at, key) in keys.iter().enumerate().filter(|entry| entry.1.is_some()) {
        let best = best.entry(key).or_insert(at);
        *best = if merit(at) > merit(*best) { at } else { *best };
    }
    let meant = |at: usize| best.get(&keys[at]).copied().filter(|_| !merit(at).0);
    let meant: Vec<usize> = (0..names.len()).map(|at| meant(at).unwrap_or(at)).collect();
    if (0..names.len()).all(|at| meant[at] == at) {
        return;
    }
    let mut seen = FxHashMap::default();
    for (spelling, &name) in name_of.iter().enumerate() {
        let is_beside = |line| *seen.entry((line, meant[name as usize])).or_insert(name) != name;
        if lines_of(spelling).iter().any(is_beside) {
            return;
        }
    }
    let (mut kept, mut position) = (Few::new(), vec![0; names.len()]);
    for at in (0..names.len()).filter(|&at| meant[at] == at) {
        position[at] = kept.len();
        kept.push(names[at]);
    }
    for at in (0..names.len()).filter(|&at| meant[at] != at) {
        let (Name { text, mention }, name) = (names[at], &mut kept[position[meant[at]]]);
        name.mention.usage.add(mention.usage);
        log.note(
            mention.place,
            format!("`{text}` is read as `{}`", name.text),
        );
    }
    (name_of.iter_mut()).for_each(|name| *name = position[meant[*name as usize]] as u32);
    *names = kept;
}

/// A number with its sign and unit, without thousands' commas and final zeros. `007` and `v1.10`
/// are labels.
fn key(name: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (start, end) = (name.find(is_digit)?, name.rfind(is_digit)? + 1);
    let (sign, digits, unit) = (&name[..start], &name[start..end], &name[end..]);
    let (whole, places) = digits.split_once('.').unwrap_or((digits, ""));
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
    let (whole, places) = match whole.split_once(',') {
        Some(_) if is_grouped && !whole.starts_with('0') => (whole.replace(',', ""), places),
        Some((whole, decimals)) if places.is_empty() => (whole.to_owned(), decimals),
        _ => (whole.to_owned(), places),
    };
    let is_number = whole.chars().chain(places.chars()).all(is_digit);
    (is_number && !sign.contains(char::is_alphabetic)).then(|| {
        format!(
            "{sign}{whole}.{}{}",
            places.trim_end_matches('0'),
            unit.to_lowercase()
        )
    })
}

/// Sorts positions by name, but with numbers first, from the lowest up.
pub fn sort(order: &mut [usize], names: &[Name]) {
    order.sort_by_cached_key(|&at| name_key(names[at].text));
    let has_digit = |at: &usize| names[*at].text.contains(|c: char| c.is_ascii_digit());
    let shape = |at: usize| {
        (names[at].text.bytes()).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte })
    };
    let is_uniform = || {
        order
            .iter()
            .all(|&at| shape(at).eq(shape(order[0])) && !names[at].text.contains(['-', '−', '/']))
    };
    if !order.iter().any(has_digit) || is_uniform() {
        return;
    }
    let (numeric, others): (Vec<usize>, Vec<usize>) = order.iter().copied().partition(has_digit);
    if let Ok(numbers) =
        cpnet_core::numbers(&Vec::from_iter(numeric.iter().map(|&at| names[at].text)))
        && numbers.len() > 1
    {
        let mut sorted: Vec<_> = numbers.into_iter().zip(numeric).collect();
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        let all = sorted.into_iter().map(|entry| entry.1).chain(others);
        order.iter_mut().zip(all).for_each(|(slot, at)| *slot = at);
    }
}
