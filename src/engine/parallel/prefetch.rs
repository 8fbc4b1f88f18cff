//! A hint to the cache.

/// Starts to bring a value into the cache, on machines where stable Rust can ask for that.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: It is only a hint, which any address may be given to, and all x86-64 has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(offset)) }
    }
    let _ = value;
}
