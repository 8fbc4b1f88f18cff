//! What a despawned entity had that no snapshot keeps, such as its sprite, in case a rewind brings it back.

use bevy::{
    ecs::{
        component::{ComponentCloneBehavior, ComponentInfo},
        entity::EntityHashMap,
        entity_disabling::Disabled,
        lifecycle::Despawn,
        world::DeferredWorld,
    },
    prelude::*,
    reflect::TypeRegistry,
};

use super::Timeline;
use crate::{
    bridge::{Prop, is_in_snapshots},
    components::Tracked,
    tuning::{Kind, copy_of},
};

/// The deepest descendant that is kept.
const MAX_DEPTH: usize = 8;

struct Costume {
    components: Vec<(Kind, Box<dyn Reflect>)>,
    /// Those with no physics in or below them. The others are in snapshots.
    children: Vec<Costume>,
}

/// Each with the time at which it was left behind.
#[derive(Resource, Default)]
pub(super) struct Costumes(EntityHashMap<(f64, Costume)>);

impl Costumes {
    pub fn forget_until(&mut self, time: f64) {
        self.0.retain(|_, &mut (left_at, _)| left_at >= time);
    }
}

pub(super) fn keep(despawn: On<Despawn, (Tracked, Prop)>, mut world: DeferredWorld) {
    let Some(time) = world.get_resource::<Timeline>().filter(|it| !it.is_empty()).map(Timeline::end) else { return };
    let costume = Costume::of(&world, despawn.entity, &world.resource::<AppTypeRegistry>().read(), 0);
    world.resource_mut::<Costumes>().0.extend(costume.map(|costume| (despawn.entity, (time, costume))));
}

pub(super) fn hand_on(world: &mut World, old: Entity, new: Entity) {
    let registry = world.resource::<AppTypeRegistry>().clone();
    if let Some((_, mut costume)) = world.resource_mut::<Costumes>().0.remove(&old) {
        // The snapshot knows what it had then. This is what it had at its end.
        costume.components.retain(|(kind, _)| !is_in_snapshots(world, kind.id()));
        costume.put_on(world, new, &registry);
    }
}

impl Costume {
    fn of(world: &World, entity: Entity, registry: &TypeRegistry, depth: usize) -> Option<Self> {
        let holder = world.get_entity(entity).ok()?;
        let can_travel = |info: &&ComponentInfo| {
            !matches!(info.clone_behavior(), ComponentCloneBehavior::Ignore) && info.relationship_accessor().is_none()
        };
        let infos = holder.archetype().components().iter().filter_map(|&id| world.components().get_info(id));
        let kinds = infos.filter(can_travel).filter_map(|info| Kind::new(registry.get(info.type_id()?)?));
        let kinds = kinds.filter(|kind| !kind.is_built_in() && !kind.info.is::<Disabled>());
        let copy = |kind: Kind| copy_of(kind.read(world, entity)?.as_partial_reflect()).map(|value| (kind, value));
        let children = holder.get::<Children>().filter(|_| depth < MAX_DEPTH).into_iter().flatten();
        let children = children.filter(|&&child| !has_physics(world, child, depth));
        Some(Self {
            components: kinds.filter_map(copy).collect(),
            children: children.filter_map(|&child| Self::of(world, child, registry, depth + 1)).collect(),
        })
    }

    fn put_on(self, world: &mut World, entity: Entity, registry: &AppTypeRegistry) {
        for (kind, value) in self.components {
            let Ok(mut holder) = world.get_entity_mut(entity) else { return };
            kind.reflect.insert(&mut holder, value.as_partial_reflect(), &registry.read());
        }
        for costume in self.children {
            let child = world.spawn(ChildOf(entity)).id();
            costume.put_on(world, child, registry);
        }
    }
}

fn has_physics(world: &World, entity: Entity, depth: usize) -> bool {
    let mut children = world.get::<Children>(entity).filter(|_| depth < MAX_DEPTH).into_iter().flatten();
    world.get::<Tracked>(entity).is_some()
        || world.get::<Prop>(entity).is_some()
        || children.any(|&child| has_physics(world, child, depth + 1))
}
