//! Where the pointer is in the world, for the examples that are played with it.

use bevy::prelude::*;

/// The pointer's move in this frame.
#[derive(Resource, Default)]
pub struct Swipe {
    #[allow(dead_code, reason = "not every example cuts")]
    pub from: Vec2,
    pub to: Vec2,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Swipe>().add_systems(PreUpdate, follow);
}

fn follow(window: Single<&Window>, camera: Single<(&Camera, &GlobalTransform)>, mut swipe: ResMut<Swipe>) {
    let point = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    *swipe = Swipe { from: swipe.to, to: point.unwrap_or(swipe.to) };
}
