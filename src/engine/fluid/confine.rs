//! Moves particles, and keeps each on its own side of every solid.
//!
//! A particle's path is followed in the frame of each solid near it, so it makes no difference which of them moves, or
//! how fast. Every solid is convex, and so lies behind the plane at its nearest point.

use bevy::math::{DVec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::{
    coupling::{Contact, StandIns},
    grid::Grid,
    obstacles::Obstacle,
    particle::{FluidSpec, Particle},
    scale::Scale,
    solid_links::Bearing,
};
use crate::{
    engine::{body::BodyId, broad_phase::QueryView, collider::Placed, parallel::Workers},
    geometry::{
        Aabb, Surface, faces_up,
        math::{max, min, unrotate},
    },
};

/// A solid within this many sizes of touching a particle has a contact with it.
pub(super) const MARGIN: f32 = 0.15;

/// A particle that overlaps a solid leaves it at this share of the speed of sound, and at the second while its centre is within.
const PUSH_OUT: [f32; 2] = [0.005, 0.02];

/// A stand-in gives under a load that its body bears, and is then put back. Putting the particles back with it would do
/// work on them, so they sink in, down to this share of their radius. They come out at this rate, per second.
const CORE: f32 = 0.3;
const EASING: f32 = 1.0;

/// Conservative advancement goes this share of the distance at a time, and stops after this many.
const ADVANCE: f32 = 0.75;
const MAX_ADVANCES: usize = 24;

/// A particle that is pushed far is followed to its new place, up to this many times.
const MAX_DETOURS: usize = 4;
const MAX_PROJECTIONS: usize = 6;

/// Planes whose normals are opposed within this sine have no corner to stop in.
const PARALLEL: f32 = 0.05;

/// Lengths under this many sizes are rounding.
const TOLERANCE: f32 = 1e-3;

/// A contact goes on with the force of an old one whose normal is within this cosine.
const SAME_NORMAL: f32 = 0.9;

/// A particle must end at a `point` with `normal · point ≥ height`, measured from where it is headed.
#[derive(Clone, Copy)]
struct Plane {
    normal: Vec2,
    height: f32,
    /// The height of the solid's surface.
    surface: f32,
    bearings: [Bearing; 2],
    surface_speed: f32,
    is_around: bool,
    is_on_a_link: bool,
    /// Where there is no room, the highest has its way: the world, then what is pinned, then the largest.
    rank: f32,
}

impl Plane {
    fn body(&self) -> BodyId {
        self.bearings[0].body
    }
}

type Planes = SmallVec<[Plane; 8]>;

pub(super) struct Confinement<'a> {
    pub view: QueryView<'a>,
    pub stand_ins: &'a StandIns,
    pub specs: &'a [FluidSpec],
    pub scale: Scale,
    /// How long the particles move for. With 0, only solids move them.
    pub seconds: f32,
}

