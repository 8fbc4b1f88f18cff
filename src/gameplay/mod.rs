//! Helpers for games. They reach the physics by the public API alone, but for what fields and explosions do to fluids.

mod assembly;
mod character;
mod checked;
mod cloth;
mod explosion;
mod fields;
mod flaws;
#[cfg(feature = "mesh")]
mod mesh;
mod preconditions;
mod push;
mod rope;
mod slide;
mod soft_body;
mod stepping;
#[cfg(feature = "fluids")]
mod stirring;
mod view;

use bevy::prelude::*;

use crate::{AddToSnapshots, PhysicsRemoved};

pub use assembly::{Assembly, Skin};
pub use character::{Character, CharacterContact, CharacterInput, CharacterState};
pub use cloth::Cloth;
pub use explosion::{Blasted, Explosion};
pub use fields::{DirectionalField, Falloff, RadialField, Water};
#[cfg(feature = "presets")]
pub(crate) use flaws::flaw_in;
pub(crate) use preconditions::throw_unmet_preconditions;
#[cfg(feature = "inspector")]
pub(crate) use preconditions::unmet_needs;
pub use preconditions::{AddPrecondition, OnFail, Satisfied, UnmetPrecondition};
pub use rope::Rope;
pub use slide::Slide;
#[cfg(feature = "inspector")]
pub(crate) use soft_body::SkinOf;
pub use soft_body::SoftBody;
#[cfg(feature = "ggrs")]
pub(crate) use soft_body::cut_skin;
pub(crate) use stepping::{after_step, before_step};
#[cfg(feature = "fluids")]
pub(crate) use stirring::stir_fluids;

/// Does a job for each component here that has values to tune, as `for_each_component` does. Each is [`checked::Checked`].
macro_rules! for_each_tunable {
    ([$($component:ident),*] $alias:ident => $job:expr) => {
        $({
            type $alias = $crate::gameplay::$component;
            $job;
        })*
    };
    ([$($component:ident),*] $job:ident!) => {
        $($job!($crate::gameplay::$component);)*
    };
    ($($job:tt)*) => {
        for_each_tunable!([Character, DirectionalField, RadialField, Water] $($job)*);
    };
}

pub(crate) use for_each_tunable;

pub(crate) fn install(app: &mut App) {
    for_each_tunable!(C => app.register_type::<C>().add_to_snapshots::<C>());
    app.register_type::<CharacterInput>().add_to_snapshots::<CharacterInput>();
    app.register_type::<CharacterState>().add_to_snapshots::<CharacterState>();
    app.init_resource::<flaws::Flawed>();
    app.add_observer(|removed: On<PhysicsRemoved>, mut commands: Commands| {
        let mut entity: EntityCommands = commands.entity(removed.entity);
        for_each_tunable!(C => entity.try_remove::<C>());
        entity.try_remove::<(CharacterInput, CharacterState)>();
    });
    app.register_type::<Assembly>()
        .register_type::<Skin>()
        .register_type::<soft_body::SkinOf>()
        .add_observer(soft_body::burst);
    app.add_to_snapshots::<Assembly>().add_to_snapshots::<Skin>().add_to_snapshots::<soft_body::SkinOf>();
    #[cfg(feature = "mesh")]
    app.add_systems(
        PostUpdate,
        mesh::follow_skins.after(TransformSystems::Propagate).before(bevy::asset::AssetEventSystems),
    );
}
