//! A rack and its pinion.

use super::*;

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

template!(EndsTemplate [first, second]: RackJoint);

constructors! { RackJoint { new(radius: f32) } }

impl JointComponent for RackJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn grips(&mut self) -> Grips<'_> {
        smallvec![(&mut self.first, None), (&mut self.second, None)]
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Rack, self.ends_collide);
        joint.def.axis = ends.axis(0, self.axis)?;
        joint.def.ratio = positive("the pinion's radius", self.radius)?;
        Ok(joint)
    }
}
