//! A map from entities that snapshots can share page by page.

use bevy::ecs::entity::{Entity, EntityHashMap};

use super::{
    State,
    slab::{SavedSlab, Slab},
    value::{EntityMap, Value},
};

pub(crate) struct EntitySlab<T> {
    entries: Slab<Option<(Entity, T)>>,
    slots: EntityHashMap<u32>,
}

impl<T> Default for EntitySlab<T> {
    fn default() -> Self {
        Self { entries: Default::default(), slots: Default::default() }
    }
}

impl<T> EntitySlab<T> {
    pub fn contains(&self, entity: Entity) -> bool {
        self.slots.contains_key(&entity)
    }

    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.entries[*self.slots.get(&entity)?].as_ref().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.entries[*self.slots.get(&entity)?].as_mut().map(|(_, value)| value)
    }

    pub fn get_or_insert_with(&mut self, entity: Entity, value: impl FnOnce() -> T) -> &mut T {
        let slot = *self.slots.entry(entity).or_insert_with(|| self.entries.insert(None));
        &mut self.entries[slot].get_or_insert_with(|| (entity, value())).1
    }

    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        let slot = self.slots.remove(&entity)?;
        let entry = self.entries[slot].take();
        self.entries.remove(slot);
        entry.map(|(_, value)| value)
    }

    pub fn reserve(&mut self, count: usize) {
        self.entries.reserve(count);
        self.slots.reserve(count);
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.entries.slots().iter().flatten().map(|(entity, value)| (*entity, value))
    }
}

impl<T: Value> State for EntitySlab<T> {
    type Saved = SavedSlab<Option<(Entity, T)>>;

    fn save(&mut self) -> Self::Saved {
        self.entries.save()
    }

    fn load(&mut self, saved: &Self::Saved) {
        let written = self.entries.differences(saved);
        let old = self.entries.slots();
        let dropped = written.iter().cloned().flatten().chain(saved.slot_count()..old.len());
        for (entity, _) in dropped.filter_map(|slot| old.get(slot)).flatten() {
            self.slots.remove(entity);
        }
        self.entries.load(saved);
        let entry = |slot: usize| Some((self.entries.slots()[slot].as_ref()?.0, slot as u32));
        self.slots.extend(written.into_iter().flatten().filter_map(entry));
    }

    fn remap(&mut self, map: &EntityMap) {
        for (old, &new) in map {
            if let Some(slot) = self.slots.remove(old) {
                self.slots.insert(new, slot);
            }
        }
        self.entries.remap(map);
    }

    fn saved_size(saved: &Self::Saved, beside: Option<&Self::Saved>) -> usize {
        Slab::saved_size(saved, beside)
    }
}
