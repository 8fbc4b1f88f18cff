//! The timers and counts that are published.

use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};

use crate::support::*;

type Paths = VerletDiagnosticsPlugin;

#[test]
fn each_frame_with_a_step_has_its_counts_and_timers_that_add_up() -> Result {
    let mut scene = TestScene::with_floor();
    scene.app.add_plugins(VerletDiagnosticsPlugin::default());
    for x in 0..3_u8 {
        scene.ball(2.0 * f32::from(x), 0.5, 0.5);
    }
    scene.run(5);
    scene.world().preview_physics(|world| world.advance_physics(std::time::Duration::from_secs(1)))??;
    scene.settings().paused = true;
    scene.run(5);

    let store = scene.world().resource::<DiagnosticsStore>();
    let value = |path: DiagnosticPath| store.get(&path).filter(|it| it.history_len() == 5).and_then(|it| it.value());
    assert_eq!(
        [Paths::BODIES, Paths::COLLIDERS, Paths::CONTACTS, Paths::LINKS].map(value),
        [3.0, 4.0, 3.0, 0.0].map(Some)
    );
    assert_eq!(value(Paths::STEP), Some(Paths::PHASES.iter().cloned().filter_map(value).sum()));
    Ok(())
}
