//! The choice of instruction set.

use bevy::prelude::*;
use fearless_simd::Level;

/// A cap on the vector instructions that the solver and spatial queries use. Every level gives the same bits, so this
/// is for testing and measuring.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// for level in VectorLevel::available() {
///     let plugin = VerletPlugin::default().with_settings(|settings| settings.max_vector_level = level);
/// }
/// ```
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum VectorLevel {
    /// Plain Rust, a lane at a time. Without the feature `scalar` it is the same as `Baseline`.
    Scalar,
    /// What every machine of the target has: SSE2, NEON, or `simd128` if the web build enables it.
    Baseline,
    /// The same as `Baseline`: the solver has no code of its own for SSE4.2.
    Sse4,
    /// AVX2, on x86.
    Avx2,
    /// The best that the machine has, found at run time. On x86-64, only fluids use more than AVX2.
    #[default]
    Best,
}

impl VectorLevel {
    /// The levels that differ on this machine, lowest first.
    pub fn available() -> Vec<Self> {
        let mut levels = vec![Self::Scalar, Self::Baseline, Self::Sse4, Self::Avx2, Self::Best];
        levels.dedup_by_key(|level| core::mem::discriminant(&level.resolve()));
        levels
    }

    /// The best level that this machine has, up to the cap.
    pub(crate) fn resolve(self) -> Level {
        let best = Level::new();
        match self {
            #[cfg(feature = "scalar")]
            Self::Scalar => Level::fallback(),
            _ if self < Self::Avx2 => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Self::Best if cfg!(feature = "fluids") && best.as_avx512().is_some() => best,
            #[cfg(target_arch = "x86_64")]
            _ => best.as_avx2().map_or(Level::baseline(), Level::Avx2),
            #[cfg(not(target_arch = "x86_64"))]
            _ => best,
        }
    }
}
