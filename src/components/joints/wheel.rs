//! An end that turns, and slides on a spring.

use super::*;

joint! {
    /// Lets the second entity turn freely, on a suspension that slides along the first, which is the chassis.
    WheelJoint {
        /// The suspension's, in the first end's frame; y by default.
        axis: Vec2 = Vec2::Y,
        /// Of the suspension's travel.
        #[reflect(@SLIDE_LIMITS)]
        limits: Option<Limits> = None,
        /// Turns the wheel.
        #[reflect(@TURNING_MOTOR)]
        motor: Option<Motor> = None,
        /// The suspension, at whose frequency the chassis bounces on its wheels; 5 Hz with a damping ratio of 0.7 by default.
        spring: Option<Spring> = Some(Spring::new(5.0, 0.7)),
        /// A spring by its stiffness, which is used in place of `spring`.
        #[reflect(default, @LINEAR_RATE)]
        spring_rate: Option<SpringRate> = None,
    }
    freedom axis
}

template!(EndsTemplate [first, second]: WheelJoint);

constructors! { WheelJoint { new() } }

impl JointComponent for WheelJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn grips(&mut self) -> Grips<'_> {
        self.pivot.grips(&mut self.first, &mut self.second)
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Wheel, self.ends_collide).pivoted(&mut self.pivot, ends)?;
        joint.def.axis = ends.axis(0, self.axis)?;
        let turning = AxisSettings { motor: self.motor, ..default() };
        let sliding = AxisSettings { limits: self.limits, spring: self.spring, rate: self.spring_rate, ..default() };
        joint.def.freedoms[1] = turning.define(ends.handedness())?;
        joint.def.freedoms[2] = sliding.define(1.0)?;
        Ok(joint)
    }
}
