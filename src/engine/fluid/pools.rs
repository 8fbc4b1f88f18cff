//! Fluid that sleeps. Each island of still particles is set aside as a pool, which snapshots share.

use std::sync::Arc;

use bevy::math::Vec2;
use fearless_simd::Level;
use macro_rules_attribute::macro_rules_derive;

use super::{
    Fluids,
    confine::bounds_of_moves,
    grid::{self, KEY_X, KEY_Y},
    particle::Particle,
};
use crate::{
    engine::{
        body::{Bodies, BodyId, DisjointSets},
        broad_phase::{QueryView, SpatialIndex},
        parallel::Workers,
        sleep::Attachment,
        time_step::Step,
    },
    geometry::{Aabb, math::unrotate},
    state::{Slab, impl_state, impl_value},
};

/// A particle is still under this share of the speed of sound, which is 4 cm/s at the usual size.
pub(super) const STILL_SPEED: f32 = 1.0 / 1500.0;

/// How long every particle of an island must be still, in seconds. A lake's slosh is slow to turn.
const TIME_TO_SLEEP: f32 = 1.0;

/// A pool that wakes has this long to start moving.
const TIME_TO_STIR: f32 = 0.25;

impl Particle {
    fn stir(&mut self) {
        self.still_seconds = self.still_seconds.min(TIME_TO_SLEEP - TIME_TO_STIR);
    }
}

#[derive(Clone)]
#[macro_rules_derive(impl_value!)]
pub(super) struct Pool {
    /// Sorted.
    pub particles: Vec<Particle>,
    /// The bodies that it touches, which sleep as long as it does.
    bodies: Vec<BodyId>,
    first_expiry: f64,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct Pools {
    pub slab: Slab<Option<Arc<Pool>>>,
    tree: SpatialIndex,
    pub particle_count: usize,
    /// Counts the pools that came and went.
    pub epoch: u64,
    /// No particle in a pool expires before this, if any does.
    first_expiry: Option<f64>,
    /// The bodies' epoch in which those of all pools were last seen to sleep.
    bodies_as_of: u64,
    /// Where solids or fields have changed since the last step.
    disturbed: Vec<Aabb>,
}

impl Pools {
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Pool)> {
        (0..).zip(self.slab.slots()).filter_map(|(slot, pool)| Some((slot, &**pool.as_ref()?)))
    }

    /// Those whose bounds overlap `region`, in order.
    pub fn near(&self, region: Aabb, level: Level) -> impl Iterator<Item = (u32, &Pool)> {
        let mut slots: Vec<u32> = Vec::new();
        if self.particle_count > 0 {
            self.tree.visit(level, region, |slot| slots.push(slot));
        }
        slots.sort_unstable();
        slots.into_iter().filter_map(|slot| Some((slot, &**self.slab[slot].as_ref()?)))
    }
}

/// The runs of particles that may be within range of each other.
type Island = Vec<u32>;

impl Fluids {
    /// Has the fluid near `region` take part in the next step.
    pub fn disturb(&mut self, region: impl FnOnce() -> Aabb) {
        if self.count() > 0 {
            self.pools.disturbed.push(region());
        }
    }

    pub fn wake_all(&mut self) {
        self.wake(self.pools.iter().map(|(slot, _)| slot).collect());
        self.stir();
    }

    /// Keeps the awake particles from falling asleep before they have felt an edit.
    pub(super) fn stir(&mut self) {
        self.awake.iter_mut().for_each(Particle::stir);
    }

    fn find_pools(&self, region: Aabb, level: Level, is_wanted: impl Fn(&Particle) -> bool, slots: &mut Vec<u32>) {
        for (slot, Pool { particles, .. }) in self.pools.near(region, level) {
            let mut within = grid::within(particles, region, self.scale.range());
            if slots.last() != Some(&slot) && within.any(|index| is_wanted(&particles[index])) {
                slots.push(slot);
            }
        }
    }

