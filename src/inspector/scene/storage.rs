//! Where scenes are kept: on disk or, in a browser, in local storage.

pub(super) use platform::*;

#[cfg(not(target_family = "wasm"))]
mod platform {
    use std::{
        fs::{self, File},
        io::{self, Read},
        path::{Path, PathBuf},
    };

    use bevy::asset::io::file::FileAssetReader;

    use crate::inspector::scene::format::{MAX_BYTES, too_large};
    pub(crate) use crate::presets::write_atomically as write;

    /// `path` is seen from the folder above the assets.
    pub fn locate(path: &str) -> PathBuf {
        FileAssetReader::get_base_path().join(path.trim())
    }

    /// Programs that share a folder of assets keep their drafts apart.
    pub fn program() -> PathBuf {
        std::env::current_exe().ok().and_then(|path| Some(path.file_stem()?.into())).unwrap_or_default()
    }

    pub fn read(path: &Path) -> io::Result<String> {
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_BYTES as u64 {
            return Err(io::Error::other(too_large()));
        }
        io::read_to_string(file.take(MAX_BYTES as u64))
    }

    pub fn remove(path: &Path) {
        _ = fs::remove_file(path);
    }

    pub fn list(folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use std::{
        io,
        path::{Path, PathBuf},
    };

    use web_sys::Storage;

    fn storage() -> Option<Storage> {
        web_sys::window()?.local_storage().ok()?
    }

    pub fn locate(path: &str) -> PathBuf {
        path.trim().into()
    }

    pub fn program() -> PathBuf {
        PathBuf::new()
    }

    pub fn read(path: &Path) -> io::Result<String> {
        storage().and_then(|it| it.get_item(&path.to_string_lossy()).ok()?).ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn write(path: &Path, text: &str) -> io::Result<()> {
        let written: Option<()> = storage().and_then(|it| it.set_item(&path.to_string_lossy(), text).ok());
        written.ok_or_else(|| io::Error::other("the browser's local storage is full, or turned off"))
    }

    pub fn remove(path: &Path) {
        _ = storage().map(|it| it.remove_item(&path.to_string_lossy()));
    }

    pub fn list(folder: &Path) -> Vec<PathBuf> {
        let Some(storage) = storage() else { return Vec::new() };
        let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
        keys.map(PathBuf::from).filter(|path| path.parent() == Some(folder)).collect()
    }
}
