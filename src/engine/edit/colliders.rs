//! Adds, changes and removes colliders, and keeps the broad phase in line with them.

use crate::engine::{
    Engine,
    body::BodyId,
    broad_phase::Categories,
    collider::{Collider, ColliderId, ColliderSpec},
    parallel::Workers,
};

impl Engine {
    /// [`Self::purge`] must follow, as it must any change to a collider.
    pub fn add_collider(&mut self, spec: ColliderSpec) -> ColliderId {
        self.bodies.wake(spec.body);
        let id = self.colliders.insert(spec, true);
        self.categorize(id);
        self.index_collider(id);
        #[cfg(feature = "fluids")]
        self.disturb_fluid_near(id);
        id
    }

    /// `spec` must name the body that the collider already has.
    pub fn change_collider(&mut self, id: ColliderId, spec: ColliderSpec) {
        if self.colliders[id].spec != spec {
            self.bodies.wake(spec.body);
            #[cfg(feature = "fluids")]
            self.disturb_fluid_near(id);
            self.colliders.change(id, spec);
            #[cfg(feature = "fluids")]
            self.disturb_fluid_near(id);
            self.categorize(id);
            self.index_collider(id);
        }
    }

    pub fn remove_collider(&mut self, id: ColliderId) {
        self.bodies.wake(self.colliders[id].spec.body);
        #[cfg(feature = "fluids")]
        self.disturb_fluid_near(id);
        self.colliders.retire(id);
        self.broad_phase.index_of(id).remove(id.index());
        self.removed_colliders.push(id);
    }

    /// Forgets the pairs of all that was removed, in one pass, frees the slots, and refreshes the trees.
    pub fn purge(&mut self) {
        if !self.removed_colliders.is_empty() {
            let colliders = &self.colliders;
            let is_doomed =
                |[first, second]: [ColliderId; 2]| colliders.is_retired(first) | colliders.is_retired(second);
            self.pairs
                .purge(&self.removed_colliders, is_doomed, |pair| self.touches.cut(pair, &mut self.bodies, colliders));
            self.broad_phase.crowd.forget_retired(colliders);
        }
        self.colliders.free(&mut self.removed_colliders);
        self.refresh_index();
        for id in self.removed_bodies.drain(..) {
            self.bodies.remove(id);
        }
    }

    pub fn refresh_index(&mut self) {
        self.broad_phase.refresh(&Workers::ALONE);
        self.tile_maps.refresh();
    }

    /// Makes queries find `body` where it has been moved to. [`Self::refresh_index`] must follow.
    pub fn index_body(&mut self, body: BodyId) {
        for place in 0..self.colliders.of_body(body).len() {
            self.index_collider(self.colliders.of_body(body)[place]);
        }
    }

    /// Must follow a change to the collider, or to its body's kind, size or links.
    fn categorize(&mut self, id: ColliderId) {
        if !id.is_static() {
            let collider: &Collider = &self.colliders[id];
            self.broad_phase
                .moving
                .categorize(id.index(), Categories::of_collider(collider, &self.bodies[collider.spec.body]));
        }
    }

    pub(super) fn categorize_body(&mut self, body: BodyId) {
        for place in 0..self.colliders.of_body(body).len() {
            self.categorize(self.colliders.of_body(body)[place]);
        }
    }

    /// A tree's bounds must also hold the proxy, which lasts until the next step renews it.
    pub(in crate::engine) fn index_collider(&mut self, id: ColliderId) {
        let collider = &self.colliders[id];
        if let Some(bounds) =
            collider.outgrown(&self.bodies[collider.spec.body]).filter(|_| !self.colliders.is_retired(id))
        {
            self.broad_phase.index_of(id).set(id.index(), bounds);
        }
    }
}
