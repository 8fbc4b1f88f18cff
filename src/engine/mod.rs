//! The simulation, with no ECS in it. Lengths are in `Transform` units and world space.

mod bodies;
mod body;
mod broad_phase;
mod collider;
mod contact;
mod driven;
mod guard;
mod label;
mod lanes;
mod links;
mod pair;
mod queries;
mod scenery;
mod screen;
mod shadows;
mod shared;
mod slab;
mod sleep;
mod solver;
mod spec;
mod step;
mod tile_maps;
mod touch;
mod tree;

pub(crate) use bodies::BodyId;
pub(crate) use body::{Body, Bulk, Control, Drive, Kind};
pub(crate) use collider::ColliderId;
pub(crate) use contact::Tweak;
pub(crate) use label::{Label, Order, PieceId};
pub(crate) use links::{DistanceKind, End, Freedom, JointRule, LinkId, LinkSpec, Rule, Spring};
pub(crate) use queries::{FARTHEST, Meeting};
pub(crate) use scenery::Placed;
pub(crate) use spec::{Blend, ColliderSpec, Filter, Material, Roles};
pub(crate) use step::{Step, StepSettings};
pub(crate) use tile_maps::{CellKind, MapId, MapSpec};
pub(crate) use touch::{Report, TouchChange};

use bodies::Bodies;
use broad_phase::BroadPhase;
use collider::Colliders;
use links::Links;
use pair::{Pair, Pending};
use scenery::Scenery;
use screen::{Screen, Waivers};
use shared::Team;
use slab::Slab;
use sleep::Sleep;
use solver::Solver;
use tile_maps::TileMaps;
use touch::TouchLog;

/// Everything that lasts from one step to the next.
#[derive(Clone, Default)]
pub(crate) struct Engine {
    bodies: Bodies,
    colliders: Colliders,
    links: Links,
    tile_maps: TileMaps,
    broad_phase: BroadPhase,
    /// Every two colliders, not both static, whose padded bounds overlap and whose filters agree.
    /// Those with no body awake are in `sleep`.
    pairs: Vec<Pair>,
    pending: Pending,
    waivers: Waivers,
    solver: Solver,
    sleep: Sleep,
    pub touches: TouchLog,
    /// Slots that pairs may still name, which [`Self::purge`] frees.
    removed_bodies: Vec<BodyId>,
    removed_colliders: Vec<ColliderId>,
}

impl Engine {
    /// Finds the contacts that the bodies' intended moves may need.
    pub fn collide(&mut self, step: &Step) {
        self.sleep.revive_edited_statics(&self.colliders, &mut self.bodies, &mut self.pairs);
        self.sleep.wake_roused(&mut self.bodies, &mut self.pairs);
        self.sleep.lull_still_islands(&mut self.bodies, &self.pairs, &self.links, step);
        self.aim_sheaths();
        Team::assemble(step.threads_for(self.bodies.awake_count() + self.pairs.len()), |team| {
            self.colliders.follow_bodies(&self.bodies, step, team);
            self.tile_maps.lend(&mut self.colliders, &self.broad_phase.moving, step, team);
            self.colliders.stand_statics(step);
            self.broad_phase.add_new_pairs(&self.colliders, &mut self.pairs, step, team);
            let (screen, pairs, _) = self.screened(step);
            self.pending = pair::update_contacts(pairs, &screen, team);
        });
        self.waivers.clear();
        self.colliders.settle();
    }

    /// Follows the last [`Self::answer`] of a step.
    pub fn close_questions(&mut self, step: &Step) {
        self.waivers.sort();
        shadows::drop_shadowed(&mut self.pairs, &self.pending.rushing, &self.colliders, step);
    }

    /// Moves the bodies through the step, as far as their contacts allow.
    pub fn solve(&mut self, step: &Step) {
        self.sleep.wake_touched(&mut self.bodies, &mut self.pairs);
        self.links.arrange(&self.bodies);
        Team::assemble(step.threads_for(self.bodies.awake_count() + self.pairs.len()), |team| {
            let mut blocks = self.solver.run_substeps(&self.bodies, &mut self.pairs, &mut self.links, step, team);
            let (screen, pairs, solver) = self.screened(step);
            let jolted = guard::keep_out_of_statics(solver, pairs, &screen, team);
            blocks.extend(self.touches.review(
                &mut self.pairs,
                &self.solver,
                &self.bodies,
                &self.colliders,
                step,
                team,
            ));
            driven::charge_blocks_to_drives(&mut self.bodies, blocks);
            let strays = self.solver.store_bodies(&mut self.bodies, step, team);
            jolted.into_iter().for_each(|body| self.bodies[body].jolted = true);
            strays.into_iter().for_each(|body| self.index_body(body));
        });
        self.aim_sheaths().into_iter().for_each(|half| self.index_collider(half));
        self.refresh_index();
        self.sleep.shelve_idle_pairs(&self.bodies, &mut self.pairs);
        self.recall_idle_cells();
    }

