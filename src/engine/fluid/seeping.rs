//! Lets fluid through the narrow gaps around a light body, towards a lower pressure.
//!
//! Particles can't enter such a gap, or jam in it. A crate in the corner of a tank would then seal the pocket behind it,
//! and hold on like a suction cup. Bodies that are linked or that sink still seal, as gates and pistons must.

use bevy::math::Vec2;

use super::{
    Fluids,
    confine::Confinement,
    films::{Gap, LEAST_HEAD, Mouth},
    obstacles::{Surfaces, distance_among},
    particle::{FluidSpec, Particle},
};
use crate::{
    engine::{
        body::{Body, BodyId},
        broad_phase::QueryView,
    },
    geometry::math::max,
};

/// A particle passes each gap once in this many seconds, which is about the flow of water through one of its own size.
pub(super) const INTERVAL: f64 = 0.05;

/// Particles jam in a gap that is less than this many sizes wider than one of them.
const ROOM: f32 = 1.7;

/// The pressure must fall by [`LEAST_HEAD`] and by this share, or noise would keep a pool awake.
const LEAST_SHARE: f32 = 0.05;

/// A small pocket could be crammed until it bursts. So a body has only enough passages to fill a square of its max extent,
/// until it has risen by this many sizes.
const RISE: f32 = 0.5;

impl Fluids {
    /// Returns the particles that are to pass, and where to. They must be sorted, and have their pressures.
    pub(super) fn find_passages(&mut self, view: QueryView) -> Vec<(usize, Vec2)> {
        self.seepages.forget_all_but(&self.wet_bodies);
        let solids: Confinement = self.solids(view);
        let floats = |id: BodyId, spec: &FluidSpec| {
            !view.bodies[id].is_pinned() && view.bodies[id].links == 0 && !solids.is_denser(id, spec)
        };
        let mouths: Vec<(Mouth, usize)> = self.find_mouths(&solids, ROOM, floats);
        let passage = |&(ref mouth, index): &(Mouth, usize)| {
            let (particle, body): (&Particle, BodyId) = (&self.awake[index], mouth.bodies[1]);
            let outlet: Vec2 = solids.outlet(mouth, self.spec(particle.fluid))?;
            // A pocket over the body does not hold it down.
            let is_under: bool = (outlet - view.bodies[body].center_of_mass()).dot(particle.acceleration) > 0.0;
            (is_under && self.flows_to(outlet, mouth, particle)).then_some((index, outlet, body))
        };
        let passages: Vec<(usize, Vec2, BodyId)> = mouths.iter().filter_map(passage).collect();
        let is_allowed = |&(index, _, body): &(usize, Vec2, BodyId)| {
            self.count_passage(body, &view.bodies[body], -self.awake[index].acceleration.normalize_or_zero())
        };
        passages.into_iter().filter(is_allowed).map(|(index, outlet, _)| (index, outlet)).collect()
    }

    fn flows_to(&self, outlet: Vec2, mouth: &Mouth, particle: &Particle) -> bool {
        let Some(before) = self.pressure_at(outlet, mouth, particle) else { return false };
        let center: Vec2 = outlet + (mouth.normal + mouth.way) * self.scale.size;
        // A small pocket has nothing but the layers along its walls.
        let behind: f32 = self
            .mean_pressure(outlet, center, particle, |other| other.contact_count == 0)
            .or_else(|| self.mean_pressure(outlet, center, particle, |_| true))
            .unwrap_or(0.0);
        let gravity: f32 = max(particle.acceleration.length(), self.scale.usual_gravity);
        let least: f32 = self.spec(particle.fluid).density * gravity * LEAST_HEAD * self.scale.size;
        before * (1.0 - LEAST_SHARE) - max(behind, 0.0) > least
    }

    /// Returns whether the body has any left.
    fn count_passage(&mut self, id: BodyId, body: &Body, up: Vec2) -> bool {
        let size: f32 = self.scale.size;
        let has_progressed = |moved: Vec2, _: f32| moved.dot(up) > RISE * size || moved.length() > body.max_extent;
        self.seepages.add(id, body, has_progressed) * size * size <= body.max_extent * body.max_extent
    }
}

impl Confinement<'_> {
    /// Where the gap ends, or just short of a solid that closes it, if a particle fits there.
    fn outlet(&self, mouth: &Mouth, spec: &FluidSpec) -> Option<Vec2> {
        let radius: f32 = self.scale.radius();
        let (along, gap): (f32, Gap) = self.strides(mouth, spec, ROOM).find(|it| it.1 != Gap::Narrow)?;
        let along: f32 = if gap == Gap::Closed { along - radius } else { along };
        let outlet: Vec2 = mouth.foot + mouth.normal * radius + mouth.way * along;
        let surfaces: Surfaces = self.surfaces(outlet, 2.0, spec);
        let [below, above]: [f32; 2] = mouth.bodies.map(|body| distance_among(&surfaces, |it| it == body));
        // Past the end of a ledge the way may lead through a hull. No hull is between the outlet and a nearer solid.
        (along > 0.0 && above > max(radius, below)).then_some(outlet)
    }
}
