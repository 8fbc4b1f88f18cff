//! Scenes with some of everything, whose checksums must be the same on every platform.

use core::time::Duration;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

/// The checksum of the bodies, and that of the fluids.
pub const SCENES: [fn() -> Result<u64>; 2] = [checksum, fluid_checksum];

/// That of the scene after 600 steps.
fn checksum() -> Result<u64> {
    let mut app = App::new();
    let world = app.add_plugins(VerletPlugin::default().with_units_per_meter(1.0).in_schedule(VerletStep)).world_mut();
    build(world)?;
    let [ground, pane, wheel] = build_a_quarry(world)?;
    for step in 0..600_u16 {
        let x: f32 = 40.0 + 0.03 * f32::from(step);
        match step {
            100 => Cut::shatter(pane, Vec2::new(44.0, 3.0), 20, 1).apply(world),
            200 => Cut::slice(wheel, Vec2::new(40.0, 20.0), Vec2::new(62.0, -17.0)).apply(world),
            300 => Cut::add(ground, Capsule2d::new(0.5, 2.0), Vec2::new(x, 0.0)).apply(world),
            _ if step % 70 == 0 => Cut::subtract(ground, Annulus::new(0.5, 1.1), Vec2::new(x, -1.0)).apply(world),
            _ => {}
        }
        world.step_physics(Duration::from_nanos(1_000_000_000 / 60))?;
    }
    Ok(VerletSnapshot::capture(world)?.checksum())
}

/// That of a tank of fluids after 120 steps.
fn fluid_checksum() -> Result<u64> {
    let mut app = App::new();
    let world = app.add_plugins(VerletPlugin::default().with_units_per_meter(1.0).in_schedule(VerletStep)).world_mut();
    let at = |x: f32, y: f32| Transform::from_xyz(x, y, 0.0);
    world.spawn(PolylineCollider::open([(-2.0, 3.0), (-1.5, 0.0), (1.5, -0.2), (2.0, 3.0)])?);
    world.spawn((Fluid::oil(), BoxCollider::new(2.5, 0.4), at(0.0, 0.3)));
    world.spawn((Fluid::water(), CircleCollider::new(0.5), at(-0.7, 1.2)));
    world.spawn((FluidEmitter::new(Vec2::new(-1.0, -2.0), 0.2).with_lifetime(1.2), at(1.2, 2.0)));
    world.spawn((
        RigidBody,
        Gravity::default(),
        PolygonCollider::new([(-0.4, 0.2), (0.0, -0.2), (0.4, 0.2)])?,
        at(0.4, 1.0),
    ));
    world.spawn((RadialField::magnet(1.0, 5.0), CircleCollider::new(1.0), at(1.0, 0.0)));
    world.spawn((FluidDrain::default(), CircleCollider::new(0.15), at(-1.4, 0.1)));
    for step in 0..120 {
        if step == 80 {
            Explosion::new(Vec2::Y * 0.1, 1.0, 5.0).apply(world);
        }
        world.step_physics(Duration::from_nanos(1_000_000_000 / 60))?;
    }
    Ok(VerletSnapshot::capture(world)?.checksum())
}

/// Returns what is to be cut: traced ground, a pane, and a wheel with a hole.
fn build_a_quarry(world: &mut World) -> Result<[Entity; 3]> {
    let hills = PolygonCollider::trace(UVec2::new(240, 60), 1.0, |at| at.y > 8 + (at.x % 40).abs_diff(20) / 3)?;
    let ground = (hills, Crumbles::default(), Transform::from_xyz(50.0, -2.0, 0.0).with_scale(Vec3::splat(0.1)));
    let body = |x: f32| (RigidBody, Gravity::default(), Transform::from_xyz(x, 2.0, 0.0));
    world.spawn((body(55.0), RoundedBoxCollider::new(1.0, 0.6, 0.2), Shatters::above(2.0)));
    Ok([
        world.spawn(ground).id(),
        world.spawn((body(44.0), BoxCollider::new(2.0, 1.0))).id(),
        world.spawn((body(52.0), PolygonCollider::try_from(Annulus::new(0.5, 1.0))?)).id(),
    ])
}

