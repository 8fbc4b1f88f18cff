//! Which entity is which link, and which links hold each body.

use std::collections::BTreeSet;

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

use super::Store;
use crate::{
    bridge::schedule::is_gone,
    components::{LinkState, is_a_link},
    engine::{LinkId, LinkType},
    state::{EntitySlab, impl_state, impl_value},
    validation::Fault,
};

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct LinkRecord {
    pub key: u64,
    /// `None` while it waits or is left out.
    pub id: Option<LinkId>,
    pub ends: SmallVec<[Entity; 2]>,
    /// The bodies that those are on.
    pub owners: SmallVec<[Entity; 2]>,
    pub fault: Option<Box<Fault>>,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct LinkRecords {
    pub by_link: EntitySlab<LinkRecord>,
    /// The links in the engine that each body's entity has.
    pub by_owner: EntitySlab<SmallVec<[Entity; 4]>>,
    /// Links that may have changed.
    pub touched: Vec<Entity>,
    /// Those that are read before every step, with their keys. Nothing announces a change to a fixed
    /// anchor, or to an end that a link waits for.
    pub watched: BTreeSet<(u64, Entity)>,
}

impl LinkRecords {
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

    pub fn known_ends(&self, link: Entity) -> impl Iterator<Item = Entity> {
        self.by_link.get(link).into_iter().flat_map(|record| &record.ends).copied()
    }
}

impl Store {
    /// Takes `entity` out of the engine if it is a link, and its links if it is a body.
    pub fn release_links(&mut self, entity: Entity) {
        for link in self.links.by_owner.remove(entity).into_iter().flatten().chain([entity]) {
            let Some(record) = self.links.by_link.get_mut(link) else { continue };
            let Some(id) = record.id.take() else { continue };
            self.engine.remove_link(id);
            self.links.watched.insert((record.key, link));
            for owner in record.owners.drain(..) {
                let Some(links) = self.links.by_owner.get_mut(owner) else { continue };
                links.retain(|other| *other != link);
                if links.is_empty() {
                    self.links.by_owner.remove(owner);
                }
            }
        }
    }

    pub fn release_link(&mut self, link: Entity) {
        // An entity that is a body too keeps the links that hold it.
        let held_by = self.links.by_owner.remove(link);
        self.release_links(link);
        if let Some(mut links) = held_by {
            links.retain(|other| *other != link);
            *self.links.by_owner.get_or_insert_with(link, default) = links;
        }
    }

    pub fn state_of(&self, link: Entity) -> Option<LinkState> {
        let record = self.links.by_link.get(link)?;
        let id = record.id.filter(|&id| !matches!(self.engine.link(id).rule, LinkType::Area(_)))?;
        let load = self.engine.load_of(id);
        let (slide, angle) = self.engine.travel_of(id);
        Some(LinkState {
            link,
            ends: if let [body] = record.ends[..] { [link, body] } else { [record.ends[0], record.ends[1]] },
            points: self.engine.ends_of(id),
            force: load.force,
            torque: load.torque,
            tension: load.tension,
            stretch: self.engine.stretch_of(id),
            slide,
            angle,
        })
    }
}
