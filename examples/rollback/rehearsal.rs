//! The game with no window, played by two bots.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount, ggrs::GgrsError, prelude::*};

use super::game::{self, Config, JUMP, LEFT, RIGHT, THROW};

/// A session with both players on this machine, which replays the last `depth` frames in every frame.
pub fn local_session(depth: usize) -> Result<Session<Config>, GgrsError> {
    SessionBuilder::new().with_check_distance(depth).start_synctest_session().map(Session::SyncTest)
}

/// Each update is one frame. The players are spawned in the order of `handles`.
pub fn app(session: Session<Config>, handles: [usize; 2]) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, game::plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(1_000_000_000 / 60)))
        .insert_resource(session)
        .add_systems(ReadInputs, play);
    app.world_mut().spawn_batch(handles.map(game::player));
    app
}

fn play(mut commands: Commands, frame: Res<RollbackFrameCount>, local: Res<LocalPlayers>) {
    let input = |handle: usize| {
        let mut random = fastrand::Rng::with_seed(2 * (frame.0 as u64 / 7) + handle as u64);
        // They take turns to attack.
        let run = if frame.0 / 240 % 2 == 0 { RIGHT } else { LEFT };
        (handle, if random.u8(..8) == 0 { 0 } else { run | random.u8(..) & (JUMP | THROW) })
    };
    commands.insert_resource(LocalInputs::<Config>(local.0.iter().copied().map(input).collect()));
}

/// Runs `app`, and returns the first mismatch between a frame and its replay.
pub fn sync_test(app: &mut App, frames: u32) -> Result<(), SyncTestMismatch> {
    #[derive(Resource)]
    struct Failure(SyncTestMismatch);

    app.add_observer(|mismatch: On<SyncTestMismatch>, mut commands: Commands| {
        commands.insert_resource(Failure(mismatch.clone()));
    });
    // The clock starts in the first update.
    (0..=frames).try_for_each(|_| {
        app.update();
        app.world_mut().remove_resource::<Failure>().map_or(Ok(()), |failure| Err(failure.0))
    })
}
