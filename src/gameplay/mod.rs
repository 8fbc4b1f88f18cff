//! Helpers for games, built on the public API alone.

mod assembly;
mod cloth;
#[cfg(feature = "mesh")]
mod mesh;
mod preconditions;
mod rope;
mod soft_body;

use bevy::prelude::*;

use crate::AddToSnapshots;

pub use assembly::{Assembly, Skin};
pub use cloth::Cloth;
pub(crate) use preconditions::throw_unmet_preconditions;
#[cfg(feature = "inspector")]
pub(crate) use preconditions::unmet_needs;
pub use preconditions::{AddPrecondition, OnFail, Satisfied, UnmetPrecondition};
pub use rope::Rope;
pub use soft_body::SoftBody;
#[cfg(feature = "ggrs")]
pub(crate) use soft_body::cut_skin;

pub(crate) fn install(app: &mut App) {
    app.register_type::<(Assembly, Skin, soft_body::SkinOf)>().add_observer(soft_body::burst);
    app.add_to_snapshots::<Assembly>().add_to_snapshots::<Skin>().add_to_snapshots::<soft_body::SkinOf>();
    #[cfg(feature = "mesh")]
    app.add_systems(
        PostUpdate,
        mesh::follow_skins.after(TransformSystems::Propagate).before(bevy::asset::AssetEventSystems),
    );
}
