//! Keeps the engine's links and joints in line with their entities and their ends.

mod breaking;
mod ends;
mod joints;
mod loading;
mod query;
mod rules;

use std::collections::BTreeSet;

use bevy::prelude::*;
use smallvec::SmallVec;

pub(crate) use breaking::{Breakables, break_overloaded};
pub(crate) use loading::{OMITTED_END, check_ends_in_files, report_unknown_ends};
pub use query::LinkQuery;
#[cfg(feature = "presets")]
pub(crate) use rules::check_values;

use super::{
    changes::Changes,
    death::is_gone,
    fault::{Fault, describe},
    ledger::Ledger,
    simulation::Simulation,
};
use crate::{
    components::{DeathFlag, PriorPosition, Tracked, is_a_link},
    engine::{LinkId, Rename, Renames, rename_fields, rewind},
    hierarchy::is_disabled,
};

#[derive(Clone, Default)]
struct Tie {
    key: u64,
    /// `None` while it waits or is left out.
    id: Option<LinkId>,
    ends: SmallVec<[Entity; 2]>,
    /// The bodies that those are on.
    owners: SmallVec<[Entity; 2]>,
    fault: Option<Box<Fault>>,
}

#[derive(Default)]
pub(super) struct Ties {
    by_link: Ledger<Tie>,
    /// The links in the engine that each body's entity has.
    by_owner: Ledger<SmallVec<[Entity; 4]>>,
    /// Links that may have changed.
    touched: Vec<Entity>,
    /// Those that are read before every step, with their keys. Nothing announces a change to a fixed
    /// anchor, or to an end that a link waits for.
    watched: BTreeSet<(u64, Entity)>,
}

rewind!(Ties as pub(super) SavedTies {
    parts { by_link: Ledger<Tie>, by_owner: Ledger<SmallVec<[Entity; 4]>> }
    copies { touched: Vec<Entity>, watched: BTreeSet<(u64, Entity)> }
    scratch {}
});

crate::engine::heft_fields!(SavedTies: by_link, by_owner, watched);
rename_fields!(Tie: ends, owners);

impl Rename for Ties {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.watched = self.watched.iter().map(|&(key, mut link)| (link.rename(renames), (key, link)).1).collect();
        self.by_link.rename(renames) | self.by_owner.rename(renames) | self.touched.rename(renames)
    }
}

impl Ties {
    /// Has `entity` read again if it is a link, and its links if it is a body.
    pub fn touch(&mut self, world: &World, entity: Entity) {
        if self.by_link.contains(entity) || world.get_entity(entity).is_ok_and(is_a_link) {
            self.touched.push(entity);
        }
        self.touched.extend(self.by_owner.get(entity).into_iter().flatten());
    }

    pub fn knows(&self, entity: Entity) -> bool {
        self.by_link.contains(entity)
    }

    /// The links that have lost an end for good.
    pub fn orphans(&self, world: &World) -> Vec<Entity> {
        let watched = self.watched.iter().map(|&(_, link)| link);
        watched.filter(|&link| self.known_ends(link).any(|end| is_gone(world, end))).collect()
    }

    /// The ends that may be no bodies, once the `unread` entities have been read.
    pub fn loose_ends(&self, world: &World, unread: &[Entity]) -> Vec<Entity> {
        let links = unread.iter().filter_map(|&entity| world.get_entity(entity).ok()).filter(|&it| is_a_link(it));
        let owners = unread.iter().copied().filter(|&entity| self.by_owner.contains(entity));
        let watched = self.watched.iter().flat_map(|&(_, link)| self.known_ends(link));
        links.flat_map(rules::ends_of).chain(owners).chain(watched).collect()
    }

    fn known_ends(&self, link: Entity) -> impl Iterator<Item = Entity> {
        self.by_link.get(link).into_iter().flat_map(|tie| &tie.ends).copied()
    }
}

impl Simulation {
    /// Takes `entity` out of the engine if it is a link, and its links if it is a body.
    pub fn release_links(&mut self, entity: Entity) {
        for link in self.ties.by_owner.remove(entity).into_iter().flatten().chain([entity]) {
            let Some(tie) = self.ties.by_link.get_mut(link) else { continue };
            let Some(id) = tie.id.take() else { continue };
            self.engine.remove_link(id);
            self.ties.watched.insert((tie.key, link));
            for owner in tie.owners.drain(..) {
                let Some(links) = self.ties.by_owner.get_mut(owner) else { continue };
                links.retain(|other| *other != link);
                if links.is_empty() {
                    self.ties.by_owner.remove(owner);
                }
            }
        }
    }

