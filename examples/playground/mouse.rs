//! The right button adds bodies. The inspector does the dragging.

use bevy::prelude::*;
use bevy_verlet2d::{inspector::add_to_scene, prelude::*};

/// New bodies are about this many pixels across, and a held button adds one this often, in seconds.
const NEW_SIZE: f32 = 26.0;
const POUR_INTERVAL: f32 = 0.2;
/// How many places about the pointer are tried.
const PLACES: u16 = 200;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, pour.run_if(|buttons: Res<ButtonInput<MouseButton>>| buttons.pressed(MouseButton::Right)));
}

fn pour(
    mut commands: Commands,
    (time, space): (Res<Time<Real>>, SpatialQuery),
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut due: Local<f32>,
) {
    let point = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    let Some(point) = point.filter(|_| time.elapsed_secs() >= *due) else { return };
    *due = time.elapsed_secs() + POUR_INTERVAL;
    let size = NEW_SIZE * camera.1.scale().x * (0.8 + 0.4 * fastrand::f32());
    // A sunflower's spiral. During a pause, the last body is still under the pointer.
    let mut places = (0..PLACES).map(f32::from).map(|it| point + Vec2::from_angle(2.4 * it) * 0.5 * size * it.sqrt());
    let Some(place) = places.find(|&it| space.overlap_shape(Circle::new(0.71 * size), it, &default()).is_empty())
    else {
        return;
    };
    let transform =
        Transform::from_translation(place.extend(0.0)).with_rotation(Quat::from_rotation_z(fastrand::f32()));
    let spawn = move |world: &mut World| {
        let mut body = world.spawn((transform, RigidBody, Gravity::default()));
        if fastrand::bool() {
            body.insert((CircleCollider::new(0.5 * size), Restitution(0.5)));
        } else {
            body.insert(BoxCollider::new(size, size));
        }
    };
    commands.queue(move |world: &mut World| add_to_scene(world, "the new body", spawn));
}
