//! Helpers for games, built on the public API alone.

mod assembly;
mod cloth;
#[cfg(feature = "mesh")]
mod mesh;
mod preconditions;
mod rope;
mod soft_body;

use bevy::prelude::*;

pub use assembly::{Assembly, Skin};
pub use cloth::Cloth;
pub(crate) use preconditions::throw_unmet_preconditions;
pub use preconditions::{AddPrecondition, OnFail, Satisfied, UnmetPrecondition};
pub use rope::Rope;
pub use soft_body::SoftBody;

pub(crate) fn install(app: &mut App) {
    app.register_type::<(Assembly, Skin, soft_body::SkinOf)>().add_observer(soft_body::burst);
    #[cfg(feature = "mesh")]
    app.add_systems(
        PostUpdate,
        mesh::follow_skins.after(TransformSystems::Propagate).before(bevy::asset::AssetEventSystems),
    );
}
