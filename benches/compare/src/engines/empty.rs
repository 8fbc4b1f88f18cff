use bevy::prelude::*;

use super::headless::Headless;
use crate::scenes::{Piece, Scene};

#[derive(Component)]
struct Moves;

pub fn build(scene: &Scene, threads: usize) -> Headless {
    let mut app = Headless::app(threads);
    app.add_systems(FixedPostUpdate, |mut transforms: Query<&mut Transform, With<Moves>>| {
        for mut transform in transforms.iter_mut() {
            transform.translation.x += 0.001;
        }
    });
    Headless::new(app, scene, spawn, |_| None)
}

fn spawn(piece: &Piece, world: &mut World) -> Entity {
    let transform = piece.transform(1.0);
    if piece.mass.is_some() { world.spawn((transform, Moves)) } else { world.spawn(transform) }.id()
}
