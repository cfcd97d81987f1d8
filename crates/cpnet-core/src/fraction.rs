use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Sub, SubAssign};
use std::str::FromStr;

use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::limits::{MAX_DIGITS, MAX_NUMBER_LENGTH};

/// An exact rational number, for weights and probabilities. Small ones need no allocation.
///
/// It reads `3`, `0.25`, `2.5e-3` and `1/3`, and prints as a decimal where that is exact. Given
/// a precision, it prints as an `f64` would. Like an integer, it panics when divided by zero.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fraction(RBig);

/// Text that is not a number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a number such as 2, 0.25 or 1/3, with at most {MAX_NUMBER_LENGTH} digits and an exponent within {MAX_DIGITS}"
)]
pub struct ParseFractionError;

impl Fraction {
    /// Zero.
    pub const ZERO: Self = Self(RBig::ZERO);
    /// One.
    pub const ONE: Self = Self(RBig::ONE);

    /// `numerator / denominator`. The denominator must not be zero.
    pub fn new(numerator: u64, denominator: u64) -> Self {
        Self(RBig::from_parts(numerator.into(), denominator.into()))
    }

    /// The shortest decimal that reads back as this number, or `None` when it is not finite.
    pub fn from_f64(number: f64) -> Option<Self> {
        format!("{number:e}").parse().ok()
    }

    /// The nearest floating-point number.
    pub fn to_f64(&self) -> f64 {
        let small = |part: u64| (part < 1 << f64::MANTISSA_DIGITS).then_some(part as f64);
        let quick = || {
            let (numerator, denominator) = self.to_u64s()?;
            Some(small(numerator)? / small(denominator)?)
        };
        quick().unwrap_or_else(|| self.0.to_f64().value())
    }

    /// The numerator and denominator in lowest terms, if both fit.
    pub fn to_u64s(&self) -> Option<(u64, u64)> {
        Some((
            self.0.numerator().try_into().ok()?,
            self.0.denominator().try_into().ok()?,
        ))
    }

    /// The sizes of these numbers as whole multiples of one unit, the largest that serves, and
    /// that unit. Whole numbers add up far more quickly than fractions do.
    pub fn in_units<'a>(numbers: impl Iterator<Item = &'a Self> + Clone) -> (Vec<UBig>, Self) {
        let (above, below) = numbers.clone().filter(|number| !number.is_zero()).fold(
            (UBig::ZERO, UBig::ONE),
            |(above, below), Self(number)| {
                let factor = number.denominator() / (&below).gcd(number.denominator());
                (above.gcd(number.numerator()), below * factor)
            },
        );
        let above = above.max(UBig::ONE);
        let units = |Self(number): &Self| {
            number.numerator().unsigned_abs() / &above * (&below / number.denominator())
        };
        let counts = numbers.map(units).collect();
        (counts, Self(RBig::from_parts(above.into(), below)))
    }

    /// This many times it.
    pub fn times(&self, count: UBig) -> Self {
        Self(&self.0 * count)
    }

    /// The natural logarithm, also of numbers too small for an `f64`.
    pub fn ln(&self) -> f64 {
        let near = self.to_f64();
        if near.is_normal() || *self <= Self::ZERO {
            return near.ln();
        }
        let ln = |part: &UBig| {
            let shift = part.bit_len().saturating_sub(64);
            (part >> shift).to_f64().value().ln() + shift as f64 * std::f64::consts::LN_2
        };
        ln(&self.0.numerator().unsigned_abs()) - ln(self.0.denominator())
    }

    /// Whether it is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub(crate) fn denominator_bits(&self) -> usize {
        self.0.denominator().bit_len()
    }

    /// The number of decimal places that write it exactly, if any number does.
    fn decimal_places(&self) -> Option<usize> {
        let twos = self.0.denominator().trailing_zeros()?;
        let mut rest = self.0.denominator() >> twos;
        let mut fives = 0;
        while &rest % 5u8 == 0 {
            rest /= 5u8;
            fives += 1;
        }
        rest.is_one().then_some(twos.max(fives))
    }
}