impl Confinement<'_> {
    /// Returns the particles that have contacts, and those contacts, which take over the forces of the `old`.
    pub fn run(
        &self,
        particles: &mut [Particle],
        old: &[Contact],
        grid: &Grid,
        workers: &Workers,
    ) -> (Vec<u32>, Vec<Contact>) {
        let found: Vec<(u32, Contact)> = grid.share_runs(&mut *particles, workers, |runs, particles, first, found| {
            let mut obstacles: Vec<Obstacle> = Vec::new();
            for run in &grid.runs[runs] {
                let particles: &mut [Particle] = &mut particles[run.start - first..run.end - first];
                self.gather(bounds_of_moves(particles, self.seconds), &mut obstacles);
                for (particle, index) in particles.iter_mut().zip(run.start as u32..) {
                    let target: DVec2 = particle.position + (particle.velocity * self.seconds).as_dvec2();
                    if !obstacles.is_empty() {
                        let mut planes = Planes::new();
                        self.add_planes(particle, [target; 2], &obstacles, &mut planes);
                        if !planes.is_empty() {
                            self.stop(particle, target, planes, old, |contact| found.push((index, contact)));
                            continue;
                        }
                    }
                    (particle.position, particle.contact_count, particle.buried_millis) = (target, 0, 0);
                }
            }
        });
        for (place, &(index, _)) in found.iter().enumerate().rev() {
            particles[index as usize].first_contact = place as u32;
        }
        let (mut touching, contacts): (Vec<u32>, Vec<Contact>) = found.into_iter().unzip();
        touching.dedup();
        (touching, contacts)
    }

    /// Adds those on the way to `end`, measured from `target`.
    #[inline]
    fn add_planes(&self, particle: &Particle, [target, end]: [DVec2; 2], obstacles: &[Obstacle], planes: &mut Planes) {
        for obstacle in obstacles {
            let local = |at: usize, point: DVec2| unrotate(obstacle.axes[at], (point - obstacle.centers[at]).as_vec2());
            let (from, to): (Vec2, Vec2) = (local(0, particle.position), local(1, end));
            if obstacle.bounds.overlaps(Aabb { min: from.min(to), max: from.max(to) })
                && self.specs[usize::from(particle.fluid.0)].meets(obstacle.placed.spec)
                && let Some(mut plane) = self.plane_of(obstacle, [from, to], particle.radius(&self.scale))
            {
                let rise: f32 = plane.normal.dot((end - target).as_vec2());
                plane.height += rise;
                plane.surface += rise;
                match obstacle.link_half {
                    Some(half) => plane.bearings = half.bearings(to.x),
                    None => plane.bearings[0].arm = (target - obstacle.pivot).as_vec2(),
                }
                planes.push(plane);
            }
        }
    }

    /// Measured from the end of the path. The normal is taken as late on it as is safe, since one from its start would
    /// turn aside a particle that passes a corner.
    fn plane_of(&self, obstacle: &Obstacle, [from, to]: [Vec2; 2], radius: f32) -> Option<Plane> {
        let Placed { shape, spec, up, axis, .. } = obstacle.placed;
        let body = &self.view.bodies[spec.body];
        let mut near: Surface = shape.surface_near(from);
        let is_around: bool = near.distance <= 0.0;
        if near.distance - from.distance(to) > self.scale.reach()
            || (up.is_some() && near.distance < 0.5 * CORE * radius)
        {
            return None;
        }
        let clearance: f32 = self.clearance(obstacle, from, near, radius);
        let mut at: Vec2 = from;
        for _ in 0..MAX_ADVANCES {
            let rest: Vec2 = to - at;
            if is_around || rest == Vec2::ZERO || near.distance < 0.25 * clearance {
                break;
            }
            let share: f32 = ADVANCE * near.distance / rest.length();
            at = if share < 1.0 { at + rest * share } else { to };
            near = shape.surface_near(at);
        }
        let distance: f32 = near.distance + near.normal.dot(to - at);
        (distance <= self.scale.reach() && up.is_none_or(|up| faces_up(axis.rotate(near.normal), up))).then(|| Plane {
            normal: obstacle.axes[1].rotate(near.normal),
            height: clearance - distance,
            surface: -distance,
            bearings: [Bearing { body: spec.body, arm: Vec2::ZERO, share: 1.0 }, Bearing::default()],
            is_on_a_link: obstacle.link_half.is_some(),
            surface_speed: spec.material.surface_speed,
            is_around,
            rank: if spec.body == BodyId::WORLD {
                f32::INFINITY
            } else if body.is_pinned() {
                f32::MAX
            } else {
                body.max_extent
            },
        })
    }

    /// How far from the obstacle a particle at `from` must end up.
    fn clearance(&self, obstacle: &Obstacle, from: Vec2, near: Surface, radius: f32) -> f32 {
        let push_out: f32 = PUSH_OUT[usize::from(near.distance <= 0.0)] * self.scale.sound_speed * self.seconds;
        let firm: f32 = min(radius, near.distance + push_out);
        let Some(correction) = obstacle.correction else { return firm };
        let arm: Vec2 = obstacle.axes[1].rotate(from) + (obstacle.centers[1] - obstacle.pivot).as_vec2();
        let given_back: f32 = obstacle.axes[1].rotate(near.normal).dot(correction.xy() + arm.perp() * correction.z);
        let eased: f32 = near.distance + (radius - near.distance) * min(EASING * self.seconds, 1.0);
        min(firm, max(eased - max(given_back, 0.0), CORE * radius))
    }

    /// A particle that is crushed ends within the lesser solid, and so stays in its container.
    fn place_among(&self, planes: &[Plane]) -> Vec2 {
        let tolerance: f32 = 0.01 * TOLERANCE * self.scale.size;
        let point: Vec2 = project(planes, Vec2::ZERO, tolerance);
        let least = |plane: &Plane| min(plane.height, plane.surface + 0.5 * CORE * self.scale.radius());
        if planes.iter().all(|plane| plane.normal.dot(point) >= least(plane) - tolerance) {
            return point;
        }
        let highest: f32 = planes.iter().map(|plane| plane.rank).fold(0.0, max);
        let firmest: Planes = planes.iter().filter(|plane| plane.rank == highest).copied().collect();
        project(&firmest, point, tolerance)
    }

    /// Puts the particle as near to `target` as the solids allow, and reports its contacts there.
    fn stop(
        &self,
        particle: &mut Particle,
        target: DVec2,
        mut planes: Planes,
        old: &[Contact],
        mut report: impl FnMut(Contact),
    ) {
        let tolerance: f32 = TOLERANCE * self.scale.size;
        let mut shift: Vec2 = Vec2::ZERO;
        for detour in 0..=MAX_DETOURS {
            drop_hidden(&mut planes, shift, tolerance);
            let searched: Vec2 = core::mem::replace(&mut shift, self.place_among(&planes));
            if shift.distance(searched) <= MARGIN * self.scale.size || detour == MAX_DETOURS {
                break;
            }
            let end: DVec2 = target + shift.as_dvec2();
            let (start, finish): (Vec2, Vec2) = (particle.position.as_vec2(), end.as_vec2());
            let mut obstacles: Vec<Obstacle> = Vec::new();
            self.gather(Aabb { min: start.min(finish), max: start.max(finish) }, &mut obstacles);
            self.add_planes(particle, [target, end], &obstacles, &mut planes);
        }
        let mut old: SmallVec<[Contact; 4]> = old[particle.contacts()].into();
        particle.position = target + shift.as_dvec2();
        particle.contact_count = 0;
        for plane in planes.iter().take(u8::MAX.into()) {
            let gap: f32 = plane.normal.dot(shift) - plane.surface - particle.radius(&self.scale);
            if gap <= MARGIN * self.scale.size {
                let Plane { mut bearings, normal, surface_speed, .. } = *plane;
                let same = old.iter().position(|it| it.body() == plane.body() && it.normal.dot(normal) > SAME_NORMAL);
                let force: f32 = same.map_or(0.0, |place| old.swap_remove(place).force);
                if !plane.is_on_a_link {
                    bearings[0].arm += shift;
                }
                report(Contact { bearings, normal, gap: max(gap, 0.0), surface_speed, force });
                particle.contact_count += 1;
            }
        }
        let is_buried: bool = planes.iter().any(|plane| plane.is_around && plane.body() == BodyId::WORLD);
        let millis: u16 = libm::ceilf(1000.0 * self.seconds) as u16;
        particle.buried_millis = if is_buried { particle.buried_millis.saturating_add(millis) } else { 0 };
    }
}

