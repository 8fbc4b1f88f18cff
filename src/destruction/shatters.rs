//! Shatters what is hit hard enough.

use bevy::prelude::*;

use super::{anchors::lift_to, cut::Cut};
use crate::{bridge::frame_of, components::*, geometry::Frame};

pub(super) fn on_impact(hit: On<CollisionStarted>, brittle: Query<&Shatters>, mut commands: Commands) {
    let holder = [hit.first_collider, hit.first].into_iter().find_map(|it| Some((it, *brittle.get(it).ok()?)));
    let Some((holder, shatters)) = holder else { return };
    // A sensor has no impulse.
    if hit.approach_speed >= shatters.speed && hit.impulse >= shatters.impulse && hit.impulse > 0.0 {
        let hit: CollisionStarted = *hit;
        commands.queue(move |world: &mut World| {
            // Another blow of the same step may have come first.
            if world.get_entity_mut(holder).is_ok_and(|mut it| it.take::<Shatters>().is_some()) {
                if holder == hit.first {
                    give_way(world, &hit, shatters.speed);
                } else {
                    break_off(world, hit.first, holder);
                }
                Cut::shatter(holder, hit.point, shatters.pieces, shatters.seed).apply(world);
            }
        });
    }
}

/// Makes a body of its own of `part`, such as the windscreen of a car, with what it had from `body`.
fn break_off(world: &mut World, body: Entity, part: Entity) -> Option<()> {
    let arm: Vec2 = frame_of(world, part)?.position - center_of_mass(world, body)?;
    let spin: f32 = world.get(body).map_or(0.0, PriorRotation::spin);
    let velocity: Vec2 = world.get::<PriorPosition>(body)?.velocity() + arm.perp() * spin;
    lift_to(world, world.get(body).map(ChildOf::parent), part);
    for_each_component!([Density, Friction, Restitution, RollingResistance, Combine, CollisionLayers, Gravity, Drag, AngularDrag] C => {
        if let Some(inherited) = world.get::<C>(body).copied() {
            world.get_entity_mut(part).ok()?.insert_if_new(inherited);
        }
    });
    world.get_entity_mut(part).ok()?.insert((
        RigidBody,
        PriorPosition::moving(velocity),
        PriorRotation::spinning(spin),
    ));
    Some(())
}

fn center_of_mass(world: &World, body: Entity) -> Option<Vec2> {
    let frame: Frame = frame_of(world, body)?;
    Some(frame.position + frame.rotor.rotate(world.get::<ComputedMass>(body)?.center()))
}

/// The step has already stopped the blow as if nothing broke. Where only one of the two could move, it gets back the speed
/// that it had beyond what breaking takes. Two that both move have only shared their momentum.
fn give_way(world: &mut World, hit: &CollisionStarted, breaking_speed: f32) -> Option<()> {
    let is_movable =
        |entity: Entity| world.get::<PriorPosition>(entity).is_some() && world.get::<Kinematic>(entity).is_none();
    let (body, onward) = match [hit.first, hit.second].map(is_movable) {
        [true, false] => (hit.first, hit.normal),
        [false, true] => (hit.second, -hit.normal),
        _ => return None,
    };
    let mass: ComputedMass = *world.get(body)?;
    let lever: f32 = (hit.point - center_of_mass(world, body)?).perp_dot(onward);
    let turning: f32 = if world.get::<PriorRotation>(body).is_some() { lever * lever / mass.inertia() } else { 0.0 };
    // The contact may also have borne a load, which is not given back. A full rebound doubles the change of speed.
    let most: f32 = 2.0 * hit.approach_speed / (1.0 / mass.mass() + turning);
    let share: f32 = 1.0 - breaking_speed.max(0.0) / hit.approach_speed.max(f32::MIN_POSITIVE);
    world.get_mut::<Forces>(body)?.apply_impulse_at(onward * hit.impulse.min(most) * share, hit.point);
    Some(())
}
