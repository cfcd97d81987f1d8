//! The cells of a statement: `when`, `prefer` and `outweighs`.

use std::borrow::Cow;

use super::{EQUALS, is_word, listed, name, pieces, split, split_by, value};
use crate::Few;
use crate::draft::Extreme;
use crate::spelling::{clean, fold};

pub const OTHERWISE: &str = "otherwise";
pub const THE_REST: &str = "the rest";

const RANKING: &str = "values from best to worst, as in `a > b`";
const CONDITIONS: &str = "`variable=value`, with commas between several";

/// What stands in the place of a value.
pub enum Word<'a> {
    Name(Cow<'a, str>),
    /// Text that holds operators, unless it turns out to be a name.
    Phrase(Cow<'a, str>),
    /// Text that ends in the `-` of `->`, unless it turns out to be a name.
    Arrow(Cow<'a, str>),
}

impl Word<'_> {
    pub fn text(&self) -> &str {
        let (Self::Name(text) | Self::Phrase(text) | Self::Arrow(text)) = self;
        text
    }
}

/// `variable=value` or `variable!=value`.
pub struct Test<'a> {
    pub variable: Cow<'a, str>,
    pub is_negated: bool,
    pub value: Word<'a>,
}

/// A phrase as `not` and `or` would divide it.
#[derive(Default)]
pub struct Wording<'a> {
    pub is_negated: bool,
    pub operands: Vec<Cow<'a, str>>,
    /// Whether an operand is in quotes, so that the whole cannot be a name.
    pub is_quoted: bool,
}

#[inline]
pub fn extreme(text: &str) -> Option<Extreme> {
    match text.len() {
        6 if text.eq_ignore_ascii_case("lowest") => Some(Extreme::Lowest),
        7 if text.eq_ignore_ascii_case("highest") => Some(Extreme::Highest),
        _ => None,
    }
}

/// Whether trimmed text could hold `not`, `or`, `lowest` or `highest`.
pub fn is_wordy(text: &str) -> bool {
    let mut words = words(text);
    let is = |word: &str, operator| word.eq_ignore_ascii_case(operator);
    let (Some(first), Some(mut last)) = (words.next(), words.next()) else {
        return extreme(text).is_some();
    };
    is(first, "not") || words.any(|next| is(std::mem::replace(&mut last, next), "or"))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    split_by(text, char::is_whitespace).filter(|word| !word.is_empty())
}

pub fn wording(text: &str) -> Result<Wording<'_>, String> {
    let mut words: Vec<&str> = words(text).collect();
    let is_negated = words.len() > 1 && words[0].eq_ignore_ascii_case("not");
    words.drain(..usize::from(is_negated));
    let (mut operands, mut is_quoted) = (Vec::new(), false);
    for operand in words.split(|word| word.eq_ignore_ascii_case("or")) {
        is_quoted |= operand.first().is_some_and(|word| word.starts_with('"'));
        operands.push(match operand {
            // The text is then a name, as `this or or that` is.
            [] => "".into(),
            [word] => name(word)?,
            _ => name(&operand.join(" "))?.into_owned().into(),
        });
    }
    if is_quoted && operands.iter().any(|operand| operand.is_empty()) {
        return Err(format!("a value is missing in `{text}`"));
    }
    Ok(Wording {
        is_negated,
        operands,
        is_quoted,
    })
}

/// Whether `take` accepts each trimmed piece between these signs. Nearly every cell is plain names,
/// which need no care for quotes or operators.
#[inline]
fn each_plain<'a>(text: &'a str, sign: u8, mut take: impl FnMut(&'a str) -> bool) -> bool {
    let mut start = 0;
    text.as_bytes().split(|&byte| byte == sign).all(|piece| {
        let piece = &text[start..start + piece.len()];
        start += piece.len() + 1;
        take(piece.trim_ascii())
    })
}

#[inline]
fn is_name(text: &str) -> bool {
    is_word(text) && extreme(text).is_none()
}

/// `a > b = c`, as its ranks.
pub fn ranking(text: &str) -> Result<Few<Word<'_>>, String> {
    let mut ranks = Few::new();
    let is_plain = each_plain(text, b'>', |word| {
        ranks.push(Word::Name(word.into()));
        is_name(word) && !word.ends_with('-')
    });
    if is_plain {
        return Ok(ranks);
    }
    ranks.clear();
    let mut pieces = pieces(text, ['>', '≻']).peekable();
    while let Some(piece) = pieces.next() {
        let is_arrow = piece.ends_with('-') && piece.trim() != "-" && pieces.peek().is_some();
        let piece = piece.trim_ascii();
        ranks.push(if is_arrow && !piece.starts_with('"') {
            Word::Arrow(piece.into())
        } else if equal_parts(piece).nth(1).is_some() {
            Word::Phrase(piece.trim().into())
        } else {
            ranked(piece).map_err(|cause| cause + &ranking_hint(text))?
        });
    }
    Ok(ranks)
}

/// The values of one rank: `a = b`.
pub fn equals(text: &str) -> Result<Vec<Word<'_>>, String> {
    let missing = || {
        format!(
            "a value is missing beside `{text}`; write `a > b` for better, and `a = b` for equal"
        )
    };
    (equal_parts(text))
        .map(|part| {
            if part.trim().is_empty() {
                Err(missing())
            } else {
                ranked(part)
            }
        })
        .collect()
}

