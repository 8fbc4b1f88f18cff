//! Lists of one length, which are cut up together.

/// Some rows of one or more lists.
pub(crate) trait Columns: Send {
    /// Takes away the first `count` rows.
    fn split_off(&mut self, count: usize) -> Self;
}

impl<T: Sync> Columns for &[T] {
    fn split_off(&mut self, count: usize) -> Self {
        <[T]>::split_off(self, ..count).unwrap_or_default()
    }
}

impl<T: Send> Columns for &mut [T] {
    fn split_off(&mut self, count: usize) -> Self {
        self.split_off_mut(..count).unwrap_or_default()
    }
}

impl<C: Columns> Columns for Option<C> {
    fn split_off(&mut self, count: usize) -> Self {
        self.as_mut().map(|columns| columns.split_off(count))
    }
}

macro_rules! columns_of_tuple {
    ($($column:ident $index:tt),*) => {
        impl<$($column: Columns),*> Columns for ($($column,)*) {
            fn split_off(&mut self, count: usize) -> Self {
                ($(self.$index.split_off(count),)*)
            }
        }
    };
}

columns_of_tuple!(A 0, B 1);
columns_of_tuple!(A 0, B 1, C 2);
columns_of_tuple!(A 0, B 1, C 2, D 3);
