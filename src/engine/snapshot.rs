//! What snapshots need of the engine beyond its derived [`State`].

use super::{Engine, body::Bodies, constraint::Links, contact::ContactPairs};
use crate::state::{Checksum, EntityMap, Saved, State};

impl Engine {
    /// Follows a load.
    fn rebuild_caches(&mut self) {
        self.colliders.rebuild_summaries();
        self.broad_phase.rebuild_entries(&self.colliders);
        self.pairs.graph.rebuild_bodies(&self.colliders);
        // Any body may have gone to sleep.
        self.solver.rows.bring_all_to_rest();
    }

    #[cfg(feature = "inspector")]
    pub fn saved_body(saved: &Saved<Self>, slot: usize) -> Option<&crate::engine::body::Body> {
        Bodies::saved_body(&saved.bodies, slot)
    }

    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        Bodies::add_to_checksum(&saved.bodies, checksum);
        ContactPairs::add_to_checksum(&saved.pairs, checksum);
        Links::add_to_checksum(&saved.links, checksum);
        #[cfg(feature = "fluids")]
        super::Fluids::add_to_checksum(&saved.fluids, checksum);
    }
}

/// Bevy moves a resource whenever it is lent beside the world, so the engine is kept in a box.
impl State for Box<Engine> {
    type Saved = Saved<Engine>;

    fn save(&mut self) -> Self::Saved {
        debug_assert!(
            self.removed_bodies.is_empty() && self.removed_colliders.is_empty(),
            "a purge follows each removal"
        );
        Engine::save(self)
    }

    fn load(&mut self, saved: &Self::Saved) {
        Engine::load(self, saved);
        self.rebuild_caches();
    }

    fn remap(&mut self, map: &EntityMap) {
        Engine::remap(self, map);
    }

    fn saved_size(saved: &Self::Saved, beside: Option<&Self::Saved>) -> usize {
        Engine::saved_size(saved, beside)
    }
}
