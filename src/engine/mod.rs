//! The simulation, with no ECS in it. Lengths are in `Transform` units and world space.

/// A macro, since a method would borrow the parts that change meanwhile too.
macro_rules! view {
    ($engine:ident) => {
        $crate::engine::broad_phase::QueryView {
            bodies: &$engine.bodies,
            colliders: &$engine.colliders,
            broad_phase: &$engine.broad_phase,
            tile_maps: &$engine.tile_maps,
            level: $engine.level.unwrap_or(fearless_simd::Level::baseline()),
        }
    };
}

mod body;
mod broad_phase;
mod ccd;
mod collider;
mod constraint;
mod contact;
mod edit;
#[cfg(feature = "fluids")]
mod fluid;
mod parallel;
mod query;
mod simd;
mod sleep;
mod snapshot;
mod solver;
mod time_step;

use fearless_simd::Level;
use macro_rules_attribute::macro_rules_derive;

pub(crate) use body::{Accelerations, Body, BodyId, BodyKind, BodyLimits, Extents, SleepStates, StepInput};
use body::{Bodies, BodyRows, cancel_blocked_steering};
use broad_phase::{BroadPhase, NewPairs, QueryView, TileMaps};
pub(crate) use broad_phase::{CROWD_SIZE, CellKind, MapId, MapSpec, Wanted};
pub(crate) use ccd::Crush;
use ccd::{Corrections, SweptWorld};
use collider::Colliders;
pub(crate) use collider::{
    ColliderId, ColliderLabel, ColliderSpec, LayerFilter, Material, MixRule, PieceId, Placed, Roles, SortKey,
};
use constraint::Links;
pub(crate) use constraint::{DistanceKind, End, LinkId, LinkSpec, LinkType};
use contact::{ContactFilter, ContactPairs, DisabledContacts, TouchLog};
pub(crate) use contact::{ContactMaterial, ContactReport, TouchChange};
#[cfg(feature = "fluids")]
use fluid::Fluids;
#[cfg(feature = "fluids")]
pub(crate) use fluid::{
    FieldKind, FluidField, FluidId, FluidSpec, MAX_PARTICLES, Nozzle, Particle, Region, Scale, TooMany,
};
pub(crate) use parallel::{Columns, SharedSlots, WorkerPool, Workers};
#[cfg(test)]
pub(crate) use parallel::{SEEN_BY_HELPERS, note_if_a_helper};
#[cfg(feature = "inspector")]
pub(crate) use query::PairDiagnosis;
pub(crate) use query::QueryHit;
use sleep::Sleep;
use solver::{Solver, Substeps};
use time_step::Moment;
pub(crate) use time_step::{FARTHEST, MAX_SUBSTEPS, Step, StepSettings};

use crate::{
    geometry::Aabb,
    state::{Scratch, impl_state},
};

/// Without the feature, the engine has none.
#[cfg(not(feature = "fluids"))]
type Fluids = Scratch<()>;

/// Everything that lasts from one step to the next.
#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct Engine {
    bodies: Bodies,
    colliders: Colliders,
    links: Links,
    tile_maps: TileMaps,
    broad_phase: BroadPhase,
    pairs: ContactPairs,
    disabled_contacts: DisabledContacts,
    solver: Solver,
    sleep: Sleep,
    pub fluids: Fluids,
    pub touches: TouchLog,
    /// Those of the last step, until the bridge takes them.
    pub crushes: Vec<Crush>,
    /// Slots that pairs may still name, which [`Self::purge`] frees.
    removed_bodies: Vec<BodyId>,
    removed_colliders: Vec<ColliderId>,
    /// The instruction set for queries, once the settings have been read.
    pub level: Scratch<Option<Level>>,
}

impl Engine {
    /// The first half of a step: finds the contacts that the bodies' intended moves may need. Returns a member of a crowd
    /// that has just formed.
    pub fn collide(&mut self, step: &Step, workers: &Workers) -> Option<ColliderLabel> {
        self.links.arrange(&self.bodies);
        self.update_sleep(step);
        self.solver.rows.bring_to_rest(&self.sleep.fell_asleep);
        self.links.aim_colliders(&mut self.bodies, &mut self.colliders);
        self.colliders.follow_bodies(&self.bodies, step, workers);
        self.tile_maps.lend(&mut self.colliders, &self.broad_phase.moving, step, workers);
        self.colliders.stand_statics(step);
        let new_crowd: Option<ColliderLabel> = self.add_new_pairs(step, workers);
        let filter =
            ContactFilter { view: view!(self), disabled_contacts: &self.disabled_contacts, links: &self.links, step };
        self.pairs.update_contacts(&filter, workers);
        self.disabled_contacts.clear();
        self.colliders.settle();
        new_crowd
    }

