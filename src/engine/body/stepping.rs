//! What happens to a body before and after the substeps.

use core::mem::take;

use bevy::math::{Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::{Body, BodyKind, stillness::still_seconds};
use crate::{
    engine::time_step::Step,
    geometry::{
        Rotor,
        math::{clamp, limit_length, max, min},
    },
};

/// The cap on spin treats every body as at least this large, in metres.
const MIN_REACH: f32 = 0.01;

/// A supported body whose rim turns slower than this, in m/s, loses spin. Otherwise a loose ball in
/// a pile would creep for minutes.
const CREEP_SPEED: f32 = 0.1;

/// How fast it loses it, per second. It loses none while it gains speed, as on a slope.
const CREEP_DRAG: f32 = 3.0;

/// A force that lets a body sleep wakes it by changing this much.
const STEADY_SHARE: f32 = 0.02;

/// What acts on a body from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Accelerations {
    /// Gravity, and then the body's own acceleration.
    values: Vec4,
    /// Whether it has each, so that a change can be told from a start.
    present: [bool; 2],
    /// Linear and angular.
    drags: [f32; 2],
}

impl Accelerations {
    #[inline(always)]
    pub fn new(gravity: Option<Vec2>, own: Option<Vec2>, drags: [f32; 2]) -> Self {
        let values = Vec4::from((gravity.unwrap_or_default(), own.unwrap_or_default()));
        Self { values, present: [gravity.is_some(), own.is_some()], drags }
    }

    #[inline(always)]
    fn accelerations(&self) -> [Option<Vec3>; 2] {
        [
            self.present[0].then_some(self.values.xy().extend(0.0)),
            self.present[1].then_some(self.values.zw().extend(0.0)),
        ]
    }
}

/// What moves a body in one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepInput {
    pub velocity: Vec3,
    /// What impulses add to that.
    pub kick: Vec3,
    /// Speed for this step alone, which leaves no inertia.
    pub steer: Vec3,
    pub pulls: Accelerations,
    /// The acceleration from forces.
    pub forced: Option<Vec3>,
    /// Whether the body may sleep under that and the kick.
    pub is_quiet: bool,
}

/// How the solver leaves a body.
pub(crate) struct SolvedMotion {
    pub intent: Vec3A,
    pub motion: Vec3A,
    pub velocity: Vec3A,
    pub free: bool,
    pub contacts: u32,
    /// A move out of an overlap, which leaves no velocity.
    pub shift: Vec2,
}

impl Body {
    #[inline(always)]
    fn last_pulls(&self) -> Accelerations {
        Accelerations { values: self.pulls.into(), present: self.has_pulls, drags: self.extra().drags }
    }

    /// Whether `drive` asks for no more than to go on as before.
    #[inline]
    pub fn is_undisturbed_by(&self, drive: &StepInput) -> bool {
        let size = |it: Vec3| it.x.abs() + it.y.abs() + it.z.abs() * self.max_extent;
        let is_pushed_alike: bool = match (drive.forced, self.extra().forced) {
            (None, None) => drive.is_quiet | (drive.kick == Vec3::ZERO),
            (Some(now), Some(last)) => drive.is_quiet && size(now - last) <= STEADY_SHARE * size(last),
            _ => false,
        };
        (drive.velocity == self.velocity)
            & (drive.steer == Vec3::ZERO)
            & (drive.pulls == self.last_pulls())
            & is_pushed_alike
            & !self.displaced
    }

    /// Does what [`Self::begin_step`] would, if that is no more than to apply drag. It is so for most
    /// bodies in most steps. Returns whether it did.
    #[inline(always)]
    pub fn carry_on(&mut self, velocity: Vec3A, pulls: &Accelerations, step: &Step) -> bool {
        let fastest = velocity.abs() + Vec3A::from(self.acceleration).abs() * step.seconds;
        let has_drag = pulls.drags != [0.0; 2];
        let is_routine = self.is_steady
            && !self.displaced
            && velocity == self.velocity.into()
            && *pulls == self.last_pulls()
            && (!has_drag || step.seconds == self.extra().kept_seconds)
            && self.is_within_limits(fastest, step);
        if is_routine && has_drag {
            self.velocity = self.dragged(self.velocity);
        }
        is_routine
    }

