//! Delivers `CollisionStarted`, `CollisionEnded` and `Crushed`.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{messages::PendingMessage, sides::oriented};
use crate::{
    bridge::schedule::is_alive,
    components::{CollisionEnded, CollisionEvents, CollisionStarted, Crushed, Sensor},
    engine::{Crush, SortKey, TouchChange},
    state::{UnorderedPair, impl_value},
};

/// Two whole colliders, each with its body.
type Key = UnorderedPair<(SortKey, Entity)>;

/// A polygon or a polyline is many pieces, and is in touch for as long as any of them is.
#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Announced {
    touches: Arc<HashMap<Key, Ongoing>>,
}

#[derive(Clone, Copy, Default)]
#[macro_rules_derive(impl_value!)]
struct Ongoing {
    pieces: usize,
    /// The end that an announced start is owed.
    end: Option<CollisionEnded>,
}

fn key(change: &TouchChange) -> Key {
    UnorderedPair::new(change.labels.map(|label| (label.order.whole(), label.body)))
}

impl Announced {
    fn edit(&mut self) -> &mut HashMap<Key, Ongoing> {
        Arc::make_mut(&mut self.touches)
    }

    /// Counts the pieces' changes, and returns those of whole colliders.
    pub fn sift(&mut self, changes: impl Iterator<Item = TouchChange> + Clone) -> Vec<TouchChange> {
        let mut starts = Vec::<TouchChange>::new();
        let mut places = HashMap::<Key, usize>::new();
        for change in changes.clone().filter(|change| change.touching) {
            let ongoing = self.edit().entry(key(&change)).or_default();
            ongoing.pieces += 1;
            if ongoing.pieces == 1 {
                places.insert(key(&change), starts.len());
                starts.push(change);
            } else if let Some(&place) = places.get(&key(&change)) {
                starts[place].report.impulse += change.report.impulse;
            }
        }
        let is_last = |change: &TouchChange| {
            self.edit().get_mut(&key(change)).is_some_and(|ongoing| {
                ongoing.pieces -= 1;
                ongoing.pieces == 0
            })
        };
        changes.filter(|change| !change.touching).filter(is_last).chain(starts).collect()
    }
}

pub(crate) fn announce(world: &mut World, changes: Vec<TouchChange>) {
    for change in changes {
        if change.touching {
            start(world, &change);
        } else if let Some(ended) = world.resource_mut::<Announced>().edit().remove(&key(&change)).and_then(|it| it.end)
        {
            PendingMessage::Ended(ended).post(world);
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

pub(crate) fn announce_crushes(world: &mut World, crushes: Vec<Crush>) {
    for Crush { victim, press, wall, normal, depth } in crushes {
        let [entity, by, against]: [Entity; 3] = [victim, press, wall].map(|label| label.body);
        if is_alive(world, entity) {
            let crushed = Crushed { entity, by, against, normal, depth };
            PendingMessage::Crushed(crushed).post(world);
            world.trigger(crushed);
            world.flush();
        }
    }
}

fn start(world: &mut World, change: &TouchChange) {
    let sides = change.labels;
    // An observer of an earlier start may have done away with one. Then there is no end either.
    if !sides.iter().all(|side| is_alive(world, side.body) && is_alive(world, side.collider)) {
        return;
    }
    let asks = |entity: Entity| world.get::<Sensor>(entity).is_some() || world.get::<CollisionEvents>(entity).is_some();
    let [first_asks, second_asks] = sides.map(|side| [side.collider, side.body].into_iter().any(asks));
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
    world.resource_mut::<Announced>().edit().entry(key(change)).and_modify(|ongoing| ongoing.end = Some(end));
    PendingMessage::Started(started).post(world);
    world.trigger(started);
    world.trigger(mirrored);
}
