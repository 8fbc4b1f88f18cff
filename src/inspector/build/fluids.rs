//! The fluids on the palette.

use bevy::prelude::*;

use super::{
    sketch::{Sketch, Stroke},
    things::{DRAG_AREA, Made, Thing, at, filling},
};
use crate::prelude::*;

/// The radius of the brush, in pixels.
pub(in crate::inspector) const BRUSH: f32 = 18.0;

const PAINT: &str = "Drag to paint it wherever there is room.";

pub(in crate::inspector) static FLUIDS: [Thing; 5] = [
    Thing {
        name: "Paint water",
        hint: PAINT,
        stroke: Stroke::Brush,
        make: |world, sketch| paint(world, sketch, "Water", Fluid::water()),
    },
    Thing {
        name: "Paint oil",
        hint: PAINT,
        stroke: Stroke::Brush,
        make: |world, sketch| paint(world, sketch, "Oil", Fluid::oil()),
    },
    Thing {
        name: "Paint honey",
        hint: PAINT,
        stroke: Stroke::Brush,
        make: |world, sketch| paint(world, sketch, "Honey", Fluid::honey()),
    },
    Thing {
        name: "Emitter",
        hint: "Drag the way that it pours. A longer stroke pours faster.",
        stroke: Stroke::Line,
        make: emitter,
    },
    Thing { name: "Drain", hint: DRAG_AREA, stroke: Stroke::Area, make: drain },
];

fn paint(world: &mut World, sketch: &Sketch, name: &'static str, fluid: Fluid) -> Made {
    let entity: Entity = world.spawn((Name::new(name), fluid, at(sketch.points[0]))).id();
    let radius: f32 = (BRUSH * sketch.snap.pixel).max(0.1 * sketch.meter);
    let dab = |&[from, to]: &[Vec2; 2]| {
        let way: Vec2 = (to - from).normalize_or(Vec2::X);
        let around = |center: Vec2, way: Vec2| {
            (-3..=3).map(move |step| center + way.rotate(Vec2::from_angle(0.5 * step as f32)) * radius)
        };
        around(to, way).chain(around(from, -way)).collect::<Vec<Vec2>>()
    };
    // As one shape, the stroke is filled with one lattice.
    let outlines: Vec<Vec<Vec2>> = sketch.points.array_windows().map(dab).collect();
    let stroke = PolygonCollider::with_islands(outlines).map_err(|error| format!("in the stroke, {error}"))?;
    world.pour_fluid(entity, stroke, Vec2::ZERO);
    let is_dry: bool = world.get::<FluidParticles>(entity).is_none_or(FluidParticles::is_empty);
    if is_dry { Err("there is no room for fluid there".into()) } else { Ok(vec![entity]) }
}

fn emitter(world: &mut World, sketch: &Sketch) -> Made {
    let [from, to]: [Vec2; 2] = sketch.line();
    let velocity: Vec2 = if sketch.is_a_click() { Vec2::NEG_Y * 2.0 * sketch.meter } else { 4.0 * (to - from) };
    Ok(vec![world.spawn((Name::new("Emitter"), at(from), FluidEmitter::new(velocity, 0.3 * sketch.meter))).id()])
}

fn drain(world: &mut World, sketch: &Sketch) -> Made {
    Ok(vec![world.spawn((Name::new("Drain"), filling(sketch.area(Vec2::splat(0.6))), FluidDrain::default())).id()])
}
