//! Restitution, as an event at its own moment within a substep. Applied after the fact, it would
//! lose the part of the substep that the body spent on its way back.

use bevy::math::{Vec3, Vec4, Vec4Swizzles};
use fearless_simd::{Simd, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{
    impact::{Impact, solve_together},
    pairwise_bounces::BouncePairs,
};
use crate::{
    engine::{
        body::{BodyId, BodyRows, DisjointSets},
        contact::{Batch, ContactGraph, ContactId, ContactPair, Kernel, in_quickest_form},
        parallel::{RowCells, Workers},
        simd::{LaneSet, Lanes, Real, load_both, max, min, splat},
        time_step::Step,
    },
    geometry::math,
    state::{Scratch, impl_state},
};

/// Contacts of one body land together if the later one is then this near, in metres.
pub(super) const SIMULTANEOUS: f32 = 1e-4;

/// A body comes to rest once it approaches no faster than it gains speed in this many seconds.
/// A fixed speed would instead drain a slow gas.
const SETTLING_TIME: f32 = 0.03;

/// Nothing slower than this bounces, in m/s.
const MIN_BOUNCE_SPEED: f32 = 0.001;

/// With more landings than this in a substep, they are taken [pair by pair](super::pairwise_bounces). Then only those with
/// more restitution than the second are passed on within it, since the rest would keep under a tenth of their energy.
const HAIL: usize = 256;
const PASSED_ON: f32 = 0.3;

/// The least speed that bounces, for bodies with the acceleration `pull`.
#[inline(always)]
pub(crate) fn least_bounce<T: Real>(pull: T, step: &Step) -> T {
    pull.times(SETTLING_TIME) + pull.constant(step.meters(MIN_BOUNCE_SPEED))
}

/// Stores what the bounces of a whole step share.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn prepare_bounces<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &mut Batch<POINTS>,
    accelerations: RowCells,
    step: &Step,
) {
    let [first, second] = batch.gather(simd, accelerations).0;
    let [x, y] = load_both(simd, &batch.core.normal);
    let normal_acceleration =
        (second[0] * second[3] - first[0] * first[3]) * x + (second[1] * second[3] - first[1] * first[3]) * y;
    let pull = max(first[0] * first[0] + first[1] * first[1], second[0] * second[0] + second[1] * second[1]).sqrt();
    batch.rare.normal_acceleration = normal_acceleration.into();
    batch.rare.least_bounce = least_bounce(pull, step).into();
}

/// A bouncy contact that closes within this substep.
pub(super) struct Landing {
    contact: ContactId,
    /// The ones that it can move. The static world stands in for any other.
    bodies: [BodyId; 2],
    /// Into the substep, and by how much it may be later than another and still count as at the same moment.
    seconds: f32,
    leeway: f32,
    impact: Impact,
}

impl Landing {
    fn movers(&self) -> impl Iterator<Item = BodyId> + use<> {
        self.bodies.into_iter().filter(|&body| body != BodyId::WORLD)
    }
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct Bounces {
    /// How many contacts landed in the first pass of the last substep that had bouncy ones.
    last_count: usize,
    in_order: Scratch<OrderedBounces>,
}

impl Bounces {
    /// Takes one of a substep's passes, which count from 0. Returns whether anything bounced.
    pub fn take_pass(
        &mut self,
        pass: usize,
        graph: &mut ContactGraph,
        rows: &mut BodyRows,
        step: &Step,
        workers: &Workers,
    ) -> bool {
        let count: usize = if self.last_count > HAIL {
            let landings = FindLandings {
                velocities: RowCells::new(&mut rows.velocities),
                moves: RowCells::new(&mut rows.moves),
                inverse_masses: RowCells::new(&mut rows.inverse_masses),
                step,
            };
            let without_contacts = RowCells::new(&mut rows.without_contacts);
            let least_restitution: f32 = if pass == 0 { 0.0 } else { PASSED_ON };
            graph.sweep(&BouncePairs { landings, without_contacts, least_restitution }, step, workers).into_iter().sum()
        } else {
            self.in_order.take_next(graph, rows, step, workers)
        };
        if pass == 0 {
            self.last_count = count;
        }
        count > 0
    }
}

#[derive(Default)]
struct OrderedBounces {
    /// By slot. They mean something only for the bodies that land.
    first_seconds: Vec<f32>,
    sets: DisjointSets,
    impacts: Vec<Impact>,
}

impl OrderedBounces {
    /// Gives each body its next bounce, together with any at the same moment. Returns how many contacts land.
    fn take_next(&mut self, graph: &mut ContactGraph, rows: &mut BodyRows, step: &Step, workers: &Workers) -> usize {
        let [velocities, moves, inverse_masses] =
            [&mut rows.velocities, &mut rows.moves, &mut rows.inverse_masses].map(|it| RowCells::new(it));
        let landings: Vec<Landing> =
            graph.sweep(&FindLandings { velocities, moves, inverse_masses, step }, step, workers);
        let movers = || landings.iter().flat_map(Landing::movers).map(|body| body.0 as usize);
        self.first_seconds.resize(rows.moves.len(), 0.0);
        self.sets.reset(rows.moves.len(), movers().chain([0]));
        for slot in movers() {
            self.first_seconds[slot] = f32::MAX;
        }
        for landing in &landings {
            for body in landing.movers() {
                let first: &mut f32 = &mut self.first_seconds[body.0 as usize];
                *first = math::min(*first, landing.seconds);
            }
        }

        let is_next =
            |it: &&Landing| it.movers().all(|body| it.seconds - it.leeway <= self.first_seconds[body.0 as usize]);
        let mut due: Vec<(BodyId, &Landing)> = landings.iter().filter(is_next).map(|it| (BodyId::WORLD, it)).collect();
        for (_, it) in due.iter().filter(|(_, it)| it.movers().count() == 2) {
            self.sets.join(it.bodies);
        }
        for (root, it) in due.iter_mut() {
            *root = self.sets.root(it.bodies[0].max(it.bodies[1]));
        }
        due.sort_by_key(|&(root, _)| root);
        for group in due.chunk_by(|a, b| a.0 == b.0) {
            self.impacts.clear();
            self.impacts.extend(group.iter().map(|(_, landing)| landing.impact.clone()));
            solve_together(&mut self.impacts, &mut rows.velocities);
            for ((_, landing), impact) in group.iter().zip(&self.impacts) {
                graph.add_to_total(landing.contact, impact.impulse());
                for (body, change) in landing.bodies.into_iter().zip(impact.changes) {
                    rows.without_contacts[body.0 as usize] += change.extend(0.0);
                    // The whole substep will run at the new velocity, so take back the part before the impact.
                    rows.moves[body.0 as usize] -= change.extend(0.0) * landing.seconds;
                }
            }
        }
        landings.len()
    }
}

pub(super) struct FindLandings<'a> {
    pub velocities: RowCells<'a>,
    pub moves: RowCells<'a>,
    inverse_masses: RowCells<'a>,
    pub step: &'a Step,
}

