//! What the user has drawn with the pointer, before it is anything.

use bevy::prelude::*;

use crate::{
    bridge::position_of,
    inspector::{picking::Picker, snapping::Snap},
    overlays::MARKER,
};

/// How a tool is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::inspector) enum Stroke {
    /// From one corner to the other.
    Area,
    /// From the centre to the rim.
    Disc,
    Line,
    /// A click for each corner.
    Corners,
    /// All the way that the pointer goes.
    #[cfg(feature = "fluids")]
    Brush,
}

#[derive(Clone, Default)]
pub(in crate::inspector) struct Sketch {
    /// Where the button went down and came up, or the corners. They are not snapped.
    pub points: Vec<Vec2>,
    /// Whether the last click was on the first corner.
    pub is_closed: bool,
    /// Whether shapes are to stay put.
    pub is_fixed: bool,
    pub snap: Snap,
    pub meter: f32,
}

/// Where a link, a joint or a rope is tied.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    /// With none, it is tied to the world.
    pub holder: Option<Entity>,
    pub point: Vec2,
}

impl Sketch {
    pub fn snapped(&self) -> impl Iterator<Item = Vec2> {
        self.points.iter().map(|&point| self.snap.point(point))
    }

    pub fn is_a_click(&self) -> bool {
        self.points[0].distance(self.points[1]) < MARKER * self.snap.pixel
    }

    /// A click gives one of `size`, in metres.
    pub fn area(&self, size: Vec2) -> Rect {
        let [from, to] = self.line();
        if self.is_a_click() {
            return Rect::from_center_size(from, size * self.meter);
        }
        let drawn: Vec2 = self.points[1] - self.points[0];
        Rect::from_corners(from, from + (to - from).abs().map(|it| self.snap.size(it)).copysign(drawn))
    }

    /// Its centre and its radius. A click gives one of `radius`, in metres.
    pub fn disc(&self, radius: f32) -> (Vec2, f32) {
        let center: Vec2 = self.snap.point(self.points[0]);
        (
            center,
            if self.is_a_click() {
                radius * self.meter
            } else {
                self.snap.radius(self.points[0].distance(self.points[1]))
            },
        )
    }

    pub fn line(&self) -> [Vec2; 2] {
        [0, 1].map(|end| self.snap.point(self.points[end]))
    }

    /// What lies under one of its points, the smallest first.
    pub(super) fn solids_at(&self, world: &mut World, index: usize) -> Vec<Entity> {
        let find = |In((point, reach)): In<(Vec2, f32)>, picker: Picker| picker.solids_at(point, reach);
        world.run_system_cached_with(find, (self.points[index], 0.5 * MARKER * self.snap.pixel)).unwrap_or_default()
    }

    /// One of its points, snapped to the origin of `holder` if it is near that.
    pub(super) fn tie(&self, world: &World, index: usize, holder: Option<Entity>) -> Tie {
        Tie { holder, point: self.snap.point_or(self.points[index], holder.and_then(|it| position_of(world, it))) }
    }

    /// At its two ends.
    pub(super) fn ties(&self, world: &mut World) -> Result<[Tie; 2], String> {
        if self.is_a_click() {
            return Err("drag from one end to the other".into());
        }
        Ok([0, 1].map(|end| {
            let holder: Option<Entity> = self.solids_at(world, end).first().copied();
            self.tie(world, end, holder)
        }))
    }
}

impl Tie {
    /// Its holder or, with none, a new fixed point.
    pub fn end(self, world: &mut World) -> Entity {
        self.holder.unwrap_or_else(|| world.spawn(Transform::from_translation(self.point.extend(0.0))).id())
    }
}
