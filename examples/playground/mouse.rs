//! The right button adds bodies. The inspector does the dragging.

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use crate::stage::OnStage;

/// New bodies are about this many pixels across, and a held button adds one this often, in seconds.
const NEW_SIZE: f32 = 26.0;
const POUR_INTERVAL: f32 = 0.2;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, pour.run_if(|buttons: Res<ButtonInput<MouseButton>>| buttons.pressed(MouseButton::Right)));
}

fn pour(
    mut commands: Commands,
    time: Res<Time<Real>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut due: Local<f32>,
) {
    let point = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    let Some(point) = point.filter(|_| time.elapsed_secs() >= *due) else { return };
    *due = time.elapsed_secs() + POUR_INTERVAL;
    let size = NEW_SIZE * camera.1.scale().x * (0.8 + 0.4 * fastrand::f32());
    let transform =
        Transform::from_translation(point.extend(0.0)).with_rotation(Quat::from_rotation_z(fastrand::f32()));
    let mut body = commands.spawn((OnStage, transform, RigidBody, Gravity::default()));
    if fastrand::bool() {
        body.insert((CircleCollider::new(0.5 * size), Restitution(0.5)));
    } else {
        body.insert(BoxCollider::new(size, size));
    }
}
