//! Gaps between solids that are too narrow for particles.
//!
//! Real water would fill such a gap at the pressure of its mouth, and be squeezed out of it by any load. So a film is
//! given that pressure, or a crate would stay on the floor of a tank that fills. And particles that are trapped in one
//! are moved to its mouth, or a player would stand on a puddle.

use bevy::math::Vec2;
use smallvec::SmallVec;

use super::{
    Fluids,
    coupling::Contact,
    grid,
    particle::{FluidSpec, Particle},
    scale::Scale,
};
use crate::{
    engine::{
        body::BodyId,
        broad_phase::{QueryView, Wanted},
    },
    geometry::{
        Aabb, Surface,
        math::{max, min, sign, unrotate},
    },
};

/// Lengths are in sizes of a particle. One that touches a body is at a mouth if another solid is this near.
const MOUTH: f32 = 2.0;

/// A film is followed in steps of this, up to this many. No wall fits between two of them and [`WALL`].
const STRIDE: f32 = 0.35;
const MAX_STRIDES: u16 = 1000;
const WALL: f32 = 0.2;

/// The particles at a mouth bear on this much of the way that is closed to their centres.
const LIP: f32 = 0.65;

/// A mouth has the pressure of the particles within this of it.
const SURROUNDINGS: f32 = 4.5;

/// Two surfaces look the same way within this cosine, and face each other squarely within the second.
const ALIKE: f32 = 0.7;
const FACING: f32 = -0.998;

/// Layers of particles bear a load in a gap of up to this. Under a body that can't float, they are moved out too.
const LAYERED: f32 = 3.3;

/// It pushes the second body along `force`, and the first the other way.
#[derive(Clone, Copy)]
pub(super) struct Film {
    pub bodies: [BodyId; 2],
    pub force: Vec2,
    pub point: Vec2,
}

/// Where a film begins, and which way it runs.
struct Mouth {
    /// The solid that the film runs along, and the body over it.
    bodies: [BodyId; 2],
    foot: Vec2,
    normal: Vec2,
    way: Vec2,
}

/// The solids, as one fluid meets them at the start of a step.
struct Probe<'a> {
    view: QueryView<'a>,
    spec: &'a FluidSpec,
    scale: Scale,
}

type Surfaces = SmallVec<[(BodyId, Surface); 8]>;

fn distance_among(surfaces: &Surfaces, is_wanted: impl Fn(BodyId) -> bool) -> f32 {
    surfaces.iter().filter(|it| is_wanted(it.0)).map(|it| it.1.distance).fold(f32::INFINITY, min)
}

