//! The simulation, with no ECS in it. Lengths are in `Transform` units and world space.

mod body;
mod broad_phase;
mod collider;
mod lanes;
mod pair;
mod shared;
mod slab;
mod solver;
mod step;
mod tree;

pub(crate) use body::{Body, BodyId, Drive};
pub(crate) use collider::{ColliderId, ColliderSpec};
pub(crate) use step::{Step, StepSettings};

use broad_phase::BroadPhase;
use collider::Colliders;
use pair::Pair;
use shared::Team;
use slab::Slab;
use solver::Solver;

/// Everything that lasts from one step to the next.
#[derive(Clone)]
pub(crate) struct Engine {
    bodies: Slab<Body>,
    colliders: Colliders,
    broad_phase: BroadPhase,
    /// Every two colliders, not both static, whose padded bounds overlap.
    pairs: Vec<Pair>,
    solver: Solver,
    /// Slots that pairs may still name, which [`Self::purge`] frees.
    removed_bodies: Vec<BodyId>,
    removed_colliders: Vec<ColliderId>,
}

impl Default for Engine {
    fn default() -> Self {
        let mut bodies = Slab::default();
        bodies.insert(Body::default());
        Self {
            bodies,
            colliders: Colliders::default(),
            broad_phase: BroadPhase::default(),
            pairs: Vec::new(),
            solver: Solver::default(),
            removed_bodies: Vec::new(),
            removed_colliders: Vec::new(),
        }
    }
}

impl Engine {
    /// Finds the contacts that the bodies' intended moves may need.
    pub fn collide(&mut self, step: &Step) {
        let work = self.colliders.moving.len() + self.pairs.len();
        Team::assemble(step.threads_for(work), |team| {
            self.colliders.follow_bodies(&self.bodies, step, team);
            self.broad_phase.add_new_pairs(&self.colliders, &mut self.pairs, step, team);
            pair::update_contacts(&mut self.pairs, &self.colliders, step, team);
        });
        self.colliders.settle_statics();
    }

    /// Moves the bodies through the step, as far as their contacts allow.
    pub fn solve(&mut self, step: &Step) {
        let work = self.bodies.len() + self.pairs.len();
        Team::assemble(step.threads_for(work), |team| {
            self.solver.solve(self.bodies.slots_mut(), &mut self.pairs, step, team);
        });
    }

    pub fn add_body(&mut self) -> BodyId {
        BodyId(self.bodies.insert(Body::default()))
    }

    #[inline]
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id.0]
    }

    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.bodies[id.0]
    }

    /// The body's colliders must be removed too, and [`Self::purge`] must follow.
    pub fn remove_body(&mut self, id: BodyId) {
        self.removed_bodies.push(id);
    }

    pub fn add_collider(&mut self, spec: ColliderSpec) -> ColliderId {
        self.colliders.insert(spec)
    }

    /// `spec` must name the body that the collider already has.
    pub fn change_collider(&mut self, id: ColliderId, spec: ColliderSpec) {
        self.colliders.change(id, spec);
    }

    /// [`Self::purge`] must follow before the next [`Self::collide`] or [`Self::solve`].
    pub fn remove_collider(&mut self, id: ColliderId) {
        self.colliders.retire(id);
        self.broad_phase.remove(id);
        self.removed_colliders.push(id);
    }

    /// Forgets the pairs of all that was removed, in one pass, and frees the slots.
    pub fn purge(&mut self) {
        if !self.removed_colliders.is_empty() {
            let retired = |id: ColliderId| self.colliders[id].is_retired();
            self.solver.graph.remove_pairs(&mut self.pairs, |pair| pair.colliders.into_iter().any(retired));
        }
        for id in self.removed_colliders.drain(..) {
            self.colliders.free(id);
        }
        for id in self.removed_bodies.drain(..) {
            self.bodies.remove(id.0);
        }
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    /// The pairs that the solver works on: those that touch, or may within the step.
    pub fn contact_count(&self) -> usize {
        self.solver.graph.contact_count
    }

    pub fn body_count(&self) -> usize {
        self.bodies.len() - 1
    }

    pub fn collider_count(&self) -> usize {
        self.colliders.moving.len() + self.colliders.statics.len()
    }
}
