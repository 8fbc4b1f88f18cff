//! Everything that a game might do to a world.

use bevy::ecs::{component::Mutable, entity_disabling::Disabled};
use fastrand::Rng;

use crate::{
    bad_values::{BAD_SETTINGS, SPOILS},
    figures::FIGURES,
    support::*,
};

/// The floor and the map, which are never despawned.
const FIXTURES: usize = 2;

/// It has been given a bad value, so its own components need not be finite.
#[derive(Component, Clone)]
pub struct Spoilt;

pub fn yard() -> TestScene {
    let mut scene = TestScene::traced();
    scene.app.add_to_snapshots::<Spoilt>().add_to_pieces::<Spoilt>().add_observer(explode_on_hard_hits);
    let fixtures = [scene.floor(), scene.map(Vec2::new(-8.0, 0.0), &["#..............#", "#\\....--....../#"])];
    scene.tag(fixtures, 0);
    scene.settings().bounds = Some(Rect::new(-12.0, -5.0, 12.0, 30.0));
    scene
}

/// That has the engine take in changes while a step is being announced.
fn explode_on_hard_hits(hit: On<CollisionStarted>, mut commands: Commands) {
    if hit.approach_speed > 8.0 {
        commands.entity(hit.first_collider).try_remove::<CircleCollider>();
        commands.queue(Explosion::new(hit.point, 1.0, 0.5));
    }
}

/// What it does depends only on the seed, the frame and what the scene has. Returns the number of operations.
pub fn meddle(scene: &mut TestScene, seed: u64, frame: u32) -> u32 {
    let random = &mut Rng::with_seed(seed << 32 | u64::from(frame));
    // A lull lets bodies fall asleep.
    let turns = if frame % 150 < 100 { random.u32(..10) } else { u32::from(random.u32(..20) == 0) };
    let mut last = None;
    for turn in 0..turns {
        let all = scene.tagged();
        let [any, other] = [0; 2].map(|_| all[random.usize(..all.len())]);
        // Faults hide where several things happen to one entity between two steps.
        let target = last.filter(|it| all.contains(it) && random.u32(..3) == 0);
        let target = target.or(random.choice(&all[FIXTURES..]).copied());
        last = target;
        match (target, random.u32(..20)) {
            (None, _) | (_, 0..3) if all.len() < 90 => {
                let spawned = spawn(scene, random, [any, other]);
                last = spawned.first().copied();
                // Whatever it loses later, it is to stay in the snapshots.
                for &it in spawned.iter() {
                    scene.entity(it).insert(InSnapshots);
                }
                scene.tag(spawned, 100 * (10 * frame + turn + 1));
            }
            (Some(target), 0..4) => remove(scene.entity(target), random),
            (Some(target), 4..10) => change_components(&mut scene.entity(target), random, other),
            (Some(target), 10..16) => move_about(&mut scene.entity(target), random),
            (Some(target), 16) if random.bool() => {
                let pieces: Vec<Entity> = cut(scene, target, random);
                scene.tag(pieces, 100 * (10 * frame + turn + 1));
            }
            (Some(target), 16) => reparent(scene, target, Some(other).filter(|_| random.u32(..3) > 0)),
            (Some(target), 17) => spoil_or_mend(&mut scene.entity(target), random),
            (_, 18) if random.bool() => scene.world().sync_physics().expect("no step is under way"),
            (_, 18) => change_settings(&mut scene.settings(), random),
            _ => change_the_level(scene, random, all[1]),
        }
        scene.world().flush();
    }
    turns
}

fn somewhere(random: &mut Rng) -> Vec2 {
    Vec2::new(random.f32() * 12.0 - 6.0, 0.5 + random.f32() * 4.0)
}

