//! What users attach and tune: plain reflected data.
//!
//! Saved scenes name types by path, so each is pinned to the crate's root with `type_path`.

mod colliders;
mod control;
mod events;
mod filters;
mod forces;
mod influences;
mod joints;
mod lifecycle;
mod links;
mod mass;
mod materials;
mod motion;
mod outlines;
mod primitives;
mod settings;
mod stats;
mod tiles;
mod tracked;
mod vector_level;

use bevy::prelude::{App, Transform};

pub(crate) use colliders::has_collider;
pub use colliders::{BoxCollider, CapsuleCollider, CircleCollider, IgnoreScale};
pub use control::{Dominance, Driven, Kinematic, LockedAxes, MaxSpeed, NoSleep, Sleeping};
pub use events::{CollisionEnded, CollisionStarted};
pub use filters::{CollisionEvents, CollisionLayers, ContactHook, IgnoreCollisions, Layers, OneWay, Sensor};
pub use forces::{Force, ForceHistory, ForceRecord, Forces};
pub use influences::{Acceleration, AngularDrag, Drag, Gravity};
pub use joints::{HingeJoint, Limits, Motor, Pivot, SliderJoint, WeldJoint, WheelJoint};
pub use lifecycle::{DeathFlag, Lifetime};
pub(crate) use links::is_a_link;
pub use links::{Breakable, Link, LinkBroken, LinkKind, LinkState, Pressure, Spring};
pub use mass::{CenterOfMass, ComputedMass, Density, Mass};
pub use materials::{Combine, CombineRule, Friction, Restitution, RollingResistance, SurfaceSpeed};
pub(crate) use motion::Request;
pub use motion::{NoSmoothing, PriorPosition, PriorRotation, RigidBody};
pub use outlines::{PolygonCollider, PolylineCollider};
pub use settings::VerletSettings;
pub use stats::VerletStats;
pub use tiles::{Tile, TileCollider};
pub(crate) use tracked::{NextKey, Tracked};
pub use vector_level::VectorLevel;

/// Every component but those of an entity's life span.
pub(crate) type PhysicsComponents = (
    (RigidBody, PriorPosition, PriorRotation, NoSmoothing),
    (Acceleration, Gravity, Drag, AngularDrag),
    (BoxCollider, CircleCollider, CapsuleCollider, PolygonCollider, PolylineCollider, TileCollider),
    (IgnoreScale, Friction, Restitution, OneWay),
    (Mass, Density, CenterOfMass, ComputedMass),
    (Forces, ForceHistory, RollingResistance, SurfaceSpeed, Combine),
    (Driven, Kinematic, MaxSpeed, LockedAxes, Dominance, Sleeping, NoSleep),
    (Sensor, CollisionLayers, IgnoreCollisions, CollisionEvents, ContactHook),
    (Link, HingeJoint, WeldJoint, SliderJoint, WheelJoint, Pressure, Breakable),
);

pub(crate) fn register_types(app: &mut App) {
    app.add_message::<CollisionStarted>().add_message::<CollisionEnded>().add_message::<LinkBroken>();
    // Registering a tuple registers its members.
    app.register_type::<(Transform, Force, PhysicsComponents, DeathFlag, Lifetime, VerletSettings, VerletStats, Tile)>(
    );
}
