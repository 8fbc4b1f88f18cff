//! The `Pairs` system parameter.

mod history;
mod kills;
mod reader;

use std::sync::{Arc, Mutex, MutexGuard};

use bevy::{
    ecs::{
        query::QueryFilter,
        system::{SystemChangeTick, SystemParam},
    },
    platform::collections::HashMap,
    prelude::*,
};
use macro_rules_attribute::macro_rules_derive;

pub(crate) use history::TouchHistory;
use history::TouchKey;
pub(crate) use kills::note_kill;
use reader::Reader;

use super::sides::oriented;
use crate::{
    bridge::store::Store,
    components::DeathFlag,
    engine::{BodyId, ColliderLabel, ContactReport},
    state::{UnorderedPair, impl_value},
};

/// Two entities that a [`Pairs`] matched, in the order of its filters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct Pair {
    /// The entity that matches the first filter.
    pub first: Entity,
    /// The entity that matches the second.
    pub second: Entity,
    /// The entity that has `first`'s shape: itself or a descendant.
    pub first_collider: Entity,
    /// The entity that has `second`'s shape.
    pub second_collider: Entity,
    /// The cell of `first`'s shape, if that is a [`TileCollider`](crate::TileCollider).
    pub first_cell: Option<IVec2>,
    /// The cell of `second`'s shape, likewise.
    pub second_cell: Option<IVec2>,
    /// Where they meet, or are nearest, in the world.
    pub point: Vec2,
    /// From `first` to `second`.
    pub normal: Vec2,
    /// The gap between the shapes, which is negative if they overlap.
    pub distance: f32,
    /// How fast they were closing when they began to touch. It is 0 from [`Pairs::within`].
    pub approach_speed: f32,
    /// What the contact pushed with in its last step, in kg·units/s. It is 0 from [`Pairs::within`].
    pub impulse: f32,
}

impl Pair {
    /// The same for either order of the sides.
    fn key(&self) -> UnorderedPair<Entity> {
        UnorderedPair::new([self.first, self.second])
    }
}

/// The pairs of entities that match two query filters, as of the last step. They need no marker.
///
/// Each view gives each pair once, in the same order in every run. A side is a body, or a static
/// collider. If a body lacks a component that the filter asks for, a child collider that has it is
/// the side.
///
/// An entity with a [`DeathFlag`] is in no pair. That holds from the moment you call
/// [`kill`](crate::VerletCommands::kill), even in the middle of the loop, so one bullet never hits
/// twice.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # #[derive(Component)] struct Bullet;
/// # #[derive(Component)] struct Enemy;
/// fn bullets_kill_enemies(mut commands: Commands, hits: Pairs<With<Bullet>, With<Enemy>>) {
///     for hit in hits.started() {
///         commands.entity(hit.first).kill();
///         commands.entity(hit.second).kill();
///     }
/// }
/// # App::new().add_plugins((MinimalPlugins, VerletPlugin::default())).add_systems(Update, bullets_kill_enemies).update();
/// ```
#[derive(SystemParam)]
pub struct Pairs<'w, 's, First: QueryFilter + 'static = (), Second: QueryFilter + 'static = ()> {
    store: Res<'w, Store>,
    history: Res<'w, TouchHistory>,
    first: Query<'w, 's, Entity, First>,
    second: Query<'w, 's, Entity, Second>,
    alive: Query<'w, 's, (), Without<DeathFlag>>,
    first_needs: Local<'s, NeedsComponent<First>>,
    second_needs: Local<'s, NeedsComponent<Second>>,
    reader: Local<'s, SharedReader>,
    ticks: SystemChangeTick,
}

/// Whether a filter fails an entity that has no components. Only such a filter is tried on child
/// colliders: `Without<Enemy>` must not match an enemy's parts.
struct NeedsComponent<F>(bool, core::marker::PhantomData<fn(F)>);

impl<F: QueryFilter> FromWorld for NeedsComponent<F> {
    fn from_world(world: &mut World) -> Self {
        Self(!F::matches_component_set(&F::init_state(world), &|_| false), default())
    }
}

/// Behind a lock so that the views can take `&self`, and snapshots can reach it.
struct SharedReader(Arc<Mutex<Reader>>);

impl FromWorld for SharedReader {
    fn from_world(world: &mut World) -> Self {
        *world.get_resource_or_init::<Store>().engine.touches.log_all = true;
        Self(world.get_resource_or_init::<TouchHistory>().new_reader())
    }
}

impl<First: QueryFilter, Second: QueryFilter> Pairs<'_, '_, First, Second> {
    /// A system that misses more steps than this gets only the net change from
    /// [`started`](Self::started) and [`ended`](Self::ended).
    pub const REMEMBERED_STEPS: usize = history::STEPS;

    /// The pairs that touch or overlap, asleep or not.
    pub fn touching(&self) -> impl Iterator<Item = Pair> {
        let touches = self.touches().map(|(_, pair)| pair);
        self.still_alive(merged(touches))
    }

    /// The pairs that have begun to touch since this system last ran. In its first run, that is all
    /// that touch.
    pub fn started(&self) -> impl Iterator<Item = Pair> {
        let started = self.caught_up().state.started.clone();
        self.still_alive(started)
    }

    /// The pairs that have stopped touching since this system last ran. One with a side that is gone
    /// shows only in [`CollisionEnded`](crate::CollisionEnded).
    pub fn ended(&self) -> impl Iterator<Item = Pair> {
        let ended = self.caught_up().state.ended.clone();
        self.still_alive(ended)
    }

