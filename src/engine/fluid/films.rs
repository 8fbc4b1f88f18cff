//! Gives the gaps between solids that are too narrow for particles the pressure that real water would have in them.
//! Without it, a crate would stay on the floor of a tank that fills.

use bevy::math::Vec2;

use super::{
    Fluids,
    confine::Confinement,
    coupling::Contact,
    grid,
    obstacles::{Surfaces, distance_among},
    particle::{FluidSpec, Particle},
    squeezing::{FACING, MAX_STRIDES, STRIDE, WALL},
};
use crate::{
    engine::{body::BodyId, broad_phase::QueryView},
    geometry::{
        Aabb, Surface,
        math::{min, sign},
    },
};

/// Lengths are in sizes of a particle. One that touches a body is at a mouth if another solid is this near.
const MOUTH: f32 = 2.0;

/// The particles at a mouth bear on this much of the way that is closed to their centres.
const LIP: f32 = 0.65;

/// A mouth has the pressure of the particles in a square of this side before it.
const SURROUNDINGS: f32 = 4.5;

/// Pressure up to that of fluid this deep is mostly noise, which would keep floating bodies astir. A film has none of it,
/// and its full pressure from twice the depth.
pub(super) const LEAST_HEAD: f32 = 1.5;

/// Two surfaces look the same way within this cosine.
const ALIKE: f32 = 0.7;

/// In deep water, a small error in a film's pressure would outweigh a body. So one that is denser than the fluid has no
/// film, unless it is of several pieces and may be a boat. Then it gets this share of the pressure.
const HULL_SHARE: f32 = 0.7;

/// It pushes the second body along `force`, and the first the other way.
#[derive(Clone, Copy)]
pub(super) struct Film {
    pub bodies: [BodyId; 2],
    pub force: Vec2,
    /// Where it acts on each.
    pub points: [Vec2; 2],
}

/// Where a film begins, and which way it runs.
pub(super) struct Mouth {
    /// The solid that the film runs along, and the body over it.
    pub bodies: [BodyId; 2],
    /// On that solid.
    pub foot: Vec2,
    pub normal: Vec2,
    pub way: Vec2,
}

impl Mouth {
    fn is_the_same(&self, other: &Self, size: f32) -> bool {
        self.foot.distance(other.foot) < MOUTH * size
            && (self.bodies == other.bodies || self.bodies == [other.bodies[1], other.bodies[0]])
            && self.way.dot(other.way) > 0.0
    }
}

