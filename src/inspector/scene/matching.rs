//! Finds the game's own entities in a file, so that loading it changes them in place.
//!
//! They then keep what no file can hold: components with no reflection, observers, and assets that were made in code.

use core::any::TypeId;

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    platform::collections::HashMap,
    prelude::*,
};

use super::prefab::{Part, Prefab};
use crate::{
    components::{Arrival, Tracked, Tunability, ends_of, for_each_component},
    inspector::history::Changes,
    tuning::{Change, Kept, Patch, Target, TunableType},
};

/// A game spawns the same things in the same order in each run. A file is taken to be of this game if at least this
/// share of its entities is like those that have their places in that order.
const AGREEMENT: f32 = 0.75;

/// From the id of each part that is one of `living`, to that entity.
pub(super) fn pair(world: &World, prefab: &Prefab, living: &[Entity]) -> EntityHashMap<Entity> {
    let mut pairs = EntityHashMap::<Entity>::new();
    let mut free: EntityHashSet = living.iter().copied().collect();
    let mut open: Vec<(Entity, Entity)> = by_order(world, prefab, living);
    open.extend(by_name(world, prefab, living));
    let parts: EntityHashMap<&Part> = prefab.parts.iter().map(|part| (part.id, part)).collect();
    while let Some((id, entity)) = open.pop() {
        let Some(part) = parts.get(&id).filter(|_| !pairs.contains_key(&id) && free.remove(&entity)) else { continue };
        pairs.insert(id, entity);
        // A parent or a fixed end has no place in the order.
        let parents = part.parent.zip(world.get(entity).map(ChildOf::parent));
        let tied = part.ends().into_iter().zip(ends_of(world.entity(entity))).chain(parents);
        open.extend(tied.filter(|(id, entity)| {
            parts.get(id).is_some_and(|part| !has_physics(part)) && world.get::<Tracked>(*entity).is_none()
        }));
    }
    pairs
}

fn by_order(world: &World, prefab: &Prefab, living: &[Entity]) -> Vec<(Entity, Entity)> {
    let ordered: HashMap<u64, Entity> =
        living.iter().filter_map(|&it| Some((world.get::<Arrival>(it)?.0, it))).collect();
    let arrivals = prefab.parts.iter().filter_map(|part| Some((part, part.get::<Arrival>()?.0)));
    let alike_at = |offset: u64| {
        let placed =
            arrivals.clone().filter_map(|(part, arrival)| Some((part, *ordered.get(&arrival.wrapping_add(offset))?)));
        let alike =
            placed.clone().filter(|&(part, it)| part.get::<Name>() == world.get(it) && are_of_a_sort(world, part, it));
        let alike: Vec<(Entity, Entity)> = alike.map(|(part, entity)| (part.id, entity)).collect();
        if alike.len() as f32 >= AGREEMENT * placed.count() as f32 { alike } else { Vec::new() }
    };
    // After a restart of the level, the count has gone on.
    let firsts: Option<(&u64, u64)> = ordered.keys().min().zip(arrivals.clone().map(|(_, arrival)| arrival).min());
    let [as_they_are, restarted] = [0, firsts.map_or(0, |(living, saved)| living.wrapping_sub(saved))].map(alike_at);
    if restarted.len() > as_they_are.len() { restarted } else { as_they_are }
}

/// Those whose name no other has, on either side.
fn by_name(world: &World, prefab: &Prefab, living: &[Entity]) -> Vec<(Entity, Entity)> {
    let mut holders: HashMap<&str, (Vec<Entity>, Vec<Entity>)> = HashMap::new();
    for (name, id) in prefab.parts.iter().filter_map(|part| Some((part.get::<Name>()?, part.id))) {
        holders.entry(name.as_str()).or_default().0.push(id);
    }
    for (name, entity) in living.iter().filter_map(|&it| Some((world.get::<Name>(it)?, it))) {
        holders.entry(name.as_str()).or_default().1.push(entity);
    }
    let sole = holders.into_values().filter(|(ids, entities)| (ids.len(), entities.len()) == (1, 1));
    let mut sole: Vec<(Entity, Entity)> = sole.map(|(ids, entities)| (ids[0], entities[0])).collect();
    sole.sort_unstable();
    sole
}

