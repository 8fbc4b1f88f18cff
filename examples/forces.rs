//! A lander. Left and right aim the thrust, and up or space fires it. The forces on it are drawn as
//! arrows, and their upward parts over the last five seconds as a graph.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

const MASS: f32 = 2.0;
const WEIGHT: f32 = MASS * 983.0;
const GRAPH_STEPS: usize = 320;

/// In degrees; 90 is up.
#[derive(Component)]
struct Thruster(f32);

type Part = (&'static str, Srgba, fn(&ForceRecord) -> Vec2);

const PARTS: [Part; 3] = [
    ("gravity", tailwind::SKY_400, |record| record.gravity),
    ("thrust", tailwind::ORANGE_400, |record| record.applied),
    ("contacts", tailwind::GREEN_400, |record| record.contacts),
];

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, fly)
        .add_systems(Update, draw_history)
        .add_systems(PostUpdate, draw_arrows.after(TransformSystems::Propagate))
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("Left and right aim. Up or space fires."), Transform::from_xyz(0.0, -320.0, 1.0)));
    for (index, (name, color, _)) in PARTS.into_iter().enumerate() {
        commands.spawn((
            Text2d::new(name),
            TextColor(color.into()),
            Transform::from_xyz(-210.0, 280.0 - 26.0 * index as f32, 0.0),
        ));
    }
    for (x, y, width, height) in [
        (0.0, -320.0, 1280.0, 160.0),
        (0.0, 400.0, 1280.0, 100.0),
        (-680.0, 0.0, 100.0, 800.0),
        (680.0, 0.0, 100.0, 800.0),
        (380.0, -40.0, 220.0, 20.0),
    ] {
        let wall = BoxCollider::new(width, height);
        commands.spawn((Transform::from_xyz(x, y, 0.0), wall, Sprite::from_color(tailwind::SLATE_700, wall.size())));
    }
    commands.spawn((
        Thruster(90.0),
        (PriorPosition::default(), Gravity::default(), LinearDrag(1.0), BoxCollider::new(50.0, 50.0), Mass(MASS)),
        ForceHistory::new(GRAPH_STEPS),
        Sprite::from_color(tailwind::SLATE_200, Vec2::splat(50.0)),
    ));
}

fn fly(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, lander: Single<(&mut Thruster, &mut Forces)>) {
    let (mut thruster, mut forces) = lander.into_inner();
    let turn = f32::from(keys.pressed(KeyCode::ArrowLeft)) - f32::from(keys.pressed(KeyCode::ArrowRight));
    thruster.0 += 120.0 * turn * time.delta_secs();
    if keys.any_pressed([KeyCode::ArrowUp, KeyCode::Space]) {
        forces.apply(Force::from_degrees(thruster.0, 1.5 * WEIGHT));
    }
}

fn draw_arrows(lander: Single<(&GlobalTransform, &Thruster, &ForceHistory)>, mut gizmos: Gizmos) {
    let (transform, thruster, history) = *lander;
    let center = transform.translation().xy();
    gizmos.circle_2d(center + Force::from_degrees(thruster.0, 48.0).0, 4.0, tailwind::ORANGE_400);
    let Some(record) = history.latest() else { return };
    for (_, color, part) in PARTS.into_iter().filter(|(.., part)| part(record).length() > 0.01 * WEIGHT) {
        gizmos.arrow_2d(center, center + (90.0 * part(record) / WEIGHT).clamp_length_max(250.0), color);
    }
}

fn draw_history(history: Single<&ForceHistory>, mut gizmos: Gizmos) {
    let origin = Vec2::new(-600.0, 240.0);
    gizmos.rect_2d(
        origin + Vec2::new(0.5 * GRAPH_STEPS as f32, 20.0),
        Vec2::new(GRAPH_STEPS as f32, 140.0),
        tailwind::SLATE_600,
    );
    for (_, color, part) in PARTS {
        let point = |(step, record): (usize, &ForceRecord)| {
            origin + Vec2::new(step as f32, 30.0 * (part(record).y / WEIGHT).clamp(-1.6, 3.0))
        };
        gizmos.linestrip_2d(history.iter().enumerate().map(point), color);
    }
}
