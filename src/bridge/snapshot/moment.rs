//! Tells what has changed since a capture, however long ago that was.
//!
//! Bevy's ticks wrap around, and every few hours it moves the oldest ones forward. So times are counted in 64 bits
//! here, and those of spawns and additions are noted before Bevy forgets them.

use bevy::{
    ecs::{
        change_detection::{CheckChangeTicks, Tick},
        component::ComponentId,
        entity::EntityHashMap,
    },
    platform::collections::HashMap,
    prelude::*,
};

use super::entities::SnapshotRegistry;
use crate::bridge::read::Scan;

/// A tick this old is noted. Bevy checks its ticks several times before it moves such a one.
const OLD: u32 = Tick::MAX.get() / 2;

#[derive(Resource)]
struct TickHistory {
    /// Bevy's tick at its last check, and the time then.
    checked_at: (u32, u64),
    spawns: EntityHashMap<u64>,
    /// Of the components that did not come with their entities.
    additions: HashMap<(Entity, ComponentId), u64>,
}

impl TickHistory {
    fn now(&self, world: &World) -> u64 {
        self.checked_at.1 + u64::from(world.read_change_tick().get().wrapping_sub(self.checked_at.0))
    }

    /// `noted` is asked only for an old one.
    fn time_of(&self, world: &World, tick: Tick, noted: impl FnOnce() -> Option<u64>) -> u64 {
        let age: u32 = world.read_change_tick().get().wrapping_sub(tick.get());
        (age >= OLD).then(noted).flatten().unwrap_or(self.now(world) - u64::from(age))
    }

    fn spawn_time(&self, world: &World, entity: EntityRef) -> u64 {
        self.time_of(world, entity.spawn_tick(), || self.spawns.get(&entity.id()).copied())
    }

    fn addition_time(&self, world: &World, entity: EntityRef, id: ComponentId) -> Option<u64> {
        let added: Tick = entity.get_change_ticks_by_id(id)?.added;
        let with_its_entity = || (added == entity.spawn_tick()).then(|| self.spawn_time(world, entity));
        Some(self.time_of(world, added, || self.additions.get(&(entity.id(), id)).copied().or_else(with_its_entity)))
    }

    fn renewed(&self, world: &World) -> Self {
        let now: u64 = self.now(world);
        let is_old = |time: &u64| now - time >= OLD.into();
        let mut renewed = Self::starting_at(world, now);
        for entity in world.iter_entities().take_while(|_| world.contains_resource::<SnapshotRegistry>()) {
            let Some(spawned) = Some(self.spawn_time(world, entity)).filter(is_old) else { continue };
            renewed.spawns.insert(entity.id(), spawned);
            for &id in entity.archetype().components() {
                let added: Option<u64> =
                    self.addition_time(world, entity, id).filter(|it| *it != spawned && is_old(it));
                renewed.additions.extend(added.map(|time| ((entity.id(), id), time)));
            }
        }
        renewed
    }

    fn starting_at(world: &World, now: u64) -> Self {
        Self { checked_at: (world.read_change_tick().get(), now), spawns: default(), additions: default() }
    }
}

pub(crate) fn outlast_ticks(world: &mut World) {
    // It starts late enough for the oldest tick to have a time.
    world.insert_resource(TickHistory::starting_at(world, u32::MAX.into()));
    world.add_observer(|check: On<CheckChangeTicks>, scan: Option<ResMut<Scan>>, mut commands: Commands| {
        if let Some(mut scan) = scan {
            scan.read_at.check_tick(*check);
        }
        commands.queue(|world: &mut World| world.insert_resource(world.resource::<TickHistory>().renewed(world)));
    });
}

#[derive(Clone, Copy, Default)]
pub(super) struct Moment(u64);

impl Moment {
    /// Any later change has a later tick.
    pub fn mark(world: &mut World) -> Self {
        let now: u64 = world.resource::<TickHistory>().now(world);
        world.increment_change_tick();
        Self(now)
    }

    pub fn until_now(self, world: &World) -> Since {
        let length: u64 = world.resource::<TickHistory>().now(world) - self.0;
        Since { now: world.read_change_tick().get(), length: length.try_into().unwrap_or(u32::MAX) }
    }

    pub fn precedes_spawn(self, world: &World, entity: EntityRef) -> bool {
        world.resource::<TickHistory>().spawn_time(world, entity) > self.0
    }

    pub fn precedes_addition(self, world: &World, entity: EntityRef, id: ComponentId) -> bool {
        world.resource::<TickHistory>().addition_time(world, entity, id).is_some_and(|time| time > self.0)
    }
}

/// It may cover a tick that Bevy has moved forward, though nothing changed.
#[derive(Clone, Copy)]
pub(super) struct Since {
    now: u32,
    length: u32,
}

impl Since {
    #[inline]
    pub fn covers(self, tick: Tick) -> bool {
        self.now.wrapping_sub(tick.get()) < self.length
    }

    /// With no early exit, this runs in vector lanes.
    pub fn covers_any(self, ticks: &[Tick]) -> bool {
        ticks.iter().map(|&tick| u32::from(self.covers(tick))).sum::<u32>() > 0
    }
}
