//! Joints between one body and the world. Each is an entity of its own, so a body can have several.

use bevy::prelude::*;

use super::{Quantity, Tracked};

const FORCE: Quantity = Quantity::FORCE.within(0.0, f32::INFINITY);

/// Pulls a point of a body to a target, with at most a given force. It is what a mouse or a tractor beam needs.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # #[derive(Resource)]
/// # struct Cursor(Vec2);
/// fn grab(commands: &mut Commands, body: Entity, cursor: Vec2) {
///     // It lifts 100 kg.
///     commands.spawn(DragJoint::new(body, cursor, 100.0 * 983.0));
/// }
///
/// fn follow(cursor: Res<Cursor>, mut drag: Single<&mut DragJoint>) {
///     drag.target = cursor.0;
/// }
/// # bevy::ecs::system::assert_is_system(follow);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct DragJoint {
    /// A body, or anything below one.
    #[entities]
    pub body: Entity,
    /// The point that is pulled, in that entity's own frame.
    #[reflect(@Quantity::LENGTH)]
    pub anchor: Vec2,
    /// Where it is pulled to, in the world.
    #[reflect(@Quantity::LENGTH)]
    pub target: Vec2,
    /// In kg·units/s². It may be infinite.
    #[reflect(@FORCE.starting_at(1000.0))]
    pub max_force: f32,
}

/// It has no force, and waits for its body.
impl Default for DragJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, Vec2::ZERO, 0.0)
    }
}

impl DragJoint {
    /// Pulls the body's origin.
    pub const fn new(body: Entity, target: Vec2, max_force: f32) -> Self {
        Self { body, anchor: Vec2::ZERO, target, max_force }
    }

    /// Sets the [`anchor`](Self::anchor).
    #[must_use]
    pub const fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor, ..self }
    }
}

/// Friction between a body and the ground of a top-down game. Unlike drag, it stops sliding and turning in a finite
/// time, and holds against a push that is too weak.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let barrel = world.spawn((RigidBody, CircleCollider::new(30.0), Mass(20.0))).id();
/// let grip = 0.5 * 20.0 * 983.0;
/// world.spawn(FrictionJoint::new(barrel, grip, grip * 20.0));
///
/// // A tyre rolls along x, and grips across.
/// let car = world.spawn((RigidBody, BoxCollider::new(400.0, 180.0), Mass(1000.0))).id();
/// world.spawn(FrictionJoint::new(car, 1e4, 0.0).with_sideways_force(5e5).with_anchor(Vec2::X * -130.0));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct FrictionJoint {
    /// A body, or anything below one.
    #[entities]
    pub body: Entity,
    /// The point that is on the ground, in that entity's own frame.
    #[reflect(@Quantity::LENGTH)]
    pub anchor: Vec2,
    /// Forwards, in that frame; x by default. Turn it to steer.
    pub axis: Vec2,
    /// The most force against sliding, in kg·units/s²: the coefficient of friction times the weight.
    #[reflect(@FORCE.starting_at(5.0))]
    pub force: f32,
    /// The most across `axis`, if that differs. In between, the grip follows an ellipse.
    #[reflect(@FORCE.starting_at(50.0))]
    pub sideways_force: Option<f32>,
    /// The most torque against turning. For a disc it is two thirds of the radius times the force.
    #[reflect(@Quantity::TORQUE.within(0.0, f32::INFINITY).starting_at(1.0))]
    pub torque: f32,
}

/// It has no grip, and waits for its body.
impl Default for FrictionJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, 0.0, 0.0)
    }
}

impl FrictionJoint {
    /// At the body's origin, and alike in all directions.
    pub const fn new(body: Entity, force: f32, torque: f32) -> Self {
        Self { body, anchor: Vec2::ZERO, axis: Vec2::X, force, sideways_force: None, torque }
    }

    /// Sets the [`sideways_force`](Self::sideways_force).
    #[must_use]
    pub const fn with_sideways_force(self, force: f32) -> Self {
        Self { sideways_force: Some(force), ..self }
    }

    /// Sets the [`anchor`](Self::anchor).
    #[must_use]
    pub const fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor, ..self }
    }

    /// Sets the [`axis`](Self::axis).
    #[must_use]
    pub const fn along(self, axis: Vec2) -> Self {
        Self { axis, ..self }
    }
}
