/// The rows of data that bear on one row of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// Pairs with both sides in the row that it orders as they do; or choices of a top value.
    pub agreeing: usize,
    /// The other pairs with both sides in the row that differ in the variable; or other choices.
    pub opposing: usize,
    /// Pairs that differ in the variable and have just one side in the row.
    pub indirect: usize,
}