    /// Returns whether there were any.
    pub(super) fn wake(&mut self, mut slots: Vec<u32>) -> bool {
        slots.sort_unstable();
        slots.dedup();
        for &slot in &slots {
            let Some(pool) = self.pools.slab[slot].take() else { continue };
            self.pools.slab.remove(slot);
            self.pools.tree.remove(slot);
            self.pools.particle_count -= pool.particles.len();
            self.pools.epoch += 1;
            self.woken_bodies.extend(&pool.bodies);
            // With no row, each is sorted in afresh.
            let stirred = |it: &Particle| Particle { still_seconds: TIME_TO_SLEEP - TIME_TO_STIR, row: 0, ..*it };
            self.awake.extend(pool.particles.iter().map(stirred));
        }
        !slots.is_empty()
    }

    /// Begins a step of `seconds`, and wakes the pools that edits have disturbed or in which a particle expires.
    pub fn age(&mut self, seconds: f32, level: Level) {
        self.clock += f64::from(seconds);
        let mut slots: Vec<u32> = Vec::new();
        for region in core::mem::take(&mut self.pools.disturbed) {
            let region: Aabb = region.grown(self.scale.range());
            self.find_pools(region, level, |_| true, &mut slots);
            for index in grid::within(&self.awake[..self.sorted], region, self.scale.range()).collect::<Vec<usize>>() {
                self.awake[index].stir();
            }
        }
        if self.pools.first_expiry.is_some_and(|first| first <= self.clock) {
            slots.extend(self.pools.iter().filter(|(_, pool)| pool.first_expiry <= self.clock).map(|(slot, _)| slot));
            let later = self.pools.iter().map(|(_, pool)| pool.first_expiry).filter(|&expiry| expiry > self.clock);
            self.pools.first_expiry = later.reduce(f64::min);
        }
        self.wake(slots);
    }

    /// Wakes the pools that a body or a particle may reach in this step. Returns whether there were any.
    pub(in crate::engine) fn wake_approached(&mut self, view: QueryView, step: &Step, workers: &Workers) -> bool {
        if self.pools.particle_count == 0 {
            return false;
        }
        let mut slots: Vec<u32> = Vec::new();
        if core::mem::replace(&mut self.pools.bodies_as_of, view.bodies.epoch) != view.bodies.epoch {
            let is_let_go = |pool: &Pool| pool.bodies.iter().any(|&body| !view.bodies.is_asleep(body));
            slots.extend(self.pools.iter().filter(|(_, pool)| is_let_go(pool)).map(|(slot, _)| slot));
        }
        for &id in view.bodies.awake().flat_map(|body| view.colliders.of_body(body)) {
            let collider = &view.colliders[id];
            let reach: f32 = self.scale.reach();
            let is_reached = |particle: &Particle| {
                let offset: Vec2 = -collider.offset_from(particle.position.as_vec2());
                let distance: f32 = collider.spec.shape.surface_near(unrotate(collider.axis, offset)).distance;
                distance < reach + collider.motion.length() + collider.motion_margin
                    && self.specs[usize::from(particle.fluid.0)].meets(&collider.spec)
            };
            if !collider.spec.roles.sensor {
                self.find_pools(collider.proxy.bounds.grown(reach), view.level, is_reached, &mut slots);
            }
        }
        self.sort(workers);
        for run in &self.work.grid.runs {
            let region: Aabb = bounds_of_moves(&self.awake[run.clone()], step.seconds).grown(self.scale.range());
            self.find_pools(region, view.level, |_| true, &mut slots);
        }
        self.wake(slots)
    }

    /// Marks the sleeping bodies that awake fluid touches. Returns whether there were any.
    pub fn wake_bodies(&mut self, bodies: &mut Bodies) -> bool {
        let mut is_any: bool = false;
        for body in self.woken_bodies.drain(..).chain(self.contacts.iter().map(|contact| contact.body())) {
            is_any |= bodies.is_asleep(body);
            bodies.wake_if_asleep(body);
        }
        is_any
    }

