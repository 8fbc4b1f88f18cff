//! Move-and-slide, for controllers that place a shape themselves.

use bevy::prelude::*;

use crate::prelude::*;

/// The gap that a slide keeps, in metres. A shape that touched a floor would catch on the foot of a slope.
const SKIN: f32 = 0.002;
/// Enough for a corner of a corner.
const MAX_BENDS: usize = 6;

/// Where [`SpatialQuery::move_and_slide`] ended, and what it met.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// In the world.
    pub position: Vec2,
    /// In the order that it met them.
    pub hits: Vec<Hit>,
}

impl Slide {
    /// `velocity`, less what goes into the surfaces that were hit.
    pub fn deflect(&self, velocity: Vec2) -> Vec2 {
        let goes_into = |velocity: Vec2, hit: &Hit| velocity.dot(hit.normal) < -1e-3 * velocity.length();
        let is_free = |&velocity: &Vec2| !self.hits.iter().any(|hit| goes_into(velocity, hit));
        let opposing = self.hits.iter().rev().filter(|hit| velocity.dot(hit.normal) < 0.0);
        let along = opposing.map(|hit| velocity.reject_from_normalized(hit.normal));
        [velocity].into_iter().chain(along).find(is_free).unwrap_or_default()
    }
}

impl SpatialQuery<'_, '_> {
    /// Moves `shape` from `start` by `motion`, along whatever is in the way. If it starts within colliders, it leaves
    /// them first. It keeps up to 2 mm clear, and changes nothing: you put your entity where it ended.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_verlet2d::prelude::*;
    /// fn walk(space: SpatialQuery, time: Res<Time>, player: Single<(Entity, &BoxCollider, &mut Transform), With<Kinematic>>) {
    ///     let (entity, shape, mut transform) = player.into_inner();
    ///     let (motion, solids) = (Vec2::new(200.0, -50.0) * time.delta_secs(), SpatialFilter::default().solid_to(entity));
    ///     let slide = space.move_and_slide(shape, transform.translation.xy(), motion, &solids);
    ///     transform.translation = slide.position.extend(transform.translation.z);
    /// }
    /// # App::new().add_systems(FixedUpdate, walk);
    /// ```
    pub fn move_and_slide(
        &self,
        shape: impl Into<QueryShape>,
        start: impl Into<Isometry2d>,
        motion: Vec2,
        filter: &SpatialFilter,
    ) -> Slide {
        let shape: QueryShape = shape.into();
        let start: Isometry2d = start.into();
        let skin = SKIN * self.settings().units_per_meter + 2.0 * f32::EPSILON * start.translation.abs().element_sum();
        let pose = |translation: Vec2| Isometry2d { translation, ..start };
        let mut slide = Slide { position: start.translation, hits: Vec::new() };
        for _ in 0..MAX_BENDS {
            let overlaps = self.overlap_shape(shape.clone(), pose(slide.position), filter);
            let Some(deepest) = overlaps.into_iter().find(|hit| !hit.is_one_way) else { break };
            slide.position += deepest.normal * (skin - deepest.distance);
        }
        let mut share_left = 1.0;
        for _ in 0..MAX_BENDS {
            // Left as it is, a bad value gets the cast's warning.
            let way = if slide.hits.is_empty() { motion } else { slide.deflect(motion * share_left) };
            let length = way.length();
            if length == 0.0 {
                break;
            }
            let Some(hit) = self.cast_shape(shape.clone(), pose(slide.position), way, length, filter) else {
                slide.position += if way.is_finite() { way } else { Vec2::ZERO };
                break;
            };
            let share = hit.distance / length;
            // It gets back only the gap that it had, so that a shape at rest stays at rest.
            let gap = -way.dot(hit.normal) * share;
            slide.position += way * share + hit.normal * gap.clamp(0.5 * skin, skin);
            share_left *= 1.0 - share;
            slide.hits.push(hit);
        }
        slide
    }
}