fn build(world: &mut World) -> Result {
    let at = |x: f32, y: f32| Transform::from_xyz(x, y, 0.0);
    let body = |x: f32, y: f32| (RigidBody, Gravity::default(), at(x, y));
    let rows = ["#..................#", "#..................#", "#\\.....---......../#", "####################"];
    world.spawn((TileCollider::from_rows(Vec2::ONE, rows)?, at(0.0, 1.0)));
    world.spawn((
        PolylineCollider::open([Vec2::new(-9.0, 7.0), Vec2::new(-6.0, 5.0), Vec2::new(-3.0, 4.5)])?,
        SurfaceSpeed(1.0),
    ));
    world.spawn((Sensor, CircleCollider::new(2.0), at(0.0, 1.0)));
    world.spawn((Kinematic, RigidBody, PriorRotation::spinning(1.0), BoxCollider::new(3.0, 0.2), at(4.0, 3.0)));
    world.spawn((BoxCollider::new(4.0, 1.0), at(20.0, -0.5)));
    world.spawn_batch((0..4).map(|level| (body(20.0, 0.5 + level as f32), BoxCollider::new(1.0, 1.0))));

    let arrow = [Vec2::new(0.0, 0.4), Vec2::new(-0.3, -0.3), Vec2::ZERO, Vec2::new(0.3, -0.3)];
    for index in 0..150 {
        let mut piece = world.spawn(body((index % 15) as f32 * 1.1 - 7.9, 8.0 + (index / 15) as f32));
        match index % 6 {
            0 => piece.insert((BoxCollider::new(0.6, 0.4), Restitution(0.5))),
            1 => piece.insert((CircleCollider::new(0.25), RollingResistance(0.05))),
            2 => piece.insert((CapsuleCollider::new(0.15, 0.4), AngularDrag(0.5))),
            3 => piece.insert((PolygonCollider::new(arrow)?, LinearDrag(0.3))),
            4 => piece.insert((CircleCollider::new(0.1), PriorPosition::moving(Vec2::NEG_Y * 80.0))),
            _ => piece.insert((BoxCollider::new(0.5, 0.5), Lifetime::seconds(0.1 * index as f32))),
        };
    }

    let chassis = world.spawn((body(-5.0, 1.0), BoxCollider::new(2.0, 0.3))).id();
    let [front, back] = [-4.3, -5.7].map(|x| world.spawn((body(x, 0.5), CircleCollider::new(0.3))).id());
    let [arm, hand] = [1.5, 2.0].map(|y| world.spawn((body(-5.0, y), BoxCollider::new(0.2, 0.5))).id());
    world.spawn_batch([front, back].map(|wheel| WheelJoint::new(chassis, wheel).with_motor(-5.0, 3.0)));
    world.spawn(HingeJoint::new(chassis, arm).with_limits(-0.5, 0.5));
    world.spawn((WeldJoint::new(arm, hand), Breakable::at_force(60.0)));
    world.spawn(Link::spring(hand, front, 1.5, 2.0, 0.3));

    world.spawn((Water::default(), BoxCollider::new(5.0, 2.0), at(6.0, 1.0)));
    world.spawn((RadialField::magnet(2.0, 3.0), CircleCollider::new(2.0), at(-6.0, 2.0)));
    let input = *CharacterInput::default().walk(1.0).jump();
    world.spawn((Character::for_units_per_meter(1.0), input, CapsuleCollider::new(0.2, 0.5), at(-8.3, 1.3)));

    let mut commands = world.commands();
    Rope::new(Vec2::new(0.0, 7.0), Vec2::new(4.0, 7.0)).pinned().spawn(&mut commands);
    Cloth::new(Rect::new(12.0, 4.0, 15.0, 7.0), 10, 10).pinned_every(9).spawn(&mut commands);
    SoftBody::new(Vec2::new(7.0, 5.0), 0.7).spawn(&mut commands);
    world.flush();
    Ok(())
}
