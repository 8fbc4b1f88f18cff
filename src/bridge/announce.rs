//! Delivers `CollisionStarted` and `CollisionEnded`.

use bevy::prelude::*;

use super::{
    sides::{Side, oriented},
    simulation::Simulation,
};
use crate::{
    components::{CollisionEnded, CollisionEvents, CollisionStarted, DeathFlag, Sensor},
    engine::TouchChange,
};

pub(super) fn announce(world: &mut World, changes: impl Iterator<Item = TouchChange>) {
    for change in changes {
        let key = change.labels.map(|label| label.order);
        if change.touching {
            start(world, key, &change);
        } else if let Some(ended) = world.resource_mut::<Simulation>().announced.remove(&key) {
            let CollisionEnded { first, second, first_collider, second_collider } = ended;
            world.write_message(ended);
            world.trigger(ended);
            world.trigger(CollisionEnded {
                first: second,
                second: first,
                first_collider: second_collider,
                second_collider: first_collider,
            });
        }
        // Only now, so that both sides' observers find both entities.
        world.flush();
    }
}

fn start(world: &mut World, key: [u64; 2], change: &TouchChange) {
    let sides = change.labels.map(Side::from);
    // An observer of an earlier start may have done away with one. Then there is no end either.
    let is_alive = |entity: Entity| world.get_entity(entity).is_ok_and(|entity| !entity.contains::<DeathFlag>());
    if !sides.iter().all(|side| is_alive(side.body) && is_alive(side.collider)) {
        return;
    }
    let [first_asks, second_asks] = sides.map(|side| side.has::<Sensor>(world) || side.has::<CollisionEvents>(world));
    let swap = second_asks && !first_asks;
    let [started, mirrored] = [swap, !swap].map(|swap| {
        let ([first, second], report) = oriented(sides, change.report, swap);
        CollisionStarted {
            first: first.body,
            second: second.body,
            first_collider: first.collider,
            second_collider: second.collider,
            point: report.point,
            normal: report.normal,
            approach_speed: report.approach_speed,
            impulse: report.impulse,
        }
    });
    let CollisionStarted { first, second, first_collider, second_collider, .. } = started;
    world
        .resource_mut::<Simulation>()
        .announced
        .insert(key, CollisionEnded { first, second, first_collider, second_collider });
    world.write_message(started);
    world.trigger(started);
    world.trigger(mirrored);
}
