//! Finds what a character can stand on.

use bevy::prelude::*;

use super::caster::{LIFT, ShapeCaster};
use crate::Hit;

// These are in metres.
/// Ground that is this near is underfoot.
pub(super) const UNDERFOOT: f32 = 0.005;
/// Hits within this of the nearest are touched together.
const TOGETHER: f32 = 0.02;
/// The top of a ledge is felt for this far in from its edge, and from twice as high.
const INSET: f32 = 0.01;

/// A round foot that falls past a ledge catches it only with a normal that has this share upward.
const CATCHES: f32 = 0.3;

#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// With the normal of the face that it walks on.
    pub hit: Hit,
    /// The normal of the contact, which is another where a round foot rests on an edge.
    pub push: Vec2,
    /// From the foot down to it.
    pub gap: f32,
}

impl Footing {
    pub fn is_on_an_edge(&self) -> bool {
        self.push != self.hit.normal
    }
}

impl ShapeCaster<'_, '_, '_> {
    /// The ground within `reach` below `position`, unless something too steep comes first.
    pub fn footing(&self, position: Vec2, reach: f32, is_walking: bool) -> Option<Footing> {
        let start = self.lifted(position);
        let lift = LIFT * self.meter;
        let together = TOGETHER * self.meter;
        let mut hits: Vec<Hit> = self.obstacles(start, -self.up, reach + lift).collect();
        let nearest = hits.first()?.distance;
        hits.retain(|hit| hit.distance <= nearest + together);

        // The coarse cast misses a tile of a slope that a corner is only just over.
        let finer = self.view.space.cast_shape_all(self.shape.clone(), start, -self.up, nearest, &self.fine);
        let finer = finer.into_iter().find(|hit| hit.distance >= nearest - together && self.is_walkable(hit.normal));
        let stand_on = |mut hit: Hit| {
            let push = hit.normal;
            let ledge = self.ledge_at(&hit).filter(|_| is_walking || hit.normal.dot(self.up) > CATCHES);
            hit.normal = ledge.or(Some(push).filter(|&normal| self.is_walkable(normal)))?;
            Some(Footing { hit, push, gap: hit.distance - lift })
        };
        finer.into_iter().chain(hits.iter().copied()).find_map(stand_on).or_else(|| self.wedge(start, hits[0]))
    }

    /// The normal of the top, if `hit` is on the edge of something that is flatter than it.
    fn ledge_at(&self, hit: &Hit) -> Option<Vec2> {
        let lean = hit.normal.dot(self.right);
        let inset = INSET * self.meter;
        if lean.abs() < 1e-3 {
            return None;
        }
        let above = hit.point + (2.0 * self.up - self.right * lean.signum()) * inset;
        let top = self.view.space.cast_ray(above, -self.up, 4.0 * inset, &self.fine)?;
        let is_flatter = top.normal.dot(self.right).abs() < lean.abs() - 0.02;
        (top.distance > 0.0 && top.entity == hit.entity && is_flatter && self.is_walkable(top.normal))
            .then_some(top.normal)
    }

    /// Whether there is no lower step beyond the edge that `footing` is on.
    pub fn is_at_a_brink(&self, footing: &Footing) -> bool {
        let inset = INSET * self.meter;
        let outward = self.right * footing.push.dot(self.right).signum();
        let beyond = footing.hit.point + (self.up + outward) * inset;
        let reach = self.tuning.step_height + 3.0 * inset;
        footing.is_on_an_edge() && self.view.space.cast_ray(beyond, -self.up, reach, &self.fine).is_none()
    }

    /// What stops its slide down the slope that it meets below `start`. Between two steep ones, it must be able to
    /// jump out.
    fn wedge(&self, start: Vec2, slope: Hit) -> Option<Footing> {
        let gap = slope.distance - LIFT * self.meter;
        let downhill = -self.up.reject_from_normalized(slope.normal);
        let stop = self.obstacles(start - self.up * gap, downhill.try_normalize()?, TOGETHER * self.meter).next()?;
        let is_across = stop.normal.dot(self.right) * slope.normal.dot(self.right) < 0.0;
        let mut hit = stop;
        hit.normal = if self.is_walkable(stop.normal) { stop.normal } else { is_across.then_some(self.up)? };
        Some(Footing { hit, push: hit.normal, gap })
    }
}
