//! An end that slides along a line on the other.

use super::*;

joint! {
    /// Lets the second entity slide along a line on the first, and not turn against it.
    SliderJoint {
        /// In the first end's frame; x by default.
        axis: Vec2 = Vec2::X,
        /// Of the slide.
        #[reflect(@SLIDE_LIMITS)]
        limits: Option<Limits> = None,
        /// Drives the slide.
        #[reflect(@SLIDING_MOTOR)]
        motor: Option<Motor> = None,
        /// Holds a slide. While it is set, the motor is not used.
        #[reflect(default, @SLIDING_SERVO)]
        servo: Option<Servo> = None,
        /// Pulls the slide towards 0.
        spring: Option<Spring> = None,
        /// A spring by its stiffness, which is used in place of `spring`.
        #[reflect(default, @LINEAR_RATE)]
        spring_rate: Option<SpringRate> = None,
    }
    freedom servo axis
}

template!(EndsTemplate [first, second]: SliderJoint);

constructors! { SliderJoint { new() } }

impl JointComponent for SliderJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn grips(&mut self) -> Grips<'_> {
        self.pivot.grips(&mut self.first, &mut self.second)
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint =
            ends.joint(JointKind::Slider, self.ends_collide).pivoted(&mut self.pivot, ends)?;
        joint.def.axis = ends.axis(0, self.axis)?;
        let sliding = AxisSettings {
            limits: self.limits,
            motor: self.motor,
            servo: self.servo,
            spring: self.spring,
            rate: self.spring_rate,
        };
        joint.def.freedoms[2] = sliding.define(1.0)?;
        Ok(joint)
    }
}
