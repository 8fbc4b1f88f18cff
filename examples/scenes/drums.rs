//! The timed scenes in which something large and fast drives small bodies. docs/performance.md describes them.

use core::f32::consts::PI;

use bevy::prelude::*;

use super::{Joint, Piece, Scene, Shape, grid};

pub const TUMBLER_APOTHEM: f32 = 10.0;
pub const SPINNER_RADIUS: f32 = 40.0;

/// Hinges `rotor` to the scene's first piece, which it then does not collide with.
fn motored(scene: &mut Scene, rotor: Piece, speed: f32) {
    scene.joints.push(Joint { speed, torque: 1e8, ..Joint::hinge([0, scene.pieces.len()], rotor.position) });
    scene.pieces.push(rotor);
}

fn cube(size: f32, at: Vec2, density: f32) -> Piece {
    Piece { mass: Some(density * size * size), ..Piece::new(Shape::Box { size: Vec2::splat(size) }, at.x, at.y) }
}

/// The drum is the first body.
pub fn tumbler() -> Scene {
    let mut scene = Scene { steps: 750, ..Scene::in_the_air(Rect::new(-15.0, -15.0, 15.0, 15.0)) };
    scene.pieces.push(Piece { mass: None, ..Piece::new(Shape::Point, 0.0, 0.0) });
    let drum = Piece::new(Shape::Ring { sides: 4, apothem: TUMBLER_APOTHEM, thickness: 1.0 }, 0.0, 0.0);
    motored(&mut scene, Piece { mass: Some(4000.0), ..drum }, 25f32.to_radians());
    scene.with(grid(45, 45, 0.4).map(|at| cube(0.25, at - 9.0, 1.0)))
}

pub fn spinner() -> Scene {
    let arena = Rect::from_center_half_size(Vec2::ZERO, Vec2::splat(SPINNER_RADIUS));
    let wall = Piece::new(Shape::Ring { sides: 360, apothem: SPINNER_RADIUS, thickness: 0.0 }, 0.0, 0.0);
    let mut scene =
        Scene { steps: 500, ..Scene::in_the_air(arena).with([Piece { mass: None, friction: 0.1, ..wall }]) };
    let bar = Piece::new(Shape::Box { size: Vec2::new(1.2, 40.4) }, 0.0, -20.0);
    motored(&mut scene, Piece { mass: Some(1.2 * 40.4), friction: 0.0, ..bar }, 5.0);
    let kinds: [(Shape, f32); 3] = [
        (Shape::Capsule { radius: 0.25, length: 0.5 }, 0.25 * (0.25 * PI + 1.0)),
        (Shape::Ball { radius: 0.35 }, 0.35 * 0.35 * PI),
        (Shape::Box { size: Vec2::splat(0.7) }, 0.7 * 0.7),
    ];
    let piece = |(at, (shape, area)): (Vec2, (Shape, f32))| Piece {
        mass: Some(0.25 * area),
        friction: 0.1,
        restitution: 0.1,
        ..Piece::new(shape, at.x - 23.0, at.y - 30.25)
    };
    scene.with(grid(92, 67, 0.5).zip(kinds.into_iter().cycle()).take(6076).map(piece))
}

pub fn smash() -> Scene {
    let scene =
        Scene { steps: 300, gravity: Vec2::ZERO, ..Scene::in_the_air(Rect::new(-2000.0, -2000.0, 2000.0, 2000.0)) };
    let ram = Piece { velocity: Vec2::X * 40.0, ..cube(8.0, Vec2::X * -50.0, 8.0) };
    scene.with([ram]).with(grid(120, 80, 0.4).map(|at| cube(0.4, at - Vec2::Y * 16.0, 1.0)))
}
