//! Keeps what was worked out from a collider's points.

use std::sync::{Arc, OnceLock};

use crate::geometry::outline::ShapeError;

/// Clones share it. Reflection can change the points without it, so it keeps a copy of them, `K`, to compare.
pub(super) struct Memo<K, T>(OnceLock<Arc<(K, Arc<T>)>>);

impl<K, T> Memo<K, T> {
    pub fn get(
        &self,
        is_current: impl FnOnce(&K) -> bool,
        work_out: impl FnOnce() -> Result<(K, T), ShapeError>,
    ) -> Result<Arc<T>, ShapeError> {
        if let Some(known) = self.0.get().filter(|known| is_current(&known.0)) {
            return Ok(known.1.clone());
        }
        let (key, value) = work_out()?;
        let value: Arc<T> = Arc::new(value);
        self.0.get_or_init(|| Arc::new((key, value.clone())));
        Ok(value)
    }
}

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<K, T> Clone for Memo<K, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, T> PartialEq for Memo<K, T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<K, T> core::fmt::Debug for Memo<K, T> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str("..")
    }
}
