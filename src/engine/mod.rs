//! The simulation, with no ECS in it. Lengths are in `Transform` units and world space.

#[cfg(feature = "inspector")]
mod acquaintance;
mod bodies;
mod body;
mod broad_phase;
mod ccd;
mod collider;
mod constraint;
mod course;
mod crowd;
mod disjoint_sets;
mod driven;
mod graph;
mod index;
mod label;
mod lanes;
mod pairs;
mod queries;
mod real;
mod reckoning;
mod rewind;
mod scenery;
mod shared;
mod slab;
mod sleep;
mod solver;
mod spans;
mod spec;
mod step;
mod tile_maps;
mod tree;

#[cfg(feature = "inspector")]
pub(crate) use acquaintance::Acquaintance;
use bodies::Bodies;
pub(crate) use bodies::{BodyId, Slumber};
pub(crate) use body::{Body, Bulk, Control, Drive, Kind, Pulls};
use broad_phase::BroadPhase;
use ccd::Corrections;
pub(crate) use ccd::Crush;
pub(crate) use collider::ColliderId;
use collider::Colliders;
use constraint::Links;
pub(crate) use constraint::{DistanceKind, End, Freedom, JointKind, JointRule, LinkId, LinkSpec, Motor, Rule, Spring};
pub(crate) use crowd::CRUSH;
pub(crate) use label::{Label, Order, PieceId};
use pairs::{Pairs, Screen, TouchLog, Waivers};
pub(crate) use pairs::{Report, TouchChange, Tweak};
pub(crate) use queries::{FARTHEST, Meeting};
pub(crate) use rewind::{
    Checksum, Heft, PAGE, Paged, Pages, Rename, Renames, Rewind, SavedEngine, heft_fields, rename_fields, rewind,
};
pub(crate) use scenery::Placed;
use scenery::Scenery;
pub(crate) use shared::{Columns, Crew, SharedSlots, Team};
pub(crate) use slab::{SavedSlab, Slab};
use sleep::Sleep;
use solver::Solver;
pub(crate) use spec::{Blend, ColliderSpec, Filter, Material, Roles};
pub(crate) use step::{MAX_SUBSTEPS, Step, StepSettings};
use tile_maps::TileMaps;
pub(crate) use tile_maps::{CellKind, MapId, MapSpec};

use crate::geometry::MassProperties;

/// Everything that lasts from one step to the next.
#[derive(Default)]
pub(crate) struct Engine {
    bodies: Bodies,
    colliders: Colliders,
    links: Links,
    tile_maps: TileMaps,
    broad_phase: BroadPhase,
    pairs: Pairs,
    waivers: Waivers,
    solver: Solver,
    sleep: Sleep,
    pub touches: TouchLog,
    /// Those of the last step, until the bridge takes them.
    pub crushes: Vec<Crush>,
    /// Slots that pairs may still name, which [`Self::purge`] frees.
    removed_bodies: Vec<BodyId>,
    removed_colliders: Vec<ColliderId>,
}

impl Engine {
    /// Finds the contacts that the bodies' intended moves may need. Returns a member of a crowd that has just formed.
    pub fn collide(&mut self, step: &Step, team: &Team) -> Option<Label> {
        sleep::revive_edited_statics(&self.colliders, &mut self.bodies, &mut self.pairs);
        sleep::wake_roused(&mut self.bodies, &mut self.pairs);
        self.sleep.lull_still_islands(&mut self.bodies, &mut self.pairs, &self.links, step);
        self.sleep.lulled.iter().for_each(|&body| self.solver.rows.bring_to_rest(body));
        self.aim_sheaths();
        self.colliders.follow_bodies(&self.bodies, step, team);
        self.tile_maps.lend(&mut self.colliders, &self.broad_phase.moving, step, team);
        self.colliders.stand_statics(step);
        let mut found = self.broad_phase.find_new_pairs(&self.colliders, step, team);
        let crowded = self.set_aside_crowded(&mut found);
        self.pairs.near.add(found);
        self.admit_crowded();
        let (screen, pairs, _) = self.screened(step);
        pairs.update_contacts(&screen, team);
        self.waivers.clear();
        self.colliders.settle();
        crowded
    }

    /// Follows the last [`Self::answer`] of a step.
    pub fn close_questions(&mut self, step: &Step) {
        self.waivers.sort();
        self.pairs.drop_shadowed(&self.colliders, step);
    }

