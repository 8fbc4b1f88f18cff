//! The bodies' state in the substeps: a row of four numbers for each slot, in several lists.

use core::{mem::replace, ops::Range};

use bevy::math::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{
    BodyKind,
    spans::Spans,
    store::{Bodies, BodyId},
};
use crate::{
    engine::{parallel::Workers, time_step::Step},
    geometry::math::{max, min},
};

/// The fewest rows worth handing to another thread: to fill or read back, and to step.
pub(crate) const BODY_GRAIN: usize = 256;
const ROW_GRAIN: usize = 1024;

/// A driven body is swept as if it were at most this thick, in metres, since steering would press it through a gap
/// that it nearly fits.
const DRIVEN_MIN_EXTENT: f32 = 0.04;

/// A body that is not awake is at rest here. A fixed anchor that moves gets a row after the bodies'.
#[derive(Default)]
pub(crate) struct BodyRows {
    /// The rows that move.
    pub spans: Spans,
    /// Inverse mass along x and y, inverse inertia, and dominance.
    pub inverse_masses: Vec<Vec4>,
    /// Acceleration along x and y and about z, and 1 if the body is free.
    pub accelerations: Vec<Vec4>,
    /// Velocity x and y, spin, and the sum of the impulses that press on the body.
    pub velocities: Vec<Vec4>,
    /// What `velocities` would be without this substep's contacts. The difference starts the next
    /// substep, which saves applying every stored impulse again. It means nothing for a body with none.
    pub without_contacts: Vec<Vec4>,
    /// The move in x and y, and the turn, so far in this step.
    pub moves: Vec<Vec4>,
    /// The move out of overlaps. It is empty in most steps.
    pub shifts: Vec<Vec4>,
    /// The move and the turn that the body intended.
    pub intents: Vec<Vec4>,
    /// Its max and min extents.
    sizes: Vec<Vec2>,
    /// Of the bodies that are awake and can be pushed.
    pub least_min_extent: f32,
    pub max_speed: f32,
}

impl BodyRows {
    /// Returns whether any linked body is steered.
    pub fn load(&mut self, bodies: &Bodies, degrees: &[u32], step: &Step, workers: &Workers) -> bool {
        let Self {
            spans,
            inverse_masses,
            accelerations,
            velocities,
            without_contacts,
            moves,
            shifts,
            intents,
            sizes,
            least_min_extent,
            max_speed,
        } = self;
        *max_speed = step.settings.max_speed;
        spans.clone_from(bodies.awake_spans());
        shifts.clear();
        sizes.resize(bodies.slot_count(), Vec2::ZERO);
        inverse_masses.resize(bodies.slot_count(), Vec4::W * f32::MAX);
        let [accelerations, velocities, without_contacts, moves, intents] =
            [accelerations, velocities, without_contacts, moves, intents].map(|rows| {
                rows.resize(bodies.slot_count(), Vec4::ZERO);
                &mut rows[..]
            });
        let columns =
            (&mut inverse_masses[..], &mut sizes[..], accelerations, (velocities, without_contacts, moves, intents));
        let mut parts = Vec::new();
        workers.share_rows(columns, (bodies.slot_count(), BODY_GRAIN), &mut parts, |range, columns, parts| {
            let mut is_steered: bool = false;
            let mut least: f32 = f32::INFINITY;
            let (inverse_masses, sizes, accelerations, (velocities, without_contacts, moves, intents)) = columns;
            let step = *step;
            for span in spans.within(range.clone()) {
                let rows = span.start - range.start..span.end - range.start;
                let inverse_masses = &mut inverse_masses[rows.clone()];
                let sizes = &mut sizes[rows.clone()];
                let accelerations = &mut accelerations[rows.clone()];
                let velocities = &mut velocities[rows.clone()];
                let intents = &mut intents[rows.clone()];
                for (row, (body, &degree)) in bodies.slots()[span.clone()].iter().zip(&degrees[span]).enumerate() {
                    let free = f32::from(body.free | ((degree == 0) & (body.links == 0)));
                    let speed = body.velocity.extend(0.0) + body.extra().steer.extend(0.0);
                    let pull = body.acceleration.extend(0.0);
                    // Leapfrog: a free body's velocity runs half a substep behind its position.
                    velocities[row] = speed - pull * (0.5 * step.substep_seconds * free);
                    intents[row] = (speed + pull * (0.5 * step.seconds * f32::from(body.free))) * step.seconds;
                    accelerations[row] = body.acceleration.extend(free);
                    let (dominance, min_extent) = match body.kind() {
                        BodyKind::Kinematic => (f32::MAX, body.min_extent),
                        BodyKind::Driven => {
                            (body.dominance.into(), min(body.min_extent, step.meters(DRIVEN_MIN_EXTENT)))
                        }
                        BodyKind::Plain => (body.dominance.into(), body.min_extent),
                    };
                    inverse_masses[row] = body.inverse_mass.extend(dominance);
                    sizes[row] = Vec2::new(body.max_extent, min_extent);
                    is_steered |= body.links > 0 && body.extra().steer != Vec3::ZERO;
                    least = if body.kind() == BodyKind::Kinematic { least } else { min(least, body.min_extent) };
                }
                without_contacts[rows.clone()].copy_from_slice(velocities);
                moves[rows].fill(Vec4::ZERO);
            }
            parts.push((is_steered, least));
        });
        *least_min_extent = parts.iter().map(|&(_, least)| least).fold(f32::INFINITY, min);
        parts.iter().any(|&(is_steered, _)| is_steered)
    }

