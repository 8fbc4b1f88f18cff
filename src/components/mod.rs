//! What users attach and tune: plain reflected data.
//!
//! Saved scenes name types by path, so each is pinned to the crate's root with `type_path`.

mod colliders;
mod influences;
mod lifecycle;
mod mass;
mod materials;
mod motion;
mod settings;
mod stats;
mod tracked;
mod vector_level;

use bevy::prelude::{App, Transform};

pub use colliders::{BoxCollider, CircleCollider, IgnoreScale};
pub use influences::{Acceleration, AngularDrag, Drag, Gravity};
pub use lifecycle::{DeathFlag, Lifetime};
pub use mass::{CenterOfMass, ComputedMass, Density, Mass};
pub use materials::{Friction, Restitution};
pub(crate) use motion::Request;
pub use motion::{NoSmoothing, PriorPosition, PriorRotation, RigidBody};
pub use settings::VerletSettings;
pub use stats::VerletStats;
pub(crate) use tracked::{NextKey, Tracked};
pub use vector_level::VectorLevel;

/// Every component but those of an entity's life span.
pub(crate) type PhysicsComponents = (
    (RigidBody, PriorPosition, PriorRotation, NoSmoothing),
    (Acceleration, Gravity, Drag, AngularDrag),
    (BoxCollider, CircleCollider, IgnoreScale, Friction, Restitution),
    (Mass, Density, CenterOfMass, ComputedMass),
);

pub(crate) fn register_types(app: &mut App) {
    // Registering a tuple registers its members.
    app.register_type::<(Transform, PhysicsComponents, DeathFlag, Lifetime, VerletSettings, VerletStats)>();
}
