//! 2D physics for Bevy, on Verlet's idea: a body remembers where it was, so **move it and its
//! velocity follows**.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_verlet2d::prelude::*;
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, VerletPlugin::default())).add_systems(Startup, setup).run();
//! }
//!
//! fn setup(mut commands: Commands) {
//!     commands.spawn(Camera2d);
//!     // A collider alone stays put.
//!     commands.spawn((Transform::from_xyz(0.0, -200.0, 0.0), BoxCollider::new(800.0, 20.0)));
//!     // With a PriorPosition it moves; with Gravity it falls.
//!     commands.spawn((BoxCollider::new(40.0, 40.0), PriorPosition::default(), Gravity::default()));
//! }
//! ```
//!
//! Each capability is one small component, which can be added, changed or removed at any time.
//!
//! | To | Use |
//! | --- | --- |
//! | move, and turn | [`PriorPosition`], [`PriorRotation`], or [`RigidBody`] for both |
//! | speed up or slow down | [`Gravity`], [`Acceleration`], [`Drag`], [`AngularDrag`] |
//! | collide | [`BoxCollider`], [`CircleCollider`], [`CapsuleCollider`], [`RoundedBoxCollider`], [`PolygonCollider`] |
//! | grip and bounce | [`Friction`], [`Restitution`] |
//! | build a level | [`TileCollider`], [`PolylineCollider`], [`OneWay`] |
//! | slice, dig or shatter | [`Cut`], [`Shatters`], [`Crumbles`], [`TerrainCollider`], [`Fractured`] |
//! | cast rays, or find what is somewhere | [`SpatialQuery`] |
//! | tie together | [`Link`], [`HingeJoint`], [`WeldJoint`], [`SliderJoint`], [`WheelJoint`], [`Breakable`], [`LinkQuery`] |
//! | build a machine | [`Motor`], [`Servo`], [`GearJoint`], [`RackJoint`], [`PulleyJoint`] |
//! | drag, or slide on the ground of a top-down game | [`DragJoint`], [`FrictionJoint`] |
//! | build a rope, a cloth or a soft body | [`Rope`], [`Cloth`], [`SoftBody`] |
//! | push | [`Forces`], [`Force`], [`ForceHistory`] |
//! | run and jump | [`Character`], [`CharacterInput`], [`CharacterState`] |
//! | walk, or move a platform | [`Driven`], [`Kinematic`] |
//! | write a controller | [`SpatialQuery::move_and_slide`], [`MotionQuery`] |
//! | blow, attract, float or blast | [`DirectionalField`], [`RadialField`], [`Water`], [`Explosion`] |
//! | pour, splash or pump | `Fluid`, `FluidEmitter`, `FluidDrain`, `FluidQuery` |
//! | act on what meets what | [`Pairs`], [`CollisionStarted`], [`Sensor`], [`AddContactHook`] |
//! | choose what meets what | [`CollisionLayers`], [`IgnoreCollisions`] |
//! | limit | [`MaxSpeed`], [`LockedAxes`], [`Dominance`], [`NoSleep`] |
//! | make your own components depend on each other | [`AddPrecondition`] |
//! | weigh more or less | [`Mass`], [`Density`], [`CenterOfMass`] |
//! | go away | [`DeathFlag`], [`Lifetime`], [`VerletSettings::bounds`] |
//! | teleport, kill, or remove physics | [`VerletCommands`] |
//! | rewind, step by hand, or predict | [`VerletSnapshot`], [`VerletWorld`], [`SpawnOrder`] |
//! | tune, pause, or run within a step | [`VerletSettings`], [`VerletSystems`] |
//! | measure, or make your own component tunable | [`VerletDiagnosticsPlugin`], [`Tunable`], [`Quantity`], [`Tunability`] |
//!
//! Lengths are in `Transform` units, 100 to the metre unless
//! [you say otherwise](VerletPlugin::with_units_per_meter). Angles are in radians and masses in kg.
//!
//! The default feature `inspector` adds `VerletInspectorPlugin`, an egui panel for building scenes and live tuning.
//! Without it the crate needs no renderer or window. It brings two features that also work alone: `overlays` for
//! `VerletOverlayPlugin`, which draws the physics, and `presets` for `VerletPresetPlugin`, which loads what was tuned.
//! The feature `picking` adds `VerletPickingPlugin`,
//! which makes colliders a `bevy_picking` backend. The feature `mesh` adds `MeshCollider`, and draws [`Skin`]s and the pieces of a [`Cut`].
//! The feature `sprite` adds `SpriteCollider`. The features `tiled`, `ldtk` and `tilemap_chunk` give colliders to the maps of level editors.
//! The feature `fluids` adds `Fluid`, which `mesh` draws. The feature `ggrs` adds `VerletGgrsPlugin`, for rollback with `bevy_ggrs`.

