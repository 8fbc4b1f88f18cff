//! Runs generic code with the step's instruction set.

/// As `fearless_simd::dispatch`. On x86-64 that compiles its code for four instruction sets, and this for SSE2 and AVX2
/// alone: eight lanes gain little from the other two, and each copy takes as long to build as the rest of the engine.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $work);
        #[cfg(target_arch = "x86_64")]
        let result = match (level.as_avx2(), level.as_sse2()) {
            (Some($simd), _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            (None, Some($simd)) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            #[cfg(feature = "scalar")]
            (None, None) => {
                let $simd = fearless_simd::Fallback::new();
                $work
            }
            #[cfg(not(feature = "scalar"))]
            (None, None) => unreachable!("all x86-64 has SSE2"),
        };
        result
    }};
}

pub(crate) use dispatch;
