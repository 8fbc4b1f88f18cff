//! Joints. Each is an entity of its own, and its ends are as for a `Link`.

use bevy::{ecs::VariantDefaults, prelude::*};

use super::{
    Quantity, Spring, SpringRate, Tracked,
    links::{ANGULAR_RATE, LINEAR_RATE},
};

/// Where a joint holds its ends. Once both are there, the engine turns it into [`Self::Local`], with
/// the ends' poses at that moment as the joint's zero.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, VariantDefaults)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum Pivot {
    /// At the second end's origin.
    #[default]
    Second,
    /// At this point in the world.
    World(#[reflect(@Quantity::LENGTH)] Vec2),
    /// At a point in each end's own frame.
    Local {
        /// On the first end, and on the second.
        #[reflect(@Quantity::LENGTH)]
        anchors: [Vec2; 2],
        /// How far the second end is turned from the first when the joint's angle is 0.
        #[reflect(@Quantity::ANGLE)]
        rest_angle: f32,
    },
}

/// Drives a joint. At a speed of 0 it is a brake.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default)]
#[type_path = "bevy_verlet2d"]
pub struct Motor {
    /// In radians or units per second.
    pub speed: f32,
    /// The most torque or force that it uses. It may be infinite.
    pub strength: f32,
}

/// Takes a joint to a target and holds it there, as a muscle does.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default)]
#[type_path = "bevy_verlet2d"]
pub struct Servo {
    /// The angle or the slide to reach.
    pub target: f32,
    /// The most torque or force that it uses. It may be infinite.
    pub strength: f32,
    /// In radians or units per second. It is infinite by default.
    pub max_speed: f32,
}

/// It has no strength.
impl Default for Servo {
    fn default() -> Self {
        Self::new(0.0, 0.0)
    }
}

impl Servo {
    /// One that goes as fast as its strength allows.
    pub const fn new(target: f32, strength: f32) -> Self {
        Self { target, strength, max_speed: f32::INFINITY }
    }
}

/// The range of a joint's angle or slide.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default)]
#[type_path = "bevy_verlet2d"]
pub struct Limits {
    /// It may be minus infinity.
    pub min: f32,
    /// It must be at least `min`, and may be infinite.
    pub max: f32,
}

const ANGLE_LIMITS: Quantity =
    Quantity::ANGLE.within(f32::NEG_INFINITY, f32::INFINITY).usually(-180.0, 180.0).starting_at(45.0);
const SLIDE_LIMITS: Quantity = Quantity::LENGTH.within(f32::NEG_INFINITY, f32::INFINITY).starting_at(1.0);
/// Its speed and its strength.
const TURNING_MOTOR: [Quantity; 2] =
    [Quantity::SPIN.usually(-20.0, 20.0), Quantity::TORQUE.within(0.0, f32::INFINITY).starting_at(10.0)];
const SLIDING_MOTOR: [Quantity; 2] =
    [Quantity::SPEED.usually(-5.0, 5.0), Quantity::FORCE.within(0.0, f32::INFINITY).starting_at(100.0)];
/// Its target, its strength and its top speed.
const TURNING_SERVO: [Quantity; 3] =
    [Quantity::ANGLE.usually(-180.0, 180.0), TURNING_MOTOR[1], Quantity::SPIN.within(0.0, f32::INFINITY)];
const SLIDING_SERVO: [Quantity; 3] =
    [Quantity::LENGTH.usually(-2.0, 2.0), SLIDING_MOTOR[1], Quantity::SPEED.within(0.0, f32::INFINITY)];

macro_rules! joint {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* } $($extra:ident)*) => {
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
        #[reflect(Component, Clone, Debug, Default, PartialEq)]
        #[type_path = "bevy_verlet2d"]
        #[require(Tracked)]
        #[non_exhaustive]
        pub struct $name {
            /// The end that angles and slides are measured from. Ends are as for a [`Link`](crate::Link).
            #[entities]
            pub first: Entity,
            /// The other.
            #[entities]
            pub second: Entity,
            /// Where it holds them.
            pub pivot: Pivot,
            /// Whether the two ends' colliders meet. By default they don't.
            pub ends_collide: bool,
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        /// It waits for its ends.
        impl Default for $name {
            fn default() -> Self {
                Self::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER)
            }
        }

        impl $name {
            /// Joins the two as they lie, at the second's origin.
            pub const fn new(first: Entity, second: Entity) -> Self {
                Self { first, second, pivot: Pivot::Second, ends_collide: false, $($field: $default,)* }
            }

            /// Joins them as they lie, at this point in the world.
            #[must_use]
            pub const fn at(self, point: Vec2) -> Self {
                Self { pivot: Pivot::World(point), ..self }
            }

            /// Joins these points of the first and the second end. The angle is 0 when both are turned alike.
            #[must_use]
            pub const fn with_anchors(self, first: Vec2, second: Vec2) -> Self {
                Self { pivot: Pivot::Local { anchors: [first, second], rest_angle: 0.0 }, ..self }
            }

            /// Lets the two ends' colliders meet.
            #[must_use]
            pub const fn with_ends_colliding(self) -> Self {
                Self { ends_collide: true, ..self }
            }

            /// Sets the [`spring`](Self::spring), in place of any other.
            #[must_use]
            pub const fn with_spring(self, frequency: f32, damping_ratio: f32) -> Self {
                Self { spring: Some(Spring::new(frequency, damping_ratio)), spring_rate: None, ..self }
            }

            /// Sets the [`spring_rate`](Self::spring_rate), in place of any other spring.
            #[must_use]
            pub const fn with_stiffness(self, stiffness: f32, damping: f32) -> Self {
                Self { spring: None, spring_rate: Some(SpringRate { stiffness, damping }), ..self }
            }

            $(joint!(@$extra);)*
        }
    };
    (@freedom) => {
        /// Sets [`limits`](Self::limits).
        #[must_use]
        pub const fn with_limits(self, min: f32, max: f32) -> Self {
            Self { limits: Some(Limits { min, max }), ..self }
        }

        /// Sets the [`motor`](Self::motor).
        #[must_use]
        pub const fn with_motor(self, speed: f32, strength: f32) -> Self {
            Self { motor: Some(Motor { speed, strength }), ..self }
        }
    };
    (@servo) => {
        /// Sets the [`servo`](Self::servo).
        #[must_use]
        pub const fn with_servo(self, target: f32, strength: f32) -> Self {
            Self { servo: Some(Servo::new(target, strength)), ..self }
        }
    };
    (@axis) => {
        /// Sets the [`axis`](Self::axis).
        #[must_use]
        pub const fn along(self, axis: Vec2) -> Self {
            Self { axis, ..self }
        }
    };
}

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
