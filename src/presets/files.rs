//! Presets on disk.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use bevy::reflect::TypeRegistry;

use super::{PresetError, VerletPreset};

impl VerletPreset {
    /// Reads a file. This is not on the web.
    ///
    /// # Errors
    ///
    /// As for [`from_ron`](Self::from_ron), or if the file can't be read.
    pub fn load(path: impl AsRef<Path>, registry: &TypeRegistry) -> Result<Self, PresetError> {
        let mut contents = Vec::new();
        File::open(path)?.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut contents)?;
        Self::from_ron(contents, registry)
    }

    /// Replaces a file in one go, so that a crash leaves the old one or the new. It makes the folders on the
    /// way. This is not on the web.
    ///
    /// # Errors
    ///
    /// As for [`to_ron`](Self::to_ron), or if the file can't be written.
    pub fn save(&self, path: impl AsRef<Path>, registry: &TypeRegistry) -> Result<(), PresetError> {
        Ok(write_atomically(path.as_ref(), &self.to_ron(registry)?)?)
    }
}

/// It makes the folders on the way.
pub(crate) fn write_atomically(path: &Path, text: &str) -> std::io::Result<()> {
    // A symbolic link must be followed, not replaced.
    let path: PathBuf = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
