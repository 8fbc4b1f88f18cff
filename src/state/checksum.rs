//! A hash of many records, which is the same in any order and on any platform.

use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
pub(crate) struct Checksum(pub u64);

impl Checksum {
    /// All NaNs count as one, since platforms differ in their bits, and so do both zeros.
    #[inline]
    pub fn add<const IDS: usize, const VALUES: usize>(&mut self, ids: [u32; IDS], values: [f32; VALUES]) {
        let values = values.map(|value| if value.is_nan() { u32::MAX } else { (value + 0.0).to_bits() });
        let words: SmallVec<[[u8; 4]; 16]> = ids.into_iter().chain(values).map(u32::to_le_bytes).collect();
        self.0 = self.0.wrapping_add(seahash::hash(words.as_flattened()));
    }
}
