//! Helpers for games. They reach the physics by the public API alone.

mod assembly;
mod character;
mod checks;
mod cloth;
mod explosion;
mod fields;
#[cfg(feature = "mesh")]
mod mesh;
mod preconditions;
mod rope;
mod slide;
mod soft_body;
mod stepping;

use bevy::prelude::*;

use crate::{AddToSnapshots, PhysicsRemoved};

pub use assembly::{Assembly, Skin};
pub use character::{Character, CharacterContact, CharacterInput, CharacterState};
#[cfg(feature = "presets")]
pub(crate) use checks::flaw_in;
pub use cloth::Cloth;
pub use explosion::{Blasted, Explosion};
pub use fields::{DirectionalField, Falloff, FieldEffect, RadialField, Water};
pub(crate) use preconditions::throw_unmet_preconditions;
#[cfg(feature = "inspector")]
pub(crate) use preconditions::unmet_needs;
pub use preconditions::{AddPrecondition, OnFail, Satisfied, UnmetPrecondition};
pub use rope::Rope;
pub use slide::Slide;
pub use soft_body::SoftBody;
#[cfg(feature = "ggrs")]
pub(crate) use soft_body::cut_skin;
pub(crate) use stepping::{after_step, before_step};

type Controls = (Character, CharacterInput, CharacterState, DirectionalField, RadialField, Water);

pub(crate) fn install(app: &mut App) {
    app.register_type::<Controls>().init_resource::<checks::Flawed>();
    app.add_to_snapshots::<Character>().add_to_snapshots::<CharacterInput>().add_to_snapshots::<CharacterState>();
    app.add_to_snapshots::<DirectionalField>().add_to_snapshots::<RadialField>().add_to_snapshots::<Water>();
    app.add_observer(|removed: On<PhysicsRemoved>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<Controls>();
    });
    app.register_type::<(Assembly, Skin, soft_body::SkinOf)>().add_observer(soft_body::burst);
    app.add_to_snapshots::<Assembly>().add_to_snapshots::<Skin>().add_to_snapshots::<soft_body::SkinOf>();
    #[cfg(feature = "mesh")]
    app.add_systems(
        PostUpdate,
        mesh::follow_skins.after(TransformSystems::Propagate).before(bevy::asset::AssetEventSystems),
    );
}
