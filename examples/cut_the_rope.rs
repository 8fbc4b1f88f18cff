//! Swipe across the ropes with the left button, to swing the ball into the cup. R starts again.

#[path = "common/pointer.rs"]
mod pointer;

use bevy::{
    color::palettes::tailwind,
    input::common_conditions::{input_just_pressed, input_pressed},
    prelude::*,
};
use bevy_verlet2d::prelude::*;

const HINT: &str = "Swipe to cut. Get the ball into the cup.";

#[derive(Component)]
struct Ball;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), pointer::plugin))
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (setup, hang_ball))
        .add_systems(
            Update,
            (cut.run_if(input_pressed(MouseButton::Left)), hang_ball.run_if(input_just_pressed(KeyCode::KeyR))),
        )
        .add_systems(PostUpdate, draw_ropes.after(TransformSystems::Propagate))
        .run();
}

fn setup(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>) {
    gizmos.config_mut::<DefaultGizmoConfigGroup>().0.line.width = 5.0;
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new(HINT), Transform::from_xyz(0.0, 330.0, 0.0)));
    for (x, y, width, height) in
        [(300.0, -330.0, 190.0, 14.0), (212.0, -270.0, 14.0, 120.0), (388.0, -270.0, 14.0, 120.0)]
    {
        let wall = BoxCollider::new(width, height);
        commands.spawn((wall, Sprite::from_color(tailwind::TEAL_500, wall.size()), Transform::from_xyz(x, y, 0.0)));
    }
    commands.spawn((Sensor, BoxCollider::new(150.0, 30.0), Transform::from_xyz(300.0, -305.0, 0.0))).observe(
        |entry: On<CollisionStarted>, balls: Query<&Ball>, mut text: Single<&mut Text2d>| {
            if balls.contains(entry.second) {
                text.0 = "In! R starts again.".into();
            }
        },
    );
}

type Playthings = Or<(With<Ball>, With<Assembly>)>;

fn hang_ball(
    mut commands: Commands,
    old: Query<Entity, Playthings>,
    mut texts: Query<&mut Text2d>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for entity in old.iter() {
        commands.entity(entity).despawn();
    }
    for mut text in texts.iter_mut() {
        text.0 = HINT.into();
    }
    let at = Vec2::new(-260.0, 60.0);
    let shape = Circle::new(24.0);
    let looks = (Mesh2d(meshes.add(shape)), MeshMaterial2d(materials.add(Color::from(tailwind::ROSE_400))));
    let body = (RigidBody, Gravity::default(), CircleCollider::from(shape), Mass(4.0));
    let ball = commands.spawn((Ball, body, looks, Transform::from_translation(at.extend(1.0)))).id();
    for peg in [Vec2::new(-460.0, 240.0), Vec2::new(-230.0, 280.0), Vec2::new(20.0, 250.0)] {
        let rope = Rope::new(peg, at).with_mass(0.3).with_thickness(0.0).pinned();
        rope.tied_to(ball, Vec2::ZERO).spawn(&mut commands);
    }
}

fn cut(mut commands: Commands, swipe: Res<pointer::Swipe>, links: LinkQuery) {
    for crossed in links.crossing(swipe.from, swipe.to) {
        commands.entity(crossed.link).despawn();
    }
}

fn draw_ropes(links: Query<&Link>, ends: Query<(&GlobalTransform, Has<Kinematic>)>, mut gizmos: Gizmos) {
    for [(first, is_pinned), (second, _)] in
        links.iter().filter_map(|link| ends.get_many([link.first, link.second]).ok())
    {
        gizmos.line_2d(first.translation().xy(), second.translation().xy(), tailwind::AMBER_300);
        if is_pinned {
            gizmos.circle_2d(first.translation().xy(), 6.0, tailwind::SLATE_300);
        }
    }
}
