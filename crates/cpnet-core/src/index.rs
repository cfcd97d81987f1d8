//! Newtypes for positions, so that a value is never mistaken for a variable or a row.

macro_rules! index {
    ($(#[$doc:meta])* $name:ident($repr:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($repr);

        impl $name {
            /// The one at this position, counted from 0.
            ///
            /// # Panics
            ///
            /// If the position is too large for its type, which no position within the
            /// [`limits`](crate::limits) is.
            #[inline]
            pub const fn new(index: usize) -> Self {
                assert!(index <= <$repr>::MAX as usize);
                Self(index as $repr)
            }

            /// Its position, counted from 0.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The first `count` of them.
            #[inline]
            pub fn range(
                count: usize,
            ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count).map(Self::new)
            }
        }
    };
}

index! {
    /// A variable, by its position in [`Variables`](crate::Variables).
    Var(u32)
}
index! {
    /// A value, by its position in its variable's domain.
    Value(u16)
}
index! {
    /// A row of a table, as numbered by [`Parents`](crate::Parents).
    Row(u32)
}
index! {
    /// An agent, by its position in a [`Profile`](crate::Profile).
    Agent(u32)
}
index! {
    /// One of the distinct tables that a [`Profile`](crate::Profile) holds for a variable.
    TableId(u32)
}