    /// A view of the level, beside the parts that change while it is looked at.
    fn screened<'a>(&'a mut self, step: &'a Step) -> (Screen<'a>, &'a mut [Pair], &'a mut Solver) {
        let Self { bodies, colliders, broad_phase, tile_maps, waivers, links, pairs, solver, .. } = self;
        (Screen { scenery: Scenery { bodies, colliders, broad_phase, tile_maps }, waivers, links, step }, pairs, solver)
    }

    /// The contacts that wait for [`Self::answer`], between [`Self::collide`] and [`Self::solve`].
    pub fn questions(&self) -> impl Iterator<Item = (u32, [&ColliderSpec; 2], Report, Tweak)> {
        self.pending.questioned.iter().map(|&index| {
            let pair = &self.pairs[index as usize];
            (
                index,
                pair.colliders.map(|id| &self.colliders[id].spec),
                pair.report(&self.bodies, 0.0),
                pair.contact.tweak(),
            )
        })
    }

    /// `None` drops the contact for this step.
    pub fn answer(&mut self, question: u32, tweak: Option<Tweak>) {
        let pair = &mut self.pairs[question as usize];
        match tweak {
            Some(tweak) => pair.contact.apply_tweak(tweak),
            None => {
                pair.point_count = 0;
                self.waivers.add(pair.colliders.map(|id| &self.colliders[id].spec));
            }
        }
    }

    /// How fast the bodies of a question's contact are closing.
    pub fn approach_speed(&self, question: u32, step: &Step) -> f32 {
        self.pairs[question as usize].closing_speed(&self.bodies, step)
    }

    pub fn add_body(&mut self) -> BodyId {
        self.bodies.insert()
    }

    #[inline]
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id]
    }

    /// A change to a sleeping body must come with [`Self::rouse`].
    #[inline]
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.bodies[id]
    }

    #[inline]
    pub fn is_asleep(&self, id: BodyId) -> bool {
        self.bodies.is_asleep(id)
    }

    /// The bodies that are awake, or fell asleep in the last step.
    pub fn stirring(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.awake().chain(self.sleep.lulled.iter().copied().filter(|&id| self.is_asleep(id)))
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

    /// [`Self::purge`] must follow, as it must any change to a collider.
    pub fn add_collider(&mut self, spec: ColliderSpec) -> ColliderId {
        self.bodies.rouse(spec.body);
        let id = self.colliders.insert(spec, true);
        self.index_collider(id);
        id
    }

    /// `spec` must name the body that the collider already has.
    pub fn change_collider(&mut self, id: ColliderId, spec: ColliderSpec) {
        if self.colliders[id].spec != spec {
            self.bodies.rouse(spec.body);
            self.colliders.change(id, spec);
            self.index_collider(id);
        }
    }

    pub fn remove_collider(&mut self, id: ColliderId) {
        self.bodies.rouse(self.colliders[id].spec.body);
        self.colliders.retire(id);
        self.broad_phase.tree_of(id).remove(id.index());
        self.removed_colliders.push(id);
    }

    /// Forgets the pairs of all that was removed, in one pass, frees the slots, and refreshes the trees.
    pub fn purge(&mut self) {
        if !self.removed_colliders.is_empty() {
            for pairs in [&mut self.pairs, &mut self.sleep.shelved] {
                pair::swap_remove_if(pairs, |pair| {
                    let doomed = pair.colliders.into_iter().any(|id| self.colliders.is_retired(id));
                    if doomed {
                        if pair.color.is_some() {
                            pair.bodies.into_iter().for_each(|body| self.bodies.rouse_if_asleep(body));
                        }
                        self.solver.graph.release_color(pair);
                        self.touches.end(pair, &self.bodies, &self.colliders);
                    }
                    doomed
                });
            }
        }
        self.colliders.free(&mut self.removed_colliders);
        self.refresh_index();
        for id in self.removed_bodies.drain(..) {
            self.bodies.remove(id);
        }
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.len() + self.sleep.shelved.len()
    }

    /// The pairs that the solver worked on: those that touch, or might have within the step.
    pub fn contact_count(&self) -> usize {
        self.solver.graph.contact_count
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
}