impl Confinement<'_> {
    fn may_float(&self, id: BodyId, spec: &FluidSpec) -> bool {
        let body = &self.view.bodies[id];
        !body.is_pinned() && (body.is_compound || !self.is_denser(id, spec))
    }

    fn is_a_ball(&self, body: BodyId) -> bool {
        matches!(*self.view.colliders.of_body(body), [only] if self.view.colliders[only].is_round)
    }

    /// Of a gap that is at most `room` sizes wider than a particle.
    fn mouth_near(&self, point: Vec2, contact: &Contact, spec: &FluidSpec, room: f32) -> Option<Mouth> {
        let surfaces: Surfaces = self.surfaces(point, MOUTH + room, spec);
        // From within a bucket, the table is behind the bucket's bottom.
        let is_behind = |other: &Surface| {
            surfaces.iter().any(|(body, own)| *body == contact.body() && own.normal.dot(other.normal) > ALIKE)
        };
        // The parts of a chain overlap, and have no gap between them.
        let is_another = |body: BodyId| !self.stand_ins.are_one_mechanism([body, contact.body()]);
        let &(body, Surface { normal, distance }) =
            surfaces.iter().find(|(body, it)| is_another(*body) && !is_behind(it))?;
        // A film runs straight, which it can't along a ball.
        if distance <= 0.0 || self.is_a_ball(body) || normal.dot(contact.normal) < FACING {
            return None;
        }
        let way: Vec2 = normal.perp() * sign(contact.normal.perp_dot(normal));
        let near = Mouth { bodies: [body, contact.body()], foot: point - normal * distance, normal, way };
        let (along, _) = self
            .strides(&near, spec, room)
            .take_while(|it| it.0 <= MOUTH * self.scale.size)
            .find(|it| it.1 == Gap::Narrow)?;
        Some(Mouth { foot: near.foot + way * along, ..near })
    }

    /// How far each stride along the solid is from the mouth, and what is there, up to the first that is closed.
    pub fn strides(&self, mouth: &Mouth, spec: &FluidSpec, room: f32) -> impl Iterator<Item = (f32, Gap)> {
        let (size, radius): (f32, f32) = (self.scale.size, self.scale.radius());
        let gap_at = move |along: f32| {
            let surfaces: Surfaces =
                self.surfaces(mouth.foot + mouth.normal * radius + mouth.way * along, MOUTH + room, spec);
            let [below, above]: [f32; 2] = mouth.bodies.map(|body| distance_among(&surfaces, |it| it == body));
            if distance_among(&surfaces, |it| it != mouth.bodies[1]) < WALL * size {
                Gap::Closed
            } else if above <= radius + room * size && below < 2.0 * radius {
                Gap::Narrow
            } else {
                Gap::Open
            }
        };
        (0..MAX_STRIDES).map(move |stride| f32::from(stride) * STRIDE * size).scan(Gap::Open, move |last, along| {
            (*last != Gap::Closed).then(|| {
                *last = gap_at(along);
                (along, *last)
            })
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Open,
    Narrow,
    Closed,
}

impl Fluids {
    /// The particles must be sorted, and have their pressures.
    pub(super) fn find_films(&self, view: QueryView) -> Vec<Film> {
        let solids: Confinement = self.solids(view);
        let mouths: Vec<(Mouth, usize)> = self.find_mouths(&solids, 0.0, |body, spec| solids.may_float(body, spec));
        mouths.iter().filter_map(|(mouth, index)| self.film_of(mouth, &self.awake[*index], &solids)).collect()
    }

    pub(super) fn solids<'a>(&'a self, view: QueryView<'a>) -> Confinement<'a> {
        Confinement { view, stand_ins: &self.work.stand_ins, specs: &self.specs, scale: self.scale, seconds: 0.0 }
    }

    /// Those under the bodies that `is_wanted` picks, each with the index of a particle at it.
    pub(super) fn find_mouths(
        &self,
        solids: &Confinement,
        room: f32,
        is_wanted: impl Fn(BodyId, &FluidSpec) -> bool,
    ) -> Vec<(Mouth, usize)> {
        let mut mouths: Vec<(Mouth, usize)> = Vec::new();
        for index in self.work.grid.touching.iter().map(|&index| index as usize) {
            let particle: &Particle = &self.awake[index];
            let spec: &FluidSpec = self.spec(particle.fluid);
            let wanted = self.contacts[particle.contacts()].iter().filter(|it| is_wanted(it.body(), spec));
            for mouth in wanted.filter_map(|it| solids.mouth_near(particle.position.as_vec2(), it, spec, room)) {
                // They come row by row, so an earlier one that is the same is not far back.
                let mut near = mouths.iter().rev().take_while(|&&(_, other)| self.awake[other].row + 3 >= particle.row);
                if !near.any(|(known, _)| known.is_the_same(&mouth, self.scale.size)) {
                    mouths.push((mouth, index));
                }
            }
        }
        mouths
    }

    /// Its pressure falls evenly to nothing at an open end, so the films from two mouths add up to the whole.
    fn film_of(&self, mouth: &Mouth, particle: &Particle, solids: &Confinement) -> Option<Film> {
        let (spec, size): (&FluidSpec, f32) = (self.spec(particle.fluid), self.scale.size);
        let (along, gap): (f32, Gap) = solids.strides(mouth, spec, 0.0).find(|it| it.1 != Gap::Narrow)?;
        let is_denser: bool = solids.is_denser(mouth.bodies[1], spec);
        let start: f32 = (LIP - 0.5 * STRIDE) * size;
        let length: f32 = along - start - if gap == Gap::Closed { 0.0 } else { (LIP + 0.5 * STRIDE) * size };
        let at = |share: f32| mouth.foot + mouth.way * (start + share * length);
        // An end that is under the surface, but too cramped to have a pressure of its own, is as good as closed.
        let is_cramped = || {
            let far = Mouth { foot: mouth.foot + mouth.way * along, way: -mouth.way, ..*mouth };
            self.pressure_at(at(1.0), mouth, particle).is_some_and(|pressure| pressure > 0.0)
                && self.pressure_at(at(1.0), &far, particle).is_none()
        };
        let (mean_share, middle, measured_at): (f32, f32, f32) =
            if gap == Gap::Closed || (!is_denser && is_cramped()) { (1.0, 0.5, 0.5) } else { (0.5, 1.0 / 3.0, 0.0) };
        let share: f32 = if is_denser { HULL_SHARE } else { 1.0 };
        let measured: f32 = self.pressure_at(at(measured_at), mouth, particle)?;
        let least: f32 = spec.density * particle.acceleration.length() * LEAST_HEAD * size;
        let pressure: f32 = min(measured, 2.0 * (measured - least)) * share * mean_share;
        // No pressure can turn a ball.
        let [_, body]: [BodyId; 2] = mouth.bodies;
        let on_body: Vec2 = if solids.is_a_ball(body) { solids.view.bodies[body].center_of_mass() } else { at(middle) };
        (length > 0.0 && pressure > 0.0).then(|| Film {
            bodies: mouth.bodies,
            force: mouth.normal * (pressure * length),
            points: [at(middle), on_body],
        })
    }

    /// What the fluid before a mouth would have at `point`, at rest. The layer along a wall is no guide to it.
    pub(super) fn pressure_at(&self, point: Vec2, mouth: &Mouth, particle: &Particle) -> Option<f32> {
        let center: Vec2 = mouth.foot + (mouth.normal - mouth.way) * (0.5 * SURROUNDINGS * self.scale.size);
        self.mean_pressure(point, center, particle, |other| other.contact_count == 0)
    }

    /// What those around `center` that `counts` picks would have at `point`, if any has a pressure.
    pub(super) fn mean_pressure(
        &self,
        point: Vec2,
        center: Vec2,
        particle: &Particle,
        counts: impl Fn(&Particle) -> bool,
    ) -> Option<f32> {
        let region: Aabb = Aabb::around(center, Vec2::splat(0.5 * SURROUNDINGS * self.scale.size));
        let weight: Vec2 = particle.acceleration * self.spec(particle.fluid).density;
        let (mut sum, mut count): (f32, f32) = (0.0, 0.0);
        for index in grid::within(&self.awake, region, self.scale.range()) {
            let (other, pressure): (&Particle, f32) =
                (&self.awake[index], self.work.forces.pressure_of(index, &self.work.tick));
            if counts(other) && pressure > 0.0 {
                sum += pressure + weight.dot(point - other.position.as_vec2());
                count += 1.0;
            }
        }
        (count > 0.0).then(|| sum / count)
    }
}
