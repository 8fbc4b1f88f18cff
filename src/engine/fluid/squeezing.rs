//! Moves the particles that two solids trap to the mouth of the gap.
//!
//! Real water is squeezed out by any load. A particle between flat surfaces has no way to go, and a player would stand
//! on a puddle.

use bevy::math::Vec2;

use super::{
    confine::Confinement,
    coupling::Contact,
    obstacles::{Surfaces, distance_among},
    particle::{FluidSpec, Particle},
    pools::STILL_SPEED,
    tallies::Tallies,
};
use crate::{
    engine::body::{Body, BodyId},
    geometry::{Aabb, Surface},
};

/// Lengths are in sizes of a particle. A gap is followed in strides of this, up to this many. No wall fits between two
/// of them and [`WALL`].
pub(super) const STRIDE: f32 = 0.35;
pub(super) const MAX_STRIDES: u16 = 1000;
pub(super) const WALL: f32 = 0.2;

/// A gap ends where either solid is this far from its middle.
const CLEAR: f32 = 1.2;

/// Two surfaces trap a particle if the cosine between their normals is below this while they close, and below the
/// second at rest. In a wider wedge it slips out by itself.
const WEDGED: f32 = -0.98;
pub(super) const FACING: f32 = -0.998;

/// A surface faces down within this cosine.
const DOWNWARD: f32 = 0.7;

/// A body comes down if it is this many times as fast as a still one. Clearing the way for one that only sways would
/// keep it swaying.
const SINKING: f32 = 3.0;

/// Layers of particles bear a load up to this far over a solid. Under a body that can't float, they are moved out too.
const LAYERED: f32 = 2.5;

/// A body at rest may squeeze out this many particles for each size of its max extent, which is two layers from side to
/// side, until it has moved by a size. Any more have come in since.
const SQUEEZES: f32 = 4.0;

/// One that has been found to have no exit in this step.
pub(super) struct SealedGap {
    bodies: [BodyId; 2],
    bounds: Aabb,
}

impl Confinement<'_> {
    pub fn squeeze_out(
        &self,
        particle: &mut Particle,
        contacts: &[Contact],
        sealed: &mut Vec<SealedGap>,
        squeezes: &mut Tallies,
    ) {
        let spec: &FluidSpec = &self.specs[usize::from(particle.fluid.0)];
        let from: Vec2 = particle.position.as_vec2();
        for contact in contacts.iter().filter(|contact| self.view.bodies.is_awake(contact.body())) {
            let Some(other) = self.trapping(contact, contacts).or_else(|| self.under_a_stone(particle, contact, spec))
            else {
                continue;
            };
            let bodies: [BodyId; 2] = [contact.body(), other];
            if sealed.iter().any(|gap| gap.bodies == bodies && gap.bounds.contains(Aabb::around(from, Vec2::ZERO))) {
                continue;
            }
            if !self.is_closing(self.advance_at(contact)) && !self.count_squeeze(contact.body(), squeezes) {
                continue;
            }
            match self.exit(from, contact.normal.perp(), bodies, spec) {
                Ok(to) => return particle.move_to(to),
                Err(bounds) => sealed.push(SealedGap { bodies, bounds }),
            }
        }
    }

    /// Returns whether the body has any left.
    fn count_squeeze(&self, id: BodyId, squeezes: &mut Tallies) -> bool {
        let (body, size): (&Body, f32) = (&self.view.bodies[id], self.scale.size);
        let has_progressed = |moved: Vec2, turned: f32| moved.length() + turned > size;
        squeezes.add(id, body, has_progressed) <= SQUEEZES * (1.0 + body.max_extent / size)
    }

    /// The parts of a skin would only pass what is inside it to and fro.
    fn are_apart(&self, body: BodyId, contact: &Contact) -> bool {
        !self.stand_ins.are_one_mechanism([body, contact.body()])
    }

    fn advance_at(&self, contact: &Contact) -> f32 {
        self.stand_ins.advance_at(contact, self.view.bodies)
    }

    fn is_closing(&self, speed: f32) -> bool {
        speed > STILL_SPEED * self.scale.sound_speed
    }

    /// The body that a particle is trapped against by that of `contact`.
    fn trapping(&self, contact: &Contact, contacts: &[Contact]) -> Option<BodyId> {
        let traps = |other: &&Contact| {
            let cosine: f32 = other.normal.dot(contact.normal);
            let closing: f32 = self.advance_at(contact) + self.advance_at(other);
            let is_caught: bool = self.is_closing(closing) && closing * self.seconds > contact.gap + other.gap;
            cosine < if is_caught { WEDGED } else { FACING }
                && (is_caught || (contact.force > 0.0 && other.force > 0.0))
        };
        contacts.iter().filter(|other| self.are_apart(other.body(), contact)).find(traps).map(|other| other.body())
    }

    /// The solid not far below a particle on which a body that is denser than it comes down.
    fn under_a_stone(&self, particle: &Particle, contact: &Contact, spec: &FluidSpec) -> Option<BodyId> {
        let is_under: bool =
            contact.force > 0.0 && contact.normal.dot(particle.acceleration.normalize_or_zero()) > DOWNWARD;
        if !is_under
            || self.view.bodies[contact.body()].is_compound
            || !self.is_denser(contact.body(), spec)
            || !self.is_closing(self.advance_at(contact) / SINKING)
        {
            return None;
        }
        let faces = |(body, it): &(BodyId, Surface)| *body != contact.body() && it.normal.dot(contact.normal) < WEDGED;
        let (below, _) = self.surfaces(particle.position.as_vec2(), LAYERED, spec).into_iter().find(faces)?;
        self.are_apart(below, contact).then_some(below)
    }

    /// Whether the body weighs more than its solid colliders displace.
    pub fn is_denser(&self, body: BodyId, spec: &FluidSpec) -> bool {
        self.stand_ins.true_mass_of(body, self.view.bodies) > spec.density * self.area_of(body)
    }

    pub fn area_of(&self, body: BodyId) -> f32 {
        let specs = self.view.colliders.of_body(body).iter().map(|&id| &self.view.colliders[id].spec);
        specs.filter(|it| !it.roles.sensor).map(|it| it.shape.area()).sum()
    }

    /// The nearest place along `way` or against it where the gap between `bodies` ends, if no solid is before it.
    /// Failing that, the bounds of the gap.
    fn exit(&self, point: Vec2, way: Vec2, bodies: [BodyId; 2], spec: &FluidSpec) -> Result<Vec2, Aabb> {
        let size: f32 = self.scale.size;
        let mut bounds: Aabb = Aabb::around(point, Vec2::splat(size));
        let mut is_open: [bool; 2] = [true; 2];
        for along in (1..MAX_STRIDES).map(|stride| f32::from(stride) * STRIDE * size) {
            for (is_open, place) in
                is_open.iter_mut().zip([point + way * along, point - way * along]).filter(|it| *it.0)
            {
                bounds = bounds.union(Aabb::around(place, Vec2::splat(WALL * size)));
                let surfaces: Surfaces = self.surfaces(place, LAYERED, spec);
                let [first, second]: [f32; 2] = bodies.map(|body| distance_among(&surfaces, |it| it == body));
                *is_open = distance_among(&surfaces, |_| true) > WALL * size;
                if *is_open && (first > CLEAR * size || second == f32::INFINITY) {
                    return Ok(place);
                }
            }
            if is_open == [false; 2] {
                break;
            }
        }
        Err(bounds)
    }
}
