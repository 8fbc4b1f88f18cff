//! What is done around a frame's fixed steps: spreading its motion over them, and taking in the edits of a pause.

use bevy::{ecs::system::SystemState, prelude::*, time::TimeSystems};

use super::{
    read::{Params, PausedEdits, inputs::spreading},
    schedule::{StepClock, VerletSystems, is_paused},
};

pub(crate) fn follow_frames(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop};

    let around = (
        before_ticks.after(BeforeFixedMainLoop).before(FixedMainLoop),
        spreading::give_back.after(FixedMainLoop).before(AfterFixedMainLoop),
    );
    app.add_systems(First, begin_frame.after(TimeSystems));
    app.add_systems(RunFixedMainLoop, around);
    app.add_systems(FixedFirst, begin_tick.before(VerletSystems::Prepare));
}

fn begin_frame(world: &mut World, params: &mut SystemState<Params>, mut edits: Local<PausedEdits>) {
    spreading::note_the_last_frame(world, params);
    let is_paused: bool = is_paused(world);
    world.resource_mut::<StepClock>().was_paused |= is_paused;
    edits.absorb(world);
}

/// A pause may have ended since the frame began.
fn before_ticks(world: &mut World, params: &mut SystemState<Params>, mut edits: Local<PausedEdits>) {
    if world.resource::<StepClock>().was_paused && !is_paused(world) {
        edits.absorb_all(world);
    }
    spreading::hold_back(world, params);
}

/// What systems do in the first tick after a pause is motion again.
fn begin_tick(world: &mut World, params: &mut SystemState<Params>, mut edits: Local<PausedEdits>) {
    edits.absorb(world);
    spreading::release_a_share(world, params);
}
