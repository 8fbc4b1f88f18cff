//! The reference scene as a wasm module. `web/check` builds it and runs it.

#[path = "../../../examples/scenes/reference.rs"]
mod reference;

/// That of the bodies for 0 and of the fluids for 1, or 0 if a scene could not be built.
// SAFETY: Nothing else in the module has this name.
#[unsafe(no_mangle)]
pub extern "C" fn reference_checksum(scene: usize) -> u64 {
    reference::SCENES.get(scene).and_then(|checksum| checksum().ok()).unwrap_or(0)
}
