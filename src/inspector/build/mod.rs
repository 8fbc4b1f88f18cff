//! The palette: which tool is in hand, and what its strokes make.

#[cfg(feature = "fluids")]
pub(super) mod fluids;
pub(super) mod joints;
pub(super) mod sketch;
pub(super) mod things;

use bevy::prelude::*;

use super::{Inspector, history::History, scene::editing, snapping::Snap};
use crate::{overlays::MARKER, prelude::*, tuning::settings_of};
use joints::Offer;
use sketch::{Sketch, Stroke};
use things::Thing;

#[derive(Clone, Copy)]
pub(super) enum Tool {
    Thing(&'static Thing),
    Joint(&'static Offer),
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Thing(thing) => thing.name,
            Self::Joint(offer) => offer.name,
        }
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Thing(thing) => thing.hint,
            Self::Joint(offer) => offer.hint(),
        }
    }

    pub fn stroke(self) -> Stroke {
        if let Self::Thing(thing) = self { thing.stroke } else { Stroke::Line }
    }
}

#[derive(Resource)]
pub(super) struct Palette {
    /// With none, the pointer selects and drags.
    pub tool: Option<Tool>,
    /// The stroke that is under way. Its last point follows the pointer.
    pub sketch: Sketch,
    pub snaps: bool,
    /// Whether taking a tool pauses the game, so that parts stay where they are put.
    pub pauses: bool,
}

impl Default for Palette {
    fn default() -> Self {
        Self { tool: None, sketch: default(), snaps: true, pauses: true }
    }
}

impl Palette {
    pub fn take(&mut self, tool: Option<Tool>) {
        self.tool = tool;
        self.sketch.points.clear();
    }
}

/// What the pointer does in the world in one frame.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub point: Vec2,
    pub snap: Snap,
    pub is_pressed: bool,
    pub is_down: bool,
}

pub(super) fn follow(world: &mut World, tool: Tool, Input { point, snap, is_pressed, is_down }: Input) {
    let meter: f32 = settings_of(world).units_per_meter;
    let sketch: &mut Sketch = &mut world.resource_mut::<Palette>().into_inner().sketch;
    (sketch.snap, sketch.meter) = (snap, meter);
    if let Some(last) = sketch.points.last_mut() {
        *last = point;
    }
    let is_complete: bool = match (tool.stroke(), &sketch.points[..]) {
        (stroke, []) => {
            sketch.points.extend([point; 2].into_iter().filter(|_| is_pressed));
            is_pressed && !is_down && stroke != Stroke::Corners
        }
        (Stroke::Corners, corners) if is_pressed => {
            let is_on = |corner: Vec2| snap.point(corner).distance(point) <= 1.5 * MARKER * snap.pixel;
            let is_on_the_last: bool = is_on(corners[corners.len() - 2]);
            sketch.is_closed = is_on(corners[0]) && !is_on_the_last;
            if sketch.is_closed || is_on_the_last {
                _ = sketch.points.pop()
            } else {
                sketch.points.push(point)
            }
            sketch.is_closed || is_on_the_last
        }
        #[cfg(feature = "fluids")]
        (Stroke::Brush, &[.., before, _]) if is_down => {
            sketch.points.extend((before.distance(point) > fluids::BRUSH * snap.pixel).then_some(point));
            false
        }
        (stroke, _) => !is_down && stroke != Stroke::Corners,
    };
    if is_complete {
        let done: Sketch = sketch.clone();
        sketch.points.clear();
        make(world, tool, &done);
    }
}

fn make(world: &mut World, tool: Tool, sketch: &Sketch) {
    _ = world.sync_physics();
    world.resource_mut::<History>().refusal = None;
    let spawn = |world: &mut World| match tool {
        Tool::Thing(thing) => (thing.make)(world, sketch),
        Tool::Joint(offer) => offer.make_from(world, sketch),
    };
    if let Some(made) = editing::create(world, &format!("the new {}", tool.name().to_lowercase()), spawn) {
        world.resource_mut::<Inspector>().selected = made;
    }
}
