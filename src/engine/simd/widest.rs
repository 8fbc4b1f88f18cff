//! As many lanes as one of the machine's vectors has, for work whose result does not depend on how it is grouped.

use fearless_simd::Simd;

/// Four lanes, or eight with AVX2, or sixteen with AVX-512.
pub(crate) type Widest<S> = <S as Simd>::f32s;

pub(crate) const MOST_LANES: usize = 16;

/// As [`dispatch`](super::dispatch), with AVX-512 too.
macro_rules! dispatch_widest {
    ($level:expr, $simd:ident => $work:expr) => {{
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work),
            level => $crate::engine::simd::dispatch!(level, $simd => $work),
        }
    }};
}

pub(crate) use dispatch_widest;
