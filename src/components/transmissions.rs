//! Joints that pass motion on: gears, racks and pulleys. Each is an entity of its own.

use bevy::prelude::*;

use super::{Quantity, Tracked};

/// Makes the second entity turn `ratio` times as fast as the first.
///
/// The axles are the ends' origins, and it does not hold them: hinge each to a frame. Turns count from the line
/// between the axles, so gears work on a frame that moves too, and a planet gear rolls around its sun.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let frame = world.spawn(Transform::default()).id();
/// let small = world.spawn((RigidBody, CircleCollider::new(20.0))).id();
/// let large = world.spawn((RigidBody, CircleCollider::new(60.0), Transform::from_xyz(80.0, 0.0, 0.0))).id();
/// world.spawn(HingeJoint::new(frame, small).with_motor(3.0, 1e6));
/// world.spawn(HingeJoint::new(frame, large));
/// world.spawn(GearJoint::meshing(small, large, 20.0, 60.0));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct GearJoint {
    /// One gear. Ends are as for a [`Link`](crate::Link).
    #[entities]
    pub first: Entity,
    /// The other.
    #[entities]
    pub second: Entity,
    /// The second's spin over the first's. It is negative for teeth that mesh, and positive for a belt.
    #[reflect(@Quantity::NUMBER.within(-1e4, 1e4).usually(-5.0, 5.0))]
    pub ratio: f32,
    /// Whether the two ends' colliders meet. By default they don't.
    pub ends_collide: bool,
}

/// Like gears in mesh, which wait for their ends.
impl Default for GearJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER, -1.0)
    }
}

impl GearJoint {
    /// With this [`ratio`](Self::ratio).
    pub const fn new(first: Entity, second: Entity, ratio: f32) -> Self {
        Self { first, second, ratio, ends_collide: false }
    }

    /// Gears of these radii, or with these numbers of teeth, which turn opposite ways.
    pub const fn meshing(first: Entity, second: Entity, first_size: f32, second_size: f32) -> Self {
        Self::new(first, second, -first_size / second_size)
    }
}

/// Makes the second entity, a pinion, roll along the first, a rack, without slipping.
///
/// It does not hold either in place. Most often the rack is on a [`SliderJoint`](crate::SliderJoint) and the pinion on
/// a [`HingeJoint`](crate::HingeJoint). The teeth are on the side of the rack's axis where the pinion is.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct RackJoint {
    /// The rack. Ends are as for a [`Link`](crate::Link).
    #[entities]
    pub first: Entity,
    /// The pinion, whose axle is its origin.
    #[entities]
    pub second: Entity,
    /// The pinion's, which is how far it rolls in one radian. It must be above 0.
    #[reflect(@Quantity::SIZE)]
    pub radius: f32,
    /// Along the rack, in its own frame; x by default.
    pub axis: Vec2,
    /// Whether the two ends' colliders meet. By default they don't.
    pub ends_collide: bool,
}

/// With a radius of 1. It waits for its ends.
impl Default for RackJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER, 1.0)
    }
}

impl RackJoint {
    /// For a pinion of this `radius`.
    pub const fn new(rack: Entity, pinion: Entity, radius: f32) -> Self {
        Self { first: rack, second: pinion, radius, axis: Vec2::X, ends_collide: false }
    }

    /// Sets the [`axis`](Self::axis).
    #[must_use]
    pub const fn along(self, axis: Vec2) -> Self {
        Self { axis, ..self }
    }
}

/// A rope that runs from one entity over two fixed sheaves to another. It only pulls, and goes slack.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let [lift, weight] = [-100.0, 100.0].map(|x| world.spawn((RigidBody, Transform::from_xyz(x, 0.0, 0.0))).id());
/// world.spawn(PulleyJoint::new(lift, weight, Vec2::new(-100.0, 300.0), Vec2::new(100.0, 300.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct PulleyJoint {
    /// One end. Ends are as for a [`Link`](crate::Link).
    #[entities]
    pub first: Entity,
    /// The other.
    #[entities]
    pub second: Entity,
    /// Where the rope is tied, in each end's own frame.
    #[reflect(@Quantity::LENGTH)]
    pub anchors: [Vec2; 2],
    /// The points in the world that each end hangs from.
    #[reflect(@Quantity::LENGTH)]
    pub sheaves: [Vec2; 2],
    /// How many falls of rope the second end hangs on, as in a block and tackle. It must be above 0.
    #[reflect(@Quantity::NUMBER.within(0.001, 1e3).usually(0.25, 8.0))]
    pub ratio: f32,
    /// Of the first end's fall, plus `ratio` times the second's. With `None` the engine fills it in, so that the rope is taut.
    #[reflect(@Quantity::LENGTH.within(0.001, 1e6).starting_at(2.0))]
    pub length: Option<f32>,
    /// Whether the two ends' colliders meet. By default they do.
    pub ends_collide: bool,
}

/// It waits for its ends.
impl Default for PulleyJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER, Vec2::ZERO, Vec2::ZERO)
    }
}

impl PulleyJoint {
    /// Hangs the two as they lie, each from its own sheave.
    pub const fn new(first: Entity, second: Entity, first_sheave: Vec2, second_sheave: Vec2) -> Self {
        let sheaves: [Vec2; 2] = [first_sheave, second_sheave];
        Self { first, second, anchors: [Vec2::ZERO; 2], sheaves, ratio: 1.0, length: None, ends_collide: true }
    }

    /// Ties it at these points of the first and the second end, and not at their origins.
    #[must_use]
    pub const fn with_anchors(self, first: Vec2, second: Vec2) -> Self {
        Self { anchors: [first, second], ..self }
    }

    /// Sets the [`ratio`](Self::ratio).
    #[must_use]
    pub const fn with_ratio(self, ratio: f32) -> Self {
        Self { ratio, ..self }
    }
}
