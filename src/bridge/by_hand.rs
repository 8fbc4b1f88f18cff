//! Steps that a caller takes itself.

use core::time::Duration;

use bevy::prelude::*;

use super::{
    read::{Changes, read_settings},
    schedule::{Mode, Progress, StepClock, VerletError, VerletStep, check_between_steps, progress_in},
    snapshot::VerletSnapshot,
    store::{Store, WrittenPose, with_store},
    write::with_true_poses,
};

/// Anything longer is a mistake, and would hang the caller.
const LONGEST: Duration = Duration::from_secs(3600);

/// Steps the physics of a `World` by hand: for servers, tests and predictions.
///
/// ```
/// # use std::time::Duration;
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// let mut app = App::new();
/// app.add_plugins(VerletPlugin::default().in_schedule(VerletStep));
/// let world = app.world_mut();
/// let ball = world.spawn(PriorPosition::moving(Vec2::X * 64.0)).id();
/// let x = |world: &World| world.get::<Transform>(ball).map(|it| it.translation.x);
///
/// let ahead = world.preview_physics(|world| world.advance_physics(Duration::from_secs(2)).map(|()| x(world)))??;
/// assert_eq!((ahead, x(world)), (Some(128.0), Some(0.0)));
///
/// world.step_physics(Duration::from_millis(250))?;
/// assert!(x(world).is_some_and(|x| (x - 16.0).abs() < 1e-4));
/// # Ok::<(), VerletError>(())
/// ```
pub trait VerletWorld: crate::components::Sealed {
    /// Takes one step of `length`, paused or not, by running [`VerletStep`]. Bevy's clocks don't move.
    ///
    /// # Errors
    ///
    /// If the world has no physics, a step is under way, or `length` is over an hour.
    fn step_physics(&mut self, length: Duration) -> Result<(), VerletError>;

    /// Takes as many steps of `Time<Fixed>`'s length as fit in `duration`, and a shorter one for the rest.
    ///
    /// # Errors
    ///
    /// As for [`step_physics`](Self::step_physics).
    fn advance_physics(&mut self, duration: Duration) -> Result<(), VerletError>;

    /// Runs `look`, and then undoes all that a [`VerletSnapshot`] can. Steps that it takes announce
    /// nothing and despawn nothing: whatever dies in them is `Disabled` until the end.
    ///
    /// # Errors
    ///
    /// If the world has no physics, or a step is under way.
    fn preview_physics<R>(&mut self, look: impl FnOnce(&mut World) -> R) -> Result<R, VerletError>;

    /// Whether [`preview_physics`](Self::preview_physics) is running, so that nothing should be shown or heard.
    fn is_previewing_physics(&self) -> bool;

    /// Takes in the bodies and colliders that were added or changed since the last step, so that a
    /// [`SpatialQuery`](crate::SpatialQuery) sees them now. Nothing moves. It can be called for an observer of a collision too.
    ///
    /// # Errors
    ///
    /// If the world has no physics, or a step has yet to move its bodies.
    fn sync_physics(&mut self) -> Result<(), VerletError>;
}

impl VerletWorld for World {
    fn step_physics(&mut self, length: Duration) -> Result<(), VerletError> {
        check(self, length)?;
        let mut time = Time::<()>::default();
        time.advance_to(self.resource::<StepClock>().elapsed);
        time.advance_by(length);
        let outer_time = self.get_resource::<Time>().copied();
        self.insert_resource(time);
        let outcome = Mode::during(self, |mode| mode.by_hand = true, |world| world.try_run_schedule(VerletStep));
        match outer_time {
            Some(time) => self.insert_resource(time),
            None => drop(self.remove_resource::<Time>()),
        }
        outcome.map_err(|_| VerletError::WithinVerletStep)
    }

    fn advance_physics(&mut self, mut duration: Duration) -> Result<(), VerletError> {
        check(self, duration)?;
        let timestep = self.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep();
        // A timestep such as 1/60 s is rounded, which must not leave a sliver for another step.
        while duration > timestep + timestep / 100 {
            self.step_physics(timestep)?;
            duration -= timestep;
        }
        self.step_physics(if duration.abs_diff(timestep) <= timestep / 100 { timestep } else { duration })
    }

    fn preview_physics<R>(&mut self, look: impl FnOnce(&mut World) -> R) -> Result<R, VerletError> {
        check_between_steps(self)?;
        with_true_poses(self, |world| {
            let before = VerletSnapshot::capture(world)?;
            let drawn: Vec<WrittenPose> = world.resource::<Store>().bodies.poses.clone();
            let seen = Mode::during(world, |mode| mode.preview = true, look);
            before.put_back(world, default())?;
            let poses = &mut world.resource_mut::<Store>().into_inner().bodies.poses;
            for (pose, drawn) in poses.iter_mut().zip(&drawn) {
                pose.take_lag_of(drawn);
            }
            Ok(seen)
        })
    }

    fn is_previewing_physics(&self) -> bool {
        Mode::of(self).preview
    }

    fn sync_physics(&mut self) -> Result<(), VerletError> {
        if progress_in(self)? == Progress::Moving {
            return Err(VerletError::MidStep);
        }
        let mut changes = Changes::take(self);
        changes.touched.extend(read_settings(self));
        if !changes.touched.is_empty() || !changes.suspended.is_empty() {
            with_true_poses(self, |world| {
                with_store(world, |world, store| {
                    changes.apply(world, store);
                    #[cfg(feature = "fluids")]
                    super::read::sync_fluids(world, store);
                })
            });
        }
        Ok(())
    }
}

fn check(world: &World, duration: Duration) -> Result<(), VerletError> {
    check_between_steps(world)?;
    if duration > LONGEST { Err(VerletError::TooLong(duration)) } else { Ok(()) }
}
