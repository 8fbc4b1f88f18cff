//! The reference scene as a wasm module. `web/check` builds it and runs it.

#[path = "../../../examples/scenes/reference.rs"]
mod reference;

/// The scene's checksum, or 0 if it could not be built.
// SAFETY: Nothing else in the module has this name.
#[unsafe(no_mangle)]
pub extern "C" fn reference_checksum() -> u64 {
    reference::checksum().unwrap_or(0)
}
