//! Gravity that points at things. A and D walk round a planet and Space jumps to the next. Moons orbit the large one.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

const SURFACE_GRAVITY: f32 = 700.0;
const MOONS: Layers = Layers::bit(1);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default().with_settings(|settings| settings.gravity = Vec2::ZERO)))
        .insert_resource(ClearColor(tailwind::SLATE_950.into()))
        .add_systems(Startup, setup)
        .add_systems(Update, (steer, draw_orbits))
        .run();
}

#[derive(Component)]
struct Orbit(Vec2, f32);

fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<ColorMaterial>>) {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("A and D walk. Space jumps."), Transform::from_xyz(380.0, 325.0, 0.0)));
    let mut ball = |at: Vec2, radius: f32, color: Srgba| {
        let looks = (
            Mesh2d(meshes.add(Circle::new(radius).mesh().resolution(64))),
            MeshMaterial2d(materials.add(Color::from(color))),
        );
        (CircleCollider::new(radius), looks, Transform::from_translation(at.extend(0.0)))
    };
    let planets = [
        (-270.0, 0.0, 130.0, tailwind::TEAL_600),
        (130.0, 70.0, 85.0, tailwind::ORANGE_500),
        (420.0, -120.0, 95.0, tailwind::INDIGO_500),
    ];
    for (index, (x, y, radius, color)) in planets.into_iter().enumerate() {
        let center = Vec2::new(x, y);
        let field = RadialField::planet(radius, SURFACE_GRAVITY);
        // The moons feel only the first, so their orbits stay round.
        let layers = CollisionLayers::new(Layers::DEFAULT | if index == 0 { MOONS } else { Layers::NONE }, Layers::ALL);
        commands.spawn((ball(center, radius, color), children![(field, CircleCollider::new(1e5), layers)]));
        for (distance, angle) in [(205.0, 0.0), (245.0, 2.0), (285.0, 4.0)].into_iter().filter(|_| index == 0) {
            let out = Vec2::from_angle(angle) * distance;
            let motion =
                PriorPosition::moving(out.perp().normalize() * (field.strength_at(out).length() * distance).sqrt());
            let moon = (Orbit(center, distance), motion, Gravity::default(), CollisionLayers::new(MOONS, MOONS));
            commands.spawn((ball(center + out, 9.0, tailwind::SLATE_300), moon));
        }
        for angle in [1.0, 3.5, 5.0] {
            let at = center + Vec2::from_angle(angle) * (radius + 40.0);
            let rock = (BoxCollider::new(20.0, 20.0), Sprite::from_color(tailwind::STONE_400, Vec2::splat(20.0)));
            commands.spawn((rock, RigidBody, Gravity::default(), Transform::from_translation(at.extend(0.0))));
        }
    }
    let tuning = Character { top_speed: 220.0, jump_height: 110.0, air_control: 0.1, step_height: 8.0, ..default() };
    commands.spawn((ball(Vec2::new(-270.0, 160.0), 16.0, tailwind::ROSE_300), tuning, Gravity::default()));
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut CharacterInput>) {
    input.walk(f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA)));
    input.hold_jump(keys.pressed(KeyCode::Space));
}

fn draw_orbits(orbits: Query<&Orbit>, mut gizmos: Gizmos) {
    for &Orbit(center, radius) in &orbits {
        gizmos.circle_2d(center, radius, tailwind::SLATE_800).resolution(96);
    }
}