    pub(in crate::engine) fn find_islands(&mut self) -> (Vec<Island>, Vec<Attachment>) {
        if self.awake.is_empty() {
            return Default::default();
        }
        self.sort(&Workers::ALONE);
        let (keys, runs) = (&self.work.grid.keys, &self.work.grid.runs);
        let ends = |run: usize| [keys[runs[run].start].0, keys[runs[run].end - 1].0];
        let mut sets = DisjointSets::default();
        sets.reset(runs.len(), 0..runs.len());
        let mut below: usize = 0;
        for run in 1..runs.len() {
            let [first, last]: [u64; 2] = ends(run);
            while ends(below)[1] + KEY_Y + KEY_X < first {
                below += 1;
            }
            let under = (below..run).take_while(|&other| ends(other)[0] + KEY_Y <= last + KEY_X);
            for other in under.chain((ends(run - 1)[1] + KEY_X >= first).then_some(run - 1)) {
                sets.join([BodyId(other as u32), BodyId(run as u32)]);
            }
        }
        let (mut islands, mut attachments): (Vec<Island>, Vec<Attachment>) = Default::default();
        let mut places: Vec<usize> = vec![0; runs.len()];
        for (index, run) in runs.iter().enumerate() {
            // A root comes before the rest of its set.
            let root: usize = sets.root(BodyId(index as u32)).0 as usize;
            if root == index {
                places[root] = islands.len();
                islands.push(Vec::new());
                attachments.push(Attachment::default());
            }
            islands[places[root]].push(index as u32);
            let attachment: &mut Attachment = &mut attachments[places[root]];
            for particle in &self.awake[run.clone()] {
                attachment.is_restless |= particle.still_seconds < TIME_TO_SLEEP;
                let bodies = self.contacts[particle.contacts()].iter().map(|contact| contact.body());
                attachment.bodies.extend(bodies.filter(|&body| body != BodyId::WORLD));
            }
        }
        for attachment in &mut attachments {
            attachment.bodies.sort_unstable();
            attachment.bodies.dedup();
        }
        (islands, attachments)
    }

    /// Sets aside the `islands` that are still, and whose bodies sleep.
    pub(in crate::engine) fn put_to_sleep(
        &mut self,
        islands: Vec<Island>,
        attachments: Vec<Attachment>,
        bodies: &Bodies,
    ) {
        let mut has_left: Vec<bool> = Vec::new();
        for (runs, attachment) in islands.into_iter().zip(attachments) {
            if attachment.is_restless || !attachment.bodies.iter().all(|&body| bodies.is_asleep(body)) {
                continue;
            }
            has_left.resize(self.awake.len(), false);
            let mut particles: Vec<Particle> = Vec::new();
            for index in runs.into_iter().flat_map(|run| self.work.grid.runs[run as usize].clone()) {
                has_left[index] = true;
                particles.push(Particle { velocity: Vec2::ZERO, contact_count: 0, ..self.awake[index] });
            }
            particles.shrink_to_fit();
            let bounds: Aabb = bounds_of_moves(&particles, 0.0);
            let first_expiry: f64 = particles.iter().map(|it| it.expires).fold(f64::INFINITY, f64::min);
            let pools: &mut Pools = &mut self.pools;
            pools.first_expiry = Some(pools.first_expiry.map_or(first_expiry, |it| it.min(first_expiry)));
            pools.particle_count += particles.len();
            pools.epoch += 1;
            let slot: u32 =
                pools.slab.insert(Some(Arc::new(Pool { particles, bodies: attachment.bodies, first_expiry })));
            pools.tree.set(slot, bounds);
        }
        if !has_left.is_empty() {
            self.pools.tree.refresh(&Workers::ALONE);
            self.retain(|index, _| !has_left[index]);
        }
    }
}
