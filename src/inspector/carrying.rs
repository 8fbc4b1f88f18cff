//! Carries the bodies that the pointer holds, with drag joints, so that walls and other joints still stop them.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{
    bridge::{local_point, position_of},
    prelude::*,
    tuning::settings_of,
};

/// The hand pulls with this acceleration, in m/s², on the mass that is linked to what it holds.
const PULL: f32 = 400.0;
/// That counts as at most this many times the body's own mass, or a point would be pulled out of a large cloth.
const MAX_BURDEN: f32 = 25.0;
/// A held body keeps this share of its spin in each step.
const SPIN_KEPT: f32 = 0.9;
/// No joint moves a kinematic body, so it closes this share of its distance to the cursor in each step, at up to this
/// many m/s.
const FOLLOW: f32 = 0.4;
const FASTEST_FOLLOW: f32 = 60.0;

/// Marks the hand's joints. It is in snapshots, so that one which a rewind brings back is let go of too.
#[derive(Component, Clone)]
pub(super) struct Grip;

/// `held` has each body with the way from `cursor` to its origin.
pub(super) fn carry(world: &mut World, held: &[(Entity, Vec2)], cursor: Vec2) {
    let seconds = world.resource::<Time>().delta_secs();
    let meter = settings_of(world).units_per_meter;
    let mut joints = world.query_filtered::<(Entity, &DragJoint), With<Grip>>();
    let joints: bevy::ecs::entity::EntityHashMap<Entity> =
        joints.iter(world).map(|(joint, it)| (it.body, joint)).collect();
    for &(body, offset) in held {
        let Some(position) = position_of(world, body) else { continue };
        if world.get::<Kinematic>(body).is_some() {
            let velocity: Vec2 =
                ((cursor + offset - position) * FOLLOW / seconds).clamp_length_max(FASTEST_FOLLOW * meter);
            if let Some(mut prior) = world.get_mut::<PriorPosition>(body) {
                prior.set_velocity(velocity);
            }
            continue;
        }
        // A lone body is held where it was pressed, so that a wheel can be turned. Several keep their formation.
        let target: Vec2 = if held.len() == 1 { cursor } else { cursor + offset };
        if let Some(mut joint) = joints.get(&body).and_then(|&joint| world.get_mut::<DragJoint>(joint)) {
            joint.target = target;
        } else {
            let anchor: Vec2 = own_point(world, body, position + (target - cursor - offset)).unwrap_or_default();
            let force: f32 = PULL * meter * world.run_system_cached_with(burden, body).unwrap_or_default();
            world.spawn((Name::new("Inspector's hand"), Grip, DragJoint::new(body, target, force).with_anchor(anchor)));
        }
        if let Some(mut rotation) = world.get_mut::<PriorRotation>(body) {
            *rotation = PriorRotation::spinning(SPIN_KEPT * rotation.spin());
        }
    }
}

pub(super) fn release(world: &mut World) {
    let grips: Vec<Entity> = world.query_filtered::<Entity, With<Grip>>().iter(world).collect();
    for grip in grips {
        world.despawn(grip);
    }
}

/// A point of the world, in the entity's own frame.
fn own_point(world: &World, entity: Entity, point: Vec2) -> Option<Vec2> {
    let transform: &Transform = world.get(entity)?;
    let in_parent: Vec3 = local_point(world, entity, point)?.extend(transform.translation.z);
    Some(transform.compute_affine().inverse().transform_point3(in_parent).xy()).filter(|point| point.is_finite())
}

/// The mass that must follow the body.
fn burden(In(body): In<Entity>, links: LinkQuery, masses: Query<&ComputedMass>) -> f32 {
    let mass_of = |entity: Entity| masses.get(entity).map_or(0.0, ComputedMass::mass);
    let mut seen = EntityHashSet::from([body]);
    let mut open = vec![body];
    let mut sum = 0.0;
    while let Some(next) = open.pop().filter(|_| sum < MAX_BURDEN * mass_of(body)) {
        sum += mass_of(next);
        let ends = links.holding(next).flat_map(|state| state.ends);
        open.extend(ends.filter(|&end| masses.contains(end) && seen.insert(end)));
    }
    sum.min(MAX_BURDEN * mass_of(body))
}
