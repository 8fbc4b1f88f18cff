//! Lets the threads of a stage write to one list, each in rows of its own.

use super::rows::RowIndices;
use crate::engine::simd::LANES;

/// Shares a value that has [`RowCells`](super::RowCells) in it.
pub(crate) struct Disjoint<T> {
    value: T,
    #[cfg(test)]
    leader: std::thread::ThreadId,
}

// SAFETY: Whoever calls `new` promises this.
unsafe impl<T> Sync for Disjoint<T> {}

/// The types that another thread than their stage's leader has worked with.
#[cfg(test)]
pub(crate) static SEEN_BY_HELPERS: std::sync::Mutex<std::collections::BTreeSet<&str>> =
    std::sync::Mutex::new(std::collections::BTreeSet::new());

#[cfg(test)]
pub(crate) fn note_if_a_helper(leader: std::thread::ThreadId, work: &'static str) {
    if std::thread::current().id() != leader {
        SEEN_BY_HELPERS.lock().expect("no test panics with it").insert(work);
    }
}

impl<T> Disjoint<T> {
    /// # Safety
    ///
    /// `T` must be `Sync` but for its rows. Within a stage, no row that one thread writes may be read or written by another.
    pub unsafe fn new(value: T) -> Self {
        Self {
            value,
            #[cfg(test)]
            leader: std::thread::current().id(),
        }
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        #[cfg(test)]
        note_if_a_helper(self.leader, core::any::type_name::<T>());
        &self.value
    }
}

/// What one part of a stage does to a row.
#[derive(Clone, Copy)]
pub(crate) struct RowUse {
    pub part: usize,
    pub row: u32,
    pub writes: bool,
}

impl RowUse {
    /// Of each lane of a batch, which is a part of its own even if one thread has them all.
    pub fn all(batch: usize, read: &[RowIndices], written: &[RowIndices]) -> Vec<Self> {
        let of = |indices: &RowIndices, writes: bool| {
            (batch * LANES..).zip(indices.0).map(move |(part, row)| Self { part, row, writes })
        };
        read.iter()
            .flat_map(|indices| of(indices, false))
            .chain(written.iter().flat_map(|indices| of(indices, true)))
            .collect()
    }
}

/// Whether `uses` keep the promise of [`Disjoint::new`]. It is for debug assertions. Row 0 is never written.
pub(crate) fn are_disjoint(uses: impl Iterator<Item = RowUse>) -> bool {
    let mut uses: Vec<RowUse> = uses.filter(|it| it.row != 0).collect();
    uses.sort_unstable_by_key(|it| it.row);
    uses.chunk_by(|a, b| a.row == b.row)
        .all(|uses| uses.iter().all(|it| !it.writes) || uses.iter().all(|it| it.part == uses[0].part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_may_share_only_the_rows_that_none_of_them_writes() {
        let check = |uses: [(usize, u32, bool); 2]| {
            are_disjoint(uses.map(|(part, row, writes)| RowUse { part, row, writes }).into_iter())
        };
        assert!(check([(0, 5, false), (1, 5, false)]) && check([(0, 5, true), (0, 5, false)]));
        assert!(check([(0, 5, true), (1, 6, true)]) && check([(0, 0, true), (1, 0, true)]));
        assert!(!check([(0, 5, true), (1, 5, false)]) && !check([(0, 5, true), (1, 5, true)]));
    }
}
