//! The sets and the schedule that a step runs in.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

/// The parts of a step, in order. Your systems can run before, between or after them.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # fn follow_player() {}
/// # let mut app = App::new();
/// // The camera sees the same smoothed pose that the player is drawn at.
/// app.add_systems(PostUpdate, follow_player.after(VerletSystems::Smooth).before(TransformSystems::Propagate));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VerletSystems {
    /// Takes in the settings, and the components that were added, changed or removed.
    Prepare,
    /// Steers characters, and turns edits, fields, forces and drag into each body's intended move.
    Integrate,
    /// Finds the pairs of colliders that touch, or may within the step, and runs the contact hooks.
    Collide,
    /// Runs the substeps.
    Solve,
    /// Writes poses and velocities, announces collisions, flags whatever has expired or left the bounds, and finds
    /// each character's ground.
    Writeback,
    /// Despawns whatever has a [`DeathFlag`](crate::DeathFlag).
    Despawn,
    /// Runs in `PostUpdate`. From here until just after Bevy propagates transforms, a body's
    /// `Transform` holds the pose to draw, which lies between the last two steps.
    Smooth,
}

/// The schedule that a step [by hand](crate::VerletWorld) runs. It has the physics, in the usual
/// [`VerletSystems`], and any systems that you add to it. Its `Time` is the step's.
///
/// With `VerletPlugin::default().in_schedule(VerletStep)` the physics steps only by hand.
#[derive(ScheduleLabel, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VerletStep;
