//! Jellies that squeeze between pegs. The left button drops one, and the right one slashes them.

#[path = "common/pointer.rs"]
mod pointer;

use bevy::{
    color::palettes::tailwind,
    input::common_conditions::{input_just_pressed, input_pressed},
    prelude::*,
};
use bevy_verlet2d::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), pointer::plugin))
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (setup, spawn_pegs_and_jellies))
        .add_systems(
            Update,
            (drop_jelly.run_if(input_just_pressed(MouseButton::Left)), slash.run_if(input_pressed(MouseButton::Right))),
        )
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("Left button: drop a jelly.  Right: slash."), Transform::from_xyz(0.0, -335.0, 1.0)));
}

pub(crate) fn spawn_pegs_and_jellies(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for (x, y, width, height) in
        [(0.0, -350.0, 800.0, 80.0), (-380.0, 690.0, 40.0, 2000.0), (380.0, 690.0, 40.0, 2000.0)]
    {
        let wall = BoxCollider::new(width, height);
        commands.spawn((wall, Sprite::from_color(tailwind::SLATE_700, wall.size()), Transform::from_xyz(x, y, 0.0)));
    }
    let peg = (Mesh2d(meshes.add(Circle::new(30.0))), MeshMaterial2d(materials.add(Color::from(tailwind::SLATE_600))));
    for x in [-180.0, 0.0, 180.0] {
        commands.spawn((CircleCollider::new(30.0), Friction(0.05), peg.clone(), Transform::from_xyz(x, 30.0, 0.0)));
    }
    for index in 0..12 {
        let at = Vec2::new(
            170.0 * (index % 4) as f32 - 270.0 + 15.0 * (index / 4) as f32,
            200.0 + 170.0 * (index / 4) as f32,
        );
        spawn_jelly(&mut commands, &mut materials, at);
    }
}

fn spawn_jelly(commands: &mut Commands, materials: &mut Assets<ColorMaterial>, at: Vec2) {
    let jelly = SoftBody::new(at, 45.0 + 22.0 * fastrand::f32()).with_firmness(0.4 + fastrand::f32()).spawn(commands);
    commands.entity(jelly.root).insert(MeshMaterial2d(materials.add(Color::oklch(
        0.75,
        0.15,
        360.0 * fastrand::f32(),
    ))));
}

fn drop_jelly(
    mut commands: Commands,
    swipe: Res<pointer::Swipe>,
    space: SpatialQuery,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    if space.overlap_shape(Circle::new(75.0), swipe.to, &default()).is_empty() {
        spawn_jelly(&mut commands, &mut materials, swipe.to);
    }
}

fn slash(mut commands: Commands, swipe: Res<pointer::Swipe>, links: LinkQuery, parents: Query<&ChildOf>) {
    for crossed in links.crossing(swipe.from, swipe.to) {
        commands.entity(crossed.link).despawn();
        if let Ok(jelly) = parents.get(crossed.link) {
            commands.entity(jelly.parent()).insert_if_new(Lifetime::seconds(1.5));
        }
    }
}
