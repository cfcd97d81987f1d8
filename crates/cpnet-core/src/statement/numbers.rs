//! Values as numbers, for `lowest` and `highest`.

use crate::{Error, Fraction, Value, ValueSet, Var, Variables};

/// Units that multiply, so that a number without one cannot be taken to have it.
const MULTIPLIERS: [&str; 9] = [
    "k", "m", "mn", "b", "bn", "thousand", "million", "billion", "%",
];

/// The numbers that these names of values stand for, or the reason that they have none.
///
/// Each is a number with or without one unit or currency: `950`, `€1,200`, `2,5 km`. Digits may be
/// grouped, and all must mark decimals alike. Where `1,200` could be read both ways and the order
/// depends on it, only a currency settles that it is over a thousand.
pub fn numbers(names: &[impl AsRef<str>]) -> Result<Vec<Fraction>, String> {
    let (mut texts, mut unit, mut bare) = (Vec::new(), None, None);
    for name in names.iter().map(AsRef::as_ref) {
        let (digits, own) = take_unit(name).ok_or_else(|| format!("`{name}` is not a number"))?;
        if own.is_empty() {
            bare = bare.or(digits
                .contains(|c| ('1'..='9').contains(&c))
                .then_some(name));
        } else if let (other, first) = unit.get_or_insert_with(|| (own.clone(), name))
            && *other != own
        {
            return Err(format!("`{first}` and `{name}` have different units"));
        }
        texts.push((name, digits));
    }
    let (unit, first) = unit.unwrap_or_default();
    if let Some(bare) = bare.filter(|_| MULTIPLIERS.contains(&&*unit)) {
        return Err(format!("`{first}` and `{bare}` have different units"));
    }
    let read = |mark| -> Result<Vec<Fraction>, &str> {
        let number = |(name, digits): &(_, String)| parse(digits, mark).ok_or(*name);
        texts.iter().map(number).collect()
    };
    match (read('.'), read(',')) {
        (Err(name), Err(_)) => Err(format!(
            "`{name}` is not a number, or not written as the others are"
        )),
        (Ok(numbers), Err(_)) | (Err(_), Ok(numbers)) => Ok(numbers),
        (Ok(point), Ok(comma)) => {
            let is_whole = |number: &Fraction| number.to_string().find(['.', '/']).is_none();
            let doubtful = (0..texts.len()).find(|&at| point[at] != comma[at]);
            match doubtful.filter(|_| ranks(&point) != ranks(&comma)) {
                None => Ok(point),
                Some(_) if unit.contains(is_currency) && point.iter().all(is_whole) => Ok(point),
                Some(_) if unit.contains(is_currency) && comma.iter().all(is_whole) => Ok(comma),
                Some(at) => Err(format!(
                    "`{}` may have thousands or decimals; write it without a separator of thousands, or with another number of decimals",
                    texts[at].0
                )),
            }
        }
    }
}

/// The variable's values from the lowest number up.
pub(super) fn ascending(variables: &Variables, var: Var) -> Result<Vec<ValueSet>, Error> {
    let numbers = numbers(&variables[var].values).map_err(|reason| Error::NotNumbers {
        variable: variables.name(var).to_owned(),
        reason,
    })?;
    Ok(ranks(&numbers))
}

fn ranks(numbers: &[Fraction]) -> Vec<ValueSet> {
    let mut sorted: Vec<(&Fraction, Value)> = numbers
        .iter()
        .zip(Value::range(numbers.len().min(1 << 16)))
        .collect();
    sorted.sort();
    let equal = sorted.chunk_by(|a, b| a.0 == b.0);
    (equal.map(|rank| rank.iter().map(|entry| entry.1).collect())).collect()
}

fn is_currency(sign: char) -> bool {
    matches!(sign, '$' | '¢'..='¥' | '฿' | '₠'..='⃀')
}

/// The signed digits, and the unit before or after them in lower case.
fn take_unit(name: &str) -> Option<(String, String)> {
    let is_minus = |c| matches!(c, '-' | '−');
    let start = name.find(|c: char| c.is_ascii_digit())?;
    let start = start - usize::from(name[..start].trim_start_matches(is_minus) == ".");
    let in_number = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’/".contains(c);
    let rest = &name[start..];
    let digits = &rest[..rest.find(|c| !in_number(c)).unwrap_or(rest.len())];
    let digits = digits.trim_end_matches(|c: char| !c.is_ascii_digit());
    let (before, after) = (&name[..start], rest[digits.len()..].trim());
    let sign = if before.contains(is_minus) { "-" } else { "" };
    let before = before.trim_matches(|c: char| is_minus(c) || c == '+' || c.is_whitespace());
    // `EUR 5` and `kr 5` have a currency, and `v5`, `room 5` and `<5` have none.
    let is_code = (2..=3).contains(&before.len()) && before.chars().all(char::is_alphabetic);
    let starts_unit = |c: char| c.is_alphabetic() || is_currency(c) || "%°/".contains(c);
    let is_money = before.contains(is_currency) && !before.contains(['<', '>', '≤', '≥']);
    let fits = (before.is_empty() || is_money || is_code && sign.is_empty())
        && (after.is_empty() || after.starts_with(starts_unit));
    fits.then(|| {
        (
            format!("{sign}{digits}"),
            format!("{before}{after}").to_lowercase(),
        )
    })
}

/// The number, if these digits are grouped in threes and have this mark before any decimals.
fn parse(digits: &str, mark: char) -> Option<Fraction> {
    let (whole, places) = digits.split_once(mark).unwrap_or((digits, ""));
    let mut groups = whole.split(|c: char| !(c.is_ascii_digit() || c == '-' || c == '/'));
    let first = groups.next()?.trim_start_matches('-');
    let grouped =
        |group: &str| group.len() == 3 && (1..=3).contains(&first.len()) && !first.starts_with('0');
    let whole: String = (whole
        .chars()
        .filter(|c| c.is_ascii_digit() || "-/".contains(*c)))
    .collect();
    groups
        .all(grouped)
        .then(|| format!("{whole}.{places}").parse().ok())?
}