/// Whether they have the same kinds of collider and link.
fn are_of_a_sort(world: &World, part: &Part, entity: Entity) -> bool {
    let mut are_alike: bool = true;
    for_each_component!(colliders, C => are_alike &= part.get::<C>().is_some() == world.get::<C>(entity).is_some());
    for_each_component!(links, C => are_alike &= part.get::<C>().is_some() == world.get::<C>(entity).is_some());
    are_alike
}

fn has_physics(part: &Part) -> bool {
    part.components.iter().any(|(kind, _)| kind.is_built_in())
}

/// The ids of the parts that are only the looks of a paired one, which has its own already.
pub(super) fn spare_looks(prefab: &Prefab, pairs: &EntityHashMap<Entity>) -> EntityHashSet {
    let parents: EntityHashMap<Entity> = prefab.parts.iter().filter_map(|part| Some((part.id, part.parent?))).collect();
    let lineage = |id: Entity| core::iter::successors(Some(id), |it| parents.get(it).copied());
    let physical =
        prefab.parts.iter().filter(|part| has_physics(part)).flat_map(|it| it.ends().into_iter().chain([it.id]));
    let needed: EntityHashSet = physical.flat_map(lineage).collect();
    let is_spare = |&id: &Entity| {
        !needed.contains(&id) && lineage(id).find(|it| needed.contains(it)).is_some_and(|it| pairs.contains_key(&it))
    };
    prefab.parts.iter().map(|part| part.id).filter(is_spare).collect()
}

/// What makes `entity` like `part`. `ids` goes from all the parts to their entities.
pub(super) fn changes(world: &mut World, part: &Part, entity: Entity, ids: &EntityHashMap<Entity>) -> Changes {
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    let child_of: Option<TunableType> = registry.read().get(TypeId::of::<ChildOf>()).and_then(TunableType::new);
    let mut wanted: Vec<(TunableType, Box<dyn Reflect>)> = part.mapped(|it| ids.get(&it).copied().unwrap_or(it));
    let parent: Option<Entity> = part.parent.and_then(|it| ids.get(&it).copied());
    wanted.splice(..0, child_of.clone().zip(parent).map(|(kind, it)| (kind, Box::new(ChildOf(it)).into_reflect())));

    let of_bevy = [TunableType::of::<Transform>(), TunableType::of::<Name>(), TunableType::of::<Disabled>()];
    let known = TunableType::known(world);
    let components = world.components();
    let requires = |holder: &TunableType, kind: &TunableType| {
        let holder = components.get_id(holder.id()).and_then(|id| components.get_info(id));
        holder.is_some_and(|it| it.required_components().iter_ids().any(|id| Some(id) == components.get_id(kind.id())))
    };
    let mut changes = Changes::new();
    for kind in known.iter().chain(&of_bevy).chain(&child_of) {
        if kind.tunability() == Some(Tunability::ReadOnly)
            || kind.read(world, entity).is_none()
            || wanted.iter().any(|it| it.0 == *kind)
        {
            continue;
        }
        // A file that was written by hand leaves out the components that others bring.
        let fresh = wanted.iter().any(|(holder, _)| requires(holder, kind)).then(|| kind.default_value()).flatten();
        let change: Change = fresh.map_or(Change::Retract, |it| Change::Edit(Patch::Whole(it.into())));
        changes.push((Target::Entity(entity), kind.clone(), change));
    }
    for (kind, value) in wanted.into_iter().filter(|(kind, _)| !kind.info.is::<Arrival>()) {
        changes.push((Target::Entity(entity), kind, Change::Ensure(Patch::Whole(Kept::from(value)))));
    }
    changes
}
