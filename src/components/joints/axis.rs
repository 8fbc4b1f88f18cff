//! What a joint can have along an axis: limits, a motor, a servo and a spring.

use super::*;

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

pub(super) const ANGLE_LIMITS: Quantity =
    Quantity::ANGLE.within(f32::NEG_INFINITY, f32::INFINITY).usually(-180.0, 180.0).starting_at(45.0);
pub(super) const SLIDE_LIMITS: Quantity = Quantity::LENGTH.within(f32::NEG_INFINITY, f32::INFINITY).starting_at(1.0);
/// Its speed and its strength.
pub(super) const TURNING_MOTOR: [Quantity; 2] =
    [Quantity::SPIN.usually(-20.0, 20.0), Quantity::TORQUE.within(0.0, f32::INFINITY).starting_at(10.0)];
pub(super) const SLIDING_MOTOR: [Quantity; 2] =
    [Quantity::SPEED.usually(-5.0, 5.0), Quantity::FORCE.within(0.0, f32::INFINITY).starting_at(100.0)];
/// Its target, its strength and its top speed.
pub(super) const TURNING_SERVO: [Quantity; 3] =
    [Quantity::ANGLE.usually(-180.0, 180.0), TURNING_MOTOR[1], Quantity::SPIN.within(0.0, f32::INFINITY)];
pub(super) const SLIDING_SERVO: [Quantity; 3] =
    [Quantity::LENGTH.usually(-2.0, 2.0), SLIDING_MOTOR[1], Quantity::SPEED.within(0.0, f32::INFINITY)];

pub(super) const FORCE: Quantity = Quantity::FORCE.within(0.0, f32::INFINITY);

/// What a component says of one way to move.
#[derive(Clone, Copy, Default)]
pub(super) struct AxisSettings {
    pub limits: Option<Limits>,
    pub motor: Option<Motor>,
    pub servo: Option<Servo>,
    pub spring: Option<Spring>,
    pub rate: Option<SpringRate>,
}

impl AxisSettings {
    /// With a `sign` of -1 it runs the other way.
    pub fn define(self, sign: f32) -> Result<AxisDef, Fault> {
        let mut freedom = AxisDef::default();
        if let Some(Limits { min, max }) = self.limits {
            unbounded("the joint's max limit less its min", max - min)?;
            freedom.limits = Some(if sign < 0.0 { [-max, -min] } else { [min, max] });
        }
        if let Some(Motor { speed, strength }) = self.motor {
            let speed = finite("the motor's speed", speed)? * sign;
            let strength = unbounded("the motor's strength", strength)?;
            freedom.motor = Some(MotorDef { speed, strength, target: None });
        }
        if let Some(Servo { target, strength, max_speed }) = self.servo {
            freedom.motor = Some(MotorDef {
                target: Some(finite("the servo's target", target)? * sign),
                strength: unbounded("the servo's strength", strength)?,
                speed: unbounded("the servo's max_speed", max_speed)?,
            });
        }
        let spring: Option<SpringDef> = self.spring.map(Spring::define).transpose()?;
        freedom.spring = self.rate.map(SpringRate::define).transpose()?.or(spring);
        Ok(freedom)
    }
}
