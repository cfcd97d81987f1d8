//! Lists, numbers and columns as people write them, for every message and report.

use std::cmp::Ordering;
use std::fmt::Display;

use unicode_width::UnicodeWidthStr;

use crate::Fraction;

/// The most items that one sentence lists.
const ITEMS: usize = 6;

/// `a`, `a and b`, `a, b and c`, or the first few and how many more.
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter();
    let mut words: Vec<String> = (items.by_ref().take(ITEMS))
        .map(|item| item.to_string())
        .collect();
    if let more @ 1.. = items.count() {
        words[ITEMS - 1] = format!("{} more", more + 1);
    }
    join(words, "and")
}

/// Every item, with this word before the last: `a, b or c`.
pub fn join(items: impl IntoIterator<Item: Display>, conjunction: &str) -> String {
    let words: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// `1 agent`, `2 agents`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A number: exact as a short decimal, and otherwise rounded and marked with `~`.
pub fn amount(number: &Fraction) -> String {
    match (number.to_string(), number.to_f64()) {
        (exact, _) if exact.len() <= 16 && !exact.contains('/') => exact,
        (_, near) if (0.1..1e12).contains(&near.abs()) => format!("~{near:.2}"),
        (exact, near) if near.is_infinite() => exact,
        (_, near) => format!("~{near:.2e}"),
    }
}

/// A share as a percentage, which says none, half or all only when that is exact.
pub fn percent(share: &Fraction) -> String {
    let tenths = (share.to_f64() * 1000.0).round() as u64;
    match (tenths, share.cmp(&Fraction::new(tenths, 1000))) {
        (0, Ordering::Greater) => "under 0.1%".to_owned(),
        (500, Ordering::Less) => "just under 50%".to_owned(),
        (500, Ordering::Greater) => "just over 50%".to_owned(),
        (1000, Ordering::Less) => "over 99.9%".to_owned(),
        _ => format!("{}%", Fraction::new(tenths, 10)),
    }
}

/// Rows indented and in columns, of which these are aligned to the right.
pub fn columns<const N: usize>(
    rows: impl IntoIterator<Item = [String; N]>,
    right: &[usize],
) -> String {
    /// A longer cell sticks out, so that it does not push every other row off the screen.
    const WIDEST: usize = 60;
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].width());
        widths.filter(|&width| width < WIDEST).fold(0, usize::max)
    });
    let line = |row: &[String; N]| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let gap = " ".repeat(widths[column].saturating_sub(cell.width()));
            line.extend(if right.contains(&column) {
                ["  ", &gap, cell]
            } else {
                ["  ", cell, &gap]
            });
        }
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english_and_stay_short() {
        assert_eq!(
            [0, 1, 2, 3, 6, 100].map(|count| list(0..count)),
            [
                "",
                "0",
                "0 and 1",
                "0, 1 and 2",
                "0, 1, 2, 3, 4 and 5",
                "0, 1, 2, 3, 4 and 95 more"
            ]
        );
    }

    #[test]
    fn rounding_never_fakes_none_half_or_all() {
        let shares = [0, 1, 3333, 4999, 5000, 5001, 9999, 10_000]
            .map(|part| percent(&Fraction::new(part, 10_000)));
        assert_eq!(
            shares,
            [
                "0%",
                "under 0.1%",
                "33.3%",
                "just under 50%",
                "50%",
                "just over 50%",
                "over 99.9%",
                "100%"
            ]
        );
    }

    #[test]
    fn rounded_amounts_are_marked() {
        let amounts = ["13.5", "7/3", "1e-30"].map(|text| amount(&text.parse().unwrap()));
        assert_eq!(amounts, ["13.5", "~2.33", "~1.00e-30"]);
    }
}
