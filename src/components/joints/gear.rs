//! Two ends that turn in a fixed ratio.

use super::*;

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

template!(EndsTemplate [first, second]: GearJoint);

constructors! { GearJoint { new(ratio: f32) meshing(first_size: f32, second_size: f32) } }

impl JointComponent for GearJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn grips(&mut self) -> Grips<'_> {
        smallvec![(&mut self.first, None), (&mut self.second, None)]
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Gear, self.ends_collide);
        checked_ratio("the size of the gear's ratio", self.ratio.abs())?;
        joint.def.ratio = self.ratio;
        Ok(joint)
    }
}
