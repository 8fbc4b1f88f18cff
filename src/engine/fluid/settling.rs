//! Lets a body sink or rise whose weight is too near its buoyancy to shear the particles around it.
//!
//! Packed particles bear a little shear, which would keep a pebble on top of water and a cork under it. So a slow body
//! passes the particles that touch it from its front to its back. It is pushed as hard as they are.

use bevy::math::Vec2;

use super::{Fluids, Workspace, coupling::Contact, particle::Particle};
use crate::{
    engine::{
        body::{Bodies, Body, BodyId},
        broad_phase::QueryView,
    },
    geometry::math::{clamp, sign},
};

/// Particles are passed at this share of the speed of sound, and a faster body needs no help.
const SPEED: f32 = 0.005;

/// That is divided by 1 plus this times the viscosity, so that a body in honey is only just too fast to sleep.
const THICKENING: f32 = 2.0;

/// A particle is passed with at most this many times the force that it presses with. Like the shear that the fluid
/// bears, that grows with depth, and is nothing in free fall.
const GRIP: f32 = 2.0;

/// A body whose weight is within this share of its buoyancy may hang in the fluid.
const NEUTRAL: f32 = 0.03;

/// A particle is in a body's way within this cosine. A float has none there once it is out of the fluid.
const AHEAD: f32 = 0.7;

/// A body has arrived once other solids bear this share of what drives it.
const BORNE: f32 = 0.5;

/// Lengths are in sizes of a particle. A body may pass this length of fluid until it has advanced by the second, or has
/// been carried off by the third. Otherwise one that is stuck would stir its pool for good.
const PATIENCE: f32 = 5.0;
const ADVANCE: f32 = 0.5;
const CARRIED_OFF: f32 = 4.0;

/// A body that is helped along in this step.
#[derive(Clone, Copy)]
pub(super) struct Settler {
    body: BodyId,
    /// Where its weight and its buoyancy take it.
    way: Vec2,
    sinks: bool,
    speed: f32,
}

type Touch<'a> = (&'a Contact, &'a Particle);

/// One of several pieces may be a boat, and what is linked or locked has other forces on it.
fn is_loose(body: &Body) -> bool {
    body.inverse_mass.x > 0.0 && body.inverse_mass.y > 0.0 && !body.is_compound && body.links == 0
}

impl Fluids {
    /// In the order of their bodies. The contacts must be fresh.
    pub(super) fn find_settlers(&mut self, view: QueryView, seconds: f32) -> Vec<Settler> {
        let mut touches: Vec<Touch> = Vec::new();
        for particle in self.awake.iter().filter(|particle| particle.contact_count > 0) {
            let is_wanted = |it: &&Contact| view.bodies.is_awake(it.body()) && is_loose(&view.bodies[it.body()]);
            touches.extend(self.contacts[particle.contacts()].iter().filter(is_wanted).map(|it| (it, particle)));
        }
        touches.sort_by_key(|(contact, _)| contact.body());
        let by_body = touches.chunk_by(|a, b| a.0.body() == b.0.body());
        let mut settlers: Vec<Settler> = by_body.filter_map(|touches| self.settler_of(touches, view)).collect();

        self.sinkings.forget_all_but(&self.wet_bodies);
        self.risings.forget_all_but(&self.wet_bodies);
        let size: f32 = self.scale.size;
        settlers.retain(|&Settler { body, way, sinks, speed }| {
            let has_progressed =
                |moved: Vec2, _: f32| moved.dot(way) > ADVANCE * size || moved.length() > CARRIED_OFF * size;
            let steps = if sinks { &mut self.sinkings } else { &mut self.risings };
            steps.add(body, &view.bodies[body], has_progressed) * seconds * speed < PATIENCE * size
        });
        settlers
    }

    /// `touches` are all those of one body.
    fn settler_of(&self, touches: &[Touch], view: QueryView) -> Option<Settler> {
        let (id, first): (BodyId, &Particle) = (touches[0].0.body(), touches[0].1);
        let (body, area): (&Body, f32) = (&view.bodies[id], self.solids(view).area_of(id));
        let weight: Vec2 = body.acceleration.truncate() * body.mass();
        let buoyancy_in = |particle: &Particle| particle.acceleration * (-self.spec(particle.fluid).density * area);
        let drive: Vec2 = weight + buoyancy_in(first);
        let way: Vec2 = drive.try_normalize()?;
        let speed: f32 = SPEED * self.scale.sound_speed / (1.0 + THICKENING * self.spec(first.fluid).viscosity);
        // Between oil and water, it may be where it belongs.
        let agrees = |&(_, particle): &Touch| {
            let buoyancy: Vec2 = buoyancy_in(particle);
            (weight + buoyancy).dot(way) > NEUTRAL * buoyancy.length()
        };
        let is_ahead = |(contact, _): &Touch| contact.force > 0.0 && contact.normal.dot(way) > AHEAD;
        let wet = self.wet_bodies.binary_search_by_key(&id, |wet| wet.id).map(|place| &self.wet_bodies[place]);
        let borne: f32 = wet.map_or(0.0, |wet| -wet.support.truncate().dot(way) * body.mass());
        let is_held_up: bool = body.velocity.truncate().dot(way) < speed
            && borne < BORNE * drive.length()
            && touches.iter().all(agrees)
            && touches.iter().any(is_ahead);
        is_held_up.then(|| Settler { body: id, way, sinks: way.dot(first.acceleration) > 0.0, speed })
    }

    /// Comes before a tick's contacts, which answer it.
    pub(super) fn pass_particles_round_settlers(&mut self, bodies: &Bodies) {
        let Workspace { grid, stand_ins, tick, settlers, .. } = &mut *self.work;
        if settlers.is_empty() {
            return;
        }
        for &index in &grid.touching {
            let particle: &mut Particle = &mut self.awake[index as usize];
            let mass: f32 = self.specs[usize::from(particle.fluid.0)].density * tick.scale.size * tick.scale.size;
            for contact in &self.contacts[particle.contacts()] {
                let Ok(place) = settlers.binary_search_by_key(&contact.body(), |it| it.body) else { continue };
                let Settler { body, way, speed, .. } = settlers[place];
                let forwards: Vec2 = contact.normal.perp() * sign(contact.bearings[0].arm.perp_dot(way));
                let slip: f32 = (stand_ins.of(body, bodies).linear_velocity() - particle.velocity).dot(forwards);
                let needed: f32 = (speed - slip) / (1.0 / mass + 1.0 / bodies[body].mass());
                let impulse: Vec2 = forwards * clamp(needed, 0.0, GRIP * contact.force * tick.seconds);
                particle.velocity -= impulse / mass;
                // At its rim, a grain would only be spun.
                stand_ins.push(body, impulse, bodies[body].center_of_mass(), bodies);
            }
        }
    }
}
