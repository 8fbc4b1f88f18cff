//! Pool, with a table and balls of their real sizes. Point where the cue ball is to go and click: the farther the
//! pointer, the harder the shot. R racks the balls again.

#[path = "common/pointer.rs"]
mod pointer;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

/// Units in a metre.
const METER: f32 = 350.0;
const HALF_TABLE: Vec2 = Vec2::new(1.12 * METER, 0.56 * METER);
const RADIUS: f32 = 0.0285 * METER;
const POCKET: f32 = 0.06 * METER;
const CUSHION: f32 = 0.05 * METER;
const MASS: f32 = 0.17;
/// How fast the cloth slows a ball.
const DECELERATION: f32 = 0.45 * METER;
const HARDEST_SHOT: f32 = 10.0 * METER;
const HEAD_SPOT: Vec2 = Vec2::new(-0.5 * HALF_TABLE.x, 0.0);

#[derive(Component)]
struct Ball;

#[derive(Component)]
struct CueBall;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default().with_units_per_meter(METER), pointer::plugin))
        .add_plugins(VerletInspectorPlugin::default())
        .insert_resource(ClearColor(tailwind::STONE_900.into()))
        .add_systems(Startup, (spawn_table, rack))
        .add_systems(Update, (aim, rack.run_if(|keys: Res<ButtonInput<KeyCode>>| keys.just_pressed(KeyCode::KeyR))))
        .run();
}

fn spawn_table(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<ColorMaterial>>) {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(170.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("Point and click to shoot.  R: rack."), Transform::from_xyz(0.0, 290.0, 0.0)));
    let slab = |color: Srgba, margin: f32, depth: f32| {
        (Sprite::from_color(color, 2.0 * (HALF_TABLE + margin)), Transform::from_xyz(0.0, 0.0, depth))
    };
    commands.spawn(slab(tailwind::AMBER_900, 2.0 * CUSHION, -3.0));
    commands.spawn(slab(tailwind::EMERALD_700, CUSHION, -2.0));

    let mut cushion = |center: Vec2, size: Vec2| {
        let look = Sprite::from_color(tailwind::EMERALD_900, size);
        let place = Transform::from_translation(center.extend(0.0));
        commands.spawn((
            look,
            place,
            BoxCollider::new(size.x, size.y),
            Restitution(0.8),
            Combine::both(CombineRule::Min),
        ));
    };
    let rim: Vec2 = HALF_TABLE + 0.5 * CUSHION;
    let mouth: f32 = 1.2 * POCKET;
    for side in [-1.0, 1.0] {
        cushion(Vec2::X * rim.x * side, Vec2::new(CUSHION, 2.0 * (HALF_TABLE.y - mouth)));
        for half in [-0.5, 0.5] {
            cushion(Vec2::new(half * HALF_TABLE.x, rim.y * side), Vec2::new(HALF_TABLE.x - 2.0 * mouth, CUSHION));
        }
    }

    let hole = (Mesh2d(meshes.add(Circle::new(POCKET))), MeshMaterial2d(materials.add(Color::BLACK)));
    for (column, side) in [-1.0, 0.0, 1.0].into_iter().flat_map(|column| [(column, -1.0), (column, 1.0)]) {
        let center: Vec2 = Vec2::new(column, side) * if column == 0.0 { HALF_TABLE + CUSHION } else { rim };
        let place = Transform::from_translation(center.extend(-1.0));
        commands.spawn((hole.clone(), place, Sensor, CircleCollider::new(POCKET - 0.5 * RADIUS))).observe(pot);
    }
}

fn rack(
    mut commands: Commands,
    old: Query<Entity, With<Ball>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for ball in old.iter() {
        commands.entity(ball).kill();
    }
    let disc = Mesh2d(meshes.add(Circle::new(RADIUS)));
    let mut spawn_ball = |at: Vec2, color: Srgba| {
        let look = (
            disc.clone(),
            MeshMaterial2d(materials.add(Color::from(color))),
            Transform::from_translation(at.extend(1.0)),
        );
        let body =
            (PriorPosition::default(), CircleCollider::new(RADIUS), Mass(MASS), Restitution(0.95), Friction(0.0));
        let ball: Entity = commands.spawn((Ball, look, body)).id();
        // Seen from above there is no gravity, and the cloth is a joint.
        commands.spawn(FrictionJoint::new(ball, MASS * DECELERATION, 0.0));
        ball
    };
    let places = (0..5).flat_map(|row| (0..=row).map(move |place| (row as f32, place as f32)));
    for (index, (row, place)) in places.enumerate() {
        let color: Srgba =
            if index == 4 { tailwind::ZINC_950 } else { [tailwind::RED_600, tailwind::AMBER_400][index % 2] };
        spawn_ball(Vec2::new(row * 0.75f32.sqrt(), place - 0.5 * row) * (2.005 * RADIUS) - HEAD_SPOT, color);
    }
    let cue_ball: Entity = spawn_ball(HEAD_SPOT, Srgba::WHITE);
    commands.entity(cue_ball).insert(CueBall);
}

fn pot(potted: On<CollisionStarted>, mut commands: Commands, mut cue_ball: Query<&mut PriorPosition, With<CueBall>>) {
    if let Ok(mut prior) = cue_ball.get_mut(potted.second) {
        prior.set_velocity(Vec2::ZERO);
        commands.entity(potted.second).teleport(HEAD_SPOT);
    } else {
        commands.entity(potted.second).kill();
    }
}

fn aim(
    swipe: Res<pointer::Swipe>,
    mouse: Res<ButtonInput<MouseButton>>,
    space: SpatialQuery,
    cue_ball: Single<(Entity, &Transform, &mut Forces), With<CueBall>>,
    balls: Query<&PriorPosition, With<Ball>>,
    mut gizmos: Gizmos,
) {
    let (entity, transform, mut forces) = cue_ball.into_inner();
    let from: Vec2 = transform.translation.xy();
    let way: Vec2 = swipe.to - transform.translation.xy();
    if way == Vec2::ZERO || balls.iter().any(|ball| ball.velocity().length() > 0.01 * METER) {
        return;
    }
    if let Some(hit) =
        space.cast_shape(Circle::new(RADIUS), from, way, 3.0 * METER, &SpatialFilter::default().solid_to(entity))
    {
        let ghost: Vec2 = from + way.normalize() * hit.distance;
        gizmos.line_2d(from, ghost, Color::WHITE);
        gizmos.circle_2d(ghost, RADIUS, Color::WHITE);
        if balls.contains(hit.entity) {
            gizmos.arrow_2d(hit.point, hit.point - hit.normal * 0.25 * METER, tailwind::SKY_300);
        }
    }
    if mouse.just_pressed(MouseButton::Left) {
        forces.apply_impulse((7.0 * way).clamp_length_max(HARDEST_SHOT) * MASS);
    }
}
