//! Casts a character's own shape, to find what is in its way.

use bevy::prelude::*;

use super::Character;
use crate::{gameplay::view::PhysicsView, prelude::*};

// These are in metres.
/// The engine lets corners that overlap by less than this slide past each other, so casts must too.
const SEAM: f32 = 0.01;
/// Casts start this far up, since a body that rests is sunk a little.
pub(super) const LIFT: f32 = 0.005;
/// A wall or a ceiling that is this near counts as touched.
const WITHIN_REACH: f32 = 0.01;

/// A surface is in the way if its normal has more than this share against a move.
const AGAINST: f32 = 0.01;
/// A slope at the limit is walkable, whatever the rounding.
const SPARE_DEGREES: f32 = 0.1;

pub(super) struct ShapeCaster<'a, 'w, 's> {
    pub view: &'a PhysicsView<'w, 's>,
    pub tuning: &'a Character,
    pub entity: Entity,
    pub shape: QueryShape,
    pub position: Vec2,
    pub up: Vec2,
    pub right: Vec2,
    pub meter: f32,
    /// The cosine and the tangent of the steepest ground.
    flatness: f32,
    pub steepness: f32,
    /// All that is solid to it. A cast with `coarse` passes over seams.
    pub fine: SpatialFilter<'static>,
    coarse: SpatialFilter<'static>,
}

impl<'a, 'w, 's> ShapeCaster<'a, 'w, 's> {
    /// `None` unless it is in the physics.
    pub fn new(view: &'a PhysicsView<'w, 's>, entity: Entity, tuning: &'a Character, up: Vec2) -> Option<Self> {
        let (shape, position) = view.space.shape_of(entity)?;
        let meter = view.space.settings().units_per_meter;
        let (sine, flatness) = libm::sincosf((tuning.max_slope_degrees + SPARE_DEGREES).to_radians());
        let solids = || SpatialFilter::default().solid_to(entity);
        let right = -up.perp();
        let steepness = sine / flatness;
        let fine = solids();
        let coarse = solids().grazing(SEAM * meter);
        Some(Self { view, tuning, entity, shape, position, up, right, meter, flatness, steepness, fine, coarse })
    }

    pub fn is_walkable(&self, normal: Vec2) -> bool {
        normal.dot(self.up) >= self.flatness
    }

    /// The move along a surface for each unit to the right.
    pub fn course_on(&self, normal: Vec2) -> Vec2 {
        -normal.perp() / normal.dot(self.up)
    }

    /// The speed to the right that is left of `velocity` once a surface has taken what goes into it.
    pub fn speed_along(&self, normal: Vec2, velocity: Vec2) -> f32 {
        velocity.perp_dot(normal) * normal.dot(self.up)
    }

    pub fn lifted(&self, position: Vec2) -> Vec2 {
        position + self.up * (LIFT * self.meter)
    }

    /// All that is in the way from `start` along the unit vector `direction`. The nearest is first.
    pub fn obstacles(&self, start: Vec2, direction: Vec2, distance: f32) -> impl Iterator<Item = Hit> + use<> {
        let hits = self.view.space.cast_shape_all(self.shape.clone(), start, direction, distance, &self.coarse);
        hits.into_iter().filter(move |hit| hit.normal.dot(direction) < -AGAINST)
    }

    /// The first that is in the way of `motion`. Its `distance` is the share of that.
    pub fn obstacle(&self, start: Vec2, motion: Vec2) -> Option<Hit> {
        let direction = motion.try_normalize()?;
        let length = motion.length();
        self.obstacles(start, direction, length).next().map(|mut hit| {
            hit.distance /= length;
            hit
        })
    }

    /// It looks toward `direction` first.
    pub fn wall(&self, position: Vec2, direction: f32) -> Option<Hit> {
        let is_a_wall = |hit: &Hit| !self.is_walkable(hit.normal) && !self.is_a_ceiling(hit.normal);
        [1.0, -1.0].into_iter().find_map(|way: f32| {
            let toward = self.right * if direction < 0.0 { -way } else { way };
            self.obstacles(self.lifted(position), toward, WITHIN_REACH * self.meter).find(is_a_wall)
        })
    }

    pub fn ceiling(&self, position: Vec2) -> Option<Hit> {
        self.obstacles(position, self.up, WITHIN_REACH * self.meter).find(|hit| self.is_a_ceiling(hit.normal))
    }

    /// One that overhangs by 30° or more.
    fn is_a_ceiling(&self, normal: Vec2) -> bool {
        normal.dot(self.up) < -0.5
    }
}

/// The built-in `min` and `max` treat ±0 differently from one platform to the next.
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
