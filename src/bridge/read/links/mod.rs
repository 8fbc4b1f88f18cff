//! Keeps the engine's links and joints in line with their entities and their ends.

mod ends;
mod loading;
mod placing;
mod rules;

use bevy::prelude::*;
use smallvec::SmallVec;

pub(crate) use loading::{OMITTED_END, check_ends_in_files, report_unknown_ends};
#[cfg(feature = "inspector")]
pub(crate) use placing::RelativeToRoot;
pub(crate) use placing::place_in_roots;
#[cfg(feature = "presets")]
pub(crate) use rules::check_values;

use super::changes::Changes;
use crate::{
    bridge::{
        schedule::is_gone,
        store::{LinkRecord, LinkRecords, Store},
    },
    components::{DeathFlag, PriorPosition, Tracked, ends_of, is_a_link},
    hierarchy::is_disabled,
    validation::describe,
};

/// Runs once the bodies are up to date.
pub(crate) fn sync_links(world: &mut World, store: &mut Store) {
    let mut links: Vec<Entity> = core::mem::take(&mut store.links.touched);
    links.extend(store.links.watched.iter().map(|&(_, link)| link));
    sync_each(world, store, links);
}

/// Reads those that may have colliders. Joints wait for the step, since they take their anchors from the poses then.
#[cfg(feature = "fluids")]
pub(crate) fn sync_distance_links(world: &mut World, store: &mut Store) {
    use crate::components::Link;

    let is_due = |link: Entity| world.get_entity(link).ok().is_none_or(|it| it.contains::<Link>() || !is_a_link(it));
    let mut links: Vec<Entity> = store.links.touched.extract_if(.., |&mut link| is_due(link)).collect();
    links.extend(store.links.watched.iter().map(|&(_, link)| link).filter(|&link| is_due(link)));
    sync_each(world, store, links);
    store.engine.refresh_index();
}

fn sync_each(world: &mut World, store: &mut Store, links: Vec<Entity>) {
    let mut due: Vec<(u64, Entity)> = Vec::new();
    for link in links {
        let entity = world
            .get_entity(link)
            .ok()
            .filter(|&it| is_a_link(it) && !is_disabled(world, it) && !it.contains::<DeathFlag>());
        let key = entity.and_then(|entity| entity.get::<Tracked>()).map(|tracked| tracked.key);
        if let Some(old) = store.links.by_link.get(link).map(|record| record.key).filter(|&old| Some(old) != key) {
            store.release_link(link);
            store.links.by_link.remove(link);
            store.links.watched.remove(&(old, link));
        }
        due.extend(key.map(|key| (key, link)));
    }
    due.sort_unstable();
    due.dedup();
    let new = due.iter().filter(|&&(_, link)| !store.links.knows(link)).count();
    store.engine.reserve_links(new);
    store.links.by_link.reserve(new);
    for (key, link) in due {
        sync_link(world, store, link, key);
    }
    store.engine.purge();
}

fn sync_link(world: &mut World, store: &mut Store, link: Entity, key: u64) {
    let ends = ends_of(world.entity(link));
    let reading = rules::read(world, store, (link, key), &ends);
    let count = ends.len();
    if !store.links.knows(link) && (ends.contains(&link) || world.entity(link).contains::<PriorPosition>()) {
        warn!(
            "{}: its link or joint will despawn it, on breaking or losing an end. Spawn the link as an entity of its own.",
            describe(world, link)
        );
    }
    let record = store.links.by_link.get_or_insert_with(link, || LinkRecord { key, ..default() });
    let known = record.id;
    let fault = reading.as_ref().err().copied();
    if let Some(fault) = fault.filter(|fault| !record.fault.as_ref().is_some_and(|known| known.has_same_cause(fault))) {
        warn!("{}: {fault}. The link is left out of the physics until {}.", describe(world, link), fault.cure());
    }
    record.ends = ends;
    record.fault = fault.map(Box::new);
    let Ok(Some((spec, is_steady))) = reading else {
        store.release_link(link);
        store.links.watched.insert((key, link));
        return;
    };
    if let Some(id) = known.filter(|&id| store.engine.link(id).has_same_layout(&spec)) {
        store.engine.change_link(id, spec);
    } else {
        store.release_link(link);
        // The first end of a joint that has only one entity is the world.
        let held = spec.ends.iter().skip(spec.ends.len() - count);
        let owners: SmallVec<[Entity; 2]> = held.map(|end| end.owner).collect();
        for &owner in owners.iter() {
            store.links.by_owner.get_or_insert_with(owner, default).push(link);
        }
        let id = store.engine.add_link(spec);
        let record = store.links.by_link.get_or_insert_with(link, default);
        record.id = Some(id);
        record.owners = owners;
    }
    if is_steady {
        store.links.watched.remove(&(key, link));
    } else {
        store.links.watched.insert((key, link));
    }
}

/// The ends that may be no bodies, once the entities that have changed are read.
pub(crate) fn loose_ends(world: &World) -> Vec<Entity> {
    let records: &LinkRecords = &world.resource::<Store>().links;
    let unread: &[Entity] = &world.resource::<Changes>().touched;
    let links = unread.iter().filter_map(|&entity| world.get_entity(entity).ok()).filter(|&it| is_a_link(it));
    let owners = unread.iter().copied().filter(|&entity| records.by_owner.contains(entity));
    let watched = records.watched.iter().flat_map(|&(_, link)| records.known_ends(link));
    links.flat_map(ends_of).chain(owners).chain(watched).collect()
}

/// Catches up with bodies that were despawned since they were last read, so that their links are orphans.
pub(crate) fn release_links_of_the_dead(world: &World, store: &mut Store) {
    let Changes { touched, suspended, .. } = world.resource();
    for &entity in touched.iter().chain(suspended).filter(|&&entity| is_gone(world, entity)) {
        store.release_links(entity);
    }
    store.engine.purge();
}

/// The links and joints that name `end` itself, read or not, oldest first.
pub(crate) fn links_on(world: &mut World, end: Entity) -> Vec<Entity> {
    let Changes { touched, searched, .. } = world.resource();
    let is_new = |&entity: &Entity| world.get_entity(entity).is_ok_and(is_a_link);
    let new: Vec<Entity> = touched.iter().skip(*searched).copied().filter(is_new).collect();
    let changes: &mut Changes = world.resource_mut::<Changes>().into_inner();
    changes.searched = changes.touched.len();
    world.resource_mut::<Store>().links.touched.extend(new);

    let records: &LinkRecords = &world.resource::<Store>().links;
    let known = records.by_owner.get(end).into_iter().flatten().chain(records.watched.iter().map(|(_, link)| link));
    let keyed = |&link: &Entity| {
        let link: EntityRef = world.get_entity(link).ok().filter(|&it| ends_of(it).contains(&end))?;
        Some((link.get::<Tracked>()?.key, link.id()))
    };
    let mut links: Vec<(u64, Entity)> = known.chain(&records.touched).filter_map(keyed).collect();
    links.sort_unstable();
    links.dedup();
    links.into_iter().map(|(_, link)| link).collect()
}

/// Lets [`links_on`] find a link under the end that it has just been given.
pub(crate) fn note_link_edit(world: &mut World, link: Entity) {
    world.resource_mut::<Store>().links.touched.push(link);
}
