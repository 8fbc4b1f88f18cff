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
mod quantity;
mod rewinding;
mod sealed;
mod settings;
mod stats;
mod templates;
mod tile_text;
mod tiles;
mod tracked;
mod transmissions;
mod vector_level;
mod world_joints;

use bevy::prelude::{App, ChildOf, Children, GlobalTransform, Name, Transform};

pub(crate) use colliders::has_collider;
pub use colliders::{BoxCollider, CapsuleCollider, CircleCollider, IgnoreScale};
pub use control::{Dominance, Driven, Kinematic, LockedAxes, MaxSpeed, NoSleep, Sleeping};
pub use events::{CollisionEnded, CollisionStarted, Crushed};
pub use filters::{CollisionEvents, CollisionLayers, ContactHook, IgnoreCollisions, Layers, OneWay, Sensor};
pub use forces::{Force, ForceHistory, ForceRecord, Forces};
pub use influences::{Acceleration, AngularDrag, Drag, Gravity};
pub use joints::{HingeJoint, Limits, Motor, Pivot, Servo, SliderJoint, WeldJoint, WheelJoint};
pub use lifecycle::{DeathFlag, Lifetime};
pub use links::{Breakable, Link, LinkBroken, LinkKind, LinkState, Pressure, Spring, SpringRate};
pub(crate) use links::{count_links, is_a_link};
pub use mass::{CenterOfMass, ComputedMass, Density, Mass};
pub use materials::{Combine, CombineRule, Friction, Restitution, RollingResistance, SurfaceSpeed};
pub(crate) use motion::Request;
pub use motion::{NoSmoothing, PriorPosition, PriorRotation, RigidBody};
pub use outlines::{PolygonCollider, PolylineCollider};
pub use quantity::{Quantity, Tunability, Tunable};
pub use rewinding::{InSnapshots, SpawnOrder};
pub(crate) use sealed::Sealed;
pub use settings::VerletSettings;
pub use stats::VerletStats;
pub use templates::{BodyTemplate, EndsTemplate, EntitiesTemplate};
pub use tiles::{Tile, TileCollider};
pub(crate) use tracked::{Arrival, NextKey, Tracked};
pub use transmissions::{GearJoint, PulleyJoint, RackJoint};
pub use vector_level::VectorLevel;
pub use world_joints::{DragJoint, FrictionJoint};

/// Calls a macro on every component but those of an entity's life span and order, in groups.
macro_rules! with_physics_components {
    ($then:ident) => {
        $then! {
            (RigidBody, PriorPosition, PriorRotation, NoSmoothing),
            (Acceleration, Gravity, Drag, AngularDrag),
            (BoxCollider, CircleCollider, CapsuleCollider, PolygonCollider, PolylineCollider, TileCollider),
            (IgnoreScale, Friction, Restitution, OneWay),
            (Mass, Density, CenterOfMass, ComputedMass),
            (Forces, ForceHistory, RollingResistance, SurfaceSpeed, Combine),
            (Driven, Kinematic, MaxSpeed, LockedAxes, Dominance, Sleeping, NoSleep),
            (Sensor, CollisionLayers, IgnoreCollisions, CollisionEvents, ContactHook),
            (Link, HingeJoint, WeldJoint, SliderJoint, WheelJoint, Pressure, Breakable),
            (GearJoint, RackJoint, PulleyJoint, DragJoint, FrictionJoint)
        }
    };
}

macro_rules! tuple {
    ($($group:ty),*) => { ($($group),*) };
}

pub(crate) use with_physics_components;

pub(crate) type PhysicsComponents = with_physics_components!(tuple);

pub(crate) fn register_types(app: &mut App) {
    app.add_message::<CollisionStarted>().add_message::<CollisionEnded>().add_message::<LinkBroken>();
    app.add_message::<Crushed>();
    // Registering a tuple registers its members.
    app.register_type::<(Transform, Force, PhysicsComponents, DeathFlag, Lifetime, VerletSettings, VerletStats, Tile)>(
    );
    app.register_type::<(Arrival, InSnapshots, SpawnOrder, ChildOf, Children, GlobalTransform, Name)>();
    app.register_type_data::<[bevy::math::Vec2; 2], bevy::reflect::ReflectFromReflect>();
}
