//! The one list of the physics components. Registration, change detection, snapshots, scene files and `remove_physics` all
//! go by it.

use bevy::{ecs::component::ComponentId, prelude::*};

/// Does a job for each component of a group. The job is `Alias => expression`, or the name of a macro and a `!`. After `all`, the
/// macro gets a group's names at once.
macro_rules! for_each_component {
    // The engine does not read these.
    (unread, $($job:tt)*) => {
        for_each_component!([RigidBody, NoSmoothing, ComputedMass, ForceHistory, Sleeping, Shatters, Crumbles] $($job)*);
    };
    // These are read before every step, in `bridge/read/fluids.rs` and `bridge/fluids`.
    (fluids, $($job:tt)*) => {
        #[cfg(feature = "fluids")]
        for_each_component!([FluidEmitter, Fluid, FluidParticles, FluidDrain] $($job)*);
    };
    // These are read before every step, in `bridge/read/inputs`.
    (inputs, $($job:tt)*) => {
        for_each_component!([PriorPosition, PriorRotation, Forces, Acceleration, Gravity, Drag, AngularDrag] $($job)*);
    };
    // The entity is read again when one of these comes or goes.
    (markers, $($job:tt)*) => {
        for_each_component!([IgnoreScale, Driven, Kinematic, NoSleep, Sensor, CollisionEvents, ContactHook] $($job)*);
    };
    // It is read again when one of the rest changes, too.
    (properties, $($job:tt)*) => {
        for_each_component!([
            Mass, Density, CenterOfMass, MaxSpeed, LockedAxes, Dominance, Friction, Restitution, RollingResistance,
            SurfaceSpeed, Combine, OneWay, CollisionLayers, IgnoreCollisions, Breakable
        ] $($job)*);
    };
    // Each is a `ShapeComponent`. Their order here is that of an entity's pieces, so a new one goes last.
    (shapes, $($job:tt)*) => {
        for_each_component!([BoxCollider, CircleCollider, CapsuleCollider, PolygonCollider, PolylineCollider, RoundedBoxCollider, TerrainCollider] $($job)*);
    };
    // Each is a `JointComponent`.
    (joints, $($job:tt)*) => {
        for_each_component!([
            HingeJoint, WeldJoint, SliderJoint, WheelJoint, GearJoint, RackJoint, PulleyJoint, DragJoint, FrictionJoint
        ] $($job)*);
    };
    (colliders, $($job:tt)*) => {
        for_each_component!(shapes, $($job)*);
        for_each_component!([TileCollider] $($job)*);
    };
    (links, $($job:tt)*) => {
        for_each_component!([Link, Pressure] $($job)*);
        for_each_component!(joints, $($job)*);
    };
    (watched, $($job:tt)*) => {
        for_each_component!(colliders, $($job)*);
        for_each_component!(properties, $($job)*);
        for_each_component!(links, $($job)*);
    };
    (physics, $($job:tt)*) => {
        for_each_component!(unread, $($job)*);
        for_each_component!(fluids, $($job)*);
        for_each_component!(inputs, $($job)*);
        for_each_component!(markers, $($job)*);
        for_each_component!(watched, $($job)*);
    };
    // An entity's life span and order, which `remove_physics` leaves.
    (lifecycle, $($job:tt)*) => {
        for_each_component!([DeathFlag, Lifetime, InSnapshots, SpawnOrder] $($job)*);
    };
    ([$($component:ident),*] $alias:ident => $job:expr) => {
        $({
            type $alias = $crate::components::$component;
            $job;
        })*
    };
    ([$($component:ident),*] all $job:ident!) => {
        $job!($($component),*);
    };
    ([$($component:ident),*] $job:ident!) => {
        $($job!($crate::components::$component);)*
    };
}

pub(crate) use for_each_component;

pub(crate) fn has_collider(entity: EntityRef) -> bool {
    for_each_component!(colliders, C => if entity.contains::<C>() {
        return true;
    });
    false
}

pub(crate) fn count_colliders(entity: EntityRef) -> usize {
    let mut count: usize = 0;
    for_each_component!(colliders, C => count += usize::from(entity.contains::<C>()));
    count
}

/// How many kinds of link and joint the entity has. More than one is a mistake.
pub(crate) fn count_links(entity: EntityRef) -> usize {
    let mut count: usize = 0;
    for_each_component!(links, C => count += usize::from(entity.contains::<C>()));
    count
}

pub(crate) fn is_a_link(entity: EntityRef) -> bool {
    count_links(entity) > 0
}

pub(crate) fn physics_component_ids(world: &mut World) -> Vec<ComponentId> {
    let mut ids: Vec<ComponentId> = Vec::with_capacity(64);
    for_each_component!(physics, C => ids.push(world.register_component::<C>()));
    ids
}
