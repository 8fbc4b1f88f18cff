use bevy::prelude::*;
use bevy_rapier2d::prelude::*;

use super::headless::Headless;
use crate::{
    quality::HERTZ,
    scenes::{Piece, Scene, Shape, corners},
};

/// Rapier's threads are Rayon's, which the runner sets through the environment.
pub fn build(scene: &Scene, threads: usize) -> Headless {
    let mut app = Headless::app(threads);
    app.insert_resource(TimestepMode::Fixed { dt: (1.0 / HERTZ) as f32, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
    let mut headless = Headless::new(app, scene, spawn, |body| body.get::<Velocity>().map(|velocity| velocity.linear));
    // Rapier has no rigid rod, so it gets ropes.
    headless = headless.with_rods(scene, |rod, pieces, world| {
        world.spawn((
            ImpulseJoint::new(pieces[rod.ends[0]], RopeJointBuilder::new(rod.length)),
            ChildOf(pieces[rod.ends[1]]),
        ));
    });
    let world = headless.world_mut();
    for mut configuration in world.query::<&mut RapierConfiguration>().iter_mut(world) {
        configuration.gravity = scene.gravity;
    }
    headless
}

fn spawn(piece: &Piece, world: &mut World) -> Entity {
    let collider = match piece.shape {
        Shape::Point => {
            let pose = (piece.transform(1.0), GlobalTransform::from(piece.transform(1.0)));
            let Some(mass) = piece.mass else { return world.spawn((pose, RigidBody::Fixed)).id() };
            let weight = (AdditionalMassProperties::Mass(mass), LockedAxes::ROTATION_LOCKED);
            return world.spawn((pose, RigidBody::Dynamic, weight, Velocity::zero(), Sleeping::disabled())).id();
        }
        Shape::Box { size } => Collider::cuboid(0.5 * size.x, 0.5 * size.y),
        Shape::Ball { radius } => Collider::ball(radius),
        Shape::Capsule { radius, length } => Collider::capsule_y(0.5 * length, radius),
        Shape::Polygon { sides, radius } => Collider::convex_hull(&corners(sides, radius)).expect("it is convex"),
        Shape::Tee { .. } | Shape::Ring { .. } => unreachable!("this engine is given no compound shapes"),
    };
    let restitution = Restitution { coefficient: piece.restitution, combine_rule: CoefficientCombineRule::Max };
    let transform = piece.transform(1.0);
    let common = (transform, GlobalTransform::from(transform), collider, Friction::new(piece.friction), restitution);
    let Some(mass) = piece.mass else { return world.spawn(common).id() };
    let motion = (RigidBody::Dynamic, ColliderMassProperties::Mass(mass), Velocity::linear(piece.velocity));
    let mut body = world.spawn((common, motion, Sleeping::disabled()));
    if !piece.turns {
        body.insert(LockedAxes::ROTATION_LOCKED);
    }
    body.id()
}