pub(super) fn bounds_of_moves(particles: &[Particle], seconds: f32) -> Aabb {
    let (mut low, mut high): (Vec4, Vec4) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
    for particle in particles {
        let from: Vec2 = particle.position.as_vec2();
        let ends: Vec4 = Vec4::from((from, from + particle.velocity * seconds));
        (low, high) = (low.min(ends), high.max(ends));
    }
    Aabb { min: low.xy().min(low.zw()), max: high.xy().max(high.zw()) }
}

/// Drops each plane whose point nearest to `from` is on or behind a nearer plane of the same body, and that faces much
/// the same way. So the corner of the next tile of a floor is no bump.
fn drop_hidden(planes: &mut Planes, from: Vec2, tolerance: f32) {
    if planes.len() < 2 {
        return;
    }
    let distance = |plane: &Plane| plane.normal.dot(from) - plane.surface;
    planes.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let mut kept = Planes::new();
    for plane in planes.drain(..) {
        let hides = |nearer: &Plane| {
            let cosine: f32 = nearer.normal.dot(plane.normal);
            nearer.body() == plane.body() && cosine > 0.7 && distance(nearer) - distance(&plane) * cosine <= tolerance
        };
        if !kept.iter().any(hides) {
            kept.push(plane);
        }
    }
    *planes = kept;
}

/// The nearest place to `point` that is above all `planes`. If they leave no room, it is midway between two.
fn project(planes: &[Plane], mut point: Vec2, tolerance: f32) -> Vec2 {
    let mut last: Option<&Plane> = None;
    for _ in 0..MAX_PROJECTIONS {
        let depth_in = |plane: &Plane, point: Vec2| plane.height - plane.normal.dot(point);
        let deepest = planes.iter().reduce(|a, b| if depth_in(b, point) > depth_in(a, point) { b } else { a });
        let Some(plane) = deepest.filter(|plane| depth_in(plane, point) > tolerance) else { break };
        let depth: f32 = depth_in(plane, point);
        match last {
            // Rising out of this one would sink it in the last, so it slides along that to their corner.
            Some(last) if last.normal.dot(plane.normal) < 0.0 => {
                let sine: f32 = last.normal.perp_dot(plane.normal);
                // In a slot that is too narrow, the corner is farther than the planes can be trusted.
                if sine.abs() < PARALLEL || depth > sine.abs() * (plane.height - plane.surface + point.length()).abs() {
                    let room: f32 = (last.normal.dot(point) - last.surface) - (plane.normal.dot(point) - plane.surface);
                    return point + plane.normal * min(0.5 * max(room, 0.0), depth);
                }
                point += last.normal.perp() * (depth / sine);
            }
            _ => point += plane.normal * depth,
        }
        last = Some(plane);
    }
    point
}
