//! Rounds what the pointer does to a grid that suits the zoom.

use bevy::prelude::*;

use crate::{overlays::MARKER, tuning::settings_of};

/// The grid's lines are at least this many pixels apart.
const LEAST_PIXELS: f32 = 8.0;
const ANGLE_STEP: f32 = 5.0_f32.to_radians();

#[derive(Clone, Copy, Default)]
pub(super) struct Snap {
    /// The size of a pixel in the world.
    pub pixel: f32,
    /// One, two or five times a power of ten, in metres.
    step: Option<f32>,
}

impl Snap {
    pub fn new(world: &World, pixel: f32, is_on: bool) -> Self {
        let meter: f32 = settings_of(world).units_per_meter;
        let least: f32 = LEAST_PIXELS * pixel;
        let decade: f32 = meter * 10_f32.powf((least / meter).log10().floor());
        // Through a metre in units, so that 0.1 m is just 10 of them.
        let decade: f32 =
            if decade > 1.0 && (decade - decade.round()).abs() < 1e-5 * decade { decade.round() } else { decade };
        let step: Option<f32> = [1.0, 2.0, 5.0, 10.0].into_iter().map(|it| it * decade).find(|&step| step >= least);
        Self { pixel, step: step.filter(|step| is_on && step.is_normal()) }
    }

    pub fn length(self, length: f32) -> f32 {
        self.step.map_or(length, |step| (length / step).round() * step)
    }

    /// It is never 0.
    pub fn size(self, size: f32) -> f32 {
        self.length(size).max(self.step.unwrap_or(self.pixel))
    }

    /// Half of a [`size`](Self::size).
    pub fn radius(self, radius: f32) -> f32 {
        0.5 * self.size(2.0 * radius)
    }

    pub fn point(self, point: Vec2) -> Vec2 {
        point.map(|it| self.length(it))
    }

    /// To the first of `spots` that is near, and otherwise to the grid.
    pub fn point_or(self, point: Vec2, spots: impl IntoIterator<Item = Vec2>) -> Vec2 {
        let is_near = |spot: &Vec2| self.step.is_some() && spot.distance(point) < 1.5 * MARKER * self.pixel;
        spots.into_iter().find(is_near).unwrap_or_else(|| self.point(point))
    }

    pub fn angle(self, angle: f32) -> f32 {
        if self.step.is_some() { (angle / ANGLE_STEP).round() * ANGLE_STEP } else { angle }
    }

    pub fn direction(self, way: Vec2) -> Vec2 {
        // Without this, straight up would have an x of -4e-8.
        Vec2::from_angle(self.angle(way.to_angle())).map(|it| if it.abs() < 1e-6 { 0.0 } else { it })
    }
}
