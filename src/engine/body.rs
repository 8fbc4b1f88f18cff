//! A body, and what happens to it before and after the substeps.
//!
//! A `Vec3` here is a rate along x, along y and about z.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{Step, sleep};
use crate::geometry::{
    MassProperties, Rotor,
    math::{clamp, limit_length, max, min},
};

/// The cap on spin treats every body as at least this large, in metres.
const MIN_REACH: f32 = 0.01;

/// A supported body whose rim turns slower than this, in m/s, loses spin. Otherwise a loose ball in
/// a pile would creep for minutes.
const CREEP_SPEED: f32 = 0.1;

/// How fast it loses it, per second. It loses none while it gains speed, as on a slope.
const CREEP_DRAG: f32 = 3.0;

/// How long a body that drops through one-way platforms has to get clear of their tops, in seconds.
const DROP_SECONDS: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dropping {
    No,
    Starting,
    Yes,
}

/// What a body's colliders come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bulk {
    /// The distance from the centre of mass to the farthest point.
    pub reach: f32,
    /// The least among the solid colliders.
    pub girth: f32,
    /// Whether more than one is solid.
    pub is_compound: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Plain,
    Driven,
    Kinematic,
}

/// The limits that a user puts on a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Control {
    pub kind: Kind,
    /// 1 for each way that the body can move, and 0 for each that is locked.
    pub mobility: Vec3,
    pub max_speed: f32,
    pub dominance: i8,
    pub may_sleep: bool,
}

impl Default for Control {
    fn default() -> Self {
        Self { kind: Kind::Plain, mobility: Vec3::ONE, max_speed: f32::INFINITY, dominance: 0, may_sleep: true }
    }
}

/// What moves a body in one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    pub velocity: Vec3,
    /// Speed for this step alone, which leaves no inertia.
    pub steer: Vec3,
    /// Gravity, the body's own acceleration, and that from forces. Each keeps its place here, so
    /// that a change can be told from a start.
    pub sources: [Option<Vec3>; 3],
    /// Linear and angular.
    pub drags: [f32; 2],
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
    pub velocity: Vec3,
    pub(super) acceleration: Vec3,
    pub(super) steer: Vec3,
    /// The part of `steer` that contacts took back.
    pub(super) blocked: Vec2,
    /// How much of `steer` is likely to get through, judging by the last step.
    pub(super) likely_steer: Vec2,
    /// How far the last step turned the body.
    pub turn: f32,
    /// How far the last step moved the body out of overlaps.
    pub(super) shift: Vec2,
    /// The velocity that contacts added in the last step.
    pub contact_kick: Vec2,

    pub control: Control,
    /// The inverse mass for each way to move.
    pub lightness: Vec3,
    /// The centre of mass, in the body's frame.
    pub(super) center: Vec2,
    pub(super) bulk: Bulk,
    /// How many links and joints hold it.
    pub(super) links: u32,
    /// The least of those that it has carried a sheath for.
    pub(super) sheath_girth: f32,

    sources: [Option<Vec3>; 3],
    drags: [f32; 2],
    /// The share of velocity, and of spin, that drag leaves in half a step.
    kept: [f32; 2],
    last_seconds: f32,
    pub(super) still_seconds: f32,
    /// Whether the last step ended with no contact or link pressing on the body.
    pub(super) free: bool,
    /// Whether an edit has moved the body since the last step.
    pub(super) displaced: bool,
    /// Whether its contacts must be worked out again, however little it has moved.
    pub(super) jolted: bool,
    drop_seconds: f32,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            position: Vec2::ZERO,
            carry: Vec2::ZERO,
            rotor: Rotor::IDENTITY,
            velocity: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            steer: Vec3::ZERO,
            blocked: Vec2::ZERO,
            likely_steer: Vec2::ZERO,
            turn: 0.0,
            shift: Vec2::ZERO,
            contact_kick: Vec2::ZERO,
            control: Control::default(),
            lightness: Vec3::ZERO,
            center: Vec2::ZERO,
            bulk: Bulk::default(),
            links: 0,
            sheath_girth: f32::INFINITY,
            sources: [None; 3],
            drags: [0.0; 2],
            kept: [1.0; 2],
            last_seconds: 0.0,
            still_seconds: 0.0,
            free: true,
            displaced: false,
            jolted: false,
            drop_seconds: 0.0,
        }
    }
}