/// A sign that starts a value, as in `~5 km`, is part of its name.
fn equal_parts(text: &str) -> impl Iterator<Item = &str> {
    let mut started = false;
    split_by(text, move |c| {
        let divides = c == '=' || started && EQUALS.contains(&c);
        started = !divides && (started || !c.is_whitespace());
        divides
    })
}

fn ranked(text: &str) -> Result<Word<'_>, String> {
    word(text.trim(), |name| value(name, RANKING))
}

/// `check` reads a name, or refuses the signs in it.
fn word<'a>(
    text: &'a str,
    check: impl Fn(&'a str) -> Result<Cow<'a, str>, String>,
) -> Result<Word<'a>, String> {
    if !is_wordy(text) {
        check(text).map(Word::Name)
    } else if words(text).any(|word| word.starts_with('"')) {
        Ok(Word::Phrase(text.into()))
    } else {
        check(text).map(Word::Phrase)
    }
}

/// The right form of a ranking that has other signs.
fn ranking_hint(text: &str) -> String {
    let signs = [',', ';', '→', '＞', '，', '\n', '<', '≺'];
    let mut values: Vec<&str> = split(text, signs).map(str::trim).collect();
    let rises = text.contains(['<', '≺']);
    if values.len() < 2 || values.contains(&"") || rises && text.contains(['>', '≻', ',', ';']) {
        return String::new();
    } else if rises {
        values.reverse();
    }
    match text.contains([',', '，', ';']) {
        true => format!(
            "; to rank them write `{}`, and if they are equal, `{}`",
            values.join(" > "),
            values.join(" = ")
        ),
        false => format!("; write `{}`", values.join(" > ")),
    }
}

pub fn is_otherwise(text: &str) -> bool {
    text.eq_ignore_ascii_case(OTHERWISE) || !text.is_ascii() && fold(text) == OTHERWISE
}

/// `a=x, b!=y`. `is_variable` knows the variables whose own names end in `!`.
pub fn conditions(text: &str, is_variable: impl Fn(&str) -> bool) -> Result<Few<Test<'_>>, String> {
    let mut tests = Few::new();
    let is_plain = each_plain(text, b',', |piece| {
        let at = piece.bytes().position(|byte| byte == b'=');
        let (variable, value) = at.map_or(("", ""), |at| (&piece[..at], &piece[at + 1..]));
        tests.push(Test {
            variable: variable.into(),
            is_negated: false,
            value: Word::Name(value.into()),
        });
        is_word(variable) && is_name(value)
    });
    if is_plain {
        return Ok(tests);
    }
    tests.clear();
    for piece in pieces(text, [',']) {
        tests.push(test(piece, &is_variable).map_err(|cause| cause + &condition_hint(piece))?);
    }
    Ok(tests)
}

fn test(text: &str, is_variable: impl Fn(&str) -> bool) -> Result<Test<'_>, String> {
    let mut sides = split(text, ['=']);
    let (Some(left), Some(right), None) = (sides.next(), sides.next(), sides.next()) else {
        return Err(format!(
            "expected {CONDITIONS}, but found `{}`",
            text.trim()
        ));
    };
    let negated = left
        .trim()
        .strip_suffix('!')
        .filter(|_| !is_variable(&clean(left)));
    Ok(Test {
        variable: listed(negated.unwrap_or(left), CONDITIONS)?,
        is_negated: negated.is_some(),
        value: word(right.trim(), |name| listed(name, CONDITIONS))?,
    })
}

/// The right form of a condition that is put in other words.
fn condition_hint(text: &str) -> String {
    let text = clean(text);
    let lower = text.to_ascii_lowercase();
    let signs = [
        (" is not ", "!="),
        ("≠", "!="),
        ("<>", "!="),
        ("==", "="),
        (" is ", "="),
        (":", "="),
    ];
    let joints = [" and ", ";", "&&", "&"];
    let mend = |sign: &str, with: &str| {
        let at = lower.find(sign)?;
        Some(format!(
            "; write `{}{with}{}`",
            text[..at].trim(),
            text[at + sign.len()..].trim()
        ))
    };
    let hint = match lower.replace("==", "").matches('=').count() {
        _ if lower == OTHERWISE => Some("; `otherwise` stands alone in `when`".to_owned()),
        _ if ["else", "or else", "default", "other", "the rest"].contains(&&*lower) => {
            Some("; for the rows that no other line ranks, write `otherwise`".to_owned())
        }
        0 => (signs.iter().find_map(|(sign, with)| mend(sign, with))).or(Some(
            "; an empty cell means always, and `a=x or y` either value".to_owned(),
        )),
        1 => None,
        _ => (joints.iter().find_map(|joint| mend(joint, ", "))).or(lower.contains(" or ").then(
            || "; write `a=x or y` for two values, and a line each for two variables".to_owned(),
        )),
    };
    hint.unwrap_or_default()
}

/// `garden, rooms`, or `None` for `the rest`.
pub fn outweighs(text: &str) -> Result<Option<Few<Cow<'_, str>>>, String> {
    const EXPECTED: &str = "variables between commas, or `the rest`";
    if !text.is_empty() && fold(text) == THE_REST {
        return Ok(None);
    }
    let names: Result<_, _> = pieces(text, [','])
        .map(|piece| value(piece, EXPECTED))
        .collect();
    names.map(Some)
}
