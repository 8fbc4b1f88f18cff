//! Adds, changes and removes things between steps. [`Engine::purge`](super::Engine::purge) must follow each round of changes.

mod bodies;
mod colliders;
#[cfg(feature = "fluids")]
mod fluids;
mod hooks;
mod links;
mod tile_maps;