    /// The pairs whose outlines are no more than `distance` apart, whatever their layers. Two
    /// static tile maps are never such a pair.
    pub fn within(&self, distance: f32) -> impl Iterator<Item = Pair> {
        let store = &*self.store;
        let from_first = self.first_is_rarer();
        let mut found = Vec::new();
        let mut search = |from_first: bool, cells_only: bool| {
            let wanted = |&label: &ColliderLabel| {
                (!cells_only || label.order.piece.as_cell().is_some())
                    && if from_first { self.as_second(label) } else { self.as_first(label) }.is_some()
            };
            for id in self.side(from_first).flat_map(|entity| store.colliders_of(entity)) {
                store.engine.near(id, distance, wanted, |labels, report| found.extend(self.matched(labels, || report)));
            }
        };
        search(from_first, false);
        // A static tile map does not search, so the other side must find it.
        if self.side(from_first).any(|entity| store.records.get(entity).is_some_and(|it| it.map.is_some())) {
            search(!from_first, true);
        }
        found.sort_unstable_by_key(|&(order, _)| order);
        self.still_alive(merged(found.into_iter().map(|(_, pair)| pair)))
    }

    /// Every matching touch of two colliders, in order.
    fn touches(&self) -> impl Iterator<Item = (TouchKey, Pair)> {
        // Ruling pairs out by their bodies' slots is far quicker than asking the queries.
        let mut involved = vec![false; self.store.bodies.poses.len().max(1)];
        for record in self.side(self.first_is_rarer()).filter_map(|entity| self.store.records.get(entity)) {
            involved[record.nearest_body().0 as usize] = true;
        }
        let touching = self.store.engine.touching(|body: BodyId| involved[body.0 as usize]);
        let mut touches: Vec<_> = touching.filter_map(|(labels, report)| self.matched(labels, report)).collect();
        touches.sort_unstable_by_key(|&(order, _)| order);
        touches.into_iter()
    }

    fn first_is_rarer(&self) -> bool {
        self.first.iter().size_hint().1 <= self.second.iter().size_hint().1
    }

    fn side(&self, first: bool) -> impl Iterator<Item = Entity> {
        first
            .then(|| self.first.iter())
            .into_iter()
            .flatten()
            .chain((!first).then(|| self.second.iter()).into_iter().flatten())
    }

    fn as_first(&self, side: ColliderLabel) -> Option<Entity> {
        matching_entity(&self.first, self.first_needs.0, side)
    }

    fn as_second(&self, side: ColliderLabel) -> Option<Entity> {
        matching_entity(&self.second, self.second_needs.0, side)
    }

    /// The pair, and a key that tells this touch from all others. If both orders match, the older
    /// entity is first.
    fn matched(&self, labels: [ColliderLabel; 2], report: impl FnOnce() -> ContactReport) -> Option<(TouchKey, Pair)> {
        let sides: [ColliderLabel; 2] = labels;
        let second_is_older = sides[1].order < sides[0].order;
        let (swap, first, second) = [second_is_older, !second_is_older].into_iter().find_map(|swap| {
            Some((swap, self.as_first(sides[usize::from(swap)])?, self.as_second(sides[usize::from(!swap)])?))
        })?;
        let (sides, ContactReport { point, normal, distance, approach_speed, impulse }) =
            oriented(sides, report(), swap);
        let [first_collider, second_collider] = sides.map(|side| side.collider);
        let [first_cell, second_cell] = sides.map(|side| side.cell());
        let pair = Pair {
            first,
            second,
            first_collider,
            second_collider,
            first_cell,
            second_cell,
            point,
            normal,
            distance,
            approach_speed,
            impulse,
        };
        Some((history::key(labels), pair))
    }

    fn reader(&self) -> MutexGuard<'_, Reader> {
        reader::lock(&self.reader.0)
    }

    fn caught_up(&self) -> MutexGuard<'_, Reader> {
        let mut reader = self.reader();
        reader.catch_up(
            &self.ticks,
            &self.history,
            |change| self.matched(change.labels, || change.report).map(|(_, pair)| pair),
            || self.touches(),
        );
        reader
    }

    /// It checks each pair as it is asked for, and so sees kills made along the way.
    fn still_alive(&self, pairs: Vec<Pair>) -> impl Iterator<Item = Pair> {
        self.reader().kills.get_or_insert_with(kills::Watch::begin);
        pairs.into_iter().filter(|pair| {
            let entities = [pair.first, pair.second, pair.first_collider, pair.second_collider];
            entities.into_iter().all(|entity| self.alive.contains(entity) && !kills::was_killed(entity))
        })
    }
}

/// "Since this system last ran" holds also for a run that did not look.
impl<First: QueryFilter, Second: QueryFilter> Drop for Pairs<'_, '_, First, Second> {
    fn drop(&mut self) {
        self.caught_up().kills = None;
    }
}

fn matching_entity<F: QueryFilter>(
    query: &Query<Entity, F>,
    needs_component: bool,
    side: ColliderLabel,
) -> Option<Entity> {
    let try_collider = needs_component && side.collider != side.body;
    core::iter::once(side.body).chain(try_collider.then_some(side.collider)).find(|&entity| query.contains(entity))
}

/// One pair for each two entities. Of a compound body's contacts it has the deepest, and the sum of
/// their impulses.
fn merged(touches: impl Iterator<Item = Pair>) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = Vec::new();
    let mut places: HashMap<UnorderedPair<Entity>, usize> = HashMap::default();
    for touch in touches {
        let place = *places.entry(touch.key()).or_insert(pairs.len());
        match pairs.get_mut(place) {
            None => pairs.push(touch),
            Some(pair) => {
                let impulse = pair.impulse + touch.impulse;
                *pair = Pair { impulse, ..if touch.distance < pair.distance { touch } else { *pair } };
            }
        }
    }
    pairs
}
