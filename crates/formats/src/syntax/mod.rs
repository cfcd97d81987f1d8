//! The little language inside cells and on the command line: `a=x, b=y`, `x > y`, and numbers.

mod statement;

use std::borrow::Cow;

use cpnet_core::Fraction;

use crate::Few;
use crate::spelling::{clean, fold};

pub use statement::{
    OTHERWISE, THE_REST, Word, Wording, conditions, equals, extreme, is_otherwise, outweighs,
    ranking, wording,
};

/// The signs between values of equal rank.
const EQUALS: [char; 4] = ['=', '~', '∼', '≈'];

/// What a spreadsheet shows in place of a value that it could not compute.
const SPREADSHEET_ERRORS: [&str; 8] = [
    "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!",
];

/// Signs that people use between values, and that an unquoted value therefore cannot hold.
const OTHER_RELATIONS: [char; 10] = ['<', '≺', '≥', '≽', '~', ';', '→', '＞', '，', '\n'];

/// Whether the text is a name as it stands. Most are, and need none of the care below.
#[inline]
fn is_word(text: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    !text.is_empty() && text.bytes().all(plain)
}

/// Splits at the separators that are not inside a quoted name.
#[inline]
pub fn split<const N: usize>(text: &str, separators: [char; N]) -> impl Iterator<Item = &str> {
    split_by(text, move |c| separators.contains(&c))
}

#[inline]
fn split_by(text: &str, mut divides: impl FnMut(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut quoted, mut may_open, mut word) = (false, true, String::new());
    let plain = !text.contains('"');
    text.split(move |c: char| {
        if !plain {
            // A quote opens a name only at its start, or doubles the one that seemed to close it.
            if c == '"' && (quoted || may_open) {
                (quoted, may_open) = (!quoted, true);
            } else if !quoted && c.is_whitespace() {
                may_open |= ["or", "not"]
                    .iter()
                    .any(|operator| word.eq_ignore_ascii_case(operator));
                word.clear();
            } else if !quoted {
                may_open = matches!(c, ',' | '>' | '≻') || EQUALS.contains(&c);
                if may_open { word.clear() } else { word.push(c) }
            }
        }
        !quoted && divides(c)
    })
}

/// A name that fills a cell, or the text between separators.
pub fn name(text: &str) -> Result<Cow<'_, str>, String> {
    if is_word(text) {
        return Ok(text.into());
    }
    let text = text.trim();
    let name = match text.strip_prefix('"') {
        Some(rest) => match rest
            .strip_suffix('"')
            .filter(|inner| !inner.replace("\"\"", "").contains('"'))
        {
            Some(inner) => Cow::Owned(inner.replace("\"\"", "\"")),
            None => return Err(format!("the quotes in `{text}` do not enclose one name")),
        },
        None if text.starts_with('#') && SPREADSHEET_ERRORS.contains(&text) => {
            return Err(format!("`{text}` is a spreadsheet's error, not a name"));
        }
        None => clean(text),
    };
    if name.is_empty() {
        Err("a name is missing".to_owned())
    } else {
        Ok(name)
    }
}

/// A name within a list, which needs quotes to hold a separator.
fn listed<'a>(text: &'a str, expected: &str) -> Result<Cow<'a, str>, String> {
    let text = text.trim();
    match text.chars().find(|c| matches!(c, ',' | '=' | '>' | '≻')) {
        Some(sign) if !text.starts_with('"') => Err(misplaced(sign, text, expected)),
        _ => name(text).map_err(|cause| format!("{cause}; expected {expected}")),
    }
}

fn misplaced(sign: char, text: &str, expected: &str) -> String {
    let (sign, text) = (sign.escape_debug(), text.replace('\n', "\\n"));
    format!(
        "expected {expected}, but `{text}` holds `{sign}`; a name that does goes in double quotes"
    )
}

/// A variable's name and a value's.
type Assignment<'a> = (Cow<'a, str>, Cow<'a, str>);

/// `a, b, c`.
pub fn list(text: &str) -> Result<Few<Cow<'_, str>>, String> {
    let mut values = Few::new();
    for piece in pieces(text, [',']) {
        values.push(value(piece, "values between commas, as in `a, b`")?);
    }
    Ok(values)
}

