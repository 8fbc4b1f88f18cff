//! Two ends that move as one.

use super::*;

joint! {
    /// Holds two entities as one, until it breaks or is despawned. For good, make one the other's child collider.
    WeldJoint {
        /// Lets it bend.
        spring: Option<Spring> = None,
        /// A spring by its stiffness, which is used in place of `spring`.
        #[reflect(default, @ANGULAR_RATE)]
        spring_rate: Option<SpringRate> = None,
    }
}

template!(EndsTemplate [first, second]: WeldJoint);

constructors! { WeldJoint { new() } }

impl JointComponent for WeldJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn grips(&mut self) -> Grips<'_> {
        self.pivot.grips(&mut self.first, &mut self.second)
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        // With a spring it is a hinge that the spring holds.
        let kind: JointKind =
            if self.spring.is_some() || self.spring_rate.is_some() { JointKind::Hinge } else { JointKind::Weld };
        let mut joint: DefinedJoint = ends.joint(kind, self.ends_collide).pivoted(&mut self.pivot, ends)?;
        let turning = AxisSettings { spring: self.spring, rate: self.spring_rate, ..default() };
        joint.def.freedoms[2] = turning.define(ends.handedness())?;
        Ok(joint)
    }
}
