//! Turns one body's edits, forces and drag into its intended move.

use bevy::prelude::*;

use super::forces::{self, Effect};
use crate::{
    bridge::{
        read::bodies::{Motion, own_frame},
        store::{Edit, Loan},
    },
    components::{Drag, *},
    engine::{BodyId, Drive, Kind, Pulls, Step},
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
pub(super) enum Chore {
    /// It has a bad value, or colliders of another size. Its inputs have not been taken.
    Read(Entity),
    Index(BodyId),
    Rouse(BodyId),
    /// It sleeps under a force, and must wake in the step that lacks it.
    Watch(Entity),
    WarnOfRunaway(Entity),
    WarnOfBadPush(Entity, Fault),
}

/// What is the same for every body.
#[derive(Clone, Copy)]
pub(super) struct Intake {
    /// With none, edits are teleports.
    pub step: Option<Step>,
    pub gravity: Vec2,
    pub teleport_distance: Option<f32>,
    pub was_paused: bool,
    pub serial: u64,
    /// Whether the bodies have only just been read.
    pub trusting: bool,
}

impl Intake {
    /// The quick way for a body that nothing has touched. If it returns false, [`Self::take`] must follow.
    #[inline(always)]
    pub fn carry_on(&self, loan: &mut Loan, inputs: &Inputs) -> bool {
        let Some(step) = &self.step else { return false };
        let (spin, spin_is_new) = inputs.rotation.as_ref().map_or((0.0, false), |it| (it.spin, it.requested));
        inputs.prior.request == Request::None
            && !spin_is_new
            && inputs.forces.as_ref().is_none_or(|forces| forces.pushes.is_empty())
            && (!loan.asleep || inputs.tracked.marked_asleep)
            && loan.binding.matches(inputs.transform)
            && loan.body.carry_on(inputs.prior.velocity.extend(spin).into(), &self.pulls(inputs), step)
    }

    #[inline(never)]
    pub fn take(&self, mut loan: Loan, mut inputs: Inputs, chores: &mut Vec<Chore>) {
        let pulls = self.pulls(&inputs);
        let is_edited = loan.binding.is_edited(inputs.transform);
        if !self.trusting && needs_reading(&loan, &inputs, is_edited) {
            return chores.push(Chore::Read(loan.entity));
        }
        let edit = if is_edited { self.take_edit(&mut loan, inputs.transform, inputs.prior) } else { Edit::default() };
        let pushes = inputs.forces.filter(|forces| !forces.pushes.is_empty());
        let Some(step) = &self.step else {
            pushes.into_iter().for_each(|forces| forces.pushes.retain(|push| push.is_impulse));
            chores.extend(is_edited.then_some(Chore::Index(loan.id)));
            return loan.binding.forget_lag();
        };
        let is_quiet: bool = pushes.as_ref().is_some_and(|forces| forces.is_quiet);
        let (kick, forced) = pushes.map_or((Vec3::ZERO, None), |forces| self.take_pushes(&mut loan, forces, chores));

        let (body, prior) = (loan.body, inputs.prior);
        let rate = if is_edited { edit.moved.extend(edit.turned) / step.seconds } else { Vec3::ZERO };
        let (added, steer) = if body.kind() == Kind::Plain { (rate, Vec3::ZERO) } else { (Vec3::ZERO, rate) };
        let request = core::mem::replace(&mut prior.request, Request::None);
        let velocity = match request {
            Request::None => prior.velocity + added.xy(),
            Request::Point => body.velocity_of_stride(body.position - prior.point, step),
            Request::Velocity => prior.velocity,
        };
        let spin = inputs.rotation.as_mut().map_or(0.0, |rotation| {
            rotation.spin + if core::mem::take(&mut rotation.requested) { 0.0 } else { added.z }
        });
        let drive = Drive { velocity: velocity.extend(spin), kick, steer, pulls, forced, is_quiet };
        if loan.asleep {
            if inputs.tracked.marked_asleep && body.is_undisturbed_by(&drive) {
                chores.extend(is_quiet.then_some(Chore::Watch(loan.entity)));
                return;
            }
            chores.push(Chore::Rouse(loan.id));
        }
        body.begin_step(drive, step);

        if added.xy() != Vec2::ZERO
            && request == Request::None
            && let Some(rig) = loan.rig.as_mut().filter(|rig| rig.capped_edits < CAPPED_EDITS_BEFORE_WARNING)
        {
            rig.capped_edits = if velocity.length() > step.settings.max_speed { rig.capped_edits + 1 } else { 0 };
            if rig.capped_edits == CAPPED_EDITS_BEFORE_WARNING {
                chores.push(Chore::WarnOfRunaway(loan.entity));
            }
        }
    }

    #[inline(always)]
    fn pulls(&self, inputs: &Inputs) -> Pulls {
        let drags = [inputs.drag.map_or(0.0, |drag| drag.0), inputs.angular_drag.map_or(0.0, |drag| drag.0)];
        Pulls::new(inputs.gravity.map(|it| it.acceleration(self.gravity)), inputs.acceleration.map(|own| own.0), drags)
    }

    /// Returns the part of the edit that is motion, and not a teleport.
    #[inline]
    fn take_edit(
        &self,
        Loan { binding, body, .. }: &mut Loan,
        transform: &Transform,
        prior: &mut PriorPosition,
    ) -> Edit {
        let is_teleport = self.was_paused || body.is_new();
        if body.kind() != Kind::Plain && !is_teleport {
            return binding.take_edit_as_steering(transform, body);
        }
        let edit = binding.take_edit(transform, body);
        if !is_teleport && !edit.is_teleport(self.teleport_distance) {
            return Edit { turned: if edit.teleports_rotation(body) { 0.0 } else { edit.turned }, ..edit };
        }
        binding.forget_lag();
        if prior.request != Request::Point {
            prior.point += edit.moved;
        }
        Edit::default()
    }

    /// Returns the velocity that impulses add, and the acceleration from forces if there are any.
    #[inline]
    fn take_pushes(&self, loan: &mut Loan, pushes: &mut Forces, chores: &mut Vec<Chore>) -> (Vec3, Option<Vec3>) {
        let Effect { acceleration, kick, fault } = forces::drain(pushes, loan.body);
        if let Some(rig) = loan.rig {
            rig.last_kick = (self.serial, kick.xy());
            if !core::mem::replace(&mut rig.had_bad_push, fault.is_some()) {
                chores.extend(fault.map(|fault| Chore::WarnOfBadPush(loan.entity, fault)));
            }
        }
        (kick, acceleration)
    }
}

#[inline(always)]
fn needs_reading(loan: &Loan, inputs: &Inputs, is_edited: bool) -> bool {
    let &Inputs { transform, gravity, acceleration, drag, angular_drag, .. } = inputs;
    let motion =
        Motion { prior: inputs.prior, rotation: inputs.rotation.as_deref(), gravity, acceleration, drag, angular_drag };
    loan.binding.is_resized(transform, loan.rig)
        || motion.check().is_err()
        || (is_edited && own_frame(transform).is_err())
}
