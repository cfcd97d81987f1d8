//! Which names look alike, by their structure and so in any language.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::spelling::slips;

/// Longer names are not searched for others within them, and more extensions are a series.
const MOST: usize = 12;

/// What formatting and tallying leave around a name.
const STRAY: [char; 12] = ['*', '×', '_', '`', '•', '"', '“', '”', '[', ']', '{', '}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// The first is the second with stray marks.
    Marked,
    /// A slip, a name cut short, or a name with more marks or words.
    Close,
    /// Names of a few characters, or numbers, which are as often meant to differ.
    Faint,
}

type Pair = (usize, usize, Likeness);

/// The positions of folded names that look alike.
pub fn look_alikes(names: &[&str]) -> Vec<Pair> {
    let close = slips(names).into_iter().chain(cut_short(names));
    let mut pairs: Vec<Pair> = close.map(|(a, b)| (a, b, Likeness::Close)).collect();
    pairs.extend(
        short_slips(names)
            .chain(dates(names))
            .map(|(a, b)| (a, b, Likeness::Faint)),
    );
    pairs.extend(within(names));
    pairs.sort_unstable_by_key(|&(a, b, likeness)| (a.min(b), a.max(b), likeness));
    pairs.dedup_by_key(|&mut (a, b, _)| (a.min(b), a.max(b)));
    pairs
}

/// `thurs` and `thursday`.
fn cut_short(names: &[&str]) -> Vec<(usize, usize)> {
    let mut sorted: Vec<_> =
        (names.iter().map(|name| name.trim_end_matches('.')).zip(0..)).collect();
    sorted.sort_unstable();
    let is_word = |text: &str| !text.is_empty() && text.chars().all(char::is_alphabetic);
    let mut pairs = Vec::new();
    for (at, &(short, position)) in sorted.iter().enumerate() {
        let last_word = short.rsplit(' ').next().unwrap_or_default();
        if is_word(last_word) && last_word.chars().count() > 2 {
            let longer = sorted[at + 1..].iter().take(MOST);
            let longer = longer.filter(|long| long.0.strip_prefix(short).is_some_and(is_word));
            pairs.extend(longer.map(|long| (position, long.1)));
        }
    }
    pairs
}

/// `bus` and `bis`, or names of one or two ideographs that share one: too short to count as slips.
fn short_slips(names: &[&str]) -> impl Iterator<Item = (usize, usize)> {
    let mut keyed = Vec::new();
    for (position, &name) in names.iter().enumerate() {
        let count = name.chars().take(4).count();
        let letters = name.char_indices().map(|(at, c)| (at, at + c.len_utf8()));
        match count {
            _ if !name.chars().all(char::is_alphabetic) => {}
            3 => keyed.extend(letters.map(|(at, end)| ((&name[..at], &name[end..]), position))),
            1 | 2 if name.len() >= 3 * count => {
                keyed.extend(letters.map(|(at, end)| ((&name[at..end], ""), position)));
            }
            _ => {}
        }
    }
    sharing(keyed.into_iter())
}

/// `2027-05-31` and `5/31/27`.
fn dates(names: &[&str]) -> impl Iterator<Item = (usize, usize)> {
    let parts = |name: &str| {
        let parts = name
            .split(['-', '/', '.'])
            .map(|part| Some(part.parse::<u16>().ok()? % 100));
        let mut parts: [u16; 3] = parts.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        parts.sort_unstable();
        Some(parts)
    };
    let sign = |at: usize| names[at].chars().find(|c| !c.is_ascii_digit());
    let keyed = (0..names.len()).filter_map(move |at| Some((parts(names[at])?, at)));
    sharing(keyed).filter(move |&(a, b)| sign(a) != sign(b))
}

/// Pairs each position with the first few that have its key.
fn sharing<K: Eq + std::hash::Hash>(
    keyed: impl Iterator<Item = (K, usize)>,
) -> impl Iterator<Item = (usize, usize)> {
    let (mut earlier, mut pairs) = (FxHashMap::<K, Vec<usize>>::default(), Vec::new());
    for (key, at) in keyed {
        let earlier = earlier.entry(key).or_default();
        pairs.extend(earlier.iter().take(MOST).map(|&other| (at, other)));
        earlier.push(at);
    }
    pairs.into_iter().filter(|(a, b)| a != b)
}

/// Names that hold all the words of another, whatever their accents, spaces and marks.
fn within(names: &[&str]) -> Vec<Pair> {
    let words: Vec<_> = names.iter().map(|name| words(name)).collect();
    let mut plainest: Vec<usize> = (0..names.len()).collect();
    plainest.sort_by_key(|&at| names[at].len());
    let mut by_key = FxHashMap::default();
    for at in plainest {
        by_key.entry(words[at].concat()).or_insert(at);
    }
    let is_number = |word: &String| word.ends_with(' ');
    let mut pairs = Vec::new();
    for (long, own) in words
        .iter()
        .enumerate()
        .filter(|(_, own)| own.len() <= MOST)
    {
        for (start, end) in
            (0..own.len()).flat_map(|start| (start + 1..=own.len()).map(move |end| (start, end)))
        {
            let Some(&short) = by_key
                .get(&own[start..end].concat())
                .filter(|&&at| at != long)
            else {
                continue;
            };
            let mut extra = own[..start].iter().chain(&own[end..]);
            let around = names[long]
                .split_once(names[short])
                .map(|(a, b)| [a, b].concat());
            let is_marked = around.is_some_and(|around| {
                let is_bare = extra.clone().next().is_none();
                is_bare && around.contains(STRAY)
                    || around.contains(['*', '×']) && extra.clone().all(is_number)
            });
            let has_word =
                (words[short].iter()).any(|word| !is_number(word) && word.chars().count() > 1);
            let likeness = match (is_marked, has_word) {
                (true, true) => Likeness::Marked,
                // `2.5` does not hold `2`, nor `python 3.12` `python 3`.
                _ if own[start..end].iter().any(is_number) && extra.any(is_number) => continue,
                (_, true) => Likeness::Close,
                (_, false) => Likeness::Faint,
            };
            pairs.push((long, short, likeness));
        }
    }
    pairs
}

/// The runs of letters without accents, the runs of digits, which end in a space, and the signs
/// that tell `c` from `c++` and `<5` from `>5`.
fn words(name: &str) -> Vec<String> {
    #[derive(PartialEq)]
    enum Class {
        Letter,
        Digit,
        Sign,
        Other,
    }
    let class = |c: char| match c {
        _ if c.is_numeric() => Class::Digit,
        _ if c.is_alphabetic() || is_combining_mark(c) => Class::Letter,
        '+' | '#' | '<' | '>' | '≤' | '≥' => Class::Sign,
        _ => Class::Other,
    };
    let characters: Vec<char> = name
        .nfd()
        .filter(|c| !matches!(c, '\u{300}'..='\u{36f}'))
        .collect();
    let mut minus = if name.starts_with(['-', '−']) {
        "-"
    } else {
        ""
    };
    let runs = characters.chunk_by(|a, b| class(*a) == class(*b));
    let word = |run: &[char]| match class(run[0]) {
        Class::Other => None,
        Class::Digit => {
            let digits = String::from_iter(run);
            Some(format!(
                "{}{} ",
                std::mem::take(&mut minus),
                digits.trim_start_matches('0')
            ))
        }
        _ => Some(String::from_iter(run).nfc().collect()),
    };
    runs.filter_map(word).collect()
}
