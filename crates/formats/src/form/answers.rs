//! What sort of answers a lone column holds, judged from all of them together.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::column::Column;
use crate::draft::is_missing;
use crate::spelling::fold;
use crate::syntax;

/// An issue's values, folded.
pub type Declared<'a> = FxHashSet<Cow<'a, str>>;

/// More options than this, most of them with one supporter, are not a list to choose from.
const MOST_UNSHARED: usize = 12;

pub enum Prose {
    /// The header asks for comments.
    Comments,
    /// The answers are sentences, or nearly all differ.
    Likely,
    /// They are short and few, but no two agree.
    Possible,
}

/// `a > b`, but not `> 5 km`.
pub fn is_ranking(cell: &str) -> bool {
    let mut ranks = syntax::split(cell, ['>', '≻']).map(str::trim);
    cell.contains(['>', '≻'])
        && ranks.next() != Some("")
        && ranks.next().is_some_and(|next| !next.is_empty())
}

/// Whether somebody typed the cell as a statement, rather than picked it from a list.
pub fn is_typed(cell: &str) -> bool {
    is_ranking(cell)
        || [" = ", " < "].iter().any(|sign| cell.contains(sign))
        || syntax::extreme(cell).is_some()
}

pub fn parts(cell: &str, separator: char) -> impl Iterator<Item = &str> {
    (syntax::split(cell, [separator]).map(str::trim)).filter(|part| !part.is_empty())
}

/// What divides the column's lists, if it has any. Options hold commas too, so those count only
/// where their parts are seen to be options. `is_expected` is the user's word that there are lists.
pub fn separator(column: &Column, declared: &Declared, is_expected: bool) -> Option<char> {
    let cells =
        (column.distinct()).filter(|cell| !declared.contains(&fold(cell)) && !is_typed(cell));
    let with =
        |sign| (cells.clone()).filter(move |cell| syntax::split(cell, [sign]).nth(1).is_some());
    if with(';').next().is_some() {
        return Some(';');
    }
    with(',').next()?;
    let firsts = column.distinct().filter_map(|cell| parts(cell, ',').next());
    let firsts: FxHashSet<_> = firsts.map(fold).collect();
    let is_option = |part: &str| firsts.contains(&fold(part)) || declared.contains(&fold(part));
    let is_answer = |part: &str| is_expected && column.texts.contains_key(part);
    with(',')
        .any(|cell| parts(cell, ',').skip(1).any(is_option) || parts(cell, ',').any(is_answer))
        .then_some(',')
}

/// Whether the column holds people's own words.
pub fn prose(column: &Column, separator: Option<char>) -> Option<Prose> {
    const ASKING: [&str; 12] = [
        "comment",
        "comments",
        "remarks",
        "notes",
        "feedback",
        "suggestions",
        "why",
        "else",
        "kommentar",
        "commentaires",
        "comentarios",
        "opmerkingen",
    ];
    let (mut support, mut rankings, mut answers) = (FxHashMap::<_, usize>::default(), 0, 0);
    for (cell, count) in column.texts.iter().filter(|(cell, _)| !is_missing(cell)) {
        let is_ranking = is_typed(cell);
        (rankings, answers) = (rankings + count * usize::from(is_ranking), answers + count);
        let sign = if is_ranking {
            '>'
        } else {
            separator.unwrap_or('>')
        };
        parts(cell, sign).for_each(|part| *support.entry(fold(part)).or_default() += count);
    }
    let is_sentence = |text: &str| {
        let words = text.split_whitespace().count();
        words >= 6
            || words >= 2 && text.ends_with(['.', '!', '?'])
            || text.contains(['。', '！', '？'])
    };
    let unshared = || {
        support
            .iter()
            .filter(|entry| *entry.1 == 1)
            .map(|entry| entry.0)
    };
    let (header, alone) = (fold(&column.header), unshared().count());
    let asks = header
        .split(|c: char| !c.is_alphabetic())
        .any(|word| ASKING.contains(&word));
    if 2 * rankings > answers {
        None
    } else if asks {
        Some(Prose::Comments)
    } else if 2 * alone <= support.len() || 10 * alone < answers {
        None
    } else if alone > MOST_UNSHARED || unshared().any(|text| is_sentence(text)) {
        Some(Prose::Likely)
    } else {
        (alone == support.len()).then_some(Prose::Possible)
    }
}
