//! A rope over two sheaves.

use super::*;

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

template!(EndsTemplate [first, second]: PulleyJoint);

constructors! { PulleyJoint { new(first_sheave: Vec2, second_sheave: Vec2) } }

impl JointComponent for PulleyJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn carry(&mut self, frame: Frame) {
        self.sheaves = self.sheaves.map(|sheave| frame.point(sheave));
    }

    fn grips(&mut self) -> Grips<'_> {
        let [first, second] = &mut self.anchors;
        smallvec![(&mut self.first, Some(first)), (&mut self.second, Some(second))]
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Pulley, self.ends_collide);
        joint.def.ratio = checked_ratio("the pulley's ratio", self.ratio)?;
        let mut falls: [f32; 2] = [0.0; 2];
        for (side, fall) in falls.iter_mut().enumerate() {
            joint.def.sheaves[side] = finite_vector("a sheave", self.sheaves[side])?;
            joint.anchors[side] = finite_vector("an anchor", self.anchors[side])?;
            *fall = ends.frames[side].point(self.anchors[side]).distance(self.sheaves[side]);
        }
        let length: f32 = match self.length {
            Some(length) => positive("the pulley's length", length)?,
            None => *self.length.insert((falls[0] + self.ratio * falls[1]).max(f32::MIN_POSITIVE)),
        };
        joint.def.freedoms[0].limits = Some([f32::NEG_INFINITY, length]);
        Ok(joint)
    }
}