/// What [`FindLandings`] works out for a batch.
pub(super) struct Forecast<const POINTS: usize> {
    pub lands: [LaneSet; POINTS],
    /// When the first point lands, and how fast the fastest does.
    pub seconds: Lanes,
    closing: Lanes,
}

impl FindLandings<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn forecast<S: Simd, const POINTS: usize, const LEVERS: bool>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS, LEVERS>,
    ) -> Forecast<POINTS> {
        let zero = splat(simd, 0.0);
        let seconds = splat(simd, self.step.substep_seconds);
        let bouncy = (batch.core.flags.bouncy & !batch.core.flags.lent).mask(simd);
        let velocities = batch.gather(simd, self.velocities);
        let moves = batch.gather(simd, self.moves);
        let normal_acceleration = batch.rare.normal_acceleration.load(simd);
        let threshold = batch.rare.least_bounce.load(simd);
        let mut time = seconds;
        let mut fastest = zero;
        let mut lands = [LaneSet::NONE; POINTS];
        for (index, lanes) in lands.iter_mut().enumerate() {
            let speed = velocities.along(&batch.normal_jacobian(simd, index));
            let separation = batch.separation(simd, index, &moves);
            let closing = -(speed + normal_acceleration * seconds);
            let lands = bouncy & separation.simd_lt(closing * seconds) & closing.simd_gt(threshold);
            *lanes = LaneSet::of(lands);
            if lanes.any() {
                time = lands.select(min(time, max(separation / closing, zero)), time);
                fastest = max(fastest, closing);
            }
        }
        Forecast { lands, seconds: time.into(), closing: fastest.into() }
    }

    #[inline(never)]
    fn report<const POINTS: usize>(
        &self,
        batch: &Batch<POINTS>,
        forecast: &Forecast<POINTS>,
        found: &mut Vec<Landing>,
    ) {
        for lane in (forecast.lands[0] | forecast.lands[POINTS - 1]).lanes() {
            let pair: ContactPair = batch.view().pair(lane);
            let seconds: f32 = forecast.seconds.0[lane];
            let inverse_masses: [Vec4; 2] = pair.bodies.map(|body| self.inverse_masses.get(body.0));
            // The more dominant body is as good as immovable to the other.
            let inverse_masses: [Vec3; 2] = [0, 1].map(|side| {
                if inverse_masses[side].w <= inverse_masses[1 - side].w {
                    inverse_masses[side].xyz()
                } else {
                    Vec3::ZERO
                }
            });
            // A free body's velocity runs half a substep behind, so at the impact it is `v + a·(h/2 + t)`.
            let bias: f32 = batch.rare.normal_acceleration.0[lane] * (0.5 * self.step.substep_seconds + seconds);
            let biases = [0, 1].map(|point| forecast.lands.get(point).is_some_and(|it| it.has(lane)).then_some(bias));
            found.push(Landing {
                contact: batch.contact_id(lane),
                bodies: [0, 1]
                    .map(|side| if inverse_masses[side] == Vec3::ZERO { BodyId::WORLD } else { pair.bodies[side] }),
                seconds,
                leeway: self.step.meters(SIMULTANEOUS) / forecast.closing.0[lane],
                impact: Impact::new(pair.bodies.map(|body| body.0 as usize), &pair.contact, inverse_masses, biases),
            });
        }
    }
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for FindLandings<'_> {
    type Found = Landing;

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, found: &mut Vec<Landing>) {
        if batch.core.flags.bouncy.any() {
            let forecast: Forecast<POINTS> = in_quickest_form!(self.forecast(simd, batch));
            if (forecast.lands[0] | forecast.lands[POINTS - 1]).any() {
                self.report(batch, &forecast, found);
            }
        }
    }
}