    /// For bodies that have gone to sleep.
    pub fn bring_to_rest(&mut self, bodies: &[BodyId]) {
        for rows in [&mut self.velocities, &mut self.without_contacts, &mut self.moves, &mut self.intents] {
            for body in bodies {
                if let Some(row) = rows.get_mut(body.0 as usize) {
                    *row = Vec4::ZERO;
                }
            }
        }
    }

    pub fn bring_all_to_rest(&mut self) {
        for rows in [&mut self.velocities, &mut self.without_contacts, &mut self.moves, &mut self.intents] {
            rows.clear();
        }
    }

    /// Returns its row.
    pub fn add_anchor(&mut self, velocity: Vec3) -> u32 {
        self.spans.push(self.moves.len());
        for rows in [&mut self.inverse_masses, &mut self.accelerations, &mut self.moves] {
            rows.push(Vec4::ZERO);
        }
        for rows in [&mut self.velocities, &mut self.without_contacts] {
            rows.push(velocity.extend(0.0));
        }
        self.moves.len() as u32 - 1
    }

    /// Adds acceleration, and the contacts' impulses of the substep before.
    pub fn kick(&mut self, degrees: &[u32], step: &Step, workers: &Workers) {
        let seconds = Vec4::new(step.substep_seconds, step.substep_seconds, step.substep_seconds, 0.0);
        let size = (self.velocities.len(), ROW_GRAIN);
        let columns = (&mut self.velocities[..], &mut self.without_contacts[..]);
        workers.share_rows(columns, size, &mut Vec::<()>::new(), |range, (velocities, without_contacts), _| {
            for span in self.spans.within(range.clone()) {
                let skipped = span.start - range.start;
                let rows = velocities[skipped..]
                    .iter_mut()
                    .zip(&mut without_contacts[skipped..])
                    .zip(&self.accelerations[span.clone()]);
                // Anchors, which have no degree, keep their speed.
                for (((velocity, without_contacts), &pull), &degree) in
                    rows.zip(degrees.get(span.start..).unwrap_or_default())
                {
                    let kicked = *velocity + pull * seconds;
                    *velocity =
                        if degree == 0 { kicked } else { kicked + (*velocity - replace(without_contacts, kicked)) };
                }
            }
        });
    }

    pub fn advance(&mut self, step: &Step, workers: &Workers) {
        let seconds = step.substep_seconds;
        workers.for_each(&mut self.moves, ROW_GRAIN, |first, moves| {
            for span in self.spans.within(first..first + moves.len()) {
                for (moved, &velocity) in moves[span.start - first..].iter_mut().zip(&self.velocities[span]) {
                    *moved += velocity * seconds;
                }
            }
        });
    }

    /// How far the substeps moved and turned `body`.
    #[inline]
    pub fn motion_of(&self, body: BodyId) -> Vec3 {
        self.moves[body.0 as usize].xyz()
    }

    #[inline]
    pub fn shift_of(&self, body: BodyId) -> Vec2 {
        self.shifts.get(body.0 as usize).map_or(Vec2::ZERO, |shift| shift.xy())
    }

    /// Like [`Self::motion_of`], with the move out of overlaps.
    #[inline]
    pub fn travel_of(&self, body: BodyId) -> Vec3 {
        self.motion_of(body) + self.shift_of(body).extend(0.0)
    }

