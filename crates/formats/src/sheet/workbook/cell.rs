//! A cell as it is shown, and as it is stored.

use calamine::{Data, ExcelDateTime};
use compact_str::{CompactString, ToCompactString};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::syntax;

/// What a formula without a saved value reads as.
pub const NOT_COMPUTED: &str = "#N/A";

#[derive(PartialEq, Eq, Hash)]
pub struct Cell {
    pub shown: CompactString,
    /// The bits of the number behind it.
    stored: Option<u64>,
}

/// The number formats of a workbook's styles.
pub struct Styles {
    formats: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl Cell {
    pub fn text(shown: &str) -> Self {
        Self {
            shown: shown.into(),
            stored: None,
        }
    }

    /// A date is one name whatever its format, so `May 31, 2027` gets quotes. It is no quantity.
    pub fn date(shown: &str) -> Self {
        let shown = crate::spelling::clean(shown);
        match shown.contains([',', ';', '=', '<', '>', '~', '"']) {
            true => Self::text(&syntax::quoted(&shown)),
            false => Self::text(&shown),
        }
    }

    /// A number is one name as a date is. One that shows as nothing still counts.
    pub fn number(shown: &str, stored: f64) -> Self {
        let shown = match shown.trim() {
            "" => general(stored).to_compact_string(),
            _ => Self::date(shown).shown,
        };
        Self {
            shown,
            stored: Some(stored.to_bits()),
        }
    }

    /// The stored number, as a percentage if it is shown as one.
    pub fn quantity(&self) -> CompactString {
        match self.stored.map(f64::from_bits) {
            None => self.shown.clone(),
            Some(number) if self.shown.contains('%') => (simplest(100.0 * number) + "%").into(),
            Some(number) => simplest(number).into(),
        }
    }
}

impl Styles {
    /// Takes each style's format, by its number and its code.
    pub fn new<'a>(formats: impl Iterator<Item = (u32, &'a str)>, has_1904_epoch: bool) -> Self {
        // These follow the locale of whoever opens the file, which it does not tell.
        const LOCAL_DATES: [u32; 2] = [14, 22];
        let parse = |(id, code): (u32, &str)| {
            let is_plain =
                LOCAL_DATES.contains(&id) || code == "@" || code.eq_ignore_ascii_case("general");
            (!is_plain).then(|| NumberFormat::parse(code).ok())?
        };
        let mut options = FormatOptions::default();
        if has_1904_epoch {
            options.date_system = DateSystem::Date1904;
        }
        Self {
            formats: formats.map(parse).collect(),
            options,
        }
    }

    pub fn show(&self, value: &Data, style: usize) -> Cell {
        let format = self.formats.get(style).and_then(Option::as_ref);
        let formatted = |number: f64| {
            let format = format.filter(|_| number.is_finite())?;
            format.try_format(number, &self.options).ok()
        };
        let number = |number| Cell::number(&formatted(number).unwrap_or_default(), number);
        match value {
            Data::Int(whole) => number(*whole as f64),
            Data::Float(real) => number(*real),
            Data::DateTime(moment) => {
                Cell::date(&formatted(moment.as_f64()).unwrap_or_else(|| iso(moment)))
            }
            Data::Bool(truth) => Cell::text(if *truth { "TRUE" } else { "FALSE" }),
            other => Cell::text(&other.to_compact_string()),
        }
    }
}

fn iso(moment: &ExcelDateTime) -> String {
    match moment.to_ymd_hms_milli() {
        (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
        (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, ..) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
        }
    }
}

/// A spreadsheet keeps 15 digits. The rest is the noise of binary arithmetic.
fn general(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// The number as a short decimal, or else as a small fraction that has its 15 digits, so that
/// three thirds make a whole. Such a fraction is a convergent of its continued fraction.
fn simplest(number: f64) -> String {
    // Beyond this product of its terms, a fraction might fit by chance.
    const LARGEST: f64 = 1e10;
    let size = number.abs();
    let is_short = format!("{number:.10e}").parse() == Ok(general(number));
    let last_digit = 10f64.powf(size.log10().floor() - 14.0);
    let (mut rest, mut before, mut last) = (size, (0.0, 1.0), (1.0, 0.0));
    while !is_short && last.0 * last.1 <= LARGEST {
        let (above, below): (f64, f64) = last;
        if (above / below - size).abs() <= last_digit {
            return format!("{}/{below}", above.copysign(number));
        }
        let whole = rest.floor();
        (before, last) = (last, (whole * above + before.0, whole * below + before.1));
        rest = (rest - whole).recip();
    }
    general(number).to_string()
}

#[cfg(test)]
mod tests {
    use cpnet_core::Fraction;

    use super::*;

    #[test]
    fn every_small_fraction_comes_back_from_its_fifteen_digits() {
        for (above, below) in (1..120).flat_map(|a| (1..120).map(move |b| (a * 7, b * b + 1))) {
            let saved = general(above as f64 / below as f64);
            assert_eq!(simplest(saved).parse(), Ok(Fraction::new(above, below)));
        }
    }

    #[test]
    fn a_typed_decimal_stays() {
        for text in ["0", "-2.5", "0.333333333", "1234567.89", "3.14159265358979"] {
            assert_eq!(simplest(text.parse().unwrap()), text);
        }
        assert_eq!(simplest(0.1 + 0.2), "0.3");
        assert_eq!(simplest(-2.0 / 3.0), "-2/3");
    }
}
