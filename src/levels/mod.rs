//! Colliders for the maps of level editors.

#[cfg(any(feature = "ldtk", feature = "tiled"))]
mod arrivals;
#[cfg(feature = "tilemap_chunk")]
mod chunk;
#[cfg(any(feature = "tiled", feature = "tilemap_chunk"))]
mod flip;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
mod grid;
#[cfg(feature = "ldtk")]
mod ldtk;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
mod surface;
#[cfg(feature = "tiled")]
mod tiled;

#[cfg(feature = "tilemap_chunk")]
pub use chunk::ChunkCollider;
#[cfg(feature = "tilemap_chunk")]
pub(crate) use chunk::install as install_chunks;
#[cfg(feature = "ldtk")]
pub use ldtk::VerletLdtkPlugin;
#[cfg(feature = "tiled")]
pub use tiled::{TiledPhysicsVerletBackend, VerletTiledPlugin};