    /// Moves the bodies through the step, as far as their contacts allow.
    pub fn solve(&mut self, step: &Step, team: &Team) {
        sleep::wake_touched(&mut self.bodies, &mut self.pairs);
        self.bodies.find_awake_spans();
        self.links.arrange(&self.bodies);
        self.pairs.arrange(&self.bodies, step, team);
        let (mut blocks, deep) =
            self.solver.run_substeps(&self.bodies, &mut self.pairs.graph, &mut self.links, step, team);
        let Corrections { bodies: corrected, brushes, .. } = self.keep_solids_apart(&deep, step, team);
        let (bodies, colliders, rows) = (&mut self.bodies, &self.colliders, &mut self.solver.rows);
        blocks.extend(self.touches.review((&mut self.pairs, brushes), rows, (bodies, colliders), step, team));
        driven::charge_blocks_to_drives(bodies, blocks, rows);
        let mut strays = self.solver.store_bodies(bodies, colliders, &self.pairs.graph, step, team);
        for &body in &corrected {
            if bodies.is_asleep(body) {
                self.solver.store_struck(body, (bodies, colliders), step, &mut strays);
            }
        }
        for body in corrected.into_iter().chain(self.solver.sensitive_bodies()) {
            bodies[body].jolted = true;
        }
        sleep::wake_roused(bodies, &mut self.pairs);
        strays.into_iter().for_each(|(id, bounds)| self.broad_phase.moving.set(id.index(), bounds));
        self.aim_sheaths().into_iter().for_each(|half| self.index_collider(half));
        self.broad_phase.refresh(team);
        self.pairs.shelve_idle(&self.bodies, &self.colliders);
        self.recall_idle_cells();
    }

    /// How many threads the bodies, pairs and links that are awake can keep busy.
    pub fn threads(&self, step: &Step) -> usize {
        let awake = self.bodies.awake_count();
        step.threads_for(awake + self.pairs.awake_count() + self.link_count().min(2 * awake))
    }

    /// A view of the level, beside the parts that change while it is looked at.
    fn screened<'a>(&'a mut self, step: &'a Step) -> (Screen<'a>, &'a mut Pairs, &'a mut Solver) {
        let Self { bodies, colliders, broad_phase, tile_maps, waivers, links, pairs, solver, .. } = self;
        (Screen { scenery: Scenery { bodies, colliders, broad_phase, tile_maps }, waivers, links, step }, pairs, solver)
    }

    /// The contacts that wait for [`Self::answer`], between [`Self::collide`] and [`Self::solve`].
    pub fn questions(&self) -> impl Iterator<Item = (u32, [&ColliderSpec; 2], Report, Tweak)> {
        (0..).zip(&self.pairs.loose).filter(|(_, pair)| pair.questioned).map(|(index, pair)| {
            let specs = pair.colliders.map(|id| &self.colliders[id].spec);
            (index, specs, pair.report(&self.bodies, 0.0), pair.contact.tweak())
        })
    }

    /// `None` drops the contact for this step.
    pub fn answer(&mut self, question: u32, tweak: Option<Tweak>) {
        let pair = &mut self.pairs.loose[question as usize];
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
        self.pairs.loose[question as usize].closing_speed(&self.bodies, step)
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

    /// Makes room for new entities at once, since growing by halves takes much of a level's loading.
    /// Returns how many of the bodies would take new slots.
    pub fn reserve(&mut self, bodies: usize, moving_colliders: usize, static_colliders: usize) -> usize {
        self.colliders.reserve(moving_colliders, static_colliders);
        self.bodies.reserve(bodies)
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
        self.broad_phase.index_of(id).remove(id.index());
        self.removed_colliders.push(id);
    }

    /// Forgets the pairs of all that was removed, in one pass, frees the slots, and refreshes the trees.
    pub fn purge(&mut self) {
        if !self.removed_colliders.is_empty() {
            let colliders = &self.colliders;
            let is_doomed =
                |[first, second]: [ColliderId; 2]| colliders.is_retired(first) | colliders.is_retired(second);
            self.pairs.purge(is_doomed, |pair| self.touches.cut(pair, &mut self.bodies, colliders));
            self.broad_phase.crowd.forget_retired(colliders);
        }
        self.colliders.free(&mut self.removed_colliders);
        self.refresh_index();
        for id in self.removed_bodies.drain(..) {
            self.bodies.remove(id);
        }
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.count()
    }

    /// The pairs that the solver worked on: those that touch, or might have within the step.
    pub fn contact_count(&self) -> usize {
        self.pairs.graph.contact_count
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