    #[inline]
    pub fn begin_step(&mut self, drive: StepInput, step: &Step) {
        if !self.is_undisturbed_by(&drive) {
            self.still_seconds = 0.0;
        }
        let mobility = self.mobility();
        let mut velocity = drive.velocity + drive.kick;
        let mut acceleration = Vec3::ZERO;
        let pulls = self.last_pulls();
        let forced = self.extra().forced;
        self.pulls = drive.pulls.values.into();
        self.has_pulls = drive.pulls.present;
        if self.extra.is_some() || drive.forced.is_some() || drive.pulls.drags != [0.0; 2] {
            let drags = if self.kind == BodyKind::Kinematic { [0.0; 2] } else { drive.pulls.drags };
            // Half of the drag acts now and half afterwards, which keeps the step symmetric in time.
            let kept = |drag: f32| if drag == 0.0 { 1.0 } else { libm::expf(-0.5 * drag * step.seconds) };
            let extra = self.extra_mut();
            extra.kept_seconds = step.seconds;
            extra.forced = drive.forced;
            extra.drags = drive.pulls.drags;
            extra.kept = [kept(drags[0]), kept(drags[1])];
        }
        if self.kind() == BodyKind::Kinematic {
            self.extra_mut().steer = drive.steer * mobility;
            self.acceleration = Vec3::ZERO;
            self.velocity = self.limited(velocity * mobility, step);
            return;
        }
        let (now, before) = (drive.pulls.accelerations(), pulls.accelerations());
        for (source, before) in [(now[0], before[0]), (now[1], before[1]), (drive.forced, forced)] {
            let Some(source) = source else { continue };
            acceleration += source;
            // The last step closed with half a kick of the old value, where Verlet wants the new.
            if let Some(before) = before.filter(|_| self.free) {
                velocity += (source - before) * (0.5 * self.last_seconds);
            }
        }
        velocity *= mobility;
        acceleration *= mobility;
        // A jump starts its parabola at once, though the ground is still within reach.
        self.free |= (velocity - self.velocity + acceleration * step.seconds).xy().dot(acceleration.xy()) < 0.0;
        self.velocity = self.dragged(self.limited(velocity, step));

        let unhindered = self.velocity + acceleration * step.seconds;
        let allowed = self.limited(unhindered, step);
        self.acceleration = if allowed == unhindered { acceleration } else { (allowed - self.velocity) / step.seconds };
        self.is_steady = allowed == unhindered && drive.steer == Vec3::ZERO && drive.forced.is_none();
        if drive.steer != Vec3::ZERO {
            self.begin_steering(self.limited(drive.steer * mobility, step));
        } else if let Some(extra) = &mut self.extra {
            extra.likely_steer = Vec2::ZERO;
            extra.blocked = Vec2::ZERO;
        }
    }

    fn begin_steering(&mut self, steer: Vec3) {
        let extra = self.extra_mut();
        let blocked = take(&mut extra.blocked);
        let pressing = max(-steer.xy().dot(blocked), 0.0) / max(blocked.length_squared(), f32::MIN_POSITIVE);
        extra.likely_steer = steer.xy() + blocked * min(pressing, 1.0);
        extra.steer = steer;
    }