#[cfg(any(feature = "mesh", feature = "sprite"))]
mod art;
mod bridge;
mod components;
mod destruction;
mod diagnostics;
mod engine;
#[cfg(all(feature = "fluids", feature = "mesh"))]
mod fluid_surface;
mod gameplay;
mod geometry;
#[cfg(feature = "ggrs")]
mod ggrs;
mod hierarchy;
#[cfg(feature = "inspector")]
pub mod inspector;
mod joint_def;
#[cfg(any(feature = "ldtk", feature = "tiled", feature = "tilemap_chunk"))]
mod levels;
#[cfg(feature = "overlays")]
mod overlays;
#[cfg(feature = "picking")]
mod picking;
mod plugin;
#[cfg(feature = "presets")]
mod presets;
mod scene_files;
mod state;
#[cfg(feature = "presets")]
mod tuning;
mod validation;

pub use components::Drag;
#[doc(hidden)]
pub use components::{BodyTemplate, EndsTemplate, EntitiesTemplate};
pub use prelude::*;

/// Everything that a game needs. [`Drag`] is here as `LinearDrag`, since `bevy::prelude` has a
/// `Drag` of its own.
pub mod prelude {
    #[cfg(feature = "mesh")]
    pub use crate::art::MeshCollider;
    #[cfg(feature = "sprite")]
    pub use crate::art::SpriteCollider;
    #[cfg(feature = "ggrs")]
    pub use crate::ggrs::VerletGgrsPlugin;
    #[cfg(feature = "inspector")]
    pub use crate::inspector::{AddToReplays, VerletInspectorPlugin};
    #[cfg(feature = "tilemap_chunk")]
    pub use crate::levels::ChunkCollider;
    #[cfg(feature = "ldtk")]
    pub use crate::levels::VerletLdtkPlugin;
    #[cfg(feature = "tiled")]
    pub use crate::levels::{TiledPhysicsVerletBackend, VerletTiledPlugin};
    #[cfg(feature = "overlays")]
    pub use crate::overlays::{Overlays, VerletOverlayPlugin};
    #[cfg(feature = "picking")]
    pub use crate::picking::VerletPickingPlugin;
    #[cfg(feature = "presets")]
    pub use crate::presets::{PresetApplied, PresetError, VerletPreset, VerletPresetPlugin};
    pub use crate::{
        bridge::{
            AddContactHook, AddToSnapshots, BodyWithin, Hit, HookedContact, HookedContacts, LinkQuery, MotionQuery,
            Pair, Pairs, PhysicsRemoved, QueryShape, SpatialFilter, SpatialQuery, VerletCommands, VerletError,
            VerletSnapshot, VerletStep, VerletSystems, VerletWorld,
        },
        components::{
            Acceleration, AngularDrag, BoxCollider, Breakable, CapsuleCollider, CenterOfMass, CircleCollider,
            CollisionEnded, CollisionEvents, CollisionLayers, CollisionStarted, Combine, CombineRule, ComputedMass,
            ContactHook, Crushed, DeathFlag, Density, Dominance, Drag as LinearDrag, Driven, FieldEffect, Force,
            ForceHistory, ForceRecord, Forces, Friction, Gravity, HingeJoint, IgnoreCollisions, IgnoreScale,
            InSnapshots, Kinematic, Layers, Lifetime, Limits, Link, LinkBroken, LinkKind, LinkState, LockedAxes, Mass,
            MaxSpeed, Motor, NoSleep, NoSmoothing, OneWay, Pivot, PolygonCollider, PolylineCollider, Pressure,
            PriorPosition, PriorRotation, Restitution, RigidBody, RollingResistance, Sensor, Sleeping, SliderJoint,
            SpawnOrder, Spring, SurfaceSpeed, Tile, TileCollider, VectorLevel, VerletSettings, VerletStats, WeldJoint,
            WheelJoint,
        },
        components::{Crumbles, Fractured, RoundedBoxCollider, Shatters, Sliver, TerrainCollider},
        components::{DragJoint, FrictionJoint, GearJoint, PulleyJoint, RackJoint, Servo, SpringRate},
        components::{Quantity, Tunability, Tunable},
        destruction::{AddToPieces, Cut},
        diagnostics::VerletDiagnosticsPlugin,
        gameplay::{
            AddPrecondition, Assembly, Blasted, Character, CharacterContact, CharacterInput, CharacterState, Cloth,
            DirectionalField, Explosion, Falloff, OnFail, RadialField, Rope, Satisfied, Skin, Slide, SoftBody,
            UnmetPrecondition, Water,
        },
        geometry::outline::ShapeError,
        plugin::VerletPlugin,
    };
    #[cfg(feature = "fluids")]
    pub use crate::{
        bridge::{FluidAmount, FluidCommands, FluidQuery},
        components::{Fluid, FluidDrain, FluidEmitter, FluidParticle, FluidParticles},
    };
}

/// Compiles the Rust in the manual.
#[cfg(all(
    doctest,
    feature = "fluids",
    feature = "inspector",
    feature = "ggrs",
    feature = "sprite",
    feature = "tiled"
))]
mod manual {
    macro_rules! pages {
        ($($page:ident)*) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }

    #[doc = include_str!("../README.md")]
    mod readme {}
    pages!(architecture bodies building characters collisions control fields inspector levels limits links machines migrating model);
    pages!(destruction editors fluids outlines);
    pages!(performance playground presets queries recipes rewinding rules scenes time web);
}
