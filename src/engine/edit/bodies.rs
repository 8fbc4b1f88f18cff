//! Adds, changes and removes bodies.

use crate::{
    engine::{
        Engine,
        body::{Body, BodyId, BodyLimits, Extents, SleepStates},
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

    pub fn configure_body(&mut self, id: BodyId, mass: MassProperties, bulk: Extents, control: BodyLimits) {
        let body = &mut self.bodies[id];
        let as_an_end = |body: &Body| (body.inverse_mass, body.extra().center, body.min_extent == f32::INFINITY);
        let before = as_an_end(body);
        let was_pinned: bool = body.is_pinned();
        if body.configure(mass, bulk, control) {
            body.needs_new_contacts = true;
            self.solver.note_new_masses(!body.is_new());
            if body.links > 0 && before != as_an_end(body) {
                self.links.edits.note_body(id, was_pinned || body.is_pinned());
            }
            self.bodies.wake(id);
            self.categorize_body(id);
        }
    }

    /// The bodies to change by slot, beside a way to tell which are asleep. If some are `listed`, only those may be changed.
    pub fn bodies_mut(&mut self, listed: Option<&[BodyId]>) -> (&mut [Body], SleepStates<'_>) {
        self.bodies.split(listed)
    }

    /// A change to a sleeping body must come with [`Self::wake`].
    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.bodies[id]
    }

    /// Wakes the body's island by the next [`Self::collide`].
    pub fn wake(&mut self, id: BodyId) {
        self.bodies.wake(id);
    }

    pub fn wake_all(&mut self) {
        self.bodies.wake_all();
        #[cfg(feature = "fluids")]
        self.fluids.wake_all();
    }

    /// The body's colliders must be removed too, and [`Self::purge`] must follow.
    pub fn remove_body(&mut self, id: BodyId) {
        self.bodies.wake(id);
        self.removed_bodies.push(id);
    }
}