fn spawn(scene: &mut TestScene, random: &mut Rng, [first, second]: [Entity; 2]) -> Vec<Entity> {
    let at = somewhere(random);
    let kind = random.u32(..37);
    let one = match kind {
        0 => return scene.assemble(|commands| Rope::new(at, at + 2.0).with_segments(5).pinned().spawn(commands)),
        1 => return scene.assemble(|commands| SoftBody::new(at, 0.5).spawn(commands)),
        2 => scene.spawn(at.x, 1.0, (Sensor, CircleCollider::new(1.0))),
        3 => scene.spawn(at.x, at.y, (BoxCollider::new(2.0, 0.2), OneWay::default())),
        4 => scene.link((Link::rope(first, second, 4.0), Breakable::at_force(200.0))),
        5 => scene.link(Link::rod(first, second, 2.0).with_thickness(0.1)),
        6 => scene.link(Link::spring(first, second, 1.0, 3.0, 0.5)),
        7 => scene.link((HingeJoint::new(first, second).with_motor(2.0, 5.0), Lifetime::seconds(1.0))),
        8 => scene.link(WeldJoint::new(first, second)),
        9 => scene.link(SliderJoint::new(first, second).with_limits(-1.0, 1.0)),
        10 => scene.link(WheelJoint::new(first, second)),
        11 => scene.spawn(at.x, 1.0, (Water::default(), BoxCollider::new(3.0, 2.0))),
        12 => scene.spawn(at.x, at.y, (RadialField::planet(0.5, 5.0), CircleCollider::new(1.5))),
        13 => scene.spawn(at.x, at.y, (Character::for_units_per_meter(1.0), BoxCollider::new(0.5, 0.9))),
        14 => scene.spawn(at.x, at.y, ()),
        15 => scene.link(GearJoint::new(first, second, at.x)),
        16 => scene.link(RackJoint::new(first, second, at.y)),
        17 => scene.link(PulleyJoint::new(first, second, at, at + Vec2::X)),
        18 => scene.link((DragJoint::new(first, at, 500.0), Lifetime::seconds(1.0))),
        19 => scene.link(FrictionJoint::new(first, 2.0, 1.0).with_sideways_force(20.0)),
        20 => scene.link(HingeJoint::new(first, second).with_servo(at.x, 10.0).with_stiffness(5.0, 1.0)),
        21 => scene.spawn(at.x, at.y, (Fluid::oil(), CircleCollider::new(0.25))),
        22 => scene.spawn(at.x, at.y, FluidEmitter::new(at, 0.1).with_lifetime(0.5)),
        23 => scene.spawn(at.x, 0.0, (FluidDrain::default(), CircleCollider::new(1.0))),
        _ => {
            let figure = FIGURES[random.usize(..FIGURES.len())];
            scene.figure(figure, at, 0.4, (RigidBody, Gravity::default(), CollisionEvents))
        }
    };
    [one].into_iter().chain(scene.world().get::<Children>(one).into_iter().flatten().copied()).collect()
}

/// Returns the entities that it spawned.
fn cut(scene: &mut TestScene, target: Entity, random: &mut Rng) -> Vec<Entity> {
    let near: Vec2 = scene.world().get::<Transform>(target).map_or(Vec2::ZERO, |it| it.translation.xy());
    let point: Vec2 = near + 0.4 * Vec2::new(random.f32(), random.f32()) - 0.2;
    let way: Vec2 = Vec2::from_angle(7.0 * random.f32()) * 5.0;
    let cut: Cut = match random.u8(..4) {
        0 => Cut::slice(target, point - way, point + way),
        1 => Cut::subtract(target, Circle::new(0.5 * random.f32()), point),
        2 => Cut::add(target, Rectangle::new(0.6, 0.3), point),
        _ => Cut::shatter(target, point, 3, 0),
    };
    let known: Vec<Entity> = scene.tagged();
    let pieces: Vec<Entity> = scene.cut(cut).map(|it| it.pieces).unwrap_or_default();
    let children = pieces.iter().filter_map(|&it| scene.app.world().get::<Children>(it)).flatten();
    let spawned: Vec<Entity> = pieces.iter().chain(children).copied().filter(|it| !known.contains(it)).collect();
    for &it in &spawned {
        scene.entity(it).insert(InSnapshots);
    }
    spawned
}

fn remove(mut entity: EntityWorldMut, random: &mut Rng) {
    match random.u32(..6) {
        0 | 1 => entity.despawn(),
        2 | 3 => _ = entity.kill(),
        4 => _ = entity.insert(Lifetime::seconds(random.f32())),
        _ => _ = entity.remove_physics(),
    }
}

fn toggle<C: Component>(entity: &mut EntityWorldMut, component: C) {
    if entity.contains::<C>() {
        entity.remove::<C>()
    } else {
        entity.insert(component)
    };
}

fn edit<C: Component<Mutability = Mutable>>(entity: &mut EntityWorldMut, change: impl FnOnce(&mut C)) {
    if let Some(mut component) = entity.get_mut::<C>() {
        change(&mut component);
    }
}

fn change_components(entity: &mut EntityWorldMut, random: &mut Rng, other: Entity) {
    let amount = random.f32();
    match random.u32(..28) {
        0 | 1 => toggle(entity, Disabled),
        2 => toggle(entity, Sensor),
        3 => toggle(entity, Restitution(amount)),
        4 => toggle(entity, Gravity::default()),
        5 => toggle(entity, Driven),
        6 => toggle(entity, Kinematic),
        7 => toggle(entity, SurfaceSpeed(amount)),
        8 => toggle(entity, RollingResistance(0.1 * amount)),
        9 => toggle(entity, IgnoreCollisions::with(other)),
        10 => toggle(entity, Mass(0.01 + 100.0 * amount * amount)),
        11 => toggle(entity, PriorPosition::default()),
        12 => toggle(entity, PriorRotation::default()),
        13 => toggle(entity, RigidBody),
        14 => toggle(entity, CircleCollider::new(0.1 + amount)),
        15 => toggle(entity, BoxCollider::new(0.1 + amount, 0.5)),
        16 => toggle(entity, CollisionEvents),
        17 => toggle(entity, CollisionLayers::new(Layers::bit(random.u32(..2)), Layers::bit(random.u32(..2)))),
        18 => toggle(entity, OneWay::default()),
        19 => toggle(entity, LockedAxes { x: amount < 0.5, y: random.bool(), rotation: random.bool() }),
        20 => toggle(entity, Dominance(random.i8(-1..2))),
        21 => toggle(entity, CenterOfMass(Vec2::X * amount)),
        22 => toggle(entity, LinearDrag(amount)),
        23 => toggle(entity, IgnoreScale),
        24 => _ = entity.remove::<Sleeping>(),
        25 => edit(entity, |it: &mut Link| (it.length, it.second) = (0.1 + 3.0 * amount, other)),
        26 => edit(entity, |it: &mut BoxCollider| it.width = 0.5 + amount),
        _ => toggle(entity, ForceHistory::new(4)),
    }
}

