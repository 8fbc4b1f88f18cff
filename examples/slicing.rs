//! Drag with the left button to slice. The right button throws a stone at the pointer, which shatters glass. R starts again.

#[path = "common/paint.rs"]
mod paint;
#[path = "common/pointer.rs"]
mod pointer;

use bevy::{color::palettes::tailwind, input::common_conditions::input_just_pressed, prelude::*};
use bevy_verlet2d::prelude::*;
use paint::paint;

const SLING: Vec2 = Vec2::new(-600.0, 120.0);
const PARTING_SPEED: f32 = 130.0;

/// Whatever can be sliced, and goes at a restart.
#[derive(Component, Clone)]
struct Prop;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), pointer::plugin))
        .add_to_pieces::<Prop>()
        .add_observer(part)
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (set_the_stage, lay_out_props))
        .add_systems(Update, (slice, throw.run_if(input_just_pressed(MouseButton::Right))))
        .add_systems(Update, lay_out_props.run_if(input_just_pressed(KeyCode::KeyR)))
        .add_systems(PostUpdate, draw_ropes.after(TransformSystems::Propagate))
        .run();
}

fn set_the_stage(mut commands: Commands) -> Result {
    commands.spawn(Camera2d);
    commands.spawn((
        Text2d::new("Drag: slice.  Right click: throw a stone.  R: again."),
        Transform::from_xyz(0.0, 335.0, 1.0),
    ));
    let floor = BoxCollider::new(1280.0, 60.0);
    commands.spawn((
        floor,
        Sprite::from_color(tailwind::SLATE_700, floor.size()),
        Transform::from_xyz(0.0, -330.0, 0.0),
    ));
    commands.spawn(PolylineCollider::open([(-640.0, 900.0), (-640.0, -330.0), (640.0, -330.0), (640.0, 900.0)])?);
    Ok(())
}

fn melon(point: Vec2) -> Srgba {
    let radius: f32 = (point * Vec2::new(0.8, 1.0)).length();
    let is_a_seed: bool = (radius - 38.0).abs() < 4.0 && ops::sin(9.0 * point.to_angle()) > 0.8;
    let color: Srgba = match radius {
        _ if is_a_seed => tailwind::STONE_900,
        ..60.0 => tailwind::ROSE_500,
        ..68.0 => tailwind::LIME_200,
        _ => tailwind::GREEN_600,
    };
    color.with_alpha((78.0 - radius).clamp(0.0, 1.0))
}

fn cheese(point: Vec2) -> Srgba {
    let holes = [(-55.0, -30.0, 14.0), (10.0, -25.0, 19.0), (62.0, 12.0, 16.0), (70.0, -42.0, 9.0)];
    let to_a_hole: f32 =
        holes.iter().map(|&(x, y, radius)| point.distance(Vec2::new(x, y)) - radius).fold(f32::MAX, f32::min);
    let color: Srgba = if to_a_hole < 4.0 { tailwind::AMBER_500 } else { tailwind::YELLOW_300 };
    color.with_alpha(to_a_hole.min(0.4 * point.x + 28.0 - point.y).clamp(0.0, 1.0))
}

fn wood(point: Vec2) -> Srgba {
    tailwind::AMBER_700.mix(&tailwind::AMBER_900, 0.5 + 0.5 * ops::sin(0.5 * point.y + 2.0 * ops::sin(0.03 * point.x)))
}

fn glass(point: Vec2) -> Srgba {
    tailwind::SKY_300.mix(&Srgba::WHITE, ops::sin(0.04 * (point.x + point.y)).max(0.0).powi(8)).with_alpha(0.6)
}

fn lay_out_props(mut commands: Commands, old: Query<Entity, With<Prop>>, mut images: ResMut<Assets<Image>>) {
    for prop in &old {
        commands.entity(prop).despawn();
    }
    let mut prop = |width: u32, height: u32, color_at: fn(Vec2) -> Srgba, x: f32, y: f32| {
        let sprite: Sprite = Sprite::from_image(images.add(paint(UVec2::new(width, height), color_at)));
        (Prop, sprite, SpriteCollider::default(), Transform::from_xyz(x, y, 0.0))
    };
    let falling = (RigidBody, Gravity::default());
    commands.spawn((prop(200, 160, melon, -400.0, -220.0), falling, RollingResistance(0.05)));
    commands.spawn((prop(200, 140, cheese, -130.0, -230.0), falling));
    let sign: Entity = commands.spawn((prop(320, 60, wood, -200.0, 120.0), falling)).id();
    for x in [-130.0, 130.0] {
        let hook: Entity = commands.spawn((Prop, Transform::from_xyz(x - 200.0, 300.0, 0.0))).id();
        commands.spawn(Link::rope(hook, sign, 160.0).with_anchors(Vec2::ZERO, Vec2::new(x, 20.0)));
    }
    for (x, seed) in [(180.0, 1), (400.0, 2)] {
        commands.spawn((prop(110, 340, glass, x, -130.0), Shatters::above(400.0).into_pieces(36).with_seed(seed)));
    }
}

fn slice(
    mut commands: Commands,
    (buttons, pointer): (Res<ButtonInput<MouseButton>>, Res<pointer::Swipe>),
    props: Query<Entity, (With<Prop>, With<PriorPosition>)>,
    mut start: Local<Vec2>,
    mut gizmos: Gizmos,
) {
    if buttons.just_pressed(MouseButton::Left) {
        *start = pointer.to;
    }
    if buttons.pressed(MouseButton::Left) {
        gizmos.line_2d(*start, pointer.to, Color::WHITE);
    }
    for prop in props.iter().filter(|_| buttons.just_released(MouseButton::Left)) {
        commands.queue(Cut::slice(prop, *start, pointer.to));
    }
}

/// A cut alone leaves the pieces flush, where it would not show.
fn part(fractured: On<Fractured>, places: Query<&Transform>, mut bodies: Query<&mut PriorPosition>) {
    for piece in fractured.new_pieces() {
        if let (Ok([own, parent]), Ok(mut body)) = (places.get_many([piece, fractured.parent]), bodies.get_mut(piece)) {
            let away: Vec2 = (own.translation - parent.translation).xy().normalize_or_zero();
            let velocity: Vec2 = body.velocity() + (away + Vec2::Y) * PARTING_SPEED;
            body.set_velocity(velocity);
        }
    }
}

fn throw(
    mut commands: Commands,
    pointer: Res<pointer::Swipe>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
) {
    let looks = (
        Mesh2d(meshes.add(RegularPolygon::new(20.0, 7))),
        MeshMaterial2d(materials.add(Color::from(tailwind::STONE_400))),
    );
    let flight =
        (RigidBody, PriorPosition::moving((pointer.to - SLING).normalize_or(Vec2::X) * 2200.0), Gravity::default());
    commands.spawn((Prop, looks, MeshCollider, flight, Mass(6.0), Transform::from_translation(SLING.extend(1.0))));
}

fn draw_ropes(links: LinkQuery, mut gizmos: Gizmos) {
    for link in links.iter() {
        gizmos.line_2d(link.points[0], link.points[1], tailwind::AMBER_200);
    }
}
