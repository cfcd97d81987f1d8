//! When two spellings are one name, and when one is a slip for the other.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

/// Longer names are not searched for slips, which costs the square of their length.
const LONGEST_TYPED: usize = 48;

/// The text without stray spaces or invisible characters, and with composed accents.
pub fn clean(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Cow::Borrowed(text);
    }
    let text = text.trim();
    if text
        .bytes()
        .all(|byte| byte.is_ascii_graphic() || byte == b' ')
        && !text.contains("  ")
    {
        return Cow::Borrowed(text);
    }
    let invisible = |c: char| {
        matches!(
            c,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
        ) || c.is_control() && !c.is_whitespace()
    };
    let visible: String = text.chars().filter(|&c| !invisible(c)).nfc().collect();
    Cow::Owned(visible.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// What all spellings of one name have in common.
pub fn fold(text: &str) -> Cow<'_, str> {
    match clean(text) {
        plain
            if plain
                .bytes()
                .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) =>
        {
            plain
        }
        ascii if ascii.is_ascii() => Cow::Owned(ascii.to_ascii_lowercase()),
        // Capitals first, so that `ß` meets `SS`.
        other => Cow::Owned(narrow(&other.to_uppercase().to_lowercase())),
    }
}

/// Full-width letters and digits, which East Asian keyboards type, as the ordinary ones, and no
/// marks of direction.
fn narrow(text: &str) -> String {
    let ordinary = |c| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        other => other,
    };
    let is_seen =
        |c: &char| !matches!(c, '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(is_seen).map(ordinary).collect()
}

/// Whether two names are one slip of the finger apart. Names that differ in a digit or in a
/// lone letter, such as `room 1` and `room 2` or `plan a` and `plan b`, are meant to.
pub fn is_slip(a: &str, b: &str) -> bool {
    let (a, b) = (fold(a), fold(b));
    let (a_length, b_length) = (a.chars().count(), b.chars().count());
    if a_length.abs_diff(b_length) > 1 {
        return false;
    }
    let digits = |name: &str| name.chars().filter(|c| c.is_numeric()).collect::<String>();
    let stem = |name: &str| {
        let words = name.split(|c: char| !c.is_alphabetic());
        words
            .filter(|word| word.chars().count() > 1)
            .collect::<String>()
    };
    let marks = |name: &str| {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .collect::<String>()
    };
    // One letter changes most short words into other words: `car`, `bar`.
    let shortest = if a_length == b_length && strsim::levenshtein(&a, &b) == 1 {
        4
    } else {
        3
    };
    (shortest..=LONGEST_TYPED).contains(&a_length.max(b_length))
        && strsim::osa_distance(&a, &b) == 1
        && digits(&a) == digits(&b)
        && (stem(&a) != stem(&b) || !stem(&a).is_empty() && marks(&a) == marks(&b))
}

/// The pairs of positions whose names are a slip apart. Such names are equal once each has lost
/// at most one character (Mor and Fraenkel, 1982), which saves comparing every two.
pub fn slips(names: &[&str]) -> Vec<(usize, usize)> {
    let mut keys = Vec::new();
    for (position, name) in names
        .iter()
        .enumerate()
        .filter(|entry| entry.1.len() <= 4 * LONGEST_TYPED)
    {
        let name = fold(name);
        // Without a word of two letters there is no slip, which spares numbered names.
        if !name
            .chars()
            .zip(name.chars().skip(1))
            .any(|(a, b)| a.is_alphabetic() && b.is_alphabetic())
        {
            continue;
        }
        keys.push((FxBuildHasher.hash_one(&*name), position));
        for (at, lost) in name.char_indices().filter(|(_, c)| !c.is_numeric()) {
            let rest = [&name[..at], &name[at + lost.len_utf8()..]].concat();
            keys.push((FxBuildHasher.hash_one(&*rest), position));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    let mut pairs = Vec::new();
    for alike in keys.chunk_by(|a, b| a.0 == b.0) {
        // Names that all differ in one place from many others are a series, not slips.
        for (at, a) in alike.iter().enumerate().filter(|_| alike.len() <= 8) {
            pairs.extend(alike[at + 1..].iter().map(|b| (a.1, b.1)));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs.retain(|&(a, b)| is_slip(names[a], names[b]));
    pairs
}

/// The end of a message about an unknown name: the nearest known one, or else a few of them.
pub fn suggest<'a>(unknown: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let start = |name: &str| fold(name).chars().take(LONGEST_TYPED).collect::<String>();
    let unknown = start(unknown);
    let distances = known
        .clone()
        .map(|name| (strsim::osa_distance(&unknown, &start(name)), name));
    match distances.min_by_key(|entry| entry.0) {
        Some((distance, name)) if 3 * distance <= unknown.chars().count() + 1 => {
            format!("; did you mean `{name}`?")
        }
        Some(_) => {
            let more = if known.clone().nth(8).is_some() {
                ", …"
            } else {
                ""
            };
            format!(
                "; expected one of `{}`{more}",
                known.take(8).collect::<Vec<_>>().join("`, `")
            )
        }
        None => String::new(),
    }
}
