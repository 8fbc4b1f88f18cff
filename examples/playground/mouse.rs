//! Dragging bodies, and adding new ones.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_verlet2d::prelude::*;

use crate::{METER, stage::OnStage};

/// A held body closes this share of its distance to the cursor in each step.
const FOLLOW: f32 = 0.4;
const FASTEST_THROW: f32 = 60.0 * METER;

/// New bodies are about this many pixels across, and a held button adds one this often, in seconds.
const NEW_SIZE: f32 = 26.0;
const POUR_INTERVAL: f32 = 0.2;

#[derive(Resource, Default)]
struct Hand {
    cursor: Vec2,
    /// The size of a pixel in the world.
    pixel: f32,
    task: Task,
}

#[derive(Clone, Copy, Default)]
enum Task {
    #[default]
    Idle,
    /// `offset` is from the cursor to the body.
    Holding {
        body: Entity,
        offset: Vec2,
    },
    Pouring {
        balls: bool,
        due: f32,
    },
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Hand>();
    // In egui's pass, it is known whether this frame's click was on a panel.
    app.add_systems(EguiPrimaryContextPass, (aim, choose_task, pour).chain());
    app.add_systems(FixedUpdate, carry);
}

fn aim(window: Single<&Window>, camera: Single<(&Camera, &GlobalTransform)>, mut hand: ResMut<Hand>) {
    let (camera, transform) = *camera;
    if let Some(point) = window.cursor_position().and_then(|cursor| camera.viewport_to_world_2d(transform, cursor).ok())
    {
        (hand.cursor, hand.pixel) = (point, transform.scale().x);
    }
}

fn choose_task(
    mut contexts: EguiContexts,
    buttons: Res<ButtonInput<MouseButton>>,
    space: SpatialQuery,
    transforms: Query<&Transform>,
    mut hand: ResMut<Hand>,
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    let both = [MouseButton::Left, MouseButton::Right];
    if buttons.any_just_pressed(both) && !context.is_pointer_over_egui() && !context.egui_is_using_pointer() {
        let balls = buttons.just_pressed(MouseButton::Right);
        let under = space.overlap_point(hand.cursor, &default()).first().filter(|_| !balls).map(|hit| hit.entity);
        hand.task = match under.and_then(|body| Some((body, transforms.get(body).ok()?))) {
            Some((body, transform)) => Task::Holding { body, offset: transform.translation.xy() - hand.cursor },
            None => Task::Pouring { balls, due: 0.0 },
        };
    } else if !buttons.any_pressed(both) {
        hand.task = Task::Idle;
    }
}

fn pour(mut commands: Commands, time: Res<Time<Real>>, mut hand: ResMut<Hand>) {
    let Task::Pouring { balls, due } = hand.task else { return };
    if time.elapsed_secs() < due {
        return;
    }
    hand.task = Task::Pouring { balls, due: time.elapsed_secs() + POUR_INTERVAL };
    let size = NEW_SIZE * hand.pixel * (0.8 + 0.4 * fastrand::f32());
    let transform =
        Transform::from_translation(hand.cursor.extend(0.0)).with_rotation(Quat::from_rotation_z(fastrand::f32()));
    let mut body = commands.spawn((OnStage, transform, RigidBody, Gravity::default()));
    if balls {
        body.insert((CircleCollider::new(0.5 * size), Restitution(0.5)));
    } else {
        body.insert(BoxCollider::new(size, size));
    }
}

/// A velocity, unlike an edit, lets walls stop the body. It is also what throws it on release.
fn carry(
    hand: Res<Hand>,
    time: Res<Time>,
    settings: Res<VerletSettings>,
    mut bodies: Query<(&mut Transform, &mut PriorPosition, Option<&mut PriorRotation>)>,
) {
    let Task::Holding { body, offset } = hand.task else { return };
    let Ok((mut transform, mut prior, rotation)) = bodies.get_mut(body) else { return };
    let gap = hand.cursor + offset - transform.translation.xy();
    if settings.paused {
        transform.translation += gap.extend(0.0);
        return;
    }
    prior.set_velocity((gap * FOLLOW / time.delta_secs()).clamp_length_max(FASTEST_THROW));
    if let Some(mut rotation) = rotation {
        let calmer = 0.9 * rotation.spin();
        rotation.set_spin(calmer);
    }
}
