//! The scene as a whole: adding to it, deleting from it, copying, saving and loading.

#[cfg(target_family = "wasm")]
pub(super) mod browser;
#[cfg(not(target_family = "wasm"))]
pub(super) mod disk;
pub(super) mod drafts;
pub(super) mod editing;
pub(super) mod files;
mod format;
mod matching;
mod members;
pub(super) mod prefab;
mod storage;