/// A name among others, which needs quotes to hold a sign that people put between values.
#[inline]
fn value<'a>(text: &'a str, expected: &str) -> Result<Cow<'a, str>, String> {
    if is_word(text.trim_ascii()) {
        return Ok(text.trim_ascii().into());
    }
    let text = text.trim();
    // A leading sign, as in `<5 km`, is part of the name.
    match text.chars().skip(1).find(|c| OTHER_RELATIONS.contains(c)) {
        Some(sign) if !text.starts_with('"') => Err(misplaced(sign, text, expected)),
        _ => listed(text, expected),
    }
}

/// The parts of a list, of which blank text has none.
#[inline]
pub fn pieces<const N: usize>(text: &str, separators: [char; N]) -> impl Iterator<Item = &str> {
    let blank = text.chars().all(char::is_whitespace);
    split(text, separators).filter(move |_| !blank)
}

/// `variable=value`.
pub fn assignment(text: &str) -> Result<Assignment<'_>, String> {
    const EXPECTED: &str = "`variable=value`, with commas between several";
    match text.trim_ascii().split_once(['=']) {
        Some((left, right)) if is_word(left) && is_word(right) => {
            return Ok((left.into(), right.into()));
        }
        _ => {}
    }
    let mut sides = split(text, ['=']);
    match (sides.next(), sides.next(), sides.next()) {
        (Some(left), Some(right), None) => Ok((listed(left, EXPECTED)?, listed(right, EXPECTED)?)),
        _ => Err(format!("expected {EXPECTED}, but found `{}`", text.trim())),
    }
}

/// A name as it is written within a list: in quotes wherever it would otherwise read back as
/// something else, or a spreadsheet would take it for a formula.
pub fn quote(name: &str) -> Cow<'_, str> {
    if name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && is_word(name)
        && extreme(name).is_none()
    {
        return Cow::Borrowed(name);
    }
    let plain = clean(name) == name
        && fold(name) != THE_REST
        && !name.starts_with(['+', '-', '@', '#', '\''])
        && !name.contains([',', '=', '>', '≻', '"'])
        && !name.contains(OTHER_RELATIONS)
        && !name.ends_with('!')
        && !could_be_operators(name);
    if plain {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(quoted(name))
    }
}

/// A name that fills a cell, where a spreadsheet would also turn `007` or `1-2` into a number or
/// a date.
pub fn quote_alone(name: &str) -> Cow<'_, str> {
    let whole = name.len() < 12 && name.parse::<u64>().is_ok_and(|n| n.to_string() == name);
    if name.starts_with(|c: char| c.is_ascii_digit() || c == '.') && !whole {
        return Cow::Owned(quoted(name));
    }
    quote(name)
}

/// Whether a name reads the same as other values with operators between them.
pub fn could_be_operators(name: &str) -> bool {
    name.contains(EQUALS) || statement::is_wordy(&clean(name))
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A number as people type it: also with a decimal comma, or as a percentage.
pub fn number(text: &str) -> Result<Fraction, String> {
    if let Ok(number) = text.parse() {
        return Ok(number);
    }
    let plain = fold(text);
    let (digits, scale) = match plain.strip_suffix('%') {
        Some(digits) => (digits.trim_end(), 100),
        None => (&*plain, 1),
    };
    match digits.replace(',', ".").parse::<Fraction>() {
        Ok(number) => Ok(number / Fraction::from(scale)),
        Err(cause) => Err(format!("`{text}` is not a number: {cause}")),
    }
}

/// A weight. Unlike a probability it can be in the thousands, so `1,250` is ambiguous, and so is
/// `1.250` in a table from a place that writes decimal commas.
pub fn weight(text: &str, decimal_commas: bool) -> Result<Fraction, String> {
    let weight = number(text)?;
    let marks: &[char] = if decimal_commas { &[',', '.'] } else { &[','] };
    match text.split_once(marks) {
        Some((whole, places))
            if (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && places.len() == 3
                && places.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            Err(format!(
                "the weight `{text}` is ambiguous; write `{whole}{places}` or `{text}0`"
            ))
        }
        _ => Ok(weight),
    }
}