fn move_about(entity: &mut EntityWorldMut, random: &mut Rng) {
    let amount = 2.0 * random.f32() - 1.0;
    let place = somewhere(random);
    match random.u32(..13) {
        0 | 1 => edit(entity, |it: &mut Transform| it.translation.x += 0.05 * amount),
        2 => edit(entity, |it: &mut Transform| it.translation = place.extend(0.0)),
        3 => edit(entity, |it: &mut Transform| it.rotation = Quat::from_rotation_z(3.0 * amount)),
        4 => edit(entity, |it: &mut Transform| {
            it.scale = Vec3::new(amount.signum() + 0.7 * amount, 0.2 + 0.4 * place.y, 1.0)
        }),
        5 => _ = entity.teleport(place),
        6 => _ = entity.shift(0.02 * place),
        7 => _ = entity.drop_through(),
        8 => edit(entity, |it: &mut Forces| _ = it.apply_impulse_at(Vec2::Y * amount, place)),
        9 => edit(entity, |it: &mut Forces| _ = it.apply(place)),
        10 => edit(entity, |it: &mut PriorPosition| it.set_velocity(Vec2::X * 40.0 * amount)),
        11 => edit(entity, |it: &mut PriorRotation| it.set_spin(30.0 * amount)),
        _ => edit(entity, |it: &mut CharacterInput| _ = it.walk(amount).jump()),
    }
}

fn reparent(scene: &mut TestScene, child: Entity, parent: Option<Entity>) {
    let world = scene.world();
    let mut ancestors = std::iter::successors(parent, |&it| world.get::<ChildOf>(it).map(ChildOf::parent));
    // Bevy allows no loops.
    match parent.filter(|_| ancestors.all(|it| it != child)) {
        Some(parent) => world.entity_mut(child).insert(ChildOf(parent)),
        None => world.entity_mut(child).remove::<ChildOf>(),
    };
}

fn spoil_or_mend(entity: &mut EntityWorldMut, random: &mut Rng) {
    if entity.contains::<Spoilt>() {
        entity.remove::<(CircleCollider, Mass, Density, CenterOfMass, Friction, Restitution, Acceleration)>();
        entity.remove::<(LinearDrag, AngularDrag, MaxSpeed, RollingResistance, SurfaceSpeed, Spoilt)>();
        let motion = (PriorPosition::default(), PriorRotation::default(), Gravity::default());
        entity.insert((Transform::from_translation(somewhere(random).extend(0.0)), motion, BoxCollider::new(1.0, 1.0)));
        return;
    }
    let bad = [f32::NAN, f32::INFINITY, -1.0, 1e30][random.usize(..4)];
    match random.u32(..10) {
        0 => _ = entity.teleport(Vec2::NAN).shift(Vec2::INFINITY),
        1 => edit(entity, |it: &mut Forces| _ = it.apply_impulse(Vec2::splat(bad)).apply_torque(bad)),
        2 => edit(entity, |it: &mut Link| it.length = bad),
        3 => edit(entity, |it: &mut Character| it.jump_height = bad),
        4 => edit(entity, |it: &mut Water| it.density = bad),
        _ => SPOILS[random.usize(..SPOILS.len())].0(entity.insert(Spoilt).insert_if_new(Transform::default())),
    }
}

fn change_settings(settings: &mut VerletSettings, random: &mut Rng) {
    match random.u32(..10) {
        0 => settings.gravity = Vec2::new(random.f32(), -9.0),
        1 => settings.substep_hz = 60.0 + 400.0 * random.f32(),
        2 => settings.sleeping = random.u32(..4) > 0,
        3 => settings.max_speed = 5.0 + 400.0 * random.f32(),
        4 => settings.teleport_distance = random.bool().then_some(1.0),
        5 => BAD_SETTINGS[random.usize(..BAD_SETTINGS.len())].0(settings),
        _ => {
            let paused = settings.paused;
            let single_step = settings.single_step;
            *settings = VerletSettings::for_units_per_meter(1.0);
            settings.paused = paused;
            settings.single_step = single_step;
            settings.bounds = Some(Rect::new(-12.0, -5.0, 12.0, 30.0));
        }
    }
}

fn change_the_level(scene: &mut TestScene, random: &mut Rng, map: Entity) {
    if random.u32(..4) == 0 {
        scene.world().commands().queue(Explosion::new(somewhere(random), 2.0, 3.0));
    } else {
        let cell = IVec2::new(random.i32(1..15), 0);
        let tile = Tile::ALL[random.usize(..Tile::ALL.len())];
        scene.get_mut::<TileCollider>(map).set(cell, tile);
    }
}
