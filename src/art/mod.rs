//! Colliders that follow a sprite or a mesh.

mod fitting;
#[cfg(feature = "mesh")]
mod mesh;
mod quads;
#[cfg(feature = "sprite")]
mod sprite;

use bevy::prelude::*;

#[cfg(feature = "mesh")]
pub use mesh::MeshCollider;
#[cfg(feature = "sprite")]
pub use sprite::SpriteCollider;
#[cfg(feature = "mesh")]
pub(crate) use {
    mesh::triangles_of,
    quads::{Quad, quads_of},
};

pub(crate) fn install(app: &mut App) {
    #[cfg(feature = "mesh")]
    fitting::install::<MeshCollider, _>(app, mesh::follow_meshes);
    #[cfg(feature = "sprite")]
    fitting::install::<SpriteCollider, _>(app, sprite::follow_sprites);
}
