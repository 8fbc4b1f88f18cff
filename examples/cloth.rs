//! A textured cloth in a gusting wind. The left button slashes it, the right one tugs it until it
//! tears, and R hangs a new one.

#[path = "common/pointer.rs"]
mod pointer;

use bevy::{
    asset::RenderAssetUsages,
    color::palettes::tailwind,
    input::common_conditions::{input_just_pressed, input_pressed},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_verlet2d::prelude::*;

const TEXELS: u32 = 256;

#[derive(Component, Clone)]
pub(crate) struct InTheWind;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), pointer::plugin))
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (setup, hang_cloth))
        .add_systems(
            Update,
            (slash.run_if(input_pressed(MouseButton::Left)), hang_cloth.run_if(input_just_pressed(KeyCode::KeyR))),
        )
        .add_systems(FixedUpdate, (blow, tug.run_if(input_pressed(MouseButton::Right))))
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("Left button: slash.  Right: tug.  R: reset."), Transform::from_xyz(0.0, 335.0, 0.0)));
}

pub(crate) fn hang_cloth(
    mut commands: Commands,
    old: Query<Entity, With<Assembly>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for root in old.iter() {
        commands.entity(root).despawn();
    }
    let cloth = Cloth::new(Rect::new(-400.0, -160.0, 400.0, 290.0), 49, 28).pinned_every(6).spawn(&mut commands);
    cloth.insert_on_all(&mut commands, (Breakable::at_force(6000.0), InTheWind));
    commands.entity(cloth.root).insert(MeshMaterial2d(materials.add(images.add(plaid()))));
}

fn plaid() -> Image {
    let texel = |index: u32| {
        let stripes = [index % TEXELS / 16 % 2, index / TEXELS / 28 % 2];
        [tailwind::AMBER_100, tailwind::ROSE_400, tailwind::ROSE_700][(stripes[0] + stripes[1]) as usize].to_u8_array()
    };
    let extent = Extent3d { width: TEXELS, height: TEXELS, depth_or_array_layers: 1 };
    let texels = (0..TEXELS * TEXELS).flat_map(texel).collect();
    Image::new(extent, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD)
}

pub(crate) fn blow(time: Res<Time>, mut points: Query<(&Transform, &ComputedMass, &mut Forces), With<InTheWind>>) {
    for (transform, mass, mut forces) in &mut points {
        let phase = 0.012 * (transform.translation.x + transform.translation.y) - 3.0 * time.elapsed_secs();
        forces.apply(Vec2::new(60.0 + 140.0 * phase.sin(), 0.0) * mass.mass());
    }
}

fn slash(mut commands: Commands, swipe: Res<pointer::Swipe>, links: LinkQuery) {
    for crossed in links.crossing(swipe.from, swipe.to) {
        commands.entity(crossed.link).despawn();
    }
}

fn tug(swipe: Res<pointer::Swipe>, mut points: Query<(&Transform, &mut Forces)>) {
    for (transform, mut forces) in &mut points {
        let way = swipe.to - transform.translation.xy();
        if way.length() < 60.0 {
            forces.apply(way * 2.5);
        }
    }
}
