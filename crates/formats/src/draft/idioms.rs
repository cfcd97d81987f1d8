//! What people write in a cell that is no new name: `don't mind`, `tea/coffee`, `if day=…`.
//! Every text here is folded.

/// What people write to say nothing.
const SHRUGS: [&str; 20] = [
    "-",
    "–",
    "—",
    "?",
    "*",
    "abstain",
    "any",
    "anything",
    "doesnt matter",
    "dont care",
    "dont know",
    "dont mind",
    "either",
    "idk",
    "indifferent",
    "n/a",
    "no opinion",
    "no preference",
    "not sure",
    "whatever",
];

/// Values that unrelated variables have in common, beside numbers and very short ones.
const COMMON: [&str; 16] = [
    "yes", "true", "false", "off", "none", "with", "without", "low", "medium", "high", "small",
    "large", "good", "bad", "early", "late",
];

pub fn is_shrug(value: &str) -> bool {
    SHRUGS.contains(&value.replace(['\'', '’', '.'], "").as_str())
}

/// The parts of `tea/coffee`.
pub fn alternatives(value: &str) -> impl Iterator<Item = &str> + Clone {
    value.split('/').map(str::trim)
}

/// Whether two variables that have this value are likely to be one.
pub fn is_distinctive(value: &str) -> bool {
    let mut words = value.split(|c: char| !c.is_alphabetic());
    words.any(|word| word.chars().count() > 2)
        && !value.contains(char::is_numeric)
        && !COMMON.contains(&value)
}

/// The name without a word or two at its start, or without its last: `day` for `only if day`, and
/// for `day is`.
pub fn cores(name: &str) -> impl Iterator<Item = &str> {
    let ends = name
        .match_indices(' ')
        .take(2)
        .map(|(at, _)| &name[at + 1..]);
    ends.chain(name.rsplit_once(' ').map(|(start, _)| start))
}

/// The pairs of positions at which one value is the other cut short within a word, as `thurs` is.
pub fn abbreviations(values: &[impl AsRef<str>]) -> Vec<(usize, usize)> {
    let bare = values.iter().map(|v| v.as_ref().trim_end_matches('.'));
    let mut sorted: Vec<(&str, usize)> = bare.zip(0..).collect();
    sorted.sort_unstable();
    let cuts = |short: &str, long: &str| {
        let is_word = |text: &str| !text.is_empty() && text.chars().all(char::is_alphabetic);
        let last_word = short.rsplit(' ').next().unwrap_or_default();
        is_word(last_word)
            && last_word.chars().count() > 2
            && long.strip_prefix(short).is_some_and(is_word)
    };
    (sorted.array_windows())
        .filter(|[short, long]| cuts(short.0, long.0))
        .map(|[short, long]| (short.1, long.1))
        .collect()
}