    /// The second half: moves the bodies as far as their contacts and links allow.
    pub fn solve(&mut self, step: &Step, workers: &Workers) {
        sleep::wake_touched(&mut self.bodies, &mut self.pairs, &self.colliders);
        #[cfg(feature = "fluids")]
        self.wake_fluids(step, workers);
        self.bodies.find_awake_spans();
        // A hook has killed a link, too late for the narrow phase to hear of it.
        if self.links.edits.any() {
            self.pairs.near.forget_clearances();
            self.links.arrange(&self.bodies);
        }
        self.pairs.arrange(&self.bodies, step, workers);
        #[cfg(feature = "fluids")]
        self.fluids.meet_links(&self.links, view!(self));
        #[cfg(feature = "fluids")]
        let ballast = self.fluids.add_ballast(&mut self.bodies);
        #[cfg(feature = "fluids")]
        self.solver.note_new_masses(ballast.is_any());
        #[cfg(feature = "fluids")]
        let coupled =
            |moment: Moment, rows: &mut BodyRows| self.fluids.take_turn(moment, rows, view!(self), step, workers);
        #[cfg(not(feature = "fluids"))]
        let coupled = |_: Moment, _: &mut BodyRows| {};
        let Substeps { mut blocks, deep } =
            self.solver.run_substeps(&self.bodies, &mut self.pairs.graph, &mut self.links, coupled, step, workers);
        let swept = SweptWorld {
            view: view!(self),
            disabled_contacts: &self.disabled_contacts,
            graph: &self.pairs.graph,
            deep: &deep,
        };
        let Corrections { bodies: corrected, swept_touches, crushes, .. } =
            swept.keep_solids_apart(&mut self.solver, &mut self.links, step, workers);
        self.crushes = crushes;
        #[cfg(feature = "fluids")]
        self.fluids.end_step(&self.solver.rows, view!(self), step, workers);
        let rows: &mut BodyRows = &mut self.solver.rows;
        blocks.extend(self.touches.review(
            (&mut self.pairs, swept_touches),
            rows,
            (&self.bodies, &self.colliders),
            step,
            workers,
        ));
        cancel_blocked_steering(&mut self.bodies, blocks, rows);
        let strays =
            self.solver.store_bodies(&mut self.bodies, &self.colliders, &self.pairs.graph, &corrected, step, workers);
        #[cfg(feature = "fluids")]
        self.solver.note_new_masses(ballast.remove(&mut self.bodies));
        sleep::wake_marked_islands(&mut self.bodies, &mut self.pairs, &self.colliders);
        self.refit_broad_phase(strays, workers);
        self.pairs.set_aside_sleeping(&self.bodies, &self.colliders);
        self.recall_idle_cells();
    }

    #[cfg(not(feature = "fluids"))]
    fn update_sleep(&mut self, step: &Step) {
        self.sleep.update(&mut self.bodies, &mut self.pairs, (&self.colliders, &self.links), &[], step);
    }

    /// An island of fluid sleeps with the bodies that it touches.
    #[cfg(feature = "fluids")]
    fn update_sleep(&mut self, step: &Step) {
        let (islands, attachments) =
            if self.sleep.is_search_due(step) { self.fluids.find_islands() } else { Default::default() };
        self.sleep.update(&mut self.bodies, &mut self.pairs, (&self.colliders, &self.links), &attachments, step);
        self.fluids.put_to_sleep(islands, attachments, &self.bodies);
    }

    /// Afterwards no fluid touches a body unless both are awake, or both asleep.
    #[cfg(feature = "fluids")]
    fn wake_fluids(&mut self, step: &Step, workers: &Workers) {
        loop {
            if self.fluids.wake_bodies(&mut self.bodies) {
                sleep::wake_touched(&mut self.bodies, &mut self.pairs, &self.colliders);
            }
            if !self.fluids.wake_approached(view!(self), step, workers) {
                return;
            }
        }
    }

    /// Returns a member of a crowd that has just formed.
    fn add_new_pairs(&mut self, step: &Step, workers: &Workers) -> Option<ColliderLabel> {
        let had_a_crowd: bool = !self.broad_phase.crowd.is_empty();
        let NewPairs { pairs, crowded } = self.broad_phase.find_new_pairs(&self.colliders, step, workers);
        let BroadPhase { crowd, moving, .. } = &mut self.broad_phase;
        if !crowded.is_empty() {
            self.pairs.purge(
                &crowded,
                |ids| crowd.parts(ids),
                |pair| self.touches.cut(pair, &mut self.bodies, &self.colliders),
            );
        }
        self.pairs.near.add(pairs);
        self.pairs.near.add(crowd.admit(&mut self.bodies, &self.colliders, moving, step.settings.level));
        crowded.first().filter(|_| !had_a_crowd).map(|&id| self.colliders[id].spec.label)
    }

    /// Makes queries find the colliders where the step has left them. `strays` have left their proxies.
    fn refit_broad_phase(&mut self, strays: Vec<(ColliderId, Aabb)>, workers: &Workers) {
        for (id, bounds) in strays {
            self.broad_phase.moving.set(id.index(), bounds);
        }
        for half in self.links.aim_colliders(&mut self.bodies, &mut self.colliders) {
            self.index_collider(half);
        }
        self.broad_phase.refresh(workers);
    }

    fn level(&self) -> Level {
        self.level.unwrap_or(Level::baseline())
    }

    fn view(&self) -> QueryView<'_> {
        view!(self)
    }

    /// How many threads the bodies, pairs and links that are awake can keep busy.
    pub fn threads(&self, step: &Step) -> usize {
        let awake = self.bodies.awake_count();
        let work: usize = awake + self.pairs.awake_count() + self.link_count().min(2 * awake);
        #[cfg(feature = "fluids")]
        let work: usize = work + self.fluids.awake().len();
        step.threads_for(work)
    }
}
