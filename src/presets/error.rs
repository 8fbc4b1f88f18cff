//! Why a preset was not read, written or applied.

use super::VerletPreset;

/// Why a [`VerletPreset`] was not read, written or applied. Nothing has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PresetError {
    /// The text is broken, or has a bad value.
    #[error("line {line}: {cause}")]
    Invalid {
        /// From 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A later version of this crate wrote it.
    #[error(
        "line {line}: its version is {version}, and this bevy_verlet2d reads up to {}; update the crate",
        VerletPreset::VERSION
    )]
    Newer {
        /// From 1.
        line: usize,
        /// Of the file's format.
        version: u64,
    },
    /// It is over [`VerletPreset::MAX_BYTES`].
    #[error("it is over {} MiB, which is the most that a preset can be", VerletPreset::MAX_BYTES >> 20)]
    TooLarge,
    /// A value could not be written, or would have been bad for an entity.
    #[error("{0}")]
    Refused(String),
    /// The file could not be read or written.
    #[error("{0}")]
    Io(#[from] std::io::Error),
}
