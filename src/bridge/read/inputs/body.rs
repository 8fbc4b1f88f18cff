//! Turns one body's edits, forces and drag into its intended move.

use bevy::prelude::*;

use super::forces::{self, Effect};
use crate::{
    bridge::{
        read::bodies::{Motion, own_frame},
        store::{BodyAccess, Edit},
    },
    components::{Drag, *},
    engine::{Accelerations, BodyId, BodyKind, Step, StepInput},
    validation::Fault,
};

/// A body that edits take to the top speed in this many steps running is being walked by hand.
const CAPPED_EDITS_BEFORE_WARNING: u8 = 3;

/// Taking these is no change that other systems should notice.
pub(super) struct Inputs<'a> {
    pub tracked: &'a Tracked,
    pub transform: &'a Transform,
    pub prior: &'a mut PriorPosition,
    pub rotation: Option<&'a mut PriorRotation>,
    pub forces: Option<&'a mut Forces>,
    pub gravity: Option<&'a Gravity>,
    pub acceleration: Option<&'a Acceleration>,
    pub drag: Option<&'a Drag>,
    pub angular_drag: Option<&'a AngularDrag>,
}

/// What is left to do for a body, since it concerns more than that body.
pub(super) enum FollowUp {
    /// It has a bad value, or colliders of another size. Its inputs have not been taken.
    Read(Entity),
    Index(BodyId),
    Wake(BodyId),
    /// It sleeps under a force, and must wake in the step that lacks it.
    Watch(Entity),
    WarnOfRunaway(Entity),
    WarnOfBadPush(Entity, Fault),
}

/// What is the same for every body.
#[derive(Clone, Copy)]
pub(super) struct InputReader {
    /// With none, edits are teleports.
    pub step: Option<Step>,
    pub gravity: Vec2,
    pub teleport_distance: Option<f32>,
    pub was_paused: bool,
    pub serial: u64,
    /// Whether the bodies have only just been read.
    pub trusting: bool,
}

impl InputReader {
    /// The quick way for a body that nothing has touched. If it returns false, [`Self::take`] must follow.
    #[inline(always)]
    pub fn carry_on(&self, access: &mut BodyAccess, inputs: &Inputs) -> bool {
        let Some(step) = &self.step else { return false };
        let (spin, spin_is_new) = inputs.rotation.as_ref().map_or((0.0, false), |it| (it.spin, it.requested));
        inputs.prior.request == Request::None
            && !spin_is_new
            && inputs.forces.as_ref().is_none_or(|forces| forces.pushes.is_empty())
            && (!access.asleep || inputs.tracked.marked_asleep)
            && access.pose.matches(inputs.transform)
            && access.body.carry_on(inputs.prior.velocity.extend(spin).into(), &self.pulls(inputs), step)
    }

