//! Eight `f32` lanes, on whatever instructions the machine has.
//!
//! Every operation here is exact or correctly rounded and stays within its lane, so all levels
//! give the same bits.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use bevy::math::Vec4;
use fearless_simd::{Simd, f32x4, f32x8, mask32x8, prelude::*};

pub(crate) const LANES: usize = 8;

pub(crate) type Wide<S> = f32x8<S>;
pub(crate) type Mask<S> = mask32x8<S>;

/// A [`Wide`] in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load_array_ref(simd, &self.0)
    }

    /// Stores `value` where `mask` is set.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, mask: Mask<S>, value: Wide<S>) {
        *self = mask.select(value, self.load(value.simd)).into();
    }
}

impl<S: Simd> From<Wide<S>> for Lanes {
    #[inline(always)]
    fn from(value: Wide<S>) -> Self {
        Self(value.to_array())
    }
}

/// A [`Mask`] in memory.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct LaneSet(u8);

impl LaneSet {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of<S: Simd>(mask: Mask<S>) -> Self {
        Self(mask.to_bitmask() as u8)
    }

    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S) -> Mask<S> {
        Mask::from_bitmask(simd, self.0.into())
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline(always)]
    pub fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: bool) {
        self.0 = self.0 & !(1 << lane) | u8::from(value) << lane;
    }

    #[inline(always)]
    pub fn lanes(mut self) -> impl Iterator<Item = usize> {
        core::iter::from_fn(move || {
            let lane = self.any().then_some(self.0.trailing_zeros() as usize % LANES);
            self.0 &= self.0.wrapping_sub(1);
            lane
        })
    }
}

impl BitAnd for LaneSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitXor for LaneSet {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Not for LaneSet {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[inline(always)]
pub(crate) fn load_both<S: Simd>(simd: S, both: &[Lanes; 2]) -> [Wide<S>; 2] {
    [both[0].load(simd), both[1].load(simd)]
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::splat(simd, value)
}

/// x86's own minimum and maximum are a comparison and a selection in one, with the same bits for NaN and for zeros. No other's are.
#[inline(always)]
fn is_x86<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_sse2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[inline(always)]
pub(crate) fn min<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if is_x86(a.token()) { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

#[inline(always)]
pub(crate) fn max<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if is_x86(a.token()) { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

#[inline(always)]
pub(crate) fn clamp<S: Simd, V: SimdFloat<S>>(value: V, low: V, high: V) -> V {
    min(max(value, low), high)
}

/// `value` where `mask` is set, and zero elsewhere.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: Mask<S>, value: Wide<S>) -> Wide<S> {
    mask.select(value, splat(value.simd, 0.0))
}

/// `1 / value`, or zero where `value` is not above zero.
#[inline(always)]
pub(crate) fn inverse_or_zero<S: Simd>(value: Wide<S>) -> Wide<S> {
    only(value.simd_gt(0.0), splat(value.simd, 1.0) / value)
}

/// Turns eight rows of four values into four columns of eight.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, row: impl Fn(usize) -> Vec4) -> [Wide<S>; 4] {
    let [r0, r1, r2, r3, r4, r5, r6, r7] = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
    transpose_halves(simd, [join(simd, r0, r4), join(simd, r1, r5), join(simd, r2, r6), join(simd, r3, r7)])
}

/// The inverse of [`columns`].
#[inline(always)]
pub(crate) fn rows<S: Simd>(simd: S, columns: [Wide<S>; 4]) -> [Vec4; LANES] {
    let [a, b, c, d] = transpose_halves(simd, columns);
    let [(r0, r4), (r1, r5), (r2, r6), (r3, r7)] = [part(a), part(b), part(c), part(d)];
    [r0, r1, r2, r3, r4, r5, r6, r7]
}

#[inline(always)]
fn join<S: Simd>(simd: S, low: Vec4, high: Vec4) -> Wide<S> {
    f32x4::load_array(simd, low.to_array()).combine(f32x4::load_array(simd, high.to_array()))
}

#[inline(always)]
fn part<S: Simd>(value: Wide<S>) -> (Vec4, Vec4) {
    let (low, high) = value.split();
    (Vec4::from_array(low.to_array()), Vec4::from_array(high.to_array()))
}

/// Transposes the 4 × 4 block in the low halves, and the one in the high halves.
#[inline(always)]
fn transpose_halves<S: Simd>(simd: S, [a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let (ac_low, ac_high) = zip_halves(simd, a, c);
    let (bd_low, bd_high) = zip_halves(simd, b, d);
    let (x, y) = zip_halves(simd, ac_low, bd_low);
    let (z, w) = zip_halves(simd, ac_high, bd_high);
    [x, y, z, w]
}

/// Interleaves `a` and `b` within each half. AVX2 has an instruction for it, which the portable
/// operations do not reach.
#[inline(always)]
fn zip_halves<S: Simd>(simd: S, a: Wide<S>, b: Wide<S>) -> (Wide<S>, Wide<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let (low, high) = x86::zip_halves(avx2, a.into(), b.into());
        return (low.simd_into(simd), high.simd_into(simd));
    }
    let _ = simd;
    let (a_low, a_high) = a.split();
    let (b_low, b_high) = b.split();
    (a_low.zip_low(b_low).combine(a_high.zip_low(b_high)), a_low.zip_high(b_low).combine(a_high.zip_high(b_high)))
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn zip_halves(_avx2: Avx2, a: __m256, b: __m256) -> (__m256, __m256) {
            (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b))
        }
    );
}