impl Probe<'_> {
    /// Those within `reach` sizes, nearest first.
    fn surfaces(&self, point: Vec2, reach: f32) -> Surfaces {
        let reach: f32 = reach * self.scale.size;
        let mut found = SmallVec::<[_; 8]>::new();
        self.view.visit_region(Wanted::All, Aabb::around(point, Vec2::splat(reach)), |solid| {
            let near: Surface = solid.shape.surface_near(unrotate(solid.axis, point - solid.center));
            if near.distance < reach && !solid.spec.roles.sensor && self.spec.meets(solid.spec) {
                found.push((solid.label.order, solid.spec.body, Surface { normal: solid.axis.rotate(near.normal), ..near }));
            }
        });
        found.sort_unstable_by(|a, b| a.2.distance.total_cmp(&b.2.distance).then(a.0.cmp(&b.0)));
        found.into_iter().map(|(_, body, surface)| (body, surface)).collect()
    }

    fn mouth_at(&self, point: Vec2, contact: &Contact) -> Option<Mouth> {
        let surfaces: Surfaces = self.surfaces(point, MOUTH);
        // From within a bucket, the table is behind the bucket's bottom.
        let is_behind = |other: &Surface| surfaces.iter().any(|(body, own)| *body == contact.body && own.normal.dot(other.normal) > ALIKE);
        let &(body, Surface { normal, distance }) = surfaces.iter().find(|(body, it)| *body != contact.body && !is_behind(it))?;
        let inward: f32 = -normal.perp_dot(contact.normal);
        (distance > 0.0 && normal.dot(contact.normal) > FACING).then(|| Mouth {
            bodies: [body, contact.body],
            foot: point - normal * distance,
            normal,
            way: normal.perp() * sign(inward),
        })
    }

    /// How far from the mouth's foot its film begins and ends, and whether that end is closed.
    fn follow(&self, mouth: &Mouth) -> Option<([f32; 2], bool)> {
        let (size, radius): (f32, f32) = (self.scale.size, self.scale.radius());
        let mut start: Option<f32> = None;
        for along in (0..MAX_STRIDES).map(|stride| f32::from(stride) * STRIDE * size) {
            let surfaces: Surfaces = self.surfaces(mouth.foot + mouth.normal * radius + mouth.way * along, MOUTH);
            let [below, above]: [f32; 2] = mouth.bodies.map(|body| distance_among(&surfaces, |it| it == body));
            let is_closed: bool = distance_among(&surfaces, |it| it != mouth.bodies[1]) < WALL * size;
            let is_covered: bool = above <= radius && below < 2.0 * radius;
            match start {
                None if is_closed || along > MOUTH * size => return None,
                None => start = is_covered.then_some(along + (LIP - 0.5 * STRIDE) * size),
                Some(start) if is_closed => return Some(([start, along], true)),
                Some(start) if !is_covered => return Some(([start, along - (LIP + 0.5 * STRIDE) * size], false)),
                Some(_) => {}
            }
        }
        None
    }

    /// The nearest place along `way` or against it that is clear of `body`, if no solid is before it.
    fn exit(&self, point: Vec2, way: Vec2, body: BodyId, clearance: f32) -> Option<Vec2> {
        let mut is_open: [bool; 2] = [true; 2];
        for along in (1..MAX_STRIDES).map(|stride| f32::from(stride) * STRIDE * self.scale.size) {
            for (is_open, place) in is_open.iter_mut().zip([point + way * along, point - way * along]).filter(|it| *it.0) {
                let surfaces: Surfaces = self.surfaces(place, MOUTH);
                *is_open = distance_among(&surfaces, |_| true) > WALL * self.scale.size;
                if *is_open && distance_among(&surfaces, |it| it == body) > clearance {
                    return Some(place);
                }
            }
            if is_open == [false; 2] {
                break;
            }
        }
        None
    }

    /// Whether the particle is under a loose body that is denser than it, and over a solid not far below.
    fn is_under_a_stone(&self, particle: &Particle, contact: &Contact, is_loose: impl Fn(BodyId) -> bool) -> bool {
        let &[collider] = self.view.colliders.of_body(contact.body) else { return false };
        let displaced: f32 = self.spec.density * self.view.colliders[collider].spec.shape.area();
        let reach: f32 = LAYERED - self.scale.radius() / self.scale.size;
        let faces = |(body, it): &(BodyId, Surface)| *body != contact.body && it.normal.dot(contact.normal) < -ALIKE;
        self.view.bodies[contact.body].mass() > displaced
            && is_loose(contact.body)
            && contact.normal.dot(particle.acceleration.normalize_or_zero()) > ALIKE
            && self.surfaces(particle.position.as_vec2(), reach).iter().any(faces)
    }
}

