//! Adds, changes and removes bodies.

use crate::{
    engine::{
        Engine,
        body::{Body, BodyId, Bulk, Control, Slumber},
    },
    geometry::MassProperties,
};

impl Engine {
    pub fn add_body(&mut self) -> BodyId {
        self.bodies.insert()
    }

    /// Makes room for new entities at once, since growing by halves takes much of a level's loading.
    /// Returns how many of the bodies would take new slots.
    pub fn reserve(&mut self, bodies: usize, moving_colliders: usize, static_colliders: usize) -> usize {
        self.colliders.reserve(moving_colliders, static_colliders);
        self.bodies.reserve(bodies)
    }

    pub fn configure_body(&mut self, id: BodyId, mass: MassProperties, bulk: Bulk, control: Control) {
        let body = &mut self.bodies[id];
        let as_an_end = |body: &Body| (body.lightness, body.extra().center, body.girth == f32::INFINITY);
        let before = as_an_end(body);
        if body.configure(mass, bulk, control) {
            body.jolted = true;
            self.solver.reweigh |= !body.is_new();
            self.links.stale |= body.links > 0 && before != as_an_end(body);
            self.bodies.rouse(id);
        }
    }

    /// The bodies to change by slot, beside a way to tell which are asleep.
    pub fn bodies_mut(&mut self) -> (&mut [Body], Slumber<'_>) {
        self.bodies.split()
    }

    /// A change to a sleeping body must come with [`Self::rouse`].
    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.bodies[id]
    }

    /// Wakes the body's island by the next [`Self::collide`].
    pub fn rouse(&mut self, id: BodyId) {
        self.bodies.rouse(id);
    }

    pub fn rouse_all(&mut self) {
        self.bodies.rouse_all();
    }

    /// The body's colliders must be removed too, and [`Self::purge`] must follow.
    pub fn remove_body(&mut self, id: BodyId) {
        self.bodies.rouse(id);
        self.removed_bodies.push(id);
    }
}