    /// Catches up with bodies that were despawned since they were last read, so that their links are orphans.
    pub fn release_links_of_the_dead(&mut self, world: &World) {
        let Changes { touched, suspended } = world.resource();
        touched
            .iter()
            .chain(suspended)
            .filter(|&&entity| is_gone(world, entity))
            .for_each(|&entity| self.release_links(entity));
        self.engine.purge();
    }

    fn release_link(&mut self, link: Entity) {
        // An entity that is a body too keeps the links that hold it.
        let held_by = self.ties.by_owner.remove(link);
        self.release_links(link);
        if let Some(mut links) = held_by {
            links.retain(|other| *other != link);
            *self.ties.by_owner.get_or_insert_with(link, default) = links;
        }
    }
}

/// Runs once the bodies are up to date.
pub(super) fn sync(world: &mut World, simulation: &mut Simulation) {
    let mut due: Vec<(u64, Entity)> = Vec::new();
    let watched = simulation.ties.watched.iter().map(|&(_, link)| link);
    for link in core::mem::take(&mut simulation.ties.touched).into_iter().chain(watched).collect::<Vec<Entity>>() {
        let entity = world
            .get_entity(link)
            .ok()
            .filter(|&it| is_a_link(it) && !is_disabled(world, it) && !it.contains::<DeathFlag>());
        let key = entity.and_then(|entity| entity.get::<Tracked>()).map(|tracked| tracked.key);
        if let Some(old) = simulation.ties.by_link.get(link).map(|tie| tie.key).filter(|&old| Some(old) != key) {
            simulation.release_link(link);
            simulation.ties.by_link.remove(link);
            simulation.ties.watched.remove(&(old, link));
        }
        due.extend(key.map(|key| (key, link)));
    }
    due.sort_unstable();
    due.dedup();
    let new = due.iter().filter(|&&(_, link)| !simulation.ties.knows(link)).count();
    simulation.engine.reserve_links(new);
    simulation.ties.by_link.reserve(new);
    for (key, link) in due {
        sync_link(world, simulation, link, key);
    }
    simulation.engine.purge();
}

fn sync_link(world: &mut World, simulation: &mut Simulation, link: Entity, key: u64) {
    let ends = rules::ends_of(world.entity(link));
    let (reading, count) = (rules::read(world, simulation, (link, key), &ends), ends.len());
    if !simulation.ties.knows(link) && (ends.contains(&link) || world.entity(link).contains::<PriorPosition>()) {
        warn!(
            "{}: its link or joint will despawn it, on breaking or losing an end. Spawn the link as an entity of its own.",
            describe(world, link)
        );
    }
    let tie = simulation.ties.by_link.get_or_insert_with(link, || Tie { key, ..default() });
    let (known, fault) = (tie.id, reading.as_ref().err().copied());
    if let Some(fault) = fault.filter(|fault| !tie.fault.as_ref().is_some_and(|known| known.has_same_cause(fault))) {
        warn!("{}: {fault}. The link is left out of the physics until {}.", describe(world, link), fault.cure());
    }
    (tie.ends, tie.fault) = (ends, fault.map(Box::new));
    let Ok(Some((spec, is_steady))) = reading else {
        simulation.release_link(link);
        simulation.ties.watched.insert((key, link));
        return;
    };
    if let Some(id) = known.filter(|&id| simulation.engine.link(id).is_rigged_like(&spec)) {
        simulation.engine.change_link(id, spec);
    } else {
        simulation.release_link(link);
        // The first end of a joint that has only one entity is the world.
        let held = spec.ends.iter().skip(spec.ends.len() - count);
        let owners: SmallVec<[Entity; 2]> = held.map(|end| Entity::from_bits(end.owner)).collect();
        owners.iter().for_each(|&owner| simulation.ties.by_owner.get_or_insert_with(owner, default).push(link));
        let id = simulation.engine.add_link(spec);
        let tie = simulation.ties.by_link.get_or_insert_with(link, default);
        (tie.id, tie.owners) = (Some(id), owners);
    }
    if is_steady {
        simulation.ties.watched.remove(&(key, link));
    } else {
        simulation.ties.watched.insert((key, link));
    }
}
