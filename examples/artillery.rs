//! Terrain from a picture. A and D walk, W jumps, and the left button fires towards the pointer. What is cut free falls.

#[path = "common/paint.rs"]
mod paint;
#[path = "common/pointer.rs"]
mod pointer;

use bevy::{color::palettes::tailwind, input::common_conditions::input_just_pressed, prelude::*};
use bevy_verlet2d::prelude::*;

const SIZE: UVec2 = UVec2::new(1280, 720);
const CRATER: f32 = 42.0;
/// A shell's speed for each unit from the gunner to the pointer, per second.
const POWER: f32 = 2.6;

#[derive(Component)]
struct Gunner;

#[derive(Component, Clone)]
struct Earth;

#[derive(Component)]
struct Flash;

fn main() {
    let bounds = Rect::from_center_size(Vec2::ZERO, Vec2::new(3000.0, 6000.0));
    App::new()
        .add_plugins((
            DefaultPlugins,
            VerletPlugin::default().with_settings(|it| it.bounds = Some(bounds)),
            pointer::plugin,
        ))
        .add_to_pieces::<Earth>()
        .insert_resource(ClearColor(tailwind::SKY_900.into()))
        .add_systems(Startup, setup)
        .add_systems(Update, (walk, fire.run_if(input_just_pressed(MouseButton::Left)), draw_aim_and_flashes))
        .run();
}

/// How far within the ground a point is: hills, an arch and a tower, less two caves.
fn depth(point: Vec2) -> f32 {
    let hills: f32 = -130.0 + 45.0 * ops::sin(0.007 * point.x + 1.0) + 14.0 * ops::sin(0.023 * point.x) - point.y;
    let arch: f32 = 24.0 - (point.distance(Vec2::new(60.0, -120.0)) - 190.0).abs();
    let tower: f32 = (26.0 + 5.0 * ops::sin(0.05 * point.y) - (point.x - 470.0).abs()).min(130.0 - point.y);
    let cap: f32 = 40.0 - ((point - Vec2::new(470.0, 140.0)) * Vec2::new(0.45, 1.0)).length();
    let cave = |x: f32, y: f32| ((point - Vec2::new(x, y)) * Vec2::new(0.4, 1.0)).length() - 34.0;
    hills.max(arch).max(tower).max(cap).min(cave(-330.0, -270.0)).min(cave(250.0, -260.0))
}

fn color_at(point: Vec2) -> Srgba {
    let layers: f32 = ops::sin(0.09 * point.y + 1.5 * ops::sin(0.012 * point.x));
    let soil: Srgba = tailwind::AMBER_800.mix(&tailwind::YELLOW_700, 0.5 + 0.3 * layers + 0.2 * fastrand::f32());
    let color: Srgba = if depth(point + Vec2::Y * 9.0) < 0.0 { tailwind::LIME_500 } else { soil };
    color.with_alpha((depth(point) + 0.5).clamp(0.0, 1.0))
}

fn setup(mut commands: Commands, mut images: ResMut<Assets<Image>>) -> Result {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("A, D: walk.  W: jump.  Click: fire."), Transform::from_xyz(0.0, 330.0, 1.0)));
    // A picture from a file works the same way.
    let picture: Sprite = Sprite::from_image(images.add(paint::paint(SIZE, color_at)));
    commands.spawn((Earth, picture, SpriteCollider::default(), TerrainCollider::default(), Crumbles::default()));
    commands.spawn(PolylineCollider::open([(-640.0, 900.0), (-640.0, -360.0), (640.0, -360.0), (640.0, 900.0)])?);

    let shape = BoxCollider::new(22.0, 40.0);
    let mut character = Character::for_units_per_meter(45.0);
    character.max_slope_degrees = 60.0;
    let looks = Sprite::from_color(tailwind::ROSE_300, shape.size());
    commands.spawn((Gunner, character, shape, looks, Transform::from_xyz(-480.0, 0.0, 1.0)));
    Ok(())
}

fn walk(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut CharacterInput>) {
    input.walk(f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA)));
    input.hold_jump(keys.pressed(KeyCode::KeyW));
}

fn fire(mut commands: Commands, pointer: Res<pointer::Swipe>, gunner: Single<(Entity, &Transform), With<Gunner>>) {
    let (gunner, &place) = *gunner;
    let flight = (PriorPosition::moving((pointer.to - place.translation.xy()) * POWER), Gravity::default(), place);
    let shape = (CircleCollider::new(4.0), IgnoreCollisions::with(gunner), CollisionEvents);
    commands.spawn((flight, shape, Sprite::from_color(tailwind::SLATE_100, Vec2::splat(8.0)))).observe(burst);
}

fn burst(hit: On<CollisionStarted>, space: SpatialQuery, earth: Query<(), With<Earth>>, mut commands: Commands) {
    let crater = Circle::new(CRATER);
    for near in space.overlap_shape(crater, hit.point, &SpatialFilter::default().matching(|it, _| earth.contains(it))) {
        commands.queue(Cut::subtract(near.entity, crater, hit.point).dropping_under(2.0));
    }
    commands.entity(hit.first).kill();
    commands.queue(Explosion::new(hit.point, 3.0 * CRATER, 120.0).ignoring_mass());
    commands.spawn((Flash, Lifetime::seconds(0.25), Transform::from_translation(hit.point.extend(0.0))));
}

fn draw_aim_and_flashes(
    pointer: Res<pointer::Swipe>,
    settings: Res<VerletSettings>,
    gunner: Single<&Transform, With<Gunner>>,
    flashes: Query<(&Transform, &Lifetime), With<Flash>>,
    mut gizmos: Gizmos,
) {
    let from: Vec2 = gunner.translation.xy();
    for time in (1..10_u8).map(|dot| 0.035 * f32::from(dot)) {
        gizmos.circle_2d(
            from + (pointer.to - from) * POWER * time + 0.5 * settings.gravity * time * time,
            1.5,
            Color::WHITE,
        );
    }
    for (place, life) in &flashes {
        let left: f32 = 4.0 * life.as_secs_f32();
        gizmos.circle_2d(place.translation.xy(), CRATER * (2.0 - left), tailwind::ORANGE_300.with_alpha(left));
    }
}
