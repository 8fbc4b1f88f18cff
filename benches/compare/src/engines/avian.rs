use avian2d::prelude::*;
use bevy::prelude::*;

use super::headless::Headless;
use crate::scenes::{Piece, Scene, Shape, corners};

pub fn build(scene: &Scene, threads: usize) -> Headless {
    let mut app = Headless::app(threads);
    app.add_plugins(PhysicsPlugins::default()).insert_resource(Gravity(scene.gravity));
    Headless::new(app, scene, spawn, |body| body.get::<LinearVelocity>().map(|velocity| velocity.0)).with_rods(
        scene,
        |rod, pieces, world| {
            world.spawn(
                DistanceJoint::new(pieces[rod.ends[0]], pieces[rod.ends[1]]).with_limits(rod.length, rod.length),
            );
        },
    )
}

fn spawn(piece: &Piece, world: &mut World) -> Entity {
    let collider = match piece.shape {
        Shape::Point => {
            let Some(mass) = piece.mass else { return world.spawn((piece.transform(1.0), RigidBody::Static)).id() };
            let weight = (Mass(mass), AngularInertia(1.0), LockedAxes::ROTATION_LOCKED);
            return world.spawn((piece.transform(1.0), RigidBody::Dynamic, weight, SleepingDisabled)).id();
        }
        Shape::Box { size } => Collider::rectangle(size.x, size.y),
        Shape::Ball { radius } => Collider::circle(radius),
        Shape::Capsule { radius, length } => Collider::capsule(radius, length),
        Shape::Polygon { sides, radius } => Collider::convex_hull(corners(sides, radius)).expect("it is convex"),
        Shape::Tee { .. } | Shape::Ring { .. } => unreachable!("this engine is given no compound shapes"),
    };
    let restitution = Restitution::new(piece.restitution).with_combine_rule(CoefficientCombine::Max);
    let common = (piece.transform(1.0), collider, Friction::new(piece.friction), restitution);
    let Some(mass) = piece.mass else { return world.spawn((common, RigidBody::Static)).id() };
    let mut body =
        world.spawn((common, RigidBody::Dynamic, Mass(mass), LinearVelocity(piece.velocity), SleepingDisabled));
    if !piece.turns {
        body.insert(LockedAxes::ROTATION_LOCKED);
    }
    body.id()
}
