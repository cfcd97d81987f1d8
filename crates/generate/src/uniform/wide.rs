//! Floating point with room for numbers of millions of bits.

use std::ops::{Add, Mul};

use dashu_int::UBig;
use dashu_int::ops::BitTest;

/// The number `mantissa × 2^exponent`, with the mantissa in `[1, 2)`, or zero.
///
/// Every operation, conversion included, has a relative error below [`f64::EPSILON`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide {
    mantissa: f64,
    exponent: i64,
}

impl Wide {
    const ZERO: Self = Self {
        mantissa: 0.0,
        exponent: i64::MIN / 4,
    };

    fn new(value: f64, exponent: i64) -> Self {
        if value == 0.0 {
            return Self::ZERO;
        }
        let shift = (value.to_bits() >> 52) as i64 - 1023;
        Self {
            mantissa: value * power_of_two(-shift),
            exponent: exponent + shift,
        }
    }

    /// This number divided by one that is at least as large.
    pub(super) fn share_of(self, total: Self) -> f64 {
        self.mantissa / total.mantissa * power_of_two(self.exponent - total.exponent)
    }
}

/// `2^exponent`, or zero where that is too small to affect a sum with 1.
fn power_of_two(exponent: i64) -> f64 {
    if exponent < -1000 {
        0.0
    } else {
        f64::from_bits(((exponent + 1023) as u64) << 52)
    }
}

impl From<UBig> for Wide {
    fn from(number: UBig) -> Self {
        let dropped = number.bit_len().saturating_sub(64);
        Self::new((number >> dropped).to_f64().value(), dropped as i64)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) = if self.exponent >= other.exponent {
            (self, other)
        } else {
            (other, self)
        };
        let aligned = small.mantissa * power_of_two(small.exponent - large.exponent);
        Self::new(large.mantissa + aligned, large.exponent)
    }
}

impl Mul for &Wide {
    type Output = Wide;

    fn mul(self, other: Self) -> Wide {
        Wide::new(
            self.mantissa * other.mantissa,
            self.exponent + other.exponent,
        )
    }
}
