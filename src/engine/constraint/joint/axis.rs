//! The rows of a joint's free axis.

use crate::{
    engine::{
        constraint::{
            row::{Row, Softness},
            spring::Gains,
        },
        simd::{Lanes, Real, Vector},
    },
    geometry::math::{clamp, min},
    joint_def::{AxisDef, MotorDef},
};

/// An axis has a slot for its lock or its spring, one for its motor, and one for each limit.
pub(crate) const SLOTS: usize = 4;
pub(crate) const HOLD: usize = 0;
pub(crate) const MOTOR: usize = 1;
pub(crate) const LOW: usize = 2;
pub(crate) const HIGH: usize = 3;

/// Which of them are in use.
pub(crate) type Slots = [bool; SLOTS];

/// Near its target, a servo's speed is its error times this, per second.
const SERVO_RATE: f32 = 30.0;

/// A servo plans to brake with this share of its strength. The rest is for loads that it doesn't know of.
const SERVO_BRAKING: f32 = 0.25;

/// It stands for no limit, and its products stay finite.
const UNBOUNDED: f32 = 1e24;

/// An [`AxisDef`] as numbers. What it lacks has values that do nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Axis<T> {
    pub limits: [T; 2],
    speed: T,
    pub strength: T,
    target: T,
    /// These two are 1 or 0.
    is_servo: T,
    is_per_mass: T,
    spring: [T; 2],
}

impl AxisDef {
    pub fn slots(&self) -> Slots {
        let [low, high] = self.limits.unwrap_or([-UNBOUNDED, UNBOUNDED]);
        [self.spring.is_some(), self.motor.is_some(), low > -UNBOUNDED, high < UNBOUNDED]
    }
}

impl Axis<Lanes> {
    pub(super) fn set(&mut self, lane: usize, freedom: &AxisDef) {
        let limits: [f32; 2] = freedom.limits.unwrap_or([-UNBOUNDED, UNBOUNDED]);
        [self.limits[0].0[lane], self.limits[1].0[lane]] = limits.map(|limit| clamp(limit, -UNBOUNDED, UNBOUNDED));
        let motor: MotorDef = freedom.motor.unwrap_or_default();
        self.speed.0[lane] = motor.speed;
        self.strength.0[lane] = min(motor.strength, UNBOUNDED);
        self.target.0[lane] = motor.target.unwrap_or(0.0);
        self.is_servo.0[lane] = motor.target.is_some().into();
        [self.spring[0].0[lane], self.spring[1].0[lane], self.is_per_mass.0[lane]] =
            freedom.spring.map_or([0.0; 3], |it| [it.stiffness, it.damping, it.is_per_mass.into()]);
    }

    #[inline(always)]
    pub fn read<T: Real>(&self, lane: T::Lane) -> Axis<T> {
        Axis {
            limits: [T::read(lane, &self.limits[0]), T::read(lane, &self.limits[1])],
            speed: T::read(lane, &self.speed),
            strength: T::read(lane, &self.strength),
            target: T::read(lane, &self.target),
            is_servo: T::read(lane, &self.is_servo),
            is_per_mass: T::read(lane, &self.is_per_mass),
            spring: [T::read(lane, &self.spring[0]), T::read(lane, &self.spring[1])],
        }
    }
}

/// In each of these, `mass` is what the axis moves if nothing but the joint holds its ends.
impl<T: Real> Axis<T> {
    #[inline(always)]
    pub fn gains(&self, seconds: f32) -> Gains<T> {
        Gains::new(self.spring, self.is_per_mass, seconds)
    }

    #[inline(always)]
    pub fn spring_row(&self, gains: Gains<T>, position: T, mass: T, seconds: f32) -> Row<T> {
        gains.scaled(mass.zero().if_below(self.is_per_mass, mass, mass.constant(1.0))).row(position, mass, seconds)
    }

    /// The speed that the motor or the servo wants.
    #[inline(always)]
    pub fn motor_speed(&self, position: T, mass: T, seconds: f32) -> T {
        let zero = position.zero();
        let error = self.target - position;
        // From this speed it can still stop at the target: v² = 2 a s.
        let stoppable: T = (self.strength.times(2.0 * SERVO_BRAKING) * mass.inverse() * error.magnitude()).root();
        let fastest: T = stoppable.at_most(self.speed);
        let homing: T = error.times(min(SERVO_RATE, 0.5 / seconds)).within(-fastest, fastest);
        let speed: T = zero.if_below(self.is_servo, homing, self.speed);
        // A motor that pushed on against a limit would store up an impulse, which the limit would have to match.
        let [down, up] = [(self.limits[0] - position).at_most(zero), (self.limits[1] - position).at_least(zero)];
        speed.within(down.times(1.0 / seconds), up.times(1.0 / seconds))
    }

    /// The velocity that a drag joint wants: a servo's, straight at the target. It goes by the `gap` as the step starts,
    /// and so is steady within the step. A body that is let go then flies on at the speed that it was seen to have.
    #[inline(always)]
    pub fn drag_velocity(&self, gap: Vector<T>, masses: &[T; 3], fastest: f32, step_seconds: f32) -> [T; 2] {
        let speed: T = self.motor_speed(gap.length(), masses[0].at_least(masses[1]), step_seconds);
        let rate: T = speed.at_least(speed.constant(-fastest)) * gap.length().inverse();
        [gap.x * rate, gap.y * rate]
    }

    /// `slot` is [`LOW`] or [`HIGH`].
    #[inline(always)]
    pub fn limit_row(&self, slot: usize, position: T, impulse: T, softness: &Softness<T>) -> Row<T> {
        if slot == LOW {
            Row::stop(position - self.limits[0], impulse, softness)
        } else {
            Row::stop(self.limits[1] - position, -impulse, softness).reversed()
        }
    }

    /// How far `position` is beyond the limits.
    #[inline(always)]
    pub fn overrun(&self, position: T) -> T {
        position - position.within(self.limits[0], self.limits[1])
    }
}

/// Bounds for the impulses of two axes that together stay within an ellipse with the radii `most`.
///
/// It takes a step of projected gradient descent in the space where the ellipse is a circle. That leads to the
/// impulse that takes the most energy out of the `slips`, which is how anisotropic friction acts.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn share_strength<T: Real>(most: [T; 2], impulses: [T; 2], slips: [T; 2], masses: [T; 2]) -> [T; 2] {
    let (zero, one) = (most[0].zero(), most[0].constant(1.0));
    let scale: T = most[0].at_least(most[1]).inverse();
    let shape: [T; 2] = [most[0] * scale, most[1] * scale];
    let response: T = (shape[0] * shape[0] * masses[0].inverse()).at_least(shape[1] * shape[1] * masses[1].inverse());
    let mut squares: [T; 2] = [zero; 2];
    for axis in 0..2 {
        let trial: T = impulses[axis] * most[axis].inverse() - shape[axis] * slips[axis] * response.inverse() * scale;
        squares[axis] = (trial * trial).at_most(one.constant(UNBOUNDED));
    }
    let sum: T = squares[0] + squares[1];
    let spare = (one - sum).at_least(zero).times(0.5);
    let shrink = sum.at_least(one).inverse();
    [most[0] * (squares[0] * shrink + spare).root(), most[1] * (squares[1] * shrink + spare).root()]
}
