//! Exact numbers.

use cpnet_core::Fraction;
use proptest::prelude::*;

fn read(text: &str) -> Fraction {
    text.parse().unwrap()
}

proptest! {
    #![proptest_config(testkit::config(500))]

    #[test]
    fn a_fraction_reads_back(above in 0..10_000u64, below in 1..2_000u64) {
        let fraction = Fraction::new(above, below);
        prop_assert_eq!(fraction.to_f64(), above as f64 / below as f64);
        prop_assert_eq!(read(&fraction.to_string()), fraction);
    }

    #[test]
    fn a_float_reads_back(float in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL) {
        let fraction = Fraction::from_f64(float).unwrap();
        prop_assert_eq!(fraction.to_f64(), float);
        prop_assert_eq!(read(&fraction.to_string()), fraction);
    }
}

#[test]
fn decimals_are_exact() {
    assert_eq!(
        std::iter::repeat_n(read("0.05"), 10).sum::<Fraction>(),
        read("1/2")
    );
    assert_eq!(read("0.6") * read(".6"), read("4e-1") * read("0.90"));
    assert_eq!(read("-2.50").to_string(), "-2.5");
}

#[test]
fn other_text_is_refused() {
    for text in [
        "", ".", "-", "1/0", "1.2.3", "NaN", "inf", "1e999", "0x10", "1_0", "--1",
    ] {
        assert!(text.parse::<Fraction>().is_err(), "{text}");
    }
}

#[test]
fn logarithms_survive_underflow() {
    let tiny = read("1e-400") * read("1e-400");
    assert!((tiny.ln() + 800.0 * 10f64.ln()).abs() < 1e-9);
}

#[test]
fn a_precision_rounds() {
    let printed = format!(
        "{:.2} {:.1} {:.3?} {:>5}",
        read("3/4"),
        read("125"),
        read("1/30"),
        read("1/3")
    );
    assert_eq!(printed, "0.75 125.0 0.033   1/3");
}

#[test]
fn numbers_are_whole_multiples_of_their_largest_unit() {
    let numbers = ["2/3", "0", "0.4", "-6"].map(read);
    let (counts, unit) = Fraction::in_units(numbers.iter());
    assert_eq!(unit, read("2/15"));
    assert_eq!(counts, [5u8, 0, 3, 45].map(cpnet_core::UBig::from));
    assert_eq!(unit.times(counts[2].clone()), read("0.4"));
    assert_eq!(Fraction::in_units([Fraction::ZERO].iter()).1, Fraction::ONE);
}
