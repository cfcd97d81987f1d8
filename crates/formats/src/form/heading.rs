//! What a header says: `Rank the months if venue=coast [1st choice]`.

use crate::reading::grid_parts;
use crate::spelling::fold;

const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];

/// The endings of `1st`, `1er` and `1º`.
const ENDINGS: [&str; 11] = [
    "st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "º", "ª",
];

const CHOICES: [&str; 13] = [
    "choice",
    "preference",
    "pick",
    "rank",
    "wahl",
    "choix",
    "opción",
    "opção",
    "scelta",
    "keuze",
    "第",
    "希望",
    "志愿",
];

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub issue: &'a str,
    /// Empty where there is none.
    pub condition: &'a str,
    /// What stands in the brackets, in a grid.
    pub item: Option<&'a str>,
    pub says_rank: bool,
}

/// A number that gives a place: `2`, `2nd` or `second choice`.
#[derive(Clone, Copy)]
pub struct Position {
    pub number: u32,
    /// Whether words show that it is no score.
    pub is_ordinal: bool,
    pub says_choice: bool,
}

impl<'a> Heading<'a> {
    pub fn new(header: &'a str) -> Self {
        let with_item = |text| grid_parts(text).or_else(|| trailing_choice(text));
        let (question, item) = with_item(header).unzip();
        let question = question.unwrap_or(header);
        let lower = question.to_ascii_lowercase();
        let cut = lower
            .rfind('=')
            .and_then(|sign| lower[..sign].rfind(" if "));
        let (issue, condition) =
            cut.map_or((question, ""), |at| (&question[..at], &question[at + 4..]));
        let (issue, item) = match with_item(issue).filter(|_| item.is_none()) {
            Some((issue, item)) => (issue, Some(item)),
            None => (issue, item),
        };
        let mut words = lower.split(|c: char| !c.is_alphabetic());
        let says_rank = words.any(|word| ["rank", "ranks", "ranked", "ranking"].contains(&word));
        let lead = (["rank the ", "rank "].into_iter())
            .find(|lead| issue.len() > lead.len() && lower.starts_with(lead));
        let issue = issue[lead.map_or(0, str::len)..].trim_end_matches([' ', ',']);
        Self {
            issue: if issue.is_empty() { "choice" } else { issue },
            condition,
            item,
            says_rank,
        }
    }
}

/// The question and the item of `Venue - 1st choice` or `Venue (1st choice)`.
fn trailing_choice(header: &str) -> Option<(&str, &str)> {
    let start = header
        .rmatch_indices(' ')
        .nth(1)
        .map_or(0, |(at, _)| at + 1);
    let position = Position::new(&header[start..])?;
    let question = header[..start].trim_end_matches([' ', '-', '–', ':', ',']);
    position.says_choice.then_some((question, &header[start..]))
}

impl Position {
    pub fn new(text: &str) -> Option<Self> {
        let text = fold(text);
        let words = || {
            text.split(|c: char| !c.is_alphabetic())
                .filter(|word| !word.is_empty())
        };
        let digits = text
            .split(|c: char| !c.is_ascii_digit())
            .filter(|run| !run.is_empty());
        let spelt = words().filter_map(|word| (1..).zip(ORDINALS).find(|it| it.1 == word));
        let mut numbers = (digits.map(|run| run.parse().ok())).chain(spelt.map(|it| Some(it.0)));
        let (Some(Some(number)), None) = (numbers.next(), numbers.next()) else {
            return None;
        };
        let is_known = |word| {
            ORDINALS
                .iter()
                .chain(&ENDINGS)
                .chain(&CHOICES)
                .any(|it| *it == word)
        };
        words().all(is_known).then(|| Self {
            number,
            is_ordinal: words().next().is_some(),
            says_choice: words().any(|word| CHOICES.contains(&word)),
        })
    }
}

/// Whether only a form would have this header.
pub fn is_of_a_form(header: &str) -> bool {
    let heading = Heading::new(header);
    let place = grid_parts(header).and_then(|(_, item)| Position::new(item));
    let is_choice = place.is_some_and(|place| place.is_ordinal);
    is_choice || !heading.condition.is_empty() || fold(header).starts_with("rank the ")
}
