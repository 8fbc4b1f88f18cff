//! Delivers `CollisionStarted` and `CollisionEnded`.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    sides::{Side, oriented},
    simulation::Simulation,
};
use crate::{
    components::{CollisionEnded, CollisionEvents, CollisionStarted, DeathFlag, Sensor},
    engine::{Order, TouchChange},
};

/// Two whole colliders, each with its body.
type Key = [(Order, u64); 2];

/// A polygon or a polyline is many pieces, and is in touch for as long as any of them is.
#[derive(Clone, Default)]
pub(super) struct Announced(HashMap<Key, Ongoing>);

#[derive(Clone, Default)]
struct Ongoing {
    pieces: usize,
    /// The end that an announced start is owed.
    end: Option<CollisionEnded>,
}

fn key(change: &TouchChange) -> Key {
    let [a, b] = change.labels.map(|label| (label.order.whole(), label.body));
    [a.min(b), a.max(b)]
}

impl Announced {
    /// Counts the pieces' changes, and returns those of whole colliders.
    pub fn sift(&mut self, changes: impl Iterator<Item = TouchChange> + Clone) -> Vec<TouchChange> {
        let (mut starts, mut places) = (Vec::<TouchChange>::new(), HashMap::<Key, usize>::new());
        for change in changes.clone().filter(|change| change.touching) {
            let ongoing = self.0.entry(key(&change)).or_default();
            ongoing.pieces += 1;
            if ongoing.pieces == 1 {
                places.insert(key(&change), starts.len());
                starts.push(change);
            } else if let Some(&place) = places.get(&key(&change)) {
                starts[place].report.impulse += change.report.impulse;
            }
        }
        let is_last = |change: &TouchChange| {
            self.0.get_mut(&key(change)).is_some_and(|ongoing| {
                ongoing.pieces -= 1;
                ongoing.pieces == 0
            })
        };
        changes.filter(|change| !change.touching).filter(is_last).chain(starts).collect()
    }
}

pub(super) fn announce(world: &mut World, changes: Vec<TouchChange>) {
    for change in changes {
        if change.touching {
            start(world, &change);
        } else if let Some(ended) =
            world.resource_mut::<Simulation>().announced.0.remove(&key(&change)).and_then(|it| it.end)
        {
            world.write_message(ended);
            world.trigger(ended);
            world.trigger(CollisionEnded {
                first: ended.second,
                second: ended.first,
                first_collider: ended.second_collider,
                second_collider: ended.first_collider,
                first_cell: ended.second_cell,
                second_cell: ended.first_cell,
            });
        }
        // Only now, so that both sides' observers find both entities.
        world.flush();
    }
}

fn start(world: &mut World, change: &TouchChange) {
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
            first_cell: first.cell(),
            second_cell: second.cell(),
            point: report.point,
            normal: report.normal,
            approach_speed: report.approach_speed,
            impulse: report.impulse,
        }
    });
    let CollisionStarted { first, second, first_collider, second_collider, first_cell, second_cell, .. } = started;
    let end = CollisionEnded { first, second, first_collider, second_collider, first_cell, second_cell };
    world.resource_mut::<Simulation>().announced.0.entry(key(change)).and_modify(|ongoing| ongoing.end = Some(end));
    world.write_message(started);
    world.trigger(started);
    world.trigger(mirrored);
}
