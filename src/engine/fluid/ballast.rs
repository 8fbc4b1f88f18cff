//! Gives inertia to bodies that are far lighter than the fluid that touches them.
//!
//! The fluid and the bodies are solved in turn, which converges only while a body has about the mass of its wet layer. So
//! a lighter one has that much for the step. It gains no weight, and so floats and hangs as it should.

use bevy::math::Vec3;

use super::{Fluids, confine::MARGIN, solid_links::Bearing};
use crate::{
    engine::body::{Bodies, Body, BodyId, mass_of},
    geometry::math::{max, min},
};

/// The share of its wet layer's inertia that a body has at least.
const LEAST_SHARE: f32 = 0.75;

/// What the bodies that have some were without it.
pub(in crate::engine) struct Ballast(Vec<(BodyId, Vec3, Vec3)>);

impl Fluids {
    pub(in crate::engine) fn add_ballast(&mut self, bodies: &mut Bodies) -> Ballast {
        let mut layers: Vec<(BodyId, Vec3)> = Vec::new();
        for particle in self.awake.iter().filter(|particle| particle.contact_count > 0) {
            let mass: f32 = self.spec(particle.fluid).density * self.scale.size * self.scale.size;
            for contact in &self.contacts[particle.contacts()] {
                // If it came and went at once, a step late each time, a small float would bob for good.
                let mass: f32 = mass * max(1.0 - contact.gap / (MARGIN * self.scale.size), 0.0);
                for bearing in contact.awake_bearings(bodies) {
                    let jacobian: Vec3 = Bearing { share: 1.0, ..*bearing }.jacobian(contact.normal);
                    layers.push((bearing.body, jacobian * jacobian * (mass * bearing.share)));
                }
            }
        }
        layers.sort_by_key(|&(body, _)| body);
        let mut ballast = Ballast(Vec::new());
        for layer in layers.chunk_by(|a, b| a.0 == b.0) {
            let least: Vec3 = layer.iter().map(|&(_, inertia)| inertia).sum::<Vec3>() * LEAST_SHARE;
            let body: &mut Body = &mut bodies[layer[0].0];
            let ratios: Vec3 = body.inverse_mass * Vec3::new(max(least.x, least.y), max(least.x, least.y), least.z);
            let kept: Vec3 = ratios.map(|ratio| min(1.0 / ratio, 1.0));
            if kept != Vec3::ONE {
                ballast.0.push((layer[0].0, body.inverse_mass, body.acceleration));
                body.inverse_mass *= kept;
                body.acceleration *= kept;
            }
        }
        self.work.stand_ins.true_masses =
            ballast.0.iter().map(|&(id, inverse_mass, _)| (id, mass_of(inverse_mass))).collect();
        ballast
    }
}

impl Ballast {
    pub fn is_any(&self) -> bool {
        !self.0.is_empty()
    }

    /// Returns whether there was any.
    pub fn remove(self, bodies: &mut Bodies) -> bool {
        for &(id, inverse_mass, acceleration) in &self.0 {
            (bodies[id].inverse_mass, bodies[id].acceleration) = (inverse_mass, acceleration);
        }
        self.is_any()
    }
}