    /// As the substeps left it.
    #[inline]
    pub fn velocity_of(&self, body: BodyId) -> Vec3 {
        self.velocities[body.0 as usize].xyz()
    }

    /// Whether nothing pressed on `body` in the last substep.
    #[inline]
    pub fn is_free(&self, body: BodyId) -> bool {
        self.velocities[body.0 as usize].w == 0.0
    }

    #[inline]
    pub fn min_extent_of(&self, body: BodyId) -> f32 {
        self.sizes[body.0 as usize].y
    }

    /// Visits each body in `span` whose distance or detour may be over this `share` of its min extent.
    #[inline]
    pub fn visit_travelers(&self, span: Range<usize>, share: f32, mut visit: impl FnMut(BodyId)) {
        let rows = self.moves[span.clone()].iter().zip(&self.intents[span.clone()]).zip(&self.sizes[span.clone()]);
        for (((&moved, &intent), size), slot) in rows.zip(span) {
            let travel: Vec4 = moved + self.shifts.get(slot).copied().unwrap_or_default();
            let way: Vec4 = travel.abs();
            let detour: Vec4 = (travel - intent).abs();
            if max(way.x + way.y, detour.x + detour.y) + way.z * size.x > share * size.y {
                visit(BodyId(slot as u32));
            }
        }
    }

    /// How far any part of `body` may have traveled.
    #[inline]
    pub fn distance_of(&self, body: BodyId) -> f32 {
        let travel: Vec3 = self.travel_of(body).abs();
        travel.x + travel.y + travel.z * self.sizes[body.0 as usize].x
    }

    /// How far any part of `body` may have been from its intended way.
    #[inline]
    pub fn detour_of(&self, body: BodyId) -> f32 {
        let travel = self.travel_of(body);
        let row = body.0 as usize;
        (travel.truncate() - self.intents[row].xy()).abs().element_sum() + travel.z.abs() * self.sizes[row].x
    }

    pub fn redirect(&mut self, body: BodyId, travel: Vec3, velocity: Vec3, is_free: bool) {
        let row = body.0 as usize;
        if self.shift_of(body) != Vec2::ZERO {
            // Its contacts then count the change as a part of their overlaps, and don't spring back from it.
            self.shifts[row] = (travel.truncate() - self.moves[row].xy()).extend(0.0).extend(0.0);
        }
        self.moves[row] = (travel - self.shift_of(body).extend(0.0)).extend(0.0);
        self.velocities[row] = velocity.extend(f32::from(!is_free));
    }

    pub fn shift_by(&mut self, body: BodyId, way: Vec2) {
        self.moves[body.0 as usize] += way.extend(0.0).extend(0.0);
    }

    pub fn count_shift_as_move(&mut self, body: BodyId) {
        if let Some(shift) = self.shifts.get_mut(body.0 as usize) {
            let way: Vec2 = core::mem::take(shift).xy();
            self.shift_by(body, way);
        }
    }

    /// Stops `body` from going against the unit vector `way`.
    pub fn stop_against(&mut self, body: BodyId, way: Vec2) {
        let velocity: &mut Vec4 = &mut self.velocities[body.0 as usize];
        *velocity += (way * max(-velocity.xy().dot(way), 0.0)).extend(0.0).extend(0.0);
    }
}

#[cfg(feature = "fluids")]
impl BodyRows {
    /// For a body that was loaded as free, since it has no contacts or links, but that fluid bears.
    pub fn support(&mut self, body: BodyId, step: &Step) {
        let slot: usize = body.0 as usize;
        let lag: Vec3 = self.accelerations[slot].xyz() * (0.5 * step.substep_seconds * self.accelerations[slot].w);
        self.velocities[slot] += lag.extend(0.0);
        self.without_contacts[slot] += lag.extend(0.0);
        self.accelerations[slot].w = 0.0;
    }

    /// It is then not in free flight.
    pub fn mark_as_pressed(&mut self, body: BodyId) {
        self.velocities[body.0 as usize].w = 1.0;
    }

    /// How far any part of the body in `slot` is from its intended way, after `travel`.
    pub fn stray_of(&self, slot: usize, travel: Vec3) -> f32 {
        let intent: Vec2 = self.intents[slot].xy();
        let beyond: Vec2 = (travel.truncate() - intent.max(Vec2::ZERO)).max(intent.min(Vec2::ZERO) - travel.truncate());
        max(max(beyond.x, beyond.y), 0.0) + min(travel.z.abs(), 2.0) * self.sizes[slot].x
    }
}
