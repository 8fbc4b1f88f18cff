//! The private components that give physics entities their order, or hold them back.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{DeathFlag, InSnapshots, Lifetime, PriorPosition, Sleeping, Tunability, has_collider, is_a_link};

/// Arrives with an entity's first physics component. Marking it changed has a sleeper's inputs read.
#[derive(Component, Clone, Debug, Default)]
#[component(on_add = take_key, clone_behavior = Ignore)]
#[require(Arrival)]
pub(crate) struct Tracked {
    /// The order of arrival. All work is done in this order, since `Entity` values and the order
    /// of queries differ from run to run.
    pub key: u64,
    /// The entity's slot among the engine's bodies, while it has one.
    pub body: Option<u32>,
    /// Whether it has `Sleeping`, which is sparse and so slow to ask about.
    pub marked_asleep: bool,
}

impl Tracked {
    pub fn is_needed_by(entity: EntityRef) -> bool {
        #[cfg(feature = "fluids")]
        if entity.contains::<super::Fluid>() {
            return true;
        }
        entity.contains::<PriorPosition>()
            || has_collider(entity)
            || is_a_link(entity)
            || entity.contains::<DeathFlag>()
            || entity.contains::<Lifetime>()
            || entity.contains::<InSnapshots>()
    }
}

/// Keeps a body out of the physics while the picture that gives it its shape loads. It would fall through the floor.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct AwaitsShape;

/// The key as scene files have it, since they list entities in any order. It is 0 until it is known.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_verlet2d"]
#[reflect(@Tunability::Hidden)]
pub(crate) struct Arrival(pub u64);

#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct NextKey(u64);

impl NextKey {
    pub fn last(&self) -> u64 {
        self.0
    }

    pub fn take(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }
}

fn take_key(mut world: DeferredWorld, context: HookContext) {
    let key = world.get_resource_mut::<NextKey>().map_or(0, |mut next| next.take());
    if let Some(mut arrival) = world.get_mut::<Arrival>(context.entity).filter(|arrival| arrival.0 == 0) {
        arrival.0 = key;
    }
    let marked_asleep = world.get::<Sleeping>(context.entity).is_some();
    if let Some(mut tracked) = world.get_mut::<Tracked>(context.entity) {
        tracked.key = key;
        tracked.marked_asleep = marked_asleep;
    }
}

pub(super) fn mark_asleep<const ASLEEP: bool>(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut tracked) = world.get_mut::<Tracked>(context.entity) {
        tracked.marked_asleep = ASLEEP;
    }
}
