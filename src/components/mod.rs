//! What users attach and tune: plain reflected data.
//!
//! Saved scenes name types by path, so each is pinned to the crate's root with `type_path`.

mod control;
mod destruction;
mod ends;
mod events;
mod filters;
#[cfg(feature = "fluids")]
mod fluids;
mod forces;
mod influences;
mod joints;
mod lifecycle;
mod links;
mod list;
mod mass;
mod materials;
mod motion;
mod quantity;
mod rewinding;
mod sealed;
mod settings;
mod shapes;
mod stats;
mod templates;
mod tracked;
mod vector_level;

use bevy::prelude::{App, ChildOf, Children, GlobalTransform, Name, Transform};

pub use control::{Dominance, Driven, Kinematic, LockedAxes, MaxSpeed, NoSleep, Sleeping};
pub use destruction::{Crumbles, Fractured, Shatters, Sliver};
pub(crate) use ends::ends_of;
pub use events::{CollisionEnded, CollisionStarted, Crushed};
pub use filters::{CollisionEvents, CollisionLayers, ContactHook, IgnoreCollisions, Layers, OneWay, Sensor};
#[cfg(feature = "fluids")]
pub(crate) use fluids::ParticleList;
#[cfg(feature = "fluids")]
pub use fluids::{Fluid, FluidDrain, FluidEmitter, FluidParticle, FluidParticles};
pub use forces::{Force, ForceHistory, ForceRecord, Forces};
pub use influences::{Acceleration, AngularDrag, Drag, FieldEffect, Gravity};
pub use joints::*;
pub use lifecycle::{DeathFlag, Lifetime};
pub use links::{Breakable, Link, LinkBroken, LinkKind, LinkState, Pressure, Spring, SpringRate};
pub(crate) use list::{
    count_colliders, count_links, for_each_component, has_collider, is_a_link, physics_component_ids,
};
pub use mass::{CenterOfMass, ComputedMass, Density, Mass};
pub use materials::{Combine, CombineRule, Friction, Restitution, RollingResistance, SurfaceSpeed};
pub(crate) use motion::Request;
pub use motion::{NoSmoothing, PriorPosition, PriorRotation, RigidBody};
pub use quantity::{Quantity, Tunability, Tunable};
pub use rewinding::{InSnapshots, SpawnOrder};
pub(crate) use sealed::Sealed;
pub use settings::VerletSettings;
pub use shapes::*;
pub use stats::VerletStats;
pub use templates::{BodyTemplate, EndsTemplate, EntitiesTemplate};
pub(crate) use tracked::{Arrival, AwaitsShape, NextKey, Tracked};
pub use vector_level::VectorLevel;

pub(crate) fn register_types(app: &mut App) {
    app.add_message::<CollisionStarted>().add_message::<CollisionEnded>().add_message::<LinkBroken>();
    app.add_message::<Crushed>().add_message::<Fractured>();
    for_each_component!(physics, C => app.register_type::<C>());
    for_each_component!(lifecycle, C => app.register_type::<C>());
    app.register_type::<Arrival>().register_type::<Force>().register_type::<Tile>();
    app.register_type::<VerletSettings>().register_type::<VerletStats>();
    app.register_type::<Transform>().register_type::<GlobalTransform>().register_type::<Name>();
    app.register_type::<ChildOf>().register_type::<Children>();
    app.register_type_data::<[bevy::math::Vec2; 2], bevy::reflect::ReflectFromReflect>();
}
