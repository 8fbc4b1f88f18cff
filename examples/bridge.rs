//! A car on a truss of beams that redden under load, and break. A and D drive, space drops a weight
//! on the bridge, and R rebuilds it.

use bevy::{color::palettes::tailwind, input::common_conditions::input_just_pressed, prelude::*};
use bevy_verlet2d::prelude::*;

const SPANS: usize = 6;
const SPAN: f32 = 90.0;
const NEWTON: f32 = 100.0;
const NEWTON_METER: f32 = 100.0 * NEWTON;

#[derive(Component)]
pub(crate) struct Level;

/// On a wheel that the keys drive.
#[derive(Component)]
pub(crate) struct Axle;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default()))
        // Without this, the outlines would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (setup, spawn_banks, build))
        .add_systems(
            Update,
            (
                drive,
                build.run_if(input_just_pressed(KeyCode::KeyR)),
                drop_weight.run_if(input_just_pressed(KeyCode::Space)),
            ),
        )
        .run();
}

fn setup(mut commands: Commands) {
    // The inspector, which draws the beams, is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(150.0, 0.0, 0.0)));
    commands
        .spawn((Text2d::new("A, D: drive.  Space: drop a weight.  R: rebuild."), Transform::from_xyz(0.0, 320.0, 0.0)));
}

pub(crate) fn spawn_banks(mut commands: Commands) {
    for (x, y, width, height) in [
        (-385.0, -197.0, 220.0, 400.0),
        (385.0, -197.0, 220.0, 400.0),
        (-490.0, 40.0, 10.0, 80.0),
        (490.0, 40.0, 10.0, 80.0),
    ] {
        let bank = BoxCollider::new(width, height);
        commands.spawn((bank, Sprite::from_color(tailwind::SLATE_700, bank.size()), Transform::from_xyz(x, y, 0.0)));
    }
}

pub(crate) fn build(mut commands: Commands, old: Query<Entity, With<Level>>) {
    // The beams and joints go with their ends.
    for entity in old.iter() {
        commands.entity(entity).despawn();
    }
    let mut node = |index: usize| {
        let at =
            Vec2::new(0.5 * SPAN * (index as f32 - SPANS as f32), if index.is_multiple_of(2) { 0.0 } else { -60.0 });
        let mut node = commands.spawn((Level, Transform::from_translation(at.extend(0.0))));
        node.insert_if((PriorPosition::default(), Gravity::default(), Mass(2.0), LinearDrag(0.5)), || {
            index > 0 && index < 2 * SPANS
        });
        (node.id(), at)
    };
    let nodes: Vec<(Entity, Vec2)> = (0..=2 * SPANS).map(&mut node).collect();
    for (index, skip) in (0..nodes.len()).flat_map(|index| [(index, 1), (index, 2)]) {
        if let (Some(&(first, from)), Some(&(second, to))) = (nodes.get(index), nodes.get(index + skip)) {
            let thickness = if from.y == 0.0 && to.y == 0.0 { 6.0 } else { 0.0 };
            commands.spawn((
                Link::rod(first, second, from.distance(to)).with_thickness(thickness),
                Breakable::at_force(1100.0 * NEWTON),
            ));
        }
    }

    let chassis = commands
        .spawn((
            part_at(-390.0, 50.0),
            BoxCollider::new(110.0, 20.0),
            Mass(10.0),
            Sprite::from_color(tailwind::SKY_700, Vec2::new(110.0, 20.0)),
        ))
        .id();
    for x in [-430.0, -350.0] {
        let wheel = commands.spawn((part_at(x, 22.0), CircleCollider::new(18.0), Mass(2.0), Friction(2.0))).id();
        commands.spawn((WheelJoint::new(chassis, wheel).with_limits(-10.0, 10.0).with_spring(6.0, 0.8), Axle));
    }
}

fn part_at(x: f32, y: f32) -> impl Bundle {
    (Level, RigidBody, Gravity::default(), Transform::from_xyz(x, y, 0.0))
}

pub(crate) fn drive(keys: Res<ButtonInput<KeyCode>>, mut wheels: Query<&mut WheelJoint, With<Axle>>) {
    let direction = f32::from(keys.pressed(KeyCode::KeyA)) - f32::from(keys.pressed(KeyCode::KeyD));
    for mut wheel in &mut wheels {
        wheel.motor = Some(Motor { speed: 12.0 * direction, strength: 6.0 * NEWTON_METER });
    }
}

fn drop_weight(mut commands: Commands) {
    let weight = (BoxCollider::new(50.0, 50.0), Mass(40.0), Sprite::from_color(tailwind::AMBER_700, Vec2::splat(50.0)));
    commands.spawn((weight, part_at(20.0, 200.0), Lifetime::seconds(20.0)));
}