/// How the solver leaves a body.
pub(super) struct Outcome {
    pub motion: Vec3,
    pub velocity: Vec3,
    pub free: bool,
    pub contacts: u32,
    /// A move out of an overlap, which leaves no velocity.
    pub shift: Vec2,
}

impl Body {
    /// Returns whether anything changed.
    pub(super) fn configure(&mut self, mass: MassProperties, bulk: Bulk, control: Control) -> bool {
        let pushable = if control.kind == Kind::Kinematic { Vec3::ZERO } else { control.mobility };
        let new = (pushable / mass.mass / Vec3::new(1.0, 1.0, mass.unit_inertia), mass.center, bulk, control);
        let changed = new != (self.lightness, self.center, self.bulk, self.control);
        (self.lightness, self.center, self.bulk, self.control) = new;
        changed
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

    pub fn drop_through(&mut self) {
        (self.drop_seconds, self.displaced) = (DROP_SECONDS, true);
    }

    #[inline]
    pub(super) fn dropping(&self) -> Dropping {
        match self.drop_seconds {
            0.0 => Dropping::No,
            DROP_SECONDS => Dropping::Starting,
            _ => Dropping::Yes,
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.control.kind
    }

    /// Whether nothing can move or turn it.
    pub(super) fn is_pinned(&self) -> bool {
        self.lightness == Vec3::ZERO
    }

    #[inline]
    pub fn is_new(&self) -> bool {
        self.last_seconds == 0.0
    }

    pub fn center_of_mass(&self) -> Vec2 {
        self.position + self.rotor.rotate(self.center)
    }

    /// The acceleration from each source in the last step.
    pub fn pulls(&self) -> [Vec2; 3] {
        self.sources.map(|source| source.unwrap_or_default().xy())
    }

    /// From the prior point to the position.
    #[inline]
    pub fn stride(&self) -> Vec2 {
        (self.velocity - self.half_kick(self.last_seconds)).xy() * self.last_seconds
    }

    /// The velocity of a body whose [`stride`](Self::stride) is given.
    pub fn velocity_of_stride(&self, stride: Vec2, step: &Step) -> Vec2 {
        if self.is_new() {
            stride / step.seconds
        } else {
            stride / self.last_seconds + self.half_kick(self.last_seconds).xy()
        }
    }

    /// The velocity that acceleration adds in half of `seconds`. Contacts cancel it on a body that
    /// is not free.
    #[inline]
    pub(super) fn half_kick(&self, seconds: f32) -> Vec3 {
        if self.free { self.acceleration * (0.5 * seconds) } else { Vec3::ZERO }
    }

    /// Where the body would go in this step if nothing new were in its way.
    #[inline]
    pub(super) fn intended_motion(&self, step: &Step) -> Vec3 {
        (self.velocity + self.steer + self.half_kick(step.seconds)) * step.seconds
    }

    /// Whether `drive` asks for no more than to go on as before.
    #[inline]
    pub fn is_undisturbed_by(&self, drive: &Drive) -> bool {
        (drive.velocity == self.velocity)
            & (drive.steer == Vec3::ZERO)
            & (drive.sources == self.sources)
            & drive.sources[2].is_none()
            & (drive.drags == self.drags)
            & !self.displaced
    }

    #[inline]
    pub fn begin_step(&mut self, drive: Drive, step: &Step) {
        if !self.is_undisturbed_by(&drive) {
            self.still_seconds = 0.0;
        }
        let mobility = self.control.mobility;
        let (mut velocity, mut acceleration) = (drive.velocity, Vec3::ZERO);
        let before = core::mem::replace(&mut self.sources, drive.sources);
        self.drags = drive.drags;
        if self.kind() == Kind::Kinematic {
            (self.steer, self.acceleration, self.kept) = (drive.steer * mobility, Vec3::ZERO, [1.0; 2]);
            self.velocity = self.limited(velocity * mobility, step);
            return;
        }
        for (source, before) in drive.sources.into_iter().zip(before) {
            acceleration += source.unwrap_or_default();
            // The last step closed with half a kick of the old value, where Verlet wants the new.
            if let (Some(now), Some(before), true) = (source, before, self.free) {
                velocity += (now - before) * (0.5 * self.last_seconds);
            }
        }
        (velocity, acceleration) = (velocity * mobility, acceleration * mobility);
        // A jump starts its parabola at once, though the ground is still within reach.
        self.free |= (velocity - self.velocity + acceleration * step.seconds).xy().dot(acceleration.xy()) < 0.0;
        // Half of the drag acts now and half afterwards, which keeps the step symmetric in time.
        self.kept = drive.drags.map(|drag| if drag == 0.0 { 1.0 } else { libm::expf(-0.5 * drag * step.seconds) });
        self.velocity = self.dragged(self.limited(velocity, step));

        let unhindered = self.velocity + acceleration * step.seconds;
        let allowed = self.limited(unhindered, step);
        self.acceleration = if allowed == unhindered { acceleration } else { (allowed - self.velocity) / step.seconds };
        if drive.steer != Vec3::ZERO {
            self.begin_steering(self.limited(drive.steer * mobility, step));
        } else {
            (self.likely_steer, self.blocked) = (Vec2::ZERO, Vec2::ZERO);
        }
    }

    fn begin_steering(&mut self, steer: Vec3) {
        let blocked = core::mem::take(&mut self.blocked);
        let pressing = max(-steer.xy().dot(blocked), 0.0) / max(blocked.length_squared(), f32::MIN_POSITIVE);
        self.likely_steer = steer.xy() + blocked * min(pressing, 1.0);
        self.steer = steer;
    }

    /// Returns how far any part of the body may be from where it intended to go.
    #[inline]
    pub(super) fn end_step(&mut self, outcome: Outcome, step: &Step) -> f32 {
        let strayed = (outcome.motion - self.intended_motion(step)).xy().abs() + outcome.shift.abs();
        let steer = core::mem::take(&mut self.steer);
        self.free = outcome.free;
        self.last_seconds = step.seconds;
        (self.drop_seconds, self.jolted) = (max(self.drop_seconds - step.seconds, 0.0), false);
        let mut velocity = outcome.velocity + self.half_kick(step.substep_seconds) - steer;
        let (mut motion, turn) = (outcome.motion.xy() + outcome.shift + self.carry, outcome.motion.z);
        if !(velocity + motion.extend(turn)).is_finite() {
            // Extreme inputs overflowed. Stopping here keeps the fault out of later steps.
            (self.velocity, self.turn, self.blocked) = (Vec3::ZERO, 0.0, Vec2::ZERO);
            return 0.0;
        }
        self.contact_kick = (velocity - self.velocity - self.acceleration * step.seconds).xy();
        if self.kind() != Kind::Kinematic {
            velocity -= self.blocked.extend(0.0);
            let is_urged = self.acceleration.z != 0.0
                || velocity.xy().length_squared() > 1.001 * self.velocity.xy().length_squared();
            if !self.free
                && outcome.contacts > 0
                && !is_urged
                && velocity.z.abs() * self.bulk.reach < step.meters(CREEP_SPEED)
            {
                velocity.z /= 1.0 + CREEP_DRAG * step.seconds;
            }
            self.velocity = self.dragged(self.limited(velocity, step));
        }
        (self.displaced, self.shift, self.turn) = (false, outcome.shift, turn);
        self.still_seconds = sleep::still_seconds(self, outcome.contacts, step);

        if turn != 0.0 {
            let turned = (self.rotor * Rotor::from_angle(turn)).normalized();
            if self.center != Vec2::ZERO {
                motion += self.rotor.rotate(self.center) - turned.rotate(self.center);
            }
            self.rotor = turned;
        }
        let position = self.position + motion;
        self.carry = motion - (position - self.position);
        self.position = position;
        strayed.element_sum() + self.bulk.reach * min(turn.abs(), 2.0)
    }

    pub(super) fn come_to_rest(&mut self) {
        (self.velocity, self.turn, self.shift, self.free) = (Vec3::ZERO, 0.0, Vec2::ZERO, false);
    }

    #[inline]
    fn limited(&self, velocity: Vec3, step: &Step) -> Vec3 {
        let max_spin = step.settings.max_speed / max(self.bulk.reach, step.meters(MIN_REACH));
        let max_speed = min(step.settings.max_speed, self.control.max_speed);
        limit_length(velocity.xy(), max_speed).extend(clamp(velocity.z, -max_spin, max_spin))
    }

    #[inline]
    fn dragged(&self, velocity: Vec3) -> Vec3 {
        velocity * Vec3::new(self.kept[0], self.kept[0], self.kept[1])
    }
}
