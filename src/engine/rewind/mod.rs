//! Saving the state that lasts between steps, and loading it again.

mod checksum;
mod heft;
mod pages;
mod rename;

pub(crate) use checksum::Checksum;
pub(crate) use heft::{Heft, heft_fields};
pub(crate) use pages::{PAGE, Paged, Pages};
pub(crate) use rename::{Rename, Renames, rename_fields};

use super::{
    Engine,
    body::SavedBodies,
    broad_phase::{SavedIndices, SavedTileMaps},
    ccd::Crush,
    collider::SavedColliders,
    constraint::SavedLinks,
    contact::{Brush, SavedPairs, TouchChange, Waivers},
    sleep::SavedSleep,
    solver::SavedSolver,
};

pub(crate) trait Rewind {
    type Saved;

    /// It takes `&mut` to note what the next one can share with this.
    fn save(&mut self) -> Self::Saved;

    fn load(&mut self, saved: &Self::Saved);
}

impl<T: Rewind> Rewind for Box<T> {
    type Saved = T::Saved;

    fn save(&mut self) -> T::Saved {
        T::save(self)
    }

    fn load(&mut self, saved: &T::Saved) {
        T::load(self, saved);
    }
}

/// Implements [`Rewind`]. Each field must be named: as a part that rewinds itself, one to copy, or
/// one that no step reads before writing it.
macro_rules! rewind {
    ($whole:ident as $vis:vis $saved:ident {
        parts { $($part:ident: $part_type:ty),* $(,)? }
        copies { $($copy:ident: $copy_type:ty),* $(,)? }
        scratch { $($scratch:ident),* }
    }) => {
        $vis struct $saved {
            $($part: <$part_type as $crate::engine::Rewind>::Saved,)*
            $($copy: $copy_type,)*
        }

        impl $crate::engine::Rewind for $whole {
            type Saved = $saved;

            fn save(&mut self) -> $saved {
                let Self { $($part,)* $($copy,)* $($scratch: _,)* } = self;
                $saved { $($part: $crate::engine::Rewind::save($part),)* $($copy: Clone::clone($copy),)* }
            }

            fn load(&mut self, saved: &$saved) {
                $($crate::engine::Rewind::load(&mut self.$part, &saved.$part);)*
                $(self.$copy.clone_from(&saved.$copy);)*
            }
        }
    };
}

pub(crate) use rewind;

pub(crate) struct SavedEngine {
    bodies: SavedBodies,
    colliders: SavedColliders,
    links: SavedLinks,
    tile_maps: SavedTileMaps,
    indices: SavedIndices,
    pairs: SavedPairs,
    waivers: Waivers,
    solver: SavedSolver,
    sleep: SavedSleep,
    touches: Vec<TouchChange>,
    brushes: Vec<Brush>,
    crushes: Vec<Crush>,
}

impl Rewind for Engine {
    type Saved = SavedEngine;

    fn save(&mut self) -> SavedEngine {
        let Self {
            bodies,
            colliders,
            links,
            tile_maps,
            broad_phase,
            pairs,
            waivers,
            solver,
            sleep,
            touches,
            crushes,
            removed_bodies,
            removed_colliders,
            level: _,
        } = self;
        debug_assert!(removed_bodies.is_empty() && removed_colliders.is_empty(), "a purge follows each removal");
        SavedEngine {
            bodies: bodies.save(),
            colliders: colliders.save(),
            links: links.save(),
            tile_maps: tile_maps.save(),
            indices: broad_phase.save(),
            pairs: pairs.save(),
            waivers: waivers.clone(),
            solver: solver.save(),
            sleep: sleep.save(),
            touches: touches.changes.clone(),
            brushes: touches.brushes.clone(),
            crushes: crushes.clone(),
        }
    }

    fn load(&mut self, saved: &SavedEngine) {
        self.bodies.load(&saved.bodies);
        let new_statics = self.colliders.load(&saved.colliders);
        self.links.load(&saved.links);
        self.tile_maps.load(&saved.tile_maps);
        self.broad_phase.load(&saved.indices, &saved.colliders, (&self.colliders, new_statics));
        self.pairs.load(&saved.pairs, &self.colliders);
        self.waivers.clone_from(&saved.waivers);
        self.solver.load(&saved.solver);
        self.solver.forget_rows();
        self.sleep.load(&saved.sleep);
        self.touches.changes.clone_from(&saved.touches);
        self.touches.brushes.clone_from(&saved.brushes);
        self.crushes.clone_from(&saved.crushes);
    }
}

impl Rename for Engine {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.colliders.rename(renames)
            | self.links.rename(renames)
            | self.tile_maps.rename(renames)
            | self.touches.changes.rename(renames)
            | self.touches.brushes.rename(renames)
            | self.crushes.rename(renames)
    }
}

heft_fields!(SavedEngine: bodies, colliders, links, tile_maps, indices, pairs, touches, brushes);

impl SavedEngine {
    #[cfg(feature = "inspector")]
    pub fn body(&self, slot: usize) -> Option<&super::Body> {
        self.bodies.get(slot)
    }

    pub fn add_to(&self, checksum: &mut Checksum) {
        self.bodies.add_to(checksum);
        self.pairs.add_to(checksum);
        self.links.add_to(checksum);
    }
}
