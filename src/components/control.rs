//! Ways to take a body in hand, and to limit what it does.

use bevy::prelude::*;

use super::{PriorPosition, Quantity, Tunability, tracked::mark_asleep};

/// Makes an edit to the `Transform` mean "walk there". The body travels the edit in the next steps,
/// solids block it, and no inertia is left. Gravity, forces and knock-back still act on it.
///
/// It slides along walls without friction, and pushes other bodies as hard as its mass allows. A
/// turn of its `Transform` is taken at once, and adds no spin.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn walk(time: Res<Time>, mut player: Single<&mut Transform, With<Driven>>) {
///     player.translation.x += 200.0 * time.delta_secs();
/// }
/// # App::new().add_systems(Update, walk);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(PriorPosition)]
pub struct Driven;

/// A body that nothing pushes, such as a lift. It sweeps to wherever its `Transform` is put,
/// pushing and carrying others, and is left with no inertia. It can also coast at a set velocity.
///
/// Gravity, forces and drag do nothing to it. It wins over [`Driven`]. Move it in `FixedUpdate`,
/// so that each step gets an even share of the move.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn bob(time: Res<Time>, mut lift: Single<&mut Transform, With<Kinematic>>) {
///     lift.translation.y = 200.0 * time.elapsed_secs().sin();
/// }
/// # App::new().add_systems(FixedUpdate, bob);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(PriorPosition)]
pub struct Kinematic;

/// This body's top speed, in units per second. It must be 0 or above.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct MaxSpeed(
    #[reflect(@Quantity::SPEED.within(0.0, f32::INFINITY).usually(0.1, 100.0).starting_at(10.0))] pub f32,
);

/// No limit.
impl Default for MaxSpeed {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

/// The ways, in world space, that a body can't move. An edit to a plain body still relocates it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let piston = world.spawn((RigidBody, LockedAxes { x: true, rotation: true, ..default() }));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct LockedAxes {
    /// No moving sideways.
    pub x: bool,
    /// No moving up or down.
    pub y: bool,
    /// No turning.
    pub rotation: bool,
}

impl LockedAxes {
    /// Locks x alone.
    pub const X: Self = Self { x: true, y: false, rotation: false };
    /// Locks y alone.
    pub const Y: Self = Self { x: false, y: true, rotation: false };
    /// Locks rotation alone.
    pub const ROTATION: Self = Self { x: false, y: false, rotation: true };
}

/// A body pushes those of lower dominance, and is not pushed back. The default is 0. Static and
/// [`Kinematic`] colliders stop every body.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let boss = world.spawn((Driven, CircleCollider::new(60.0), Dominance(1)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Dominance(#[reflect(@Quantity::NUMBER.within(-128.0, 127.0).usually(-5.0, 5.0))] pub i8);

/// On a body for as long as it sleeps. The engine adds and removes it. Remove it yourself to wake
/// the body; adding it does nothing.
///
/// Bodies that touch fall asleep together, after half a second in which all of them are still. They
/// wake at anything that could move them. A sleeper's `Transform` is not marked changed.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn all_is_quiet(awake: Query<(), (With<PriorPosition>, Without<Sleeping>)>) -> bool {
///     awake.is_empty()
/// }
/// # bevy::ecs::system::assert_is_system(all_is_quiet);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[component(storage = "SparseSet", on_add = mark_asleep::<true>, on_remove = mark_asleep::<false>)]
#[reflect(@Tunability::Momentary)]
pub struct Sleeping;

/// Keeps a body awake, and so all the bodies that it touches.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct NoSleep;
