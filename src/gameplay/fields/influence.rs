//! Adds up what the fields do to each body.

use bevy::{ecs::entity::EntityHashMap, math::Affine2, prelude::*};

use super::{DirectionalField, RadialField, Water};
use crate::{
    components::FieldEffect,
    gameplay::{
        push::Push,
        view::{BodyItem, PhysicsView},
    },
};

/// A body is lifted by no more than this many times its weight. On stiffer water it would skip about for ever.
const MAX_LIFT: f32 = 30.0;

/// Of any number of fields on one body. Each value is a sum.
#[derive(Clone, Copy, Default)]
pub(in crate::gameplay) struct Influence {
    gravity: Option<Vec2>,
    acceleration: Vec2,
    submerged: f32,
    /// The mass of water that it displaces, and that times the way from its centre of mass to the water's.
    displaced: f32,
    moment: Vec2,
    /// In kg/s, and that times the current.
    drag: f32,
    flow: Vec2,
}

/// All that is known to act on a body in this step.
pub(in crate::gameplay) struct Surroundings {
    pub local_gravity: Option<Vec2>,
    /// The body's own.
    pub gravity: Vec2,
    /// Its whole acceleration, but for drag.
    pub pull: Vec2,
    pub submerged: f32,
}

pub(in crate::gameplay) fn gather(view: &PhysicsView, fields: &[EntityRef]) -> EntityHashMap<Influence> {
    let mut parts: Vec<(Entity, Influence)> = Vec::new();
    let meter = view.space.settings().units_per_meter;
    for entity in fields {
        let field: Entity = entity.id();
        let directional: Option<&DirectionalField> = entity.get();
        let radial: Option<&RadialField> = entity.get();
        let water: Option<&Water> = entity.get();
        let Some(frame) = view.motion.frame_of(field) else {
            continue;
        };
        for overlap in view.space.bodies_within(field) {
            let body = view.bodies.get(overlap.entity).ok();
            let Some((body, center)) = body.zip(view.motion.center_of_mass(overlap.entity)) else { continue };
            let pulls = [
                directional.map(|field| (field.effect, turned(frame, field.strength))),
                radial.map(|field| (field.effect, field.strength_at(center - frame.translation))),
            ];
            let pulls = pulls.into_iter().flatten().map(|(effect, strength)| match effect {
                FieldEffect::Acceleration => Influence { acceleration: strength, ..default() },
                FieldEffect::Force => {
                    Influence { acceleration: strength / view.pushed_mass(overlap.entity, &body), ..default() }
                }
                FieldEffect::Gravity => Influence { gravity: Some(strength), ..default() },
            });
            let wet = water.map(|water| {
                let displaced = water.density * overlap.area / (meter * meter);
                let most = MAX_LIFT * body.mass.mass();
                let displaced = displaced.clamp(0.0, most * overlap.share);
                let moment = (overlap.center - center) * displaced;
                let drag = water.drag * displaced;
                let flow = turned(frame, water.current) * drag;
                Influence { submerged: overlap.share, displaced, moment, drag, flow, ..default() }
            });
            parts.extend(pulls.chain(wet).map(|part| (overlap.entity, part)));
        }
    }
    // The order of the fields differs from run to run, and a sum depends on its order.
    if fields.len() > 1 {
        parts.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.bits().cmp(&b.1.bits())));
    }
    let mut sums = EntityHashMap::<Influence>::with_capacity(parts.len());
    for (entity, part) in parts {
        sums.entry(entity).or_default().add(part);
    }
    sums
}

pub(in crate::gameplay) fn turned(frame: Affine2, vector: Vec2) -> Vec2 {
    frame.x_axis.normalize_or_zero() * vector.x + frame.y_axis.normalize_or_zero() * vector.y
}

impl Influence {
    fn bits(&self) -> [[u32; 2]; 6] {
        let water = Vec2::new(self.submerged, self.displaced);
        let drag = Vec2::new(self.drag, self.flow.x);
        let rest = Vec2::new(self.flow.y, f32::from(self.gravity.is_some()));
        [self.gravity.unwrap_or_default(), self.acceleration, self.moment, water, drag, rest]
            .map(|pair| pair.to_array().map(f32::to_bits))
    }

    fn add(&mut self, other: Self) {
        self.gravity = other.gravity.map(|more| more + self.gravity.unwrap_or_default()).or(self.gravity);
        self.acceleration += other.acceleration;
        self.submerged += other.submerged;
        self.displaced += other.displaced;
        self.moment += other.moment;
        self.drag += other.drag;
        self.flow += other.flow;
    }

    pub fn surroundings(&self, body: &BodyItem, ambient: Vec2) -> Surroundings {
        let gravity = body.gravity_in(self.gravity.unwrap_or(ambient));
        let own = body.acceleration.map_or(Vec2::ZERO, |own| own.0);
        let pull = gravity * (1.0 - self.displaced / body.mass.mass()) + self.acceleration + own;
        Surroundings { local_gravity: self.gravity, gravity, pull, submerged: self.submerged.clamp(0.0, 1.0) }
    }

    pub fn push(&self, entity: Entity, body: &BodyItem, ambient: Vec2, seconds: f32) -> Push {
        let mass = body.mass.mass();
        let gravity = body.gravity_in(self.gravity.unwrap_or(ambient));
        let force = (gravity - body.gravity_in(ambient) + self.acceleration) * mass - gravity * self.displaced;
        let mut push = Push {
            torque: gravity.perp_dot(self.moment),
            is_quiet: self.flow == Vec2::ZERO,
            ..Push::force(entity, force, None)
        };
        if self.drag > 0.0 {
            // As an impulse, no drag can overshoot.
            let lost = 1.0 - libm::expf(-self.drag / mass * seconds);
            push.impulse = (self.flow / self.drag - body.prior.velocity()) * (mass * lost);
            push.angular_impulse = body.rotation.map_or(0.0, |it| -it.spin() * body.mass.inertia() * lost);
        }
        push
    }
}
