//! The amounts of one sum as people type them: `83250.5`, `€83,250.50`, `83 250,50`.

use cpnet_core::{Fraction, numbers};

use crate::ErrorKind;
use crate::log::{Log, Place, Stop};

/// Reads cells that mark decimals alike. Unlike a ranking, a sum needs their very sizes.
pub fn read(
    cells: &[(&str, Place)],
    decimal_commas: bool,
    log: &mut Log,
) -> Result<Vec<Fraction>, Stop> {
    let plain = |text: &str| {
        let is_clear = !decimal_commas || !text.contains('.') || text.contains(['e', 'E']);
        text.parse::<Fraction>().ok().filter(|_| is_clear)
    };
    if let Some(all) = cells.iter().map(|cell| plain(cell.0)).collect() {
        return Ok(all);
    }
    let (mut texts, mut result) = (Vec::new(), Ok(()));
    for &(text, place) in cells {
        // What follows a number is its unit, so an exponent has to be written out first.
        let scientific = plain(text).filter(|_| text.contains(['e', 'E']));
        let text = scientific.map_or_else(|| text.to_owned(), |number| number.to_string());
        let after = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let unit = after.trim_start_matches(|c: char| !c.is_alphabetic());
        // A multiplier such as `k` does not go with a bare number.
        if numbers(&[&text, "1"]).is_err() || unit.contains(|c: char| c.is_ascii_digit()) {
            let cause = format!("`{text}` is not an amount such as 400, -12.50 or €83,250.50");
            result = Err(log.problem(place, cause));
        }
        texts.push(text);
    }
    result?;
    // One more number, with decimals, settles their mark.
    let [point, comma] = ["0.5", "0,5"].map(|half| {
        let all = numbers(&Vec::from_iter(
            texts.iter().map(String::as_str).chain([half]),
        ));
        all.map(|all| all[..texts.len()].to_vec())
    });
    let (point, comma) = match (point, comma) {
        (Ok(point), Ok(comma)) => (point, comma),
        (Ok(only), _) | (_, Ok(only)) => return Ok(only),
        (Err(_), Err(_)) => {
            let cause = numbers(&texts).err().unwrap_or_default();
            return Err(log.problem(cells[0].1, format!("in this sum, {cause}")));
        }
    };
    // Money has no thousandths, and nobody writes a whole number with three decimals.
    let doubtful = Vec::from_iter((0..texts.len()).filter(|&at| point[at] != comma[at]));
    let is_grouped = |&at: &usize| {
        let digits = texts[at].trim_end_matches(|c: char| !c.is_ascii_digit());
        digits.ends_with("000") || texts[at].contains(['$', '€', '£', '¥', '₹'])
    };
    let marks = |mark| doubtful.iter().any(|&at| texts[at].contains(mark));
    match doubtful.first() {
        None => Ok(point),
        Some(_) if marks(',') != marks('.') && doubtful.iter().any(is_grouped) => {
            Ok(if marks(',') { point } else { comma })
        }
        Some(_) if !marks(',') && !decimal_commas => Ok(point),
        Some(&at) => {
            let cause = format!(
                "`{}` could be {} or {}; write it without a separator of thousands, or with another number of decimals",
                texts[at], point[at], comma[at]
            );
            Err(log.problem(cells[at].1, ErrorKind::Doubt.because(cause)))
        }
    }
}
