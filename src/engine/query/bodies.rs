//! Bodies by their ids, and how many there are of each thing.

use crate::engine::{
    Engine,
    body::{Body, BodyId},
};

impl Engine {
    #[inline]
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id]
    }

    #[inline]
    pub fn is_asleep(&self, id: BodyId) -> bool {
        self.bodies.is_asleep(id)
    }

    /// Whether it sleeps, and nothing has asked to wake it.
    pub fn stays_asleep(&self, id: BodyId) -> bool {
        self.bodies.stays_asleep(id) && !self.bodies[id].displaced
    }

    /// Whether it is the static world, or kinematic.
    #[inline]
    pub fn is_immovable(&self, id: BodyId) -> bool {
        self.view().is_immovable(id)
    }

    /// The bodies that are awake, or fell asleep in the last step.
    pub fn recently_awake(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.awake().chain(self.sleep.fell_asleep.iter().copied().filter(|&id| self.is_asleep(id)))
    }

    pub fn body_count(&self) -> usize {
        self.bodies.count()
    }

    pub fn sleeping_count(&self) -> usize {
        self.bodies.count() - self.bodies.awake_count()
    }

    pub fn collider_count(&self) -> usize {
        self.colliders.moving.len() + self.colliders.statics.len() - self.tile_maps.lent + self.tile_maps.count()
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.count()
    }

    /// The pairs that the solver worked on: those that touch, or might have within the step.
    pub fn contact_count(&self) -> usize {
        self.pairs.graph.contact_count
    }
}
