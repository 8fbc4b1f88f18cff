//! The components that make an entity a body.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{ComputedMass, Forces, Quantity, Sleeping, Tracked, Tunability};

/// Makes an entity a body: something that moves. It remembers where the body was one step ago, and
/// so how fast it is going.
///
/// Whatever changes a body's `Transform` changes its velocity too: a move by `d` before a step of
/// `s` seconds adds `d / s`. To move it and keep its velocity, use
/// [`teleport`](crate::VerletCommands::teleport). Points and velocities are in world space.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn throw(mut commands: Commands) {
///     commands.spawn((PriorPosition::moving(Vec2::new(300.0, 0.0)), Gravity::default()));
/// }
///
/// fn jump(mut player: Single<&mut PriorPosition>) {
///     let sideways = player.velocity().x;
///     player.set_velocity(Vec2::new(sideways, 500.0));
/// }
/// # bevy::ecs::system::assert_is_system(throw);
/// # bevy::ecs::system::assert_is_system(jump);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked, ComputedMass, Forces)]
#[component(on_insert = start_at_transform, on_remove = stop_sleeping)]
#[reflect(@Tunability::Momentary)]
pub struct PriorPosition {
    /// Where the body was one step ago.
    #[reflect(@Quantity::LENGTH)]
    pub(crate) point: Vec2,
    /// In the world.
    ///
    /// It is kept beside the point, since far from the origin the difference of two points is too coarse.
    #[reflect(@Quantity::SPEED)]
    pub(crate) velocity: Vec2,
    /// The length of the last step, or zero before the first.
    #[reflect(@Tunability::Hidden)]
    pub(crate) step: f32,
    #[reflect(@Tunability::Hidden)]
    pub(crate) request: Request,
}

/// What the user has set since the last step.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub(crate) enum Request {
    None,
    Point,
    #[default]
    Velocity,
}

impl PriorPosition {
    /// A body that starts with `velocity`, in units per second. The default starts at rest.
    pub fn moving(velocity: Vec2) -> Self {
        Self { velocity, ..default() }
    }

    /// A body that was at `point` one step ago.
    pub fn at(point: Vec2) -> Self {
        Self { point, request: Request::Point, ..default() }
    }

    /// Where the body was one step ago. In free flight at a steady step `s`, the next position is
    /// `x + (x - prior) + a·s²`.
    pub fn get(&self) -> Vec2 {
        self.point
    }

    /// Sets where the body was one step ago, and so its velocity.
    pub fn set(&mut self, point: Vec2) {
        if point == self.point {
            return;
        }
        if self.step > 0.0 {
            self.velocity += (self.point - point) / self.step;
        }
        self.point = point;
        self.request = Request::Point;
    }

    /// The velocity of the centre of mass at the end of the last step, or as set since. It does not
    /// show edits to the `Transform` that the next step has yet to take.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Sets the velocity, in place of any that an edit before the same step would add.
    pub fn set_velocity(&mut self, velocity: Vec2) {
        self.point += (self.velocity - velocity) * self.step;
        self.velocity = velocity;
        self.request = Request::Velocity;
    }
}

/// Gives [`PriorPosition::get`] a meaning before the first step.
fn start_at_transform(mut world: DeferredWorld, context: HookContext) {
    let position = world.get::<Transform>(context.entity).map(|transform| transform.translation.xy());
    if let (Some(position), Some(mut prior)) = (position, world.get_mut::<PriorPosition>(context.entity))
        && prior.step == 0.0
        && prior.request == Request::Velocity
    {
        prior.point = position;
    }
}

fn stop_sleeping(mut world: DeferredWorld, context: HookContext) {
    if world.get::<Sleeping>(context.entity).is_some() {
        world.commands().entity(context.entity).try_remove::<Sleeping>();
    }
}

/// Lets a body turn. Turning its `Transform` adds spin, as moving it adds velocity; a turn of over
/// 45° in one step adds none.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((PriorPosition::default(), PriorRotation::spinning(std::f32::consts::TAU)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform)]
#[reflect(@Tunability::Momentary)]
pub struct PriorRotation {
    #[reflect(@Quantity::SPIN.usually(-20.0, 20.0))]
    pub(crate) spin: f32,
    /// Whether the user has set the spin since the last step.
    #[reflect(@Tunability::Hidden)]
    pub(crate) requested: bool,
}

impl Default for PriorRotation {
    fn default() -> Self {
        Self::spinning(0.0)
    }
}

impl PriorRotation {
    /// A body that starts turning at `rate` radians per second, anticlockwise.
    pub fn spinning(rate: f32) -> Self {
        Self { spin: rate, requested: true }
    }

    /// Radians per second, anticlockwise.
    pub fn spin(&self) -> f32 {
        self.spin
    }

    /// Sets the spin, in place of any that an edit before the same step would add.
    pub fn set_spin(&mut self, spin: f32) {
        *self = Self::spinning(spin);
    }
}

/// A body that moves and turns. It brings [`PriorPosition`] and [`PriorRotation`], and removing it
/// removes both.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let body = world.spawn((RigidBody, BoxCollider::new(40.0, 40.0), Gravity::default()));
/// assert!(body.contains::<PriorPosition>() && body.contains::<PriorRotation>());
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(PriorPosition, PriorRotation)]
#[component(on_remove = remove_priors)]
pub struct RigidBody;

fn remove_priors(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<(PriorPosition, PriorRotation)>();
}

/// Draws this body where the last step left it. Other bodies are drawn between their last two
/// steps, which is smooth at any frame rate but up to one step late.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct NoSmoothing;