impl Fluids {
    /// The particles must be sorted, and have their pressures.
    pub(super) fn find_films(&self, view: QueryView) -> Vec<Film> {
        let mut mouths: Vec<(Mouth, &Particle)> = Vec::new();
        for particle in self.work.grid.touching.iter().map(|&index| &self.awake[index as usize]) {
            let probe = Probe { view, spec: self.spec(particle.fluid), scale: self.scale };
            let movable = self.contacts[particle.contacts()].iter().filter(|it| !view.bodies[it.body].is_pinned());
            for mouth in movable.filter_map(|contact| probe.mouth_at(particle.position.as_vec2(), contact)) {
                let is_the_same = |(known, _): &(Mouth, &Particle)| {
                    known.foot.distance(mouth.foot) < 2.0 * MOUTH * self.scale.size
                        && (known.bodies == mouth.bodies || known.bodies == [mouth.bodies[1], mouth.bodies[0]])
                        && known.way.dot(mouth.way) > -0.5
                };
                // They come row by row, so an earlier one that is the same is not far back.
                let near = mouths.iter().rev().take_while(|(_, other)| other.row + 3 >= particle.row);
                if !near.into_iter().any(is_the_same) {
                    mouths.push((mouth, particle));
                }
            }
        }
        mouths.iter().filter_map(|(mouth, particle)| self.film_of(mouth, particle, view)).collect()
    }

    /// Its pressure falls evenly to nothing at an open end, so the films from two mouths add up to the whole.
    fn film_of(&self, mouth: &Mouth, particle: &Particle, view: QueryView) -> Option<Film> {
        let spec: &FluidSpec = self.spec(particle.fluid);
        let ([start, end], is_closed) = Probe { view, spec, scale: self.scale }.follow(mouth)?;
        let along: f32 = start + (end - start) / if is_closed { 2.0 } else { 3.0 };
        let pressure: f32 = self.pressure_at(mouth.foot + mouth.way * if is_closed { along } else { start }, mouth, particle);
        let force: Vec2 = mouth.normal * (pressure * (end - start) * if is_closed { 1.0 } else { 0.5 });
        (end > start && pressure > 0.0).then_some(Film { bodies: mouth.bodies, force, point: mouth.foot + mouth.way * along })
    }

    /// What the fluid before a mouth would have at `point`, at rest. The layer along a wall is no guide to it.
    fn pressure_at(&self, point: Vec2, mouth: &Mouth, particle: &Particle) -> f32 {
        let half: f32 = 0.5 * SURROUNDINGS * self.scale.size;
        let region: Aabb = Aabb::around(mouth.foot + (mouth.normal - mouth.way) * half, Vec2::splat(half));
        let weight: Vec2 = particle.acceleration * self.spec(particle.fluid).density;
        let (mut sum, mut count): (f32, f32) = (0.0, 0.0);
        for index in grid::within(&self.awake, region, self.scale.range()) {
            let (other, pressure): (&Particle, f32) = (&self.awake[index], self.work.forces.pressure_of(index, &self.work.tick));
            if other.contact_count == 0 && pressure > 0.0 {
                sum += pressure + weight.dot(point - other.position.as_vec2());
                count += 1.0;
            }
        }
        sum / max(count, 1.0)
    }

    /// `is_loose` tells whether a body has no contacts or links.
    pub(super) fn squeeze_out(&mut self, view: QueryView, is_loose: impl Fn(BodyId) -> bool + Copy) {
        for particle in self.awake.iter_mut().filter(|particle| particle.contact_count > 0) {
            let probe = Probe { view, spec: &self.specs[usize::from(particle.fluid.0)], scale: self.scale };
            let pressing = self.contacts[particle.contacts()].iter().filter(|contact| contact.force > 0.0);
            let is_trapped = |contact: &&Contact| {
                let faces = |other: &Contact| other.body != contact.body && other.normal.dot(contact.normal) < FACING;
                contact.body != BodyId::WORLD && (pressing.clone().any(faces) || probe.is_under_a_stone(particle, contact, is_loose))
            };
            let Some(contact) = pressing.clone().find(is_trapped) else { continue };
            let from: Vec2 = particle.position.as_vec2();
            if let Some(to) = probe.exit(from, contact.normal.perp(), contact.body, 1.5 * self.scale.radius()) {
                particle.position += (to - from).as_dvec2();
                (particle.contact_count, particle.is_new, particle.still_seconds) = (0, true, 0.0);
            }
        }
    }
}