    /// Returns how far any part of the body may be from where it intended to go.
    #[inline(always)]
    pub(in crate::engine) fn end_step(&mut self, outcome: SolvedMotion, step: &Step) -> f32 {
        let before = Vec3A::from(self.velocity);
        let acceleration = Vec3A::from(self.acceleration);
        let mut velocity = outcome.velocity;
        let turn = outcome.motion.z;
        if outcome.free {
            velocity += acceleration * (0.5 * step.substep_seconds);
        }
        if let Some(extra) = &mut self.extra {
            extra.last_steer = extra.steer + extra.blocked.extend(0.0);
            velocity -= Vec3A::from(take(&mut extra.steer));
            extra.drop_seconds = max(extra.drop_seconds - step.seconds, 0.0);
        }
        self.free = outcome.free;
        self.last_seconds = step.seconds;
        self.needs_new_contacts = false;
        if !(velocity + outcome.motion + Vec3A::from(outcome.shift.extend(0.0))).is_finite() {
            // Extreme inputs overflowed. Stopping here keeps the fault out of later steps.
            self.velocity = Vec3::ZERO;
            self.turn = 0.0;
            self.extra_mut().blocked = Vec2::ZERO;
            return 0.0;
        }
        if let Some(extra) = &mut self.extra {
            extra.contact_kick = (velocity - before - acceleration * step.seconds).xy();
        }
        if self.kind() != BodyKind::Kinematic {
            let mut velocity = Vec3::from(velocity) - self.extra().blocked.extend(0.0);
            if velocity.z != 0.0 && !self.free && outcome.contacts > 0 {
                let is_urged = (self.acceleration.z != 0.0)
                    | (velocity.xy().length_squared() > 1.001 * self.velocity.xy().length_squared());
                let creeps = !is_urged & (velocity.z.abs() * self.max_extent < step.meters(CREEP_SPEED));
                velocity.z /= 1.0 + f32::from(creeps) * (CREEP_DRAG * step.seconds);
            }
            self.velocity = self.dragged(self.limited(velocity, step));
        }
        self.displaced = false;
        self.shift = outcome.shift;
        self.turn = turn;
        self.still_seconds = if step.settings.sleeping { still_seconds(self, outcome.contacts, step) } else { 0.0 };

        let mut motion = outcome.motion.xy() + outcome.shift + self.carry;
        if turn != 0.0 {
            let turned = (self.rotor * Rotor::from_angle(turn)).renormalized();
            if let Some(extra) = &self.extra {
                motion += self.rotor.rotate(extra.center) - turned.rotate(extra.center);
            }
            self.rotor = turned;
        }
        // What rounding drops from a small move is carried into the next (Kahan's summation).
        let position = self.position + motion;
        self.carry = motion - (position - self.position);
        self.position = position;
        let strayed = (outcome.motion - outcome.intent).abs().xy() + outcome.shift.abs();
        // A turn of `θ` moves a point at `r` by a chord of at most `r·min(θ, 2)`.
        strayed.element_sum() + self.max_extent * min(turn.abs(), 2.0)
    }

    /// A quick test, which a velocity near the limits may fail. `speeds` are not negative.
    #[inline(always)]
    fn is_within_limits(&self, speeds: Vec3A, step: &Step) -> bool {
        let fastest = speeds.x + speeds.y + speeds.z * max(self.max_extent, step.meters(MIN_REACH));
        fastest < min(step.settings.max_speed, self.extra().max_speed)
    }

    #[inline(always)]
    fn limited(&self, velocity: Vec3, step: &Step) -> Vec3 {
        if self.is_within_limits(velocity.abs().into(), step) { velocity } else { self.cut_to_limits(velocity, step) }
    }

    #[inline(never)]
    fn cut_to_limits(&self, velocity: Vec3, step: &Step) -> Vec3 {
        let max_spin = step.settings.max_speed / max(self.max_extent, step.meters(MIN_REACH));
        let max_speed = min(step.settings.max_speed, self.extra().max_speed);
        limit_length(velocity.xy(), max_speed).extend(clamp(velocity.z, -max_spin, max_spin))
    }

    #[inline]
    fn dragged(&self, velocity: Vec3) -> Vec3 {
        self.extra.as_ref().map_or(velocity, |extra| velocity * Vec3::new(extra.kept[0], extra.kept[0], extra.kept[1]))
    }
}
