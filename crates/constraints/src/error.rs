use crate::MAX_SUM_DIGITS;

/// Why constraints could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name or a number does not fit the model.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
    /// This text was given as an amount.
    #[error("`{0}` is not a number such as 2, -0.25 or 1/3")]
    Amount(String),
    /// The sum at this position cannot be counted in whole units of [`MAX_SUM_DIGITS`] digits.
    #[error(
        "the amounts of a sum need more than {MAX_SUM_DIGITS} digits in their common unit, which is the limit"
    )]
    TooFine(usize),
    /// A sum depends on the named hidden variable, so an outcome would not settle its value.
    #[error("a cost depends on `{0}`, which is not one of the model's variables")]
    HiddenCost(String),
}