impl From<u64> for Fraction {
    fn from(whole: u64) -> Self {
        Self(whole.into())
    }
}

/// The nearest floating-point number that is finite.
#[cfg(feature = "serde")]
impl serde::Serialize for Fraction {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.to_f64().clamp(f64::MIN, f64::MAX))
    }
}

impl FromStr for Fraction {
    type Err = ParseFractionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = match text.split_once('/') {
            _ if text.len() > MAX_NUMBER_LENGTH => None,
            Some((above, below)) => (decimal(above.trim()))
                .zip(decimal(below.trim()).filter(|below| !below.is_zero()))
                .map(|(above, below)| above / below),
            None => decimal(text),
        };
        parsed.map(Self).ok_or(ParseFractionError)
    }
}

fn decimal(text: &str) -> Option<RBig> {
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, places) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.len() + places.len() == 0 || usize::from(exponent.unsigned_abs()) > MAX_DIGITS {
        return None;
    }
    let mut digits = UBig::ZERO;
    // Nineteen digits fit a word, which spares most numbers all long arithmetic.
    for part in [whole, places]
        .iter()
        .flat_map(|part| part.as_bytes().chunks(19))
    {
        let append = |sum: u64, &digit| Some(10 * sum + u64::from(char::from(digit).to_digit(10)?));
        digits = digits * 10u64.pow(part.len() as u32) + part.iter().try_fold(0, append)?;
    }
    let digits = if mantissa.starts_with('-') {
        -digits
    } else {
        IBig::from(digits)
    };
    let exponent = isize::from(exponent) - places.len() as isize;
    let zeros = exponent.unsigned_abs();
    let power =
        (10u64.checked_pow(zeros as u32)).map_or_else(|| UBig::from(10u8).pow(zeros), UBig::from);
    Some(if exponent < 0 {
        RBig::from_parts(digits, power)
    } else {
        (digits * power).into()
    })
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (numerator, denominator) = (self.0.numerator(), self.0.denominator());
        if f.precision().is_some() {
            return fmt::Display::fmt(&self.to_f64(), f);
        }
        let Some(places) = self.decimal_places().filter(|&places| places <= MAX_DIGITS) else {
            return f.pad(&format!("{numerator}/{denominator}"));
        };
        let digits = numerator.unsigned_abs() * UBig::from(10u8).pow(places) / denominator;
        let mut text = format!("{digits:0width$}", width = places + 1);
        if places > MAX_DIGITS / 2 {
            text = format!("{digits}e-{places}");
        } else if places > 0 {
            text.insert(text.len() - places, '.');
        }
        if *self < Self::ZERO {
            text.insert(0, '-');
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! operator {
    ($trait:ident $method:ident $(, $assign_trait:ident $assign:ident)?) => {
        impl<T: std::borrow::Borrow<Fraction>> $trait<T> for Fraction {
            type Output = Fraction;
            fn $method(self, other: T) -> Fraction {
                Fraction(self.0.$method(&other.borrow().0))
            }
        }

        impl<T: std::borrow::Borrow<Fraction>> $trait<T> for &Fraction {
            type Output = Fraction;
            fn $method(self, other: T) -> Fraction {
                Fraction((&self.0).$method(&other.borrow().0))
            }
        }

        $(impl<T: std::borrow::Borrow<Fraction>> $assign_trait<T> for Fraction {
            fn $assign(&mut self, other: T) {
                self.0.$assign(&other.borrow().0);
            }
        })?
    };
}

operator!(Add add, AddAssign add_assign);
operator!(Sub sub, SubAssign sub_assign);
operator!(Mul mul, MulAssign mul_assign);
operator!(Div div);

impl<T: std::borrow::Borrow<Fraction>> std::iter::Sum<T> for Fraction {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl<T: std::borrow::Borrow<Fraction>> std::iter::Product<T> for Fraction {
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
