//! A body, and what happens to it before and after the substeps.

use bevy::math::Vec2;

use super::Step;
use crate::geometry::{
    MassProperties, Rotor,
    math::{clamp, limit_length, max},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BodyId(pub u32);

impl BodyId {
    /// The immovable body that owns every static collider.
    pub const WORLD: Self = Self(0);
}

/// The cap on spin treats every body as at least this large, in metres.
const MIN_REACH: f32 = 0.01;

/// A supported body whose rim turns slower than this, in m/s, loses spin. Otherwise a loose ball in
/// a pile would creep for minutes.
const CREEP_SPEED: f32 = 0.03;

/// How fast it loses it, per second. A ball still rolls down a slope of half a degree.
const CREEP_DRAG: f32 = 3.0;

/// What moves a body in one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    pub velocity: Vec2,
    pub spin: f32,
    /// Each source of acceleration keeps its place here, so a change can be told from a start.
    pub sources: [Option<Vec2>; 2],
    pub drag: f32,
    pub angular_drag: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// Where the origin is, which need not be the centre of mass.
    pub position: Vec2,
    /// What rounding has left out of `position`. Far from the world's origin that is the whole of
    /// a slow move.
    pub(super) carry: Vec2,
    pub rotor: Rotor,
    /// Of the centre of mass.
    pub velocity: Vec2,
    pub spin: f32,
    pub(super) acceleration: Vec2,
    /// How far the last step turned the body.
    pub turn: f32,

    pub(super) inverse_mass: f32,
    pub(super) inverse_inertia: f32,
    /// The centre of mass, in the body's frame.
    pub(super) center: Vec2,
    /// The distance from there to the farthest point of the body.
    reach: f32,

    sources: [Option<Vec2>; 2],
    last_seconds: f32,
    /// The share of velocity, and of spin, that drag leaves in half a step.
    kept: [f32; 2],
    /// Whether the last step ended with no contact pressing on the body.
    pub(super) free: bool,
    /// Whether an edit has moved the body since the last step.
    pub(super) displaced: bool,
    /// How far the last step moved the body out of overlaps.
    pub(super) shift: Vec2,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            position: Vec2::ZERO,
            carry: Vec2::ZERO,
            rotor: Rotor::IDENTITY,
            velocity: Vec2::ZERO,
            spin: 0.0,
            acceleration: Vec2::ZERO,
            turn: 0.0,
            inverse_mass: 0.0,
            inverse_inertia: 0.0,
            center: Vec2::ZERO,
            reach: 0.0,
            sources: [None; 2],
            last_seconds: 0.0,
            kept: [1.0; 2],
            free: true,
            displaced: false,
            shift: Vec2::ZERO,
        }
    }
}

/// How the solver leaves a body.
pub(super) struct Outcome {
    pub motion: Vec2,
    pub turn: f32,
    pub velocity: Vec2,
    pub spin: f32,
    pub free: bool,
    /// A move out of an overlap, which leaves no velocity.
    pub shift: Vec2,
}

impl Body {
    pub fn set_mass(&mut self, mass: MassProperties, turns: bool, reach: f32) {
        self.inverse_mass = 1.0 / mass.mass;
        self.inverse_inertia = if turns { self.inverse_mass / mass.unit_inertia } else { 0.0 };
        self.center = mass.center;
        self.reach = reach;
    }

    pub fn place(&mut self, position: Vec2) {
        self.position = position;
        self.carry = Vec2::ZERO;
        self.displaced = true;
    }

    pub fn orient(&mut self, rotor: Rotor) {
        self.rotor = rotor;
        self.displaced = true;
    }

    pub fn is_new(&self) -> bool {
        self.last_seconds == 0.0
    }

    /// From the prior point to the position.
    #[inline]
    pub fn stride(&self) -> Vec2 {
        (self.velocity - self.half_kick(self.last_seconds)) * self.last_seconds
    }

