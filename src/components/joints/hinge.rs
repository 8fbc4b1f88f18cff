//! Two ends that turn about one point.

use super::*;

joint! {
    /// Lets two entities turn about a shared point. Spawn it as an entity of its own.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_verlet2d::prelude::*;
    /// # let mut world = World::new();
    /// let frame = world.spawn(Transform::default()).id();
    /// let door = world.spawn((RigidBody, BoxCollider::new(100.0, 10.0))).id();
    /// world.spawn(HingeJoint::new(frame, door).at(Vec2::new(-50.0, 0.0)).with_limits(0.0, 1.5).with_spring(1.0, 0.7));
    /// ```
    HingeJoint {
        /// Of the angle, anticlockwise.
        #[reflect(@ANGLE_LIMITS)]
        limits: Option<Limits> = None,
        /// Turns the second end against the first.
        #[reflect(@TURNING_MOTOR)]
        motor: Option<Motor> = None,
        /// Holds an angle. While it is set, the motor is not used.
        #[reflect(default, @TURNING_SERVO)]
        servo: Option<Servo> = None,
        /// Pulls the angle towards 0.
        spring: Option<Spring> = None,
        /// A spring by its stiffness, which is used in place of `spring`.
        #[reflect(default, @ANGULAR_RATE)]
        spring_rate: Option<SpringRate> = None,
    }
    freedom servo
}

template!(EndsTemplate [first, second]: HingeJoint);

constructors! { HingeJoint { new() } }

impl JointComponent for HingeJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.first, self.second]
    }

    fn grips(&mut self) -> Grips<'_> {
        self.pivot.grips(&mut self.first, &mut self.second)
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Hinge, self.ends_collide).pivoted(&mut self.pivot, ends)?;
        let turning = AxisSettings {
            limits: self.limits,
            motor: self.motor,
            servo: self.servo,
            spring: self.spring,
            rate: self.spring_rate,
        };
        joint.def.freedoms[2] = turning.define(ends.handedness())?;
        Ok(joint)
    }
}
