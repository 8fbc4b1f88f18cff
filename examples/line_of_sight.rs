//! Spatial queries. A lamp follows the pointer and shines through glass. Guards that it can see turn
//! red, and the ring shows how far a ball could roll towards the nearest of them.

use core::f32::consts::TAU;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

const RAYS: u32 = 360;
const BALL: Circle = Circle::new(24.0);

#[derive(Component)]
struct Guard;

#[derive(Component)]
struct Glass;

#[derive(Resource, Default)]
struct Lamp(Vec2);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default()))
        .insert_resource(ClearColor(tailwind::SLATE_950.into()))
        .init_resource::<Lamp>()
        .add_systems(Startup, setup)
        .add_systems(Update, (follow_pointer, shine, spot_guards).chain())
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) -> Result {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("Move the pointer."), Transform::from_xyz(0.0, -335.0, 1.0)));
    commands.spawn(PolylineCollider::closed([(-620.0, -310.0), (620.0, -310.0), (620.0, 340.0), (-620.0, 340.0)])?);

    let stone = MeshMaterial2d(materials.add(Color::from(tailwind::SLATE_600)));
    let mut obstacle =
        |x: f32, y: f32, mesh: Mesh| (Transform::from_xyz(x, y, 0.0), Mesh2d(meshes.add(mesh)), stone.clone());
    let hexagon = RegularPolygon::new(80.0, 6);
    let pillar = Capsule2d::new(30.0, 120.0);
    let wall = Rectangle::new(260.0, 30.0);
    commands.spawn((obstacle(-330.0, 140.0, hexagon.into()), PolygonCollider::try_from(hexagon)?));
    commands.spawn((obstacle(380.0, -110.0, pillar.into()), CapsuleCollider::from(pillar)));
    commands.spawn((obstacle(-220.0, -150.0, wall.into()), BoxCollider::from(wall)));
    commands.spawn((obstacle(60.0, 200.0, Circle::new(50.0).into()), CircleCollider::new(50.0)));
    let pane = BoxCollider::new(14.0, 240.0);
    commands.spawn((
        Glass,
        pane,
        Sprite::from_color(tailwind::CYAN_700, pane.size()),
        Transform::from_xyz(220.0, 90.0, 0.0),
    ));

    for index in 0..9 {
        commands.spawn((
            (Guard, BoxCollider::new(26.0, 26.0), Restitution(1.0), Friction(0.0)),
            PriorPosition::moving(Vec2::from_angle(1.0 + 2.4 * index as f32) * 70.0),
            Sprite::from_color(tailwind::SLATE_400, Vec2::splat(26.0)),
            Transform::from_xyz(130.0 * index as f32 - 520.0, if index % 2 == 0 { -260.0 } else { 295.0 }, 0.0),
        ));
    }
    Ok(())
}

fn follow_pointer(window: Single<&Window>, camera: Single<(&Camera, &GlobalTransform)>, mut lamp: ResMut<Lamp>) {
    if let Some(point) = window.cursor_position().and_then(|it| camera.0.viewport_to_world_2d(camera.1, it).ok()) {
        lamp.0 = point;
    }
}

fn shine(space: SpatialQuery, lamp: Res<Lamp>, glass: Query<&Glass>, mut gizmos: Gizmos) {
    let opaque = SpatialFilter::default().matching(|entity, _| !glass.contains(entity));
    for direction in (0..RAYS).map(|ray| Vec2::from_angle(TAU * ray as f32 / RAYS as f32)) {
        if let Some(hit) = space.cast_ray(lamp.0, direction, f32::INFINITY, &opaque) {
            gizmos.line_2d(lamp.0, hit.point, tailwind::AMBER_200.with_alpha(0.08));
        }
    }
}

fn spot_guards(
    space: SpatialQuery,
    lamp: Res<Lamp>,
    glass: Query<&Glass>,
    mut guards: Query<(Entity, &Transform, &mut Sprite), With<Guard>>,
    mut gizmos: Gizmos,
) {
    let opaque = SpatialFilter::default().matching(|entity, _| !glass.contains(entity));
    let mut nearest: Option<Vec2> = None;
    for (guard, transform, mut sprite) in &mut guards {
        let way = transform.translation.xy() - lamp.0;
        let is_seen = space.cast_ray(lamp.0, way, way.length(), &opaque).is_some_and(|hit| hit.entity == guard);
        sprite.color = if is_seen { tailwind::RED_500 } else { tailwind::SLATE_400 }.into();
        if is_seen && nearest.is_none_or(|nearest| way.length() < nearest.length()) {
            nearest = Some(way);
        }
    }
    if let Some(direction) = nearest.and_then(Vec2::try_normalize)
        && let Some(hit) = space.cast_shape(BALL, lamp.0, direction, f32::INFINITY, &default())
    {
        gizmos.circle_2d(lamp.0 + direction * hit.distance, BALL.radius, tailwind::GREEN_400);
        gizmos.arrow_2d(hit.point, hit.point + hit.normal * 40.0, tailwind::GREEN_400);
    }
}
