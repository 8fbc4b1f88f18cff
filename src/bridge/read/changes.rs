//! Notices which entities need to be read again.
//!
//! Observers report additions and removals. `RemovedComponents` would not do: it is cleared every
//! frame, and at a high frame rate most frames have no step.

use bevy::{
    ecs::{change_detection::Tick, component::ComponentId, world::DeferredWorld},
    prelude::*,
};
use macro_rules_attribute::macro_rules_derive;

use super::{order, sync::sync, ticks::TickScan};
use crate::{
    bridge::store::Store,
    components::{Drag, *},
    hierarchy::disablers,
    state::impl_value,
};

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Changes {
    /// Entities that may differ, along with their descendants, from what the engine has.
    pub touched: Vec<Entity>,
    /// Entities that were disabled, however briefly. They start afresh.
    pub suspended: Vec<Entity>,
    /// How many of the `touched` have been searched for links, ahead of being read.
    pub searched: usize,
}

impl Changes {
    pub fn take(world: &mut World) -> Self {
        world.flush();
        Scan::run(world);
        let changes = core::mem::take(&mut *world.resource_mut::<Self>());
        // `remove_with_requires` on one physics component takes `Tracked` from under the others.
        for &entity in &changes.touched {
            if let Ok(mut entity) = world.get_entity_mut(entity)
                && !entity.contains::<Tracked>()
                && Tracked::is_needed_by(entity.as_readonly())
            {
                entity.insert(Tracked::default());
            }
        }
        changes
    }

    pub fn apply(mut self, world: &mut World, store: &mut Store) {
        order::put_in_order(world, store, &self.touched);
        for &entity in &self.suspended {
            store.release(world, entity);
        }
        self.touched.extend(self.suspended);
        sync(world, store, self.touched);
    }
}

/// A list this long is weeded whenever it fills up, for apps that stop stepping for a long time.
const LONG_LIST: usize = 1 << 16;

pub(crate) fn watch_changes(world: &mut World) {
    world.init_resource::<NextKey>();
    world.init_resource::<Changes>();
    world.init_resource::<WatchedDisablers>();
    adopt_early_entities(world);
    // The components whose presence alone matters.
    let mut ids: Vec<ComponentId> = vec![world.register_component::<Transform>()];
    for_each_component!([Tracked, PriorPosition, PriorRotation, AwaitsShape] C => ids.push(world.register_component::<C>()));
    for_each_component!(markers, C => ids.push(world.register_component::<C>()));
    world.spawn(Observer::new(touch::<Add>).with_components(ids.clone()));
    let child_of: ComponentId = world.register_component::<ChildOf>();
    ids.extend([child_of, world.register_component::<DeathFlag>()]);
    for_each_component!(watched, C => ids.push(world.register_component::<C>()));
    world.spawn(Observer::new(touch::<Remove>).with_components(ids));
    world.spawn(Observer::new(touch::<Insert>).with_component(child_of));
    world.add_observer(touch_inputs);
}

/// Entities spawned before the plugin was added have no key, and nobody heard them arrive.
fn adopt_early_entities(world: &mut World) {
    let mut early: Vec<Entity> =
        world.iter_entities().filter(EntityRef::contains::<Tracked>).map(|entity| entity.id()).collect();
    early.sort_unstable_by_key(|entity| entity.index_u32());
    for &entity in &early {
        let key = world.resource_mut::<NextKey>().take();
        if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
            tracked.key = key;
        }
        for mut arrival in world.get_mut::<Arrival>(entity).into_iter().filter(|it| it.0 == 0) {
            arrival.0 = key;
        }
    }
    world.resource_mut::<Changes>().touched = early;
}

fn touch<E: EntityEvent>(event: On<E>, mut world: DeferredWorld) {
    queue(&mut world, event.event_target(), |changes| &mut changes.touched);
}

/// A sleeper's inputs are read only when a tick shows a change, and a removal leaves no tick.
fn touch_inputs(event: On<Remove, (Gravity, Acceleration, Drag, AngularDrag)>, mut world: DeferredWorld) {
    if let Some(mut tracked) = world.get_mut::<Tracked>(event.entity) {
        tracked.set_changed();
    }
}

fn suspend(event: On<Add>, mut world: DeferredWorld) {
    queue(&mut world, event.entity, |changes| &mut changes.suspended);
}

fn queue(world: &mut DeferredWorld, entity: Entity, list: fn(&mut Changes) -> &mut Vec<Entity>) {
    let relevant =
        world.get_entity(entity).is_ok_and(|entity| entity.contains::<Tracked>() || entity.contains::<Children>());
    let Some(mut changes) = world.get_resource_mut::<Changes>().filter(|_| relevant) else { return };
    let mut entities = core::mem::take(list(&mut changes));
    if entities.len() >= LONG_LIST && entities.len() == entities.capacity() {
        let store = world.get_resource::<Store>();
        entities.sort_unstable();
        entities.dedup();
        entities.retain(|&entity| world.get_entity(entity).is_ok() || store.is_none_or(|it| it.knows(entity)));
        entities.reserve(entities.len());
        world.resource_mut::<Changes>().searched = 0;
    }
    entities.push(entity);
    *list(&mut world.resource_mut()) = entities;
}

/// Finds changed values, which no observer hears of.
#[derive(Resource)]
pub(crate) struct Scan {
    scans: [TickScan; 2],
    /// Later changes have yet to be found.
    pub read_at: Tick,
}

impl FromWorld for Scan {
    fn from_world(world: &mut World) -> Self {
        let tracked: ComponentId = world.register_component::<Tracked>();
        let mut values = TickScan::new(vec![tracked], Vec::new());
        for_each_component!(watched, C => values.watch::<C>(world));
        // A parent may have descendants in the physics. A body's own `Transform` is compared by value.
        let parent: ComponentId = world.register_component::<Children>();
        let mut poses = TickScan::new(vec![tracked, parent], vec![world.register_component::<PriorPosition>()]);
        poses.watch::<Transform>(world);
        Self { scans: [values, poses], read_at: Tick::new(world.change_tick().get().wrapping_sub(Tick::MAX.get())) }
    }
}

impl Scan {
    /// Adds them to the [`Changes`].
    pub fn run(world: &mut World) {
        watch_new_disablers(world);
        let mut touched = core::mem::take(&mut world.resource_mut::<Changes>().touched);
        let (mut scans, read_at) = {
            let scan = world.get_resource_or_init::<Self>().into_inner();
            (core::mem::take(&mut scan.scans), scan.read_at)
        };
        for scan in &mut scans {
            scan.collect(world, read_at, &mut touched);
        }
        *world.resource_mut() = Self { scans, read_at: world.increment_change_tick() };
        world.resource_mut::<Changes>().touched = touched;
    }

    /// Passes over all that has changed so far.
    pub fn skip(world: &mut World) {
        world.resource_mut::<Self>().read_at = world.increment_change_tick();
    }
}

#[derive(Resource, Default)]
struct WatchedDisablers(usize);

/// Besides `Disabled`, an app can register components of its own that disable an entity.
fn watch_new_disablers(world: &mut World) {
    let new: Vec<ComponentId> = disablers(world).skip(world.resource::<WatchedDisablers>().0).collect();
    for id in new {
        world.spawn(Observer::new(suspend).with_component(id));
        world.spawn(Observer::new(touch::<Remove>).with_component(id));
        world.resource_mut::<WatchedDisablers>().0 += 1;
    }
}