    #[inline(never)]
    pub fn take(&self, mut access: BodyAccess, mut inputs: Inputs, follow_ups: &mut Vec<FollowUp>) {
        let pulls = self.pulls(&inputs);
        let is_edited = access.pose.is_edited(inputs.transform);
        if !self.trusting && needs_reading(&access, &inputs, is_edited) {
            return follow_ups.push(FollowUp::Read(access.entity));
        }
        let edit =
            if is_edited { self.take_edit(&mut access, inputs.transform, inputs.prior) } else { Edit::default() };
        let pushes = inputs.forces.filter(|forces| !forces.pushes.is_empty());
        let Some(step) = &self.step else {
            if let Some(forces) = pushes {
                forces.pushes.retain(|push| push.is_impulse);
            }
            follow_ups.extend(is_edited.then_some(FollowUp::Index(access.id)));
            return access.pose.forget_lag();
        };
        let is_quiet: bool = pushes.as_ref().is_some_and(|forces| forces.is_quiet);
        let (kick, forced) =
            pushes.map_or((Vec3::ZERO, None), |forces| self.take_pushes(&mut access, forces, follow_ups));

        let body = access.body;
        let prior = inputs.prior;
        let rate = if is_edited { edit.moved.extend(edit.turned) / step.seconds } else { Vec3::ZERO };
        let (added, steer) = if body.kind() == BodyKind::Plain { (rate, Vec3::ZERO) } else { (Vec3::ZERO, rate) };
        let request = core::mem::replace(&mut prior.request, Request::None);
        let velocity = match request {
            Request::None => prior.velocity + added.xy(),
            Request::Point => body.velocity_of_stride(body.position - prior.point, step),
            Request::Velocity => prior.velocity,
        };
        let spin = inputs.rotation.as_mut().map_or(0.0, |rotation| {
            rotation.spin + if core::mem::take(&mut rotation.requested) { 0.0 } else { added.z }
        });
        let drive = StepInput { velocity: velocity.extend(spin), kick, steer, pulls, forced, is_quiet };
        if access.asleep {
            if inputs.tracked.marked_asleep && body.is_undisturbed_by(&drive) {
                follow_ups.extend(is_quiet.then_some(FollowUp::Watch(access.entity)));
                return;
            }
            follow_ups.push(FollowUp::Wake(access.id));
        }
        body.begin_step(drive, step);

        if added.xy() != Vec2::ZERO
            && request == Request::None
            && let Some(meta) = access.meta.as_mut().filter(|meta| meta.capped_edits < CAPPED_EDITS_BEFORE_WARNING)
        {
            meta.capped_edits = if velocity.length() > step.settings.max_speed { meta.capped_edits + 1 } else { 0 };
            if meta.capped_edits == CAPPED_EDITS_BEFORE_WARNING {
                follow_ups.push(FollowUp::WarnOfRunaway(access.entity));
            }
        }
    }

    #[inline(always)]
    fn pulls(&self, inputs: &Inputs) -> Accelerations {
        let drags = [inputs.drag.map_or(0.0, |drag| drag.0), inputs.angular_drag.map_or(0.0, |drag| drag.0)];
        Accelerations::new(
            inputs.gravity.map(|it| it.acceleration(self.gravity)),
            inputs.acceleration.map(|own| own.0),
            drags,
        )
    }

    /// Returns the part of the edit that is motion, and not a teleport.
    #[inline]
    fn take_edit(
        &self,
        BodyAccess { pose, body, .. }: &mut BodyAccess,
        transform: &Transform,
        prior: &mut PriorPosition,
    ) -> Edit {
        let is_teleport = self.was_paused || body.is_new();
        if body.kind() != BodyKind::Plain && !is_teleport {
            return pose.take_edit_as_steering(transform, body);
        }
        let edit = pose.take_edit(transform, body);
        if !is_teleport && !edit.is_teleport(self.teleport_distance) {
            return Edit { turned: if edit.teleports_rotation(body) { 0.0 } else { edit.turned }, ..edit };
        }
        pose.forget_lag();
        if prior.request != Request::Point {
            prior.point += edit.moved;
        }
        Edit::default()
    }

    /// Returns the velocity that impulses add, and the acceleration from forces if there are any.
    #[inline]
    fn take_pushes(
        &self,
        access: &mut BodyAccess,
        pushes: &mut Forces,
        follow_ups: &mut Vec<FollowUp>,
    ) -> (Vec3, Option<Vec3>) {
        let Effect { acceleration, kick, fault } = forces::drain(pushes, access.body);
        if let Some(meta) = access.meta {
            meta.last_kick = (self.serial, kick.xy());
            if !core::mem::replace(&mut meta.had_bad_push, fault.is_some()) {
                follow_ups.extend(fault.map(|fault| FollowUp::WarnOfBadPush(access.entity, fault)));
            }
        }
        (kick, acceleration)
    }
}

#[inline(always)]
fn needs_reading(access: &BodyAccess, inputs: &Inputs, is_edited: bool) -> bool {
    let &Inputs { transform, gravity, acceleration, drag, angular_drag, .. } = inputs;
    let motion =
        Motion { prior: inputs.prior, rotation: inputs.rotation.as_deref(), gravity, acceleration, drag, angular_drag };
    access.pose.is_resized(transform, access.meta)
        || motion.check().is_err()
        || (is_edited && own_frame(transform).is_err())
}