    /// The velocity of a body whose [`stride`](Self::stride) is given.
    pub fn velocity_of_stride(&self, stride: Vec2, step: &Step) -> Vec2 {
        if self.is_new() {
            stride / step.seconds
        } else {
            stride / self.last_seconds + self.half_kick(self.last_seconds)
        }
    }

    /// The velocity that acceleration adds in half of `seconds`. Contacts cancel it on a body that
    /// is not free.
    #[inline]
    pub(super) fn half_kick(&self, seconds: f32) -> Vec2 {
        if self.free { self.acceleration * (0.5 * seconds) } else { Vec2::ZERO }
    }

    /// Where the body would go in this step if nothing new were in its way.
    #[inline]
    pub(super) fn intended_motion(&self, step: &Step) -> Vec2 {
        (self.velocity + self.half_kick(step.seconds)) * step.seconds
    }

    #[inline]
    pub fn begin_step(&mut self, drive: Drive, step: &Step) {
        let mut velocity = drive.velocity;
        let mut acceleration = Vec2::ZERO;
        for (source, before) in drive.sources.into_iter().zip(self.sources) {
            acceleration += source.unwrap_or_default();
            // The last step closed with half a kick of the old value, where Verlet wants the new.
            if let (Some(now), Some(before), true) = (source, before, self.free) {
                velocity += (now - before) * (0.5 * self.last_seconds);
            }
        }
        self.sources = drive.sources;
        // A jump starts its parabola at once, though the ground is still within reach.
        self.free |= (velocity - self.velocity + acceleration * step.seconds).dot(acceleration) < 0.0;
        // Half of the drag acts now and half afterwards, which keeps the step symmetric in time.
        self.kept = [drive.drag, drive.angular_drag]
            .map(|drag| if drag == 0.0 { 1.0 } else { libm::expf(-0.5 * drag * step.seconds) });
        self.set_speeds(velocity, drive.spin, step);

        let unhindered = self.velocity + acceleration * step.seconds;
        let allowed = limit_length(unhindered, step.settings.max_speed);
        self.acceleration = if allowed == unhindered { acceleration } else { (allowed - self.velocity) / step.seconds };
    }

    #[inline]
    pub(super) fn end_step(&mut self, outcome: Outcome, step: &Step) {
        self.free = outcome.free;
        self.last_seconds = step.seconds;
        let velocity = outcome.velocity + self.half_kick(step.substep_seconds);
        let mut motion = outcome.motion + outcome.shift + self.carry;
        if !(motion + velocity + outcome.turn + outcome.spin).is_finite() {
            // Extreme inputs overflowed. Stopping here keeps the fault out of later steps.
            (self.velocity, self.spin, self.turn) = (Vec2::ZERO, 0.0, 0.0);
            return;
        }
        let creeps = !self.free && outcome.spin.abs() * self.reach < step.meters(CREEP_SPEED);
        let spin = if creeps { outcome.spin / (1.0 + CREEP_DRAG * step.seconds) } else { outcome.spin };
        self.set_speeds(velocity, spin, step);
        (self.displaced, self.shift) = (false, outcome.shift);
        self.turn = outcome.turn;
        if outcome.turn != 0.0 {
            let turned = (self.rotor * Rotor::from_angle(outcome.turn)).normalized();
            if self.center != Vec2::ZERO {
                motion += self.rotor.rotate(self.center) - turned.rotate(self.center);
            }
            self.rotor = turned;
        }
        let position = self.position + motion;
        self.carry = motion - (position - self.position);
        self.position = position;
    }

    /// Takes new speeds, less half a step of drag and within the limit.
    #[inline]
    fn set_speeds(&mut self, velocity: Vec2, spin: f32, step: &Step) {
        let max_speed = step.settings.max_speed;
        let max_spin = max_speed / max(self.reach, step.meters(MIN_REACH));
        self.velocity = limit_length(velocity, max_speed) * self.kept[0];
        self.spin = clamp(spin, -max_spin, max_spin) * self.kept[1];
    }
}
